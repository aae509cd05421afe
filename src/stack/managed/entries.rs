//! Reads the libraries that a machine's settings list.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use toml_edit::{Item, TableLike};

use super::machine::Machine;
use super::ownership;
use super::record::Record;
use crate::base::{Error, Result, files, parse, paths};
use crate::rules::{Code, Fault, covers_a_remote};
use crate::stack::settings::{self, Listed, Reading};
use crate::stack::source;

const KEYS: [&str; 6] = ["source", "ref", "remote", "locked", "deploy_key", "projects"];

/// A library keeps its rules in these folders.
const RULE_FOLDERS: [&str; 2] = ["rules", "projects"];

#[derive(Debug, Clone)]
pub struct ManagedLibrary {
    pub entry: Listed,
    /// The library applies in the repositories that one of these patterns covers, or everywhere if there is none.
    pub remotes: Vec<String>,
    /// No switch lifts its final rules, not even for an hour.
    pub is_locked: bool,
    pub deploy_key: Option<PathBuf>,
    /// This maps a folder of the library's `projects/` to the patterns of the repositories that always get it.
    pub projects: BTreeMap<String, Vec<String>>,
    /// This is empty if the record cannot be read. [`Self::open`] says why.
    pub record: Record,
    /// The project is a clone of this library, so its `rules/` may quote what they forbid.
    pub is_this_project: bool,
}

impl ManagedLibrary {
    pub fn new(entry: Listed) -> Self {
        Self {
            entry,
            remotes: Vec::new(),
            is_locked: false,
            deploy_key: None,
            projects: BTreeMap::new(),
            record: Record::default(),
            is_this_project: false,
        }
    }

    /// Checks whether the library applies in a repository whose remotes have these names.
    pub fn applies_to(&self, remotes: &[String]) -> bool {
        self.remotes.is_empty() || self.remotes.iter().any(|pattern| covers_a_remote(pattern, remotes))
    }

    /// Refuses an entry that is not safe to store or to give to git.
    pub fn check(&self) -> Result<()> {
        let entry = &self.entry;
        if entry.has_credentials() {
            let message = format!("`{}` contains credentials, which every user could read", entry.source);
            return Err(Error::new(message).help("leave them out of the URL, and name a deploy key"));
        }
        if !source::is_remote(&entry.source) && !Path::new(&entry.source).is_absolute() {
            return Err(Error::new(format!("`{}` is a relative path", entry.source))
                .help("name a git URL, or a folder by its whole path"));
        }
        if source::is_url(&entry.source) {
            source::check_url(entry)?;
        } else if entry.git_ref.is_some() {
            return Err(Error::new(format!("`{}` is a folder, so it has no branch or tag to follow", entry.source))
                .help("leave out the ref, or name the repository by a `file://` URL"));
        }
        // ssh reads `%h` and `${HOME}` in the path of a key as placeholders.
        let is_plain = |key: &PathBuf| key.is_absolute() && !paths::shown(key).contains(['%', '$']);
        if !self.deploy_key.as_ref().is_none_or(is_plain) {
            return Err(Error::new("the path of the deploy key is relative, or holds `%` or `$`")
                .help("name the key by a whole path without those signs"));
        }
        Ok(())
    }

    /// Returns the folder whose rules are in force, after checking that only root can change them.
    pub fn open(&self, machine: &Machine) -> Result<PathBuf> {
        let folder = if source::is_url(&self.entry.source) {
            self.copy_in_force(machine)?
        } else {
            PathBuf::from(&self.entry.source)
        };
        machine.check_owner(&folder)?;
        if !machine.is_image {
            RULE_FOLDERS.iter().try_for_each(|name| ownership::check_tree(&folder.join(name)))?;
        }
        if !has_rule_folder(&folder) {
            return Err(Error::new(format!("{} holds no `rules/`", paths::shown(&folder))));
        }
        Ok(files::resolve(&folder))
    }

    fn copy_in_force(&self, machine: &Machine) -> Result<PathBuf> {
        let folder = machine.folder_of(&self.entry.source);
        machine.check_owner(&Record::file(&folder))?;
        if let Some(commit) = &self.record.commit {
            return Ok(folder.join(commit));
        }
        Record::load(&folder).map_err(|error| Error { help: None, ..error })?;
        Err(Error::new("it has not been fetched"))
    }
}

pub(super) fn has_rule_folder(library: &Path) -> bool {
    RULE_FOLDERS.iter().any(|name| library.join(name).is_dir())
}

/// Returns the machine's libraries, whichever repositories they are for. A wrong entry is left out with a fault, and
/// does not stop the others.
pub fn read(machine: &Machine, faults: &mut Vec<Fault>) -> Vec<ManagedLibrary> {
    if !machine.has_settings() {
        return Vec::new();
    }
    let file = machine.settings_file();
    let text = machine.check_owner(&file).and_then(|()| files::read_text(&file));
    let parsed = text.and_then(|text| parse(&text.unwrap_or_default(), machine, faults));
    parsed.unwrap_or_else(|error| {
        faults.push(not_used("the machine's managed settings are not used", error.in_file(&file)));
        Vec::new()
    })
}

