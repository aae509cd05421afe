//! These tests cover `with`: when a companion is due, and what counts as one.

use super::agent::Agent;
use super::topic::{COMMIT, PUBLISH, found, found_everywhere, on_a_branch, without_a_remote};
use super::{NOTHING, project, sh};

const MIGRATE: (&str, &str) = ("migrate", "paths: [db/schema.sql]\nwith: ['db/migrations/**']");
const GATED: (&str, &str) =
    ("migrate", "paths: [db/schema.sql]\nwith: ['db/migrations/**']\ncommands: [git commit, git push, gh pr create]");
const TESTED: (&str, &str) = ("tested", "paths: ['src/**/*.ts']\nwith: ['$dir/$stem.test.ts', 'e2e/$stem.ts']");
const DATABASE: &[(&str, &str)] = &[("db/schema.sql", "one\n"), ("db/migrations/1.sql", "one\n"), ("README.md", "a\n")];
const MISSING: &str = "db/schema.sql:1 companion-missing";

#[test]
fn a_write_is_never_refused_and_the_turn_waits_for_the_companion() {
    let scratch = on_a_branch(&[MIGRATE], DATABASE);
    let agent = Agent::new(&scratch);
    let written = agent.writes("db/schema.sql", "two\n");
    assert!(!written.is_stopped() && !written.has("inforce found"));
    agent.runs("rm db/migrations/1.sql");
    let cause = "db/schema.sql was edited, and the rule migrate needs a file that matches `db/migrations/**`";
    assert!(agent.sent_back().unwrap().contains(cause));
    assert_eq!(found_everywhere(&scratch), [MISSING]);
    agent.script(|| scratch.write("db/migrations/2.sql", "two\n"));
    assert_eq!(agent.sent_back(), None);
    assert_eq!(found_everywhere(&scratch), NOTHING);
}

#[test]
fn a_companion_from_an_earlier_commit_counts_until_it_is_merged() {
    let scratch = on_a_branch(&[MIGRATE], DATABASE);
    sh(&scratch, &format!("echo two > db/migrations/2.sql; {COMMIT}"));
    let agent = Agent::new(&scratch);
    agent.writes("db/schema.sql", "two\n");
    assert_eq!(agent.sent_back(), None);
    assert_eq!(found_everywhere(&scratch), NOTHING);

    sh(&scratch, PUBLISH);
    agent.session.prompt("Go on.");
    agent.writes("db/schema.sql", "three\n");
    assert!(agent.sent_back().is_some());
    assert_eq!(found_everywhere(&scratch), [MISSING]);
}

#[test]
fn a_turn_answers_only_for_what_it_did() {
    let scratch = on_a_branch(&[MIGRATE], DATABASE);
    scratch.write("db/schema.sql", "a person's\n");
    let agent = Agent::new(&scratch);
    agent.writes("README.md", "b\n");
    assert_eq!(agent.sent_back(), None);
    for undone in ["a person's\n", "one\n"] {
        agent.session.prompt("Try it.");
        agent.writes("db/schema.sql", "two\n");
        agent.writes("db/schema.sql", undone);
        assert_eq!(agent.sent_back(), None);
    }
    agent.writes("db/schema.sql", "two\n");
    agent.session.prompt("Leave that.");
    assert_eq!(agent.sent_back(), None);
}

#[test]
fn a_commit_or_a_push_does_not_end_what_a_turn_owes() {
    for (remote, line) in [("true", COMMIT.to_owned()), (PUBLISH, format!("{COMMIT}; {PUBLISH}"))] {
        let scratch = without_a_remote(&[MIGRATE], DATABASE);
        sh(&scratch, remote);
        let agent = Agent::new(&scratch);
        agent.runs(&format!("echo two >> db/schema.sql; {line}"));
        assert!(agent.sent_back().is_some(), "{line}");
        agent.runs(&format!("echo two > db/migrations/2.sql; {line}"));
        agent.writes("db/schema.sql", "three\n");
        assert_eq!(agent.sent_back(), None, "{line}");
    }
}

#[test]
fn without_git_the_companion_must_change_in_the_same_turn() {
    let scratch = project(&[MIGRATE]);
    DATABASE.iter().for_each(|(path, text)| scratch.write(path, text));
    sh(&scratch, "rm -r .git");
    let agent = Agent::new(&scratch);
    agent.writes("db/schema.sql", "two\n");
    assert!(agent.sent_back().is_some());
    agent.writes("db/migrations/2.sql", "two\n");
    assert_eq!(agent.sent_back(), None);
}

