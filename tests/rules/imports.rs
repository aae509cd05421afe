//! These tests cover imports, links and pointer files.

use crate::support::{Scratch, column};
use crate::{NONE, says};

#[test]
fn an_import_is_found_from_the_file_that_names_it() {
    let scratch = Scratch::with(&[
        ("AGENTS.md", "@docs/a.md\n\nSee @docs/b.md#style, and @docs/my\\ notes.md."),
        ("docs/a.md", "@deep/c.txt"),
        ("docs/deep/c.txt", "C, and @docs/unreached.md"),
        ("docs/b.md", "B"),
        ("docs/my notes.md", "Notes"),
        ("docs/unreached.md", "No"),
    ]);
    let rules = scratch.rules(&["list"]);
    assert_eq!(column(&rules, "id"), ["AGENTS.md", "docs/a.md", "docs/deep/c.txt", "docs/b.md", "docs/my notes.md"]);
    assert_eq!(rules[2]["imported_by"], "docs/a.md");
    assert_eq!(scratch.ids(&["show", "docs/a.md"]), ["docs/a.md", "docs/deep/c.txt"]);
}

#[test]
fn code_comments_and_mentions_import_nothing() {
    let text = "`@a.md` and ` @a.md `\n\n```\n@a.md\n```\n\n<!-- @a.md -->\n\nme@a.md, @types/node, [a](mdc:a.md), #[[file:a.md]]";
    let scratch = Scratch::with(&[("AGENTS.md", text), ("a.md", "No")]);
    assert_eq!(scratch.texts(&["resolve"]), [text]);
    assert_eq!(scratch.faults(), "");
}

#[test]
fn an_import_applies_where_and_while_its_importer_does() {
    let scratch = Scratch::with(&[
        (".inforce/rules/a.md", "---\npaths: src/**\n---\n@../../a.md"),
        (".inforce/rules/b.md", "---\nstatus: proposed\n---\n@../../b.md"),
        ("a.md", "A"),
        ("b.md", "B"),
    ]);
    assert_eq!(scratch.ids(&["resolve"]), NONE);
    assert_eq!(scratch.ids(&["resolve", "--path", "src/x"]), ["a", "a.md"]);
}

#[test]
fn a_cycle_gives_each_file_once() {
    let scratch = Scratch::with(&[("AGENTS.md", "@a.md @b.md"), ("a.md", "@b.md"), ("b.md", "B\n@a.md")]);
    assert_eq!(scratch.ids(&["resolve"]), ["AGENTS.md", "a.md", "b.md"]);
    says(&scratch.faults(), &["b.md:2", "leads back"]);
}

#[test]
#[cfg_attr(windows, ignore = "makes a link")]
fn a_link_a_pointer_and_an_import_of_one_file_are_one_rule() {
    let scratch = Scratch::with(&[("AGENTS.md", "Shared."), ("GEMINI.md", "AGENTS.md"), ("QWEN.md", "@AGENTS.md")]);
    scratch.link("CLAUDE.md", "AGENTS.md");
    assert_eq!(scratch.texts(&["resolve"]), ["@AGENTS.md", "Shared."]);
    assert_eq!(scratch.rules(&["list"])[1]["also"], serde_json::json!(["CLAUDE.md", "GEMINI.md"]));
}

#[test]
#[cfg_attr(windows, ignore = "makes a link")]
fn a_linked_folder_of_rules_is_read_and_a_broken_link_is_named() {
    let scratch = Scratch::with(&[("docs/rules/a.md", "A")]);
    scratch.link(".claude/rules", "../docs/rules");
    scratch.link("AGENTS.md", "gone.md");
    scratch.link("~/.agents/AGENTS.md", "gone.md");
    assert_eq!(scratch.ids(&["resolve"]), [".claude/rules/a.md"]);
    says(&scratch.faults(), &["--> AGENTS.md", "leads nowhere", "--> ~/.agents/AGENTS.md"]);
}

#[test]
fn the_users_own_rule_may_import_any_file() {
    let scratch = Scratch::with(&[("~/.agents/AGENTS.md", "@~/notes/style.md"), ("~/notes/style.md", "Mine")]);
    assert_eq!(scratch.ids(&["resolve"]), ["~/.agents/AGENTS.md", "~/notes/style.md"]);
}

#[test]
fn markdown_around_an_import_is_no_part_of_its_name() {
    for text in ["**@a.md**", "See _@a.md_.", "[@a.md](https://example.com)", "[see @a.md]"] {
        assert_eq!(Scratch::with(&[("AGENTS.md", text), ("a.md", "A")]).texts(&["resolve"]), [text, "A"]);
    }
    assert_eq!(Scratch::with(&[("AGENTS.md", "me_@a.md"), ("a.md", "A")]).ids(&["resolve"]), ["AGENTS.md"]);
}

#[test]
fn a_kiro_reference_is_an_import_from_its_workspace() {
    let text = "#[[file:docs/a.md]]\nSee #[[file:../../docs/my b.md]], not `#[[file:docs/c.md]]`.\n#[[file:gone.md]]\n#[[file:.env]]";
    let scratch = Scratch::with(&[
        ("web/.kiro/steering/a.md", text),
        ("web/docs/a.md", "A"),
        ("web/docs/my b.md", "B"),
        ("web/docs/c.md", "C"),
        ("web/.env", "Private"),
        (".gitignore", ".env"),
    ]);
    assert_eq!(scratch.texts(&["resolve", "--path", "web/x"]), [text, "A", "B"]);
    says(&scratch.faults(), &["a.md:3", "`#[[file:gone.md]]` names no file", "a.md:4", "git-ignored"]);
}

#[test]
fn an_import_of_a_command_rule_has_its_commands_and_no_check() {
    let importer = "---\ncommands: [\"git commit\"]\nrun: ask\nneeds: \"make test\"\n---\n@../../a.md";
    let rules = Scratch::with(&[(".inforce/rules/a.md", importer), ("a.md", "A")]).rules(&["list"]);
    assert_eq!(column(&rules, "when"), ["commands", "commands"]);
    assert_eq!(rules[1]["commands"], serde_json::json!(["git commit"]));
    assert_eq!(column(&rules, "run"), ["ask", ""]);
    assert_eq!(column(&rules, "needs"), ["make test", ""]);
}

#[test]
#[cfg_attr(windows, ignore = "makes a link")]
fn a_check_is_not_lost_as_the_twin_of_a_plain_rule() {
    let scratch = Scratch::with(&[("AGENTS.md", "---\nforbid: ['TODO']\n---\nText.")]);
    scratch.link(".inforce/rules/a.md", "../../AGENTS.md");
    assert_eq!(scratch.ids(&["list"]), ["AGENTS.md", "a"]);
}

#[test]
fn another_tools_file_that_a_main_rule_imports_is_sent_whatever_borrow_says() {
    let long = "A main rule. ".repeat(100);
    let scratch = Scratch::with(&[
        ("AGENTS.md", &long),
        (".roo/rules/a.md", "# Style\n\nIndent by tabs."),
        (crate::CONFIG, "borrow = 0"),
    ]);
    let sent = || scratch.run(&["resolve", "--host", "codex", "--sent"]).exits(0).out;
    assert!(!sent().contains("Indent by tabs."));
    scratch.write("AGENTS.md", format!("{long}\n\n@.roo/rules/a.md"));
    says(&sent(), &["Indent by tabs."]);
}
