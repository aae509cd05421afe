//! This module follows the words, assignments and redirections of one command.

use brush_parser::ast::{
    self, AssignmentName, AssignmentValue, CommandPrefixOrSuffixItem as Item, IoFileRedirectKind as Arrow,
    IoFileRedirectTarget as Target, IoRedirect, SimpleCommand,
};

use super::{Outcome, Walker};
use crate::effects::arguments::{is_among, program_name};
use crate::effects::commands::wrappers;
use crate::effects::shell::redirections::Streams;
use crate::effects::shell::stream::{Stream, UNKNOWN};
use crate::effects::shell::{programs, words};

impl Walker {
    pub(super) fn simple(&mut self, simple: &SimpleCommand, mut streams: Streams) -> Outcome {
        let shown_before = self.state.found.shown.len();
        let mut words = Vec::new();
        if let Some(program) = &simple.word_or_name {
            words = words::split(self, &program.value);
        }
        let mut assignments = Vec::new();
        for item in simple.prefix.iter().flat_map(|prefix| &prefix.0) {
            // `A=1 program` sets nothing for the rest of the line.
            assignments.extend(self.item(item, words.is_empty(), &mut streams));
        }
        let sets = words.first().is_some_and(|program| is_among(program, "export local declare readonly"));
        for item in simple.suffix.iter().flat_map(|suffix| &suffix.0) {
            words.extend(self.item(item, sets, &mut streams));
        }
        self.hide_substituted(shown_before, &assignments, &words);
        let mut outcome = self.run(&assignments, &words, streams);
        outcome.passed.extend(self.status_passed_on_by(simple));
        outcome
    }

    /// Takes back the files that a command's substitutions have printed, unless the command prints them in turn.
    /// So `export $(cat .env)` shows nothing, and `echo $(cat .env)` does.
    fn hide_substituted(&mut self, shown_before: usize, assignments: &[String], words: &[String]) {
        if self.state.found.shown.len() <= shown_before {
            return;
        }
        // In `env $(cat .env) npm test`, the unknown word stands for assignments.
        let program = wrappers::unwrap(words).words.iter().find(|word| !word.starts_with(UNKNOWN));
        let prints_them = match program {
            Some(program) => programs::repeats_its_words(program_name(program)),
            None => !words.is_empty(),
        };
        if prints_them {
            return;
        }
        let files = self.state.found.shown.split_off(shown_before);
        for (name, _) in assignments.iter().chain(words).filter_map(|word| word.split_once('=')) {
            files.iter().for_each(|file| self.state.note_filled_variable(name, file));
        }
    }

    /// Returns the arguments that the item stands for. `sets` says whether an assignment lasts.
    fn item(&mut self, item: &Item, sets: bool, streams: &mut Streams) -> Vec<String> {
        match item {
            Item::Word(word) => return words::split(self, &word.value),
            Item::AssignmentWord(assignment, word) => {
                let text = words::one(self, &word.value);
                if sets
                    && let AssignmentName::VariableName(name) = &assignment.name
                    && let AssignmentValue::Scalar(_) = &assignment.value
                    && let Some((_, value)) = text.split_once('=')
                {
                    self.state.variables.insert(name.clone(), value.to_owned());
                    self.statuses.assign(name, word.value.split_once('=').unwrap_or_default().1);
                }
                return vec![text];
            }
            Item::IoRedirect(redirect) => self.redirect(redirect, streams),
            Item::ProcessSubstitution(_, subshell) => {
                drop(self.aside(|walker| walker.list(&subshell.list, &Stream::Unknown)))
            }
        }
        Vec::new()
    }

    pub(super) fn redirect(&mut self, redirect: &IoRedirect, streams: &mut Streams) {
        match redirect {
            IoRedirect::HereDocument(_, document) => streams.input = self.document(document),
            IoRedirect::HereString(_, word) => streams.input = Stream::text(&(words::one(self, &word.value) + "\n")),
            IoRedirect::OutputAndError(word, appends) => {
                let file = words::one(self, &word.value);
                streams.send_to(&self.state, &file, *appends, true);
            }
            IoRedirect::File(number, arrow, target) => {
                let is_printed = matches!(number, None | Some(1));
                match (arrow, target) {
                    (_, Target::ProcessSubstitution(_, subshell)) => {
                        self.aside(|walker| walker.list(&subshell.list, &Stream::Unknown));
                    }
                    (Arrow::Read, Target::Filename(word)) => {
                        let file = words::one(self, &word.value);
                        streams.take_from(&self.state, &file);
                    }
                    (Arrow::DuplicateOutput, Target::Duplicate(word)) if is_stream_number(&word.value) => {
                        streams.is_diverted |= is_printed;
                    }
                    (Arrow::DuplicateOutput, Target::Duplicate(word)) | (_, Target::Filename(word)) => {
                        let file = words::one(self, &word.value);
                        streams.send_to(&self.state, &file, matches!(arrow, Arrow::Append), is_printed);
                    }
                    _ => {}
                }
            }
        }
    }

    fn document(&mut self, document: &ast::IoHereDocument) -> Stream {
        self.state.budget.work += document.doc.value.len();
        let mut written = self.documents.restore(&document.doc.value);
        // The parser has not seen a document that was set aside.
        if document.remove_tabs {
            written =
                written.split_inclusive('\n').map(|line| line.trim_start_matches('\t')).collect::<String>().into();
        }
        if document.requires_expansion
            && let Some(expanded) = words::document(self, &written)
        {
            return Stream::text(&expanded);
        }
        Stream::Text(written)
    }
}

/// Checks whether a word names a stream, like the `1` of `2>&1` or the `-` of `2>&-`.
fn is_stream_number(word: &str) -> bool {
    word.starts_with(|c: char| c.is_ascii_digit() || c == '-')
}
