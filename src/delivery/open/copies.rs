//! This module handles rules that a host loads from a copy that `inforce export` wrote.
//!
//! The rule is recorded as loaded by the host, in the copy's wording. A current copy is therefore not sent again, and a
//! stale one is corrected in the same way as an edit.

use std::collections::HashMap;

use crate::base::{Digest, meaning};
use crate::delivery::candidate::Candidate;
use crate::delivery::decider::Decider;
use crate::delivery::host::native::Loaded;
use crate::delivery::moment::Moment;
use crate::delivery::state::entry::{By, Entry, sections_of};
use crate::effects::Touch;
use crate::rules::sections::Outline;
use crate::rules::{Key, Rule, copy};
use crate::stack::copies::Copy;
use crate::stack::{Stack, relink};

/// Returns the entries for the copies in the host's start files.
pub fn at_start(decider: &mut Decider<'_>, files: &[Loaded], moment: Moment) -> Vec<Entry> {
    let stack = decider.inputs.home.stack;
    let mut entries: Vec<Entry> = Vec::new();
    for copy in &stack.copies {
        let Some(loaded) = files.iter().find(|loaded| loaded.file == copy.rule.origin.file) else { continue };
        let there = part_in(loaded, &copy.rule.text);
        let is_cut = there != copy.rule.text;
        let source = decider.candidates.iter().find(|candidate| candidate.key == copy.of);
        let entry = match source {
            _ if there.is_empty() => continue,
            Some(candidate) if !names_its_commands(copy, candidate) => continue,
            Some(candidate) => {
                let wording = in_words_of(candidate.rule, &there, copy, stack);
                Entry { is_cut, ..decider.arrived(candidate, &wording, By::Host, moment) }
            }
            None => without_source(decider, copy, there, moment),
        };
        // If a rule has two copies, keep the entry of the stale one, because that one has to be corrected.
        let is_current = source.is_some_and(|candidate| wording_of(copy, candidate.rule, stack) == candidate.rule.text);
        if !is_current || entries.iter().all(|other| other.key != entry.key) {
            entries.retain(|other| other.key != entry.key);
            entries.push(entry);
        }
    }
    entries
}

/// Checks whether a copy's label names all of the rule's commands. The catalogue tells the model a rule's current
/// paths, but only a label tells it the commands.
fn names_its_commands(copy: &Copy, candidate: &Candidate<'_>) -> bool {
    candidate.is_always_on
        || candidate.rule.commands.iter().all(|command| copy.label.contains(command.trim_start_matches('!')))
}

/// Returns a copy's text, using the rule's own words wherever the two mean the same.
fn wording_of(copy: &Copy, rule: &Rule, stack: &Stack) -> String {
    in_words_of(rule, &copy.rule.text, copy, stack)
}

/// Converts copied text back to the rule's own words. A copy has different links than its rule, and a formatter may
/// have changed it. Neither makes it stale.
fn in_words_of(rule: &Rule, copied: &str, copy: &Copy, stack: &Stack) -> String {
    if copied == rule.text {
        return rule.text.clone();
    }
    let relinked = relink::text_for(stack, rule, &copy.rule.origin.file);
    if meaning::of(copied) == meaning::of(&relinked) {
        return rule.text.clone();
    }
    let (own, relinked) = (Outline::new(&rule.text).blocks, Outline::new(&relinked).blocks);
    if own.len() != relinked.len() {
        return copied.to_owned();
    }
    let own_words: HashMap<String, &str> =
        relinked.iter().zip(&own).map(|(relinked, own)| (meaning::of(relinked.text), own.text)).collect();
    let mut wording = String::new();
    for block in Outline::new(copied).blocks {
        let words = own_words.get(&meaning::of(block.text)).unwrap_or(&block.text);
        let blank_lines = &block.text[block.text.trim_end().len()..];
        wording.extend([words.trim_end(), blank_lines]);
    }
    wording
}

/// Returns the blocks of a text that reached the model intact. The host may have cut or garbled the file.
pub fn part_in(loaded: &Loaded, text: &str) -> String {
    if copy::holds(&loaded.text, text) {
        return text.to_owned();
    }
    let blocks = Outline::new(text).blocks.into_iter().map(|block| block.text);
    blocks.filter(|block| copy::holds(&loaded.text, block.trim())).collect()
}

/// Returns the entry for a copy whose rule is no longer in force. It is withdrawn in the same way as a deleted rule.
fn without_source(decider: &mut Decider<'_>, copy: &Copy, text: String, moment: Moment) -> Entry {
    let stack = decider.inputs.home.stack;
    let mut entry = Entry::new(&copy.rule, By::Host, moment);
    entry.key = copy.of.clone();
    entry.id = copy.of.id.clone();
    entry.wording = Digest::of(&text);
    entry.sections = sections_of(&text);
    // The rule may well be in force: in a library that we cannot read here, in a folder that we have
    // not read yet, or for other agents.
    let may_be_unread = copy.of.within.is_some() || stack.libraries.iter().any(|library| library.folder.is_none());
    if may_be_unread || stack.rules.iter().any(|rule| rule.is_active() && rule.key() == copy.of) {
        entry.layer = None;
        // Once the rule is read, only the sections that the copy has must count as there.
        entry.key = Key::new(&copy.of.to_string(), Some("copy"));
    }
    decider.out.texts.push(text);
    entry
}

/// Returns the wording of the copy of a rule that the host loads for this touch, if it loads one. A stale copy takes
/// priority over a current one.
pub fn on_touch(decider: &Decider<'_>, candidate: &Candidate<'_>, touch: &Touch) -> Option<String> {
    let inputs = decider.inputs;
    let stack = inputs.home.stack;
    let copies = stack.copies.iter().filter(|copy| copy.of == candidate.key);
    let loaded = copies.filter(|copy| inputs.native.on_touch(&copy.rule, touch) && !decider.is_withheld(&copy.rule));
    loaded.map(|copy| wording_of(copy, candidate.rule, stack)).min_by_key(|wording| *wording == candidate.rule.text)
}
