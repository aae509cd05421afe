//! This module explains why a session did not get a rule.
//!
//! The ledger records what happened to each rule that applied. For any other rule, the reason comes from the rule as it
//! is now, so we first check whether the rule is newer than the session.

use std::collections::{BTreeSet, HashSet};
use std::fs;
use std::path::PathBuf;

use serde::Serialize;

use crate::base::{Digest, User, text};
use crate::delivery::{self, MAIN, Switch};
use crate::hosts::{self, Place};
use crate::ledger::history::Past;
use crate::ledger::switches::Target;
use crate::ledger::tally::{Timeline, Unsent, What, Why, is_foreign};
use crate::ledger::{self, Texts};
use crate::repo::RepoPath;
use crate::rules::sections::Outline;
use crate::rules::{Agents, Mode, Rule, Status, When};
use crate::stack::Stack;

#[derive(Debug, Serialize)]
pub struct Miss {
    pub reason: Reason,
    pub message: String,
    /// These notes say why the reason may be wrong.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    /// If the id was mistyped, this is the closest real one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub nearest: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Reason {
    NoSuchRule,
    Offered,
    OverBudget,
    #[serde(rename = "still-owed")]
    StillPending,
    SameText,
    NoText,
    SwitchedOff,
    WrittenLater,
    NotInCheckout,
    NotInForce,
    OtherHost,
    OtherAgent,
    Withheld,
    OnDemand,
    NotRun,
    Refused,
    NotTouched,
    Unknown,
}

impl Miss {
    fn new(reason: Reason, message: impl Into<String>) -> Self {
        Self { reason, message: message.into(), notes: Vec::new(), nearest: None }
    }
}

/// An `Inquiry` answers questions about the rules of one session.
pub struct Inquiry<'a> {
    pub past: &'a Past,
    /// The timeline must include its texts.
    pub timeline: &'a Timeline,
    /// The stack has all of the project's rules, as they are now.
    pub stack: &'a Stack,
    /// These switches are off now.
    pub off: &'a [String],
    pub user: &'a User,
}

