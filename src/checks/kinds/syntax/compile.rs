//! Compiles an item for one language.

use std::error::Error;

use ast_grep_config::{DeserializeEnv, Rule, SerializableRuleCore};
use ast_grep_core::matcher::PatternNode;
use ast_grep_core::{Language as _, Matcher};
use ast_grep_language::SupportLang;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::item::{Item, Problem, for_each_rule};
use super::words::{words_needed_by, words_needed_by_regex};
use crate::checks::tree::{Language, Query, Tree};

/// With one of these keys, whether a node matches depends on other nodes.
const RELATIONS: [&str; 5] = ["inside", "has", "precedes", "follows", "nthChild"];

const NOT_CODE: &str = "write one whole expression or statement in single quotes, with `$A` for any node and `$$$` for \
    any number of them; for a part of one, write `{pattern: {context: CODE, selector: KIND}}`";

pub struct Compiled {
    pub query: Query,
    /// A file can match only if it holds one word of each of these lists.
    needed: Vec<Vec<String>>,
}

impl Compiled {
    pub fn new(item: &Item, language: Language) -> Result<Self, Problem> {
        let mut core = item.core.clone();
        let mut depends_on_surroundings = false;
        let mut has_open_pattern = false;
        for_each_rule(&mut core, &mut |rule| {
            // A `kind` may be a selector, such as `class_body > method_definition`.
            let is_selector = |kind: &str| kind.contains([' ', '>', '+', '~', ':']);
            depends_on_surroundings |= RELATIONS.iter().any(|key| rule.contains_key(*key))
                || rule.get("kind").and_then(Value::as_str).is_some_and(is_selector);
            has_open_pattern |= plain_pattern(rule).is_some_and(|pattern| leaves_a_bracket_open(pattern, language));
            add_reading_as_expression(rule, language);
        });
        let core = SerializableRuleCore::deserialize(&core).map_err(|error| {
            Problem::new(error.to_string(), "see ast-grep's reference for rule objects, and put each text in quotes")
        })?;
        let rule = core.get_matcher(DeserializeEnv::new(language.grammar())).map_err(|error| problem_of(&error))?;
        if has_open_pattern {
            return Err(Problem::new("a bracket has no partner", NOT_CODE));
        }
        let Some(kinds) = rule.potential_kinds() else {
            return Err(match &*rule {
                Rule::Pattern(pattern) if pattern.has_error() => Problem::new("it does not parse", NOT_CODE),
                _ => Problem::new("it does not say which kind of node it matches", "add a `kind` or a `pattern`"),
            });
        };
        if matches!(&*rule, Rule::Pattern(pattern) if has_error(&pattern.node)) {
            return Err(Problem::new("it does not parse", NOT_CODE));
        }
        let kinds = (0..=kinds.iter().max().unwrap_or_default()).map(|kind| kinds.contains(kind)).collect();
        let by_regex = item.core["rule"]["regex"].as_str().and_then(words_needed_by_regex);
        let needed = [words_needed_by(&rule), by_regex].into_iter().flatten().collect();
        Ok(Self { needed, query: Query { rule, kinds, depends_on_surroundings } })
    }

    /// Returns false if a text cannot match, which saves parsing it.
    pub fn may_match(&self, text: &str) -> bool {
        self.needed.iter().all(|words| words.iter().any(|word| text.contains(word)))
    }
}

fn plain_pattern(rule: &Map<String, Value>) -> Option<&str> {
    rule.get("pattern")?.as_str()
}

/// Parses code that may hold ast-grep's variables.
fn parse_pattern(code: &str, language: Language) -> Option<Tree> {
    Tree::parse(&language.grammar().pre_process_pattern(code), language).ok()
}

/// Some grammars make up a missing bracket, and so would accept a pattern that is cut off.
fn leaves_a_bracket_open(pattern: &str, language: Language) -> bool {
    let is_uneven =
        |[opening, closing]: [char; 2]| pattern.matches(opening).count() != pattern.matches(closing).count();
    // A bracket in a string needs no partner, and only the parser can tell.
    [['(', ')'], ['[', ']'], ['{', '}']].into_iter().any(is_uneven)
        && parse_pattern(pattern, language).and_then(|tree| tree.damage).is_some_and(|damage| damage.has_open_block)
}

fn has_error(node: &PatternNode) -> bool {
    const ERROR_KIND: u16 = u16::MAX;
    match node {
        PatternNode::MetaVar { .. } => false,
        PatternNode::Terminal { kind_id, .. } => *kind_id == ERROR_KIND,
        PatternNode::Internal { kind_id, children } => *kind_id == ERROR_KIND || children.iter().any(has_error),
    }
}

/// Returns the kind of node that a pattern is between two pieces of code, if all that parses and it is one node.
pub fn kind_in_context(before: &str, pattern: &str, after: &str, language: Language) -> Option<String> {
    let tree = parse_pattern(&format!("{before}{pattern}{after}"), language).filter(|tree| tree.damage.is_none())?;
    let bytes = before.len()..before.len() + language.grammar().pre_process_pattern(pattern).len();
    let node = tree.root().named_descendant_for_byte_range(bytes.start, bytes.end)?;
    if node.byte_range() == bytes { Some(node.kind().to_owned()) } else { None }
}

/// Alone, Go's `fmt.Println($A)` parses as a conversion, and `http.DefaultClient` and Java's `System.out` as types.
/// ast-grep then finds nothing and says nothing. So such a pattern also matches as the expression that it is in a
/// function.
fn add_reading_as_expression(rule: &mut Map<String, Value>, language: Language) {
    let (before, after, kinds): (_, _, &[&str]) = match language.grammar() {
        SupportLang::Go => ("func _() { _ = ", " }", &["call_expression", "selector_expression"]),
        SupportLang::Java => ("class A { Object a = ", "; }", &["field_access"]),
        _ => return,
    };
    let Some(pattern) = plain_pattern(rule).map(str::trim) else { return };
    let Some(kind) = kind_in_context(before, pattern, after, language) else { return };
    if !kinds.contains(&kind.as_str()) {
        return;
    }
    let context = format!("{before}{pattern}{after}");
    let mut readings = vec![json!({"pattern": {"context": context, "selector": kind}})];
    if ast_grep_core::Pattern::try_new(pattern, language.grammar()).is_ok_and(|alone| !has_error(&alone.node)) {
        readings.push(json!({"pattern": pattern}));
    }
    // The pattern comes first, since the other rules may use its variables.
    if let Value::Array(all) = rule.entry("all").or_insert(json!([])) {
        all.insert(0, json!({"any": readings}));
        rule.shift_remove("pattern");
    }
}

/// ast-grep wraps an error several times, and the innermost one says the most.
fn problem_of(error: &dyn Error) -> Problem {
    let innermost = std::iter::successors(Some(error), |error| (*error).source()).last().unwrap_or(error).to_string();
    if innermost.starts_with("Multiple AST nodes") {
        return Problem::new("it is not one piece of code", NOT_CODE);
    }
    // The error for a regular expression first draws it, and has the cause on its last line.
    let cause = innermost.lines().last().unwrap_or_default().trim_start_matches("error: ").trim_end_matches('.');
    let mut letters = cause.chars();
    let cause: String = letters.next().iter().flat_map(|first| first.to_lowercase()).chain(letters).collect();
    Problem::new(cause, "try it with `ast-grep scan`; its `run --debug-query` shows the kinds of node in some code")
}
