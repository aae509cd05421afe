//! inforce delivers a project's rules to coding agents in every host, and checks that they are kept.
//!
//! The library exists for the binary and its tests, and is not a stable interface. `ARCHITECTURE.md` maps the modules.

mod base;
mod checks;
mod cli;
mod delivery;
mod effects;
mod export;
mod fleet;
mod hook;
mod hosts;
mod ledger;
mod lint;
mod mcp;
mod probe;
mod query;
mod repo;
mod rules;
mod skills;
mod stack;
#[doc(hidden)]
pub mod testing;
mod trial;
mod verify;
mod worker;

pub use cli::main;
