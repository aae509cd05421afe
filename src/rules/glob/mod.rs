//! Parses and matches globs as rule files spell them.
//!
//! We implement these ourselves for two reasons. First, hosts disagree about spellings, and no crate reads them all as
//! their authors intend. Second, a hook tests one path against every rule and then exits, so compiling a pattern would
//! cost far more than it saves. We match directly from the text, in time bounded by the pattern's length times the
//! path's. A property test compares the matcher with the `globset` crate.

mod braces;
pub(super) mod matcher;

use std::borrow::Cow;

pub use self::braces::{MAX_SIZE, expand};
use self::matcher::{example, has_open_class, segments};
pub use self::matcher::{matches, matches_name};
use crate::base::files::folds_case;

/// Only a wildcard matches this name, so a made-up path can use it to stand for any file.
pub const ANY_NAME: &str = "§any§";

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Glob {
    pub written: String,
    pub negated: bool,
    /// These patterns have their braces expanded, and are anchored at the rule's folder.
    patterns: Vec<String>,
}

impl Glob {
    /// Parses a glob. The error gives the cause, for use in a message.
    pub fn new(written: &str) -> Result<Self, &'static str> {
        let body = written.strip_prefix('!').unwrap_or(written);
        let mut patterns = Vec::new();
        for reading in backslash_readings(body) {
            for pattern in expand(&reading)? {
                if segments(&pattern).any(has_open_class) {
                    return Err("a `[` is never closed");
                }
                // `app/[locale]/**` nearly always means the folder of that name.
                if pattern.contains('[') && !pattern.contains("\\[") {
                    patterns.push(anchor(&pattern).replace('[', "\\["));
                }
                patterns.push(anchor(&pattern));
            }
        }
        Ok(Self { written: written.to_owned(), negated: body.len() < written.len(), patterns })
    }

    /// Estimates how many bytes of memory the glob takes, with its braces expanded.
    pub fn size(&self) -> usize {
        self.patterns.iter().map(|pattern| pattern.len() + 64).sum()
    }

    /// Returns the patterns with their braces expanded, each anchored at the rule's folder.
    pub fn patterns(&self) -> &[String] {
        &self.patterns
    }

    pub fn matches(&self, path: &str) -> bool {
        self.patterns.iter().any(|pattern| matches(pattern, path, folds_case()))
    }

    pub fn matches_everything(&self) -> bool {
        !self.negated && self.patterns.iter().any(|pattern| matches!(pattern.as_str(), "**" | "**/*" | "**/**"))
    }

    /// Checks whether `folder` is in the part of the tree that this glob names explicitly.
    ///
    /// A search of `src/api` is about `src/api/**/*.ts`, but a search of `src` is not. No search is about `**/*.ts`,
    /// because that would deliver every rule at once.
    pub fn is_about(&self, folder: &str) -> bool {
        self.patterns.iter().any(|pattern| is_about(pattern, folder))
    }

    /// Checks whether the glob could match any path below `folder`. An empty `folder` means the glob's own folder.
    pub fn may_match_below(&self, folder: &str) -> bool {
        self.patterns.iter().any(|pattern| may_match_below(pattern, folder))
    }

    /// Checks whether the glob is certain to match every path below `folder`. An empty `folder` means the glob's own
    /// folder.
    pub fn matches_all_below(&self, folder: &str) -> bool {
        self.patterns.iter().any(|pattern| {
            let open_ended = pattern.strip_suffix("/*").unwrap_or(pattern);
            let ends_in_any = open_ended == "**" || open_ended.ends_with("/**");
            open_ended == "**" || ends_in_any && !folder.is_empty() && matches(open_ended, folder, folds_case())
        })
    }

    /// Returns, for each pattern, a literal prefix and suffix that every matching path has.
    pub fn ends(&self) -> impl Iterator<Item = (&str, &str)> {
        const SPECIAL: [char; 5] = ['*', '?', '[', ']', '\\'];
        self.patterns.iter().map(|pattern| {
            let before_special = pattern.split(SPECIAL).next().unwrap_or_default();
            let after_special = pattern.rsplit(SPECIAL).next().unwrap_or_default();
            let folders = before_special.rsplit_once('/').map_or("", |(folders, _)| folders);
            (folders, after_special.trim_start_matches('/'))
        })
    }

    /// Generates example paths that this glob matches. An unusual pattern may yield none.
    pub fn examples(&self) -> impl Iterator<Item = String> {
        self.patterns.iter().map(|pattern| example(pattern)).filter(|path| self.matches(path))
    }
}

