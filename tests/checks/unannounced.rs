//! Nothing slips past without the model or the person being told.

use std::process::Stdio;

use serde_json::{Value, json};

use super::agent::Agent;
use super::session::Session;
use super::support::BINARY;
use super::workshop::{BEFORE_COMMIT, workshop, workshop_after};
use super::{GENERATED, NO_LOG, REFTABLE, sh};

const RULE: &str = ".inforce/rules/no-log.md";

#[test]
fn an_exemption_is_told_unless_a_person_was_asked_about_it() {
    let scratch = workshop(&[NO_LOG]);
    let agent = Agent::new(&scratch);
    let response = agent.runs("sed -i '$a console.log(1) // inforce-allow: no-log' src/a.ts");
    assert!(response.has("src/a.ts:2 is made exempt") && response.notice.contains("src/a.ts:2 is made exempt"));

    let line = "console.log(2) // inforce-allow: no-log\n";
    let asked = agent.starts_write("src/b.ts", line);
    assert_eq!(asked.before.decision, "ask");
    scratch.write("src/b.ts", line);
    assert!(!asked.ends(0).has("is made exempt"));
}

#[test]
fn a_script_that_weakens_a_check_is_told_to_the_model_and_the_person() {
    for (script, said) in [
        ("sed -i s/console/nothing/ .inforce/rules/no-log.md", r"the rule no-log no longer forbids `console\.log\(`"),
        ("sed -i 's|src/|lib/|' .inforce/rules/no-log.md", "the rule no-log no longer covers all of `src/**`"),
        ("sed -i '1a status: proposed' .inforce/rules/no-log.md", "the rule no-log is now proposed"),
        ("rm -r .inforce", "the rule no-log is removed"),
        ("echo 'ignore = [\".inforce/rules\"]' > .inforce/config.toml", "the rule no-log is removed"),
        (
            "mkdir .claude; echo '{\"disableAllHooks\": true}' > .claude/settings.local.json",
            "`disableAllHooks` is true",
        ),
        (&format!("{BINARY} switch off checks"), "`checks` is switched off"),
    ] {
        let scratch = workshop(&[NO_LOG]);
        let response = Agent::new(&scratch).script(|| sh(&scratch, script));
        assert!(
            response.has("checks were weakened") && response.has(said) && response.notice.contains(said),
            "{script}: {response:?}"
        );
    }

    let scratch = workshop(&[("push", "commands: [git push]\nrun: deny")]);
    scratch.run(&["install", "claude", "--scope", "project"]).exits(0);
    let response = Agent::new(&scratch).script(|| sh(&scratch, "echo {} > .claude/settings.json"));
    assert!(response.notice.contains("hooks are gone from the project's settings"), "{response:?}");
}

#[test]
fn a_change_of_a_rule_that_is_harmless_allowed_or_gits_is_not_told() {
    let scratch = workshop(&[NO_LOG]);
    sh(&scratch, "git switch -qc lax; git rm -rq .inforce; git commit -qm Lax; git switch -q main");
    let agent = Agent::new(&scratch);
    for script in [
        "git switch -q lax",
        "git switch -q main",
        "echo More. >> .inforce/rules/no-log.md",
        "sed -i '1a write: ask' .inforce/rules/no-log.md",
        "git restore .inforce",
    ] {
        assert!(!agent.script(|| sh(&scratch, script)).has("weakened"), "{script}");
    }
    let asked = agent.starts_write(RULE, "Only text.\n");
    assert_eq!(asked.before.decision, "ask");
    scratch.write(RULE, "Only text.\n");
    assert!(!asked.ends(0).has("weakened"));
}

#[test]
fn a_file_that_another_session_was_only_asked_about_is_still_this_scripts_change() {
    let scratch = workshop(&[("generated", "paths: [gen/**]\nwrite: ask")]);
    let (agent, other) = (Agent::new(&scratch), Agent::named(&scratch, "two"));
    assert_eq!(other.starts_write("gen/a.ts", "theirs\n").before.decision, "ask");
    let response = agent.script(|| scratch.write("gen/a.ts", "mine\n"));
    assert!(response.has("while your command ran") && response.has("gen/a.ts, which the rule generated guards"));
}

/// Runs a hook whose reply cannot be written.
fn send_with_closed_output(session: &Session<'_>, event: &str, fields: Value) {
    session.scratch.write("../payload.json", session.payload(event, fields));
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let payload = std::fs::File::open(session.scratch.path("../payload.json")).unwrap();
    let mut hook = session.scratch.command(BINARY);
    assert!(
        hook.args(["hook", "claude"]).stdin(payload).stdout(writer).stderr(Stdio::null()).status().unwrap().success()
    );
}

