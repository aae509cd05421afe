//! Makes an [`super::Activity`] of what a hook knows. `verify/` has the third producer, for git's diff.

mod edits;
mod observed;
mod predicted;
mod turn_end;

pub use observed::{Observed, observed};
pub use predicted::{add_waiting_calls, call_of, for_storing, predicted};
pub use turn_end::turn_end;
