//! This module tracks what a shell would know at one point in a line: its folder, its variables, and the files that it
//! wrote.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::checkouts::Checkouts;
use super::found::Parsed;
use super::stream::{Stream, UNKNOWN};
use crate::base::{files, text};
use crate::effects::commands::Input;
use crate::effects::{Edit, Reach, Use};
use crate::repo::Project;

/// We follow at most this many commands. Those in a loop count once for each round.
const MAX_COMMANDS: usize = 10_000;
/// We parse and expand at most this many bytes, counting each round of a loop.
const MAX_WORK: usize = 2 << 20;
/// We read at most this many bytes of patches.
const MAX_PATCHES: usize = 64 << 20;
/// We keep up with what is added to a file until it has this many bytes.
const MAX_APPENDED_TO: usize = 64 << 10;
const MAX_PATH: usize = 4096;
const MAX_EXPORTED: usize = 20;
const MAX_EXPORTED_LENGTH: usize = 200;
const MAX_EARLIER_FOLDERS: usize = 1000;
const MAX_COPIES: usize = 100;
/// A folder is looked for in the words of this many earlier commands.
const MAX_MAKERS: usize = 50;

/// The budget counts how much of each limit a line has used.
#[derive(Default)]
pub struct Budget {
    pub commands: usize,
    pub work: usize,
    patches: usize,
}

impl Budget {
    pub fn is_spent(&self) -> bool {
        self.commands > MAX_COMMANDS || self.work > MAX_WORK
    }
}

#[derive(Default)]
pub struct State {
    /// The folder is `None` after a `cd` that we cannot follow.
    pub folder: Option<PathBuf>,
    /// If `folder` comes from a `cd` that will fail, the shell is really in this folder.
    pub before_failed_cd: Option<PathBuf>,
    earlier_folders: Vec<Option<PathBuf>>,
    pub variables: HashMap<String, String>,
    /// A command gets these variables from the line, oldest first.
    pub exported: Vec<(String, String)>,
    pub checkouts: Checkouts,
    /// Each pair is a file that the line has made, and a file whose content went into it.
    copies: Vec<(PathBuf, PathBuf)>,
    /// Each pair is a variable that the line has set, and a file whose content went into it.
    filled_variables: Vec<(String, PathBuf)>,
    /// The line has joined the output of several commands, so a text that we know may be only a part of the real one.
    pub has_partial_text: bool,
    /// We keep the text that the line has written to files, since it may go on to apply one as a patch.
    written: HashMap<PathBuf, Rc<str>>,
    /// This is the index of the current command.
    pub command: Option<usize>,
    pub budget: Budget,
    pub found: Parsed,
}

impl State {
    pub fn new(folder: &Path, home: Option<&Path>) -> Self {
        let mut state = Self { folder: Some(folder.to_owned()), ..Self::default() };
        if let Some(home) = home {
            state.variables.insert("HOME".to_owned(), home.display().to_string());
        }
        state
    }

    pub fn variable(&self, name: &str) -> Option<String> {
        match name {
            "PWD" => self.folder.as_ref().map(|folder| folder.display().to_string()),
            _ => self.variables.get(name).filter(|value| value.len() <= MAX_PATH).cloned(),
        }
    }

    /// Gives a variable to the commands that follow. `assignment` is `NAME=value`, or the name of one that is set.
    pub fn export(&mut self, assignment: &str) {
        let known = || Some((assignment, self.variables.get(assignment)?.as_str()));
        let Some((name, value)) = assignment.split_once('=').or_else(known) else { return };
        let variable = (text::shorten(name, MAX_EXPORTED_LENGTH), text::shorten(value, MAX_EXPORTED_LENGTH));
        if self.exported.len() == MAX_EXPORTED {
            self.exported.remove(0);
        }
        self.exported.push(variable);
    }

    /// Returns the absolute path that a word names, or `None` if the word cannot be a path.
    pub fn path(&self, word: &str) -> Option<PathBuf> {
        let is_no_path = word.is_empty() || word == "-" || word.len() > MAX_PATH || word.contains('\n');
        if is_no_path || is_device(word) || word.starts_with(UNKNOWN) {
            return None;
        }
        // `db/$name.sql` is somewhere in `db`, and that is enough for a rule.
        let word = native_path(&word.replace(UNKNOWN, "unknown"));
        let path = if word.is_absolute() { word } else { self.folder.as_ref()?.join(word) };
        if path.as_os_str().len() <= MAX_PATH { Some(path) } else { None }
    }

