//! These tests run the npm launcher with a shell script in the program's place.

use std::fs;
use std::io::{BufRead, BufReader};
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, Stdio};

use serde_json::json;

use crate::built::{PACKAGES, manifest, tool};
use crate::support::Scratch;

struct Installed {
    scratch: Scratch,
    /// The package in this folder holds the program.
    package: String,
}

impl Installed {
    fn with(script: &str) -> Self {
        let scratch = Scratch::new();
        let program = manifest(&PACKAGES.program);
        let package = format!("node_modules/{}", program["name"].as_str().unwrap());
        fs::create_dir_all(scratch.path("node_modules/inforce")).unwrap();
        let mut tar = scratch.command("tar");
        tar.args(["-xzf", &PACKAGES.launcher, "--strip-components=1", "-C", "node_modules/inforce"]);
        scratch.finish(tar, b"").exits(0);
        scratch.write(&format!("{package}/package.json"), program.to_string());
        scratch.program("stand-in", script);
        scratch.link(&format!("{package}/bin/inforce"), scratch.top.join("bin/stand-in"));
        Self { scratch, package }
    }

    fn command(&self) -> Command {
        let mut command = self.scratch.command(tool("node"));
        command.arg("node_modules/inforce/bin/inforce.js");
        command
    }

    #[track_caller]
    fn fails_with(&self, message: &str) {
        let ran = self.scratch.finish(self.command(), b"").exits(2);
        assert!(ran.err.contains(message) && ran.err.contains("\nhelp: "), "{ran:?}");
    }
}

#[test]
fn arguments_streams_and_the_exit_code_pass_through() {
    let installed = Installed::with("printf '[%s]' \"$@\"; cat; echo aside >&2; exit 7");
    let mut command = installed.command();
    command.args(["two words", "$HOME", "", "--version"]);
    let ran = installed.scratch.finish(command, b"input").exits(7);
    assert_eq!(ran.out, "[two words][$HOME][][--version]input");
    assert_eq!(ran.err, "aside\n");
}

#[test]
fn a_signal_reaches_the_program_and_ends_the_launcher_alike() {
    let installed = Installed::with("echo $$; exec sleep 60");
    let mut launcher = installed.command().stdin(Stdio::null()).stdout(Stdio::piped()).spawn().unwrap();
    let mut program = String::new();
    BufReader::new(launcher.stdout.take().unwrap()).read_line(&mut program).unwrap();
    let kill = |signal: &str, id: &str| {
        Command::new("sh").args(["-c", "kill $0 $1", signal, id]).output().unwrap().status.success()
    };
    assert!(kill("-TERM", &launcher.id().to_string()));
    assert_eq!(launcher.wait().unwrap().signal(), Some(libc::SIGTERM));
    assert!(!kill("-0", program.trim()), "the program still runs");
}

#[test]
fn a_broken_installation_is_explained() {
    let installed = Installed::with("");
    let file = |name: &str| format!("{}/{name}", installed.package);
    fs::remove_file(installed.scratch.path(&file("bin/inforce"))).unwrap();
    installed.fails_with("cannot start");
    installed.scratch.write(&file("package.json"), json!({ "version": "0.0.1" }).to_string());
    installed.fails_with("is at 0.0.1");
    fs::remove_dir_all(installed.scratch.path(&installed.package)).unwrap();
    installed.fails_with("is not installed");
}