/// Returns the possible readings of a glob with backslashes. A backslash is either the Windows separator or an escape,
/// and both count if it is ambiguous.
fn backslash_readings(written: &str) -> Vec<Cow<'_, str>> {
    if !written.contains('\\') {
        return vec![written.into()];
    }
    // Nobody escapes a letter, a digit or the end of a pattern.
    let needs_no_escape = |rest: &str| rest.is_empty() || rest.starts_with(char::is_alphanumeric);
    let mut after_backslashes = written.match_indices('\\').map(|(at, _)| &written[at + 1..]);
    if written.contains('/') {
        let mut mixed = written.to_owned();
        for (at, _) in written.match_indices('\\').filter(|(at, _)| needs_no_escape(&written[at + 1..])) {
            mixed.replace_range(at..=at, "/");
        }
        return vec![mixed.into()];
    }
    let windows = written.replace('\\', "/");
    if after_backslashes.any(|rest| needs_no_escape(rest) || rest.starts_with('*')) {
        return vec![windows.into()];
    }
    // A backslash is a separator in `src\.env` and `app\[id]`, but an escape in `*\.ts` and `a\[1\].txt`.
    let is_sound =
        |reading: &String| expand(reading).is_ok_and(|all| !all.iter().any(|one| segments(one).any(has_open_class)));
    std::iter::once(written.into()).chain(Some(windows).filter(is_sound).map(Cow::from)).collect()
}

/// Settles the spellings on which hosts differ; `docs/reference/rules.md` lists them.
fn anchor(written: &str) -> String {
    let rooted = written.starts_with('/') || written.starts_with("./");
    let body = written.trim_start_matches("./").trim_matches('/');
    let mut pattern = String::with_capacity(body.len() + 6);
    if !rooted && !body.contains('/') && !body.starts_with("**") {
        pattern.push_str("**/");
    }
    let mut last = "";
    for segment in segments(body).filter(|segment| !segment.is_empty() && *segment != ".") {
        if !last.is_empty() {
            pattern.push('/');
        }
        if segment.starts_with("**") && segment.len() > 2 {
            pattern.push_str("**/");
        }
        pattern.push_str(segment);
        last = segment;
    }
    // A plain name may be a folder, and then means all that is below it.
    if last.is_empty() {
        pattern = "**".to_owned();
    } else if last != "**" && (written.ends_with('/') || !last.contains(['*', '?'])) {
        pattern.push_str("/**");
    }
    pattern
}

/// Splits a list written as one string at the commas outside braces and classes.
pub fn split_list(text: &str) -> Vec<String> {
    let mut parts = Vec::new();
    let mut start = 0;
    let mut depth = 0_usize;
    for (at, byte) in text.bytes().enumerate().chain([(text.len(), b',')]) {
        match byte {
            b'{' | b'[' => depth += 1,
            b'}' | b']' => depth = depth.saturating_sub(1),
            b',' if depth == 0 || at == text.len() => {
                parts.push(text[start..at].trim().trim_matches(['"', '\'', '“', '”', '‘', '’']).trim());
                start = at + 1;
            }
            _ => {}
        }
    }
    parts.into_iter().filter(|part| !part.is_empty()).map(str::to_owned).collect()
}

fn is_about(pattern: &str, folder: &str) -> bool {
    let Some((folders, last)) = pattern.rsplit_once('/') else { return false };
    if segments(folders).all(|segment| segment.starts_with('*')) {
        return false;
    }
    // `src/api/**` is about every folder that it matches, and `src/api/*.ts` about `src/api`.
    let named = if last == "**" { pattern } else { folders };
    matches(named, folder, folds_case())
}

fn may_match_below(pattern: &str, folder: &str) -> bool {
    let mut pattern = segments(pattern);
    for name in segments(folder).filter(|name| !name.is_empty()) {
        match pattern.next() {
            Some("**") => return true,
            Some(wanted) if matches_name(wanted, name, folds_case()) => {}
            _ => return false,
        }
    }
    pattern.next().is_some()
}
