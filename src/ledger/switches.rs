//! This module stores the switches that one user has turned off in one project. A switch is for a part of inforce or a
//! single rule.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::switch_receipts::{self, SwitchReceipt};
use crate::base::stored::{self, Slot};
use crate::base::{Error, Result, User};
use crate::delivery::Switch;
use crate::repo::Project;
use crate::stack::Stack;

const FOLDER: &str = "switches";

/// A managed library's final rule is lifted for this many milliseconds.
pub const LIFT_LASTS: u64 = 60 * 60 * 1000;

/// A rule's id gets this prefix if it is also the name of a part.
pub const RULE: &str = "rule:";
/// A part's name gets this prefix if a stored file may already use that name as a rule's id.
const PART: &str = "part:";

/// A `Target` is what one switch turns off.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Target {
    Part(Switch),
    Rule(String),
}

impl Target {
    /// Returns the name that a user types for this switch.
    pub fn name(&self) -> String {
        match self {
            Self::Part(part) => part.name().to_owned(),
            Self::Rule(id) if Switch::named(id).is_some() => format!("{RULE}{id}"),
            Self::Rule(id) => id.clone(),
        }
    }

    fn stored(&self) -> String {
        match self {
            Self::Part(part) if !is_stored_bare(*part) => format!("{PART}{}", part.name()),
            _ => self.name(),
        }
    }

    fn from_stored(name: &str) -> Self {
        let part = match name.strip_prefix(PART) {
            Some(name) => Switch::named(name),
            None => Switch::named(name).filter(|part| is_stored_bare(*part)),
        };
        part.map_or_else(|| Self::Rule(name.strip_prefix(RULE).unwrap_or(name).to_owned()), Self::Part)
    }
}

/// Format version 1 stores these parts by their bare names, as release 0.1 did.
/// Any other bare name in a file is a rule's id.
fn is_stored_bare(part: Switch) -> bool {
    part <= Switch::Guards
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Switches {
    /// The names are in their stored form.
    pub off: BTreeSet<String>,
    /// This maps the id of each lifted managed rule to the time when it was lifted. No end is stored, so that no file
    /// can make a lift last longer.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub lifted: BTreeMap<String, u64>,
}

impl stored::Stored for Switches {
    const VERSION: u32 = 1;
}

impl Switches {
    /// Loads the switches. A lift counts only during its hour, and only while its receipt is there for others to see.
    pub fn load(project: &Project, user: &User) -> Result<Self> {
        let mut switches: Self = project.slot(user, FOLDER).map_or_else(|| Ok(Self::default()), |slot| slot.load())?;
        switches.drop_ended_lifts();
        if !switches.lifted.is_empty() {
            let receipts = switch_receipts::of_project(user, project);
            let lifts = || receipts.iter().filter(|receipt| receipt.until.is_some() && receipt.reason.is_some());
            switches.lifted.retain(|id, at| lifts().any(|lift| lift.at == *at && lift.rule.as_ref() == Some(id)));
        }
        Ok(switches)
    }

    /// Records a receipt and then sets the switch as it says. What other commands set at the same time is kept.
    pub fn set(project: &Project, user: &User, target: &Target, receipt: &SwitchReceipt) -> Result<()> {
        let slot = slot(project, user)?;
        switch_receipts::append(user, receipt)?;
        let change = |switches: &mut Self| {
            switches.drop_ended_lifts();
            switches.off.retain(|name| Target::from_stored(name) != *target);
            switches.lifted.retain(|id, _| Target::Rule(id.clone()) != *target);
            match target {
                _ if receipt.on => {}
                Target::Rule(id) if receipt.until.is_some() => drop(switches.lifted.insert(id.clone(), receipt.at)),
                _ => drop(switches.off.insert(target.stored())),
            }
        };
        slot.update(change).map(drop)
    }

    /// Leaves out the switches that a managed library has overruled since they were set. A rule may have become final,
    /// or its library may have been locked.
    pub fn in_effect(mut self, stack: &Stack) -> Self {
        for rule in stack.rules.iter().filter(|rule| rule.is_forced()) {
            self.off.remove(&Target::Rule(rule.id.clone()).stored());
            if rule.is_locked {
                self.lifted.remove(&rule.id);
            }
        }
        self
    }

    fn drop_ended_lifts(&mut self) {
        let now = super::now();
        self.lifted.retain(|_, at| now.checked_sub(*at).is_some_and(|age| age < LIFT_LASTS));
    }

    /// Returns the id of each lifted managed rule, with the time when it is back in force.
    pub fn lifts(&self) -> impl Iterator<Item = (&str, u64)> {
        self.lifted.iter().map(|(id, at)| (id.as_str(), at + LIFT_LASTS))
    }

    pub fn lifted_rules(&self) -> BTreeSet<String> {
        self.lifted.keys().cloned().collect()
    }

    pub fn targets(&self) -> impl Iterator<Item = Target> {
        self.off.iter().map(|name| Target::from_stored(name))
    }

    /// Returns the names of all that is off, lifted rules included.
    pub fn names(&self) -> Vec<String> {
        self.targets().chain(self.lifted.keys().cloned().map(Target::Rule)).map(|target| target.name()).collect()
    }

    pub fn parts(&self) -> BTreeSet<Switch> {
        self.targets().filter_map(|target| if let Target::Part(part) = target { Some(part) } else { None }).collect()
    }

    /// Returns the ids of the rules that are switched off.
    pub fn rules(&self) -> BTreeSet<String> {
        self.targets().filter_map(|target| if let Target::Rule(id) = target { Some(id) } else { None }).collect()
    }
}

fn slot(project: &Project, user: &User) -> Result<Slot> {
    project.slot(user, FOLDER).ok_or_else(|| Error::new("there is no home folder").help("set HOME to an absolute path"))
}
