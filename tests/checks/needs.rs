//! A result belongs to the files that it ran on, and is due when a command is about such a file.

use serde_json::json;

use super::agent::Agent;
use super::session::Session;
use super::support::Scratch;
use super::workshop::{BEFORE_COMMIT, workshop, workshop_after};
use super::{REFTABLE, sh};

const COMMIT: &str = "git commit -am Change";

fn after_an_edit(scratch: &Scratch) -> Agent<'_> {
    let agent = Agent::new(scratch);
    agent.writes("src/a.ts", "changed();\n");
    agent
}

#[test]
fn a_result_holds_in_every_session_until_the_files_change_and_again_once_they_change_back() {
    let scratch = workshop(&[BEFORE_COMMIT]);
    let first = after_an_edit(&scratch);
    let second = Agent::named(&scratch, "two");
    let refused = second.tries(COMMIT);
    assert!(
        refused.has("needs `pnpm test` to succeed after the change to src/a.ts") && refused.has("The text of tests.")
    );
    first.session.open("clear");
    first.may_not(&[COMMIT]);

    first.runs("pnpm run test");
    second.may(&[COMMIT]);
    first.writes("README.md", "Elsewhere.\n");
    second.may(&[COMMIT]);
    scratch.write("src/b.ts", "by a person\n");
    second.may_not(&[COMMIT]);
    scratch.write("src/b.ts", "b();\n");
    second.may(&[COMMIT]);
    assert_eq!(first.sent_back(), None);
}

#[test]
fn a_commit_is_due_only_if_it_would_include_such_a_file() {
    let scratch = workshop(&[BEFORE_COMMIT]);
    sh(&scratch, "echo unfinished > src/a.ts; echo more >> README.md; git add README.md");
    let agent = Agent::new(&scratch);
    agent.may(&[
        "git commit -m Docs",
        "git commit -m 'git add src'",
        "git add README.md && git commit -m Docs",
        "git add '*.md' && git commit -m Docs",
        "git add -A -- . ':!src' && git commit -m Docs",
        "git add src && git reset && git add README.md && git commit -m Docs",
        "git add src && git restore --staged src && git commit -m Docs",
        "git add -n src && git commit -m Docs",
        "git commit README.md -m Docs",
        "git commit --amend --no-edit",
        "mkdir -p docs && echo x > docs/a.md && git add docs && git commit -m Docs",
        "python3 toc.py && git add README.md && git commit -m Docs",
        "git switch -c docs && git commit -m Docs",
    ]);
    agent.may_not(&[
        "git commit -am Change",
        "git commit -m Change src/a.ts",
        "git commit -m Change -- .",
        "git add -A && git commit -m Change",
        "git add -u && git commit -m Change",
        "git add '*.ts'; git commit -m Change",
        "git add $(git diff --name-only) && git commit -m Change",
        "cd src && git add . && git commit -m Change",
        "git -C src add a.ts && git commit -m Change",
        "git rm -r src && git commit -m Change",
        "git rm --cached src/b.ts && git commit -m Change",
        "git mv src/b.ts c.ts && git commit -m Change",
        "git merge --squash other && git commit -m Change",
        "python3 release.py && git commit -m Change",
        "rtk git commit -am Change",
        "retry 3 git commit -am Change",
    ]);

    sh(&scratch, "git add src");
    agent.may_not(&["git commit -m Change", "git commit -i README.md -m Change"]);
    agent.may(&["git commit README.md -m Docs"]);

    sh(&scratch, "git reset -q --hard; echo new > src/new.ts");
    agent.may(&[COMMIT, "git add -u && git commit -m Change"]);
    agent.may_not(&["git add . && git commit -m Change", "sed -i s/a/b/ src/a.ts && git commit -am Change"]);
    sh(&scratch, "rm src/new.ts src/b.ts");
    agent.may_not(&[COMMIT]);
}

