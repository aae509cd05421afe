//! Reads the rule files and the settings, and no other files, from git's objects.
//!
//! A stack can only be loaded from a folder, so these files are written to a private temporary folder while it loads.

use std::collections::BTreeSet;
use std::path::Path;

use super::diff::Diff;
use super::tree::{Entry, Tree};
use crate::base::{Result, text};
use crate::repo::{Copies, RepoPath, Version};
use crate::rules::formats::{self, own, skill};
use crate::rules::glob::Glob;
use crate::rules::imports;
use crate::stack::settings::{self, Settings};
use crate::stack::{SKILL_PERMISSION_FILES, library, lock, source};

/// This folder holds a project's settings, and its rules in the only format that has checks.
const OUR_FOLDER: &str = ".inforce";
const OUR_ENDINGS: &[&str] = &[".md"];
const ALL_ENDINGS: &[&str] = &[".md", ".mdc", ".txt"];

/// We follow at most this many links, which bounds the work for a loop.
const MAX_LINKS: usize = 40;

pub struct RuleFiles<'a> {
    tree: Tree<'a>,
    pub copies: Copies,
    /// These files have yet to be read.
    queue: Vec<Entry>,
    /// This holds every path that was looked up, whether or not it exists.
    sought: BTreeSet<RepoPath>,
    /// The files of these folders have been queued.
    walked: BTreeSet<RepoPath>,
}

impl<'a> RuleFiles<'a> {
    /// Reads only the settings and the lock file.
    pub fn with_settings(tree: Tree<'a>) -> Result<Self> {
        let mut files = Self {
            tree,
            copies: Copies::default(),
            queue: Vec::new(),
            sought: BTreeSet::new(),
            walked: BTreeSet::new(),
        };
        for name in [settings::PROJECT_FILE, lock::PROJECT_FILE] {
            files.add_file(&RepoPath::ROOT.join(name))?;
        }
        files.read_queue()?;
        Ok(files)
    }

    /// Reads the files that can hold a check for one of the changed paths.
    pub fn with_checks_for(tree: Tree<'a>, diff: &Diff) -> Result<Self> {
        let mut folders = BTreeSet::from([RepoPath::ROOT]);
        for file in &diff.files {
            folders.extend(file.path.parent().chain());
        }
        Self::with_checks_in(tree, folders)
    }

    /// Reads the files that can hold a check for any path.
    pub fn with_all_checks(tree: Tree<'a>) -> Result<Self> {
        let marker = format!("/{OUR_FOLDER}");
        let entries = tree.below(&RepoPath::ROOT)?;
        let holders = entries.iter().filter_map(|entry| RepoPath::new(entry.path.as_str().split_once(&marker)?.0));
        let folders = holders.chain([RepoPath::ROOT]).collect();
        Self::with_checks_in(tree, folders)
    }

    fn with_checks_in(tree: Tree<'a>, folders: BTreeSet<RepoPath>) -> Result<Self> {
        let mut files = Self::with_settings(tree)?;
        for folder in folders {
            let ours = folder.join(OUR_FOLDER);
            let is_there = files.tree.get(&ours)?.version != Version::Absent || !files.tree.below(&ours)?.is_empty();
            if is_there {
                files.add_folder(&folder.join(own::FOLDER), OUR_ENDINGS)?;
            }
        }
        files.add_from_libraries(&[library::RULES, library::PROJECTS])?;
        files.read_queue()?;
        Ok(files)
    }

