//! What a call reads, writes and runs. Nothing here knows a rule or a host.
//!
//! A call's text is first read into [`Use`]s, by `shell` and `patch`. Then `trace` looks those up on
//! the disk and makes [`Touch`]es of them. `predict` does both.

pub mod arguments;
pub mod call;
pub mod commands;
mod output;
pub mod patch;
mod powershell;
mod predict;
mod prompt;
pub mod shell;
pub mod snapshot;
mod touch;
mod trace;
mod uses;

pub use call::{Call, Edit};
pub use commands::{Command, Reach};
pub use output::shown_in_output;
pub use predict::predict;
pub use prompt::in_prompt;
pub use touch::{Effects, Elsewhere, Evidence, Tool, Touch};
pub use uses::{Put, Use};
