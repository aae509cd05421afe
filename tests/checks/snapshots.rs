//! These tests cover the snapshot before a call, and the diff after it.

use std::fs;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, SystemTime};

use inforce::testing::base::Digest;
use inforce::testing::checks::nested_folders;
use inforce::testing::effects::snapshot::{Failure, Interest};
use inforce::testing::repo::{RepoPath, Selection};

use super::diffing::{diff_after, in_a_hook, keep_before, watched};
use super::support::{self, Scratch};
use super::{GENERATED, NO_LOG, NOTHING, project, sh};

fn shop() -> Scratch {
    let scratch = project(&[NO_LOG, GENERATED]);
    scratch.write("src/a.ts", "a();\nconsole.log(old);\n");
    scratch.write("gen/client.ts", "one\n");
    scratch
}

/// Lets the files grow old enough for a snapshot to trust their stamps.
fn settle() {
    std::thread::sleep(Duration::from_millis(80));
}

/// Wants every file below `src`, and counts those that it is given to read.
#[derive(Default)]
struct Counting {
    reads: AtomicUsize,
    delay: Duration,
}

impl Selection for Counting {
    fn enters(&self, folder: &RepoPath) -> bool {
        folder.as_str().starts_with("src")
    }

    fn wants(&self, _file: &RepoPath) -> bool {
        true
    }
}

impl Interest for Counting {
    fn parts(&self) -> Vec<Digest> {
        Vec::new()
    }

    fn reads(&self, _file: &RepoPath) -> bool {
        true
    }

    fn summarise(&self, _file: &RepoPath, _bytes: Vec<u8>) -> Option<Vec<u8>> {
        self.reads.fetch_add(1, Ordering::Relaxed);
        std::thread::sleep(self.delay);
        Some(Vec::new())
    }
}

fn with_files(count: usize) -> Scratch {
    let scratch = Scratch::new();
    (0..count).for_each(|at| scratch.write(&format!("src/{}/{at}.ts", at % 10), "a();\n"));
    settle();
    scratch
}

#[test]
#[cfg_attr(windows, ignore = "runs a Unix program")]
fn it_sees_what_a_script_adds_changes_and_removes_with_or_without_git() {
    for prelude in ["true", "rm -r .git"] {
        let scratch = shop();
        sh(&scratch, prelude);
        let script =
            "echo 'console.log(1)' >> src/a.ts; rm gen/client.ts; mkdir gen/v2; echo x > gen/v2/b; echo x > other";
        assert_eq!(
            watched(&scratch, script),
            ["Removed gen/client.ts", "Added gen/v2/b", "Changed src/a.ts", "src/a.ts:3"]
        );
        assert_eq!(watched(&scratch, "touch gen/v2/b; cp src/a.ts x; mv x src/a.ts"), NOTHING);
    }
}

#[test]
#[cfg_attr(windows, ignore = "runs a Unix program")]
fn a_persons_edit_between_calls_is_not_seen_and_a_renamed_file_holds_no_new_line() {
    let scratch = shop();
    assert_eq!(watched(&scratch, "true"), NOTHING);
    sh(&scratch, "echo 'console.log(mine)' >> src/a.ts; echo two > gen/client.ts");
    assert_eq!(watched(&scratch, "mv src/a.ts src/b.ts"), ["Removed src/a.ts", "Added src/b.ts"]);
}

#[test]
#[cfg_attr(windows, ignore = "has no change time to tell it by")]
fn a_change_that_keeps_size_and_time_is_seen_however_soon_it_comes() {
    let scratch = shop();
    let file = scratch.path("gen/client.ts");
    let write = |text: String| {
        fs::write(&file, text).unwrap();
        fs::File::options().write(true).open(&file).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
    };
    for round in 0..30 {
        in_a_hook(&scratch, |snapshots, engine| {
            write(format!("a{round:02}"));
            if round == 0 {
                settle();
            }
            snapshots.keep("call", &snapshots.take(engine).unwrap()).unwrap();
            write(format!("b{round:02}"));
        });
        assert_eq!(diff_after(&scratch, "call"), ["Changed gen/client.ts"], "round {round}");
    }
}

#[test]
#[cfg_attr(windows, ignore = "runs a Unix program")]
fn ignored_files_other_checkouts_and_what_links_lead_to_are_left_out() {
    let scratch = shop();
    scratch.write(".gitignore", "*.log\nout/\n");
    scratch.write("src/out/old.ts", "console.log(1)\n");
    scratch.write("src/kept.log", "");
    scratch.write("../outside/secret.ts", "console.log(1)\n");
    sh(&scratch, "git add -f src/kept.log; git init -q src/clone; mkdir src/node_modules; mkfifo src/pipe");
    let script =
        "for f in a.log out/a.ts clone/a.ts node_modules/a.ts kept.log; do echo 'console.log(1)' > src/$f; done";
    assert_eq!(watched(&scratch, script), ["Changed src/kept.log", "src/kept.log:1"]);
    assert_eq!(watched(&scratch, "ln -s ../../outside src/link"), ["Added src/link"]);
    assert_eq!(watched(&scratch, "rm .gitignore"), NOTHING);
    assert_eq!(watched(&scratch, "echo gen > .gitignore"), NOTHING);
}

