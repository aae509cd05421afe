//! Checks: their keys, the engine that judges content, the watch, and `inforce verify`.

#[path = "../support/mod.rs"]
mod support;

mod closed;
mod command;
mod content;
mod cost;
mod git;
mod habits;
mod keys;
mod secrets;
mod watch;
mod weakened;
mod writing;

use inforce::effects::watch::Watch;
use inforce::enforce::content::{Breach, Checker, Text};
use inforce::repo::Project;
use inforce::stack::{Request, Stack};
use support::Scratch;

/// A project with these rules, each as its id and its frontmatter.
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

/// Each finding of a command as `severity code file:line`.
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

/// Each as `path:line`.
fn listed(breaches: &[Breach]) -> Vec<String> {
    breaches.iter().map(|breach| format!("{}:{}", breach.path, breach.line)).collect()
}

#[track_caller]
fn sh(scratch: &Scratch, script: &str) {
    scratch.write("~/.gitconfig", "[user]\nname = test\nemail = test@example.invalid\n");
    let mut shell = scratch.command("sh");
    shell.args(["-ec", script]);
    scratch.finish(shell, b"").exits(0);
}

/// Does something with the watch as a new hook process would: with nothing in memory.
fn in_a_hook<T>(scratch: &Scratch, step: impl FnOnce(Watch<'_>, &Checker<'_>) -> T) -> T {
    let stack = stack(scratch);
    step(Watch::new(&scratch.root, &scratch.user(), scratch.path("../watch")), &Checker::new(&stack, &stack.rules))
}

fn look_before(scratch: &Scratch, call: &str) {
    in_a_hook(scratch, |watch, checker| watch.before(call, checker)).unwrap();
}

/// The changes as `Kind path`, and then the breaches as `path:line`.
fn look_after(scratch: &Scratch, call: &str) -> Vec<String> {
    let seen = in_a_hook(scratch, |watch, checker| {
        let comparison = watch.after(call, checker).unwrap().unwrap();
        checker.judge_changes(comparison, &|path| Text::on_disk(&scratch.root, path))
    });
    let changes = seen.changes.iter().map(|change| format!("{:?} {}", change.kind, change.path));
    let unjudged = seen.judgement.unjudged.iter().map(|path| format!("unjudged {path}"));
    changes.chain(listed(&seen.judgement.breaches)).chain(unjudged).collect()
}

/// What the watch sees of a script.
#[track_caller]
fn watched(scratch: &Scratch, script: &str) -> Vec<String> {
    look_before(scratch, "call");
    sh(scratch, script);
    look_after(scratch, "call")
}

const NOTHING: [&str; 0] = [];