#[test]
fn an_alert_whose_reply_could_not_be_written_comes_with_the_next() {
    let scratch = workshop(&[GENERATED, NO_LOG]);
    let session = Agent::new(&scratch).session;
    session.shell("python3 script.py");
    sh(&scratch, "echo mine > gen/a.ts; echo 'console.log(1)' > src/a.ts");
    let call = json!({ "tool_name": "Bash", "tool_input": { "command": "python3 script.py" }, "tool_response": {} });
    send_with_closed_output(&session, "PostToolUse", call);
    let said = session.answered();
    assert!(said.has("gen/a.ts, which the rule generated guards") && said.has("src/a.ts:1"));
    assert!(!session.answered().has("inforce found"));
}

#[test]
fn a_question_that_could_not_be_written_has_allowed_nothing() {
    let scratch = workshop(&[("generated", "paths: [gen/**]\nwrite: ask")]);
    let session = Agent::new(&scratch).session;
    session.read("gen/a.ts");
    session.answered();
    send_with_closed_output(
        &session,
        "PreToolUse",
        json!({ "tool_name": "Bash", "tool_input": { "command": "rm gen/a.ts" } }),
    );
    sh(&scratch, "rm gen/a.ts");
    assert!(session.ran("rm gen/a.ts", true).has("gen/a.ts, which the rule generated guards"));
}

#[test]
fn what_changes_through_a_shell_that_codex_keeps_open_is_told_at_the_next_event() {
    let scratch = workshop(&[GENERATED]);
    let session = Session::new(&scratch, "codex");
    session.start();
    session.shell("bash");
    scratch.write("gen/a.ts", "typed into the shell\n");
    assert!(session.shell("ls").has("gen/a.ts, which the rule generated guards"));

    // What a person does between two turns is not the shell's work.
    session.stop();
    scratch.write("gen/b.ts", "by a person\n");
    session.prompt("Go on.");
    assert!(!session.shell("ls").has("gen/b.ts"));
    scratch.write("gen/c.ts", "typed into the shell\n");
    assert!(session.stop()["systemMessage"].as_str().unwrap().contains("gen/c.ts"));
}

#[test]
fn a_script_that_deletes_and_commits_a_guarded_file_is_told_of_in_a_reftable_repository() {
    let scratch = workshop_after(REFTABLE, &[GENERATED]);
    let response = Agent::new(&scratch).script(|| sh(&scratch, "rm gen/a.ts; git commit -qam Gone"));
    assert!(response.has("gen/a.ts, which the rule generated guards"));
}

#[test]
fn where_nothing_can_be_stored_the_person_is_told_once_that_needs_is_off() {
    let scratch = workshop(&[BEFORE_COMMIT]);
    scratch.write("src/a.ts", "changed\n");
    sh(&scratch, "mkdir -p ~/.local; touch ~/.local/state");
    let session = Session::new(&scratch, "claude");
    let start: Value = serde_json::from_str(&session.raw("SessionStart", json!({ "source": "startup" }))).unwrap();
    assert!(start["systemMessage"].as_str().unwrap().contains("`needs` is off"));
    let second_entry = scratch.feed(&["hook", "claude", "--part", "2"], session.payload("SessionStart", json!({})));
    assert!(!second_entry.exits(0).out.contains("`needs` is off"));
    let commit = session.shell("git commit -am Change");
    assert!(!commit.has("inforce refused") && !commit.has("`needs` is off"));
}

#[test]
fn the_person_is_told_of_a_broken_check_once_in_a_session() {
    let scratch = workshop(&[("broken", "paths: [src/**]\nforbid: 'log('")]);
    let session = Session::new(&scratch, "claude");
    let notices = |event: &str| {
        session
            .raw(event, json!({ "source": "startup", "prompt": "Go." }))
            .matches("\"systemMessage\":\"a check in .inforce/rules/broken.md:3 is broken")
            .count()
    };
    assert_eq!(["SessionStart", "SessionStart", "UserPromptSubmit"].map(notices), [1, 0, 0]);
    scratch.write(".inforce/rules/other.md", "---\nneeds: a && b\n---\nText.\n");
    let said = session.prompt("Go on.");
    assert!(said.has("other.md:2 is broken") && !said.has("broken.md"));
}
