//! Models how hosts read and match rules that name paths.

use std::path::Path;
use std::time::UNIX_EPOCH;

use super::reading::{RuleFile, read};
use crate::base::User;
use crate::hosts::Place;
use crate::repo::RepoPath;
use crate::rules::formats::{self, Format};
use crate::rules::frontmatter::{Frontmatter, Value};
use crate::rules::{Layer, Origin, Rule, copy, glob};

/// Returns the patterns under a key as a host reads them. A list item is never split, and a string is split only if
/// `splits_string` is set.
pub fn patterns(front: &Frontmatter, key: &str, splits_string: bool) -> Vec<String> {
    match front.field(key).map(|field| &field.value) {
        Some(Value::List(items)) => items.clone(),
        Some(Value::Text(text)) if splits_string => glob::split_list(text),
        Some(Value::Text(text)) => vec![text.clone()],
        Some(Value::Nested | Value::Broken(_)) => vec![String::new()],
        None | Some(Value::Empty) => Vec::new(),
    }
}

/// Matches plain globs from the root. With `bare_anywhere`, a pattern without a slash matches a file name in any
/// folder.
pub fn any_matches(patterns: &[String], path: &str, bare_anywhere: bool) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path);
    let is_dotted = path.split('/').any(|part| part.starts_with('.'));
    let mut expanded = patterns.iter().flat_map(|pattern| glob::expand(pattern).unwrap_or_default());
    expanded.any(|written| {
        let pattern = written.trim_start_matches("./");
        // In most glob libraries, wildcards do not match names that start with a dot.
        if is_dotted && !pattern.starts_with('.') {
            return false;
        }
        let subject = if bare_anywhere && !written.contains('/') { name } else { path };
        glob::matches(pattern, subject, false)
    })
}

/// Checks whether a host reads this rule's file as we do. That needs UTF-8 without a byte order mark, and any
/// frontmatter on line 1.
pub fn reads_alike(rule: &Rule) -> bool {
    let Some(loaded) = read(&rule.origin.file) else { return false };
    let sees_frontmatter = rule.front.fields.is_empty() || loaded.text.starts_with("---\n");
    sees_frontmatter && copy::holds(&loaded.text, &rule.text)
}

/// Checks whether a rule's file is unchanged since the host started. Some hosts read their path rules only then.
pub fn is_unchanged(rule: &Rule, place: Place<'_>) -> bool {
    let Ok(changed) = rule.origin.file.metadata().and_then(|about| about.modified()) else { return false };
    changed.duration_since(UNIX_EPOCH).is_ok_and(|changed| changed.as_millis() <= place.since.into())
}

/// Turns the files in the user's own folder for a host into rules. Their globs are relative to `folder`.
///
/// A file that we cannot read as a rule is left to the host.
pub fn user_rules(files: Vec<RuleFile>, format: &'static Format, folder: &RepoPath, user: &User) -> Vec<Rule> {
    let as_rule = |found_at: &Path, file, text: &str| {
        let source = user.abbreviate(found_at);
        let origin =
            Origin { layer: Layer::Operator, source: source.clone(), file, path: None, folder: folder.clone(), format };
        formats::read(source, origin, text.trim_start_matches('\u{feff}'), &mut Vec::new())
    };
    files.into_iter().filter_map(|file| as_rule(&file.found_at, file.loaded.file, &file.loaded.text)).collect()
}
