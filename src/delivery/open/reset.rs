//! This module decides when a context is reset, and what survives the reset.

use crate::delivery::host::capabilities::{Capabilities, Kept};
use crate::delivery::host::event::{Event, EventKind};
use crate::delivery::moment::{Cause, Moment};
use crate::delivery::state::context::Context;
use crate::delivery::state::entry::{By, Entry};

/// Returns the cause if an event opens or resets a context.
pub fn cause_to_open(context: &Context, event: &Event) -> Option<Cause> {
    if let EventKind::Start(cause) = event.kind {
        // Several hook entries answer one start, and only the first of them may reset the context.
        let is_same_start = context.is_open && context.is_fresh && !context.has_lost_a_reset;
        return if is_same_start { None } else { Some(cause) };
    }
    if !context.is_open {
        return Some(Cause::New);
    }
    let has_new_summary = event.summary.is_some() && event.summary != context.summary;
    if event.kind == EventKind::Compacting || has_new_summary || context.has_lost_a_reset {
        return Some(Cause::Compaction);
    }
    let log_has_shrunk = event.log_size.is_some_and(|size| size < context.log_size);
    let has_new_rewind = event.rewinds.is_some_and(|rewinds| rewinds > context.rewinds);
    if log_has_shrunk || has_new_rewind {
        return Some(Cause::Rewind);
    }
    None
}

/// This says what a conversation still contains after a reset, besides the host's start files.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Survivors {
    /// All rules survive, and so do the notes that were sent.
    All,
    /// Only the rules that the user typed survive.
    Typed,
    /// Only what we or the user added after the start survives.
    Later,
    /// Only what we sent at the start survives.
    Start,
    Nothing,
}

impl Survivors {
    /// `inherits` is for a subagent that starts with its parent's conversation.
    pub fn of(cause: Cause, inherits: bool, capabilities: Capabilities) -> Self {
        if inherits {
            return Self::All;
        }
        match (cause, capabilities.resume_keeps) {
            (Cause::Resume, Kept::All) => Self::All,
            (Cause::Resume, Kept::AllButTheStart) => Self::Later,
            (Cause::Resume, Kept::Nothing) => Self::Typed,
            (Cause::Rewind, _) => Self::Start,
            (Cause::New | Cause::Compaction, _) => Self::Nothing,
        }
    }

    /// Checks whether an entry survives. `then` and `now` are the copies of its rule in the host's start files, before
    /// and after the reset.
    pub fn include(self, entry: &Entry, then: Option<&Entry>, now: Option<&Entry>) -> bool {
        if now.is_some_and(|now| now.wording == entry.wording) {
            // The start file's own entry already covers this rule.
            return false;
        }
        let was_read_again = now.is_some_and(|now| then.is_none_or(|then| then.wording != now.wording));
        match self {
            Self::All => !was_read_again,
            Self::Typed => entry.by == By::Person,
            // The notes do not survive, so a rule that only a note names has to be named again.
            Self::Later if entry.is_offered || !entry.over.is_empty() => false,
            Self::Later => !entry.at_start && entry.by != By::Host && then.is_none(),
            Self::Start => entry.at_start && entry.moment != Moment::Edit,
            Self::Nothing => false,
        }
    }
}
