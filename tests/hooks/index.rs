//! The index of a large rule folder makes a call cheaper, and never changes its answer.

use std::time::Duration;

use inforce::testing::repo::{Project, RepoPath};
use inforce::testing::rules::glob::Glob;
use inforce::testing::stack::index::Focus;
use inforce::testing::stack::{Request, Stack};
use proptest::prelude::*;

use crate::session::*;
use crate::support::{Scratch, tree};

const INDEX: &str = "~/.cache/inforce/index";

fn rule(folder: &str, text: &str) -> String {
    format!("---\npaths: [\"{folder}/**\"]\n---\n{text}\n")
}

/// Creates a project whose index has been written, with one session under way.
fn indexed(more: &[(&str, &str)]) -> Scratch {
    let scratch = Scratch::with(more);
    (10..60).for_each(|at| {
        scratch.write(&format!(".inforce/rules/r{at}.md"), rule(&format!("d{at}"), &format!("RULE-{at}.")))
    });
    // A file is noted only once its clock tick has passed.
    std::thread::sleep(Duration::from_millis(150));
    Session::new(&scratch, "codex").start();
    Session::new(&scratch, "codex").shell("true");
    assert_eq!(tree(&scratch.path(INDEX)).len(), 1);
    scratch
}

#[test]
fn a_call_reads_only_the_rules_that_could_concern_it() {
    let scratch = indexed(&[]);
    let user = scratch.user();
    let focus = Focus { paths: vec![(RepoPath::new("d11/a").unwrap(), false)], known: ["r12".to_owned()].into() };
    let request = Request { focus: Some(focus), ..Request::default() };
    let [first, stack] = [(); 2].map(|()| Stack::load(&Project::find(&scratch.root), &user, &request));
    assert_eq!(first.rules.len(), 50);
    assert_eq!(stack.rules.iter().map(|rule| rule.id.as_str()).collect::<Vec<_>>(), ["r11", "r12"]);
}

#[test]
fn an_edit_that_keeps_the_size_and_the_time_is_seen() {
    let scratch = indexed(&[]);
    let session = Session::new(&scratch, "codex");
    let file = scratch.path(".inforce/rules/r20.md");
    let modified = file.metadata().unwrap().modified().unwrap();
    for folder in ["e20", "f20", "g20"] {
        std::fs::write(&file, rule(folder, "RULE-20.")).unwrap();
        std::fs::File::options().append(true).open(&file).unwrap().set_modified(modified).unwrap();
        let session = Session { id: folder, ..session };
        session.start();
        assert!(session.read(&format!("{folder}/a")).has("RULE-20."));
    }
}

#[test]
fn a_damaged_index_is_rebuilt() {
    let scratch = indexed(&[]);
    let (index, session) = (tree(&scratch.path(INDEX)).into_keys().next().unwrap(), Session::new(&scratch, "codex"));
    let sound = std::fs::read_to_string(&index).unwrap();
    for (damaged, at) in
        [(sound.replace("d30", "x30"), 30), (sound[..sound.len() / 2].to_owned(), 31), ("\0".to_owned(), 32)]
    {
        std::fs::write(&index, damaged).unwrap();
        assert!(session.read(&format!("d{at}/a")).has(&format!("RULE-{at}.")));
        assert_eq!(std::fs::read_to_string(&index).unwrap(), sound);
    }
}

#[test]
fn a_rule_that_acts_on_others_still_does_when_its_own_paths_are_not_touched() {
    let scratch = indexed(&[
        ("~/.config/inforce/rules/r40.md", "REPLACEDWORD\n"),
        ("~/.config/inforce/rules/old.md", "RETIREDWORD\n"),
        (".inforce/rules/new.md", "---\npaths: [far/**]\nsupersedes: old\n---\nNew.\n"),
        (".inforce/rules/guard.md", "---\npaths: [far/**]\nwrite: deny\n---\nNo.\n"),
    ]);
    let session = Session::new(&scratch, "codex");
    assert_eq!(session.shell("true"), SILENT);
    assert!(session.write(".inforce/rules/guard.md").is_denied());
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 3000, rng_seed: proptest::test_runner::RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn whatever_a_glob_matches_has_its_ends(
        pattern in "/?((a|b|\\*|\\*\\*|\\?|\\[ab\\]|\\{a,b/a\\}|a\\.b|\\*\\.b|a\\*)/){0,2}(a|\\*|\\*\\*|\\*\\.b|\\[ab\\])/?",
        path in "((a|b|a\\.b)/){0,3}(a|b|a\\.b)",
    ) {
        let glob = Glob::new(&pattern).unwrap();
        prop_assert!(!glob.matches(&path) || glob.ends().any(|(start, end)| path.starts_with(start) && path.ends_with(end)));
        prop_assert!(!glob.is_about(&path) || glob.ends().any(|(start, _)| path.starts_with(start)));
    }
}
