//! A trial is a scratch copy of the project's rule files, in which we ask our model of each host what it would load.
//!
//! What a host loads depends on which other files exist. For example, Claude Code reads `AGENTS.md` only if there is no
//! `CLAUDE.md`. Trying a file out keeps all such knowledge in the hosts' own modules.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use super::carrier::{self, Shell};
use super::choose::Names;
use super::present::{self, Present};
use super::saved::{self, Saved};
use crate::base::temporary::TemporaryFolder;
use crate::base::{Error, Result, User, files, hosts};
use crate::delivery::Native;
use crate::effects::Touch;
use crate::hosts::Place;
use crate::hosts::recipients::{self, Recipient};
use crate::repo::{Project, RepoPath};
use crate::rules::{Layer, Origin, Rule, formats};
use crate::stack::Stack;
use crate::stack::exclude::Exclusions;

/// Files with these endings can tell a host what to load.
const SETTINGS_ENDINGS: [&str; 3] = ["json", "jsonc", "toml"];

/// This text takes the place of a copy during a trial.
pub const SAMPLE: &str = "A rule.";

pub struct Trial {
    _folder: TemporaryFolder,
    root: PathBuf,
    /// This user has no home folder, so the real user's settings have no effect.
    nobody: User,
    /// This maps each hard link to its target. We use hard links where symlinks cannot be made.
    twins: BTreeMap<RepoPath, RepoPath>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Files {
    /// The trial has only the files of a fresh clone.
    Shared,
    /// The trial also has personal and git-ignored files.
    All,
}

/// This maps each file to the text that a host loads from it at the start.
pub type Loads = BTreeMap<RepoPath, String>;

impl Trial {
    /// Creates a trial of the project as it would be without any export.
    pub fn new(stack: &Stack, user: &User, present: &Present, which: Files) -> Result<Self> {
        let folder = TemporaryFolder::new()?;
        let root = folder.path().to_owned();
        let mut trial = Self { _folder: folder, root, nobody: User::with(BTreeMap::new()), twins: BTreeMap::new() };
        let real = &stack.project.root;
        let exclusions = Exclusions::new(real, &stack.project.start, user, &[]);
        let is_personal = |path: &RepoPath| {
            path.name().contains(".local.")
                || formats::classify(path).is_some_and(|(_, format)| format.personal)
                || exclusions.git_ignores(path, false)
        };
        // A rule folder can be a link to another, and a copy would then be read under both names.
        for carrier in &carrier::ALL {
            trial.bring(real, &carrier.location(), present)?;
        }
        for path in telling_files(stack) {
            if which == Files::All || !is_personal(&path) {
                trial.bring(real, &path, present)?;
            }
        }
        Ok(trial)
    }

    /// Copies one file, and each link on the way to it. A link that leaves the project is left out.
    fn bring(&mut self, real: &Path, path: &RepoPath, present: &Present) -> Result<()> {
        if let Some(link) = path.chain().find(|part| !part.is_root() && part.under(real).is_symlink()) {
            let inside = |name: &RepoPath| RepoPath::within(real, &files::resolve(&name.under(real)));
            let (Some(target), Some(file)) = (inside(&link), inside(path)) else { return Ok(()) };
            // A loop of links resolves to a link.
            if file.chain().any(|part| part.under(real).is_symlink()) {
                return Ok(());
            }
            if target.under(real).is_dir() {
                let folder = target.under(&self.root);
                fs::create_dir_all(&folder).map_err(|cause| Error::io("make a folder", &folder, &cause))?;
            }
            if !link.under(&self.root).is_symlink() {
                files::link(&target.under(&self.root), &link.under(&self.root))?;
            }
            return self.bring(real, &file, present);
        }
        let bytes = match present.files.get(path) {
            Some(holding) => holding.without_block(),
            None => saved::bytes_of(&path.under(real)).unwrap_or_default(),
        };
        if let Some(bytes) = bytes {
            self.put(path, &bytes)?;
        }
        // With symlinks off, git checks a link out as a plain file. Most clones have a real link, so the trial gets one
        // too.
        if let Ok(twin) = present::target(real, path)
            && twin != *path
            && !twin.under(real).is_symlink()
            && present::target(real, &twin).is_ok_and(|next| next == twin)
        {
            self.bring(real, &twin, present)?;
            self.link_twin(path, &twin);
        }
        Ok(())
    }

