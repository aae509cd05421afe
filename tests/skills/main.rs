//! These tests cover `inforce skills sync`.

// Each of these makes links.
#![cfg(unix)]

#[path = "../support/mod.rs"]
mod support;

use std::fs;

use serde_json::{Value, json};
use support::{Ran, Scratch};

const SHIP: &str = ".claude/skills/ship/SKILL.md";
const POLICY: &str = ".claude/skills/ship/agents/openai.yaml";
const ON_DEMAND: &str = "---\nname: ship\ndescription: Ships it\n---\nTag it.\n";
const MANUAL: &str = "---\nname: ship\ndescription: Ships it\ndisable-model-invocation: true\n---\nTag it.\n";

fn sync(scratch: &Scratch) -> Ran {
    scratch.run(&["skills", "sync"])
}

/// Syncs, and shows that a second run has nothing left to do.
#[track_caller]
fn settle(scratch: &Scratch) {
    sync(scratch).exits(0);
    let before = support::tree(&scratch.top);
    scratch.run(&["skills", "sync", "--check"]).exits(0);
    sync(scratch).exits(0);
    assert_eq!(support::tree(&scratch.top), before);
}

#[track_caller]
fn settled(files: &[(&str, &str)]) -> Scratch {
    let scratch = Scratch::with(files);
    settle(&scratch);
    scratch
}

fn links(scratch: &Scratch) -> Vec<String> {
    let links = support::tree(&scratch.root).into_iter().filter(|(_, content)| content.starts_with("-> "));
    links.map(|(path, target)| format!("{} {target}", path.strip_prefix(&scratch.root).unwrap().display())).collect()
}

fn settings(scratch: &Scratch, name: &str) -> Value {
    serde_json::from_str(&scratch.read(name)).unwrap()
}

#[test]
fn a_skill_gets_only_the_links_that_some_host_lacks() {
    assert_eq!(links(&settled(&[(SHIP, ON_DEMAND)])), [".agents/skills/ship -> ../../.claude/skills/ship"]);
    let shared = (".agents/skills/ship/SKILL.md", ON_DEMAND);
    assert_eq!(links(&settled(&[shared])), [".claude/skills/ship -> ../../.agents/skills/ship"]);
    assert_eq!(links(&settled(&[(".github/skills/ship/SKILL.md", ON_DEMAND)])).len(), 2);
    assert!(!settled(&[shared, (SHIP, ON_DEMAND)]).path(".inforce").exists());
}

#[test]
fn an_on_demand_skill_gets_no_flag() {
    let scratch = settled(&[(SHIP, ON_DEMAND)]);
    assert_eq!(scratch.read(SHIP), ON_DEMAND);
    assert!([POLICY, "opencode.json", ".gemini"].iter().all(|name| !scratch.path(name).exists()));
}

#[test]
fn a_linked_folder_of_skills_needs_nothing() {
    let scratch = Scratch::with(&[(".agents/skills/ship/SKILL.md", ON_DEMAND)]);
    scratch.link(".claude/skills", "../.agents/skills");
    assert_eq!(sync(&scratch).screen(), "1 skill in sync.\n[exit 0]");
}

#[test]
fn links_in_a_git_ignored_folder_are_known_again() {
    let scratch = settled(&[(SHIP, MANUAL), (".gitignore", ".agents/\n")]);
    assert_eq!(scratch.read(".agents/skills/ship/SKILL.md"), MANUAL);
}

#[test]
fn a_nested_skill_stays_in_its_folder() {
    let scratch = settled(&[(&format!("web/{SHIP}"), MANUAL)]);
    assert_eq!(links(&scratch), ["web/.agents/skills/ship -> ../../.claude/skills/ship"]);
    assert_eq!(settings(&scratch, "web/.gemini/settings.json"), json!({ "skills": { "disabled": ["ship"] } }));
}

