//! Reduces a file to its marks, one for each match, and compares the marks of two versions.
//!
//! Only growth counts: a new mark is a violation only if no old one accounts for it.

pub mod growth;
mod mark;
mod nodes;
pub mod notes;
pub mod trace;

pub use mark::{Lines, Mark, decode, encode, hash, without_spaces};
