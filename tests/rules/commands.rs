//! These tests cover what `list`, `show` and `resolve` print.

use serde_json::json;

use crate::support::{Scratch, column};
use crate::{rule, says};

fn mixed() -> Scratch {
    Scratch::with(&[
        ("AGENTS.md", "Run the tests.\n\n@docs/style.md"),
        ("docs/style.md", "Keep lines short."),
        ("CLAUDE.md", "Plan first."),
        (".claude/rules/api.md", "---\npaths: api/**\n---\nValidate input."),
        (".cursor/rules/ship.mdc", "---\ndescription: Releases\n---\nTag it."),
        (".cursor/rules/old.mdc", "Only by hand."),
        (".inforce/rules/schema.md", "---\npaths: [\"api/gen/**\"]\nwrite: deny\n---\nRun the generator."),
        ("api/AGENTS.md", "Return JSON."),
    ])
}

#[test]
fn list_shows_the_hierarchy() {
    insta::assert_snapshot!(mixed().run(&["list"]).screen());
}

#[test]
fn resolve_shows_the_text_and_who_delivers_it() {
    insta::assert_snapshot!(mixed().run(&["resolve", "--path", "api/a.ts", "--host", "codex"]).screen());
}

#[test]
fn the_json_has_the_fields_of_the_contract() {
    let scratch = Scratch::with(&[(".inforce/rules/a.md", &rule("paths: src/**"))]);
    let source = ".inforce/rules/a.md";
    assert_eq!(
        scratch.rules(&["list"]),
        json!([{ "id": "a", "layer": "repository", "when": "paths", "paths": ["src/**"], "source": source, "status": "active", "chars": 5 }])
    );
    assert_eq!(
        scratch.rules(&["resolve", "--path", "src/x", "--host", "claude"]),
        json!([{ "id": "a", "layer": "repository", "when": "paths", "paths": ["src/**"], "source": source, "text": "Text.", "by": "inforce" }])
    );
}

#[test]
fn show_finds_a_rule_by_id_or_file_and_suggests_a_near_one() {
    let scratch = mixed();
    for name in ["schema", "./.inforce/rules/schema.md"] {
        says(&scratch.run(&["show", name]).exits(0).out, &["refuses writes", "Run the generator."]);
    }
    says(&scratch.run(&["show", "shema"]).exits(1).err, &["did you mean `schema`?"]);
}

#[test]
fn resolve_all_says_what_it_costs_and_leaves_manual_rules_out() {
    let ran = mixed().run(&["resolve", "--all"]).exits(0);
    says(&ran.err, &["7 rules", "tokens"]);
    assert!(ran.out.contains("Tag it.") && !ran.out.contains("Only by hand."));
}

#[test]
fn each_host_brings_other_rules_by_itself() {
    let scratch = mixed();
    for (host, expected) in [("claude", vec!["CLAUDE.md", ".claude/rules/api.md"]), ("codex", vec!["AGENTS.md"])] {
        let rules = scratch.rules(&["resolve", "--path", "api/a.ts", "--host", host]);
        let by = column(&rules, "id").into_iter().zip(column(&rules, "by"));
        assert_eq!(by.filter(|(_, by)| *by == "host").map(|(id, _)| id).collect::<Vec<_>>(), expected);
    }
}

#[test]
fn a_hosts_user_settings_change_what_it_brings() {
    let scratch = Scratch::with(&[("GEMINI.md", "Text.")]);
    assert_eq!(column(&scratch.rules(&["resolve", "--host", "codex"]), "by"), ["inforce"]);
    scratch.write("~/.codex/config.toml", "project_doc_fallback_filenames = [\"GEMINI.md\"]");
    assert_eq!(column(&scratch.rules(&["resolve", "--host", "codex"]), "by"), ["host"]);
}

#[test]
fn what_the_user_told_a_host_not_to_load_is_withheld() {
    let scratch = Scratch::with(&[("CLAUDE.md", "One."), ("GEMINI.md", "Two.")]);
    scratch.write("~/.claude/settings.json", r#"{ "claudeMdExcludes": ["**/CLAUDE.md"] }"#);
    scratch.write("~/.codex/config.toml", format!("[projects.{:?}]\ntrust_level = \"untrusted\"", scratch.root));
    for (host, withheld, reason) in
        [("claude", vec!["CLAUDE.md"], "claudeMdExcludes"), ("codex", vec!["CLAUDE.md", "GEMINI.md"], "untrusted")]
    {
        let answer = scratch.run(&["resolve", "--host", host, "--json"]).exits(0).json();
        assert_eq!(column(&answer["withheld"], "id"), withheld);
        assert_eq!(column(&answer["rules"], "id").len(), 2 - withheld.len());
        says(column(&answer["withheld"], "reason")[0], &[reason]);
    }
}

#[test]
fn an_empty_project_and_a_missing_folder_are_told_apart() {
    let scratch = Scratch::new();
    says(&scratch.run(&["list"]).exits(0).out, &["No rules here"]);
    says(&scratch.run(&["-C", "gone", "list"]).exits(2).err, &["cannot open the folder", "gone"]);
}

#[test]
fn list_and_show_say_what_a_rule_checks() {
    let scratch = Scratch::with(&[
        (".inforce/rules/commit.md", &crate::rule("commands: [\"git commit\"]\nneeds: \"cargo test\"")),
        (".inforce/rules/gen.md", &crate::rule("paths: gen/**\nwrite: deny\nvia: [\"make gen\"]")),
        (".inforce/rules/logs.md", &crate::rule("paths: src/**\nforbid: ['console\\.log\\(']")),
        ("~/.config/inforce/rules/npm.md", &crate::rule("commands: [\"npm install\"]\nrun: deny")),
    ]);
    insta::assert_snapshot!(scratch.run(&["list"]).screen() + "\n" + &scratch.run(&["show", "logs"]).screen());
}
