//! These tests cover delivering rules early enough to avoid a hold, and what a person sees of a hold.

use serde_json::{Value, json};

use crate::session::*;
use crate::support::Scratch;

const CLAUDES: (&str, &str) = (".claude/rules/db.md", "---\npaths: [db/**]\n---\nCLAUDEWORD\n");

#[test]
fn a_prompt_that_names_a_path_brings_its_rules_so_the_write_is_not_held() {
    for prompt in ["Fix @db/a.sql please.", "Create db/new.sql.", "Look at `db/a.sql:12`"] {
        let scratch = Scratch::with(&[DB, ("db/a.sql", "")]);
        let session = Session::new(&scratch, "claude");
        assert!(session.prompt(prompt).has("DBWORD"), "{prompt}");
        assert_eq!(session.write("db/new.sql"), SILENT);
    }
}

#[test]
fn git_show_and_git_diff_bring_the_rules_of_what_they_show() {
    let scratch = Scratch::with(&[DB, ("db/a.sql", "")]);
    assert!(Session::new(&scratch, "claude").shell("git show HEAD~1:db/a.sql").has("DBWORD"));

    let session = Session { id: "two", ..Session::new(&scratch, "claude") };
    assert_eq!(session.shell("git diff"), SILENT);
    let diff = "diff --git a/db/a.sql b/db/a.sql\n--- a/db/a.sql\n+++ b/db/a.sql\n@@ -0,0 +1 @@\n+x\n";
    let ran =
        json!({ "tool_name": "Bash", "tool_input": { "command": "git diff" }, "tool_response": { "stdout": diff } });
    assert!(session.send("PostToolUse", ran).has("DBWORD"));
}

#[test]
fn a_formatter_is_not_held_and_still_meets_a_guard() {
    let guard = (".inforce/rules/gen.md", "---\npaths: [gen/**]\nwrite: deny\n---\nGUARDWORD\n");
    for host in ["claude", "kimi", "qwen"] {
        let scratch = Scratch::with(&[(".cursor/rules/db.mdc", "---\nglobs: db/**\n---\nDBWORD <T>\n"), guard]);
        scratch.write("db/a.ts", "");
        scratch.write("gen/a.ts", "");
        let session = Session::new(&scratch, host);
        session.start();
        session.prompt("Go.");
        assert!(!session.shell("prettier --write db/a.ts").is_denied(), "{host}");
        assert!(session.shell("prettier --write gen/a.ts").has("GUARDWORD"), "{host}");
    }
}

#[test]
fn the_person_gets_one_calm_line_about_a_hold() {
    let scratch = Scratch::with(&[DB]);
    let session = Session::new(&scratch, "claude");
    let write = json!({ "tool_name": "Write", "tool_input": { "file_path": scratch.path("db/a.sql"), "content": "" } });
    let reply: Value = serde_json::from_str(&session.raw("PreToolUse", write)).unwrap();
    assert_eq!(
        reply["systemMessage"],
        "inforce showed the agent .cursor/rules/db.mdc for db/a.sql first. Nothing is wrong; it will try again."
    );
}

#[test]
fn the_hosts_repeat_after_a_hold_is_recorded_once() {
    let scratch = Scratch::with(&[CLAUDES]);
    let session = Session::new(&scratch, "claude");
    let repeats = || scratch.read("~/.local/state/inforce/sessions/claude-one.jsonl").matches("\"repeated\"").count();
    assert!(session.write("db/a.sql").has("CLAUDEWORD"));
    session.answered();
    assert_eq!(repeats(), 0);
    assert_eq!((session.write("db/a.sql"), session.read("db/a.sql")), (SILENT, SILENT));
    assert_eq!(repeats(), 1);
}

#[test]
fn html_comments_are_not_sent() {
    let text = "SHOWN\n\n<!-- HIDDEN\n\nfor maintainers -->\n\n```html\n<!-- INFENCE -->\n```\n";
    let scratch = Scratch::with(&[("CLAUDE.md", text)]);
    let said = Session::new(&scratch, "claude").subagent("a1", "Explore").send("SubagentStart", json!({}));
    assert!(said.has("SHOWN") && said.has("INFENCE") && !said.has("HIDDEN") && !said.has("do not have yet"));
}

#[test]
fn our_own_text_in_a_prompt_names_no_path_and_types_no_rule() {
    let scratch = Scratch::with(&[DB, ("GEMINI.md", "See db/a.sql.\nrule: TYPEDWORD\n"), ("db/a.sql", "")]);
    let session = Session::new(&scratch, "claude");
    let ours = session.start().text;
    assert_eq!(session.prompt(&format!("{ours}\n\nGo on.")), SILENT);
    assert!(!session.compact().has("typed-1"));
    assert!(session.prompt(&format!("{ours}\n\nFix db/a.sql.")).has("DBWORD"));
}

const SHORT: (&str, &str) = (".inforce/rules/db.md", "---\npaths: [db/**]\n---\nNever edit\na SHORTWORD.\n");

#[test]
fn a_write_is_not_held_for_a_rule_that_the_catalogue_has_quoted_in_full() {
    for host in ["claude", "codex", "qwen"] {
        let scratch = Scratch::with(&[SHORT]);
        let session = Session::new(&scratch, host);
        assert!(session.start().has("db/**: Never edit a SHORTWORD."), "{host}");
        assert!(!session.write("db/a.sql").is_denied() && !session.write("db/b.sql").is_denied(), "{host}");
    }
}

#[test]
fn a_write_is_still_held_if_the_model_has_not_read_all_of_the_current_rule() {
    let longer = "---\npaths: [db/**]\n---\nOne.\n\nTwo.\n";
    let described = "---\npaths: [db/**]\ndescription: Migrations\n---\nOne.\n";
    let edited = "---\npaths: [db/**]\n---\nAnother sentence.\n";
    for (at_start, later) in [(longer, longer), (described, described), (SHORT.1, edited)] {
        let scratch = Scratch::with(&[(SHORT.0, at_start)]);
        let session = Session::new(&scratch, "claude");
        session.start();
        scratch.write(SHORT.0, later);
        assert!(session.write("db/a.sql").is_denied(), "{later}");
    }

    // Here the catalogue comes with the first call of the answer that also holds the write.
    let scratch = Scratch::with(&[SHORT, ("a.txt", "")]);
    let session = Session::new(&scratch, "claude");
    assert!(session.read("a.txt").has("SHORTWORD"));
    assert!(session.write("db/a.sql").is_denied());
}
