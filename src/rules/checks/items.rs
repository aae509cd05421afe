//! Reads a list of expressions or commands from the raw text of a frontmatter value.
//!
//! A YAML parser is not enough here. It rejects `"console\.log"`, turns `"\b"` into a backspace, and takes `[Tt]odo`
//! for a broken list. Our lenient glob reader would split `a{1,2}` and trim `'var '`.

use crate::rules::frontmatter::{Field, Frontmatter, Value, starts_with_bullet};

type Cause = &'static str;

/// Word processors, Markdown and raw strings use these pairs of opening and closing quotes.
const OTHER_QUOTES: [(&str, &str); 12] = [
    ("‘", "’"),
    ("’", "’"),
    ("“", "”"),
    ("”", "”"),
    ("„", "“"),
    ("«", "»"),
    ("`", "`"),
    ("r'", "'"),
    ("r\"", "\""),
    ("r#\"", "\"#"),
    ("@\"", "\""),
    ("%r{", "}"),
];

/// An unquoted item that starts with one of these is another tool's way to write an expression.
const WRAPPERS: [&str; 9] =
    ["pattern: ", "regex: ", "regexp: ", "match: ", "re.compile(", "new RegExp(", "!!", "!regex", "!ruby/"];

/// Returns the items of a key, or an empty list if the key is absent or has no value. The items of a repeated key are
/// concatenated.
pub fn of(front: &Frontmatter, key: &str) -> Result<Vec<String>, Cause> {
    let mut items = Vec::new();
    for field in front.fields_named(key) {
        items.extend(of_field(field)?);
    }
    items.retain(|item| !item.is_empty());
    if !matches!(key, "forbid" | "require" | "message") {
        items = items.iter().map(|command| with_plain_characters(command)).collect();
    }
    // Under `needs`, a comma could mean "and" or "or", so it is reported there.
    if matches!(key, "commands" | "via") {
        items = items.into_iter().flat_map(super::spelling::split_at_commas).collect();
    }
    Ok(items)
}

fn of_field(field: &Field) -> Result<Vec<String>, Cause> {
    let written = &field.written;
    let block = match &field.value {
        Value::Text(block) if written.starts_with(['|', '>']) => block,
        _ => return parse(written),
    };
    if block.lines().all(|line| line.starts_with("- ")) {
        return parse(&format!("\n{}", written.split_once('\n').unwrap_or_default().1));
    }
    // A block has one item to a line, and no quoting.
    let items: Vec<String> = block.lines().map(|line| line.trim().to_owned()).filter(|item| !item.is_empty()).collect();
    let lines: Vec<&str> = written.lines().skip(1).map(str::trim).filter(|line| !line.is_empty()).collect();
    let is_folded = written.starts_with('>') && items.len() < lines.len();
    // A long command may be wrapped. If the lines of `needs` were meant as several commands, the check can never pass,
    // so the mistake is obvious.
    let is_wrapped_command = match field.key.as_str() {
        "forbid" | "require" | "message" => false,
        "needs" => true,
        _ => lines.iter().skip(1).all(|line| line.starts_with('-')),
    };
    if is_folded && !is_wrapped_command {
        return Err("`>` joins its lines into one, and they may be meant as several");
    }
    Ok(items)
}

/// Undoes what a word processor does to a command: `git push —force` is `git push --force`.
fn with_plain_characters(command: &str) -> String {
    if command.is_ascii() {
        return command.to_owned();
    }
    let plain = command.replace(['‘', '’'], "'").replace(['“', '”'], "\"").replace('\u{a0}', " ");
    let with_hyphens = |word: &str| match word.strip_prefix(['–', '—']) {
        Some(letter) if letter.len() == 1 => format!("-{letter}"),
        Some(name) => format!("--{}", name.trim_start_matches('-')),
        None => word.to_owned(),
    };
    plain.replace(['\u{200b}', '\u{feff}'], "").split(' ').map(with_hyphens).collect::<Vec<_>>().join(" ")
}

