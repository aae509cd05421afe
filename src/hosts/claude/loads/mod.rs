//! Models what Claude Code 2.1 loads by itself, and what its user can tell it to leave out.
//!
//! The layout tests check this model against the real host.

mod imports;
mod settings;
mod skills;

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::path::{Path, PathBuf};

use self::settings::{InstructionFiles, Settings};
use super::about::ABOUT;
use crate::base::files;
use crate::delivery::{Loaded, Native};
use crate::effects::{Tool, Touch};
use crate::hosts::Place;
use crate::hosts::shared::loads::{self, LinkedFolders, Loading, RuleFile};
use crate::repo::{Patterns, RepoPath};
use crate::rules::formats::{claude, plain};
use crate::rules::frontmatter::{self, Frontmatter};
use crate::rules::sections::Outline;
use crate::rules::{Rule, glob};

const OWN_FILES: [&str; 3] = ["CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md"];
const AGENTS_FILES: [&str; 2] = ["AGENTS.md", ".claude/AGENTS.md"];
const IMPORT_HOPS: usize = 4;

/// When a prompt mentions a file larger than this, the host loads only an AGENTS.md for it.
const MAX_MENTIONED_BYTES: u64 = 256 * 1024;
/// When a shell command prints a file larger than this, the host loads no rule for it.
const MAX_PRINTED_BYTES: u64 = 10 * 1024 * 1024;

pub struct Loads<'a> {
    place: Place<'a>,
    start: PathBuf,
    settings: OnceCell<Settings>,
    /// Caches what each file imports, because one touch asks about the same files for each of its rules.
    imported: RefCell<HashMap<PathBuf, Vec<String>>>,
}

/// Describes how the host reads one file and everything that it imports.
#[derive(Clone, Copy)]
struct Reading<'a> {
    /// An import, or a rule behind a link, is loaded only from this folder. This is `None` for the user's own files.
    within: Option<&'a Path>,
    wanted: Wanted<'a>,
    hops: usize,
}

/// Says which of the files that the host reads it keeps. In a rule folder, each file's own `paths` decides, even if the
/// file is only imported.
#[derive(Clone, Copy)]
enum Wanted<'a> {
    All,
    WithoutPaths,
    /// The host keeps files whose `paths` match this path, which is relative to the folder that holds `.claude/rules/`.
    Matching(&'a str),
    WithoutPathsOrMatching(&'a str),
}

impl Wanted<'_> {
    fn keeps(self, front: &Frontmatter) -> bool {
        let written = paths(front);
        match self {
            Self::All => true,
            Self::WithoutPaths => written.is_empty(),
            Self::WithoutPathsOrMatching(_) if written.is_empty() => true,
            Self::Matching(path) | Self::WithoutPathsOrMatching(path) => {
                let patterns: Vec<_> = written.iter().flat_map(|one| glob::expand(one).unwrap_or_default()).collect();
                // The host drops a trailing `/**`, so `sub/**` matches a folder of that name at any depth.
                let lines = patterns.iter().map(|pattern| pattern.strip_suffix("/**").unwrap_or(pattern));
                Patterns::new(lines).covers(path, true)
            }
        }
    }
}

impl Reading<'_> {
    fn admits(&self, file: &Path) -> bool {
        self.within.is_none_or(|folder| file.starts_with(folder))
    }
}

impl<'a> Loads<'a> {
    pub fn new(place: Place<'a>) -> Self {
        Self { place, start: place.project.start_folder(), settings: OnceCell::new(), imported: RefCell::default() }
    }

    fn settings(&self) -> &Settings {
        self.settings.get_or_init(|| Settings::read(self.place))
    }

