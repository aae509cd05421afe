//! This module computes the answers of `receipts`: the list of sessions, why a session missed a rule, and log records.
//! The timeline is built in the ledger module, since pruning needs it too.

pub mod miss;
pub mod otlp;
mod since;
mod summary;

pub use since::Since;
pub use summary::Summary;

pub use crate::ledger::tally::Timeline;
