//! Prepares a review's three inputs: the rubric, the role, and the rules of the changed paths.
//!
//! The rules and settings are read from a copy of the base, so a change cannot loosen the rules that it is reviewed
//! against.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::base::{Error, Result, files, text};
use crate::hook::run::Brief;
use crate::query::Site;
use crate::repo::RepoPath;
use crate::rules::formats;
use crate::stack::Stack;
use crate::stack::library;
use crate::verify::{self, Compared, Diff};

const BUILT_IN_ROLE: &str = "You are reviewing a change that is described below. Judge it by the rubric. \
    Report each finding with its file, its line and the criterion or rule that it breaks, the gravest first. \
    Say so if you find nothing. Change no file.";

/// The reviewer's brief lists at most this many changed paths and findings, and says how to see them all.
const MAX_LISTED: usize = 200;

pub struct Review {
    is_formal: bool,
    diff: Diff,
    /// This folder holds the copy of the base's files.
    pub tree: PathBuf,
    pub changed: Vec<RepoPath>,
    /// This is set once the briefs have been made.
    pub record: Option<Reviewed>,
}

/// Describes a review, as the snapshot stores it.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Reviewed {
    /// The kind is `self` or `formal`.
    pub kind: String,
    /// The change is reviewed against the rules of this commit.
    pub base: Option<String>,
    pub changed: Vec<RepoPath>,
    pub changed_rules: Vec<RepoPath>,
    pub rubric: Brief,
    pub role: Brief,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub findings: Vec<Found>,
}

/// Holds one of `verify`'s findings. The line's text is left out, because a brief is stored and a match may be a
/// secret.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Found {
    pub file: String,
    pub line: usize,
    pub code: String,
    pub rule: String,
}

impl Review {
    /// Finds the change to review. With a `base`, that is the branch since it diverged from the base. Without one, it
    /// is the working tree.
    pub fn find(site: &Site, base: Option<&str>) -> Result<Self> {
        let compared = base.map_or(Compared::WorkingTree, Compared::since);
        let diff = Diff::find(&site.project.root, &compared)?;
        let changed = diff.files.iter().map(|file| file.path.clone()).collect();
        Ok(Self { is_formal: base.is_some(), diff, tree: PathBuf::new(), changed, record: None })
    }

    /// Copies the base's rules and settings into `folder`.
    pub fn copy_base_into(&mut self, folder: &Path, site: &Site) -> Result<()> {
        self.tree = folder.join("base");
        files::create_private_folder(&self.tree).map_err(|cause| Error::io("create the folder", &self.tree, &cause))?;
        verify::copy_base_rules(&site.project.root, &self.diff, &self.tree)
    }

    /// Builds the review's inputs that are not rules. `stack` holds the base's rules.
    pub fn briefs(&mut self, stack: &Stack, site: &Site) -> Result<Vec<Brief>> {
        let rubric = document(stack, "rubric", library::RUBRIC)?.ok_or_else(|| self.no_rubric(stack))?;
        let role = document(stack, "role", library::ROLE)?.unwrap_or_else(|| brief("role", "built in", BUILT_IN_ROLE));
        let record = Reviewed {
            kind: if self.is_formal { "formal" } else { "self" }.to_owned(),
            base: self.diff.base.clone(),
            changed: self.changed.clone(),
            changed_rules: self.changed.iter().filter(|path| self.steers(path, stack)).cloned().collect(),
            rubric: rubric.clone(),
            role: role.clone(),
            findings: self.findings(stack)?,
        };
        let change = brief("change", &site.project.root.to_string_lossy(), &self.description(&record));
        self.record = Some(record);
        Ok(vec![rubric, role, change])
    }

