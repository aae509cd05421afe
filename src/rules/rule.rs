//! A rule is one file's text, together with when it applies.
//!
//! A rule refers to its format, and a format fills in rules, so the two types share one file.

use std::path::{Path, PathBuf};

use super::Gap;
use super::frontmatter::{EXAMPLES, Field, Frontmatter};
use super::layout::Layout;
use super::sections::{Block, Outline};
use super::terms::{Agents, Layer, Mode, Status, When};
use super::{CheckKeys, Exception, Fault, Key, Scope, Severity};
use crate::base::text;
use crate::repo::RepoPath;

/// A format describes one kind of rule file. The `formats` module defines them all.
#[derive(Debug)]
pub struct Format {
    pub layout: Layout,
    /// Files in this format are written for this host or tool.
    pub owner: Option<&'static str>,
    /// A personal file belongs to one user, and is delivered only to its own host.
    pub personal: bool,
    /// A project keeps its main rules in such files, for every agent, even if one tool owns the format.
    pub is_main: bool,
    /// If this is set, ids are names rather than paths, and a narrower layer can reuse them.
    pub has_ids: bool,
    /// If this is set, `#[[file:...]]` imports a file, as `@` does in every format.
    pub has_references: bool,
    /// The format recognizes these frontmatter keys.
    pub keys: &'static [&'static str],
    /// This is `None` if frontmatter cannot change when such a file applies.
    pub(super) read: Option<ReadKeys>,
}

/// Fills in a rule from its frontmatter. An error leaves the rule out, and less serious faults are added to the list.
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

    /// Returns the files and folders in which to look for rules.
    pub fn locations(&self) -> &[&'static str] {
        self.layout.locations()
    }
}

/// An origin says where a rule was found.
#[derive(Debug, Clone)]
pub struct Origin {
    pub layer: Layer,
    /// This is the file's display name, which is either relative to the project's root or absolute.
    pub source: String,
    /// Every link in this path is resolved.
    pub file: PathBuf,
    /// This is the file's path in the project, if it has one.
    pub path: Option<RepoPath>,
    /// The rule governs this folder.
    pub folder: RepoPath,
    pub format: &'static Format,
}

impl Origin {
    /// Creates the origin of the project's file at `path`, which resolves to `file` and governs `folder`.
    pub fn in_project(path: RepoPath, file: PathBuf, folder: &RepoPath, format: &'static Format) -> Self {
        let layer = if folder.is_root() { Layer::Repository } else { Layer::Nested };
        Self { layer, source: path.as_str().to_owned(), file, path: Some(path), folder: folder.clone(), format }
    }

    /// Creates the origin of a file outside the project.
    pub fn outside(layer: Layer, source: String, file: PathBuf, format: &'static Format) -> Self {
        Self { layer, source, file, path: None, folder: RepoPath::ROOT, format }
    }

    /// Checks whether the file was found in the project through a link.
    pub fn is_link(&self, root: &Path) -> bool {
        let Some(path) = &self.path else { return false };
        if cfg!(windows) {
            return !self.file.ends_with(path.as_str());
        }
        // We compare bytes, because a hook asks this for every rule and comparing paths is slow.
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
    /// The text excludes the frontmatter.
    pub text: String,
    /// `text` starts on this line of the file.
    pub first_line: usize,
    /// This records where an exported block was removed from `text`.
    pub gap: Gap,
    /// We keep the frontmatter because each host reads the keys in its own way.
    pub front: Frontmatter,
    pub status: Status,
    pub supersedes: Vec<String>,
    /// The rule is delivered before commands that match these patterns. A pattern that starts with `!` is an exception.
    pub commands: Vec<String>,
    /// These keys ask for checks. A file with a merge conflict has one set for each side.
    pub check_keys: Vec<CheckKeys>,
    /// A warning stages the rule's checks. An error makes a guard bind people too.
    pub severity: Option<Severity>,
    pub exceptions: Vec<Exception>,
    pub is_final: bool,
    /// The rule comes from a managed library, or from one that `verify --library` names.
    pub is_managed: bool,
    /// The rule's library is locked, so a final rule cannot be lifted even for an hour.
    pub is_locked: bool,
    /// This is true if the project adopted the file, whichever tool it was written for. Either an `include` entry names
    /// it or its importer, or one of its duplicates is a main rule.
    pub is_included: bool,
    /// The rule is only for these hosts. `None` means every host.
    pub hosts: Option<Vec<String>>,
    pub agents: Agents,
    /// The rule was imported through these files, starting with the top rule file.
    pub importers: Vec<Origin>,
}

impl Rule {
    /// Creates a rule that has no frontmatter and applies in its whole folder.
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
            severity: None,
            exceptions: Vec::new(),
            is_final: false,
            is_managed: false,
            is_locked: false,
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

    /// Checks whether this is a final rule of a managed library. No ordinary switch, setting or rule lifts it.
    pub fn is_forced(&self) -> bool {
        self.is_managed && self.is_final
    }

    /// Checks whether the rule is in force and is delivered without anyone asking for it.
    pub fn is_automatic(&self) -> bool {
        self.is_active() && self.mode == Mode::Automatic && !self.text.is_empty()
    }

    /// Returns whether the rule asks for a check, even a broken one.
    pub fn has_checks(&self) -> bool {
        self.check_keys.iter().any(CheckKeys::asks_for_a_check)
    }

    /// Returns whether the rule's checks only warn.
    pub fn is_staged(&self) -> bool {
        self.severity == Some(Severity::Warning) && self.has_checks()
    }

    /// Returns the key that holds the rule's examples. Only our own format has one.
    pub fn examples(&self) -> Option<&Field> {
        if self.origin.format.has_ids { self.front.field(EXAMPLES) } else { None }
    }

    /// Returns whether the rule has a check or lists commands.
    pub fn polices(&self) -> bool {
        self.has_checks() || !self.commands.is_empty()
    }

    /// Returns whether the rule's guard and checks are enforced.
    pub fn is_enforced(&self) -> bool {
        self.is_active() && matches!(self.mode, Mode::Automatic | Mode::Command)
    }

    /// Returns false for a file that contains only imports and comments.
    pub fn says_something(&self) -> bool {
        !Outline::new(&self.text).blocks.iter().all(Block::says_nothing)
    }

    /// Returns false for a file that was written for another tool, unless the project adopted it.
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

    /// Returns the origin of the rule file at the top of the import chain. For a rule that was not imported, that is
    /// its own origin.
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

    /// Returns the description, or else the first line.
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
