//! This module expands the quotes, variables, braces and substitutions in a word.

use brush_parser::word::{Parameter, ParameterExpr, TildeExpr, WordPiece, WordPieceWithSource};

use super::parse;
use super::state::State;
use super::stream::UNKNOWN;
use crate::rules::glob;

/// This character marks where a shell would split a word in two.
const GAP: &str = "\u{1}";

/// A word is expanded in a shell that implements this trait.
pub trait Shell {
    fn state(&mut self) -> &mut State;
    /// Follows the line inside `$(...)`, and returns what it prints if we can tell.
    fn substitute(&mut self, line: &str) -> Option<String>;
    /// Looks for commands in a word that the parser cannot take.
    fn skim_word(&mut self, word: &str);
}

/// Expands a word in a position where a shell would not split it.
pub fn one(shell: &mut impl Shell, written: &str) -> String {
    expand(shell, written).text.replace(GAP, " ")
}

/// Expands and splits a word as a shell would, but leaves its wildcards alone.
pub fn split(shell: &mut impl Shell, written: &str) -> Vec<String> {
    let Expanded { text, has_braces } = expand(shell, written);
    if text.is_empty() {
        return vec![text];
    }
    let alternatives = if has_braces { glob::expand(&text).ok() } else { None };
    let texts = alternatives.unwrap_or_else(|| vec![text]);
    shell.state().budget.work += texts.iter().skip(1).map(|text| text.len() + 1).sum::<usize>();
    texts.iter().flat_map(|text| text.split(GAP)).filter(|part| !part.is_empty()).map(str::to_owned).collect()
}

/// Expands a here-document whose tag has no quotes. Returns `None` if the text stays as it is written.
pub fn document(shell: &mut impl Shell, written: &str) -> Option<String> {
    if !written.contains(['\\', '$', '`']) {
        return None;
    }
    shell.state().show_variables_in(written);
    let Some(pieces) = parse::document(written) else {
        // It may run commands that we cannot see.
        shell.state().found.skimmed.get_or_insert(parse::NOT_POSIX);
        return None;
    };
    shell.state().budget.work += written.len();
    Some(join(shell, &pieces, true))
}

struct Expanded {
    text: String,
    /// The word has a `{a,b}` outside quotes.
    has_braces: bool,
}

fn expand(shell: &mut impl Shell, written: &str) -> Expanded {
    let unknown = Expanded { text: UNKNOWN.to_string(), has_braces: false };
    shell.state().budget.work += written.len() + 1;
    if !written.contains(['"', '\'', '\\', '$', '`', '~']) {
        return Expanded { text: written.to_owned(), has_braces: has_braces(written) };
    }
    if shell.state().budget.is_spent() {
        return unknown;
    }
    shell.state().show_variables_in(written);
    let Some(pieces) = parse::word(written) else {
        shell.skim_word(written);
        return unknown;
    };
    let has_braces = pieces.iter().any(|piece| matches!(&piece.piece, WordPiece::Text(text) if has_braces(text)));
    Expanded { text: join(shell, &pieces, false), has_braces }
}

fn has_braces(text: &str) -> bool {
    text.split_once('{').is_some_and(|(_, rest)| rest.contains(','))
}

fn join(shell: &mut impl Shell, pieces: &[WordPieceWithSource], is_quoted: bool) -> String {
    let mut text = String::new();
    for piece in pieces {
        match value(shell, &piece.piece, is_quoted) {
            Some(known) => text += &known,
            None => text.push(UNKNOWN),
        }
    }
    text
}

fn value(shell: &mut impl Shell, piece: &WordPiece, is_quoted: bool) -> Option<String> {
    if shell.state().budget.is_spent() {
        return None;
    }
    let result = match piece {
        WordPiece::Text(text) | WordPiece::SingleQuotedText(text) => return Some(text.clone()),
        WordPiece::AnsiCQuotedText(text) => return Some(unescape(text)),
        WordPiece::DoubleQuotedSequence(inner) | WordPiece::GettextDoubleQuotedSequence(inner) => {
            return Some(join(shell, inner, true));
        }
        WordPiece::EscapeSequence(escape) => return escape.strip_prefix('\\').map(str::to_owned),
        WordPiece::TildeExpansion(TildeExpr::Home) => return shell.state().variable("HOME"),
        WordPiece::ParameterExpansion(ParameterExpr::Parameter { parameter: Parameter::Named(name), .. }) => {
            shell.state().variable(name)?
        }
        WordPiece::CommandSubstitution(line) | WordPiece::BackquotedCommandSubstitution(line) => {
            shell.substitute(line)?
        }
        _ => return None,
    };
    shell.state().budget.work += result.len();
    Some(if is_quoted { result } else { result.replace([' ', '\t', '\n'], GAP) })
}

/// Works out `\n` and the like, as `$'...'`, `printf` and `echo -e` do.
pub fn unescape(text: &str) -> String {
    let mut plain = String::new();
    let mut chars = text.chars();
    while let Some(c) = chars.next() {
        if c != '\\' {
            plain.push(c);
            continue;
        }
        match chars.next() {
            Some('n') => plain.push('\n'),
            Some('t') => plain.push('\t'),
            Some('r') => plain.push('\r'),
            Some(quoted @ ('\\' | '\'' | '"')) => plain.push(quoted),
            other => {
                plain.push('\\');
                plain.extend(other);
            }
        }
    }
    plain
}
