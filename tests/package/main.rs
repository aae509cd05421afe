//! These tests install the packages with the real clients, and run the GitHub Action's script.
//! `scripts/test` puts the clients on `PATH`. One that is missing fails its tests.

#[path = "../support/mod.rs"]
mod support;

mod action;
mod action_install;
mod ast_grep;
mod built;
mod entries;
mod lasting;
mod launcher;
mod npm;
mod registry;
mod script;
mod wheel;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
const VERSION: &str = env!("CARGO_PKG_VERSION");
