//! These tests cover the tools that a host's table names.

use inforce::testing::effects::Edit;

use super::*;

fn write(edits: Vec<Edit>) -> Call {
    Call::Write { paths: texts(&["/a"]), edits }
}

fn replace(old: &str, new: &str, is_all: bool) -> Edit {
    Edit::Replace { old: old.to_owned(), new: new.to_owned(), is_all }
}

#[test]
fn a_write_tool_gives_the_whole_new_text() {
    for (host, tool, input) in [
        ("claude", "Write", json!({ "file_path": "/a", "content": "new" })),
        ("claude", "Edit", json!({ "file_path": "/a", "old_string": "", "new_string": "new" })),
        ("opencode", "write", json!({ "filePath": "/a", "content": "new" })),
        ("copilot", "create", json!({ "path": "/a", "file_text": "new" })),
        ("copilot", "Write", json!({ "path": "/a", "file_text": "new" })),
        ("copilot", "str_replace_editor", json!({ "command": "create", "path": "/a", "file_text": "new" })),
        ("gemini", "write_file", json!({ "file_path": "/a", "content": "new" })),
        ("qwen", "write_file", json!({ "file_path": "/a", "content": "new" })),
        ("kimi", "Write", json!({ "path": "/a", "content": "new", "mode": "overwrite" })),
        ("cursor", "Write", json!({ "file_path": "/a", "content": "new" })),
    ] {
        assert_eq!(call(host, tool, input), write(vec![Edit::Whole("new".into())]), "{host} {tool}");
    }
    let emptied = call("claude", "Write", json!({ "file_path": "/a", "content": "" }));
    assert_eq!(emptied, write(vec![Edit::Whole(String::new())]));
}

#[test]
fn an_edit_tool_gives_its_replacement_and_whether_it_is_of_all() {
    let usual = json!({ "file_path": "/a", "old_string": "x", "new_string": "" });
    for (host, tool, input, all) in [
        ("claude", "Edit", usual.clone(), Some("replace_all")),
        ("opencode", "edit", json!({ "filePath": "/a", "oldString": "x", "newString": "" }), Some("replaceAll")),
        ("copilot", "edit", json!({ "path": "/a", "old_str": "x", "new_str": "" }), None),
        ("gemini", "replace", usual.clone(), Some("allow_multiple")),
        ("qwen", "edit", usual.clone(), Some("replace_all")),
        ("kimi", "Edit", json!({ "path": "/a", "old_string": "x", "new_string": "" }), Some("replace_all")),
        ("cursor", "StrReplace", usual.clone(), Some("replace_all")),
    ] {
        assert_eq!(call(host, tool, input.clone()), write(vec![replace("x", "", false)]), "{host}");
        if let Some(all) = all {
            let input = merged(input, &json!({ all: true }));
            assert_eq!(call(host, tool, input), write(vec![replace("x", "", true)]), "{host}");
        }
    }
}

#[test]
fn several_replacements_keep_their_order_and_one_that_cannot_be_read_hides_all() {
    let first = json!({ "old_string": "a", "new_string": "b" });
    let second = json!({ "old_string": "b", "new_string": "c", "replace_all": true });
    let edit = |edits: Value| call("claude", "MultiEdit", json!({ "file_path": "/a", "edits": edits }));
    assert_eq!(edit(json!([first, second])), write(vec![replace("a", "b", false), replace("b", "c", true)]));
    assert_eq!(edit(json!([first, { "old_string": "b" }])), write(Vec::new()));
}

#[test]
fn added_text_is_told_from_text_that_takes_the_place_of_something_unknown() {
    let added = write(vec![Edit::Append("new".into())]);
    assert_eq!(call("kimi", "Write", json!({ "path": "/a", "content": "new", "mode": "append" })), added);
    for (host, tool) in [("claude", "NotebookEdit"), ("qwen", "notebook_edit")] {
        let cell =
            |mode: &str| call(host, tool, json!({ "notebook_path": "/a", "new_source": "new", "edit_mode": mode }));
        assert_eq!(cell("insert"), added);
        assert_eq!(cell("replace"), write(Vec::new()));
    }
}

