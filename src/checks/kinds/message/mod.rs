//! `message` lists regular expressions that a commit's message must match.
//!
//! Before a call, we judge as much of the message as the line shows. What it does not show is judged after the call,
//! from the new commit.

mod commits;
mod expression;

use std::path::Path;

use serde_json::{Value, json};

use self::expression::Expression;
use super::{Check, Subject, forbid};
use crate::base::text;
use crate::checks::activity::{Commit, Ended, Moment};
use crate::checks::branches::Branches;
use crate::checks::state::State;
use crate::checks::violation::{Force, Violation, ViolationKind};
use crate::checks::{place, words};
use crate::effects::Command;
use crate::effects::commands::commit::{self, Message};
use crate::effects::commands::{Input, Patterns, Program, UNKNOWN, Wrappers};
use crate::repo::GitFolders;
use crate::rules::{CheckKeys, Code, Fault, GIT_COMMIT, Help, Rule};

const KEY: &str = "message";
/// A commit is named by this many characters of its hash.
const SHORT_HASH: usize = 10;

struct MessageCheck {
    expressions: Vec<Expression>,
    branches: Branches,
}

/// This is what can be said about a `git commit` before it runs.
enum Verdict<'a> {
    Passes,
    Fails(&'a Expression),
    /// Only the commit itself will tell.
    Unknown,
}

pub fn read(keys: &CheckKeys, faults: &mut Vec<Fault>) -> Option<Box<dyn Check>> {
    let written: Vec<String> = keys.list(KEY, faults).into_iter().map(forbid::as_meant).collect();
    if written.is_empty() {
        return None;
    }
    if let Some((message, remedy)) = misuse(keys, &written) {
        let help = Help::new(remedy).until_then("no commit message is checked");
        faults.push(Fault::error(Code::KeyMisplaced, message, help).at_line(keys.front.line(KEY)));
        return None;
    }
    let expressions = written.into_iter().map(Expression::new).collect();
    Some(Box::new(MessageCheck { expressions, branches: Branches::of(keys)? }))
}

/// Returns the cause and the remedy, if the key cannot be meant as it would act.
fn misuse(keys: &CheckKeys, written: &[String]) -> Option<(&'static str, &'static str)> {
    // Linters use this key for the words that explain a finding. As an expression, those would refuse every commit.
    let is_sentence =
        |text: &String| text.split_whitespace().count() > 2 && !text.contains(['^', '\\', '[', '|', '*', '+']);
    let has_another_check = ["forbid", "syntax", "write", "read", "run"].iter().any(|key| keys.has(key));
    if has_another_check && written.iter().any(is_sentence) {
        let cause = "`message` is an expression for commit messages, and this looks like an explanation";
        return Some((cause, "move it to the rule's text, below the frontmatter"));
    }
    if keys.has("paths") {
        return Some((
            "`message` is about every commit, so `paths` cannot narrow it",
            "give `message` a rule of its own",
        ));
    }
    None
}

impl Check for MessageCheck {
    fn key(&self) -> &'static str {
        KEY
    }

    fn fields(&self) -> Vec<(&'static str, Value)> {
        let value = match &self.written()[..] {
            [only] => json!(only),
            all => json!(all),
        };
        [(KEY, value)].into_iter().chain(self.branches.field()).collect()
    }

    fn summary(&self) -> String {
        format!("commit messages{} must match {}", self.branches.phrase(), words::codes(&self.written(), "and"))
    }

    fn instruction(&self, _rule: &Rule) -> String {
        let noun = if self.expressions.len() == 1 { "expression" } else { "expressions" };
        let expressions = words::codes(&self.written(), "and");
        format!("The message of each commit{} must match the regular {noun} {expressions}.", self.branches.phrase())
    }

    fn weakenings(&self, _rule: &Rule, new: &[Box<dyn Check>]) -> Vec<String> {
        let new = super::find::<Self>(new);
        let kept = new.map(Self::written).unwrap_or_default();
        let clause = |gone: &String| format!("no longer requires commit messages to match {}", words::code(gone));
        let mut clauses: Vec<String> = words::missing(&self.written(), &kept).map(clause).collect();
        clauses.extend(new.iter().flat_map(|new| self.branches.weakenings(&new.branches)));
        clauses
    }

    fn applies_to_diffs(&self) -> bool {
        true
    }

    fn slow_faults(&self, rule: &Rule) -> Vec<Fault> {
        let fault_of = |expression: &Expression| {
            let cause = expression.regex().err()?;
            let message = format!("the expression `{}` is broken: {cause}", text::shorten(&expression.written, 80));
            let help = Help::new(words::FIX_THE_EXPRESSION).until_then("every message passes");
            Some(Fault::error(Code::CheckBroken, message, help).at_line(rule.front.line(KEY)))
        };
        self.expressions.iter().filter_map(fault_of).collect()
    }

    fn evaluate(&self, subject: &Subject<'_>, state: &mut State<'_>) -> Vec<Violation> {
        let activity = subject.activity;
        match (activity.moment, &activity.ended) {
            (Moment::BeforeCall { .. }, _) => Vec::from_iter(self.before_call(subject, state.root)),
            (Moment::AfterCall, Some(ended)) => self.after_call(subject, ended, state.root),
            (Moment::Diff, _) => {
                activity.commits.iter().filter_map(|commit| self.diagnostic(commit, subject)).collect()
            }
            _ => Vec::new(),
        }
    }
}

impl MessageCheck {
    fn written(&self) -> Vec<String> {
        self.expressions.iter().map(|expression| expression.written.clone()).collect()
    }

