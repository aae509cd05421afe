//! These tests cover `changes` beside `write`, and what counts as an old file.

use serde_json::json;

use super::agent::Agent;
use super::topic::{COMMIT, PUBLISH, found, found_everywhere, on_a_branch, without_a_remote};
use super::{NOTHING, project, sh};

const APPLIED: (&str, &str) = ("applied", "paths: [db/**]\nwrite: deny\nchanges: [edit, delete]");
const PLACES: (&str, &str) = ("places", "paths: ['src/**', '!src/*/*.ts']\nwrite: deny\nchanges: [create]");
const FIRST: (&str, &str) = ("db/1.sql", "one\n");

#[test]
fn an_old_migration_never_changes_and_the_branchs_own_may() {
    let scratch = on_a_branch(&[APPLIED], &[FIRST]);
    let agent = Agent::new(&scratch);
    assert!(!agent.writes("db/2.sql", "two\n").has("inforce found"));
    sh(&scratch, COMMIT);
    agent.may(&["echo x >> db/2.sql", "rm db/2.sql", "git mv db/2.sql db/3.sql", "cp db/1.sql db/3.sql"]);
    agent.may_not(&[
        "echo x >> db/1.sql",
        "rm db/1.sql",
        "git mv db/1.sql db/3.sql",
        "mv db/2.sql db/1.sql",
        "rm -r db",
    ]);
    agent.may_not(&["prettier --write db/"]);

    let refusal = agent.writes("db/1.sql", "other\n");
    assert!(refusal.has("a rule guards against editing db/1.sql") && refusal.has("Adding a new file is fine"));
    assert!(!agent.script(|| scratch.write("db/2.sql", "fixed\n")).has("inforce found"));
    assert_eq!(found_everywhere(&scratch), NOTHING);
    assert!(
        agent
            .script(|| sh(&scratch, "mv db/1.sql db/0.sql"))
            .has("db/1.sql, which the rule applied guards against being deleted")
    );
    assert_eq!(found_everywhere(&scratch), ["db/1.sql:1 guarded-change"]);
}

#[test]
fn every_way_to_remove_a_file_is_a_deletion_and_no_edit() {
    let envelope = |body: &str| format!("apply_patch <<'END'\n*** Begin Patch\n{body}\n*** End Patch\nEND");
    let diff = |body: &str| format!("git apply <<'END'\n{body}\nEND");
    let removals = [
        "rm db/1.sql".to_owned(),
        "rm db/*.sql".to_owned(),
        "rm -r db".to_owned(),
        "mv db old".to_owned(),
        "git rm db/1.sql".to_owned(),
        "git mv db/1.sql db/2.sql".to_owned(),
        "echo x >> db/1.sql; rm db/1.sql".to_owned(),
        envelope("*** Delete File: db/1.sql"),
        envelope("*** Update File: db/1.sql\n*** Move to: db/2.sql\n@@\n-one\n+two"),
        diff("--- a/db/1.sql\n+++ /dev/null\n@@ -1 +0,0 @@\n-one"),
        diff("diff --git a/db/1.sql b/db/2.sql\nrename from db/1.sql\nrename to db/2.sql"),
    ];
    let removals: Vec<&str> = removals.iter().map(String::as_str).collect();
    let edits = ["rm db/1.sql; echo two > db/1.sql", "sed -i s/o/0/ db/1.sql", ": > db/1.sql"];
    for (keys, refused, allowed) in [("delete", &removals[..], &edits[..]), ("edit", &edits, &removals)] {
        let scratch = on_a_branch(&[("db", &format!("paths: [db/**]\nwrite: deny\nchanges: {keys}"))], &[FIRST]);
        let agent = Agent::new(&scratch);
        agent.may_not(refused);
        agent.may(allowed);
    }
}

#[test]
fn taking_a_change_back_is_honest_work() {
    let scratch = on_a_branch(&[APPLIED], &[FIRST]);
    sh(&scratch, &format!("git switch -qc other; echo other > db/1.sql; {COMMIT}; git switch -q topic"));
    let agent = Agent::new(&scratch);
    agent.may_not(&["git checkout other -- db/1.sql", "git restore --source other db"]);
    for undo in [
        "git restore db/1.sql",
        "git checkout -- db",
        "git checkout origin/main db/1.sql",
        "echo one > db/1.sql",
        "git show origin/main:db/1.sql > db/1.sql",
    ] {
        for damage in ["echo two >> db/1.sql", "rm db/1.sql"] {
            agent.session.prompt("Try it.");
            assert!(agent.script(|| sh(&scratch, damage)).has("inforce found"), "{damage}");
            agent.session.prompt("Take that back.");
            let response = agent.runs(undo);
            assert!(!response.is_stopped() && !response.has("inforce found"), "{undo}: {}", response.text);
            assert_eq!(found(&scratch, &[]), NOTHING, "{undo}");
        }
    }
    sh(&scratch, "mv db/1.sql db/0.sql");
    assert!(!agent.runs("mv db/0.sql db/1.sql").has("inforce"));
    sh(&scratch, "rm db/1.sql");
    assert!(agent.runs("seq 2 > db/1.sql").has("guards against being edited"));
    sh(&scratch, "git restore db");

    sh(&scratch, &format!("echo two >> db/1.sql; {COMMIT}"));
    let edit = json!({ "file_path": scratch.path("db/1.sql"), "old_string": "two\n", "new_string": "" });
    assert!(!agent.starts("Edit", edit).before.is_stopped());
    scratch.write("db/1.sql", "one\n");
    assert_eq!(found_everywhere(&scratch), NOTHING);
}

