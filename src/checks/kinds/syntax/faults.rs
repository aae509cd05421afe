//! Finds the items under `syntax` that are valid in no language, or that do not mean what they seem to.
//!
//! A hook does this once in a session, so it stops at the first language in which an item is valid.

use super::compile::Compiled;
use super::doubts;
use super::item::{Item, Problem};
use crate::base::text;
use crate::checks::tree::Language;
use crate::rules::{Code, Fault, Help, Rule};

pub fn broken(shown: &str, problem: Problem) -> Fault {
    let message = format!("`{}` under `syntax` cannot be used: {}", text::shorten(shown, 80), problem.cause);
    Fault::error(Code::CheckBroken, message, Help::new(problem.fix).until_then("it matches nothing"))
}

/// Returns the fault of one item, if it has one. The files under the rule's paths have these `languages`.
pub fn of(item: &Item, rule: &Rule, languages: &[Language]) -> Option<Fault> {
    let languages: Vec<Language> = languages.iter().copied().filter(|language| item.is_for(*language)).collect();
    let shown = item.shown();
    let fault = match first_valid(item, &languages) {
        Err(problem) => broken(&shown, problem),
        Ok((language, compiled)) => {
            let Problem { cause, fix } = doubts::of(item.pattern()?, &compiled, language, &languages)?;
            let message = format!("the pattern `{}` may not mean what it seems to: {cause}", text::shorten(&shown, 80));
            Fault::warning(Code::SyntaxDoubtful, message, fix)
        }
    };
    Some(fault.at_line(line_of(&item.written, rule)))
}

fn first_valid(item: &Item, languages: &[Language]) -> Result<(Language, Compiled), Problem> {
    let mut first_problem = None;
    for language in languages {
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
    let better_fix = item.pattern().and_then(|pattern| match doubts::common_slip(pattern, languages) {
        Some(problem) => Some(problem.fix),
        None => doubts::with_context(pattern, languages),
    });
    let place = if languages.len() == Language::ALL.len() { "any language".to_owned() } else { names(languages) };
    Err(Problem::new(format!("it is not valid in {place} ({})", problem.cause), better_fix.unwrap_or(problem.fix)))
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
