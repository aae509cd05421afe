//! Works out how far a file's syntax errors reach.
//!
//! The parser always returns a tree. Where a grammar stumbles on one odd construct, the rest of that tree is right. But
//! an open bracket changes what is inside what, and an open quote or comment makes prose look like code.

use std::ops::Range;

use ast_grep_language::SupportLang;
use tree_sitter::Node;

/// If one of these tokens is left over in Ruby, a block has no `end`.
const RUBY_BLOCKS: [&str; 10] = ["def", "do", "class", "module", "if", "unless", "case", "begin", "while", "end"];

#[derive(Default)]
pub struct Damage {
    /// The parser could not place these bytes. An empty range stands for a token that is missing.
    pub errors: Vec<Range<usize>>,
    /// A bracket or a block is left open, or is closed twice.
    pub has_open_block: bool,
    /// A comment or a string that may span lines is left open, so any text may be inside it.
    has_open_text: bool,
    /// Each of these lines, counted from 0, has a quote without a partner.
    lines_with_open_quote: Vec<usize>,
}

impl Damage {
    /// Returns `None` if the tree has no error.
    pub fn of(root: Node<'_>, text: &str, grammar: SupportLang) -> Option<Self> {
        if !root.has_error() {
            return None;
        }
        let mut damage = Self::default();
        let mut open_brackets = [0_isize; 3];
        let mut stray_quotes = 0_usize;
        super::walk(root, |node, _| {
            if node.is_error() || node.is_missing() {
                damage.errors.push(node.byte_range());
                for token in stray_tokens(node) {
                    let spelling = if token.is_missing() { token.kind() } else { &text[token.byte_range()] };
                    damage.has_open_block |= opens_a_block(spelling, grammar);
                    match quote_in(spelling, grammar) {
                        Some(Quote::OfOneLine) => damage.lines_with_open_quote.push(token.start_position().row),
                        Some(Quote::OfManyLines) => stray_quotes += 1,
                        None => {}
                    }
                }
            } else if !node.is_named() && node.child_count() == 0 {
                for (open, [opening, closing]) in open_brackets.iter_mut().zip([['(', ')'], ['[', ']'], ['{', '}']]) {
                    *open += isize::from(node.kind().contains(opening)) - isize::from(node.kind().contains(closing));
                }
            }
        });
        // An open quote may have swallowed brackets.
        damage.has_open_block |= open_brackets != [0; 3] || !damage.lines_with_open_quote.len().is_multiple_of(2);
        damage.has_open_text = !stray_quotes.is_multiple_of(2) || has_open_comment(root, text, grammar);
        Some(damage)
    }

    /// Checks whether a match may be an effect of the errors. `depends_on_surroundings` says whether its rule looks at
    /// other nodes, as `inside` does.
    pub fn puts_in_doubt(&self, node: Node<'_>, depends_on_surroundings: bool) -> bool {
        let is_in_an_error = || self.errors.iter().any(|error| error.contains(&node.start_byte()));
        node.has_error()
            || self.has_open_text
            || self.lines_with_open_quote.contains(&node.start_position().row)
            || depends_on_surroundings && (self.has_open_block || is_in_an_error())
    }
}

/// Returns the tokens that the parser made up or could not place, in one node that is an error.
fn stray_tokens(error: Node<'_>) -> Vec<Node<'_>> {
    if error.child_count() == 0 {
        return vec![error];
    }
    let is_token = |child: &Node<'_>| child.child_count() == 0 && !child.is_error() && !child.is_missing();
    error.children(&mut error.walk()).filter(is_token).collect()
}

/// Brackets are counted elsewhere. This is for the languages whose blocks have none.
fn opens_a_block(token: &str, grammar: SupportLang) -> bool {
    match grammar {
        SupportLang::Ruby => RUBY_BLOCKS.contains(&token),
        SupportLang::Python => matches!(token, ":" | "try" | "def" | "class"),
        _ => false,
    }
}

enum Quote {
    OfOneLine,
    OfManyLines,
}

fn quote_in(token: &str, grammar: SupportLang) -> Option<Quote> {
    // A string may have a prefix, as in `f"`, `r#"` and `@"`.
    let quote = token.trim_start_matches(|sign: char| sign.is_ascii_alphabetic() || "#@$".contains(sign));
    match (quote, grammar) {
        // It starts a lifetime.
        ("'", SupportLang::Rust) => None,
        ("\"" | "'", SupportLang::Rust | SupportLang::Php | SupportLang::Ruby) => Some(Quote::OfManyLines),
        ("\"" | "'" | "string_end", _) => Some(Quote::OfOneLine),
        ("`" | "\"\"\"" | "'''" | "<<<", _) => Some(Quote::OfManyLines),
        _ => None,
    }
}

/// Checks for a `/*` or a `*/` that the parser took for code.
fn has_open_comment(root: Node<'_>, text: &str, grammar: SupportLang) -> bool {
    const TEXTS: [&str; 7] = ["comment", "string", "text", "regex_pattern", "heredoc", "nowdoc", "template"];
    let is_in_text = |offset: usize| {
        let node = root.named_descendant_for_byte_range(offset, offset + 1);
        node.is_some_and(|node| TEXTS.iter().any(|kind| node.kind().contains(kind)))
    };
    if matches!(grammar, SupportLang::Python | SupportLang::Ruby) {
        return false;
    }
    text.match_indices("/*").chain(text.match_indices("*/")).any(|(offset, _)| !is_in_text(offset))
}
