//! What `verify` found, in the form of `check`'s findings.

use serde::Serialize;

use crate::base::text;
use crate::check;
use crate::enforce::content::{Breach, Judgement, Kind, Text};
use crate::repo::RepoPath;
use crate::rules::{Fault, Rule, Status};
use crate::stack::{Stack, lost_checks};

/// The most of a rule's text that a finding repeats, in characters.
const MAX_HELP: usize = 300;

#[derive(Debug, Serialize)]
pub struct Finding {
    #[serde(flatten)]
    pub found: check::Finding,
    /// The rule's id.
    pub rule: String,
}

/// How one rule fared. A rule that found nothing is listed too.
#[derive(Debug, Serialize)]
pub struct Tally {
    pub id: String,
    pub source: String,
    pub proposed: bool,
    /// Those of `forbid`, `write`, `needs` and `run` that it has.
    pub checks: Vec<&'static str>,
    pub findings: usize,
    /// How many files hold those findings.
    pub files: usize,
    /// How many files of the tree are under its paths. Known only with `--all`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub covers: Option<usize>,
}

#[derive(Debug, Serialize)]
pub struct Report {
    /// By file and line.
    pub findings: Vec<Finding>,
    /// How many files `forbid` was applied to.
    pub files: usize,
    pub rules: Vec<Tally>,
    /// Errors in the rules themselves, through which a check may have been lost.
    pub faults: Vec<Fault>,
}

impl Report {
    pub(super) fn new(stack: &Stack, rules: &[&Rule], files: usize) -> Self {
        let tally = |rule: &&Rule| Tally {
            id: rule.id.clone(),
            source: rule.origin.source.clone(),
            proposed: rule.status == Status::Proposed,
            checks: checks_of(rule),
            findings: 0,
            files: 0,
            covers: None,
        };
        let faults = lost_checks(stack, rules.iter().copied());
        Self { findings: Vec::new(), files, rules: rules.iter().map(tally).collect(), faults }
    }

    pub(super) fn add_judgement(&mut self, judgement: &Judgement, rules: &[&Rule], read: &dyn Fn(&RepoPath) -> Text) {
        for breaches in judgement.breaches.chunk_by(|a, b| a.path == b.path) {
            let Text::Known(text) = read(&breaches[0].path) else { continue };
            let lines: Vec<&str> = text.lines().collect();
            for breach in breaches {
                let Some(rule) = rules.iter().find(|rule| rule.key() == breach.rule) else { continue };
                let line = lines.get(breach.line - 1).unwrap_or(&"");
                self.add(fault_of(breach, rule), &breach.path, check::snippet(line.trim_start()), rule);
            }
        }
        for path in &judgement.unjudged {
            let forbids_there = |rule: &&&Rule| !rule.checks.forbid.is_empty() && rule.scope.governs(path, false);
            for rule in rules.iter().filter(forbids_there) {
                let message = format!("`{}` was not applied: the file is over 16 MiB, or cannot be read", rule.id);
                let help = "if it is data, leave it out of the rule's `paths` with a `!` glob";
                self.add(Fault::warning("file-unjudged", message, help), path, String::new(), rule);
            }
        }
    }

    pub(super) fn add_guarded(&mut self, path: &RepoPath, guard: &Rule) {
        let mut message = format!("this file has changed, and `{}` guards it", guard.id);
        if !guard.checks.via.is_empty() {
            message += &format!("; only `{}` should change it", guard.checks.via.join("` or `"));
        }
        self.add(Fault::warning("guarded-change", message, gist_of(guard)), path, String::new(), guard);
    }

    fn add(&mut self, fault: Fault, path: &RepoPath, snippet: String, rule: &Rule) {
        let mut in_this_file = self.findings.iter().rev().take_while(|last| last.found.fault.file == path.as_str());
        let is_first_in_file = !in_this_file.any(|last| last.rule == rule.id);
        if let Some(tally) = self.rules.iter_mut().find(|tally| tally.source == rule.origin.source) {
            tally.findings += 1;
            tally.files += usize::from(is_first_in_file);
        }
        let found = check::Finding { fault: fault.in_file(path.as_str()), snippet };
        self.findings.push(Finding { found, rule: rule.id.clone() });
    }

    pub(super) fn finished(mut self) -> Self {
        self.findings.sort_by(|a, b| a.found.fault.cmp(&b.found.fault));
        self
    }

    pub fn errors(&self) -> usize {
        self.findings.iter().filter(|finding| finding.found.fault.is_error()).count()
    }

    pub fn warnings(&self) -> usize {
        self.findings.len() - self.errors()
    }
}

fn checks_of(rule: &Rule) -> Vec<&'static str> {
    let keys = [
        ("forbid", !rule.checks.forbid.is_empty()),
        ("write", rule.guard.is_some()),
        ("needs", rule.checks.needs.is_some()),
        ("run", rule.checks.run.is_some()),
    ];
    keys.into_iter().filter(|(_, is_set)| *is_set).map(|(key, _)| key).collect()
}

fn fault_of(breach: &Breach, rule: &Rule) -> Fault {
    let fault = match breach.kind {
        Kind::Forbidden => {
            Fault::error("forbidden-line", format!("`{}` forbids `{}`", rule.id, breach.matched), gist_of(rule))
        }
        Kind::Exemption => {
            let message = format!("this line is newly exempt from `{}`", rule.id);
            Fault::warning("exemption-added", message, "a person should agree to it")
        }
    };
    fault.at_line(breach.line)
}

/// The start of a rule's text, which should say what to do instead.
fn gist_of(rule: &Rule) -> String {
    let prose: Vec<&str> = rule.text.lines().filter(|line| !line.starts_with('#')).collect();
    let gist = text::one_line(&prose.join("\n"));
    if gist.is_empty() { rule.summary() } else { text::shorten(&gist, MAX_HELP) }
}
