//! Follows a line's `git add`, `git rm` and the like, to tell which of a rule's files a commit would include.

use std::collections::BTreeSet;

use super::files::{Files, Uncommitted};
use crate::base::files;
use crate::effects::arguments::Arguments;
use crate::effects::commands::{UNKNOWN, commit};
use crate::effects::{Command, Reach};
use crate::repo::{RepoPath, Selection};
use crate::rules::glob;

/// This lists the files of a rule that a command involves.
#[derive(Debug, Clone, Default)]
pub struct Due {
    /// The command certainly involves these files.
    pub files: BTreeSet<RepoPath>,
    /// The command may involve other files too. When in doubt, a run is due.
    pub is_in_doubt: bool,
}

impl Due {
    pub const IN_DOUBT: Self = Self { files: BTreeSet::new(), is_in_doubt: true };

    pub fn add(&mut self, other: Self) {
        self.files.extend(other.files);
        self.is_in_doubt |= other.is_in_doubt;
    }

    /// Returns `None` if nothing is due. The list is empty if we are only in doubt.
    pub fn changed_files(self) -> Option<Vec<RepoPath>> {
        if self.files.is_empty() && !self.is_in_doubt { None } else { Some(self.files.into_iter().collect()) }
    }
}

/// This tracks the state of the rule's files at one point in a shell line.
pub struct Staging<'a> {
    files: &'a Files<'a>,
    pub now: Uncommitted,
    /// A script has run, so any file may differ on the disk.
    pub has_unknown_changes: bool,
    /// Any file may differ in the index.
    has_unknown_staged: bool,
    /// A script has run, and no `git add` has said since what the commit is to hold.
    script_may_have_staged: bool,
}

impl<'a> Staging<'a> {
    pub fn new(files: &'a Files<'a>, now: Uncommitted) -> Self {
        Self { files, now, has_unknown_changes: false, has_unknown_staged: false, script_may_have_staged: false }
    }

    /// Records a write to a file or a folder.
    pub fn write(&mut self, path: &RepoPath) {
        for file in self.files.at(path) {
            if !self.files.ids.contains_key(&file) {
                self.now.untracked.insert(file.clone());
            }
            self.now.changed.insert(file);
        }
    }

    /// Records a command that may change any file.
    pub fn write_anything(&mut self, command: &Command) {
        self.has_unknown_changes = true;
        self.script_may_have_staged |= command.reach == Reach::Writes;
    }

    /// Records what a git command does to the index.
    pub fn follow(&mut self, command: &Command, subcommand: &str, words: &[String]) {
        let arguments = Arguments::new(words, "-s --source --pathspec-from-file");
        let pathspec = Pathspec::new(command, &arguments, self.files);
        let names_a_commit = |word: &&str| *word != "HEAD" && !pathspec.is_on_disk(word);
        match subcommand {
            _ if arguments.has("--dry-run") => {}
            "add" if arguments.has("-n") => {}
            "add" => self.add(&pathspec, arguments.has("-u --update -p --patch")),
            "rm" | "mv" => {
                let named = self.files.ids.keys().chain(&self.now.changed).filter(|path| pathspec.matches(path));
                self.now.staged.extend(named.cloned().collect::<Vec<_>>());
            }
            "restore" if arguments.has("-S --staged") && !arguments.has("-s --source") => self.unstage(&pathspec),
            "reset" if !arguments.operands.iter().any(names_a_commit) => self.unstage(&pathspec.without("HEAD")),
            "restore" if !arguments.has("-S --staged -s --source -p --patch") => self.discard(&pathspec),
            "restore" if !arguments.has("-S --staged") => {}
            "checkout" if command.reach != Reach::WritesNamed => {}
            "checkout"
                if !arguments.has("-p --patch --ours --theirs") && !arguments.operands.iter().any(names_a_commit) =>
            {
                self.discard(&pathspec.without("HEAD"));
            }
            "checkout" | "restore" => self.has_unknown_staged |= pathspec.may_reach_the_rule(),
            "stash" if !matches!(arguments.operands.first(), Some(&("pop" | "apply"))) => {}
            "reset" | "merge" | "cherry-pick" | "revert" | "stash" | "apply" | "am" | "update-index" => {
                self.has_unknown_staged = true;
            }
            _ => {}
        }
    }

    fn add(&mut self, pathspec: &Pathspec<'_>, only_tracked: bool) {
        let added = self.changed(pathspec, only_tracked);
        self.now.staged.extend(added);
        self.has_unknown_staged |= self.has_unknown_changes && pathspec.may_reach_the_rule();
        self.script_may_have_staged = false;
    }

    fn unstage(&mut self, pathspec: &Pathspec<'_>) {
        self.now.staged.retain(|path| !pathspec.matches(path));
    }

    /// Records that tracked files go back to their staged versions.
    fn discard(&mut self, pathspec: &Pathspec<'_>) {
        if pathspec.words.iter().all(|word| pathspec.path(word).is_some()) {
            let Uncommitted { changed, staged, untracked } = &mut self.now;
            changed.retain(|path| !pathspec.matches(path) || staged.contains(path) || untracked.contains(path));
        }
    }

