//! What `verify` found, in the form of `check`'s findings.

use serde::Serialize;

use super::excerpt::{Excerpt, Locator};
use crate::base::text;
use crate::check;
use crate::enforce::content::{Breach, Judgement, Kind, Text};
use crate::repo::RepoPath;
use crate::rules::{Fault, Rule, Status};

/// The most of a rule's text that a finding repeats, in characters.
const MAX_HELP: usize = 300;

const UNJUDGED: &str = "file-unjudged";

#[derive(Debug, Serialize)]
pub struct Finding {
    #[serde(flatten)]
    pub found: check::Finding,
    /// The rule's id.
    pub rule: String,
    /// In characters, counted from 1. `None` for a finding about a whole file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub column: Option<usize>,
    /// Kept out of `found` until [`Report::show_source`] is called.
    #[serde(skip)]
    pub excerpt: Option<Excerpt>,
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

#[derive(Debug, Default, Serialize)]
pub struct Report {
    /// By file and line.
    pub findings: Vec<Finding>,
    /// How many files the change touches. 0 with `--all`.
    pub changed: usize,
    /// How many files `forbid` was applied to.
    pub files: usize,
    pub rules: Vec<Tally>,
    /// Faults in the rules themselves. An error among them means that a check could not be applied.
    pub faults: Vec<Fault>,
    /// Faults in the base's rules that the change fixes or removes.
    pub fixed: Vec<Fault>,
    /// With `--base`, how many paths have uncommitted changes, which were left out.
    pub uncommitted: usize,
    /// Whether every check that should apply was applied.
    pub complete: bool,
}

impl Report {
    pub(super) fn new(rules: &[&Rule], files: usize) -> Self {
        let tally = |rule: &&Rule| Tally {
            id: rule.id.clone(),
            source: rule.origin.source.clone(),
            proposed: rule.status == Status::Proposed,
            checks: checks_of(rule),
            findings: 0,
            files: 0,
            covers: None,
        };
        let rules = rules.iter().map(tally).collect();
        Self { files, rules, ..Self::default() }
    }

    pub(super) fn add_judgement(&mut self, judgement: &Judgement, rules: &[&Rule], read: &dyn Fn(&RepoPath) -> Text) {
        let mut locator = Locator::default();
        for breaches in judgement.breaches.chunk_by(|a, b| a.path == b.path) {
            let Text::Known(text) = read(&breaches[0].path) else { continue };
            let lines: Vec<&str> = text.lines().collect();
            for breach in breaches {
                let Some(rule) = rules.iter().find(|rule| rule.key() == breach.rule) else { continue };
                let line = lines.get(breach.line - 1).unwrap_or(&"");
                let matched = if breach.kind == Kind::Forbidden { Some(breach.matched.clone()) } else { None };
                let excerpt = Excerpt::new(line, locator.find(rule, line), matched);
                self.add(fault_of(breach, rule), &breach.path, Some(excerpt), rule);
            }
        }
        for path in &judgement.unjudged {
            for rule in forbidding(rules, path) {
                let message = format!("`{}` was not applied: the file is over 16 MiB, or cannot be read", rule.id);
                let help = "if it is data, first commit a line that marks it `binary` in .gitattributes, \
                    or a `!` glob in the rule's `paths`";
                self.add(Fault::warning(UNJUDGED, message, help), path, None, rule);
            }
        }
    }

    pub(super) fn add_turned_binary(&mut self, path: &RepoPath, rules: &[&Rule]) {
        for rule in forbidding(rules, path) {
            let message = format!("this text file has become binary, so `{}` no longer applies to it", rule.id);
            let help = "if it is still source, remove the NUL bytes near its start, or its entry in .gitattributes";
            self.add(Fault::warning("file-turned-binary", message, help), path, None, rule);
        }
    }

    /// Adds a finding about a rule's own file or a library's entry, which counts in no rule's tally.
    pub(super) fn add_about_rule(&mut self, fault: Fault, rule: String) {
        let found = check::Finding { fault, snippet: String::new() };
        self.findings.push(Finding { found, rule, column: None, excerpt: None });
    }

    pub(super) fn add_guarded(&mut self, path: &RepoPath, guard: &Rule) {
        let mut message = format!("this file has changed, and `{}` guards it", guard.id);
        if !guard.checks.via.is_empty() {
            message += &format!("; only `{}` should change it", guard.checks.via.join("` or `"));
        }
        self.add(Fault::warning("guarded-change", message, gist_of(guard)), path, None, guard);
    }

    fn add(&mut self, fault: Fault, path: &RepoPath, excerpt: Option<Excerpt>, rule: &Rule) {
        let mut in_this_file = self.findings.iter().rev().take_while(|last| last.found.fault.file == path.as_str());
        let is_first_in_file = !in_this_file.any(|last| last.rule == rule.id);
        if let Some(tally) = self.rules.iter_mut().find(|tally| tally.source == rule.origin.source) {
            tally.findings += 1;
            tally.files += usize::from(is_first_in_file);
        }
        let found = check::Finding { fault: fault.in_file(path.as_str()), snippet: String::new() };
        let column = excerpt.as_ref().map(|excerpt| excerpt.columns.start);
        self.findings.push(Finding { found, rule: rule.id.clone(), column, excerpt });
    }

    pub(super) fn finished(mut self) -> Self {
        self.findings.sort_by(|a, b| a.found.fault.cmp(&b.found.fault));
        // A file can turn binary by its bytes and by an attribute at once.
        self.findings.dedup_by(|a, b| a.found.fault == b.found.fault);
        self.complete = self.failures().is_empty();
        self
    }

    /// The reasons why a check that should apply was not applied.
    pub fn failures(&self) -> Vec<&Fault> {
        let unjudged = self.findings.iter().map(|finding| &finding.found.fault).filter(|fault| fault.code == UNJUDGED);
        self.faults.iter().filter(|fault| fault.is_error()).chain(unjudged).collect()
    }

    /// Puts the source text into each finding.
    pub fn show_source(&mut self) {
        for Finding { found, rule, excerpt, .. } in &mut self.findings {
            let Some(excerpt) = excerpt else { continue };
            found.snippet.clone_from(&excerpt.line);
            if let Some(matched) = &excerpt.matched {
                found.fault.message = format!("`{rule}` forbids `{matched}`");
            }
        }
    }

    pub fn errors(&self) -> usize {
        self.findings.iter().filter(|finding| finding.found.fault.is_error()).count()
    }

    pub fn warnings(&self) -> usize {
        self.findings.len() - self.errors()
    }
}

/// The rules whose `forbid` covers a path.
pub(super) fn forbidding<'a>(rules: &'a [&'a Rule], path: &'a RepoPath) -> impl Iterator<Item = &'a Rule> {
    rules.iter().copied().filter(|rule| !rule.checks.forbid.is_empty() && rule.scope.governs(path, false))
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

/// It holds no source text, since that may be a secret.
fn fault_of(breach: &Breach, rule: &Rule) -> Fault {
    let fault = match breach.kind {
        Kind::Forbidden => Fault::error("forbidden-line", format!("`{}` forbids this line", rule.id), gist_of(rule)),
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
