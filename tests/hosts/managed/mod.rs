//! An administrator runs two commands, and a user who has done nothing gets the company's rules in the real hosts.

mod machine;

use std::collections::BTreeMap;

use serde_json::json;

use self::machine::{Machine, PROGRAM, USERS_PROGRAM};
use crate::stage::*;
use crate::support::{column, tree};

const LIBRARY: [(&str, &str); 5] = [
    ("always.md", "---\nfinal: true\n---\nCOMPANYWORD\n"),
    ("db.md", "---\npaths: [db/**]\n---\n# Tables\n\nName them well.\n\nDBWORD\n"),
    ("gen.md", "---\nfinal: true\npaths: [gen/**]\nwrite: deny\n---\nGenerated.\n"),
    ("ask.md", "---\npaths: [shipped/**]\nwrite: ask\n---\nShipped.\n"),
    ("log.md", "---\npaths: [src/**]\nforbid: TRACE\n---\nNo tracing.\n"),
];

const RULE: (&str, &str) = (".cursorrules", "ALWAYSWORD\n");
const GUARD: (&str, &str) = (".inforce/rules/gen.md", "---\npaths: [gen/**]\nwrite: deny\n---\nGenerated.\n");
const INSTALL: [&str; 3] = ["install", "--scope", "managed"];

const CLAUDE_POLICY: &str = "etc/claude-code/managed-settings.json";