    /// Reads the rules of every format, with their imports and the libraries' documents. A review delivers these.
    pub fn with_all_rules(tree: Tree<'a>) -> Result<Self> {
        let mut files = Self::with_all_checks(tree)?;
        let paths: Vec<RepoPath> = files.tree.below(&RepoPath::ROOT)?.into_iter().map(|entry| entry.path).collect();
        for path in &paths {
            files.add_if_rules(path)?;
        }
        files.add_from_libraries(&[library::RUBRIC, library::ROLE])?;
        for name in SKILL_PERMISSION_FILES {
            files.add_file(&RepoPath::ROOT.join(name))?;
        }
        for entry in files.settings().include {
            files.add_included(&entry.source, &paths)?;
        }
        let mut scanned = BTreeSet::new();
        loop {
            files.read_queue()?;
            let unscanned: Vec<RepoPath> =
                files.copies.files.keys().filter(|path| !scanned.contains(*path)).cloned().collect();
            if unscanned.is_empty() {
                return Ok(files);
            }
            unscanned.iter().try_for_each(|path| files.add_imports_of(path))?;
            scanned.extend(unscanned);
        }
    }

    pub fn text(&self, name: &str) -> String {
        let bytes = self.copies.files.get(&RepoPath::ROOT.join(name)).cloned();
        bytes.and_then(|bytes| text::decode(bytes).ok()).unwrap_or_default()
    }

    /// Returns the project's own settings, as far as they can be read. Loading the stack reports any errors in them.
    pub fn settings(&self) -> Settings {
        Settings::of_project(&self.text(settings::PROJECT_FILE))
    }

    /// Checks whether a change to this path can change the rules.
    pub fn depend_on(&self, path: &RepoPath) -> bool {
        let is_ours = path.as_str().split('/').any(|name| name == OUR_FOLDER);
        let is_link_or_submodule_above = || self.sought.iter().any(|sought| sought.is_in(path));
        is_ours || path.chain().any(|above| self.sought.contains(&above)) || is_link_or_submodule_above()
    }

    /// Adds these parts of each library that is kept among the project's files.
    fn add_from_libraries(&mut self, parts: &[&str]) -> Result<()> {
        for entry in self.settings().libraries.iter().filter(|entry| !source::is_url(&entry.source)) {
            let Some(folder) = self.tree.locate(&entry.source) else { continue };
            parts.iter().try_for_each(|part| self.add_folder(&folder.join(part), OUR_ENDINGS))?;
        }
        Ok(())
    }

    fn add_if_rules(&mut self, path: &RepoPath) -> Result<()> {
        if let Some((_, format)) = formats::classify(path) {
            if format.is_skill() {
                self.add_file(&path.parent().join(skill::CODEX_POLICY))?;
            }
            return self.add_file(path);
        }
        // Every rules folder has a hidden name in its path. The folder may be a link or be behind one, and Cline also
        // accepts a file in its place.
        if !path.as_str().split('/').any(|name| name.starts_with('.')) {
            return Ok(());
        }
        let is_link = matches!(self.tree.get(path)?.version, Version::Link(_));
        let mut locations = formats::ALL.iter().flat_map(|format| format.locations());
        if !is_link {
            return if locations.any(|location| *location == path.name()) { self.add_file(path) } else { Ok(()) };
        }
        let locations =
            locations.flat_map(|location| path.parent().chain().map(|above| above.join(location)).collect::<Vec<_>>());
        for location in locations.filter(|location| location.is_in(path) || path.is_in(location)) {
            self.add_folder(if location.is_in(path) { &location } else { path }, ALL_ENDINGS)?;
        }
        Ok(())
    }

    /// Adds an entry of the `include` setting, which is a file, a folder or a glob.
    fn add_included(&mut self, written: &str, paths: &[RepoPath]) -> Result<()> {
        let Some(named) = self.tree.locate(written.trim_end_matches("/**")) else { return Ok(()) };
        self.add(&named, true, OUR_ENDINGS, 0)?;
        let Ok(glob) = Glob::new(&format!("/{named}")) else { return Ok(()) };
        let is_in_named_folder = |path: &RepoPath| glob.matches(path.parent().as_str());
        for path in paths.iter().filter(|path| glob.matches(path.as_str())) {
            self.add(path, !is_in_named_folder(path), OUR_ENDINGS, 0)?;
        }
        Ok(())
    }

