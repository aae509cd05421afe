//! A host's table of events and tools, and the one way in which a payload is read with it.
//!
//! The same rows say what is installed and how it is understood, so the two cannot drift apart.

use serde_json::Value;

use super::logs;
use super::payload::Payload;
use crate::base::Digest;
use crate::delivery::{Agent, Cause, Channel, Event, EventKind, Exit, Reply};
use crate::effects::call::{self, Call, Signature};

pub struct Protocol {
    pub hooks: &'static [Hook],
    pub tools: &'static [Signature],
    /// Adds to an event what only this host knows. `None` for one that is nothing to us after all.
    pub complete: fn(&Payload<'_>, Event) -> Option<Event>,
    /// What to print for a reply and a line for the person, if anything.
    pub print: fn(&Payload<'_>, &Reply, Option<&str>) -> Option<String>,
    /// For an event with a `prompt_id`. It may read a whole log, so it is asked once for each prompt.
    pub rewinds: Option<fn(&Payload<'_>) -> Option<usize>>,
    pub guest: Option<Guest>,
}

/// A host that also runs the entries that were installed for another.
pub struct Guest {
    /// The other host's name.
    pub of: &'static str,
    /// Whether a payload that came to one of those entries is this host's.
    pub recognises: fn(&Value) -> bool,
}

/// One of a host's events.
#[derive(Clone, Copy)]
pub struct Hook {
    pub name: &'static str,
    /// Its name in a payload for another host's entry.
    pub alias: Option<&'static str>,
    pub meaning: Meaning,
    pub say: Option<Channel>,
    pub deny: Option<Channel>,
    pub can_ask: bool,
    /// A reply can carry a line that the person sees and the model does not.
    pub shows_notice: bool,
    /// How many entries are installed. Each may fill the channel once.
    pub entries: usize,
    /// Installs it only for the table's tools that may write, and for those that this expression matches.
    pub only_writers_and: Option<&'static str>,
}

/// What kind of event a hook tells of.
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
    /// After a call that failed.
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

    /// What carries always-on text to the main agent.
    pub fn start_channel(&self) -> Channel {
        let said = [Meaning::Start, Meaning::Request, Meaning::Prompt].into_iter().find_map(|on| self.row(on)?.say);
        said.unwrap_or(Channel::UNCAPPED)
    }

    /// What carries a path rule after a read. That is a denial, where nothing else speaks.
    pub fn touch_channel(&self) -> Channel {
        let said = [Meaning::Before, Meaning::After, Meaning::Request].into_iter().find_map(|on| self.row(on)?.say);
        said.or_else(|| self.row(Meaning::Before)?.deny).unwrap_or(Channel::UNCAPPED)
    }

    /// The first hook with this meaning.
    pub fn row(&self, meaning: Meaning) -> Option<&Hook> {
        self.hooks.iter().find(|hook| hook.meaning == meaning)
    }

    /// The regular expression for the tools that an entry is to hear of. `None` for all of them.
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

    /// `all` are the protocols of all hosts. `None` for an event that is nothing to us.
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
        // Hosts take over each other's tools, so a newer version may have one that another table
        // explains. That a tool is harmless is believed of the host's own table alone.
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

/// No host names a turn's end, but two registrations must know that they heard the same one. They
/// get the same payload, and a later end has another time in it, or a longer transcript.
fn name_of_end(payload: &Payload<'_>) -> String {
    let transcript = payload.text(&["agent_transcript_path", "transcript_path"]);
    let size = transcript.and_then(|log| logs::size(log.as_ref())).unwrap_or_default();
    Digest::of(format!("{} {size}", payload.json).as_str()).to_string()
}
