//! These tests open samples of what users have on their disks. Later versions must still open them, so add samples and
//! never edit one.

use inforce::testing::base::Digest;

use crate::support::{Scratch, column};
use crate::{CONFIG, says};

const SETTINGS: &str = r#"project = "payments"
ignore = ["assets/**"]
include = ["local.md"]
budget = 40000
only = { "CLAUDE.md" = ["claude"] }

[[library]]
source = "file:///srv/rules.git"
ref = "stable"
"#;

const LOCK: &str = r#"# Written by `inforce library`. Commit this file.
version = 1

[[library]]
source = "file:///srv/rules.git"
commit = "0123456789abcdef0123456789abcdef01234567"
"#;

const RULE: &str = r#"---
paths: ["db/migrations/**"]
description: "Migrations"
when: paths
status: active
supersedes: ["old-migrations"]
write: deny
hosts: [claude, codex]
agents: main
final: true
---
Add a new migration.
"#;

const ALLOWED: &str = r#"{
  "version": 1,
  "entries": [
    "29bd6cbcb0c9be8c9567e1da72ef01ed",
    "1660f8491bb27c99a3833db6b6627fbc"
  ]
}
"#;

const CACHED: &str =
    "~/.cache/inforce/libraries/d95b697cf96d2a04b89f4211de3e4f2f/0123456789abcdef0123456789abcdef01234567";

fn sample() -> Scratch {
    let scratch = Scratch::with(&[
        (CONFIG, SETTINGS),
        (".gitignore", "local.md"),
        ("local.md", "Local."),
        (".inforce/lock.toml", LOCK),
        (".inforce/rules/migrations.md", RULE),
        (&format!("{CACHED}/projects/payments/money.md"), "Cents."),
    ]);
    let project = Digest::of(scratch.root.to_str().unwrap());
    scratch.write(&format!("~/.local/state/inforce/allowed/{project}.json"), ALLOWED);
    scratch
}

#[test]
fn the_files_of_version_1_still_open() {
    let scratch = sample();
    assert_eq!(scratch.faults(), "");
    let rules = scratch.rules(&["resolve", "--path", "db/migrations/1.sql"]);
    assert_eq!(column(&rules, "text"), ["Cents.", "Add a new migration.", "Local."]);
}

#[test]
fn a_lock_file_of_a_later_version_asks_for_an_upgrade() {
    let scratch = sample();
    scratch.write(".inforce/lock.toml", LOCK.replace("version = 1", "version = 99"));
    says(&scratch.faults(), &["lock.toml", "upgrade inforce"]);
}

#[test]
fn a_copy_without_a_record_stands_in_for_a_pin_that_moved() {
    let scratch = sample();
    scratch.write(".inforce/lock.toml", LOCK.replace("0123456789abcdef0", "fffffffffffffffff"));
    assert_eq!(scratch.texts(&["resolve"]), ["Cents.", "Local."]);
}

#[test]
fn the_record_of_a_copy_of_version_1_still_opens() {
    let scratch = sample();
    let record = r#"{ "version": 1, "content": "29bd6cbcb0c9be8c9567e1da72ef01ed", "rule_files": 2, "pinned": {
        "1660f8491bb27c99a3833db6b6627fbc": { "secs_since_epoch": 1790000000, "nanos_since_epoch": 0 } } }"#;
    scratch.write(&format!("{CACHED}.json"), record);
    says(&scratch.faults(), &["gone from the cache"]);
}
