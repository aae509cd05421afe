//! Writes the project's record of decisions, which consists of plain files under `.inforce/rules/`.

mod add;
mod splice;
mod status;
mod value;

pub use add::{Draft, add, check_new, free_id};
pub use status::{accept, promote, supersede};
pub use value::DraftValue;
