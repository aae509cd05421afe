//! These tests cover what is specific to Kilo.

use crate::stage::*;

#[test]
fn each_of_its_own_rules_arrives_once() {
    let stage = Stage::new(
        "kilo",
        &[
            (".kilocode/rules/plain.md", "WORD-plain.\n"),
            (".kilo/rules/twin.md", "WORD-first.\n"),
            (".kilo/skills/one/SKILL.md", "---\nname: one\ndescription: WORD-skill.\n---\nBody.\n"),
            (".kilocode/skills/two/SKILL.md", "---\nname: two\ndescription: WORD-older.\n---\nBody.\n"),
            (".kilocode/rules/twin.md", "WORD-twin.\n"),
            (".kilocode/rules/deep/a.md", "WORD-deep.\n"),
            (".kilocode/rules/text.txt", "WORD-text.\n"),
            (".kilocode/rules/variable.md", "WORD-variable. Write {env:TOKEN} in the config.\n"),
            (".kilo/kilo.json", r#"{"instructions": ["GEMINI.md"]}"#),
            ("GEMINI.md", "WORD-listed.\n"),
            ("CLAUDE.md", "WORD-claude.\n"),
            ("pkg/a.txt", "text\n"),
        ],
    );
    stage.install();
    for folder in ["", "pkg"] {
        let recording = stage.play(Play { folder: Some(stage.path(folder)), ..Play::of(Vec::new()) });
        let words = ["plain", "first", "skill", "older", "twin", "deep", "text", "variable", "listed", "claude"];
        assert_eq!(words.map(|word| recording.most(&format!("WORD-{word}."))), [1; 10], "in `{folder}`");
    }
}
