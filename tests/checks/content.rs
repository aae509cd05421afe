//! These tests cover which lines count as new, for edits before a call and for violations at the end of a turn.

use inforce::testing::checks::{Memory, State, Violation, ViolationKind, producers};
use inforce::testing::effects::{Call, Edit, Effects};
use inforce::testing::repo::RepoPath;
use proptest::prelude::*;
use proptest::test_runner::{RngSeed, TestRunner};

use super::agent::Agent;
use super::diffing::{in_a_hook, listed};
use super::support::Scratch;
use super::{NO_LOG, project};

fn whole(text: &str) -> Edit {
    Edit::Whole(text.to_owned())
}

fn replace(old: &str, new: &str) -> Edit {
    Edit::Replace { old: old.to_owned(), new: new.to_owned(), is_all: false }
}

fn violations_of(scratch: &Scratch, edits: &[(&str, Edit)]) -> Vec<Violation> {
    let edits = edits.iter().map(|(path, edit)| (RepoPath::new(path).unwrap(), edit.clone())).collect();
    in_a_hook(scratch, |_, engine| {
        let activity = producers::predicted(engine, &Call::Other, &Effects { edits, ..Effects::default() }, true);
        let findings = engine.evaluate(&activity, &mut State::without_session(&scratch.root, &mut Memory::default()));
        findings.into_iter().map(|finding| finding.violation).collect()
    })
}

/// Returns the lines that are new when `src/a.ts` holds `old` and is edited.
fn new_lines(old: impl AsRef<[u8]>, edit: Edit) -> Vec<usize> {
    let scratch = project(&[NO_LOG]);
    scratch.write("src/a.ts", old);
    violations_of(&scratch, &[("src/a.ts", edit)]).iter().map(|found| found.line.as_ref().unwrap().number).collect()
}

#[test]
fn only_the_message_for_the_model_that_wrote_a_line_shows_the_match() {
    let scratch = project(&[("keys", r"forbid: 'sk-\w+'")]);
    let found = violations_of(&scratch, &[("a.py", whole("import os\nkey = 'sk-hunter2'\n"))]);
    assert_eq!(found[0].cause, "a.py:2 has a line that the rule keys forbids");
    assert_eq!(
        found[0].cause_with_source.as_deref(),
        Some("a.py:2 would have `sk-hunter2`, which the rule keys forbids")
    );
}

#[test]
fn a_long_line_has_the_same_matches_as_a_short_one() {
    let scratch = project(&[("keys", "forbid: '(?i)api.*secret|token'")]);
    let old = "api token; ".repeat(2000);
    scratch.write("a.js", &old);
    assert_eq!(listed(&violations_of(&scratch, &[("a.js", whole(&format!("x; {old}")))])), [""; 0]);
    assert_eq!(listed(&violations_of(&scratch, &[("a.js", whole(&format!("{old} token;")))])), ["a.js:1"]);
}

#[test]
fn old_lines_never_count() {
    let old = "a();\nconsole.log('x', y); console.log(z);\nb();\n";
    let rewritten = [
        "b();\na();\nconsole.log('x', y); console.log(z);\n",
        "a();\n\t\tconsole.log( \"x\", y )\n\t\tconsole.log(z)\nb();\n",
        "a();\nconsole.log(\n  'x',\n  y,\n);\nconsole.log(z);\nb();\n",
        "\u{feff}a();\r\nconsole.log('x', y); console.log(z);\r\nb();\r\n",
        "a();\nconsole.log('other words'); console.log(z);\nb();\n",
    ];
    for new in rewritten {
        assert_eq!(new_lines(old, whole(new)), [0; 0], "{new}");
    }
}

#[test]
fn the_line_that_is_new_is_the_one_reported() {
    let old = "a();\nconsole.log(x, y);\nb();\n";
    assert_eq!(new_lines(old, whole("console.log(n);\na();\nconsole.log(\n  x,\n  y,\n);\nb();\n")), [1]);
    assert_eq!(new_lines(old, whole("console.log(x, y);\nc();\na();\nconsole.log(x, y);\nb();\n")), [1]);
    assert_eq!(new_lines(old, whole("console.log(n);\nc();\na();\nconsole.log(reworded);\nb();\n")), [1]);
    assert_eq!(new_lines(old, replace("(x, y);", "(x, y); console.log(z);")), [2]);
    assert_eq!(new_lines(old, Edit::Append("console.log(x, y);\n".into())), [4]);
}

