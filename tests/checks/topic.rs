//! This module builds a project whose work is on a branch of a clone, and asks `verify` about it.

use super::support::Scratch;
use super::{project, sh};

/// This line makes the current commit the tip of the remote's default branch.
pub const PUBLISH: &str = "git update-ref refs/remotes/origin/main HEAD";
pub const COMMIT: &str = "git add -A; git commit -qm Work";

/// Commits the rules and the files, publishes that commit, and switches to a new branch.
pub fn on_a_branch(rules: &[(&str, &str)], files: &[(&str, &str)]) -> Scratch {
    let scratch = without_a_remote(rules, files);
    sh(&scratch, &format!("{PUBLISH}; git switch -qc topic"));
    scratch
}

pub fn without_a_remote(rules: &[(&str, &str)], files: &[(&str, &str)]) -> Scratch {
    let scratch = project(rules);
    files.iter().for_each(|(path, text)| scratch.write(path, text));
    scratch.commit();
    scratch
}

/// Returns each finding of `verify` as `PATH:LINE CODE`.
#[track_caller]
pub fn found(scratch: &Scratch, options: &[&str]) -> Vec<String> {
    let report = scratch.run(&[&["verify", "--json"], options].concat()).json();
    assert_eq!(report["faults"], serde_json::json!([]));
    let shown = |it: &serde_json::Value| format!("{}:{} {}", it["file"], it["line"], it["code"]).replace('"', "");
    report["findings"].as_array().unwrap().iter().map(shown).collect()
}

/// Commits everything, and returns the findings. The working tree, the index and CI must agree on them.
#[track_caller]
pub fn found_everywhere(scratch: &Scratch) -> Vec<String> {
    let in_the_tree = found(scratch, &[]);
    sh(scratch, "git add -A");
    assert_eq!(found(scratch, &["--staged"]), in_the_tree, "--staged");
    sh(scratch, "git commit -q --allow-empty -m Work");
    assert_eq!(found(scratch, &["--base", "origin/main"]), in_the_tree, "--base");
    in_the_tree
}

/// Returns a text of so many lines, which has none in common with the text of another name.
pub fn lines(name: &str, count: usize) -> String {
    (1..=count).map(|number| format!("{name}({number});\n")).collect()
}
