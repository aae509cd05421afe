//! These tests cover main rules, and rules that are borrowed from other tools.

use crate::session::*;
use crate::support::Scratch;

/// Returns a text of this many characters that starts with the word.
fn text(word: &str, chars: usize) -> String {
    format!("{word} {}", "x".repeat(chars - word.len() - 1))
}

fn project(files: &[(&str, &str)]) -> Scratch {
    let scratch = Scratch::with(files);
    scratch.write("CLAUDE.md", text("MAINWORD", 1000));
    scratch
}

fn cursor(word: &str, chars: usize) -> String {
    format!("---\nalwaysApply: true\n---\n{}", text(word, chars))
}

fn start(scratch: &Scratch, host: &'static str) -> Said {
    Session::new(scratch, host).start()
}

#[test]
fn borrowed_text_comes_first_and_yields_to_the_main_rules() {
    let scratch =
        project(&[(".cursorrules", "OLDWORD\n"), DB, (".claude/rules/db.md", "---\npaths: [db/**]\n---\nOURWORD\n")]);
    let session = Session::new(&scratch, "codex");
    for (said, borrowed, main) in
        [(session.start(), "OLDWORD", "MAINWORD"), (session.read("db/a"), "DBWORD", "OURWORD")]
    {
        assert!(said.text.find(borrowed).unwrap() < said.text.find(main).unwrap());
        assert_eq!(said.text.matches("the main rules win where they differ").count(), 1);
        assert!(said.has(&format!("the main rules win where they differ) ===\n{borrowed}")));
    }
}

#[test]
fn one_tools_files_are_sent_whole_or_offered_the_smaller_set_first() {
    let described = format!("---\nalwaysApply: true\ndescription: About styles\n---\n{}", text("CURSORB", 2000));
    let scratch = project(&[
        (
            ".cursor/rules/a.mdc",
            &format!("---\nalwaysApply: true\n---\n# Naming\n\n## Files\n\n{}", text("CURSORA", 1500)),
        ),
        (".cursor/rules/b.mdc", &described),
        ("GEMINI.md", &text("GEMINIWORD", 3000)),
        DB,
    ]);
    let session = Session::new(&scratch, "codex");
    let said = session.start();
    assert!(said.has("GEMINIWORD") && !said.has("CURSORA") && !said.has("CURSORB"));
    assert!(
        said.has("read .cursor/rules/a.mdc): Naming; Files") && said.has("read .cursor/rules/b.mdc): About styles")
    );
    assert!(session.write("db/a").has("DBWORD"));
    assert_eq!(session.write("a.txt"), SILENT);

    // The context has none of an offered rule, so an edit has nothing to add or take back.
    scratch.write(".cursor/rules/b.mdc", described.replace("CURSORB", "EDITED"));
    std::fs::remove_file(scratch.path(".cursor/rules/a.mdc")).unwrap();
    let later = session.prompt("Go on.");
    assert!(!later.has("No longer applies") && !later.has("CURSORA"), "{}", later.text);
}

#[test]
fn the_setting_offers_all_or_sends_all() {
    for (borrow, sent) in [(0, 0), (2999, 0), (3000, 1), (100_000, 2)] {
        let scratch =
            project(&[("GEMINI.md", &text("# A\n\nSENT", 3000)), (".cursorrules", &text("# B\n\nSENT", 9000))]);
        scratch.write(".inforce/config.toml", format!("borrow = {borrow}\n"));
        let said = start(&scratch, "codex");
        assert_eq!([said.text.matches("SENT").count(), said.text.matches("- Offered").count()], [sent, 2 - sent]);
    }
}

#[test]
fn repeats_are_left_out_before_the_text_is_counted() {
    let shared = format!("# Shared\n\n{}\n\n", text("SHAREDWORD", 9000));
    let scratch = project(&[
        ("AGENTS.md", &shared),
        ("GEMINI.md", &format!("{shared}# Own\n\nOWNWORD\n")),
        (".cursorrules", &shared),
    ]);
    let said = start(&scratch, "codex");
    assert!(said.has("OWNWORD") && !said.has("SHAREDWORD") && !said.has("Offered"));
}

