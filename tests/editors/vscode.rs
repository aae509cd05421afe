//! These tests cover VS Code, which runs the entries of Copilot CLI and of Claude Code.

use inforce::testing::effects::{Call, Edit, Use, patch};
use inforce::testing::hosts::{self, Payload};
use serde_json::{Value, json};

use crate::support::Scratch;
use crate::{ALWAYS, CLIENT, GUARD, is_refused, specific};

const TRANSCRIPT: &str = "/data/Code/User/workspaceStorage/1f/GitHub.copilot-chat/transcripts/s1.jsonl";

fn base(scratch: &Scratch, event: &str) -> Value {
    json!({ "timestamp": "2026-02-09T10:30:00.000Z", "hook_event_name": event, "session_id": "s1", "transcript_path": TRANSCRIPT, "cwd": scratch.root })
}

fn send(scratch: &Scratch, entry: &str, event: &str, fields: Value) -> Value {
    crate::send(scratch, &[entry], base(scratch, event), &fields)
}

fn start(scratch: &Scratch, entry: &str) -> String {
    let reply = send(scratch, entry, "SessionStart", json!({ "source": "new" }));
    specific(&reply, "additionalContext").to_owned()
}

fn read(scratch: &Scratch, path: &str) -> String {
    let call = json!({ "tool_name": "read_file", "tool_input": { "filePath": scratch.path(path) } });
    specific(&send(scratch, "copilot", "PreToolUse", call), "additionalContext").to_owned()
}

#[test]
fn a_start_brings_once_what_it_does_not_load_through_either_entry() {
    for [first, second] in [["copilot", "claude"], ["claude", "copilot"]] {
        let own = [("AGENTS.md", "AGENTSWORD\n"), (".github/copilot-instructions.md", "OWNWORD\n")];
        let scratch = Scratch::with(&[ALWAYS, own[0], own[1], ("GEMINI.md", "GEMINIWORD\n")]);
        let text = start(&scratch, first);
        assert!(text.contains("ALWAYSWORD") && text.contains("GEMINIWORD"), "{text}");
        assert!(!text.contains("AGENTSWORD") && !text.contains("OWNWORD"), "{text}");
        assert_eq!(start(&scratch, second), "");
    }
}

#[test]
fn a_long_path_rule_comes_in_parts_that_it_does_not_put_in_a_file() {
    let paragraphs: Vec<String> = (0..30).map(|at| format!("PART-{at}. {}", "x".repeat(490))).collect();
    let rule = format!("---\npaths: [db/**]\n---\n{}\n", paragraphs.join("\n\n"));
    let scratch = Scratch::with(&[(".inforce/rules/db.md", &rule)]);
    let parts = [(); 3].map(|()| read(&scratch, "db/a.sql"));
    for part in &parts {
        assert!(format!("\n<PreToolUse-context>\n{part}\n</PreToolUse-context>").len() <= 8192);
    }
    assert!(paragraphs.iter().all(|paragraph| parts.concat().contains(paragraph)));
}

#[test]
fn a_file_that_the_workspace_turns_off_is_not_credited() {
    let settings = (".vscode/settings.json", "{\n  // Ours.\n  \"chat.useAgentsMdFile\": false,\n}\n");
    assert!(start(&Scratch::with(&[("AGENTS.md", "AGENTSWORD\n"), settings]), "copilot").contains("AGENTSWORD"));
}

#[test]
fn a_reply_names_the_event_as_vs_code_does_even_if_only_our_entry_names_it() {
    let scratch = Scratch::with(&[ALWAYS]);
    let payload = json!({ "timestamp": "2026-02-09T10:30:00.000Z", "hookEventName": "SessionStart", "sessionId": "s1", "cwd": scratch.root });
    let reply = crate::send(&scratch, &["copilot", "sessionStart"], payload, &json!({ "source": "new" }));
    assert_eq!(specific(&reply, "hookEventName"), "SessionStart");
    assert!(specific(&reply, "additionalContext").contains("ALWAYSWORD"));
}

