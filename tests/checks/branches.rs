//! These tests cover `branches`.

use super::agent::Agent;
use super::support::Scratch;
use super::{REFTABLE, project, sh};

const NOT_ON_MAIN: (&str, &str) =
    ("not-on-main", "commands: [git commit, git push]\nrun: deny\nbranches: [main, 'release/*']");

fn on_main(rules: &[(&str, &str)]) -> Scratch {
    let scratch = project(rules);
    scratch.write("docs/a.md", "");
    sh(&scratch, "git add -A; git commit -qm first; git branch old; git tag v1");
    scratch
}

#[test]
fn a_command_is_judged_by_the_branch_that_its_line_has_reached() {
    let scratch = on_main(&[NOT_ON_MAIN]);
    let agent = Agent::new(&scratch);
    assert!(agent.tries("git commit").has("restricts the command `git commit` on the branch `main` or `release/*`."));
    agent.may(&[
        "git switch -c topic && git commit",
        "git checkout -b topic; git commit",
        "git checkout old\ngit commit",
        "(git switch -c topic) && git commit",
        "git switch -c topic || git switch topic; git commit",
        "git switch -c old || git switch old; git commit",
        "git switch old || git switch main; git commit",
        "git switch -c topic || exit 1; git commit",
        "git branch -D old; git switch -c old; git commit",
        "git branch -m topic && git commit",
        "git switch --detach && git commit",
        "git switch -c \"$NAME\" && git commit",
        "git switch -c fix-$(date +%s) && git commit",
        "if [ $(git branch --show-current) = main ]; then git switch -c topic; fi; git commit",
        "git worktree add -b topic .worktrees/topic && cd .worktrees/topic && git commit",
        "git worktree add ../topic && git -C ../topic commit",
        "mkdir demo && cd demo && git init && git checkout -b main && git commit",
        "cd $(mktemp -d) && git init -b main && git commit",
        "cd $ELSEWHERE && git commit",
    ]);
    agent.may_not(&[
        "git commit && git switch -c topic",
        "git branch topic && git commit",
        "git checkout docs && git commit",
        "git checkout old -- a.ts && git commit",
        "git switch -c topic && git switch - && git commit",
        "git switch -c topic && git switch main && git commit",
        "B=$(git branch --show-current); git switch old; git switch $B; git commit",
        "git switch -c topic || git commit",
        "git switch -c old; git commit",
        "git switch -c release/2/fix && git commit",
        "git switch -c release/$VERSION && git commit",
        "git -C ../other switch -c topic && git commit",
        "git worktree add -b topic ../topic && git commit",
        "if test -f a; then git switch old; else git commit; fi",
        "git init && git commit",
        "retry 3 git commit",
    ]);

    sh(&scratch, "git switch -qc topic");
    agent.may(&["git commit", "git switch $BRANCH && git commit", "git switch main && git switch - && git commit"]);
    agent.may_not(&["git switch main && git commit", "git switch - && git commit", "git branch -M main; git commit"]);
}

#[test]
fn a_push_is_judged_by_the_branch_that_it_changes() {
    let scratch = on_main(&[NOT_ON_MAIN]);
    let agent = Agent::new(&scratch);
    agent.may(&["git push origin old", "git push origin HEAD:topic", "git push origin $TOPIC"]);
    agent.may_not(&["git push", "git push origin HEAD", "git push origin $(git rev-parse --abbrev-ref HEAD)"]);
    sh(&scratch, "git switch -q old");
    agent.may(&["git push", "git push -u origin HEAD", "git push --tags"]);
    agent.may_not(&[
        "git push origin HEAD:main",
        "git push origin main",
        "git push --all",
        "git push origin :release/1",
    ]);
}

