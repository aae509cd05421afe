//! This module tracks where a command reads from and writes to.

use std::path::PathBuf;

use super::state::{self, State};
use super::stream::Stream;
use crate::effects::{Reach, Use};

#[derive(Default)]
pub struct Streams {
    pub input: Stream,
    input_files: Vec<PathBuf>,
    outputs: Vec<Output>,
    /// The command's output does not reach the next command.
    pub is_diverted: bool,
    /// The command's output goes to a file, and not to the model.
    is_output_hidden: bool,
    /// The line had shown this many files when the command's pipeline began.
    pub shown_before: usize,
}

struct Output {
    /// The path is `None` if we cannot tell which file it is.
    path: Option<PathBuf>,
    appends: bool,
    takes_printed: bool,
}

impl Streams {
    pub fn new(input: Stream, shown_before: usize) -> Self {
        Self { input, shown_before, ..Self::default() }
    }

    /// Handles `< FILE`.
    pub fn take_from(&mut self, state: &State, file: &str) {
        let paths = Vec::from_iter(state.path(file));
        self.input_files.extend(paths.clone());
        self.input = Stream::Files(paths);
    }

    /// Handles `> FILE` and `>> FILE`. `takes_printed` is false for `2>`.
    pub fn send_to(&mut self, state: &State, file: &str, appends: bool, takes_printed: bool) {
        self.is_diverted |= takes_printed;
        self.is_output_hidden |= takes_printed && (file == "/dev/null" || !state::is_device(file));
        if !state::is_device(file) {
            self.outputs.push(Output { path: state.path(file), appends, takes_printed });
        }
    }

    pub fn has_files(&self) -> bool {
        !self.outputs.is_empty() || !self.input_files.is_empty()
    }

    /// Records the input files as reads. Call it when the current command starts.
    pub fn open(&self, state: &mut State) {
        for file in &self.input_files {
            state.keep(Use::Read(file.clone()));
            state.show_file(file.clone());
        }
    }

    /// Writes the current command's output to its files. Returns what is left for the next command.
    pub fn close(self, state: &mut State, printed: Stream) -> Stream {
        let mut saved = Vec::new();
        if self.is_output_hidden {
            saved = state.found.shown.split_off(self.shown_before.min(state.found.shown.len()));
        }
        for output in self.outputs {
            if let Some(index) = state.command {
                let reach = &mut state.found.commands[index].reach;
                *reach = Reach::WritesNamed.max(*reach);
            }
            if let Some(path) = output.path {
                saved.iter().for_each(|original| state.note_copy(original, &path));
                let text = if output.takes_printed { &printed } else { &Stream::Unknown };
                state.save(path, text, output.appends);
            }
        }
        if self.is_diverted { Stream::Unknown } else { printed }
    }
}
