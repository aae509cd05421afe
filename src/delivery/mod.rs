//! Decides what to say to a context: which rules it is owed, and whether a call has to wait for them.
//!
//! The stack, the ledger's state, the event, its touches and its findings come in as values. A reply
//! and new records go out. Nothing here opens a file, though two callbacks in [`Inputs`] do: the
//! model of the host, and the lookup of an old wording. Every host shares this logic.

mod alert;
mod borrow;
mod budget;
mod candidate;
mod catalogue;
mod context;
mod copies;
mod cut;
mod debt;
mod decide;
mod decider;
mod entry;
mod event;
mod findings;
mod given;
mod go_on;
mod habits;
mod hold;
mod inputs;
mod moment;
mod native;
mod open;
mod quoted;
mod rank;
mod record;
pub mod render;
mod reset;
mod revise;
mod select;
mod send;
mod session;
mod standing;
mod start_files;
mod stop;
mod switch;
mod twins;
pub mod typed;

pub use context::Context;
pub use decide::decide;
pub use decider::Decision;
pub use entry::{By, Entry, OtherCheckout};
pub use event::{Agent, Answer, Channel, Event, Kind, Outcome, Reply, Size};
pub use given::{Given, Reach};
pub use habits::{Habits, Kept, Repeats};
pub use inputs::{Checkout, Inputs, Relation};
pub use moment::{Cause, Moment};
pub use native::{Loaded, Native, why_withheld};
pub use rank::{Rank, Ranking};
pub use record::{Act, FindingNote, Held, Receipt, Record, Sent};
pub use reset::cause_to_open;
pub use session::{Fact, MAIN, Session};
pub use switch::Switch;

pub use crate::checks::Exit;
