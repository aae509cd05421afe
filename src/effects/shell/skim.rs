//! This module reads a line in one pass when the parser cannot or must not handle it. It understands quotes, operators
//! and here-documents, but not variables.

use std::iter::Peekable;
use std::mem::take;
use std::str::Chars;

use super::documents::Documents;
use super::parse::{BEFORE_COMMAND, MAX_WORDS};
use super::stream::{Stream, UNKNOWN};
use crate::effects::arguments::{is_among, is_assignment};

/// Brackets deeper than this only end a command.
const MAX_OUTER: usize = 1000;

pub enum SkimItem {
    Run(Skimmed),
    /// A `(` opens. The matching `Close` restores the current folder.
    Open,
    Close,
}

#[derive(Default)]
pub struct Skimmed {
    /// These `NAME=value` words come before the program.
    pub assignments: Vec<String>,
    pub words: Vec<String>,
    pub redirects: Vec<(Redirect, String)>,
    /// The input is the command's here-document.
    pub input: Stream,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Redirect {
    From,
    To,
    Append,
    /// The word is the tag of a here-document.
    Document,
}

/// A draft is the command that is being read.
#[derive(Default)]
struct Draft {
    command: Skimmed,
    word: String,
    quote: Option<char>,
    /// If the next word is not an argument, this says which redirection it belongs to.
    redirect: Option<Redirect>,
}

struct Skimmer<'a, F> {
    chars: Peekable<Chars<'a>>,
    draft: Draft,
    /// For each open bracket, this holds the unfinished command around it.
    outer: Vec<Draft>,
    documents: &'a Documents,
    take_step: F,
}

pub fn steps(line: &str, take_step: impl FnMut(SkimItem)) {
    let mut documents = Documents::default();
    let line = documents.set_aside(line);
    let chars = line.chars().peekable();
    let mut skimmer = Skimmer { chars, draft: Draft::default(), outer: Vec::new(), documents: &documents, take_step };
    while let Some(c) = skimmer.chars.next() {
        skimmer.read(c);
    }
    skimmer.end_command();
    while !skimmer.outer.is_empty() {
        skimmer.close();
        skimmer.end_command();
    }
}

impl<F: FnMut(SkimItem)> Skimmer<'_, F> {
    fn read(&mut self, c: char) {
        match (c, self.draft.quote) {
            (_, Some(quote)) if c == quote => self.draft.quote = None,
            (_, Some('\'')) => self.draft.word.push(c),
            ('\\', _) => self.draft.word.extend(self.chars.next().filter(|escaped| *escaped != '\n')),
            ('$', _) => self.draft.word.push(UNKNOWN),
            ('(', None) => self.open(),
            ('(', Some(_)) if self.draft.word.ends_with(UNKNOWN) => self.open(),
            (_, Some(_)) => self.draft.word.push(c),
            ('"' | '\'', _) => self.draft.quote = Some(c),
            ('#', _) if self.draft.word.is_empty() => drop(self.rest_of_line()),
            (')', _) => self.close(),
            ('>' | '<', _) => self.redirect(c),
            ('\n', _) => self.end_line(),
            (';' | '|' | '&' | '`', _) => self.end_command(),
            (' ' | '\t' | '\r', _) => self.end_word(),
            _ => self.draft.word.push(c),
        }
    }

    fn rest_of_line(&mut self) -> String {
        std::iter::from_fn(|| self.chars.next_if(|next| *next != '\n')).collect()
    }

    fn open(&mut self) {
        if self.outer.len() == MAX_OUTER {
            return self.end_command();
        }
        self.outer.push(take(&mut self.draft));
        (self.take_step)(SkimItem::Open);
    }

    fn close(&mut self) {
        self.end_command();
        if let Some(outer) = self.outer.pop() {
            self.draft = outer;
            (self.take_step)(SkimItem::Close);
        }
    }

    fn redirect(&mut self, arrow: char) {
        // The `2` of `2>` is not an argument.
        if self.draft.word.bytes().all(|byte| byte.is_ascii_digit()) {
            self.draft.word.clear();
        }
        self.end_word();
        let is_doubled = self.chars.next_if_eq(&arrow).is_some();
        let is_duplicate = self.chars.next_if(|next| "&|".contains(*next)) == Some('&');
        let names_a_stream = is_duplicate && self.chars.next_if(|next| next.is_ascii_digit() || *next == '-').is_some();
        self.draft.redirect = match (arrow, is_doubled) {
            _ if names_a_stream => None,
            ('>', false) => Some(Redirect::To),
            ('>', true) => Some(Redirect::Append),
            (_, false) => Some(Redirect::From),
            (_, true) => Some(Redirect::Document),
        };
    }

    fn end_word(&mut self) {
        let word = take(&mut self.draft.word);
        if word.is_empty() {
            return;
        }
        let command = &mut self.draft.command;
        if let Some(redirect) = self.draft.redirect.take() {
            return command.redirects.push((redirect, word));
        }
        if command.words.is_empty() && is_among(&word, BEFORE_COMMAND) {
            return;
        }
        if command.words.is_empty() && is_assignment(&word) {
            return command.assignments.push(word);
        }
        // The last word may be the destination of a copy, so we drop words from the middle.
        command.words.truncate(MAX_WORDS);
        command.words.push(word);
    }

    /// A here-document's mark and its closing tag stand on the next two lines.
    fn end_line(&mut self) {
        let next_line: String = self.chars.clone().take_while(|c| *c != '\n').take(30).collect();
        if let Some(text) = self.documents.marked(&next_line) {
            self.draft.command.input = Stream::Text(text);
            self.rest_of_line();
            self.chars.next();
            self.rest_of_line();
        }
        self.end_command();
    }

    fn end_command(&mut self) {
        self.end_word();
        let command = take(&mut self.draft).command;
        if !command.words.is_empty() || !command.redirects.is_empty() {
            (self.take_step)(SkimItem::Run(command));
        }
    }
}
