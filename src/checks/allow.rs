//! This module finds the comments that exempt a line or a file from a rule, and owns the `allow` key.

use serde_json::{Value, json};

use super::words::missing;
use crate::base::text;
use crate::rules::{CheckKeys, Code, Fault, Rule};

/// Followed by a rule's id, this exempts its line from that rule.
pub const ALLOW: &str = "inforce-allow:";

const KEY: &str = "allow";
const NEVER: &str = "never";
/// A comment can exempt text only from these checks.
const EXEMPTIBLE: [&str; 5] = ["forbid", "syntax", "with", "require", "max_lines"];
/// Whoever writes one of these words means a setting, and not another tool's marker.
const SETTINGS: [&str; 10] = [NEVER, "always", "no", "yes", "none", "all", "false", "true", "off", "on"];
/// The reason after another tool's marker may wrap over this many lines.
const MAX_WRAPPED_LINES: usize = 10;

const LINE_COMMENTS: [&str; 3] = ["//", "# ", "-- "];
/// These pairs open and close a block comment.
const BLOCK_COMMENTS: [(&str, &str); 2] = [("/*", "*/"), ("<!--", "-->")];

/// This says which comments exempt text from one rule.
pub struct Allow<'a> {
    id: &'a str,
    setting: Setting,
}

enum Setting {
    Never,
    /// Our own comment exempts, and so does each of these markers of other tools.
    Also(Vec<String>),
}

impl<'a> Allow<'a> {
    pub fn of(rule: &'a Rule) -> Self {
        Self::read(rule, &mut Vec::new())
    }

    fn read(rule: &'a Rule, faults: &mut Vec<Fault>) -> Self {
        let keys = rule.check_keys.iter().find(|keys| keys.has(KEY));
        Self { id: &rule.id, setting: keys.map_or(Setting::Also(Vec::new()), |keys| Setting::read(keys, faults)) }
    }

    /// Returns false under `allow: never`. No message may then advise a comment.
    pub fn is_possible(&self) -> bool {
        matches!(self.setting, Setting::Also(_))
    }

    /// Returns the markers of other tools that exempt too.
    pub fn markers(&self) -> &[String] {
        match &self.setting {
            Setting::Never => &[],
            Setting::Also(markers) => markers,
        }
    }

    /// Returns the key and its value as `list --json` shows them, if the rule sets it.
    pub fn field(&self) -> Option<(&'static str, Value)> {
        match &self.setting {
            Setting::Never => Some((KEY, json!(NEVER))),
            Setting::Also(markers) if markers.is_empty() => None,
            Setting::Also(markers) => Some((KEY, json!(markers))),
        }
    }

