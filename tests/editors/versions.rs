//! These tests cover what `install` and `status` say about an unmeasured major version, and about a program that
//! borrows a host's hooks.

use crate::support::Scratch;

fn with_program(name: &str, version: &str) -> Scratch {
    let scratch = Scratch::with(&[("CLAUDE.md", "CLAUDEWORD\n")]);
    scratch.program(name, &format!("echo {version}"));
    scratch
}

#[test]
#[cfg_attr(windows, ignore = "runs a Unix program")]
fn another_major_version_is_a_problem_that_points_to_the_probe() {
    for (host, version, is_measured) in [
        ("opencode", "1.30.0", true),
        ("opencode", "v2.0.1", true),
        ("opencode", "3.0.0-beta.1", false),
        ("opencode", "0.15.0", false),
        ("claude", "20.1.0", false),
        ("codex", "0.999.0", true),
        ("codex", "1.0.0", false),
    ] {
        let scratch = with_program(host, version);
        let screen = scratch.run(&["install", host]).exits(0).screen();
        assert_eq!(screen.contains(&format!("run `inforce probe {host}`")), !is_measured, "{screen}");
        assert_eq!(screen.contains("New sessions get their rules"), is_measured, "{screen}");
        let report = scratch.run(&["install", host, "--json"]).json();
        assert_eq!(report["hosts"][0]["problem"].is_null(), is_measured, "{report}");
        let status = scratch.run(&["status", "--strict"]).exits(if is_measured { 0 } else { 1 }).out;
        assert_eq!(status.contains(&format!("run `inforce probe {host}`")), !is_measured, "{status}");
    }
}

#[test]
#[cfg_attr(windows, ignore = "runs a Unix program")]
fn the_version_on_path_decides_what_opencode_is_credited_with() {
    for (version, is_sent) in [("1.19.5", false), ("2.2.5", true), ("3.0.0", true), ("unknown", false)] {
        let sent = with_program("opencode", version).run(&["resolve", "--host", "opencode", "--sent"]).out;
        assert_eq!(sent.contains("CLAUDEWORD"), is_sent, "{version}: {sent}");
    }
}

#[test]
#[cfg_attr(windows, ignore = "runs a Unix program")]
fn a_run_keeps_opencode_2_out_of_its_background_service() {
    let scratch = Scratch::new();
    scratch.program("opencode", "echo 2.2.5 \"$@\"");
    let run = |arguments: &[&str]| scratch.run(&[&["run", "opencode", "--"], arguments].concat());
    for (arguments, given) in [
        (&["run", "serve"][..], "--standalone run serve"),
        (&["run", "--standalone"], "run --standalone"),
        (&["acp"], "acp"),
    ] {
        assert_eq!(run(arguments).out.trim(), format!("2.2.5 {given}"));
    }
    assert!(run(&["--server=http://127.0.0.1:1"]).exits(2).screen().contains("leave out `--server`"));
}

#[test]
#[cfg_attr(windows, ignore = "runs a Unix program")]
fn a_hook_never_asks_the_host_for_its_version() {
    let scratch = Scratch::with(&[("CLAUDE.md", "CLAUDEWORD\n")]);
    scratch.program("opencode", &format!("echo 2.2.5 > '{}'", scratch.path("asked").display()));
    for (major, is_sent) in [(None, false), (Some(2), true)] {
        let payload =
            serde_json::json!({ "session_id": format!("{major:?}"), "cwd": scratch.root, "host_major": major });
        let reply = scratch.feed(&["hook", "opencode", "request"], payload.to_string()).out;
        assert_eq!(reply.contains("CLAUDEWORD"), is_sent, "{reply}");
    }
    assert!(!scratch.path("asked").exists());
}

#[test]
#[cfg_attr(windows, ignore = "runs a Unix program")]
fn grok_is_named_only_where_it_is_found_and_runs_our_hooks() {
    let names_grok =
        |scratch: &Scratch, host: &str| scratch.run(&["install", host]).out.contains("rules do not arrive");
    let scratch = with_program("grok", "1.0.41");
    assert!(!names_grok(&scratch, "codex") && names_grok(&scratch, "claude"));
    assert!(!names_grok(&Scratch::new(), "claude"));
}

#[test]
#[cfg_attr(windows, ignore = "runs a Unix program")]
fn status_names_grok_once_it_runs_our_hooks_and_takes_opencode_2_for_measured() {
    let scratch = with_program("grok", "1.0.41");
    scratch.program("opencode", "echo 2.2.5");
    let before = scratch.run(&["status"]).out;
    assert!(!before.contains("Grok") && before.contains("2.2.5") && !before.contains("(measured"), "{before}");
    scratch.run(&["install", "claude"]).exits(0);
    assert!(scratch.run(&["status"]).out.contains("note: Grok runs the hooks of Claude Code too"));
}
