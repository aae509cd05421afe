//! This module builds the catalogue, which tells the model what it has not been sent: on-demand rules, skills, the
//! decisions that govern paths, and rules that could not be read.

use super::candidate::Candidate;
use super::decider::Decider;
use super::inputs::{Checkout, Relation};
use super::render;
use super::state::record::Record;
use super::switch::Switch;
use crate::base::Error;
use crate::rules::{Code, Fault, Key, Mode, Rule, Status, When};

/// Beyond this many characters, lines have no descriptions. Beyond twice as many, the list is cut off.
const MAX_CATALOGUE: usize = 10_000;
/// A shorter description would not tell a model when to use the skill.
const MIN_DESCRIPTION: usize = 80;
const MAX_FAULTS: usize = 10;

/// Adds the catalogue to a context that has just opened.
pub fn note_at_start(decider: &mut Decider<'_>) {
    let inputs = decider.inputs;
    let is_near =
        |rule: &Rule| inputs.home.stack.project.start.is_in(&rule.scope.folder) && inputs.wants_at_start(rule);
    let mut decisions = Vec::new();
    for candidate in decider.candidates {
        let rule = candidate.rule;
        let is_decision = rule.origin.format.has_ids && rule.when() == When::Paths && !candidate.is_always_on;
        if is_decision && is_near(rule) && !decider.is_withheld(rule) {
            decisions.push(rule);
        }
    }
    let on_demand: Vec<&Rule> =
        inputs.home.stack.rules.iter().filter(|rule| is_near(rule) && is_ours_to_list(decider, rule)).collect();
    // An exported copy may already have delivered a short rule's text.
    let decision =
        |rule: &Rule, in_full: bool| render::decision(rule, in_full && !decider.context().knows(&rule.key()));
    decider.note_once([fit(&decisions, decision), fit(&on_demand, render::on_demand)].concat());
    decider.note_once(missing_descriptions(decider));
}

/// Describes the skills that the host lists by name alone, because its list is full. They share the room equally.
fn missing_descriptions(decider: &Decider<'_>) -> Vec<String> {
    let inputs = decider.inputs;
    let stack = inputs.home.stack;
    let is_offered_here = |rule: &&Rule| {
        rule.origin.format.is_skill() && rule.mode == Mode::OnDemand && stack.project.start.is_in(&rule.scope.folder)
    };
    let listed: Vec<&Rule> = stack
        .rules
        .iter()
        .filter(is_offered_here)
        .filter(|rule| inputs.wants_at_start(rule) && inputs.native.lists(rule))
        .collect();
    if listed.is_empty() {
        return Vec::new();
    }
    let undescribed = inputs.native.undescribed(&listed);
    let by_name = |name: &String| listed.iter().copied().find(|skill| skill.skill_name() == Some(name));
    let mut skills: Vec<&Rule> = undescribed.iter().filter_map(by_name).collect();
    skills
        .retain(|skill| skill.description.is_some() && inputs.is_for_this_agent(skill) && !decider.is_withheld(skill));
    let share = (MAX_CATALOGUE / skills.len().max(1)).clamp(MIN_DESCRIPTION, 300);
    fit(&skills, |skill, _| render::skill_description(skill, share))
}

/// Lists a subfolder's on-demand rules once that folder is touched.
pub fn note_nested(decider: &mut Decider<'_>) {
    let inputs = decider.inputs;
    if !inputs.is_on(Switch::Touch) {
        return;
    }
    let is_nested = |rule: &Rule| !inputs.home.stack.project.start.is_in(&rule.scope.folder);
    let is_touched = |rule: &Rule| inputs.home.touches.iter().any(|touch| touch.path.is_in(&rule.scope.folder));
    let rules = inputs.home.stack.rules.iter().filter(|rule| rule.mode == Mode::OnDemand);
    let due: Vec<&Rule> =
        rules.filter(|rule| is_nested(rule) && is_touched(rule) && is_ours_to_list(decider, rule)).collect();
    decider.note_once(fit(&due, render::on_demand));
}