#[test]
fn the_companion_is_due_before_the_rules_commands_and_not_at_the_end() {
    let scratch = on_a_branch(&[GATED], DATABASE);
    let agent = Agent::new(&scratch);
    agent.may(&["git commit -am x", "git push", "gh pr create"]);
    agent.may_not(&["echo two >> db/schema.sql && git commit -am x"]);
    agent.writes("db/schema.sql", "two\n");
    assert_eq!(agent.sent_back(), None);
    agent.may_not(&[
        "git commit -am x",
        "git add . && git commit -m x",
        "gh pr create",
        "pnpm test && git commit -am x",
        "rm db/migrations/1.sql; git commit -am x",
        "git commit -am x; touch db/migrations/2.sql",
    ]);
    agent.may(&[
        "git commit -m x README.md",
        "git push",
        "git restore db/schema.sql && git commit -am x",
        "echo two > db/migrations/2.sql && git add . && git commit -m x",
        "./migrate.sh && git add . && git commit -m x",
    ]);

    let waiting = agent.starts_write("db/migrations/2.sql", "two\n");
    assert!(!agent.starts_line("git commit -am x").before.is_stopped());
    waiting.ends(1);
    agent.session.answered();

    scratch.program("migrate", "true");
    assert!(agent.runs("migrate && git commit -qam x").has("db/schema.sql was edited"));
    let next = Agent::named(&scratch, "two");
    next.may_not(&["git push", "gh pr create"]);
    next.writes("db/migrations/2.sql", "two\n");
    next.may(&["git add . && git commit -m x && git push", "gh pr create"]);
    assert!(next.tries("git push").has("the change must be committed"));
    sh(&scratch, COMMIT);
    next.may(&["git push"]);
}

#[test]
fn a_persons_change_holds_up_only_a_command_that_takes_it() {
    let scratch = on_a_branch(&[GATED], DATABASE);
    scratch.write("db/schema.sql", "a person's\n");
    let agent = Agent::new(&scratch);
    agent.may(&["git add README.md && git commit -m x", "git push", "gh pr create"]);
    agent.may_not(&["git commit -am x"]);
}

#[test]
fn each_file_needs_its_own_companion_and_any_pattern_will_do() {
    let scratch = on_a_branch(&[TESTED], &[("src/gone.ts", "gone\n"), ("src/old.test.ts", "a\n")]);
    let agent = Agent::new(&scratch);
    agent.runs("rm src/gone.ts; echo b >> src/old.test.ts");
    for path in ["src/(shop)/[id].ts", "src/(shop)/i.test.ts", "src/a.ts", "e2e/a.ts", "src/b.ts", "src/b.test.ts"] {
        agent.writes(path, "a\n");
    }
    let reason = agent.sent_back().unwrap();
    assert!(reason.contains("needs `src/(shop)/[id].test.ts` or `e2e/[id].ts` to be added"), "{reason}");
    assert_eq!(reason.matches("\n- ").count(), 1, "{reason}");
    assert_eq!(found_everywhere(&scratch), ["src/(shop)/[id].ts:1 companion-missing"]);
    assert_eq!(found(&scratch, &["--all"]), ["src/(shop)/[id].ts:1 companion-missing"]);
    agent.writes("src/(shop)/[id].test.ts", "a\n");
    assert_eq!(agent.sent_back(), None);
}

#[test]
fn changes_says_which_changes_need_a_companion() {
    let files = [("src/edited", "a\n"), ("src/deleted", "b\n")];
    for (keys, expected) in [
        ("", &["created", "deleted", "edited"][..]),
        ("changes: [create]", &["created"]),
        ("changes: [edit, delete]", &["deleted", "edited"]),
    ] {
        let scratch = on_a_branch(&[("news", &format!("paths: [src/**]\nwith: NEWS.md\n{keys}"))], &files);
        let agent = Agent::new(&scratch);
        agent.runs("echo c > src/created; echo d >> src/edited; rm src/deleted; touch src/brief; rm src/brief");
        assert_eq!(agent.sent_back().unwrap().matches("\n- src/").count(), expected.len(), "{keys}");
        let expected: Vec<String> = expected.iter().map(|name| format!("src/{name}:1 companion-missing")).collect();
        assert_eq!(found_everywhere(&scratch), expected);
    }
}

#[test]
fn a_nested_rule_finds_its_companion_in_its_folder_or_from_the_root() {
    let rule = "---\npaths: ['src/**']\nwith: [NEWS.md, '.changeset/*.md']\n---\nSay what is new.\n";
    for (companion, counts) in [("web/NEWS.md", true), (".changeset/a.md", true), ("api/NEWS.md", false)] {
        let scratch = on_a_branch(&[], &[("web/.inforce/rules/news.md", rule)]);
        let agent = Agent::new(&scratch);
        agent.writes("web/src/a.ts", "a\n");
        agent.writes(companion, "a\n");
        assert_eq!(agent.sent_back().is_none(), counts, "{companion}");
        assert_eq!(found(&scratch, &[]).is_empty(), counts, "{companion}");
    }
}

