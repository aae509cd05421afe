//! Finds the expressions under `forbid` that are broken, can never match, or look like a mistake.
//!
//! This compiles each expression, so a hook does not call it for every tool call.

use std::sync::LazyLock;

use regex::Regex;
use regex_syntax::hir::{Hir, HirKind, Look};

use super::expression::{Literal, has_unescaped};
use crate::base::text;
use crate::checks::words::FIX_THE_EXPRESSION;
use crate::rules::{Code, Fault, Help, Rule};

/// Between slashes, each of these words is taken for a folder and not for a regex literal.
const FOLDERS: &str = "admin api app bin build dev dist etc home internal lib mnt node_modules opt private proc \
    public root src srv sys test tests tmp users usr var vendor";

/// A word processor puts these characters in place of quotes, hyphens, dots and spaces.
const TYPOGRAPHIC: [char; 10] = ['‘', '’', '“', '”', '–', '—', '…', '\u{a0}', '\u{200b}', '\u{feff}'];

/// Each row describes a habit from another tool: how to recognise it in an expression, what it means here, and how to
/// fix it.
const CAPABILITIES: [(&str, &str, &str); 5] = [
    (
        r"(^|[^\\])\\\\([.][A-Za-z]|[sdwSW][+*{]|b.*\\\\b)",
        r"`\\` matches a backslash",
        r"write each backslash once, or write `[\\]` if you mean one",
    ),
    (r"(\w|\\\()\\\|\w", r"`\|` matches a bar", "write `|` for a choice, or `[|]` if you mean the bar"),
    (r"\]\\\{\d+(,\d*)?\\\}", r"`\{` matches a brace", "write a count without backslashes, as in `{3}`"),
    (r"(^|[^\[\]^])\[:[a-z]+:\]($|[^\]\[])", "a named class needs two pairs of brackets", "write it as `[[:digit:]]`"),
    (
        r"(^|[^\\])\w\w\([\w$'\x22. ]+\)($|[^?*+{])",
        "plain parentheses only group, and match nothing themselves",
        r"write `\(` and `\)` to match them",
    ),
];

/// Returns what is wrong with the expressions under a rule's `forbid`.
pub fn of(expressions: &[String], rule: &Rule) -> Vec<Fault> {
    let mut faults = Vec::new();
    for expression in expressions {
        let is_unquoted = rule.front.fields_named("forbid").any(|field| field.written.trim() == expression);
        faults.extend(fault_of(expression, is_unquoted).map(|fault| fault.at_line(line_of(rule, expression))));
    }
    faults
}

/// Returns the fault in one expression, if any. `is_unquoted` means that the expression is the key's whole value and
/// has no quotes.
fn fault_of(expression: &str, is_unquoted: bool) -> Option<Fault> {
    let shown = text::shorten(expression, 80);
    let regex = match super::compile(expression) {
        Ok(regex) => regex,
        Err(cause) => {
            let help = Help::new(FIX_THE_EXPRESSION).until_then("it matches nothing");
            return Some(Fault::error(
                Code::ForbidBroken,
                format!("the expression `{shown}` is broken: {cause}"),
                help,
            ));
        }
    };
    if ["", "a", "0 ;"].iter().all(|line| regex.is_match(line)) {
        let help = "look for a `|` with nothing beside it, or a `*` or `?` that makes all of it optional";
        return Some(Fault::warning(
            Code::ForbidEverything,
            format!("the expression `{shown}` matches every line"),
            help,
        ));
    }
    if let Some(fix) = regex_syntax::parse(expression).ok().and_then(|tree| fix_if_impossible(&tree)) {
        return Some(Fault::error(Code::ForbidBroken, format!("the expression `{shown}` can never match a line"), fix));
    }
    let (cause, fix) = doubt(expression, is_unquoted)?;
    let message = format!("the expression `{shown}` may not mean what it seems to: {cause}");
    Some(Fault::warning(Code::ForbidDoubtful, message, fix))
}

