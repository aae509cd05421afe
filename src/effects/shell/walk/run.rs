//! Records one program's run, and follows what it has the shell or another program do.

use std::mem::replace;

use super::{Outcome, Walker};
use crate::base::files;
use crate::effects::arguments::program_name;
use crate::effects::commands::wrappers;
use crate::effects::shell::parse::{self, MAX_NESTING};
use crate::effects::shell::programs::{self, Inner};
use crate::effects::shell::redirections::Streams;
use crate::effects::shell::status;
use crate::effects::shell::stream::Stream;
use crate::effects::{Command, Reach};

/// We record at most this many commands that must succeed before another runs, and keep the latest.
const MAX_RUNS_AFTER: usize = 64;
/// We keep at most this many words of one command, which is enough to match a pattern.
const MAX_KEPT_WORDS: usize = 1000;

impl Walker {
    /// Follows one program whose words have been expanded. Each assignment is a `NAME=value` that comes before it.
    pub(super) fn run(&mut self, assignments: &[String], words: &[String], streams: Streams) -> Outcome {
        if words.is_empty() {
            let owner = self.start_redirection(&streams);
            return self.finish(owner, streams, Outcome::default());
        }
        let unwrapped = wrappers::unwrap(words);
        let outer_folder = self.state.folder.clone();
        for folder in &unwrapped.folders {
            self.state.folder = self.state.path(folder).map(|path| files::tidy(&path));
        }
        let outer_variables = self.state.exported.clone();
        let own_variables: Vec<&String> = assignments.iter().chain(unwrapped.assignments).collect();
        own_variables.iter().for_each(|assignment| self.state.export(assignment));

        let index = self.start_command(words, &streams);
        let ran = programs::run(&mut self.state, unwrapped.words, &streams.input);
        if let Some(index) = index {
            self.state.found.commands[index].reach = ran.reach;
        }
        if let Some((program, rest)) = unwrapped.words.split_first()
            && self.state.found.shown.len() > streams.shown_before
            && programs::hides_its_input(program_name(program), rest)
        {
            self.state.found.shown.truncate(streams.shown_before);
        }
        let mut outcome = self.inner(ran.inner, &streams.input);
        outcome.passed.extend(index);
        outcome.printed = ran.printed.followed_by(outcome.printed);

        if !unwrapped.folders.is_empty() {
            self.state.folder = outer_folder;
        }
        if !own_variables.is_empty() {
            self.state.exported = outer_variables;
        }
        self.finish(index, streams, outcome)
    }

    fn start_command(&mut self, words: &[String], streams: &Streams) -> Option<usize> {
        let latest = self.succeeded.len().saturating_sub(MAX_RUNS_AFTER);
        let mut runs_after = self.succeeded[latest..].to_vec();
        runs_after.sort_unstable();
        self.state.command = self.state.found.add_command(Command {
            words: words.iter().take(MAX_KEPT_WORDS).cloned().collect(),
            variables: self.state.exported.clone(),
            folder: self.state.folder.clone(),
            branch: self.state.checkouts.branch_in(self.state.folder.as_deref(), &runs_after),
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
        self.start_command(&[":".to_owned()], streams)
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
                    let streams = Streams::new(Stream::Unknown, self.state.found.shown.len());
                    let outcome = self.in_subshell(|walker| walker.run(&[], &words, streams));
                    self.hidden(outcome, status::REPEATED);
                }
                self.depth -= 1;
                Outcome::default()
            }
        }
    }
}