#[test]
#[cfg_attr(windows, ignore = "makes a link")]
fn with_little_main_text_the_borrowed_files_are_the_repositorys_rules() {
    for (own, imported, is_sent) in [(999, 0, true), (1000, 0, false), (500, 600, false)] {
        let scratch = Scratch::with(&[("GEMINI.md", &text("# G\n\nGEMINIWORD", 9000))]);
        scratch.write("CLAUDE.md", text(if imported > 0 { "@docs/more.md" } else { "Main" }, own));
        scratch.write("docs/more.md", "y".repeat(imported));
        scratch.link("AGENTS.md", "CLAUDE.md");
        assert_eq!(start(&scratch, "codex").has("GEMINIWORD"), is_sent, "{own} + {imported}");
    }
}

#[test]
#[cfg_attr(windows, ignore = "makes a link")]
fn a_file_that_a_main_rule_or_a_setting_names_is_main() {
    let ways: [fn(&Scratch); 3] = [
        |scratch| scratch.write(".inforce/config.toml", "include = [\".cursor/rules/a.mdc\"]\n"),
        |scratch| scratch.write("AGENTS.md", "See @.cursor/rules/a.mdc\n"),
        |scratch| scratch.link(".claude/rules/a.md", "../../.cursor/rules/a.mdc"),
    ];
    for way in ways {
        let scratch = project(&[(".cursor/rules/a.mdc", &cursor("# A\n\nCURSORWORD", 7000))]);
        way(&scratch);
        let said = start(&scratch, "codex");
        assert!(said.has("CURSORWORD") && !said.has("borrowed"), "{}", &said.text[..300]);
    }
}

#[test]
fn what_the_host_loads_by_itself_is_main_also_in_a_subagent_that_lacks_it() {
    let scratch = project(&[("QWEN.md", &text("# Q\n\nQWENWORD", 7000))]);
    let rules = scratch.run(&["resolve", "--host", "qwen", "--json"]).json();
    let qwen = rules["rules"].as_array().unwrap().iter().find(|rule| rule["id"] == "QWEN.md").unwrap();
    assert!(qwen["by"] == "host" && qwen["borrowed"].is_null());
    let other = &scratch.run(&["resolve", "--host", "codex", "--json"]).json()["rules"][0];
    assert!(other["id"] == "QWEN.md" && other["borrowed"] == true && other["offered"] == true);
}

#[test]
fn resolve_sent_prints_what_the_hooks_say_and_nothing_else() {
    let long: String = (0..25).map(|at| format!("{}\n\n", text(&format!("P{at}"), 900))).collect();
    let scratch = project(&[("AGENTS.md", &long), (".cursorrules", &text("OLD", 7000)), DB]);
    let session = Session::new(&scratch, "claude");
    let parts: String =
        (0..8).map(|_| session.start().text).filter(|part| !part.is_empty()).map(|part| part + "\n").collect();
    assert!(parts.contains("This is part 3") && parts.contains("read .cursorrules"));
    assert_eq!(scratch.run(&["resolve", "--host", "claude", "--sent"]).exits(0).out, parts);
    let for_path = scratch.run(&["resolve", "--host", "claude", "--sent", "--path", "db/a.sql"]).out;
    assert_eq!(for_path, session.read("db/a.sql").text + "\n");
    assert_eq!(scratch.run(&["resolve", "--host", "claude", "--sent", "--path", "other.txt"]).out, "");
    scratch.run(&["resolve", "--sent"]).exits(2);
}

#[test]
#[cfg_attr(windows, ignore = "runs a Unix program")]
fn status_says_each_note_and_problem_once_with_its_hosts() {
    let scratch = project(&[(".cursorrules", &text("OLD", 7000))]);
    ["claude", "codex", "gemini"].iter().for_each(|host| scratch.program(host, "echo 1.0.0"));
    let screen = scratch.run(&["status"]).out;
    assert_eq!(screen.matches("only listed for the model: 1 in claude, codex, gemini. Raise the `borrow`").count(), 1);
    assert_eq!(screen.matches("is not installed").count(), 1, "{screen}");
    assert!(screen.contains("run `inforce install claude codex gemini`"), "{screen}");
}

#[test]
fn an_offer_is_made_again_wherever_the_conversation_has_lost_it() {
    for host in ["claude", "qwen"] {
        let scratch = project(&[(".cursorrules", &text("OLD", 7000))]);
        let session = Session::new(&scratch, host);
        session.start();
        session.prompt("Go.");
        assert_eq!(session.open("resume").has("read .cursorrules"), host == "qwen");
        session.prompt("Go.");
        assert!(session.compact().has("read .cursorrules"), "{host}");
    }
}
