//! One command that a shell line runs.

use std::path::PathBuf;
use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

use super::normal::{self, Program};
use crate::base::{files, text};
use crate::repo::RepoPath;

/// Stands for the part of a word or a text that only a running shell could know.
pub const UNKNOWN: char = '\0';

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Command {
    /// The wrappers, the program and its arguments. A redirection alone is `:`.
    pub words: Vec<String>,
    /// The variables that the line has set for it, oldest first.
    pub variables: Vec<(String, String)>,
    /// Where it starts, if we could follow each `cd`.
    pub folder: Option<PathBuf>,
    /// The branch that an earlier command of the line has switched to.
    pub branch: Option<String>,
    pub reach: Reach,
    /// The project's files and folders that its own words say it changes.
    pub changes: Vec<RepoPath>,
    /// Whether all of those changes are removals.
    pub only_removes: bool,
    /// Why the line could succeed although this command did not.
    /// It completes "That run does not count, because ...".
    pub masked_by: Option<String>,
    /// The earlier commands of the line that have succeeded if this one runs, by their index.
    pub runs_after: Vec<usize>,
    #[serde(skip)]
    pub(in crate::effects) programs: OnceLock<Vec<Program>>,
}

/// What a command can do to the working tree, least first.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Reach {
    Reads,
    /// `git add`, `git commit` and the like change only git's own files, though a git hook may do more.
    GitRecords,
    /// It changes only the paths that its words name, as `rm` and `sed -i` do.
    WritesNamed,
    /// `git switch`, `git pull` and the like bring files that the agent did not write.
    GitBrings,
    /// It may change any file, as a script may.
    #[default]
    Writes,
}

impl Command {
    /// Returns the normal form: each wrapper, outermost first, and then the program that does the work.
    pub fn programs(&self) -> &[Program] {
        self.programs.get_or_init(|| normal::programs(&self.words))
    }

    /// Returns the subcommand and its arguments, if this is a command of git's.
    pub fn git(&self) -> Option<(&str, &[String])> {
        self.programs().last()?.git()
    }

    /// Returns where it does its work, which an option such as `make -C` may move.
    pub fn workplace(&self) -> Option<PathBuf> {
        let mut folder = self.folder.clone()?;
        // The folder of a wrapper, and that of git, are in `folder` already.
        let worker = self.programs().iter().rfind(|program| !program.is_guessed)?;
        if let Some(named) = worker.folder_option()
            && worker.name != "git"
        {
            if named.contains(UNKNOWN) {
                return None;
            }
            folder.push(named);
        }
        Some(files::tidy(&folder))
    }

    pub fn may_write(&self) -> bool {
        self.reach >= Reach::WritesNamed
    }

    /// Returns the command as a person would type it.
    pub fn shown(&self) -> String {
        let assignment = |(name, value): &(String, String)| format!("{name}={}", text::shell_word(value));
        let words = self.words.iter().map(|word| text::shell_word(word));
        let all: Vec<String> = self.variables.iter().map(assignment).chain(words).collect();
        all.join(" ").replace(UNKNOWN, "…")
    }

    /// Returns what it does to files, without the words that say which command it is.
    pub fn without_words(&self) -> Self {
        Self { words: Vec::new(), variables: Vec::new(), programs: OnceLock::new(), ..self.clone() }
    }
}