    /// Returns the absolute path that a word names from the root of the checkout, as in `git show HEAD:path`.
    pub fn path_from_root(&self, word: &str) -> Option<PathBuf> {
        Some(Project::find(self.folder.as_ref()?).root.join(word))
    }

    /// Records that the content of the file that a word names is printed.
    pub fn show(&mut self, word: &str) {
        if let Some(path) = self.path(word) {
            self.show_file(path);
        }
    }

    pub fn show_file(&mut self, path: PathBuf) {
        for original in self.originals_of(&path) {
            self.found.add_shown(original);
        }
        self.found.add_shown(path);
    }

    /// Records that `to` now has the content of `from`, so that printing the copy counts as printing the original.
    pub fn note_copy(&mut self, from: &Path, to: &Path) {
        for original in self.originals_of(from).into_iter().chain([from.to_owned()]) {
            if self.copies.len() < MAX_COPIES {
                self.copies.push((files::tidy(to), original));
            }
        }
    }

    /// Records that a variable now has the content of a file, so that printing it counts as printing the file.
    pub fn note_filled_variable(&mut self, name: &str, file: &Path) {
        if self.filled_variables.len() < MAX_COPIES {
            self.filled_variables.push((name.to_owned(), file.to_owned()));
        }
    }

    /// Records the files behind the variables that a text uses as printed.
    pub fn show_variables_in(&mut self, written: &str) {
        if self.filled_variables.is_empty() {
            return;
        }
        let names = written.split('$').skip(1).filter_map(|rest| {
            rest.trim_start_matches('{').split(|sign: char| !sign.is_ascii_alphanumeric() && sign != '_').next()
        });
        let names: HashSet<&str> = names.collect();
        for (_, file) in self.filled_variables.iter().filter(|(name, _)| names.contains(name.as_str())) {
            self.found.add_shown(file.clone());
        }
    }

    fn originals_of(&self, path: &Path) -> Vec<PathBuf> {
        if self.copies.is_empty() {
            return Vec::new();
        }
        let path = files::tidy(path);
        self.copies.iter().filter(|(copy, _)| *copy == path).map(|(_, original)| original.clone()).collect()
    }

    pub fn keep(&mut self, used: Use) {
        self.found.add_use(used, self.command);
    }

    pub fn add(&mut self, how: fn(PathBuf) -> Use, word: &str) {
        if let Some(path) = self.path(word) {
            self.keep(how(path));
        }
    }

