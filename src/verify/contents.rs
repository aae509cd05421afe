//! Reads the versions of the files to check, and tells text from binary as git does.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use super::diff::{ChangedFile, Diff};
use super::tree::Tree;
use crate::base::temporary::TemporaryFolder;
use crate::base::{Result, files};
use crate::checks::{Engine, Text};
use crate::effects::snapshot::MAX_FILE;
use crate::repo::git::Git;
use crate::repo::{Blobs, Copies, RepoPath, Version, is_checkout};

pub const ATTRIBUTES: &str = ".gitattributes";

/// Git's `diff` attribute can declare a file to be text or binary, whatever it contains.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Declared {
    Text,
    Binary,
    /// The file is declared binary, but a forced rule checks it. A repository must not hide text from such a rule, so
    /// the declaration counts only for a file that is too large to check.
    DoubtedBinary,
}

/// This holds a changed file before and after the change. A side that is absent, binary or a link is empty.
pub struct Sides {
    pub before: Text,
    pub after: Text,
    /// This is true if the file had text before the change and is binary after it.
    pub has_turned_binary: bool,
    /// After the change, the path holds something that has no lines: a binary file, a link or a submodule.
    pub is_opaque: bool,
}

pub struct Contents<'a> {
    root: &'a Path,
    blobs: Blobs<'a>,
    declared: HashMap<RepoPath, Declared>,
}

impl<'a> Contents<'a> {
    /// Prepares to read these files of a diff. The attributes come from the base, so a change cannot declare its own
    /// files binary.
    pub fn of_diff(engine: &Engine<'a>, diff: &Diff, files: &[&ChangedFile]) -> Result<Self> {
        let root = engine.root;
        let paths: Vec<&RepoPath> = files.iter().map(|file| &file.path).collect();
        let contents = Self {
            root,
            blobs: Blobs::new(Git::new(root)),
            declared: with_doubts(declared_in(root, &Tree::new(root, &diff.base_files), &paths)?, engine),
        };
        let may_be_text = files.iter().filter(|file| contents.declared.get(&file.path) != Some(&Declared::Binary));
        let versions = may_be_text.flat_map(|file| [&file.old, &file.new].into_iter().chain(&file.merged));
        contents.blobs.prefetch(versions.filter_map(Version::blob));
        Ok(contents)
    }

    /// Prepares to read these files of the working tree. Without a working git there are no attributes, so more files
    /// are checked.
    pub fn of_working_tree(engine: &Engine<'a>, paths: &[&RepoPath]) -> Self {
        let root = engine.root;
        let asks_git = is_checkout(root) && !paths.is_empty();
        let declared = if asks_git { declared(Git::new(root), paths).unwrap_or_default() } else { HashMap::new() };
        Self { root, blobs: Blobs::new(Git::new(root)), declared: with_doubts(declared, engine) }
    }

    pub fn sides(&self, file: &ChangedFile) -> Result<Sides> {
        let after = self.content(&file.path, &file.new)?;
        // If the old version was too large to read, every line counts as new.
        let before = match self.content(&file.path, &file.old)? {
            Some(Text::Known(text)) => text,
            Some(Text::Unknown) | None => String::new(),
        };
        let has_turned_binary = !before.is_empty() && after.is_none();
        let is_opaque = match &file.new {
            _ if after.is_none() => true,
            Version::Link(_) | Version::Submodule(_) => true,
            Version::OnDisk => file.path.under(self.root).is_symlink(),
            Version::Absent | Version::Blob(_) => false,
        };
        Ok(Sides { before: Text::Known(before), after: lines_of(after), has_turned_binary, is_opaque })
    }

    pub fn text(&self, path: &RepoPath, version: &Version) -> Result<Text> {
        Ok(lines_of(self.content(path, version)?))
    }

    /// Returns `None` for a binary file.
    fn content(&self, path: &RepoPath, version: &Version) -> Result<Option<Text>> {
        let declared = self.declared.get(path).copied();
        let bytes = match version {
            _ if declared == Some(Declared::Binary) => return Ok(None),
            Version::Absent | Version::Link(_) | Version::Submodule(_) => Vec::new(),
            Version::Blob(id) => self.blobs.read(id, MAX_FILE).map_err(|error| error.in_file(path.as_str()))?,
            Version::OnDisk => match read_from_disk(self.root, path) {
                Some(bytes) => bytes,
                None => return Ok(Some(Text::Unknown)),
            },
        };
        Ok(match Text::unless_binary(bytes, declared == Some(Declared::Text)) {
            Some(Text::Unknown) if declared == Some(Declared::DoubtedBinary) => None,
            content => content,
        })
    }
}

fn with_doubts(mut declared: HashMap<RepoPath, Declared>, engine: &Engine<'_>) -> HashMap<RepoPath, Declared> {
    for (path, kind) in &mut declared {
        if *kind == Declared::Binary && engine.is_under_forced_check(path) {
            *kind = Declared::DoubtedBinary;
        }
    }
    declared
}

