//! This module stores the switches that one user has turned off in one project. A switch is for a part of inforce or a
//! single rule.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::base::stored::{self, Slot};
use crate::base::{Error, Result, User};
use crate::delivery::Switch;
use crate::repo::Project;

const FOLDER: &str = "switches";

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
}

impl stored::Stored for Switches {
    const VERSION: u32 = 1;
}

impl Switches {
    pub fn load(project: &Project, user: &User) -> Result<Self> {
        project.slot(user, FOLDER).map_or_else(|| Ok(Self::default()), |slot| slot.load())
    }

    /// Sets one switch, and keeps what other commands set at the same time.
    pub fn set(project: &Project, user: &User, target: &Target, is_on: bool) -> Result<Self> {
        slot(project, user)?.update(|switches: &mut Self| {
            switches.off.retain(|name| Target::from_stored(name) != *target);
            if !is_on {
                switches.off.insert(target.stored());
            }
        })
    }

    pub fn targets(&self) -> impl Iterator<Item = Target> {
        self.off.iter().map(|name| Target::from_stored(name))
    }

    pub fn names(&self) -> Vec<String> {
        self.targets().map(|target| target.name()).collect()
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
