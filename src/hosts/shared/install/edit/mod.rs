//! Edits other people's settings files in a way that can be undone byte for byte.
//!
//! Parsing and reprinting would change most real files. So a parser only tells us where things are, and we splice text
//! in and out. Each removal is the exact inverse of its insertion.

mod json;
mod plan;
mod toml;

pub use json::{Json, PathPart};
pub use plan::{Change, Found, Plan, Purpose};
pub use toml::{Toml, to_toml};

pub fn line_ending(text: &str) -> &'static str {
    if text.contains("\r\n") { "\r\n" } else { "\n" }
}
