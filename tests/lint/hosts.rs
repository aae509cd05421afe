//! These tests cover what a host hides, cuts or invokes, and what the budget leaves out.

use crate::{findings, finds, is_clean, messages, sections};

const AGENTS: (&str, &str) = ("AGENTS.md", "Use tabs.\n");

#[test]
fn two_files_side_by_side_each_hide_the_other_from_a_host() {
    let expected = ["warning file-hidden AGENTS.md:1", "warning file-hidden CLAUDE.md:1"];
    let scratch = finds(&[AGENTS, ("CLAUDE.md", "Be brief.\n")], &expected);
    let said = "CLAUDE.md hides this file from Claude Code\nAGENTS.md hides this file from OpenCode";
    assert_eq!(messages(&scratch), said);
}

#[test]
fn a_copy_an_import_or_a_file_that_a_host_never_reads_hides_nothing() {
    is_clean(&[AGENTS, ("CLAUDE.md", AGENTS.1)]);
    is_clean(&[AGENTS, ("CLAUDE.md", "@AGENTS.md\n\nUse plan mode.\n")]);
    is_clean(&[AGENTS, ("CLAUDE.md", "<!-- empty -->\n")]);
    is_clean(&[AGENTS, ("GEMINI.md", "Be brief.\n"), ("QWEN.md", "Be kind.\n")]);
}

#[test]
fn a_root_file_hides_a_nested_one_until_that_has_its_own_pointer() {
    let pointer = "@AGENTS.md\n\nUse plan mode.\n";
    let files = [AGENTS, ("CLAUDE.md", pointer), ("web/AGENTS.md", "Use React.\n")];
    let scratch = finds(&files, &["warning file-hidden web/AGENTS.md:1"]);
    scratch.write("web/CLAUDE.md", pointer);
    assert_eq!(messages(&scratch), "");
}

#[test]
fn a_nested_file_hides_the_roots_from_a_session_that_starts_there() {
    let scratch = crate::Scratch::with(&[("CLAUDE.md", "Be brief.\n"), ("web/AGENTS.md", "Use React.\n")]);
    assert!(messages(&scratch).contains("web/AGENTS.md hides this file from OpenCode when it is started in web/"));
}

#[test]
fn an_override_hides_the_file_beside_it() {
    let scratch = finds(&[AGENTS, ("AGENTS.override.md", "Be brief.\n")], &["warning file-hidden AGENTS.md:1"]);
    assert_eq!(messages(&scratch), "AGENTS.override.md hides this file from Codex");
}

#[test]
fn a_file_past_a_hosts_cap_is_shown_where_it_is_cut() {
    finds(&[("AGENTS.md", &sections("a", 330))], &["warning over-cap AGENTS.md:1311"]);
    is_clean(&[("AGENTS.md", &sections("a", 327))]);
    is_clean(&[("GEMINI.md", &sections("a", 330))]);
}

#[test]
fn the_cap_is_shared_down_the_chain_and_not_between_siblings() {
    let (top, nested) = (sections("a", 200), sections("b", 150));
    let files = [("AGENTS.md", &*top), ("web/AGENTS.md", &nested), ("web/ui/AGENTS.md", "Use React.\n")];
    let scratch = finds(&files, &["warning over-cap web/AGENTS.md:511", "warning over-cap web/ui/AGENTS.md:1"]);
    assert!(messages(&scratch).starts_with("Codex cuts the file here when it is started in web/: its cap is 32,768"));
    is_clean(&[("api/AGENTS.md", &top), ("web/AGENTS.md", &nested)]);
}

#[test]
fn the_users_home_changes_no_finding() {
    let expected = ["warning over-cap AGENTS.md:1311"];
    let scratch = finds(&[("AGENTS.md", &sections("a", 330))], &expected);
    scratch.write("~/.codex/config.toml", "project_doc_max_bytes = 100000\n");
    scratch.write("~/.config/inforce/rules/mine.md", sections("b", 200));
    assert_eq!(findings(&scratch), expected);
}

