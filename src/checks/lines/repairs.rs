//! Recognises the matches that were there all along, but which a syntax error hid from the parser.

use std::collections::HashMap;

use crate::checks::activity::Change;
use crate::checks::content::Content;
use crate::checks::marks::{Lines, Mark, notes};

/// Returns the numbers of the lines in a file's new version that it already had while it had other syntax errors.
///
/// `removed` holds the files that the same changes remove, since this one may have been renamed. `unsettled` holds the
/// old matches that are known to be recent, whose lines are not excused.
pub fn excused_lines(change: &Change, removed: &[&Change], unsettled: &[Mark]) -> Vec<u32> {
    let Content::Scanned { text, .. } = &change.after else { return Vec::new() };
    let errors_now = damaged_lines(&change.after).next().map(|note| note.matched);
    let is_settled = |note: &&Mark| !unsettled.iter().any(|mark| mark.line == note.line);
    let own = damaged_lines(&change.before).filter(is_settled);
    let mut room: HashMap<u64, isize> = HashMap::new();
    // If the errors are the same as before, the grammar stumbles on the file, and has hidden nothing new.
    for note in own.chain(removed.iter().flat_map(|other| damaged_lines(&other.before))) {
        if Some(note.matched) != errors_now {
            *room.entry(note.fingerprint).or_default() += 1;
        }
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

fn damaged_lines(content: &Content) -> impl Iterator<Item = &Mark> {
    let marks = if let Content::Scanned { marks, .. } = content { &marks[..] } else { &[] };
    marks.iter().filter(|mark| mark.subject == notes::DAMAGED_LINE)
}