#[test]
fn a_push_is_due_if_an_unpushed_commit_touches_such_a_file() {
    for setup in ["", REFTABLE] {
        let scratch = workshop_after(setup, &[("tests", "paths: [src/**]\nneeds: pnpm test\ncommands: [git push]")]);
        let agent = Agent::new(&scratch);
        agent.may_not(&["git push -u origin main"]);
        sh(&scratch, "git init -q --bare ../remote; git remote add origin ../remote; git push -qu origin main");
        sh(&scratch, "echo more >> README.md; git commit -qam Docs; echo unfinished > src/a.ts");
        agent.may(&["git push", "git switch -c docs && git push -u origin docs"]);
        agent.may_not(&["git commit -am Change && git push", "git merge other && git push"]);

        sh(&scratch, "git switch -qc topic; git commit -qam Change; git commit -q --allow-empty -m More; git gc -q");
        agent.may_not(&["git push", "git push origin HEAD:main", "git push --all"]);
        agent.may(&["git push origin main", "git push origin --delete old"]);
        agent.runs("pnpm test");
        agent.may(&["git push"]);
        agent.may_not(&["git pull --rebase && git push"]);
    }
}

#[test]
fn any_other_command_is_due_while_a_file_differs_from_head() {
    let scratch = workshop(&[("tests", "paths: [src/**]\nneeds: pnpm test\ncommands: [make deploy]")]);
    let agent = Agent::new(&scratch);
    agent.may(&["make deploy"]);
    agent.may_not(&["sh gen.sh && make deploy"]);
    agent.writes("src/new.ts", "new();\n");
    agent.may_not(&["make deploy"]);
    sh(&scratch, "rm src/new.ts; rm -rf .git");
    agent.may_not(&["make deploy"]);
    agent.runs("pnpm test");
    agent.may(&["make deploy"]);
}

#[test]
fn a_run_on_stashed_files_does_not_count() {
    let scratch = workshop(&[BEFORE_COMMIT]);
    let agent = after_an_edit(&scratch);
    assert!(
        agent.runs("git stash && pnpm test && git stash pop").has("`git stash` may have changed the files after it")
    );
    agent.runs("mv src/a.ts a && pnpm test && mv a src/a.ts");
    agent.may_not(&[COMMIT]);
    for line in ["git stash", "pnpm test", "git stash pop"] {
        agent.runs(line);
    }
    agent.may_not(&[COMMIT]);
}

#[test]
fn an_edit_that_lands_while_the_tests_run_voids_their_result() {
    let scratch = workshop(&[BEFORE_COMMIT]);
    let agent = after_an_edit(&scratch);
    let other = Agent::named(&scratch, "two");
    let edits: [&dyn Fn(); 3] = [
        &|| drop(agent.writes("src/b.ts", "by this session\n")),
        &|| drop(other.writes("src/b.ts", "by another session\n")),
        &|| drop(other.runs("sh gen.sh")),
    ];
    for edit in edits {
        let tests = agent.starts_line("pnpm test");
        edit();
        assert!(tests.ends(0).has("another call changed the files while it ran"));
        agent.may_not(&[COMMIT]);
    }

    let tests = agent.starts_line("pnpm test");
    other.writes("README.md", "Elsewhere.\n");
    other.runs("pnpm lint");
    tests.ends(0);
    agent.may(&[COMMIT]);
}

#[test]
fn an_edit_in_the_same_answer_as_the_commit_stops_it_and_one_that_was_denied_does_not() {
    let scratch = workshop(&[BEFORE_COMMIT]);
    let agent = after_an_edit(&scratch);
    agent.runs("pnpm test");
    agent.starts_write("src/b.ts", "not run yet\n");
    assert!(agent.tries(COMMIT).has("another call of this answer may change the files first"));
    agent.may(&[COMMIT]);
    agent.starts_line("sh gen.sh");
    agent.may_not(&[COMMIT]);

    agent.starts_write("README.md", "Elsewhere.\n");
    agent.starts_line("pnpm lint");
    agent.may(&[COMMIT]);

    agent.writes("src/a.ts", "again();\n");
    agent.may(&["git commit -m Change"]);
    agent.starts_line("git add -A");
    agent.may_not(&["git commit -m Change"]);
}

