//! This module holds the commands of a shell line, and the patterns with which rules name them.
//!
//! A pattern and a command are both parsed into the same normal form, and then compared. The differences between
//! programs are kept in tables: `wrappers`, `options`, `package_managers` and `purpose`.

mod command;
pub mod commit;
mod names;
mod normal;
mod options;
mod package_managers;
mod pattern;
mod purpose;
mod push;
mod unknown_wrappers;
pub mod wrappers;

pub use command::{Command, DETACHED, Input, Reach, UNKNOWN};
pub use normal::Program;
pub use pattern::{Match, Patterns, Wrappers};
pub use push::{ALL_BRANCHES, Push, Source};
