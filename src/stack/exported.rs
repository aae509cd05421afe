//! What `inforce export` wrote into the files that were read. `copies.rs` takes it out of the rules.

use std::collections::HashSet;
use std::path::PathBuf;

use crate::rules::{Key, Rule};

/// One rule's exported text, in a file that a host may load by itself.
#[derive(Debug, Clone)]
pub struct Copy {
    /// That rule may have changed since, or be gone.
    pub of: Key,
    /// The words that tell the model when the copy applies.
    pub label: String,
    /// The copy as a host reads it: the file that holds it, with that file's scope and frontmatter.
    /// Its text is only what was copied.
    pub rule: Rule,
}

/// The copies that were met so far.
#[derive(Default)]
pub struct Copies {
    pub found: Vec<Copy>,
    /// A link or an import can lead to the same file again.
    pub files: HashSet<PathBuf>,
}
