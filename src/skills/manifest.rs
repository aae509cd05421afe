//! The record of the links that we made, which are the only ones that we ever remove.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::json;

use crate::base::{Error, Result, files, stored};
use crate::repo::RepoPath;
use crate::rules::formats;
use crate::stack::settings;

pub const FILE: &str = ".inforce/skills.json";

#[derive(Debug, Default, PartialEq, Eq, Deserialize)]
pub struct Manifest {
    /// From each link to its target, as written in the link.
    pub links: BTreeMap<RepoPath, String>,
}

impl stored::Stored for Manifest {
    const VERSION: u32 = 1;
}

impl Manifest {
    pub fn load(root: &Path) -> Result<Self> {
        stored::load(&settings::project_file(root, FILE)?).map_err(|error| Error { file: Some(FILE.into()), ..error })
    }

    /// The links that are still as we made them. A clone supplies this file, so it can claim
    /// nothing but a link in one of the project's folders of skills.
    pub fn still_there(&self, root: &Path) -> Self {
        let stands = |(link, target): &(&RepoPath, &String)| {
            let file = on_disk(link, root);
            formats::classify(&link.join("SKILL.md")).is_some_and(|(_, format)| format.is_skill())
                && is_writable(&file, root)
                && fs::read_link(&file).is_ok_and(|found| found == Path::new(target))
        };
        Self { links: self.links.iter().filter(stands).map(|(link, target)| (link.clone(), target.clone())).collect() }
    }

    /// Meant to be committed with the links, so it is readable by all, unlike the user's state.
    pub fn save(&self, root: &Path) -> Result<()> {
        let file = settings::project_file(root, FILE)?;
        if self.links.is_empty() {
            return fs::remove_file(&file).map_err(|cause| Error::io("remove the file", &file, &cause));
        }
        files::write_atomically(
            &file,
            format!("{:#}\n", json!({ "version": <Self as stored::Stored>::VERSION, "links": self.links })),
        )
    }
}

/// Where a link itself is: the folder that holds it may be a link too.
pub fn on_disk(link: &RepoPath, root: &Path) -> PathBuf {
    files::resolve(&link.parent().under(root)).join(link.name())
}

/// Whether a resolved path is among the project's own files.
pub fn is_writable(file: &Path, root: &Path) -> bool {
    RepoPath::within(root, file).is_some_and(|path| !path.chain().any(|part| part.name().eq_ignore_ascii_case(".git")))
}
