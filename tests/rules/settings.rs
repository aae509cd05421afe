//! These tests cover `ignore`, `include`, `only`, `budget` and `inforce allow`.

use crate::support::{Scratch, column};
use crate::{CONFIG, NONE, USER_CONFIG, rule, says};

#[test]
fn ignore_takes_rules_and_imports_out_and_the_users_list_adds_to_it() {
    let scratch = Scratch::with(&[
        (CONFIG, "ignore = [\"assets/**\", \"long.md\"]"),
        (USER_CONFIG, "ignore = \"GEMINI.md\""),
        ("AGENTS.md", "@long.md"),
        ("long.md", "No"),
        ("GEMINI.md", "No"),
        ("assets/AGENTS.md", "No"),
    ]);
    assert_eq!(scratch.ids(&["list"]), ["AGENTS.md"]);
}

#[test]
fn ignore_can_spare_one_rule_of_a_folder() {
    let scratch = Scratch::with(&[
        (CONFIG, "ignore = [\".claude/rules/**\", \"!.claude/rules/kept.md\"]"),
        (".claude/rules/kept.md", "Yes"),
        (".claude/rules/other.md", "No"),
    ]);
    assert_eq!(scratch.ids(&["list"]), [".claude/rules/kept.md"]);
}

#[test]
fn include_takes_files_globs_and_skipped_folders() {
    let scratch = Scratch::with(&[
        (CONFIG, "include = [\"STYLE.md\", \"docs/*.md\", \"build\", \"gone.md\"]\nignore = [\"STYLE.md\"]"),
        ("STYLE.md", "Style"),
        ("docs/api.md", &rule("paths: api/**")),
        ("build/AGENTS.md", "Build"),
        ("build/README.md", "No"),
    ]);
    let rules = scratch.rules(&["list"]);
    assert_eq!(column(&rules, "id"), ["STYLE.md", "docs/api.md", "build/AGENTS.md"]);
    assert_eq!(column(&rules, "when"), ["always", "paths", "paths"]);
    says(&scratch.faults(), &["config.toml:1", "`gone.md` names no file"]);
}

#[test]
fn the_user_can_give_one_hosts_personal_file_to_all() {
    let scratch =
        Scratch::with(&[(USER_CONFIG, "include = [\"~/.claude/CLAUDE.md\"]"), ("~/.claude/CLAUDE.md", "Mine")]);
    let rules = scratch.rules(&["resolve", "--host", "codex"]);
    assert_eq!((column(&rules, "layer"), column(&rules, "by")), (vec!["operator"], vec!["inforce"]));
}

#[test]
fn an_include_that_reaches_out_waits_for_allow() {
    let scratch = Scratch::with(&[
        (CONFIG, "include = [\"../team.md\", \"local.md\"]"),
        (".gitignore", "local.md"),
        ("../team.md", "Team"),
        ("local.md", "Local"),
    ]);
    let screens =
        [&["resolve"][..], &["allow", "--dry-run"], &["allow"], &["resolve"]].map(|words| scratch.run(words).screen());
    insta::assert_snapshot!(screens.join("\n\n"));
    scratch.run(&["allow", "--revoke"]).exits(0);
    assert_eq!(scratch.ids(&["list"]), NONE);
}

#[test]
#[cfg_attr(windows, ignore = "makes a link")]
fn allow_covers_the_entries_that_it_showed_and_no_later_ones() {
    let scratch = Scratch::with(&[(CONFIG, "include = [\"team.md\"]"), ("../a.md", "A"), ("../b.md", "B")]);
    scratch.link("team.md", "../a.md");
    scratch.run(&["allow"]).exits(0);
    scratch.write(CONFIG, "include = [\"team.md\", \"../b.md\"]");
    assert_eq!(scratch.texts(&["resolve"]), ["A"]);
    std::fs::remove_file(scratch.path("team.md")).unwrap();
    scratch.link("team.md", "../b.md");
    assert_eq!(scratch.texts(&["resolve"]), NONE);
}

#[test]
#[cfg_attr(windows, ignore = "makes a link")]
fn a_link_to_a_folder_outside_is_read_once_it_is_included_and_allowed() {
    let scratch = Scratch::with(&[(CONFIG, "include = [\".claude/rules\"]"), ("../shared/a.md", "A")]);
    scratch.link(".claude/rules", "../../shared");
    assert_eq!(scratch.texts(&["resolve"]), NONE);
    scratch.run(&["allow"]).exits(0);
    assert_eq!(scratch.texts(&["resolve"]), ["A"]);
    assert_eq!(scratch.faults(), "");
}

#[test]
fn only_hosts_and_personal_files_keep_a_rule_from_other_hosts() {
    let scratch = Scratch::with(&[
        (CONFIG, "only = { \"CLAUDE.md\" = [\"claude\"] }"),
        ("CLAUDE.md", "@more.md"),
        ("more.md", "More"),
        ("CLAUDE.local.md", "Personal"),
        (".inforce/rules/a.md", &rule("hosts: [codex]")),
    ]);
    assert_eq!(scratch.ids(&["resolve", "--host", "claude"]), ["CLAUDE.md", "more.md", "CLAUDE.local.md"]);
    assert_eq!(scratch.ids(&["resolve", "--host", "codex"]), ["a"]);
}

#[test]
fn the_budget_is_spent_on_final_rules_first_and_the_projects_value_wins() {
    let scratch = Scratch::with(&[
        (USER_CONFIG, "budget = 100000"),
        (CONFIG, "budget = 1500"),
        ("~/.config/inforce/rules/fixed.md", &format!("---\nfinal: true\n---\n{}", "Fixed. ".repeat(150))),
        (".inforce/rules/loose.md", &"Loose. ".repeat(150)),
    ]);
    let rules = scratch.rules(&["resolve", "--host", "claude"]);
    assert_eq!((&rules[0]["over_budget"], &rules[1]["over_budget"]), (&serde_json::Value::Null, &true.into()));
}

#[test]
fn a_misplaced_or_unknown_key_is_a_warning() {
    let scratch = Scratch::with(&[
        (CONFIG, "ignroe = []\nkeep_sessions = 1\n"),
        (USER_CONFIG, "keep_sessions = 5\n[[library]]\nsource = \"~/\"\nbudget = 1"),
    ]);
    says(
        &scratch.faults(),
        &["nearest known key is `ignore`", "cannot set `keep_sessions`", "above the first `[[library]]`"],
    );
}

#[test]
fn settings_that_cannot_be_followed_stop_a_command_at_their_line() {
    let cases = [
        ("budget = \"big\"", "a whole number"),
        ("budget = -1", "a whole number"),
        ("ignore = [\"a/[\"]", "is broken"),
        ("include = [\"\"]", "none of them empty"),
        ("only = { \"a\" = [\"emacs\"] }", "no host `emacs`"),
        ("only = { CLAUDE.md = [\"claude\"] }", "quote the id"),
        ("library = [{ source = \"\" }]", "not empty"),
        ("[[library]]", "no `source`"),
        ("project = payments", "not valid TOML"),
    ];
    for (line, cause) in cases {
        let scratch = Scratch::with(&[(CONFIG, &format!("# Settings\n{line}\n"))]);
        says(&scratch.run(&["list"]).exits(2).err, &[".inforce/config.toml:2", cause, "help: "]);
    }
}
