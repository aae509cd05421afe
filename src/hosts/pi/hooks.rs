//! Describes the events that `extension.js` forwards, and the channels that each one has.

use super::tools::TOOLS;
use crate::delivery::{Answer, Channel, Event, EventKind, Exit, Outcome, Size};
use crate::effects::Call;
use crate::hosts::shared::hooks::payload::{Payload, text_of};
use crate::hosts::shared::hooks::protocol::{Hook, Meaning, Protocol};
use crate::hosts::shared::plugin;

/// A text of this size arrives whole through every channel of Pi 1.10.
const CHANNEL: Channel = Channel::new(Size::Utf16(1_000_000));

pub static PROTOCOL: Protocol = Protocol {
    hooks: &[
        Hook::new("start", Meaning::Start),
        Hook::new("prompt", Meaning::Prompt).notifies(),
        Hook::new("request", Meaning::Request).says(CHANNEL).notifies(),
        Hook::new("before", Meaning::Before).denies(CHANNEL).notifies(),
        Hook::new("after", Meaning::After).says(CHANNEL).notifies(),
        Hook::new("compacted", Meaning::Compacting),
        Hook::new("rewound", Meaning::Rewound),
        Hook::new("end", Meaning::TurnEnd).denies(CHANNEL).notifies(),
    ],
    tools: TOOLS,
    complete,
    print: plugin::print,
    rewinds: None,
    guest: None,
};

fn complete(payload: &Payload<'_>, mut event: Event) -> Option<Event> {
    match &mut event.kind {
        EventKind::Prompt(prompt) => event.attached = take_attachments(prompt),
        EventKind::After(call) => {
            event.outcome = outcome(payload, call);
            // This result goes to the script that made the call, and the model may never see it.
            if payload.text(&["parent_call_id"]).is_some() {
                event.say = None;
            }
        }
        // We do not prolong a turn that was interrupted or that ended in an error.
        EventKind::TurnEnd if payload.text(&["outcome"]).is_some_and(|outcome| outcome != "completed") => {
            event.deny = None
        }
        _ => {}
    }
    event.answer = Answer::Signalled;
    Some(event)
}

/// Removes the file texts that `pi @FILE` puts before the prompt, and returns the files' names.
fn take_attachments(prompt: &mut String) -> Vec<String> {
    let mut files = Vec::new();
    while let Some((file, rest)) = first_attachment(prompt) {
        files.push(file.to_owned());
        *prompt = rest.to_owned();
    }
    files
}

fn first_attachment(prompt: &str) -> Option<(&str, &str)> {
    let (file, rest) = prompt.strip_prefix("<file name=\"")?.split_once("\">")?;
    let (_text, rest) = rest.split_once("</file>\n")?;
    Some((file, rest))
}

/// Reads the outcome of a call. Pi reports a command with a non-zero exit status as an error.
fn outcome(payload: &Payload<'_>, call: &Call) -> Outcome {
    let exit = match payload.json["is_error"].as_bool() {
        Some(true) => Exit::Failed,
        Some(false) => Exit::Succeeded,
        None => Exit::Untold,
    };
    let output = if matches!(call, Call::Shell { .. }) { text_of(&payload.json["output"]) } else { "" };
    Outcome { exit, output: output.to_owned(), ..Outcome::default() }
}
