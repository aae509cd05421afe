//! These tests cover `exceptions`, which lift a rule for some projects, repositories or paths.

use jiff::ToSpan;
use serde_json::json;

use super::NO_LOG;
use super::agent::Agent;
use super::session::Session;
use super::support::{Scratch, column};
use super::workshop::workshop;

const CONFIG: &str = ".inforce/config.toml";
const FILE: &str = ".inforce/rules/no-log.md";
const LOG: &str = "console.log(1)\n";

fn in_days(days: i32) -> String {
    (jiff::tz::TimeZone::UTC.to_datetime(jiff::Timestamp::now()).date() + days.days()).to_string()
}

fn no_log(exceptions: &str) -> String {
    format!("---\n{}\nexceptions: {exceptions}\n---\nThe text of no-log.\n", NO_LOG.1)
}

fn with_exceptions(exceptions: &str) -> Scratch {
    workshop(&[("no-log", &format!("{}\nexceptions: {exceptions}", NO_LOG.1))])
}

/// Returns the files of `src/old` and `src/new` in which `verify` reports a new line.
#[track_caller]
fn reported(scratch: &Scratch) -> Vec<String> {
    scratch.write("src/old/a.ts", LOG);
    scratch.write("src/new/a.ts", LOG);
    let report = scratch.run(&["verify", "--all", "--json"]).json();
    assert_eq!(report["complete"], true, "{report}");
    column(&report["findings"], "file").into_iter().map(str::to_owned).collect()
}

#[test]
fn an_exception_for_paths_lifts_the_check_and_the_delivery_there() {
    let scratch = with_exceptions("\n  - paths:\n      - src/old/**\n    reason: Being replaced");
    let agent = Agent::new(&scratch);
    assert_eq!(agent.writes("src/old/a.ts", LOG).text, "");
    assert_eq!(agent.script(|| scratch.write("src/old/b.ts", LOG)).text, "");
    let refusal = agent.writes("src/a.ts", LOG);
    assert!(refusal.has("inforce refused") && refusal.has("except for src/old/**"), "{refusal:?}");
    // A line that leaves the excepted paths is new.
    assert!(agent.runs("mv src/old/b.ts src/c.ts").has("src/c.ts:1"));
    assert_eq!(column(&scratch.run(&["verify", "--json"]).exits(1).json()["findings"], "file"), ["src/c.ts"]);
}

#[test]
fn all_that_an_exception_names_must_hold_and_it_works_on_a_librarys_final_rule() {
    let (both, new) = (&["src/new/a.ts", "src/old/a.ts"][..], &["src/new/a.ts"][..]);
    let scratch = workshop(&[]);
    scratch.write("../team/projects/php/a.md", "PHP.");
    scratch.run(&["library", "add", "../team"]).exits(0);
    scratch.write(CONFIG, format!("project = [\"legacy\", \"php\"]\n{}", scratch.read(CONFIG)));
    scratch.git(&["remote", "add", "origin", "git@example.com:acme/shop.git"]);
    for (keys, expected) in [
        ("project: legacy".to_owned(), &[][..]),
        ("project: [web, legacy], paths: 'src/old/**'".to_owned(), new),
        ("project: web".to_owned(), both),
        ("remote: example.com/acme/*".to_owned(), &[]),
        ("remote: ['https://example.com/acme/shop'], paths: [src/old]".to_owned(), new),
        ("remote: example.com/acme/other, project: legacy".to_owned(), both),
        ("remote: example.com/acme/shop, project: web".to_owned(), both),
        (format!("project: legacy, until: {}", in_days(0)), &[]),
        (format!("project: legacy, until: '{}'", in_days(-1)), both),
    ] {
        // The second exception keeps the name `legacy` known, although no library has a folder for it.
        let exceptions = format!("[{{{keys}, reason: Old}}, {{project: legacy, paths: docs, reason: Prose}}]");
        scratch.write("../team/rules/no-log.md", no_log(&exceptions));
        assert_eq!(reported(&scratch), expected, "{keys}");
    }
    scratch.write("../team/rules/no-log.md", no_log("[]"));
    assert!(scratch.run(&["list"]).exits(2).err.contains("there is no project `legacy`"));
}

