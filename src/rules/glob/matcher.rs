//! Matches a pattern without braces directly from its text, and generates an example path that it matches.

pub fn segments(text: &str) -> std::str::Split<'_, char> {
    text.split('/')
}

/// Matches a pattern without braces. `**` stands for any number of folders, or for none.
pub fn matches(pattern: &str, path: &str, fold: bool) -> bool {
    let (mut pattern, mut path) = (segments(pattern), segments(path));
    // For backtracking, this holds the pattern after the last `**` and the rest of the path that it was last tried on.
    let mut retry = None;
    loop {
        let wanted = pattern.next();
        if wanted == Some("**") {
            retry = Some((pattern.clone(), path.clone()));
            continue;
        }
        match (wanted, path.next()) {
            (None, None) => return true,
            (Some(wanted), Some(name)) if matches_name(wanted, name, fold) => continue,
            _ => {}
        }
        let Some((after, skipped)) = &mut retry else { return false };
        if skipped.next().is_none() {
            return false;
        }
        (pattern, path) = (after.clone(), skipped.clone());
    }
}

/// Matches one file or folder name. On a mismatch, it backtracks and lets the last `*` take one more character.
pub fn matches_name(pattern: &str, name: &str, fold: bool) -> bool {
    let (mut pattern, mut name) = (pattern.chars(), name.chars());
    let mut retry = None;
    loop {
        let wanted = pattern.next();
        if wanted == Some('*') {
            retry = Some((pattern.clone(), name.clone()));
            continue;
        }
        let same = |a: char, b: char| a == b || fold && a.to_lowercase().eq(b.to_lowercase());
        let fits = match (wanted, name.next()) {
            (None, None) => return true,
            (Some('?'), Some(_)) => true,
            (Some('\\'), Some(c)) => same(pattern.next().unwrap_or('\\'), c),
            (Some('['), Some(c)) => match class(pattern.as_str()) {
                Some((members, rest)) => {
                    pattern = rest.chars();
                    in_class(members, c)
                }
                None => c == '[',
            },
            (Some(wanted), Some(c)) => same(wanted, c),
            _ => false,
        };
        if !fits {
            let Some((after, skipped)) = &mut retry else { return false };
            if skipped.next().is_none() {
                return false;
            }
            (pattern, name) = (after.clone(), skipped.clone());
        }
    }
}

/// Splits the text after a `[` into the class's members and what follows its `]`.
fn class(text: &str) -> Option<(&str, &str)> {
    let first = usize::from(text.starts_with(['!', '^']));
    let (end, _) = text.char_indices().skip(first + 1).find(|(_, c)| *c == ']')?;
    Some((&text[..end], &text[end + 1..]))
}

fn in_class(members: &str, c: char) -> bool {
    let inverse = members.strip_prefix(['!', '^']);
    let mut members = inverse.unwrap_or(members).chars();
    while let Some(low) = members.next() {
        let ranged = members.as_str().len() > 1 && members.as_str().starts_with('-');
        let high = if ranged { members.nth(1).unwrap_or(low) } else { low };
        if (low..=high).contains(&c) {
            return inverse.is_none();
        }
    }
    inverse.is_some()
}

pub fn has_open_class(segment: &str) -> bool {
    let mut chars = segment.chars();
    while let Some(c) = chars.next() {
        match c {
            '\\' => drop(chars.next()),
            '[' => match class(chars.as_str()) {
                Some((_, rest)) => chars = rest.chars(),
                None => return true,
            },
            _ => {}
        }
    }
    false
}

pub fn example(pattern: &str) -> String {
    let named: Vec<&str> = segments(pattern).filter(|segment| *segment != "**").collect();
    let mut path = String::new();
    let joined = named.join("/");
    let mut chars = joined.chars();
    while let Some(c) = chars.next() {
        match (c, class(chars.as_str())) {
            ('*', _) => path.push_str("example"),
            ('?', _) => path.push('x'),
            ('\\', _) => path.extend(chars.next()),
            ('[', Some((members, rest))) => {
                path.extend(members.chars().chain(['x', '0']).find(|c| in_class(members, *c)));
                chars = rest.chars();
            }
            _ => path.push(c),
        }
    }
    let is_file = path.rsplit('/').next().is_some_and(|name| name.trim_start_matches('.').contains('.'));
    if is_file || !pattern.ends_with("**") {
        return path;
    }
    if path.is_empty() { "example.txt".to_owned() } else { path + "/example.txt" }
}
