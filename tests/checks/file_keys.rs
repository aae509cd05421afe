//! These tests cover how `changes`, `with`, `require` and `max_lines` are read, worded and weakened.

use super::project;

#[test]
fn a_broken_key_is_reported_and_fails_verify() {
    for (keys, cause) in [
        ("max_lines: many", "not a whole number"),
        ("max_lines: 0", "not a whole number"),
        ("max_lines: -5", "not a whole number"),
        ("max_lines: [5]", "not a whole number"),
        ("require: ['(open']", "is broken"),
        (r"require: ['a\nb']", "can never match"),
        ("require: ['SPDX|']", "matches every line"),
        ("with: ['docs/[a']", "is broken"),
        ("with: ['!docs/**']", "no file could match"),
        ("with: ['$dir/$name.test.ts']", "a variable that does not exist"),
        ("with: ['$dirname/a.ts']", "a variable that does not exist"),
        ("with: ['$dir/*']", "matches `with` itself"),
        ("write: deny\nchanges: [create, modify]", "`modify` is not a kind of change"),
        ("write: deny\nchanges: []", "`changes` is empty"),
        ("forbid: TODO\nchanges: [create]", "this rule has neither"),
    ] {
        let scratch = project(&[("rule", &format!("paths: [src/**]\n{keys}"))]);
        scratch.write("src/a.ts", "a\n");
        scratch.commit();
        assert!(scratch.run(&["check"]).out.contains(cause), "{keys}");
        scratch.write("src/b.ts", "b\n");
        let report = scratch.run(&["verify", "--json"]).json();
        assert_eq!((&report["complete"], report["findings"].as_array().unwrap().len()), (&false.into(), 0), "{keys}");
    }
}

#[test]
fn a_line_cannot_be_both_required_and_forbidden() {
    for (forbidden, is_reported) in [("SPDX", true), ("GPL", false)] {
        let scratch = project(&[("rule", &format!("require: [SPDX]\nforbid: [{forbidden}]"))]);
        assert_eq!(scratch.run(&["check"]).out.contains("both required and forbidden"), is_reported, "{forbidden}");
    }
}

#[test]
fn verify_notices_a_loosened_key_and_not_a_tightened_one() {
    for (strict, loose, clause) in [
        ("max_lines: 5", "max_lines: 6", "has `max_lines: 6` in place of 5"),
        ("require: [a1, b1]", "require: [a1]", "no longer requires `b1`"),
        ("with: [NEWS]", "with: [NEWS, docs/**]", "now accepts `docs/**` as a companion"),
        ("with: [docs/**, '!docs/a']", "with: [docs/**]", "now accepts `docs/a` as a companion"),
        ("with: NEWS", "with: NEWS\nchanges: [create, edit]", "no longer applies to deleting a file"),
        ("write: deny", "write: deny\nchanges: [edit, delete]", "no longer applies to creating a file"),
    ] {
        for (old, new) in [(strict, loose), (loose, strict)] {
            let scratch = project(&[("rule", &format!("paths: [src/**]\n{old}"))]);
            scratch.commit();
            scratch.write(".inforce/rules/rule.md", format!("---\npaths: [src/**]\n{new}\n---\nText.\n"));
            let findings = scratch.run(&["verify", "--json"]).json()["findings"].to_string();
            assert!(if old == strict { findings.contains(clause) } else { findings == "[]" }, "{new}: {findings}");
        }
    }
}

#[test]
fn the_paths_of_a_guard_against_creating_need_match_no_file() {
    for (changes, is_reported) in [("create", false), ("edit", true)] {
        let scratch = project(&[("rule", &format!("paths: ['src/**/*.js']\nwrite: deny\nchanges: {changes}"))]);
        assert_eq!(scratch.run(&["check"]).out.contains("matches no file"), is_reported, "{changes}");
    }
}

#[test]
fn a_guard_with_changes_needs_no_paths() {
    for (keys, is_reported) in [("write: deny", true), ("write: deny\nchanges: [delete]", false)] {
        assert_eq!(project(&[("rule", keys)]).run(&["check"]).out.contains("has no `paths`"), is_reported, "{keys}");
    }
}
