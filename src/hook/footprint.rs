//! Looks up on the disk what a tool call's paths are: where links lead, and what wildcards match.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crate::base::{Error, User, files};
use crate::delivery::{Call, Event, Footprint, Tool, Touch, Use, patch, shell};
use crate::rules::RepoPath;
use crate::stack::{Project, wildcard};

/// Past this many paths a call brings no further rules. Guards still see every write.
const MAX_TOUCHES: usize = 2000;

/// The footprint, and an error if a shell line passed a limit.
pub fn of(event: &Event, project: &Project, user: &User) -> (Footprint, Option<Error>) {
    let at = |path: &String| user.expand(path, &event.cwd);
    let mut tracer = Tracer { project, tool: Tool::Write, met: HashSet::new(), footprint: Footprint::default() };
    let mut error = None;
    let (tool, uses) = match event.call() {
        Some(Call::Read(path)) => (Tool::Read, vec![Use::Read(at(path))]),
        Some(Call::Search(paths)) => (Tool::Search, paths.iter().map(|path| Use::Read(at(path))).collect()),
        Some(Call::Write { paths, .. }) => (Tool::Write, paths.iter().map(|path| Use::Write(at(path))).collect()),
        Some(Call::Delete(path)) => (Tool::Write, vec![Use::Remove(at(path))]),
        Some(Call::Patch(text)) => (Tool::Write, patch::uses(text, &event.cwd)),
        Some(Call::Shell { command, folder }) => {
            let folder = folder.as_ref().map_or_else(|| event.cwd.clone(), at);
            let effects = shell::effects(command, &folder, user.home().as_deref());
            let cause = effects.skimmed.filter(|cause| *cause != shell::NOT_POSIX);
            error = cause.map(|cause| Error::new(format!("a shell line was only skimmed for paths, because {cause}")));
            tracer.footprint.own_commands = effects.own_commands;
            (if effects.only_prints { Tool::ShellPrint } else { Tool::Shell }, effects.uses)
        }
        Some(Call::Spawn { .. } | Call::Other) | None => (Tool::Read, Vec::new()),
    };
    tracer.tool = tool;
    uses.into_iter().for_each(|used| tracer.trace(used));
    (tracer.footprint, error)
}

struct Tracer<'a> {
    project: &'a Project,
    tool: Tool,
    met: HashSet<(PathBuf, bool)>,
    footprint: Footprint,
}

impl Tracer<'_> {
    fn trace(&mut self, used: Use) {
        match used {
            Use::Read(path) => self.matches(&path).iter().for_each(|path| self.add(path, false)),
            Use::Named(path) => {
                self.matches(&path).iter().filter(|path| path.exists()).for_each(|path| self.add(path, false))
            }
            Use::Write(path) => {
                self.matches(&path).iter().filter(|path| !path.is_dir()).for_each(|path| self.add(path, true))
            }
            Use::Remove(path) => self.matches(&path).iter().for_each(|path| self.write_tree(path, path)),
            Use::Put { from, to, is_folder } => {
                for from in self.matches(&from) {
                    let name = from.file_name().filter(|_| is_folder || to.is_dir());
                    self.write_tree(&from, &name.map_or_else(|| to.clone(), |name| to.join(name)));
                }
            }
        }
    }

    /// What a shell would make of a word: its matches, or else the word with its braces expanded.
    fn matches(&self, path: &Path) -> Vec<PathBuf> {
        let written = path.to_string_lossy();
        if matches!(self.tool, Tool::Read | Tool::Write) || !wildcard::has_wildcard(&written) {
            return vec![path.to_owned()];
        }
        let expanded = crate::rules::glob::expand(&written).unwrap_or_else(|_| vec![written.into_owned()]);
        let found = |word: String| {
            Some(wildcard::expand(word.as_ref(), false))
                .filter(|found| !found.is_empty())
                .unwrap_or_else(|| vec![word.into()])
        };
        expanded.into_iter().flat_map(found).take(wildcard::MAX_PATHS).collect()
    }

    /// A write at `to` of whatever is at `from`, which may be a folder.
    fn write_tree(&mut self, from: &Path, to: &Path) {
        if !from.is_dir() || from.is_symlink() && !from.as_os_str().as_encoded_bytes().ends_with(b"/") {
            return self.add(to, true);
        }
        let (real, root) = (files::resolve(to), &self.project.root);
        // A copy into a folder leaves the rest of that folder alone.
        self.footprint.changed.extend((from == to).then(|| real.clone()));
        for path in self.project.locate(to) {
            self.footprint.touches.push(Touch {
                path,
                tool: self.tool,
                writes: true,
                is_folder: true,
                exists: to.exists(),
            });
        }
        let from = if from == to && root.starts_with(&real) { root } else { from };
        let real = if from == root { root } else { &real };
        for file in files::below(from, wildcard::MAX_PATHS)
            .iter()
            .filter_map(|file| Some(real.join(file.strip_prefix(from).ok()?)))
        {
            self.footprint.contents.extend(RepoPath::within(root, &file));
            self.footprint.changed.push(file);
        }
    }

    fn add(&mut self, path: &Path, writes: bool) {
        let is_full = self.footprint.touches.len() >= MAX_TOUCHES;
        if is_full && !writes || !self.met.insert((path.to_owned(), writes)) {
            return;
        }
        self.footprint.changed.extend(writes.then(|| files::resolve(path)));
        let about = path.metadata().ok();
        let is_folder = !writes && about.as_ref().is_some_and(std::fs::Metadata::is_dir);
        for path in self.project.locate(path) {
            match is_full {
                true => self.footprint.contents.push(path),
                false => self.footprint.touches.push(Touch {
                    path,
                    tool: self.tool,
                    writes,
                    is_folder,
                    exists: about.is_some(),
                }),
            }
        }
    }
}
