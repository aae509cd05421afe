//! These types say where a rule comes from, when it applies, and whether it is in force.

use serde::{Deserialize, Serialize};

/// The layers are ordered from the lowest precedence to the highest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Layer {
    Tenant,
    Operator,
    Project,
    Repository,
    Nested,
    Session,
}

impl Layer {
    pub fn name(self) -> &'static str {
        ["tenant", "operator", "project", "repository", "nested", "session"][self as usize]
    }

    /// Returns the name that is shown to users. JSON and stored data keep using `name`.
    pub fn gloss(self) -> &'static str {
        match self {
            Self::Tenant => "library",
            Self::Operator => "yours",
            _ => self.name(),
        }
    }
}

/// The mode says what triggers a rule.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Mode {
    #[default]
    Automatic,
    /// One of the rule's `commands` triggers it. A rule that also has globs is `Automatic`.
    Command,
    OnDemand,
    Manual,
}

/// This combines a rule's mode and scope into the term that the output uses.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum When {
    Always,
    Paths,
    Commands,
    OnDemand,
    Manual,
}

impl When {
    pub fn name(self) -> &'static str {
        ["always", "paths", "commands", "on-demand", "manual"][self as usize]
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub enum Status {
    #[default]
    Active,
    Proposed,
    /// The rule is superseded. The id names its successor, if a rule claims that role.
    Superseded(Option<String>),
    /// A rule with the same id, from this source, replaces it.
    Replaced(String),
    /// The broader rule of the same id, from this source, is final.
    Overruled(String),
    /// The rule is a link to, or a copy of, the rule with this id.
    Duplicate(String),
    /// A switch has turned the rule off.
    Off,
    /// One of the rule's exceptions lifts it for this whole project.
    Excepted,
}

impl Status {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Active => "active",
            Self::Proposed => "proposed",
            Self::Superseded(_) => "superseded",
            Self::Replaced(_) => "replaced",
            Self::Overruled(_) => "overruled",
            Self::Duplicate(_) => "duplicate",
            Self::Off => "off",
            Self::Excepted => "excepted",
        }
    }

    /// Returns the rule that takes this one's place.
    pub fn by(&self) -> Option<&str> {
        match self {
            Self::Superseded(by) => by.as_deref(),
            Self::Replaced(by) | Self::Overruled(by) | Self::Duplicate(by) => Some(by),
            Self::Active | Self::Proposed | Self::Off | Self::Excepted => None,
        }
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Agents {
    #[default]
    Both,
    Main,
    Subagents,
}