#[test]
fn a_broken_exception_grants_nothing_and_the_rule_stays_in_force() {
    let scratch = workshop(&[]);
    for (exceptions, cause) in [
        ("[{paths: [src/**]}]", "gives no `reason`"),
        ("[{paths: [src/**], reason: ' '}]", "gives no `reason`"),
        ("[{reason: Why not}]", "would lift the rule everywhere"),
        ("[{paths: [src/**], reason: Old, untill: 2000-01-01}]", "unknown key `untill`"),
        ("[{paths: [src/**], reason: Old, and slow}]", "put quotes around"),
        ("[{paths: [src/**], reason: Old, until: 2027-02-30}]", "not a date"),
        ("[{paths: [src/**], reason: Old, until: next year}]", "not a date"),
        ("[{paths: [src/**], reason: Old, until: }]", "not a date"),
        ("[{paths: [src/**], project: , reason: Old}]", "no usable value under `project`"),
        ("[{paths: [], reason: Old}]", "no usable value under `paths`"),
        ("[{paths: [src/**, '!src/new/**'], reason: Old}]", "negated glob"),
        ("[{paths: ['src/[a'], reason: Old}]", "broken glob"),
        ("[src/**]", "is not a mapping"),
        ("[{paths: [src/**], reason: Old}", "cannot be read"),
    ] {
        scratch.write(FILE, no_log(exceptions));
        let checked = scratch.run(&["check"]).exits(1).out;
        assert!(checked.contains("error[exception-broken]") && checked.contains(cause), "{exceptions}: {checked}");
        assert_eq!(reported(&scratch).len(), 2, "{exceptions}");
    }
    scratch.write(FILE, no_log("[{paths: [src/new/**]}, {paths: [src/old/**], reason: Old}]"));
    assert_eq!(reported(&scratch), ["src/new/a.ts"]);
}

#[test]
fn check_warns_from_two_weeks_before_the_end() {
    let scratch = workshop(&[]);
    for (days, expected) in
        [(15, &[][..]), (14, &["exception-expiring"]), (0, &["exception-expiring"]), (-1, &["exception-expired"])]
    {
        scratch.write(FILE, no_log(&format!("[{{paths: src/a.ts, reason: Old, until: {}}}]", in_days(days))));
        assert_eq!(column(&scratch.run(&["check", "--json"]).exits(0).json()["findings"], "code"), expected, "{days}");
    }
}

#[test]
fn a_project_hears_only_of_its_own_exceptions_in_a_library_and_the_library_of_all() {
    let scratch = workshop(&[]);
    let exceptions = format!("[{{project: web, reason: Old, until: {}}}]", in_days(3));
    scratch.write("../team/rules/no-log.md", no_log(&exceptions));
    scratch.run(&["library", "add", "../team"]).exits(0);
    assert!(!scratch.run(&["check"]).out.contains("exception-expiring"));
    assert!(scratch.run(&["check", "--project", "web"]).out.contains("expires in 3 days"));
    assert!(scratch.run(&["-C", "../team", "check"]).out.contains("expires in 3 days"));
}

#[test]
fn paths_leave_a_rule_always_on_and_lift_no_command_check() {
    let exceptions = "exceptions: [{paths: [src/**], reason: Old}]";
    let scratch =
        workshop(&[("style", exceptions), ("no-push", &format!("commands: [git push]\nrun: deny\n{exceptions}"))]);
    let start = Session { id: "other", ..Session::new(&scratch, "claude") }.start();
    assert!(start.has("style (always; except for src/**)"), "{start:?}");
    Agent::new(&scratch).may_not(&["git push", "cd src && git push"]);
    assert_eq!(column(&scratch.run(&["check", "--json"]).json()["findings"], "code"), ["exception-idle"]);
}

