//! These tests cover the keys `commands` and `run`, which make a rule about commands.

use crate::session::*;
use crate::support::Scratch;

fn project(rule: &str) -> Scratch {
    Scratch::with(&[(".inforce/rules/one.md", rule), ("src/a.rs", "")])
}

#[test]
fn a_rule_for_a_command_arrives_before_the_first_such_command_and_not_at_the_start() {
    let scratch = project("---\ncommands: [\"git commit\"]\n---\nCOMMITWORD\n");
    let session = Session::new(&scratch, "claude");
    assert_eq!([session.start(), session.write("a.txt"), session.shell("echo git commit")], [SILENT; 3]);
    let held = session.shell("git -C . commit -m x");
    assert!(held.is_denied() && held.has("COMMITWORD") && held.has("before `git commit`"));
    session.answered();
    assert_eq!(session.shell("git commit -m x"), SILENT);
    session.compact();
    assert!(session.shell("git commit -m x").has("COMMITWORD"));
}

#[test]
fn run_refuses_a_command_every_time_or_asks() {
    for (run, decision) in [("deny", "deny"), ("ask", "ask")] {
        let scratch = project(&format!("---\ncommands: [npm install]\nrun: {run}\n---\nPNPMWORD\n"));
        let session = Session::new(&scratch, "claude");
        for line in ["npm install", "CI=1 /usr/bin/npm install x", "timeout 9 bash -c 'npm install'"] {
            let said = session.shell(line);
            assert!(said.decision == decision && said.has("PNPMWORD"), "{line}");
            session.answered();
        }
        assert_eq!([session.shell("pnpm install"), session.shell("git commit -m 'npm install'")], [SILENT; 2]);
    }
}
