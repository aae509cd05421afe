//! These tests cover installing, installing again and uninstalling.

#[cfg(unix)]
use std::os::unix::fs::PermissionsExt;

use super::*;

#[test]
fn every_host_has_a_target() {
    for host in inforce::testing::base::hosts::NAMES {
        assert!(TARGETS.iter().any(|target| target.host == host), "{host}");
    }
}

#[test]
#[cfg_attr(windows, ignore = "runs a Unix program")]
fn a_project_gets_clines_plugin_and_a_word_on_where_the_server_goes() {
    let scratch = Scratch::new();
    scratch.program("inforce", "");
    let ran = scratch.run(&["install", "cline", "--scope", "project", "--mcp"]).exits(0);
    assert!(ran.screen().contains("inforce install cline --mcp"), "{ran:?}");
    let plugin = scratch.read(".cline/plugins/inforce.js");
    assert!(plugin.contains("const PROGRAM = ") && !plugin.contains(BINARY));
    scratch.run(&["uninstall", "cline", "--scope", "project"]).exits(0);
    assert_eq!(everything(&scratch), BTreeMap::new());
}

#[test]
fn uninstall_removes_all_that_install_created() {
    for target in TARGETS {
        target.round_trip(&Scratch::new());
    }
}

#[test]
fn the_server_is_registered_only_when_asked_for_and_then_stays() {
    for target in TARGETS {
        let scratch = Scratch::new();
        let has_server = || fs::read_to_string(scratch.path(target.servers)).is_ok_and(|text| text.contains("\"mcp\""));
        target.run(&scratch, &["install"]);
        assert!(scratch.read(target.hooks).contains(&slashed(BINARY)) && !has_server(), "{target:?}");
        target.run(&scratch, &["install", "--mcp"]);
        target.run(&scratch, &["install"]);
        assert!(has_server(), "{target:?}");
    }
}

#[test]
fn folders_that_were_there_and_empty_stay() {
    for target in TARGETS {
        for depth in 1..=2 {
            let scratch = Scratch::new();
            fs::create_dir_all(scratch.path(target.hooks).ancestors().nth(depth).unwrap()).unwrap();
            fs::create_dir_all(scratch.path("~/.local/state")).unwrap();
            let before = everything(&scratch);
            for words in [&["install"][..], &["install", "--mcp"], &["uninstall"]] {
                target.run(&scratch, words);
            }
            assert_eq!(everything(&scratch), before, "{target:?}");
        }
    }
}

#[test]
fn a_hosts_folder_outside_the_home_is_left_as_it_was() {
    let scratch = Scratch::new();
    let folder = scratch.top.join("copilot");
    fs::create_dir(&folder).unwrap();
    for (word, entries) in [("install", 2), ("uninstall", 0)] {
        let mut command = scratch.command(BINARY);
        command.args([word, "copilot"]).env("COPILOT_HOME", &folder);
        scratch.finish(command, b"").exits(0);
        assert_eq!(support::tree(&folder).len(), entries);
    }
}

#[test]
fn a_dry_run_writes_nothing() {
    for target in TARGETS {
        let scratch = Scratch::new();
        for (words, sign) in [(&["install", "--mcp"][..], '+'), (&["uninstall"], '-')] {
            let before = everything(&scratch);
            let shown = target.run(&scratch, &[words, &["--dry-run"]].concat()).out;
            assert!(shown.lines().any(|line| line.starts_with(sign) && line.contains("/bin/inforce")), "{shown}");
            assert_eq!(everything(&scratch), before, "{target:?}");
            target.run(&scratch, words);
        }
    }
}

#[test]
#[cfg_attr(windows, ignore = "shows POSIX lines")]
fn a_dry_run_shows_the_diff() {
    let scratch = Scratch::with(&[("~/.kimi-code/config.toml", "# Mine\ndefault_model = \"k2\"\n")]);
    insta::assert_snapshot!(scratch.run(&["install", "kimi", "--mcp", "--dry-run"]).screen());
}

#[test]
#[cfg_attr(windows, ignore = "runs a Unix program")]
fn a_bare_install_finds_hosts_by_their_program_or_their_folder() {
    let scratch = Scratch::with(&[("~/.qwen/settings.json", "{}")]);
    scratch.program("claude", "exit 1");
    scratch.program("codex", "exit 1");
    let before = everything(&scratch);
    let screens = ["install", "install", "uninstall", "uninstall"].map(|word| scratch.run(&[word]).screen());
    insta::assert_snapshot!(screens.join("\n\n"));
    assert_eq!(everything(&scratch), before);
}

#[test]
fn with_no_host_found_install_says_how_to_name_one() {
    assert!(Scratch::new().run(&["install"]).exits(1).err.contains("inforce install claude"));
}

