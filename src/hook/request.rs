//! A request is one event, together with the host and the user that it comes from.

use std::borrow::Cow;

use super::run::Run;
use crate::base::{Error, User};
use crate::delivery::render::stops::GO_ON;
use crate::delivery::render::{MARK, without_frames};
use crate::delivery::{Context, Event, EventKind, Session};
use crate::hosts::{Host, Payload};
use crate::ledger::failures;

#[derive(Clone)]
pub struct HookRequest<'a> {
    pub host: &'static Host,
    pub payload: &'a Payload<'a>,
    pub event: Event,
    pub user: &'a User,
    /// This is the `inforce run` that started the host, if one did.
    pub run: Option<&'a Run>,
}

impl HookRequest<'_> {
    /// Returns the request with its event corrected and completed from the session's ledger.
    pub fn in_the_light_of(&self, session: &Session, context: &Context, remembers: bool) -> Cow<'_, Self> {
        let mut request = Cow::Borrowed(self);
        // A host's log is read for rewinds at the first call after each prompt.
        if remembers && self.event.prompt_id.is_some() && self.event.prompt_id != context.checked {
            request.to_mut().event.rewinds = self.host.rewinds(self.payload);
        }
        if let EventKind::Prompt(prompt) = &self.event.kind {
            // Some hosts replay our reason for prolonging a turn as a prompt, or put our text into one. The user did
            // not type that text.
            if prompt.contains(GO_ON) && !session.went_on.is_empty() {
                request.to_mut().event.kind = EventKind::Answered;
            } else if prompt.contains(MARK) {
                request.to_mut().event.kind = EventKind::Prompt(without_frames(prompt));
            }
        }
        request
    }

    /// Logs a failure for `status` to show.
    pub fn log(&self, error: &Error) {
        failures::log(self.user, self.host.name(), &error.to_string());
    }
}
