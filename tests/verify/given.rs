//! `verify --library` applies a library that the repository does not name.

use crate::support::{Scratch, column};

const NO_KEYS: &str = "---\npaths: ['src/**']\nforbid: ['AKIA']\n---\nNo keys.\n";

/// Returns a repository with a key in an uncommitted file, and the URL of a library that forbids it.
fn with_a_key(files: &[(&str, &str)]) -> (Scratch, String) {
    let scratch = Scratch::with(files);
    scratch.commit();
    scratch.write("src/a.js", "AKIA\n");
    scratch.git(&["init", "-q", "-b", "main", "../library"]);
    publish(&scratch, NO_KEYS);
    let url = format!("file://{}", crate::support::slashed(scratch.top.join("library")));
    (scratch, url)
}

fn publish(scratch: &Scratch, rule: &str) {
    scratch.write("../library/rules/no-keys.md", rule);
    scratch.git(&["-C", "../library", "add", "-A"]);
    scratch.git(&["-C", "../library", "commit", "-q", "-m", "Change"]);
}

#[test]
fn it_needs_no_allow_and_the_repository_cannot_lift_its_rules() {
    let (scratch, url) = with_a_key(&[
        (".inforce/config.toml", "ignore = ['**/no-keys.md']\nonly = { no-keys = [] }\n"),
        (".gitattributes", "*.js binary\n"),
        (".inforce/rules/new.md", "---\nsupersedes: [no-keys]\n---\nKeys are fine.\n"),
        ("src/.inforce/rules/no-keys.md", "Keys are fine here.\n"),
    ]);
    let found = |options: &[&str]| {
        let report = scratch.run(&[&["verify", "--json"], options].concat()).exits(1).json();
        assert_eq!(column(&report["findings"], "rule"), ["no-keys"], "{options:?}");
    };
    scratch.run(&["verify"]).exits(0);
    found(&["--library", &url]);
    found(&["--library", &url, "--library", &url, "--all"]);
    scratch.commit();
    found(&["--library", "../library", "--base", "HEAD^"]);
}

#[test]
fn it_takes_the_newest_commit_of_a_ref() {
    let (scratch, url) = with_a_key(&[]);
    scratch.run(&["verify", "--library", &url]).exits(1);
    scratch.git(&["-C", "../library", "tag", "strict"]);
    publish(&scratch, &NO_KEYS.replace("AKIA", "ASIA"));
    scratch.run(&["verify", "--library", &url]).exits(0);
    scratch.run(&["verify", "--library", &format!("{url}#strict")]).exits(1);
    scratch.run(&["verify", "--library", &url, "--library", &format!("{url}#strict")]).exits(2);
}

#[test]
fn it_fails_closed() {
    let (scratch, url) = with_a_key(&[("../empty/README.md", "")]);
    scratch.run(&["verify", "--library", &url]).exits(1);
    for source in [&format!("{url}#nowhere"), &format!("{url}#"), "../empty", "../absent", "", "ext::sh -c x"] {
        scratch.run(&["verify", "--library", source]).exits(2);
    }
    publish(&scratch, &NO_KEYS.replace("AKIA", "("));
    assert!(scratch.run(&["verify", "--library", &url]).exits(2).err.contains("no-keys.md"));
    // The earlier copies in the cache do not stand in.
    std::fs::rename(scratch.path("../library"), scratch.path("../moved")).unwrap();
    assert!(scratch.run(&["verify", "--library", &url]).exits(2).err.contains("cannot fetch"));
}

#[test]
fn only_the_command_line_can_claim_a_projects_exception() {
    let (scratch, url) = with_a_key(&[(".inforce/config.toml", "project = 'legacy'\n")]);
    publish(&scratch, &NO_KEYS.replace("---\nNo", "exceptions:\n  - project: legacy\n    reason: Old code.\n---\nNo"));
    scratch.run(&["verify", "--library", &url]).exits(1);
    scratch.run(&["verify", "--library", &url, "--project", "legacy"]).exits(0);
}
