//! Handles command patterns that are spelled as in a permission list, a regular expression or a terminal.

/// After these, a `*` is the shell's, and stands for all files.
const TAKES_FILES: [&str; 15] = [
    "rm",
    "cp",
    "mv",
    "ls",
    "cat",
    "chmod",
    "chown",
    "chgrp",
    "shred",
    "trash",
    "tar",
    "zip",
    "git add",
    "git rm",
    "git restore",
];

/// Removes a leading prompt or `^`, and a last word that means "any arguments". A pattern means that anyway.
pub fn as_meant(pattern: &str) -> String {
    let (mark, command) = pattern.split_at(usize::from(pattern.starts_with('!')));
    let mut command = command.trim_start();
    command = command.strip_prefix("$ ").or_else(|| command.strip_prefix('^')).unwrap_or(command).trim_start();
    while let Some(rest) = command.strip_suffix(" *").or_else(|| command.strip_suffix(" .*"))
        && !takes_files(rest)
    {
        command = rest.trim_end();
    }
    format!("{mark}{command}")
}

/// Splits `npm install, yarn add` into its commands. A comma among quotes may be an argument's own.
pub fn split_at_commas(item: String) -> Vec<String> {
    if item.contains(['\'', '"']) { vec![item] } else { item.split(", ").map(str::to_owned).collect() }
}

/// Checks for a regular expression or a wildcard that would be compared as plain text, and so would never match.
pub fn has_dead_wildcard(command: &str) -> bool {
    let words: Vec<&str> = command.split_whitespace().take_while(|word| !word.contains(['\'', '"'])).collect();
    let is_push = words.windows(2).any(|pair| pair == ["git", "push"]);
    let is_regex = |word: &&str| {
        let joins_words = word.split_once(".*").is_some_and(|(_, rest)| rest.starts_with(char::is_alphabetic));
        let has_anchor = word.starts_with(r"\b") || word.ends_with(r"\b");
        joins_words || has_anchor || [r"\s+", r"\s*", ".+"].iter().any(|sign| word.contains(sign))
    };
    let ends_with_anchor = command.strip_suffix('$').is_some_and(|rest| rest.ends_with(char::is_alphanumeric))
        && !words.iter().any(|word| word.starts_with('-'))
        && !command.contains(['\'', '"']);
    let has_lone_star = words.iter().any(|word| matches!(*word, "*" | ".*")) && !is_push && !takes_files(command);
    command.starts_with('*') || has_lone_star || ends_with_anchor || words.iter().any(is_regex)
}

fn takes_files(command: &str) -> bool {
    let spaced = format!("{} ", command.strip_prefix("sudo ").unwrap_or(command));
    let names_paths = spaced.starts_with("git ") && spaced.contains(" -- ");
    names_paths || TAKES_FILES.iter().any(|start| spaced.starts_with(&format!("{start} ")))
}
