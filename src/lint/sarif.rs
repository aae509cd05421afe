//! Formats a report as SARIF 2.1.0, with the fields that GitHub's code scanning requires.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use serde_json::{Value, json};

use super::Finding;
use crate::base::Digest;
use crate::rules::{Code, Fault};

pub struct Located<'a> {
    pub finding: &'a Finding,
    /// For a finding from `verify`, this is the id of the rule that was broken.
    pub rule: Option<&'a str>,
    /// Columns are counted in characters from 1. `None` means the whole line.
    pub columns: Option<Range<usize>>,
}

/// Builds the SARIF log. `failures` are the reasons why something was not checked.
pub fn log(findings: &[Located<'_>], failures: &[&Fault]) -> Value {
    let codes: BTreeSet<Code> = findings.iter().map(|located| located.finding.fault.code).collect();
    let codes = Vec::from_iter(codes);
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
                "rules": codes.iter().copied().map(descriptor).collect::<Vec<_>>(),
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

/// Describes a code as the manual does.
fn descriptor(code: Code) -> Value {
    let explanation = code.explanation();
    json!({
        "id": code,
        "shortDescription": { "text": code.name().replace('-', " ") },
        "fullDescription": message(explanation.description),
        "help": message(explanation.fix),
    })
}

/// Identifies an alert across commits by its code, rule and file, and by its position among the alerts that share
/// those.
///
/// The fingerprint contains no text from the file, because a short secret could be guessed from a hash of its line.
fn fingerprint(located: &Located<'_>, occurrences: &mut HashMap<Digest, usize>) -> String {
    let fault = &located.finding.fault;
    let kind = Digest::of([fault.code.name(), located.rule.unwrap_or_default(), &fault.file].join("\0"));
    let count = occurrences.entry(kind).or_default();
    *count += 1;
    format!("{kind}:{count}")
}

fn result(located: &Located<'_>, codes: &[Code]) -> Value {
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

/// Escapes a message. In SARIF, braces mark a placeholder and brackets mark a link.
fn message(text: &str) -> Value {
    json!({ "text": text.replace('{', "{{").replace('}', "}}").replace('[', "\\[").replace(']', "\\]") })
}

/// Returns a file's URI. It is relative to the project's root, as code scanning requires, unless the file is outside
/// the project.
fn uri(file: &str) -> String {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-._~/".contains(&byte);
    let encode = |byte: u8| if is_plain(byte) { char::from(byte).to_string() } else { format!("%{byte:02X}") };
    let scheme = if file.starts_with('/') { "file://" } else { "" };
    scheme.to_owned() + &file.bytes().map(encode).collect::<String>()
}
