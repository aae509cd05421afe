//! These tests run `install` and `uninstall` in a scratch home.

#[path = "../support/mod.rs"]
mod support;

mod codex;
mod commands;
mod failures;
mod layouts;
mod lifecycle;
mod managed;
mod obstacles;
mod splicing;
mod stored;
mod upgrade;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use inforce::testing::base::parse;
use serde_json::{Value, json};
use support::{BINARY, Ran, Scratch, slashed};

/// A target says where a host keeps our hooks and our MCP server, in one scope.
#[derive(Debug, Clone, Copy)]
struct Target {
    host: &'static str,
    scope: &'static str,
    hooks: &'static str,
    servers: &'static str,
}

const fn target(host: &'static str, scope: &'static str, hooks: &'static str, servers: &'static str) -> Target {
    Target { host, scope, hooks, servers }
}

const TARGETS: [Target; 20] = [
    target("claude", "user", "~/.claude/settings.json", "~/.claude.json"),
    target("claude", "project", ".claude/settings.json", ".mcp.json"),
    target("codex", "user", "~/.codex/hooks.json", "~/.codex/config.toml"),
    target("codex", "project", ".codex/hooks.json", ".codex/config.toml"),
    target("opencode", "user", "~/.config/opencode/plugins/inforce.js", "~/.config/opencode/opencode.json"),
    target("opencode", "project", ".opencode/plugins/inforce.js", "opencode.json"),
    target("copilot", "user", "~/.copilot/hooks/inforce.json", "~/.copilot/mcp-config.json"),
    target("copilot", "project", ".github/hooks/inforce.json", ".mcp.json"),
    target("gemini", "user", "~/.gemini/settings.json", "~/.gemini/settings.json"),
    target("gemini", "project", ".gemini/settings.json", ".gemini/settings.json"),
    target("qwen", "user", "~/.qwen/settings.json", "~/.qwen/settings.json"),
    target("qwen", "project", ".qwen/settings.json", ".qwen/settings.json"),
    target("kimi", "user", "~/.kimi-code/config.toml", "~/.kimi-code/mcp.json"),
    target("cursor", "user", "~/.cursor/hooks.json", "~/.cursor/mcp.json"),
    target("cursor", "project", ".cursor/hooks.json", ".cursor/mcp.json"),
    target("pi", "user", "~/.pi/agent/extensions/inforce.js", "~/.pi/agent/mcp.json"),
    target("pi", "project", ".pi/extensions/inforce.js", ".pi/mcp.json"),
    // A project's plugin has a test of its own, since Cline reads no servers from a project.
    target("cline", "user", "~/.cline/plugins/inforce.js", "~/.cline/data/settings/cline_mcp_settings.json"),
    target("kilo", "user", "~/.config/kilo/plugins/inforce.js", "~/.config/kilo/kilo.json"),
    target("kilo", "project", ".kilo/plugins/inforce.js", "kilo.json"),
];

impl Target {
    fn is_plugin(self) -> bool {
        self.hooks.ends_with(".js")
    }

    fn run_with(self, scratch: &Scratch, binary: impl AsRef<Path>, words: &[&str]) -> Ran {
        let mut command = scratch.command(binary.as_ref());
        command.args(words).args([self.host, "--scope", self.scope]);
        scratch.finish(command, b"")
    }

    #[track_caller]
    fn run(self, scratch: &Scratch, words: &[&str]) -> Ran {
        self.run_with(scratch, BINARY, words).exits(0)
    }

    /// Installs twice and uninstalls, and returns the hooks' and the servers' files as they were in between.
    #[track_caller]
    fn round_trip(self, scratch: &Scratch) -> [String; 2] {
        let before = everything(scratch);
        self.run(scratch, &["install", "--mcp"]);
        let (installed, texts) = (everything(scratch), [self.hooks, self.servers].map(|file| scratch.read(file)));
        assert!(texts[0].contains("hook") && texts[1].contains("\"mcp\""), "{self:?}: {texts:?}");
        assert!(self.run(scratch, &["install", "--mcp"]).out.contains("already installed"), "{self:?}");
        assert_eq!(everything(scratch), installed, "{self:?}");
        self.run(scratch, &["uninstall"]);
        assert_eq!(everything(scratch), before, "{self:?}");
        texts
    }
}

/// Returns the contents of the home and the repository.
fn everything(scratch: &Scratch) -> BTreeMap<PathBuf, String> {
    support::tree(&scratch.home).into_iter().chain(support::tree(&scratch.root)).collect()
}

/// Copies the binary to another path. Another process does the copying, so that no thread of ours holds it open.
fn binary_in(scratch: &Scratch, folder: &str) -> PathBuf {
    let binary = scratch.top.join(folder).join("inforce");
    fs::create_dir_all(scratch.top.join(folder)).unwrap();
    let mut copy = scratch.command("cp");
    copy.arg(BINARY).arg(&binary);
    scratch.finish(copy, b"").exits(0);
    binary
}

fn settings(scratch: &Scratch, file: &str) -> Value {
    parse::settings(&scratch.path(file))
}

fn edit(scratch: &Scratch, file: &str, old: &str, new: &str) {
    let text = scratch.read(file);
    assert!(text.contains(old), "{text}");
    scratch.write(file, text.replacen(old, new, 1));
}