    fn before_call(&self, subject: &Subject<'_>, root: &Path) -> Option<Violation> {
        let commands = &subject.activity.call.commands;
        let expression = commits_in(subject, root).into_iter().find_map(|(at, program)| {
            if !self.branches.cover_command(&commands[at], &program, root) {
                return None;
            }
            match self.judge(at, &program, subject, root) {
                Verdict::Fails(expression) => Some(expression),
                Verdict::Passes | Verdict::Unknown => None,
            }
        })?;
        let cause = format!("the commit's message {}", does_not_match(expression, subject));
        let advice = "Nothing was run. Make the call again with a message that matches.".to_owned();
        Some(Violation { advice, ..Violation::new(ViolationKind::Message, Force::Fix, cause) })
    }

    /// Judges the call's command at index `at`, which is a `git commit`.
    fn judge(&self, at: usize, program: &Program, subject: &Subject<'_>, root: &Path) -> Verdict<'_> {
        let commands = &subject.activity.call.commands;
        let arguments = program.git().map_or(&[][..], |(_, arguments)| arguments);
        // An earlier call of the same answer may have yet to write the message's file.
        let message = Message::of(&commands[at], arguments, subject.activity.others.is_empty());
        let (text, is_signed_off) = match &message {
            Message::NotWritten => return Verdict::Passes,
            Message::Unknown => return Verdict::Unknown,
            Message::Written { text, .. } if commits::is_exempt(text) => return Verdict::Passes,
            Message::Written { text, is_signed_off } => (text, *is_signed_off),
        };
        let git = GitFolders::of(root);
        let has_hook = |name: &str| git.as_ref().is_some_and(|git| commits::has_hook(name, git, root));
        let is_amending = arguments.iter().any(|word| word == "--amend");
        let may_be_a_merge = git.as_ref().is_some_and(|git| {
            commits::may_be_a_merge(git, &commands[..at]) || (is_amending && commits::is_head_a_merge(git))
        });
        if may_be_a_merge || has_hook("prepare-commit-msg") {
            return Verdict::Unknown;
        }
        // A `commit-msg` hook may add a line such as `Change-Id`.
        let is_body_known = !text.contains(UNKNOWN) && !has_hook("commit-msg");

        let mut verdict = if text.contains(UNKNOWN) { Verdict::Unknown } else { Verdict::Passes };
        for expression in self.expressions.iter().filter(|expression| !expression.accepts(text)) {
            let is_certain = if expression.is_about_the_subject() {
                message.subject().is_some()
            } else {
                is_body_known && !(is_signed_off && expression.is_about_signing_off())
            };
            if is_certain {
                return Verdict::Fails(expression);
            }
            verdict = Verdict::Unknown;
        }
        verdict
    }

    fn after_call(&self, subject: &Subject<'_>, ended: &Ended, root: &Path) -> Vec<Violation> {
        // A message that was known has been judged before the call.
        let was_unknown = |(at, program): &(usize, Program)| {
            let reads_a_file = matches!(subject.activity.call.commands[*at].input, Some(Input::File(_)));
            reads_a_file || matches!(self.judge(*at, program, subject, root), Verdict::Unknown)
        };
        if !commits_in(subject, root).iter().any(was_unknown) || !self.branches.cover_checkout(root) {
            return Vec::new();
        }
        let alert = |commit: &Commit| {
            let fault = does_not_match(self.broken_by(commit)?, subject);
            let cause = format!("the message of commit {} {fault}; reword it unless it is pushed", short(commit));
            Some(Violation {
                once: Some(commit.id.clone()),
                ..Violation::new(ViolationKind::Message, Force::Fix, cause)
            })
        };
        commits::made_during(ended, root).iter().filter_map(alert).collect()
    }

    fn diagnostic(&self, commit: &Commit, subject: &Subject<'_>) -> Option<Violation> {
        let fault = does_not_match(self.broken_by(commit)?, subject);
        let first_line = commit.message.lines().find(|line| !line.trim().is_empty()).unwrap_or_default();
        let first_line = text::shorten(&text::printable(first_line), 72);
        let cause = format!("the message of commit {} (\"{first_line}\") {fault}", short(commit));
        Some(Violation { code: Some(Code::CommitMessage), ..Violation::new(ViolationKind::Message, Force::Fix, cause) })
    }

    /// Returns the first expression that a commit's message fails.
    fn broken_by(&self, commit: &Commit) -> Option<&Expression> {
        let message = commit::cleaned(&commit.message);
        if commit.is_merge || commits::is_exempt(&message) {
            return None;
        }
        self.expressions.iter().find(|expression| !expression.accepts(&message))
    }
}

/// Returns the index and the program of each `git commit` of a call that the rule applies to, on whichever branch.
fn commits_in(subject: &Subject<'_>, root: &Path) -> Vec<(usize, Program)> {
    let commands = &subject.activity.call.commands;
    if commands.is_empty() {
        return Vec::new();
    }
    let patterns = Patterns::new(&[GIT_COMMIT.to_owned()]);
    let commit_at = |(at, command): (usize, &Command)| {
        let found = patterns.find(command, Wrappers::Guessed)?;
        let is_here = place::runs_in(command, root) && !place::runs_in_a_new_repository(at, commands, root);
        if is_here && place::runs_in_its_folder(subject.rule, command, root) { Some((at, found.program)) } else { None }
    };
    commands.iter().enumerate().filter_map(commit_at).collect()
}

fn does_not_match(expression: &Expression, subject: &Subject<'_>) -> String {
    let expression = words::code(&text::shorten(&expression.written, 300));
    format!("does not match {expression}, which the rule {} requires", subject.id())
}

fn short(commit: &Commit) -> &str {
    commit.id.get(..SHORT_HASH).unwrap_or(&commit.id)
}
