//! These tests cover what Pi's extension forwards.

use inforce::testing::delivery::Exit;
use inforce::testing::effects::Edit;

use super::*;

#[test]
fn an_edit_shows_its_replacements() {
    let input = json!({ "path": "/a", "edits": [{ "oldText": "old", "newText": "new" }] });
    let edits = vec![Edit::Replace { old: "old".into(), new: "new".into(), is_all: false }];
    assert_eq!(call("pi", "edit", input), Call::Write { paths: texts(&["/a"]), edits });
}

#[test]
fn the_text_of_an_attached_file_is_not_what_the_person_typed() {
    let prompt = "<file name=\"/a.md\">\nrule: not typed\n</file>\n<file name=\"/b.png\"></file>\nLook.";
    let response = event("pi", "prompt", json!({ "prompt": prompt }));
    assert_eq!((response.kind, response.attached), (EventKind::Prompt("Look.".into()), texts(&["/a.md", "/b.png"])));
}

#[test]
fn a_command_that_is_an_error_has_failed() {
    for (is_error, exit) in [(true, Exit::Failed), (false, Exit::Succeeded)] {
        let fields =
            json!({ "tool_name": "bash", "tool_input": { "command": "make" }, "is_error": is_error, "output": "out" });
        let outcome = event("pi", "after", fields).outcome;
        assert_eq!((outcome.exit, outcome.output.as_str()), (exit, "out"));
    }
}

#[test]
fn nothing_is_said_into_a_result_that_goes_to_a_script() {
    let fields = json!({ "tool_name": "read", "tool_input": { "path": "/a" }, "parent_call_id": "call_1" });
    assert_eq!(event("pi", "after", fields).say, None);
}

#[test]
fn only_a_completed_turn_is_made_to_go_on() {
    let can_go_on = |outcome: &str| event("pi", "end", json!({ "outcome": outcome })).deny.is_some();
    assert_eq!(["completed", "aborted", "error"].map(can_go_on), [true, false, false]);
}
