//! Reports the matches that a change has added to files, and follows each until it is fixed.
//!
//! Any kind of check that matches text can use this.

mod added;
mod renames;
mod repairs;
mod report;
mod surplus;
mod unfinished;
mod unjudged;

pub use report::Matcher;
