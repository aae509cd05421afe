//! These types hold what a session and its contexts have had so far. Most are part of the ledger's format.

pub mod context;
pub mod entry;
pub mod given;
pub mod library_use;
pub mod rank;
pub mod record;
pub mod session;
pub mod typed;
