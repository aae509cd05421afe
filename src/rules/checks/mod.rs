//! What a rule has a machine check, beside its text.

pub(super) mod expression;
mod items;

use regex::Regex;
use serde::{Deserialize, Serialize};

use super::Fault;
use super::frontmatter::{self, Frontmatter};
use crate::base::text;

/// Words that make a shell line of a command. A pattern that holds one could never match.
const OPERATORS: [&str; 8] = ["&&", "||", "|", ";", "&", ">", ">>", "2>&1"];

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Guard {
    Deny,
    Ask,
}

impl Guard {
    /// The values of `write` and `run`.
    pub const WORDS: [(&str, Self); 2] = [("deny", Self::Deny), ("ask", Self::Ask)];

    pub fn name(self) -> &'static str {
        match self {
            Self::Deny => "deny",
            Self::Ask => "ask",
        }
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Checks {
    /// Regular expressions that no added line may match.
    pub forbid: Vec<String>,
    /// The commands before which the rule arrives.
    pub commands: Vec<String>,
    /// Refuses those commands, or has a person asked.
    pub run: Option<Guard>,
    /// The command that must succeed after the last change under the rule's paths.
    pub needs: Option<String>,
    /// The commands that may change a guard's files.
    pub via: Vec<String>,
}

impl Checks {
    /// For an expression that does not compile.
    pub const HOW_TO_MEND: &str = "a plain `(`, `[` or `{` needs a backslash, and there is no look-around";

    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// Whether they can refuse anything. `commands` alone only says when a rule arrives.
    pub fn can_refuse(&self) -> bool {
        !self.forbid.is_empty() || self.run.is_some() || self.needs.is_some()
    }

    /// Reads the keys. A broken one is a fault that leaves the others standing. Only `commands` can
    /// keep the rule out, since without it the rule would apply more widely than was meant.
    ///
    /// No expression is compiled here: a hook reads many rules that its call does not concern.
    pub(super) fn read(front: &Frontmatter, faults: &mut Vec<Fault>) -> Result<Self, Fault> {
        let commands = items::of(front, "commands").map_err(|cause| {
            let message = format!("`commands` cannot be read: {cause}");
            frontmatter::unreadable(front.line("commands"), message, "write it as `commands: ['git commit']`")
        })?;
        Ok(Self {
            forbid: items_or_none(front, "forbid", faults).into_iter().map(expression::as_meant).collect(),
            commands: sound_commands(commands, front.line("commands"), faults),
            run: read_run(front, faults),
            needs: read_needs(front, faults),
            via: sound_commands(items_or_none(front, "via", faults), front.line("via"), faults),
        })
    }

    /// Compiles one expression of `forbid`. The error is the cause, in one line.
    pub fn compile(expression: &str) -> Result<Regex, String> {
        Regex::new(expression).map_err(|error| {
            // The crate first draws the expression, with a mark under the fault.
            let said = error.to_string();
            let last = said.lines().last().unwrap_or_default();
            last.trim_start_matches("error: ").trim_end_matches('.').to_owned()
        })
    }
}

fn broken(message: String, remedy: &str, line: usize) -> Fault {
    Fault::error("check-broken", message, format!("{remedy}; until then it checks nothing")).at_line(line)
}

fn items_or_none(front: &Frontmatter, key: &str, faults: &mut Vec<Fault>) -> Vec<String> {
    items::of(front, key).unwrap_or_else(|cause| {
        let remedy = format!("write it as `{key}: ['first', 'second']`");
        faults.push(broken(format!("`{key}` cannot be read: {cause}"), &remedy, front.line(key)));
        Vec::new()
    })
}

fn read_run(front: &Frontmatter, faults: &mut Vec<Fault>) -> Option<Guard> {
    front.choice("run", &Guard::WORDS).unwrap_or_else(|fault| {
        faults.push(broken(fault.message, "use one of deny, ask", fault.line));
        None
    })
}

fn read_needs(front: &Frontmatter, faults: &mut Vec<Fault>) -> Option<String> {
    let line = front.line("needs");
    let mut commands = sound_commands(items_or_none(front, "needs", faults), line, faults);
    if commands.len() > 1 {
        let help = "give each command a rule of its own, or name a script that runs them; until then the first counts";
        faults.push(Fault::error("check-broken", "`needs` takes one command", help).at_line(line));
        commands.truncate(1);
    }
    commands.pop()
}

/// Leaves out, with a fault, each pattern that no command could match.
fn sound_commands(patterns: Vec<String>, line: usize, faults: &mut Vec<Fault>) -> Vec<String> {
    let mut sound = Vec::new();
    for pattern in patterns {
        let shown = text::shorten(&pattern, 80);
        let Some(words) = shlex::split(&pattern) else {
            faults.push(broken(format!("a quote in the command `{shown}` is never closed"), "close it", line));
            continue;
        };
        let is_operator = |word: &String| OPERATORS.contains(&word.as_str());
        if words.iter().any(is_operator) {
            let message = format!("`{shown}` is a shell line, and a pattern is the words of one command");
            faults.push(broken(message, "name one command, or a script that runs the line", line));
        } else if !words.is_empty() {
            sound.push(pattern.trim().to_owned());
        }
    }
    sound
}
