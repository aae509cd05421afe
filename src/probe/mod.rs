//! Measures whether rules arrive in the real, unmodified hosts, with a scripted stand-in for the model.
//!
//! Every result comes only from the requests that a host sent.

pub mod attempts;
pub mod checks;
mod copy;
mod course;
pub mod html;
mod isolation;
mod model;
pub mod play;
pub mod project;
pub mod reference;
mod report;
pub mod rig;
mod sentinel;
pub mod supervisor;
pub mod table;
mod wire;

pub use self::report::{Cell, Outcome, Remark, Report, host_title, side_name};
