//! A report as SARIF 2.1.0, with the fields that GitHub's code scanning asks for.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use serde_json::{Value, json};

use super::Finding;
use crate::base::Digest;
use crate::rules::Fault;

/// What each of `verify`'s codes means, and what to do about it.
const VERIFY_CODES: [(&str, &str, &str); 6] = [
    ("forbidden-line", "A new line matches what a rule forbids.", "Change the line as the rule's text says."),
    ("exemption-added", "A line is newly exempt from a rule.", "Have a person agree to the exemption, or remove it."),
    ("guarded-change", "A file that a rule guards has changed.", "Change it only in the way that the rule allows."),
    ("check-weakened", "The change removes or weakens a check.", "Have a person agree to it, or restore the check."),
    ("file-turned-binary", "A text file under a check has become binary.", "If it is source, make it text again."),
    ("file-unjudged", "A file under a check is too large or unreadable.", "If it is data, declare it binary."),
];

pub struct Located<'a> {
    pub finding: &'a Finding,
    /// The id of the rule that it breaks, if it is one of `verify`'s.
    pub rule: Option<&'a str>,
    /// Counted from 1, in characters. `None` stands for the whole line.
    pub columns: Option<Range<usize>>,
}

/// `failures` are the reasons why something was not checked.
pub fn log(findings: &[Located<'_>], failures: &[&Fault]) -> Value {
    let mut first_of_code = BTreeMap::new();
    for Located { finding, .. } in findings {
        first_of_code.entry(finding.fault.code).or_insert(&finding.fault);
    }
    let codes: Vec<&str> = first_of_code.keys().copied().collect();
    let mut occurrences = HashMap::new();
    let mut results = Vec::new();
    for located in findings {
        let mut result = result(located, &codes);
        result["partialFingerprints"] = json!({ "primaryLocationLineHash": fingerprint(located, &mut occurrences) });
        results.push(result);
    }
    let notification = |fault: &&Fault| json!({ "level": "error", "message": message(&fault.to_error().to_string()) });
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": {
                "name": env!("CARGO_PKG_NAME"),
                "version": env!("CARGO_PKG_VERSION"),
                "rules": first_of_code.into_values().map(descriptor).collect::<Vec<_>>(),
            } },
            "invocations": [{
                "executionSuccessful": failures.is_empty(),
                "toolExecutionNotifications": failures.iter().map(notification).collect::<Vec<_>>(),
            }],
            "columnKind": "unicodeCodePoints",
            "results": results,
        }],
    })
}

/// Describes the code of a fault.
fn descriptor(fault: &Fault) -> Value {
    let words = fault.code.replace('-', " ");
    let (description, help) = match VERIFY_CODES.iter().find(|(code, ..)| *code == fault.code) {
        Some((_, description, help)) => ((*description).to_owned(), (*help).to_owned()),
        None => (
            format!("A rule file or a setting for coding agents has a fault: {words}."),
            format!("The message says how to fix it. `inforce check` reports it as `{}`.", fault.code),
        ),
    };
    json!({
        "id": fault.code,
        "shortDescription": { "text": words },
        "fullDescription": { "text": description },
        "help": { "text": help },
    })
}

/// Tells an alert from others across commits: by its code, rule and file, and its position among those alike.
///
/// No text of the file goes into it, since anyone could try out a short secret against a hash of its line.
fn fingerprint(located: &Located<'_>, occurrences: &mut HashMap<Digest, usize>) -> String {
    let fault = &located.finding.fault;
    let kind = Digest::of([fault.code, located.rule.unwrap_or_default(), &fault.file].join("\0"));
    let count = occurrences.entry(kind).or_default();
    *count += 1;
    format!("{kind}:{count}")
}

fn result(located: &Located<'_>, codes: &[&str]) -> Value {
    let Finding { fault, snippet } = located.finding;
    let text = if fault.help.is_empty() { fault.message.clone() } else { format!("{}; {}", fault.message, fault.help) };
    let line = fault.line.max(1);
    let columns = located.columns.clone().unwrap_or_else(|| 1..snippet.chars().count() + 1);
    let mut region =
        json!({ "startLine": line, "startColumn": columns.start, "endLine": line, "endColumn": columns.end });
    if !snippet.is_empty() {
        region["snippet"] = json!({ "text": snippet });
    }
    let mut result = json!({
        "ruleId": fault.code,
        "ruleIndex": codes.partition_point(|code| *code < fault.code),
        "level": fault.severity,
        "message": message(&text),
        "locations": [{ "physicalLocation": { "artifactLocation": { "uri": uri(&fault.file) }, "region": region } }],
    });
    if let Some(rule) = located.rule {
        result["properties"] = json!({ "rule": rule });
    }
    result
}

/// In a message, braces mark a placeholder and brackets a link.
fn message(text: &str) -> Value {
    json!({ "text": text.replace('{', "{{").replace('}', "}}").replace('[', "\\[").replace(']', "\\]") })
}

/// Relative to the project's root, as code scanning wants it, unless the file is elsewhere.
fn uri(file: &str) -> String {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-._~/".contains(&byte);
    let encode = |byte: u8| if is_plain(byte) { char::from(byte).to_string() } else { format!("%{byte:02X}") };
    let scheme = if file.starts_with('/') { "file://" } else { "" };
    scheme.to_owned() + &file.bytes().map(encode).collect::<String>()
}
