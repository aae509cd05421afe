//! Runs every family of lints, and attaches the source line to each finding.

use std::collections::HashSet;

use serde::Serialize;

use super::subject::{self, Subject};
use super::{
    budget, caps, characters, drift, examples, exceptions, globs, guards, hiding, imports, mentions, one_host, places,
    repeats, skill_lists, skills, stale,
};
use crate::base::credentials;
use crate::checks;
use crate::query::Site;
use crate::rules::{Code, Fault};
use crate::stack::{Request, Stack, settings};

type Family = fn(&Subject<'_>) -> Vec<Fault>;

const FAMILIES: [Family; 15] = [
    exceptions::find,
    globs::find,
    guards::find,
    examples::find,
    imports::find,
    mentions::find,
    places::find,
    budget::find,
    drift::find,
    repeats::find,
    stale::find,
    characters::find,
    skills::find,
    skill_lists::find,
    one_host::find,
];

/// A library's rules are for other projects, so only these families apply. They do not depend on this project's files.
const LIBRARY_FAMILIES: [Family; 3] = [guards::find, imports::find, characters::find];

#[derive(Debug, Serialize)]
pub struct Finding {
    #[serde(flatten)]
    pub fault: Fault,
    /// This is the source line, made safe to show. It is empty for a folder, or for a file that may not be read.
    pub snippet: String,
}

#[derive(Debug, Serialize)]
pub struct Report {
    /// The findings are sorted by file and line.
    pub findings: Vec<Finding>,
    /// This many rule files were read.
    pub files: usize,
}

impl Report {
    /// Lints the project. It ignores the user's switches, because a rule that is off here is still in force for
    /// everyone else.
    pub fn new(site: &Site) -> Self {
        let project_name = site.project_name.clone();
        let request = Request { everything: true, skills: true, own_library: true, project_name, ..Request::default() };
        let stack = Stack::load(&site.project, &site.user, &request);
        let nobody = subject::nobody();
        let subject = Subject::new(&stack, &nobody);

        let mut faults = of_reading(&stack);
        faults.extend(FAMILIES.iter().flat_map(|find| find(&subject)));
        faults.extend(of_trials(&subject));
        if !stack.own_library.is_empty() {
            let library = Subject::of_own_library(&stack, &nobody);
            faults.extend(LIBRARY_FAMILIES.iter().flat_map(|find| find(&library)));
            faults.extend(library.rules.iter().flat_map(|rule| checks::faults(rule)));
        }
        faults.sort_unstable();
        faults.dedup();
        drop_garbled_imports(&mut faults);

        let rules = stack.rules.iter().chain(&stack.own_library);
        let files: HashSet<_> = rules.map(|rule| rule.origin.file.as_os_str()).collect();
        Self { findings: with_snippets(&faults, &subject), files: files.len() }
    }

    pub fn errors(&self) -> usize {
        self.findings.iter().filter(|finding| finding.fault.is_error()).count()
    }

    pub fn warnings(&self) -> usize {
        self.findings.len() - self.errors()
    }
}

/// Drops `text-garbled` findings on lines that also have an import finding. The word was meant as an import, so that
/// finding has the right fix.
fn drop_garbled_imports(faults: &mut Vec<Fault>) {
    let imports = faults.iter().filter(|fault| fault.code.is_about_import());
    let places: HashSet<(String, usize)> = imports.map(|fault| (fault.file.clone(), fault.line)).collect();
    faults.retain(|fault| fault.code != Code::TextGarbled || !places.contains(&(fault.file.clone(), fault.line)));
}

/// Returns the faults that were found while reading the rules and the settings.
fn of_reading(stack: &Stack) -> Vec<Fault> {
    let mut faults = stack.faults.clone();
    // Notes name files above the project, so they differ from one machine to the next.
    faults.retain(|fault| !fault.is_note());
    if let Some(error) = stack.failure.clone() {
        faults.push(Fault::from_error(Code::SettingsBroken, error.in_file(settings::PROJECT_FILE)));
    }
    faults
}

/// Runs the families that need a scratch folder.
fn of_trials(subject: &Subject<'_>) -> Vec<Fault> {
    match (hiding::find(subject), caps::find(subject)) {
        (Ok(hidden), Ok(cut)) => [hidden, cut].concat(),
        (Err(cause), _) | (_, Err(cause)) => {
            let message = format!("what hosts hide or cut was not checked, for want of a temporary folder: {cause}");
            let fault = Fault::warning(Code::CheckIncomplete, message, "set TMPDIR to a folder that can be written");
            vec![fault.in_file(subject.rules.first().map_or("", |rule| &rule.origin.source))]
        }
    }
}

/// Attaches the source line to each fault. `faults` is sorted by file, so each file is read once.
fn with_snippets(faults: &[Fault], subject: &Subject<'_>) -> Vec<Finding> {
    let mut findings = Vec::with_capacity(faults.len());
    for faults in faults.chunk_by(|a, b| a.file == b.file) {
        let text = subject.text_of(&faults[0].file).unwrap_or_default();
        let lines: Vec<&str> = text.lines().collect();
        for fault in faults {
            let line = lines.get(fault.line.saturating_sub(1)).unwrap_or(&"");
            // The settings and the lock file hold libraries' URLs.
            let line = if fault.file.ends_with(".toml") { credentials::masked(line) } else { (*line).to_owned() };
            findings.push(Finding { fault: fault.clone(), snippet: characters::snippet(&line) });
        }
    }
    findings
}
