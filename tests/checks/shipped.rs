//! `needs` goes by what a commit or a push really takes, in whichever checkout that happens.

use super::agent::Agent;
use super::sh;
use super::support::Scratch;
use super::workshop::{BEFORE_COMMIT, workshop};

const BEFORE_PUSH: (&str, &str) = ("tests", "paths: [src/**]\nneeds: pnpm test\ncommands: [git push]");

pub fn with_remote(rules: &[(&str, &str)]) -> Scratch {
    let scratch = workshop(rules);
    sh(&scratch, "git init -q --bare ../remote; git remote add origin ../remote; git push -qu origin main");
    scratch
}

#[test]
fn a_fix_that_is_not_staged_does_not_excuse_the_staged_failure() {
    let scratch = workshop(&[BEFORE_COMMIT]);
    let agent = Agent::new(&scratch);
    agent.writes("src/a.ts", "BROKEN\n");
    agent.runs("git add -A");
    agent.runs("pnpm test");
    agent.writes("src/a.ts", "fixed();\n");
    agent.runs("pnpm test");
    assert!(agent.tries("git commit -m Change").has("Your fix is not staged yet"));
    agent.may(&["git commit -am Change", "git add src && git commit -m Change", "git commit -m Change src"]);
}

#[test]
fn part_of_the_tested_work_may_be_committed() {
    let scratch = workshop(&[BEFORE_COMMIT]);
    let agent = Agent::new(&scratch);
    agent.writes("src/a.ts", "one();\n");
    agent.runs("git add -A");
    agent.writes("src/a.ts", "one();\ntwo();\n");
    agent.runs("pnpm test");
    agent.may(&["git commit -m One"]);
}

#[test]
fn a_fix_that_is_not_committed_does_not_excuse_the_pushed_failure() {
    let scratch = with_remote(&[BEFORE_PUSH]);
    let agent = Agent::new(&scratch);
    agent.runs("echo BROKEN > src/a.ts; git commit -qam Change");
    agent.runs("pnpm test");
    agent.writes("src/a.ts", "fixed();\n");
    agent.runs("pnpm test");
    assert!(agent.tries("git push").has("Your fix is not committed yet"));
    agent.may(&["git commit -am Fix && git push"]);
}

#[test]
fn a_branch_that_is_not_checked_out_needs_a_pass_of_its_own() {
    let scratch = with_remote(&[BEFORE_PUSH]);
    sh(&scratch, "git switch -qc topic; echo more >> src/a.ts; git commit -qam Change; git switch -q main");
    let agent = Agent::new(&scratch);
    agent.runs("pnpm test");
    assert!(agent.tries("git push origin topic").has("has not passed on the files of `topic`"));
    agent.may(&["git switch topic && pnpm test && git push origin topic"]);
    for line in ["git switch topic", "pnpm test", "git switch main"] {
        agent.runs(line);
    }
    agent.writes("src/b.ts", "unfinished\n");
    agent.may(&["git push origin topic"]);
}

#[test]
fn a_push_by_a_name_that_is_not_known_yet_is_due_only_if_some_branch_is() {
    let scratch = with_remote(&[BEFORE_PUSH]);
    let agent = Agent::new(&scratch);
    let pushes = ["git push -u origin \"$(git branch --show-current)\"", "git tag v1 && git push origin v1"];
    sh(&scratch, "echo more >> README.md; git commit -qam Docs");
    agent.may(&pushes);
    sh(&scratch, "echo more >> src/a.ts; git commit -qam Change");
    agent.may_not(&pushes);
}

#[test]
fn a_file_that_the_commit_will_leave_out_makes_nothing_due() {
    let scratch = workshop(&[BEFORE_COMMIT]);
    sh(&scratch, "echo more | tee -a src/a.ts >> README.md");
    let agent = Agent::new(&scratch);
    agent.may(&["git restore src/a.ts && git commit -am Docs", "git checkout -- src && git commit -am Docs"]);
    agent.may_not(&["git restore src/b.ts && git commit -am Docs", "git restore -s HEAD~1 src && git commit -am Docs"]);
    sh(&scratch, "git update-index --skip-worktree src/a.ts");
    agent.may(&["git commit -am Docs"]);
}

#[test]
fn an_option_that_names_another_worktree_sends_the_command_there() {
    let scratch = workshop(&[BEFORE_COMMIT]);
    sh(&scratch, "git worktree add -q ../tree; echo more >> ../tree/src/a.ts");
    let agent = Agent::new(&scratch);
    agent.may_not(&["git -C ../tree commit -am Change"]);
    agent.runs("pnpm -C ../tree test");
    agent.may(&["git -C ../tree commit -am Change"]);
}
