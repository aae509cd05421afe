//! This module works out what a line's exit status says about its commands.
//!
//! Each reason completes "That run does not count, because ...".

use brush_parser::ast::{Command, CommandPrefixOrSuffixItem, CompoundCommand, CompoundList, Pipeline, SimpleCommand};

pub const IN_BACKGROUND: &str = "it ran in the background";
pub const PIPED: &str = "a pipe hides its exit status";
pub const FOLLOWED: &str = "the command after it hides its exit status";
pub const BEFORE_OR: &str = "`||` hides its exit status";
pub const AFTER_OR: &str = "it follows `||`, so it may not have run";
pub const NEGATED: &str = "`!` reverses its exit status";
pub const CONDITION: &str = "`if` hides its exit status";
pub const IN_BRANCH: &str = "it is in a branch that may not have run";
pub const IN_LOOP: &str = "a loop hides its exit status";
pub const IN_FUNCTION: &str = "it is inside a function, which may not have run";
pub const SUBSTITUTED: &str = "`$(...)` hides its exit status";
pub const REPEATED: &str = "`find` or `xargs` may not have run it";
pub const SKIMMED: &str = "the line was too complex to tell whether it succeeded";

/// These shell options decide what a failure does.
#[derive(Clone, Copy, Default)]
pub struct Options {
    /// `set -e` turns this on.
    pub exits_on_error: bool,
    /// `set -o pipefail` turns this on.
    pub pipes_fail: bool,
}

impl Options {
    /// Takes the arguments of `set`, or of a new shell.
    pub fn set(&mut self, arguments: &[String]) {
        let mut is_on = false;
        for word in arguments {
            if let Some(letters) = word.strip_prefix(['-', '+']) {
                is_on = word.starts_with('-');
                if letters.contains('e') && !letters.starts_with('-') {
                    self.exits_on_error = is_on;
                }
            } else if word == "errexit" {
                self.exits_on_error = is_on;
            } else if word == "pipefail" {
                self.pipes_fail = is_on;
            }
        }
    }
}

/// This says what the command after `||` does with the failure before it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Handler {
    Hides,
    /// The handler fails too, as in `|| false` or `|| (echo failed; exit 1)`.
    Fails,
    /// The handler exits the shell, as in `|| exit 1` or `|| { echo failed; exit 1; }`.
    Exits,
}

pub fn handler(pipeline: &Pipeline) -> Handler {
    let [command] = &pipeline.seq[..] else { return Handler::Hides };
    let (list, is_subshell) = match command {
        _ if pipeline.bang => return Handler::Hides,
        // A bare `exit` passes on the status of the command just before it.
        Command::Simple(simple) => return ending(simple, Handler::Exits),
        Command::Compound(CompoundCommand::BraceGroup(group), _) => (&group.list, false),
        Command::Compound(CompoundCommand::Subshell(subshell), _) => (&subshell.list, true),
        _ => return Handler::Hides,
    };
    let last = list.0.last().and_then(|item| item.0.iter().last()).and_then(|(_, pipeline)| pipeline.seq.last());
    let Some(Command::Simple(last)) = last else { return Handler::Hides };
    match ending(last, Handler::Hides) {
        Handler::Exits if is_subshell => Handler::Fails,
        handler => handler,
    }
}

fn ending(command: &SimpleCommand, if_bare_exit: Handler) -> Handler {
    let program = command.word_or_name.as_ref().map(|word| word.value.as_str());
    let status = match command.suffix.as_ref().and_then(|suffix| suffix.0.first()) {
        Some(CommandPrefixOrSuffixItem::Word(word)) => word.value.as_str(),
        _ => "$?",
    };
    match (program, status) {
        (Some("false"), _) => Handler::Fails,
        (Some("exit"), "$?") => if_bare_exit,
        (Some("exit"), status) if status.parse::<u8>().is_ok_and(|status| status != 0) => Handler::Exits,
        _ => Handler::Hides,
    }
}

/// Returns whether the pipeline is an `exit`, after which nothing runs.
pub fn exits(pipeline: &Pipeline) -> bool {
    let [Command::Simple(simple)] = &pipeline.seq[..] else { return false };
    simple.word_or_name.as_ref().is_some_and(|word| word.value == "exit")
}

/// Returns whether these commands end in `exit 1`, or in the `exit` of a status that they have saved.
pub fn ends_in_a_failure(list: &CompoundList) -> bool {
    let last = list.0.last().and_then(|item| item.0.iter().last()).and_then(|(_, pipeline)| pipeline.seq.last());
    let Some(Command::Simple(last)) = last else { return false };
    let words = written_words(last);
    matches!(words[..], ["exit", status] if status != "0" && !status.contains('?'))
}

/// Returns the program and its arguments as they are written.
pub fn written_words(command: &SimpleCommand) -> Vec<&str> {
    let arguments = command.suffix.iter().flat_map(|suffix| &suffix.0).filter_map(|item| match item {
        CommandPrefixOrSuffixItem::Word(word) => Some(word),
        _ => None,
    });
    command.word_or_name.iter().chain(arguments).map(|word| word.value.as_str()).collect()
}
