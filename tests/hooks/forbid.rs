//! These tests cover forbidden lines and guarded files before a call, after it, and at the end of the turn.

use serde_json::{Value, json};

use crate::session::*;
use crate::support::{Scratch, tree};

const NO_LOG: (&str, &str) =
    (".inforce/rules/no-log.md", "---\npaths: [src/**]\nforbid: ['console\\.log\\(\\w*']\n---\nUse the LOGGER.\n");
const GUARD: (&str, &str) =
    (".inforce/rules/gen.md", "---\npaths: [gen/**]\nwrite: deny\nvia: [\"make gen\", prettier]\n---\nGUARDWORD\n");
const OLD: &str = "console.log(old)\n";

fn project() -> Scratch {
    let scratch = Scratch::with(&[NO_LOG, GUARD, DB, ("src/a.js", OLD), ("gen/a.js", "")]);
    scratch.commit();
    scratch
}

fn started(scratch: &Scratch) -> Session<'_> {
    let session = Session::new(scratch, "claude");
    session.start();
    session
}

fn write(session: &Session, path: &str, content: &str) -> Said {
    session.tool("Write", json!({ "file_path": session.scratch.path(path), "content": content }))
}

#[test]
fn a_forbidden_line_is_refused_with_its_place_and_the_corrected_write_passes_unheld() {
    let scratch = project();
    let session = started(&scratch);
    let refused = write(&session, "src/a.js", &format!("{OLD}ok()\nconsole.log(SECRET)\n"));
    assert!(
        refused.is_denied()
            && refused.has("src/a.js:3")
            && refused.has("`console.log(SECRET`")
            && refused.has("LOGGER")
    );
    assert!(session.shell("cat >> src/a.js <<'END'\nconsole.log(SECRET)\nEND").has("src/a.js:2"));
    session.answered();
    assert_eq!(write(&session, "src/a.js", &format!("ok()\n  {OLD}")), SILENT);
    assert_eq!(write(&session, "docs/a.js", OLD), SILENT);
}

#[test]
fn nothing_of_a_forbidden_line_is_stored() {
    let scratch = project();
    let session = started(&scratch);
    assert!(write(&session, "src/b.js", "console.log(SECRET)\n").has("SECRET"));
    assert!(session.script("src/c.js", "console.log(SECRET)\n").has("src/c.js:1"));
    assert_eq!(session.stop()["decision"], "block");
    let stored = tree(&scratch.home);
    assert!(
        stored.values().any(|text| text.contains("src/c.js")) && !stored.values().any(|text| text.contains("SECRET"))
    );
}

#[test]
fn adding_an_exemption_goes_to_the_person() {
    let scratch = project();
    let session = started(&scratch);
    session.read("src/a.js");
    session.answered();
    let line = "console.log(x) // inforce-allow: no-log\n";
    assert_eq!(write(&session, "src/b.js", line).decision, "ask");
    assert!(session.script("src/c.js", line).has("src/c.js:1 is made exempt"));
    assert_eq!(session.stop(), Value::Null);
}

#[test]
fn what_a_script_changed_is_told_once_with_the_rules_of_its_files() {
    let scratch = project();
    scratch.write("src/deep/AGENTS.md", "NESTEDWORD\n");
    let session = started(&scratch);
    let said = session.run("python3 script.py", true, || {
        scratch.write("src/deep/b.js", "ok()\nconsole.log(x)\n");
        scratch.write("gen/a.js", "by hand\n");
    });
    assert!(said.has("src/deep/b.js:2") && said.has("LOGGER") && said.has("NESTEDWORD"));
    assert!(said.has("gen/a.js, which the rule gen guards") && !said.text.to_lowercase().contains("revert"));
    assert!(said.has("changed while your command ran; if it is not yours, leave it and tell the person"));
    assert_eq!((session.answered(), session.script("gen/a.js", "again\n")), (SILENT, SILENT));
}

#[test]
fn the_agent_is_not_blamed_for_what_it_did_not_do() {
    let scratch = project();
    scratch.write(".gitignore", "src/out/\n");
    scratch.git(&["switch", "-q", "-c", "other"]);
    scratch.write("src/theirs.js", OLD);
    scratch.write("gen/a.js", "theirs\n");
    scratch.commit();
    scratch.git(&["switch", "-q", "main"]);
    scratch.write(".gitignore", "src/out/\n");
    let session = started(&scratch);
    let blames = |said: Said| said.has("inforce found");

    session.shell("python3 denied-by-the-person.py");
    scratch.write("src/persons.js", "console.log(mine)\n");
    assert!(!blames(session.run("python3 nothing.py", true, || {})), "the person's edit");
    assert!(!blames(session.script("src/out/bundle.js", "console.log(x)\n")), "an ignored file");
    assert!(
        !blames(session.run("git switch -f other", true, || drop(scratch.git(&["switch", "-qf", "other"])))),
        "git"
    );
    assert!(!blames(session.run("make gen", true, || scratch.write("gen/a.js", "generated\n"))), "via");
    assert_eq!(session.stop(), Value::Null);
    assert!(blames(session.script("gen/a.js", "by hand\n")));
}

