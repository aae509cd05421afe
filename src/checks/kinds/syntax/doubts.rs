//! Recognises the patterns that parse as something else alone than where they are used.
//!
//! ast-grep accepts such a pattern, and then finds nothing or the wrong thing. Its remedy is a pattern with a context,
//! which we work out for the author.

use ast_grep_core::tree_sitter::LanguageExt;

use super::compile::{Compiled, kind_in_context};
use super::item::Problem;
use crate::checks::tree::Language;

/// In TypeScript, each of these words alone parses as a variable's name.
const TYPES: [&str; 8] = ["any", "unknown", "never", "object", "string", "number", "boolean", "symbol"];
/// A pattern that starts with one of these is a clause of a `try` statement.
const CLAUSES: [&str; 5] = ["catch", "except", "rescue", "finally", "ensure"];
/// ast-grep takes each of PHP's own arrays for a wildcard.
const PHP_ARRAYS: [&str; 9] =
    ["_GET", "_POST", "_REQUEST", "_COOKIE", "_SESSION", "_SERVER", "_FILES", "_ENV", "GLOBALS"];

/// A context has some languages, and the code before and after a part that cannot stand alone in them.
type Context = (&'static [&'static str], &'static str, &'static str);

const AROUND_CLAUSES: [Context; 4] = [
    (&["TypeScript", "TSX", "JavaScript", "PHP"], "try {} ", ""),
    (&["Python"], "try: pass\n", ""),
    (&["Java", "C#"], "class A { void f() { try {} ", " } }"),
    (&["Ruby"], "begin\n", "\nend"),
];
const AROUND_OTHER_PARTS: [Context; 8] = [
    (&["TypeScript", "TSX"], "let a: ", ""),
    (&["TypeScript", "TSX"], "let a", ""),
    (&["TypeScript", "TSX", "JavaScript"], "({", "})"),
    (&["TSX", "JavaScript"], "<a ", " />"),
    (&["Python"], "f(", ")"),
    (&["Go"], "var a = T{", "}"),
    (&["Rust"], "type A = ", ";"),
    (&["Java", "C#"], "class A { ", " void f() {} }"),
];

/// `compiled` is the pattern in `language`, which is the first of `languages` in which it is valid.
pub fn of(pattern: &str, compiled: &Compiled, language: Language, languages: &[Language]) -> Option<Problem> {
    if let Some(problem) = common_slip(pattern, languages) {
        return Some(problem);
    }
    let kind_id = compiled.query.kinds.iter().position(|is_matched| *is_matched)?;
    let grammar = language.grammar().get_ts_language();
    let kind = grammar.node_kind_for_id(kind_id as u16)?;
    if matches!(language.name, "TypeScript" | "TSX")
        && matches!(kind, "identifier" | "labeled_statement")
        && let Some(name) = pattern.rsplit(": ").next().filter(|name| TYPES.contains(name))
    {
        let fix = format!("write `{{kind: predefined_type, regex: '^{name}$'}}`");
        return Some(Problem::new(format!("here, `{name}` is a variable and not a type"), fix));
    }
    let is_misread = match kind {
        "labeled_statement" => !pattern.contains(['{', ';']),
        "instantiation_expression" => true,
        // An argument and an attribute have no spaces around their `=`.
        "assignment" | "assignment_expression" => pattern.split_once('=').is_some_and(|(name, _)| !name.ends_with(' ')),
        _ => is_clause(pattern) || pattern.starts_with(": ") || language.name == "C#" && pattern.starts_with('['),
    };
    if !is_misread {
        return None;
    }
    Some(Problem::new(format!("alone, it is {}'s `{kind}`", language.name), with_context(pattern, languages)?))
}

fn is_clause(pattern: &str) -> bool {
    pattern.split([' ', '(', '{', ':', '\n']).next().is_some_and(|word| CLAUSES.contains(&word))
}

/// Returns a fix that puts a pattern in the code that it is a part of, if we know such code.
pub fn with_context(pattern: &str, languages: &[Language]) -> Option<String> {
    let contexts: &[Context] = if is_clause(pattern) { &AROUND_CLAUSES } else { &AROUND_OTHER_PARTS };
    for language in languages {
        for (_, before, after) in contexts.iter().filter(|(names, ..)| names.contains(&language.name)) {
            if let Some(kind) = kind_in_context(before, pattern, after, *language) {
                let context = serde_json::Value::from(format!("{before}{pattern}{after}"));
                let name = language.name;
                return Some(format!("for {name}, write `{{pattern: {{context: {context}, selector: {kind}}}}}`"));
            }
        }
    }
    None
}

/// Recognises the mistakes that show in a pattern's text, whether or not it is valid.
pub fn common_slip(pattern: &str, languages: &[Language]) -> Option<Problem> {
    if pattern.starts_with("as ") {
        return Some(Problem::new("it lacks the value before `as`", format!("write `'$A {pattern}'`")));
    }
    if !languages.iter().any(|language| language.name == "PHP") {
        return None;
    }
    if pattern.starts_with("<?") {
        return Some(Problem::new("it matches only a whole file", "leave out `<?php`"));
    }
    let array = PHP_ARRAYS.into_iter().find(|array| pattern.contains(&format!("${array}")))?;
    let fix = format!(r"write `{{kind: variable_name, regex: '^\${array}$'}}`");
    Some(Problem::new(format!("`${array}` is a wildcard, which matches any code"), fix))
}
