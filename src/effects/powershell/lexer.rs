//! Cuts a PowerShell line into commands and their words, in one pass.

use std::mem::take;

/// Commands past this many are not read.
const MAX_COMMANDS: usize = 2000;

#[derive(Default)]
pub struct Word {
    pub text: String,
    pub is_quoted: bool,
    /// The word holds a variable or a bracket, whose value we do not know.
    pub is_computed: bool,
    /// The word follows a comma, so it continues the list that the previous word is in.
    pub continues_list: bool,
    /// The word follows `>` or `>>`.
    pub is_redirected_to: bool,
    /// The word is the first of a pipeline, though not of the line.
    pub starts_pipeline: bool,
}

#[derive(Default)]
struct Lexer {
    commands: Vec<Vec<Word>>,
    /// For each open bracket, this holds the unfinished command around it.
    outer: Vec<Vec<Word>>,
    words: Vec<Word>,
    word: Word,
}

/// Splits a line into commands. Returns `None` for a line with a here-document, which PowerShell does not have.
pub fn commands(line: &str) -> Option<Vec<Vec<Word>>> {
    if line.contains("$(cat <<") {
        return None;
    }
    let mut lexer = Lexer::default();
    let mut rest = line;
    while !rest.is_empty() && lexer.commands.len() + lexer.outer.len() < MAX_COMMANDS {
        if rest.starts_with("<<") {
            return None;
        }
        rest = lexer.read(rest);
    }
    lexer.end_command();
    Some(lexer.commands)
}

impl Lexer {
    /// Takes the next piece of a text, and returns what is left.
    fn read<'a>(&mut self, text: &'a str) -> &'a str {
        let mut chars = text.chars();
        let Some(first) = chars.next() else { return text };
        let rest = chars.as_str();
        match first {
            '@' if rest.starts_with(['\'', '"']) && rest[1..].starts_with(['\r', '\n']) => {
                self.word.is_computed = true;
                return after(rest, &format!("\n{}@", &rest[..1]));
            }
            '<' if rest.starts_with('#') => return after(rest, "#>"),
            '#' if self.word.text.is_empty() => {
                self.end_command();
                self.word.starts_pipeline = true;
                return after(rest, "\n");
            }
            '\'' | '"' => return self.read_quoted(first, rest),
            '`' if rest.starts_with(['\r', '\n']) => {
                self.end_word();
                return after(rest, "\n");
            }
            '`' => self.word.text.extend(chars.next()),
            '>' => {
                // The `2` of `2>` is not an argument.
                if self.word.text.chars().all(|c| c.is_ascii_digit() || c == '*') {
                    self.word.text.clear();
                }
                self.end_word();
                if let Some(stream) = rest.strip_prefix('&') {
                    return stream.trim_start_matches(|c: char| c.is_ascii_digit());
                }
                self.word.is_redirected_to = true;
            }
            // A colon may join a parameter to its value, as in `-Path:a.txt`.
            ':' if self.word.text.starts_with('-') => self.end_word(),
            ',' => {
                self.end_word();
                self.word.continues_list = true;
            }
            '(' | '{' => {
                self.word.is_computed = true;
                self.end_word();
                // The commands in a bracket come before the one around it, so the first of them starts the pipeline.
                self.word.starts_pipeline = self.words.first_mut().is_some_and(|word| take(&mut word.starts_pipeline));
                self.outer.push(take(&mut self.words));
            }
            ')' | '}' => {
                self.end_command();
                self.words = self.outer.pop().unwrap_or_default();
            }
            '|' if !rest.starts_with('|') => {
                self.end_command();
                // A pipeline goes on across a line break.
                return rest.trim_start();
            }
            ';' | '|' | '&' | '\n' => {
                self.end_command();
                self.word.starts_pipeline = true;
                return rest.trim_start_matches('|');
            }
            ' ' | '\t' | '\r' => self.end_word(),
            '$' => self.word.is_computed = true,
            _ => self.word.text.push(first),
        }
        chars.as_str()
    }

    fn read_quoted<'a>(&mut self, quote: char, text: &'a str) -> &'a str {
        self.word.is_quoted = true;
        let mut chars = text.chars();
        while let Some(c) = chars.next() {
            match c {
                _ if c == quote && chars.as_str().starts_with(quote) => self.word.text.extend(chars.next()),
                _ if c == quote => break,
                '`' if quote == '"' => self.word.text.extend(chars.next()),
                '$' if quote == '"' => self.word.is_computed = true,
                _ => self.word.text.push(c),
            }
        }
        chars.as_str()
    }

    fn end_word(&mut self) {
        if !self.word.text.is_empty() || self.word.is_quoted || self.word.is_computed {
            self.words.push(take(&mut self.word));
        }
    }

    fn end_command(&mut self) {
        self.end_word();
        self.word = Word::default();
        if !self.words.is_empty() {
            self.commands.push(take(&mut self.words));
        }
    }
}

fn after<'a>(text: &'a str, end: &str) -> &'a str {
    text.split_once(end).map_or("", |(_, rest)| rest)
}