    /// Returns how the host reads a project file. When it starts in a subfolder, it treats any file above that folder
    /// as outside the project.
    fn in_project(&self) -> Reading<'_> {
        Reading { within: Some(&self.start), wanted: Wanted::All, hops: IMPORT_HOPS }
    }

    fn add_files(&self, loading: &mut Loading, folder: &Path, names: &[&str], how: Reading<'_>) {
        for name in names {
            let file = folder.join(name);
            if let Some(loaded) = loads::read(&file) {
                self.add(loading, &file, loaded, how);
            }
        }
    }

    fn add_rule_folder(&self, loading: &mut Loading, folder: &Path, how: Reading<'_>) {
        for rule in loads::rule_folder(folder, ".md", LinkedFolders::Entered) {
            if takes_rule(&rule.found_at, &rule.loaded.file, how) && !self.settings().excludes(&rule.loaded.file) {
                self.add(loading, &rule.found_at, rule.loaded, how);
            }
        }
    }

    fn add(&self, loading: &mut Loading, found_at: &Path, loaded: Loaded, how: Reading<'_>) {
        if self.settings().excludes(found_at) || !loading.meet(&loaded.file) {
            return;
        }
        let text = loaded.text.trim_start_matches('\u{feff}');
        let split = frontmatter::split(text).unwrap_or_else(|_| frontmatter::whole(text));
        if how.wanted.keeps(&split.front) {
            loading.files.push(loaded.clone());
        }
        let Some(hops) = how.hops.checked_sub(1) else { return };
        let folder = loaded.file.parent().unwrap_or(&loaded.file);
        for target in self.imports_of(&loaded.file, split.body) {
            let file = files::tidy(&self.place.user.expand(&target, folder));
            if how.admits(&file)
                && imports::is_text(&file)
                && let Some(imported) = loads::read(&file)
                && how.admits(&imported.file)
            {
                self.add(loading, &file, imported, Reading { hops, ..how });
            }
        }
    }

    fn imports_of(&self, file: &Path, text: &str) -> Vec<String> {
        let mut known = self.imported.borrow_mut();
        known.entry(file.to_owned()).or_insert_with(|| imports::targets(text)).clone()
    }

    /// Checks whether a folder has one of Claude Code's own files with any content other than comments.
    fn has_own_file(&self, folder: &Path) -> bool {
        let users = (ABOUT.home)(self.place.user).map(|home| home.join("CLAUDE.md"));
        OWN_FILES.iter().map(|name| folder.join(name)).any(|file| {
            if Some(&file) == users.as_ref() || self.settings().excludes(&file) {
                return false;
            }
            let Some(loaded) = loads::read(&file) else { return false };
            Outline::new(loaded.text.trim()).blocks.iter().any(|block| !block.is_comment())
        })
    }

    /// Checks whether the host loads AGENTS.md. By default it is a fallback for when there is no CLAUDE.md. That is
    /// decided for the whole session, and again for each folder below the start folder.
    fn loads_agents_file(&self, nested: Option<&Path>) -> bool {
        match self.settings().files {
            InstructionFiles::Both => true,
            InstructionFiles::ClaudeOnly | InstructionFiles::Off => false,
            InstructionFiles::Fallback => !self.start.ancestors().chain(nested).any(|folder| self.has_own_file(folder)),
        }
    }

    fn omits_start_files(&self, agent: &str) -> bool {
        let projects = self.place.project.chain().into_iter().rev().map(|folder| folder.join(".claude"));
        let folders = projects.chain((ABOUT.home)(self.place.user));
        let mut definitions =
            folders.flat_map(|folder| loads::rule_folder(&folder.join("agents"), ".md", LinkedFolders::Skipped));
        let Some(definition) = definitions.find(|file| file.front.text("name") == Some(agent)) else { return false };
        definition.front.flag("omitClaudeMd") == Ok(Some(true))
    }

    /// Checks whether this touch makes the host look for its own kinds of rule file.
    fn looks_for_own_files(&self, touch: &Touch) -> bool {
        let size = || touch.path.under(&self.place.project.root).metadata().map_or(0, |about| about.len());
        match touch.tool {
            Tool::Read | Tool::Write => true,
            Tool::Mention => size() <= MAX_MENTIONED_BYTES,
            Tool::ShellPrint => touch.exists && size() <= MAX_PRINTED_BYTES,
            _ => false,
        }
    }

    /// Returns the nested CLAUDE.md files on the way to a touched path, with their imports.
    ///
    /// A rule folder can be large, so it is walked only if it is likely to import the rule in question.
    fn own_files_on(&self, touch: &Touch, rule: &Rule) -> Loading {
        let project = self.place.project;
        let is_import = !rule.importers.is_empty();
        let mut loading = Loading::default();
        for nested in touch.folder().chain().filter(|folder| !project.start.is_in(folder)) {
            self.add_files(&mut loading, &nested.under(&project.root), &OWN_FILES, self.in_project());
            if is_import || rule.scope.globs.is_none() {
                self.add_rules_on(&mut loading, touch, &nested);
            }
        }
        if is_import {
            for folder in project.start.chain() {
                self.add_rules_on(&mut loading, touch, &folder);
            }
        }
        loading
    }

    /// Returns the nested AGENTS.md files on the way to a touched path, with their imports.
    fn agents_files_on(&self, touch: &Touch) -> Loading {
        let mut loading = Loading::default();
        if !matches!(touch.tool, Tool::Read | Tool::Mention) {
            return loading;
        }
        for folder in loads::folders_to(touch, self.place) {
            let has_one = AGENTS_FILES.iter().any(|name| folder.join(name).is_file());
            if has_one && self.loads_agents_file(Some(&folder)) {
                self.add_files(&mut loading, &folder, &AGENTS_FILES, self.in_project());
            }
        }
        loading
    }

    /// Returns which files of a folder's `.claude/rules/` a touch loads, or `None` if the path is not in the folder.
    fn wanted_on<'t>(&self, touch: &'t Touch, folder: &RepoPath) -> Option<Wanted<'t>> {
        let below = touch.path.below(folder)?;
        let was_read_at_start = self.place.project.start.is_in(folder);
        Some(if was_read_at_start { Wanted::Matching(below) } else { Wanted::WithoutPathsOrMatching(below) })
    }

    /// Checks whether a touch loads a file in the project's or the user's `.claude/rules/`, without walking the folder.
    fn loads_rule_file(&self, rule: &Rule, touch: &Touch) -> bool {
        let origin = &rule.origin;
        if let Some(path) = &origin.path
            && !takes_rule(&path.under(&self.place.project.root), &origin.file, self.in_project())
        {
            return false;
        }
        let is_wanted = self.wanted_on(touch, &origin.folder).is_some_and(|wanted| wanted.keeps(&rule.front));
        is_wanted && loads::reads_alike(rule)
    }

    /// Adds the files of a folder's `.claude/rules/` that a touch loads.
    fn add_rules_on(&self, loading: &mut Loading, touch: &Touch, folder: &RepoPath) {
        if let Some(wanted) = self.wanted_on(touch, folder) {
            let rules = folder.join(".claude/rules").under(&self.place.project.root);
            self.add_rule_folder(loading, &rules, Reading { wanted, ..self.in_project() });
        }
    }
}

