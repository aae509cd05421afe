//! This module tracks edits of rules. It finds the paragraphs that are new to a context, and those that no longer
//! apply.

use std::collections::HashMap;

use crate::base::Digest;
use crate::delivery::candidate::Candidate;
use crate::delivery::decider::Decider;
use crate::delivery::moment::Moment;
use crate::delivery::render;
use crate::delivery::state::entry::{BlockState, By, Entry};
use crate::delivery::state::record::Record;
use crate::delivery::switch::Switch;
use crate::rules::sections::{Block, Outline};
use crate::rules::{Code, Fault, Key, Rule};
use crate::stack::Stack;

/// Adds notes about the rules that are gone or have a new scope, and returns the rules whose text has changed.
pub fn find_edits<'a>(decider: &mut Decider<'a>) -> Vec<&'a Candidate<'a>> {
    if decider.context().entries.is_empty() {
        return Vec::new();
    }
    let follows_edits = decider.inputs.is_on(Switch::Edit);
    let current: HashMap<&Key, &Candidate<'_>> =
        decider.candidates.iter().map(|candidate| (&candidate.key, candidate)).collect();
    let mut edited = Vec::new();
    let mut rescoped = Vec::new();
    let mut gone = Vec::new();
    let mut forgotten = Vec::new();
    for entry in decider.context().entries.values().filter(|entry| entry.layer.is_some()) {
        let Some(candidate) = current.get(&entry.key) else {
            match decider.inputs.checkouts().find(|checkout| checkout.as_other() == entry.checkout) {
                Some(checkout) if !entry.is_offered => {
                    if follows_edits && !is_in_doubt(entry, checkout.stack) {
                        gone.push(entry.clone());
                    }
                }
                // Either there is no text to withdraw, or the checkout that the rule applied to is gone.
                _ => forgotten.push(entry.key.clone()),
            }
            continue;
        };
        let follows_edits = decider.inputs.is_on_for(Switch::Edit, candidate.rule);
        let has_new_text = entry.wording != Digest::of(&candidate.rule.text);
        if entry.is_offered {
            // The context has none of this rule's text, so a changed rule is simply considered again.
            if has_new_text || !entry.has_scope_of(candidate.rule) {
                forgotten.push(entry.key.clone());
            }
            continue;
        }
        // Text that is still pending is sent in its current wording, even if edits are switched off.
        let is_incomplete = entry.is_cut || !entry.pending.is_empty();
        let is_edited = has_new_text && (follows_edits || is_incomplete);
        if is_edited {
            edited.push(*candidate);
        }
        if (is_edited || follows_edits) && !entry.has_scope_of(candidate.rule) {
            rescoped.push((entry.clone(), candidate.rule));
        }
    }

    for key in forgotten {
        decider.record(Record::Dropped(key));
    }
    for (entry, rule) in rescoped {
        let new = Entry::new(rule, entry.by, entry.moment);
        decider.record(Record::Entered(Entry { folder: new.folder, globs: new.globs, ..entry }));
        decider.record(Record::Noted(vec![render::rescoped(rule)]));
    }
    for entry in gone {
        decider.record(Record::Dropped(entry.key.clone()));
        withdraw_rule(decider, &entry);
    }
    edited
}

/// Checks whether a missing rule may only be unreadable at the moment, for example halfway through a save. Such a rule
/// is not withdrawn.
fn is_in_doubt(entry: &Entry, stack: &Stack) -> bool {
    if !stack.project.root.is_dir() {
        return true;
    }
    let may_hide_it = |fault: &Fault| {
        let hides_many =
            matches!(fault.code, Code::LibraryMissing | Code::NotAllowed | Code::SparseCheckout | Code::TooManyRules);
        let is_in_its_file = |name: &str| fault.file == name || fault.file.ends_with(&format!("/{name}.md"));
        hides_many || entry.key.names().any(is_in_its_file)
    };
    let mut errors = stack.faults.iter().filter(|fault| fault.is_error() && !fault.code.is_about_import());
    stack.failure.is_some() || errors.any(may_hide_it)
}

