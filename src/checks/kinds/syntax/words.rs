//! Works out which words a file must hold to have a match. Most files lack them, and so are never parsed.

use ast_grep_config::Rule;
use ast_grep_core::MatchStrictness;
use ast_grep_core::matcher::PatternNode;
use regex_syntax::hir::literal::Extractor;

/// Returns words of which every match holds at least one.
pub fn words_needed_by(rule: &Rule) -> Option<Vec<String>> {
    match rule {
        Rule::Pattern(pattern) if matches!(pattern.strictness, MatchStrictness::Smart) => {
            Some(vec![longest_name(&pattern.node)?.to_owned()])
        }
        Rule::All(all) => all.inner().iter().find_map(words_needed_by),
        Rule::Any(any) => Some(any.inner().iter().map(words_needed_by).collect::<Option<Vec<_>>>()?.concat()),
        _ => None,
    }
}

/// Keywords are left out, because ast-grep does not compare their text and PHP's have any case.
fn longest_name(node: &PatternNode) -> Option<&str> {
    match node {
        PatternNode::Terminal { text, is_named: true, .. } => Some(text),
        PatternNode::Internal { children, .. } => children.iter().filter_map(longest_name).max_by_key(|it| it.len()),
        _ => None,
    }
}

/// Returns words with one of which every match of a regular expression starts.
pub fn words_needed_by_regex(expression: &str) -> Option<Vec<String>> {
    const MAX_WORDS: usize = 16;
    let starts = Extractor::new().limit_total(MAX_WORDS).extract(&regex_syntax::parse(expression).ok()?);
    starts.literals()?.iter().map(|start| String::from_utf8(start.as_bytes().to_vec()).ok()).collect()
}
