//! Implements the stand-in model, which plays the steps of a turn and records each request.

use std::collections::VecDeque;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::Value;

use super::play::{Request, SUMMARY, Step, Turn};
use super::wire::Answer;
use crate::delivery::render::HOLD;
use crate::hosts::script::{Action, Role, Script, ToolCall, text_in};

/// The model repeats a held step, or idles while waiting for a compaction, at most this many times.
const MAX_TRIES: usize = 8;
/// The model reports this many input tokens when the context window is not meant to be full.
const FEW_TOKENS: u64 = 100;

pub struct Model {
    script: &'static dyn Script,
    watched: Vec<PathBuf>,
    turn: usize,
    main: Track,
    subagent: Track,
    summaries: usize,
    /// The main agent has ended its turn only so that the host can compact.
    wants_next_turn: bool,
    pub requests: Vec<Request>,
}

/// Tracks one agent's progress through its steps.
#[derive(Default)]
struct Track {
    steps: VecDeque<Step>,
    current: Step,
    tries: usize,
    /// The agent's last request showed this many holds.
    holds: Option<usize>,
    compaction: Option<AwaitedCompaction>,
    /// The agent still has to make this call to wait for its subagent.
    wait: Option<ToolCall>,
    is_done: bool,
}

struct AwaitedCompaction {
    /// A request that contains this summary comes after the compaction.
    summary: String,
    idle_steps: usize,
}

impl Track {
    /// Processes the agent's next request, and returns whether its last step was held.
    fn receive(&mut self, text: &str) -> bool {
        self.compaction.take_if(|awaited| text.contains(&awaited.summary));
        // We match only the opening words, because some hosts escape the rest.
        let holds = text.matches(&HOLD[..40]).count();
        let earlier_holds = self.holds.replace(holds);
        earlier_holds.is_some_and(|earlier| holds > earlier) && self.tries < MAX_TRIES
    }
}

impl Model {
    pub fn new(script: &'static dyn Script, watched: Vec<PathBuf>) -> Self {
        Self {
            script,
            watched,
            turn: 0,
            main: Track::default(),
            subagent: Track::default(),
            summaries: 0,
            wants_next_turn: false,
            requests: Vec::new(),
        }
    }

    pub fn begin(&mut self, number: usize, turn: &Turn) {
        self.turn = number;
        self.main = Track { steps: turn.steps.clone().into(), ..Track::default() };
    }

    pub fn is_done(&self) -> bool {
        self.main.is_done
    }

    pub fn answer(&mut self, body: &Value) -> Answer {
        let role = self.script.role(body);
        let text = text_in(body);
        let is_held = matches!(role, Role::Main | Role::Subagent) && self.track(role).receive(&text);
        let after = self.track(role).current.tag.clone();
        let watched = self.watched.iter().map(|file| std::fs::read_to_string(file).ok()).collect();
        self.requests.push(Request { turn: self.turn, role, after, is_held, text, watched });
        match role {
            Role::Summary => {
                let summary = self.script.summary(&format!("{SUMMARY}{}: some commands ran.", self.summaries));
                Answer::saying(&summary, self.script.summary_tokens())
            }
            Role::Side => {
                let goes_on = std::mem::take(&mut self.wants_next_turn);
                Answer::saying(self.script.side_answer(goes_on), FEW_TOKENS)
            }
            Role::Main | Role::Subagent if is_held => self.try_again(role),
            Role::Main | Role::Subagent => self.go_on(role, body),
        }
    }

    fn track(&mut self, role: Role) -> &mut Track {
        if role == Role::Subagent { &mut self.subagent } else { &mut self.main }
    }

    fn try_again(&mut self, role: Role) -> Answer {
        let script = self.script;
        let track = self.track(role);
        track.tries += 1;
        Answer::calling(script.calls(&track.current.actions), FEW_TOKENS)
    }

    fn go_on(&mut self, role: Role, body: &Value) -> Answer {
        if let Some(wait) = self.track(role).wait.take() {
            return Answer::calling(vec![wait], FEW_TOKENS);
        }
        if let Some(answer) = self.idle_for_compaction(role) {
            return answer;
        }
        match self.track(role).steps.pop_front() {
            Some(step) => self.take_step(role, step),
            None => self.finish(role, body),
        }
    }

    fn idle_for_compaction(&mut self, role: Role) -> Option<Answer> {
        let script = self.script;
        let track = self.track(role);
        let awaited = track.compaction.as_mut().filter(|awaited| awaited.idle_steps < MAX_TRIES)?;
        awaited.idle_steps += 1;
        if script.compacts_between_turns() && awaited.idle_steps == 1 {
            self.wants_next_turn = true;
            return Some(Answer::saying("Next, I will go on.", script.dialect().full_window));
        }
        // A host that compacts in the background needs a moment.
        std::thread::sleep(Duration::from_millis(200));
        track.current.actions = vec![Action::Shell(format!("echo idle-{}", awaited.idle_steps))];
        Some(Answer::calling(script.calls(&track.current.actions), FEW_TOKENS))
    }

    fn take_step(&mut self, role: Role, step: Step) -> Answer {
        for (file, text) in &step.appends {
            // If a paragraph cannot be added, the report shows that it did not arrive.
            let _ = append(file, text);
        }
        if !step.appends.is_empty() {
            std::thread::sleep(self.script.time_to_notice_edit());
        }
        let mut tokens = FEW_TOKENS;
        let mut compaction = None;
        if step.fills_window {
            self.summaries += 1;
            tokens = self.script.dialect().full_window;
            compaction = Some(AwaitedCompaction { summary: format!("{SUMMARY}{}", self.summaries), idle_steps: 0 });
        }
        let track = self.track(role);
        track.compaction = compaction;
        track.current = step.clone();
        track.tries = 0;
        if step.actions.iter().any(|action| matches!(action, Action::Delegate { .. })) {
            self.track(role).wait = self.script.wait_for_subagent();
            let current = Step { tag: step.tag, ..Step::default() };
            self.subagent = Track { steps: step.inner.into(), current, ..Track::default() };
        }
        Answer::calling(self.script.calls(&step.actions), tokens)
    }

    fn finish(&mut self, role: Role, body: &Value) -> Answer {
        self.track(role).is_done = true;
        let end = if role == Role::Subagent { self.script.end_of_subagent() } else { self.script.end_of_run(body) };
        match end {
            Some(call) => Answer::calling(vec![call], FEW_TOKENS),
            None => Answer::saying("Done.", FEW_TOKENS),
        }
    }
}

fn append(file: &Path, text: &str) -> std::io::Result<()> {
    std::fs::File::options().append(true).create(true).open(file)?.write_all(text.as_bytes())
}
