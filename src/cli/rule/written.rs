//! This module prints the result of the `rule` commands once they have written their rule files.

use serde_json::json;

use crate::base::text;
use crate::checks;
use crate::cli::Exit;
use crate::cli::out::Out;
use crate::query::Site;
use crate::verify::Tally;

/// `today` is what a new rule's checks find in the tree.
pub fn report(files: &[String], today: Option<&Tally>, site: &Site, out: &mut Out) -> Exit {
    if let Ok(mut stack) = site.stack_for(&[]) {
        stack.faults.retain(|fault| files.contains(&fault.file));
        let written = stack.rules.iter().filter(|rule| files.contains(&rule.origin.source));
        stack.faults.extend(written.flat_map(checks::faults));
        out.faults(&stack.faults);
    }
    let mut answer = json!({ "files": files });
    if let Some(today) = today {
        answer["matches"] = today.findings.into();
    }
    if out.as_json(&answer) {
        return Exit::Fine;
    }
    for file in files {
        out.line(format!("Wrote {file}"));
    }
    if files.is_empty() {
        out.line("The rules are already up to date. Nothing was changed.");
    }
    if let Some(today) = today {
        out.line(matches_line(today));
    }
    Exit::Fine
}

fn matches_line(today: &Tally) -> String {
    let is_about_lines = today.checks.iter().all(|key| !matches!(*key, "require" | "max_lines"));
    let (things, verb) = match (is_about_lines, today.findings) {
        (true, 1) => ("existing line", "matches"),
        (true, _) => ("existing line", "match"),
        (false, 1) => ("violation", "stands today"),
        (false, _) => ("violation", "stand today"),
    };
    let count = format!("{} {verb}", text::count(today.findings, things));
    if today.findings == 0 {
        return format!("{count}.");
    }
    let files = text::count(today.files, "file");
    format!("{count}, in {files}. Only new ones are stopped; `inforce verify --all --rule {}` lists these.", today.id)
}
