//! Reads `.inforce/config.toml` and the user's `config.toml`. The project's values take precedence, and lists are
//! concatenated.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use toml_edit::{Item, TableLike};

use crate::base::{Error, Result, User, conflict, credentials, files, hosts, parse, text};
use crate::rules::glob::{self, Glob};
use crate::rules::{Code, Fault};

pub const PROJECT_FILE: &str = ".inforce/config.toml";
pub const DEFAULT_BUDGET: usize = 40_000;
pub const DEFAULT_BORROW: usize = 6_000;
pub const DEFAULT_KEEP_SESSIONS: usize = 200;

pub const MAX_BYTES: usize = 64 * 1024;

const FOLDER: &str = ".inforce";
const KEYS: [&str; 8] = ["project", "ignore", "include", "budget", "borrow", "only", "library", "keep_sessions"];

#[derive(Debug, Clone)]
pub struct Settings {
    /// These are the names under `project`. The rules of a later one take precedence.
    pub projects: Vec<String>,
    pub ignore: Vec<Glob>,
    pub include: Vec<Listed>,
    pub budget: usize,
    /// This limits how much always-on text is sent from other tools' files.
    pub borrow: usize,
    /// This maps a rule's id, or a glob of ids, to the hosts that get the rule.
    pub only: BTreeMap<String, Vec<String>>,
    pub libraries: Vec<Listed>,
    pub keep_sessions: usize,
}

/// This is one `include` entry or one library in the settings.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Listed {
    /// Any credentials in this source are masked, so it is safe to show.
    pub source: String,
    /// This is the source as written. It is passed to git and identifies the library in stored files, but is never
    /// shown.
    pub unmasked: String,
    /// A library may name a branch or a tag.
    pub git_ref: Option<String>,
    /// This is true if the entry is in the user's own settings, so it needs no `inforce allow`.
    pub is_users: bool,
    pub file: String,
    pub line: usize,
}

impl Listed {
    /// Creates an entry that is not in any file yet.
    pub fn new(written: String, is_users: bool) -> Self {
        let source = credentials::masked_url(&written);
        Self { source, unmasked: written, git_ref: None, is_users, file: String::new(), line: 0 }
    }

    pub fn has_credentials(&self) -> bool {
        self.source != self.unmasked
    }

    /// Points a fault at this entry's line of the settings.
    pub fn blame(&self, fault: Fault) -> Fault {
        fault.in_file(&self.file).at_line(self.line)
    }
}

pub fn user_file(user: &User) -> Option<PathBuf> {
    Some(user.config()?.join("config.toml"))
}

/// Returns the path of one of our files in the project, and refuses links that leave our folder. A cloned repository
/// could otherwise link it to any of the user's files, such as `.env` or `.git/config`.
pub fn project_file(root: &Path, name: &str) -> Result<PathBuf> {
    let file = root.join(name);
    let is_link = |path: &Path| path.symlink_metadata().is_ok_and(|about| about.is_symlink());
    let is_linked = file.ancestors().take_while(|path| *path != root).any(is_link);
    if is_linked && !files::resolve(&file).starts_with(root.join(FOLDER)) {
        return Err(Error::new(format!("a link leads out of the project's `{FOLDER}` folder"))
            .in_file(name)
            .help("replace the link with what it points to"));
    }
    Ok(file)
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            projects: Vec::new(),
            ignore: Vec::new(),
            include: Vec::new(),
            budget: DEFAULT_BUDGET,
            borrow: DEFAULT_BORROW,
            only: BTreeMap::new(),
            libraries: Vec::new(),
            keep_sessions: DEFAULT_KEEP_SESSIONS,
        }
    }
}

impl Settings {
    /// Returns the settings that could be read, and the first error. Without a `user`, only the project's settings are
    /// read.
    pub fn load(root: &Path, user: Option<&User>, faults: &mut Vec<Fault>) -> (Self, Option<Error>) {
        let mut settings = Self::default();
        let users = match user.and_then(|user| Some((user, user_file(user)?))) {
            Some((user, file)) => settings.merge(&file, &user.abbreviate(&file), true, faults),
            None => Ok(()),
        };
        let projects =
            project_file(root, PROJECT_FILE).and_then(|file| settings.merge(&file, PROJECT_FILE, false, faults));
        (settings, users.and(projects).err())
    }

