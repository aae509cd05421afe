//! This module creates entries for the files that a host loads by itself at the start of a context.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::copies;
use crate::base::{Digest, text};
use crate::delivery::candidate::Candidate;
use crate::delivery::decider::Decider;
use crate::delivery::host::event::EventKind;
use crate::delivery::host::native::Loaded;
use crate::delivery::moment::{Cause, Moment};
use crate::delivery::state::context::Context;
use crate::delivery::state::entry::{By, Entry, sections_of};
use crate::delivery::state::given::Reach;
use crate::delivery::state::record::Record;
use crate::delivery::state::typed;
use crate::repo::RepoPath;
use crate::rules::{Key, Rule, copy, frontmatter};

/// Checks whether this agent gets the start files. `agent` is a subagent's type.
pub fn reach(decider: &Decider<'_>, agent: Option<&str>) -> bool {
    !decider.inputs.is_subagent() || decider.inputs.native.reaches_subagent(agent)
}

/// Returns the start files of a context that begins for this cause.
pub fn after(decider: &mut Decider<'_>, cause: Cause, agent: Option<&str>) -> Vec<Entry> {
    if !reach(decider, agent) {
        return Vec::new();
    }
    match reused_from(decider, cause) {
        Some(context) => context.start_files.clone(),
        None => read(decider),
    }
}

/// Returns the context whose start files the host reuses instead of reading them from disk.
fn reused_from<'d>(decider: &'d Decider<'_>, cause: Cause) -> Option<&'d Context> {
    let inputs = decider.inputs;
    let capabilities = inputs.capabilities;
    let old = decider.context();
    let (source, rereads) = match cause {
        Cause::Compaction if old.is_open => {
            // Until the host says that it has compacted, it has read nothing again.
            let has_compacted = inputs.event.kind != EventKind::Compacting;
            (old, capabilities.rereads_after_compaction && has_compacted && !inputs.is_subagent())
        }
        Cause::Resume if old.is_open => (old, capabilities.rereads_on_resume),
        Cause::Rewind => (old, false),
        _ => (inputs.parent.filter(|parent| parent.is_open)?, capabilities.rereads_for_subagent),
    };
    if rereads { None } else { Some(source) }
}

/// Reads the start files again, for a host that reads them for each request.
pub fn read_again(decider: &mut Decider<'_>) {
    if !reach(decider, decider.context().agent.as_deref()) {
        return;
    }
    for old in decider.context().start_files.clone() {
        decider.record(Record::Dropped(old.key));
    }
    for entry in read(decider) {
        decider.record(Record::Entered(entry));
    }
}

fn read(decider: &mut Decider<'_>) -> Vec<Entry> {
    let inputs = decider.inputs;
    let root = &inputs.home.stack.project.root;
    let moment = decider.context().moment;
    let mut by_file: HashMap<PathBuf, Vec<&Candidate<'_>>> = HashMap::new();
    for candidate in decider.candidates {
        by_file.entry(file_in_checkout(candidate.rule, root)).or_default().push(candidate);
    }

    let mut entries = Vec::new();
    let files = inputs.native.at_start();
    for loaded in &files {
        match by_file.remove(&loaded.file) {
            Some(candidates) => {
                entries.extend(candidates.iter().map(|candidate| as_loaded(decider, candidate, loaded, moment)))
            }
            None => entries.push(as_unknown_file(loaded, root, moment)),
        }
    }
    let copied = copies::at_start(decider, &files, moment);
    entries.extend(copied);
    if let Some(given) = inputs.given
        && given.reach == Reach::StartFiles
    {
        entries.retain(|entry| !given.entries.iter().any(|given| given.key == entry.key));
        entries.extend_from_slice(&given.entries);
    }
    entries
}

/// Returns the file in the checkout that corresponds to a rule. In a review, the rule comes from the base's copy, but
/// the host loads the checkout's file.
fn file_in_checkout(rule: &Rule, root: &Path) -> PathBuf {
    match &rule.origin.path {
        Some(path) if !rule.origin.file.starts_with(root) => path.under(root),
        _ => rule.origin.file.clone(),
    }
}

/// Returns the entry for a rule that the host loaded. If the host cut or garbled the file, the wording is the part that
/// arrived intact. The rest is then sent in the same way as an edit's new paragraphs.
fn as_loaded(decider: &mut Decider<'_>, candidate: &Candidate<'_>, loaded: &Loaded, moment: Moment) -> Entry {
    let there = copies::part_in(loaded, &candidate.rule.text);
    Entry { is_cut: there != candidate.rule.text, ..decider.arrived(candidate, &there, By::Host, moment) }
}

/// Returns the entry for a file that is not one of our rules. The entry only keeps us from repeating its sections.
fn as_unknown_file(loaded: &Loaded, root: &Path, moment: Moment) -> Entry {
    let body = frontmatter::split(&loaded.text).map_or(loaded.text.as_str(), |split| split.body);
    // Exported text has entries of its own.
    let block = copy::find(body).ok().flatten();
    let body = &block.map_or_else(|| body.to_owned(), |block| block.rest(body));
    let name = match RepoPath::within(root, &loaded.file) {
        Some(path) => path.to_string(),
        None => loaded.file.display().to_string(),
    };
    let stand_in = typed::in_session(text::one_line(&name), "", body);
    Entry {
        key: Key::new(&name, Some("host")),
        layer: None,
        sections: sections_of(body),
        ..Entry::new(&stand_in, By::Host, moment)
    }
}

/// Records an edited start file as present if the request shows that the host has read it again.
pub fn credit_the_opening(decider: &mut Decider<'_>) {
    let Some(opening) = &decider.inputs.event.opening else { return };
    for candidate in decider.candidates {
        let rule = candidate.rule;
        let Some(old) = decider.context().start_files.iter().find(|file| file.key == candidate.key) else { continue };
        if old.wording == Digest::of(&rule.text) || !copy::holds(opening, &rule.text) {
            continue;
        }
        let Some(old_text) = (decider.inputs.wordings)(old.wording) else { continue };
        // If the edit only removed a paragraph, the old text holds the new one too, and proves nothing.
        let shows_the_old_text = copy::holds(opening, &old_text) && !rule.text.contains(&old_text);
        if !shows_the_old_text {
            let entry = decider.arrived(candidate, &rule.text, By::Host, decider.context().moment);
            decider.record(Record::Entered(entry));
        }
    }
}