/// Moves what `old` had of the rule to `entry`, and returns the blocks that are new.
pub fn carry_over(
    decider: &mut Decider<'_>,
    old: &Entry,
    entry: &mut Entry,
    rule: &Rule,
    outline: &Outline<'_>,
) -> Vec<usize> {
    entry.at_start = old.at_start;
    entry.cost = old.cost;
    entry.host_may_repeat = old.host_may_repeat;
    entry.path.clone_from(&old.path);
    if old.by == By::Host && old.moment == Moment::Touch && !old.is_copy && decider.inputs.native.reports_edits(rule) {
        entry.by = old.by;
        entry.moment = old.moment;
        return Vec::new();
    }

    let old_text = wording(decider, old.wording).unwrap_or_default();
    let old_outline = Outline::new(&old_text);
    // A paragraph under another heading may mean something else, so it counts as new.
    // A text that the host cut may have lost its headings, so there the words alone count.
    let identity = |outline: &Outline<'_>, at: usize| {
        let block = &outline.blocks[at];
        let heading = if old.is_cut { "" } else { outline.title(block.section) };
        (Digest::of_words(block.text), heading.to_owned())
    };
    let before: HashMap<_, _> =
        (0..old_outline.blocks.len()).map(|at| (identity(&old_outline, at), old.state_of(at))).collect();
    let mut new = Vec::new();
    for at in 0..outline.blocks.len() {
        match before.get(&identity(outline, at)) {
            Some(BlockState::There) => {}
            Some(BlockState::Pending) => entry.pending.push(at),
            Some(BlockState::Over) => entry.over.push(at),
            None => new.push(at),
        }
    }

    let was_seen = before.values().any(|state| *state == BlockState::There);
    entry.moment = if was_seen && !old.is_cut { Moment::Edit } else { old.moment };
    if old.is_copy {
        // The copy may come only after the write, so the current text is sent whole.
        new = (0..outline.blocks.len()).collect();
    }
    if !old.is_cut {
        let (gone, _) = sort_out(decider, old, &old_outline);
        withdraw_paragraphs(decider, old, &gone);
        let freed: usize = gone.iter().map(|block| block.text.chars().count()).sum();
        entry.cost = entry.cost.saturating_sub(freed);
    }
    new
}

/// Looks up a text that the ledger refers to, or that this event is about to store.
fn wording(decider: &Decider<'_>, digest: Digest) -> Option<String> {
    let unstored = || decider.out.texts.iter().find(|text| Digest::of(text) == digest).cloned();
    (decider.inputs.wordings)(digest).or_else(unstored)
}

fn withdraw_rule(decider: &mut Decider<'_>, old: &Entry) {
    let all_of_it = Record::Noted(vec![render::withdrawn(&old.id, None)]);
    let Some(text) = (decider.inputs.wordings)(old.wording) else { return decider.record(all_of_it) };
    let outline = Outline::new(&text);
    let (gone, staying) = sort_out(decider, old, &outline);
    if staying.is_empty() && !gone.is_empty() {
        decider.record(all_of_it);
    } else {
        withdraw_paragraphs(decider, old, &gone);
    }
}

fn withdraw_paragraphs(decider: &mut Decider<'_>, old: &Entry, gone: &[&Block<'_>]) {
    let paragraphs = gone.iter().filter(|block| !block.is_heading);
    let lines: Vec<String> = paragraphs.map(|block| render::withdrawn(&old.id, Some(block.text))).collect();
    if !lines.is_empty() {
        decider.record(Record::Noted(lines));
    }
}

/// Splits the blocks that the context has of an old wording into two lists: those that are gone, and those that some
/// rule in force still contains for the same paths.
fn sort_out<'o>(
    decider: &Decider<'_>,
    old: &Entry,
    outline: &'o Outline<'o>,
) -> (Vec<&'o Block<'o>>, Vec<&'o Block<'o>>) {
    let mut gone = Vec::new();
    let mut staying = Vec::new();
    for (at, block) in outline.blocks.iter().enumerate() {
        if old.state_of(at) != BlockState::There || block.says_nothing() {
            continue;
        }
        let covers_old =
            |holder: &&Candidate<'_>| holder.key == old.key || decider.entry(holder, old.by, old.moment).covers(old);
        if decider.holders_of(block).iter().any(covers_old) {
            staying.push(block);
        } else {
            gone.push(block);
        }
    }
    (gone, staying)
}
