//! These modules get our hooks into a host, for good or for one run, and find what keeps them from running.

pub mod edit;
pub mod entries;
pub mod lasting;
pub mod launch;
pub mod managed;
pub mod obstacle;
pub mod program;
pub mod setup;
pub mod version;
pub mod wrappers;
