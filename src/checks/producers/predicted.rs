//! This module predicts what a call will do, as far as its arguments show.

use std::collections::{BTreeMap, BTreeSet};

use super::edits;
use crate::checks::activity::{Activity, Call, Change, Moment, OtherCall};
use crate::checks::engine::Engine;
use crate::effects::{self, Command, Edit, Effects, Evidence, Reach, Touch, Write};
use crate::repo::{Project, RepoPath};
use crate::stack::wildcard::MAX_PATHS;

/// Tools fill these folders.
const TOOL_FOLDERS: [&str; 8] = ["node_modules", "target", "dist", "build", ".venv", "venv", ".next", ".tox"];
/// The effect of these git commands on the index and the branch depends on their arguments.
const STAGING: [&str; 16] = [
    "add",
    "rm",
    "mv",
    "restore",
    "reset",
    "checkout",
    "switch",
    "stash",
    "commit",
    "merge",
    "cherry-pick",
    "revert",
    "apply",
    "am",
    "update-index",
    "init",
];

pub fn predicted(engine: &Engine<'_>, call: &effects::Call, effects: &Effects, can_ask: bool) -> Activity {
    let mut changes = Vec::new();
    if engine.watches_files() {
        changes = edits::changes(engine, &effects.edits);
        let edited: BTreeSet<RepoPath> = changes.iter().map(|change| change.path.clone()).collect();
        changes.extend(written_files(engine, effects).into_iter().filter(|change| !edited.contains(&change.path)));
        settle(&mut changes, effects);
    }
    Activity { call: call_of(call, effects), ..Activity::new(Moment::BeforeCall { can_ask }, changes) }
}

/// Adds the earlier calls of the same answer that have yet to run. If one switches branches, the call runs on the new one.
pub fn add_waiting_calls(activity: &mut Activity, waiting: Vec<OtherCall>) {
    let checkout_of = |command: &Command| Some(Project::containing(command.folder.as_ref()?)?.root);
    let earlier = waiting.iter().flat_map(|other| &other.call.commands);
    for switch in earlier.rev().filter(|command| command.switches_to.is_some()) {
        let checkout = checkout_of(switch);
        for command in &mut activity.call.commands {
            if command.branch.is_none() && checkout_of(command) == checkout {
                command.branch.clone_from(&switch.switches_to);
            }
        }
    }
    activity.others = waiting;
}

/// Marks the files that the call leaves removed, and forgets each new text of which the arguments show only a part.
fn settle(changes: &mut [Change], effects: &Effects) {
    let mut last_writes: BTreeMap<&RepoPath, Write> = BTreeMap::new();
    let mut in_doubt: BTreeSet<&RepoPath> = BTreeSet::new();
    for (path, write) in &effects.writes {
        last_writes.insert(path, *write);
        if *write != Write::Shown {
            in_doubt.insert(path);
        }
    }
    // In a shell line, this sign stands for what only the running shell knows, such as a variable's value.
    let has_a_gap = |edit: &Edit| matches!(edit, Edit::Whole(text) | Edit::Append(text) if text.contains('…'));
    if !effects.commands.is_empty() {
        in_doubt.extend(effects.edits.iter().filter(|(_, edit)| has_a_gap(edit)).map(|(path, _)| path));
    }
    // A script on the same line may write the file too, as one that adds licence headers does.
    let has_a_script =
        effects.commands.iter().any(|command| command.reach >= Reach::GitBrings && !command.leaves_source_alone());
    for change in changes {
        change.is_removal = last_writes.get(&change.path) == Some(&Write::Removal);
        if has_a_script || in_doubt.contains(&change.path) {
            change.text_after = None;
        }
    }
}

pub fn call_of(call: &effects::Call, effects: &Effects) -> Call {
    let written = effects.touches.iter().filter(|touch| is_a_predicted_write(touch));
    Call {
        writes: written.map(|touch| touch.path.clone()).collect(),
        writes_only_those: matches!(
            call,
            effects::Call::Write { .. } | effects::Call::Delete(_) | effects::Call::Patch(_)
        ),
        commands: effects.commands.clone(),
        shown: effects.shown.clone(),
        approvals: Vec::new(),
    }
}

/// The effects also hold what earlier calls are seen to have changed.
fn is_a_predicted_write(touch: &Touch) -> bool {
    touch.writes && touch.evidence == Evidence::Predicted
}

/// Returns the call without the words that no check needs later. They may hold a secret, or a forbidden line.
pub fn for_storing(engine: &Engine<'_>, call: &Call) -> Call {
    let stored = |command: &Command| {
        let is_staging = command.git().is_some_and(|(subcommand, _)| STAGING.contains(&subcommand));
        let mut without_variables = command.clone();
        without_variables.variables.clear();
        if is_staging || engine.names(&without_variables) {
            return without_variables;
        }
        if engine.names(command) {
            return command.clone();
        }
        let is_harmless = command.reach == Reach::Writes && command.leaves_source_alone();
        let mut stored = command.without_words();
        if is_harmless {
            stored.reach = Reach::WritesNamed;
        }
        stored
    };
    Call { commands: call.commands.iter().map(stored).collect(), ..call.clone() }
}

/// Returns the files that the call names, and those in the folders that it moves, copies or removes.
fn written_files(engine: &Engine<'_>, effects: &Effects) -> Vec<Change> {
    let (folders, files): (Vec<&Touch>, Vec<&Touch>) =
        effects.touches.iter().filter(|touch| is_a_predicted_write(touch)).partition(|touch| touch.is_folder);
    let tool_folder =
        |folder: &Touch| TOOL_FOLDERS.into_iter().find(|name| folder.path.as_str().split('/').any(|it| it == *name));
    let tool_folders: Vec<(&RepoPath, &'static str)> =
        folders.iter().filter_map(|folder| Some((&folder.path, tool_folder(folder)?))).collect();
    let in_a_folder = |path: RepoPath| {
        let tool_folder = tool_folders.iter().find(|(folder, _)| path.is_in(folder)).map(|(_, name)| *name);
        Change { tool_folder, ..Change::unread(path) }
    };

    let mut changes: Vec<Change> = files.iter().map(|file| Change::unread(file.path.clone())).collect();
    changes.extend(effects.contents.iter().cloned().map(in_a_folder));
    // If a folder is too large to list, we assume that it holds the files that a rule's globs describe there.
    if effects.contents.len() >= MAX_PATHS {
        let is_changed = |path: &RepoPath| effects.changed.iter().any(|it| path.under(engine.root).starts_with(it));
        let examples = engine.checks().filter_map(|(rule, _)| rule.scope.example());
        changes.extend(examples.filter(is_changed).map(in_a_folder));
    }
    changes
}
