//! A rule: one file's text, and when it applies.
//!
//! A rule knows its format, and a format fills in rules, so the two types stand in one file.

use std::path::{Path, PathBuf};

use super::Gap;
use super::frontmatter::Frontmatter;
use super::layout::Layout;
use super::sections::{Block, Outline};
use super::terms::{Agents, Layer, Mode, Status, When};
use super::{CheckKeys, Fault, Key, Scope};
use crate::base::text;
use crate::repo::RepoPath;

/// One kind of rule file. `formats/` has them all.
#[derive(Debug)]
pub struct Format {
    pub layout: Layout,
    /// The host, or other tool, that such a file is written for.
    pub owner: Option<&'static str>,
    /// One person's file, which stays with its own host.
    pub personal: bool,
    /// A project keeps its main rules in such files, for every agent, even if one tool owns the format.
    pub is_main: bool,
    /// Its ids are names, which a narrower layer can reuse, and not paths.
    pub has_ids: bool,
    /// `#[[file:...]]` imports a file in it, as `@` does everywhere.
    pub has_references: bool,
    /// The keys that mean something in it.
    pub keys: &'static [&'static str],
    /// `None` if no frontmatter can change when such a file applies.
    pub(super) read: Option<ReadKeys>,
}

/// Fills in a rule from its frontmatter. An error keeps the rule out; the list takes lesser faults.
type ReadKeys = fn(&mut Rule, &mut Vec<Fault>) -> Result<(), Fault>;

impl Format {
    pub(super) const PLAIN: Self = Self {
        layout: Layout::Elsewhere,
        owner: None,
        personal: false,
        is_main: false,
        has_ids: false,
        has_references: false,
        keys: &[],
        read: None,
    };

    pub fn is(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }

    pub fn is_skill(&self) -> bool {
        matches!(self.layout, Layout::Skills(_))
    }

    /// The files and folders in which to look.
    pub fn locations(&self) -> &[&'static str] {
        self.layout.locations()
    }
}

/// Where a rule was found.
#[derive(Debug, Clone)]
pub struct Origin {
    pub layer: Layer,
    /// The file as people know it: from the project's root, or absolute.
    pub source: String,
    /// The file with every link resolved.
    pub file: PathBuf,
    /// The file's path in the project, if it has one.
    pub path: Option<RepoPath>,
    /// The folder that it governs.
    pub folder: RepoPath,
    pub format: &'static Format,
}

impl Origin {
    /// For a file of the project at `path`, which resolves to `file` and governs `folder`.
    pub fn in_project(path: RepoPath, file: PathBuf, folder: &RepoPath, format: &'static Format) -> Self {
        let layer = if folder.is_root() { Layer::Repository } else { Layer::Nested };
        Self { layer, source: path.as_str().to_owned(), file, path: Some(path), folder: folder.clone(), format }
    }

    /// For a file that is not one of the project's.
    pub fn outside(layer: Layer, source: String, file: PathBuf, format: &'static Format) -> Self {
        Self { layer, source, file, path: None, folder: RepoPath::ROOT, format }
    }

    /// Whether the file was found in the project under another name than its own.
    pub fn is_link(&self, root: &Path) -> bool {
        let Some(path) = &self.path else { return false };
        if cfg!(windows) {
            return !self.file.ends_with(path.as_str());
        }
        // By bytes, since a hook asks this of every rule and comparing paths is slow.
        let file = self.file.as_os_str().as_encoded_bytes();
        let own_length = root.as_os_str().len() + 1 + path.as_str().len();
        file.len() != own_length || !file.ends_with(path.as_str().as_bytes())
    }
}

#[derive(Debug, Clone)]
pub struct Rule {
    pub id: String,
    pub origin: Origin,
    pub mode: Mode,
    pub scope: Scope,
    pub description: Option<String>,
    /// Without its frontmatter.
    pub text: String,
    /// The line of the file on which `text` starts.
    pub first_line: usize,
    /// Where an exported block was taken out of `text`.
    pub gap: Gap,
    /// Kept because each host reads the keys in its own way.
    pub front: Frontmatter,
    pub status: Status,
    pub supersedes: Vec<String>,
    /// The patterns of the commands before which the rule arrives. One that starts with `!` makes an exception.
    pub commands: Vec<String>,
    /// The keys that ask for checks. A file with a merge conflict has those of each side.
    pub check_keys: Vec<CheckKeys>,
    pub is_final: bool,
    /// The project took this file in, whichever tool it was written for: an `include` entry names it
    /// or its importer, or it stands for a twin that is a main rule.
    pub is_included: bool,
    /// `None` stands for every host.
    pub hosts: Option<Vec<String>>,
    pub agents: Agents,
    /// The files through which this one was imported, from the rule file down.
    pub importers: Vec<Origin>,
}

