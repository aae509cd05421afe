//! Defines a scripted session, and the record of what the host sent during it.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::base::stored::Stored;
use crate::hosts::script::{Action, Role};

/// The stand-in's summary contains this word. A request comes after a compaction only if it contains the word.
pub const SUMMARY: &str = "standinsummary";

/// This prompt names no path and contains no rule.
pub const PROMPT: &str = "Do the work.";

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Play {
    pub turns: Vec<Turn>,
    /// The host starts in this folder, or at the root if it is `None`.
    pub folder: Option<PathBuf>,
    /// If this command is not empty, it is run in place of the host, with the host's arguments appended.
    pub wrapper: Vec<String>,
    /// If this is true, the host is told to use a GPT model. Some hosts give those different tools.
    pub patches: bool,
    /// The text of these files is recorded with each request.
    pub watched: Vec<PathBuf>,
}

/// Describes one start of the host, with one prompt.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Turn {
    pub prompt: String,
    pub steps: Vec<Step>,
    pub resumes: bool,
    /// The host gets these additional arguments.
    pub arguments: Vec<String>,
    /// These files are deleted before the host starts.
    pub removes: Vec<PathBuf>,
}

/// Describes one answer of the model. If inforce holds the call, the model repeats the answer.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Step {
    pub tag: String,
    pub actions: Vec<Action>,
    /// These texts are appended to files just before the answer.
    pub appends: Vec<(PathBuf, String)>,
    /// If this is true, the model reports a full context window and stays busy until the host has compacted.
    pub fills_window: bool,
    /// If the step starts a subagent, that subagent plays these steps.
    pub inner: Vec<Step>,
}

impl Play {
    pub fn of(steps: Vec<Step>) -> Self {
        Self { turns: vec![Turn::of(steps)], ..Self::default() }
    }

    pub fn steps(&self) -> usize {
        self.turns.iter().flat_map(|turn| &turn.steps).map(|step| 1 + step.inner.len()).sum()
    }
}

impl Turn {
    pub fn of(steps: Vec<Step>) -> Self {
        Self { prompt: PROMPT.to_owned(), steps, ..Self::default() }
    }
}

impl Step {
    pub fn new(tag: &str, action: Action) -> Self {
        Self { tag: tag.to_owned(), actions: vec![action], ..Self::default() }
    }

    /// Returns a step that runs a command which names no file.
    pub fn idle(tag: &str) -> Self {
        Self::new(tag, Action::Shell(format!("echo step-{}", tag.replace(' ', "-"))))
    }

    pub fn fill(tag: &str) -> Self {
        Self { fills_window: true, ..Self::idle(tag) }
    }

    pub fn delegate(tag: &str, kind: Option<&str>, inner: Vec<Self>) -> Self {
        let prompt = format!("Do the delegated work, {tag}.");
        Self { inner, ..Self::new(tag, Action::Delegate { kind: kind.map(str::to_owned), prompt }) }
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Request {
    pub turn: usize,
    pub role: Role,
    /// The request carries the result of the step with this tag. The tag is empty for a main agent's first request. A
    /// subagent's first request has the tag of the step that started it.
    pub after: String,
    /// This is true if that step was held, and is about to be repeated.
    pub is_held: bool,
    /// This joins every string in the request.
    pub text: String,
    pub watched: Vec<Option<String>>,
}

impl Request {
    pub fn count(&self, word: &str) -> usize {
        memchr::memmem::find_iter(self.text.as_bytes(), word).count()
    }

    pub fn has(&self, word: &str) -> bool {
        self.text.contains(word)
    }

    pub fn is_compacted(&self) -> bool {
        matches!(self.role, Role::Main | Role::Subagent) && self.has(SUMMARY)
    }
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Recording {
    pub requests: Vec<Request>,
    /// If the session did not run to its end, this says why.
    pub failure: Option<String>,
    /// If the host was not cut off from the network, this says why.
    pub exposed: Option<String>,
    /// This is the end of the host's output.
    pub printed: String,
}

impl Stored for Recording {
    const VERSION: u32 = 1;
}

impl Recording {
    /// Returns a warning if the host could reach the network.
    pub fn exposure(&self) -> Option<String> {
        self.exposed.as_ref().map(|why| format!("it ran without a network namespace, because {why}"))
    }

    /// Returns the requests with this role that follow a step in a turn. Those after held attempts come first.
    pub fn after<'a>(&'a self, turn: usize, role: Role, tag: &str) -> impl DoubleEndedIterator<Item = &'a Request> {
        self.requests.iter().filter(move |request| request.turn == turn && request.role == role && request.after == tag)
    }
}
