//! Turns an example as it was written into files and a call, and fills in what it leaves out.

use super::paths::Paths;
use super::written::{Item, Keys};
use crate::base::text;
use crate::checks::{self, Engine};
use crate::effects::Call;
use crate::repo::RepoPath;
use crate::rules::Rule;

pub const DEFAULT_BRANCH: &str = "main";
/// A file holds this if the example gives it no text.
pub const ANY_TEXT: &str = "example\n";
const MAX_LINES: usize = 100_000;
/// A rule with one of these checks is about the files that change, so a string is the text of such a file.
const ABOUT_FILES: [&str; 6] = ["write", "forbid", "syntax", "require", "max_lines", "with"];

pub struct Example {
    pub files: Vec<File>,
    /// The agent makes this call once the files have changed.
    pub call: Option<Call>,
    pub branch: String,
}

/// A version is `None` if the file is not there.
pub struct File {
    pub path: RepoPath,
    pub before: Option<String>,
    pub after: Option<String>,
}

/// This says what is wrong with an example, and what to do about it.
pub type Mistake = (String, &'static str);

/// A reader holds what all the examples of one rule share.
pub struct Reader<'a> {
    pub rule: &'a Rule,
    pub engine: &'a Engine<'a>,
    pub paths: Paths<'a>,
}

impl Reader<'_> {
    pub fn read(&self, item: &Item, is_bad: bool) -> Result<Example, Mistake> {
        let keys = match item {
            Item::Text(text) => &self.meaning_of(text),
            Item::Keys(keys) => &**keys,
        };
        let mut example = Example { files: self.files(keys, is_bad)?, call: call(keys)?, branch: self.branch(keys)? };
        // Such a check is not due until a file has changed.
        if keys.run.is_some() && example.files.is_empty() && (self.has("needs") || self.has("with")) {
            example.files.push(self.file(&Keys::default(), is_bad)?);
        }
        if example.call.is_none() && example.changed().next().is_none() {
            let remedy = "give it a new `text`, `delete: true`, or one of `run`, `read` and `message`";
            return Err(("nothing happens in this example".to_owned(), remedy));
        }
        Ok(example)
    }

    fn has(&self, key: &str) -> bool {
        self.engine.checks().any(|(_, check)| check.key() == key)
    }

    /// A string is a file's text. If no check of the rule looks at that, it is whatever the rule does look at.
    fn meaning_of(&self, text: &str) -> Keys {
        let value = Some(text.to_owned());
        if ABOUT_FILES.iter().any(|key| self.has(key)) {
            return Keys { text: value, ..Keys::default() };
        }
        let judges_commands = self.has("run") || self.has("needs");
        if self.has("message") && !text.contains("git commit") && !(judges_commands && text.starts_with("git ")) {
            return Keys { message: value, ..Keys::default() };
        }
        if self.has("read") && !judges_commands && !text.contains(char::is_whitespace) {
            return Keys { read: value, ..Keys::default() };
        }
        Keys { run: value, ..Keys::default() }
    }

    fn files(&self, keys: &Keys, is_bad: bool) -> Result<Vec<File>, Mistake> {
        let mut files = Vec::new();
        if keys.describes_a_file() {
            files.push(self.file(keys, is_bad)?);
        }
        for item in &keys.files {
            let file = match item {
                Item::Text(path) => self.file(&Keys { path: Some(path.clone()), ..Keys::default() }, is_bad)?,
                Item::Keys(keys) if keys.describes_only_a_file() => self.file(keys, is_bad)?,
                Item::Keys(_) => {
                    let remedy = "put `run`, `read`, `message` and `branch` beside `files`";
                    return Err(("an item of `files` describes only a file".to_owned(), remedy));
                }
            };
            if let Some(other) = files.iter().find(|other| file.overlaps(&other.path)) {
                return Err((format!("this example has {} twice", other.path), "give each file a `path` of its own"));
            }
            files.push(file);
        }
        Ok(files)
    }

    fn file(&self, keys: &Keys, is_bad: bool) -> Result<File, Mistake> {
        let before = filled(keys.before.as_deref(), keys.lines_before)?;
        let after = filled(keys.text.as_deref(), keys.lines)?;
        let any_text = || Some(ANY_TEXT.to_owned());
        let (before, after) = match (before, after) {
            (_, Some(_)) if keys.delete => {
                return Err(("a deleted file has no new text".to_owned(), "give its old text as `before`"));
            }
            (before, None) if keys.delete => (before.or_else(any_text), None),
            (None, None) => (None, any_text()),
            (Some(before), None) => (Some(before.clone()), Some(before)),
            versions => versions,
        };
        let path = match &keys.path {
            Some(path) => checked_path(path)?,
            None => {
                let text = after.as_deref().or(before.as_deref()).unwrap_or_default();
                let unknown = || ("no path can be made up from the rule's `paths`".to_owned(), "give it a `path`");
                self.paths.for_text(text, is_bad).ok_or_else(unknown)?
            }
        };
        Ok(File { path, before, after })
    }

    /// Without a `branch`, an example is on a branch on which the rule acts.
    fn branch(&self, keys: &Keys) -> Result<String, Mistake> {
        let patterns = self.rule.front.list("branches").unwrap_or_default();
        let branch = match (&keys.branch, patterns.iter().find(|pattern| !pattern.starts_with('!'))) {
            (Some(branch), _) => branch.clone(),
            (None, _) if patterns.is_empty() || patterns.iter().any(|it| it == DEFAULT_BRANCH) => DEFAULT_BRANCH.into(),
            (None, Some(pattern)) => pattern.replace("**", "*").replace(['*', '?'], "x"),
            (None, None) => "topic".to_owned(),
        };
        if gix_index::validate::reference::name_partial(branch.as_str().into()).is_err() {
            return Err((format!("git allows no branch {}", checks::code(&branch)), "name one under `branch`"));
        }
        Ok(branch)
    }
}

