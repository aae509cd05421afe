//! These tests cover layers, their order, and what is not a rule.

use crate::support::{Scratch, column};
use crate::{NONE, rule, says};

fn with_text(names: &[&str]) -> Scratch {
    Scratch::with(&names.iter().map(|name| (*name, "Text.")).collect::<Vec<_>>())
}

#[test]
fn rules_come_broadest_first_and_ours_last_within_a_layer() {
    let scratch = with_text(&[
        "a/b/CLAUDE.md",
        "a/AGENTS.md",
        ".inforce/rules/db/ours.md",
        "AGENTS.md",
        "GEMINI.md",
        "ab/AGENTS.md",
        "~/.config/inforce/rules/mine.md",
        "~/.agents/AGENTS.md",
        "~/.claude/CLAUDE.md",
    ]);
    // In what a model gets, a borrowed rule comes before all others.
    assert_eq!(
        scratch.ids(&["resolve", "--path", "a/b/new.rs"]),
        ["GEMINI.md", "~/.agents/AGENTS.md", "mine", "AGENTS.md", "db/ours", "a/AGENTS.md", "a/b/CLAUDE.md"]
    );
    std::fs::remove_dir_all(scratch.path("ab")).unwrap();
    let rules = scratch.rules(&["list"]);
    assert_eq!(
        column(&rules, "id"),
        ["~/.agents/AGENTS.md", "mine", "GEMINI.md", "AGENTS.md", "db/ours", "a/AGENTS.md", "a/b/CLAUDE.md"]
    );
    assert_eq!(
        column(&rules, "layer"),
        ["operator", "operator", "repository", "repository", "repository", "nested", "nested"]
    );
}

#[test]
fn a_start_in_a_subfolder_has_its_chain_in_force_and_reads_paths_from_there() {
    let scratch = with_text(&["AGENTS.md", "a/AGENTS.md", "a/b/AGENTS.md", "c/AGENTS.md"]);
    assert_eq!(scratch.ids(&["-C", "a", "resolve"]), ["AGENTS.md", "a/AGENTS.md"]);
    assert_eq!(scratch.ids(&["-C", "a", "resolve", "--path", "../c/x"]), ["AGENTS.md", "c/AGENTS.md"]);
}

#[test]
fn a_nested_rule_of_the_same_id_takes_over_in_its_folder_alone() {
    let scratch = Scratch::with(&[(".inforce/rules/style.md", "Root."), ("web/.inforce/rules/style.md", "Web.")]);
    assert_eq!(scratch.texts(&["resolve", "--path", "web/a"]), ["Web."]);
    assert_eq!(scratch.texts(&["resolve", "--path", "api/a"]), ["Root."]);
}

#[test]
fn what_only_looks_like_a_rule_governs_nothing() {
    let lookalikes = [
        "node_modules/x/AGENTS.md",
        "dist/AGENTS.md",
        "a/build/AGENTS.md",
        "vendor/AGENTS.md",
        "target/AGENTS.md",
        ".git/AGENTS.md",
        "tests/fixtures/AGENTS.md",
        "ignored/AGENTS.md",
        "excluded/AGENTS.md",
        "mine/AGENTS.md",
        "docs/agents.md",
        "assets/loose.mdc",
        ".cursor/rules/notes.md",
        ".github/instructions/notes.md",
        ".clinerules/workflows/ship.md",
        ".clinerules/hooks/a.md",
        "skills/a/SKILL.md",
        "skills/a/AGENTS.md",
        ".claude/skills/b/AGENTS.md",
        ".claude/rules/._a.md",
    ];
    let scratch = with_text(&lookalikes);
    scratch.write(".gitignore", "ignored/\n");
    scratch.write(".git/info/exclude", "excluded\n");
    scratch.write("~/.config/git/ignore", "/mine\n");
    assert_eq!(scratch.ids(&["list"]), NONE);
    let paths: Vec<&str> = lookalikes.iter().flat_map(|path| ["--path", path]).collect();
    assert_eq!(scratch.ids(&[&["resolve"], &paths[..]].concat()), NONE);
    scratch.write(".github/workflows/AGENTS.md", "Text.");
    assert_eq!(scratch.ids(&["list"]), [".github/workflows/AGENTS.md"]);
}

#[test]
fn a_start_inside_a_skipped_folder_reads_its_rules() {
    assert_eq!(with_text(&["vendor/x/AGENTS.md"]).ids(&["-C", "vendor/x", "resolve"]), ["vendor/x/AGENTS.md"]);
}

#[test]
fn an_ignored_personal_file_and_our_own_folder_are_still_read() {
    let scratch = with_text(&["CLAUDE.local.md", ".inforce/rules/a.md"]);
    scratch.write(".gitignore", "CLAUDE.local.md\n.inforce/\n");
    assert_eq!(scratch.ids(&["resolve"]), ["CLAUDE.local.md", "a"]);
}

#[test]
fn a_worktree_inside_the_checkout_is_a_project_of_its_own() {
    let scratch = Scratch::with(&[("AGENTS.md", "Main.")]);
    scratch.commit();
    scratch.git(&["worktree", "add", "-q", "trees/one"]);
    scratch.write("trees/one/AGENTS.md", "Branch.");
    assert_eq!(scratch.ids(&["list"]), ["AGENTS.md"]);
    assert_eq!(scratch.texts(&["resolve", "--path", "trees/one/a"]), ["Main."]);
    assert_eq!(scratch.texts(&["-C", "trees/one", "resolve"]), ["Branch."]);
}

#[test]
fn without_git_the_start_folder_is_the_root_and_a_repository_below_it_is_nested() {
    let scratch = with_text(&["AGENTS.md", "../AGENTS.md"]);
    let rules = scratch.rules(&["-C", "..", "list"]);
    assert_eq!(column(&rules, "id"), ["AGENTS.md", "repo/AGENTS.md"]);
    assert_eq!(column(&rules, "layer"), ["repository", "nested"]);
    assert_eq!(scratch.ids(&["list"]), ["AGENTS.md"]);
}

#[test]
fn a_path_outside_the_project_brings_no_rules() {
    let scratch = Scratch::with(&[(".inforce/rules/a.md", &rule("paths: \"*.ts\"")), ("../other/AGENTS.md", "No")]);
    let ran = scratch.run(&["resolve", "--path", "../other/a.ts"]).exits(0);
    assert_eq!(ran.out, "");
    says(&ran.err, &["outside the project"]);
}
