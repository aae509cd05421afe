//! This module finds the files that a patch changes, and their new text.

mod envelope;
mod hunk;
mod unified;

pub use envelope::uses;
pub use unified::{Applied, changed_names, unified_uses};