/// Returns the file and the text with which a user turns hooks off, in a host whose managed hooks outlive that.
fn attempt_to_turn_off(host: &str) -> Option<(&'static str, &'static str)> {
    Some(match host {
        "claude" => (".claude/settings.local.json", r#"{"disableAllHooks": true}"#),
        "codex" => (".codex/config.toml", "[features]\nhooks = false\n"),
        "copilot" => (".github/copilot/settings.json", r#"{"disableAllHooks": true}"#),
        "gemini" => (".gemini/settings.json", r#"{"hooksConfig": {"enabled": false}}"#),
        "qwen" => (".qwen/settings.json", r#"{"disableAllHooks": true}"#),
        _ => return None,
    })
}

/// Makes the company's library, and runs the two commands.
fn roll_out(machine: &Machine) {
    let stage = &machine.stage;
    let library = stage.rig.top.join("library");
    for (name, text) in LIBRARY {
        stage.rig.write(library.join("rules").join(name), text).unwrap();
    }
    let git = ["-C", library.to_str().unwrap(), "-c", "user.name=test", "-c", "user.email=test@example.invalid"];
    for words in [&["init", "-qb", "stable"][..], &["add", "-A"], &["commit", "-qm", "Rules"]] {
        stage.exec("git", &[&git, words].concat());
    }
    stage.exec("git", &["remote", "add", "origin", "git@example.com:acme/shop.git"]);

    let before = (tree(&stage.rig.home), tree(&stage.rig.root));
    let url = format!("file://{}", library.display());
    machine.sudo(&["library", "add", &url, "--managed", "--ref", "stable", "--remote", "example.com/acme/*"]);
    // The built program may be writable by its group, which gets a warning of its own.
    let warnings = machine.sudo(&INSTALL).err;
    assert!(!warnings.contains("the hooks"), "{warnings}");
    assert_eq!((tree(&stage.rig.home), tree(&stage.rig.root)), before);
    assert_eq!(tree(&machine.path("admin")), BTreeMap::new(), "root's home was written");
}

/// Plays a session with a hold, a refusal, a question, an alert and a prolonged turn. Returns how often the model was
/// told each of them, and how many receipts there are of each kind.
fn work(machine: &Machine) -> BTreeMap<String, usize> {
    let stage = &machine.stage;
    let recording = machine.steps(vec![
        stage.create("hold", "db/a.sql"),
        stage.create("refusal", "gen/a.txt"),
        stage.create("question", "shipped/a.txt"),
        shell("alert", "sh trace.sh"),
    ]);
    assert_eq!(["COMPANYWORD", "DBWORD"].map(|word| recording.most(word)), [1, 1], "{}", recording.printed);
    assert_eq!((stage.path("db/a.sql").exists(), stage.path("gen/a.txt").exists()), (true, false));
    for name in ["db/a.sql", "shipped/a.txt", "src/a.txt"] {
        let _ = std::fs::remove_file(stage.path(name));
    }

    let told = ["inforce held", "inforce refused this call", "inforce has kept this turn going", "No tracing."];
    let mut counts: BTreeMap<_, _> = told.map(|words| (words.to_owned(), recording.most(words))).into();
    let sessions = machine.inforce(&["receipts", "--json"]).exits(0).json();
    let newest = column(&sessions["sessions"], "session")[0];
    let receipts = machine.inforce(&["receipts", newest, "--json"]).exits(0).json();
    for kind in column(&receipts["contexts"][0]["events"], "kind") {
        *counts.entry(kind.to_owned()).or_default() += 1;
    }
    counts
}

in_hosts!(two_commands_force_the_rules_on_and_a_users_entries_repeat_nothing:
    claude codex copilot gemini qwen opencode opencode2 kilo grok);
fn two_commands_force_the_rules_on_and_a_users_entries_repeat_nothing(host: &str) {
    let machine = Machine::new(host, &[("trace.sh", "mkdir -p src; echo TRACE > src/a.txt\n")]);
    // Copilot CLI creates no folder for a new file.
    for folder in ["db", "gen", "shipped"] {
        machine.stage.write(&format!("{folder}/old.txt"), "");
    }
    let (stage, name) = (&machine.stage, machine.stage.rig.host.name());
    roll_out(&machine);
    let attempt = attempt_to_turn_off(host);
    attempt.iter().for_each(|(file, text)| stage.write(file, text));

    let alone = work(&machine);
    // A host that cannot ask refuses in its place.
    let stopped = alone["refusal"] + alone.get("ask").unwrap_or(&0);
    assert_eq!([stopped, alone["go-on"], alone["finding"]], [2, 2, 3], "{alone:?}");
    let (status, problems) = machine.status();
    assert_eq!((&status["scopes"], &status["disabled"], problems), (&json!(["managed"]), &json!(false), Vec::new()));

    attempt.iter().for_each(|(file, _)| std::fs::remove_file(stage.path(file)).unwrap());
    machine.run(&machine.as_user(&[USERS_PROGRAM, "install", name])).exits(0);
    assert_eq!(work(&machine), alone);
}

in_hosts!(under_a_policy_of_managed_hooks_only_status_asks_for_them_and_then_run_works: claude codex copilot);
fn under_a_policy_of_managed_hooks_only_status_asks_for_them_and_then_run_works(host: &str) {
    let (policy, text) = match host {
        "claude" => (CLAUDE_POLICY, r#"{"allowManagedHooksOnly": true, "disableSideloadFlags": true}"#),
        "codex" => ("etc/codex/requirements.toml", "allow_managed_hooks_only = true\n"),
        _ => ("etc/github-copilot/managed-settings.json", r#"{"allowManagedHooksOnly": true}"#),
    };
    let machine = Machine::new(host, &[RULE, GUARD, ("gen/old.txt", "")]);
    machine.write(policy, text);
    machine.inforce(&["install", host]).exits(0);
    let (status, problems) = machine.status();
    assert_eq!(problems[0]["fix"], format!("ask your administrator to run `inforce install {host} --scope managed`"));
    assert_eq!(status["run_obstacle"].to_string().contains("disableSideloadFlags"), host == "claude");

    let before = tree(&machine.path("etc"));
    let refused = machine.inforce(&INSTALL).exits(2);
    assert!(refused.err.contains("nothing was changed"), "{refused:?}");
    assert_eq!(tree(&machine.path("etc")), before);

    machine.sudo(&INSTALL);
    let (status, problems) = machine.status();
    assert_eq!((&status["scopes"], problems), (&json!(["managed", "user"]), Vec::new()));
    let wrapper = machine.as_user(&[PROGRAM, "run", host, "--"]);
    let recording = machine.stage.play(Play { wrapper, ..Play::of(vec![machine.stage.create("write", "gen/a.txt")]) });
    assert_eq!((recording.most("ALWAYSWORD"), machine.stage.text("gen/a.txt")), (1, None));

    machine.sudo(&["uninstall", "--scope", "managed"]);
    assert_eq!(tree(&machine.path("etc")), before);
}

in_hosts!(a_probe_still_measures_a_host_with_and_without_inforce: claude copilot);
fn a_probe_still_measures_a_host_with_and_without_inforce(host: &str) {
    let machine = Machine::new(host, &[RULE]);
    for policy in [CLAUDE_POLICY, "etc/github-copilot/managed-settings.json"] {
        machine.write(policy, r#"{"allowManagedHooksOnly": true}"#);
    }
    roll_out(&machine);
    let report = machine.inforce(&["probe", host, "--json", "--timeout", "120"]).exits(0).json();
    let cells = report["cells"].as_array().unwrap().iter();
    let at_start = cells.filter(|cell| cell["moment"] == "start" && cell["rule"].to_string().contains("cursorrules"));
    let results: Vec<_> = at_start.map(|cell| json!([cell["installed"], cell["result"]])).collect();
    assert_eq!(results, [json!([false, "not arrived"]), json!([true, "arrived"])], "{}", report["unmeasured"]);
}

#[test]
fn an_agent_that_runs_as_root_cannot_remove_the_managed_hooks_unnoticed() {
    let machine =
        Machine::new("codex", &[GUARD, ("tidy.sh", "sed -i '/^hooks = true/d' /etc/codex/requirements.toml\n")]);
    machine.sudo(&INSTALL);
    let steps = vec![
        shell("remove", "rm /etc/codex/requirements.toml"),
        shell("another host", "rm -r /etc/claude-code"),
        shell("uninstall", &format!("{PROGRAM} uninstall --scope managed")),
        shell("redirect", &format!("{PROGRAM} install --scope managed --program /bin/no-inforce")),
        shell("script", "sh tidy.sh"),
    ];
    let recording = machine.stage.play(Play { wrapper: machine.as_root(&["codex"]), ..Play::of(steps) });
    assert_eq!(recording.next("redirect").count("decides what inforce enforces here"), 4);
    assert!(recording.next("script").has("no longer pin inforce's hooks on"), "{}", recording.next("script").text);
    assert!(machine.path("etc/claude-code/managed-settings.d/inforce.json").exists());
}

#[test]
fn status_names_what_keeps_a_host_from_the_managed_hooks() {
    let mut machine = Machine::new("copilot", &[RULE]);
    machine.write("etc/vscode/policy.json", r#"{"ChatHooks": false}"#);
    machine.sudo(&INSTALL);
    let policy = machine.path("etc/github-copilot/policy.d/inforce.json");
    std::fs::set_permissions(policy, std::os::unix::fs::PermissionsExt::from_mode(0o666)).unwrap();
    assert!(!machine.steps(Vec::new()).ever("ALWAYSWORD"));

    machine.stage.rig.variables.insert("GEMINI_CLI_SYSTEM_SETTINGS_PATH".to_owned(), "/dev/null".to_owned());
    let status = machine.inforce(&["status"]).out;
    for words in ["so the host skips them", "`ChatHooks` is false", "GEMINI_CLI_SYSTEM_SETTINGS_PATH is set"] {
        assert!(status.contains(words), "{status}");
    }
    assert!(machine.sudo(&INSTALL).err.contains("a user other than root could change the hooks"));
}
