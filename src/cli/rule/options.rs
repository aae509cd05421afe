//! This module turns the options of `rule add` into the keys of a rule's checks.

use clap::builder::{PossibleValuesParser, TypedValueParser};

use crate::checks::Guard;
use crate::stack::record::DraftValue;

const TEXT: &str = "Checks on what a file holds";
const FILES: &str = "Checks on which files change";
const COMMANDS: &str = "Checks on commands";
const STAGING: &str = "Testing and staging";

#[derive(clap::Args)]
pub struct CheckOptions {
    /// Refuse new code that matches this ast-grep pattern, or a rule object such as '{kind: debugger_statement}'. Can
    /// be repeated
    #[arg(long, value_name = "PATTERN", allow_hyphen_values = true, help_heading = TEXT)]
    syntax: Vec<String>,
    /// Refuse added lines that match this regular expression. Can be repeated
    #[arg(long, value_name = "REGEX", allow_hyphen_values = true, help_heading = TEXT)]
    forbid: Vec<String>,
    /// Require a line that matches this regular expression in each new file. Can be repeated
    #[arg(long, value_name = "REGEX", allow_hyphen_values = true, help_heading = TEXT)]
    require: Vec<String>,
    /// Refuse to let a file grow past this many lines
    #[arg(long, value_name = "N", help_heading = TEXT)]
    max_lines: Option<u32>,
    /// Also accept another tool's comment, such as biome-ignore, as an exemption. `never` accepts no comment at all
    #[arg(long, value_name = "MARKER", help_heading = TEXT)]
    allow: Vec<String>,

    /// Guard the files under --path: refuse writes to them (deny), or ask you first (ask)
    #[arg(long, requires = "paths", value_parser = guard_words(), help_heading = FILES)]
    write: Option<Guard>,
    /// Allow this command to change the guarded files, for example their generator
    #[arg(long, value_name = "COMMAND", requires = "write", help_heading = FILES)]
    via: Vec<String>,
    /// When a file under --path changes, require a change to a file that matches GLOB. `$dir` and `$stem` stand for
    /// the first file's folder and name
    #[arg(long, value_name = "GLOB", help_heading = FILES)]
    with: Vec<String>,
    /// Apply --write or --with only to these kinds of change
    #[arg(long, value_delimiter = ',', value_parser = ["create", "edit", "delete"], help_heading = FILES)]
    changes: Vec<String>,
    /// Refuse reads of the files under --path (deny), or ask you first (ask)
    #[arg(long, requires = "paths", value_parser = guard_words(), help_heading = FILES)]
    read: Option<Guard>,

    /// Send the rule before the agent runs this command, for example 'git commit'. Start with `!` to make an exception
    #[arg(long = "command", alias = "commands", value_name = "COMMAND", help_heading = COMMANDS)]
    commands: Vec<String>,
    /// Refuse the commands named by --command (deny), or ask you first (ask)
    #[arg(long, requires = "commands", value_parser = guard_words(), help_heading = COMMANDS)]
    run: Option<Guard>,
    /// Require this command to pass on the current files before --command runs. Without --command, it must pass before
    /// the agent ends its turn. Can be repeated
    #[arg(long, value_name = "COMMAND", help_heading = COMMANDS)]
    needs: Vec<String>,
    /// Require only one of the --needs commands to pass, instead of all
    #[arg(long, requires = "needs", help_heading = COMMANDS)]
    any: bool,
    /// Require each commit's message to match this regular expression
    #[arg(long, value_name = "REGEX", allow_hyphen_values = true, help_heading = COMMANDS)]
    message: Option<String>,
    /// Check commands only on branches that match GLOB. Can be repeated
    #[arg(long = "branch", alias = "branches", value_name = "GLOB", help_heading = COMMANDS)]
    branches: Vec<String>,

    /// An example that the check must catch: the text of a new file, or a mapping such as '{run: git push}',
    /// '{read: .env}', '{message: wip}' or '{path: a.sql, before: OLD, text: NEW}'. Can be repeated
    #[arg(long, value_name = "EXAMPLE", allow_hyphen_values = true, help_heading = STAGING)]
    bad: Vec<String>,
    /// An example that must pass, in the same form. Can be repeated
    #[arg(long, value_name = "EXAMPLE", allow_hyphen_values = true, help_heading = STAGING)]
    good: Vec<String>,
    /// Only tell the model and count (warn), or make a guard fail `verify` too (error)
    #[arg(long, value_parser = ["warn", "error"], help_heading = STAGING)]
    severity: Option<String>,
}

fn guard_words() -> impl TypedValueParser<Value = Guard> {
    let words = PossibleValuesParser::new(Guard::WORDS.map(|(word, _)| word));
    words.map(|word| if word == Guard::Deny.name() { Guard::Deny } else { Guard::Ask })
}

impl CheckOptions {
    /// Returns the keys in the order in which they are written. An empty list stands for a key that was not given.
    pub fn keys(self) -> Vec<(&'static str, DraftValue)> {
        let guard = |guard: Option<Guard>| guard.map(|guard| DraftValue::Word(guard.name().to_owned()));
        let needs = match &self.needs[..] {
            [only] => DraftValue::Text(only.trim().to_owned()),
            _ if self.any => DraftValue::AnyOf(self.needs),
            _ => trimmed(&self.needs),
        };
        let allow = if self.allow == ["never"] { DraftValue::Word("never".to_owned()) } else { trimmed(&self.allow) };
        let keys = [
            ("severity", self.severity.map(DraftValue::Word)),
            ("write", guard(self.write)),
            ("via", Some(trimmed(&self.via))),
            ("with", Some(trimmed(&self.with))),
            ("changes", Some(trimmed(&self.changes))),
            ("read", guard(self.read)),
            ("syntax", Some(DraftValue::Patterns(self.syntax))),
            ("forbid", Some(DraftValue::Expressions(self.forbid))),
            ("require", Some(DraftValue::Expressions(self.require))),
            ("max_lines", self.max_lines.map(|lines| DraftValue::Word(lines.to_string()))),
            ("allow", Some(allow)),
            ("commands", Some(trimmed(&self.commands))),
            ("branches", Some(trimmed(&self.branches))),
            ("run", guard(self.run)),
            ("needs", Some(needs)),
            ("message", self.message.map(DraftValue::Expression)),
            ("examples", Some(DraftValue::Examples { bad: self.bad, good: self.good })),
        ];
        keys.into_iter().filter_map(|(key, value)| Some((key, value?))).collect()
    }
}

fn trimmed(items: &[String]) -> DraftValue {
    DraftValue::List(items.iter().map(|item| item.trim().to_owned()).collect())
}
