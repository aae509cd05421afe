//! What cannot be installed is named, and left as it is.

use super::*;

#[track_caller]
fn is_refused(target: Target, scratch: &Scratch, wanted: &str) {
    let before = everything(scratch);
    let said = target.run_with(scratch, BINARY, &["install", "--mcp"]).exits(2).err;
    assert!(said.contains(wanted) && said.contains("help: "), "{target:?}: {said}");
    assert_eq!(everything(scratch), before, "{target:?}");
}

#[test]
fn a_file_that_does_not_parse_is_refused_by_name_and_line() {
    for target in TARGETS {
        for file in [target.hooks, target.servers].into_iter().filter(|file| !file.ends_with(".js")) {
            let text = if file.ends_with(".toml") { "a = 1\n\nb = = 2\n" } else { "{\n  \"a\": 1,\n  b\n}\n" };
            is_refused(target, &Scratch::with(&[(file, text)]), &format!("{}:3", file.trim_start_matches('~')));
        }
    }
}

#[test]
fn a_file_of_the_wrong_shape_is_refused_with_the_cause() {
    let [claude, codex, opencode, kimi] = [0, 2, 4, 12].map(|at| TARGETS[at]);
    for (target, file, text, wanted) in [
        (claude, claude.hooks, &b"[]"[..], "does not hold a JSON object"),
        (claude, claude.hooks, b"{\n\"hooks\": []}", "`hooks` is not an object"),
        (claude, claude.hooks, b"{\"hooks\": {\"PreToolUse\": {}}}", "`PreToolUse` is not a list"),
        (claude, claude.hooks, b"{\n// The host would ignore this file\n}", "settings.json:2"),
        (claude, claude.hooks, b"\xff\xfe{\0}\0", "not UTF-8"),
        (claude, claude.hooks, b"{\n\n\"a\": \"\xe9\"}", "settings.json:3"),
        (claude, claude.hooks, "[".repeat(100_000).as_bytes(), "settings.json:1"),
        (codex, codex.servers, b"\nhooks = 'on'", "config.toml:2"),
        (kimi, kimi.hooks, b"hooks = 'on'", "write it as a `[[hooks]]` table"),
        (kimi, kimi.hooks, b"\n[hooks]", "config.toml:2"),
        (opencode, opencode.hooks, b"// Mine", "inforce did not write this file"),
    ] {
        let scratch = Scratch::new();
        scratch.write(file, text);
        is_refused(target, &scratch, wanted);
    }
}

#[test]
fn one_hosts_broken_settings_do_not_stop_the_others() {
    let scratch = Scratch::with(&[("~/.claude/settings.json", "{\n  \"a\": 1\n  \"b\": 2\n}\n")]);
    insta::assert_snapshot!(scratch.run(&["install", "claude", "qwen"]).exits(2).screen());
    assert!(scratch.read("~/.qwen/settings.json").contains(&slashed(BINARY)));
}

#[test]
#[cfg_attr(windows, ignore = "makes a link")]
fn a_projects_link_that_leaves_the_project_is_refused() {
    for target in TARGETS.into_iter().filter(|target| target.scope == "project") {
        let folder = target.hooks.split('/').next().unwrap();
        for (link, real) in [(target.hooks, "~/mine/file"), (target.servers, "~/mine/absent"), (folder, "~/mine")] {
            let scratch = Scratch::with(&[("~/mine/file", "{}")]);
            scratch.link(link, scratch.path(real));
            is_refused(target, &scratch, "a link leads out of the project");
        }
    }
}

#[test]
fn a_folder_in_the_files_place_is_refused() {
    let scratch = Scratch::with(&[("~/.claude/settings.json/a", "")]);
    is_refused(TARGETS[0], &scratch, "not a regular file");
}

/// Installs while no file may grow past 32 KiB, or 64 in a shell whose blocks are larger. The signal for exceeding that
/// limit kills the process.
fn install_on_a_small_disk(scratch: &Scratch, prelude: &str) -> Ran {
    let mut command = scratch.command("sh");
    command.args(["-c", &format!("{prelude} ulimit -c 0; ulimit -f 64; exec \"$0\" install codex"), BINARY]);
    scratch.finish(command, b"")
}

#[test]
#[cfg_attr(windows, ignore = "runs a Unix program")]
fn an_install_that_cannot_write_its_second_file_takes_back_the_first() {
    let scratch = Scratch::with(&[("~/.codex/config.toml", &"# Mine\n".repeat(20_000))]);
    let before = everything(&scratch);
    let said = install_on_a_small_disk(&scratch, "trap '' XFSZ;").exits(2).err;
    assert!(said.contains("cannot write the file") && said.contains("config.toml"), "{said}");
    assert_eq!(everything(&scratch), before);
}

#[test]
#[cfg_attr(windows, ignore = "runs a Unix program")]
fn an_install_that_is_killed_in_a_write_leaves_whole_files_and_can_be_repeated() {
    let text = "# Mine\n".repeat(20_000);
    let scratch = Scratch::with(&[("~/.codex/config.toml", &text)]);
    install_on_a_small_disk(&scratch, "").exits(-1);
    assert_eq!(scratch.read("~/.codex/config.toml"), text);
    assert!(settings(&scratch, "~/.codex/hooks.json")["hooks"].is_object());
    TARGETS[2].run(&scratch, &["install"]);
    assert!(scratch.read("~/.codex/config.toml").contains("trusted_hash"));
}