    /// Checks whether a line is exempt, by a comment on it or by one that stands alone above it. `above` holds the
    /// lines above it, the nearest first.
    pub fn covers_line<'t>(&self, line: &str, above: impl Iterator<Item = &'t str> + Clone) -> bool {
        self.own_comment_covers(line, above.clone().next().unwrap_or_default()) || self.marker_covers(line, above)
    }

    /// Works like `covers_line`, for `inforce-allow` alone.
    pub fn own_comment_covers(&self, line: &str, above: &str) -> bool {
        self.own_comment_is_in(line) || self.own_comment_is_in(above) && stands_alone(ALLOW, above)
    }

    /// Returns the number of the first line that exempts the whole file from a check that is not about single lines.
    pub fn covers_file(&self, text: &str) -> Option<usize> {
        text.lines().position(|line| self.is_in(line)).map(|index| index + 1)
    }

    /// Checks whether a line holds any comment that exempts.
    pub fn is_in(&self, line: &str) -> bool {
        self.own_comment_is_in(line) || self.marker_in(line).is_some()
    }

    /// Checks whether a line holds `inforce-allow:` followed by the rule's id, or by a list with commas that has it.
    pub fn own_comment_is_in(&self, line: &str) -> bool {
        let names_it = |list: &str| {
            for item in list.split(',') {
                let item = item.trim_start();
                let end = item.find(|c: char| !c.is_alphanumeric() && !"-_./".contains(c)).unwrap_or(item.len());
                // The id may run into the end of a sentence, or into the `-->` that ends a comment.
                if item[..end].trim_end_matches(['-', '.']) == self.id {
                    return true;
                }
                if !item[end..].trim().is_empty() {
                    break;
                }
            }
            false
        };
        self.is_possible() && line.split(ALLOW).skip(1).any(names_it)
    }

    /// Returns the first marker that a line holds as whole words.
    fn marker_in(&self, line: &str) -> Option<&str> {
        let joins =
            |left: &str, right: &str| left.ends_with(char::is_alphanumeric) && right.starts_with(char::is_alphanumeric);
        let is_in_line = |marker: &&str| {
            let mut places = line.match_indices(*marker);
            places.any(|(at, _)| !joins(&line[..at], marker) && !joins(marker, &line[at + marker.len()..]))
        };
        self.markers().iter().map(String::as_str).find(is_in_line)
    }

    /// A marker above a line may be followed by more lines of comment, which hold its reason.
    fn marker_covers<'t>(&self, line: &str, above: impl Iterator<Item = &'t str>) -> bool {
        if self.markers().is_empty() {
            return false;
        }
        if self.marker_in(line).is_some() {
            return true;
        }
        // While we climb through a block comment, this holds the text that opens it.
        let mut awaited: Option<&str> = None;
        for line in above.take(MAX_WRAPPED_LINES) {
            if let Some(marker) = self.marker_in(line) {
                let is_inside_a_block = awaited.is_some_and(|opening| !line.contains(opening));
                return is_inside_a_block || stands_alone(marker, line);
            }
            awaited = awaited.or_else(|| block_closed_by(line));
            match awaited {
                Some(opening) if !line.contains(opening) => {}
                _ if is_comment(line) => awaited = None,
                _ => return false,
            }
        }
        false
    }
}

impl Setting {
    /// A value that cannot be read accepts no comment, since it may be a misspelt `never`.
    fn read(keys: &CheckKeys, faults: &mut Vec<Fault>) -> Self {
        let known_faults = faults.len();
        let markers: Vec<String> = keys.list(KEY, faults).iter().map(|marker| marker.trim().to_owned()).collect();
        if faults.len() > known_faults || matches!(&markers[..], [word] if word.eq_ignore_ascii_case(NEVER)) {
            return Self::Never;
        }
        let is_no_marker = |marker: &&String| {
            let word = marker.to_lowercase();
            let is_misspelt_never = strsim::damerau_levenshtein(&word, NEVER) == 1;
            SETTINGS.contains(&word.as_str()) || is_misspelt_never || !word.contains(char::is_alphabetic)
        };
        let Some(wrong) = markers.iter().find(is_no_marker) else { return Self::Also(markers) };
        let message = format!("`{KEY}` cannot hold `{}` here", text::shorten(wrong, 60));
        let help = "write `allow: never`, or list other tools' markers as in `allow: [biome-ignore]`";
        faults.push(Fault::error(Code::CheckBroken, message, help).at_line(keys.front.line(KEY)));
        Self::Never
    }
}

/// Returns what is wrong with a rule's `allow`.
pub fn faults(rule: &Rule) -> Vec<Fault> {
    let mut faults = Vec::new();
    let is_set = Allow::read(rule, &mut faults).field().is_some();
    let has_a_use = rule.check_keys.iter().any(|keys| EXEMPTIBLE.iter().any(|key| keys.has(key)));
    if is_set && !has_a_use {
        let message = "`allow` does nothing here, since no comment exempts from this rule's checks";
        let help = "remove it; it belongs beside `forbid`, `syntax`, `with`, `require` or `max_lines`";
        faults.push(Fault::warning(Code::CheckIdle, message, help).at_line(rule.front.line(KEY)));
    }
    faults
}