#[test]
#[cfg_attr(windows, ignore = "runs a Unix program")]
fn a_binary_file_has_no_lines_and_a_huge_text_is_named() {
    let scratch = shop();
    let script = r"printf 'console.log(1)\0\1\2' > src/a.png; yes | head -c 17000000 > src/huge.ts";
    assert_eq!(watched(&scratch, script), ["Added src/a.png", "Added src/huge.ts", "unjudged src/huge.ts"]);
}

#[test]
#[cfg_attr(windows, ignore = "runs a Unix program")]
fn a_rule_that_the_call_brought_does_not_judge_it_and_the_others_still_do() {
    let scratch = shop();
    scratch.write("lib/a.ts", "a();\n");
    let script = r"printf -- '---\nforbid: a\n---\nNo a.\n' > .inforce/rules/new.md; echo 'console.log(a)' >> src/a.ts";
    assert_eq!(watched(&scratch, script), ["Changed src/a.ts", "src/a.ts:3"]);
}

#[test]
fn calls_that_overlap_each_keep_their_own_snapshot() {
    let scratch = shop();
    keep_before(&scratch, "one");
    (0..100).for_each(|at| scratch.write(&format!("gen/{at}"), "enough for a new base"));
    keep_before(&scratch, "two");
    scratch.write("gen/client.ts", "two\n");
    assert_eq!(diff_after(&scratch, "two"), ["Changed gen/client.ts"]);
    assert_eq!(diff_after(&scratch, "one").len(), 101);

    std::thread::scope(|scope| {
        for call in ["a", "b", "c", "d"] {
            let scratch = &scratch;
            scope.spawn(move || {
                for round in 0..5 {
                    keep_before(scratch, call);
                    scratch.write(&format!("gen/{call}{round}"), "");
                    assert!(diff_after(scratch, call).contains(&format!("Added gen/{call}{round}")));
                }
            });
        }
    });
}

#[test]
#[cfg_attr(windows, ignore = "runs a Unix program")]
fn the_store_holds_no_text_and_survives_damage_and_old_snapshots_are_removed() {
    let scratch = shop();
    keep_before(&scratch, "abandoned");
    assert!(!support::tree(&scratch.path("../snapshots")).values().any(|bytes| bytes.contains("console")));

    sh(
        &scratch,
        "cd ../snapshots; touch -t 200001010000 pruned calls/*; for f in newest/*; do rm $f; echo x > $f; done",
    );
    assert_eq!(watched(&scratch, "echo two > gen/client.ts"), ["Changed gen/client.ts"]);
    assert_eq!(fs::read_dir(scratch.path("../snapshots/calls")).unwrap().count(), 0);
}

fn reads_of_a_snapshot(scratch: &Scratch) -> usize {
    let interest = Counting::default();
    in_a_hook(scratch, |snapshots, _| snapshots.take(&interest)).unwrap();
    interest.reads.into_inner()
}

#[test]
fn a_second_snapshot_reads_only_what_changed() {
    let scratch = with_files(200);
    assert_eq!(reads_of_a_snapshot(&scratch), 200);
    scratch.write("src/0/0.ts", "b();\n");
    scratch.write("src/1/new.ts", "b();\n");
    settle();
    assert_eq!([reads_of_a_snapshot(&scratch), reads_of_a_snapshot(&scratch)], [2, 0]);
}

#[test]
fn the_first_snapshot_reads_no_file_that_git_holds() {
    let scratch = with_files(200);
    scratch.commit();
    scratch.write("src/0/0.ts", "b();\n");
    assert_eq!(reads_of_a_snapshot(&scratch), 1);
}

#[test]
#[cfg_attr(windows, ignore = "runs a Unix program")]
fn the_old_lines_of_a_committed_file_come_from_git() {
    for setup in ["true", "git config core.autocrlf true"] {
        let scratch = shop();
        (0..40).for_each(|at| scratch.write(&format!("src/{at}.ts"), "a();\n"));
        sh(&scratch, &format!("{setup}; git add -A; git commit -qm all; rm -r src; git restore src"));
        settle();
        sh(&scratch, "git status");
        assert_eq!(watched(&scratch, "touch src/*"), NOTHING, "{setup}");
        assert_eq!(
            watched(&scratch, "echo 'console.log(1)' >> src/a.ts"),
            ["Changed src/a.ts", "src/a.ts:3"],
            "{setup}"
        );
    }
}