/// Checks whether a rule is on demand and the host does not list it by itself.
fn is_ours_to_list(decider: &Decider<'_>, rule: &Rule) -> bool {
    let inputs = decider.inputs;
    let is_on_demand = rule.mode == Mode::OnDemand && rule.is_active() && rule.importers.is_empty();
    if !is_on_demand || !inputs.is_for_this_agent(rule) || inputs.native.lists(rule) {
        return false;
    }
    let is_copy = |other: &&Rule| matches!(&other.status, Status::Duplicate(of) if *of == rule.id);
    if rule.origin.format.is_skill()
        && inputs.home.stack.rules.iter().filter(is_copy).any(|copy| inputs.native.lists(copy))
    {
        return false;
    }
    !decider.is_withheld(rule)
}

/// Tells the model which rules could not be loaded. It can pass that on to the user, who may never look at a terminal.
pub fn note_faults(decider: &mut Decider<'_>) {
    let inputs = decider.inputs;
    if !inputs.is_on(Switch::All) {
        return;
    }
    let losses: Vec<Loss> = inputs.checkouts().flat_map(losses_in).take(MAX_FAULTS).collect();
    if losses.is_empty() || inputs.is_subagent() || inputs.native.withholds_project() {
        return;
    }
    for loss in losses {
        let line = render::fault(&loss.error, loss.are_out_of_date);
        if !decider.context().notes.contains(&line) {
            decider.out.notice.get_or_insert_with(|| render::notices::fault(&loss.error));
            decider.record(Record::Noted(vec![line]));
        }
    }
}

/// A `Loss` explains why some rules are not in force as their authors intended.
struct Loss {
    error: Error,
    /// An older copy of the rules is in force.
    are_out_of_date: bool,
}

fn losses_in(checkout: &Checkout<'_>) -> Vec<Loss> {
    let stack = checkout.stack;
    let mut losses: Vec<Loss> =
        stack.failure.iter().map(|error| Loss { error: error.clone(), are_out_of_date: false }).collect();
    for fault in stack.faults.iter().filter(|fault| loses_rules(fault)) {
        losses.push(Loss { error: fault.to_error(), are_out_of_date: fault.code == Code::LibraryBehind });
    }
    if checkout.relation != Relation::Home {
        for file in losses.iter_mut().filter_map(|loss| loss.error.file.as_mut()) {
            *file = stack.project.root.join(&file).display().to_string();
        }
    }
    losses
}

fn loses_rules(fault: &Fault) -> bool {
    let is_of_that_kind = fault.code.is_about_library()
        || matches!(
            fault.code,
            Code::FrontmatterUnclosed
                | Code::FrontmatterUnreadable
                | Code::NotAllowed
                | Code::SparseCheckout
                | Code::MergeConflict
                | Code::FileUnreadable
                | Code::TooManyRules
        );
    fault.is_error() && is_of_that_kind
}

/// Returns a line for each rule, in as much detail as there is room for.
pub fn fit(rules: &[&Rule], line_for: impl Fn(&Rule, bool) -> String) -> Vec<String> {
    let mut size = 0;
    let mut lines = Vec::new();
    for rule in rules {
        if size > 2 * MAX_CATALOGUE {
            lines.push(render::more(rules.len() - lines.len()));
            break;
        }
        let line = line_for(rule, size < MAX_CATALOGUE);
        size += line.chars().count();
        lines.push(line);
    }
    lines
}

/// Returns the key that stands for the catalogue among the rules that the model has not seen yet.
pub fn catalogue_key() -> Key {
    Key::new("catalogue", Some("notes"))
}

/// Checks whether the model has read a catalogue line with this rule's current scope and all of its text.
pub fn has_been_read(decider: &Decider<'_>, candidate: &Candidate<'_>) -> bool {
    let context = decider.context();
    if candidate.checkout.relation != Relation::Home || !render::is_quoted_in_full(candidate.rule) {
        return false;
    }
    if context.unseen.contains(&catalogue_key()) {
        return false;
    }
    // A request channel sends all of the notes with each request.
    let is_in_each_request = decider.inputs.capabilities.has_request_channel && context.standing_text.is_some();
    let sent = if is_in_each_request { &context.notes[..] } else { &context.notes[..context.told] };
    sent.contains(&render::decision(candidate.rule, true))
}
