//! These tests run `inforce export` through the real binary, and check how the other commands treat its copies.

#[path = "../support/mod.rs"]
mod support;

#[allow(dead_code)] // These tests need only a few of its events.
#[path = "../hooks/session.rs"]
mod session;

mod bytes;
mod delivery;
mod formatters;
mod layouts;
mod links;
mod marks;
mod never_a_source;
mod refusals;
mod scopes;
mod short;
mod sources;
mod upgrade;

use std::collections::BTreeMap;
use std::path::PathBuf;

use support::{Scratch, write};

const AGENTS: (&str, &str) = ("AGENTS.md", "# Shop\n\nOWNWORD\n");
const CLAUDE: (&str, &str) = ("CLAUDE.md", "CLAUDEWORD\n");
const ALWAYS: (&str, &str) = (".inforce/rules/style.md", "STYLEWORD\n");
/// The heading keeps this from being a short rule, whose text would go into the block.
const DB: (&str, &str) = (".inforce/rules/db.md", "---\npaths: [\"db/**\"]\n---\n# Schema\n\nDBWORD\n");

/// Adds the library `../library`, with these files under its `rules/`.
fn add_library(scratch: &Scratch, rules: &[(&str, &str)]) {
    for (name, text) in rules {
        write(&scratch.top.join("library/rules").join(name), text);
    }
    scratch.run(&["library", "add", "../library"]).exits(0);
}

fn exported(files: &[(&str, &str)]) -> Scratch {
    let scratch = Scratch::with(files);
    scratch.run(&["export"]).exits(0);
    scratch
}

fn tree(scratch: &Scratch) -> BTreeMap<PathBuf, String> {
    support::tree(&scratch.root)
}

/// Returns the project's files that contain a word, apart from the rules themselves.
fn holders(scratch: &Scratch, word: &str) -> Vec<String> {
    let files = tree(scratch).into_iter().filter(|(_, content)| content.contains(word));
    let names = files.map(|(file, _)| support::slashed(file.strip_prefix(&scratch.root).unwrap()));
    names.filter(|name| !name.contains(".inforce/rules/")).collect()
}

fn replace(scratch: &Scratch, name: &str, old: &str, new: &str) {
    let text = scratch.read(name);
    assert!(text.contains(old), "{text}");
    scratch.write(name, text.replace(old, new));
}

/// Runs a command that must stop with no change to the project, and returns its error.
#[track_caller]
fn refused(scratch: &Scratch, arguments: &[&str]) -> String {
    let before = tree(scratch);
    let ran = scratch.run(arguments).exits(2);
    assert_eq!(tree(scratch), before);
    ran.err
}
