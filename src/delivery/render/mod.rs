//! This module writes the text that a model reads in a delivery.
//!
//! The frame uses no angle brackets, because two hosts escape them. Each reply stands alone, because a host may run
//! several hook entries at once and take their replies in any order.

mod frame;
mod notes;
pub mod notices;
mod page;
pub mod short;
pub mod stops;
pub mod warnings;

pub use frame::{MARK, without_frames};
pub use notes::{
    OFFERS, decision, fault, is_quoted_in_full, is_withdrawal, more, offer, on_demand, over_budget, over_one_touch,
    rescoped, skill_description, withdrawn,
};
pub use page::{Draft, draft};
pub use stops::HOLD;
