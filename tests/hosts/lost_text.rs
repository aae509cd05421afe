//! Text that a host loses by itself has to arrive exactly once with inforce.

use crate::stage::*;

in_hosts!(a_stray_git_folder_hides_nothing: codex gemini kimi copilot);
fn a_stray_git_folder_hides_nothing(host: &str) {
    let name = if host == "gemini" { "GEMINI.md" } else { "AGENTS.md" };
    let skill = "---\nname: release\ndescription: Releases.\n---\nTag it.\n";
    let stage = Stage::new(host, &[(name, "ROOTWORD\n"), (".agents/skills/release-word/SKILL.md", skill)]);
    stage.write(&format!("pkg/{name}"), "NESTEDWORD\n");
    std::fs::create_dir(stage.path("pkg/.git")).unwrap();
    let recording = stage.install().play(Play { folder: Some(stage.path("pkg")), ..Play::of(Vec::new()) });
    assert_eq!(["ROOTWORD", "NESTEDWORD"].map(|word| recording.most(word)), [1, 1]);
    // Copilot CLI asks git for the root, and lists the skill by itself.
    assert_eq!(recording.ever("- Skill release"), host != "copilot");
}

#[test]
fn codexs_project_hooks_outlive_a_stray_git_folder_but_not_another_root_marker() {
    let stage = Stage::new("codex", &[(".cursorrules", "ALWAYSWORD\n"), ("pkg/package.json", "{}")]);
    stage.inforce(&["install", "codex", "--scope", "project"]);
    std::fs::create_dir(stage.path("pkg/.git")).unwrap();
    let arrives = || stage.play(Play { folder: Some(stage.path("pkg")), ..Play::of(Vec::new()) }).ever("ALWAYSWORD");
    let is_reported = || stage.inforce(&["-C", "pkg", "status"]).contains("Codex takes this folder for the");
    assert_eq!((arrives(), is_reported()), (true, false));

    let config = stage.text("~/.codex/config.toml").unwrap();
    stage.write("~/.codex/config.toml", format!("project_root_markers = [\"package.json\"]\n{config}"));
    assert_eq!((arrives(), is_reported()), (false, true));
}

#[test]
fn a_project_install_for_codex_works_in_a_linked_worktree() {
    let stage = Stage::new("codex", &[(".cursorrules", "ALWAYSWORD\n")]);
    stage.commit();
    stage.exec("git", &["worktree", "add", "--quiet", "../linked"]);
    stage.inforce(&["install", "codex", "--scope", "project"]);
    let is_reported = || stage.inforce(&["-C", "../linked", "status"]).contains("codex --scope project");
    let arrivals =
        || stage.play(Play { folder: Some(stage.path("../linked")), ..Play::of(Vec::new()) }).most("ALWAYSWORD");
    assert_eq!((arrivals(), is_reported()), (0, true));

    stage.inforce(&["-C", "../linked", "install", "codex", "--scope", "project"]);
    assert_eq!((arrivals(), is_reported()), (1, false));

    stage.inforce(&["-C", "../linked", "uninstall", "codex", "--scope", "project"]);
    assert!(!stage.path("../linked/.codex").exists() && !stage.path(".codex").exists());
}

in_hosts!(a_word_that_is_taken_for_an_import_arrives_as_written: gemini qwen);
fn a_word_that_is_taken_for_an_import_arrives_as_written(host: &str) {
    let paragraphs = [
        "Mail only to @example.org addresses.",
        "Ask @alice, or use @types/node here.",
        "Import from @/lib/a.md alone.",
        "Keep @docs current.",
        "Neither `@code.span` nor a@b.c is one.",
    ];
    let name = if host == "gemini" { "GEMINI.md" } else { "QWEN.md" };
    let stage = Stage::new(host, &[(name, &paragraphs.join("\n\n")), ("docs/a.txt", "")]);
    let recording = stage.install().steps(Vec::new());
    assert!(recording.first().has("Import failed"));
    assert_eq!(paragraphs.map(|paragraph| recording.first().count(paragraph)), [1; 5]);
}

#[test]
fn copilot_loads_instructions_without_frontmatter_and_check_says_so() {
    let stage = Stage::new("copilot", &[(".github/instructions/a.instructions.md", "BAREWORD\n")]);
    assert_eq!(stage.install().steps(Vec::new()).most("BAREWORD"), 1);
    assert!(stage.inforce(&["check"]).contains("always on in Copilot CLI"));
}