    /// Parses the text of a project's settings, and keeps only the valid values.
    pub fn of_project(source: &str) -> Self {
        let mut settings = Self::default();
        if source.len() <= MAX_BYTES {
            let _ = settings.apply(&Reading { source, file: PROJECT_FILE, is_users: false }, &mut Vec::new());
        }
        settings
    }

    /// Loads the settings and fails on any error. Commands that work on the settings themselves use this.
    pub fn checked(root: &Path, user: &User) -> Result<Self> {
        let (settings, error) = Self::load(root, Some(user), &mut Vec::new());
        error.map_or(Ok(settings), Err)
    }

    fn merge(&mut self, path: &Path, file: &str, is_users: bool, faults: &mut Vec<Fault>) -> Result<()> {
        let named = |error: Error| Error { file: Some(file.to_owned()), ..error };
        let Some((source, has_invalid_bytes)) = files::read_text_checked(path).map_err(named)? else { return Ok(()) };
        if has_invalid_bytes {
            faults.push(Fault::invalid_bytes(&source).in_file(file));
        }
        if source.len() > MAX_BYTES {
            let message = "the settings are larger than the limit of 64 KiB";
            return Err(Error::new(message).in_file(file).help("use globs in place of long lists"));
        }
        let reading = Reading { source: &source, file, is_users };
        let result = self.apply(&reading, faults);
        // In the middle of a merge, a hook keeps the libraries that were in force before it.
        if result.is_err()
            && parse::toml(&source).is_err()
            && let Some(conflict) = conflict::find(&source)
        {
            let _ = self.apply(&Reading { source: &conflict.sides[0], ..reading }, &mut Vec::new());
        }
        result.map_err(named)
    }

    /// Applies every valid value, and returns the error for the first invalid one.
    fn apply(&mut self, reading: &Reading<'_>, faults: &mut Vec<Fault>) -> Result<()> {
        let document = parse::toml(reading.source)?;
        reading.warn_of_unknown(document.as_table(), &KEYS, faults);
        let mut result = Ok(());
        for (key, item) in document.iter() {
            result = result.and(self.set(key, item, reading, faults));
        }
        result
    }

    fn set(&mut self, key: &str, item: &Item, reading: &Reading<'_>, faults: &mut Vec<Fault>) -> Result<()> {
        match key {
            "project" => {
                self.projects =
                    if item.is_array() { reading.strings(item, key)? } else { vec![reading.string(item, key)?] };
            }
            "budget" => self.budget = reading.number(item, key, DEFAULT_BUDGET)?,
            "borrow" => self.borrow = reading.number(item, key, DEFAULT_BORROW)?,
            "keep_sessions" if reading.is_users => {
                self.keep_sessions = reading.number(item, key, DEFAULT_KEEP_SESSIONS)?
            }
            "keep_sessions" => {
                let message = "a project cannot set `keep_sessions`";
                let fault = Fault::warning(Code::UnknownKey, message, "move it to your own config.toml");
                faults.push(fault.in_file(reading.file).at_line(reading.line(item)));
            }
            "ignore" => self.add_ignore(item, reading)?,
            "include" => {
                let sources = reading.strings(item, key)?;
                self.include.extend(sources.into_iter().map(|source| reading.listed(source, item)));
            }
            "only" => {
                let example = r#"{ "CLAUDE.md" = ["claude"] }"#;
                let table = item.as_table_like().ok_or_else(|| reading.wrong(item, key, "a table", example))?;
                for (id, hosts) in table.iter() {
                    self.only.insert(id.to_owned(), reading.hosts(id, hosts)?);
                }
            }
            "library" => self.add_libraries(item, reading, faults)?,
            _ => {}
        }
        Ok(())
    }

    fn add_ignore(&mut self, item: &Item, reading: &Reading<'_>) -> Result<()> {
        let mut size = 0;
        for pattern in reading.strings(item, "ignore")? {
            let broken =
                |cause| reading.error(item, format!("the glob `{pattern}` is broken: {cause}")).help("correct it");
            let glob = Glob::new(&pattern).map_err(broken)?;
            size += glob.size();
            if size > glob::MAX_SIZE {
                let message = "the globs under `ignore` pass the limit of 256 KiB".to_owned();
                return Err(reading.error(item, message).help("use fewer and wider globs"));
            }
            self.ignore.push(glob);
        }
        Ok(())
    }

