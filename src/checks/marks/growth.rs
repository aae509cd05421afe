//! This module pairs each new mark with an old one. The new marks that are left over are the growth.

use std::collections::{HashMap, HashSet, VecDeque};

use super::mark::Mark;

/// This pairs a mark with the index of its file among those that changed.
#[derive(Debug, Clone, Copy)]
pub struct Placed {
    pub file: usize,
    pub mark: Mark,
}

/// This gives the new index of each renamed file, by its old index.
pub type Renames = HashMap<usize, usize>;

/// A likeness says what two marks of one subject must share to count as the same.
#[derive(Clone, Copy)]
enum Likeness {
    FingerprintAndBothNeighbours,
    FingerprintAndLineAbove,
    FingerprintAndLineBelow,
    Fingerprint,
    /// The statement moved to another file, or the file was renamed.
    FingerprintInAnyFile,
    /// The remaining variants cover a reworded statement: the file has lost one match and gained another.
    LineAbove,
    LineBelow,
    File,
}

/// The surest likeness comes first, so that the line left over is the one that a person would call new.
const ORDER: [Likeness; 8] = [
    Likeness::FingerprintAndBothNeighbours,
    Likeness::FingerprintAndLineAbove,
    Likeness::FingerprintAndLineBelow,
    Likeness::Fingerprint,
    Likeness::FingerprintInAnyFile,
    Likeness::LineAbove,
    Likeness::LineBelow,
    Likeness::File,
];

impl Likeness {
    fn key(self, placed: &Placed, renames: &Renames) -> (u64, [u64; 4]) {
        let Mark { subject, fingerprint, above, below, is_allowed, .. } = placed.mark;
        let file = *renames.get(&placed.file).unwrap_or(&placed.file) as u64;
        // Removing an exempt line must not cancel out a new line that is not exempt.
        let is_allowed = u64::from(is_allowed);
        let shared = match self {
            Self::FingerprintAndBothNeighbours => [file, fingerprint, above, below],
            Self::FingerprintAndLineAbove => [file, fingerprint, above, 0],
            Self::FingerprintAndLineBelow => [file, fingerprint, below, 0],
            Self::Fingerprint => [file, fingerprint, 0, 0],
            Self::FingerprintInAnyFile => [fingerprint, 0, 0, 0],
            Self::LineAbove => [file, is_allowed, above, 0],
            Self::LineBelow => [file, is_allowed, below, 0],
            Self::File => [file, is_allowed, 0, 0],
        };
        (subject, shared)
    }
}

#[derive(Default)]
pub struct Growth {
    pub grown: Vec<Placed>,
    /// These marks came from another file. Each is the second of a pair, whose first is the old mark.
    pub moved: Vec<(Placed, Placed)>,
    /// These marks are not new, but have lost their exemption.
    pub exposed: Vec<Placed>,
}

pub fn find(mut old: Vec<Placed>, mut new: Vec<Placed>, renames: &Renames) -> Growth {
    // A secret key that replaces another is not a rewording, however alike the two lines are.
    let old_texts: HashSet<(u64, u64)> = old.iter().map(|placed| (placed.mark.subject, placed.mark.matched)).collect();
    let is_new_token = |placed: &mut Placed| {
        let Mark { subject, matched, is_token, is_allowed, .. } = placed.mark;
        is_token && !is_allowed && !old_texts.contains(&(subject, matched))
    };
    let new_tokens: Vec<Placed> = new.extract_if(.., is_new_token).collect();
    let mut moved = Vec::new();
    let mut exposed = Vec::new();
    for likeness in ORDER {
        if old.is_empty() || new.is_empty() {
            break;
        }
        let mut unpaired: HashMap<_, VecDeque<Placed>> = HashMap::new();
        for placed in old {
            unpaired.entry(likeness.key(&placed, renames)).or_default().push_back(placed);
        }
        new.retain(|placed| {
            let Some(partner) = unpaired.get_mut(&likeness.key(placed, renames)).and_then(VecDeque::pop_front) else {
                return true;
            };
            if partner.file != placed.file {
                moved.push((partner, *placed));
            }
            if partner.mark.is_allowed && !placed.mark.is_allowed {
                exposed.push(*placed);
            }
            false
        });
        old = unpaired.into_values().flatten().collect();
        old.sort_unstable_by_key(|placed| (placed.file, placed.mark.line, placed.mark.fingerprint));
    }
    new.extend(new_tokens);
    new.sort_by_key(|placed| (placed.file, placed.mark.line, placed.mark.start));
    exposed.sort_by_key(|placed| (placed.file, placed.mark.line, placed.mark.start));
    Growth { grown: new, moved, exposed }
}

/// Merges the marks of two old versions of a file. A mark that both hold counts once.
pub fn union(mut first: Vec<Mark>, second: Vec<Mark>) -> Vec<Mark> {
    let mut held: HashMap<(u64, u64), usize> = HashMap::new();
    for mark in &first {
        *held.entry((mark.subject, mark.fingerprint)).or_default() += 1;
    }
    for mark in second {
        match held.get_mut(&(mark.subject, mark.fingerprint)) {
            Some(count) if *count > 0 => *count -= 1,
            _ => first.push(mark),
        }
    }
    first
}
