//! These tests cover the budget, and a channel's cap.

use crate::session::*;
use crate::support::Scratch;

fn sections(name: &str, count: usize) -> String {
    (0..count).map(|at| format!("# {name}{at}\n\n{}\n\n", "x".repeat(980))).collect()
}

/// Returns what Codex is sent at the start, from the project's own rules and those of other tools.
fn start_with(budget: usize, files: &[(&str, &str)]) -> Said {
    let scratch = Scratch::with(files);
    scratch.write(".inforce/config.toml", format!("budget = {budget}\n"));
    Session::new(&scratch, "codex").start()
}

#[test]
fn the_budget_goes_to_final_rules_then_recorded_then_main_then_borrowed() {
    let fixed = format!("---\nfinal: true\n---\n{}", sections("fixed", 2));
    let files = [
        ("~/.config/inforce/rules/z.md", fixed.as_str()),
        ("~/.config/inforce/rules/users.md", &sections("users", 2)),
        ("CLAUDE.md", &"main0 ".repeat(150)),
        ("GEMINI.md", &"tool0 ".repeat(140)),
    ];
    let sent = |budget| {
        let said = start_with(budget, &files);
        ["# fixed1", "# users1", "main0", "tool0"].iter().take_while(|word| said.has(word)).count()
    };
    assert_eq!([2000, 4000, 4900, 5800].map(sent), [1, 2, 3, 4]);
    let said = start_with(3000, &files);
    assert!(said.has("# users0") && !said.has("main0") && !said.has("tool0"));
    assert!(said.has("not all sent: `inforce show users`") && said.has("not sent: `inforce show CLAUDE.md`"));
}

#[test]
fn short_rules_arrive_whole_before_a_long_one_is_cut_whatever_their_names() {
    for (long, short) in [("a", "z"), ("z", "a")] {
        let (long, short) = (format!(".inforce/rules/{long}.md"), format!(".inforce/rules/{short}.md"));
        let said = start_with(3000, &[(&long, &sections("long", 5)), (&short, &sections("short", 1))]);
        assert_eq!(["# short0", "# long1", "# long2"].map(|word| said.has(word)), [true, true, false]);
    }
}

#[test]
fn a_cut_leaves_no_heading_or_lead_in_without_its_text() {
    let long = "y".repeat(900);
    let endings = [
        format!("# DANGLING\n\n## Below\n\n{long}"),
        format!("DANGLING, as follows:\n\n{long}"),
        format!("**DANGLING**\n\n{long}"),
        format!("DANGLING are these.\n\n- {long}"),
        format!("DANGLING, like this.\n\n```\n{long}\n```"),
    ];
    for ending in endings {
        let said = start_with(500, &[("CLAUDE.md", &format!("FIRST paragraph.\n\n{ending}\n"))]);
        assert!(said.has("FIRST") && !said.has("DANGLING") && said.has("not all sent"), "{}", said.text);
    }
}

#[test]
fn a_long_rule_without_headings_or_with_one_is_cut_between_paragraphs() {
    let paragraphs: String = (0..10).map(|at| format!("P{at} {} END{at}\n\n", "x".repeat(990))).collect();
    for title in ["", "# Title\n\n", "# Title\n\nIntroduction.\n\n## All of it\n\n"] {
        let said = start_with(3500, &[("CLAUDE.md", &format!("{title}{paragraphs}"))]);
        assert!(said.has("END2") && !said.has("P3"), "{title}");
    }
}

#[test]
fn a_heading_whose_sections_are_all_there_already_is_left_out() {
    let said = start_with(
        9000,
        &[("AGENTS.md", "## Tests\n\nRun them.\n"), ("CLAUDE.md", "# Notes\n\n## Tests\n\nRun them.\n")],
    );
    assert_eq!(said, SILENT);
}

#[test]
fn a_teams_new_rule_arrives_in_a_context_whose_budget_lower_ranks_have_spent() {
    let scratch = Scratch::with(&[(".inforce/config.toml", "budget = 2000\n"), ("CLAUDE.md", &"x".repeat(2000))]);
    let session = Session::new(&scratch, "codex");
    session.start();
    scratch.write(".inforce/rules/cards.md", "Never log card numbers.\n");
    assert!(session.prompt("Go on.").has("Never log card numbers."));
}

#[test]
fn what_did_not_fit_one_touch_comes_with_the_next_of_its_own_paths_and_holds_a_write() {
    let scratch = Scratch::with(&[(".inforce/config.toml", "budget = 2500\n")]);
    for name in ["a", "b", "c", "d"] {
        scratch.write(&format!("pk/{name}/GEMINI.md"), sections(name, 1));
        scratch.write(&format!("pk/{name}/package.json"), "{}");
    }
    let session = Session::new(&scratch, "codex");
    let first = session.shell("grep version pk/*/package.json");
    let lacking: Vec<&str> =
        ["a", "b", "c", "d"].into_iter().filter(|name| !first.has(&format!("# {name}0"))).collect();
    assert_eq!(lacking.len(), 2);
    assert_eq!((session.write("other.txt"), session.prompt("Go on.")), (SILENT, SILENT));

    assert!(session.read(&format!("pk/{}/index.js", lacking[0])).has(&format!("# {}0", lacking[0])));
    let file = format!("pk/{}/index.js", lacking[1]);
    let held = session.write(&file);
    assert!(held.is_denied() && held.has(&format!("# {}0", lacking[1])));
    assert_eq!(session.write(&file), SILENT);
}

#[test]
fn a_paragraph_that_no_touch_has_room_for_is_named_once_and_holds_nothing() {
    let scratch = Scratch::with(&[(".inforce/config.toml", "budget = 1500\n"), ("c/GEMINI.md", &"y".repeat(2000))]);
    let session = Session::new(&scratch, "codex");
    let said = session.write("c/x");
    assert!(!said.is_denied() && said.has("inforce show c/GEMINI.md"));
    assert_eq!(session.write("c/x"), SILENT);
}

#[test]
fn the_eight_start_entries_of_claude_code_carry_the_default_budget_in_any_shape() {
    let paragraphs =
        |size: usize| (0..39_000 / size).map(|at| format!("{at:05}{}\n\n", "ß".repeat(size - 7))).collect::<String>();
    let fence = format!("```rust\n{}```", "let a = 1; // ß\n".repeat(2400));
    for text in [paragraphs(100), paragraphs(3400), paragraphs(4900), "ß".repeat(39_000), "😀ß".repeat(12_000), fence]
    {
        let scratch = Scratch::with(&[("GEMINI.md", &text)]);
        let session = Session::new(&scratch, "claude");
        let parts = [(); 8].map(|()| session.start().text);
        assert!(parts.iter().all(|part| part.encode_utf16().count() <= 10_000 && part.matches("```").count() % 2 == 0));
        assert!(parts.iter().all(|part| part.is_empty() || part.contains("rule: GEMINI.md")));
        assert_eq!(parts.concat().matches('ß').count(), text.matches('ß').count());
    }
}

#[test]
fn what_does_not_fit_stays_owed_and_holds_a_write() {
    let scratch = Scratch::new();
    scratch.write("db/GEMINI.md", sections("part", 30));
    let session = Session::new(&scratch, "claude");
    let (read, batch, write) = (session.read("db/a"), session.answered(), session.write("db/a"));
    assert!(write.is_denied());
    let all = [read.text, batch.text, write.text].concat();
    assert!((0..30).all(|at| all.matches(&format!("# part{at}\n\nxxx")).count() == 1));
}
