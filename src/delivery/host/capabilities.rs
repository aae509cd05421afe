//! This module describes, as data, how a host treats its conversations.

use std::path::Path;

#[derive(Debug, Clone, Copy)]
pub struct Capabilities {
    /// The start files are read again after a compaction. If not, their old text stays.
    pub rereads_after_compaction: bool,
    pub rereads_for_subagent: bool,
    pub rereads_on_resume: bool,
    pub rereads_for_each_request: bool,
    pub resume_keeps: Kept,
    /// Always-on text goes with every request, and never into the history.
    pub has_request_channel: bool,
    /// No event after a tool call can deliver text before the next request, so any call may have to be held.
    pub only_denial_speaks: bool,
    /// The host does not wait for our hook after a call, so that event may come late or never.
    pub may_not_report_ends: bool,
    /// The model can type into a shell that an earlier call started, and no hook is told about it.
    pub keeps_shells_open: bool,
    /// The host escapes text that follows a tool call, but not the text of a denial.
    pub escapes_results: bool,
    /// The model calls tools from a program of its own, which may catch a denial before the model reads it.
    pub may_swallow_denials: bool,
    pub loads_on_touch: OncePer,
    /// Tells whether the host takes a shell line, run in this folder, for reading files.
    pub is_shell_read: fn(&str, &Path) -> bool,
}

/// This says which of our earlier replies are still in the conversation after a resume.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kept {
    All,
    AllButTheStart,
    Nothing,
}

/// This says how often a host loads the same rule on a touch.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum OncePer {
    /// The host loads the rule again after each compaction.
    Context,
    Agent,
    Session,
}

impl Capabilities {
    /// Most hosts behave like this.
    pub const USUAL: Self = Self {
        rereads_after_compaction: false,
        rereads_for_subagent: false,
        rereads_on_resume: true,
        rereads_for_each_request: false,
        resume_keeps: Kept::All,
        has_request_channel: false,
        only_denial_speaks: false,
        may_not_report_ends: false,
        keeps_shells_open: false,
        escapes_results: false,
        may_swallow_denials: false,
        loads_on_touch: OncePer::Context,
        is_shell_read: |_, _| false,
    };
}
