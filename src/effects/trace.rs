//! Looks up on the disk what a call's paths are: where links lead, what wildcards match, and what folders hold.

use std::collections::HashSet;
use std::mem::take;
use std::path::{Path, PathBuf};

use super::call::Edit;
use super::touch::{Effects, Elsewhere, Tool, Touch, Write};
use super::uses::{Put, Use};
use crate::base::{Error, files};
use crate::repo::{Project, RepoPath, is_linked_worktree};
use crate::rules::glob;
use crate::stack::wildcard::{self, MAX_LOOKUPS, MAX_PATHS};

const OWN_FOLDER: &str = ".inforce";
/// Past this many paths a call brings no further rules. Guards still see every write.
const MAX_TOUCHES: usize = 2000;
/// One call passes at most this many bytes of new text to the checks.
const MAX_NEW_TEXT: usize = 32 << 20;

/// This says which characters of a path make it a pattern.
#[derive(Clone, Copy)]
pub enum Wildcards {
    None,
    Search,
    Shell,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Access {
    Read,
    Write,
    Format,
}

impl Access {
    fn writes(self) -> bool {
        self != Self::Read
    }
}

pub struct Tracer<'a> {
    project: &'a Project,
    tool: Tool,
    wildcards: Wildcards,
    effects: Effects,
    /// The current use changes these paths.
    changes: Vec<RepoPath>,
    touched: HashSet<(RepoPath, Access)>,
    changed: HashSet<PathBuf>,
    noted_elsewhere: HashSet<(PathBuf, bool)>,
    searched_for_guards: HashSet<RepoPath>,
    // Reads have a count of their own, so that they cannot use up what guards need.
    lookups_for_reads: usize,
    lookups_for_writes: usize,
    new_text: usize,
}

impl<'a> Tracer<'a> {
    pub fn new(project: &'a Project, tool: Tool, wildcards: Wildcards) -> Self {
        Self {
            project,
            tool,
            wildcards,
            effects: Effects::default(),
            changes: Vec::new(),
            touched: HashSet::new(),
            changed: HashSet::new(),
            noted_elsewhere: HashSet::new(),
            searched_for_guards: HashSet::new(),
            lookups_for_reads: 0,
            lookups_for_writes: 0,
            new_text: 0,
        }
    }

    /// Adds one use to the effects. Returns the project's files and folders that it changes.
    pub fn trace(&mut self, used: Use) -> Vec<RepoPath> {
        let is_removal = matches!(used, Use::Remove(_) | Use::Unlink(_));
        let (edits, contents) = (self.effects.edits.len(), self.effects.contents.len());
        match used {
            Use::Read(path) => {
                for path in self.matches_or_itself(path, Access::Read) {
                    self.touch(&path, Access::Read);
                }
            }
            Use::Named(path) => {
                for path in self.matches_or_itself(path, Access::Read) {
                    if !self.is_full() && path.exists() {
                        self.touch(&path, Access::Read);
                    }
                }
            }
            Use::Write(path) => self.write(path),
            Use::Edit(path, edit) => {
                self.write(path);
                self.add_edit(&edit);
            }
            Use::Rewrite(path) => self.rewrite(path, Access::Write),
            Use::Format(path) => self.rewrite(path, Access::Format),
            Use::Unlink(path) => {
                for path in self.removed(path) {
                    if !is_real_folder(&path) {
                        self.remove(&path);
                    }
                }
            }
            Use::Remove(path) => {
                for path in self.removed(path) {
                    self.remove(&path);
                }
            }
            Use::Put(put) => self.put(put),
        }
        let is_shown = self.effects.edits.len() - edits == self.changes.len() && !self.changes.is_empty();
        let write = match (is_removal, is_shown) {
            (true, _) => Write::Removal,
            (false, true) => Write::Shown,
            (false, false) => Write::Unseen,
        };
        let written = self.changes.iter().chain(&self.effects.contents[contents..]);
        self.effects.writes.extend(written.map(|path| (path.clone(), write)));
        take(&mut self.changes)
    }

    /// Returns the effects, along with an error if a limit was exceeded.
    pub fn finish(self) -> (Effects, Option<Error>) {
        if self.lookups_for_writes > MAX_LOOKUPS {
            let cause = "a shell line changes so many files that not all of its wildcards were followed";
            return (self.effects, Some(Error::new(cause)));
        }
        (self.effects, None)
    }

    fn write(&mut self, path: PathBuf) {
        for path in self.matches_or_itself(path, Access::Write) {
            if !path.is_dir() {
                self.touch(&path, Access::Write);
            }
        }
    }

