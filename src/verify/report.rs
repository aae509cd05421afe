//! Collects what `verify` found, in the same form as the findings of `inforce check`.

use serde::Serialize;

use super::excerpt::Excerpt;
use crate::base::text;
use crate::checks::{self, Engine, Response, Violation, ViolationKind, Watches};
use crate::lint;
use crate::repo::RepoPath;
use crate::rules::{Code, Fault, Rule, Status};

/// A finding quotes at most this many characters of a rule's text.
const MAX_HELP: usize = 300;

#[derive(Debug, Serialize)]
pub struct Finding {
    #[serde(flatten)]
    pub found: lint::Finding,
    /// This is the rule's id.
    pub rule: String,
    /// The rule only warns, so this finding fails no run.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub staged: bool,
    /// The column is counted in characters from 1. It is `None` for a finding about a whole file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub column: Option<usize>,
    /// This is the full hash of the commit, for a finding about its message.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub commit: Option<String>,
    /// The rule is broken here. That is not so for a new exemption, or for a file that could not be judged.
    #[serde(skip)]
    pub is_violation: bool,
    /// The excerpt is kept out of `found` until [`Report::show_source`] is called.
    #[serde(skip)]
    pub excerpt: Option<Excerpt>,
}

impl Finding {
    /// Puts the source text into the finding.
    pub fn show_source(&mut self) {
        let Some(excerpt) = &self.excerpt else { return };
        self.found.snippet.clone_from(&excerpt.line);
        if let Some(message) = &excerpt.message {
            self.found.fault.message.clone_from(message);
        }
    }
}

/// A tally sums up the results for one rule. Rules without findings are listed too.
#[derive(Debug, Serialize)]
pub struct Tally {
    pub id: String,
    pub source: String,
    pub proposed: bool,
    pub staged: bool,
    /// These are the keys of the rule's checks, such as `forbid`.
    pub checks: Vec<&'static str>,
    pub findings: usize,
    /// The findings are in this many files.
    pub files: usize,
    /// The rule's paths cover this many files of the tree. This is known only with `--all`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub covers: Option<usize>,
}

#[derive(Debug, Default, Serialize)]
pub struct Report {
    /// The findings are sorted by file and line.
    pub findings: Vec<Finding>,
    /// The change touches this many files. It is 0 with `--all`.
    pub changed: usize,
    /// `forbid` was applied to this many files.
    pub files: usize,
    pub rules: Vec<Tally>,
    /// These are faults in the rules themselves. An error among them means that a check could not be applied.
    pub faults: Vec<Fault>,
    /// The change fixes or removes these faults in the base's rules.
    pub fixed: Vec<Fault>,
    /// With `--base`, this counts the paths whose uncommitted changes were left out.
    pub uncommitted: usize,
    /// This is true if every check that should apply was applied.
    pub complete: bool,
}

impl Report {
    pub(super) fn new(rules: &[&Rule], files: usize) -> Self {
        let tally = |rule: &&Rule| Tally {
            id: rule.id.clone(),
            source: rule.origin.source.clone(),
            proposed: rule.status == Status::Proposed,
            staged: rule.is_staged(),
            checks: checks::of(rule).iter().map(|check| check.key()).collect(),
            findings: 0,
            files: 0,
            covers: None,
        };
        let rules = rules.iter().map(tally).collect();
        Self { files, rules, ..Self::default() }
    }

    pub(super) fn add_finding(&mut self, finding: checks::Finding<'_>) {
        let checks::Finding { response: Response::Diagnostic(severity), rule: Some(rule), violation, .. } = finding
        else {
            return;
        };
        let Violation { kind, path, line, cause, cause_with_source, advice, code, .. } = violation;
        let code = code.expect("every violation that a diff can show has a code");
        let help = if advice.is_empty() { start_of_text(rule) } else { advice };
        let fault =
            Fault { severity, ..Fault::error(code, cause, help) }.at_line(line.as_ref().map_or(1, |line| line.number));
        let excerpt = line.map(|line| Excerpt::new(&line, cause_with_source));
        let added = self.add(fault, &path.unwrap_or_default(), excerpt, rule);
        added.is_violation = kind.is_some_and(|kind| kind != ViolationKind::Exemption);
    }