    pub fn add_all<'a>(&mut self, how: fn(PathBuf) -> Use, words: impl IntoIterator<Item = &'a str>) {
        for word in words {
            self.add(how, word);
        }
    }

    /// Writes a stream to a file, as `>`, `>>` and `tee` do.
    pub fn save(&mut self, path: PathBuf, stream: &Stream, appends: bool) {
        let earlier = self.written.remove(&files::tidy(&path));
        let text = match stream {
            Stream::Text(text) if self.found.has_room_for_text(text.len()) => text,
            _ => return self.keep(Use::Write(path)),
        };
        let shown = text.replace(UNKNOWN, "…");
        if appends {
            if let Some(earlier) = earlier.filter(|earlier| earlier.len() <= MAX_APPENDED_TO) {
                self.written.insert(files::tidy(&path), format!("{earlier}{text}").into());
            }
            return self.keep(Use::Edit(path, Edit::Append(shown)));
        }
        self.written.insert(files::tidy(&path), text.clone());
        self.keep(Use::Edit(path, Edit::Whole(shown)));
    }

    /// Returns what the current command gets from a stream, or `None` if we cannot tell.
    pub fn input_from(&self, stream: &Stream) -> Option<Input> {
        let path = match stream {
            Stream::Text(text) => return Some(Input::Text(text.to_string())),
            Stream::Files(paths) if paths.len() == 1 => files::tidy(&paths[0]),
            _ => return None,
        };
        let changes_it = |used: &Use| !used.is_read() && path.starts_with(files::tidy(used.path()));
        let last_change = self.found.uses.iter().rfind(|(used, _)| changes_it(used));
        let since = last_change.and_then(|(_, by)| Some((*by)? + 1)).unwrap_or(0);
        let mut later = self.found.commands.iter().skip(since);
        if later.any(|command| command.reach == Reach::Writes && !command.leaves_source_alone()) {
            return None;
        }
        match last_change {
            None => Some(Input::File(path)),
            Some((Use::Edit(..), _)) => Some(Input::Text(self.written.get(&path)?.to_string())),
            Some(_) => None,
        }
    }

    /// Returns the patches that a stream holds. Files are read from the disk, unless the line has written them.
    pub fn patches(&mut self, stream: &Stream) -> Vec<Rc<str>> {
        let mut texts = Vec::new();
        match stream {
            Stream::Text(text) => texts.extend(self.charged(|_| Some(text.clone()))),
            Stream::Files(paths) => {
                for path in paths {
                    texts.extend(self.charged(|state| state.text_of(path)));
                }
            }
            Stream::Unknown | Stream::Paths(_) => {}
        }
        texts
    }

    fn charged(&mut self, read: impl FnOnce(&Self) -> Option<Rc<str>>) -> Option<Rc<str>> {
        if self.budget.patches > MAX_PATCHES {
            self.found.skimmed = Some("its patches pass the limit of 64 MiB");
            return None;
        }
        let text = read(self)?;
        self.budget.patches += text.len();
        Some(text.replace(UNKNOWN, "…").into())
    }

    fn text_of(&self, path: &Path) -> Option<Rc<str>> {
        if let Some(text) = self.written.get(&files::tidy(path)) {
            return Some(text.clone());
        }
        let bytes = files::read(path, files::MAX_FILE).ok()?;
        Some(String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').into())
    }

    /// Handles `cd WORD`.
    pub fn enter(&mut self, word: &str) {
        let next = self.path(word).map(|path| files::tidy(&path));
        if let Some(next) = &next {
            self.keep(Use::Named(next.clone()));
            if self.before_failed_cd.is_none() && self.is_missing(next, word) {
                self.before_failed_cd = self.folder.clone();
            }
        }
        let left = std::mem::replace(&mut self.folder, next);
        if self.earlier_folders.len() < MAX_EARLIER_FOLDERS {
            self.earlier_folders.push(left);
        }
    }

    /// Handles `cd -`.
    pub fn go_back(&mut self) {
        self.folder = self.earlier_folders.pop().flatten();
    }

    /// Returns to the folder before a failed `cd`, for the commands that run in spite of the failure.
    pub fn undo_failed_cd(&mut self) {
        if let Some(folder) = self.before_failed_cd.take() {
            self.folder = Some(folder);
        }
    }

    /// Checks whether a folder is missing. If an earlier command of the line names it, we assume that the command
    /// created it.
    fn is_missing(&self, folder: &Path, word: &str) -> bool {
        let is_known = !word.contains([UNKNOWN, '*', '?']) && self.folder.as_deref().is_some_and(Path::is_dir);
        if !is_known || folder.is_dir() {
            return false;
        }
        let earlier = &self.found.commands[..self.command.unwrap_or(self.found.commands.len())];
        let makers = earlier.iter().rev().take(MAX_MAKERS).filter(|command| command.may_write());
        let words: Vec<&String> = makers.flat_map(|command| &command.words).collect();
        let missing = folder.ancestors().take_while(|above| !above.is_dir()).last().unwrap_or(folder);
        let name = missing.file_name().unwrap_or_default().to_string_lossy();
        !words.iter().any(|word| word.contains(&*name))
    }
}

/// Git Bash spells `C:/work` as `/c/work`.
fn native_path(word: &str) -> PathBuf {
    if cfg!(windows)
        && let [b'/', drive, rest @ ..] = word.as_bytes()
        && drive.is_ascii_alphabetic()
        && matches!(rest.first(), None | Some(b'/'))
    {
        return PathBuf::from(format!("{}:/{}", char::from(*drive), word[2..].trim_start_matches('/')));
    }
    PathBuf::from(word)
}

pub fn is_device(word: &str) -> bool {
    word.starts_with("/dev/") && !word.starts_with("/dev/shm/")
}