#[test]
fn a_failure_is_cleared_only_by_the_same_command_or_the_plain_pattern() {
    let scratch = workshop(&[BEFORE_COMMIT]);
    let agent = after_an_edit(&scratch);
    let decision_after = |runs: &[(&str, i32)]| {
        scratch.write("src/a.ts", format!("{runs:?}"));
        for (line, status) in runs {
            agent.starts_line(line).ends(*status);
        }
        agent.tries(COMMIT).decision
    };
    assert_eq!(decision_after(&[("pnpm test one.test.ts", 0)]), "");
    assert_eq!(decision_after(&[("pnpm test one.test.ts", 0), ("pnpm test", 1)]), "ask");
    assert_eq!(decision_after(&[("pnpm test", 1), ("pnpm test one.test.ts", 0)]), "ask");
    assert_eq!(decision_after(&[("pnpm test", 1), ("pnpm test --help", 0)]), "ask");
    assert_eq!(decision_after(&[("pnpm test", 0), ("pnpm test two.test.ts", 1)]), "ask");
    assert_eq!(decision_after(&[("pnpm test two.test.ts", 1), ("pnpm run test -- two.test.ts", 0)]), "");
    assert_eq!(decision_after(&[("pnpm test two.test.ts", 1), ("pnpm run test", 0)]), "");
    // An interrupted run is no result.
    assert_eq!(decision_after(&[("pnpm test", 130)]), "deny");
    assert_eq!(decision_after(&[("pnpm test", 0), ("timeout 5 pnpm test", 124)]), "");
    // The failure of a line may be another command's.
    assert_eq!(decision_after(&[("pnpm test && pnpm lint", 1)]), "ask");
    assert_eq!(decision_after(&[("pnpm test", 0), ("pnpm test && pnpm lint", 1)]), "");

    decision_after(&[("pnpm test", 1)]);
    assert_eq!(agent.tries("pnpm test one.test.ts && git commit -am Change").decision, "ask");
    agent.may(&["pnpm test && git commit -am Change"]);
}

#[test]
fn one_line_may_test_and_commit_if_the_commit_gets_the_files_that_were_tested() {
    let scratch = workshop(&[BEFORE_COMMIT]);
    sh(&scratch, "git init -q ../other; echo changed > src/a.ts; git add -A");
    let agent = Agent::new(&scratch);
    agent.may(&[
        "pnpm test && git commit -m Change",
        "pnpm test && git add -A && git status && git commit -m Change",
        "sh gen.sh && pnpm format && pnpm test && git commit -am Change",
        "pnpm test && pnpm lint && pnpm format:check && npx tsc --noEmit && git commit -m Change",
        "pnpm test > log && echo Done >> README.md && git commit -am Change",
        "set -o pipefail; pnpm test 2>&1 | tail -5 && git commit -m Change",
    ]);
    agent.may_not(&[
        "pnpm test; git commit -m Change",
        "pnpm test | tail && git commit -m Change",
        "pnpm test --help && git commit -m Change",
        "mytool pnpm test && git commit -m Change",
        "(cd ../other && pnpm test) && git commit -m Change",
        "pnpm -C ../other test && git commit -m Change",
        "pnpm test && python3 gen.py && git commit -m Change",
        "pnpm test && pnpm lint --fix && git commit -am Change",
        "pnpm test && sed -i s/a/b/ src/a.ts && git commit -am Change",
        "git stash && pnpm test && git stash pop && git commit -am Change",
    ]);
    agent.runs("pnpm test && sh gen.sh");
    agent.may_not(&[COMMIT]);
    agent.runs("pnpm test");
    agent.may_not(&["echo x > src/a.ts && git commit -am Change", "git rm -rq src && git commit -m Change"]);
}

