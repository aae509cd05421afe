//! Puts a rule's commands and expressions into sentences.

use crate::base::text::series;

/// A refusal gives this advice when a person must approve a change.
pub const ASK_FOR_THE_CHANGE: &str = "Nothing was changed, because a person must decide. Ask the user to make the change, \
    and do not make it with another tool or a script.";

/// This is the remedy for a regular expression that does not compile.
pub const FIX_THE_EXPRESSION: &str = "a plain `(`, `[` or `{` needs a backslash, and there is no look-around";

/// Returns a span of Markdown code on one line, whatever the text holds.
pub fn code(text: &str) -> String {
    let text = text.replace(char::is_control, " ");
    let mut ticks = "`".to_owned();
    while text.contains(&ticks) {
        ticks.push('`');
    }
    if ticks.len() == 1 { format!("`{text}`") } else { format!("{ticks} {text} {ticks}") }
}

/// Returns "`a`, `b` or `c`", with the conjunction given.
pub fn codes(items: &[String], conjunction: &str) -> String {
    series(items.iter().map(|item| code(item)), conjunction)
}

/// Returns "`a` or `b` (but not `c`)" for the patterns `a`, `b` and `!c`.
pub fn commands(patterns: &[String], conjunction: &str) -> String {
    let named = codes(&crate::rules::without_exceptions(patterns), conjunction);
    let exceptions: Vec<String> = patterns.iter().filter_map(|it| it.strip_prefix('!')).map(str::to_owned).collect();
    if exceptions.is_empty() { named } else { format!("{named} (but not {})", codes(&exceptions, "or")) }
}

/// Returns the items of `these` that `those` lacks.
pub fn missing<'a>(these: &'a [String], those: &'a [String]) -> impl Iterator<Item = &'a String> {
    these.iter().filter(|item| !those.contains(item))
}
