//! These tests cover what is specific to Codex.

use crate::stage::*;

#[test]
fn what_it_cuts_off_at_32_kib_arrives() {
    let (text, parts) = long_rule("root", 40_000);
    let stage = Stage::new("codex", &[("AGENTS.md", &text), ("pkg/AGENTS.md", "DEEPWORD\n")]);
    let play = || Play { folder: Some(stage.path("pkg")), ..Play::of(vec![Step::fill("fill")]) };
    let alone = stage.play(play());
    assert!(alone.ever(&parts[0]) && !alone.ever(parts.last().unwrap()) && !alone.ever("DEEPWORD"));
    let recording = stage.install().play(play());
    for request in [recording.first(), recording.compacted()] {
        assert!(parts.iter().all(|part| request.count(part) == 1) && request.count("DEEPWORD") == 1);
    }
}

#[test]
fn after_a_compaction_it_has_the_current_text_and_not_only_its_stale_copy() {
    for installed in [false, true] {
        let stage = Stage::new("codex", &[("AGENTS.md", "KEPTWORD\n\nUse OLDWORD.\n")]);
        if installed {
            stage.install();
        }
        stage.write("next", "KEPTWORD\n\nUse NEWWORD.\n");
        let recording = stage.steps(vec![shell("edit", "sh -c \"$(echo cp) next AGENTS.md\""), Step::fill("fill")]);
        let compacted = recording.compacted();
        assert_eq!(
            [compacted.has("Use NEWWORD."), compacted.has("No longer applies, in AGENTS.md: \"Use OLDWORD.\"")],
            [installed; 2]
        );
        assert_eq!(compacted.count("KEPTWORD"), 1);
    }
}

#[test]
fn a_project_marked_untrusted_gets_none_of_its_own_rules() {
    let files = [
        ("AGENTS.md", "AGENTSWORD\n"),
        (".cursorrules", "CURSORWORD\n"),
        ("pkg/AGENTS.md", "NESTEDWORD\n"),
        ("~/.config/inforce/rules/mine.md", "MINEWORD\n"),
    ];
    let stage = Stage::new("codex", &files);
    let counts = || {
        let recording = stage.steps(vec![shell("touch", "cat pkg/a.txt")]);
        ["AGENTSWORD", "CURSORWORD", "NESTEDWORD", "MINEWORD"].map(|word| recording.most(word))
    };
    stage.install();
    assert_eq!(counts(), [1, 1, 1, 1]);
    let config = stage.text("~/.codex/config.toml").unwrap();
    stage.write("~/.codex/config.toml", config.replace("trust_level = \"trusted\"", "trust_level = \"untrusted\""));
    assert_eq!(counts(), [0, 0, 0, 1]);
}

#[test]
fn an_override_file_keeps_agents_md_out() {
    let stage = Stage::new(
        "codex",
        &[("AGENTS.md", "AGENTSWORD\n"), ("AGENTS.override.md", "OVERRIDEWORD\n"), (".cursorrules", "CURSORWORD\n")],
    );
    let recording = stage.install().steps(Vec::new());
    assert_eq!(["AGENTSWORD", "OVERRIDEWORD", "CURSORWORD"].map(|word| recording.most(word)), [0, 1, 1]);
}

#[test]
fn a_subagent_that_inherits_the_conversation_gets_nothing_twice() {
    let stage = Stage::new("codex", &[(".cursorrules", "ALWAYSWORD\n")]);
    let recording = stage.install().steps(vec![Step::delegate("fork", Some("fork"), vec![Step::idle("inner")])]);
    assert_eq!((recording.in_subagent("fork").count("ALWAYSWORD"), recording.most("ALWAYSWORD")), (1, 1));
}

#[test]
fn a_project_install_is_trusted_without_a_dialog() {
    let stage = Stage::new("codex", &[(".cursorrules", "ALWAYSWORD\n")]);
    stage.inforce(&["install", "codex", "--scope", "project"]);
    assert_eq!(stage.steps(Vec::new()).most("ALWAYSWORD"), 1);
}
