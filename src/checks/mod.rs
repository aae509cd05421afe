//! This module is the check engine. Nothing here knows a host or a channel.
//!
//! A producer describes what happens as an [`Activity`]: the prediction before a call, the snapshot diff after it, or
//! git's diff in `verify`. Each kind of [`Check`] turns that into [`Violation`]s, and [`respond`] decides what to do
//! about each. To add a kind, write one file in `kinds/`.

mod activity;
mod allow;
mod baseline;
mod branches;
mod content;
mod engine;
mod kinds;
mod lines;
mod lost;
mod marks;
mod memory;
mod nested;
mod notebook;
mod place;
pub mod producers;
pub mod protection;
mod reach;
mod respond;
mod state;
mod tree;
mod violation;
mod weakening;
mod words;
mod work;

pub use activity::{Activity, Approval, Call, Change, Commit, Ended, Exit, Moment, OtherCall};
pub use allow::Allow;
pub use baseline::Baseline;
pub use content::{Content, Text};
pub use engine::Engine;
pub use kinds::{Guard, Watches, faults, faults_among, of, syntax_item};
pub use lost::{broken_checks, lost_checks};
pub use memory::{Memory, MemoryUpdate};
pub use nested::nested_folders;
pub use place::{acts_on_branch, names_command};
pub use respond::{Finding, Response};
pub use state::State;
pub use tree::{Language, Tree};
pub use violation::{Force, Line, Standing, Violation, ViolationKind};
pub use weakening::weakenings;
pub use words::{code, codes, commands};