impl Inquiry<'_> {
    /// Returns the id of the rule that the user means by a name, which may be the rule's file.
    pub fn id_for(&self, name: &str) -> String {
        let is_in_ledger = self.ids_in_ledger().any(|id| id == name);
        match self.stack.find(name) {
            Ok(rule) if !is_in_ledger => rule.id.clone(),
            _ => name.to_owned(),
        }
    }

    /// Returns `None` if the session got the rule, or a part of it.
    pub fn miss(&self, id: &str) -> Option<Miss> {
        if self.has_arrived(id) {
            return None;
        }
        let rule = self.stack.find(id).ok();
        if let Some(miss) = self.by_ledger(id, rule) {
            return Some(miss);
        }
        let Some(rule) = rule else { return Some(self.no_such_rule(id)) };
        if let Some(miss) = self.by_switches(rule).or_else(|| self.by_absence(rule)) {
            return Some(miss);
        }
        let miss = self.by_rule(rule);
        Some(Miss { notes: self.doubts(rule, miss.reason), ..miss })
    }

    fn has_arrived(&self, id: &str) -> bool {
        self.timeline.arrivals().any(|arrival| arrival.id == id && !is_foreign(&arrival.key))
    }

    fn ids_in_ledger(&self) -> impl Iterator<Item = &str> {
        let arrived = self.timeline.arrivals().map(|arrival| arrival.id.as_str());
        arrived.chain(self.timeline.unsent().map(|unsent| unsent.key.id.as_str()))
    }

    fn no_such_rule(&self, id: &str) -> Miss {
        let in_stack = self.stack.rules.iter().map(|rule| rule.id.as_str());
        let known: Vec<&str> = in_stack.chain(self.ids_in_ledger()).collect();
        let nearest = nearest(id, &known).map(str::to_owned);
        Miss { nearest, ..Miss::new(Reason::NoSuchRule, "the project has no rule with that id") }
    }

    /// Explains a miss from the ledger, for a rule that applied or that was switched off by its id.
    fn by_ledger(&self, id: &str, rule: Option<&Rule>) -> Option<Miss> {
        let of_this_rule = self.timeline.unsent().filter(|unsent| unsent.key.id == id && !is_foreign(&unsent.key));
        let Some(unsent) = of_this_rule.min_by_key(|unsent| unsent.why) else {
            return self.by_switch(&Target::Rule(id.to_owned()));
        };
        Some(match unsent.why {
            Why::Offered => Miss::new(
                Reason::Offered,
                "it is another tool's file, and was only offered: the model was told where to read it. \
                 Raise the `borrow` setting to have it sent",
            ),
            Why::OverBudget => Miss::new(
                Reason::OverBudget,
                "it was over the budget. Shorten it or the other rules, or raise the `budget` setting",
            ),
            Why::Pending => {
                Miss::new(Reason::StillPending, "it was still pending: no later hook reply had room for it")
            }
            Why::Needless => self.needless(unsent, rule),
        })
    }

    fn needless(&self, unsent: &Unsent, rule: Option<&Rule>) -> Miss {
        if rule.is_some_and(|rule| !rule.says_something()) {
            return Miss::new(Reason::NoText, "it holds nothing but imports and comments");
        }
        let wanted = sections_of(&Texts::new(&self.past.state).get(unsent.wording).unwrap_or_default());
        let mut twins = BTreeSet::new();
        for arrival in self.timeline.arrivals() {
            if !sections_of(arrival.text.as_deref().unwrap_or_default()).is_disjoint(&wanted) {
                twins.insert(arrival.id.as_str());
            }
        }
        let source = if twins.is_empty() { "another file".to_owned() } else { quoted(twins) };
        Miss::new(Reason::SameText, format!("the same text came with {source}, and is not sent twice"))
    }

    fn by_switch(&self, switch: &Target) -> Option<Miss> {
        let name = switch.name();
        if !self.timeline.switched_off.contains(&name) {
            return None;
        }
        let mut message = format!("`{name}` was switched off");
        if self.off.contains(&name) {
            message += &format!(". Run `inforce switch on {}`", text::shell_word(&name));
        }
        Some(Miss::new(Reason::SwitchedOff, message))
    }

    /// Explains a miss by a switch that left no way for the rule to arrive.
    fn by_switches(&self, rule: &Rule) -> Option<Miss> {
        let mut switches = vec![Target::Part(Switch::All)];
        // Switching off a rule also switches off its imports.
        let is_importer = |other: &&Rule| rule.importers.iter().any(|origin| origin.source == other.origin.source);
        switches.extend(self.stack.rules.iter().filter(is_importer).map(|other| Target::Rule(other.id.clone())));
        if rule.when() == When::Always {
            let switch = if rule.agents == Agents::Subagents { Switch::Subagent } else { Switch::Start };
            switches.push(Target::Part(switch));
        }
        // With `touch` off, a write would still have left an entry for the rule, but a read leaves no trace.
        if rule.when() == When::Paths && self.touched_under(rule).is_some() {
            switches.push(Target::Part(Switch::Touch));
        }
        switches.iter().find_map(|switch| self.by_switch(switch))
    }

    /// Explains the miss of a rule whose file the session cannot have seen.
    fn by_absence(&self, rule: &Rule) -> Option<Miss> {
        let Ok(about) = fs::metadata(self.file_of(rule)) else {
            let checkout = self.user.abbreviate(&self.past.root);
            return Some(Miss::new(Reason::NotInCheckout, format!("it ran in {checkout}, which lacks that file")));
        };
        if ledger::millis(about.created().ok()?) < self.past.updated_at {
            return None;
        }
        let mut miss = Miss::new(Reason::WrittenLater, "its file was written after the session");
        if rule.when() == When::Paths && self.touched_under(rule).is_none() {
            let globs = quoted(rule.scope.paths());
            miss.notes.push(format!(
                "Git or an editor may just have recreated that file. If so, no file under {globs} was touched."
            ));
        }
        Some(miss)
    }

    /// Returns the rule's file in the session's checkout, which may be a different worktree from this one.
    fn file_of(&self, rule: &Rule) -> PathBuf {
        match &rule.origin.path {
            Some(path) if self.past.root.is_dir() => path.under(&self.past.root),
            _ => rule.origin.file.clone(),
        }
    }

    fn by_rule(&self, rule: &Rule) -> Miss {
        if let Some(miss) = self.by_status(rule).or_else(|| self.by_audience(rule)) {
            return miss;
        }
        if rule.text.is_empty() {
            return Miss::new(Reason::NoText, "it has no text");
        }
        match rule.mode {
            Mode::OnDemand => Miss::new(
                Reason::OnDemand,
                "it is on demand, so it is only offered: the model reads it if it wants to, and no receipt shows that",
            ),
            Mode::Manual => Miss::new(Reason::OnDemand, "it is manual, so it comes only when a person asks for it"),
            Mode::Command => {
                Miss::new(Reason::NotRun, format!("none of its commands was run: {}", quoted(&rule.commands)))
            }
            Mode::Automatic => self.by_scope(rule),
        }
    }

    fn by_status(&self, rule: &Rule) -> Option<Miss> {
        match &rule.status {
            Status::Active => None,
            // This ledger records switches and did not name this one, so the rule was switched off after the session.
            Status::Off if self.past.records_switches() => None,
            Status::Off => Some(Miss::new(Reason::SwitchedOff, "it is switched off")),
            Status::Duplicate(of) if self.has_arrived(of) => {
                Some(Miss::new(Reason::SameText, format!("it is another name for `{of}`, which arrived")))
            }
            status => {
                let mut message = format!("it is not active: its status is {}", status.name());
                if let Some(other) = status.by() {
                    message += &format!("; see `{other}`");
                }
                Some(Miss::new(Reason::NotInForce, message))
            }
        }
    }

    fn by_audience(&self, rule: &Rule) -> Option<Miss> {
        let host = &self.timeline.host;
        if !rule.is_for_host(host) {
            let hosts = quoted(rule.hosts.iter().flatten());
            return Some(Miss::new(
                Reason::OtherHost,
                format!("it is for {hosts}, and this session's host is `{host}`"),
            ));
        }
        let had_subagents = self.timeline.contexts.iter().any(|conversation| conversation.context != MAIN);
        if rule.agents == Agents::Subagents && !had_subagents {
            return Some(Miss::new(Reason::OtherAgent, "it is for subagents, and none ran"));
        }
        let native = hosts::named(host).ok()?.native(Place::new(&self.stack.project, self.user));
        let why = delivery::why_withheld(&*native, rule, None)?;
        Some(Miss::new(Reason::Withheld, format!("the host is told not to load it: {why}")))
    }

    fn by_scope(&self, rule: &Rule) -> Miss {
        if rule.when() == When::Always {
            return self
                .unexplained(rule, "it is an always-on rule now, but it did not apply during the session".to_owned());
        }
        let refusals = self.timeline.events().filter(|event| event.kind == What::Refusal);
        if let Some(path) = refusals.flat_map(|event| &event.paths).find(|path| rule.scope.governs(path, false)) {
            return Miss::new(
                Reason::Refused,
                format!("the call that touched `{path}` was refused, so no rule was sent for it"),
            );
        }
        if let Some(path) = self.touched_under(rule) {
            return match rule.agents {
                Agents::Both => {
                    self.unexplained(rule, format!("`{path}` was touched, but the rule did not cover it at the time"))
                }
                _ => Miss::new(Reason::OtherAgent, format!("`{path}` was touched by an agent that it is not for")),
            };
        }
        let globs = rule.scope.paths();
        if globs.is_empty() {
            return Miss::new(Reason::NotTouched, "it has no valid glob; `inforce check` says why");
        }
        let mut message = format!("no file under its globs was touched: {}", quoted(globs));
        if !rule.commands.is_empty() {
            message += &format!("; and none of its commands was run: {}", quoted(&rule.commands));
        }
        Miss::new(Reason::NotTouched, message)
    }

    /// Explains the miss of a rule that would have arrived if it had been as it is now.
    fn unexplained(&self, rule: &Rule, message: String) -> Miss {
        if self.has_changed_since(rule) {
            return Miss::new(Reason::WrittenLater, "its current version was written after the session");
        }
        Miss::new(Reason::Unknown, message)
    }

    /// Returns a path in the rule's scope that the session is known to have touched. The ledger names only the first
    /// files that were touched, and those of findings.
    fn touched_under(&self, rule: &Rule) -> Option<&RepoPath> {
        let of_findings = self.timeline.events().filter_map(|event| event.finding.as_ref()?.path.as_ref());
        self.timeline.touched.iter().chain(of_findings).find(|path| rule.scope.governs(path, false))
    }

    fn has_changed_since(&self, rule: &Rule) -> bool {
        let modified = fs::metadata(self.file_of(rule)).and_then(|about| about.modified());
        modified.is_ok_and(|time| ledger::millis(time) >= self.past.updated_at)
    }

    fn doubts(&self, rule: &Rule, reason: Reason) -> Vec<String> {
        let mut notes = Vec::new();
        if self.has_changed_since(rule) && reason != Reason::WrittenLater {
            notes.push("Its file was changed after the session, so the rule may have been different then.".to_owned());
        }
        if rule.when() == When::Paths && self.timeline.switched_off.contains(Switch::Touch.name()) {
            notes.push("`touch` was switched off, so a file under it may have been read.".to_owned());
        }
        if !self.past.records_switches() && !self.off.is_empty() {
            notes.push(format!(
                "This session did not record which switches were off. These are off now: {}.",
                quoted(self.off)
            ));
        }
        notes
    }
}

/// Returns the id that `name` most likely means. `name` may be a misspelling of the id, or just its file name.
fn nearest<'a>(name: &str, ids: &[&'a str]) -> Option<&'a str> {
    if let Some(id) = text::nearest(name, ids.iter().copied()) {
        return Some(id);
    }
    let near = text::nearest(bare_name(name), ids.iter().map(|id| bare_name(id)))?;
    ids.iter().copied().find(|id| bare_name(id) == near)
}

/// Returns an id without its folders and its extensions.
fn bare_name(id: &str) -> &str {
    let name = id.rsplit('/').next().unwrap_or(id).trim_start_matches('.');
    name.split('.').next().unwrap_or(name)
}

fn sections_of(text: &str) -> HashSet<Digest> {
    let outline = Outline::new(text);
    (0..outline.sections.len()).map(|section| outline.digest(section)).collect()
}

fn quoted(names: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let names: Vec<String> = names.into_iter().map(|name| format!("`{}`", name.as_ref())).collect();
    names.join(", ")
}