fn call(keys: &Keys) -> Result<Option<Call>, Mistake> {
    let shell = |command: String| Call::Shell { command, folder: None, in_background: false };
    Ok(match (&keys.run, &keys.read, &keys.message) {
        (None, None, None) => None,
        (Some(line), None, None) if line.trim().is_empty() => {
            return Err(("the command is empty".to_owned(), "write the shell line that an agent would run"));
        }
        (Some(line), None, None) => Some(shell(line.clone())),
        (None, Some(path), None) => Some(Call::Read(checked_path(path)?.to_string())),
        (None, None, Some(message)) => Some(shell(format!("git commit -m {}", text::shell_word(message)))),
        _ => return Err(("an example has only one of `run`, `read` and `message`".to_owned(), "split it in two")),
    })
}

fn checked_path(written: &str) -> Result<RepoPath, Mistake> {
    let is_file = |path: &RepoPath| !path.is_root() && !written.ends_with('/') && !written.starts_with("~/");
    let path = RepoPath::new(written.replace('\\', "/")).filter(is_file).filter(|path| !is_gits(path));
    let remedy = "name a file from the project's root, as in `src/a.ts`";
    path.ok_or_else(|| (format!("{} is not a file in the project", checks::code(written)), remedy))
}

/// Checks whether a path has a name that git refuses to track, such as `.git`.
pub fn is_gits(path: &RepoPath) -> bool {
    use gix_index::validate::path::component;

    let options = component::Options { protect_windows: cfg!(windows), ..Default::default() };
    path.as_str().split('/').any(|name| component(name.into(), None, options).is_err())
}

/// Returns a text with as many lines added as it takes to reach `lines`.
fn filled(text: Option<&str>, lines: Option<usize>) -> Result<Option<String>, Mistake> {
    let Some(lines) = lines else { return Ok(text.map(str::to_owned)) };
    if lines > MAX_LINES {
        return Err((format!("an example has at most {} lines", text::grouped(MAX_LINES)), "make it shorter"));
    }
    let given: Vec<String> = text.unwrap_or_default().lines().map(|line| format!("{line}\n")).collect();
    let added = (given.len() + 1..=lines).map(|number| format!("line{number}\n"));
    Ok(Some(given.into_iter().chain(added).collect()))
}

impl Example {
    pub fn changed(&self) -> impl Iterator<Item = &File> {
        self.files.iter().filter(|file| file.before != file.after)
    }

    /// Says how the example is played, as in "a new file src/a.ts, then the command `git commit` on main".
    pub fn description(&self) -> String {
        let mut steps = Vec::new();
        let files: Vec<String> = self.changed().map(File::description).collect();
        if !files.is_empty() {
            steps.push(text::series(files, "and"));
        }
        match &self.call {
            Some(Call::Shell { command, .. }) => {
                steps.push(format!("the command {} on {}", quoted(command), self.branch))
            }
            Some(Call::Read(path)) => steps.push(format!("a read of {path}")),
            _ => {}
        }
        steps.join(", then ")
    }
}

impl File {
    /// Checks whether this file cannot stand beside another, because they are the same or one is the other's folder.
    pub fn overlaps(&self, other: &RepoPath) -> bool {
        self.path.is_in(other) || other.is_in(&self.path)
    }

    fn description(&self) -> String {
        match (&self.before, &self.after) {
            (None, _) => format!("a new file {}", self.path),
            (_, None) => format!("the deletion of {}", self.path),
            _ => format!("an edit of {}", self.path),
        }
    }
}

/// Returns the start of a text, as one line of code.
pub fn quoted(text: &str) -> String {
    checks::code(&text::shorten(&text::one_line(text), 60))
}
