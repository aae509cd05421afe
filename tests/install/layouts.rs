//! Other people's settings survive, however they are laid out.

use inforce::testing::hosts::program::Program;
use inforce::testing::hosts::setup::{Level, Setup};
use inforce::testing::hosts::{self, Place};
use inforce::testing::repo::Project;

use super::*;

const THEIRS: &str = r#"{
  "zeta": [1, 2.50, "\u00e9 é"],
  "hooks": {
    "PreToolUse": [
      { "matcher": "Bash", "hooks": [{ "type": "command", "command": "inforce hook claude | tee log" }] }
    ],
    "SessionStart": [],
    "sessionStart": [ ],
    "preToolUse": [{ "command": "lint" }]
  },
  "mcpServers": {},
  "mcp": { "other": { "command": "other" } },
  "alpha": null
}
"#;

fn plain_layouts() -> Vec<String> {
    let small =
        ["", "\n", "\u{feff}", "{}", "{ }\n", "{\n}\n", r#"{"hooks":{}}"#, r#"{"version": 1}"#, r#"{"a":1,"a":2}"#];
    let laid_out = [
        THEIRS.to_owned(),
        THEIRS.replace("  ", "\t"),
        THEIRS.replace("  ", "    ").trim_end().to_owned(),
        format!("\u{feff}{}", THEIRS.replace('\n', "\r\n")),
        THEIRS.replace('\n', "").replace("  ", ""),
    ];
    small.map(str::to_owned).into_iter().chain(laid_out).collect()
}

fn commented_layouts() -> Vec<String> {
    vec![
        "// Nothing yet".to_owned(),
        "{ // Nothing yet\n}\n".to_owned(),
        "/* a */ { \"hooks\": { /* b */ }, /* c */ } // d".to_owned(),
        THEIRS.replace("null", "null, // last").replace("}] }\n", "}] }, /* , */\n").replace("}]\n", "}] // ]\n"),
    ]
}

const TOML_LAYOUTS: [&str; 7] = [
    "",
    "\n",
    "# Nothing yet",
    "model = 'a' # mine\n\n\n[tui]\n  theme = \"\"\"\ndark\n\"\"\"\n\n# The end\n",
    "\u{feff}model = \"a\"\r\n[tui]\r\nb = 1\r\n",
    "[tui]\r\nb = 1\n",
    "[mcp_servers.other]\ncommand = \"other\"",
];

/// Checks that every byte of `old` is still there, in the same order.
fn is_within(old: &str, new: &str) -> bool {
    let mut rest = new.bytes();
    old.bytes().all(|byte| rest.any(|other| other == byte))
}

/// Checks that every value of `old` is still there, in the same place.
fn holds(new: &Value, old: &Value) -> bool {
    match old {
        Value::Object(members) => members.iter().all(|(key, old)| holds(&new[key], old)),
        Value::Array(items) => items.iter().all(|old| new.as_array().unwrap().contains(old)),
        Value::Null => true,
        _ => new == old,
    }
}

/// Applies `install --mcp` or `uninstall` to the files, and returns whether that changed any.
/// It runs in this process, since the layouts need a thousand runs.
fn set_up(target: Target, scratch: &Scratch, installs: bool) -> bool {
    let user = scratch.user();
    let project = Project::find(&scratch.root);
    let level = if target.scope == "user" { Level::User } else { Level::Project };
    let program = installs.then(|| Program::at(Path::new(BINARY)).unwrap());
    let host = hosts::named(target.host).unwrap();
    let setup = Setup::plan(host, Place::new(&project, &user), level, program, installs).unwrap();
    let changes = !setup.plan.changes.is_empty();
    setup.apply().unwrap();
    changes
}

#[track_caller]
fn survives(target: Target, file: &str, text: &str) {
    let scratch = Scratch::with(&[(file, text)]);
    let old = settings(&scratch, file);
    let before = everything(&scratch);
    assert!(set_up(target, &scratch, true) && !set_up(target, &scratch, true), "{target:?}: {text:?}");
    let (installed, new) = (scratch.read(file), settings(&scratch, file));
    assert!(installed.contains("inforce") && installed != text, "{target:?}: {installed}");
    set_up(target, &scratch, false);
    assert_eq!(everything(&scratch), before, "{target:?}");

    assert!(is_within(text, &installed) && new.is_object() && holds(&new, &old), "{target:?}: {installed}");
    if text.ends_with("\r\n") {
        assert!(!installed.replace("\r\n", "").contains('\n'), "{target:?}: {installed:?}");
    }
}

fn files(ending: &'static str) -> impl Iterator<Item = (Target, &'static str)> {
    let files = |target: Target| [Some(target.hooks), Some(target.servers).filter(|file| *file != target.hooks)];
    let all =
        TARGETS.into_iter().flat_map(move |target| files(target).into_iter().flatten().map(move |file| (target, file)));
    all.filter(move |(_, file)| file.ends_with(ending))
}

#[test]
fn any_layout_of_json_survives() {
    for (target, file) in files(".json") {
        plain_layouts().iter().for_each(|text| survives(target, file, text));
    }
}

#[test]
fn comments_and_trailing_commas_survive_where_the_host_reads_them() {
    for (target, file) in
        files(".json").filter(|(target, _)| ["gemini", "qwen", "cursor", "opencode"].contains(&target.host))
    {
        commented_layouts().iter().for_each(|text| survives(target, file, text));
    }
}

#[test]
fn any_layout_of_toml_survives() {
    for (target, file) in files(".toml") {
        TOML_LAYOUTS.iter().for_each(|text| survives(target, file, text));
    }
}

#[test]
fn inline_and_dotted_toml_survives() {
    for text in [
        "hooks = {}\nmcp_servers = { }\n",
        "hooks = { state = {} }\nmcp_servers = { other = { command = \"other\" } }\n",
        "hooks = { state = { 'a:b' = { enabled = false } } }\n",
        "hooks = { state.'a:b'.enabled = false }\n",
        "hooks.state.'a:b'.enabled = false\nmcp_servers.other.command = \"other\"\n",
        "[hooks]\nstate = { }\n[mcp_servers]\n",
        "[[hooks.Stop]]\n[[hooks.Stop.hooks]]\ncommand = \"lint\"\n",
    ] {
        survives(TARGETS[2], "~/.codex/config.toml", text);
    }
    for text in [
        "hooks = []\n",
        "hooks = [{ event = \"Stop\", command = \"lint\" }]",
        "hooks = [ # mine\n  { event = \"Stop\", command = \"lint\" },\n]\n[a]\n",
        "[[hooks]]\nevent = \"Stop\"\ncommand = \"lint\"\n\n[a]\nb = 1\n",
    ] {
        survives(TARGETS[12], "~/.kimi-code/config.toml", text);
    }
}

#[test]
#[cfg_attr(windows, ignore = "shows POSIX lines")]
fn new_entries_take_the_files_indentation() {
    let text = "{\n    \"hooks\": {\n        \"preToolUse\": [\n            { \"command\": \"lint\" } // Ours\n        ]\n    }\n}\n";
    let scratch = Scratch::with(&[("~/.cursor/hooks.json", text)]);
    insta::assert_snapshot!(TARGETS[13].round_trip(&scratch)[0].replace(BINARY, "/bin/inforce"));
}

#[test]
fn opencode_gets_its_server_in_the_file_that_exists() {
    let scratch = Scratch::with(&[("opencode.jsonc", "{ /* mine */ }")]);
    Target { servers: "opencode.jsonc", ..TARGETS[5] }.round_trip(&scratch);
}

#[test]
fn an_edit_between_install_and_uninstall_stays() {
    for (target, file) in files(".json") {
        let scratch = Scratch::with(&[(file, THEIRS)]);
        target.run(&scratch, &["install", "--mcp"]);
        edit(&scratch, file, "\"zeta\"", "\"new\": true,\n  \"zeta\"");
        target.run(&scratch, &["uninstall"]);
        assert_eq!(scratch.read(file), THEIRS.replace("\"zeta\"", "\"new\": true,\n  \"zeta\""), "{target:?}");
    }
    for (target, file) in files(".toml") {
        let scratch = Scratch::with(&[(file, "a = 1\n")]);
        target.run(&scratch, &["install", "--mcp"]);
        scratch.write(file, scratch.read(file) + "\n# Mine\n[tui]\nb = 2\n");
        target.run(&scratch, &["uninstall"]);
        assert_eq!(scratch.read(file), "a = 1\n\n# Mine\n[tui]\nb = 2\n", "{target:?}");
    }
}

#[test]
fn a_comment_added_to_a_file_that_was_empty_stays() {
    let (target, scratch) = (TARGETS[8], Scratch::with(&[("~/.gemini/settings.json", "")]));
    target.run(&scratch, &["install"]);
    edit(&scratch, target.hooks, "{", "// Mine\n{");
    target.run(&scratch, &["uninstall"]);
    assert_eq!(scratch.read(target.hooks), "// Mine\n{}\n");
}

#[test]
fn a_handler_that_the_user_put_in_our_group_stays() {
    let (target, scratch) = (TARGETS[0], Scratch::new());
    target.run(&scratch, &["install"]);
    edit(&scratch, target.hooks, "\"hooks\": [", "\"hooks\": [{ \"command\": \"mine\" },");
    target.run(&scratch, &["uninstall"]);
    assert_eq!(
        settings(&scratch, target.hooks),
        json!({ "hooks": { "SessionStart": [{ "hooks": [{ "command": "mine" }] }] } })
    );
}
