//! Measures arrival in the real, unmodified hosts, with a scripted stand-in for the model.
//!
//! A reading comes from the requests that a host sent, and from nothing else.

mod copy;
mod course;
pub mod html;
mod isolation;
mod model;
pub mod play;
pub mod project;
pub mod reference;
pub mod rig;
pub mod supervisor;
pub mod table;
mod wire;

use serde::{Deserialize, Serialize};

use crate::delivery::Moment;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Outcome {
    #[serde(rename = "arrived")]
    Arrived,
    #[serde(rename = "not arrived")]
    NotArrived,
    #[serde(rename = "not applicable")]
    NotApplicable,
    #[serde(rename = "not measured")]
    NotMeasured,
}

impl Outcome {
    pub fn name(self) -> &'static str {
        ["arrived", "not arrived", "not applicable", "not measured"][self as usize]
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cell {
    pub host: String,
    pub version: Option<String>,
    pub rule: String,
    pub moment: Moment,
    /// Whether inforce was.
    pub installed: bool,
    pub result: Outcome,
    pub note: Option<String>,
    /// The rule was owed, the host has a channel, and it did not arrive with inforce.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub fails: bool,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Report {
    pub cells: Vec<Cell>,
    /// Each host that could not be measured, with the reason.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unmeasured: Vec<Remark>,
    /// Where a host did not do what our model of it says, and the like.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<Remark>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Remark {
    pub host: String,
    pub message: String,
}

impl Report {
    pub fn extend(&mut self, other: Self) {
        self.cells.extend(other.cells);
        self.unmeasured.extend(other.unmeasured);
        for warning in other.warnings {
            self.warnings.extend((!self.warnings.contains(&warning)).then_some(warning));
        }
    }

    pub fn cell(&self, host: &str, rule: &str, moment: Moment, installed: bool) -> Option<&Cell> {
        self.cells
            .iter()
            .find(|cell| cell.moment == moment && cell.installed == installed && cell.host == host && cell.rule == rule)
    }

    /// The distinct values of a field, in the order of the cells.
    pub fn distinct<'a, T: Clone + Eq + std::hash::Hash>(&'a self, field: impl Fn(&'a Cell) -> T) -> Vec<T> {
        let mut met = std::collections::HashSet::new();
        self.cells.iter().map(field).filter(|value| met.insert(value.clone())).collect()
    }

    /// How many of a host's readings arrived, and of how many.
    pub fn tally(&self, host: &str, installed: bool, moment: Option<Moment>) -> (usize, usize) {
        let cells = self.cells.iter().filter(|cell| {
            cell.host == host && cell.installed == installed && moment.is_none_or(|moment| cell.moment == moment)
        });
        let read: Vec<Outcome> = cells
            .map(|cell| cell.result)
            .filter(|result| matches!(result, Outcome::Arrived | Outcome::NotArrived))
            .collect();
        (read.iter().filter(|result| **result == Outcome::Arrived).count(), read.len())
    }
}
