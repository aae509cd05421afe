//! A gap records where lines were removed from a rule's text, so that messages can still give the right line of the
//! file.

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Gap {
    /// This many lines of the text come before the gap.
    pub after: usize,
    pub lines: usize,
}
