//! Runs the examples that a rule carries, for `inforce rule test` and `inforce check`.
//!
//! Each example is played as a short session in a scratch checkout, through the producers and the engine that the hooks
//! use. So its result depends on nothing but the rule's file. A command is read as a hook reads it, and is never run.

mod checkout;
mod example;
mod paths;
mod session;
mod tested;
mod written;

pub use tested::{Tested, test};