/// Returns a suggested fix if no single line can match the expression.
pub fn fix_if_impossible(tree: &Hir) -> Option<&'static str> {
    match tree.kind() {
        HirKind::Literal(literal) if literal.0.contains(&b'\n') || literal.0.contains(&b'\r') => {
            Some("an expression sees one line at a time, without its line end; match a part of one line")
        }
        HirKind::Capture(group) => fix_if_impossible(&group.sub),
        HirKind::Repetition(repetition) if repetition.min > 0 => fix_if_impossible(&repetition.sub),
        HirKind::Alternation(choices) => {
            let fixes: Option<Vec<_>> = choices.iter().map(fix_if_impossible).collect();
            fixes?.pop()
        }
        HirKind::Concat(parts) => parts.iter().find_map(fix_if_impossible).or_else(|| fix_misplaced_anchor(parts)),
        _ => None,
    }
}

fn fix_misplaced_anchor(parts: &[Hir]) -> Option<&'static str> {
    let takes_text = |parts: &[Hir]| parts.iter().any(|part| part.properties().minimum_len() != Some(0));
    parts.iter().enumerate().find_map(|(at, part)| match part.kind() {
        HirKind::Look(Look::End | Look::EndLF) if takes_text(&parts[at + 1..]) => {
            Some(r"`$` is the end of the line; write `\$` for a dollar sign")
        }
        HirKind::Look(Look::Start | Look::StartLF) if takes_text(&parts[..at]) => {
            Some(r"`^` is the start of the line; write `\^` for the character")
        }
        _ => None,
    })
}

/// Returns the cause and the fix, if an expression works but probably not as its author intended.
fn doubt(expression: &str, is_unquoted: bool) -> Option<(String, String)> {
    static SIGNS: LazyLock<Vec<Regex>> = LazyLock::new(|| {
        CAPABILITIES.iter().map(|(sign, ..)| Regex::new(sign).expect("a test compiles these")).collect()
    });

    if let Some(Literal { body, .. }) = Literal::parse(expression)
        && body.chars().all(|character| character.is_alphanumeric() || "_.".contains(character))
        && !FOLDERS.split(' ').any(|folder| folder.eq_ignore_ascii_case(body))
    {
        let fix = format!(r"write `{body}`, or `\/{body}\/` if the slashes are part of the text");
        return Some(("it matches only between two slashes".to_owned(), fix));
    }
    let has_words = expression.as_bytes().windows(2).any(|pair| pair.iter().all(u8::is_ascii_alphabetic));
    if has_words && let Some(found) = TYPOGRAPHIC.into_iter().find(|found| has_unescaped(expression, *found)) {
        let escape = found.escape_unicode();
        let fix = format!("type the plain character, or write `{escape}` if you mean this one");
        return Some((format!("it holds the typographic character `{found}`"), fix));
    }
    if is_unquoted && expression.contains(", ") && !has_unescaped(expression, '(') {
        let fix = "write a list as `['first', 'second']`, or put one expression in quotes";
        return Some(("a value is never split at its commas".to_owned(), fix.to_owned()));
    }
    let (_, (_, cause, fix)) = SIGNS.iter().zip(CAPABILITIES).find(|(sign, _)| sign.is_match(expression))?;
    Some((cause.to_owned(), fix.to_owned()))
}

/// Returns the number of the expression's own line in a list of several lines, or else that of the key.
fn line_of(rule: &Rule, expression: &str) -> usize {
    let doubled = expression.replace('\\', "\\\\");
    let spellings = [format!("'{expression}'"), format!("\"{expression}\""), format!("\"{doubled}\"")];
    let holds_it = |line: &str| {
        line.trim().trim_start_matches("- ") == expression || spellings.iter().any(|spelling| line.contains(spelling))
    };
    let mut fields = rule.front.fields_named("forbid");
    let own_line = fields.find_map(|field| Some(field.line + field.written.lines().position(holds_it)?));
    own_line.unwrap_or_else(|| rule.front.line("forbid"))
}
