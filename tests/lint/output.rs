//! These tests cover the output for people and for programs, and the exit codes.

use serde_json::json;

use crate::{Scratch, findings, finds};

fn faulty() -> Scratch {
    Scratch::with(&[
        ("AGENTS.md", "# Rules\n\n@docs/gone.md\n"),
        (".cursor/rules/api.mdc", "---\nglobs: src/**\nUse REST.\n"),
        (".cursor/rules/my web.mdc", "---\nglob: web/**\n---\nUse React.\n"),
        (".claude/rules/db.md", "---\npaths: db/*.{sql,py}\n---\nAdd a migration.\n"),
    ])
}

#[test]
fn a_person_sees_the_place_the_line_and_the_remedy() {
    insta::assert_snapshot!(faulty().run(&["check"]).screen());
}

#[test]
fn a_clean_project_gets_one_line() {
    let ran = Scratch::with(&[("AGENTS.md", "Use tabs.\n")]).run(&["check", "--strict"]);
    assert_eq!(ran.screen(), "No findings in 1 rule file.\n[exit 0]");
}

#[test]
fn json_has_every_field_of_a_finding() {
    let report = faulty().run(&["check", "--json"]).exits(1).json();
    let expected = json!({
        "code": "import-missing", "severity": "error", "file": "AGENTS.md", "line": 3, "snippet": "@docs/gone.md",
        "message": "the import `@docs/gone.md` names no file",
        "help": "correct the path, or put it in backticks if it is no import",
    });
    assert_eq!(report["findings"][3], expected);
}

#[test]
fn sarif_has_a_rule_for_each_result_and_escapes_its_paths() {
    let log = faulty().run(&["check", "--sarif"]).exits(1).json();
    let (rules, results) = (&log["runs"][0]["tool"]["driver"]["rules"], log["runs"][0]["results"].as_array().unwrap());
    assert_eq!((&log["version"], results.len()), (&json!("2.1.0"), 4));
    for result in results {
        assert_eq!(rules[result["ruleIndex"].as_u64().unwrap() as usize]["id"], result["ruleId"]);
    }
    assert!(results[0]["message"]["text"].as_str().unwrap().contains("db/*.{{sql,py}}"));
    let place = json!({
        "artifactLocation": { "uri": ".cursor/rules/my%20web.mdc" },
        "region": {
            "startLine": 2, "startColumn": 1, "endLine": 2, "endColumn": 13, "snippet": { "text": "glob: web/**" },
        },
    });
    assert_eq!((&results[2]["level"], &results[2]["locations"][0]["physicalLocation"]), (&json!("warning"), &place));
}

#[test]
fn a_warning_fails_only_with_strict() {
    let scratch = Scratch::with(&[(".claude/rules/a.md", "---\npaths: gone/**\n---\nTabs.\n")]);
    scratch.run(&["check"]).exits(0);
    scratch.run(&["check", "--strict"]).exits(1);
    scratch.run(&["check", "-C", "nowhere"]).exits(2);
}

#[test]
fn broken_settings_are_a_finding_and_the_rest_is_still_checked() {
    let files = [(".inforce/config.toml", "\nbudget = \"much\"\n"), ("AGENTS.md", "@gone.md\n")];
    let scratch = finds(&files, &["error settings-broken .inforce/config.toml:2", "error import-missing AGENTS.md:1"]);
    scratch.run(&["check"]).exits(1);
}

#[test]
fn the_whole_project_is_checked_from_a_subfolder() {
    let scratch = faulty();
    scratch.write("web/a.ts", "");
    assert_eq!(scratch.run(&["check", "-C", "web"]).screen(), scratch.run(&["check"]).screen());
}

#[test]
#[cfg_attr(windows, ignore = "makes a link")]
fn a_snippet_never_shows_a_file_that_the_project_may_not_read() {
    let scratch = Scratch::with(&[("~/diary.md", "PRIVATE\n"), (".env", "PRIVATE\n"), (".gitignore", ".env\n")]);
    scratch.link("AGENTS.md", scratch.path("~/diary.md"));
    scratch.link("GEMINI.md", ".env");
    assert_eq!(findings(&scratch), ["error link-outside AGENTS.md:1", "error link-outside GEMINI.md:1"]);
    assert!(!scratch.run(&["check"]).screen().contains("PRIVATE"));
}
