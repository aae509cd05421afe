//! Finds the files that PowerShell's common commands read and change.
//!
//! A call does not say which shell runs it, so this adds to what the POSIX reading has found. It must
//! therefore find nothing in a POSIX line. A path that is computed or piped in is not followed.

mod lexer;
mod parameters;

use std::path::{Path, PathBuf};

use self::lexer::Word;
use self::parameters::Parameters;
use super::arguments::is_among;
use super::uses::{Put, Use};

/// A longer path names nothing.
const MAX_PATH: usize = 4096;
const PATH: &[&str] = &["path", "literalpath", "filepath"];

#[derive(Clone, Copy)]
enum FileOperation {
    Read,
    Search,
    Write,
    Download,
    New,
    Remove,
    Copy,
    Move,
    Rename,
    Enter,
}

/// Each row has an action and its commands, in lower case.
const COMMANDS: [(FileOperation, &str); 10] = [
    (FileOperation::Read, "get-content gc cat type import-csv format-hex"),
    (FileOperation::Search, "select-string sls"),
    (FileOperation::Write, "set-content add-content clear-content out-file tee-object export-csv ac clc tee"),
    (FileOperation::Download, "invoke-webrequest invoke-restmethod iwr irm"),
    (FileOperation::New, "new-item ni"),
    (FileOperation::Remove, "remove-item ri del erase rd rm rmdir"),
    (FileOperation::Copy, "copy-item cpi copy cp"),
    (FileOperation::Move, "move-item mi move mv"),
    (FileOperation::Rename, "rename-item rni ren"),
    (FileOperation::Enter, "set-location chdir sl cd"),
];
/// These commands also exist on POSIX systems.
const SHARED: &str = "gc cat type ac tee ri rm rmdir cp mv sl sls cd";

/// These commands print nothing of what is piped to them.
const SINKS: &str = "set-content add-content out-file out-null export-csv measure-object measure set-clipboard";

/// `folder` is where the line starts.
pub fn uses(line: &str, folder: &Path, home: Option<&Path>) -> Vec<Use> {
    let commands = lexer::commands(line).unwrap_or_default();
    let mut reader = Reader { folder: Some(folder.to_owned()), home, uses: Vec::new() };
    if commands.iter().any(|words| is_powershells(words)) {
        let mut pipeline_start = 0;
        for words in &commands {
            if words[0].starts_pipeline {
                pipeline_start = reader.uses.len();
            }
            reader.follow(words);
            if is_among(&name(words), SINKS) && !words.iter().any(|word| word.text.eq_ignore_ascii_case("-passthru")) {
                reader.uses[pipeline_start..].iter_mut().for_each(hide_read);
            }
        }
    }
    reader.uses
}

/// A file whose content is not printed counts only as named.
fn hide_read(used: &mut Use) {
    if let Use::Read(path) = used {
        *used = Use::Named(std::mem::take(path));
    }
}

fn name(words: &[Word]) -> String {
    match words.first() {
        Some(word) if !word.is_computed && !word.is_quoted => word.text.to_lowercase(),
        _ => String::new(),
    }
}

fn action(name: &str) -> Option<FileOperation> {
    COMMANDS.iter().find(|(_, names)| is_among(name, names)).map(|(action, _)| *action)
}

/// Checks whether a command is surely PowerShell. It either has a name that only PowerShell knows, or uses a Windows
/// path in a redirection or a command that we follow.
fn is_powershells(words: &[Word]) -> bool {
    let name = name(words);
    let is_followed = action(&name).is_some();
    if is_followed && !is_among(&name, SHARED) {
        return true;
    }
    words.iter().any(|word| (is_followed || word.is_redirected_to) && has_backslash_between_names(&word.text))
}

fn has_backslash_between_names(text: &str) -> bool {
    text.as_bytes().windows(2).any(|pair| pair[0] == b'\\' && pair[1].is_ascii_alphanumeric())
}

struct Reader<'a> {
    /// The folder is `None` after a change to one that we cannot name.
    folder: Option<PathBuf>,
    home: Option<&'a Path>,
    uses: Vec<Use>,
}