    /// Adds a finding about a commit's message. SARIF and annotations need a place, so it points at a line of the rule.
    pub(super) fn add_about_commit(&mut self, finding: checks::Finding<'_>, commit: &str, line: usize) {
        let source = finding.rule.map(|rule| rule.origin.source.clone()).unwrap_or_default();
        let count = self.findings.len();
        self.add_finding(finding);
        if let Some(added) = self.findings.get_mut(count) {
            added.found.fault = added.found.fault.clone().in_file(&source).at_line(line);
            added.commit = Some(commit.to_owned());
        }
    }

    pub(super) fn add_turned_binary(&mut self, path: &RepoPath, engine: &Engine<'_>) {
        // A binary file needs its companion like any other.
        let readers = engine.checks().filter(|(_, check)| check.watches() == Watches::Text && check.key() != "with");
        for (rule, _) in readers.filter(|(rule, _)| rule.scope.governs(path, false)) {
            let message = format!("this text file has become binary, so `{}` no longer applies to it", rule.id);
            let help = "if it is still source, remove the NUL bytes near its start, or its entry in .gitattributes";
            self.add(Fault::warning(Code::FileTurnedBinary, message, help), path, None, rule);
        }
    }

    /// Adds a finding about a rule's own file or a library's entry. It does not count in any rule's tally.
    pub(super) fn add_about_rule(&mut self, fault: Fault, rule: String) {
        let found = lint::Finding { fault, snippet: String::new() };
        self.findings.push(Finding {
            found,
            rule,
            staged: false,
            is_violation: false,
            column: None,
            commit: None,
            excerpt: None,
        });
    }

    fn add(&mut self, mut fault: Fault, path: &RepoPath, excerpt: Option<Excerpt>, rule: &Rule) -> &mut Finding {
        let mut in_this_file = self.findings.iter().rev().take_while(|last| last.found.fault.file == path.as_str());
        let is_first_in_file = !in_this_file.any(|last| last.rule == rule.id);
        if let Some(tally) = self.rules.iter_mut().find(|tally| tally.source == rule.origin.source) {
            tally.findings += 1;
            tally.files += usize::from(is_first_in_file);
        }
        if rule.is_staged() {
            fault.help.remedy += " (This rule is staged, so it fails nothing yet.)";
        }
        let found = lint::Finding { fault: fault.in_file(path.as_str()), snippet: String::new() };
        let column = excerpt.as_ref().map(|excerpt| excerpt.columns.start);
        let staged = rule.is_staged();
        self.findings.push_mut(Finding {
            found,
            rule: rule.id.clone(),
            staged,
            is_violation: false,
            column,
            commit: None,
            excerpt,
        })
    }

    pub(super) fn finished(mut self) -> Self {
        self.findings.sort_by(|a, b| a.found.fault.cmp(&b.found.fault));
        // A file can turn binary by its bytes and by an attribute at once.
        self.findings.dedup_by(|a, b| a.found.fault == b.found.fault);
        self.complete = self.failures().is_empty();
        self
    }

    /// Returns the reasons why a check that should apply was not applied.
    pub fn failures(&self) -> Vec<&Fault> {
        let binding = self.findings.iter().filter(|finding| !finding.staged);
        let unjudged = binding.map(|finding| &finding.found.fault).filter(|fault| fault.code == Code::FileUnjudged);
        self.faults.iter().filter(|fault| fault.is_error()).chain(unjudged).collect()
    }

    /// Puts the source text into each finding.
    pub fn show_source(&mut self) {
        self.findings.iter_mut().for_each(Finding::show_source);
    }

    pub fn errors(&self) -> usize {
        self.findings.iter().filter(|finding| finding.found.fault.is_error()).count()
    }

    /// Counts the warnings on which `--strict` fails. Those of staged rules are not among them.
    pub fn warnings(&self) -> usize {
        self.findings.len() - self.errors() - self.staged()
    }

    pub fn staged(&self) -> usize {
        self.findings.iter().filter(|finding| finding.staged).count()
    }
}

/// Returns the start of a rule's text, which should say what to do instead.
fn start_of_text(rule: &Rule) -> String {
    let prose: Vec<&str> = rule.text.lines().filter(|line| !line.starts_with('#')).collect();
    let words = text::one_line(&prose.join("\n"));
    if words.is_empty() { rule.summary() } else { text::shorten(&words, MAX_HELP) }
}
