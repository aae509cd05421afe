//! The agent is not blamed for changes that git brings in. It is blamed for what its scripts write, whatever git does
//! next.

use inforce::testing::repo::{GitFolders, Refs};

use super::diffing::watched;
use super::support::Scratch;
use super::{GENERATED, NO_LOG, NOTHING, REFTABLE, project, sh};

/// Creates a repository that is on `main`. The branch `other` adds forbidden lines, and changes, adds and removes
/// guarded files.
fn repository(setup: &str) -> Scratch {
    let scratch = project(&[NO_LOG, GENERATED]);
    sh(&scratch, setup);
    sh(
        &scratch,
        "mkdir src gen; seq 20 > src/a.ts; echo one > gen/a; echo old > gen/old; git add -A; git commit -qm one
         git switch -qc other; echo 'console.log(1)' | tee -a src/a.ts > src/b.ts
         echo two > gen/a; echo new > gen/new; rm gen/old; git add -A; git commit -qm two; git switch -q main",
    );
    scratch
}

/// Returns the lines that set a repository up with its refs in files, and in a reftable.
fn ref_formats() -> [&'static str; 2] {
    ["", REFTABLE]
}

const DIVERGE: &str = "(echo top; cat src/a.ts) > x; mv x src/a.ts; git commit -qam top";
const DIRTY: &str = "echo 'console.log(2)' | tee -a src/a.ts > src/new.ts; echo mine > gen/a; rm gen/old";
/// These commands move the branch `other` to another repository.
const REMOTE: &str = "git clone -q --no-local --bare . ../remote; git branch -qD other
                      git reflog expire --expire=now --all; git gc -q --prune=now";

#[test]
#[cfg_attr(windows, ignore = "runs a Unix program")]
fn what_git_brings_is_left_out() {
    let cases = [
        ("", "git switch -q other"),
        ("git gc -q", "git checkout -q other"),
        ("", "git merge -q other"),
        ("", "git reset -q --hard other"),
        ("", "git cherry-pick other"),
        ("", "git switch -q other; git add -A; git commit -q --allow-empty -m more"),
        (DIVERGE, "git merge -q --no-edit other"),
        (DIVERGE, "git rebase -q other"),
        ("echo end >> src/a.ts; git commit -qam end", "git merge -q other || true"),
        (REMOTE, "git pull -q ../remote other"),
        (REMOTE, "git fetch -q ../remote other; git reset -q --hard FETCH_HEAD"),
        (DIRTY, "git stash -qu"),
        (DIRTY, "git reset -q --hard"),
        (DIRTY, "git restore ."),
        (&format!("{DIRTY}; git stash -qu"), "git stash pop -q"),
        (&format!("{DIRTY}; git stash -qu; {DIVERGE}"), "git stash apply -q"),
        ("", "git sparse-checkout set .inforce"),
        ("git config core.autocrlf true", "git switch -q other"),
    ];
    for setup in ref_formats() {
        for (before, script) in cases {
            let scratch = repository(setup);
            sh(&scratch, before);
            assert_eq!(watched(&scratch, script), NOTHING, "{setup}: {script}");
        }
    }
}

#[test]
#[cfg_attr(windows, ignore = "runs a Unix program")]
fn that_holds_with_sha256_and_in_a_linked_worktree() {
    let scratch = repository("rm -r .git; git init -q -b main --object-format=sha256");
    assert_eq!(watched(&scratch, "git switch -q other"), NOTHING);

    let mut scratch = repository("");
    sh(&scratch, "git worktree add -q ../linked");
    scratch.root = scratch.top.join("linked");
    assert_eq!(watched(&scratch, "git merge -q other"), NOTHING);
}

#[test]
#[cfg_attr(windows, ignore = "runs a Unix program")]
fn a_script_is_to_blame_although_it_adds_or_commits() {
    // The first is a text that git already holds, on the other branch.
    for line in ["console.log(1)", "console.log(fresh)"] {
        for (before, after) in [
            ("true", "git add -A"),
            ("true", "git status; git add -A; git commit -qm mine"),
            ("git switch -qc feature", "git add -A; git commit -qm mine"),
        ] {
            let script = format!("{before}; echo '{line}' > src/c.ts; rm gen/old; {after}");
            for setup in ref_formats() {
                let expected = ["Removed gen/old", "Added src/c.ts", "src/c.ts:1"];
                assert_eq!(watched(&repository(setup), &script), expected, "{setup}: {script}");
            }
        }
    }
}

#[test]
#[cfg_attr(windows, ignore = "runs a Unix program")]
fn after_a_switch_in_the_same_call_only_the_scripts_own_lines_count() {
    for setup in ["", "git gc -q"] {
        let scratch = repository("");
        sh(&scratch, setup);
        let script = "git switch -q other; echo 'console.log(2)' >> src/a.ts; echo 'b()' >> src/b.ts; rm gen/new";
        assert_eq!(watched(&scratch, script), ["Changed src/a.ts", "Added src/b.ts", "src/a.ts:22"]);
    }
    let script = "git switch -q other; echo 'console.log(2)' >> src/a.ts; rm gen/a; git commit -qam mine";
    assert_eq!(watched(&repository(""), script), ["Removed gen/a", "Changed src/a.ts", "src/a.ts:22"]);
}

#[test]
#[cfg_attr(windows, ignore = "runs a Unix program")]
fn a_reftable_gives_the_refs_and_the_reflog_that_git_shows() {
    for format in ["sha1", "sha256"] {
        let scratch = repository(&format!("{REFTABLE} --object-format={format}"));
        let git = GitFolders::of(&scratch.root).unwrap();
        let end_of_log = Refs::open(&git).end_of_log();
        // So many refs fill several blocks.
        let script = "seq 600 | sed 's|.*|create refs/remotes/origin/b& other|' | git update-ref --stdin
            git update-ref -d refs/remotes/origin/b7; git tag -am tag v1; git switch -q other; git pack-refs
            git commit -q --allow-empty -m more; git rev-parse HEAD main origin/b600 > ../ids";
        sh(&scratch, script);
        let refs = Refs::open(&git);
        let ids = ["HEAD", "main", "origin/b600"].map(|name| refs.resolve(name).unwrap().to_string());
        assert_eq!(ids.join("\n"), scratch.read("../ids").trim());
        assert_eq!((refs.branch().as_deref(), refs.resolve("origin/b7")), (Some("other"), None));
        assert_eq!(refs.remote_tips().len(), 599);
        let log: Vec<String> = refs.log_after(end_of_log).iter().map(|entry| entry.message.trim().to_owned()).collect();
        assert_eq!(log, ["checkout: moving from main to other", "commit: more"]);
    }
}
