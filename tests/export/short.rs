//! A host that cannot load a short rule when it applies gets its text at the start, and not a line that points to it.

use crate::session::Session;
use crate::support::Scratch;
use crate::*;

const SHORT: (&str, &str) = (".inforce/rules/db.md", "---\npaths: [db/**]\n---\nNever edit a SHORTWORD.\n");
const PUBLISH: (&str, &str) = (".inforce/rules/publish.md", "---\ncommands: [npm publish]\n---\nPUBLISHWORD\n");

#[test]
fn it_stands_in_the_block_with_its_scope_and_needs_no_spare_file() {
    let scratch = Scratch::with(&[AGENTS, PUBLISH]);
    add_library(&scratch, &[("db.md", SHORT.1)]);
    let report = scratch.run(&["export", "codex", "--json"]).exits(0).json();
    let block = scratch.read("AGENTS.md");
    assert!(block.contains("**Rule `db`**, for files that match `db/**`.\n\nNever edit a SHORTWORD."), "{block}");
    assert!(block.contains("before you run `npm publish`.\n\nPUBLISHWORD") && !block.contains("read `"), "{block}");
    assert_eq!(holders(&scratch, "SHORTWORD"), ["AGENTS.md"]);
    assert_eq!(report["rules"][0]["inline_for"], serde_json::json!(["codex"]));
}

#[test]
fn hosts_that_all_have_path_rules_get_it_only_for_its_paths() {
    let scratch = Scratch::with(&[AGENTS, SHORT]);
    scratch.run(&["export", "claude", "cursor"]).exits(0);
    assert_eq!(holders(&scratch, "SHORTWORD"), [".claude/rules/inforce/db.md", ".cursor/rules/inforce/db.mdc"]);
}

#[test]
fn with_inforce_it_is_neither_sent_again_nor_a_reason_for_a_hold() {
    let nested = ("api/.inforce/rules/api.md", "APIWORD\n");
    let scratch = exported(&[AGENTS, SHORT, PUBLISH, nested]);
    let codex = Session::new(&scratch, "codex");
    assert!(!codex.start().has("WORD"));
    for said in [codex.write("db/a.sql"), codex.shell("npm publish"), codex.write("api/a.py")] {
        assert!(!said.is_denied() && !said.has("WORD"), "{said:?}");
    }
}

#[test]
fn with_inforce_a_stale_text_scope_or_command_is_corrected() {
    let nested = ("api/.inforce/rules/api.md", "APIWORD\n");
    let scratch = exported(&[AGENTS, SHORT, PUBLISH, nested]);
    scratch.write(SHORT.0, "---\npaths: [sql/**]\n---\nNEWWORD\n");
    scratch.write(nested.0, "NEWERWORD\n");
    replace(&scratch, PUBLISH.0, "npm publish", "cargo publish");
    let codex = Session::new(&scratch, "codex");
    let said = codex.start();
    assert!(said.has("NEWWORD") && said.has("sql/**") && said.has("No longer applies"), "{said:?}");
    assert!(codex.shell("cargo publish").has("PUBLISHWORD"));
    assert!(codex.write("api/a.py").has("NEWERWORD"));
}
