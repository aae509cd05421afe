//! A shape is what a check on whole files knows of one version of a file. It travels as marks.

use serde::{Deserialize, Serialize};

use super::sketch::Sketch;
use crate::checks::content::Content;
use crate::checks::marks::{Lines, Mark};

/// The default shape is that of a file without lines.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shape {
    pub lines: usize,
    /// The file lacks the required lines with these subjects.
    pub lacks: Vec<u64>,
    /// Only a file that breaks the check has a sketch, since only debt has to be followed through a rename.
    pub sketch: Option<Sketch>,
    pub is_exempt: bool,
}

impl Shape {
    /// Returns the marks of a file under the check's `subject`: one for the file, and one for each line that it lacks.
    pub fn marks(subject: u64, lines: &Lines<'_>, lacks: &[u64], is_in_debt: bool) -> Vec<Mark> {
        let sketch = if is_in_debt { Sketch::of(lines.iter()) } else { Sketch::default() };
        let [matched, above, below, last] = sketch.0;
        let of_file = Mark {
            subject,
            line: lines.iter().count() as u32,
            start: (last >> 32) as u32,
            end: last as u32,
            matched,
            is_token: false,
            fingerprint: lines.iter().count() as u64,
            above,
            below,
            is_allowed: false,
        };
        let of_lack = |lack: &u64| Mark { line: 0, fingerprint: *lack, ..of_file };
        std::iter::once(of_file).chain(lacks.iter().map(of_lack)).collect()
    }

    /// Reads a shape back from its marks. Returns `None` if the content is not known.
    ///
    /// After a merge the marks are those of both parents. The file then has the debts of both.
    pub fn of(subject: u64, content: &Content) -> Option<Self> {
        let Content::Scanned { marks, .. } = content else { return None };
        let mut shape = Self::default();
        for mark in marks.iter().filter(|mark| mark.subject == subject) {
            if mark.line == 0 {
                shape.lacks.push(mark.fingerprint);
            }
            shape.lines = shape.lines.max(mark.line as usize);
            let last = u64::from(mark.start) << 32 | u64::from(mark.end);
            let sketch = Sketch([mark.matched, mark.above, mark.below, last]);
            if sketch != Sketch::default() {
                shape.sketch.get_or_insert(sketch);
            }
        }
        Some(shape)
    }
}