    fn add_imports_of(&mut self, path: &RepoPath) -> Result<()> {
        let text = self.text(path.as_str());
        let mut tokens = imports::tokens(&text);
        tokens.extend(imports::references(&text));
        tokens.sort_by_key(|token| token.offset);
        let governed = formats::classify(path).map(|(folder, _)| folder).unwrap_or_default();
        for token in imports::in_prose(&text, tokens, |token| token.offset) {
            let starts = if token.is_reference { vec![path.parent(), governed.clone()] } else { vec![path.parent()] };
            for target in starts.iter().filter_map(|start| beside(start, &token.target)) {
                self.add_file(&target)?;
            }
        }
        Ok(())
    }

    fn add_file(&mut self, path: &RepoPath) -> Result<()> {
        self.add(path, true, &[], 0)
    }

    fn add_folder(&mut self, path: &RepoPath, endings: &[&str]) -> Result<()> {
        self.add(path, false, endings, 0)
    }

    /// Queues the files with one of `endings` at or below a path, following links and entering submodules.
    ///
    /// If `is_named`, a file at the path itself is wanted whatever its ending.
    fn add(&mut self, path: &RepoPath, is_named: bool, endings: &[&str], links: usize) -> Result<()> {
        if links > MAX_LINKS {
            return Ok(());
        }
        self.sought.insert(path.clone());
        let is_named = is_named || endings.iter().any(|ending| path.name().ends_with(ending));
        for step in path.chain().skip(1) {
            let entry = self.tree.get(&step)?;
            if let Some(target) = self.tree.link_target(&entry)? {
                let rest = path.below(&step).unwrap_or_default();
                let behind = beside(&step.parent(), &target).and_then(|target| beside(&target, rest));
                self.copies.links.insert(step, target);
                // The reader of rules reports a link that leaves the project.
                return behind.map_or(Ok(()), |behind| self.add(&behind, is_named, endings, links + 1));
            }
            match &entry.version {
                // An import that points into a submodule is skipped, so that it cannot cause a failure.
                Version::Submodule(_) if endings.is_empty() && !path.as_str().contains(OUR_FOLDER) => return Ok(()),
                Version::Submodule(commit) => self.tree.enter_submodule(&step, commit)?,
                Version::Blob(_) | Version::OnDisk if step == *path && is_named => self.queue.push(entry),
                _ => {}
            }
        }
        if !endings.is_empty() && self.walked.insert(path.clone()) {
            for entry in self.tree.below(path)? {
                let may_be_folder = !matches!(entry.version, Version::Blob(_));
                if may_be_folder || endings.iter().any(|ending| entry.path.name().ends_with(ending)) {
                    self.add(&entry.path, false, endings, links)?;
                }
            }
        }
        Ok(())
    }

    fn read_queue(&mut self) -> Result<()> {
        while !self.queue.is_empty() {
            let mut entries = std::mem::take(&mut self.queue);
            entries.retain(|entry| !self.copies.files.contains_key(&entry.path));
            self.tree.prefetch(&entries);
            for entry in entries {
                let bytes = self.tree.read(&entry)?;
                if let Some(target) = pointer_target(&entry.path, &bytes) {
                    self.add_file(&target)?;
                }
                self.copies.files.insert(entry.path, bytes);
            }
        }
        Ok(())
    }
}

/// Resolves `relative` against a folder. Returns `None` if the result is outside the project.
fn beside(folder: &RepoPath, relative: &str) -> Option<RepoPath> {
    RepoPath::new(Path::new(folder.as_str()).join(relative))
}

/// Returns the target of a link that was committed as a plain file. With symlinks off in git, such a file contains only
/// the target's name.
fn pointer_target(path: &RepoPath, bytes: &[u8]) -> Option<RepoPath> {
    let name = str::from_utf8(bytes).ok()?.trim_end();
    let is_name = (name.ends_with(".md") || name.ends_with(".mdc")) && !name.contains(char::is_whitespace);
    if is_name { beside(&path.parent(), name) } else { None }
}