impl Reader<'_> {
    fn follow(&mut self, words: &[Word]) {
        let (targets, arguments): (Vec<&Word>, Vec<&Word>) = words.iter().partition(|word| word.is_redirected_to);
        self.add(&targets, Use::Write);
        let Some(action) = action(&name(words)) else { return };
        let mut parameters = Parameters::new(arguments.get(1..).unwrap_or_default());
        if parameters.named(&["whatif"]).is_some() {
            return;
        }
        if matches!(action, FileOperation::Search) {
            // The pattern comes before the paths.
            parameters.take(&["pattern"]);
        }
        let paths = parameters.take(PATH);
        match action {
            FileOperation::Search if parameters.named(&["quiet"]).is_some() => self.add(&paths, Use::Named),
            FileOperation::Read | FileOperation::Search => self.add(&paths, Use::Read),
            FileOperation::Write => self.add(&paths, Use::Write),
            FileOperation::Download => self.add(&parameters.named(&["outfile"]).unwrap_or_default(), Use::Write),
            FileOperation::New => self.create(&paths, &parameters),
            FileOperation::Remove => self.add(&paths, Use::Remove),
            FileOperation::Copy => self.put(&paths, &parameters.take(&["destination"])),
            FileOperation::Move => {
                self.put(&paths, &parameters.take(&["destination"]));
                self.add(&paths, Use::Remove);
            }
            FileOperation::Rename => self.rename(&paths, &parameters.take(&["newname"])),
            FileOperation::Enter => self.folder = self.first_path(&paths),
        }
    }

    fn add(&mut self, words: &[&Word], used: fn(PathBuf) -> Use) {
        for word in words {
            self.uses.extend(self.path(word).map(used));
        }
    }

    fn create(&mut self, paths: &[&Word], parameters: &Parameters<'_>) {
        let kind = parameters.named(&["itemtype", "type"]).unwrap_or_default();
        if kind.iter().any(|kind| kind.text.to_lowercase().starts_with('d')) {
            return;
        }
        let Some(names) = parameters.named(&["name"]) else { return self.add(paths, Use::Write) };
        let parent = if paths.is_empty() { self.folder.clone() } else { self.first_path(paths) };
        let inside = Reader { folder: parent, home: self.home, uses: Vec::new() };
        self.uses.extend(inside.first_path(&names).map(Use::Write));
    }

    fn put(&mut self, sources: &[&Word], destination: &[&Word]) {
        let Some(to) = self.first_path(destination) else { return };
        let sources: Vec<PathBuf> = sources.iter().filter_map(|word| self.path(word)).collect();
        if sources.is_empty() {
            self.uses.push(Use::Rewrite(to.clone()));
        }
        for from in sources {
            self.uses.push(Use::Put(Put { from, to: to.clone(), is_into_folder: false, except: Vec::new() }));
        }
    }

    /// The new name stays in the old folder.
    fn rename(&mut self, paths: &[&Word], new_name: &[&Word]) {
        let Some(from) = self.first_path(paths) else { return };
        if let Some(name) = self.first_path(new_name).as_deref().and_then(Path::file_name) {
            let to = from.with_file_name(name);
            self.uses.push(Use::Put(Put { from: from.clone(), to, is_into_folder: false, except: Vec::new() }));
        }
        self.uses.push(Use::Remove(from));
    }

    fn first_path(&self, words: &[&Word]) -> Option<PathBuf> {
        self.path(words.first()?)
    }

    fn path(&self, word: &Word) -> Option<PathBuf> {
        if word.is_computed || word.text.is_empty() {
            return None;
        }
        // PowerShell treats a backslash as a slash on every system.
        let written = word.text.replace('\\', "/");
        let path = match written.strip_prefix("~/") {
            Some(rest) => self.home?.join(rest),
            None if Path::new(&written).is_absolute() => PathBuf::from(written),
            None => self.folder.as_ref()?.join(written),
        };
        if path.as_os_str().len() > MAX_PATH { None } else { Some(path) }
    }
}
