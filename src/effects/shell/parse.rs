//! This module protects the shell parser, which recurses and backtracks, from lines that would stall it.
//!
//! It also catches the parser's panics, since a guard must still see the line.

use std::borrow::Cow;
use std::panic::catch_unwind;

use brush_parser::word::{self, WordPieceWithSource};
use brush_parser::{ParserOptions, Token, ast};

use super::documents::Documents;
use crate::effects::arguments::is_among;

pub const MAX_NESTING: usize = 8;
pub const TOO_DEEP: &str = "it nests deeper than the limit of 8";
pub const NOT_POSIX: &str = "it is not a POSIX shell line";
pub const MAX_WORDS: usize = 100_000;
const MAX_WORD: usize = 256 * 1024;
const MAX_TOKENS: usize = 50_000;
const MAX_LINE: usize = 512 * 1024;
/// The parser reads the here-documents of a shorter line itself, since it finds them more reliably than we do.
const LONG_LINE: usize = 64 * 1024;
/// The parser recurses for each operator between `[[` and `]]`.
const MAX_TEST: usize = 200;
/// Quotes can hide how deeply substitutions and blocks nest, so we also limit their number.
const MAX_OPENINGS: usize = 200;
/// A command starts after each of these keywords.
pub const BEFORE_COMMAND: &str = "{ ! if then elif else do while until coproc time";

/// Returns the syntax tree of a line, or the reason why it has to be skimmed.
pub fn line(line: &str, documents: &mut Documents) -> Result<ast::Program, &'static str> {
    let mut line = Cow::from(line);
    if line.len() > LONG_LINE || substitutions(&line) > MAX_OPENINGS || substitutes_a_document(&line) {
        line = documents.set_aside(&line).into_owned().into();
    }
    if line.len() > MAX_LINE {
        return Err("it is longer than the limit of 512 KiB, its here-documents aside");
    }
    if substitutions(&line) > MAX_OPENINGS {
        return Err("it has more than 200 substitutions");
    }
    // brush-parser 0.4 never stops if the text ends on the line that opens a here-document with an empty tag.
    let line = format!("{line}\n\n\n");
    let options = ParserOptions::default;
    let tokenize = || brush_parser::uncached_tokenize_str(&line, &options().tokenizer_options()).ok();
    let tokens = catch_unwind(tokenize).ok().flatten().ok_or(NOT_POSIX)?;
    if tokens.len() > MAX_TOKENS {
        return Err("it has more than 50,000 words");
    }
    check_blocks(&tokens)?;
    check_tests(&tokens)?;
    let tokens = repaired(tokens);
    catch_unwind(|| brush_parser::parse_tokens(&tokens, &options()).ok()).ok().flatten().ok_or(NOT_POSIX)
}

/// In `"$(cat <<'EOF'`, the parser takes a quote or a bracket in the document for the shell's own.
fn substitutes_a_document(line: &str) -> bool {
    line.split("$(").skip(1).any(|rest| {
        let after_cat = rest.trim_start().strip_prefix("cat").unwrap_or_default();
        after_cat.trim_start().starts_with("<<")
    })
}

fn substitutions(line: &str) -> usize {
    line.split('$').skip(1).filter(|rest| rest.starts_with(['(', '{', '['])).count()
}

fn check_blocks(tokens: &[Token]) -> Result<(), &'static str> {
    let mut closers = Vec::new();
    let mut openings = 0;
    let mut starts_command = true;
    let mut previous = "";
    for token in tokens {
        let word = token.to_str();
        // The `)` after a pattern of `case` closes nothing.
        let closes = closers.last() == Some(&word) && (starts_command || word == ")");
        if closes {
            closers.pop();
        }
        if let Some(closer) = closer_of(word, starts_command) {
            closers.push(closer);
            openings += 1;
        }
        if word == "coproc" {
            openings += 1;
        }
        if closers.len() > MAX_NESTING {
            return Err(TOO_DEEP);
        }
        let is_operator = matches!(token, Token::Operator(..));
        let is_name = is_among(previous, "function coproc time");
        let is_keyword = starts_command && is_among(word, BEFORE_COMMAND);
        starts_command = is_operator || closes || is_name || is_keyword;
        previous = word;
    }
    if openings > MAX_OPENINGS { Err("it has more than 200 blocks") } else { Ok(()) }
}

