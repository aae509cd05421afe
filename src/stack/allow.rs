//! A clone's settings are not trusted: a library, or an `include` that reaches past the project's
//! own files, does nothing until the user has allowed that very entry.
//!
//! A library stays allowed in the other clones of a repository. An `include` does not, since the same path leads to other
//! private files in each clone.

use std::cell::OnceCell;
use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::exclude::Exclusions;
use super::settings::{Listed, Settings};
use super::{include_entry, source};
use crate::base::stored::{self, Slot};
use crate::base::{Digest, Result, User, files, user};
use crate::repo::{self, Project};
use crate::rules::{Code, Fault};

#[derive(Debug, Default, Serialize, Deserialize)]
struct Grants {
    entries: BTreeSet<Digest>,
}

impl stored::Stored for Grants {
    const VERSION: u32 = 1;
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SourceKind {
    Library,
    Include,
}

impl SourceKind {
    pub fn name(self) -> &'static str {
        ["library", "include"][self as usize]
    }
}

pub struct Allowed<'a> {
    pub project: &'a Project,
    pub user: &'a User,
    stored: OnceCell<Grants>,
    stored_for_clones: OnceCell<BTreeSet<Digest>>,
}

impl<'a> Allowed<'a> {
    pub fn new(project: &'a Project, user: &'a User) -> Self {
        Self { project, user, stored: OnceCell::new(), stored_for_clones: OnceCell::new() }
    }

    fn slot(&self) -> Option<Slot> {
        self.project.slot(self.user, "allowed")
    }

    /// Returns the files that the clones of this repository share, one for each name of a remote.
    fn slots_for_clones(&self) -> Vec<Slot> {
        let (Some(git), Some(state)) = (self.project.git_folders(), self.user.state()) else { return Vec::new() };
        let slot = |remote: String| {
            let file = state.join("allowed").join(format!("remote-{}.json", Digest::of(remote.to_lowercase())));
            Slot { former: file.clone(), file }
        };
        repo::remotes(&git, self.user).into_iter().map(slot).collect()
    }

    fn entries_for_clones(&self) -> &BTreeSet<Digest> {
        let entries_of = |slot: &Slot| slot.load::<Grants>().unwrap_or_default().entries;
        self.stored_for_clones.get_or_init(|| self.slots_for_clones().iter().flat_map(entries_of).collect())
    }

    /// Returns the entries that the user has allowed. If the stored file is damaged, nothing is allowed.
    fn entries(&self) -> &BTreeSet<Digest> {
        &self.stored.get_or_init(|| self.slot().and_then(|slot| slot.load().ok()).unwrap_or_default()).entries
    }

    /// Returns the path or URL that an entry resolves to. The target is part of the stored hash, so the permission
    /// lapses if a link is later pointed elsewhere.
    pub fn target(&self, kind: SourceKind, entry: &Listed) -> String {
        let path = match kind {
            SourceKind::Library if source::is_url(&entry.source) => return entry.source.clone(),
            SourceKind::Library => source::folder_of(entry, self.project, self.user),
            SourceKind::Include => files::resolve(&self.user.expand(&entry.source, &self.project.root)),
        };
        path.strip_prefix(&self.project.root).unwrap_or(&path).display().to_string()
    }

    fn digest(&self, kind: SourceKind, entry: &Listed) -> Digest {
        let target = if entry.has_credentials() { entry.unmasked.clone() } else { self.target(kind, entry) };
        Digest::of(format!("{}\n{}\n{target}", kind.name(), entry.unmasked))
    }

    pub fn has(&self, kind: SourceKind, entry: &Listed) -> bool {
        if entry.is_users {
            return true;
        }
        let digest = self.digest(kind, entry);
        self.entries().contains(&digest) || holds_in_clones(kind, entry) && self.entries_for_clones().contains(&digest)
    }

    /// Returns the project's entries that need the user's permission, including those that already have it.
    pub fn needing<'s>(&self, settings: &'s Settings) -> Vec<(SourceKind, &'s Listed)> {
        let exclusions = Exclusions::new(&self.project.root, &self.project.start, self.user, &[]);
        let libraries = settings.libraries.iter().map(|entry| (SourceKind::Library, entry));
        let includes =
            settings.include.iter().filter(|entry| include_entry::reaches_out(entry, &exclusions, self.user));
        libraries
            .chain(includes.map(|entry| (SourceKind::Include, entry)))
            .filter(|(_, entry)| !entry.is_users)
            .collect()
    }

    pub fn grant(&self, entries: &[(SourceKind, &Listed)]) -> Result<()> {
        let digest = |(kind, entry): &(SourceKind, &Listed)| self.digest(*kind, entry);
        add(&user::needed(self.slot())?, entries.iter().map(digest).collect())?;
        let shared: Vec<Digest> =
            entries.iter().filter(|(kind, entry)| holds_in_clones(*kind, entry)).map(digest).collect();
        // The first remote is the repository itself. The others may be strangers' forks.
        match self.slots_for_clones().first() {
            Some(slot) if !shared.is_empty() => add(slot, shared),
            _ => Ok(()),
        }
    }

    pub fn revoke(&self) -> Result<()> {
        for slot in self.slots_for_clones().iter().filter(|slot| slot.file.exists()) {
            slot.replace(&Grants::default())?;
        }
        user::needed(self.slot())?.replace(&Grants::default())
    }
}

fn add(slot: &Slot, new: Vec<Digest>) -> Result<()> {
    let _lock = slot.lock()?;
    let mut grants: Grants = slot.load().unwrap_or_default();
    grants.entries.extend(new);
    stored::save(&slot.file, &grants)
}

/// Checks whether an entry's digest means the same library in every clone. The digest of a folder holds the place that it
/// resolves to, but that of a path such as `../rules.git` does not.
fn holds_in_clones(kind: SourceKind, entry: &Listed) -> bool {
    kind == SourceKind::Library && (source::is_remote(&entry.source) || !source::is_url(&entry.source))
}

pub fn not_allowed(kind: SourceKind, entry: &Listed) -> Fault {
    let message = format!("the {} `{}` is not in force until you allow it", kind.name(), entry.source);
    let command = if kind == SourceKind::Library && source::is_url(&entry.source) { "library fetch" } else { "allow" };
    entry.blame(Fault::error(Code::NotAllowed, message, format!("if you trust it, run `inforce {command}`")))
}