#[test]
fn a_run_in_a_package_without_the_changed_files_does_not_count() {
    let cases = [
        ("cd web && pnpm test", false),
        ("cd web/src && pnpm test", false),
        ("pnpm -C web test", false),
        ("pnpm --filter web test", false),
        ("pnpm --filter @shop/web run test", false),
        ("pnpm -F ./web test", false),
        ("pnpm test", true),
        ("cd api && pnpm test", true),
        ("pnpm --filter api test", true),
        ("cd web && pnpm --filter @shop/api test", true),
        ("pnpm --filter web --filter api test", true),
        ("pnpm --filter web... test", true),
        ("pnpm --filter unheard-of test", true),
        ("cd web && pnpm -r test", true),
        ("cd gen && pnpm test", true),
    ];
    let scratch = workshop(&[]);
    scratch.write("api/.inforce/rules/tests.md", "---\nneeds: pnpm test\ncommands: [git commit]\n---\nTest.\n");
    for package in ["api", "web"] {
        scratch.write(&format!("{package}/package.json"), json!({ "name": format!("@shop/{package}") }).to_string());
        scratch.write(&format!("{package}/src/a.ts"), "");
    }
    scratch.commit();
    let agent = Agent::new(&scratch);
    for (line, counts) in cases {
        scratch.write("api/src/a.ts", line);
        assert_eq!(agent.tries(&format!("({line}) && {COMMIT}")).is_stopped(), !counts, "{line}");
        assert_eq!(agent.runs(line).has("limited to the package web"), !counts, "{line}");
        assert_eq!(agent.tries(COMMIT).is_stopped(), !counts, "{line}");
    }
}

#[test]
fn an_edit_that_is_undone_leaves_nothing_due() {
    let scratch = workshop(&[BEFORE_COMMIT, ("lint", "paths: [src/**]\nneeds: pnpm lint")]);
    let agent = after_an_edit(&scratch);
    agent.runs("git restore src/a.ts");
    agent.may(&[COMMIT]);
    assert_eq!(agent.sent_back(), None);
}

#[test]
fn what_a_formatter_or_a_snapshot_test_writes_is_part_of_its_result() {
    let both = ("both", "paths: [src/**]\nneeds: [pnpm format, pnpm test]\ncommands: [git commit]");
    let format = ("format", "paths: [src/**]\nneeds: pnpm format\ncommands: [git commit]");
    for rules in [&[both][..], &[format, BEFORE_COMMIT]] {
        let scratch = workshop(rules);
        let agent = Agent::new(&scratch);
        agent.writes("src/a.ts", "a(1,   2);\n");
        agent.may(&["pnpm format && pnpm test && git commit -am Change"]);
        agent.may_not(&["pnpm test && git commit -am Change", "pnpm test && pnpm format && git commit -am Change"]);
        agent.runs("pnpm format && pnpm lint && pnpm test");
        assert_eq!(scratch.read("src/a.ts"), "a(1, 2);\n");
        agent.may(&[COMMIT, "pnpm format && git commit -am Change"]);

        agent.writes("src/a.ts", "a(3,   4);\n");
        agent.runs("pnpm test && pnpm format");
        assert!(agent.tries(COMMIT).has("`pnpm format` may have changed the files after it"));
    }
    let scratch = workshop(&[BEFORE_COMMIT]);
    let agent = after_an_edit(&scratch);
    agent.runs("pnpm test -u");
    agent.may(&["git add -A && git commit -m Change"]);
}

#[test]
fn with_any_one_of_the_commands_is_enough() {
    let scratch =
        workshop(&[("tests", "paths: [src/**]\nneeds: {any: [pnpm test, pnpm verify]}\ncommands: [git commit]")]);
    let agent = after_an_edit(&scratch);
    assert!(agent.tries(COMMIT).has("needs `pnpm test` or `pnpm verify` to succeed"));
    agent.runs("pnpm verify");
    agent.may(&[COMMIT]);
}