fn parse(written: &str) -> Result<Vec<String>, Cause> {
    let is_remark = |line: &&str| line.is_empty() || line.starts_with('#');
    let lines: Vec<&str> = written.lines().map(str::trim).filter(|line| !is_remark(line)).collect();
    if lines.is_empty() && written.starts_with('#') {
        return Err("without quotes, a value that starts with `#` is a comment");
    }
    let starts_below_the_key = written.lines().next().is_some_and(|first| is_remark(&first.trim()));
    if starts_below_the_key && lines.iter().all(|line| line.starts_with('-') || starts_with_bullet(line)) {
        let after_bullet = |line: &&str| single(line[line.ceil_char_boundary(1)..].trim_start());
        return lines.iter().map(after_bullet).collect();
    }
    let joined = lines.join("\n");
    if let Some(inside) = joined.strip_prefix('[')
        && !inside.strip_suffix(']').is_some_and(is_class)
    {
        match bracketed(inside) {
            Ok(items) => return Ok(items),
            Err(cause) if inside.trim_start().starts_with(['\'', '"']) || lines.len() > 1 => return Err(cause),
            // This is an expression that starts with a character class, rather than a list.
            Err(_) => {}
        }
    }
    match lines[..] {
        [] | ["~" | "null"] => Ok(Vec::new()),
        [line] => Ok(vec![single(line)?]),
        _ => Err("it is neither one line nor a list"),
    }
}

/// Checks whether the text between two brackets is a character class, such as `[a-z]` or `[^\x00-\x7F]`, rather than a
/// list.
fn is_class(inside: &str) -> bool {
    let mut rest = inside.strip_prefix('^').unwrap_or(inside);
    if rest.chars().count() > 1 && rest.chars().all(|sign| !sign.is_ascii() && !sign.is_alphanumeric()) {
        return true;
    }
    while let Some(after_range) = skip_character(rest).and_then(|rest| skip_character(rest.strip_prefix('-')?)) {
        if after_range.is_empty() {
            return true;
        }
        rest = after_range;
    }
    false
}

/// Returns the text after its first character, which may be written as an escape such as `\x7F`.
fn skip_character(text: &str) -> Option<&str> {
    match text.get(..2) {
        Some("\\x") => text.get(4..),
        Some("\\u") => text.get(6..),
        _ => text.strip_prefix(char::is_alphanumeric),
    }
}

/// Parses a line that holds one item and an optional comment.
fn single(line: &str) -> Result<String, Cause> {
    if let Some((item, _)) = in_other_quotes(line, &[]) {
        return Ok(item);
    }
    if !line.starts_with(['\'', '"']) {
        return unquoted(line.split_once(" #").map_or(line, |(item, _)| item));
    }
    let (item, rest) = quoted(line)?;
    if !skip_remarks(rest).is_empty() {
        return Err("there is more after the closing quote");
    }
    Ok(item)
}

fn unquoted(item: &str) -> Result<String, Cause> {
    if WRAPPERS.iter().any(|wrapper| item.starts_with(wrapper)) {
        return Err("an item is the expression alone, and needs quotes if it does start with these words");
    }
    Ok(item.trim_end().to_owned())
}

/// If `text` starts with one of [`OTHER_QUOTES`], returns the quoted item and the text after it.
///
/// The item ends at the first closing quote that is followed by one of `separators` or by the end of the text.
fn in_other_quotes<'a>(text: &'a str, separators: &[char]) -> Option<(String, &'a str)> {
    let (inside, closing) = OTHER_QUOTES.iter().find_map(|(open, close)| Some((text.strip_prefix(open)?, *close)))?;
    let mut splits = inside.match_indices(closing).map(|(at, _)| (&inside[..at], &inside[at + closing.len()..]));
    let (item, rest) =
        splits.find(|(_, rest)| skip_remarks(rest).chars().next().is_none_or(|next| separators.contains(&next)))?;
    // A rule may forbid such quotes themselves, as `“|”` does.
    if !item.contains(char::is_alphanumeric) {
        return None;
    }
    Some((item.to_owned(), rest))
}

/// Parses the items of a list such as `[a, 'b']`, given the text after the `[`.
fn bracketed(mut rest: &str) -> Result<Vec<String>, Cause> {
    let mut items = Vec::new();
    loop {
        rest = skip_remarks(rest);
        if let Some(after) = rest.strip_prefix(']') {
            if !skip_remarks(after).is_empty() {
                return Err("there is more after the closing `]`");
            }
            return Ok(items);
        }
        let (item, after) = match in_other_quotes(rest, &[',', ']']) {
            Some(found) => found,
            None if rest.starts_with(['\'', '"']) => quoted(rest)?,
            None => bare(rest)?,
        };
        items.push(item);
        rest = skip_remarks(after);
        match rest.chars().next() {
            Some(',') => rest = &rest[1..],
            Some(']') => {}
            Some(_) => return Err("a comma is missing, or a quote stands inside quotes of its own kind"),
            None => return Err("the `[` is never closed"),
        }
    }
}

