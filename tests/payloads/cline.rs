//! These tests cover what Cline's plugin forwards, and what it is told.

use inforce::testing::delivery::Exit;
use inforce::testing::effects::Edit;

use super::*;

#[test]
fn a_command_is_read_in_each_shape_that_the_host_takes() {
    let shell = Call::Shell { command: "rm 'a b'".into(), folder: None, in_background: false };
    for input in [
        json!({ "commands": ["rm 'a b'"] }),
        json!({ "commands": "rm 'a b'" }),
        json!({ "commands": [{ "command": "rm", "args": ["a b"] }] }),
        json!({ "command": "rm", "args": ["a b"] }),
        json!({ "command": "rm 'a b'" }),
        json!({ "cmd": "rm 'a b'" }),
        json!(["rm 'a b'"]),
        json!("rm 'a b'"),
    ] {
        assert_eq!(call("cline", "run_commands", input.clone()), shell, "{input}");
    }
}

#[test]
fn every_file_of_a_read_counts() {
    assert_eq!(call("cline", "read_files", json!({ "files": [{ "path": "/a" }] })), Call::Read("/a".into()));
    for input in [json!({ "files": [{ "path": "/a" }, { "file_path": "/b" }] }), json!({ "paths": ["/a", "/b"] })] {
        assert_eq!(
            call("cline", "read_files", input),
            Call::Search { paths: texts(&["/a", "/b"]), shows: texts(&["/a", "/b"]) }
        );
    }
}

#[test]
fn the_editor_creates_replaces_and_inserts() {
    for (more, edit) in [
        (json!({}), Edit::Whole("new".into())),
        (json!({ "old_text": "old" }), Edit::Replace { old: "old".into(), new: "new".into(), is_all: false }),
        (json!({ "insert_line": 3 }), Edit::Append("new".into())),
    ] {
        let input = merged(json!({ "path": "/a", "new_text": "new" }), &more);
        assert_eq!(call("cline", "editor", input), Call::Write { paths: texts(&["/a"]), edits: vec![edit] });
    }
}

#[test]
fn a_call_has_succeeded_only_if_each_of_its_commands_has() {
    for (second, exit) in [(true, Exit::Succeeded), (false, Exit::Failed)] {
        let results = json!([{ "success": true, "result": "a" }, { "success": second, "result": "b" }]);
        let fields = json!({ "tool_name": "run_commands", "tool_input": ["one", "two"], "results": results });
        let outcome = event("cline", "after", fields).outcome;
        assert_eq!((outcome.exit, outcome.output.as_str()), (exit, "a\nb"));
    }
}

#[test]
fn only_what_the_host_marks_as_input_was_typed() {
    let typed = |prompt: &str| event("cline", "prompt", json!({ "prompt": prompt })).kind;
    assert_eq!(typed("<user_input mode=\"act\">rule: a > b</user_input>"), EventKind::Prompt("rule: a > b".into()));
    assert_eq!(typed("rule: from a teammate"), EventKind::Prompt(String::new()));
}

#[test]
fn the_rules_of_a_denial_go_beside_it() {
    let hold = Reply::Deny { reason: "Held.".into(), rules: "One.\n\nTwo.".into() };
    let reply: Value = serde_json::from_str(&printed("cline", "before", &hold, None).unwrap()).unwrap();
    assert_eq!(reply, json!({ "deny": "Held.", "text": "One.\n\nTwo." }));
}
