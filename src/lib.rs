//! inforce makes a project's rules arrive in every coding agent's host, when they matter, once.
//!
//! The library exists for the binary and its tests, and is no stable interface. `ARCHITECTURE.md`
//! is the map: each module here uses only those below it.

pub mod checks;
pub mod cli;

pub mod probe;

pub mod export;

pub mod skills;

pub mod worker;

pub mod verify;

pub mod lint;

pub mod mcp;

pub mod query;

pub mod hook;

pub mod hosts;

pub mod ledger;

pub mod delivery;

pub mod effects;

pub mod stack;

pub mod rules;

pub mod repo;

pub mod base;
