//! These tests cover `--scope managed` in a tree under `--root`. The real hosts' tests cover a machine's own folders.

use super::*;

const PROGRAM: &str = if cfg!(windows) { "C:/Tools/inforce.exe" } else { "/usr/local/bin/inforce" };
const REQUIREMENTS: &str = "tree/etc/codex/requirements.toml";
const GEMINI: &str = "tree/etc/gemini-cli/settings.json";
const QWEN: &str = "tree/etc/qwen-code/settings.json";

fn install(scratch: &Scratch, more: &[&str]) -> Ran {
    scratch.run(
        &[&["install", "--scope", "managed", "--root", "tree", "--os", "linux", "--program", PROGRAM], more].concat(),
    )
}

fn uninstall(scratch: &Scratch, more: &[&str]) -> Ran {
    scratch.run(&[&["uninstall", "--scope", "managed", "--root", "tree", "--os", "linux"], more].concat()).exits(0)
}

fn files_in_tree(scratch: &Scratch) -> Vec<String> {
    let top = scratch.path("tree");
    let files = support::tree(&top).into_keys().filter(|path| path.is_file());
    files.map(|file| slashed(file.strip_prefix(&top).unwrap())).collect()
}

/// Installs twice and uninstalls, and returns the settings that a file had in between.
#[track_caller]
fn round_trip(file: &str, text: &str) -> Value {
    let scratch = Scratch::with(&[(file, text)]);
    let before = everything(&scratch);
    install(&scratch, &[]).exits(0);
    let (installed, between) = (everything(&scratch), settings(&scratch, file));
    assert!(install(&scratch, &["--json"]).json()["hosts"].as_array().unwrap().iter().all(|it| it["changed"] == false));
    assert_eq!(everything(&scratch), installed, "{text}");
    uninstall(&scratch, &[]);
    assert_eq!(everything(&scratch), before, "{text}");
    between
}

#[test]
#[cfg_attr(windows, ignore = "writes the files for Linux")]
fn every_host_with_such_a_file_is_covered_and_the_others_are_named() {
    let scratch = Scratch::new();
    let ran = install(&scratch, &[]).exits(0);
    assert_eq!(
        files_in_tree(&scratch),
        [
            "etc/claude-code/managed-settings.d/inforce.json",
            "etc/codex/requirements.toml",
            "etc/cursor/hooks.json",
            "etc/gemini-cli/settings.json",
            "etc/github-copilot/policy.d/inforce.json",
            "etc/grok/requirements.toml",
            "etc/inforce/installs.json",
            "etc/kilo/inforce/index.js",
            "etc/kilo/kilo.json",
            "etc/opencode/inforce/index.js",
            "etc/opencode/opencode.json",
            "etc/qwen-code/settings.json",
        ]
    );
    for title in ["Kimi Code", "Pi", "Cline CLI", "VS Code"] {
        assert!(ran.out.contains(&format!("{title}: not covered")), "{}", ran.out);
    }
    assert!(!everything(&scratch).values().any(|text| text.contains(&slashed(&scratch.top))));
    assert_eq!(settings(&scratch, "tree/etc/opencode/opencode.json"), json!({ "plugin": ["/etc/opencode/inforce"] }));
    assert_eq!(support::tree(&scratch.home), BTreeMap::new());
    assert_eq!(install(&scratch, &["kimi"]).code, 1);

    // What is printed for a console has the same entries as the file.
    let report = install(&scratch, &["claude", "codex", "--json"]).json();
    let [claude, codex] = [0, 1].map(|at| report["hosts"][at]["paste"]["text"].as_str().unwrap());
    let drop_in = settings(&scratch, "tree/etc/claude-code/managed-settings.d/inforce.json");
    assert_eq!(serde_json::from_str::<Value>(claude).unwrap(), drop_in);
    assert_eq!(codex, scratch.read(REQUIREMENTS));
    assert!(ran.out.contains(claude) && ran.out.contains(codex));
}

#[test]
#[cfg_attr(windows, ignore = "writes the files for Linux")]
fn codex_is_pinned_and_restored_however_its_requirements_are_written() {
    let texts = [
        "",
        "# Ours\nallow_managed_hooks_only = true",
        "[features]\n",
        "[features] # ours\nundo = false\n\n[other]\na = 1\n",
        "\u{feff}[features]\r\nundo = false\r\n",
        "[features]\nhooks = true\n",
        "features.undo = false\n",
        "a = 1\nfeatures.undo = false",
        "features = {}\n",
        "features = { undo = false }\n",
        "[features.deep]\na = 1\n",
        "[hooks]\nmanaged_dir = '/opt/hooks'\n\n[[hooks.PreToolUse]]\n[[hooks.PreToolUse.hooks]]\ntype = 'command'\ncommand = 'audit'\n",
        "[hooks]\nPreToolUse = [{ hooks = [{ type = 'command', command = 'audit' }] }]\n",
    ];
    for text in texts {
        let between = round_trip(REQUIREMENTS, text);
        assert_eq!(between["features"]["hooks"], true, "{text}");
        assert_eq!(between["hooks"]["PreToolUse"].as_array().unwrap().len(), 1 + text.matches("audit").count());
    }
    let between = round_trip(REQUIREMENTS, "[feature_requirements]\nundo = false\n");
    assert_eq!((&between["feature_requirements"]["hooks"], &between["features"]), (&json!(true), &Value::Null));
}

