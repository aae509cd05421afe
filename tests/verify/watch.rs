//! The look before a call and the comparison after it.

use std::fs;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, SystemTime};

use inforce::base::Digest;
use inforce::effects::watch::{Interest, Unseen};
use inforce::enforce::content::nested_folders;
use inforce::repo::RepoPath;

use super::support::{self, Scratch};
use super::{GENERATED, NO_LOG, NOTHING, in_a_hook, look_after, look_before, project, sh, watched};

fn shop() -> Scratch {
    let scratch = project(&[NO_LOG, GENERATED]);
    scratch.write("src/a.ts", "a();\nconsole.log(old);\n");
    scratch.write("gen/client.ts", "one\n");
    scratch
}

/// Lets the files grow old enough for a look to trust their stamps.
fn settle() {
    std::thread::sleep(Duration::from_millis(80));
}

/// Wants every file below `src`, and counts those that it is given to read.
#[derive(Default)]
struct Counting {
    reads: AtomicUsize,
    delay: Duration,
}

impl Interest for Counting {
    fn parts(&self) -> Vec<Digest> {
        Vec::new()
    }

    fn enters(&self, folder: &RepoPath) -> bool {
        folder.as_str().starts_with("src")
    }

    fn wants(&self, _file: &RepoPath) -> bool {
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
        in_a_hook(&scratch, |watch, checker| {
            write(format!("a{round:02}"));
            if round == 0 {
                settle();
            }
            watch.before("call", checker).unwrap();
            write(format!("b{round:02}"));
        });
        assert_eq!(look_after(&scratch, "call"), ["Changed gen/client.ts"], "round {round}");
    }
}

#[test]
#[cfg_attr(windows, ignore = "runs a Unix program")]
fn ignored_files_other_checkouts_and_what_links_lead_to_are_not_looked_at() {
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
fn calls_that_overlap_each_keep_their_own_look() {
    let scratch = shop();
    look_before(&scratch, "one");
    (0..100).for_each(|at| scratch.write(&format!("gen/{at}"), "enough for a new base"));
    look_before(&scratch, "two");
    scratch.write("gen/client.ts", "two\n");
    assert_eq!(look_after(&scratch, "two"), ["Changed gen/client.ts"]);
    assert_eq!(look_after(&scratch, "one").len(), 101);
    assert!(in_a_hook(&scratch, |watch, checker| watch.after("one", checker)).unwrap().is_none());

    std::thread::scope(|scope| {
        for call in ["a", "b", "c", "d"] {
            let scratch = &scratch;
            scope.spawn(move || {
                for round in 0..5 {
                    look_before(scratch, call);
                    scratch.write(&format!("gen/{call}{round}"), "");
                    assert!(look_after(scratch, call).contains(&format!("Added gen/{call}{round}")));
                }
            });
        }
    });
}

#[test]
#[cfg_attr(windows, ignore = "runs a Unix program")]
fn the_store_holds_no_text_and_survives_damage_and_old_looks_are_removed() {
    let scratch = shop();
    look_before(&scratch, "abandoned");
    assert!(!support::tree(&scratch.path("../watch")).values().any(|bytes| bytes.contains("console")));

    sh(&scratch, "cd ../watch; touch -t 200001010000 pruned calls/*; for f in trees/*/*; do rm $f; echo x > $f; done");
    assert_eq!(watched(&scratch, "echo two > gen/client.ts"), ["Changed gen/client.ts"]);
    assert_eq!(fs::read_dir(scratch.path("../watch/calls")).unwrap().count(), 0);
}

#[test]
fn a_second_look_reads_only_what_changed_and_leaves_the_base_as_it_is() {
    let scratch = with_files(200);
    let reads = || {
        let interest = Counting::default();
        in_a_hook(&scratch, |watch, _| watch.before("call", &interest)).unwrap();
        interest.reads.into_inner()
    };
    let base = || support::tree(&scratch.path("../watch/trees")).into_iter().find(|(file, _)| file.ends_with("base"));
    assert_eq!(reads(), 200);
    let first = base().unwrap();
    scratch.write("src/0/0.ts", "b();\n");
    settle();
    assert_eq!([reads(), reads()], [1, 0]);
    assert_eq!(base(), Some(first));
}

#[test]
fn past_a_limit_it_says_so_and_a_cold_store_fills_from_call_to_call() {
    let scratch = with_files(100);
    let interest = Counting { delay: Duration::from_millis(20), ..Counting::default() };
    in_a_hook(&scratch, |mut watch, _| {
        watch.limits.files = 99;
        assert_eq!(watch.before("call", &interest), Err(Unseen::TooManyFiles(99)));
        let was_counted_again = {
            fs::rename(scratch.path("src"), scratch.path("../away")).unwrap();
            let outcome = watch.before("call", &interest);
            fs::rename(scratch.path("../away"), scratch.path("src")).unwrap();
            outcome.is_ok()
        };
        assert!(!was_counted_again);
        watch.limits.files = 100;
        watch.limits.time = Duration::from_millis(150);
        assert_eq!(watch.before("call", &interest), Err(Unseen::OutOfTime(watch.limits.time)));
        assert!(!watch.is_waiting("call"));
        assert!((0..200).any(|_| watch.before("call", &interest).is_ok()));
    });
    assert_eq!(interest.reads.into_inner(), 100);
}

#[test]
fn only_folders_that_a_glob_can_reach_are_entered() {
    let scratch = project(&[("r", "paths: ['apps/*/src/**', '!apps/old/**']\nforbid: x")]);
    in_a_hook(&scratch, |_, checker| {
        let folders = ["apps", "apps/web", "apps/web/src/deep", "apps/web/test", "apps/old", "docs"];
        let entered = folders.map(|folder| checker.enters(&RepoPath::new(folder).unwrap()));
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
        let folders = in_a_hook(&scratch, |watch, _| nested_folders(&watch, &scratch.root, session));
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
fn in_the_home_folder_what_programs_log_is_not_looked_at() {
    let mut scratch = Scratch::with(&[("~/.config/inforce/rules/r.md", "---\nforbid: TODO\n---\nNo.\n")]);
    scratch.root = scratch.home.clone();
    let script = "mkdir .host; echo TODO | tee .host/log > notes.txt";
    let seen = watched(&scratch, script);
    assert!(seen.contains(&"notes.txt:1".to_owned()) && !seen.concat().contains(".host"), "{seen:?}");
}
