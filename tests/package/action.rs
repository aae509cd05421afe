//! These tests run `scripts/action run` in clones as shallow as those of actions/checkout.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;

use regex::Regex;
use serde_json::Value;

use crate::ROOT;
use crate::support::{BINARY, Ran, Scratch};

const RULE: &str = "---\npaths: [\"src/**\"]\nforbid: ['console\\.log']\n---\nUse the logger.\n";
const BREACH: &str = "console.log(1)\n";
const NOT_EXPORTED: &str = "`export --check`: skipped, as nothing is exported";
const ZEROS: &str = "0000000000000000000000000000000000000000";

/// Creates the repository that stands for the one on GitHub. Its first commit has a violation, for which no later
/// change is to blame.
fn origin() -> Scratch {
    let origin = Scratch::with(&[(".inforce/rules/logging.md", RULE), ("src/old.js", BREACH)]);
    origin.commit();
    origin
}

fn commit(origin: &Scratch, file: &str, text: &str) -> String {
    origin.write(file, text);
    origin.commit();
    origin.git(&["rev-parse", "HEAD"])
}

/// Makes `rules/logging.md` of a git library the project's rule, and returns the library's folder.
fn move_rule_to_library(origin: &Scratch) -> PathBuf {
    fs::remove_file(origin.path(".inforce/rules/logging.md")).unwrap();
    origin.git(&["init", "-q", "-b", "main", "../library"]);
    publish(origin, RULE);
    let library = origin.top.join("library");
    origin.run(&["library", "add", &format!("file://{}", library.display())]).exits(0);
    origin.commit();
    library
}

fn publish(origin: &Scratch, rule: &str) {
    origin.write("../library/rules/logging.md", rule);
    origin.git(&["-C", "../library", "add", "-A"]);
    origin.git(&["-C", "../library", "commit", "-q", "-m", "Change"]);
}

/// A job is one run of a workflow, with a home of its own.
struct Job {
    runner: Scratch,
    variables: Vec<(&'static str, String)>,
}

impl Job {
    fn new(origin: &Scratch, event: &str, git_ref: &str) -> Self {
        let runner = Scratch::new();
        runner.link("../bin/inforce", BINARY);
        runner.git(&["remote", "add", "origin", &format!("file://{}", origin.root.display())]);
        runner.git(&["fetch", "-q", "--depth=1", "origin", git_ref]);
        runner.git(&["checkout", "-q", "--detach", "FETCH_HEAD"]);
        let job = Self { runner, variables: Vec::new() };
        job.with("GITHUB_EVENT_NAME", event).with("GITHUB_REF", git_ref).with("DEFAULT_BRANCH", "main")
    }

    fn push(origin: &Scratch, branch: &str, before: &str) -> Self {
        Self::new(origin, "push", &format!("refs/heads/{branch}")).with("EVENT_BEFORE", before)
    }

    /// GitHub checks out a merge of the branch `topic` into `main`.
    fn pull_request(origin: &Scratch) -> Self {
        origin.git(&["checkout", "-q", "--detach", "main"]);
        origin.git(&["merge", "-q", "--no-ff", "-m", "Merge", "topic"]);
        origin.git(&["update-ref", "refs/pull/1/merge", "HEAD"]);
        origin.git(&["checkout", "-q", "topic"]);
        let last_push = origin.git(&["rev-parse", "topic^"]);
        let job = Self::new(origin, "pull_request", "refs/pull/1/merge");
        job.with("GITHUB_BASE_REF", "main").with("EVENT_BEFORE", &last_push)
    }

    fn with(mut self, name: &'static str, value: &str) -> Self {
        self.variables.push((name, value.to_owned()));
        self
    }

    fn run(&self) -> Ran {
        let mut command = self.runner.command(format!("{ROOT}/scripts/action"));
        command.arg("run").envs(self.variables.iter().cloned()).env("RUNNER_TEMP", self.runner.top.join("tmp"));
        command.env("GITHUB_STEP_SUMMARY", self.runner.path("~/summary"));
        self.runner.finish(command, b"")
    }

    /// Asserts that GitHub would annotate these files with an error.
    #[track_caller]
    fn blames(&self, files: &[&str]) -> Ran {
        let ran = self.run().exits(if files.is_empty() { 0 } else { 1 });
        assert_eq!(annotated(&ran.out), files, "{}", ran.out);
        ran
    }