#[test]
fn any_one_flag_brings_all_the_others() {
    let policy = "policy:\n  allow_implicit_invocation: false\n";
    let denial = r#"{"permission": {"skill": {"ship": "deny"}}}"#;
    let flow = ON_DEMAND.replace("name:", "type: flow\nname:");
    let starts: [&[(&str, &str)]; 4] = [
        &[(SHIP, MANUAL)],
        &[(SHIP, &flow)],
        &[(SHIP, ON_DEMAND), (POLICY, policy)],
        &[(SHIP, ON_DEMAND), ("opencode.json", denial)],
    ];
    for scratch in starts.map(settled) {
        assert_eq!(scratch.read(SHIP).replace("type: flow\n", ""), MANUAL);
        assert_eq!(scratch.read(".agents/skills/ship/agents/openai.yaml"), policy);
        assert_eq!(settings(&scratch, "opencode.json"), serde_json::from_str::<Value>(denial).unwrap());
        assert_eq!(settings(&scratch, ".gemini/settings.json"), json!({ "skills": { "disabled": ["ship"] } }));
    }
}

#[test]
fn a_flag_changes_no_other_byte() {
    let skill =
        "\u{feff}---\r\nname: ship\r\ntype: flow\r\ndescription: >\r\n  Ships it\r\n---\r\nTag it.\r\n---\r\nDone";
    let policy = "policy: # ours\n    products: [a]\ninterface:\n    display_name: Ship";
    let config = "{\n\t// Ours.\n\t\"permission\": {\n\t\t\"skill\": {\n\t\t\t\"z*\": \"ask\",\n\t\t\t\"*\": \"allow\",\n\t\t},\n\t},\n}";
    let gemini = r#"{ "skills": { "disabled": ["old"] } }"#;
    let scratch =
        settled(&[(SHIP, skill), (POLICY, policy), ("opencode.jsonc", config), (".gemini/settings.json", gemini)]);
    assert_eq!(scratch.read(SHIP), skill.replace("Ships it\r\n", "Ships it\r\ndisable-model-invocation: true\r\n"));
    assert_eq!(scratch.read(POLICY), policy.replace("ours\n", "ours\n    allow_implicit_invocation: false\n"));
    assert_eq!(scratch.read("opencode.jsonc"), config.replace("allow\",\n", "allow\",\n\t\t\t\"ship\": \"deny\",\n"));
    assert_eq!(scratch.read(".gemini/settings.json"), gemini.replace("\"old\"", "\"old\", \"ship\""));
    assert!(!scratch.path("opencode.json").exists());
}

