//! Finds faults in the rule files. Each family of faults has its own file.
//!
//! False alarms teach people to ignore real ones, so each family prefers to miss a doubtful case. A fault that inforce
//! compensates for is only a warning. No family compares every rule with every other rule or with every file, so the
//! time does not grow quadratically with the project.

mod budget;
mod caps;
mod chains;
mod characters;
mod drift;
mod examples;
mod exceptions;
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
