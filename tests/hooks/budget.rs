//! The budget, and a channel's cap.

use crate::session::*;
use crate::support::Scratch;

fn sections(name: &str, count: usize) -> String {
    (0..count).map(|at| format!("# {name}{at}\n\n{}\n\n", "x".repeat(980))).collect()
}

#[test]
fn the_budget_goes_to_final_rules_then_outward_and_cuts_between_sections() {
    let scratch = Scratch::with(&[(".inforce/config.toml", "budget = 5000\n")]);
    scratch.write("~/.config/inforce/rules/fixed.md", format!("---\nfinal: true\n---\n{}", sections("fixed", 1)));
    scratch.write("~/.config/inforce/rules/broad.md", sections("broad", 1));
    scratch.write("GEMINI.md", sections("tool", 3));
    scratch.write(".inforce/rules/own.md", sections("own", 2));
    let session = Session::new(&scratch, "codex");
    let said = session.start();
    assert_eq!(
        ["# fixed0", "# own1", "# tool1", "# tool2", "# broad0"].map(|word| said.has(word)),
        [true, true, true, false, false]
    );
    assert!(said.has("not all sent: `inforce show GEMINI.md`") && said.has("not sent: `inforce show broad`"));
    assert_eq!((session.write("a.txt"), session.prompt("Go on.")), (SILENT, SILENT));
}

#[test]
fn each_touch_has_the_budget_anew_and_what_is_over_causes_no_hold() {
    let scratch = Scratch::with(&[(".inforce/config.toml", "budget = 1500\n")]);
    scratch.write("a/GEMINI.md", sections("a", 2));
    scratch.write("b/GEMINI.md", sections("b", 1));
    scratch.write("c/GEMINI.md", "y".repeat(2000));
    let session = Session::new(&scratch, "codex");
    let said = session.read("a/x");
    assert!(said.has("# a0") && !said.has("# a1") && session.read("b/x").has("# b0"));
    let said = session.write("c/x");
    assert!(!said.is_denied() && said.has("inforce show c/GEMINI.md"));
    assert_eq!((session.write("c/x"), session.write("a/x")), (SILENT, SILENT));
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