/// Returns the comments that exempt from the new version of a rule and not from the old, as clauses about the rule.
pub fn weakenings(old: &Rule, new: &Rule) -> Vec<String> {
    let (old, new) = (Allow::of(old), Allow::of(new));
    let mut accepted: Vec<&str> = missing(new.markers(), old.markers()).map(String::as_str).collect();
    if new.is_possible() && !old.is_possible() {
        accepted.insert(0, ALLOW.trim_end_matches(':'));
    }
    accepted.iter().map(|comment| format!("now lets `{comment}` exempt from it")).collect()
}

/// Checks whether a line that holds a marker holds no code.
fn stands_alone(marker: &str, line: &str) -> bool {
    let (before, after) = line.split_once(marker).unwrap_or_default();
    // This covers the comments of other languages, such as `;;`, `%` and `{#`, and attributes such as `#[allow(..)]`.
    let is_opening = before.trim().chars().all(|sign| "/*#-;<!%{([@".contains(sign));
    is_comment(line) || is_opening && !has_code_after_a_comment(after)
}

/// Checks whether a line holds nothing but a comment, or the start of one.
fn is_comment(line: &str) -> bool {
    let line = line.trim();
    // JSX puts a comment between braces.
    let opens_a_block = |(opening, _): &(&str, &str)| line.strip_prefix('{').unwrap_or(line).starts_with(opening);
    LINE_COMMENTS.iter().any(|opening| line.starts_with(opening))
        || BLOCK_COMMENTS.iter().any(opens_a_block) && !has_code_after_a_comment(line)
}

fn has_code_after_a_comment(text: &str) -> bool {
    let mut rests = BLOCK_COMMENTS.iter().filter_map(|(_, closing)| text.split_once(closing));
    rests.any(|(_, rest)| rest.contains(char::is_alphanumeric))
}

/// If a line ends a block comment, returns the text that opens such a comment.
fn block_closed_by(line: &str) -> Option<&'static str> {
    let line = line.trim_end().trim_end_matches('}');
    BLOCK_COMMENTS.iter().find(|(_, closing)| line.ends_with(closing)).map(|(opening, _)| *opening)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Checks whether the last line of a text is exempt from the rule `r`.
    fn is_exempt(text: &str) -> bool {
        let markers = ["biome-ignore", "noqa", "allow(clippy::unwrap_used)"].map(str::to_owned);
        let mut lines = text.lines().rev();
        Allow { id: "r", setting: Setting::Also(markers.to_vec()) }.covers_line(lines.next().unwrap(), lines)
    }

    #[test]
    fn a_comment_alone_above_a_line_exempts_it() {
        let above = [
            "// inforce-allow: r",
            "  #inforce-allow: q, r because",
            "{/* inforce-allow: r */}",
            "<!-- inforce-allow: r -->",
            ";; inforce-allow: r",
            "// Legacy, so inforce-allow: r",
            "// biome-ignore lint/a: why",
            "// biome-ignore lint/a: a reason\n// that wraps\n// twice",
            "/* biome-ignore lint/a: a reason\n   that wraps */",
            "/**\n * biome-ignore lint/a: a reason\n * that wraps\n */",
            "{/* biome-ignore lint/a: a reason\n  that wraps */}",
            "#[allow(clippy::unwrap_used)]",
        ];
        for above in above {
            assert!(is_exempt(&format!("a();\n{above}\nb();")), "{above}");
        }
        assert!(is_exempt("b()  # noqa: T201"));
    }

    #[test]
    fn a_comment_that_belongs_to_other_code_exempts_nothing() {
        let above = [
            "a(); // inforce-allow: r",
            "}); // inforce-allow: r",
            "/* inforce-allow: r */ a();",
            "#define A 1 // inforce-allow: r",
            "// inforce-allow: r\n",
            "// inforce-allow: other",
            "a(); // biome-ignore lint/a: why",
            "// biome-ignore lint/a: why\na();",
            "// biome-ignore lint/a: why\na(); /* b */",
            "// biome-ignore lint/a: why\n",
            "// biome-ignored",
        ];
        for above in above {
            assert!(!is_exempt(&format!("{above}\nb();")), "{above}");
        }
    }
}
