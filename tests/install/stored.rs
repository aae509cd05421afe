//! Later versions must still open what an earlier version installed. Never change these samples.

use super::*;

const INSTALLS: &str = r#"{
  "version": 1,
  "files": {
    "HOME/.claude/settings.json": { "kept": ["hooks/SessionStart"] },
    "HOME/.kimi-code/config.toml": { "blank": "" },
    "HOME/.cursor/hooks.json": { "folder": "HOME/.cursor" }
  },
  "folder": "HOME/.local/state"
}"#;
const CLAUDE: &str = r#"{"hooks": {"SessionStart": [
  {"hooks": [
    {"type": "command", "command": "/opt/inforce hook claude SessionStart 2>/dev/null || true", "timeout": 20},
    {"type": "command", "command": "/opt/inforce hook claude SessionStart --part 2 2>/dev/null || true", "timeout": 20}
  ]}
]}}"#;
const KIMI: &str = r#"[[hooks]]
event = "PreToolUse"
command = "\"C:/bin/inforce.exe\" hook kimi PreToolUse 2>NUL || exit /b 0"
timeout = 20
"#;
const CURSOR: &str = r#"{"version": 1, "hooks": {"preToolUse": [
  {"command": "try { & 'C:/bin/inforce.exe' hook cursor preToolUse 2>$null } catch {}; exit 0", "timeout": 20}
]}}"#;
const STORE: &str = "~/.local/state/inforce/installs.json";

#[test]
fn an_install_of_the_first_version_is_undone() {
    let scratch = Scratch::with(&[(TARGETS[0].hooks, CLAUDE), (TARGETS[12].hooks, KIMI), (TARGETS[13].hooks, CURSOR)]);
    scratch.write(STORE, INSTALLS.replace("HOME", &slashed(&scratch.home)));
    scratch.run(&["uninstall"]).exits(0);
    assert_eq!(scratch.read(TARGETS[0].hooks), r#"{"hooks": {"SessionStart": []}}"#);
    assert_eq!(scratch.read(TARGETS[12].hooks), "");
    for folder in ["~/.cursor", "~/.local/state"] {
        assert_eq!(support::tree(&scratch.path(folder)), BTreeMap::new());
    }
}

#[test]
fn a_damaged_record_stops_nothing_and_a_later_versions_is_left_alone() {
    let later = r#"{ "version": 99, "files": {} }"#;
    for text in ["{ torn", later] {
        let scratch = Scratch::with(&[(STORE, text), (TARGETS[0].hooks, "{}")]);
        TARGETS[0].run(&scratch, &["install"]);
        assert_eq!(scratch.read(STORE) == text, text == later);
    }
}
