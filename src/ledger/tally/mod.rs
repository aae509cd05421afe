//! This module describes what each session received, both as a timeline and as counts that outlive its ledger.
//!
//! `receipts` shows the timeline and `report` adds up the counts. The counts are made from the timeline, so the two
//! commands cannot disagree. The module sits below the query layer because a hook counts a session when it prunes it.

mod archive;
mod checkouts;
mod counts;
mod elsewhere;
mod replay;
mod timeline;
mod track_record;

pub use archive::{Keeper, of_machine, of_repository};
pub use counts::{Chars, Findings, RuleCounts, Tally};
pub use replay::Reader;
pub use timeline::{Arrival, Conversation, Evidence, Happening, Timeline, Unsent, What, Why, is_foreign};
pub use track_record::{Readiness, TrackRecord};
