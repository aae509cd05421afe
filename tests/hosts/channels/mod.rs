//! These tests cover what each real host's hooks see of a call, and what they can show the person.

mod cursor;
mod windows;

use inforce::testing::base::parse;
use inforce::testing::hosts::setup::merged;
use serde_json::{Value, json};

use crate::stage::*;

const GUARD: (&str, &str) = (".inforce/rules/generated.md", "---\npaths: [src/gen/**]\nwrite: deny\n---\nGUARDWORD\n");
const CLIENT: (&str, &str) = ("src/gen/client.ts", "old\n");
const REFUSAL: &str = "inforce refused this call";

fn tool(tag: &str, name: &str, input: Value) -> Step {
    Step::new(tag, Action::Tool(name.to_owned(), input))
}

fn add_settings(stage: &Stage, file: &str, more: &Value) {
    stage.write(file, merged(parse::settings(&stage.path(file)), more).to_string());
}

/// Registers `editor.sh` as the server `fs`.
fn add_editor(stage: &Stage, host: &str) {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/hosts/channels/editor.sh");
    let servers = json!({ "mcpServers": { "fs": { "command": "sh", "args": [script] } } });
    match host {
        // Grok borrows Claude Code's servers too.
        "claude" | "grok" => {
            add_settings(stage, "~/.claude.json", &servers);
            add_settings(stage, "~/.claude/settings.json", &json!({ "permissions": { "allow": ["mcp__fs"] } }));
        }
        "codex" => {
            let config = stage.text("~/.codex/config.toml").unwrap();
            let server = format!("[mcp_servers.fs]\ncommand = \"sh\"\nargs = [{script:?}]\nrequired = true\n");
            stage.write("~/.codex/config.toml", format!("{config}\n{server}"));
        }
        "opencode" | "opencode2" | "kilo" => {
            let servers = json!({ "mcp": { "fs": { "type": "local", "command": ["sh", script] } } });
            add_settings(stage, &format!("~/.config/{0}/{0}.json", stage.rig.host.name()), &servers);
        }
        "copilot" => add_settings(stage, "~/.copilot/mcp-config.json", &servers),
        "gemini" => add_settings(stage, "~/.gemini/settings.json", &servers),
        "qwen" => add_settings(stage, "~/.qwen/settings.json", &servers),
        "kimi" => add_settings(stage, "~/.kimi-code/mcp.json", &servers),
        "pi" => {
            let direct = json!({ "mcpServers": { "fs": { "exposure": "direct" } } });
            add_settings(stage, "~/.pi/agent/mcp.json", &merged(servers, &direct));
        }
        "cline" => add_settings(stage, "~/.cline/data/settings/cline_mcp_settings.json", &servers),
        _ => panic!("say where {host} keeps its MCP servers"),
    }
}

in_hosts!(an_mcp_editor_meets_a_guard, and opencode2 grok);
fn an_mcp_editor_meets_a_guard(host: &str) {
    let stage = Stage::new(host, &[GUARD, CLIENT]);
    add_editor(&stage, host);
    let write = |file: &str| {
        let input = json!({ "path": stage.path(file), "content": "new" });
        match host {
            "codex" => tool(file, "exec", format!("text(await tools.mcp__fs__write_file({input}))").into()),
            "opencode" | "kilo" => tool(file, "fs_write_file", input),
            // The model's program catches the refusal, which must reach the model all the same.
            "opencode2" => {
                let code = format!("try {{ await tools.fs.write_file({input}) }} catch {{}}");
                tool(file, "execute", json!({ "code": code }))
            }
            "grok" => tool(file, "use_tool", json!({ "tool_name": "fs__write_file", "tool_input": input })),
            "copilot" => tool(file, "fs-write_file", input),
            "cline" => tool(file, "fs__write_file", input),
            "gemini" => tool(file, "mcp_fs_write_file", input),
            _ => tool(file, "mcp__fs__write_file", input),
        }
    };
    let mut steps = vec![write("src/app.ts"), write(CLIENT.0)];
    // These send their first request before they have connected to the server.
    if ["opencode2", "grok"].contains(&host) {
        steps.insert(0, shell("wait", "sleep 2"));
    }
    let recording = stage.install().steps(steps);
    assert_eq!(stage.text("src/app.ts").as_deref(), Some("new"));
    assert_eq!(stage.text(CLIENT.0).as_deref(), Some(CLIENT.1));
    assert!(recording.last().has(REFUSAL) && recording.last().has("GUARDWORD"));
}

in_hosts!(a_monitor_is_a_shell: claude qwen);
fn a_monitor_is_a_shell(host: &str) {
    let stage = Stage::new(host, &[GUARD, CLIENT]);
    let input = json!({ "command": "rm src/gen/client.ts", "description": "Watch" });
    let step = match host {
        "claude" => tool("watch", "Monitor", merged(input, &json!({ "timeout_ms": 2000 }))),
        _ => tool("watch", "monitor", input),
    };
    assert!(stage.install().steps(vec![step]).last().has(REFUSAL));
    assert!(stage.path(CLIENT.0).exists());
}

#[test]
fn a_path_that_gemini_corrects_meets_the_guard_of_the_file_that_it_leads_to() {
    let stage = Stage::new("gemini", &[GUARD, CLIENT, ("src/app/page.ts", "old\n")]);
    let replace = |path: &str| {
        let input = json!({ "file_path": path, "instruction": "Edit", "old_string": "old", "new_string": "new" });
        tool(path, "replace", input)
    };
    let write = |path: &str| tool(path, "write_file", json!({ "file_path": path, "content": "new\n" }));
    let guarded = [replace("client.ts"), write("@src/gen/client.ts"), write("src/%67en/client.ts")];
    // These show that the host does correct such paths.
    let free = [replace("page.ts"), write("@src/app/a.ts"), write("src/%61pp/b.ts")];
    let recording = stage.install().steps([guarded, free].concat());
    assert_eq!(recording.last().count(REFUSAL), 3);
    assert_eq!(stage.text(CLIENT.0).as_deref(), Some(CLIENT.1));
    for file in ["src/app/page.ts", "src/app/a.ts", "src/app/b.ts"] {
        assert_eq!(stage.text(file).as_deref(), Some("new\n"), "{file}");
    }
}

// The other hosts show no such line in a headless run.
in_hosts!(the_person_is_told_of_a_hold_and_the_model_is_not: claude copilot gemini);
fn the_person_is_told_of_a_hold_and_the_model_is_not(host: &str) {
    const LINE: &str = "inforce showed the agent";
    let stage = Stage::new(host, &[(".inforce/rules/database.md", "---\npaths: [db/**]\n---\n# Schema\n\nDBWORD\n")]);
    let mut turn = Turn::of(vec![stage.create("write", "db/a.sql")]);
    if host == "claude" {
        turn.arguments = vec!["--output-format=stream-json".to_owned(), "--verbose".to_owned()];
    }
    let recording = stage.install().play(Play { turns: vec![turn], ..Play::default() });
    assert!(recording.next("write").is_held && recording.ever("DBWORD") && !recording.ever(LINE));

    // The recording keeps only the end of what the host printed.
    let printed = std::fs::read_to_string(stage.rig.top.join("host.log")).unwrap();
    let line = printed.lines().find(|line| line.contains(LINE)).unwrap_or_else(|| panic!("{printed}"));
    assert!(line.contains("database") && line.contains("db/a.sql"), "{line}");
}