    /// Makes a symlink, or a hard link if that fails, since Windows lets few users create symlinks.
    fn link_twin(&mut self, name: &RepoPath, target: &RepoPath) {
        let (link, file) = (name.under(&self.root), target.under(&self.root));
        let _ = fs::remove_file(&link);
        let is_linked = files::link(&file, &link).is_ok() && link.is_symlink();
        if !is_linked && fs::hard_link(&file, &link).is_ok() {
            self.twins.insert(name.clone(), target.clone());
        }
    }

    fn put(&self, path: &RepoPath, bytes: &[u8]) -> Result<()> {
        let file = files::resolve(&path.under(&self.root));
        let write = || {
            fs::create_dir_all(file.parent().unwrap_or(&self.root))?;
            fs::write(&file, bytes)
        };
        write().map_err(|cause| Error::io("try a copy out", Path::new(path.as_str()), &cause))
    }

    /// Writes the blocks into their files, calls `ask`, and then restores the files.
    pub fn with<T>(&self, blocks: &[(&Shell, &str)], ask: impl FnOnce() -> T) -> Result<T> {
        let mut earlier = Vec::new();
        for (shell, block) in blocks {
            let file = files::resolve(&shell.path.under(&self.root));
            let before = saved::bytes_of(&file).unwrap_or_default();
            let after = match &shell.front {
                Some(front) => format!("{front}{block}\n").into_bytes(),
                None => Saved::new(before.as_deref().unwrap_or_default()).unwrap_or_default().with_block(None, block),
            };
            self.put(&shell.path, &after)?;
            earlier.push((&shell.path, file, before));
        }
        let answer = ask();
        for (path, file, before) in earlier {
            match before {
                Some(bytes) => self.put(path, &bytes)?,
                None => fs::remove_file(&file).map_err(|cause| Error::io("remove the file", &file, &cause))?,
            }
        }
        Ok(answer)
    }

    /// Returns the file that a path resolves to.
    pub fn resolve(&self, path: &RepoPath) -> RepoPath {
        let real = RepoPath::within(&self.root, &files::resolve(&path.under(&self.root)));
        let real = real.as_ref().unwrap_or(path);
        self.twins.get(real).unwrap_or(real).clone()
    }

    /// Asks a host's model, for a session that starts in this folder.
    fn ask<T>(&self, host: &Recipient, start: &RepoPath, question: impl FnOnce(&dyn Native) -> T) -> T {
        let project = Project { root: self.root.clone(), start: start.clone() };
        question(&*host.native(Place::new(&project, &self.nobody)))
    }

    pub fn at_start(&self, host: &Recipient, start: &RepoPath) -> Loads {
        let loaded = self.ask(host, start, |native| native.at_start());
        loaded
            .into_iter()
            .filter_map(|loaded| Some((self.resolve(&RepoPath::within(&self.root, &loaded.file)?), loaded.text)))
            .collect()
    }

    /// Maps each file that is loaded at a start in the root to the hosts that load it.
    pub fn readers_at_start(&self) -> BTreeMap<RepoPath, Names> {
        let mut readers: BTreeMap<RepoPath, Names> = BTreeMap::new();
        for host in recipients::ALL.iter() {
            for (path, text) in self.at_start(host, &RepoPath::ROOT) {
                let is_garbled = text.contains('\0');
                if !is_garbled {
                    readers.entry(path).or_default().insert(host.name);
                }
            }
        }
        readers
    }

    /// Returns the hosts that load a start file a second time, each with the file that imports it.
    pub fn second_readers(&self, file: &RepoPath) -> Vec<(&'static str, RepoPath)> {
        let mut found = Vec::new();
        for host in recipients::ALL.iter() {
            for (imported, importer) in self.ask(host, &RepoPath::ROOT, |native| native.imported_again()) {
                if imported == file.under(&self.root) {
                    found.extend(RepoPath::within(&self.root, &importer).map(|importer| (host.name, importer)));
                }
            }
        }
        found
    }

