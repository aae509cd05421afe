//! Reads `severity`, which says how a rule's checks respond.

use crate::base::text;
use crate::rules::frontmatter::Value;
use crate::rules::{Code, Fault, Help, Rule, Severity};

const KEY: &str = "severity";
const WORDS: [(&str, Severity); 3] =
    [("warn", Severity::Warning), ("warning", Severity::Warning), ("error", Severity::Error)];

/// Returns `None` if the key is absent or cannot be used. The checks then act as they do without it.
pub fn read_severity(rule: &Rule, faults: &mut Vec<Fault>) -> Option<Severity> {
    let field = rule.front.field(KEY).filter(|field| field.value != Value::Empty)?;
    let Ok(Some(severity)) = rule.front.choice(KEY, &WORDS) else {
        faults.push(unknown_word(&field.written).at_line(field.line));
        return None;
    };
    if !rule.has_checks() {
        let message = "`severity` says how a check responds, and this rule has no check";
        faults
            .push(Fault::warning(Code::SeverityUnused, message, "add a check, or remove the key").at_line(field.line));
    }
    if severity == Severity::Error && rule.check_keys.iter().any(|keys| keys.has("via")) {
        let message = "`severity: error` cannot go with `via`, because a diff does not show which command wrote a file";
        let help = Help::new("remove one of the two keys").until_then("the guard binds only agents");
        faults.push(Fault::error(Code::CheckBroken, message, help).at_line(field.line));
        return None;
    }
    Some(severity)
}

fn unknown_word(written: &str) -> Fault {
    let word = text::shorten(&text::one_line(written), 40);
    let message = format!("`severity` cannot be `{word}`");
    let help = Help::new("use `warn` or `error`, or remove the key").until_then("the rule acts as it does without it");
    // A word such as `high` is a note for people. A misspelling means that the rule does not act as its author believes.
    match text::nearest(&word, WORDS.map(|(known, _)| known)) {
        Some(_) => Fault::error(Code::SeverityUnused, message, help),
        None => Fault::warning(Code::SeverityUnused, message, help),
    }
}