#[test]
fn a_line_may_move_between_files_but_a_removal_pays_for_no_other_line() {
    let scratch = project(&[NO_LOG]);
    scratch.write("src/a.ts", "console.log(a, b);\n");
    let after_removal = |text| listed(&violations_of(&scratch, &[("src/a.ts", whole("")), ("src/b.ts", whole(text))]));
    assert_eq!(after_removal("console.log(\n  a,\n  b\n)\n"), [""; 0]);
    assert_eq!(after_removal("console.log(c);\n"), ["src/b.ts:1"]);
    assert_eq!(after_removal("console.log(a, b);\nconsole.log(a, b);\n"), ["src/b.ts:2"]);
}

#[test]
fn an_edit_is_judged_in_its_file_and_also_when_it_does_not_fit() {
    assert_eq!(new_lines("a();\nconsole.warn(x);\n", replace("warn", "log")), [2]);
    assert_eq!(new_lines("a();\r\nb();\r\n", replace("a();\nb();", "a();\nb();\nconsole.log(1);")), [3]);
    assert_eq!(new_lines("z();\n\ta();\n\tb();\n", replace("  a();\n  b();\n", "a();\nconsole.log(1);\n")), [3]);
    assert_eq!(new_lines("z();\na();\n", replace("a();\nmisremembered();", "a();\nconsole.log(1);")), [3]);
    assert_eq!(new_lines("console.log('x');\n", replace("console.log(\"x\");", "console.log(\"x\");\nb();")), [0; 0]);
    assert_eq!(new_lines("", replace("", "console.log(1);")), [1]);
    let each = Edit::Replace { old: "warn".into(), new: "log".into(), is_all: true };
    assert_eq!(new_lines("console.warn(1);\nconsole.warn(2);\n", each), [1, 2]);
}

#[test]
fn utf16_is_read_and_a_small_edit_of_a_huge_file_is_judged() {
    let utf16: Vec<u8> = "\u{feff}console.log(1);\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(new_lines(utf16, whole("a();\nconsole.log(1);\n")), [0; 0]);

    let scratch = project(&[NO_LOG]);
    scratch.write("src/a.ts", vec![b'\n'; 17 << 20]);
    let rewritten = violations_of(&scratch, &[("src/a.ts", whole("console.log(1);"))]);
    assert_eq!(rewritten, []);
    assert_eq!(violations_of(&scratch, &[("src/a.ts", replace("a();", "console.log(1);"))]).len(), 1);
}

#[test]
fn adding_an_exemption_is_a_finding_of_its_own() {
    let kinds = |old: &str, new: &str| -> Vec<ViolationKind> {
        let scratch = project(&[NO_LOG]);
        scratch.write("src/a.ts", old);
        violations_of(&scratch, &[("src/a.ts", whole(new))]).iter().filter_map(|found| found.kind).collect()
    };
    let exempt = "console.log(1); // inforce-allow: no-log\n";
    assert_eq!(kinds("", exempt), [ViolationKind::Exemption]);
    assert_eq!(kinds("console.log(1);\n", exempt), [ViolationKind::Exemption]);
    assert_eq!(kinds("", "console.log(1); <!-- inforce-allow: other, no-log-->"), [ViolationKind::Exemption]);
    assert_eq!(kinds("a(); // inforce-allow: no-log\n", exempt), [ViolationKind::Exemption]);
    assert_eq!(kinds("", "console.log(1); // inforce-allow: no-logs"), [ViolationKind::Forbid]);
    assert_eq!(kinds(exempt, "console.log(2);\n"), [ViolationKind::Forbid]);
    assert_eq!(kinds(exempt, "a();\n  console.log(\n 1\n); // inforce-allow: no-log\n"), []);
}