#[test]
fn right_after_a_run_that_does_not_count_the_model_gets_a_line_that_would() {
    let scratch = workshop(&[BEFORE_COMMIT]);
    let agent = Agent::new(&scratch);
    assert!(!agent.runs("pnpm test | tail").has("does not count"), "nothing is due");
    for (line, wanted) in [
        ("pnpm test 2>&1 | tail -20", "set -o pipefail; pnpm test 2>&1 | tail -20"),
        ("cd src && pnpm test | tee ../log", "set -o pipefail; cd src && pnpm test | tee ../log"),
        ("CI=1 pnpm test 'a b' | head -5", "set -o pipefail; CI=1 pnpm test 'a b' 2>&1 | tail -n 50"),
        ("pnpm test | tail; echo done", "set -o pipefail; pnpm test 2>&1 | tail -n 50"),
        ("pnpm test || true", "pnpm test"),
        ("pnpm test; echo $?", "pnpm test"),
        ("pnpm test &", "pnpm test"),
    ] {
        agent.writes("src/a.ts", line);
        let response = agent.runs(line);
        assert!(
            response.has(&format!("This line would count: `{wanted}`")) && response.notice.is_empty(),
            "{response:?}"
        );
        assert!(agent.tries(COMMIT).has("does not count, because"), "{line}");
        assert!(!agent.runs(wanted).has("does not count"));
        agent.may(&[COMMIT]);
        assert!(!agent.runs(line).has("does not count"), "the need is met");
    }
}

#[test]
fn a_status_that_is_passed_on_counts_as_what_it_is() {
    let scratch = workshop(&[BEFORE_COMMIT]);
    let agent = Agent::new(&scratch);
    for line in ["pnpm test > log; rc=$?; tail log; exit $rc", "pnpm test | tail; exit ${PIPESTATUS[0]}"] {
        for (text, decision) in [("BROKEN", "ask"), ("fine", "")] {
            scratch.write("src/a.ts", format!("{text} {line}"));
            agent.runs(line);
            assert_eq!(agent.tries(COMMIT).decision, decision, "{line}");
        }
    }
}

#[test]
fn a_commit_in_a_scratch_repository_passes() {
    let scratch = workshop(&[BEFORE_COMMIT]);
    sh(&scratch, "echo changed > src/a.ts; git add -A; git init -q ../other; git init -q fixture");
    let agent = Agent::new(&scratch);
    agent.may(&[
        "cd $(mktemp -d) && git init && git commit --allow-empty -m Test",
        "d=$(mktemp -d); git -C \"$d\" init; touch $d/a; git -C \"$d\" add -A; git -C \"$d\" commit -m Test",
        "T=\"$(mktemp -d -t x.XXXX)\" && git clone -q . \"$T/r\" && cd \"$T/r\" && git commit -am Test",
        "mkdir try && cd try && git init -q -b main && git commit --allow-empty -m Test",
        "git init -q try && git -C try commit --allow-empty -m Test",
        "cd \"$SCRATCH\" && git init && git commit --allow-empty -m Test",
        "cd ../other && git commit -am Test",
        "git -C fixture commit -am Test",
    ]);
    agent.may_not(&["d=$(mktemp -d); git commit -m Change", "cd \"$SOMEWHERE\" && git commit -m Change"]);
}

#[test]
fn a_host_that_cannot_ask_tells_the_model_to_fix_the_failure() {
    let scratch = workshop(&[BEFORE_COMMIT]);
    let agent = Agent::new(&scratch);
    agent.writes("src/a.ts", "BROKEN\n");
    agent.runs("pnpm test");
    let said = Session::new(&scratch, "codex").shell(COMMIT);
    assert!(
        said.is_denied()
            && said.has("Fix the failure and run `pnpm test` again. If the failure is not yours, tell the user.")
    );
}
