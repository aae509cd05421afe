//! This module follows groups, loops and branches.

use std::mem::replace;

use brush_parser::ast::{self, CompoundCommand, CompoundList};

use super::statuses::Verdict;
use super::{Outcome, Walker};
use crate::effects::shell::stream::{Stream, UNKNOWN};
use crate::effects::shell::{status, words};

impl Walker {
    pub(super) fn compound(&mut self, compound: &CompoundCommand, input: &Stream) -> Outcome {
        match compound {
            CompoundCommand::BraceGroup(group) => return self.list(&group.list, input),
            CompoundCommand::Subshell(subshell) => {
                return self.in_subshell(|walker| walker.list(&subshell.list, input));
            }
            CompoundCommand::ForClause(clause) => self.for_loop(clause),
            CompoundCommand::ArithmeticForClause(clause) => self.round(&clause.body.list),
            CompoundCommand::WhileClause(clause) | CompoundCommand::UntilClause(clause) => {
                self.round(&clause.0);
                self.round(&clause.1.list);
            }
            CompoundCommand::IfClause(clause) if clause.elses.is_none() && status::ends_in_a_failure(&clause.then) => {
                return self.exit_on_failure(clause);
            }
            CompoundCommand::IfClause(clause) => {
                let first = (Some(&clause.condition), &clause.then);
                let others = clause.elses.iter().flatten().map(|other| (other.condition.as_ref(), &other.body));
                self.branches(std::iter::once(first).chain(others));
            }
            CompoundCommand::CaseClause(clause) => {
                self.branches(clause.cases.iter().filter_map(|case| Some((None, case.cmd.as_ref()?))));
            }
            CompoundCommand::Coprocess(coprocess) => {
                let outcome = self.in_subshell(|walker| walker.command(&coprocess.body, Stream::Unknown));
                self.hidden(outcome, status::IN_BACKGROUND);
            }
            CompoundCommand::Arithmetic(_) => {}
        }
        Outcome::default()
    }

    /// Follows `if ! make; then exit 1; fi` and `if [ $? -ne 0 ]; then exit 1; fi`, which pass a failure on.
    fn exit_on_failure(&mut self, clause: &ast::IfClauseCommand) -> Outcome {
        let pipeline = match &clause.condition.0[..] {
            [only] if only.0.additional.is_empty() => Some(&only.0.first),
            _ => None,
        };
        let mut passed = Vec::new();
        match pipeline {
            Some(pipeline) if pipeline.bang => {
                let plain = ast::Pipeline { bang: false, ..pipeline.clone() };
                passed = self.tested(|walker| walker.pipeline(&plain, &Stream::Unknown)).passed;
                self.branches(std::iter::once((None, &clause.then)));
            }
            _ => {
                if let Some([test]) = pipeline.map(|pipeline| &pipeline.seq[..]) {
                    passed = self.status_shown_by(test, Verdict::Failure);
                }
                self.branches(std::iter::once((Some(&clause.condition), &clause.then)));
            }
        }
        // An `exit` in the branch may have named the same commands, and was masked with that branch.
        self.state.found.unmask(&passed);
        Outcome { passed, is_fatal: true, ..Outcome::default() }
    }

    fn for_loop(&mut self, clause: &ast::ForClauseCommand) {
        let values: Vec<String> = match &clause.values {
            Some(values) => values.iter().flat_map(|word| words::split(self, &word.value)).collect(),
            None => vec![UNKNOWN.to_string()],
        };
        for value in values {
            if self.state.budget.is_spent() {
                break;
            }
            self.state.variables.insert(clause.variable_name.clone(), value);
            self.round(&clause.body.list);
        }
    }

    /// Follows one round of a loop. We assume that each round starts in the same folder.
    fn round(&mut self, body: &CompoundList) {
        let outcome = self.in_subshell(|walker| walker.list(body, &Stream::Unknown));
        self.hidden(outcome, status::IN_LOOP);
    }

    /// Follows each branch and its condition from the same starting folder. The line then continues in the folder that
    /// the first `cd` led to, and on the git branch that the first switch led to.
    fn branches<'a>(&mut self, branches: impl Iterator<Item = (Option<&'a CompoundList>, &'a CompoundList)>) {
        let start = self.state.folder.clone();
        let mut end = start.clone();
        let switches_before = self.state.checkouts.count();
        let mut first_switches = Vec::new();
        for (condition, body) in branches {
            let succeeded_before = self.succeeded.len();
            if let Some(condition) = condition {
                let outcome = self.tested(|walker| walker.list(condition, &Stream::Unknown));
                self.state.found.mask(&outcome.passed, status::CONDITION);
                self.succeeded.extend(outcome.passed);
            }
            // We assume that a branch which enters a missing folder is not taken, since its condition probably tests
            // for the folder.
            let was_in_branch = replace(&mut self.is_in_branch, true);
            let outcome = self.list(body, &Stream::Unknown);
            self.is_in_branch = was_in_branch;
            self.hidden(outcome, status::IN_BRANCH);
            self.succeeded.truncate(succeeded_before);

            self.state.undo_failed_cd();
            let reached = replace(&mut self.state.folder, start.clone());
            if end == start {
                end = reached;
            }
            let switches = self.state.checkouts.take_after(switches_before);
            if first_switches.is_empty() {
                first_switches = switches;
            }
        }
        self.state.checkouts.prefer(first_switches, switches_before);
        self.state.folder = end;
    }
}
