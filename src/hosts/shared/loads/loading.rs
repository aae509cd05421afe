//! Gathers the files that a host loads, with those that they import.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::reading::read;
use crate::base::files;
use crate::delivery::Loaded;
use crate::rules::{Rule, copy, imports};

/// The files that a host has loaded so far, each once.
#[derive(Default)]
pub struct Loading {
    pub files: Vec<Loaded>,
    met: HashSet<PathBuf>,
}

/// How a host follows `@file`.
#[derive(Clone, Copy)]
pub struct Imports<'a> {
    pub hops: usize,
    /// Nothing outside this folder is followed.
    pub within: &'a Path,
    /// The file that the host sees in the word after an `@`, if any.
    pub target: fn(&str) -> Option<&str>,
}

/// For a host that takes the word as it stands, punctuation and all, if it starts like a path.
pub fn whole_word(word: &str) -> Option<&str> {
    word.starts_with(|first: char| first.is_ascii_alphabetic() || first == '.' || first == '/').then_some(word)
}

impl Loading {
    /// Says whether the file is there.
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
            // The folder is tested first, since to Windows `//host/share` is another machine.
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

    /// Says whether the file is new.
    pub fn push(&mut self, loaded: Loaded) -> bool {
        let is_new = self.meet(&loaded.file);
        if is_new {
            self.files.push(loaded);
        }
        is_new
    }

    /// Notes a file that the host has looked at, and will not look at again. Says whether it is new.
    pub fn meet(&mut self, file: &Path) -> bool {
        self.met.insert(file.to_owned())
    }

    /// Whether a rule's text came through whole.
    pub fn brings(&self, rule: &Rule) -> bool {
        self.files.iter().any(|loaded| loaded.file == rule.origin.file && copy::holds(&loaded.text, &rule.text))
    }
}

/// Each word that starts with `@`, without it, and where it stands.
pub(super) fn words_after_at(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let starts_word = |offset: &usize| text[..*offset].chars().next_back().is_none_or(char::is_whitespace);
    let offsets = text.match_indices('@').map(|(offset, _)| offset).filter(starts_word);
    offsets.take(imports::MAX_TOKENS).map(|offset| {
        let word = text[offset + 1..].split(char::is_whitespace).next();
        (offset, word.unwrap_or_default())
    })
}