    fn add_libraries(&mut self, item: &Item, reading: &Reading<'_>, faults: &mut Vec<Fault>) -> Result<()> {
        let example = r#"[{ source = "../rules" }]"#;
        for table in tables(item).ok_or_else(|| reading.wrong(item, "library", "a list of tables", example))? {
            reading.warn_of_unknown(table, &["source", "ref"], faults);
            let Some(source) = table.get("source") else {
                let error = reading.error(item, "a library has no `source`".to_owned());
                return Err(error.help("add `source = \"FOLDER or URL\"`"));
            };
            let git_ref = table.get("ref").map(|name| reading.string(name, "ref")).transpose()?;
            self.libraries.push(Listed { git_ref, ..reading.listed(reading.string(source, "source")?, source) });
        }
        Ok(())
    }
}

/// Returns the tables of a `[[name]]` array or of a list of inline tables.
pub fn tables(item: &Item) -> Option<Vec<&dyn TableLike>> {
    match item.as_array_of_tables() {
        Some(tables) => Some(tables.iter().map(|table| table as &dyn TableLike).collect()),
        None => item.as_array()?.iter().map(|value| Some(value.as_inline_table()? as &dyn TableLike)).collect(),
    }
}

/// This describes the file being read, so that messages can point into it.
pub(super) struct Reading<'a> {
    pub source: &'a str,
    pub file: &'a str,
    pub is_users: bool,
}

impl Reading<'_> {
    fn line(&self, item: &Item) -> usize {
        text::line_at(self.source, item.span().map_or(0, |span| span.start))
    }

    pub fn error(&self, item: &Item, message: String) -> Error {
        Error::new(message).in_file(self.file).at_line(self.line(item))
    }

    pub fn wrong(&self, item: &Item, key: &str, wanted: &str, example: &str) -> Error {
        self.error(item, format!("`{key}` must be {wanted}")).help(format!("write it like `{key} = {example}`"))
    }

    fn number(&self, item: &Item, key: &str, example: usize) -> Result<usize> {
        let number = item.as_integer().and_then(|number| usize::try_from(number).ok());
        number.ok_or_else(|| self.wrong(item, key, "a whole number, 0 or more", &example.to_string()))
    }

    pub fn string(&self, item: &Item, key: &str) -> Result<String> {
        let text = item.as_str().filter(|text| !text.trim().is_empty());
        text.map(str::to_owned).ok_or_else(|| self.wrong(item, key, "a string that is not empty", "\"name\""))
    }

    pub fn strings(&self, item: &Item, key: &str) -> Result<Vec<String>> {
        let list = || item.as_array()?.iter().map(|value| value.as_str().map(str::to_owned)).collect();
        let one = item.as_str().map(|one| vec![one.to_owned()]);
        let strings = one.or_else(list).filter(|strings| strings.iter().all(|text| !text.trim().is_empty()));
        strings.ok_or_else(|| self.wrong(item, key, "a list of strings, none of them empty", r#"["first", "second"]"#))
    }

    fn hosts(&self, id: &str, item: &Item) -> Result<Vec<String>> {
        let quote_it = |error: Error| error.help(r#"quote the id, as in `"CLAUDE.md" = ["claude"]`"#);
        let names = self.strings(item, id).map_err(quote_it)?;
        if let Some(unknown) = names.iter().find(|name| !hosts::NAMES.contains(&name.as_str())) {
            let help = format!("the hosts are {}", hosts::NAMES.join(", "));
            return Err(self.error(item, format!("there is no host `{unknown}`")).help(help));
        }
        Ok(names)
    }

    pub fn listed(&self, source: String, item: &Item) -> Listed {
        Listed { file: self.file.to_owned(), line: self.line(item), ..Listed::new(source, self.is_users) }
    }

    fn warn_of_unknown(&self, table: &dyn TableLike, known: &[&str], faults: &mut Vec<Fault>) {
        for (key, item) in table.iter().filter(|(key, _)| !known.contains(key)) {
            let near = known.iter().min_by_key(|candidate| strsim::osa_distance(key, candidate)).unwrap_or(&"");
            let help = if KEYS.contains(&key) {
                "move it above the first `[[library]]`".to_owned()
            } else {
                format!("the nearest known key is `{near}`")
            };
            let fault = Fault::warning(Code::UnknownKey, format!("there is no setting `{key}` here"), help);
            faults.push(fault.in_file(self.file).at_line(self.line(item)));
        }
    }
}
