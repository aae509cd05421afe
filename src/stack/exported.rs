//! These types hold the text that `inforce export` wrote into the files that were read. It is kept apart from the
//! rules.

use std::collections::HashSet;
use std::path::PathBuf;

use crate::rules::{Key, Rule};

/// A `Copy` is one rule's exported text, in a file that a host may load by itself.
#[derive(Debug, Clone)]
pub struct Copy {
    /// This identifies the source rule, which may have changed or been deleted since the export.
    pub of: Key,
    /// The label tells the model when the copy applies.
    pub label: String,
    /// This is the copy as a host reads it, with the scope and frontmatter of the file that holds it. Its text contains
    /// only what was copied.
    pub rule: Rule,
}

/// This collects the copies that have been found so far.
#[derive(Default)]
pub struct Copies {
    pub found: Vec<Copy>,
    /// These files have been searched for copies. A link or an import can lead to the same file again.
    pub files: HashSet<PathBuf>,
}
