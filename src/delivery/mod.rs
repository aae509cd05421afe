//! This module decides what to send to a context: which rules it lacks, and whether a call has to wait for them.
//!
//! The stack, the ledger's state, the event, its touches and its findings come in as values. A reply and new records go
//! out. Nothing here opens a file, though two callbacks in [`Inputs`] do: the model of the host, and the lookup of an
//! old wording. Every host shares this logic.

mod candidate;
mod catalogue;
mod decide;
mod decider;
mod host;
mod inputs;
mod moment;
mod open;
pub mod render;
mod reply;
mod select;
mod send;
mod state;
mod switch;

pub use self::decide::decide;
pub use self::decider::Decision;
pub use self::host::capabilities::{Capabilities, Kept, OncePer};
pub use self::host::event::{Agent, Answer, Channel, Event, EventKind, Outcome, Reply, Size};
pub use self::host::native::{Loaded, Native, why_withheld};
pub use self::inputs::{Checkout, Inputs, Relation};
pub use self::moment::{Cause, Moment};
pub use self::open::reset::cause_to_open;
pub use self::state::context::Context;
pub use self::state::entry::{By, Entry};
pub use self::state::given::{Given, Reach};
pub use self::state::library_use::{LibraryUse, SharedRule, Sharing, UsedLibrary};
pub use self::state::rank::{Rank, Ranking};
pub use self::state::record::{Act, FindingNote, Receipt, Record, Sent};
pub use self::state::session::{Fact, MAIN, Session};
pub use self::state::typed;
pub use self::switch::Switch;
pub use crate::checks::Exit;
