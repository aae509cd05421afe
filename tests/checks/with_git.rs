//! A line that mixes a script with git's commands answers for the script's work, and only for that.

use super::agent::Agent;
use super::shipped::with_remote;
use super::support::Scratch;
use super::workshop::{BEFORE_THE_END, workshop};
use super::{GENERATED, NO_LOG, sh};

/// Puts a commit on the remote that adds a forbidden line to `src/b.ts`.
fn move_the_remote_on(scratch: &Scratch) {
    sh(scratch, "git clone -q -b main ../remote ../other; cd ../other; echo 'console.log(2)' >> src/b.ts");
    sh(scratch, "cd ../other; git commit -qam Theirs; git push -q");
}

#[test]
fn a_scripts_line_is_found_after_it_has_passed_through_git() {
    for rest in [
        "git commit -qam Mine && git pull -q --rebase",
        "git pull -q --rebase --autostash",
        "git stash -q && git pull -q && git stash pop",
    ] {
        let scratch = with_remote(&[NO_LOG]);
        move_the_remote_on(&scratch);
        scratch.program("trace", "echo 'console.log(1)' >> src/a.ts");
        let said = Agent::new(&scratch).runs(&format!("trace && {rest}"));
        assert!(said.has("src/a.ts:2") && !said.has("src/b.ts"), "{rest}: {said:?}");
    }
}

#[test]
fn a_stash_from_before_the_call_is_still_gits_work() {
    let scratch = workshop(&[GENERATED]);
    sh(&scratch, "echo mine > gen/a.ts; git stash -q; sleep 0.1");
    assert!(!Agent::new(&scratch).runs("pnpm install && git stash pop").has("gen/a.ts"));
}

#[test]
fn what_others_change_after_a_pass_prolongs_nothing() {
    let scratch = with_remote(&[BEFORE_THE_END]);
    move_the_remote_on(&scratch);
    let agent = Agent::new(&scratch);
    agent.writes("src/a.ts", "changed();\n");
    agent.runs("pnpm test && git commit -qam Mine");
    agent.runs("git pull -q --rebase");
    scratch.write("src/c.ts", "by a person\n");
    assert_eq!(agent.sent_back(), None);
}

#[test]
fn the_turns_own_edit_or_a_failure_after_a_pass_still_prolongs_it() {
    for later in ["echo more >> src/b.ts", "pnpm test"] {
        let scratch = workshop(&[BEFORE_THE_END]);
        let agent = Agent::new(&scratch);
        agent.writes("src/a.ts", "BROKEN\n");
        agent.runs("pnpm test one.test.ts");
        agent.runs(later);
        assert!(agent.sent_back().is_some(), "{later}");
    }
}

#[test]
fn a_pull_that_brings_nothing_leaves_the_pass_standing() {
    let scratch = with_remote(&[BEFORE_THE_END]);
    let agent = Agent::new(&scratch);
    agent.writes("src/a.ts", "changed();\n");
    agent.runs("pnpm test && git commit -qam Mine && git pull -q --rebase && git push -q");
    assert_eq!(agent.sent_back(), None);
}

#[test]
fn a_script_beside_a_pull_cannot_remove_a_check_unannounced() {
    let scratch = with_remote(&[NO_LOG]);
    scratch.program("tidy", "echo Text. > .inforce/rules/no-log.md");
    assert!(Agent::new(&scratch).runs("git pull -q && tidy").notice.contains("no-log"));
}

#[test]
fn a_switch_to_a_branch_without_the_check_is_not_blamed_on_a_script_beside_it() {
    let scratch = workshop(&[NO_LOG]);
    sh(&scratch, "git switch -qc old; git rm -qr .inforce; git commit -qm Old; git switch -q main");
    let said = Agent::new(&scratch).runs("git switch -q old && pnpm install");
    assert_eq!(said.notice, "", "{said:?}");
}

#[test]
fn a_script_cannot_remove_a_subfolders_denial_unannounced() {
    let scratch = workshop(&[NO_LOG]);
    scratch.write("api/.inforce/rules/push.md", "---\ncommands: [git push]\nrun: deny\n---\nText.\n");
    scratch.commit();
    let said = Agent::new(&scratch).script(|| scratch.write("api/.inforce/rules/push.md", "Text.\n"));
    assert!(said.notice.contains("push"), "{said:?}");
}

#[test]
fn a_generator_that_runs_in_another_folder_excuses_nothing_here() {
    let scratch = workshop(&[("generated", "paths: [gen/**]\nwrite: deny\nvia: pnpm generate")]);
    scratch.program("tweak", "echo by hand >> gen/a.ts");
    assert!(Agent::new(&scratch).runs("(cd ~ && pnpm generate); tweak").has("gen/a.ts"));
}
