//! This module follows commands joined by `;`, `&`, `&&`, `||` or `|`. It works out which of them have succeeded if the
//! line succeeds.

use std::mem::take;
use std::path::PathBuf;

use brush_parser::ast::{AndOr, AndOrList, CompoundList, CompoundListItem, Pipeline, SeparatorOperator};

use super::{Outcome, Walker};
use crate::effects::shell::status::{self, Handler};
use crate::effects::shell::stream::Stream;

impl Walker {
    pub(super) fn list(&mut self, list: &CompoundList, input: &Stream) -> Outcome {
        self.items(list.0.iter(), input)
    }

    /// Follows commands with `;`, `&` or a line end between them.
    pub(super) fn items<'a>(&mut self, items: impl Iterator<Item = &'a CompoundListItem>, input: &Stream) -> Outcome {
        let succeeded_before = self.succeeded.len();
        let mut printed = Stream::Unknown;
        let mut items = items.peekable();
        let mut has_exited = false;
        while let Some(CompoundListItem(chain, separator)) = items.next() {
            if matches!(separator, SeparatorOperator::Async) {
                let outcome = self.in_subshell(|walker| walker.chain(chain, input));
                self.state.found.mask(&outcome.passed, status::IN_BACKGROUND);
                continue;
            }
            let outcome = self.chain(chain, input);
            printed = printed.followed_by(outcome.printed);
            self.statuses.last.clone_from(&outcome.passed);
            // What follows an `exit` never runs. A guard sees it all the same.
            if has_exited {
                self.state.found.mask(&outcome.passed, status::IN_BRANCH);
                continue;
            }
            has_exited = status::exits(&chain.first);
            match items.peek() {
                Some(_) if !outcome.is_fatal && !has_exited => {
                    self.state.found.mask(&outcome.passed, status::FOLLOWED);
                    if !self.is_in_branch {
                        self.state.undo_failed_cd();
                    }
                }
                Some(_) => {
                    self.succeeded.extend(outcome.passed);
                    // If the `cd` fails, nothing later runs.
                    self.state.before_failed_cd = None;
                }
                None => self.succeeded.extend(outcome.passed),
            }
        }
        Outcome { passed: self.succeeded.split_off(succeeded_before), is_fatal: false, printed }
    }

    /// Follows pipelines with `&&` or `||` between them.
    fn chain(&mut self, chain: &AndOrList, input: &Stream) -> Outcome {
        if chain.additional.is_empty() {
            let outcome = self.pipeline(&chain.first, input);
            let is_fatal = outcome.is_fatal || (self.options.exits_on_error && !self.is_tested);
            return Outcome { is_fatal, ..outcome };
        }
        let succeeded_before = self.succeeded.len();
        let start = self.state.folder.clone();
        let mut switches_before = self.state.checkouts.count();
        let first = self.tested(|walker| walker.pipeline(&chain.first, input));
        self.succeeded.extend(first.passed);
        let mut printed = first.printed;
        let mut is_fatal = false;
        for link in &chain.additional {
            match link {
                AndOr::And(pipeline) => {
                    // Here `$?` can only be 0, so it tells nothing.
                    self.statuses.last.clear();
                    switches_before = self.state.checkouts.count();
                    let outcome = self.tested(|walker| walker.pipeline(pipeline, input));
                    self.succeeded.extend(outcome.passed);
                    printed = printed.followed_by(outcome.printed);
                    is_fatal = false;
                }
                AndOr::Or(pipeline) => {
                    let earlier = self.succeeded.split_off(succeeded_before);
                    let handler = status::handler(pipeline);
                    self.statuses.last.clone_from(&earlier);
                    // In `git switch a || git commit`, the commit runs only if the switch fails.
                    let tried = self.state.checkouts.take_after(switches_before);
                    self.after_or(pipeline, handler, &start, input);
                    self.state.checkouts.prefer(tried, switches_before);
                    if handler == Handler::Hides {
                        self.state.found.mask(&earlier, status::BEFORE_OR);
                    } else {
                        // If the handler runs `exit $?`, the earlier commands were masked along with it.
                        self.state.found.unmask(&earlier);
                        self.succeeded.extend(earlier);
                    }
                    is_fatal = handler == Handler::Exits;
                }
            }
        }
        Outcome { passed: self.succeeded.split_off(succeeded_before), is_fatal, printed }
    }

    /// Follows the pipeline after `||`. `start` is the folder in which its chain began.
    fn after_or(&mut self, pipeline: &Pipeline, handler: Handler, start: &Option<PathBuf>, input: &Stream) {
        if handler != Handler::Exits {
            self.state.undo_failed_cd();
        }
        // In `cd a || cd b`, the second runs only if the first fails.
        let has_moved = self.state.folder != *start;
        let run = |walker: &mut Self| walker.tested(|walker| walker.pipeline(pipeline, input));
        let outcome = if has_moved { self.in_subshell(run) } else { run(self) };
        self.state.found.mask(&outcome.passed, status::AFTER_OR);
    }

    pub(super) fn pipeline(&mut self, pipeline: &Pipeline, input: &Stream) -> Outcome {
        let mut outcome = Outcome { printed: input.clone(), ..Outcome::default() };
        let mut parts = Vec::new();
        let shown_before = self.state.found.shown.len();
        for command in &pipeline.seq {
            self.shown_before = shown_before;
            if !self.options.pipes_fail {
                self.state.found.mask(&take(&mut outcome.passed), status::PIPED);
            }
            let input = take(&mut outcome.printed);
            let next = match pipeline.seq.len() {
                1 => self.command(command, input),
                _ => self.in_subshell(|walker| walker.command(command, input)),
            };
            parts.push(next.passed.clone());
            outcome.passed.extend(next.passed);
            outcome.printed = next.printed;
            outcome.is_fatal = next.is_fatal && pipeline.seq.len() == 1;
        }
        self.statuses.last_pipeline = parts;
        if pipeline.bang {
            self.state.found.mask(&take(&mut outcome.passed), status::NEGATED);
        }
        outcome
    }
}