    #[track_caller]
    fn has_result(&self, result: &str) {
        let summary = self.runner.read("~/summary");
        assert!(summary.lines().any(|line| line == format!("- {result}")), "{summary}");
    }
}

fn annotated(log: &str) -> Vec<String> {
    let matchers: Value = serde_json::from_str(&read("packaging/problems.json")).unwrap();
    let pattern = |line: usize| Regex::new(matchers["problemMatcher"][0]["pattern"][line]["regexp"].as_str().unwrap());
    let [heading, place] = [0, 1].map(|line| pattern(line).unwrap());
    let mut files = Vec::new();
    for (line, next) in log.lines().zip(log.lines().skip(1)) {
        if let (Some(heading), Some(place)) = (heading.captures(line), place.captures(next))
            && &heading[1] == "error"
        {
            files.push(place[1].to_owned());
        }
    }
    files
}

fn read(file: &str) -> String {
    fs::read_to_string(format!("{ROOT}/{file}")).unwrap()
}

#[test]
fn a_clean_change_to_a_project_that_exports_nothing_passes() {
    let origin = origin();
    let before = origin.git(&["rev-parse", "HEAD"]);
    commit(&origin, "src/new.js", "log(1)\n");
    let job = Job::push(&origin, "main", &before);
    job.blames(&[]);
    for command in ["check", "verify", "library update --check"] {
        job.has_result(&format!("`{command}`: passed"));
    }
    job.has_result(NOT_EXPORTED);
    assert_eq!(job.runner.git(&["status", "--porcelain"]), "");

    // Naming a host says that there are to be copies.
    job.with("INPUT_EXPORT_HOSTS", "claude").run().exits(1);
}

#[test]
fn a_pull_request_is_blamed_for_all_its_pushes_and_not_for_what_main_gained() {
    let origin = origin();
    origin.git(&["branch", "topic"]);
    commit(&origin, "src/theirs.js", BREACH);
    origin.git(&["checkout", "-q", "topic"]);
    commit(&origin, "src/first.js", BREACH);
    commit(&origin, "src/second.js", "log(1)\n");
    let job = Job::pull_request(&origin);
    // Main moves on while the job waits for a runner.
    origin.git(&["checkout", "-q", "main"]);
    commit(&origin, "src/later.js", BREACH);
    job.blames(&["src/first.js"]);

    // Some workflows check out the branch itself.
    Job::new(&origin, "pull_request", "refs/heads/topic").with("GITHUB_BASE_REF", "main").blames(&["src/first.js"]);
}

#[test]
fn a_push_is_blamed_for_all_its_commits_however_many() {
    let origin = origin();
    let before = commit(&origin, "src/earlier.js", BREACH);
    commit(&origin, "src/new.js", BREACH);
    for _ in 0..60 {
        origin.commit();
    }
    Job::push(&origin, "main", &before).blames(&["src/new.js"]);
}

#[test]
fn a_new_or_rewritten_branch_is_compared_with_the_default_one() {
    let origin = origin();
    origin.git(&["checkout", "-q", "-b", "topic"]);
    commit(&origin, "src/new.js", BREACH);
    for before in [ZEROS, "1234567812345678123456781234567812345678"] {
        Job::push(&origin, "topic", before).blames(&["src/new.js"]);
    }
}

#[test]
fn in_a_repositorys_first_push_every_line_is_new() {
    Job::push(&origin(), "main", ZEROS).blames(&["src/old.js"]);
}

#[test]
fn a_run_without_a_change_blames_no_old_line() {
    let origin = origin();
    Job::new(&origin, "workflow_dispatch", "refs/heads/main").blames(&[]);
    Job::new(&origin, "schedule", "refs/heads/main").with("DEFAULT_BRANCH", "").blames(&[]);
}

#[test]
fn a_base_that_is_named_is_fetched() {
    let origin = origin();
    origin.git(&["branch", "stable"]);
    origin.git(&["tag", "-a", "-m", "First", "v1"]);
    let before = commit(&origin, "src/new.js", BREACH);
    origin.commit();
    for base in ["stable", "origin/stable", "v1", "HEAD~2"] {
        Job::push(&origin, "main", &before).with("INPUT_BASE", base).blames(&["src/new.js"]);
    }
}

#[test]
fn a_base_that_cannot_be_fetched_fails_and_the_other_checks_still_run() {
    let origin = origin();
    origin.git(&["checkout", "-q", "-b", "topic"]);
    commit(&origin, "src/new.js", BREACH);
    let job = Job::pull_request(&origin);
    job.runner.git(&["remote", "set-url", "origin", "../gone"]);
    assert!(job.run().exits(2).out.contains("fetch-depth: 0"));
    job.has_result("`verify`: could not run");
    job.has_result(NOT_EXPORTED);
}

#[test]
fn a_whole_clone_needs_no_access_to_its_origin() {
    let origin = origin();
    origin.git(&["checkout", "-q", "-b", "topic"]);
    commit(&origin, "src/new.js", BREACH);
    let job = Job::pull_request(&origin);
    job.runner.git(&["fetch", "-q", "--unshallow", "origin"]);
    job.runner.git(&["remote", "set-url", "origin", "../gone"]);
    job.blames(&["src/new.js"]);
}

#[test]
fn a_change_that_drops_a_library_is_still_judged_by_it() {
    let origin = origin();
    let library = move_rule_to_library(&origin);
    origin.git(&["checkout", "-q", "-b", "topic"]);
    origin.run(&["library", "remove", &format!("file://{}", library.display())]).exits(0);
    commit(&origin, "src/new.js", BREACH);
    let job = Job::pull_request(&origin);
    job.blames(&["src/new.js"]);
    assert!(job.runner.read("~/summary").contains("warning[check-weakened]"));
}

#[test]
fn a_pin_that_is_behind_fails_and_is_not_moved() {
    let origin = origin();
    move_rule_to_library(&origin);
    let job = || Job::new(&origin, "schedule", "refs/heads/main");
    job().blames(&[]);

    publish(&origin, &format!("{RULE}And say why.\n"));
    let behind = job();
    behind.run().exits(1);
    behind.has_result("`library update --check`: failed");
    behind.has_result("`check`: passed");
    assert_eq!(behind.runner.git(&["status", "--porcelain"]), "");
    job().with("INPUT_CHECKS", "check, verify\nexport").blames(&[]);
}

#[test]
fn a_stale_copy_of_a_librarys_rule_fails() {
    let origin = origin();
    move_rule_to_library(&origin);
    origin.run(&["export", "claude", "codex"]).exits(0);
    origin.commit();
    let job = |hosts: &str| Job::new(&origin, "schedule", "refs/heads/main").with("INPUT_EXPORT_HOSTS", hosts);
    job("").blames(&[]);
    job("claude codex").blames(&[]);

    publish(&origin, &format!("{RULE}And say why.\n"));
    origin.run(&["library", "update"]).exits(0);
    origin.commit();
    let stale = job("");
    stale.run().exits(1);
    stale.has_result("`export --check`: failed");
}

#[test]
fn the_library_input_applies_rules_that_the_repository_does_not_name() {
    let origin = Scratch::new();
    origin.git(&["init", "-q", "-b", "main", "../library"]);
    publish(&origin, RULE);
    let url = format!("file://{}#main", origin.top.join("library").display());
    let before = commit(&origin, "src/old.js", BREACH);
    commit(&origin, "src/new.js", &BREACH.replace('1', "2"));
    let job = |library: &str| Job::push(&origin, "main", &before).with("INPUT_LIBRARY", library);
    job("").blames(&[]);
    job(&url).blames(&["src/new.js"]);
    job(&format!("{url}\n--all")).run().exits(2);
    job(&url).with("INPUT_CHECKS", "check").run().exits(2);
    assert!(!job("https://s3cret@example.invalid/rules").run().exits(2).screen().contains("s3cret"));
}

#[test]
fn a_warning_fails_only_a_strict_job() {
    let origin = origin();
    commit(&origin, ".inforce/rules/gone.md", "---\npaths: [\"gone/**\"]\n---\nA rule for no file.\n");
    let job = Job::new(&origin, "schedule", "refs/heads/main");
    job.blames(&[]);
    let strict = job.with("INPUT_STRICT", "true");
    strict.run().exits(1);
    strict.has_result("`check`: failed");
}

#[test]
fn inputs_stay_text_and_a_bad_one_is_named() {
    let origin = origin();
    let names = ["INPUT_CHECKS", "INPUT_BASE", "INPUT_STRICT", "INPUT_EXPORT_HOSTS", "INPUT_DIRECTORY"];
    for name in names {
        for text in ["$(touch ran)", "x; touch ran", "--upload-pack=touch ran", "main:ran", "*"] {
            let job = Job::new(&origin, "schedule", "refs/heads/main");
            let only = if name == "INPUT_BASE" { "verify" } else { "export" };
            let job = job.with("INPUT_CHECKS", only).with(name, text);
            let ran = job.run().exits(2);
            assert!(ran.screen().contains(text.split(' ').next().unwrap()), "{name}: {ran:?}");
            assert!(!job.runner.path("ran").exists() && !job.runner.path(".git/refs/heads/ran").exists());
        }
    }
}

#[test]
fn what_inforce_prints_cannot_give_orders_to_the_runner() {
    let ran = Job::push(&origin(), "main", ZEROS).run();
    let order = |text: &str| ran.out.find(text).unwrap_or_else(|| panic!("{text}: {}", ran.out));
    let token = Regex::new("(?m)^::stop-commands::([0-9a-f]{32})$").unwrap().captures(&ran.out).unwrap()[1].to_owned();
    assert!(order("::stop-commands::") < order("$ inforce"));
    assert!(order("src/old.js") < order(&format!("\n::{token}::\n")));
    assert_eq!(ran.err, "");
}

#[test]
fn the_checkout_may_be_in_a_folder_and_must_be_there() {
    let job = Job::push(&origin(), "main", ZEROS);
    fs::rename(job.runner.path(".git"), job.runner.path("../moved")).unwrap();
    assert!(job.run().exits(2).err.contains("run actions/checkout first"));
    let job = job.with("INPUT_CHECKS", "none");
    job.run().exits(0);

    job.runner.git(&["clone", "-q", "../moved", "../my app"]);
    job.with("INPUT_CHECKS", "verify").with("INPUT_DIRECTORY", "../my app").blames(&["../my app/src/old.js"]);
}

#[test]
fn a_push_that_merged_or_rebased_on_main_is_not_blamed_for_mains_lines() {
    for update in [["merge", "--no-edit"], ["rebase", "-q"]] {
        let origin = origin();
        origin.git(&["branch", "topic"]);
        commit(&origin, "src/theirs.js", BREACH);
        origin.git(&["checkout", "-q", "topic"]);
        let before = commit(&origin, "src/first.js", "log(1)\n");
        origin.git(&["branch", "kept-by-the-server"]);
        origin.git(&[update[0], update[1], "main"]);
        let before_next = commit(&origin, "src/mine.js", BREACH);
        Job::push(&origin, "topic", &before).blames(&["src/mine.js"]);

        commit(&origin, "src/next.js", BREACH);
        Job::push(&origin, "topic", &before_next).blames(&["src/next.js"]);
    }
}

#[test]
fn a_checkout_of_another_owner_is_checked_and_gits_settings_stay_as_they_are() {
    let origin = origin();
    let before = origin.git(&["rev-parse", "HEAD"]);
    commit(&origin, "src/new.js", BREACH);
    let job = Job::push(&origin, "main", &before).with("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1");
    // The variable holds for the server's side too, so fetching works only if the user's settings are still read.
    let settings = format!("[safe]\ndirectory = {0}\ndirectory = {0}/.git\n", origin.root.display());
    job.runner.write("~/.gitconfig", &settings);
    job.blames(&["src/new.js"]);
    assert_eq!(job.runner.read("~/.gitconfig"), settings);
}

#[test]
fn the_summary_lists_every_finding_and_no_source_text() {
    let origin = origin();
    let before = origin.git(&["rev-parse", "HEAD"]);
    commit(&origin, "src/new.js", &"console.log(s3cret)\n".repeat(12));
    let job = Job::push(&origin, "main", &before);
    let log = job.run().exits(1).out;
    let summary = job.runner.read("~/summary");
    for line in 1..=12 {
        assert!(summary.contains(&format!("\n    src/new.js:{line}:1: error[forbidden-line]: `logging`")), "{summary}");
    }
    assert!(!summary.contains("s3cret") && !log.contains("s3cret"));
}

#[test]
fn an_event_that_runs_a_strangers_change_with_secrets_is_refused() {
    let ran = Job::new(&origin(), "pull_request_target", "refs/heads/main").run().exits(2);
    assert!(ran.err.contains("use `pull_request`"), "{ran:?}");
}

#[test]
fn the_definition_passes_each_input_as_the_variable_that_the_script_reads() {
    let definition = read("action.yml");
    let scripts = ["action", "action-base.sh", "action-install.sh"].map(|name| read(&format!("scripts/{name}")));
    let found = |pattern: &str, text: &str| -> BTreeSet<String> {
        Regex::new(pattern).unwrap().captures_iter(text).map(|found| found[1].to_owned()).collect()
    };
    let passed = found(r"(?m)^ +([A-Z_]+): \$\{\{", &definition);
    assert_eq!(passed, found(r"\$\{?((?:INPUT|ACTION|EVENT|DEFAULT)_[A-Z_]+)", &scripts.concat()));
    assert_eq!(found(r"(?m)^  ([a-z-]+):\n    description", &definition), found(r"inputs\.([a-z-]+)", &definition));
    assert_eq!(definition.matches("${{").count(), passed.len(), "an expression outside `env` would be read as code");
}