#[test]
fn a_permission_of_one_word_still_holds_for_everything_else() {
    let scratch = settled(&[(SHIP, MANUAL), ("opencode.json", r#"{"permission": "ask"}"#)]);
    assert_eq!(
        settings(&scratch, "opencode.json"),
        json!({ "permission": { "*": "ask", "skill": { "ship": "deny" } } })
    );
}

#[test]
fn each_copy_gets_the_flags_of_the_hosts_that_find_it() {
    let copy = ".agents/skills/ship/SKILL.md";
    let scratch = settled(&[(SHIP, MANUAL), (copy, ON_DEMAND)]);
    assert_eq!(scratch.read(copy), MANUAL);
    assert!(scratch.path(".agents/skills/ship/agents/openai.yaml").exists() && !scratch.path(POLICY).exists());
}

#[test]
fn a_manual_skill_is_not_linked_to_a_host_whose_flag_cannot_be_set() {
    for (name, text) in
        [(".gemini/settings.json", "{ broken"), (POLICY, "policy:\n  allow_implicit_invocation: true\n")]
    {
        let scratch = Scratch::with(&[(SHIP, MANUAL), (name, text)]);
        assert!(sync(&scratch).exits(1).err.contains(&format!(" --> {name}:")));
        assert_eq!(scratch.read(name), text);
        assert!(!scratch.path(".agents/skills/ship").exists() && scratch.path(".qwen/skills/ship").exists());
    }
}

#[test]
fn a_skill_that_is_only_for_one_host_is_not_linked_for_others() {
    let only = format!("only = {{ \"{SHIP}\" = [\"claude\"] }}\n");
    assert_eq!(links(&settled(&[(SHIP, ON_DEMAND), (".inforce/config.toml", &only)])), [""; 0]);
}

#[test]
fn a_skill_that_some_hosts_would_pass_over_is_not_linked() {
    let scratch = Scratch::with(&[(SHIP, &ON_DEMAND.replace("name: ship\n", ""))]);
    assert!(sync(&scratch).exits(1).err.contains("add `name` to its frontmatter"));
    assert_eq!(links(&scratch), [""; 0]);
}

#[test]
fn what_is_in_the_way_is_left_alone() {
    let scratch = Scratch::with(&[(SHIP, ON_DEMAND), (".agents/skills/ship/notes.md", "Mine.\n")]);
    let before = support::tree(&scratch.root);
    insta::assert_snapshot!(sync(&scratch).screen());
    assert_eq!(support::tree(&scratch.root), before);
}

#[test]
fn nothing_is_written_through_a_link_that_leaves_the_project() {
    for (name, skill) in
        [(".agents", ON_DEMAND), (".gemini", MANUAL), (".claude/skills/ship/agents", MANUAL), (".inforce", MANUAL)]
    {
        let scratch = Scratch::with(&[(SHIP, skill)]);
        scratch.link(name, &scratch.home);
        assert_ne!(sync(&scratch).code, 0, "{name}");
        assert!(support::tree(&scratch.home).is_empty(), "{name}");
    }
}

#[test]
fn only_its_own_stale_links_are_removed() {
    let scratch = settled(&[(SHIP, ON_DEMAND), (".claude/skills/lint/SKILL.md", &ON_DEMAND.replace("ship", "lint"))]);
    scratch.link(".agents/skills/mine", "../../gone");
    fs::remove_file(scratch.path(".agents/skills/lint")).unwrap();
    scratch.link(".agents/skills/lint", "../../elsewhere");
    fs::remove_dir_all(scratch.path(".claude")).unwrap();
    scratch.run(&["skills", "sync", "--check"]).exits(1);
    settle(&scratch);
    assert_eq!(links(&scratch), [".agents/skills/lint -> ../../elsewhere", ".agents/skills/mine -> ../../gone"]);
    assert!(!scratch.path(".inforce/skills.json").exists());
}

#[test]
fn a_link_follows_a_skill_that_moved() {
    let scratch = settled(&[(SHIP, ON_DEMAND)]);
    fs::rename(scratch.path(".claude"), scratch.path(".github")).unwrap();
    settle(&scratch);
    let target = "../../.github/skills/ship";
    let expected = json!({ "version": 1, "links": { ".agents/skills/ship": target, ".claude/skills/ship": target } });
    assert_eq!(settings(&scratch, ".inforce/skills.json"), expected);
    assert_eq!(scratch.read(".agents/skills/ship/SKILL.md"), ON_DEMAND);
}

#[test]
fn a_skill_that_cannot_be_read_keeps_its_links() {
    let scratch = settled(&[(SHIP, ON_DEMAND)]);
    scratch.write(SHIP, "---\nname: ship\n");
    assert!(sync(&scratch).exits(1).err.contains("the frontmatter is never closed"));
    assert_eq!(links(&scratch).len(), 1);
}

#[test]
fn a_manifest_cannot_claim_a_link_that_is_no_skill() {
    let manifest = r#"{"version": 1, "links": {"CLAUDE.md": "AGENTS.md"}}"#;
    let scratch = Scratch::with(&[("AGENTS.md", "Tabs.\n"), (".inforce/skills.json", manifest)]);
    scratch.link("CLAUDE.md", "AGENTS.md");
    settle(&scratch);
    assert_eq!(links(&scratch), ["CLAUDE.md -> AGENTS.md"]);
}

#[test]
fn a_dry_run_and_a_check_show_the_plan_and_change_nothing() {
    let scratch = Scratch::with(&[(SHIP, MANUAL)]);
    let before = support::tree(&scratch.top);
    insta::assert_snapshot!(scratch.run(&["skills", "sync", "--dry-run"]).screen());
    let report = scratch.run(&["skills", "sync", "--check", "--json"]).exits(1).json();
    assert_eq!(support::column(&report["changes"], "action"), ["flag", "flag", "flag", "link"]);
    assert_eq!(report["applied"], false);
    assert_eq!(support::tree(&scratch.top), before);
}
