//! These tests cover tools that no table names, using the names and arguments of well-known MCP servers.

use inforce::testing::effects::Edit;

use super::*;

/// Returns what a tool reads, and what it writes.
#[track_caller]
fn paths(tool: &str, input: Value) -> (Vec<String>, Vec<String>) {
    match call("claude", tool, input) {
        Call::Unknown { reads, writes, .. } => (reads, writes),
        other => panic!("{tool}: {other:?}"),
    }
}

#[test]
fn an_editor_is_understood_under_each_hosts_name_for_it() {
    for (host, tool) in [
        ("claude", "mcp__fs__write_file"),
        ("codex", "mcp__fs__write_file"),
        ("opencode", "fs_write_file"),
        ("copilot", "fs-write_file"),
        ("gemini", "mcp_fs_write_file"),
        ("qwen", "mcp__fs__write_file"),
        ("kimi", "mcp__fs__write_file"),
        ("cursor", "MCP:write_file"),
    ] {
        let wanted = Call::Unknown {
            reads: vec![],
            writes: texts(&["a.ts"]),
            edits: vec![Edit::Whole("new".into())],
            shows_its_reads: false,
        };
        assert_eq!(call(host, tool, json!({ "path": "a.ts", "content": "new" })), wanted, "{host}");
    }
}

#[test]
fn a_path_is_written_where_the_name_or_the_arguments_say_so() {
    for (tool, input) in [
        ("mcp__serena__replace_symbol_body", json!({ "name_path": "A/b", "relative_path": "a.ts", "body": "x" })),
        ("mcp__serena__delete_lines", json!({ "relative_path": "a.ts", "start_line": 1 })),
        ("mcp__ide__find_and_replace", json!({ "filePath": "a.ts" })),
        ("mcp__reader__editFile", json!({ "file": "a.ts" })),
        ("mcp__fs__put", json!({ "path": "a.ts", "content": "x" })),
        ("mcp__fs__write_files", json!({ "files": [{ "path": "a.ts", "content": "x" }] })),
        ("mcp__lsp__apply_edit", json!({ "uri": "file://a.ts" })),
        ("mcp__browser__screenshot", json!({ "url": "https://example.invalid/", "savePath": "a.ts" })),
        ("mcp__ssh__download", json!({ "remotePath": "b.ts", "localPath": "a.ts" })),
    ] {
        assert_eq!(paths(tool, input), (vec![], texts(&["a.ts"])), "{tool}");
    }
    let both = json!({ "source": "a", "destination": "b" });
    assert_eq!(paths("mcp__fs__move_file", both.clone()), (vec![], texts(&["a", "b"])));
    assert_eq!(paths("mcp__fs__copy_file", both), (texts(&["a"]), texts(&["b"])));
    let based = json!({ "pathInProject": "a.ts", "projectPath": "/p" });
    let joined = format!("/p{}a.ts", std::path::MAIN_SEPARATOR);
    assert_eq!(paths("mcp__ide__replace_text_in_file", based), (vec![], vec![joined]));
    assert_eq!(call("claude", "mcp__fs__delete_directory", json!({ "path": "src" })), Call::Delete("src".into()));
}

#[test]
fn a_tool_that_only_reads_writes_nothing() {
    for (tool, input) in [
        ("mcp__edit__read_file", json!({ "path": "a.ts" })),
        ("mcp__fs__read_multiple_files", json!({ "paths": ["a.ts"] })),
        ("mcp__fs__get_edit_history", json!({ "path": "a.ts" })),
        ("mcp__fs__search_files", json!({ "path": "a.ts", "content": "x" })),
        ("mcp__fs__edit_file", json!({ "path": "a.ts", "edits": [], "dryRun": true })),
        ("mcp__serena__find_symbol", json!({ "name_path": "A", "relative_path": "a.ts", "include_body": true })),
        ("mcp__git__git_add", json!({ "files": ["a.ts"] })),
        ("mcp__tracker__create_comment", json!({ "file": "a.ts", "content": "x" })),
        ("mcp__ssh__upload", json!({ "localPath": "a.ts", "remotePath": "b.ts" })),
        ("mcp__build__analyze_bundle", json!({ "output_file": "a.ts" })),
        ("mcp__code__update_index", json!({ "path": "a.ts" })),
        ("Teleport", json!({ "path": "a.ts" })),
    ] {
        assert_eq!(paths(tool, input), (texts(&["a.ts"]), vec![]), "{tool}");
    }
}

#[test]
fn a_url_or_a_path_on_another_machine_is_no_path() {
    for (tool, input) in [
        ("mcp__hub__create_or_update_file", json!({ "owner": "o", "repo": "r", "path": "a.ts", "content": "x" })),
        ("mcp__lab__create_or_update_file", json!({ "project_id": "1", "file_path": "a.ts", "content": "x" })),
        ("mcp__ssh__write_file", json!({ "path": "a.ts", "content": "x" })),
        ("mcp__store__write_object", json!({ "bucket": "b", "path": "a.ts" })),
        ("mcp__fs__write_file", json!({ "path": "https://example.invalid/a.ts" })),
        ("mcp__fs__write_file", json!({ "path": "me@server:a.ts" })),
        ("mcp__fs__write_file", json!({ "path": "" })),
        ("mcp__fs__write_file", json!(["a.ts"])),
        ("mcp__mail__create_draft", json!({ "to": "a.ts" })),
    ] {
        assert_eq!(paths(tool, input), (vec![], vec![]), "{tool}");
    }
}

#[test]
fn new_text_is_given_only_where_the_old_text_is_known_too() {
    let edits = |tool: &str, more: Value| match call("claude", tool, merged(json!({ "path": "a.ts" }), &more)) {
        Call::Unknown { edits, .. } => edits,
        other => panic!("{tool}: {other:?}"),
    };
    let replaced = Edit::Replace { old: "a".into(), new: "b".into(), is_all: false };
    assert_eq!(edits("mcp__fs__edit_file", json!({ "edits": [{ "oldText": "a", "newText": "b" }] })), [replaced]);
    assert_eq!(edits("mcp__s__insert_after_symbol", json!({ "body": "b" })), [Edit::Append("b".into())]);
    assert_eq!(edits("mcp__s__write_file", json!({ "content": "b", "mode": "append" })), [Edit::Append("b".into())]);
    assert_eq!(edits("mcp__s__replace_symbol_body", json!({ "body": "b" })), []);
}
