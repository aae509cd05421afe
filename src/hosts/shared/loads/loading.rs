//! Gathers the files that a host loads, with those that they import.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::reading::read;
use crate::base::files;
use crate::delivery::Loaded;
use crate::rules::{Rule, copy, imports};

/// Collects the files that a host has loaded so far, without duplicates.
#[derive(Default)]
pub struct Loading {
    pub files: Vec<Loaded>,
    met: HashSet<PathBuf>,
}

/// Describes how a host follows `@file` imports.
#[derive(Clone, Copy)]
pub struct Imports<'a> {
    pub hops: usize,
    /// Nothing outside this folder is followed.
    pub within: &'a Path,
    /// Returns the file that the host sees in the word after an `@`, if any.
    pub target: fn(&str) -> Option<&str>,
}

/// Accepts the whole word, including punctuation, if it starts like a path. Some hosts read imports this way.
pub fn whole_word(word: &str) -> Option<&str> {
    word.starts_with(|first: char| first.is_ascii_alphabetic() || first == '.' || first == '/').then_some(word)
}

impl Loading {
    /// Adds a file and, if asked, its imports. Returns whether the file exists.
    pub fn add(&mut self, file: &Path, imports: Option<Imports<'_>>) -> bool {
        let Some(loaded) = read(file) else { return false };
        let is_new = self.push(loaded.clone());
        if is_new && let Some(imports) = imports {
            self.add_imports(&loaded, imports);
        }
        true
    }

    /// Adds the first of these files that is there, without its imports.
    pub fn add_first(&mut self, files: impl IntoIterator<Item = PathBuf>) {
        for file in files {
            if self.add(&file, None) {
                return;
            }
        }
    }

    fn add_imports(&mut self, importer: &Loaded, how: Imports<'_>) {
        let Some(hops) = how.hops.checked_sub(1) else { return };
        let mut named = Vec::new();
        for (offset, word) in words_after_at(&importer.text) {
            let Some(target) = (how.target)(word) else { continue };
            let file = importer.file.with_file_name(target);
            // The folder is checked first, because on Windows `//host/share` refers to another machine.
            if files::tidy(&file).starts_with(how.within) && file.is_file() {
                named.push((offset, file));
            }
        }
        for (_, file) in imports::in_prose(&importer.text, named, |(offset, _)| *offset) {
            if files::resolve(&file).starts_with(how.within) {
                self.add(&file, Some(Imports { hops, ..how }));
            }
        }
    }

    /// Adds a loaded file unless it was seen before. Returns whether it is new.
    pub fn push(&mut self, loaded: Loaded) -> bool {
        let is_new = self.meet(&loaded.file);
        if is_new {
            self.files.push(loaded);
        }
        is_new
    }

    /// Marks a file as seen, so the host will not read it again. Returns whether it is new.
    pub fn meet(&mut self, file: &Path) -> bool {
        self.met.insert(file.to_owned())
    }

    /// Checks whether a rule's whole text was loaded.
    pub fn brings(&self, rule: &Rule) -> bool {
        self.files.iter().any(|loaded| loaded.file == rule.origin.file && copy::holds(&loaded.text, &rule.text))
    }
}

/// Returns each word that starts with `@`, without the `@`, along with its offset.
pub(super) fn words_after_at(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let starts_word = |offset: &usize| text[..*offset].chars().next_back().is_none_or(char::is_whitespace);
    let offsets = text.match_indices('@').map(|(offset, _)| offset).filter(starts_word);
    offsets.take(imports::MAX_TOKENS).map(|offset| {
        let word = text[offset + 1..].split(char::is_whitespace).next();
        (offset, word.unwrap_or_default())
    })
}