#[test]
fn each_writing_tool_meets_a_guard_and_only_on_its_paths() {
    let scratch = Scratch::with(&[GUARD, CLIENT, ("src/free.ts", "old\n")]);
    for (path, is_guarded) in [(CLIENT.0, true), ("src/free.ts", false)] {
        let file = scratch.path(path);
        let replacement = json!({ "filePath": file, "oldString": "old", "newString": "new" });
        let other = json!({ "filePath": scratch.path("b.ts"), "oldString": "", "newString": "new" });
        let patch = format!("*** Begin Patch\n*** Update File: {path}\n@@\n-old\n+new\n*** End Patch");
        for (tool, input) in [
            ("create_file", json!({ "filePath": file, "content": "new" })),
            ("replace_string_in_file", replacement.clone()),
            ("multi_replace_string_in_file", json!({ "replacements": [other, replacement] })),
            ("insert_edit_into_file", json!({ "filePath": file, "code": "new" })),
            ("edit_notebook_file", json!({ "filePath": file, "editType": "delete" })),
            ("apply_patch", json!({ "input": patch })),
            ("run_in_terminal", json!({ "command": format!("echo new > {path}"), "isBackground": false })),
        ] {
            for entry in ["copilot", "claude"] {
                let reply = send(&scratch, entry, "PreToolUse", json!({ "tool_name": tool, "tool_input": input }));
                assert_eq!(is_refused(&reply), is_guarded, "{tool} on {path} through {entry}: {reply}");
            }
        }
    }
}

#[test]
fn several_replacements_keep_each_text_with_its_file() {
    let scratch = Scratch::new();
    let mut json = base(&scratch, "PreToolUse");
    json["tool_name"] = "multi_replace_string_in_file".into();
    json["tool_input"]["replacements"] = json!([
        { "filePath": "a", "oldString": "one\n\ntwo", "newString": "" },
        { "filePath": "b", "oldString": "x", "newString": "*** Delete File: c\n" },
    ]);
    let payload = Payload { json: &json, hint: None, user: &inforce::testing::base::User::current() };
    let event =
        hosts::caller(hosts::named("claude").unwrap(), &json, &inforce::testing::base::User::with(Default::default()))
            .event(&payload)
            .unwrap();
    let Some(Call::Patch(text)) = event.call() else { panic!("{event:?}") };
    let edit = |path: &str, old: &str, new: &str| {
        Use::Edit(scratch.path(path), Edit::Replace { old: old.to_owned(), new: new.to_owned(), is_all: false })
    };
    assert_eq!(patch::uses(text, &scratch.root), [edit("a", "one\n\ntwo", ""), edit("b", "x", "*** Delete File: c\n")]);
}

#[test]
fn a_path_rule_reaches_each_agent_once_and_returns_after_a_compaction() {
    let rule = (".github/instructions/api.instructions.md", "---\napplyTo: api/**\n---\nAPIWORD\n");
    let scratch = Scratch::with(&[ALWAYS, rule, ("api/a.ts", "")]);
    start(&scratch, "copilot");
    let agent = json!({ "agent_id": "a1", "agent_type": "Plan" });
    let reply = send(&scratch, "copilot", "SubagentStart", agent.clone());
    assert!(specific(&reply, "additionalContext").contains("ALWAYSWORD"));
    assert!(read(&scratch, "api/a.ts").contains("APIWORD"));
    send(&scratch, "copilot", "SubagentStop", agent);

    assert!(read(&scratch, "api/a.ts").contains("APIWORD"));
    assert_eq!(read(&scratch, "api/a.ts"), "");

    send(&scratch, "copilot", "PreCompact", json!({ "trigger": "auto" }));
    assert_eq!(send(&scratch, "copilot", "UserPromptSubmit", json!({ "prompt": "Go on." })), Value::Null);
    let text = read(&scratch, "api/a.ts");
    assert!(text.contains("ALWAYSWORD") && text.contains("APIWORD"), "{text}");
}

#[test]
fn a_turn_goes_on_by_a_reply_inside_hook_specific_output() {
    let json = base(&Scratch::new(), "Stop");
    let payload = Payload { json: &json, hint: Some("agentStop"), user: &inforce::testing::base::User::current() };
    let host =
        hosts::caller(hosts::named("copilot").unwrap(), &json, &inforce::testing::base::User::with(Default::default()));
    let printed = host.output(&payload, &inforce::testing::delivery::Reply::GoOn("Test it.".to_owned()), None).unwrap();
    let wanted =
        json!({ "hookSpecificOutput": { "hookEventName": "Stop", "decision": "block", "reason": "Test it." } });
    assert_eq!(serde_json::from_str::<Value>(&printed).unwrap(), wanted);
}
