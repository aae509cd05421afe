//! Delivery through the real binary, with payloads in each host's shape and no host.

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
mod session;
mod state;
mod stored;
mod switches;
mod tables;
