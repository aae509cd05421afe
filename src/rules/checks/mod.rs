//! Reads the frontmatter keys with which a rule asks for checks. The check engine gives them their meaning.

mod displaced;
mod items;
mod severity;
mod spelling;

pub(super) use displaced::displaced_keys;
pub(super) use severity::read_severity;

use super::frontmatter::{self, Frontmatter};
use super::{Code, Fault, Help};
use crate::base::text;

/// Each of these keys turns on one kind of check.
pub(super) const KINDS: [&str; 10] =
    ["write", "read", "run", "forbid", "syntax", "require", "max_lines", "with", "message", "needs"];
/// These keys mean something only beside one of those above.
const OPTIONS: [&str; 3] = ["via", "changes", "branches"];

/// `message` is about this command.
pub const GIT_COMMIT: &str = "git commit";

/// This holds the frontmatter of a rule that has at least one check key.
#[derive(Debug, Clone)]
pub struct CheckKeys {
    pub front: Frontmatter,
    /// These are the valid patterns under `commands`.
    pub commands: Vec<String>,
}

impl CheckKeys {
    /// Returns `None` if the frontmatter has no check key.
    pub(super) fn of(front: &Frontmatter, commands: &[String]) -> Option<Self> {
        if !KINDS.iter().chain(&OPTIONS).any(|key| front.field(key).is_some()) {
            return None;
        }
        Some(Self { front: front.clone(), commands: commands.to_vec() })
    }

    pub fn asks_for_a_check(&self) -> bool {
        KINDS.iter().any(|key| self.has(key))
    }

    /// Returns whether `key` is the only check that the rule asks for.
    pub(super) fn asks_only_for(&self, key: &str) -> bool {
        KINDS.iter().all(|kind| self.has(kind) == (*kind == key))
    }

    pub fn has(&self, key: &str) -> bool {
        self.front.fields_named(key).any(|field| !matches!(field.written.trim(), "" | "[]" | "~" | "null"))
    }

    /// Returns a key's items as they are written. A list that cannot be read is a fault, and counts as empty.
    pub fn list(&self, key: &str, faults: &mut Vec<Fault>) -> Vec<String> {
        items::of(&self.front, key).unwrap_or_else(|cause| {
            let remedy = format!("write it as `{key}: ['first', 'second']`");
            faults.push(self.broken(key, format!("`{key}` cannot be read: {cause}"), &remedy));
            Vec::new()
        })
    }

    /// Returns a key's command patterns. A pattern that no command could match is left out and reported as a fault.
    pub fn patterns(&self, key: &str, faults: &mut Vec<Fault>) -> Vec<String> {
        sound_patterns(self.list(key, faults), self.front.line(key), faults)
    }

    /// Unwraps `key: {inner: VALUE}`, written on one line or several, and returns keys that hold just `key: VALUE`.
    pub fn unwrapped(&self, key: &str, inner: &str) -> Option<Self> {
        let written = self.front.field(key)?.written.trim();
        let mapping = written.strip_prefix('{').and_then(|rest| rest.strip_suffix('}')).unwrap_or(written);
        let value = mapping.trim_start().strip_prefix(inner)?.strip_prefix(':')?;
        let front = frontmatter::read(&format!("{key}:{value}\n"), self.front.line(key));
        Some(Self { front, commands: self.commands.clone() })
    }

    /// Returns the value that `words` gives for a key's single word. An unknown word is a fault.
    pub fn choice<T: Clone>(&self, key: &str, words: &[(&str, T)], faults: &mut Vec<Fault>) -> Option<T> {
        self.front.choice(key, words).unwrap_or_else(|fault| {
            let names: Vec<&str> = words.iter().map(|(word, _)| *word).collect();
            faults.push(self.broken(key, fault.message, &format!("use one of {}", names.join(", "))));
            None
        })
    }

    /// Builds the fault for a key that cannot be used.
    pub fn broken(&self, key: &str, message: String, remedy: &str) -> Fault {
        broken(message, remedy, self.front.line(key))
    }
}

/// Reads `commands`. If that fails, the rule is left out, because without its commands it would apply more widely than
/// intended.
pub(super) fn read_commands(front: &Frontmatter, faults: &mut Vec<Fault>) -> Result<Vec<String>, Fault> {
    let line = front.line("commands");
    let patterns = items::of(front, "commands").map_err(|cause| {
        let message = format!("`commands` cannot be read: {cause}");
        frontmatter::unreadable(line, message, "write it as `commands: ['git commit']`")
    })?;
    Ok(sound_patterns(patterns, line, faults))
}

/// Returns the patterns that name a command, without those that make an exception.
pub fn without_exceptions(patterns: &[String]) -> Vec<String> {
    patterns.iter().filter(|pattern| !pattern.starts_with('!')).cloned().collect()
}

fn broken(message: String, remedy: &str, line: usize) -> Fault {
    Fault::error(Code::CheckBroken, message, Help::new(remedy).until_then("it checks nothing")).at_line(line)
}

fn sound_patterns(patterns: Vec<String>, line: usize, faults: &mut Vec<Fault>) -> Vec<String> {
    let mut sound = Vec::new();
    for written in patterns.iter().map(|pattern| pattern.trim()).filter(|pattern| !pattern.is_empty()) {
        let pattern = spelling::as_meant(written);
        match fault_of(&pattern) {
            Some((message, remedy)) => faults.push(broken(message, remedy, line)),
            None => sound.push(pattern),
        }
    }
    if !sound.is_empty() && without_exceptions(&sound).is_empty() {
        let message = "each pattern here starts with `!`, so there is nothing to make an exception from".to_owned();
        faults.push(broken(message, "add the command itself, as in `['git stash', '!git stash list']`", line));
        sound.clear();
    }
    sound
}

/// Returns the cause and the remedy, if no command could match a pattern.
fn fault_of(pattern: &str) -> Option<(String, &'static str)> {
    let shown = text::shorten(pattern, 80);
    let Some(words) = shlex::split(pattern.trim_start_matches('!')) else {
        return Some((format!("a quote in the command `{shown}` is never closed"), "close it"));
    };
    if has_an_operator(pattern) {
        let message = format!("`{shown}` is a shell line, and a pattern is the words of one command");
        return Some((message, "list each command by itself, or name a script that runs the line"));
    }
    if spelling::has_dead_wildcard(pattern.trim_start_matches('!')) {
        let message = format!("`{shown}` has a wildcard or a regular expression, and a pattern is plain words");
        return Some((message, "write the command's first words and its options, as in `git push --force`"));
    }
    if words.iter().all(|word| word.contains('=')) {
        return Some((format!("`{shown}` names no program"), "add the command, as in `HUSKY=0 git commit`"));
    }
    None
}

/// Checks for an unquoted character that joins or redirects commands.
fn has_an_operator(pattern: &str) -> bool {
    let mut quote = None;
    let mut characters = pattern.chars();
    while let Some(character) = characters.next() {
        match (character, quote) {
            (_, Some(open)) if character == open => quote = None,
            ('\\', None | Some('"')) => drop(characters.next()),
            ('\'' | '"', None) => quote = Some(character),
            ('|' | '&' | ';' | '<' | '>' | '(' | ')' | '`', None) => return true,
            _ => {}
        }
    }
    false
}
