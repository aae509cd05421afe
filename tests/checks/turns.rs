//! A turn is responsible only for its own changes.

use serde_json::Value;

use super::agent::Agent;
use super::workshop::{BEFORE_THE_END, workshop};
use super::{NO_LOG, sh};

const VIA: (&str, &str) = ("generated", "paths: [gen/**]\nwrite: deny\nvia: pnpm generate");

#[test]
fn a_violation_prolongs_only_the_turn_that_caused_it() {
    for rule in [NO_LOG, BEFORE_THE_END] {
        let scratch = workshop(&[rule]);
        let agent = Agent::new(&scratch);
        agent.session.prompt("Debug it.");
        agent.script(|| scratch.write("src/a.ts", "console.log(1)\n"));
        assert!(agent.sent_back().is_some() && agent.sent_back().is_some() && agent.sent_back().is_none());

        agent.session.prompt("What does it do?");
        agent.runs("cat src/a.ts; pnpm lint");
        assert_eq!(agent.session.stop(), Value::Null);

        // This turn is interrupted, so no hook hears of its end.
        agent.session.prompt("Debug more.");
        agent.script(|| scratch.write("src/b.ts", "console.log(2)\n"));
        agent.session.prompt("Stop. Why?");
        assert_eq!(agent.session.stop(), Value::Null);

        agent.session.prompt("Go on.");
        agent.script(|| scratch.write("src/c.ts", "console.log(3)\n"));
        let reason = agent.sent_back().unwrap();
        assert!(reason.contains("src/c.ts") && !reason.contains("src/a.ts"), "{reason}");
    }
}

#[test]
fn without_commands_a_turn_that_changed_a_file_goes_on_until_the_tests_have_passed() {
    let scratch = workshop(&[BEFORE_THE_END]);
    scratch.write("src/b.ts", "a person's work\n");
    let agent = Agent::new(&scratch);
    agent.writes("README.md", "Elsewhere.\n");
    assert_eq!(agent.sent_back(), None);

    agent.runs("echo x >> src/a.ts && git commit -qam Change");
    assert_eq!(agent.session.subagent("a1", "x").stop(), Value::Null);
    assert!(agent.sent_back().unwrap().contains("needs `pnpm test` to succeed after the change to src/a.ts"));
    agent.runs("pnpm test");
    assert_eq!(agent.sent_back(), None);
}

#[test]
fn a_turn_that_only_undoes_an_earlier_turns_edit_owes_no_run() {
    let scratch = workshop(&[BEFORE_THE_END]);
    let agent = Agent::new(&scratch);
    agent.writes("src/a.ts", "changed();\n");
    agent.session.prompt("Undo that.");
    agent.writes("src/a.ts", "a();\n");
    assert_eq!(agent.sent_back(), None);
}

#[test]
fn a_write_whose_end_is_not_reported_counts_only_if_its_file_changed() {
    let scratch = workshop(&[BEFORE_THE_END]);
    let agent = Agent::new(&scratch);
    agent.starts_write("src/new.ts", "x");
    scratch.write("src/b.ts", "by a person\n");
    assert_eq!(agent.sent_back(), None);
    agent.starts_write("src/new.ts", "x");
    scratch.write("src/new.ts", "x");
    assert!(agent.sent_back().is_some());
}

#[test]
fn a_write_tool_is_blamed_for_its_own_file_alone() {
    let scratch = workshop(&[NO_LOG, VIA, BEFORE_THE_END]);
    let agent = Agent::new(&scratch);
    let write = agent.starts_write("README.md", "New.\n");
    sh(&scratch, "echo New. > README.md; echo 'console.log(1)' >> src/a.ts; echo mine > gen/a.ts");
    assert!(!write.ends(0).has("inforce found"));
    assert_eq!(agent.sent_back(), None);
}

#[test]
fn beside_another_sessions_script_an_unexplained_change_is_mentioned_and_prolongs_nothing() {
    let scratch = workshop(&[NO_LOG, BEFORE_THE_END]);
    let (agent, other) = (Agent::new(&scratch), Agent::named(&scratch, "two"));
    let theirs = other.starts_line("python3 slow.py");
    let response = agent.script(|| scratch.write("src/a.ts", "console.log(1)\n"));
    assert!(response.has("cannot tell who changed it") && response.has("src/a.ts:1"));
    assert_eq!(agent.sent_back(), None);

    // What its own line names is still its own.
    agent.runs("sed -i 's/b()/console.log(2)/' src/b.ts");
    assert!(agent.sent_back().unwrap().contains("src/b.ts:1"));

    theirs.ends(0);
    agent.session.prompt("Next.");
    agent.script(|| scratch.write("src/c.ts", "console.log(3)\n"));
    assert!(agent.sent_back().unwrap().contains("src/c.ts:1"));
}

#[test]
fn restoring_an_older_version_is_gits_work() {
    for line in [
        "git restore --source HEAD~1 src/a.ts",
        "git restore -s HEAD~1 -- src",
        "git checkout HEAD~1 -- src/a.ts",
        "git show HEAD~1:src/a.ts > src/a.ts",
    ] {
        let scratch = workshop(&[NO_LOG]);
        sh(
            &scratch,
            "echo 'console.log(1)' > src/a.ts; git commit -qam Log; echo 'a()' > src/a.ts; git commit -qam Fix",
        );
        let agent = Agent::new(&scratch);
        assert!(!agent.runs(line).has("inforce found"), "{line}");
        assert_eq!((scratch.read("src/a.ts").as_str(), agent.sent_back()), ("console.log(1)\n", None), "{line}");
    }
}

#[test]
fn a_generators_files_may_be_removed_before_it_runs() {
    let scratch = workshop(&[VIA]);
    let agent = Agent::new(&scratch);
    let response = agent.runs("rm gen/a.ts && pnpm generate");
    assert!(!response.is_stopped() && !response.has("inforce found"));
    agent.may(&["rm -rf gen; pnpm run generate", "rm -f gen/*.ts && rtk pnpm generate"]);
    agent.may_not(&[
        "pnpm generate && rm gen/a.ts",
        "echo x > gen/b.ts && pnpm generate",
        "rm gen/a.ts && pnpm generate --help",
        "rm gen/a.ts && mytool pnpm generate",
    ]);
}

#[test]
fn one_guards_generator_does_not_excuse_another_guards_files() {
    let scratch = workshop(&[VIA, ("frozen", "paths: [gen/a.ts]\nwrite: deny")]);
    let response = Agent::new(&scratch).runs("pnpm generate");
    assert!(response.has("gen/a.ts, which the rule frozen guards") && !response.has("the rule generated guards"));
}
