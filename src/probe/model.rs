//! The stand-in model: it plays the steps of a turn, and records each request.

use std::collections::VecDeque;
use std::io::Write;
use std::path::PathBuf;
use std::time::Duration;

use serde_json::Value;

use super::play::{Request, SUMMARY, Step, Turn};
use super::wire::Answer;
use crate::delivery::render::HOLD;
use crate::hosts::script::{Action, Role, Script, text_in};

const MAX_TRIES: usize = 8;
const SMALL_WINDOW: u64 = 100;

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

/// One agent's way through its steps.
#[derive(Default)]
struct Track {
    steps: VecDeque<Step>,
    current: Step,
    tries: usize,
    /// How many holds its last request showed.
    holds: Option<usize>,
    /// The summary that it is waiting to see, and how often it has idled for it.
    awaits: Option<(String, usize)>,
    must_wait: bool,
    is_done: bool,
}

impl Model {
    pub fn new(script: &'static dyn Script, watched: Vec<PathBuf>) -> Self {
        let (main, subagent) = Default::default();
        Self { script, watched, turn: 0, main, subagent, summaries: 0, wants_next_turn: false, requests: Vec::new() }
    }

    pub fn begin(&mut self, number: usize, turn: &Turn) {
        (self.turn, self.main) = (number, Track { steps: turn.steps.iter().cloned().collect(), ..Track::default() });
    }

    pub fn is_done(&self) -> bool {
        self.main.is_done
    }

    pub fn answer(&mut self, body: &Value) -> Answer {
        let (role, text) = (self.script.role(body), text_in(body));
        let track = if role == Role::Subagent { &mut self.subagent } else { &mut self.main };
        let mut is_held = false;
        if matches!(role, Role::Main | Role::Subagent) {
            let holds = text.matches(&HOLD[..40]).count();
            is_held = track.holds.replace(holds).is_some_and(|before| holds > before) && track.tries < MAX_TRIES;
        }
        track.awaits.take_if(|(summary, _)| role != Role::Summary && role != Role::Side && text.contains(&*summary));
        let watched = self.watched.iter().map(|file| std::fs::read_to_string(file).ok()).collect();
        self.requests.push(Request { turn: self.turn, role, after: track.current.tag.clone(), is_held, text, watched });
        let say = |text: &str, tokens| Answer { text: text.to_owned(), calls: Vec::new(), tokens };
        match role {
            Role::Summary => say(
                &self.script.summary(&format!("{SUMMARY}{}: some commands ran.", self.summaries)),
                self.script.summary_tokens(),
            ),
            Role::Side => say(self.script.side_answer(std::mem::take(&mut self.wants_next_turn)), SMALL_WINDOW),
            Role::Main | Role::Subagent => self.work(role, is_held),
        }
    }

    fn work(&mut self, role: Role, is_held: bool) -> Answer {
        let script = self.script;
        let track = if role == Role::Subagent { &mut self.subagent } else { &mut self.main };
        let call = |calls, tokens| Answer { text: String::new(), calls, tokens };
        if is_held {
            track.tries += 1;
            return call(script.calls(&track.current.actions), SMALL_WINDOW);
        }
        if std::mem::take(&mut track.must_wait) {
            return call(script.wait_for_subagent().into_iter().collect(), SMALL_WINDOW);
        }
        if let Some((_, idled)) = track.awaits.as_mut().filter(|(_, idled)| *idled < MAX_TRIES) {
            *idled += 1;
            if script.compacts_between_turns() && *idled == 1 {
                self.wants_next_turn = true;
                return Answer {
                    text: "Next, I will go on.".to_owned(),
                    calls: Vec::new(),
                    tokens: script.dialect().full_window,
                };
            }
            // A host that compacts in the background needs a moment.
            std::thread::sleep(Duration::from_millis(200));
            track.current.actions = vec![Action::Shell(format!("echo idle-{idled}"))];
            return call(script.calls(&track.current.actions), SMALL_WINDOW);
        }
        let Some(step) = track.steps.pop_front() else {
            track.is_done = true;
            let end = script.end_of_subagent().filter(|_| role == Role::Subagent);
            return Answer {
                text: if end.is_some() { "" } else { "Done." }.to_owned(),
                calls: end.into_iter().collect(),
                tokens: SMALL_WINDOW,
            };
        };
        for (file, text) in &step.appends {
            // A paragraph that could not be added shows as one that did not arrive.
            let _ = std::fs::File::options()
                .append(true)
                .create(true)
                .open(file)
                .and_then(|mut file| file.write_all(text.as_bytes()));
        }
        let delegates = step.actions.iter().any(|action| matches!(action, Action::Delegate { .. }));
        self.summaries += usize::from(step.fills_window);
        track.awaits = step.fills_window.then(|| (format!("{SUMMARY}{}", self.summaries), 0));
        (track.current, track.tries, track.must_wait) =
            (step.clone(), 0, delegates && script.wait_for_subagent().is_some());
        if delegates {
            self.subagent = Track {
                steps: step.inner.into(),
                current: Step { tag: step.tag, ..Step::default() },
                ..Track::default()
            };
        }
        call(script.calls(&step.actions), if step.fills_window { script.dialect().full_window } else { SMALL_WINDOW })
    }
}
