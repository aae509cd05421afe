//! A note is a mark that stands for no match. It says how far the `syntax` marks of its file can be trusted.
//!
//! Notes are marks so that a snapshot stores them. Their subjects are derived from those of the matches.

use super::mark::{Mark, hash};
use crate::checks::tree::Obstacle;

/// Each line of a file with syntax errors has a note with this subject, since the errors may hide a match there. Its
/// `matched` is a hash of the errors.
pub const DAMAGED_LINE: u64 = 1;

const DOUBT: u64 = 2;
const OBSTACLE: u64 = 4;

/// Makes the note that a match may be an effect of a syntax error.
pub fn doubt_about(mark: &Mark) -> Mark {
    Mark { subject: mark.subject ^ DOUBT, ..*mark }
}

/// Returns the matches with these subjects that are in doubt.
pub fn doubted<'a>(marks: &'a [Mark], subjects: &'a [u64]) -> impl Iterator<Item = Mark> + 'a {
    marks.iter().map(doubt_about).filter(|mark| subjects.contains(&mark.subject))
}

/// Makes the note that a file could not be searched for a subject.
pub fn obstacle(subject: u64, obstacle: Obstacle) -> Mark {
    Mark { subject: subject ^ OBSTACLE, matched: obstacle as u64, ..Mark::default() }
}

pub fn obstacle_in(marks: &[Mark], subjects: &[u64]) -> Option<Obstacle> {
    let note = marks.iter().find(|mark| subjects.contains(&(mark.subject ^ OBSTACLE)))?;
    Obstacle::ALL.into_iter().find(|obstacle| *obstacle as u64 == note.matched)
}

pub fn damaged_lines(marks: &[Mark]) -> impl Iterator<Item = &Mark> {
    marks.iter().filter(|mark| mark.subject == DAMAGED_LINE)
}

/// Returns the hash of a file's syntax errors, if it was parsed and has any.
pub fn errors_in(marks: &[Mark]) -> Option<u64> {
    damaged_lines(marks).next().map(|note| note.matched)
}

/// Hashes a line without the characters that the repair of a syntax error adds or removes.
pub fn outline(line: &str) -> u64 {
    hash(line.replace(|sign: char| sign.is_whitespace() || "()[]{};:,'\"`".contains(sign), ""))
}
