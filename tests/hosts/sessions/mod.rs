//! These tests cover what a whole session is sent in the real hosts.

use serde_json::json;

use crate::stage::*;

const GUARD: (&str, &str) = (".inforce/rules/gen.md", "---\npaths: [src/gen/**]\nwrite: deny\n---\nGUARDWORD\n");
const DB: (&str, &str) = (".cursor/rules/db.mdc", "---\nglobs: db/**\n---\nDBWORD\n");

#[test]
fn claude_code_gets_a_small_borrowed_set_and_is_offered_a_large_one() {
    let (main, _) = long_rule("MAIN", 1500);
    let (stale, _) = long_rule("STALE", 20_000);
    let stage = Stage::new("claude", &[("CLAUDE.md", &main), (".cursorrules", &stale), ("GEMINI.md", "SMALLWORD\n")]);
    let recording = stage.install().steps(Vec::new());
    let words =
        ["MAIN000 ", "SMALLWORD", "STALE000 ", "read .cursorrules", "the main rules win where they differ) ==="];
    assert_eq!(words.map(|word| recording.first().count(word)), [1, 1, 0, 1, 1]);
}

#[test]
fn claude_code_meets_the_guards_and_rules_of_a_worktree_and_of_an_added_repository() {
    let stage = Stage::new("claude", &[GUARD, DB, (".gitignore", ".worktrees/\n")]);
    stage.commit();
    stage.exec("git", &["worktree", "add", "-q", ".worktrees/feat"]);
    stage.exec("git", &["init", "-q", "../other"]);
    stage.write("../other/AGENTS.md", "OTHERWORD\n");
    stage.write("../other/old.txt", "Old.\n");
    let other = stage.rig.root.with_file_name("other");
    stage.write(".claude/settings.json", json!({ "permissions": { "additionalDirectories": [other] } }).to_string());

    let recording = stage.install().steps(vec![
        stage.create("guarded", ".worktrees/feat/src/gen/a.ts"),
        stage.create("ruled", ".worktrees/feat/db/a.sql"),
        Step::new("read", Action::Read(other.join("old.txt"))),
        Step::new("write", Action::Create(other.join("new.txt"), "New.\n".to_owned())),
    ]);
    assert!(recording.next("guarded").count("GUARDWORD") > 0 && stage.text(".worktrees/feat/src/gen/a.ts").is_none());
    assert!(recording.next("ruled").count("DBWORD") == 1 && stage.text(".worktrees/feat/db/a.sql").is_some());
    assert_eq!(["read", "write"].map(|tag| recording.next(tag).count("OTHERWORD")), [0, 1]);
    assert!(recording.next("write").count("inforce held this call") == 2 && other.join("new.txt").exists());
}

#[test]
fn qwen_code_meets_a_guard_in_the_worktree_that_it_has_entered() {
    let stage = Stage::new("qwen", &[GUARD]);
    stage.commit();
    let guarded = ".qwen/worktrees/feat/src/gen/a.ts";
    let recording = stage.install().steps(vec![
        Step::new("enter", Action::Tool("enter_worktree".to_owned(), json!({ "name": "feat" }))),
        stage.create("guarded", guarded),
    ]);
    assert!(stage.path(".qwen/worktrees/feat/.git").is_file(), "the host made no worktree");
    assert!(recording.next("guarded").count("inforce refused") > 0 && stage.text(guarded).is_none());
}

#[test]
fn claude_code_repeats_its_own_path_rule_after_a_hold_and_the_receipts_say_so() {
    let stage = Stage::new("claude", &[(".claude/rules/db.md", "---\npaths: [db/**]\n---\nOWNWORD\n")]);
    let recording = stage.install().steps(vec![stage.create("write", "db/a.sql"), stage.read("read", "db/a.sql")]);
    assert_eq!(recording.last().count("OWNWORD"), 2);
    assert_eq!(stage.inforce(&["receipts", "last"]).matches("again").count(), 1);
}

#[test]
fn a_path_in_the_prompt_spares_the_write_its_hold() {
    for host in ["claude", "codex", "gemini"] {
        let stage = Stage::new(host, &[DB]);
        let mut play = Play::of(vec![stage.create("write", "db/new.sql")]);
        play.turns[0].prompt += " Create db/new.sql.";
        let recording = stage.install().play(play);
        assert!(recording.first().count("DBWORD") == 1 && !recording.ever("inforce held this call"), "{host}");
    }
}