fn closer_of(word: &str, starts_command: bool) -> Option<&'static str> {
    match word {
        "(" => Some(")"),
        _ if !starts_command => None,
        "{" => Some("}"),
        "if" => Some("fi"),
        "case" => Some("esac"),
        "for" | "while" | "until" => Some("done"),
        _ => None,
    }
}

fn check_tests(tokens: &[Token]) -> Result<(), &'static str> {
    let mut opened_at = None;
    for (at, token) in tokens.iter().enumerate() {
        match token.to_str() {
            "[[" if opened_at.is_none() => opened_at = Some(at),
            "]]" => opened_at = None,
            _ => {}
        }
        if opened_at.is_some_and(|start| at - start > MAX_TEST) {
            return Err(TOO_DEEP);
        }
    }
    Ok(())
}

/// Works around two bugs in brush-parser 0.4. It mistakes `( (a) )` for arithmetic, and it panics if a stream's number
/// is too large.
fn repaired(tokens: Vec<Token>) -> Vec<Token> {
    let is_large_number = |word: &str| word.len() > 9 && word.bytes().all(|byte| byte.is_ascii_digit());
    let mut repaired: Vec<Token> = Vec::with_capacity(tokens.len());
    for token in tokens {
        let at = token.location();
        match (repaired.last_mut(), &token) {
            (Some(Token::Operator(first, before)), Token::Operator(second, _))
                if first == "(" && second == "(" && before.end.index < at.start.index =>
            {
                repaired.push(Token::Word(":".into(), at.clone()));
                repaired.push(Token::Operator(";".into(), at.clone()));
            }
            (Some(Token::Word(number, _)), Token::Operator(operator, _))
                if operator.starts_with(['<', '>']) && is_large_number(number) =>
            {
                number.insert_str(0, "''");
            }
            _ => {}
        }
        repaired.push(token);
    }
    repaired
}

/// Returns the parts of a word, or `None` if the parser cannot safely handle it.
pub fn word(word: &str) -> Option<Vec<WordPieceWithSource>> {
    if !is_fit(word) {
        return None;
    }
    catch_unwind(|| word::parse(word, &ParserOptions::default()).ok()).ok()?
}

/// Works like `word` for the text of a here-document, in which quotes mean nothing.
pub fn document(text: &str) -> Option<Vec<WordPieceWithSource>> {
    if !is_fit(text) || substitutions(text) > MAX_OPENINGS {
        return None;
    }
    catch_unwind(|| word::parse_heredoc(text, &ParserOptions::default()).ok()).ok()?
}

fn is_fit(word: &str) -> bool {
    // The parser panics if a reference to the folder stack, such as `~2`, has too large a number.
    let is_far_place =
        |rest: &str| rest.trim_start_matches(['+', '-']).bytes().take_while(u8::is_ascii_digit).count() > 9;
    word.len() <= MAX_WORD && substitution_depth(word) <= MAX_NESTING && !word.split('~').skip(1).any(is_far_place)
}

/// Returns how deeply brackets nest inside `$(`, `${` and `$[`.
fn substitution_depth(text: &str) -> usize {
    let mut depth = 0_usize;
    let mut deepest = 0;
    let mut previous = 0;
    for byte in text.bytes() {
        match byte {
            b'(' | b'{' | b'[' if depth > 0 || previous == b'$' => depth += 1,
            b')' | b'}' | b']' => depth = depth.saturating_sub(1),
            _ => {}
        }
        deepest = deepest.max(depth);
        previous = byte;
    }
    deepest
}
