//! Records one program's run, and follows what it has the shell or another program do.

use std::mem::replace;

use super::{Outcome, Walker};
use crate::effects::shell::parse::{self, MAX_NESTING};
use crate::effects::shell::programs::{self, Inner};
use crate::effects::shell::redirections::Streams;
use crate::effects::shell::stream::Stream;
use crate::effects::shell::{status, wrappers};
use crate::effects::{Command, Reach};

/// A command is said to run after at most this many others, the latest ones.
const MAX_RUNS_AFTER: usize = 64;
/// The words that we keep of one command, which is enough to match a pattern.
const MAX_KEPT_WORDS: usize = 1000;

impl Walker {
    /// Runs one program, whose words are known by now.
    pub(super) fn run(&mut self, words: &[String], streams: Streams) -> Outcome {
        if words.is_empty() {
            let owner = self.start_redirection(&streams);
            return self.finish(owner, streams, Outcome::default());
        }
        let unwrapped = wrappers::unwrap(words);
        let outer_folder = self.state.folder.clone();
        if let Some(folder) = unwrapped.folder {
            self.state.folder = self.state.path(folder);
        }
        let index = self.start_command(unwrapped.words, unwrapped.wrappers, &streams);
        let ran = programs::run(&mut self.state, unwrapped.words, &streams.input);
        if let Some(index) = index {
            self.state.found.commands[index].reach = ran.reach;
        }

        let mut outcome = self.inner(ran.inner, &streams.input);
        outcome.passed.extend(index);
        outcome.printed = ran.printed.followed_by(outcome.printed);
        if unwrapped.folder.is_some() {
            self.state.folder = outer_folder;
        }
        self.finish(index, streams, outcome)
    }

    fn start_command(&mut self, words: &[String], wrappers: Vec<Vec<String>>, streams: &Streams) -> Option<usize> {
        let latest = self.succeeded.len().saturating_sub(MAX_RUNS_AFTER);
        let mut runs_after = self.succeeded[latest..].to_vec();
        runs_after.sort_unstable();
        self.state.command = self.state.found.add_command(Command {
            words: words.iter().take(MAX_KEPT_WORDS).cloned().collect(),
            wrappers,
            folder: self.state.folder.clone(),
            reach: Reach::Reads,
            runs_after,
            ..Command::default()
        });
        streams.open(&mut self.state);
        self.state.command
    }

    /// A redirection that belongs to no program is the command `:`.
    pub(super) fn start_redirection(&mut self, streams: &Streams) -> Option<usize> {
        if !streams.has_files() {
            return None;
        }
        self.start_command(&[":".to_owned()], Vec::new(), streams)
    }

    /// Sends what a command printed to the files of its redirections.
    pub(super) fn finish(&mut self, command: Option<usize>, streams: Streams, outcome: Outcome) -> Outcome {
        self.state.command = command;
        Outcome { printed: streams.close(&mut self.state, outcome.printed), ..outcome }
    }

    /// Follows what a program has the shell, or another program, do.
    fn inner(&mut self, inner: Inner, input: &Stream) -> Outcome {
        match inner {
            Inner::Nothing => Outcome::default(),
            Inner::Set(arguments) => {
                self.options.set(&arguments);
                Outcome::default()
            }
            Inner::Eval(line) => self.line(&line, input),
            Inner::Script { line, options, reads_input } => self.in_subshell(|walker| {
                walker.options = options;
                let was_tested = replace(&mut walker.is_tested, false);
                let outcome = walker.line(&line, if reads_input { input } else { &Stream::Unknown });
                walker.is_tested = was_tested;
                outcome
            }),
            Inner::Commands(commands) => {
                self.depth += 1;
                for words in commands {
                    if self.depth > MAX_NESTING {
                        self.state.found.skimmed = Some(parse::TOO_DEEP);
                        break;
                    }
                    let outcome = self.in_subshell(|walker| walker.run(&words, Streams::default()));
                    self.hidden(outcome, status::REPEATED);
                }
                self.depth -= 1;
                Outcome::default()
            }
        }
    }
}