/// Parses the text of a machine's settings.
pub fn parse(text: &str, machine: &Machine, faults: &mut Vec<Fault>) -> Result<Vec<ManagedLibrary>> {
    let file = paths::shown(&machine.settings_file());
    let reading = Reading { source: text, file: &file, is_users: false };
    let document = parse::toml(text)?;
    warn_of_unknown(document.as_table(), &["library"], &reading, faults);
    let Some(item) = document.get("library") else { return Ok(Vec::new()) };
    let example = r#"[{ source = "git@example.com:acme/rules.git" }]"#;
    let tables = settings::tables(item).ok_or_else(|| reading.wrong(item, "library", "a list of tables", example))?;

    let mut libraries = Vec::new();
    for table in tables {
        warn_of_unknown(table, &KEYS, &reading, faults);
        let entry = parse_entry(table, item, &libraries, &reading);
        match entry.and_then(|library| check_reach(table, document.as_table(), &reading).map(|()| library)) {
            Ok(library) => {
                let record = Record::load(&machine.folder_of(&library.entry.source)).unwrap_or_default();
                libraries.push(ManagedLibrary { record, ..library });
            }
            Err(error) => faults.push(not_used("a managed library is not in force", error)),
        }
    }
    Ok(libraries)
}

fn parse_entry(
    table: &dyn TableLike,
    list: &Item,
    earlier: &[ManagedLibrary],
    reading: &Reading<'_>,
) -> Result<ManagedLibrary> {
    let no_source = || reading.error(list, "it has no `source`".to_owned()).help("add `source = \"URL\"`");
    let source = table.get("source").ok_or_else(no_source)?;
    let mut library = ManagedLibrary::new(reading.listed(reading.string(source, "source")?, source));
    for (key, item) in table.iter() {
        match key {
            "ref" => library.entry.git_ref = Some(reading.string(item, key)?),
            "remote" => library.remotes = reading.strings(item, key)?,
            "deploy_key" => library.deploy_key = Some(reading.string(item, key)?.into()),
            "locked" => {
                library.is_locked = item.as_bool().ok_or_else(|| reading.wrong(item, key, "true or false", "true"))?;
            }
            "projects" => {
                let example = r#"{ payments = ["example.com/acme/pay"] }"#;
                let projects = item.as_table_like().ok_or_else(|| reading.wrong(item, key, "a table", example))?;
                for (name, patterns) in projects.iter() {
                    library.projects.insert(name.to_owned(), reading.strings(patterns, name)?);
                }
            }
            _ => {}
        }
    }
    library.check().map_err(|error| error.in_file(reading.file).at_line(library.entry.line))?;
    if earlier.iter().any(|other| other.entry.source == library.entry.source) {
        let error = reading.error(source, format!("`{}` is listed twice", library.entry.source));
        return Err(error.help("join the entries; `remote` takes a list"));
    }
    Ok(library)
}

/// Refuses an entry that would apply in every project only because its `remote` is empty, misspelt or misplaced. The
/// fleet's record would name personal projects then. `top` holds the keys above the entries.
fn check_reach(entry: &dyn TableLike, top: &dyn TableLike, reading: &Reading<'_>) -> Result<()> {
    let help =
        "name its repositories with `remote = [\"example.com/acme/*\"]`, or remove this key to cover every project";
    if let Some(item) = entry.get("remote") {
        if reading.strings(item, "remote")?.is_empty() {
            return Err(reading.error(item, "`remote` is empty".to_owned()).help(help));
        }
        return Ok(());
    }
    let unknown = entry.iter().filter(|(key, _)| !KEYS.contains(key));
    let misplaced = top.iter().filter(|(key, _)| *key != "library");
    let holds_patterns = |item: &Item| item.is_array() || item.as_str().is_some_and(|text| text.contains(['/', '.']));
    match unknown.chain(misplaced).find(|(_, item)| holds_patterns(item)) {
        Some((key, item)) => {
            let message = format!("its entry has no `remote`, and `{key}` may be meant as that");
            Err(reading.error(item, message).help(help))
        }
        None => Ok(()),
    }
}

fn warn_of_unknown(table: &dyn TableLike, known: &[&str], reading: &Reading<'_>, faults: &mut Vec<Fault>) {
    for (key, item) in table.iter().filter(|(key, _)| !known.contains(key)) {
        let error = reading.error(item, format!("there is no managed setting `{key}` here"));
        let fault = Fault::warning(Code::UnknownKey, error.message, format!("the known keys are {}", known.join(", ")));
        faults.push(fault.in_file(reading.file).at_line(error.line.unwrap_or(1)));
    }
}

fn not_used(consequence: &str, error: Error) -> Fault {
    Fault::from_error(Code::LibraryMissing, Error { message: format!("{consequence}: {}", error.message), ..error })
}
