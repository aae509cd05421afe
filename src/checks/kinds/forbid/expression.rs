//! This module reads one `forbid` expression as its author meant it.
//!
//! People bring habits from other languages and from word processors, and the result is often a valid expression that
//! matches nothing. Where the meaning is certain, [`as_meant`] rewrites it. Everything else stays as it is written, and
//! is reported as a fault.

/// A literal is an expression between delimiters, such as JavaScript's `/todo/i`.
pub struct Literal<'a> {
    pub body: &'a str,
    flags: &'a str,
}

/// Rewrites a regex literal of another language in our syntax. It compiles nothing, since every hook runs it.
pub fn as_meant(written: String) -> String {
    let Some(literal) = Literal::parse(&written).filter(Literal::is_certain) else { return written };
    // The other flags change nothing when one line is searched.
    let ignore_case = if literal.flags.contains('i') { "(?i)" } else { "" };
    format!("{ignore_case}{}", literal.body)
}

impl<'a> Literal<'a> {
    pub fn parse(written: &'a str) -> Option<Self> {
        // PHP also takes `~` and `#` as delimiters.
        let delimiter = written.chars().next().filter(|first| "/~#".contains(*first))?;
        let (body, flags) = written[1..].rsplit_once(delimiter)?;
        let is_path = has_unescaped(body, delimiter);
        if body.is_empty() || body.ends_with('\\') && !body.ends_with(r"\\") || is_path || !are_flags(flags) {
            return None;
        }
        if delimiter != '/' && flags != "i" {
            return None;
        }
        Some(Self { body, flags })
    }

    /// Returns whether this is surely a regex literal. `/tmp/` and `/v\d+/` are not, since each could be a folder's
    /// name between slashes.
    fn is_certain(&self) -> bool {
        const NOT_IN_A_NAME: [&str; 10] = [r"\(", r"\[", r"\b", r"\s", r"\$", " ", "=", "'", "\"", "(?i)"];
        let body = self.body;
        let is_anchored = body.starts_with('^') || body.ends_with('$');
        let is_choice = body.contains('|') && !body.contains('(');
        let is_member = body.match_indices(r"\.").any(|(at, _)| body[..at].ends_with(char::is_alphanumeric));
        self.flags.contains(['i', 'g'])
            || is_anchored
            || is_choice
            || is_member
            || NOT_IN_A_NAME.iter().any(|sign| body.contains(sign))
    }
}

/// Checks whether a text looks like regex flags. People write flags in alphabetical order, which tells them apart from
/// a folder such as `img`.
fn are_flags(flags: &str) -> bool {
    let are_known = flags.chars().all(|flag| "gimsu".contains(flag));
    are_known && (flags == "ig" || flags.as_bytes().is_sorted_by(|a, b| a < b))
}

/// Checks whether `wanted` occurs in an expression with no backslash before it, and outside any character class.
pub fn has_unescaped(expression: &str, wanted: char) -> bool {
    let mut is_in_class = false;
    let mut characters = expression.chars();
    while let Some(character) = characters.next() {
        match character {
            '\\' => drop(characters.next()),
            '[' => is_in_class = true,
            ']' => is_in_class = false,
            _ if character == wanted && !is_in_class => return true,
            _ => {}
        }
    }
    false
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_regex_literal_loses_its_delimiters() {
        let cases = [
            (r"/console\.log/", r"console\.log"),
            (r"/\.only\(/g", r"\.only\("),
            ("/todo/i", "(?i)todo"),
            ("/todo/gim", "(?i)todo"),
            ("/TODO|FIXME/", "TODO|FIXME"),
            (r"/^import .*\/lib/", r"^import .*\/lib"),
            ("~var_dump~i", "(?i)var_dump"),
        ];
        for (written, meant) in cases {
            assert_eq!(as_meant(written.to_owned()), meant);
        }
    }

    #[test]
    fn a_path_or_a_comment_keeps_its_slashes() {
        let paths = ["/tmp/", r"/api/v\d+/", r"/v\d+/", "/assets/img", "/etc/passwd", r"/\.git/", "/(a|b)/"];
        for written in paths.into_iter().chain(["//", "/", r"/\*.*\*/", "// TODO", r"#\s+#", r"/a b\/"]) {
            assert_eq!(as_meant(written.to_owned()), written);
        }
    }
}
