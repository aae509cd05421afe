//! These tests cover text and skills that one host loses, doubles or treats in its own way.

use crate::*;

const SKILL: &str = "---\nname: release\ndescription: Releases.\n---\nTag it.\n";

#[test]
fn a_word_that_gemini_takes_for_an_import_is_named() {
    let text = "# Mail\n\nWrite to @example.org, or ask @alice.\n";
    let scratch = finds(&[("GEMINI.md", text)], &["warning text-garbled GEMINI.md:3"]);
    assert!(messages(&scratch).starts_with("Gemini CLI takes `@example.org,` and 1 more for an import"));

    is_clean(&[("AGENTS.md", text)]);
    is_clean(&[
        ("GEMINI.md", "Write to a@example.org or `@alice`.\n\n```\n@Override\n```\n\n@a.md\n"),
        ("a.md", "A.\n"),
    ]);
    finds(&[("GEMINI.md", "@gone.md\n")], &["error import-missing GEMINI.md:1"]);
}

#[test]
fn a_file_that_only_copilot_always_loads_is_named() {
    let file = ".github/instructions/a.instructions.md";
    for text in ["Be brief.\n", "---\ndescription: Style\n---\nBe brief.\n"] {
        finds(&[(file, text)], &[&format!("warning always-on-in-one-host {file}:1")]);
    }
    is_clean(&[(file, "---\napplyTo: \"**\"\n---\nBe brief.\n")]);
}

#[test]
fn a_skill_that_a_host_drops_is_named_with_those_hosts() {
    let marked = format!("\u{feff}{SKILL}");
    let file = ".agents/skills/release/SKILL.md";
    let scratch = finds(&[(file, &marked)], &[&format!("warning skill-dropped {file}:1")]);
    assert_eq!(messages(&scratch), "this skill is lost in Codex: the file starts with a byte order mark");

    // Codex does not look in this folder.
    is_clean(&[(".claude/skills/release/SKILL.md", &marked)]);
    is_clean(&[(file, SKILL)]);
}

#[test]
fn a_skill_that_codex_lists_twice_is_named() {
    let second = ".codex/skills/release/SKILL.md";
    let scratch = Scratch::with(&[(".agents/skills/release/SKILL.md", SKILL), (second, SKILL)]);
    assert!(messages(&scratch).starts_with("Codex lists this skill twice"));
    is_clean(&[(".agents/skills/release/SKILL.md", SKILL), (".claude/skills/release/SKILL.md", SKILL)]);
}

#[test]
fn a_skill_in_a_subfolder_is_named_unless_another_skill_holds_it() {
    let deep = ".claude/skills/team/release/SKILL.md";
    finds(&[(deep, SKILL)], &[&format!("warning wrong-folder {deep}:1")]);
    is_clean(&[(deep, SKILL), (".claude/skills/team/SKILL.md", SKILL)]);
}
