//! Follows a parsed line as a shell would run it, taking every branch.

mod compound;
mod lists;
mod run;
mod simple;
mod statuses;

use std::mem::replace;

use brush_parser::ast;

use self::statuses::{Statuses, Verdict};
use super::documents::Documents;
use super::found::Parsed;
use super::parse::{self, MAX_NESTING};
use super::redirections::Streams;
use super::skim::{self, Redirect, SkimItem, Skimmed};
use super::state::{Budget, State};
use super::status::{self, Options};
use super::stream::Stream;
use super::words;

/// An outcome is the result of following one part of a line.
#[derive(Default)]
struct Outcome {
    /// If the part succeeds, the commands at these indexes have succeeded.
    passed: Vec<usize>,
    /// If the part fails, the shell exits.
    is_fatal: bool,
    printed: Stream,
}

#[derive(Default)]
pub struct Walker {
    state: State,
    documents: Documents,
    depth: usize,
    options: Options,
    /// The status of the current part is being tested, so `set -e` does not apply in it.
    is_tested: bool,
    /// The current part is in an `if` or a `case`.
    is_in_branch: bool,
    /// If the current part runs, these commands have succeeded.
    succeeded: Vec<usize>,
    statuses: Statuses,
    /// The line had shown this many files when the current pipeline began.
    shown_before: usize,
}

impl Walker {
    pub fn new(state: State) -> Self {
        Self { state, ..Self::default() }
    }

    pub fn follow(mut self, line: &str) -> Parsed {
        let start = self.state.folder.clone();
        self.line(line, &Stream::Unknown);
        if self.state.budget.is_spent() {
            // The rest of the line was not looked at, and a guard must see it.
            self.state.folder = start;
            self.state.budget = Budget::default();
            self.skim(line, "it runs more than 10,000 commands, or 2 MiB of them");
            self.state.found.mask_all(status::SKIMMED);
        }
        self.state.found
    }

    fn line(&mut self, line: &str, input: &Stream) -> Outcome {
        if self.state.budget.is_spent() {
            return Outcome::default();
        }
        self.depth += 1;
        let parsed =
            if self.depth > MAX_NESTING { Err(parse::TOO_DEEP) } else { parse::line(line, &mut self.documents) };
        let outcome = match parsed {
            Ok(program) => self.items(program.complete_commands.iter().flat_map(|list| &list.0), input),
            Err(cause) => {
                self.skim(line, cause);
                Outcome::default()
            }
        };
        self.depth -= 1;
        if self.depth > 0 {
            self.state.budget.work += line.len();
        }
        outcome
    }

    fn command(&mut self, command: &ast::Command, input: Stream) -> Outcome {
        self.state.budget.commands += 1;
        if self.state.budget.is_spent() {
            return Outcome::default();
        }
        let mut streams = Streams::new(input, self.shown_before);
        match command {
            ast::Command::Simple(simple) => self.simple(simple, streams),
            ast::Command::Compound(compound, redirects) => {
                for redirect in redirects.iter().flat_map(|list| &list.0) {
                    self.redirect(redirect, &mut streams);
                }
                let owner = self.start_redirection(&streams);
                let commands_before = self.state.budget.commands;
                let outcome = self.compound(compound, &streams.input);
                self.note_joined_text(&outcome.printed, commands_before);
                self.finish(owner, streams, outcome)
            }
            ast::Command::Function(function) => {
                let outcome = self.in_subshell(|walker| walker.compound(&function.body.0, &Stream::Unknown));
                self.hidden(outcome, status::IN_FUNCTION)
            }
            ast::Command::ExtendedTest(..) => {
                Outcome { passed: self.status_shown_by(command, Verdict::Success), ..Outcome::default() }
            }
        }
    }

    fn skim(&mut self, line: &str, cause: &'static str) {
        self.state.found.skimmed = Some(cause);
        if self.depth > MAX_NESTING + 1 {
            return;
        }
        let mut outer_folders = Vec::new();
        skim::steps(line, |step| match step {
            SkimItem::Run(command) => self.skimmed(command),
            SkimItem::Open => outer_folders.push(self.state.folder.clone()),
            SkimItem::Close => self.state.folder = outer_folders.pop().flatten(),
        });
    }

    fn skimmed(&mut self, command: Skimmed) {
        let mut streams = Streams::new(command.input, self.state.found.shown.len());
        for (redirect, file) in command.redirects {
            match redirect {
                Redirect::From => streams.take_from(&self.state, &file),
                Redirect::To => streams.send_to(&self.state, &file, false, true),
                Redirect::Append => streams.send_to(&self.state, &file, true, true),
                Redirect::Document => {}
            }
        }
        let outcome = self.run(&command.assignments, &command.words, streams);
        self.hidden(outcome, status::SKIMMED);
        // We do not know which commands depend on a `cd`, so it is taken to succeed.
        self.state.before_failed_cd = None;
    }

    /// We keep only the known part of what several commands print. That is too little to judge a commit's message by.
    fn note_joined_text(&mut self, printed: &Stream, commands_before: usize) {
        let ran_several = self.state.budget.commands > commands_before + 1;
        self.state.has_partial_text |= ran_several && matches!(printed, Stream::Text(_));
    }

    /// Masks a part whose success the line's exit status does not show.
    fn hidden(&mut self, outcome: Outcome, reason: &str) -> Outcome {
        self.state.found.mask(&outcome.passed, reason);
        Outcome::default()
    }

    /// Follows a part whose folder, options and exported variables do not last.
    fn in_subshell(&mut self, part: impl FnOnce(&mut Self) -> Outcome) -> Outcome {
        let folder = self.state.folder.clone();
        let before_failed_cd = self.state.before_failed_cd.take();
        let options = self.options;
        let exported = self.state.exported.clone();
        let statuses = self.statuses.clone();
        let outcome = part(self);
        self.statuses = statuses;
        self.state.exported = exported;
        self.state.folder = folder;
        self.state.before_failed_cd = before_failed_cd;
        self.options = options;
        outcome
    }

    fn tested(&mut self, part: impl FnOnce(&mut Self) -> Outcome) -> Outcome {
        let was_tested = replace(&mut self.is_tested, true);
        let outcome = part(self);
        self.is_tested = was_tested;
        outcome
    }

    /// Follows a substitution, and returns what it prints.
    fn aside(&mut self, part: impl FnOnce(&mut Self) -> Outcome) -> Stream {
        let outcome = self.in_subshell(|walker| walker.tested(part));
        self.state.found.mask(&outcome.passed, status::SUBSTITUTED);
        outcome.printed
    }
}

impl words::Shell for Walker {
    fn state(&mut self) -> &mut State {
        &mut self.state
    }

    fn substitute(&mut self, line: &str) -> Option<String> {
        let commands_before = self.state.budget.commands;
        let printed = self.aside(|walker| walker.line(line, &Stream::Unknown));
        self.note_joined_text(&printed, commands_before);
        Some(printed.words()?.trim_end_matches('\n').to_owned())
    }

    fn skim_word(&mut self, word: &str) {
        if !word.contains("$(") {
            return;
        }
        self.depth += 1;
        self.aside(|walker| {
            walker.skim(word, parse::TOO_DEEP);
            Outcome::default()
        });
        self.depth -= 1;
    }
}
