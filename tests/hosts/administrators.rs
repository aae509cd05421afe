//! Some settings stop hooks, and some only seem to. `status` and `run` must say what the real host then does.
//!
//! The administrator's files stand in a scratch `/etc`, which only a private mount namespace sees.

use serde_json::Value;

use crate::stage::*;

const RULE: (&str, &str) = (".cursorrules", "ALWAYSWORD\n");
const GUARD: (&str, &str) = (".inforce/rules/gen.md", "---\npaths: [gen/**]\nwrite: deny\n---\nGenerated.\n");

const CLAUDE: &str = "~/etc/claude-code/managed-settings.json";
const REQUIREMENTS: &str = "~/etc/codex/requirements.toml";
const COPILOT: &str = "~/etc/github-copilot/managed-settings.json";

/// Fills `~/etc` with links to all else that `/etc` holds, mounts it there, and runs its arguments.
const WITH_ETC: &str = r#"
    set -e
    mkdir -p ~/etc ~/real-etc
    mount --rbind /etc ~/real-etc
    for entry in ~/real-etc/*; do
        [ -e ~/etc/"${entry##*/}" ] || ln -sfn "$entry" ~/etc/
    done
    mount --bind ~/etc /etc
    exec "$@"
"#;

#[derive(Clone, Copy, PartialEq)]
enum Stops {
    Nothing,
    InstalledHooks,
    AllHooks,
}

fn with_etc(command: &[&str]) -> Vec<String> {
    let words = [&["unshare", "--map-root-user", "--mount", "sh", "-c", WITH_ETC, "sh"], command].concat();
    words.into_iter().map(str::to_owned).collect()
}

fn inforce(stage: &Stage, arguments: &[&str]) -> inforce::testing::base::Result<String> {
    let words = with_etc(&[&[stage.binary.to_str().unwrap()], arguments].concat());
    stage.rig.run(&words[0], &words[1..].iter().map(String::as_str).collect::<Vec<_>>())
}

/// Returns the files that `status` blames for the host's problems.
fn blamed_files(stage: &Stage) -> Vec<String> {
    let status: Value = serde_json::from_str(&inforce(stage, &["status", "--json"]).unwrap()).unwrap();
    let problems = status["problems"].as_array().unwrap().iter();
    let of_host = problems.filter(|problem| problem["host"] == stage.rig.host.name());
    // One of Claude Code's policies also stops Grok, which has its own file for managed hooks.
    let own = of_host.filter(|problem| !problem["message"].as_str().unwrap().contains("Grok"));
    own.map(|problem| problem["file"].as_str().unwrap_or_default().to_owned()).collect()
}

fn rule_arrives(stage: &Stage) -> bool {
    let wrapper = with_etc(&[stage.rig.host.about.programs[0]]);
    stage.play(Play { wrapper, ..Play::of(Vec::new()) }).ever("ALWAYSWORD")
}

/// The first of `files` is the one to blame.
#[track_caller]
fn check(host: &str, files: &[(&str, &str)], stops: Stops) {
    let stage = Stage::new(host, &[&[RULE, GUARD], files].concat());
    let blamed = files[0].0.trim_start_matches('~');
    if stops == Stops::InstalledHooks {
        let wrapper = with_etc(&[stage.binary.to_str().unwrap(), "run", host, "--"]);
        stage.play(Play { wrapper, ..Play::of(vec![stage.create("write", "gen/a.txt")]) });
        assert_eq!(stage.text("gen/a.txt"), None, "the guard is off under `run`");
    }
    if stops == Stops::AllHooks {
        let refusal = inforce(&stage, &["run", host, "--", "--version"]).unwrap_err().to_string();
        assert!(refusal.contains("the checks of gen would be off") && refusal.contains(blamed), "{refusal}");
    }

    stage.install();
    assert_eq!(rule_arrives(&stage), stops == Stops::Nothing, "{files:?}");
    let expected = if stops == Stops::Nothing { Vec::new() } else { vec![blamed] };
    assert_eq!(blamed_files(&stage), expected);
}

#[test]
fn claude_code_can_be_told_to_take_hooks_only_from_plugins() {
    check("claude", &[(CLAUDE, r#"{"strictPluginOnlyCustomization": ["hooks"]}"#)], Stops::InstalledHooks);
    check("claude", &[(CLAUDE, r#"{"strictPluginOnlyCustomization": ["skills"]}"#)], Stops::Nothing);
}

#[test]
fn claude_code_can_be_told_to_run_only_managed_hooks_which_may_be_ours() {
    check("claude", &[(CLAUDE, r#"{"allowManagedHooksOnly": true}"#)], Stops::AllHooks);

    let stage = Stage::new("claude", &[RULE, (CLAUDE, r#"{"allowManagedHooksOnly": true}"#)]);
    let entries = stage.install().text("~/.claude/settings.json").unwrap();
    stage.write("~/etc/claude-code/managed-settings.d/inforce.json", entries);
    assert!(rule_arrives(&stage) && blamed_files(&stage).is_empty());
}

#[test]
fn claude_code_can_be_told_to_refuse_the_plugin_of_a_run() {
    let files = [(CLAUDE, r#"{"disableSideloadFlags": true}"#)];
    check("claude", &files, Stops::Nothing);
    let refusal = inforce(&Stage::new("claude", &files), &["run", "claude"]).unwrap_err().to_string();
    assert!(refusal.contains("run `inforce install claude`"), "{refusal}");
}

#[test]
fn codex_obeys_its_requirements_over_all_else() {
    let (on, off) = ("[features]\nhooks = true\n", "[features]\nhooks = false\n");
    let users = "~/.codex/config.toml";
    check("codex", &[(REQUIREMENTS, "allow_managed_hooks_only = true\n")], Stops::AllHooks);
    check("codex", &[(REQUIREMENTS, off), (users, on)], Stops::AllHooks);
    check("codex", &[(REQUIREMENTS, on), (users, off)], Stops::Nothing);
    check("codex", &[("~/etc/codex/managed_config.toml", off), (users, on)], Stops::AllHooks);
    check("codex", &[("~/etc/codex/config.toml", off), (users, on)], Stops::Nothing);
}

#[test]
fn copilot_obeys_two_managed_settings_and_not_its_users_switch() {
    check("copilot", &[(COPILOT, r#"{"allowManagedHooksOnly": true}"#)], Stops::AllHooks);
    check("copilot", &[(COPILOT, r#"{"strictPluginOnlyCustomization": true}"#)], Stops::InstalledHooks);
    check("copilot", &[("~/.copilot/settings.json", r#"{"disableAllHooks": true}"#)], Stops::Nothing);
}

#[test]
fn gemini_runs_hooks_in_any_folder_once_the_system_turns_trust_off() {
    let system = ("~/etc/gemini-cli/settings.json", r#"{"security": {"folderTrust": {"enabled": false}}}"#);
    check("gemini", &[system, ("~/.gemini/trustedFolders.json", r#"{"/": "DO_NOT_TRUST"}"#)], Stops::Nothing);
}

#[test]
fn qwen_takes_no_project_text_from_an_untrusted_folder_once_the_system_turns_trust_on() {
    let system = ("~/etc/qwen-code/settings.json", r#"{"security": {"folderTrust": {"enabled": true}}}"#);
    let stage = Stage::new("qwen", &[RULE, system, ("~/.qwen/trustedFolders.json", r#"{"/": "DO_NOT_TRUST"}"#)]);
    assert!(!rule_arrives(stage.install()));
    assert!(inforce(&stage, &["status"]).unwrap().contains("a host's own settings withhold rules: 1 in qwen"));
}