#[test]
#[cfg_attr(windows, ignore = "runs a Unix program")]
fn a_host_without_project_hooks_is_passed_over_unless_it_is_named() {
    let scratch = Scratch::new();
    scratch.program("kimi", "");
    scratch.program("gemini", "");
    let report = scratch.run(&["install", "--scope", "project", "--json"]).exits(0).json();
    assert_eq!(support::column(&report["hosts"], "host"), ["gemini"]);
    assert!(scratch.run(&["install", "kimi", "--scope", "project"]).exits(2).err.contains("no project hooks"));
}

#[test]
#[cfg_attr(windows, ignore = "runs a Unix program")]
fn a_projects_entries_call_the_inforce_on_path() {
    for target in TARGETS.into_iter().filter(|target| target.scope == "project") {
        let scratch = Scratch::new();
        assert!(target.run(&scratch, &["install", "--dry-run"]).err.contains("not on PATH"));
        scratch.program("inforce", "");
        assert!(!target.round_trip(&scratch).concat().contains(BINARY), "{target:?}");
    }
}

#[test]
#[cfg_attr(windows, ignore = "makes a link")]
fn a_package_managers_link_is_named_since_it_outlives_an_upgrade() {
    let scratch = Scratch::new();
    let link = scratch.top.join("bin/inforce");
    scratch.link("../bin/inforce", BINARY);
    assert!(TARGETS[0].round_trip(&scratch)[0].contains(link.to_str().unwrap()));
}

#[test]
#[cfg_attr(windows, ignore = "runs a Unix program")]
fn hooks_and_server_follow_a_binary_that_moved() {
    let old = Scratch::new();
    let binary = binary_in(&old, "old");
    for target in TARGETS {
        for reinstalls in [true, false] {
            let scratch = Scratch::new();
            target.run_with(&scratch, &binary, &["install", "--mcp"]).exits(0);
            if reinstalls {
                let expected = scratch.read(target.hooks).replace(binary.to_str().unwrap(), BINARY);
                target.run(&scratch, &["install"]);
                assert_eq!(scratch.read(target.hooks), expected);
                assert!(scratch.read(target.servers).contains(&format!("\"{BINARY}\"")), "{target:?}");
            }
            target.run(&scratch, &["uninstall"]);
            assert_eq!(everything(&scratch), BTreeMap::new(), "{target:?}");
        }
    }
}

#[cfg(unix)]
#[test]
fn a_write_goes_through_a_link_and_keeps_the_mode() {
    for target in TARGETS.into_iter().filter(|target| !target.is_plugin()) {
        let scratch = Scratch::new();
        let real = if target.scope == "user" { "~/dotfiles/real" } else { "shared/real" };
        scratch.write(real, if target.host == "kimi" { "a = 1\n" } else { "{}\n" });
        fs::set_permissions(scratch.path(real), fs::Permissions::from_mode(0o640)).unwrap();
        scratch.link(target.hooks, scratch.path(real));
        target.round_trip(&scratch);
        target.run(&scratch, &["install"]);
        assert!(scratch.path(target.hooks).is_symlink() && scratch.read(real).contains(BINARY), "{target:?}");
        assert_eq!(fs::metadata(scratch.path(real)).unwrap().permissions().mode() & 0o777, 0o640);
    }
}

#[test]
fn a_server_that_two_hosts_share_goes_with_the_last_of_them() {
    let scratch = Scratch::new();
    let run = |words: &[&str]| scratch.run(&[words, &["--scope", "project"]].concat()).exits(0).out;
    assert_eq!(run(&["install", "claude", "copilot", "--mcp", "--dry-run"]).matches("mcpServers").count(), 1);
    for order in [["claude", "copilot"], ["copilot", "claude"]] {
        run(&["install", "claude", "copilot", "--mcp"]);
        assert_eq!(run(&["uninstall", "--dry-run"]).matches("mcpServers").count(), 1);
        run(&["uninstall", order[0]]);
        assert_eq!(settings(&scratch, ".mcp.json")["mcpServers"]["inforce"]["args"], json!(["mcp"]));
        run(&["uninstall", order[1]]);
        assert_eq!(everything(&scratch), BTreeMap::new());
    }
}

#[test]
#[cfg_attr(windows, ignore = "runs a Unix program")]
fn what_the_user_added_to_our_server_stays_until_the_server_goes() {
    let scratch = Scratch::with(&[("~/.codex/config.toml", "model = \"a\"\n")]);
    TARGETS[2].run_with(&scratch, binary_in(&scratch, "old"), &["install", "--mcp"]).exits(0);
    let added =
        "args = [\"mcp\"]\nstartup_timeout_sec = 5\n\n[mcp_servers.inforce.tools.search]\napproval_mode = \"approve\"";
    edit(&scratch, "~/.codex/config.toml", "args = [\"mcp\"]", added);
    TARGETS[2].run(&scratch, &["install", "--mcp"]);
    assert!(scratch.read("~/.codex/config.toml").contains(&format!("command = \"{BINARY}\"\n{added}")));
    TARGETS[2].run(&scratch, &["uninstall"]);
    assert_eq!(scratch.read("~/.codex/config.toml"), "model = \"a\"\n");
}
