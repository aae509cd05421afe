//! These tests run the hosts' file tools against `write: deny`.

use super::Verdict::{Passes, Refused};
use super::*;

#[test]
fn every_host_refuses_a_guarded_write_and_passes_another() {
    let project = Guarded::new("deny");
    for host in HOSTS {
        assert_eq!(project.write_with(host, SHIPPED), Refused, "{host}");
        assert_eq!(project.write_with(host, "db/migrations/new/003.sql"), Refused, "{host}");
        assert_eq!(project.write_with(host, "src/a.ts"), Passes, "{host}");
    }
}

#[test]
fn a_refusal_names_the_path_and_gives_the_rule() {
    let reply = Guarded::new("deny").reply("claude", "Write", json!({ "file_path": SHIPPED }));
    let reply: Value = serde_json::from_str(&reply).unwrap();
    let reason = reply["hookSpecificOutput"]["permissionDecisionReason"].as_str().unwrap();
    assert!(reason.starts_with("inforce refused this call: a rule guards db/migrations/001.sql."), "{reason}");
    assert!(reason.contains(RULE), "{reason}");
}

#[test]
fn a_retry_is_refused_again() {
    let project = Guarded::new("deny");
    project.run(&["switch", "on", "hold"]).exits(0);
    let (_, payload) = project.payload("claude", "Write", json!({ "file_path": SHIPPED }));
    for _ in 0..5 {
        assert_eq!(verdict(&project.feed(&["hook", "claude"], payload.to_string()).out), Refused);
    }
}

#[test]
fn each_edit_delete_and_shell_tool_is_refused() {
    let project = Guarded::new("deny");
    let update = patch(&format!("*** Update File: {SHIPPED}\n@@\n-a\n+b"));
    let remove = format!("rm {SHIPPED}");
    for (host, tool, input) in [
        ("claude", "Edit", json!({ "file_path": SHIPPED, "old_string": "a", "new_string": "b" })),
        ("claude", "NotebookEdit", json!({ "notebook_path": "db/migrations/a.ipynb" })),
        ("codex", "Bash", json!({ "command": remove })),
        ("opencode", "edit", json!({ "filePath": SHIPPED })),
        ("opencode", "apply_patch", json!({ "patchText": update })),
        ("opencode", "bash", json!({ "command": "rm 001.sql", "workdir": "db/migrations" })),
        ("copilot", "edit", json!({ "path": SHIPPED, "old_str": "a", "new_str": "b" })),
        ("copilot", "apply_patch", json!(update)),
        ("copilot", "bash", json!({ "command": remove })),
        ("gemini", "replace", json!({ "file_path": SHIPPED })),
        ("gemini", "run_shell_command", json!({ "command": "rm -r migrations", "dir_path": "db" })),
        ("qwen", "edit", json!({ "file_path": SHIPPED })),
        ("qwen", "run_shell_command", json!({ "command": remove })),
        ("kimi", "Edit", json!({ "path": SHIPPED })),
        ("kimi", "Bash", json!({ "command": remove })),
        ("pi", "edit", json!({ "path": SHIPPED, "edits": [{ "oldText": "a", "newText": "b" }] })),
        ("pi", "bash", json!({ "command": remove })),
        ("cline", "editor", json!({ "path": SHIPPED, "old_text": "a", "new_text": "b" })),
        ("cline", "apply_patch", json!({ "input": update })),
        ("cline", "run_commands", json!({ "commands": ["ls", remove] })),
        ("cursor", "Delete", json!({ "file_path": SHIPPED })),
        ("cursor", "Delete", json!({ "file_path": "db" })),
        ("cursor", "Shell", json!({ "command": remove })),
    ] {
        assert_eq!(project.call(host, tool, input), Refused, "{host} {tool}");
    }
}

#[test]
fn one_guarded_file_refuses_a_patch_of_many() {
    let project = Guarded::new("deny");
    let others: String = (0..2500).map(|number| format!("*** Add File: src/{number}.ts\n+x\n")).collect();
    for (last, wanted) in [
        ("*** Update File: db/migrations/001.sql", Refused),
        ("*** Delete File: db/migrations/001.sql\r", Refused),
        ("*** Update File: src/a.ts\n*** Move to: db/migrations/a.ts", Refused),
        ("*** Update File: db/migrations/001.sql\n*** Move to: src/001.sql", Refused),
        ("*** Add File: notes.md\n+*** Delete File: db/migrations/001.sql", Passes),
    ] {
        let input = json!({ "command": patch(&format!("{others}{last}")) });
        assert_eq!(project.call("codex", "apply_patch", input), wanted, "{last}");
    }
}

