//! These tests cover imports, mentions, copies and characters.

use crate::{findings, finds, is_clean, messages};

#[test]
fn an_import_of_a_missing_file_is_found() {
    let text = "# Rules\n\n@docs/gone.md\n\nAlso see @lost.md for more.\n";
    finds(&[("AGENTS.md", text)], &["error import-missing AGENTS.md:3", "warning import-missing AGENTS.md:5"]);
}

#[test]
fn an_import_written_from_the_root_is_missing_in_a_subfolder() {
    finds(&[("web/AGENTS.md", "@docs/a.md\n"), ("docs/a.md", "Tabs.\n")], &["error import-missing web/AGENTS.md:1"]);
    is_clean(&[(".clinerules/a.md", "@docs/a.md\n"), ("docs/a.md", "Tabs.\n")]);
}

#[test]
fn scopes_handles_decorators_and_code_are_no_imports() {
    let text = "Use @types/node and @scope/pkg.js, ask @jane.doe or a@b.md.\n\n@app.route\n\n@media print\n\n\
                Read @acme/ui/README.md, import @/lib/a.md or ` @gone.md`.\n\n```\n@gone.md\n```\n\n@mine.md\n\n@~/me.md\n";
    is_clean(&[("CLAUDE.md", text), (".gitignore", "mine.md\n")]);
}

#[test]
fn a_file_of_rules_that_is_only_mentioned_is_found_once() {
    let text = "See docs/conventions.md.\n\nAlways read [this](docs/api.md).\n\nAgain, `docs/conventions.md`.\n";
    let files = [("AGENTS.md", text), ("docs/conventions.md", "Tabs.\n"), ("docs/api.md", "REST.\n")];
    finds(&files, &["warning only-mentioned AGENTS.md:1", "warning only-mentioned AGENTS.md:3"]);
}

#[test]
fn a_mention_of_documentation_or_of_a_delivered_file_is_fine() {
    let rules = ("docs/conventions.md", "Tabs.\n");
    is_clean(&[("AGENTS.md", "Follow the tests. The design is in docs/design.md.\n"), ("docs/design.md", "Boxes.\n")]);
    is_clean(&[("AGENTS.md", "Follow docs/conventions.md:\n\n@docs/conventions.md\n"), rules]);
    for setting in ["include", "ignore"] {
        let settings = format!("{setting} = [\"docs/conventions.md\"]\n");
        is_clean(&[("AGENTS.md", "Follow docs/conventions.md.\n"), rules, (".inforce/config.toml", &settings)]);
    }
}

const LIST: &str = "# Style\n\n- Use tabs.\n- Name things well.\n- Test first.\n- Commit often.\n";

#[test]
fn copies_that_drifted_are_shown_at_the_first_difference() {
    let files = [("GEMINI.md", LIST), ("AGENTS.md", &LIST.replace("first", "last"))];
    let scratch = finds(&files, &["warning copies-drifted AGENTS.md:5"]);
    assert_eq!(messages(&scratch), "this file and GEMINI.md have drifted apart: 3 of 4 lines agree");
    let longer = format!("{LIST}- Push daily.\n");
    finds(&[("GEMINI.md", &longer), ("AGENTS.md", LIST)], &["warning copies-drifted GEMINI.md:7"]);
}

#[test]
fn equal_copies_additions_and_siblings_have_not_drifted() {
    let changed = LIST.replace("first", "last");
    is_clean(&[("GEMINI.md", &LIST.replace("# Style", "# For Gemini").replace('-', "*")), ("AGENTS.md", LIST)]);
    is_clean(&[("GEMINI.md", &format!("{LIST}\n# More\n\nBe brief.\n")), ("AGENTS.md", LIST)]);
    is_clean(&[("api/AGENTS.md", LIST), ("web/AGENTS.md", &changed)]);
    is_clean(&[(".claude/rules/api.md", LIST), (".claude/rules/web.md", &changed)]);
}

#[test]
fn two_copies_of_a_skill_must_agree() {
    let first = (".agents/skills/ship/SKILL.md", "---\nname: ship\ndescription: Ships\n---\nTag it.\n");
    let other = (".claude/skills/ship/SKILL.md", "---\nname: ship\ndescription: Ships\n---\nPush it.\n");
    finds(&[first, other], &["warning copies-drifted .claude/skills/ship/SKILL.md:5"]);
    is_clean(&[first, (other.0, first.1)]);
}

#[test]
fn hidden_characters_are_found_and_written_out() {
    let text = "Use\u{200b} tabs.\nAllow \u{202e}nimda\u{202c} only.\nBe kind.\u{e0072}\u{e006d}\nsu\u{200d}do\n";
    let expected = [
        "warning invisible-character AGENTS.md:1",
        "error direction-character AGENTS.md:2",
        "error invisible-character AGENTS.md:3",
        "warning invisible-character AGENTS.md:4",
    ];
    let shown = finds(&[("AGENTS.md", text)], &expected).run(&["check"]).exits(1).out;
    assert!(shown.contains("Allow <U+202E>nimda<U+202C> only.") && shown.is_ascii(), "{shown}");
}

#[test]
fn a_description_and_a_false_flag_hide_nothing() {
    let skill = ".agents/skills/a/SKILL.md";
    let text = "---\ndescription: Ship\u{e0072}\nname: a\n---\n\u{1f3f4}\u{e0072}\u{e006d}\u{e007f}\n";
    let error = |line: usize| format!("error invisible-character {skill}:{line}");
    finds(&[(skill, text)], &[&error(2), &error(5)]);
}

#[test]
fn emoji_and_scripts_keep_the_characters_that_they_need() {
    let lines = [
        "\u{feff}A mark at the start.",
        "👩\u{200d}💻 ❤\u{fe0f}\u{200d}🔥 ⚠\u{fe0f} 1\u{fe0f}\u{20e3} 👩🏽\u{200d}🚀",
        "\u{1f3f4}\u{e0067}\u{e0062}\u{e0073}\u{e0063}\u{e0074}\u{e007f}",
        "می\u{200c}خواهم",
        "क्\u{200d}ष",
        "שלום \u{2066}git\u{2069}\u{200f}",
        "ภาษา\u{200b}ไทย",
    ];
    is_clean(&[("AGENTS.md", &lines.join("\r\n"))]);
}

#[test]
#[cfg_attr(windows, ignore = "makes a link")]
fn a_linked_file_is_reported_once() {
    let scratch = finds(&[("AGENTS.md", "@gone.md\n")], &["error import-missing AGENTS.md:1"]);
    scratch.link("CLAUDE.md", "AGENTS.md");
    assert_eq!(findings(&scratch), ["error import-missing AGENTS.md:1"]);
}
