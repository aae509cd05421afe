//! This module makes the scratch checkout in which an example is played.
//!
//! Some checks ask git's own files what is old, staged or unpushed. We write those with gitoxide, because `check` runs
//! hundreds of examples and must work where git is not installed.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::{fs, io};

use gix_index::hash::{Kind, ObjectId};
use gix_object::tree::{Entry, EntryKind};
use gix_object::{Tree, Write};

use super::example::{DEFAULT_BRANCH, File};
use crate::base::temporary::TemporaryFolder;
use crate::base::{Result, User};
use crate::repo::{Project, RepoPath};

/// These settings override the user's own, which would decide where a plain `git push` goes.
const SETTINGS: &str = "[core]\nrepositoryformatversion = 0\nignoreCase = false\n\
    [push]\ndefault = simple\n[remote]\npushDefault = origin\n";

/// This lists the files of one commit, each with its text.
type Texts<'a> = Vec<(&'a str, &'a str)>;

pub struct Checkout {
    pub project: Project,
    /// This user has an empty home and no settings.
    pub user: User,
    /// The checks may store what they like here.
    pub state: PathBuf,
    _folder: TemporaryFolder,
}

impl Checkout {
    pub fn new() -> Result<Self> {
        let folder = TemporaryFolder::new()?;
        let user = User::with(BTreeMap::from([("HOME".to_owned(), folder.path().join("home").into())]));
        let project = Project { root: folder.path().join("project"), start: RepoPath::ROOT };
        Ok(Self { project, user, state: folder.path().join("state"), _folder: folder })
    }

    /// Removes all that the last example left.
    pub fn clear(&self) -> io::Result<()> {
        for folder in [&self.project.root, &self.state].into_iter().filter(|folder| folder.exists()) {
            fs::remove_dir_all(folder)?;
        }
        fs::create_dir_all(self.project.root.join(".git/objects"))?;
        self.put(".git/config", SETTINGS)?;
        self.put(".git/refs/remotes/origin/HEAD", &format!("ref: refs/remotes/origin/{DEFAULT_BRANCH}\n"))
    }

    pub fn switch_to(&self, branch: &str) -> io::Result<()> {
        self.put(".git/HEAD", &format!("ref: refs/heads/{branch}\n"))
    }

    /// Writes the old versions of the files, and commits them. The remote's default branch has that commit too.
    pub fn start_with(&self, files: &[File], branch: &str) -> io::Result<ObjectId> {
        let texts: Texts<'_> = files.iter().filter_map(|it| Some((it.path.as_str(), it.before.as_deref()?))).collect();
        texts.iter().try_for_each(|(path, text)| self.put(path, text))?;
        let commit = self.commit(self.stage_texts(texts)?, None, branch)?;
        self.put(&format!(".git/refs/remotes/origin/{DEFAULT_BRANCH}"), &format!("{commit}\n"))?;
        // Git cannot have both `main` and `main/topic`.
        if branch.split('/').next() != Some(DEFAULT_BRANCH) {
            self.put(&format!(".git/refs/heads/{DEFAULT_BRANCH}"), &format!("{commit}\n"))?;
        }
        Ok(commit)
    }

    /// Gives a file its new version.
    pub fn change(&self, file: &File) -> io::Result<()> {
        match &file.after {
            Some(text) => self.put(file.path.as_str(), text),
            None => fs::remove_file(file.path.under(&self.project.root)),
        }
    }

    /// Puts the new versions of the files in the index, and returns their tree.
    pub fn stage(&self, files: &[File]) -> io::Result<ObjectId> {
        self.stage_texts(files.iter().filter_map(|file| Some((file.path.as_str(), file.after.as_deref()?))).collect())
    }

    pub fn commit(&self, tree: ObjectId, parent: Option<ObjectId>, branch: &str) -> io::Result<ObjectId> {
        const AUTHOR: &str = "Example <example@example.invalid> 0 +0000";
        let parent = parent.map(|parent| format!("parent {parent}\n")).unwrap_or_default();
        let text = format!("tree {tree}\n{parent}author {AUTHOR}\ncommitter {AUTHOR}\n\nExample\n");
        let commit = self.objects().write_buf(gix_object::Kind::Commit, text.as_bytes()).map_err(failure)?;
        self.put(&format!(".git/refs/heads/{branch}"), &format!("{commit}\n"))?;
        Ok(commit)
    }

    fn stage_texts(&self, texts: Texts<'_>) -> io::Result<ObjectId> {
        let mut index = gix_index::State::new(Kind::Sha1);
        let tree = self.write_tree(texts, "", &mut index)?;
        index.sort_entries();
        let file = self.project.root.join(".git/index");
        let mut bytes = Vec::new();
        gix_index::File::from_state(index, &file).write_to(&mut bytes, Default::default()).map_err(failure)?;
        fs::write(file, bytes)?;
        Ok(tree)
    }

    /// Stores the files of one folder, and adds them to the index. `prefix` is the folder's path with its last slash.
    fn write_tree(&self, texts: Texts<'_>, prefix: &str, index: &mut gix_index::State) -> io::Result<ObjectId> {
        let mut entries = Vec::new();
        let mut folders: BTreeMap<&str, Texts<'_>> = BTreeMap::new();
        for (path, text) in texts {
            let name = &path[prefix.len()..];
            if let Some((folder, _)) = name.split_once('/') {
                folders.entry(folder).or_default().push((path, text));
                continue;
            }
            let oid = self.objects().write_buf(gix_object::Kind::Blob, text.as_bytes()).map_err(failure)?;
            let (flags, mode) = (gix_index::entry::Flags::empty(), gix_index::entry::Mode::FILE);
            index.dangerously_push_entry(Default::default(), oid, flags, mode, path.into());
            entries.push(Entry { mode: EntryKind::Blob.into(), filename: name.into(), oid });
        }
        for (name, texts) in folders {
            let oid = self.write_tree(texts, &format!("{prefix}{name}/"), index)?;
            entries.push(Entry { mode: EntryKind::Tree.into(), filename: name.into(), oid });
        }
        entries.sort();
        self.objects().write(&Tree { entries }).map_err(failure)
    }

    fn objects(&self) -> gix_odb::loose::Store {
        gix_odb::loose::Store::at(self.project.root.join(".git/objects"), Kind::Sha1)
    }

    fn put(&self, path: &str, text: &str) -> io::Result<()> {
        let file = self.project.root.join(path);
        fs::create_dir_all(file.parent().unwrap_or(&self.project.root))?;
        fs::write(file, text)
    }
}

pub fn failure(cause: impl ToString) -> io::Error {
    io::Error::other(cause.to_string())
}