#[test]
fn branches_narrow_the_commands_that_wait_for_a_companion() {
    let scratch = on_a_branch(&[(GATED.0, &format!("{}\nbranches: [topic]", GATED.1))], DATABASE);
    let agent = Agent::new(&scratch);
    agent.writes("db/schema.sql", "two\n");
    agent.may_not(&["git commit -am x"]);
    agent.may(&["git switch -c draft && git commit -am x"]);
}

#[test]
fn renaming_a_file_that_had_no_companion_makes_none_due() {
    let files = [("src/bare.ts", "a\n"), ("src/tested.ts", "b\n"), ("src/tested.test.ts", "c\n")];
    for (line, due) in [
        ("git mv src/bare.ts src/new.ts", 0),
        ("git mv src/bare.ts src/new.ts; echo more >> src/new.ts", 1),
        ("cp src/bare.ts src/copy.ts; git mv src/bare.ts src/new.ts", 1),
        ("git mv src/tested.ts src/new.ts", 1),
        ("git mv src/tested.ts src/new.ts; git mv src/tested.test.ts src/new.test.ts", 0),
    ] {
        let scratch = on_a_branch(&[TESTED], &files);
        let agent = Agent::new(&scratch);
        agent.runs(line);
        assert_eq!(agent.sent_back().unwrap_or_default().matches("\n- src/").count(), due, "{line}");
        assert_eq!(found_everywhere(&scratch).len(), due, "{line}");
    }
    for (keys, is_stopped) in [("", false), ("changes: [create]", true)] {
        let scratch = on_a_branch(&[(TESTED.0, &format!("{}\ncommands: [git commit]\n{keys}", TESTED.1))], &files);
        let response = Agent::new(&scratch).tries("git mv src/bare.ts src/new.ts && git commit -m x");
        assert_eq!(response.is_stopped(), is_stopped, "{keys}");
    }
}

#[test]
fn needs_and_with_are_due_together_and_a_generator_may_write_both_files() {
    let keys = format!("{}\nneeds: pnpm test\nwrite: deny\nvia: [pnpm migrate]", MIGRATE.1);
    let scratch = on_a_branch(&[(MIGRATE.0, &keys)], DATABASE);
    scratch.program(
        "pnpm",
        "case $* in migrate) echo two >> db/schema.sql;; 'migrate new') touch db/migrations/2.sql;; esac",
    );
    let agent = Agent::new(&scratch);
    agent.runs("pnpm migrate");
    let reason = agent.sent_back().unwrap();
    assert!(reason.contains("db/migrations/**") && reason.contains("`pnpm test`"), "{reason}");
    agent.runs("pnpm test");
    agent.runs("pnpm migrate new");
    assert_eq!(agent.sent_back(), None);
}

#[test]
fn taking_back_a_companion_makes_it_due_again() {
    for (added, line) in [("2.sql", "git rm -q db/migrations/2.sql"), ("1.sql", "echo one > db/migrations/1.sql")] {
        let scratch = on_a_branch(&[MIGRATE], DATABASE);
        sh(&scratch, &format!("echo two | tee db/schema.sql > db/migrations/{added}; {COMMIT}"));
        let agent = Agent::new(&scratch);
        agent.runs(line);
        assert!(agent.sent_back().is_some(), "{line}");
        assert_eq!(found_everywhere(&scratch), [MISSING], "{line}");
    }

    let scratch = on_a_branch(&[TESTED], &[]);
    scratch.write("src/a.ts", "a person's\n");
    scratch.write("src/b.test.ts", "b\n");
    let agent = Agent::new(&scratch);
    agent.runs("rm src/b.test.ts");
    assert_eq!(agent.sent_back(), None);
}

#[test]
fn a_change_of_mode_needs_no_companion() {
    let scratch = on_a_branch(&[MIGRATE], DATABASE);
    let agent = Agent::new(&scratch);
    agent.runs("chmod +x db/schema.sql");
    assert_eq!(agent.sent_back(), None);
    assert_eq!(found_everywhere(&scratch), NOTHING);
}

#[test]
fn during_a_rebase_a_companion_in_a_commit_that_is_still_to_come_counts() {
    for (later_file, is_due) in [("db/migrations/2.sql", false), ("README.md", true)] {
        let scratch = on_a_branch(&[MIGRATE], DATABASE);
        sh(&scratch, &format!("echo mine > db/schema.sql; {COMMIT}; echo two > {later_file}; {COMMIT}"));
        sh(&scratch, "git switch -qd origin/main; echo theirs | tee db/schema.sql > db/migrations/3.sql");
        sh(&scratch, &format!("{COMMIT}; {PUBLISH}; git switch -q topic; ! git rebase origin/main"));
        let agent = Agent::new(&scratch);
        agent.writes("db/schema.sql", "both\n");
        assert_eq!(agent.sent_back().is_some(), is_due, "{later_file}");
    }
}
