//! A hook never breaks a session, and never loses a rule.

use serde_json::json;

use crate::session::*;
use crate::support::{BINARY, Scratch, tree};

const LEDGER: &str = "~/.local/state/inforce/sessions/claude-one.jsonl";
const GUARD: (&str, &str) = (".inforce/rules/guard.md", "---\npaths: [gen/**]\nwrite: deny\n---\nGUARDWORD\n");

fn writing(session: &Session, path: &str) -> String {
    session.payload(
        "PreToolUse",
        json!({ "tool_name": "Write", "tool_input": { "file_path": session.scratch.path(path) } }),
    )
}

#[test]
fn sixty_four_hooks_at_once_deliver_each_rule_once() {
    let scratch = Scratch::with(&[ALWAYS]);
    (0..16).for_each(|at| scratch.write(&format!("d{at}/GEMINI.md"), format!("RULE-{at}.")));
    let session = &Session::new(&scratch, "claude");
    let said: String = std::thread::scope(|scope| {
        let threads: Vec<_> =
            (0..64).map(|at| scope.spawn(move || session.read(&format!("d{}/a", at % 16)).text)).collect();
        threads.into_iter().map(|thread| thread.join().unwrap()).collect()
    });
    assert!(
        (0..16).all(|at| said.matches(&format!("RULE-{at}.")).count() == 1) && said.matches("ALWAYSWORD").count() == 1
    );
    assert!(scratch.read(LEDGER).lines().all(|line| serde_json::from_str::<serde_json::Value>(line).is_ok()));
}

#[test]
fn a_hook_that_stops_at_any_byte_of_its_line_loses_no_rule() {
    let scratch = Scratch::with(&[DB]);
    let session = Session::new(&scratch, "claude");
    session.start();
    let before = scratch.read(LEDGER).len();
    session.read("db/a");
    let whole = scratch.read(LEDGER);
    // The last brace is written only after the reply.
    for end in (before..whole.len() - 1).rev().step_by(11) {
        scratch.write(LEDGER, &whole[..end]);
        assert!(session.read("db/a").has("DBWORD"), "cut at {end}");
        assert_eq!(session.read("db/a"), SILENT);
    }
}

#[cfg(unix)]
#[test]
fn a_reply_that_a_closed_pipe_did_not_take_is_still_owed() {
    use std::io::Write;
    use std::process::Stdio;

    let scratch = Scratch::with(&[DB]);
    let session = Session::new(&scratch, "claude");
    let (socket, _peer) = std::os::unix::net::UnixStream::pair().unwrap();
    socket.shutdown(std::net::Shutdown::Write).unwrap();
    let mut child = scratch
        .command(BINARY)
        .args(["hook", "claude"])
        .stdin(Stdio::piped())
        .stdout(std::os::fd::OwnedFd::from(socket))
        .spawn()
        .unwrap();
    child.stdin.take().unwrap().write_all(writing(&session, "db/a").as_bytes()).unwrap();
    assert!(child.wait().unwrap().success());
    assert!(session.write("db/a").has("DBWORD"));
}

#[test]
fn a_garbled_ledger_and_damaged_texts_cost_a_repeat_and_no_more() {
    let scratch = Scratch::with(&[ALWAYS, GUARD]);
    let session = Session::new(&scratch, "claude");
    session.start();
    scratch.write(LEDGER, b"\xff\x00{\"v\":1,\"context\":\"main\",\"records\":[7]}\n{\"v\":1,\"context\":\"main\",");
    assert!(session.write("gen/a").has("GUARDWORD") && session.shell("true").has("ALWAYSWORD"));
    tree(&scratch.path("~/.local/state/inforce/texts"))
        .keys()
        .for_each(|text| std::fs::write(text, "damaged").unwrap());
    scratch.write("GEMINI.md", "ALWAYSWORD\n\nNEWWORD\n");
    assert!(session.shell("true").has("NEWWORD"));
    assert_eq!(session.shell("true"), SILENT);
}

/// Each of these starts a shell line, and takes the state folder away in a different way.
const STATELESS: [&str; 4] = [
    "unset HOME;",
    "export XDG_STATE_HOME=/proc/none;",
    // No write to a file succeeds, as on a full disk.
    "trap '' XFSZ; ulimit -f 0;",
    "mkdir gone; cd gone; rmdir ../gone; unset HOME;",
];

