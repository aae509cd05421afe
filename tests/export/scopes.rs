//! A copy applies when its rule does, and never more often.

use crate::support::Scratch;
use crate::*;

fn front(scratch: &Scratch, name: &str) -> String {
    scratch.read(name).split("---\n").nth(1).unwrap().to_owned()
}

#[test]
fn a_path_rule_is_scoped_for_some_hosts_and_listed_for_the_others() {
    let scratch = exported(&[DB, AGENTS]);
    assert_eq!(holders(&scratch, "DBWORD"), [".claude/rules/inforce/db.md", ".cursor/rules/inforce/db.mdc"]);
    assert!(scratch.read("AGENTS.md").contains("- For files that match `db/**`: read `.claude/rules/inforce/db.md`."));
}

#[test]
fn globs_are_spelt_out_so_that_hosts_read_them_alike() {
    let rule = "---\npaths: ['*.{ts,tsx}', Makefile, ./src/, web/app/**]\n---\nWORD\n";
    let scratch = exported(&[(".inforce/rules/web.md", rule), AGENTS]);
    insta::assert_snapshot!(front(&scratch, ".claude/rules/inforce/web.md"), @r#"
    paths:
      - "**/*.ts"
      - "**/*.tsx"
      - "**/Makefile"
      - "**/Makefile/**"
      - "src/**/*"
      - "web/app/**"
    "#);
    let cursors = "globs: **/*.ts,**/*.tsx,**/Makefile,**/Makefile/**,src/**,web/app/**\nalwaysApply: false\n";
    assert_eq!(front(&scratch, ".cursor/rules/inforce/web.mdc"), cursors);
}

#[test]
fn an_exception_is_a_glob_where_a_host_takes_one_and_always_in_the_label() {
    let scratch = exported(&[(DB.0, "---\npaths: [db/**, '!db/old/**']\n---\nWORD\n"), AGENTS, ("db/a.sql", "")]);
    insta::assert_snapshot!(front(&scratch, ".claude/rules/inforce/db.md"), @r#"
    paths:
      - "db/**/*"
      - "!db/old/**/*"
      - "!*/"
    applyTo: "db/**"
    "#);
    assert!(scratch.read(".cursor/rules/inforce/db.mdc").contains("except `db/old/**`"));
    let findings = scratch.run(&["check"]).screen();
    assert!(!findings.contains("rules/inforce/"), "{findings}");
}

#[test]
fn a_glob_for_the_root_alone_is_listed_for_a_host_that_would_widen_it() {
    let scratch = Scratch::with(&[(DB.0, "---\npaths: [/*.sql]\n---\n# SQL\n\nWORD\n"), AGENTS]);
    let report = scratch.run(&["export", "--json"]).exits(0).json();
    assert_eq!(front(&scratch, ".claude/rules/inforce/db.md"), "paths:\n  - \"/*.sql\"\n");
    assert_eq!(report["rules"][0]["listed_for"], serde_json::json!(["codex", "copilot"]));
}

#[test]
fn a_subfolders_rule_is_scoped_to_it_and_the_rule_it_replaces_says_so() {
    let scratch = exported(&[ALWAYS, ("api/.inforce/rules/style.md", "# API\n\nAPIWORD\n"), AGENTS]);
    assert_eq!(front(&scratch, ".claude/rules/inforce/api-style.md"), "paths:\n  - \"api/**/*\"\n");
    let block = scratch.read("AGENTS.md");
    assert!(block.contains("for all files, except `api/**`") && !block.contains("APIWORD"), "{block}");
}

#[test]
fn a_rule_for_commands_tasks_or_subagents_is_only_listed() {
    let rules = [
        ("commands: [npm publish]", "Before you run `npm publish`: read"),
        ("when: on-demand\ndescription: Releases", "For a task about \"Releases\": read"),
        ("agents: subagents", "It is only for subagents."),
    ];
    for (keys, line) in rules {
        let scratch = Scratch::with(&[AGENTS, CLAUDE]);
        add_library(&scratch, &[("rare.md", &format!("---\n{keys}\n---\n# Rare\n\nRAREWORD\n"))]);
        scratch.run(&["export"]).exits(0);
        let [file] = &holders(&scratch, "RAREWORD")[..] else { panic!("{keys}: not one copy") };
        let is_never_loaded = file.starts_with(".inforce/") || scratch.read(file).contains("alwaysApply: false");
        assert!(is_never_loaded && !scratch.read(file).contains("globs:"), "{file}");
        for list in ["AGENTS.md", ".claude/rules/inforce.md"].map(|name| scratch.read(name)) {
            assert!(list.contains(line) && list.contains(&format!("`{file}`")), "{list}");
        }
    }
}

#[test]
fn the_list_names_a_rule_of_the_project_itself_and_a_copy_of_a_librarys() {
    let scratch = Scratch::with(&[DB, AGENTS]);
    add_library(&scratch, &[("api.md", "---\npaths: [api/**]\n---\n# API\n\nAPIWORD\n")]);
    scratch.run(&["export", "codex"]).exits(0);
    assert_eq!(holders(&scratch, "APIWORD"), [".inforce/copies/api.md"]);
    let block = scratch.read("AGENTS.md");
    assert!(
        block.contains("read `.inforce/copies/api.md`") && block.contains("read `.inforce/rules/db.md`"),
        "{block}"
    );
}

#[test]
#[cfg_attr(windows, ignore = "makes a link")]
fn a_folder_link_never_makes_a_path_rule_always_on() {
    let scratch = Scratch::with(&[DB, AGENTS, (".cursor/rules/a.mdc", "Manual.\n")]);
    // Claude Code would load a file with only `applyTo` at its start.
    scratch.write(".claude/rules/a.md", "Always.\n");
    scratch.link(".github/instructions", "../.claude/rules");
    scratch.run(&["export", "copilot"]).exits(0);
    assert_eq!(holders(&scratch, "DBWORD"), [".claude/rules/inforce/db.md"]);
}

#[test]
fn a_guard_and_a_check_say_what_they_ask_and_not_whether_anything_watches() {
    let guard = (".inforce/rules/gen.md", "---\npaths: [gen/**]\nwrite: deny\n---\n");
    let check = (".inforce/rules/log.md", "---\nforbid: ['console\\.log']\nneeds: npm test\n---\nUse the logger.\n");
    let scratch = exported(&[guard, check, AGENTS]);
    let said = "Do not change these files.";
    assert_eq!(holders(&scratch, said), [".claude/rules/inforce/gen.md", ".cursor/rules/inforce/gen.mdc", "AGENTS.md"]);
    let said = "Add no line that matches `console\\.log`. After a change to any file, `npm test` must pass before you \
        finish.\n";
    assert!(scratch.read("AGENTS.md").contains(said));
    assert_eq!(holders(&scratch, "enforces"), [""; 0]);
}

#[test]
fn a_rule_for_one_host_goes_where_the_fewest_others_read_it() {
    let only = |host: &str| format!("---\nhosts: [{host}]\n---\nONLYWORD\n");
    let scratch = exported(&[(ALWAYS.0, &only("cursor")), AGENTS]);
    assert_eq!(holders(&scratch, "ONLYWORD"), [".cursor/rules/inforce.mdc"]);

    scratch.write(ALWAYS.0, only("claude"));
    let warning = scratch.run(&["export"]).exits(0).err;
    assert!(warning.contains("the copy of `style` also reaches Copilot CLI"), "{warning}");
    assert!(scratch.read(".claude/rules/inforce.md").contains("It is only for Claude Code."));

    scratch.write(ALWAYS.0, only("kimi"));
    scratch.run(&["export"]).exits(0);
    assert_eq!(holders(&scratch, "ONLYWORD"), [""; 0]);
}

#[test]
fn rules_whose_names_look_alike_get_a_file_each() {
    let names = ["a/b", "a-b", "A b", "日本", "CLAUDE"].map(|id| format!(".inforce/rules/{id}.md"));
    let scratch = Scratch::with(&[AGENTS]);
    names.iter().for_each(|name| scratch.write(name, DB.1));
    scratch.run(&["export", "claude"]).exits(0);
    let copies = holders(&scratch, "DBWORD");
    assert_eq!(copies.len(), names.len(), "{copies:?}");
    assert!(!copies.iter().any(|name| name.ends_with("/claude.md")));
    scratch.run(&["export", "--check"]).exits(0);
}
