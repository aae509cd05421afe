//! This module describes what `inforce run` passed to the host at launch, without a hook.

use serde::{Deserialize, Serialize};

use super::entry::Entry;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Given {
    pub entries: Vec<Entry>,
    pub notes: Vec<String>,
    pub reach: Reach,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reach {
    /// The text reaches every context that gets the host's start files.
    #[default]
    StartFiles,
    MainAgent,
    /// The text reaches the main agent, and lasts until a compaction.
    FirstPrompt,
}
