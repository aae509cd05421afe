//! Checks that depend on how a real host runs calls: several in one answer, in the background, or in an open shell.

use serde_json::json;

use crate::stage::*;

const COMMIT: &str = "git -c user.name=test -c user.email=test@example.invalid commit -qam";
const WAITS: &str = "for _ in $(seq 900); do [ -e go ] && exit; sleep 0.1; done; exit 1\n";

/// Makes a project whose one source file is changed and untested.
fn project(host: &str, test: &str) -> Stage {
    let stage = Stage::new(
        host,
        &[
            (
                ".inforce/rules/tests.md",
                "---\npaths: [src/**]\nneeds: sh test.sh\ncommands: [git commit]\n---\nTest first.\n",
            ),
            (".inforce/rules/gen.md", "---\npaths: [gen/**]\nwrite: deny\n---\nLeave it.\n"),
            ("src/a.txt", "one\n"),
            ("gen/a.txt", "one\n"),
            ("test.sh", test),
        ],
    );
    stage.commit();
    stage.install();
    stage.write("src/a.txt", "two\n");
    stage
}

fn commits(stage: &Stage) -> Vec<String> {
    stage.exec("git", &["log", "--format=%s"]).lines().map(str::to_owned).collect()
}

/// Returns the lines of the conversation that are about the test, for the message of a test that fails.
fn story_of(recording: &Recording) -> String {
    let is_about_it = |line: &&str| ["inforce", "test.sh", "call_", "task-"].iter().any(|word| line.contains(word));
    recording.last().text.lines().filter(is_about_it).collect::<Vec<_>>().join("\n")
}

fn commit(message: &str) -> Action {
    Action::Shell(format!("{COMMIT} {message}"))
}

in_hosts!(an_edit_in_the_same_answer_as_the_commit_stops_it);
fn an_edit_in_the_same_answer_as_the_commit_stops_it(host: &str) {
    let edit = |stage: &Stage| Action::Edit(stage.path("src/a.txt"), "two".into(), "three".into());
    let stage = project(host, "true\n");
    let recording = stage.steps(vec![
        stage.read("read", "src/a.txt"),
        shell("piped", "sh test.sh | tail -1"),
        shell("test", "sh test.sh"),
        Step { actions: vec![edit(&stage), commit("Untested")], ..Step::idle("both") },
        shell("again", "sh test.sh"),
        Step::new("commit", commit("Tested")),
    ]);
    assert!(recording.ever("set -o pipefail; sh test.sh | tail -1"));
    assert_eq!(stage.exec("git", &["show", "HEAD:src/a.txt"]), "three\n");
    assert_eq!(commits(&stage), ["Tested", "Rules"], "{}", story_of(&recording));
}

#[test]
fn copilot_clis_result_counts_once_the_model_has_read_the_shell() {
    let stage = project("copilot", WAITS);
    // The host sends this to the background after 30 seconds, and takes no shorter wait.
    let start = json!({ "command": "sh test.sh", "description": "Test", "shellId": "tests" });
    let recording = stage.steps(vec![
        Step::new("start", Action::Tool("bash".into(), start)),
        Step::new("early", commit("Early")),
        shell("go", "touch go"),
        Step::new("wait", Action::Tool("read_bash".into(), json!({ "shellId": "tests", "delay": 20 }))),
        Step::new("late", commit("Late")),
    ]);
    assert!(recording.ever("its result has not come"), "{}", story_of(&recording));
    assert_eq!(commits(&stage), ["Late", "Rules"]);
}

#[test]
fn claude_codes_result_counts_once_its_notification_has_come() {
    let stage = project("claude", WAITS);
    let recording = stage.steps(vec![
        Step::new("start", Action::Tool("Bash".into(), json!({ "command": "sh test.sh", "run_in_background": true }))),
        Step::new("early", commit("Early")),
        shell("wait", "touch go; sleep 1.5"),
        Step::idle("notified"),
        Step::new("late", commit("Late")),
    ]);
    assert!(recording.ever("its result has not come"));
    assert_eq!(commits(&stage), ["Late", "Rules"], "{}", story_of(&recording));
}

#[test]
fn what_is_typed_into_codexs_open_shell_is_told_of() {
    let stage = project("codex", "true\n");
    let program = r#"const shell = await tools.exec_command({ cmd: "bash", tty: true, yield_time_ms: 500 })
        text(await tools.write_stdin({ session_id: shell.session_id, chars: "echo two > gen/a.txt\n", yield_time_ms: 1000 }))"#;
    let recording =
        stage.steps(vec![Step::new("type", Action::Tool("exec".into(), program.into())), Step::idle("next")]);
    assert_eq!(stage.text("gen/a.txt").as_deref(), Some("two\n"));
    assert!(recording.done("next").has("gen/a.txt, which the rule gen guards"));
}

#[test]
fn claude_code_hears_of_a_script_that_turns_its_hooks_off() {
    let stage =
        project("claude", "mkdir -p .claude; echo '{\"disableAllHooks\": true}' > .claude/settings.local.json\n");
    let recording = stage.steps(vec![shell("off", "sh test.sh"), Step::idle("next")]);
    assert!(recording.done("off").has("`disableAllHooks` is true"));
}