#[test]
fn without_a_temporary_folder_the_check_says_what_it_left_out() {
    let scratch = crate::Scratch::with(&[AGENTS]);
    std::fs::remove_dir(scratch.top.join("tmp")).unwrap();
    assert_eq!(findings(&scratch), ["warning check-incomplete AGENTS.md:1"]);
}

const BUDGET: (&str, &str) = (".inforce/config.toml", "budget = 1000\n");

#[test]
fn text_past_the_budget_is_shown_with_the_hosts_that_lose_it() {
    let scratch = finds(&[BUDGET, ("AGENTS.md", &sections("a", 12))], &["warning over-budget AGENTS.md:41"]);
    assert!(messages(&scratch).ends_with("does not reach Gemini CLI whole"), "{}", messages(&scratch));
    is_clean(&[BUDGET, ("AGENTS.md", &sections("a", 9)), (".inforce/rules/copy.md", &sections("a", 9))]);
}

#[test]
fn a_borrowed_rule_that_is_only_offered_is_no_loss() {
    let (main, borrowed) = (sections("a", 15), sections("b", 80));
    let files = |settings| [(".inforce/config.toml", settings), ("AGENTS.md", &*main), (".windsurfrules", &*borrowed)];
    is_clean(&files("budget = 5000\n"));
    let sent = crate::Scratch::with(&files("budget = 5000\nborrow = 100000\n"));
    assert!(findings(&sent)[0].starts_with("warning over-budget .windsurfrules"), "{:?}", findings(&sent));
}

#[test]
fn very_many_offered_rules_are_no_loss_either() {
    let settings = (".inforce/config.toml", "budget = 2000\nborrow = 0\n");
    let scratch = crate::Scratch::with(&[settings, ("AGENTS.md", &sections("a", 15))]);
    (100..300).for_each(|at| scratch.write(&format!(".clinerules/{at}.md"), format!("Keep {at} tidy.\n")));
    assert_eq!(messages(&scratch), "");
}

#[test]
fn rules_for_commands_are_not_always_on() {
    let rule = format!("---\ncommands: [git commit]\nrun: ask\n---\n{}", sections("a", 7));
    is_clean(&[BUDGET, (".inforce/rules/commits.md", &rule), (".inforce/rules/style.md", &sections("b", 7))]);
}

#[test]
fn very_many_rules_past_the_budget_are_one_finding() {
    let scratch = crate::Scratch::with(&[BUDGET]);
    (100..300).for_each(|at| scratch.write(&format!(".claude/rules/{at}.md"), format!("Keep {at} tidy.\n")));
    assert_eq!(findings(&scratch), ["warning over-budget .claude/rules/100.md:1"]);
}

#[test]
fn the_rules_of_one_touch_share_the_budget() {
    let (one, other) = (sections("a", 7), sections("b", 6));
    let files = [BUDGET, ("web/GEMINI.md", &one), ("web/ui/GEMINI.md", &other)];
    finds(&files, &["warning over-budget web/GEMINI.md:1"]);
    is_clean(&[BUDGET, ("web/GEMINI.md", &one), ("api/GEMINI.md", &other)]);
}

#[test]
fn a_manual_skill_is_found_until_each_host_that_sees_it_has_its_flag() {
    let manual = "---\nname: ship\ndisable-model-invocation: true\ndescription: Ships it\n---\nTag it.\n";
    let file = ".agents/skills/ship/SKILL.md";
    let scratch = finds(&[(file, manual)], &[&format!("warning skill-not-manual {file}:3")]);
    assert_eq!(
        messages(&scratch),
        "the skill `ship` is manual, but Codex, OpenCode, Gemini CLI and Kilo would still invoke it"
    );
    scratch.run(&["skills", "sync"]).exits(0);
    assert_eq!(messages(&scratch), "");
    is_clean(&[(".qwen/skills/ship/SKILL.md", manual)]);
    is_clean(&[(".kimi-code/skills/ship/SKILL.md", "---\nname: ship\ndescription: Ships\ntype: flow\n---\nTag it.\n")]);
    is_clean(&[(file, "---\nname: ship\ndescription: Ships\n---\nTag it.\n")]);
}