#[test]
#[cfg_attr(windows, ignore = "writes the files for Linux")]
fn json_settings_are_pinned_and_restored_and_keep_their_other_policy() {
    let trust = "{\n\t// Ours\n\t\"security\": {\"folderTrust\": {\"enabled\": true}},\n}";
    for text in ["", "{}", trust, r#"{"hooksConfig": {}, "hooks": {}}"#, r#"{"hooksConfig": {"enabled": true}}"#] {
        let between = round_trip(GEMINI, text);
        assert_eq!(between["hooksConfig"], json!({ "enabled": true }), "{text}");
        assert_eq!(between["security"]["folderTrust"]["enabled"] == true, text == trust);
    }
    for text in ["{}\n", "{ \"disableAllHooks\": false }\r\n"] {
        assert_eq!(round_trip(QWEN, text)["disableAllHooks"], false);
    }
    for (key, text) in [("plugin", r#"{"plugin": []}"#), ("plugins", r#"{"plugins": ["audit"]}"#)] {
        assert!(round_trip("tree/etc/opencode/opencode.json", text)[key].to_string().contains("/etc/opencode/inforce"));
    }
}

#[test]
#[cfg_attr(windows, ignore = "writes the files for Linux")]
fn a_policy_that_turns_hooks_off_is_reported_and_not_overridden() {
    let cases = [
        ("claude", "tree/etc/claude-code/managed-settings.d/10.json", r#"{"disableAllHooks": true}"#),
        ("codex", REQUIREMENTS, "[features]\nhooks = false\n"),
        ("codex", "tree/etc/codex/managed_config.toml", "features.codex_hooks = false\n"),
        ("gemini", GEMINI, r#"{"hooksConfig": {"enabled": false}}"#),
        ("gemini", "tree/etc/gemini-cli/system-defaults.json", r#"{"hooksConfig": {"enabled": false}}"#),
        ("qwen", QWEN, r#"{"disableAllHooks": true}"#),
    ];
    for (host, file, text) in cases {
        let scratch = Scratch::with(&[(file, text)]);
        let ran = install(&scratch, &[host]).exits(0);
        assert!(ran.err.contains("turns managed hooks off too") && ran.err.contains(file), "{ran:?}");
        assert_ne!(settings(&scratch, REQUIREMENTS)["features"]["hooks"], true);
        assert_ne!(settings(&scratch, GEMINI)["hooksConfig"]["enabled"], true);
        assert_ne!(settings(&scratch, QWEN)["disableAllHooks"], false);
        round_trip(file, text);
    }
}

#[test]
#[cfg_attr(windows, ignore = "writes the files for Linux")]
fn hosts_can_come_and_go_one_by_one_and_later_edits_are_kept() {
    let scratch = Scratch::new();
    fs::create_dir_all(scratch.path("tree/etc/gemini-cli")).unwrap();
    install(&scratch, &["gemini", "codex"]).exits(0);
    install(&scratch, &["claude"]).exits(0);
    let moved =
        ["install", "codex", "--scope", "managed", "--root", "tree", "--os", "linux", "--program", "/opt/inforce"];
    scratch.run(&moved).exits(0);
    assert!(scratch.read(REQUIREMENTS).contains("/opt/inforce") && !scratch.read(REQUIREMENTS).contains(PROGRAM));
    edit(&scratch, REQUIREMENTS, "hooks = true\n", "hooks = true\nundo = false\n");
    for host in ["claude", "gemini", "codex"] {
        uninstall(&scratch, &[host]);
    }
    assert_eq!(scratch.read(REQUIREMENTS), "[features]\nundo = false\n");
    let left: Vec<_> = support::tree(&scratch.path("tree/etc")).into_keys().collect();
    assert_eq!(left, ["tree/etc/codex", REQUIREMENTS, "tree/etc/gemini-cli"].map(|name| scratch.path(name)));
    assert!(uninstall(&scratch, &[]).out.contains("not installed in this scope"));
}

#[test]
#[cfg_attr(windows, ignore = "writes the files for Linux")]
fn a_dry_run_or_any_failure_changes_nothing() {
    let scratch = Scratch::new();
    assert!(install(&scratch, &["--dry-run"]).exits(0).out.contains("+hooks = true"));
    assert!(!scratch.path("tree").exists());

    // The first two fail while the changes are planned, and the last while they are made.
    for (file, text) in [(QWEN, "{ broken"), ("tree/etc/kilo/inforce/index.js", "theirs"), ("tree/etc/grok", "a file")]
    {
        let scratch = Scratch::with(&[(GEMINI, "{}"), (file, text)]);
        let before = everything(&scratch);
        let ran = install(&scratch, &[]).exits(2);
        assert!(ran.err.contains("nothing was changed") && ran.err.contains(file), "{ran:?}");
        assert_eq!(everything(&scratch), before);
    }
}

#[test]
#[cfg_attr(windows, ignore = "makes a link")]
fn a_link_that_leads_out_of_the_tree_is_not_followed() {
    let scratch = Scratch::with(&[("outside/settings.json", "{}")]);
    scratch.link("tree/etc/gemini-cli", scratch.path("outside"));
    let before = everything(&scratch);
    assert!(install(&scratch, &[]).exits(2).err.contains("a link leads out of the tree"));
    assert_eq!(everything(&scratch), before);
}

#[test]
fn a_tree_for_windows_has_its_folders_and_its_shell() {
    let scratch = Scratch::new();
    let target = ["--scope", "managed", "--root", "tree", "--os", "windows"];
    let ran = scratch.run(&[&["install", "--program", r"C:\Program Files\inforce\inforce.exe"], &target[..]].concat());
    assert!(ran.exits(0).out.contains("Grok: not covered"));
    let drop_in = settings(&scratch, "tree/Program Files/ClaudeCode/managed-settings.d/inforce.json");
    let handler = &drop_in["hooks"]["PreToolUse"][0]["hooks"][0];
    assert!(handler["command"].as_str().unwrap().starts_with("& 'C:/Program Files/inforce/inforce.exe' hook"));
    assert_eq!(settings(&scratch, "tree/ProgramData/kilo/kilo.json")["plugin"][0], "C:/ProgramData/kilo/inforce");
    scratch.run(&[&["uninstall"], &target[..]].concat()).exits(0);
    assert_eq!(support::tree(&scratch.path("tree")), BTreeMap::new());
}

#[test]
#[cfg_attr(windows, ignore = "names Unix paths")]
fn options_that_cannot_work_are_refused() {
    let scratch = Scratch::new();
    let cases = [
        ("--root tree", "add `--scope managed`"),
        ("--program /bin/inforce", "add `--scope managed`"),
        ("--scope managed --root tree --mcp", "leave out `--mcp`"),
        ("--scope managed --root tree --os windows", "--program"),
        ("--scope managed --root tree --program bin/inforce", "not an absolute path"),
        ("--scope managed --root tree --program /bin/rules", "no `inforce` in its file name"),
        ("--scope managed --root tree --program /bin/inforce.exe", "`.exe`"),
    ];
    for (options, words) in cases {
        let ran = scratch.run(&[vec!["install"], options.split(' ').collect()].concat()).exits(2);
        assert!(ran.err.contains(words), "{ran:?}");
    }
    assert_eq!(everything(&scratch), BTreeMap::new());
}

#[test]
#[cfg(unix)]
fn all_can_read_what_is_written_whatever_the_umask_and_a_closed_or_open_program_gets_a_warning() {
    use std::os::unix::fs::PermissionsExt;
    for (umask, mode, warning) in
        [("077", 0o700, "cannot run the program"), ("000", 0o777, "could replace the program")]
    {
        let scratch = Scratch::new();
        let binary = binary_in(&scratch, "repo/tree/opt");
        fs::set_permissions(scratch.path("tree/opt"), fs::Permissions::from_mode(mode)).unwrap();
        let mut command = scratch.command("sh");
        command.args(["-c", &format!("umask {umask}; \"$0\" install --scope managed --root tree --json")]).arg(binary);
        let report = scratch.finish(command, b"").exits(0).json();
        assert_eq!(report["program"], "/opt/inforce");
        assert!(report["warnings"].to_string().contains(warning), "{report}");
        for path in
            support::tree(&scratch.path("tree")).keys().filter(|path| !path.starts_with(scratch.path("tree/opt")))
        {
            let mode = path.metadata().unwrap().permissions().mode() & 0o777;
            assert_eq!(mode, if path.is_dir() { 0o755 } else { 0o644 }, "{path:?}");
        }
    }
}