    /// Returns the hosts that load one of our files whenever any of these paths is read.
    pub fn readers_on_touch(&self, file: &RepoPath, paths: &[RepoPath]) -> Names {
        self.readers(file, |native, rule| {
            !paths.is_empty() && paths.iter().all(|path| native.on_touch(rule, &Touch::read(path.clone(), false)))
        })
    }

    /// Returns the hosts that offer one of our files to the model.
    pub fn readers_on_demand(&self, file: &RepoPath) -> Names {
        self.readers(file, |native, rule| native.lists(rule))
    }

    fn readers(&self, file: &RepoPath, loads: impl Fn(&dyn Native, &Rule) -> bool) -> Names {
        let Some(rule) = self.rule_at(file) else { return Names::new() };
        let takes_it = |native: &dyn Native| loads(native, &rule) && native.why_withheld(&rule, None).is_none();
        let is_reader = |host: &&Recipient| self.ask(host, &RepoPath::ROOT, takes_it);
        recipients::ALL.iter().filter(is_reader).map(|host| host.name).collect()
    }

    fn rule_at(&self, path: &RepoPath) -> Option<Rule> {
        let (folder, format) = formats::classify(path)?;
        let file = files::resolve(&path.under(&self.root));
        let text = files::read_text(&file).ok()??;
        let source = path.to_string();
        let origin = Origin { layer: Layer::Repository, source, file, path: Some(path.clone()), folder, format };
        formats::read(path.to_string(), origin, &text, &mut Vec::new())
    }
}

/// Returns the root and each folder that has its own rules.
pub fn start_folders(stack: &Stack) -> BTreeSet<RepoPath> {
    stack.rules.iter().map(|rule| rule.origin.folder.clone()).chain([RepoPath::ROOT]).collect()
}

/// Returns the files that affect what a host loads: the rule files, and the Markdown files and host settings next to
/// them.
fn telling_files(stack: &Stack) -> BTreeSet<RepoPath> {
    let root = &stack.project.root;
    let mut paths: BTreeSet<RepoPath> = stack.rules.iter().filter_map(|rule| rule.origin.path.clone()).collect();
    let is_hosts_folder = |name: &str| name.starts_with('.') && name != ".git";
    let names = files::entries(root).into_iter().map(|(name, _)| name);
    let hosts_folders = names.filter(|name| is_hosts_folder(name)).map(|name| RepoPath::ROOT.join(&name));
    for folder in start_folders(stack).into_iter().chain(hosts_folders) {
        if !files::resolve(&folder.under(root)).starts_with(root) {
            continue;
        }
        let names = files::entries(&folder.under(root)).into_iter().map(|(name, _)| folder.join(&name));
        let is_telling = |path: &RepoPath| {
            let is_markdown = path.name().ends_with(".md") && !path.name().starts_with('.');
            is_markdown || is_hosts_settings(path) || formats::classify(path).is_some()
        };
        paths.extend(names.filter(is_telling));
    }
    paths
}

/// Checks whether a file is named after a host, or is the settings file in a host's folder. Other files are not copied,
/// because they may hold secrets.
fn is_hosts_settings(path: &RepoPath) -> bool {
    let Some((stem, ending)) = path.name().rsplit_once('.') else { return false };
    let is_host = |name: &str| {
        let first_word = name.trim_start_matches('.').split('-').next().unwrap_or_default();
        hosts::NAMES.contains(&first_word) || first_word == "vscode"
    };
    let is_in_hosts_folder = is_host(path.parent().name()) && matches!(stem, "settings" | "settings.local" | "config");
    SETTINGS_ENDINGS.contains(&ending) && (is_in_hosts_folder || hosts::NAMES.contains(&stem))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn of_the_files_that_are_not_instructions_only_hosts_settings_are_copied() {
        let is_copied = |name: &str| is_hosts_settings(&RepoPath::ROOT.join(name));
        for name in [".claude/settings.local.json", ".codex/config.toml", ".vscode/settings.json", "opencode.jsonc"] {
            assert!(is_copied(name), "{name}");
        }
        for name in [".env.json", "secrets.toml", ".docker/config.json", ".codex/auth.json", ".mcp.json"] {
            assert!(!is_copied(name), "{name}");
        }
    }
}
