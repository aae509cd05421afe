//! This module finds the markers that git leaves in a file that it could not merge.

/// A marker usually has this length. Git makes it longer for nested conflicts, and an attribute can too.
const MARKER: usize = 7;

#[derive(Debug, PartialEq, Eq)]
pub struct Conflict {
    /// The first marker is on this line.
    pub line: usize,
    /// Each side has its own version of the whole text, and ours comes first. There is only one version if somebody
    /// deleted some of the markers.
    pub sides: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Part {
    Shared,
    Ours,
    /// The `diff3` style also shows the text that both sides started from.
    Base,
    Theirs,
}

/// Finds a merge conflict in a text. Markers that open inside a Markdown fence are an example, and do not count.
pub fn find(text: &str) -> Option<Conflict> {
    if !text.contains("<<<<<<<") && !text.contains(">>>>>>>") {
        return None;
    }
    let mut ours = String::new();
    let mut theirs = String::new();
    let mut unmarked = String::new();
    let mut first_marker = None;
    let mut part = Part::Shared;
    let mut is_in_fence = false;
    let mut is_whole = true;
    for (line, number) in text.split_inclusive('\n').zip(1..) {
        let is_example = is_in_fence && part == Part::Shared;
        let next = if is_example { None } else { part_after(line, part) };
        if let Some(next) = next {
            first_marker.get_or_insert(number);
            is_whole &= next != Part::Shared || part == Part::Theirs;
            part = next;
            continue;
        }
        if matches!(part, Part::Shared | Part::Ours) {
            ours.push_str(line);
            is_in_fence ^= super::text::is_fence(line);
        }
        if matches!(part, Part::Shared | Part::Theirs) {
            theirs.push_str(line);
        }
        if marker_of(line) != Some('=') {
            unmarked.push_str(line);
        }
    }
    let sides = if is_whole && part == Part::Shared { vec![ours, theirs] } else { vec![unmarked] };
    Some(Conflict { line: first_marker?, sides })
}

/// Returns the part that a line opens, if it is a valid marker at this point. Outside a conflict, a row of `=`
/// underlines a heading.
fn part_after(line: &str, part: Part) -> Option<Part> {
    match (marker_of(line)?, part) {
        ('<', _) => Some(Part::Ours),
        ('|', Part::Ours) => Some(Part::Base),
        ('=', Part::Ours | Part::Base) => Some(Part::Theirs),
        ('>', _) => Some(Part::Shared),
        _ => None,
    }
}

fn marker_of(line: &str) -> Option<char> {
    let mark = line.chars().next().filter(|mark| "<|=>".contains(*mark))?;
    let label = line.trim_start_matches(mark);
    let length = line.len() - label.len();
    let fits = match mark {
        '=' => label.trim().is_empty(),
        // A banner such as `>>>>>>> NOTE <<<<<<<` is not a marker.
        _ => label.starts_with(' ') && !label.trim().is_empty() && !label.trim_end().ends_with(['<', '>']),
    };
    if length >= MARKER && fits { Some(mark) } else { None }
}
