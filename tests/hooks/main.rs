//! Delivery through the real binary, with payloads in each host's shape and no host.

#[path = "../support/mod.rs"]
mod support;

mod budget;
mod cursor;
mod delivery;
mod faults;
mod hosts;
mod index;
mod properties;
mod session;
mod stored;
mod switches;
