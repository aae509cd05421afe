//! Lists the files of a folder of rules, such as `.cursor/rules/`.

use std::collections::HashSet;
use std::ffi::OsString;
use std::fs::{self, FileType};
use std::path::{Path, PathBuf};

use super::reader::{Bounds, Reader};
use crate::rules::formats::{Format, Layout};
use crate::rules::{Code, Fault};

pub struct Tree<'a> {
    /// With every link resolved.
    pub folder: &'a Path,
    /// The folder as people know it.
    pub source: &'a str,
    pub format: &'static Format,
    pub bounds: Bounds<'a>,
    /// A link may lead to any folder, so each file behind one is held to the bounds as a link would be.
    pub is_linked: bool,
    /// Its rules govern a subfolder. The index knows globs only from the root.
    pub is_nested: bool,
}

pub struct File {
    /// From the top of the tree.
    pub name: String,
    /// With every link resolved.
    pub real: PathBuf,
}

struct Branch {
    /// From the top of the tree: empty, or ending in `/`.
    prefix: String,
    real: PathBuf,
    is_linked: bool,
}

impl Tree<'_> {
    /// The files with one of the format's endings, by name.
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

    /// The entries of one folder by name, less those that the index lets this call skip.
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

/// What editors, macOS and package managers leave beside the real files.
fn is_clutter(name: &str) -> bool {
    name.starts_with("._") || name.starts_with(".#") || matches!(name, ".git" | "node_modules")
}
