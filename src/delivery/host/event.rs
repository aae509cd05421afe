//! What a host tells us and what we answer, in words that no host owns.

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
    /// Carries text to the model and lets the work go on.
    pub say: Option<Channel>,
    /// Carries text to the model by stopping the tool call, or by making the turn go on.
    pub deny: Option<Channel>,
    /// The host can have a person decide on this call.
    pub can_ask: bool,
    pub answer: Answer,
    /// The host's own name for a call, or for a start that several hook entries hear of.
    pub id: Option<String>,
    /// The message that holds the host's start files, where no event tells that it read them again.
    pub opening: Option<String>,
    /// Names the summary that the conversation starts with, where no event tells of a compaction.
    pub summary: Option<Digest>,
    /// How often the person has rewound the conversation, where a host's log shows that.
    pub rewinds: Option<usize>,
    /// The size of a log that the host cuts short when the person rewinds.
    pub log_size: Option<u64>,
    /// Names the prompt that a call belongs to, for a host whose log shows a rewind only by then.
    pub prompt_id: Option<String>,
    /// A new session in the process of the last one, which keeps the start files that it read then.
    pub follows_last: bool,
    /// The call has run, and failed or printed nothing.
    pub came_to_nothing: bool,
    /// How the call came out, in an event after it.
    pub outcome: Outcome,
    /// The commands that have ended in the background, each by the host's name for it and with how it came out.
    pub finished_tasks: Vec<(String, Exit)>,
    /// The files that are attached to a prompt, as the host names them.
    pub attached: Vec<String>,
    /// The folders that the host names as its workspace.
    pub roots: Vec<PathBuf>,
    /// The turn may not be ending after all, so the answer is worked out and nothing is recorded.
    pub is_tentative: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Outcome {
    pub exit: Exit,
    /// What a shell command printed.
    pub output: String,
    /// The files that the host saw the call change.
    pub changed: Vec<String>,
    /// The host's name for a command that goes on in the background, if the host will report its end.
    pub task: Option<String>,
}

impl Event {
    /// An event of the main agent that has no channel.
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

    pub fn denying(self, channel: Channel) -> Self {
        Self { deny: Some(channel), ..self }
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
    /// The payload does not say. It is the newest subagent that has not stopped, or else the main agent.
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
    /// Holds what the person typed, and nothing that a tool or an agent wrote.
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

/// How we learn that the model has answered again, and so has seen what we sent.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Answer {
    /// By an event between two answers.
    Signalled,
    /// By a value that the calls of one answer share.
    Stamped(String),
    /// We cannot, so what is sent counts as seen.
    Unmarked,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Channel {
    /// The most that arrives whole.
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

    /// How much of the room a text takes.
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
    /// Stop the call. `rules` may be empty; with `reason` it fits the denial's channel.
    Deny {
        reason: String,
        rules: String,
    },
    /// Have a person decide. `rules` is for the model, should the call go ahead.
    Ask {
        reason: String,
        rules: String,
    },
    /// Make the turn go on, for this reason.
    GoOn(String),
}

impl Reply {
    /// Two texts as one, with a blank line between them. Either may be empty.
    pub fn joined(reason: &str, rules: &str) -> String {
        [reason, rules].join("\n\n").trim().to_owned()
    }
}
