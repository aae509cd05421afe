//! Runs the user's own `git`. Commands use this; hooks never do.

use std::borrow::Cow;
use std::ffi::OsString;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use super::RepoPath;
use crate::base::{Error, Result, User, credentials, text};

/// Git sets these for its hooks, and they belong to the repository that the hook runs in.
const INHERITED: [&str; 4] = ["GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_COMMON_DIR"];

pub struct Git<'a> {
    folder: Cow<'a, Path>,
    /// This is true for a repository other than the project's.
    is_isolated: bool,
    variables: Vec<(&'static str, OsString)>,
}

impl<'a> Git<'a> {
    pub fn new(folder: &'a Path) -> Self {
        Self { folder: folder.into(), is_isolated: false, variables: Vec::new() }
    }

    /// Runs git in a scratch repository, which may use only the given protocols.
    pub fn isolated(folder: &'a Path, protocols: &[&str]) -> Self {
        let git = Self { is_isolated: true, ..Self::new(folder) };
        git.with("GIT_DIR", folder).with("GIT_ALLOW_PROTOCOL", protocols.join(":"))
    }

    /// Runs git on the objects of a submodule, which are in its own git folder. Its files need not be checked out.
    pub fn of_submodule(git_folder: PathBuf) -> Self {
        let git = Self { folder: git_folder.clone().into(), is_isolated: true, variables: Vec::new() };
        git.with("GIT_DIR", &git_folder).with("GIT_WORK_TREE", &git_folder)
    }

    /// Returns a copy that borrows nothing.
    pub(super) fn detached(&self) -> Git<'static> {
        Git {
            folder: self.folder.to_path_buf().into(),
            is_isolated: self.is_isolated,
            variables: self.variables.clone(),
        }
    }

    /// Sets an environment variable for each command.
    pub fn with(mut self, name: &'static str, value: impl Into<OsString>) -> Self {
        self.variables.push((name, value.into()));
        self
    }

    pub(super) fn command(&self, arguments: &[&str]) -> Result<Command> {
        // We look git up ourselves, since the system would try a relative entry of PATH inside the repository.
        let program = User::current().program("git").ok_or_else(|| no_git(std::io::ErrorKind::NotFound.into()))?;
        let mut command = Command::new(program);
        command.current_dir(&self.folder).args(["-c", "core.fsmonitor=false"]).args(arguments);
        command.env("GIT_OPTIONAL_LOCKS", "0").stdin(Stdio::null());
        if self.is_isolated {
            for name in INHERITED {
                command.env_remove(name);
            }
        }
        command.envs(self.variables.iter().cloned());
        Ok(command)
    }

    pub fn run(&self, arguments: &[&str]) -> Result<String> {
        printed(arguments, self.command(arguments)?.output().map_err(no_git)?)
    }

    /// Runs a command that exits 1 to answer "there is none". Any other failure is an error with git's reason.
    pub fn ask(&self, arguments: &[&str]) -> Result<Option<String>> {
        let output = self.command(arguments)?.output().map_err(no_git)?;
        if output.status.code() == Some(1) {
            return Ok(None);
        }
        Ok(Some(printed(arguments, output)?.trim().to_owned()))
    }

    /// Runs a command with `input` on its stdin.
    pub fn feed(&self, arguments: &[&str], input: &str) -> Result<String> {
        let mut command = self.command(arguments)?;
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().map_err(no_git)?;
        let stdin = child.stdin.take();
        // Git answers while it reads, so writing and reading in one thread could block both.
        let output = std::thread::scope(|scope| {
            scope.spawn(move || stdin.map(|mut stdin| stdin.write_all(input.as_bytes())));
            child.wait_with_output()
        });
        printed(arguments, output.map_err(no_git)?)
    }

    /// Returns the paths that a command prints with `-z`.
    pub fn paths(&self, arguments: &[&str]) -> Result<Vec<RepoPath>> {
        Ok(self.run(arguments)?.split_terminator('\0').filter_map(RepoPath::new).collect())
    }

    /// Returns `None` if `revision` names no commit in this repository.
    pub fn find_commit(&self, revision: &str) -> Result<Option<String>> {
        self.ask(&["rev-parse", "--verify", "--quiet", "--end-of-options", &format!("{revision}^{{commit}}")])
    }

    /// Returns a commit's date, as Unix time in milliseconds.
    pub fn committed_at(&self, commit: &str) -> Result<Option<u64>> {
        let seconds = self.run(&["log", "-1", "--no-show-signature", "--format=%ct", commit])?;
        Ok(seconds.trim().parse::<u64>().ok().map(|seconds| seconds.saturating_mul(1000)))
    }

    pub fn commit(&self, revision: &str) -> Result<String> {
        self.find_commit(revision)?.ok_or_else(|| Error::new(format!("git has no commit `{revision}`")))
    }
}

fn printed(arguments: &[&str], output: Output) -> Result<String> {
    if !output.status.success() {
        return Err(failure(arguments[0], &output.stderr));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

/// Passes on git's own reason, which often holds the remedy too.
pub(super) fn failure(command: &str, stderr: &[u8]) -> Error {
    let reason = credentials::masked(&text::one_line(&String::from_utf8_lossy(stderr)));
    Error::new(format!("git {command} failed: {reason}"))
}

pub(super) fn no_git(cause: std::io::Error) -> Error {
    Error::new(format!("cannot run git: {cause}")).help("install git, and put it on PATH")
}
