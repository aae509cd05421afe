//! An administrator can put a library in force for every user of a machine. This module holds the machine's settings,
//! its copies of those libraries, and the record of their updates.
//!
//! Nothing here depends on a user: no variable moves the folders, and only root may change them.

mod entries;
mod machine;
pub mod ownership;
mod record;
mod store;

pub use self::entries::{ManagedLibrary, parse, read};
pub use self::machine::Machine;
pub use self::store::Store;

/// This is the command that fetches the managed libraries.
pub const UPDATE: &str = "sudo inforce library update --managed";
