//! These tests cover the keys of checks, and `inforce verify`.

#[path = "../support/mod.rs"]
mod support;

mod chosen;
mod closed;
mod command;
mod commits;
mod cost;
mod examples;
mod given;
mod keys;
mod mistakes;
mod replay;
mod secrets;
mod weakened;
mod writing;

use inforce::testing::repo::Project;
use inforce::testing::stack::{Request, Stack};
use support::Scratch;

/// Creates a project with these rules, each given as its id and its frontmatter.
fn project(rules: &[(&str, &str)]) -> Scratch {
    let scratch = Scratch::new();
    for (id, keys) in rules {
        scratch.write(&format!(".inforce/rules/{id}.md"), format!("---\n{keys}\n---\nThe text of {id}.\n"));
    }
    scratch
}

fn stack(scratch: &Scratch) -> Stack {
    Stack::load(&Project::find(&scratch.root), &scratch.user(), &Request { everything: true, ..Request::default() })
}

/// Returns each finding of a command as `severity code file:line`.
fn findings(scratch: &Scratch, arguments: &[&str]) -> Vec<String> {
    let report = scratch.run(&[arguments, &["--json"]].concat()).json();
    let line = |finding: &serde_json::Value| {
        let [severity, code, file] = ["severity", "code", "file"].map(|key| finding[key].as_str().unwrap());
        format!("{severity} {code} {file}:{}", finding["line"])
    };
    report["findings"].as_array().unwrap().iter().map(line).collect()
}

const NO_LOG: (&str, &str) = ("no-log", "paths: [src/**]\nforbid: ['console\\.log\\(']");
const GENERATED: (&str, &str) = ("generated", "paths: [gen/**]\nwrite: deny");

#[track_caller]
fn sh(scratch: &Scratch, script: &str) {
    scratch.write("~/.gitconfig", "[user]\nname = test\nemail = test@example.invalid\n");
    let mut shell = scratch.command("sh");
    shell.args(["-ec", script]);
    scratch.finish(shell, b"").exits(0);
}

const NOTHING: [&str; 0] = [];

/// Returns `commands` and the keys of the first rule's checks, as `list --json` shows them.
fn check_keys(scratch: &Scratch) -> serde_json::Value {
    let mut rule = scratch.run(&["list", "--json"]).json()["rules"][0].take();
    let keys = ["write", "via", "forbid", "commands", "run", "needs"];
    rule.as_object_mut().unwrap().retain(|key, _| keys.contains(&key.as_str()));
    rule
}