#[test]
fn rule_files_and_other_paths_are_exempt_and_a_broken_expression_stops_no_other() {
    let scratch = project(&[("r", "paths: ['**', '!tools/**']\nforbid: ['(', 'TODO']")]);
    let paths = [
        "AGENTS.md",
        "web/.cursor/rules/a.mdc",
        ".inforce/rules/b.md",
        ".inforce/copies/c.md",
        "tools/a.sh",
        "README.md",
    ];
    assert_eq!(listed(&violations_of(&scratch, &paths.map(|path| (path, whole("TODO"))))), ["README.md:1"]);
}

#[test]
fn a_line_stands_until_it_is_gone_and_an_old_twin_does_not_keep_it() {
    for (tail, standing) in [
        ("c();\nconsole.log(x);\nd();\n", Some("src/a.ts:5")),
        ("e();\nc();\n\t console.log(\n x\n);\nd();\n", Some("src/a.ts:6")),
        ("c();\nconsole.log(reworded);\nd();\n", Some("src/a.ts:5")),
        ("c();\nd();\n", None),
        ("c();\nd();\nconsole.log(the_persons);\n", None),
        ("c();\nconsole.log(x); // inforce-allow: no-log\nd();\n", None),
    ] {
        let scratch = project(&[NO_LOG]);
        let old = "a();\nconsole.log(x);\nb();\n";
        scratch.write("src/a.ts", old);
        let agent = Agent::new(&scratch);
        agent.script(|| scratch.write("src/a.ts", format!("{old}c();\nconsole.log(x);\nd();\n")));
        scratch.write("src/a.ts", format!("{old}{tail}"));
        let reason = agent.sent_back();
        assert_eq!(reason.is_some(), standing.is_some(), "{tail}");
        assert!(reason.unwrap_or_default().contains(standing.unwrap_or_default()), "{tail}");
    }
}

#[test]
fn a_line_that_stands_is_followed_to_another_file() {
    let scratch = project(&[NO_LOG]);
    let agent = Agent::new(&scratch);
    agent.script(|| scratch.write("src/a.ts", "console.log(x);\n"));
    let moved = agent.script(|| std::fs::rename(scratch.path("src/a.ts"), scratch.path("src/b.ts")).unwrap());
    assert!(!moved.has("inforce found"));
    assert!(agent.sent_back().unwrap().contains("src/b.ts:1"));
}

#[test]
fn shuffling_and_indenting_lines_over_two_files_hides_no_new_line_and_blames_no_old_one() {
    let scratch = project(&[NO_LOG]);
    let paths = ["src/a.ts", "src/b.ts"];
    let line = prop::sample::select(vec!["console.log(a);", "console.log(b, c);", "work();", "}", ""]);
    let cases = prop::collection::vec(line, 0..16).prop_flat_map(|old| {
        let new = [old.clone(), vec!["console.log(fresh);"]].concat();
        (0..=old.len(), 0..=old.len(), Just(old), Just(new).prop_shuffle())
    });
    let config = ProptestConfig { rng_seed: RngSeed::Fixed(13), failure_persistence: None, ..Default::default() };
    let outcome = TestRunner::new(config).run(&cases, |(old_cut, new_cut, old, new)| {
        let old = [&old[..old_cut], &old[old_cut..]].map(|lines| lines.join("\n"));
        let texts = [&new[..new_cut], &new[new_cut..]].map(|lines| lines.join("\r\n  "));
        let edits: Vec<_> = paths.into_iter().zip(texts.map(Edit::Whole)).collect();
        paths.iter().zip(old).for_each(|(path, text)| scratch.write(path, text));
        let fresh = new.iter().position(|line| line.contains("fresh")).unwrap();
        let place = if fresh < new_cut {
            format!("src/a.ts:{}", fresh + 1)
        } else {
            format!("src/b.ts:{}", fresh - new_cut + 1)
        };
        prop_assert_eq!(listed(&violations_of(&scratch, &edits)), [place]);
        Ok(())
    });
    outcome.unwrap();
}
