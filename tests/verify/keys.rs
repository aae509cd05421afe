//! These tests cover the keys of a check, and what `check` says about broken ones.

use inforce::testing::rules::{Mode, Rule};
use serde_json::json;

use super::{check_keys, findings, project, stack};

fn read(keys: &str) -> Rule {
    stack(&project(&[("r", keys)])).rules.remove(0)
}

#[test]
fn every_key_is_read_and_nothing_is_split_at_a_comma() {
    let scratch = project(&[(
        "r",
        "paths: [src/**]\nwrite: deny\nforbid: 'a{1,2}, b'\ncommands: [git commit, git push]\nrun: ask\n\
         needs: cargo test --features a,b\nvia:\n  - make gen",
    )]);
    let expected = json!({
        "forbid": ["a{1,2}, b"],
        "commands": ["git commit", "git push"],
        "run": "ask",
        "needs": "cargo test --features a,b",
        "write": "deny",
        "via": ["make gen"],
    });
    assert_eq!(check_keys(&scratch), expected);
}

#[test]
fn needs_takes_all_or_any_of_several_commands() {
    for (written, read) in [
        ("[a, b]", json!(["a", "b"])),
        ("{all: [a, b]}", json!(["a", "b"])),
        ("{any: [a, 'b c']}", json!({ "any": ["a", "b c"] })),
        ("{ any: [a, b] }", json!({ "any": ["a", "b"] })),
        ("\n  any: [a, b]", json!({ "any": ["a", "b"] })),
        ("\n  any:\n    - a\n    - b", json!({ "any": ["a", "b"] })),
        ("{any: a}", json!("a")),
    ] {
        assert_eq!(check_keys(&project(&[("r", &format!("needs: {written}"))]))["needs"], read, "{written}");
    }
}

#[test]
fn a_rule_with_commands_and_no_globs_waits_for_the_command() {
    assert_eq!(read("commands: git commit").mode, Mode::Command);
    assert_eq!(read("commands: git commit\npaths: '**'").mode, Mode::Command);
    assert_eq!(read("commands: git commit\npaths: src/**").mode, Mode::Automatic);
    assert_eq!(read("commands: git commit\nwhen: always").mode, Mode::Automatic);
    assert_eq!(read("commands: []").mode, Mode::Command);
}

#[test]
fn a_rule_that_can_refuse_is_final_unless_it_says_otherwise() {
    for keys in ["forbid: x", "needs: make", "commands: make\nrun: deny"] {
        assert!(read(keys).is_final, "{keys}");
        assert!(!read(&format!("{keys}\nfinal: false")).is_final, "{keys}");
    }
    assert!(!read("commands: make").is_final);
}

#[test]
fn a_broken_check_is_reported_at_its_line_and_the_rule_stays_in_force() {
    let cases = [
        ("forbid:\n  - 'fine'\n  - 'log('", "error forbid-broken", 4),
        ("forbid: ['(?!ahead)']", "error forbid-broken", 2),
        ("forbid: 'a|'", "warning forbid-everything", 2),
        ("forbid: ['a", "error check-broken", 2),
        ("run: deny", "error key-misplaced", 2),
        ("commands: make\nrun: never", "error check-broken", 3),
        ("via: make", "error key-misplaced", 2),
        ("needs: make && make test", "error check-broken", 2),
        ("needs: npm test|pytest", "error check-broken", 2),
        ("needs: npm test;pytest", "error check-broken", 2),
        ("needs: {either: [a, b]}", "error check-broken", 2),
        ("write: never", "error check-broken", 2),
        ("when: always\ncommands: ['!git stash list']", "error check-broken", 3),
        ("when: always\ncommands: HUSKY=0", "error check-broken", 3),
        ("commands: []", "warning command-missing", 2),
        ("forbid: x\nwhen: manual", "warning check-idle", 3),
    ];
    for (keys, finding, line) in cases {
        let scratch = project(&[("r", keys)]);
        assert_eq!(findings(&scratch, &["check"]), [format!("{finding} .inforce/rules/r.md:{line}")], "{keys}");
        assert!(stack(&scratch).rules[0].is_active(), "{keys}");
    }
}

#[test]
fn a_rule_whose_commands_cannot_be_read_is_not_widened() {
    let scratch = project(&[("r", "commands: ['git commit")]);
    assert_eq!(findings(&scratch, &["check"]), ["error frontmatter-unreadable .inforce/rules/r.md:2"]);
    assert!(stack(&scratch).rules.is_empty());
}
