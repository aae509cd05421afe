//! Defines the results of a probe, as `--json` prints them.

use std::collections::HashSet;
use std::hash::Hash;

use serde::{Deserialize, Serialize};

use crate::delivery::Moment;
use crate::hosts;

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
        match self {
            Self::Arrived => "arrived",
            Self::NotArrived => "not arrived",
            Self::NotApplicable => "not applicable",
            Self::NotMeasured => "not measured",
        }
    }

    /// Checks whether this is a real measurement: the rule was expected, and a request showed whether it arrived.
    pub fn is_reading(self) -> bool {
        matches!(self, Self::Arrived | Self::NotArrived)
    }
}

/// Holds the result for one rule at one moment in one host.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cell {
    pub host: String,
    pub version: Option<String>,
    pub rule: String,
    pub moment: Moment,
    /// This is true if inforce was installed.
    pub installed: bool,
    pub result: Outcome,
    pub note: Option<String>,
    /// This is true if the rule did not arrive with inforce, although it was expected and the host has a channel for
    /// it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub fails: bool,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Report {
    pub cells: Vec<Cell>,
    /// These hosts could not be measured, each for the given reason.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unmeasured: Vec<Remark>,
    /// These warnings report problems such as a host that did not do what our model of it predicts.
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
        for remark in other.unmeasured {
            if self.is_measured(&remark.host) {
                self.unmeasured.push(remark);
            }
        }
        for warning in other.warnings {
            if !self.warnings.contains(&warning) {
                self.warnings.push(warning);
            }
        }
    }

    /// Returns the cells of one version of a host. The reference has two major versions of some hosts.
    pub fn of_version(&self, host: &str, version: Option<&str>) -> Self {
        let cells = self.cells.iter().filter(|cell| cell.host == host && cell.version.as_deref() == version);
        Self { cells: cells.cloned().collect(), ..Self::default() }
    }

    pub fn is_measured(&self, host: &str) -> bool {
        self.unmeasured.iter().all(|remark| remark.host != host)
    }

    pub fn cell(&self, host: &str, rule: &str, moment: Moment, installed: bool) -> Option<&Cell> {
        self.side(host, installed).find(|cell| cell.moment == moment && cell.rule == rule)
    }

    /// Returns a host's cells, either with inforce or without it.
    pub fn side(&self, host: &str, installed: bool) -> impl Iterator<Item = &Cell> {
        self.cells.iter().filter(move |cell| cell.installed == installed && cell.host == host)
    }

    /// Returns the distinct values of a field, in the order of the cells.
    pub fn distinct<'a, T: Clone + Eq + Hash>(&'a self, field: impl Fn(&'a Cell) -> T) -> Vec<T> {
        let mut met = HashSet::new();
        self.cells.iter().map(field).filter(|value| met.insert(value.clone())).collect()
    }

    /// Returns the number of arrivals and the number of measurements, at one moment or at all of them.
    pub fn tally(&self, host: &str, installed: bool, moment: Option<Moment>) -> (usize, usize) {
        let is_counted = |cell: &&Cell| cell.result.is_reading() && moment.is_none_or(|moment| cell.moment == moment);
        let readings: Vec<&Cell> = self.side(host, installed).filter(is_counted).collect();
        let arrived = readings.iter().filter(|cell| cell.result == Outcome::Arrived).count();
        (arrived, readings.len())
    }
}

pub fn side_name(installed: bool) -> &'static str {
    if installed { "with inforce" } else { "alone" }
}

/// Returns a host's title, or its name if it is unknown. A report that was read from a file may name a host that we do
/// not know.
pub fn host_title(host: &str) -> &str {
    hosts::named(host).map_or(host, |host| host.about.title)
}
