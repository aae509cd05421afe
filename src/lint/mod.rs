//! Finds faults in the rule files, one family to a file.
//!
//! A false alarm teaches people to ignore the true ones, so each family would rather miss a doubtful
//! case. What inforce makes up for is a warning. No family compares every rule with every other, or
//! with every file: the time grows with the project, and not with its square.

mod budget;
mod caps;
mod chains;
mod characters;
mod drift;
mod glob_index;
mod globs;
mod guards;
mod hiding;
mod imports;
mod mentions;
mod merging;
mod one_host;
mod places;
mod prose;
mod repeats;
mod report;
pub mod sarif;
mod skill_lists;
mod skills;
mod stale;
mod subject;
mod trial;

pub use characters::snippet;
pub use report::{Finding, Report};
