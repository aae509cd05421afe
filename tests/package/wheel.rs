//! These tests install the wheel with pip, uv and pipx.

use crate::built::{PACKAGES, machine, run};
use crate::entries::{self, COPY, PROJECT_SETTINGS, USER_SETTINGS};

#[test]
fn a_virtual_environment_of_its_own_is_named_in_place() {
    let scratch = machine(&["python3"]);
    let inside = |name: &str| scratch.path("~/tools").join(name).to_str().unwrap().to_owned();
    run(&scratch, &["python3", "-m", "venv", &inside("")]).exits(0);
    run(&scratch, &[&inside("bin/pip"), "install", &PACKAGES.wheel]).exits(0);
    run(&scratch, &[&inside("bin/inforce"), "install", "claude"]).exits(0);
    assert_eq!(entries::program(&scratch, USER_SETTINGS), scratch.path("~/tools/bin/inforce"));
    entries::assert_delivers(&scratch);
}

#[test]
fn a_tool_of_uv_is_named_by_its_link_and_gives_entries_to_commit() {
    let scratch = machine(&["python3", "uv"]);
    let links = format!("UV_TOOL_BIN_DIR={}/bin", scratch.top.display());
    run(&scratch, &["env", &links, "uv", "tool", "install", &PACKAGES.wheel]).exits(0);
    run(&scratch, &["inforce", "install", "claude"]).exits(0);
    run(&scratch, &["inforce", "install", "claude", "--scope", "project"]).exits(0);
    assert_eq!(entries::program(&scratch, USER_SETTINGS), scratch.top.join("bin/inforce"));
    assert!(entries::line(&scratch, PROJECT_SETTINGS).starts_with("{ inforce hook "));
    assert!(!scratch.path(COPY).exists());
    entries::assert_delivers(&scratch);
}

#[test]
fn hooks_from_uvx_outlive_its_cache() {
    let scratch = machine(&["python3", "uvx"]);
    run(&scratch, &["uvx", "--from", &PACKAGES.wheel, "inforce", "install", "claude"]).exits(0);
    entries::assert_outlives_caches(&scratch);
}

#[test]
fn hooks_from_uvx_outlive_a_cache_that_is_gone_when_it_ends() {
    let scratch = machine(&["python3", "uvx"]);
    run(&scratch, &["uvx", "--no-cache", "--from", &PACKAGES.wheel, "inforce", "install", "claude"]).exits(0);
    entries::assert_outlives_caches(&scratch);
}

#[test]
fn hooks_from_pipx_run_outlive_its_cache() {
    // With uv at hand, pipx fetches no pip of its own.
    let scratch = machine(&["pipx", "uv"]);
    run(&scratch, &["pipx", "run", "--spec", &PACKAGES.wheel, "inforce", "install", "claude"]).exits(0);
    entries::assert_outlives_caches(&scratch);
}