#[test]
#[cfg_attr(windows, ignore = "runs a Unix program")]
fn a_folder_is_listed_again_when_it_or_an_ignore_file_changes() {
    let scratch = shop();
    scratch.write(".gitignore", "out/\n*.log\n");
    scratch.write("src/deep/out/a.ts", "");
    scratch.write("src/deep/a.log", "");
    let after_settling = |script: &str| {
        settle();
        keep_before(&scratch, "earlier");
        settle();
        watched(&scratch, script)
    };
    assert_eq!(after_settling("echo x > src/deep/b.ts; echo x > src/deep/out/a.ts"), ["Added src/deep/b.ts"]);
    sh(&scratch, "echo '*.log' > .gitignore");
    assert_eq!(after_settling("echo y > src/deep/out/a.ts"), ["Changed src/deep/out/a.ts"]);
    sh(&scratch, "git add -f src/deep/a.log");
    assert_eq!(
        after_settling("echo y > src/deep/a.log; rm -r src/deep/out"),
        ["Changed src/deep/a.log", "Removed src/deep/out/a.ts"]
    );
}

#[test]
fn past_a_limit_it_says_so_and_a_cold_store_fills_from_call_to_call() {
    let scratch = with_files(100);
    let interest = Counting { delay: Duration::from_millis(20), ..Counting::default() };
    in_a_hook(&scratch, |mut snapshots, _| {
        snapshots.limits.files = 99;
        assert_eq!(snapshots.take(&interest).err(), Some(Failure::TooManyFiles(99)));
        let was_counted_again = {
            fs::rename(scratch.path("src"), scratch.path("../away")).unwrap();
            let outcome = snapshots.take(&interest);
            fs::rename(scratch.path("../away"), scratch.path("src")).unwrap();
            outcome.is_ok()
        };
        assert!(!was_counted_again);
        snapshots.limits.files = 100;
        snapshots.limits.time = Duration::from_millis(150);
        assert_eq!(snapshots.take(&interest).err(), Some(Failure::OutOfTime(snapshots.limits.time)));
        assert!((0..200).any(|_| snapshots.take(&interest).is_ok()));
    });
    assert_eq!(interest.reads.into_inner(), 100);
}

#[test]
fn only_folders_that_a_glob_can_reach_are_entered() {
    let scratch = project(&[("r", "paths: ['apps/*/src/**', '!apps/old/**']\nforbid: x")]);
    in_a_hook(&scratch, |_, engine| {
        let folders = ["apps", "apps/web", "apps/web/src/deep", "apps/web/test", "apps/old", "docs"];
        let entered = folders.map(|folder| engine.enters(&RepoPath::new(folder).unwrap()));
        assert_eq!(entered, [true, true, true, false, false, false]);
    });
}

#[test]
#[cfg_attr(windows, ignore = "runs a Unix program")]
fn nested_folders_with_checks_are_found_whether_or_not_git_tracks_them() {
    let scratch = Scratch::with(&[
        ("a/.inforce/rules/r.md", "---\nwrite: deny\n---\nNo.\n"),
        ("b/.inforce/rules/r.md", "Only text.\n"),
        ("wide/deep/.inforce/rules/r.md", "---\nforbid: x\n---\nNo.\n"),
    ]);
    let found = |session| -> Vec<String> {
        let folders = in_a_hook(&scratch, |snapshots, _| nested_folders(&snapshots, &scratch.root, session));
        folders.iter().map(RepoPath::to_string).collect()
    };
    assert_eq!(found("one"), ["a", "wide/deep"]);
    (0..2100).for_each(|at| scratch.write(&format!("wide/{at}"), ""));
    scratch.write("wide/new/.inforce/rules/r.md", "---\nneeds: make\n---\nNo.\n");
    assert_eq!(found("one"), ["a", "wide/deep"]);
    sh(&scratch, "git add wide/deep wide/new");
    assert_eq!(found("one"), ["a", "wide/deep", "wide/new"]);
}

#[test]
#[cfg_attr(windows, ignore = "runs a Unix program")]
fn in_the_home_folder_what_programs_log_is_left_out() {
    let mut scratch = Scratch::with(&[("~/.config/inforce/rules/r.md", "---\nforbid: TODO\n---\nNo.\n")]);
    scratch.root = scratch.home.clone();
    let script = "mkdir .host; echo TODO | tee .host/log > notes.txt";
    let seen = watched(&scratch, script);
    assert!(seen.contains(&"notes.txt:1".to_owned()) && !seen.concat().contains(".host"), "{seen:?}");
}
