//! This module finds the checkout that a path is in, and what git tracks or ignores there.
//!
//! A hook runs no program, so everything except [`git`], [`Blobs`] and [`Listing`] is read from the disk. Gitoxide's
//! crates parse git's patterns, settings and index. The `ignore` crate is not enough, since it does not read the index
//! or follow an `[include]` in git's settings.

mod blobs;
mod config;
mod folders;
mod fork;
pub mod git;
mod history;
mod id;
mod ignores;
mod index;
mod listing;
mod objects;
mod path;
mod patterns;
mod project;
mod refs;
mod reftable;
mod remote;
mod ssh;

pub use blobs::Blobs;
pub use config::{PushSettings, hooks_folder, remotes};
pub use folders::{GitFolders, is_checkout, is_linked_worktree};
pub use fork::ForkPoint;
pub use history::Selection;
pub use id::{ObjectFormat, ObjectId};
pub use ignores::Ignores;
pub use index::{Entry, Index};
pub use listing::{Copies, Listing, Version, write_commit};
pub use objects::Objects;
pub use path::RepoPath;
pub use patterns::Patterns;
pub use project::Project;
pub use refs::Refs;
pub use reftable::LogEntry;
pub use remote::remote_name;
