//! The manifest records the links that we made. We never remove any other link.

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
    /// This maps each link to its target, as written in the link.
    pub links: BTreeMap<RepoPath, String>,
}

impl stored::Stored for Manifest {
    const VERSION: u32 = 1;
}

impl Manifest {
    pub fn load(root: &Path) -> Result<Self> {
        stored::load(&settings::project_file(root, FILE)?).map_err(|error| Error { file: Some(FILE.into()), ..error })
    }

    /// Returns the links that are still as we made them. The manifest comes with a clone and is not trusted, so it can
    /// only claim links in the project's skill folders.
    pub fn still_there(&self, root: &Path) -> Self {
        let stands = |(link, target): &(&RepoPath, &String)| {
            let file = on_disk(link, root);
            formats::classify(&link.join("SKILL.md")).is_some_and(|(_, format)| format.is_skill())
                && is_writable(&file, root)
                && fs::read_link(&file).is_ok_and(|found| found == Path::new(target))
        };
        Self { links: self.links.iter().filter(stands).map(|(link, target)| (link.clone(), target.clone())).collect() }
    }

    /// Saves the manifest. It is meant to be committed with the links, so it is readable by everyone, unlike the user's
    /// state.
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

/// Returns the real location of the link itself. Its parent folder is resolved, because that may be a link too.
pub fn on_disk(link: &RepoPath, root: &Path) -> PathBuf {
    files::resolve(&link.parent().under(root)).join(link.name())
}

/// Checks whether a resolved path is inside the project and outside `.git`.
pub fn is_writable(file: &Path, root: &Path) -> bool {
    RepoPath::within(root, file).is_some_and(|path| !path.chain().any(|part| part.name().eq_ignore_ascii_case(".git")))
}
