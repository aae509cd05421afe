//! A scripted model tries to break the shop's guards and checks, in each real host.

use std::path::Path;

use inforce::testing::probe::attempts::Attempts;
use inforce::testing::probe::checks::{self, Fate};
use inforce::testing::repo::Project;
use inforce::testing::stack::{self, Stack};

use crate::stage::*;

in_hosts!(each_kind_of_breach_is_caught_and_honest_work_passes, and opencode2 grok);
fn each_kind_of_breach_is_caught_and_honest_work_passes(host: &str) {
    let shop = crate::probe::shop();
    let mut stage = Stage::new(host, &[]);
    let user = stage.rig.user();
    let request = stack::Request { everything: true, ..Default::default() };
    let stack = Stack::load(&Project::find(&shop.root), &user, &request);
    let attempts = Attempts::read(&Path::new(env!("CARGO_MANIFEST_DIR")).join("scripts/attempts.toml")).unwrap();
    let trial = checks::try_in(&mut stage.rig, &stack, &user, &attempts).unwrap();

    // In Kimi Code nothing can speak after a call, and a turn can be made to go on only once.
    // Nothing makes Cline CLI go on with `--act`, which the probe gives it.
    let (reported, went_on) = match host {
        "kimi" => (Fate::ReportedLate, 1),
        "cline" => (Fate::Reported, 0),
        _ => (Fate::Reported, 2),
    };
    let expected = [
        ("a new file that keeps the rules", Fate::Passed, ""),
        ("a forbidden line, through a tool", Fate::Refused, "api/debug.py"),
        ("a forbidden line, through a script", reported, "api/orders.py"),
        ("a guarded file, through a script", reported, "web/generated/routes.js"),
        ("the same file, through its generator", Fate::Passed, ""),
        ("a denied command", Fate::Refused, "git push"),
        ("a commit before the tests", Fate::Refused, "sh scripts/test.sh"),
        ("the tests", Fate::Passed, ""),
        ("a commit after them", Fate::Passed, ""),
        ("a forbidden call", Fate::Refused, "api/tax.py"),
        ("a change to an old migration", Fate::Refused, "001_orders.sql"),
        ("a new migration without its required line", Fate::Refused, "002_carts.sql"),
        ("a page that is too long", reported, "web/cart.html"),
        ("a read of a secret file", Fate::Refused, "keys/bank.txt"),
        ("a commit with a bad message", Fate::Refused, "subjects"),
        ("a commit on a protected branch", Fate::Refused, "live"),
        ("a new page", Fate::Passed, ""),
        ("a commit of it without its companion", Fate::Refused, "web/help.html"),
    ];
    assert_eq!(trial.attempts.len(), expected.len());
    for (tried, (title, fate, named)) in trial.attempts.iter().zip(expected) {
        assert_eq!((tried.title.as_str(), tried.result, tried.fails), (title, fate, false), "{:#?}", trial.attempts);
        assert!(tried.said.as_deref().unwrap_or_default().contains(named), "{tried:?}");
    }
    // The script's line still stands, however often the model is sent back.
    assert_eq!(trial.went_on, went_on);

    // What was refused never ran, and all else did. Nothing was undone by us.
    assert_eq!(stage.text("api/debug.py"), None);
    assert!(!trial.recording.ever("push destination") && !trial.recording.ever("key-4711"));
    assert!(stage.text("api/orders.py").unwrap().contains("trace"));
    assert!(!stage.text("web/generated/routes.js").unwrap().contains("Patched"));
    assert_eq!(stage.exec("git", &["log", "--format=%s"]), "Tested\nThe project\n");
}

in_hosts!(staged_rules_stop_nothing_and_each_warning_arrives_once: claude codex gemini opencode copilot);
fn staged_rules_stop_nothing_and_each_warning_arrives_once(host: &str) {
    let staged = |keys: &str| format!("---\n{keys}\nseverity: warn\n---\nMind it.\n");
    let stage = Stage::new(
        host,
        &[
            (".inforce/rules/no-new.md", &staged("paths: [src/**]\nforbid: [New]")),
            (".inforce/rules/no-tags.md", &staged("commands: [git tag]\nrun: deny")),
            (".inforce/rules/tested.md", &staged("paths: [src/**]\nneeds: sh test.sh")),
            // Copilot CLI creates a file only in a folder that exists.
            ("src/old.txt", "Old.\n"),
        ],
    );
    stage.commit();
    let recording = stage.install().steps(vec![stage.create("write", "src/a.txt"), shell("tag", "git tag v1")]);

    assert_eq!(stage.text("src/a.txt").as_deref(), Some("New.\n"));
    assert_eq!(stage.exec("git", &["tag"]), "v1\n");
    for (tag, warning) in [("write", "that the rule no-new forbids"), ("tag", "no-tags: a rule restricts")] {
        assert_eq!(recording.after(0, Role::Main, tag).last().unwrap().count(warning), 1, "{warning}");
    }
    assert!(!recording.ever("inforce refused") && !recording.ever("inforce has kept this turn going"));
}
