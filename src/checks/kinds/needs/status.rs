//! This module defines the status of one needed command, and the messages that describe it.

use crate::checks::words;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Status {
    Met,
    NotRun,
    Failed,
    /// A line with other commands in it failed, and this one may have been the cause.
    LineFailed,
    /// It went to the background, and the host has not reported its end.
    Running,
    /// It ran, but the run does not count. The text completes "because ...".
    NotCounted(String),
    /// Something may change the files between the run and the gate. The text says what.
    Outdated(String),
    /// It passed on the disk's files, but failed on the ones that are "staged" or "committed".
    FixLeftOut(&'static str),
    /// The gate pushes this branch, which is not checked out and has no pass of its own.
    OtherBranch(String),
}

impl Status {
    pub fn is_failure(&self) -> bool {
        matches!(self, Self::Failed | Self::LineFailed)
    }

    /// Ranks the status. If there are several, a message explains the one with the lowest rank.
    pub fn rank(&self) -> u8 {
        match self {
            Self::Failed | Self::LineFailed => 0,
            Self::Outdated(_) | Self::FixLeftOut(_) | Self::OtherBranch(_) => 1,
            Self::NotCounted(_) | Self::Running => 2,
            Self::NotRun | Self::Met => 3,
        }
    }

    /// Returns a clause that describes the status. `it` is the word or name to use for the needed command.
    pub fn fate(&self, it: &str) -> String {
        let last_run = if it == "it" { "its last run".to_owned() } else { format!("the last run of {it}") };
        match self {
            Self::Met | Self::NotRun => format!("{it} has not been run on these files"),
            Self::Failed => format!("{it} failed"),
            Self::LineFailed => format!("the line that ran {it} failed"),
            Self::Running => format!("{it} went to the background, and its result has not come"),
            Self::NotCounted(reason) => format!("{last_run} does not count, because {reason}"),
            Self::Outdated(cause) => format!("{cause} may change the files first"),
            Self::FixLeftOut(state) => format!("{it} failed on the files as they are {state}"),
            Self::OtherBranch(name) => format!("{it} has not passed on the files of {}", words::code(name)),
        }
    }

    /// Returns the advice of a refusal. `needed` lists the commands that have yet to pass.
    pub fn advice(&self, needed: &str) -> String {
        let advice = match self {
            Self::Failed | Self::LineFailed => {
                format!("Fix the failure and run {needed} again. If the failure is not yours, tell the user.")
            }
            Self::Running => format!("Wait for its result, or run {needed} in the foreground. Then try again."),
            Self::Outdated(_) => format!("Make that change first. Then run {needed}, and try again once that passes."),
            Self::FixLeftOut(state) => format!("Your fix is not {state} yet. Include it, and try again."),
            Self::OtherBranch(_) => format!("Switch to it, run {needed}, and push from there."),
            _ => format!("Run {needed}, and try again once that passes."),
        };
        format!("Nothing was run. {advice}")
    }
}

/// Returns how a message names a command.
pub fn name_of(command: &crate::effects::Command) -> String {
    if command.words.is_empty() {
        return "another call of this answer".to_owned();
    }
    // Its arguments are left out, since they may hold a secret and the message is stored.
    let is_plain = |word: &&String| word.chars().all(|c| c.is_alphanumeric() || "-_./:".contains(c));
    let start: Vec<&str> = command.words.iter().take(2).take_while(is_plain).map(String::as_str).collect();
    if start.is_empty() || start == [":"] { "an earlier command".to_owned() } else { words::code(&start.join(" ")) }
}
