//! These tests cover globs, guards, and files in the wrong place.

use crate::{finds, is_clean, messages};

fn scoped(globs: &str) -> String {
    format!("---\npaths: {globs}\n---\nKeep it small.\n")
}

#[test]
fn a_glob_that_matches_no_file_is_named_on_its_own_line() {
    let rule = scoped("\n  - src/**/*.ts\n  - srv/**\n  - \"!src/gone.ts\"");
    let scratch =
        finds(&[(".claude/rules/a.md", &rule), ("src/a.ts", "")], &["warning glob-no-match .claude/rules/a.md:4"]);
    assert_eq!(messages(&scratch), "the glob `srv/**` matches no file");
}

#[test]
fn every_spelling_of_a_glob_finds_its_file() {
    let globs = r#"["*.ts", "**.ts", "/src/", "./src/api", "src/{api,web}/?ain.*", "**/*ai*", "src/[a-c]pi/**", "My Docs/*.md"]"#;
    is_clean(&[(".claude/rules/a.md", &scoped(globs)), ("src/api/main.ts", ""), ("My Docs/a.md", "")]);
}

#[test]
fn a_glob_for_git_ignored_files_is_not_dead() {
    let rule = scoped(r#"["out/**", ".env", "node_modules/**"]"#);
    is_clean(&[(".claude/rules/a.md", &rule), (".gitignore", "out/\n.env\n")]);
}

#[test]
fn a_nested_glob_needs_a_file_in_its_own_folder() {
    let rule = ("web/.claude/rules/a.md", &*scoped("\"*.py\""));
    let scratch = finds(&[rule, ("api/a.py", "")], &["warning glob-no-match web/.claude/rules/a.md:2"]);
    assert!(messages(&scratch).ends_with("so the rule applies to nothing yet"));
    is_clean(&[rule, ("web/src/a.py", "")]);
}

#[test]
fn spellings_that_hosts_misread_are_explained() {
    for glob in ["\"*.(ts|js)\"", "\"*.ts *.js\"", "app/[locale]/**"] {
        let files = [(".claude/rules/a.md", &*scoped(glob)), ("app/[locale]/a.ts", "")];
        finds(&files, &["warning glob-spelling .claude/rules/a.md:2"]);
    }
    let rule = scoped(r"['app/(shop)/**', 'app/\[locale\]/**', '*.{ts, js}']");
    is_clean(&[(".claude/rules/a.md", &rule), ("app/[locale]/a.ts", ""), ("app/(shop)/a.ts", "")]);
}

#[test]
fn a_guard_without_paths_is_a_warning_unless_its_folder_is_its_scope() {
    let bare = "---\nwrite: deny\n---\nHands off.\n";
    finds(&[(".inforce/rules/g.md", bare)], &["warning guard-without-paths .inforce/rules/g.md:2"]);
    is_clean(&[("db/.inforce/rules/g.md", bare)]);
    is_clean(&[(".inforce/rules/g.md", "---\nwrite: deny\npaths: db/**\n---\nHands off.\n"), ("db/a.sql", "")]);
}

#[test]
fn a_file_with_the_wrong_name_or_folder_is_found() {
    let cases = [
        (".cursor/rules/api.md", "wrong-name"),
        (".claude/rules/api.mdc", "wrong-name"),
        (".github/instructions/api.md", "wrong-name"),
        (".agents/skills/ship/skill.md", "wrong-name"),
        ("Claude.md", "wrong-name"),
        ("AGENT.md", "wrong-name"),
        ("copilot-instructions.md", "wrong-folder"),
        (".github/api.instructions.md", "wrong-folder"),
        ("web/.cursor/api.mdc", "wrong-folder"),
        (".claude/rule/api.md", "wrong-folder"),
        (".gemini/rules/api.md", "wrong-folder"),
        (".gemini/GEMINI.md", "wrong-folder"),
        (".inforce/api.md", "wrong-folder"),
    ];
    for (file, code) in cases {
        finds(&[(file, "Keep it small.\n")], &[&format!("warning {code} {file}:1")]);
    }
}

#[test]
fn a_misplaced_file_with_a_scope_is_an_error() {
    finds(
        &[(".cursor/rules/a.md", "---\nalwaysApply: true\n---\nTabs.\n")],
        &["error wrong-name .cursor/rules/a.md:1"],
    );
}

#[test]
fn pages_templates_and_commands_are_not_misplaced_rules() {
    let names = [
        "docs/agents.md",
        "assets/rules/api.mdc",
        ".cursor/rules/README.md",
        ".cursor/commands/ship.md",
        ".claude/commands/ship.md",
        ".clinerules/workflows/ship.mdc",
        ".github/workflows/AGENTS.md",
        ".github/pull_request_template.md",
        "tests/fixtures/.cursor/rules/api.md",
    ];
    is_clean(&names.map(|name| (name, "Text.\n")));
}

#[test]
fn a_file_that_a_setting_or_an_import_names_is_not_misplaced() {
    is_clean(&[
        (".opencode/rules/a.md", "Tabs.\n"),
        ("opencode.json", r#"{"instructions": [".opencode/rules/*.md"]}"#),
    ]);
    is_clean(&[(".cursor/rules/a.md", "Tabs.\n"), ("AGENTS.md", "@.cursor/rules/a.md\n")]);
    is_clean(&[(".cursor/rules/a.md", "Tabs.\n"), (".inforce/config.toml", "ignore = [\".cursor/**\"]\n")]);
}

#[test]
fn only_our_own_rule_folder_must_not_be_git_ignored() {
    let rule = (".cursor/rules/a.mdc", "---\nalwaysApply: true\n---\nTabs.\n");
    let own = [(".inforce/rules/a.md", "Tabs.\n"), (".gitignore", ".inforce\n")];
    finds(&own, &["warning folder-ignored .inforce/rules/a.md:1"]);
    is_clean(&[rule, (".gitignore", ".cursor/\n")]);
}