/// Checks whether the host accepts a file that it found in a rule folder. The two paths differ if the file is behind a
/// link.
fn takes_rule(found_at: &Path, real: &Path, how: Reading<'_>) -> bool {
    found_at == real || how.admits(real) && imports::is_text(real)
}

/// Returns a rule's `paths` patterns. The list is empty for a rule that loads at the start.
fn paths(front: &Frontmatter) -> Vec<String> {
    let patterns = loads::patterns(front, "paths", true);
    if patterns.iter().all(|pattern| pattern == "**") { Vec::new() } else { patterns }
}

impl Native for Loads<'_> {
    fn at_start(&self) -> Vec<Loaded> {
        if self.settings().files == InstructionFiles::Off {
            return Vec::new();
        }
        let mut loading = Loading::default();
        let how = self.in_project();
        if let Some(home) = (ABOUT.home)(self.place.user) {
            let anywhere = Reading { within: None, ..how };
            self.add_files(&mut loading, &home, &["CLAUDE.md"], anywhere);
            self.add_rule_folder(
                &mut loading,
                &home.join("rules"),
                Reading { wanted: Wanted::WithoutPaths, ..anywhere },
            );
        }
        let loads_agents_file = self.loads_agents_file(None);
        // The host does not stop at the git root.
        let folders: Vec<&Path> = self.start.ancestors().collect();
        for folder in folders.into_iter().rev() {
            self.add_files(&mut loading, folder, &["CLAUDE.md", ".claude/CLAUDE.md"], how);
            self.add_rule_folder(
                &mut loading,
                &folder.join(".claude/rules"),
                Reading { wanted: Wanted::WithoutPaths, ..how },
            );
            self.add_files(&mut loading, folder, &["CLAUDE.local.md"], how);
            if loads_agents_file {
                self.add_files(&mut loading, folder, &AGENTS_FILES, how);
            }
        }
        loading.files
    }

    fn reaches_subagent(&self, kind: Option<&str>) -> bool {
        kind.is_some_and(|kind| !matches!(kind, "Explore" | "Plan") && !self.omits_start_files(kind))
    }

    fn on_touch(&self, rule: &Rule, touch: &Touch) -> bool {
        if touch.is_folder || !touch.path.is_in(&self.place.project.start) {
            return false;
        }
        let looks_for_own_files = self.looks_for_own_files(touch);
        if rule.origin.format.is(&claude::RULES) {
            return looks_for_own_files && self.loads_rule_file(rule, touch);
        }
        if looks_for_own_files && self.own_files_on(touch, rule).brings(rule) {
            return true;
        }
        self.agents_files_on(touch).brings(rule)
    }

    /// Returns the user's path rules. The host matches their globs relative to the start folder.
    fn user_rules(&self) -> Vec<Rule> {
        let Some(home) = (ABOUT.home)(self.place.user) else { return Vec::new() };
        let mut files = loads::rule_folder(&home.join("rules"), ".md", LinkedFolders::Entered);
        files.retain(|file: &RuleFile| !paths(&file.front).is_empty() && imports::is_text(&file.loaded.file));
        loads::user_rules(files, &claude::RULES, &self.place.project.start, self.place.user)
    }

    fn reports_edits(&self, rule: &Rule) -> bool {
        let format = rule.origin.format;
        format.owner == Some(ABOUT.name) && !format.is(&plain::DOT_CLAUDE_AGENTS)
    }

    fn why_withheld(&self, rule: &Rule, agent: Option<&str>) -> Option<String> {
        let (origin, settings) = (&rule.origin, self.settings());
        let project = self.place.project;
        let found_at = match &origin.path {
            Some(path) => path.under(&project.root),
            None => self.place.user.expand(&origin.source, &project.root),
        };
        // If an excluded CLAUDE.md links to this file, the file's other name must not bypass the setting.
        let twin = origin.file.with_file_name("CLAUDE.md");
        let is_twin_excluded = settings.excludes(&twin) && files::resolve(&twin) == origin.file;
        if settings.excludes(&found_at) || settings.excludes(&origin.file) || is_twin_excluded {
            return Some("`claudeMdExcludes` lists it".to_owned());
        }

        let has_agents_name = origin.format.is(&plain::AGENTS) || origin.format.is(&plain::DOT_CLAUDE_AGENTS);
        let is_agents_file = has_agents_name && loads::is_projects(rule);
        let is_own_file = origin.format.owner == Some(ABOUT.name) && !origin.format.is_skill();
        if settings.files == InstructionFiles::Off && (is_agents_file || is_own_file) {
            return Some("the user's settings turn instruction files off".to_owned());
        }
        if settings.files == InstructionFiles::ClaudeOnly && is_agents_file {
            return Some("`instructionFiles` turns AGENTS.md off".to_owned());
        }

        let agent = agent?;
        let is_start_file = loads::is_projects(rule) && rule.scope.holds_from(&project.start);
        (is_start_file && self.omits_start_files(agent)).then(|| format!("the agent `{agent}` has `omitClaudeMd`"))
    }

    fn lists(&self, rule: &Rule) -> bool {
        loads::lists_skill(&ABOUT, rule, |_| true)
    }

    fn undescribed(&self, skills: &[&Rule]) -> Vec<String> {
        skills::undescribed(self.place, skills)
    }
}
