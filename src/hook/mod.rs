//! One hook call: a payload in, a reply out, and a line in the ledger.
//!
//! `steps.rs` has the three steps: observe, enforce, deliver. Whatever fails, the session goes on.

mod answer;
mod enforce;
mod home;
mod input;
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
