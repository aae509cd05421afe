//! Finds what an earlier export left in the project, and decides where a new one may write.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::carrier;
use super::saved::{self, Saved};
use crate::base::{Error, Result, files};
use crate::hosts::recipients::{self, Recipient};
use crate::repo::RepoPath;
use crate::rules::copy::{self, Found, Holder, Part, SPARE_FOLDER};
use crate::rules::formats::{self, Layout};

const MAX_FILES: usize = 50_000;

/// This lists the files that hold a block. Each appears under its real name, not that of a link.
pub struct Present {
    pub files: BTreeMap<RepoPath, Holding>,
}

pub struct Holding {
    pub bytes: Vec<u8>,
    pub saved: Saved,
    pub found: Found,
}

impl Present {
    pub fn read(root: &Path) -> Result<Self> {
        let mut found = BTreeMap::new();
        for name in places(root) {
            // We never write through a link that `target` refuses, and a file that is not readable text holds no block.
            let Ok(path) = target(root, &name) else { continue };
            let Ok(Some(bytes)) = saved::bytes_of(&path.under(root)) else { continue };
            let Ok(saved) = Saved::new(&bytes) else { continue };
            let block = copy::find(&saved.text).map_err(|fault| fault.in_file(path.as_str()).to_error())?;
            if let Some(block) = block {
                found.insert(path, Holding { bytes, saved, found: block });
            }
        }
        Ok(Self { files: found })
    }

    /// Returns the hosts that the project exports for.
    pub fn hosts(&self) -> Result<Vec<&'static Recipient>> {
        let mut named = Vec::new();
        for (path, holding) in &self.files {
            for name in &holding.found.marked.hosts {
                let unknown = || {
                    Error::new(format!("the copies are for a host `{name}`, which this version does not know"))
                        .in_file(path.as_str())
                        .at_line(holding.found.lines.start + 1)
                        .help("upgrade inforce; nothing was changed")
                };
                named.push(recipients::named(name).ok_or_else(unknown)?);
            }
        }
        Ok(named)
    }
}

impl Holding {
    /// Returns the file without its block, or `None` if the file should be deleted along with the block.
    pub fn without_block(&self) -> Option<Vec<u8>> {
        let is_empty = self.found.rest(&self.saved.text).trim().is_empty();
        match self.found.marked.holder {
            Holder::Own(_) => None,
            Holder::Created if is_empty => None,
            Holder::Created | Holder::Shared => Some(self.saved.without_block(&self.found)),
        }
    }

    /// Checks whether a file that we own has different frontmatter, or more text, than we wrote.
    pub fn is_edited_outside(&self) -> bool {
        let Holder::Own(digest) = &self.found.marked.holder else { return false };
        *digest != self.outside_digest() && *digest != copy::digest_of_lines(&self.found.rest(&self.saved.text))
    }

    pub fn outside_digest(&self) -> String {
        copy::outside_digest(&self.found.rest(&self.saved.text))
    }

    pub fn parts(&self) -> &[Part] {
        &self.found.marked.parts
    }
}

/// Returns the files that may hold a block. All the root's rule files count, because a block that was written through a
/// link stays in the target after the link is removed. A block in a subfolder belongs to another project, and is left
/// alone.
fn places(root: &Path) -> Vec<RepoPath> {
    let single_files = formats::ALL.iter().filter_map(|format| match format.layout {
        Layout::File(name) => Some(RepoPath::ROOT.join(name)),
        _ => None,
    });
    let folders = carrier::ALL.iter().map(|carrier| carrier.location()).chain([RepoPath::ROOT.join(SPARE_FOLDER)]);
    let inside = folders.filter(|folder| files::resolve(&folder.under(root)).starts_with(root));
    let below = inside.flat_map(|folder| files::below(&folder.under(root), MAX_FILES));
    single_files.chain(below.filter_map(|file| RepoPath::within(root, &file))).collect()
}

/// Returns the folders in which a killed export may have left a temporary file.
pub fn folders(root: &Path) -> BTreeSet<RepoPath> {
    let files = places(root).into_iter().map(|name| files::resolve(&name.under(root)));
    files.filter_map(|file| Some(RepoPath::within(root, &file)?.parent())).collect()
}

/// Returns the file that a write to `name` would change. Fails if that is not one of the project's rule files.
pub fn target(root: &Path, name: &RepoPath) -> Result<RepoPath> {
    let mut real = files::resolve(&name.under(root));
    if let Some(twin) = pointed_at(&real) {
        real = twin;
    }
    let refused = |what: &str| {
        Error::new(format!("a link leads this path {what}, and an export writes only the project's rule files"))
            .in_file(name.as_str())
            .help("replace the link with what it points to; nothing was changed")
    };
    let path = RepoPath::within(root, &real).ok_or_else(|| refused("out of the project"))?;
    let is_markdown = [".md", ".mdc"].iter().any(|ending| path.as_str().ends_with(ending));
    let is_gits = path.chain().any(|part| part.name().eq_ignore_ascii_case(".git"));
    let is_fit = match formats::classify(&path) {
        Some((_, format)) => !format.has_ids,
        None => is_markdown,
    };
    if is_gits || !is_fit {
        return Err(refused(&format!("to {path}")));
    }
    Ok(path)
}

/// Returns the target of a link that git checked out as a plain file, as it does with symlinks off. Writing a block
/// into that file would break the link.
fn pointed_at(file: &Path) -> Option<PathBuf> {
    let held = String::from_utf8(files::read(file, 256).ok()?).ok()?;
    crate::stack::pointed_at(file, &held).map(|target| files::resolve(&target))
}

/// Checks whether a rules folder, or its parent, is a link to `folder`.
pub fn is_link_target(root: &Path, folder: &RepoPath) -> bool {
    let names = carrier::ALL.iter().flat_map(|carrier| [carrier.location(), carrier.location().parent()]);
    let mut links = names.map(|name| name.under(root)).filter(|name| name.is_symlink());
    links.any(|link| files::resolve(&link) == folder.under(root))
}
