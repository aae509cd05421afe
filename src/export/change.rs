//! Plans and applies the changes that bring the project's copies up to date.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use serde::Serialize;

use super::carrier::Shell;
use super::present::{self, Holding, Present};
use super::saved::{self, Saved};
use crate::base::{Error, Result, files, text};
use crate::repo::RepoPath;
use crate::rules::copy::{self, Holder, Marked, Part};

/// A draft is the intended content of one file.
pub struct Draft {
    pub shell: Shell,
    pub parts: Vec<Part>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum FileAction {
    Create,
    Update,
    Remove,
}

#[derive(Debug, Serialize)]
pub struct Change {
    pub action: FileAction,
    pub path: RepoPath,
    /// The copies of these rules are added, changed or removed in this file.
    pub rules: Vec<String>,
    /// The first manual edit that would be lost is on this line.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub edited_at: Option<usize>,
    /// `None` means that the file does not exist.
    #[serde(skip)]
    before: Option<Vec<u8>>,
    #[serde(skip)]
    after: Option<Vec<u8>>,
}

pub fn plan(root: &Path, present: &Present, drafts: &[Draft], hosts: &[&str]) -> Result<Vec<Change>> {
    let mut changes = Vec::new();
    let mut kept = BTreeSet::new();
    for draft in drafts {
        let path = present::target(root, &draft.shell.path)?;
        let change = write(root, &path, present.files.get(&path), draft, hosts);
        changes.extend(change.map_err(|error| Error { file: Some(path.to_string()), ..error })?);
        kept.insert(path);
    }
    for (path, old) in present.files.iter().filter(|(path, _)| !kept.contains(*path)) {
        let after = old.without_block();
        if after.is_some() {
            text::require_utf8(&old.bytes).map_err(|error| error.in_file(path.as_str()))?;
        }
        changes.push(Change::new(path, Some(old.bytes.clone()), after, Some(old), None));
    }
    changes.sort_by(|a, b| a.path.cmp(&b.path));
    Ok(changes)
}

/// Plans the change to one file. Returns `None` if the file is up to date.
fn write(root: &Path, path: &RepoPath, old: Option<&Holding>, draft: &Draft, hosts: &[&str]) -> Result<Option<Change>> {
    let before = saved::bytes_of(&path.under(root))?;
    let old_holder = old.map(|old| old.found.marked.holder.clone());
    let holder = match (&draft.shell.front, old_holder) {
        (Some(_), None | Some(Holder::Shared | Holder::Created)) if before.is_some() => {
            let message = "a copy belongs here, but this file is not one that `inforce export` wrote";
            return Err(Error::new(message).help("rename or remove it; nothing was changed"));
        }
        (Some(front), _) => Holder::Own(copy::outside_digest(front)),
        (None, Some(holder)) => holder,
        (None, None) if before.is_some() => Holder::Shared,
        (None, None) => Holder::Created,
    };
    let marked =
        Marked { hosts: hosts.iter().map(|&name| name.to_owned()).collect(), holder, parts: draft.parts.clone() };
    if old.is_some_and(|old| is_current(old, &marked)) {
        return Ok(None);
    }

    let bytes = before.as_deref().unwrap_or_default();
    text::require_utf8(bytes)?;
    let saved = Saved::new(bytes)?;
    let after = match &draft.shell.front {
        Some(front) => saved.replaced_by(&format!("{front}{}", marked.written())),
        None => saved.with_block(old.map(|old| &old.found), &marked.written()),
    };
    if after.len() as u64 > files::MAX_FILE {
        let message = "with the copies, this file would pass the limit of 4 MiB, and then none of it is read";
        return Err(Error::new(message).help("give the longest rules `paths`, or `when: on-demand`"));
    }
    if !matches!(copy::find(&text::decode(&after)?), Ok(Some(_))) {
        let message = "the file ends inside a code fence, so a block below it would be read as code";
        return Err(Error::new(message).help("close the fence; nothing was changed"));
    }
    Ok(Some(Change::new(path, before, Some(after), old, Some(draft))))
}

fn is_current(old: &Holding, new: &Marked) -> bool {
    let marked = &old.found.marked;
    let has_same_parts = marked.parts.len() == new.parts.len()
        && marked.parts.iter().zip(&new.parts).all(|(old, new)| says_the_same(old, new) && !old.is_edited());
    let holder = match &marked.holder {
        Holder::Own(_) => Holder::Own(old.outside_digest()),
        holder => holder.clone(),
    };
    marked.hosts == new.hosts && holder == new.holder && has_same_parts && !old.is_edited_outside()
}

fn says_the_same(one: &Part, other: &Part) -> bool {
    one.of == other.of && copy::digest(&one.body) == copy::digest(&other.body)
}

/// Returns the line of the first manual edit that would be lost. An edit that was also made in the source rule is not
/// lost.
fn first_lost_edit(old: &Holding, new: Option<&Draft>) -> Option<usize> {
    let new_front = new.and_then(|new| new.shell.front.as_deref()).map(copy::outside_digest);
    if old.is_edited_outside() && new_front != Some(old.outside_digest()) {
        return Some(1);
    }
    let is_kept = |part: &Part| new.is_some_and(|new| new.parts.iter().any(|other| says_the_same(part, other)));
    old.parts().iter().find(|part| part.is_edited() && !is_kept(part)).map(|part| part.line)
}

impl Change {
    fn new(
        path: &RepoPath,
        before: Option<Vec<u8>>,
        after: Option<Vec<u8>>,
        old: Option<&Holding>,
        new: Option<&Draft>,
    ) -> Self {
        let action = match (&before, &after) {
            (None, _) => FileAction::Create,
            (_, None) => FileAction::Remove,
            _ => FileAction::Update,
        };
        let old_parts = old.map(Holding::parts).unwrap_or_default();
        let new_parts = new.map(|new| new.parts.as_slice()).unwrap_or_default();
        let mut rules = BTreeSet::new();
        for (these, those) in [(old_parts, new_parts), (new_parts, old_parts)] {
            let differing = these.iter().filter(|part| !those.iter().any(|other| says_the_same(part, other)));
            rules.extend(differing.filter_map(|part| Some(part.of.as_ref()?.id.clone())));
        }
        let edited_at = old.and_then(|old| first_lost_edit(old, new));
        Self { action, path: path.clone(), rules: rules.into_iter().collect(), edited_at, before, after }
    }

