//! This module compares the Markdown files of a library between two commits.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde::Serialize;

use crate::base::files;
use crate::cli::out::{self, BOLD, Out, span};

#[derive(Serialize)]
pub struct Change {
    library: String,
    file: String,
    change: &'static str,
}

/// Returns the files that differ, and prints each diff unless JSON was requested.
pub fn between(library: &str, before: &Path, after: &Path, out: &mut Out) -> Vec<Change> {
    let (before, after) = (markdown_in(before), markdown_in(after));
    let names: BTreeSet<&String> = before.keys().chain(after.keys()).collect();
    let mut changes = Vec::new();
    for name in names {
        let (old, new) = (before.get(name), after.get(name));
        let change = match (old, new) {
            _ if old == new => continue,
            (None, _) => "added",
            (_, None) => "removed",
            _ => "changed",
        };
        if !out.json {
            out.spans(&[span(BOLD, format!("{change}: {name}"))]);
            out::diff(out, name, old.map_or("", String::as_str), new.map_or("", String::as_str));
        }
        changes.push(Change { library: library.to_owned(), file: name.clone(), change });
    }
    changes
}

/// Returns the text of each Markdown file by its name. Links are skipped, because they could lead anywhere.
fn markdown_in(copy: &Path) -> BTreeMap<String, String> {
    let mut texts = BTreeMap::new();
    for file in files::below(copy, 100_000) {
        if file.extension().is_some_and(|ending| ending == "md")
            && !file.is_symlink()
            && let Ok(Some(text)) = files::read_text(&file)
        {
            texts.insert(files::relative(copy, &file), text);
        }
    }
    texts
}