#[test]
fn a_via_command_may_name_a_guarded_file_and_no_other_command_of_its_line_may() {
    let scratch = project();
    let session = started(&scratch);
    assert!(!session.shell("prettier -w gen/a.js").has("inforce refused"));
    assert!(session.shell("prettier -w gen/a.js; rm gen/b.js").has("inforce refused"));
}

#[test]
fn what_another_session_or_a_subagent_is_known_to_have_written_is_left_out() {
    let scratch = project();
    let session = started(&scratch);
    for (other, file) in
        [(Session { id: "two", ..started(&scratch) }, "src/b.js"), (session.subagent("a1", "x"), "src/c.js")]
    {
        other.read(file);
        other.answered();
        let said = session.run("python3 slow.py", true, || {
            other.run("make gen", true, || scratch.write("gen/a.js", file));
            other.run(&format!("fetch > {file}"), true, || scratch.write(file, "console.log(theirs)\n"));
        });
        assert_eq!(said, SILENT);
    }
}

#[test]
fn a_turn_goes_on_twice_for_a_line_that_stands_and_then_the_person_is_told() {
    let scratch = project();
    let session = started(&scratch);
    session.script("src/b.js", "console.log(x)\n");
    scratch.write("src/b.js", "// Moved down.\nconsole.log(x)\n");
    let first = session.stop();
    let reason = first["reason"].as_str().unwrap();
    assert!(first["decision"] == "block" && reason.contains("src/b.js:2") && reason.contains("LOGGER"));

    // The replayed reason types no rule, mentions no path and resets no count.
    assert_eq!(session.prompt(&format!("{reason}\nrule: TYPEDWORD db/a.sql")), SILENT);
    assert_eq!(session.stop()["decision"], "block");
    let last = session.stop();
    assert!(last["decision"].is_null() && last["systemMessage"].as_str().unwrap().contains("src/b.js:2"));
    assert!(!session.compact().has("TYPEDWORD"));

    session.prompt("Go on.");
    assert_eq!(session.stop(), Value::Null);
    session.script("src/b.js", "logger.info(x)\n");
    assert_eq!(session.stop(), Value::Null);
    assert_eq!(scratch.read("~/.local/state/inforce/sessions/claude-one.jsonl").matches("\"mended\"").count(), 1);
}

#[test]
fn a_change_under_a_guard_never_prolongs_a_turn() {
    let scratch = project();
    let session = started(&scratch);
    assert!(session.script("gen/a.js", "by hand\n").has("GUARDWORD"));
    assert_eq!(session.stop(), Value::Null);
}

#[test]
fn a_subagent_answers_for_its_own_lines_and_the_main_agent_for_all() {
    let scratch = project();
    let session = started(&scratch);
    session.subagent("a1", "x").script("src/b.js", "console.log(x)\n");
    assert_eq!(session.subagent("a2", "x").stop(), Value::Null);
    assert_eq!(session.subagent("a1", "x").stop()["decision"], "block");
    assert_eq!(session.stop()["decision"], "block");
}

#[test]
fn looking_works_without_git_in_a_subfolders_rules_and_in_a_worktree() {
    let scratch = Scratch::with(&[("pkg/.inforce/rules/no-log.md", NO_LOG.1)]);
    std::fs::remove_dir_all(scratch.path(".git")).unwrap();
    assert!(started(&scratch).script("pkg/src/a.js", OLD).has("pkg/src/a.js:1"));

    let scratch = project();
    scratch.git(&["worktree", "add", "-q", "-b", "feat", "../sibling"]);
    let session = started(&scratch);
    let said = session.run("cd ../sibling && python3 script.py", true, || scratch.write("../sibling/src/b.js", OLD));
    assert!(said.has("/scratch/sibling/src/b.js:1"));
    assert_eq!(session.stop()["decision"], "block");
}

#[test]
fn where_nothing_speaks_after_a_call_the_next_one_is_held_with_the_finding() {
    let scratch = project();
    let session = Session::new(&scratch, "kimi");
    session.start();
    session.prompt("Go.");
    assert_eq!(session.script("gen/a.js", "by hand\n"), SILENT);
    assert!(session.shell("ls").has("gen/a.js, which the rule gen guards"));
    assert_eq!(session.shell("ls"), SILENT);
}

#[test]
fn the_switch_turns_all_of_it_off_and_leaves_guards() {
    let scratch = project();
    scratch.run(&["switch", "off", "checks"]).exits(0);
    let session = started(&scratch);
    session.read("src/a.js");
    session.answered();
    assert_eq!(write(&session, "src/b.js", OLD), SILENT);
    assert_eq!((session.script("gen/a.js", "by hand\n"), session.stop()), (SILENT, Value::Null));
    assert!(session.write("gen/a.js").has("inforce refused"));
    assert!(!scratch.path("~/.local/state/inforce/snapshots").exists());
}

#[test]
fn a_checks_own_file_is_protected_as_a_guards_is() {
    let scratch = project();
    assert_eq!(started(&scratch).write(NO_LOG.0).decision, "ask");
}