    fn add_edit(&mut self, edit: &Edit) {
        let size = match edit {
            Edit::Whole(text) | Edit::Append(text) | Edit::Cell { source: text, .. } => text.len(),
            Edit::Replace { old, new, .. } => old.len() + new.len(),
        };
        for path in &self.changes {
            self.new_text += size;
            if self.new_text <= MAX_NEW_TEXT {
                self.effects.edits.push((path.clone(), edit.clone()));
            }
        }
    }

    fn rewrite(&mut self, path: PathBuf, access: Access) {
        for path in self.matches_or_itself(path, access) {
            self.touch(&path, access);
            if path.is_dir() {
                // We cannot tell which files change. `FOLDER/*` matches only a guard on the whole folder, so
                // `git restore .` is not refused because of a file that it would leave alone.
                let inside = self.project.locate(&path).into_iter().map(|folder| folder.join("*"));
                self.effects.contents.extend(inside);
                self.note_changed(files::resolve(&path).join("*"));
            }
        }
    }

    /// A wildcard that matches nothing removes nothing.
    fn removed(&mut self, path: PathBuf) -> Vec<PathBuf> {
        self.matches(&path, Access::Write).unwrap_or_else(|| vec![path])
    }

    fn remove(&mut self, path: &Path) {
        if is_link(path) {
            self.remove_link(path);
        } else if path.is_dir() {
            self.remove_folder(path);
        } else {
            self.touch(path, Access::Write);
        }
    }

    /// Removing a link leaves what it points to alone.
    fn remove_link(&mut self, path: &Path) {
        let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else { return };
        let link = files::resolve(folder).join(name);
        let places = self.project.locate(folder);
        if places.is_empty() {
            self.note_elsewhere(link.clone(), true);
        }
        for place in places {
            self.add_touch(Touch::read(place.join(&name.to_string_lossy()), false), Access::Write);
        }
        // We identify our own files by where their links lead.
        let is_ours = link.iter().any(|name| name == OWN_FOLDER)
            || link.parent().is_some_and(|folder| folder.ends_with("inforce"));
        self.note_changed(if is_ours { files::resolve(&link) } else { link });
    }

    fn remove_folder(&mut self, folder: &Path) {
        self.touch(folder, Access::Write);
        let real = files::resolve(folder);
        self.note_changed(real.clone());
        // If the folder is above the project, we list only the project.
        let listed = if self.project.root.starts_with(&real) { self.project.root.clone() } else { real };
        let below = self.list(&listed);
        self.add_contents(&listed, below);
    }

    fn put(&mut self, put: Put) {
        let Some(target) = self.matches_or_itself(put.to, Access::Write).pop() else { return };
        let is_into_folder = put.is_into_folder || target.is_dir();
        for source in self.matches_or_itself(put.from, Access::Write) {
            let above = source.parent().unwrap_or(&source);
            let is_left_out = |path: &Path| path.strip_prefix(above).is_ok_and(|path| is_excluded(path, &put.except));
            if is_left_out(&source) {
                continue;
            }
            let landing = match source.file_name() {
                Some(name) if is_into_folder => target.join(name),
                _ => target.clone(),
            };
            self.touch_as(&landing, Access::Write, is_real_folder(&source));
            if !is_real_folder(&source) {
                continue;
            }
            // A copy into a folder leaves the rest of that folder alone.
            let real = files::resolve(&landing);
            let copied = self.list(&source).into_iter().filter(|file| !is_left_out(file));
            let landed = copied.filter_map(|file| Some(real.join(file.strip_prefix(&source).ok()?))).collect();
            self.add_contents(&real, landed);
        }
    }

    fn list(&mut self, folder: &Path) -> Vec<PathBuf> {
        if self.lookups_for_writes > MAX_LOOKUPS {
            return Vec::new();
        }
        let below = files::below(folder, MAX_PATHS);
        self.lookups_for_writes += below.len();
        below
    }

    /// Records that `files` change along with the `folder` that holds them. Links in both must be resolved.
    fn add_contents(&mut self, folder: &Path, files: Vec<PathBuf>) {
        let is_ours = !self.project.locate(folder).is_empty();
        let checkouts = files.iter().filter(|file| file.ends_with(".git")).filter_map(|file| file.parent());
        let worktrees: Vec<PathBuf> = checkouts
            .filter(|checkout| *checkout != self.project.root && is_linked_worktree(checkout))
            .filter(|checkout| !self.project.root.starts_with(checkout))
            .map(Path::to_owned)
            .collect();
        for file in files {
            if is_ours
                && !worktrees.iter().any(|worktree| file.starts_with(worktree))
                && let Some(path) = RepoPath::within(&self.project.root, &file)
            {
                self.add_for_guards(path);
            }
            self.effects.changed.push(file);
        }
        for worktree in worktrees {
            self.note_elsewhere(worktree, true);
        }
    }

