//! This module collects what we have found out about a line, and limits the size of the result.

use std::collections::HashSet;
use std::path::PathBuf;

use crate::effects::{Command, Edit, Reach, Use};

/// Past this many paths we keep only those that are changed.
const MAX_USES: usize = 10_000;
/// All paths together may take at most this many bytes.
const MAX_PATH_BYTES: usize = 8 << 20;
/// Past this many bytes of new text we keep only the path of each edit.
const MAX_TEXT_BYTES: usize = 8 << 20;
/// Past this many commands we keep only those whose words are new, up to as many again.
const MAX_COMMANDS: usize = 12_000;

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Parsed {
    /// Each use is paired with the index of its command.
    pub uses: Vec<(Use, Option<usize>)>,
    pub commands: Vec<Command>,
    /// The line prints the content of these files. The paths may hold wildcards.
    pub shown: Vec<PathBuf>,
    /// This holds the arguments of each run of inforce itself.
    pub own_commands: Vec<Vec<String>>,
    /// If some of the line was only skimmed, this says why.
    pub skimmed: Option<&'static str>,
    path_bytes: usize,
    text_bytes: usize,
    late_commands: HashSet<Vec<String>>,
}

impl Parsed {
    /// Returns false only if we are sure that every command only reads.
    pub fn may_write(&self) -> bool {
        self.skimmed.is_some() || self.commands.iter().any(|command| command.reach != Reach::Reads)
    }

    /// Records that the line's exit status says nothing about these commands. A command keeps its first reason.
    pub(super) fn mask(&mut self, commands: &[usize], reason: &str) {
        for index in commands {
            self.commands[*index].masked_by.get_or_insert_with(|| reason.to_owned());
        }
    }

    /// Records that a later command has passed the status of these commands on after all.
    pub(super) fn unmask(&mut self, commands: &[usize]) {
        for index in commands {
            self.commands[*index].masked_by = None;
        }
    }

    pub(super) fn mask_all(&mut self, reason: &str) {
        for command in &mut self.commands {
            command.masked_by.get_or_insert_with(|| reason.to_owned());
        }
    }

    /// Adds a command and returns its index, or `None` if there is no room for it.
    pub(super) fn add_command(&mut self, command: Command) -> Option<usize> {
        if self.commands.len() >= MAX_COMMANDS {
            let has_room = self.late_commands.len() < MAX_COMMANDS;
            if !has_room || !self.late_commands.insert(command.words.clone()) {
                self.skimmed.get_or_insert("it runs more than 10,000 commands");
                return None;
            }
        }
        self.commands.push(command);
        Some(self.commands.len() - 1)
    }

    pub(super) fn add_use(&mut self, used: Use, by: Option<usize>) {
        let used = self.within_text_limit(used);
        let is_repeat = self.uses.last().is_some_and(|(last, last_by)| *last == used && *last_by == by);
        let has_room_for_reads = self.uses.len() < MAX_USES && self.path_bytes <= MAX_PATH_BYTES / 2;
        if is_repeat || used.is_read() && !has_room_for_reads {
            return;
        }
        self.path_bytes += used.path().as_os_str().len();
        if let Use::Put(put) = &used {
            self.path_bytes += put.from.as_os_str().len() + put.except.iter().map(String::len).sum::<usize>();
        }
        if self.path_bytes > MAX_PATH_BYTES {
            self.skimmed = Some("the paths that it changes pass the limit of 8 MiB");
            return;
        }
        self.uses.push((used, by));
    }

    pub(super) fn add_shown(&mut self, path: PathBuf) {
        if self.shown.len() < MAX_USES {
            self.shown.push(path);
        }
    }

    pub(super) fn has_room_for_text(&self, bytes: usize) -> bool {
        self.text_bytes + bytes <= MAX_TEXT_BYTES
    }

    fn within_text_limit(&mut self, used: Use) -> Use {
        let Use::Edit(path, edit) = used else { return used };
        let bytes = match &edit {
            Edit::Whole(text) | Edit::Append(text) | Edit::Cell { source: text, .. } => text.len(),
            Edit::Replace { old, new, .. } => old.len() + new.len(),
        };
        if !self.has_room_for_text(bytes) {
            return Use::Write(path);
        }
        self.text_bytes += bytes;
        Use::Edit(path, edit)
    }
}
