//! Parses rule files. Text goes in and a [`Rule`] comes out; nothing here touches the disk.

mod checks;
mod code;
pub mod copy;
pub mod exceptions;
mod fault;
pub mod formats;
pub mod frontmatter;
mod gap;
pub mod glob;
pub mod imports;
mod key;
mod layout;
mod remotes;
mod rule;
mod scope;
pub mod sections;
mod terms;
mod value;

pub use checks::{CheckKeys, GIT_COMMIT, without_exceptions};
pub use code::Code;
pub use exceptions::Exception;
pub use fault::{Fault, Help, Severity};
pub use gap::Gap;
pub use key::Key;
pub use remotes::covers_a_remote;
pub use rule::{Origin, Rule};
pub use scope::Scope;
pub use terms::{Agents, Layer, Mode, Status, When};