#[test]
#[cfg_attr(windows, ignore = "runs a Unix program")]
fn without_a_state_folder_rules_arrive_guards_refuse_and_no_write_is_held_for_ever() {
    for setup in STATELESS {
        let scratch = Scratch::with(&[ALWAYS, DB, GUARD]);
        let session = Session::new(&scratch, "codex");
        let send = |payload: String| {
            let mut shell = scratch.command("sh");
            shell.args(["-c", &format!("{setup} exec \"$0\" hook codex"), BINARY]);
            Said::of(&scratch.finish(shell, payload.as_bytes()).exits(0).out)
        };
        assert!(send(session.payload("SessionStart", json!({}))).has("ALWAYSWORD"), "{setup}");
        let first = send(writing(&session, "db/a"));
        assert!(
            first.has("DBWORD") && !first.has("ALWAYSWORD") && !send(writing(&session, "db/a")).is_denied(),
            "{setup}"
        );
        assert!((0..2).all(|_| send(writing(&session, "gen/a")).is_denied()), "{setup}");
    }
}

#[test]
fn without_a_ledger_each_start_entry_still_carries_its_own_part() {
    let scratch = Scratch::new();
    scratch.write("GEMINI.md", (0..30).map(|at| format!("PART-{at}.{}\n\n", "x".repeat(990))).collect::<String>());
    let payload = Session::new(&scratch, "claude").payload("SessionStart", json!({}));
    let part = |part: usize| {
        let mut command = scratch.command(BINARY);
        command
            .args(["hook", "claude", "SessionStart", "--part", &part.to_string()])
            .env("XDG_STATE_HOME", scratch.path("GEMINI.md/no-folder"));
        scratch.finish(command, payload.as_bytes()).out
    };
    let said: String = (1..=8).map(part).collect();
    assert!((0..30).all(|at| said.matches(&format!("PART-{at}.")).count() == 1));
}

#[test]
fn the_user_is_told_once_that_nothing_can_be_stored() {
    let scratch = Scratch::with(&[ALWAYS, DB]);
    let session = Session::new(&scratch, "claude");
    let is_told = |payload: String, part: &str| {
        let mut command = scratch.command(BINARY);
        command.args(["hook", "claude", "--part", part]).env("XDG_STATE_HOME", scratch.path(ALWAYS.0).join("none"));
        let out = scratch.finish(command, payload.as_bytes()).exits(0).out;
        let reply: serde_json::Value = serde_json::from_str(&out).unwrap_or_default();
        reply["systemMessage"].as_str().is_some_and(|message| message.contains("cannot write to its state folder"))
    };
    assert!(is_told(session.payload("SessionStart", json!({})), "1"));
    assert!(!is_told(session.payload("SessionStart", json!({})), "2"));
    assert!(!is_told(session.payload("UserPromptSubmit", json!({ "prompt": "Hello" })), "1"));
    assert!(!is_told(writing(&session, "db/a"), "1"));
}

#[test]
fn any_input_and_any_arguments_exit_0_in_silence_and_status_shows_the_failure() {
    let scratch = Scratch::with(&[ALWAYS]);
    let deep = "[".repeat(100_000);
    for arguments in
        [&["hook"][..], &["hook", "nobody"], &["hook", "claude", "--what", "-x"], &["hook", "claude", "--part"]]
    {
        for input in ["", "null", "[]", "\u{0}\u{1}", "{\"hook_event_name\":\"SessionStart\"}", &deep] {
            let ran = scratch.feed(arguments, input).exits(0);
            assert_eq!(ran.out + &ran.err, "");
        }
    }
    let status = scratch.run(&["status", "--json"]).json();
    assert!(status["hosts"][0]["last_failure"]["message"].as_str().unwrap().contains("not JSON"));
}

#[test]
fn half_a_surrogate_pair_and_a_byte_order_mark_do_not_get_past_a_guard() {
    let scratch = Scratch::with(&[GUARD]);
    let payload = writing(&Session::new(&scratch, "claude"), "gen/a").replacen(
        "\"file_path\"",
        r#""content":"\ud83d","file_path""#,
        1,
    );
    assert!(Said::of(&scratch.feed(&["hook", "claude"], format!("\u{feff}{payload}")).out).is_denied());
}

#[test]
fn broken_settings_are_told_to_the_session_and_the_rules_go_on() {
    let scratch = Scratch::with(&[ALWAYS, GUARD, (".inforce/config.toml", "budget = \n")]);
    let session = Session::new(&scratch, "claude");
    let said = session.start();
    assert!(said.has("ALWAYSWORD") && said.has(".inforce/config.toml:1") && session.write("gen/a").is_denied());
}

#[cfg(unix)]
#[test]
fn the_ledger_is_for_its_user_only_and_a_session_id_cannot_leave_its_folder() {
    use std::os::unix::fs::PermissionsExt;

    let scratch = Scratch::with(&[ALWAYS]);
    assert!(Session { id: "../../../../../escape", ..Session::new(&scratch, "claude") }.start().has("ALWAYSWORD"));
    let state = scratch.path("~/.local/state/inforce");
    assert!(tree(&scratch.home).keys().all(|path| path.starts_with(&state) || state.starts_with(path)));
    assert!(tree(&state).keys().all(|path| path.metadata().unwrap().permissions().mode() & 0o077 == 0));
}
