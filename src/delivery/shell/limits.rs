//! Keeps the shell parser, which recurses and backtracks, away from lines that would stall it.

use brush_parser::{ParserOptions, Token, ast};

pub const MAX_NESTING: usize = 8;
pub const NOT_POSIX: &str = "it is not a POSIX shell line";
const MAX_TOKENS: usize = 50_000;
const MAX_WORD: usize = 256 * 1024;

pub fn parse(line: &str, depth: usize) -> Result<ast::Program, &'static str> {
    const DEEP: &str = "it nests deeper than the limit of 8";

    if depth > MAX_NESTING || substitution_depth(line) > 200 {
        return Err(DEEP);
    }
    let options = ParserOptions::default();
    let tokens = brush_parser::uncached_tokenize_str(line, &options.tokenizer_options()).map_err(|_| NOT_POSIX)?;
    if tokens.len() > MAX_TOKENS {
        return Err("it has more than 50,000 words");
    }
    let mut nesting = 0_usize;
    let mut opens_command = true;
    for token in &tokens {
        let is_operator = matches!(token, Token::Operator(..));
        match token.to_str() {
            "(" => nesting += 1,
            ")" => nesting = nesting.saturating_sub(1),
            "{" | "if" | "case" | "do" | "[[" | "coproc" if opens_command => nesting += 1,
            "}" | "fi" | "esac" | "done" if opens_command => nesting = nesting.saturating_sub(1),
            "]]" => nesting = nesting.saturating_sub(1),
            _ => {}
        }
        opens_command = is_operator
            || opens_command
                && matches!(
                    token.to_str(),
                    "{" | "if" | "then" | "else" | "elif" | "do" | "while" | "until" | "!" | "coproc" | "time"
                );
        if nesting > MAX_NESTING {
            return Err(DEEP);
        }
    }
    brush_parser::parse_tokens(&tokens, &options).map_err(|_| NOT_POSIX)
}

/// Whether a word is fit for the word parser.
pub fn is_modest(word: &str) -> bool {
    word.len() <= MAX_WORD && substitution_depth(word) <= MAX_NESTING
}

/// How deep brackets nest inside `$(`, `${` and `$[`.
fn substitution_depth(text: &str) -> usize {
    let (mut depth, mut deepest, mut before) = (0_usize, 0, 0);
    for byte in text.bytes() {
        match byte {
            b'(' | b'{' | b'[' if depth > 0 || before == b'$' => depth += 1,
            b')' | b'}' | b']' => depth = depth.saturating_sub(1),
            _ => {}
        }
        (deepest, before) = (deepest.max(depth), byte);
    }
    deepest
}
