//! This module works out what a call reads, writes and runs. Nothing here knows a rule or a host.
//!
//! First, `shell` and `patch` read a call's text into [`Use`]s. Then `trace` looks those up on the disk and turns them
//! into [`Touch`]es. `predict` does both steps.

pub mod arguments;
pub mod call;
pub mod commands;
mod output;
pub mod patch;
mod powershell;
mod predict;
mod prompt;
pub mod shell;
mod shown;
pub mod snapshot;
mod touch;
mod trace;
mod uses;

pub use call::{Call, Edit};
pub use commands::{Command, Reach};
pub use output::shown_in_output;
pub use predict::predict;
pub use prompt::in_prompt;
pub use shown::{Shown, ShownPath, shown_paths};
pub use touch::{Effects, Evidence, Tool, Touch, Write};
pub use uses::{Put, Use};
