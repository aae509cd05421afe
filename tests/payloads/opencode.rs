//! These tests cover what a request of OpenCode 2 shows of the host's own instruction files.

use inforce::testing::base::User;
use inforce::testing::hosts::{self, Payload};
use serde_json::json;

fn opening(updates: &[&str]) -> String {
    let instructions =
        "Instructions from: /a/AGENTS.md\none\ntwo\nthree\nfour\nInstructions from: /b/AGENTS.md\nother\n";
    let json = json!({ "session_id": "s1", "host_major": 2, "instructions": instructions, "updates": updates });
    let user = User::with(Default::default());
    let host = hosts::caller(hosts::named("opencode").unwrap(), &json, &user);
    let event = host.event(&Payload { json: &json, hint: Some("request"), user: &user }).unwrap();
    event.opening.unwrap().replace('\n', " ")
}

#[test]
fn each_update_is_applied_to_its_own_file() {
    let diff =
        |hunks: &str| format!("The instructions from /a/AGENTS.md changed. Here's the diff:\n```diff\n{hunks}```");
    let two_hunks = diff("@@ -1,1 +1,2 @@\n+zero\n one\n@@ -3,2 +4,2 @@\n three\n-four\n+```\n");
    let whole = "The instructions changed:\nInstructions from: /b/AGENTS.md\nnew\n";
    assert_eq!(opening(&["The date has changed."]), "one two three four other");
    assert_eq!(opening(&[&format!("{two_hunks}\n{whole}")]), "zero one two three ``` new");
    assert_eq!(opening(&[&two_hunks, &diff("@@ -1,2 +1,1 @@\n-zero\n one\n")]), "one two three ``` other");
    for unfit in ["@@ -1,1 +1,1 @@\n-absent\n+x\n", "@@ -90,0 +90,1 @@\n+x\n", "@@ broken\n+x\n", ""] {
        assert_eq!(opening(&[&diff(unfit)]), "one two three four other", "{unfit}");
    }
}