#[test]
fn a_shell_says_where_it_runs_and_whether_in_the_background() {
    for (host, tool, more, folder, in_background) in [
        ("claude", "Bash", json!({ "run_in_background": false }), None, false),
        ("claude", "Bash", json!({ "run_in_background": true }), None, true),
        ("claude", "Monitor", json!({}), None, true),
        ("codex", "Bash", json!({}), None, false),
        ("opencode", "bash", json!({ "workdir": "db" }), Some("db"), false),
        ("copilot", "bash", json!({ "mode": "sync" }), None, false),
        ("copilot", "bash", json!({ "mode": "async" }), None, true),
        ("gemini", "run_shell_command", json!({ "dir_path": "db", "is_background": true }), Some("db"), true),
        ("qwen", "run_shell_command", json!({ "directory": "", "is_background": true }), None, true),
        ("qwen", "monitor", json!({ "directory": "db" }), Some("db"), true),
        ("kimi", "Bash", json!({ "cwd": "db", "run_in_background": true }), Some("db"), true),
        ("cursor", "Shell", json!({ "working_directory": "db" }), Some("db"), false),
    ] {
        let wanted = Call::Shell { command: "ls".into(), folder: folder.map(str::to_owned), in_background };
        assert_eq!(call(host, tool, merged(json!({ "command": "ls" }), &more)), wanted, "{host} {tool}");
    }
}

#[test]
fn every_host_understands_each_name_that_the_released_version_did() {
    let is_read: fn(&Call) -> bool = |call| matches!(call, Call::Read(_));
    let kinds = [
        ("read read_file view list_directory readmediafile notebookread", is_read),
        ("grep grep_search search_file_content rg glob ls list read_many_files", |call| {
            matches!(call, Call::Search { .. })
        }),
        ("apply_patch patch", |call| matches!(call, Call::Patch(_))),
        ("write edit multiedit notebookedit notebook_edit write_file", |call| matches!(call, Call::Write { .. })),
        ("replace create str_replace str_replace_editor strreplace", |call| matches!(call, Call::Write { .. })),
        ("delete", |call| matches!(call, Call::Delete(_))),
        ("bash shell powershell run_shell_command exec_command", |call| matches!(call, Call::Shell { .. })),
    ];
    let input = json!({
        "path": "/a", "file_path": "/a", "filePath": "/a", "notebook_path": "/a", "command": "ls", "patchText": "ls",
    });
    for host in inforce::testing::base::hosts::NAMES {
        for (tools, is_right) in kinds {
            for tool in tools.split(' ') {
                let call = call(host, tool, input.clone());
                assert!(is_right(&call), "{host} {tool}: {call:?}");
            }
        }
    }
}

#[test]
fn a_tool_is_harmless_only_in_the_host_whose_table_says_so() {
    assert_eq!(call("claude", "TodoWrite", json!({ "path": "/a" })), Call::Other);
    assert_eq!(call("codex", "collaborationwait_agent", json!({})), Call::Other);
    assert!(matches!(call("claude", "sql", json!({})), Call::Unknown { .. }));
}

#[test]
fn copilots_arguments_may_be_json_in_a_string_or_a_bare_patch() {
    let before =
        |tool: &str, input: &str| event("copilot", "preToolUse", json!({ "toolName": tool, "toolArgs": input }));
    assert_eq!(before("view", r#"{"path":"/a"}"#).kind, EventKind::Before(Call::Read("/a".into())));
    for tool in ["apply_patch", "Edit"] {
        assert_eq!(before(tool, "*** Begin Patch").kind, EventKind::Before(Call::Patch("*** Begin Patch".into())));
    }
}