#[test]
fn an_exception_that_ends_during_a_call_makes_no_old_line_new() {
    let scratch = with_exceptions("[{paths: [src/old/**], reason: Old}]");
    scratch.write("src/old/a.ts", LOG);
    let told = Agent::new(&scratch).script(|| {
        scratch.write(FILE, no_log("[]"));
        scratch.write("src/old/a.ts", format!("{LOG}console.log(2)\n"));
    });
    assert!(told.has("src/old/a.ts:2") && !told.has("src/old/a.ts:1") && !told.has("weakened"), "{told:?}");
}

#[test]
fn a_new_or_wider_exception_is_a_weakening_and_verify_goes_by_the_base() {
    let old = "paths: [src/old/**, src/older/**], reason: Old, until: 2999-01-01";
    let scratch = with_exceptions(&format!("[{{{old}}}]"));
    for (keys, is_weaker) in [
        ("paths: [src/old/**], reason: Reworded, until: 2998-01-01", false),
        ("paths: [src/old/**], project: web, reason: Old, until: 2999-01-01", false),
        ("paths: [src/**], reason: Long over, until: 2001-01-01", false),
        ("paths: [src/old/**], reason: Old, until: 2999-01-02", true),
        ("paths: [src/old/**], reason: Old", true),
        ("project: web, reason: Old, until: 2999-01-01", true),
        ("paths: [src/**], reason: Old, until: 2999-01-01", true),
    ] {
        scratch.write(FILE, no_log(&format!("[{{{keys}}}]")));
        assert_eq!(scratch.run(&["verify"]).exits(0).out.contains("new or wider exception"), is_weaker, "{keys}");
    }
    scratch.write("src/a.ts", LOG);
    scratch.commit();
    scratch.run(&["verify", "--base", "HEAD~1"]).exits(1);
}

#[test]
fn taking_another_projects_name_is_a_weakening() {
    for (keys, clause) in [("", "is now excepted"), ("paths: src/old, ", "is now lifted here")] {
        let scratch = with_exceptions(&format!("[{{project: legacy, {keys}reason: Old}}]"));
        let told = Agent::new(&scratch).script(|| scratch.write(CONFIG, "project = \"legacy\"\n"));
        assert!(told.has(clause), "{told:?}");
        assert!(scratch.run(&["verify", "--strict"]).exits(1).out.contains(clause));
    }
}

#[test]
fn show_report_and_export_know_the_exceptions() {
    let scratch = with_exceptions(
        "[{paths: [src/old/**], reason: '<b>Old</b>', until: 2999-01-01}, {project: web, reason: No logger}]",
    );
    let first = json!({
        "paths": ["src/old/**"], "reason": "<b>Old</b>", "until": "2999-01-01", "applies": true, "expired": false,
    });
    assert_eq!(scratch.run(&["show", "no-log", "--json"]).json()["rules"][0]["exceptions"][0], first);
    let shown = scratch.run(&["show", "no-log"]).exits(0).out;
    assert!(shown.contains("Exception for the project `web` (not for this project): No logger"), "{shown}");

    Agent::new(&scratch);
    assert_eq!(column(&scratch.run(&["report", "--json"]).json()["exceptions"], "reason"), ["<b>Old</b>", "No logger"]);
    assert!(scratch.run(&["report", "--html", "../page.html"]).exits(0).out.contains("2999-01-01"));
    assert!(scratch.read("../page.html").contains("&lt;b&gt;Old"));

    scratch.run(&["export", "codex"]).exits(0);
    assert!(scratch.read("AGENTS.md").contains("except `src/old/**`"));
    let lifted = scratch.run(&["export", "codex", "--project", "web", "--json"]).exits(0).json();
    assert_eq!(column(&lifted["left_out"], "id"), ["no-log"]);
}
