//! This module provides a scratch home and repository, in which the real binary runs.

#![allow(dead_code)] // Each test binary uses a part of it.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod platform;

use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use inforce::testing::base::User;
use serde_json::Value;

pub const BINARY: &str = env!("CARGO_BIN_EXE_inforce");

/// Formats a path as the program writes it into a host's settings, with `/` on every system.
pub fn slashed(path: impl AsRef<Path>) -> String {
    path.as_ref().to_str().unwrap().replace(std::path::MAIN_SEPARATOR, "/")
}

pub struct Scratch {
    _guard: tempfile::TempDir,
    pub top: PathBuf,
    pub home: PathBuf,
    /// This folder starts as an empty git repository.
    pub root: PathBuf,
}

#[derive(Debug)]
pub struct Ran {
    pub code: i32,
    pub out: String,
    pub err: String,
}

impl Ran {
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "stdout:\n{}\nstderr:\n{}", self.out, self.err);
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap_or_else(|cause| panic!("{cause}: {self:?}"))
    }

    /// Returns all that a user would see, for a snapshot.
    pub fn screen(&self) -> String {
        format!("{}{}[exit {}]", self.err, self.out, self.code)
    }
}

impl Scratch {
    pub fn new() -> Self {
        let guard = tempfile::tempdir().unwrap();
        let top = dunce::canonicalize(guard.path()).unwrap();
        let scratch = Self { _guard: guard, home: top.join("home"), root: top.join("repo"), top };
        for folder in ["home", "repo", "tmp", "bin"] {
            fs::create_dir(scratch.top.join(folder)).unwrap();
        }
        make_repository(&scratch.root);
        scratch
    }

    pub fn with(files: &[(&str, &str)]) -> Self {
        let scratch = Self::new();
        files.iter().for_each(|(name, text)| scratch.write(name, text));
        scratch
    }

    /// Resolves a name from the repository's root, or from the home if it starts with `~/`.
    pub fn path(&self, name: &str) -> PathBuf {
        name.strip_prefix("~/").map_or_else(|| self.root.join(name), |rest| self.home.join(rest))
    }

    /// Returns the scratch home's user, for code that runs in the test's own process.
    pub fn user(&self) -> User {
        User::with(BTreeMap::from([("HOME".to_owned(), self.home.clone().into())]))
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        write(&self.path(name), bytes);
    }

    #[track_caller]
    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn link(&self, name: &str, target: impl AsRef<Path>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        platform::link(target.as_ref(), &self.path(name));
    }

    /// Puts a shell script on the scratch `PATH`.
    pub fn program(&self, name: &str, script: &str) {
        let file = self.top.join("bin").join(name);
        // Written by another process: a thread that forks while we hold the file open would make it "busy".
        let mut writer = self.command("sh");
        writer.args(["-c", "cat > \"$0\" && chmod +x \"$0\""]).arg(file);
        self.finish(writer, format!("#!/bin/sh\n{script}\n").as_bytes()).exits(0);
    }

    /// Returns a command that runs in the repository, with none of the real user's environment and no host on `PATH`.
    pub fn command(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        if program.as_ref() != "git" && !Path::new(&program).is_absolute() {
            platform::need_unix();
        }
        let mut command = Command::new(program);
        command.env_clear().current_dir(&self.root).env("HOME", &self.home).env("TZ", "UTC");
        command.envs(platform::variables(&self.top.join("bin"), &self.top.join("tmp")));
        command
    }

    /// Returns a command for the binary, with caps on its memory and time where the system has them. They turn a
    /// blow-up into a failure.
    pub fn capped(&self, kilobytes: usize) -> Command {
        if !cfg!(target_os = "linux") {
            return self.command(BINARY);
        }
        let mut command = self.command("sh");
        command.args(["-c", &format!("ulimit -v {kilobytes} && exec timeout 120 \"$0\" \"$@\""), BINARY]);
        command
    }

    #[track_caller]
    pub fn git(&self, arguments: &[&str]) -> String {
        let mut git = self.command("git");
        git.args(["-c", "user.name=test", "-c", "user.email=test@example.invalid"]).args(arguments);
        self.finish(git, b"").exits(0).out.trim().to_owned()
    }

    pub fn commit(&self) {
        self.git(&["add", "-A"]);
        self.git(&["commit", "-q", "--allow-empty", "-m", "Change"]);
    }

    pub fn run(&self, arguments: &[&str]) -> Ran {
        self.feed(arguments, "")
    }

    pub fn feed(&self, arguments: &[&str], input: impl AsRef<[u8]>) -> Ran {
        let mut command = self.command(BINARY);
        command.args(arguments);
        self.finish(command, input.as_ref())
    }

    /// Runs a command to its end. The scratch folder and the binary get fixed names in its output.
    pub fn finish(&self, mut command: Command, input: &[u8]) -> Ran {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let mut stdin = child.stdin.take().unwrap();
        let output = std::thread::scope(|scope| {
            scope.spawn(move || stdin.write_all(input));
            child.wait_with_output().unwrap()
        });
        let names = [(self.top.to_str().unwrap(), "/scratch"), (BINARY, "/bin/inforce")];
        let shown = |bytes: &[u8]| platform::with_fixed_names(&String::from_utf8_lossy(bytes), &names);
        Ran { code: output.status.code().unwrap_or(-1), out: shown(&output.stdout), err: shown(&output.stderr) }
    }
}

/// Creates what `git init` would, without its samples. Starting git for each test would take a tenth of the suite's
/// time.
fn make_repository(root: &Path) {
    let git = root.join(".git");
    write(&git.join("HEAD"), "ref: refs/heads/main\n");
    write(&git.join("config"), "[core]\n\trepositoryformatversion = 0\n\tbare = false\n");
    fs::create_dir(git.join("objects")).unwrap();
    fs::create_dir(git.join("refs")).unwrap();
}

pub fn write(file: &Path, bytes: impl AsRef<[u8]>) {
    fs::create_dir_all(file.parent().unwrap()).unwrap();
    fs::write(file, bytes).unwrap();
}

/// Returns every file, link and folder below a folder, except `.git`, for comparing before and after.
pub fn tree(folder: &Path) -> BTreeMap<PathBuf, String> {
    let mut found = BTreeMap::new();
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).filter(|path| !path.ends_with(".git"))
    {
        let content = match fs::read_link(&path) {
            Ok(target) => format!("-> {}", target.display()),
            Err(_) if path.is_dir() => {
                found.extend(tree(&path));
                "/".to_owned()
            }
            Err(_) => fs::read(&path).unwrap().escape_ascii().to_string(),
        };
        found.insert(path, content);
    }
    found
}

/// Returns one field of each object in a JSON list.
pub fn column<'a>(list: &'a Value, field: &str) -> Vec<&'a str> {
    list.as_array().unwrap().iter().map(|item| item[field].as_str().unwrap_or_default()).collect()
}
