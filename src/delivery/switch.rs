//! This module lists the parts of inforce that a user can switch off.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Switch {
    All,
    Start,
    Subagent,
    Touch,
    Hold,
    Edit,
    Guards,
    Checks,
}

impl Switch {
    pub const ALL: [Self; 8] =
        [Self::All, Self::Start, Self::Subagent, Self::Touch, Self::Hold, Self::Edit, Self::Guards, Self::Checks];

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|switch| switch.name() == name)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::All => "all",
            Self::Start => "start",
            Self::Subagent => "subagent",
            Self::Touch => "touch",
            Self::Hold => "hold",
            Self::Edit => "edit",
            Self::Guards => "guards",
            Self::Checks => "checks",
        }
    }

    pub fn meaning(self) -> &'static str {
        match self {
            Self::All => "everything",
            Self::Start => "always-on rules for the main agent",
            Self::Subagent => "always-on rules for subagents",
            Self::Touch => "path rules when a file is read",
            Self::Hold => "holding a call until its rules are seen",
            Self::Edit => "telling of rules that change mid-session",
            Self::Guards => "refusing, or asking about, guarded writes and reads",
            Self::Checks => "all other checks, and checking what a call changed",
        }
    }
}
