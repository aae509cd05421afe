//! What `inforce run` gave the host at its launch, without a hook.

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
    /// Every context that gets the host's start files.
    #[default]
    StartFiles,
    MainAgent,
    /// The main agent, until a compaction.
    FirstPrompt,
}
