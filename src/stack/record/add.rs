//! Writes a new rule.

use std::path::{Path, PathBuf};

use super::splice;
use super::value::DraftValue;
use crate::base::{Error, Result, files};
use crate::repo::RepoPath;
use crate::rules::formats::{self, own};
use crate::rules::glob::Glob;
use crate::rules::{Fault, Layer, Origin, Rule, frontmatter};
use crate::stack::settings;

#[derive(Debug, Default)]
pub struct Draft {
    pub id: String,
    pub text: String,
    pub paths: Vec<String>,
    pub description: Option<String>,
    pub proposed: bool,
    /// These are `commands` and the keys of checks, in the order in which they are written.
    pub keys: Vec<(&'static str, DraftValue)>,
}

fn name_of(id: &str) -> String {
    format!("{}/{}.md", own::FOLDER, id.strip_suffix(".md").unwrap_or(id))
}

fn taken(id: &str) -> Error {
    Error::new(format!("there is already a rule `{id}`"))
        .in_file(name_of(id))
        .help("edit that file, or add a rule of another id and run `inforce rule supersede`")
}

/// Validates a new rule's id and returns its file. The id must not leave the rules folder or collide with another
/// rule's file, even on a case-insensitive disk.
pub fn check_new(root: &Path, id: &str) -> Result<PathBuf> {
    let is_name = |part: &str| {
        part.starts_with(char::is_alphanumeric)
            && !part.ends_with('.')
            && part != "node_modules"
            && part.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c))
    };
    if id.len() > 200 || !id.split('/').all(is_name) {
        return Err(Error::new(format!("`{id}` cannot be a rule's id"))
            .help("use letters, digits, `-` and `_`, with `/` between folders, as in `db/migrations`"));
    }
    let file = settings::project_file(root, &name_of(id))?;
    let wanted = file.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let siblings = files::entries(file.parent().unwrap_or(root));
    if siblings.iter().any(|(name, _)| name.to_lowercase() == wanted) {
        return Err(taken(id));
    }
    Ok(file)
}

/// Makes an unused id from the first words of a rule.
pub fn free_id(root: &Path, text: &str) -> String {
    let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let words: Vec<String> = words.take(5).map(str::to_lowercase).collect();
    let base = if words.is_empty() { "rule".to_owned() } else { words.join("-").chars().take(40).collect() };
    let numbered = (2..100).map(|number| format!("{base}-{number}"));
    std::iter::once(base.clone()).chain(numbered).find(|id| check_new(root, id).is_ok()).unwrap_or(base)
}

/// Writes the rule's file atomically, and returns the rule as it parses back. `faults_of` finds the faults in its
/// checks.
pub fn add(root: &Path, draft: &Draft, faults_of: impl FnOnce(&Rule) -> Vec<Fault>) -> Result<Rule> {
    let file = check_new(root, &draft.id)?;
    let text = draft.text.trim_matches(['\n', '\r']);
    if text.trim().is_empty() {
        return Err(Error::new("the rule has no text").help("give it as an argument or on stdin, or set $EDITOR"));
    }
    draft.paths.iter().try_for_each(|glob| check_glob(glob))?;
    check_one_line_each(draft)?;

    // A draft may have its own frontmatter. Adding a second one would turn it into body text.
    let opening = if frontmatter::opens_with_keys(text) { "" } else { "---\n---\n" };
    let mut content = format!("{opening}{text}\n");
    let own_front = frontmatter::split(&content).map_err(|fault| not_added(&fault.message, &fault.help.remedy))?.front;
    for (key, value) in keys_of(draft, own_front.text("status").is_some()) {
        content = splice::with_key(&content, key, &value);
    }
    let rule = read_back(&draft.id, &file, &content)?;
    if let Some(fault) = faults_of(&rule).iter().find(|fault| fault.is_error()) {
        return Err(not_added(&fault.message, &fault.help.remedy));
    }
    if !files::create_new(&file, content)? {
        return Err(taken(&draft.id));
    }
    Ok(rule)
}

fn check_glob(glob: &str) -> Result<()> {
    let cause = if glob.trim().is_empty() { Some("it is empty") } else { Glob::new(glob).err() };
    match cause {
        Some(cause) => Err(Error::new(format!("the glob `{glob}` is broken: {cause}")).help("correct it")),
        None => Ok(()),
    }
}

fn check_one_line_each(draft: &Draft) -> Result<()> {
    let mut items = draft.keys.iter().flat_map(|(_, value)| value.single_lines());
    if items.any(|item| item.is_empty() || item.contains(['\n', '\r'])) {
        return Err(not_added("an expression or a command is empty, or has several lines", "give each in one line"));
    }
    Ok(())
}

/// Returns the frontmatter's keys and values, in the order in which they are written.
fn keys_of(draft: &Draft, text_has_status: bool) -> Vec<(&'static str, String)> {
    let mut keys = Vec::new();
    if !draft.paths.is_empty() {
        keys.push(("paths", splice::list(&draft.paths)));
    }
    if let Some(description) = &draft.description {
        keys.push(("description", splice::quoted(description)));
    }
    if draft.proposed {
        keys.push(("status", "proposed".to_owned()));
    } else if !text_has_status {
        keys.push(("status", "active".to_owned()));
    }
    let given = draft.keys.iter().filter(|(_, value)| !value.is_empty());
    keys.extend(given.map(|(key, value)| (*key, value.written())));
    keys
}

/// Parses the new content, so that we never write a file that we would refuse to read.
fn read_back(id: &str, file: &Path, content: &str) -> Result<Rule> {
    if content.len() as u64 > files::MAX_FILE {
        return Err(Error::new("the rule is larger than the limit of 4 MiB").help("split it into several"));
    }
    let origin = Origin {
        layer: Layer::Repository,
        source: name_of(id),
        file: file.to_owned(),
        path: RepoPath::new(name_of(id)),
        folder: RepoPath::ROOT,
        format: &own::RULES,
    };
    let mut faults = Vec::new();
    let rule = formats::read(id.strip_suffix(".md").unwrap_or(id).to_owned(), origin, content, &mut faults);
    if let Some(fault) = faults.iter().find(|fault| fault.is_error()) {
        return Err(not_added(&fault.message, &fault.help.remedy));
    }
    let rule = rule.ok_or_else(|| not_added("its frontmatter cannot be read", "correct it"))?;
    Ok(rule)
}

fn not_added(cause: &str, remedy: &str) -> Error {
    Error::new(format!("the rule was not added: {cause}")).help(remedy)
}
