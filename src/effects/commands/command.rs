//! This module describes one command that a shell line runs.

use std::path::PathBuf;
use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

use super::normal::{self, Program};
use crate::base::{files, text};
use crate::repo::RepoPath;

/// This character stands for the part of a word or a text that only a running shell could know.
pub const UNKNOWN: char = '\0';
/// This stands in for a branch's name when there is none, or when only a server knows it.
pub const DETACHED: &str = "HEAD";

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Command {
    /// The words are the wrappers, the program and its arguments. A redirection without a program has the single word
    /// `:`.
    pub words: Vec<String>,
    /// The line has set these variables for the command, oldest first.
    pub variables: Vec<(String, String)>,
    /// The command starts in this folder. It is `None` if we could not follow a `cd`.
    pub folder: Option<PathBuf>,
    /// An earlier command of the line has switched this command's checkout to this branch.
    pub branch: Option<String>,
    /// This command itself checks out this branch.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub switches_to: Option<String>,
    pub reach: Reach,
    /// The command's own words say that it changes these files and folders of the project.
    pub changes: Vec<RepoPath>,
    /// This is true if all of those changes are removals.
    pub only_removes: bool,
    /// If the line could succeed even though this command failed, this says why. The text completes "That run does not
    /// count, because ...".
    pub masked_by: Option<String>,
    /// The command runs only if the earlier commands at these indexes have succeeded.
    pub runs_after: Vec<usize>,
    /// `git commit -F` reads this, if we can tell.
    #[serde(skip)]
    pub input: Option<Input>,
    /// For `git commit`, this says that we may know only a part of the text in its words or its input.
    #[serde(skip)]
    pub may_lack_text: bool,
    #[serde(skip)]
    pub(in crate::effects) programs: OnceLock<Vec<Program>>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Input {
    Text(String),
    /// The line leaves this file as it is on the disk.
    File(PathBuf),
}

/// The reach says what a command can do to the working tree. The variants are ordered from least to most.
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

    /// Returns the subcommand and its arguments, if this is a git command.
    pub fn git(&self) -> Option<(&str, &[String])> {
        self.programs().last()?.git()
    }

    /// Returns where it does its work, which an option such as `make -C` may move.
    pub fn workplace(&self) -> Option<PathBuf> {
        let mut folder = self.folder.clone()?;
        // `folder` already accounts for the folder options of wrappers and of git.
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

    /// Returns whether it may write files and is not git, as a script or `sed -i` may.
    pub fn writes_without_git(&self) -> bool {
        self.may_write() && self.git().is_none()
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
