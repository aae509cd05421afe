//! Finds words that a host mistakes for imports.
//!
//! Gemini CLI 0.72 treats every word that starts with `@` as an import, and replaces it with an error if it names no
//! file. Examples are `@example.org`, `@alice` and `@types/node`. Qwen Code 0.24 does so only for the name of a folder.

use std::ops::Range;
use std::path::Path;

use super::loading::{whole_word, words_after_at};
use crate::base::files;
use crate::delivery::Loaded;

/// We look for runs of at most this many backticks, so that no file makes the search slow.
const MAX_TICKS: usize = 16;

#[derive(Clone, Copy)]
pub enum FalseImports {
    AllButFiles,
    Folders,
}

impl FalseImports {
    /// Returns the ranges of the words that the host replaces in the text of `file`, each including its `@`.
    pub fn find(self, text: &str, file: &Path, root: &Path) -> Vec<Range<usize>> {
        let mut words: Vec<(usize, &str)> =
            words_after_at(text).filter(|(_, word)| whole_word(word).is_some()).collect();
        if words.is_empty() {
            return Vec::new();
        }
        let code = code_spans(text);
        words.retain(|(at, word)| !code.iter().any(|span| span.contains(at)) && self.fails(word, file, root));
        words.into_iter().map(|(at, word)| at..at + 1 + word.len()).collect()
    }

    /// Rewrites each of the project's files to the text that the model gets, with an error in place of each false
    /// import.
    pub fn garble(self, files: &mut [Loaded], root: &Path) {
        for loaded in files.iter_mut().filter(|loaded| loaded.file.starts_with(root)) {
            for word in self.find(&loaded.text, &loaded.file, root).into_iter().rev() {
                loaded.text.replace_range(word, "<!-- Import failed -->");
            }
        }
    }

    fn fails(self, word: &str, file: &Path, root: &Path) -> bool {
        let target = files::tidy(&file.with_file_name(word));
        // The folder is checked first, because on Windows `//host/share` refers to another machine.
        if !target.starts_with(root) {
            return true;
        }
        match self {
            Self::AllButFiles => !target.is_file(),
            Self::Folders => target.is_dir(),
        }
    }
}

/// Finds code as Gemini CLI does: from a run of backticks to the next run of as many. It knows no other kind of fence.
fn code_spans(text: &str) -> Vec<Range<usize>> {
    let mut spans = Vec::new();
    let mut done = 0;
    while let Some(start) = text[done..].find('`').map(|found| done + found) {
        let run = text[start..].bytes().take(MAX_TICKS).take_while(|byte| *byte == b'`').count();
        let end_with = |ticks: usize| {
            let (opening, rest) = text[start..].split_at(ticks);
            rest.find(opening).map(|found| start + ticks + found + ticks)
        };
        let Some(end) = (1..=run).rev().find_map(end_with) else { break };
        spans.push(start..end);
        done = end;
    }
    spans
}
