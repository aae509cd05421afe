//! A report as SARIF 2.1.0, for code scanning.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::{Finding, Report};

pub fn log(report: &Report) -> Value {
    let codes: BTreeSet<&str> = report.findings.iter().map(|finding| finding.fault.code).collect();
    let codes: Vec<&str> = codes.into_iter().collect();
    let rule = |code: &&str| json!({ "id": code, "shortDescription": { "text": code.replace('-', " ") } });
    let result = |Finding { fault, snippet }: &Finding| {
        let text =
            if fault.help.is_empty() { fault.message.clone() } else { format!("{}; {}", fault.message, fault.help) };
        let mut region = json!({ "startLine": fault.line.max(1) });
        if !snippet.is_empty() {
            region["snippet"] = json!({ "text": snippet });
        }
        json!({
            "ruleId": fault.code,
            "ruleIndex": codes.partition_point(|code| *code < fault.code),
            "level": fault.severity,
            // In a message, braces mark a placeholder and brackets a link.
            "message": { "text": text.replace('{', "{{").replace('}', "}}").replace('[', "\\[").replace(']', "\\]") },
            "locations": [{ "physicalLocation": { "artifactLocation": { "uri": uri(&fault.file) }, "region": region } }],
        })
    };
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": {
                "name": env!("CARGO_PKG_NAME"),
                "version": env!("CARGO_PKG_VERSION"),
                "rules": codes.iter().map(rule).collect::<Vec<_>>(),
            } },
            "results": report.findings.iter().map(result).collect::<Vec<_>>(),
        }],
    })
}

/// Relative to the project's root, as code scanning wants it, unless the file is elsewhere.
fn uri(file: &str) -> String {
    let encode = |byte: u8| match byte.is_ascii_alphanumeric() || b"-._~/".contains(&byte) {
        true => char::from(byte).to_string(),
        false => format!("%{byte:02X}"),
    };
    let scheme = if file.starts_with('/') { "file://" } else { "" };
    scheme.to_owned() + &file.bytes().map(encode).collect::<String>()
}
