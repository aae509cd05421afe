//! This module finds what a shell line reads, writes and runs. It runs nothing, so it cannot see into a script, an
//! interpreter, or a variable that the line does not set.
//!
//! `parse` makes a tree of the line, and `walk` follows that as a shell would. It asks `words` what each word stands
//! for and `programs` what each program does. A line that cannot be parsed goes to `skim`.

mod checkouts;
mod documents;
mod found;
mod parse;
mod plain;
mod programs;
mod redirections;
mod skim;
mod state;
mod status;
mod stream;
mod walk;
mod words;

use std::path::Path;

pub use found::Parsed;
pub use parse::NOT_POSIX;
pub use plain::plain_commands;
pub use status::{IN_BACKGROUND, PIPED};

use state::State;
use walk::Walker;

/// `folder` is where the line starts.
pub fn effects(line: &str, folder: &Path, home: Option<&Path>) -> Parsed {
    Walker::new(State::new(folder, home)).follow(line)
}
