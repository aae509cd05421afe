//! Finds the items under `syntax` that are valid in no language, or that do not mean what they seem to.
//!
//! A hook does this once in a session, so it stops at the first language in which an item is sound.

use ast_grep_core::tree_sitter::LanguageExt;

use super::compile::Compiled;
use super::item::{Item, Problem};
use crate::base::text;
use crate::checks::tree::Language;
use crate::rules::{Code, Fault, Help, Rule};

/// In TypeScript, each of these words alone parses as a variable's name.
const TYPES: [&str; 8] = ["any", "unknown", "never", "object", "string", "number", "boolean", "symbol"];

pub fn broken(shown: &str, problem: Problem) -> Fault {
    let message = format!("`{}` under `syntax` cannot be used: {}", text::shorten(shown, 80), problem.cause);
    Fault::error(Code::CheckBroken, message, Help::new(problem.fix).until_then("it matches nothing"))
}

/// Returns the fault of one item, if it has one.
pub fn of(item: &Item, rule: &Rule) -> Option<Fault> {
    let shown = item.shown();
    let fault = match first_sound(item, rule) {
        Err(problem) => broken(&shown, problem),
        Ok((language, compiled)) => {
            let Problem { cause, fix } = doubt(item, language, &compiled)?;
            let message = format!("the pattern `{}` may not mean what it seems to: {cause}", text::shorten(&shown, 80));
            Fault::warning(Code::SyntaxDoubtful, message, fix)
        }
    };
    Some(fault.at_line(line_of(&item.written, rule)))
}

/// Returns the first language under the rule's paths in which an item is valid.
fn first_sound(item: &Item, rule: &Rule) -> Result<(Language, Compiled), Problem> {
    let mut languages = Language::under(&rule.scope);
    languages.retain(|language| item.language.is_none_or(|only| only == *language));
    let mut first_problem = None;
    for language in &languages {
        match Compiled::new(item, *language) {
            Ok(compiled) => return Ok((*language, compiled)),
            Err(problem) => first_problem = first_problem.or(Some(problem)),
        }
    }
    let names = |languages: &[Language]| text::series(languages.iter().map(|language| language.name), "or");
    let Some(problem) = first_problem else {
        let wanted = item.language.map_or(names(&Language::ALL), |only| only.name.to_owned());
        let cause = format!("the rule's paths name no file in {wanted}");
        return Err(Problem::new(cause, "change `paths`, or use `forbid` for these files"));
    };
    let place = if languages.len() == Language::ALL.len() { "any language".to_owned() } else { names(&languages) };
    Err(Problem::new(format!("it is not valid in {place} ({})", problem.cause), problem.fix))
}

/// Recognises a pattern that is valid, but parses as something else alone than where it is used.
fn doubt(item: &Item, language: Language, compiled: &Compiled) -> Option<Problem> {
    let pattern = item.core["rule"]["pattern"].as_str()?.trim();
    let kind_id = compiled.query.kinds.iter().position(|is_matched| *is_matched)?;
    let grammar = language.grammar().get_ts_language();
    let in_context = |context: String, selector: &str| {
        format!("write `{{pattern: {{context: '{}', selector: {selector}}}}}`", context.replace('\'', "''"))
    };
    match (language.name, grammar.node_kind_for_id(kind_id as u16)?) {
        ("TypeScript" | "TSX" | "JavaScript", "labeled_statement") if !pattern.contains(['{', ';']) => Some(
            Problem::new("alone, it is a label and not a property", in_context(format!("({{{pattern}}})"), "pair")),
        ),
        ("TypeScript" | "TSX", "identifier") if TYPES.contains(&pattern) => Some(Problem::new(
            "alone, it is a variable and not a type",
            format!("write `{{kind: predefined_type, regex: '^{pattern}$'}}`"),
        )),
        ("Python", "assignment") if !pattern.contains(' ') => Some(Problem::new(
            "alone, it is an assignment and not an argument",
            in_context(format!("f({pattern})"), "keyword_argument") + ", or put spaces around `=`",
        )),
        _ => None,
    }
}

/// Returns the line on which an item's first text stands, or else that of the key.
fn line_of(written: &serde_json::Value, rule: &Rule) -> usize {
    let mut first = written;
    while let Some(inner) = first.as_object().and_then(|keys| keys.values().next()) {
        first = inner;
    }
    let own_line = first.as_str().and_then(|text| text.lines().next()).and_then(|start| {
        let mut fields = rule.front.fields_named(super::KEY);
        fields.find_map(|field| Some(field.line + field.written.lines().position(|line| line.contains(start))?))
    });
    own_line.unwrap_or_else(|| rule.front.line(super::KEY))
}
