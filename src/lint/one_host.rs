//! Finds text that one host treats differently from the others, either by garbling it or by loading it when they do
//! not.

use std::collections::HashSet;
use std::path::Path;

use super::subject::Subject;
use crate::base::text::series;
use crate::hosts::{self, Host, Place};
use crate::rules::{Code, Fault, Mode, Rule};

pub fn find(subject: &Subject<'_>) -> Vec<Fault> {
    let automatic = subject.stack.rules.iter().filter(|rule| rule.mode == Mode::Automatic);
    let delivered: HashSet<&Path> = automatic.map(|rule| rule.origin.file.as_path()).collect();
    let mut faults = Vec::new();
    for rule in subject.rules.iter().filter(|rule| !rule.origin.format.is_skill()) {
        if rule.text.contains('@') {
            faults.extend(garbled(subject, rule));
        }
        let waits_to_be_asked_for = matches!(rule.mode, Mode::Manual | Mode::OnDemand);
        if waits_to_be_asked_for && !rule.text.is_empty() && !delivered.contains(rule.origin.file.as_path()) {
            faults.extend(always_on_somewhere(subject, rule));
        }
    }
    faults
}

/// Returns the hosts that load a rule's file by themselves when started in the folder that it governs.
fn readers(subject: &Subject<'_>, rule: &Rule) -> Vec<&'static Host> {
    hosts::ALL.into_iter().filter(|host| subject.loads(host, &rule.origin.folder, &rule.origin.file)).collect()
}

/// Reports words that a host mistakes for imports. There is one finding for each file and host, at the first such word.
fn garbled(subject: &Subject<'_>, rule: &Rule) -> Vec<Fault> {
    let project = subject.started_in(&rule.origin.folder);
    let mut faults = Vec::new();
    for host in readers(subject, rule) {
        let words = host.native(Place::new(&project, subject.user)).false_imports(rule);
        let Some(first) = words.first() else { continue };
        let others = if words.len() > 1 { format!(" and {} more", words.len() - 1) } else { String::new() };
        let (title, word) = (host.about.title, &rule.text[first.clone()]);
        let message = format!("{title} takes `{word}`{others} for an import, and shows its model an error instead");
        let help = format!("inforce delivers the paragraph; for {title} alone, put the word in backticks");
        let fault = Fault::warning(Code::TextGarbled, message, help);
        faults.push(fault.in_file(&rule.origin.source).at_line(rule.line_at(first.start)));
    }
    faults
}

fn always_on_somewhere(subject: &Subject<'_>, rule: &Rule) -> Option<Fault> {
    let titles: Vec<&str> = readers(subject, rule).into_iter().map(|host| host.about.title).collect();
    if titles.is_empty() {
        return None;
    }
    let message =
        format!("this file is always on in {}, but other hosts get it only on request", series(&titles, "and"));
    let help = "say where it applies in its frontmatter, as with `applyTo: \"**\"` for every host, or make it a skill";
    Some(Fault::warning(Code::AlwaysOnInOneHost, message, help).in_file(&rule.origin.source))
}
