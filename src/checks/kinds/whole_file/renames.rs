//! Finds where a file's debt has come from, if the file was renamed or its content was moved.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::shape::Shape;
use super::sketch::SAMPLES;
use crate::repo::RepoPath;

/// Files are paired in rounds, so that the surest pairs come first. The last round takes about what git takes for a
/// rename, which is that half of the lines are the same.
const LEAST_LIKENESS: [usize; 4] = [SAMPLES, SAMPLES * 3 / 4, SAMPLES / 2, SAMPLES / 4];

/// This holds a file's shape on both sides of a change. A side is `None` if there is no such file.
pub struct Sides {
    pub path: RepoPath,
    pub before: Option<Shape>,
    pub after: Option<Shape>,
}

impl Sides {
    /// Checks whether the file had debt, and has lost most of its content or all.
    pub fn has_given_up_debt(&self) -> bool {
        let Some(before) = self.before.as_ref().filter(|before| before.sketch.is_some()) else { return false };
        self.after.as_ref().is_none_or(|after| after.lines * 2 < before.lines)
    }
}

/// Pairs the files that have gained debt with those that it came from. Each source counts once, so a copy is new debt.
/// Of two equal claims, the earlier one in `files` wins.
pub fn sources(files: &[Sides], has_gained: impl Fn(&Sides) -> bool) -> BTreeMap<&RepoPath, &Sides> {
    let mut sources: Vec<&Sides> = files.iter().filter(|file| file.has_given_up_debt()).collect();
    let mut heirs: Vec<&Sides> = files.iter().filter(|file| has_gained(file)).collect();
    let mut pairs = BTreeMap::new();
    for least in LEAST_LIKENESS {
        heirs.retain(|heir| {
            let ranks = sources.iter().enumerate().filter_map(|(at, source)| Some((rank(source, heir)?, at)));
            let Some((_, best)) = ranks.filter(|((likeness, ..), _)| *likeness >= least).max() else { return true };
            pairs.insert(&heir.path, sources.swap_remove(best));
            false
        });
    }
    pairs
}

fn rank(source: &Sides, heir: &Sides) -> Option<(usize, Reverse<usize>)> {
    let (old, new) = (source.before.as_ref()?, heir.after.as_ref()?);
    Some((old.sketch?.likeness(&new.sketch?), Reverse(old.lines.abs_diff(new.lines))))
}