    /// Checks whether a file is a rule, a setting or a part of a library.
    fn steers(&self, path: &RepoPath, stack: &Stack) -> bool {
        let in_base = path.under(&self.tree);
        let mut libraries = stack.libraries.iter().filter_map(|library| library.folder.as_ref());
        formats::classify(path).is_some()
            || path.is_in(&RepoPath::ROOT.join(".inforce"))
            || stack.rules.iter().any(|rule| rule.origin.file == in_base)
            || libraries.any(|folder| in_base.starts_with(folder))
    }

    fn findings(&self, stack: &Stack) -> Result<Vec<Found>> {
        let report = verify::check_diff(&self.diff, stack, &self.tree, verify::acting(stack, false))?;
        let without_text = |finding: verify::Finding| {
            let fault = finding.found.fault;
            Found { file: fault.file, line: fault.line, code: fault.code.to_string(), rule: finding.rule }
        };
        Ok(report.findings.into_iter().map(without_text).collect())
    }

    fn no_rubric(&self, stack: &Stack) -> Error {
        let error = Error::new("the rubric is missing or blank, and rules never stand in for it");
        let rubric = library::RUBRIC;
        let Some(library) = stack.libraries.last() else {
            let base = if self.is_formal { "the base" } else { "HEAD" };
            return error.help(format!(
                "it belongs in {rubric} of a library; add one with `inforce library add`, and commit the settings, \
                 as a review reads them from {base}"
            ));
        };
        let source = &library.entry.source;
        if library.folder.is_some() {
            return error.in_file(format!("{source}/{rubric}")).help("write the review criteria in that file");
        }
        error.help(format!(
            "it belongs in {rubric} of the library `{source}`, which is not in force; run `inforce library fetch`"
        ))
    }

    fn description(&self, record: &Reviewed) -> String {
        let how = match &record.base {
            Some(base) if self.is_formal => {
                format!("A formal review of this branch. `git diff {base}...HEAD` shows the change.")
            }
            Some(_) => {
                "A self-review of the working tree. `git diff HEAD` shows the change, and `git status` the new files."
                    .to_owned()
            }
            None => "A self-review of the working tree, in which every file is new.".to_owned(),
        };
        let count = text::count(record.changed.len(), "changed path");
        let mut text = format!("{how} The rules refine what is expected; they never stand in for the rubric.\n\n");
        text += &format!("{count}:\n\n{}", list(record.changed.iter().map(RepoPath::to_string)));
        if !record.changed_rules.is_empty() {
            text += "\nThe change edits these rule files or settings. Review those edits too. Judge by the rules \
                that inforce gives you, which are the base's, even where your host has loaded the edited file:\n\n";
            text += &list(record.changed_rules.iter().map(RepoPath::to_string));
        }
        if !record.findings.is_empty() {
            let command = match &record.base {
                Some(base) if self.is_formal => format!("inforce verify --base {base}"),
                _ => "inforce verify".to_owned(),
            };
            let count = text::count(record.findings.len(), "finding");
            text += &format!(
                "\nThe rules' own checks have {count}, which `{command}` shows in full. Look at each, and include \
                 it in your report. They cover only what a machine can check:\n\n"
            );
            let line = |found: &Found| format!("{}:{}: {}, rule {}", found.file, found.line, found.code, found.rule);
            text += &list(record.findings.iter().map(line));
        }
        text.trim_end().to_owned()
    }
}

fn brief(name: &str, source: &str, text: &str) -> Brief {
    Brief { name: name.to_owned(), source: source.to_owned(), text: text.to_owned() }
}

/// Reads a document from the last library that has it.
fn document(stack: &Stack, name: &str, file: &str) -> Result<Option<Brief>> {
    for library in stack.libraries.iter().rev() {
        if let Some(text) = library.document(file)? {
            return Ok(Some(brief(name, &format!("{}/{file}", library.entry.source), &text)));
        }
    }
    Ok(None)
}

fn list(items: impl Iterator<Item = String>) -> String {
    items.take(MAX_LISTED).map(|item| format!("- {}\n", text::printable(&text::one_line(&item)))).collect()
}
