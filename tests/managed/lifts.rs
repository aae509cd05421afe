//! A person can lift one final rule for an hour, with a reason that is recorded.

use std::fs;

use serde_json::{Value, json};

use crate::machine::*;
use crate::support::{column, tree};

const HOUR: i64 = 3_600_000;

#[test]
fn a_lift_needs_a_reason_is_for_one_rule_and_leaves_a_receipt() {
    on_a_machine(|machine| {
        machine.add(&[]);
        machine.start();
        let refusal = machine.writes_a_key();
        assert!(refusal.for_person.contains("inforce switch off no-keys --reason TEXT") && !refusal.has("switch"));
        for no_reason in [&[][..], &["--reason", " \n"]] {
            let refused = machine.run(&[&["switch", "off", "rule:no-keys"], no_reason].concat()).exits(2);
            assert!(refused.err.contains("needs a reason"));
        }
        machine.scratch.write(".inforce/config.toml", "broken [");
        let lifted = machine.run(&["switch", "off", "no-keys", "--reason", "A test key"]).exits(0);
        assert!(lifted.err.contains("is lifted in this project until"), "{lifted:?}");
        fs::remove_file(machine.scratch.path(".inforce/config.toml")).unwrap();
        assert!(!machine.writes_a_key().is_refusal());
        assert!(machine.write("gen/a.js", "New.").is_refusal());
        assert_eq!(machine.run(&["status", "--json"]).json()["switches_off"], json!(["no-keys"]));

        machine.run(&["switch", "on", "no-keys"]).exits(0);
        assert!(machine.writes_a_key().is_refusal());
        let receipts = &machine.run(&["receipts", "--json"]).json()["switches"];
        assert_eq!(column(receipts, "reason"), ["A test key", ""]);
        assert_eq!(column(receipts, "remote"), ["example.com/acme/shop"; 2]);
        assert_eq!(receipts[0]["until"].as_i64().unwrap() - receipts[0]["at"].as_i64().unwrap(), HOUR);
    });
}

#[test]
fn a_lift_ends_after_an_hour_whatever_its_files_say() {
    on_a_machine(|machine| {
        machine.add(&[]);
        machine.run(&["switch", "off", "no-keys", "--reason", "A test key"]).exits(0);
        let receipt: Value = machine.run(&["receipts", "--json"]).json()["switches"][0].clone();
        let at = receipt["at"].as_i64().unwrap();
        let files = tree(&machine.scratch.path("~/.local/state/inforce/switches"));
        let is_lifted_with = |change: &dyn Fn(&str) -> String| {
            let originals: Vec<_> = files.keys().map(|file| (file, fs::read_to_string(file).unwrap())).collect();
            originals.iter().for_each(|(file, text)| fs::write(file, change(text)).unwrap());
            let is_lifted = !machine.writes_a_key().is_refusal();
            originals.iter().for_each(|(file, text)| fs::write(file, text).unwrap());
            is_lifted
        };
        let far_end = |text: &str| text.replace(&receipt["until"].to_string(), "99999999999999");
        for (shift, is_lifted) in [(-HOUR + 120_000, true), (-HOUR, false), (HOUR, false), (1_000_000 * HOUR, false)] {
            let moved = |text: &str| far_end(text).replace(&at.to_string(), &(at + shift).to_string());
            assert_eq!(is_lifted_with(&moved), is_lifted, "{shift}");
        }
        let without_receipt = |text: &str| if text.contains("A test key") { String::new() } else { text.to_owned() };
        assert!(!is_lifted_with(&without_receipt));
    });
}

#[test]
fn a_lock_forbids_a_lift_and_ends_one_that_has_begun() {
    on_a_machine(|machine| {
        machine.add(&[]);
        machine.run(&["switch", "off", "no-keys", "--reason", "A test key"]).exits(0);
        machine.add(&["--locked"]);
        let refusal = machine.writes_a_key();
        assert!(
            refusal.is_refusal() && refusal.for_person.contains("owners") && !refusal.for_person.contains("switch")
        );
        assert!(machine.run(&["switch", "off", "generated", "--reason", "x"]).exits(2).err.contains("locked"));
        machine.run(&["switch", "off", "style"]).exits(0);
        assert!(!machine.start().has("STYLEWORD"));
    });
}
