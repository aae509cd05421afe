//! Lists the files of a folder of rules, such as `.cursor/rules/`.

use std::collections::HashSet;
use std::ffi::OsString;
use std::fs::{self, FileType};
use std::path::{Path, PathBuf};

use super::reader::{Bounds, Reader};
use crate::rules::formats::{Format, Layout};
use crate::rules::{Code, Fault};

pub struct Tree<'a> {
    /// Every link in this path is resolved.
    pub folder: &'a Path,
    /// This is the folder's display name.
    pub source: &'a str,
    pub format: &'static Format,
    pub bounds: Bounds<'a>,
    /// This is true if the folder was reached through a link. A link may lead anywhere, so each file behind it is
    /// checked against the bounds.
    pub is_linked: bool,
    /// This is true if the rules govern a subfolder. The index handles only globs that start at the root.
    pub is_nested: bool,
}

pub struct File {
    /// The name is relative to the top of the tree.
    pub name: String,
    /// Every link in this path is resolved.
    pub real: PathBuf,
}

struct Branch {
    /// The prefix is relative to the top of the tree. It is either empty or ends in `/`.
    prefix: String,
    real: PathBuf,
    is_linked: bool,
}

impl Tree<'_> {
    /// Returns the files that have one of the format's endings, sorted by name.
    pub fn files(&self, reader: &mut Reader<'_>) -> Vec<File> {
        let Layout::Tree { endings, .. } = self.format.layout else { return Vec::new() };
        let mut found = Vec::new();
        let mut entered = HashSet::new();
        let mut todo = vec![Branch { prefix: String::new(), real: self.folder.to_owned(), is_linked: self.is_linked }];
        while let Some(branch) = todo.pop() {
            if !entered.insert(branch.real.clone()) {
                continue;
            }
            for (on_disk, kind) in self.entries(reader, &branch) {
                let own_name = on_disk.to_string_lossy();
                let mut real = branch.real.join(&on_disk);
                let is_folder = kind.is_dir() || kind.is_symlink() && real.is_dir();
                let is_rule = endings.iter().any(|ending| own_name.ends_with(ending));
                if is_clutter(&own_name) || !is_folder && !is_rule {
                    continue;
                }
                let name = [&branch.prefix, &*own_name].concat();
                let is_linked = branch.is_linked || kind.is_symlink();
                if is_linked {
                    let source = format!("{}/{name}", self.source);
                    let Some(target) = reader.follow(&real, &source, self.bounds) else { continue };
                    real = target;
                }
                if is_folder {
                    todo.push(Branch { prefix: name + "/", real, is_linked });
                } else {
                    found.push(File { name, real });
                }
            }
        }
        found.sort_unstable_by(|a, b| a.name.cmp(&b.name));
        found
    }

    /// Returns the entries of one folder sorted by name, without those that the index lets this call skip.
    fn entries(&self, reader: &mut Reader<'_>, branch: &Branch) -> Vec<(OsString, FileType)> {
        let mut entries: Vec<_> = match fs::read_dir(&branch.real) {
            Ok(entries) => entries.flatten().collect(),
            Err(cause) => {
                let message = format!("this folder of rules cannot be read: {cause}");
                let help = "make it a readable folder, or list it under `ignore`";
                let source = format!("{}/{}", self.source, branch.prefix);
                reader
                    .faults
                    .push(Fault::error(Code::FileUnreadable, message, help).in_file(source.trim_end_matches('/')));
                return Vec::new();
            }
        };
        if let Some(focus) = reader.focus
            && !branch.is_linked
            && !self.is_nested
        {
            let skipped = focus.narrow(&mut entries, &branch.real, self.format, reader.user);
            if self.format.has_ids {
                let stems = skipped.iter().filter_map(|name| name.strip_suffix(".md"));
                reader.skipped.extend(stems.map(|stem| [&branch.prefix, stem].concat()));
            }
        }
        let mut named: Vec<_> =
            entries.iter().filter_map(|entry| Some((entry.file_name(), entry.file_type().ok()?))).collect();
        named.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        named
    }
}

/// Checks for the files that editors, macOS and package managers leave beside the real ones.
fn is_clutter(name: &str) -> bool {
    name.starts_with("._") || name.starts_with(".#") || matches!(name, ".git" | "node_modules")
}
