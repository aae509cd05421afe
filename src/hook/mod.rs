//! This module handles one hook call. It reads a payload, prints a reply and adds a line to the ledger.
//!
//! A call has three steps: observe, enforce and deliver. Whatever fails, the session goes on.

mod answer;
mod enforce;
mod home;
mod input;
pub mod library_use;
mod memory;
mod observe;
mod open_shells;
mod others;
pub mod preview;
mod request;
pub mod run;
mod steps;
mod touches;
mod tracker;

pub use answer::{Arguments, answer};
pub use input::MAX_PAYLOAD;
pub use observe::add_users_rules;
