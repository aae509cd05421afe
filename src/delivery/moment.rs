//! These types say why a context begins and when a rule arrives. They are part of the ledger's format.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Cause {
    New,
    Resume,
    Compaction,
    Rewind,
}

impl Cause {
    /// Parses the `source` of a start event, which the hosts spell alike.
    pub fn of_source(source: Option<&str>) -> Self {
        match source {
            Some("resume") => Self::Resume,
            Some("compact") => Self::Compaction,
            _ => Self::New,
        }
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Moment {
    #[default]
    Start,
    Late,
    Touch,
    Write,
    Edit,
    Subagent,
    Compaction,
    /// The rule arrives before a command that it names. The probe has no such step, so this is not in [`Self::ALL`].
    Command,
}

impl Moment {
    pub const ALL: [Self; 7] =
        [Self::Start, Self::Late, Self::Touch, Self::Write, Self::Edit, Self::Subagent, Self::Compaction];

    pub fn name(self) -> &'static str {
        ["start", "late", "touch", "write", "edit", "subagent", "compaction", "command"][self as usize]
    }
}
