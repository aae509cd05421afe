//! These tests cover the check engine: its kinds, its three producers, and what a violation leads to in a session.

#[path = "../hooks/session.rs"]
#[allow(dead_code)] // This suite uses a part of it.
mod session;
#[path = "../support/mod.rs"]
mod support;

mod agent;
mod allow;
mod content;
mod diffing;
mod file_keys;
mod git;
mod meaning;
mod reading;
mod scenarios;
mod snapshots;
mod syntax;
// These run the agent's shell lines for real.
#[cfg(unix)]
mod background;
#[cfg(unix)]
mod branches;
#[cfg(unix)]
mod changes;
#[cfg(unix)]
mod companions;
#[cfg(unix)]
mod exceptions;
#[cfg(unix)]
mod messages;
#[cfg(unix)]
mod needs;
#[cfg(unix)]
mod old_matches;
#[cfg(unix)]
mod shipped;
#[cfg(unix)]
mod staged;
#[cfg(unix)]
mod topic;
#[cfg(unix)]
mod turns;
#[cfg(unix)]
mod unannounced;
#[cfg(unix)]
mod whole_files;
#[cfg(unix)]
mod with_git;
#[cfg(unix)]
mod workshop;

use support::Scratch;

const NO_LOG: (&str, &str) = ("no-log", "paths: [src/**]\nforbid: ['console\\.log\\(']");
const GENERATED: (&str, &str) = ("generated", "paths: [gen/**]\nwrite: deny");
const NOTHING: [&str; 0] = [];

/// This line makes the project a repository that keeps its refs in a reftable. That takes git 2.45.
const REFTABLE: &str = "rm -r .git; git init -q -b main --ref-format=reftable";

/// Makes a project with these rules, each as its id and its frontmatter.
fn project(rules: &[(&str, &str)]) -> Scratch {
    let scratch = Scratch::new();
    for (id, keys) in rules {
        scratch.write(&format!(".inforce/rules/{id}.md"), format!("---\n{keys}\n---\nThe text of {id}.\n"));
    }
    scratch.write("~/.gitconfig", "[user]\nname = test\nemail = test@example.invalid\n");
    scratch
}

/// Runs a line in bash with the git that the developer uses, and returns its status.
fn status_of(scratch: &Scratch, line: &str) -> support::Ran {
    let mut shell = scratch.command("bash");
    let git = which::which("git").unwrap();
    let folders = [&scratch.top.join("bin"), git.parent().unwrap(), "/usr/bin".as_ref(), "/bin".as_ref()];
    shell.env("PATH", std::env::join_paths(folders).unwrap()).args(["-c", line]);
    scratch.finish(shell, b"")
}

/// Runs a script as a person would, outside any call.
#[track_caller]
fn sh(scratch: &Scratch, script: &str) {
    status_of(scratch, &format!("set -e\n{script}")).exits(0);
}