    /// Records a write that guards see, but that delivers no rule.
    fn add_for_guards(&mut self, path: RepoPath) {
        // A nested guard is read only if its folder is touched.
        let mut folder = path.parent();
        while !folder.is_root() && self.searched_for_guards.insert(folder.clone()) {
            if folder.under(&self.project.root).join(OWN_FOLDER).is_dir() {
                self.effects.touches.push(Touch { tool: self.tool, writes: true, ..Touch::read(folder.clone(), true) });
            }
            folder = folder.parent();
        }
        self.effects.contents.push(path);
    }

    fn is_full(&self) -> bool {
        self.effects.touches.len() >= MAX_TOUCHES
    }

    fn touch(&mut self, path: &Path, access: Access) {
        if access.writes() || !self.is_full() {
            self.touch_as(path, access, path.is_dir());
        }
    }

    fn touch_as(&mut self, path: &Path, access: Access, is_folder: bool) {
        let places = self.project.locate(path);
        let real = files::resolve(path);
        let leads_here = RepoPath::within(&self.project.root, &real).is_some_and(|place| places.contains(&place));
        if !leads_here {
            self.note_elsewhere(real.clone(), access.writes());
        }
        if access.writes() && !is_folder {
            self.note_changed(real);
        }
        let exists = path.exists();
        for place in places {
            self.add_touch(Touch { exists, ..Touch::read(place, is_folder) }, access);
        }
    }

    fn add_touch(&mut self, touch: Touch, access: Access) {
        if access.writes() {
            self.changes.push(touch.path.clone());
        }
        if !self.touched.insert((touch.path.clone(), access)) {
            return;
        }
        if self.is_full() && access.writes() && !touch.is_folder {
            return self.add_for_guards(touch.path);
        }
        let is_formatting = access == Access::Format;
        self.effects.touches.push(Touch { tool: self.tool, writes: access.writes(), is_formatting, ..touch });
    }

    fn note_changed(&mut self, real: PathBuf) {
        if self.changed.insert(real.clone()) {
            self.effects.changed.push(real);
        }
    }

    fn note_elsewhere(&mut self, path: PathBuf, writes: bool) {
        // Past the limit, one written path of each folder is enough to find its checkout.
        let known_by = match path.parent() {
            _ if self.effects.elsewhere.len() < MAX_TOUCHES => &path,
            Some(folder) if writes => folder,
            _ => return,
        };
        if self.noted_elsewhere.insert((known_by.to_owned(), writes)) {
            self.effects.elsewhere.push(Elsewhere { path, writes });
        }
    }

    /// Expands a path as a shell would. Returns its matches, or the path itself if there are none.
    fn matches_or_itself(&mut self, path: PathBuf, access: Access) -> Vec<PathBuf> {
        match self.matches(&path, access) {
            Some(found) if !found.is_empty() => found,
            _ => vec![path],
        }
    }

    /// Returns `None` for a path that is not a pattern.
    fn matches(&mut self, path: &Path, access: Access) -> Option<Vec<PathBuf>> {
        let whole = path.to_string_lossy();
        let below_root = path.strip_prefix(&self.project.root).unwrap_or(path).to_string_lossy();
        let pattern = match self.wildcards {
            Wildcards::Search if wildcard::has_wildcard(&below_root) => whole.into_owned(),
            // Any braces that remain in a shell word are literal.
            Wildcards::Shell if below_root.contains(['*', '?', '[']) => whole.replace(['{', '}'], "?"),
            _ => return None,
        };
        let lookups = if access.writes() { &mut self.lookups_for_writes } else { &mut self.lookups_for_reads };
        if *lookups > MAX_LOOKUPS || path.symlink_metadata().is_ok() {
            return None;
        }
        let found = wildcard::expand(pattern.as_ref(), false);
        *lookups += wildcard::lookups_for(&pattern, found.len());
        Some(found)
    }
}

/// Checks whether a path names a link itself. With a `/` at its end, it names the folder that the link leads to.
fn is_link(path: &Path) -> bool {
    path.is_symlink() && !path.as_os_str().as_encoded_bytes().ends_with(b"/")
}

fn is_real_folder(path: &Path) -> bool {
    path.is_dir() && !is_link(path)
}

/// Checks whether one of rsync's patterns matches `path` or a folder above it. A pattern that starts with `/` matches
/// only at the top.
fn is_excluded(path: &Path, patterns: &[String]) -> bool {
    let Some(path) = RepoPath::new(path) else { return false };
    patterns.iter().any(|pattern| {
        let anywhere = if pattern.starts_with('/') { "" } else { "**/" };
        let pattern = format!("{anywhere}{}", pattern.trim_end_matches("/***").trim_matches('/'));
        path.chain().skip(1).any(|above| glob::matches(&pattern, above.as_str(), false))
    })
}
