//! Defines a host's table of events and tools, and parses every payload with it.
//!
//! The same rows decide which hooks are installed and how their payloads are read, so the two cannot drift apart.

use serde_json::Value;

use super::logs;
use super::payload::Payload;
use crate::base::Digest;
use crate::delivery::{Agent, Cause, Channel, Event, EventKind, Exit, Reply};
use crate::effects::call::{self, Call, Signature};

pub struct Protocol {
    pub hooks: &'static [Hook],
    pub tools: &'static [Signature],
    /// Adds host-specific details to an event. Returns `None` if the event turns out to be one that we ignore.
    pub complete: fn(&Payload<'_>, Event) -> Option<Event>,
    /// Returns what to print, if anything, for a reply and a notice to the user.
    pub print: fn(&Payload<'_>, &Reply, Option<&str>) -> Option<String>,
    /// Counts the conversation's rewinds, for an event with a `prompt_id`. This may read a whole log, so it is called
    /// only once per prompt.
    pub rewinds: Option<fn(&Payload<'_>) -> Option<usize>>,
    pub guest: Option<Guest>,
}

/// Describes a host that also runs the entries that were installed for another host.
pub struct Guest {
    /// This is the other host's name.
    pub of: &'static str,
    /// Checks whether a payload that came to one of the other host's entries was sent by this host.
    pub recognises: fn(&Value) -> bool,
}

/// Describes one of a host's events.
#[derive(Clone, Copy)]
pub struct Hook {
    pub name: &'static str,
    /// The event has this name when the host sends it to another host's entry.
    pub alias: Option<&'static str>,
    pub meaning: Meaning,
    pub say: Option<Channel>,
    pub deny: Option<Channel>,
    pub can_ask: bool,
    /// A reply can carry a notice that the user sees and the model does not.
    pub shows_notice: bool,
    /// We install this many entries for the event. Each may fill the channel once.
    pub entries: usize,
    /// If this is set, the hook is installed only for the table's tools that may write, and for those that this
    /// expression matches.
    pub only_writers_and: Option<&'static str>,
}

/// Says which kind of event a hook reports.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Meaning {
    Start,
    Rewound,
    Compacting,
    SubagentStart,
    SubagentStop,
    Prompt,
    Answered,
    Request,
    Before,
    After,
    /// A tool call has failed.
    Failure,
    TurnEnd,
}

impl Hook {
    pub const fn new(name: &'static str, meaning: Meaning) -> Self {
        Self {
            name,
            alias: None,
            meaning,
            say: None,
            deny: None,
            can_ask: false,
            shows_notice: false,
            entries: 1,
            only_writers_and: None,
        }
    }

    pub const fn alias(self, alias: &'static str) -> Self {
        Self { alias: Some(alias), ..self }
    }

    pub const fn says(self, channel: Channel) -> Self {
        Self { say: Some(channel), ..self }
    }

    pub const fn denies(self, channel: Channel) -> Self {
        Self { deny: Some(channel), ..self }
    }

    pub const fn asks(self) -> Self {
        Self { can_ask: true, ..self }
    }

    pub const fn notifies(self) -> Self {
        Self { shows_notice: true, ..self }
    }

    pub const fn entries(self, entries: usize) -> Self {
        Self { entries, ..self }
    }

    pub const fn only_writers_and(self, others: &'static str) -> Self {
        Self { only_writers_and: Some(others), ..self }
    }

    fn is_called(&self, name: &str) -> bool {
        self.name.eq_ignore_ascii_case(name) || self.alias == Some(name)
    }
}

impl Protocol {
    pub fn hook(&self, payload: &Payload<'_>) -> Option<&Hook> {
        let name = payload.name();
        self.hooks.iter().find(|hook| hook.is_called(name))
    }

    /// Returns the channel that carries always-on text to the main agent.
    pub fn start_channel(&self) -> Channel {
        let said = [Meaning::Start, Meaning::Request, Meaning::Prompt].into_iter().find_map(|on| self.row(on)?.say);
        said.unwrap_or(Channel::UNCAPPED)
    }

    /// Returns the channel that carries a path rule after a read. If the host has no other way to add text, that is the
    /// denial channel.
    pub fn touch_channel(&self) -> Channel {
        let said = [Meaning::Before, Meaning::After, Meaning::Request].into_iter().find_map(|on| self.row(on)?.say);
        said.or_else(|| self.row(Meaning::Before)?.deny).unwrap_or(Channel::UNCAPPED)
    }

    /// Returns the first hook with this meaning.
    pub fn row(&self, meaning: Meaning) -> Option<&Hook> {
        self.hooks.iter().find(|hook| hook.meaning == meaning)
    }

    /// Returns the regular expression for the tools that trigger an entry, or `None` if all tools do.
    pub fn matcher(&self, hook: &Hook) -> Option<String> {
        let others = hook.only_writers_and?;
        let mut names = Vec::new();
        for name in self.tools.iter().filter(|tool| tool.may_write()).flat_map(|tool| tool.names) {
            if !names.contains(name) {
                names.push(*name);
            }
        }
        names.push(others);
        Some(names.join("|"))
    }

    /// Parses a payload into an event, or returns `None` for an event that we ignore. `all` holds the protocols of all
    /// hosts.
    pub fn event(&self, payload: &Payload<'_>, all: &[&Self]) -> Option<Event> {
        let hook = self.hook(payload)?;
        let session = payload.text(&["session_id", "sessionId"]).unwrap_or_default();
        let folder = payload.text(&["cwd"]).unwrap_or_default();
        let mut event = Event::new(session, folder, self.kind(hook.meaning, payload, all));
        event.say = hook.say;
        event.deny = hook.deny;
        event.can_ask = hook.can_ask;
        event.agent = agent(payload);
        event.id = match hook.meaning {
            Meaning::TurnEnd => Some(name_of_end(payload)),
            _ => payload.text(&["tool_use_id", "tool_call_id"]).map(str::to_owned),
        };
        event.timestamp = payload.json.get("timestamp").map(Value::to_string);
        if hook.meaning == Meaning::Failure {
            event.outcome.exit = Exit::Failed;
        }
        (self.complete)(payload, event).filter(|event| !event.session.is_empty())
    }

    fn kind(&self, meaning: Meaning, payload: &Payload<'_>, all: &[&Self]) -> EventKind {
        match meaning {
            Meaning::Start => EventKind::Start(Cause::of_source(payload.text(&["source"]))),
            Meaning::Rewound => EventKind::Start(Cause::Rewind),
            Meaning::Compacting => EventKind::Compacting,
            Meaning::SubagentStart => EventKind::SubagentStart { inherits: false },
            Meaning::SubagentStop => EventKind::SubagentStop,
            Meaning::Prompt => EventKind::Prompt(payload.text(&["prompt"]).unwrap_or_default().to_owned()),
            Meaning::Answered => EventKind::Answered,
            Meaning::Request => EventKind::Request,
            Meaning::Before => EventKind::Before(self.call(payload, all)),
            Meaning::After | Meaning::Failure => EventKind::After(self.call(payload, all)),
            Meaning::TurnEnd => EventKind::TurnEnd,
        }
    }

    fn call(&self, payload: &Payload<'_>, all: &[&Self]) -> Call {
        let tool = payload.tool();
        if tool.is_empty() {
            return Call::Other;
        }
        let input = payload.json.get("toolArgs").unwrap_or(&payload.json["tool_input"]);
        // The arguments may come as JSON inside a string.
        let unpacked = input.as_str().and_then(|text| serde_json::from_str::<Value>(text).ok());
        let input = unpacked.as_ref().unwrap_or(input);
        if let Some(call) = self.tools.iter().find_map(|row| row.read(tool, input)) {
            return call;
        }
        // Hosts copy each other's tools, so a newer version may have one that another host's table describes. Only the
        // host's own table is trusted to say that a tool is harmless.
        let others = all.iter().flat_map(|protocol| protocol.tools);
        let mut readings = others.filter_map(|row| row.read(tool, input));
        readings.find(|call| *call != Call::Other).unwrap_or_else(|| call::guess(tool, input))
    }
}

fn agent(payload: &Payload<'_>) -> Agent {
    match payload.text(&["agent_id", "agentId"]) {
        Some(id) => {
            Agent::Sub { id: id.to_owned(), kind: payload.text(&["agent_type", "agentType"]).map(str::to_owned) }
        }
        None => Agent::Main,
    }
}

/// Derives an id for the end of a turn. No host provides one, but two registrations of our hook must be able to tell
/// that they received the same event. They get the same payload, whereas a later end has a different time in it or a
/// longer transcript.
fn name_of_end(payload: &Payload<'_>) -> String {
    let transcript = payload.text(&["agent_transcript_path", "transcript_path"]);
    let size = transcript.and_then(|log| logs::size(log.as_ref())).unwrap_or_default();
    Digest::of(format!("{} {size}", payload.json).as_str()).to_string()
}