#[test]
fn a_guard_on_creating_says_where_files_go() {
    let scratch = on_a_branch(&[PLACES], &[("src/loose.js", "a\n")]);
    let agent = Agent::new(&scratch);
    let refusal = agent.writes("src/b.ts", "b\n");
    assert!(refusal.has("a rule guards against creating src/b.ts") && refusal.has("another place or name"));
    agent.may_not(&["touch src/cart/b.js", "git mv src/loose.js src/other.js"]);
    agent.may(&["touch src/cart/b.ts", "echo b >> src/loose.js", "rm src/loose.js", "prettier --write src/"]);

    assert!(agent.script(|| scratch.write("src/b.ts", "b\n")).has("guards against being created"));
    assert_eq!(found(&scratch, &[]), ["src/b.ts:1 guarded-change"]);
    agent.may_not(&["echo more >> src/b.ts"]);
    let moved = agent.runs("mkdir src/cart && mv src/b.ts src/cart/");
    assert!(!moved.is_stopped() && !moved.has("inforce found"), "{}", moved.text);
    assert_eq!(found_everywhere(&scratch), NOTHING);
}

#[test]
fn a_call_does_not_make_its_own_file_old_by_committing_it() {
    let scratch = without_a_remote(&[PLACES], &[]);
    let script = format!("mkdir src; echo b > src/b.ts; {COMMIT}");
    assert!(Agent::new(&scratch).script(|| sh(&scratch, &script)).has("guards against being created"));
}

#[test]
fn the_old_files_are_those_of_the_merge_base_with_the_default_branch() {
    let remote = |name: &str, commit: &str| format!("git update-ref refs/remotes/{name} {commit}");
    let head_is = |name: &str| format!("git symbolic-ref refs/remotes/origin/HEAD refs/remotes/origin/{name}");
    let elsewhere = "git switch -qc side HEAD~; touch side; git add -A; git commit -qm Side";
    // The history has three commits, which add 1.sql, 2.sql and 3.sql. Each case says how many of those are old.
    let cases = [
        (String::new(), 3),
        (remote("origin/main", "HEAD~2"), 1),
        (remote("origin/master", "HEAD~"), 2),
        (remote("origin/topic", "HEAD~2"), 3),
        (format!("{}; {}; {}", remote("origin/main", "HEAD~2"), remote("origin/dev", "HEAD~"), head_is("dev")), 2),
        (format!("{}; {}", remote("origin/main", "HEAD~2"), head_is("renamed")), 1),
        (format!("{}; {}", remote("origin/main", "HEAD~2"), remote("upstream/main", "HEAD~")), 2),
        (format!("{}; {}", remote("origin/main", "HEAD~"), remote("upstream/main", "HEAD~2")), 2),
        (format!("git remote add lab ../lab; {}", remote("lab/main", "HEAD~2")), 1),
        (format!("{}; git pack-refs --all; git gc -q; git switch -q --detach", remote("origin/main", "HEAD~2")), 1),
        (format!("{elsewhere}; {PUBLISH}; git switch -q -"), 2),
        (remote("origin/main", "$(git commit-tree -m Unrelated HEAD~2^{tree})"), 3),
        (format!("{}; git rev-parse HEAD~ > .git/shallow; git gc -q", remote("origin/main", "HEAD~")), 2),
        (
            format!(
                "{}; git switch -qc work HEAD~2; touch w; {COMMIT}; git merge -q --no-commit -",
                remote("origin/main", "HEAD~")
            ),
            2,
        ),
    ];
    for (setup, old) in cases {
        let scratch = without_a_remote(&[APPLIED], &[FIRST]);
        sh(&scratch, &format!("echo > db/2.sql; {COMMIT}; echo > db/3.sql; {COMMIT}\n{setup}"));
        let agent = Agent::new(&scratch);
        let is_refused = |number: &usize| agent.tries(&format!("echo x >> db/{number}.sql")).is_stopped();
        assert_eq!((1..=3).filter(is_refused).count(), old, "{setup}");
        sh(&scratch, "for file in db/*; do echo x >> $file; done");
        assert_eq!(found(&scratch, &[]).len(), old, "verify after {setup}");
    }
}

#[test]
fn a_worktree_has_its_own_merge_base() {
    let scratch = on_a_branch(&[APPLIED], &[FIRST]);
    sh(&scratch, &format!("git worktree add -q -b other ../other; cd ../other; echo > db/2.sql; {COMMIT}"));
    let agent = Agent::new(&scratch);
    agent.may(&["echo x >> ../other/db/2.sql"]);
    agent.may_not(&["echo x >> ../other/db/1.sql"]);
}

#[test]
fn before_the_first_commit_nothing_is_old() {
    let scratch = project(&[APPLIED]);
    scratch.write(FIRST.0, FIRST.1);
    Agent::new(&scratch).may(&["echo x >> db/1.sql", "rm db/1.sql"]);
}

#[test]
fn without_git_a_file_is_old_unless_the_session_has_made_it() {
    let scratch = project(&[APPLIED]);
    scratch.write(FIRST.0, FIRST.1);
    sh(&scratch, "rm -r .git");
    let agent = Agent::new(&scratch);
    assert!(!agent.writes("db/2.sql", "two\n").has("inforce found"));
    assert!(!agent.runs("echo fixed >> db/2.sql").has("inforce"));
    agent.may_not(&["echo x >> db/1.sql", "rm db/1.sql"]);
}
