//! A host that has both the administrator's entries and the user's shows each call to both.

use serde_json::json;

use crate::support::{BINARY, Scratch};

const GUARD: (&str, &str) = (".inforce/rules/gen.md", "---\npaths: [gen/**]\nwrite: deny\n---\nGenerated.\n");

#[test]
#[cfg_attr(windows, ignore = "makes a link")]
fn one_entry_refuses_a_call_once_and_an_equal_call_at_the_same_time_is_refused_too() {
    let scratch = Scratch::with(&[GUARD]);
    scratch.link("~/inforce", BINARY);
    let is_refused = |program: &std::path::Path, time: &str| {
        let payload = json!({
            "hook_event_name": "BeforeTool", "session_id": "one", "cwd": scratch.root, "timestamp": time,
            "tool_name": "write_file", "tool_input": { "file_path": scratch.path("gen/a.txt"), "content": "New." },
        });
        let mut command = scratch.command(program);
        command.args(["hook", "gemini"]);
        scratch.finish(command, payload.to_string().as_bytes()).out.contains("inforce refused this call")
    };
    let (first, second) = (BINARY.as_ref(), &scratch.path("~/inforce"));
    assert_eq!([is_refused(first, "1"), is_refused(second, "1"), is_refused(first, "1")], [true, false, true]);
    assert!(is_refused(second, "2"));
    assert_eq!(scratch.run(&["receipts", "--json"]).json()["sessions"][0]["refusals"], 2);
}
