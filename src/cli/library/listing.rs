//! This module prints the current list of libraries, with which every `library` command ends.

use serde_json::{Value, json};

use super::pins::Outcome;
use crate::base::{Result, text};
use crate::cli::out::{DIM, GOOD, Out, Span, WARN, plain, span};
use crate::query::Site;
use crate::query::managed::ManagedStatus;
use crate::rules::{Code, Fault};
use crate::stack::library::{self, Library};
use crate::stack::{Stack, source};

pub fn print(site: &Site, outcome: &Outcome, out: &mut Out) -> Result<()> {
    let stack = Stack::load(&site.project, &site.user, &site.request()?);
    let is_about_library = |fault: &&Fault| fault.code.is_about_library() || fault.code == Code::NotAllowed;
    let faults: Vec<Fault> =
        outcome.faults.iter().chain(stack.faults.iter().filter(is_about_library)).cloned().collect();
    out.faults(&faults);
    if let Some(error) = &stack.failure {
        out.error(error);
    }

    let libraries: Vec<Value> = stack.libraries.iter().map(|library| as_json(library, &stack)).collect();
    let answer =
        json!({ "libraries": libraries, "changes": outcome.changes, "behind": outcome.behind, "faults": faults });
    if out.as_json(&answer) {
        return Ok(());
    }
    out.table("", &stack.libraries.iter().map(|library| row(library, &stack)).collect::<Vec<_>>());
    if stack.libraries.is_empty() {
        out.line("No libraries. Add one with `inforce library add FOLDER` or `inforce library add URL`.");
    }
    for pin in &outcome.behind {
        let newest = library::short(&pin.newest);
        out.line(format!("{} is behind: `inforce library update` would pin {newest}.", pin.library));
    }
    Ok(())
}

fn whose(library: &Library) -> &'static str {
    if library.managed.is_some() {
        return "managed";
    }
    if library.entry.is_users { "user" } else { "project" }
}

fn count_rules(library: &Library, stack: &Stack) -> usize {
    let Some(folder) = &library.folder else { return 0 };
    stack.rules.iter().filter(|rule| rule.origin.file.starts_with(folder)).count()
}

fn as_json(library: &Library, stack: &Stack) -> Value {
    if let Some(managed) = &library.managed {
        let mut answer = json!(ManagedStatus::new(managed, library.folder.is_some()));
        answer["needs_fetch"] = json!(false);
        answer["rules"] = json!(count_rules(library, stack));
        return answer;
    }
    json!({
        "source": library.entry.source,
        "scope": whose(library),
        "commit": library.commit,
        "in_force": library.folder.is_some(),
        "needs_fetch": library.is_behind || library.folder.is_none() && source::is_url(&library.entry.source),
        "rules": count_rules(library, stack),
    })
}

fn row(library: &Library, stack: &Stack) -> Vec<Span> {
    let pin = match &library.commit {
        Some(commit) => library::short(commit),
        None if source::is_url(&library.entry.source) => "not pinned",
        None => "local folder",
    };
    let rules = text::count(count_rules(library, stack), "rule");
    let state = match library.folder {
        None => span(WARN, "not in force"),
        Some(_) if library.is_behind => span(WARN, format!("{rules}, from the last fetched commit")),
        Some(_) => span(GOOD, rules),
    };
    vec![plain(&library.entry.source), span(DIM, whose(library)), span(DIM, pin), state]
}