#[test]
fn a_subagent_is_refused_too() {
    let project = Guarded::new("deny");
    for host in ["claude", "codex", "opencode", "qwen"] {
        let (event, mut payload) = project.payload(host, "Bash", json!({ "command": format!("rm {SHIPPED}") }));
        (payload["agent_id"], payload["agent_type"]) = ("agent-1".into(), "general-purpose".into());
        assert_eq!(verdict(&project.feed(&["hook", host, event], payload.to_string()).out), Refused, "{host}");
    }
}

#[test]
#[cfg_attr(windows, ignore = "makes a link")]
fn another_way_to_the_same_file_is_refused() {
    let project = Guarded::new("deny");
    project.link("src/link.sql", "../db/migrations/001.sql");
    project.link("src/dangling.sql", "../db/migrations/009.sql");
    project.link("src/folder", "../db/migrations");
    project.link("~/checkout", &project.root);
    project.link("db/migrations/out.sql", "../../src/a.ts");
    for path in [
        "src/../db/migrations/001.sql",
        "missing/../db/./migrations//001.sql",
        "../repo/db/migrations/001.sql",
        project.path(SHIPPED).to_str().unwrap(),
        "src/link.sql",
        "src/dangling.sql",
        "src/folder/new.sql",
        "src/folder/../migrations/001.sql",
        "~/checkout/db/migrations/001.sql",
        "db/migrations/out.sql",
    ] {
        assert_eq!(project.write_with("claude", path), Refused, "{path}");
        project.expect_of_lines(Refused, &[&format!("echo x > {path}")]);
    }
    project.expect_of_lines(Refused, &["rm -r src/folder/", "rm db/migrations/out.sql"]);
    project.expect_of_lines(
        Passes,
        &["rm src/link.sql", "mv src/link.sql src/other.sql", "rm src/folder", "rm ~/checkout"],
    );
}

#[test]
fn reads_and_paths_that_only_look_alike_pass() {
    let project = Guarded::new("deny");
    assert_eq!(project.call("claude", "Read", json!({ "file_path": SHIPPED })), Passes);
    assert_eq!(project.call("claude", "Grep", json!({ "pattern": "a", "path": "db/migrations" })), Passes);
    assert_eq!(project.call("claude", "Write", json!({ "file_path": "a.md", "content": SHIPPED })), Passes);
    for path in [
        "db/migrations.md",
        "db/migrations2/a.sql",
        "src/db/migrations/a.sql",
        "db/migrations/../a.sql",
        "../db/migrations/a.sql",
    ] {
        assert_eq!(project.write_with("claude", path), Passes, "{path}");
    }
}

#[test]
fn a_nested_guard_stops_the_removal_of_a_folder_above_it() {
    let project = Guarded::new("deny");
    project.write("packages/api/.inforce/rules/schema.md", guard("schema.sql", "deny"));
    project.write("packages/api/schema.sql", "");
    project.expect_of_lines(Refused, &["rm packages/api/schema.sql", "rm -rf packages", "mv packages old"]);
}

#[test]
fn a_guard_that_is_switched_off_or_only_proposed_refuses_nothing() {
    let project = Guarded::new("deny");
    project.write(".inforce/rules/later.md", guard("src/**", "deny\nstatus: proposed"));
    assert_eq!(project.write_with("claude", "src/a.ts"), Passes);
    project.run(&["switch", "off", "guards"]).exits(0);
    assert_eq!(project.write_with("claude", SHIPPED), Passes);
}

#[cfg(windows)]
#[test]
fn each_way_to_spell_a_path_on_windows_is_refused() {
    let project = Guarded::new("deny");
    let slashed = support::slashed(project.path(SHIPPED));
    let (drive, rest) = slashed.split_once(':').unwrap();
    for path in [slashed.replace('/', "\\"), slashed.to_lowercase(), slashed.to_uppercase(), SHIPPED.replace('/', "\\")]
    {
        assert_eq!(project.write_with("claude", &path), Refused, "{path}");
    }
    let in_git_bash = format!("/{}{rest}", drive.to_lowercase());
    let folder = in_git_bash.trim_end_matches(SHIPPED);
    project.expect_of_lines(Refused, &[&format!("rm '{in_git_bash}'"), &format!("cd '{folder}' && rm {SHIPPED}")]);
}