    fn changed(&self, pathspec: &Pathspec<'_>, only_tracked: bool) -> BTreeSet<RepoPath> {
        let is_tracked = |path: &RepoPath| !self.now.untracked.contains(path) || self.now.staged.contains(path);
        let is_taken = |path: &&RepoPath| pathspec.matches(path) && (!only_tracked || is_tracked(path));
        self.now.changed.iter().filter(is_taken).cloned().collect()
    }

    /// Records a `git commit`, and returns the rule's files that it includes.
    pub fn commit(&mut self, command: &Command, words: &[String]) -> Due {
        let arguments = Arguments::new(words, commit::OPTIONS_WITH_VALUES);
        if arguments.has("--dry-run --help -h") {
            return Due::default();
        }
        let pathspec = Pathspec::new(command, &arguments, self.files);
        let has_paths = !arguments.operands.is_empty() || arguments.has("--pathspec-from-file");
        let mut due = Due::default();
        if has_paths || arguments.has("-a --all -p --patch --interactive") {
            due.files = self.changed(&pathspec, true);
            due.is_in_doubt = self.has_unknown_changes && pathspec.may_reach_the_rule();
        }
        // With paths, git leaves the rest of the index out.
        if (!has_paths && !arguments.has("-o --only")) || arguments.has("-i --include") {
            due.files.append(&mut self.now.staged);
            due.is_in_doubt |= self.has_unknown_staged || self.script_may_have_staged;
        }
        due
    }
}

/// Checks whether a `git commit` with these arguments takes the index as it is.
pub fn commits_the_index(words: &[String]) -> bool {
    let arguments = Arguments::new(words, commit::OPTIONS_WITH_VALUES);
    arguments.operands.is_empty() && !arguments.has("-a --all -p --patch --interactive --pathspec-from-file")
}

/// A pathspec holds the paths that a git command is given. An empty one matches every file.
struct Pathspec<'a> {
    command: &'a Command,
    files: &'a Files<'a>,
    words: Vec<&'a str>,
}

impl<'a> Pathspec<'a> {
    fn new(command: &'a Command, arguments: &Arguments<'a>, files: &'a Files<'a>) -> Self {
        let words = if arguments.has("--pathspec-from-file") { Vec::new() } else { arguments.operands.clone() };
        Self { command, files, words }
    }

    fn without(mut self, word: &str) -> Self {
        self.words.retain(|kept| *kept != word);
        self
    }

    fn is_on_disk(&self, word: &str) -> bool {
        self.path(word).is_some_and(|path| path.under(self.files.root).exists())
    }

    /// Returns `None` for a word that we cannot follow, which may then name any file.
    fn path(&self, word: &str) -> Option<RepoPath> {
        if let Some(from_the_root) = word.strip_prefix(":/").or_else(|| word.strip_prefix(":(top)")) {
            return RepoPath::new(from_the_root);
        }
        if word.contains(UNKNOWN) || word.starts_with(':') {
            return None;
        }
        let folder = files::resolve(self.command.folder.as_ref()?);
        RepoPath::within(self.files.root, &files::tidy(&folder.join(word)))
    }

    /// Returns the words that name paths, and those that leave paths out.
    fn sorted(&self) -> (Vec<&'a str>, Vec<&'a str>) {
        let excluded = |word: &'a str| [":!", ":^", ":(exclude)"].iter().find_map(|mark| word.strip_prefix(mark));
        let included = self.words.iter().copied().filter(|word| excluded(word).is_none()).collect();
        (included, self.words.iter().copied().filter_map(excluded).collect())
    }

    fn matches(&self, file: &RepoPath) -> bool {
        let names_it = |word: &&str| self.path(word).map(|path| is_named_by(file, &path));
        let (included, excluded) = self.sorted();
        let is_included = included.is_empty() || included.iter().any(|word| names_it(word).unwrap_or(true));
        is_included && !excluded.iter().any(|word| names_it(word).unwrap_or(false))
    }

    /// Returns whether the pathspec could match a file under the rule's paths that a script has yet to write.
    fn may_reach_the_rule(&self) -> bool {
        let scope = self.files.scope;
        let may_reach = |word: &&str| {
            let Some(path) = self.path(word) else { return true };
            let on_disk = path.under(self.files.root);
            let may_be_a_folder = on_disk.is_dir() || (!on_disk.exists() && !path.name().contains('.'));
            if word.contains('*') {
                return self.files.ids.keys().any(|file| is_named_by(file, &path));
            }
            scope.wants(&path) || (may_be_a_folder && scope.enters(&path))
        };
        let (included, _) = self.sorted();
        included.is_empty() || included.iter().any(may_reach)
    }
}

/// In a pathspec, `*` matches slashes too.
fn is_named_by(file: &RepoPath, path: &RepoPath) -> bool {
    let flat = |path: &RepoPath| path.as_str().replace('/', "\u{1}");
    file.is_in(path) || file.chain().skip(1).any(|above| glob::matches_name(&flat(path), &flat(&above), false))
}
