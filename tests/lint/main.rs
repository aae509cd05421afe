//! These tests give each finding of `inforce check` a case that triggers it, and a near miss that does not.

#[path = "../support/mod.rs"]
mod support;

mod copies;
mod hosts;
mod library;
mod lost;
mod output;
mod paths;
mod stale;
mod texts;

use support::Scratch;

/// Returns each finding as `severity code file:line`.
fn findings(scratch: &Scratch) -> Vec<String> {
    let report = scratch.run(&["check", "--json"]).json();
    let line = |finding: &serde_json::Value| {
        let [severity, code, file] = ["severity", "code", "file"].map(|key| finding[key].as_str().unwrap());
        format!("{severity} {code} {file}:{}", finding["line"])
    };
    report["findings"].as_array().unwrap().iter().map(line).collect()
}

fn messages(scratch: &Scratch) -> String {
    support::column(&scratch.run(&["check", "--json"]).json()["findings"], "message").join("\n")
}

fn helps(scratch: &Scratch) -> String {
    support::column(&scratch.run(&["check", "--json"]).json()["findings"], "help").join("\n")
}

#[track_caller]
fn finds(files: &[(&str, &str)], expected: &[&str]) -> Scratch {
    let scratch = Scratch::with(files);
    assert_eq!(findings(&scratch), expected, "{}", messages(&scratch));
    scratch
}

#[track_caller]
fn is_clean(files: &[(&str, &str)]) {
    finds(files, &[]);
}

/// Returns distinct sections, each of 100 bytes in four lines.
fn sections(word: &str, count: usize) -> String {
    (0..count).map(|at| format!("{:.<98}\n\n", format!("# {word} {at}\n\nKeep {word} {at} tidy"))).collect()
}
