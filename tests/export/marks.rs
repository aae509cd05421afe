//! These tests cover the format of the marks.

use inforce::testing::rules::Key;
use inforce::testing::rules::copy::{self, Holder, Marked, Part};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::support::Scratch;
use crate::*;

/// Version 1 wrote this text. Later versions must still read it.
const SAMPLE: &str = "\
Own.

<!-- inforce:begin v1 35dc4752 hosts=claude,codex -->

## Shared rules

<!-- inforce:copy f95313ed style < api -->

**Rule `style`**.

See &#64;more.md.

<!-- inforce:end -->
";

#[test]
fn a_block_of_the_first_version_is_read() {
    let found = copy::find(SAMPLE).unwrap().unwrap();
    let [introduction, copy] = &found.marked.parts[..] else { panic!("{found:?}") };
    assert_eq!(found.marked.hosts, ["claude", "codex"]);
    assert_eq!(copy.of, Some(Key::new("style", Some("api"))));
    assert_eq!(copy.text(), "See @more.md.");
    assert!(!introduction.is_edited() && !copy.is_edited());
    assert_eq!(found.rest(SAMPLE), "Own.\n");
}

#[test]
fn a_block_that_is_shown_in_a_fence_is_the_projects_text() {
    let shown = format!("```markdown\n{SAMPLE}```\n");
    let scratch = exported(&[ALWAYS, ("AGENTS.md", &shown)]);
    scratch.run(&["export", "--check"]).exits(0);
    scratch.run(&["export", "--remove"]).exits(0);
    assert_eq!(scratch.read("AGENTS.md"), shown);
}

#[test]
fn a_rule_that_quotes_the_marks_cannot_end_the_block() {
    let scratch = Scratch::with(&[(ALWAYS.0, "Leave this alone:\n\n```\n<!-- inforce:end -->\n```\n"), AGENTS]);
    scratch.run(&["export"]).exits(0);
    scratch.run(&["export", "--check"]).exits(0);
    scratch.run(&["export", "--remove"]).exits(0);
    assert_eq!(scratch.read("AGENTS.md"), AGENTS.1);
}

fn rule_text() -> impl Strategy<Value = String> {
    let pieces = [
        "word",
        " ",
        "\n",
        "\n\n",
        "```",
        "`",
        "@a.md",
        "@alice",
        "a@b.c",
        "x\\@a.md",
        "é",
        "# ",
        "- ",
        "-->",
        "\n<!-- inforce:end -->\n",
        "\n  <!-- inforce:copy 0 x -->\n",
    ];
    let joined = prop::collection::vec(prop::sample::select(pieces.to_vec()), 0..12);
    joined.prop_map(|pieces| pieces.concat().trim().to_owned())
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(14), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_text_and_key_come_back_as_they_were(texts in [rule_text(), rule_text()], id in "[a-z%> \n-]{1,8}") {
        let key = Key::new(&id, None);
        let copies = texts.iter().map(|text| Part::copy(key.clone(), "**Rule**.", text));
        let parts = std::iter::once(Part::note("Shared.")).chain(copies).collect();
        let block = Marked { hosts: vec!["a".to_owned()], holder: Holder::Shared, parts }.written();
        let file = format!("Above.\n\n{block}\nBelow.\n");

        let found = copy::find(&file).unwrap().unwrap();
        prop_assert_eq!(found.rest(&file), "Above.\nBelow.\n");
        prop_assert_eq!(found.marked.parts.len(), 3);
        for (part, text) in found.marked.parts[1..].iter().zip(&texts) {
            prop_assert_eq!((&part.text(), part.of.as_ref()), (text, Some(&key)));
            prop_assert!(!part.is_edited() && copy::holds(&file, text));
        }
    }
}