#[test]
fn each_checkout_has_its_own_branch() {
    let scratch = on_main(&[NOT_ON_MAIN]);
    sh(
        &scratch,
        "git worktree add -q ../side old; git worktree add -qb release/1 ../release; git init -qb main ../other",
    );
    let agent = Agent::new(&scratch);
    agent.may(&["cd ../side && git commit", "git -C ../side commit", "git -C ../other commit"]);
    agent.may_not(&["git -C ../release commit", "git -C ../side switch -c topic && git commit"]);
    agent.may(&["git -C ../release switch -c topic && cd ../release && git commit"]);
}

#[test]
fn an_unborn_branch_counts_and_a_detached_head_is_on_none() {
    for setup in ["true", REFTABLE] {
        let scratch = project(&[NOT_ON_MAIN, ("publish", "commands: [npm publish]\nrun: deny\nbranches: ['!main']")]);
        sh(&scratch, setup);
        let agent = Agent::new(&scratch);
        agent.may_not(&["git commit", "git switch -c a/b && npm publish"]);
        agent.may(&["npm publish", "git switch $BRANCH && npm publish"]);
        sh(&scratch, "git add -A; git commit -qm first; git switch -q --detach");
        agent.may(&["git commit", "git switch main && npm publish"]);
        agent.may_not(&["npm publish"]);
    }
}

#[test]
fn a_rule_for_other_branches_neither_holds_a_command_nor_needs_a_run() {
    let gated = ("gated", "commands: [git commit]\nneeds: make test\nbranches: main");
    let scratch = on_main(&[gated, ("ending", "paths: [lib/**]\nneeds: make lint\nbranches: main")]);
    sh(&scratch, "git switch -q old");
    let agent = Agent::new(&scratch);
    agent.writes("lib/a.ts", "a");
    let call = serde_json::json!({ "tool_name": "Bash", "tool_input": { "command": "git add -A && git commit" } });
    assert_eq!(agent.session.raw("PreToolUse", call), "");
    assert_eq!(agent.sent_back(), None);

    agent.runs("git switch -q main");
    agent.may_not(&["git add -A && git commit"]);
    assert!(agent.sent_back().unwrap().contains("`make lint`"));
}

#[test]
fn a_switch_in_the_same_answer_counts_before_it_has_run() {
    let scratch = on_main(&[NOT_ON_MAIN]);
    let agent = Agent::new(&scratch);
    agent.may_not(&["git commit"]);
    agent.starts_line("git switch -c topic");
    agent.may(&["git commit && git push"]);

    sh(&scratch, "git switch -q old");
    agent.starts_line("git checkout main");
    agent.may_not(&["git push"]);
}

#[test]
fn a_companion_is_due_only_on_the_rules_branches() {
    let keys = "paths: [schema.sql]\nwith: ['migrations/**']\ncommands: [git commit]\nbranches: [main]";
    let scratch = on_main(&[("migrate", keys)]);
    let agent = Agent::new(&scratch);
    agent.writes("schema.sql", "a");
    agent.may_not(&["git add -A && git commit"]);
    agent.may(&["git switch -c topic && git add -A && git commit"]);
}

#[test]
fn a_push_that_changes_no_branch_passes_unless_the_rule_names_it() {
    let scratch = on_main(&[NOT_ON_MAIN, ("tags", "commands: [git push --tags]\nrun: deny\nbranches: ['!main']")]);
    let agent = Agent::new(&scratch);
    agent.may(&["git push --tags", "git push origin v1", "git push origin HEAD:refs/for/main"]);
    agent.may_not(&["git push origin main v1", "git push --follow-tags", "git switch old && git push --tags"]);
    sh(&scratch, "git tag main");
    agent.may_not(&["git push"]);
}

#[test]
fn a_remotes_branch_stands_for_the_branch_itself() {
    for branches in ["[origin/main]", "[refs/heads/main]", "['!origin/old']"] {
        let scratch = on_main(&[("commits", &format!("commands: [git commit]\nrun: deny\nbranches: {branches}"))]);
        let agent = Agent::new(&scratch);
        agent.may_not(&["git commit"]);
        agent.may(&["git switch old && git commit"]);
    }
}