fn skip_remarks(mut text: &str) -> &str {
    while text.trim_start().starts_with('#') {
        text = text.trim_start().split_once('\n').map_or("", |(_, below)| below);
    }
    text.trim_start()
}

/// Returns the quoted item at the start of `text`, and the text after it.
///
/// In double quotes, only `\\` and `\"` are escapes. Any other backslash belongs to the expression.
fn quoted(text: &str) -> Result<(String, &str), Cause> {
    let (quote, mut rest) = text.split_at(1);
    let escapes: &[&str] = if quote == "'" { &["''"] } else { &["\\\\", "\\\""] };
    let mut item = String::new();
    while let Some(next) = rest.chars().next() {
        if escapes.iter().any(|escape| rest.starts_with(escape)) {
            item.push_str(&rest[1..2]);
            rest = &rest[2..];
        } else if let Some(after) = rest.strip_prefix(quote) {
            return Ok((item, after));
        } else {
            item.push(if next == '\n' { ' ' } else { next });
            rest = &rest[next.len_utf8()..];
        }
    }
    Err("a quote is never closed")
}

/// Parses an unquoted list item. It ends at a comma or a `]` that is outside its own brackets.
fn bare(text: &str) -> Result<(String, &str), Cause> {
    let mut depth = 0_usize;
    let mut characters = text.char_indices();
    while let Some((at, character)) = characters.next() {
        match character {
            '\\' => drop(characters.next()),
            ',' | ']' | '\n' if depth == 0 => return Ok((unquoted(&text[..at])?, &text[at..])),
            '[' | '{' | '(' => depth += 1,
            ']' | '}' | ')' => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    Err("the `[` is never closed")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rules::frontmatter;

    fn read(value: &str) -> Result<Vec<String>, Cause> {
        of(&frontmatter::read(&format!("forbid: {value}\nstatus: active\n"), 2), "forbid")
    }

    #[test]
    fn an_expression_is_read_as_its_author_meant_it() {
        let cases: &[(&str, &[&str])] = &[
            (r"['console\.log\(']", &[r"console\.log\("]),
            (r#"["console\.log\(", "a,b"]"#, &[r"console\.log\(", "a,b"]),
            (r#"["console\\.log\\(", "say \"hi\""]"#, &[r"console\.log\(", r#"say "hi""#]),
            (r#""\bvar\b""#, &[r"\bvar\b"]),
            ("['var ', 'it''s', '# TODO'] # why", &["var ", "it's", "# TODO"]),
            (r"\d{1,3},\d+", &[r"\d{1,3},\d+"]),
            (r"[\d{1,3}, print\(, [Tt]odo]", &[r"\d{1,3}", r"print\(", "[Tt]odo"]),
            ("[Tt]odo", &["[Tt]odo"]),
            ("[0-9]{3}[a-z]", &["[0-9]{3}[a-z]"]),
            ("\n  - 'a, b'\n  # why\n  - : any # no\n  - [ab]c", &["a, b", ": any", "[ab]c"]),
            ("[\n  'a', # why\n  b,\n]", &["a", "b"]),
            ("|\n  a, b\n  \\bc", &["a, b", r"\bc"]),
            ("--no-verify", &["--no-verify"]),
            ("['é', '']", &["é"]),
            ("a\nforbid: [b, c]", &["a", "b", "c"]),
            ("[‘a, b’, “it’s”, `c`]", &["a, b", "it’s", "c"]),
            (r"r'\bvar\b' # why", &[r"\bvar\b"]),
            ("\n• a\n• ‘b’", &["a", "b"]),
            ("|\n  - 'a'\n  - b", &["a", "b"]),
            (">\n  a b", &["a b"]),
            ("“|”", &["“|”"]),
            ("[“”]", &["[“”]"]),
            (r"[^\x00-\x7F]", &[r"[^\x00-\x7F]"]),
            ("[a-zA-Z]", &["[a-zA-Z]"]),
            ("[x-api-key]", &["x-api-key"]),
            ("[]", &[]),
            ("", &[]),
        ];
        for (written, meant) in cases {
            assert_eq!(read(written).unwrap(), *meant, "{written}");
        }
    }

    #[test]
    fn a_list_that_could_be_misread_is_refused() {
        let broken = ["['a', 'b'", "['it's']", "'a', 'b'", "'open", "['a'] b", "\n  a: 1\n  b: 2"];
        let capabilities = [">\n  a\n  b", ">-\n  a\n  b", "#include", "\n  - pattern: a", "re.compile('a')"];
        for written in broken.into_iter().chain(capabilities) {
            assert!(read(written).is_err(), "{written}");
        }
    }
}