fn lines_of(content: Option<Text>) -> Text {
    content.unwrap_or(Text::Known(String::new()))
}

/// Returns the base's text files that a change declares binary, among those that `is_checked` accepts.
pub fn newly_declared_binary(
    root: &Path,
    diff: &Diff,
    is_checked: impl Fn(&RepoPath) -> bool,
) -> Result<Vec<RepoPath>> {
    let mut files = BTreeMap::new();
    for attributes in diff.files.iter().filter(|file| file.path.name() == ATTRIBUTES) {
        files
            .extend(diff.base_files.below(&attributes.path.parent())?.into_iter().filter(|(path, _)| is_checked(path)));
    }
    if files.is_empty() {
        return Ok(Vec::new());
    }
    let paths: Vec<&RepoPath> = files.keys().collect();
    let before = declared_in(root, &Tree::before(root, diff), &paths)?;
    let after = declared_in(root, &Tree::after(root, diff), &paths)?;
    files.retain(|path, _| after.get(path) == Some(&Declared::Binary) && before.get(path) != Some(&Declared::Binary));

    let contents = Contents { root, blobs: Blobs::new(Git::new(root)), declared: before };
    contents.blobs.prefetch(files.values().filter_map(Version::blob));
    let mut were_text = Vec::new();
    for (path, version) in files {
        if matches!(contents.content(&path, &version)?, Some(Text::Known(text)) if !text.is_empty()) {
            were_text.push(path);
        }
    }
    Ok(were_text)
}

/// Reads a file's bytes, up to just past the limit. The result is empty if the path is absent or not a regular file,
/// and `None` if it cannot be read.
fn read_from_disk(root: &Path, path: &RepoPath) -> Option<Vec<u8>> {
    use std::io::Read;

    let file = path.under(root);
    match file.symlink_metadata() {
        Ok(about) if about.is_file() => {
            let mut bytes = Vec::with_capacity(about.len().min(MAX_FILE) as usize + 1);
            files::unblocking().read(true).open(file).ok()?.take(MAX_FILE + 1).read_to_end(&mut bytes).ok()?;
            Some(bytes)
        }
        Ok(_) => Some(Vec::new()),
        // A name that is not UTF-8 lost a byte when it was decoded, so we cannot find the file by it.
        Err(_) if path.as_str().contains(char::REPLACEMENT_CHARACTER) => None,
        Err(cause) if files::is_absent(&cause) => Some(Vec::new()),
        Err(_) => None,
    }
}

/// Looks up the `diff` attribute of each path in a tree. Git can read attributes from a commit only since 2.40, so we
/// give it a folder that holds just the attribute files.
fn declared_in(root: &Path, tree: &Tree<'_>, paths: &[&RepoPath]) -> Result<HashMap<RepoPath, Declared>> {
    let mut copies = Copies::default();
    for path in paths {
        for folder in path.parent().chain() {
            let entry = tree.get(&folder.join(ATTRIBUTES))?;
            if matches!(entry.version, Version::Blob(_) | Version::OnDisk) && !copies.files.contains_key(&entry.path) {
                copies.files.insert(entry.path.clone(), tree.read(&entry)?);
            }
        }
    }
    if copies.files.is_empty() {
        return Ok(HashMap::new());
    }
    let folder = TemporaryFolder::new()?;
    copies.write_to(folder.path())?;
    // Without an index of its own, git would fall back on the attributes that the change has staged.
    let no_index = folder.path().join(".git-index");
    declared(Git::new(root).with("GIT_WORK_TREE", folder.path()).with("GIT_INDEX_FILE", no_index), paths)
}

/// Asks git for the `diff` attribute of each path. Git prints the path, the attribute's name and its value, each
/// terminated by NUL.
fn declared(git: Git<'_>, paths: &[&RepoPath]) -> Result<HashMap<RepoPath, Declared>> {
    let input: String = paths.iter().flat_map(|path| [path.as_str(), "\0"]).collect();
    // The user's and the machine's own attributes do not count, since everyone must get the same answer.
    let arguments = ["-c", "core.attributesFile=", "check-attr", "-z", "--stdin", "diff"];
    let answer = git.with("GIT_ATTR_NOSYSTEM", "1").feed(&arguments, &input)?;
    let fields: Vec<&str> = answer.split_terminator('\0').collect();
    let mut declared = HashMap::new();
    for [path, _, value] in fields.as_chunks().0 {
        let kind = match *value {
            "set" => Declared::Text,
            // For a Git LFS file, the commit holds only a pointer.
            "unset" | "lfs" => Declared::Binary,
            _ => continue,
        };
        declared.insert(RepoPath::ROOT.join(path), kind);
    }
    Ok(declared)
}
