//! This module packages the binary under test, and sets up a machine without Rust to install the packages on.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use serde_json::Value;

use crate::support::{BINARY, Ran, Scratch};
use crate::{ROOT, VERSION, entries};

pub struct Packages {
    pub launcher: String,
    pub program: String,
    pub wheel: String,
    pub archive: String,
}

/// The packages are built once for all tests.
pub static PACKAGES: LazyLock<Packages> = LazyLock::new(|| {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("packages with a space");
    let _ = fs::remove_dir_all(&folder);
    let built = package().arg(&folder).args(["--binary", BINARY]).output().unwrap();
    assert!(built.status.success(), "{}", String::from_utf8_lossy(&built.stderr));
    let printed = String::from_utf8(built.stdout).unwrap();
    assert_eq!(printed.lines().count(), 4, "{printed}");
    let find = |is_it: &dyn Fn(&str) -> bool| printed.lines().find(|file| is_it(file)).unwrap().to_owned();
    let launcher = find(&|file| file.ends_with(&format!("/inforce-{VERSION}.tgz")));
    let program = find(&|file| file.ends_with(&format!("-{VERSION}.tgz")) && file != launcher);
    let archive = find(&|file| file.ends_with(".tgz") && file != launcher && file != program);
    Packages { launcher, program, archive, wheel: find(&|file| file.ends_with(".whl")) }
});

/// Returns a command that runs `scripts/package` with the developer's own environment.
pub fn package() -> Command {
    Command::new(format!("{ROOT}/scripts/package"))
}

pub fn manifest(tarball: &str) -> Value {
    let unpacked = Command::new("tar").args(["-xzOf", tarball, "package/package.json"]).output().unwrap();
    serde_json::from_slice(&unpacked.stdout).unwrap()
}

pub fn tool(name: &str) -> PathBuf {
    which::which(name).unwrap_or_else(|_| panic!("`{name}` is not on PATH; run scripts/test --test package"))
}

/// Creates a project with a rule, and puts these clients on `PATH`. None of them may reach a registry.
pub fn machine(tools: &[&str]) -> Scratch {
    let scratch = entries::project();
    for name in tools {
        scratch.program(name, &format!("exec {} \"$@\"", shlex::try_quote(tool(name).to_str().unwrap()).unwrap()));
    }
    // A distribution may have put Rust into /usr/bin.
    for name in ["cargo", "rustc"] {
        scratch.program(name, "exit 127");
    }
    scratch.write("~/.npmrc", "offline=true\naudit=false\nfund=false\nupdate-notifier=false\n");
    scratch
}

/// Runs a command on a machine that `machine` set up.
pub fn run(scratch: &Scratch, words: &[&str]) -> Ran {
    let mut command = scratch.command(words[0]);
    command.args(&words[1..]);
    command.envs([("UV_OFFLINE", "1"), ("UV_PYTHON_DOWNLOADS", "never"), ("PIP_NO_INDEX", "1"), ("DO_NOT_TRACK", "1")]);
    scratch.finish(command, b"")
}
