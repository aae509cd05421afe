//! A file that has no companion of its own does not need one for being renamed. That is existing debt.

use std::collections::HashMap;

use super::{KEY, With, Work};
use crate::checks::content::Content;
use crate::checks::kinds::changes::ChangeKind;
use crate::checks::marks::{self, Lines, Mark};
use crate::repo::{RepoPath, Selection};
use crate::rules::Rule;

/// This gives access to the files of the work, wherever they are kept.
pub struct Versions<'a> {
    /// Returns the old content of a deleted file, or the new content of any other.
    pub content: &'a dyn Fn(&RepoPath) -> Content,
    /// Returns the old files that may be companions, sorted by path.
    pub old_companions: &'a dyn Fn() -> Vec<RepoPath>,
}

/// Under `changes`, a rename counts as deleting and creating. A companion for all files is due whichever changes.
pub fn are_followed(with: &With) -> bool {
    with.changes.is_none() && with.patterns.are_per_file()
}

/// Makes the mark by which a text is recognised under another name.
pub fn mark(rule: &Rule, lines: &Lines<'_>) -> Mark {
    Mark { subject: subject_of(rule), fingerprint: marks::hash(lines.text()), ..Mark::default() }
}

/// Takes out of `alone` the new files that have the very text of a deleted file which had no companion.
pub fn drop_old_debt(with: &With, alone: &mut Vec<&RepoPath>, work: &Work, rule: &Rule, versions: &Versions<'_>) {
    if !are_followed(with) || !alone.iter().any(|path| work[*path] == ChangeKind::Create) {
        return;
    }
    let is_deleted = |path: &&RepoPath| work[*path] == ChangeKind::Delete && rule.scope.wants(path);
    let deleted: Vec<&RepoPath> = work.keys().filter(is_deleted).collect();
    if deleted.is_empty() {
        return;
    }
    let subject = subject_of(rule);
    let fingerprint = |content: &Content| Some(content.marks().iter().find(|it| it.subject == subject)?.fingerprint);
    let patterns = with.patterns.rooted_for(&rule.scope.folder);
    let old_companions = (versions.old_companions)();
    let old_companions: Vec<&RepoPath> = old_companions.iter().collect();
    let mut debts: HashMap<Option<u64>, usize> = HashMap::new();
    for path in deleted.into_iter().filter(|path| !patterns.for_file(path).match_any(&old_companions)) {
        *debts.entry(fingerprint(&(versions.content)(path))).or_default() += 1;
    }

    let mut takes_over_a_debt = |path: &RepoPath| match (versions.content)(path) {
        // The line is about to move a file here, and we cannot tell which.
        Content::NotRead => !debts.is_empty(),
        content => {
            let Some(left) = debts.get_mut(&fingerprint(&content)).filter(|left| **left > 0) else { return false };
            *left -= 1;
            true
        }
    };
    alone.retain(|path| work[*path] != ChangeKind::Create || !takes_over_a_debt(path));
}

fn subject_of(rule: &Rule) -> u64 {
    marks::hash(format!("{}\0{KEY}\0text", rule.key()))
}