impl Rule {
    /// A rule that applies in all of its folder, with no frontmatter.
    pub fn plain(id: String, origin: Origin, text: String) -> Self {
        let hosts = match origin.format.owner {
            Some(owner) if origin.format.personal => Some(vec![owner.to_owned()]),
            _ => None,
        };
        Self {
            id,
            mode: Mode::Automatic,
            scope: Scope::new(origin.folder.clone(), None),
            description: None,
            text,
            first_line: 1,
            gap: Gap::default(),
            front: Frontmatter::default(),
            status: Status::Active,
            supersedes: Vec::new(),
            commands: Vec::new(),
            check_keys: Vec::new(),
            is_final: false,
            is_included: false,
            hosts,
            agents: Agents::Both,
            importers: Vec::new(),
            origin,
        }
    }

    pub fn when(&self) -> When {
        match self.mode {
            Mode::Automatic if self.scope.is_everywhere() => When::Always,
            Mode::Automatic => When::Paths,
            Mode::Command => When::Commands,
            Mode::OnDemand => When::OnDemand,
            Mode::Manual => When::Manual,
        }
    }

    pub fn is_active(&self) -> bool {
        self.status == Status::Active
    }

    /// In force, and delivered without anyone asking for it.
    pub fn is_automatic(&self) -> bool {
        self.is_active() && self.mode == Mode::Automatic && !self.text.is_empty()
    }

    /// Returns whether it asks for a check, even if that is broken.
    pub fn has_checks(&self) -> bool {
        self.check_keys.iter().any(CheckKeys::asks_for_a_check)
    }

    /// Returns whether it has a check or waits for a command.
    pub fn polices(&self) -> bool {
        self.has_checks() || !self.commands.is_empty()
    }

    /// Whether its guard and its checks act.
    pub fn is_enforced(&self) -> bool {
        self.is_active() && matches!(self.mode, Mode::Automatic | Mode::Command)
    }

    /// False for a file of nothing but imports and comments.
    pub fn says_something(&self) -> bool {
        !Outline::new(&self.text).blocks.iter().all(Block::says_nothing)
    }

    /// False for a file that was written for another tool, unless the project took it in.
    pub fn is_for_every_agent(&self) -> bool {
        let format = self.top().format;
        self.is_included || format.owner.is_none() || format.is_main
    }

    pub fn is_for_host(&self, host: &str) -> bool {
        self.hosts.as_ref().is_none_or(|hosts| hosts.iter().any(|name| name == host))
    }

    pub fn is_for_agent(&self, is_subagent: bool) -> bool {
        match self.agents {
            Agents::Both => true,
            Agents::Main => !is_subagent,
            Agents::Subagents => is_subagent,
        }
    }

    /// The rule file that was found in a folder: this one, or the one whose imports led here.
    pub fn top(&self) -> &Origin {
        self.importers.first().unwrap_or(&self.origin)
    }

    pub fn key(&self) -> Key {
        if let Some(top) = self.importers.first() {
            return Key::new(&self.id, Some(&top.source));
        }
        if self.origin.format.has_ids && !self.origin.folder.is_root() {
            return Key::new(&self.id, Some(self.origin.folder.as_str()));
        }
        Key::new(&self.id, None)
    }

    pub fn chars(&self) -> usize {
        self.text.chars().count()
    }

    /// The description, or else the first line.
    pub fn summary(&self) -> String {
        let first = || self.text.lines().next().unwrap_or_default().trim_start_matches('#');
        text::shorten(&text::one_line(self.description.as_deref().unwrap_or_else(first)), 300)
    }

    pub fn skill_name(&self) -> Option<&str> {
        if !self.origin.format.is_skill() {
            return None;
        }
        let folder = self.origin.source.rsplit(['/', '\\']).nth(1).unwrap_or_default();
        Some(self.front.text("name").unwrap_or(folder))
    }
}
