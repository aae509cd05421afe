//! These tests upgrade the entries of the first release, which lack the events after a call and at a turn's end.
//! Never change the samples.

use super::*;

const RELEASED: [&str; 8] = ["claude", "codex", "opencode", "copilot", "gemini", "qwen", "kimi", "cursor"];

/// Puts the released entries of a host in place.
fn released(target: Target) -> Scratch {
    let ending = Path::new(target.hooks).extension().unwrap();
    let samples = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/install/samples/v1");
    let sample = fs::read_to_string(samples.join(target.host).with_extension(ending)).unwrap();
    Scratch::with(&[(target.hooks, &sample.replace("/opt/inforce", &slashed(BINARY)))])
}

fn asks_for_an_install(scratch: &Scratch, host: &str) -> bool {
    let status = scratch.run(&["status", "--json"]).exits(0).json();
    let is_about_entries = |problem: &Value| {
        problem["message"].as_str().unwrap().contains("hook entries")
            && problem["fix"].as_str().unwrap().contains(&format!("inforce install {host}"))
    };
    status["problems"].as_array().unwrap().iter().any(is_about_entries)
}

#[test]
fn status_asks_for_an_install_which_adds_the_new_events_and_can_be_undone() {
    for target in TARGETS.into_iter().filter(|target| target.scope == "user" && RELEASED.contains(&target.host)) {
        let scratch = released(target);
        assert!(asks_for_an_install(&scratch, target.host), "{target:?}");
        target.run(&scratch, &["install"]);
        assert!(!asks_for_an_install(&scratch, target.host), "{target:?}");
        target.run(&scratch, &["uninstall"]);
        assert!(!scratch.path(target.hooks).exists(), "{target:?}");
    }
}

/// Codex trusts an entry by its text and its position.
#[test]
#[cfg_attr(windows, ignore = "has samples of POSIX lines")]
fn codexs_old_entries_stay_as_they_were_and_the_new_ones_are_trusted() {
    let codex = TARGETS[2];
    let scratch = released(codex);
    let old = settings(&scratch, codex.hooks)["hooks"].take();
    codex.run(&scratch, &["install"]);
    let new = settings(&scratch, codex.hooks)["hooks"].take();
    for (event, groups) in old.as_object().unwrap() {
        assert_eq!(&new[event], groups, "{event}");
    }
    let config = scratch.read(codex.servers);
    assert!(config.contains(":stop:0:0") && config.contains(":subagent_stop:0:0"), "{config}");
}

#[test]
#[cfg_attr(windows, ignore = "has samples of POSIX lines")]
fn codexs_old_entries_count_as_trusted_while_only_new_ones_are_lacking() {
    let codex = TARGETS[2];
    let scratch = released(codex);
    let is_trusted = || scratch.run(&["status", "--json"]).json()["hosts"][1]["trusted"] == true;
    assert!(!is_trusted());

    let old_entries = scratch.read(codex.hooks);
    codex.run(&scratch, &["install"]);
    scratch.write(codex.hooks, old_entries);
    let config = scratch.read(codex.servers);
    let old_tables: Vec<&str> = config.split("\n[").filter(|table| !table.contains("stop:0:0")).collect();
    scratch.write(codex.servers, old_tables.join("\n["));
    assert!(is_trusted() && asks_for_an_install(&scratch, "codex"));
}

#[test]
fn the_released_hosts_keep_their_places_in_status() {
    let status = Scratch::new().run(&["status", "--json"]).exits(0).json();
    assert_eq!(support::column(&status["hosts"], "host")[..RELEASED.len()], RELEASED);
}
