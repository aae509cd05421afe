//! This module defines the events that hosts report and our replies, independently of any host.

use std::path::PathBuf;

use crate::base::Digest;
use crate::checks::Exit;
use crate::delivery::moment::Cause;
use crate::effects::Call;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Event {
    pub session: String,
    pub cwd: PathBuf,
    pub agent: Agent,
    pub kind: EventKind,
    /// This channel carries text to the model and lets the work go on.
    pub say: Option<Channel>,
    /// This channel carries text to the model by stopping the tool call, or by making the turn go on.
    pub deny: Option<Channel>,
    /// The host can ask the user to decide on this call.
    pub can_ask: bool,
    pub answer: Answer,
    /// The host uses this id for a call, or for a start that it reports to several hook entries.
    pub id: Option<String>,
    /// The host has put this time on the payload. It tells calls apart in a host that gives them no id.
    pub timestamp: Option<String>,
    /// The hook entry that got this event calls us by this path. Another entry may get the same event.
    pub entry: String,
    /// This message contains the host's start files. It is set where no event reports that the host has read them
    /// again.
    pub opening: Option<String>,
    /// This digest identifies the summary that the conversation starts with. It is set where no event reports a
    /// compaction.
    pub summary: Option<Digest>,
    /// The user has rewound the conversation this many times, if the host's log shows that.
    pub rewinds: Option<usize>,
    /// This is the size of the host's log, for a host that truncates the log when the user rewinds.
    pub log_size: Option<u64>,
    /// This identifies the prompt that a call belongs to, for a host whose log shows a rewind only by the time of the
    /// call.
    pub prompt_id: Option<String>,
    /// The session is new but runs in the previous session's process, and keeps the start files that were read then.
    pub follows_last: bool,
    /// The call has run, and failed or printed nothing.
    pub came_to_nothing: bool,
    /// In an event after a call, this holds the call's result.
    pub outcome: Outcome,
    /// These background commands have ended. Each is listed with the host's name for it and its result.
    pub finished_tasks: Vec<(String, Exit)>,
    /// These files are attached to the prompt. They are spelled as the host names them.
    pub attached: Vec<String>,
    /// The host names these folders as its workspace.
    pub roots: Vec<PathBuf>,
    /// The turn may not be ending after all, so the reply is computed but nothing is recorded.
    pub is_tentative: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Outcome {
    pub exit: Exit,
    /// A shell command printed this text.
    pub output: String,
    /// The host saw the call change these files.
    pub changed: Vec<String>,
    /// The host uses this name for a command that continues in the background. It is set only if the host will report
    /// the command's end.
    pub task: Option<String>,
}

impl Event {
    /// Creates an event of the main agent, without any channel.
    pub fn new(session: &str, cwd: impl Into<PathBuf>, kind: EventKind) -> Self {
        Self {
            session: session.to_owned(),
            cwd: cwd.into(),
            agent: Agent::Main,
            kind,
            say: None,
            deny: None,
            can_ask: false,
            answer: Answer::Unmarked,
            id: None,
            timestamp: None,
            entry: String::new(),
            opening: None,
            summary: None,
            rewinds: None,
            log_size: None,
            prompt_id: None,
            follows_last: false,
            came_to_nothing: false,
            outcome: Outcome::default(),
            finished_tasks: Vec::new(),
            attached: Vec::new(),
            roots: Vec::new(),
            is_tentative: false,
        }
    }

    pub fn saying(self, channel: Channel) -> Self {
        Self { say: Some(channel), ..self }
    }

    pub fn call(&self) -> Option<&Call> {
        match &self.kind {
            EventKind::Before(call) | EventKind::After(call) => Some(call),
            _ => None,
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Agent {
    Main,
    /// `kind` is the host's name for the type of agent.
    Sub {
        id: String,
        kind: Option<String>,
    },
    /// The payload does not name the agent. We assume the newest subagent that has not stopped, or else the main agent.
    Untold,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum EventKind {
    /// The context begins, or begins again.
    Start(Cause),
    /// The context is about to be summarised.
    Compacting,
    SubagentStart {
        inherits: bool,
    },
    SubagentStop,
    /// The string holds what the user typed, and nothing that a tool or an agent wrote.
    Prompt(String),
    /// The calls of an answer are done, and the next request follows.
    Answered,
    /// A request is about to be sent, and its channel lasts for that request alone.
    Request,
    Before(Call),
    After(Call),
    /// The model has given its last answer, and the agent is about to stop.
    TurnEnd,
}

/// This says how we learn that the model has answered again, and so has seen what we sent.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Answer {
    /// The host sends an event between two answers.
    Signalled,
    /// The calls of one answer share this value.
    Stamped(String),
    /// We cannot tell, so text counts as seen once it is sent.
    Unmarked,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Channel {
    /// Text up to this size arrives whole.
    pub cap: Size,
    /// The host turns `<` and `>` into entities.
    pub escapes: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Size {
    Utf16(usize),
    Bytes(usize),
}

/// `&lt;` is this much longer than `<`.
const ENTITY_GROWTH: usize = 3;

impl Channel {
    pub const UNCAPPED: Self = Self::new(Size::Bytes(usize::MAX));

    pub const fn new(cap: Size) -> Self {
        Self { cap, escapes: false }
    }

    pub const fn escaping(cap: Size) -> Self {
        Self { cap, escapes: true }
    }

    pub fn room(self) -> usize {
        let (Size::Utf16(room) | Size::Bytes(room)) = self.cap;
        room
    }

    /// Returns how much of the channel's room a text takes.
    pub fn measure(self, text: &str) -> usize {
        let entities = if self.escapes { ENTITY_GROWTH * text.matches(['<', '>']).count() } else { 0 };
        match self.cap {
            Size::Utf16(_) => entities + text.encode_utf16().count(),
            Size::Bytes(_) => entities + text.len(),
        }
    }
}

/// No reply approves a call.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub enum Reply {
    #[default]
    Silent,
    Say(String),
    /// The call is denied. `rules` may be empty. Together with `reason`, it fits the denial's channel.
    Deny {
        reason: String,
        rules: String,
    },
    /// The user is asked to decide. `rules` is sent to the model if the call goes ahead.
    Ask {
        reason: String,
        rules: String,
    },
    /// The turn has to go on, for this reason.
    GoOn(String),
}

impl Reply {
    /// Joins two texts with a blank line between them. Either may be empty.
    pub fn joined(reason: &str, rules: &str) -> String {
        [reason, rules].join("\n\n").trim().to_owned()
    }
}
