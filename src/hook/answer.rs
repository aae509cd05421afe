//! This module handles the input and output of one hook call, and the order in which it prints and stores.

use std::io::{self, Write};

use super::input;
use super::memory::Memory;
use super::request::HookRequest;
use super::run::Run;
use super::steps::{self, Taken};
use crate::base::{Error, Result, User};
use crate::delivery::{Decision, EventKind, Record};
use crate::hosts::{self, Host, Payload};
use crate::ledger::{self, Address, Store};

/// No host gets more than this many hook entries for one event.
const MAX_PARTS: usize = 16;

/// These arguments come from the hook's command line.
pub struct Arguments<'a> {
    pub host: &'static Host,
    pub event: Option<&'a str>,
    /// An event can have several hook entries. This is the number of the current one, counted from 1.
    pub part: usize,
    pub user: &'a User,
}

pub fn answer(arguments: &Arguments<'_>, input: &[u8], out: &mut dyn Write) -> Result<()> {
    let user = arguments.user;
    let json = input::parse(input)?;
    let host = hosts::caller(arguments.host, &json, user);
    let payload = Payload { json: &json, hint: arguments.event, user };
    let Some(mut event) = host.event(&payload) else { return Ok(()) };
    if !event.cwd.is_absolute() {
        let here =
            std::env::current_dir().map_err(|cause| Error::new(format!("the payload names no folder: {cause}")))?;
        event.cwd = here.join(&event.cwd);
    }
    event.entry = std::env::args_os().next().unwrap_or_default().to_string_lossy().into_owned();
    let run = Run::current(user, host.name());
    let request = HookRequest { host, payload: &payload, event, user, run: run.as_ref() };

    let address = Address { user, host: host.name(), session: &request.event.session };
    if let Some(state) = user.state() {
        match address.open(&state).and_then(|store| remembering(&request, store, out)) {
            Ok(()) => return Ok(()),
            Err(cause) => request.log(&Error::io("write the ledger", &state, &cause)),
        }
    }
    forgetting(&request, &address, arguments.part, out);
    Ok(())
}

/// Answers an event and records it in the ledger. An error is returned only before anything is printed.
fn remembering(request: &HookRequest<'_>, store: Store, out: &mut dyn Write) -> io::Result<()> {
    let memory = Memory::recall(request, &store);
    let Store { state, mut ledger, texts } = store;
    let is_new_session = memory.session.folder.is_none();
    let name = memory.name.clone();
    let Taken { decision, keep_sessions, asked } = steps::take(request, memory);
    if request.event.is_tentative {
        let _ = print(request, &Decision { notice: None, ..decision }, out);
        return Ok(());
    }

    decision.texts.iter().try_for_each(|text| texts.put(text))?;
    // A finding is produced only once, so its alert is saved in the ledger even if this reply is lost.
    let is_news = |record: &Record| matches!(record, Record::Alerted(_) | Record::Fixed(_));
    let (settled, told) = decision.records.split_at(decision.records.iter().rposition(is_news).map_or(0, |at| at + 1));
    ledger.prepare(&decision.facts, &name, settled, told)?;
    // If printing fails, the reply does not count as delivered.
    let was_taken = print(request, &decision, out).is_ok();
    if was_taken {
        for (calls, note) in asked {
            // If saving fails, the change is reported after the call even though the user allowed it.
            let _ = calls.save(&note);
        }
    }
    if was_taken
        && !told.is_empty()
        && let Err(cause) = ledger.commit()
    {
        request.log(&Error::io("write the ledger", &ledger.path, &cause));
    }
    // The session's other hooks need not wait for the pruning.
    drop(ledger);
    if is_new_session {
        ledger::prune::prune(&state, keep_sessions);
    }
    Ok(())
}

/// Answers an event when no ledger can be written. A start is answered in full, and a tool call gets its own rules and
/// guards.
fn forgetting(request: &HookRequest<'_>, address: &Address<'_>, part: usize, out: &mut dyn Write) {
    if matches!(request.event.kind, EventKind::Start(_) | EventKind::Compacting) {
        address.mark_lost_reset();
    }
    let session = address.peek_session();
    let name = session.context_of(&request.event);
    let mut decision = Decision::default();
    // Each hook entry recomputes the replies of the entries before it, and continues from there.
    for _ in 0..part.clamp(1, MAX_PARTS) {
        let memory =
            Memory { session: session.clone(), name: name.clone(), context: decision.context, ..Memory::default() };
        decision = steps::take(request, memory).decision;
    }
    // If the pipe is closed, there is nobody to report the error to.
    let _ = print(request, &decision, out);
}

fn print(request: &HookRequest<'_>, decision: &Decision, out: &mut dyn Write) -> io::Result<()> {
    let Some(output) = request.host.output(request.payload, &decision.reply, decision.notice.as_deref()) else {
        return Ok(());
    };
    out.write_all((output + "\n").as_bytes())?;
    out.flush()
}
