//! These tests cover delivery through the real binary. They send payloads in each host's shape, and start no host.

#[path = "../support/mod.rs"]
mod support;

mod borrow;
mod budget;
mod checkouts;
mod commands;
mod cursor;
mod delivery;
mod faults;
mod forbid;
mod holds;
mod hosts;
#[cfg(unix)] // There is no index elsewhere.
mod index;
mod properties;
mod repeats;
mod session;
mod state;
mod stored;
mod switches;
mod tables;
