//! Joins the two sides of a merge conflict in a guard or a check, so that both stay in force.

use crate::rules::glob::Glob;
use crate::rules::{Agents, Mode, Rule, Severity};

pub fn join(mut ours: Rule, theirs: Rule) -> Rule {
    if theirs.mode == Mode::Automatic {
        ours.mode = Mode::Automatic;
    }
    ours.scope.globs = ours.scope.globs.zip(theirs.scope.globs).map(|(ours, theirs)| join_globs(ours, theirs));
    ours.hosts = ours.hosts.zip(theirs.hosts).map(|(ours, theirs)| union(ours, theirs));
    if ours.agents != theirs.agents {
        ours.agents = Agents::Both;
    }
    if ours.severity == Some(Severity::Warning) || theirs.severity == Some(Severity::Error) {
        ours.severity = theirs.severity;
    }
    ours.exceptions.retain(|exception| theirs.exceptions.contains(exception));
    ours.is_final |= theirs.is_final;
    ours.supersedes.retain(|id| theirs.supersedes.contains(id));

    ours.commands = union(ours.commands, theirs.commands);
    ours.check_keys.extend(theirs.check_keys);

    if ours.text != theirs.text {
        ours.text = format!("{}\n\n{}", ours.text, theirs.text);
    }
    ours
}

/// An exception holds only if both sides make it.
fn join_globs(mut ours: Vec<Glob>, mut theirs: Vec<Glob>) -> Vec<Glob> {
    ours.retain(|glob| !glob.negated || theirs.contains(glob));
    theirs.retain(|glob| !glob.negated);
    union(ours, theirs)
}

fn union<T: PartialEq>(mut ours: Vec<T>, theirs: Vec<T>) -> Vec<T> {
    for item in theirs {
        if !ours.contains(&item) {
            ours.push(item);
        }
    }
    ours
}