    pub fn hand_edit(&self) -> Option<Error> {
        let help = "make the edit in the rule itself, or discard it with `--force`";
        Some(Error::new("this copy was edited by hand").in_file(self.path.as_str()).at_line(self.edited_at?).help(help))
    }

    /// Returns the file's text before and after the change, for a diff.
    pub fn texts(&self) -> [String; 2] {
        [&self.before, &self.after].map(|bytes| text::decode(bytes.as_deref().unwrap_or_default()).unwrap_or_default())
    }
}

pub fn apply(root: &Path, changes: &[Change]) -> Result<()> {
    for folder in present::folders(root) {
        for draft in files::remove_abandoned_drafts(&folder.under(root)) {
            remove_empty_folders(root, &folder.join(&draft));
        }
    }
    for (done, change) in changes.iter().enumerate() {
        if let Err(error) = make(root, change) {
            remove_empty_folders(root, &change.path);
            // We report the first failure, and ignore any errors during the rollback.
            for made in changes[..done].iter().rev() {
                let _ = put(root, &made.path, made.before.as_deref());
            }
            return Err(error);
        }
    }
    Ok(())
}

fn make(root: &Path, change: &Change) -> Result<()> {
    if saved::bytes_of(&change.path.under(root))? != change.before {
        let error = Error::new("the file changed while the export was worked out").in_file(change.path.as_str());
        return Err(error.help("run the command again; nothing was changed"));
    }
    put(root, &change.path, change.after.as_deref())
}

fn put(root: &Path, path: &RepoPath, bytes: Option<&[u8]>) -> Result<()> {
    let file = path.under(root);
    if let Some(bytes) = bytes {
        return files::write_atomically(&file, bytes);
    }
    fs::remove_file(&file).map_err(|cause| Error::io("remove the file", &file, &cause))?;
    remove_empty_folders(root, path);
    Ok(())
}

/// Removes a file's empty parent folders. It stops at the first one that is not empty or that a rules folder links to.
fn remove_empty_folders(root: &Path, file: &RepoPath) {
    let folders: Vec<RepoPath> = file.parent().chain().skip(1).collect();
    for folder in folders.iter().rev() {
        if present::is_link_target(root, folder) || fs::remove_dir(folder.under(root)).is_err() {
            return;
        }
    }
}
