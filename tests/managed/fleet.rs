//! A machine's record shows its managed library and each lift, and leaves personal projects out.

use serde_json::{Value, json};

use crate::machine::{Machine, URL, on_a_machine};
use crate::support::column;

fn record(machine: &Machine) -> Value {
    machine.run(&["-C", "/", "report", "--machine", "--json"]).exits(0).json()
}

fn merged(machine: &Machine) -> Value {
    machine.feed(&["report", "--merge", "-", "--json"], &record(machine).to_string()).exits(0).json()
}

#[test]
fn the_fleet_sees_a_managed_library_a_lift_and_a_failed_update() {
    on_a_machine(|machine| {
        // The clone is a fork, so the company's repository is not its `origin`.
        machine.scratch.git(&["remote", "rename", "origin", "upstream"]);
        machine.scratch.git(&["remote", "add", "origin", "git@example.com:PRIVATE/shop.git"]);
        machine.scratch.git(&["init", "-q", "../hobby"]);
        machine.scratch.git(&["-C", "../hobby", "remote", "add", "origin", "git@example.com:PRIVATE/hobby.git"]);
        machine.add(&[]);
        machine.sudo(&["install", "claude", "--scope", "managed"]).exits(0);
        let before_any_session = record(machine)["libraries"][0].take();
        assert_eq!([&before_any_session["name"], &before_any_session["ref"]], ["example.com/acme/rules", "stable"]);
        assert_eq!(before_any_session["commit"], machine.library()["commit"]);

        machine.start_in("../hobby");
        machine.run(&["-C", "../hobby", "switch", "off", "all", "--reason", "PRIVATE"]).exits(0);
        machine.start();
        assert!(machine.writes_a_key().is_refusal());
        machine.run(&["switch", "off", "style", "--reason", "PRIVATE"]).exits(0);
        machine.run(&["switch", "off", "no-keys", "--reason", "A test key"]).exits(0);

        let fleet = merged(machine);
        assert_eq!((&fleet["covered"], &fleet["sessions"]), (&json!(1), &json!(1)), "{fleet:#}");
        assert_eq!(column(&fleet["repositories"], "repository"), ["example.com/acme/shop"]);
        assert_eq!([&fleet["rules"][0]["id"], &fleet["rules"][0]["library"]], ["no-keys", "example.com/acme/rules"]);
        assert_eq!(fleet["rules"][0]["track_record"]["switches"], 1);
        assert_eq!(column(&fleet["switches"], "switch"), ["no-keys", "style"]);
        assert_eq!(column(&fleet["switches"], "reason"), ["A test key", ""]);
        assert_eq!(fleet["switches"][0]["still_off"], true);
        let exported = machine.run(&["receipts", "--machine", "--otlp"]).exits(0).out;
        assert!(exported.contains("A test key"));
        assert!(!exported.contains("PRIVATE") && !fleet.to_string().contains("PRIVATE"));

        machine.run(&["switch", "on", "no-keys"]).exits(0);
        machine.publish(&[("rules/broken.md", "---\nforbid: ['(']\n---\nNo.\n")]);
        assert_ne!(machine.update().code, 0);
        let fleet = merged(machine);
        assert_eq!(fleet["switches"][0]["still_off"], false);
        assert_eq!(column(&fleet["problems"], "kind"), ["update-failed"]);
        assert!(!fleet.to_string().contains("broken.md"));
    });
}

#[test]
fn a_personal_project_leaves_the_record_once_the_library_is_limited() {
    on_a_machine(|machine| {
        machine.scratch.git(&["init", "-q", "../hobby"]);
        machine.scratch.git(&["-C", "../hobby", "remote", "add", "origin", "git@example.com:me/hobby.git"]);
        machine.sudo(&["library", "add", URL, "--managed"]).exits(0);
        machine.start();
        machine.start_in("../hobby");
        machine.run(&["-C", "../hobby", "switch", "off", "hold"]).exits(0);
        let outputs = || [record(machine).to_string(), machine.run(&["receipts", "--machine", "--otlp"]).exits(0).out];
        assert!(outputs().iter().all(|output| output.contains("hobby")));

        machine.add(&[]);
        for output in outputs() {
            assert!(output.contains("example.com/acme/shop") && !output.contains("hobby"), "{output}");
        }
    });
}

#[test]
fn a_switch_that_the_library_has_overruled_is_not_shown_as_off() {
    on_a_machine(|machine| {
        machine.add(&[]);
        machine.run(&["switch", "off", "style"]).exits(0);
        machine.run(&["switch", "off", "no-keys", "--reason", "A test key"]).exits(0);
        let shows = |off: &[&str]| {
            assert_eq!(column(&record(machine)["switches"], "switch"), off);
            let status = machine.run(&["status", "--json"]).json();
            let listed = machine.run(&["switch"]).exits(0).out;
            for id in ["no-keys", "style"] {
                assert_eq!(status["switches_off"].to_string().contains(id), off.contains(&id), "{id}");
                assert_eq!(listed.contains(id), off.contains(&id), "{id}");
            }
        };
        shows(&["no-keys", "style"]);
        machine.publish(&[("rules/style.md", "---\nfinal: true\n---\nSTYLEWORD\n")]);
        machine.update().exits(0);
        assert!(machine.start().has("STYLEWORD"));
        shows(&["no-keys"]);
        machine.add(&["--locked"]);
        shows(&[]);
    });
}

#[test]
fn the_advice_for_a_host_without_managed_hooks_is_one_that_works() {
    on_a_machine(|machine| {
        machine.add(&[]);
        machine.sudo(&["install", "--scope", "managed"]).exits(0);
        machine.scratch.write("~/.kimi-code/config.toml", "");
        let problems = merged(machine)["problems"].take();
        assert_eq!(column(&problems, "message"), ["Kimi Code does not have the hooks"]);
        assert!(problems[0]["help"].as_str().unwrap().starts_with("Run `inforce install` there, as that user."));
        machine.run(&["install", "kimi"]).exits(0);
        assert!(!column(&merged(machine)["problems"], "kind").contains(&"hooks-missing"));
    });
}
