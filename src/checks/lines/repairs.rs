//! Recognises the matches that were there all along, but which a syntax error hid from the parser.

use std::collections::HashMap;

use crate::checks::content::Content;
use crate::checks::marks::{Lines, Mark, notes};

/// Returns the numbers of the lines in a file's new version that it already had while it had other syntax errors.
///
/// `old` holds the marks of its old version, and of each file that may have been renamed to it.
pub fn excused_lines<'a>(old: impl Iterator<Item = &'a [Mark]>, new: &Content) -> Vec<u32> {
    let Content::Scanned { text, marks } = new else { return Vec::new() };
    let errors_now = notes::errors_in(marks);
    let mut room: HashMap<u64, isize> = HashMap::new();
    // If the errors are the same as before, the grammar stumbles on the file, and has hidden nothing new.
    for note in old.flat_map(notes::damaged_lines).filter(|note| Some(note.matched) != errors_now) {
        *room.entry(note.fingerprint).or_default() += 1;
    }
    if room.is_empty() {
        return Vec::new();
    }
    let outlines: Vec<u64> = Lines::new(text).iter().map(notes::outline).collect();
    for outline in &outlines {
        *room.entry(*outline).or_default() -= 1;
    }
    outlines.iter().zip(1..).filter(|(outline, _)| room[*outline] >= 0).map(|(_, line)| line).collect()
}
