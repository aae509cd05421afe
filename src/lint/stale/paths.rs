//! Finds files and folders that a rule names but that no longer exist.
//!
//! If git has the project's full history, a path counts only if git saw it removed. Otherwise, it must be a missing
//! file in an existing folder, in a sentence that assumes that the file exists.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::Path;

use super::citations::{Citation, CitationKind, Cited};
use super::history::{Change, History};
use super::sentence::Sentence;
use crate::lint::subject::Subject;
use crate::repo::{Index, RepoPath};
use crate::rules::{Code, Fault, Rule};
use crate::stack::exclude::Exclusions;

const MAX_PATH: usize = 300;
/// Tools generate these folders, so a fresh clone has none of them.
const OUTPUT: &str = "node_modules vendor .git dist build target out output coverage tmp temp logs .cache .next .venv \
    generated __pycache__";
/// A name with one of these words is made up.
const PLACEHOLDERS: &str = "foo bar baz qux xxx xyz my your some example sample name placeholder nnn nnnn yyyy path x";
/// Files of data and settings are often made by a run, or by each person.
const LOCAL_ENDINGS: [&str; 9] = ["log", "csv", "db", "sqlite", "pid", "local", "env", "pem", "key"];

/// A suspect is a cited path that exists nowhere in the project.
struct Suspect<'a, 'r> {
    cited: &'a Cited<'r>,
    citation: &'a Citation<'a>,
    written: &'a str,
    sentence: Sentence,
    /// The text could mean any of these paths. Those nearest the rule come first.
    meanings: Vec<RepoPath>,
}

pub fn find(subject: &Subject<'_>, rules: &[Cited<'_>]) -> Vec<Fault> {
    let mut named = Vec::new();
    let may_name_a_path = |cited: &&Cited<'_>| memchr::memchr3(b'/', b'`', b']', cited.rule.text.as_bytes()).is_some();
    for cited in rules.iter().filter(may_name_a_path) {
        for citation in cited.citations() {
            named.extend(paths_in(citation).into_iter().map(|written| (cited, citation, written)));
        }
    }
    if named.is_empty() {
        return Vec::new();
    }
    let tree = Tree::new(subject);
    let suspects: Vec<Suspect<'_, '_>> =
        named.into_iter().filter_map(|(cited, citation, written)| tree.suspect(cited, citation, written)).collect();
    if suspects.is_empty() {
        return Vec::new();
    }

    let meanings: BTreeSet<RepoPath> = suspects.iter().flat_map(|suspect| suspect.meanings.clone()).collect();
    let mut history = History::of(&subject.stack.project.root, &meanings);
    // If one sentence says that a file is yet to be created, other mentions of the file are excused too.
    let may_not_exist = |suspect: &&Suspect<'_, '_>| suspect.sentence.may_not_exist_yet();
    let to_be_made: HashSet<&str> = suspects.iter().filter(may_not_exist).map(|suspect| suspect.written).collect();
    let mut told = HashSet::new();
    let mut faults = Vec::new();
    for suspect in &suspects {
        let fault = match gone(suspect, &tree, &mut history) {
            None if !history.is_whole && !to_be_made.contains(suspect.written) => missing(suspect, &tree),
            fault => fault,
        };
        faults.extend(fault.map(|fault| suspect.cited.at(suspect.written, fault)));
    }
    faults.retain(|fault| told.insert((fault.file.clone(), fault.line, fault.message.clone())));
    faults
}

/// Returns the words of a citation that look like paths.
fn paths_in<'a>(citation: &Citation<'a>) -> Vec<&'a str> {
    if citation.kind == CitationKind::Link {
        // Cursor writes `mdc:src/a.ts`.
        let target = citation.text.strip_prefix("mdc:").unwrap_or(citation.text);
        return Vec::from_iter(as_path(target.split('#').next().unwrap_or_default()));
    }
    let is_alone = citation.kind == CitationKind::Code && !citation.text.contains(' ');
    let words = citation.text.split_whitespace().map(|word| {
        let word = word.trim_start_matches(['(', '"', '\'']);
        let word = word.trim_end_matches(['.', ',', ';', ':', ')', '"', '\'', '!', '?']);
        // This strips the suffix from `a.ts:12`, `a.py::test` and `a.md#top`.
        word.split_once([':', '#']).filter(|(file, _)| has_ending(file)).map_or(word, |(file, _)| file)
    });
    let is_meant = |word: &&str| match citation.kind {
        // A slash is not enough in prose, where it also occurs in "and/or".
        CitationKind::Prose => word.contains('/') && (has_ending(word) || word.ends_with('/')),
        _ => word.contains('/') || is_alone && has_ending(word),
    };
    words.filter(is_meant).filter_map(as_path).collect()
}

/// Returns `None` for a URL, a pattern, a package, an option, or a word that contains a variable.
fn as_path(word: &str) -> Option<&str> {
    let is_plain = word.chars().all(|c| c.is_alphanumeric() || "/._-".contains(c));
    let is_odd = word.starts_with('-') || word.contains("//") || word.contains("...");
    if is_plain && !is_odd && word.len() <= MAX_PATH && word.contains(char::is_alphabetic) { Some(word) } else { None }
}

fn ending(path: &str) -> Option<&str> {
    let (stem, ending) = path.rsplit('/').next()?.rsplit_once('.')?;
    let is_ending = ending.len() <= 8 && ending.starts_with(|c: char| c.is_ascii_lowercase());
    if is_ending && !stem.is_empty() { Some(ending) } else { None }
}

fn has_ending(path: &str) -> bool {
    ending(path).is_some()
}

/// This indexes the project's files, so that we can look up a path that may be relative to any folder.
struct Tree<'a> {
    root: &'a Path,
    exclusions: &'a Exclusions<'a>,
    index: Option<Index>,
    /// This holds every suffix of every file and folder path, such as `c`, `b/c` and `a/b/c`.
    tails: HashSet<&'a str>,
    folders: HashSet<&'a str>,
    /// The value is `None` if several files have the name.
    by_name: HashMap<&'a str, Option<&'a RepoPath>>,
    endings: HashSet<&'a str>,
}

impl<'a> Tree<'a> {
    fn new(subject: &'a Subject<'_>) -> Self {
        let mut tree = Self {
            root: &subject.stack.project.root,
            exclusions: &subject.exclusions,
            index: subject.stack.project.git_folders().and_then(|git| Index::open(&git)),
            tails: HashSet::new(),
            folders: HashSet::from([""]),
            by_name: HashMap::new(),
            endings: HashSet::new(),
        };
        for file in subject.files() {
            tree.by_name.entry(file.name()).and_modify(|only| *only = None).or_insert(Some(file));
            tree.endings.extend(ending(file.name()));
            let mut path = file.as_str();
            loop {
                tree.tails.insert(path);
                tree.tails.extend(path.match_indices('/').map(|(at, _)| &path[at + 1..]));
                match path.rsplit_once('/') {
                    Some((folder, _)) if tree.folders.insert(folder) => path = folder,
                    _ => break,
                }
            }
        }
        tree
    }

    /// Checks whether a path exists. A file that a sparse checkout leaves out counts, because git still has it.
    fn has(&self, path: &RepoPath) -> bool {
        path.under(self.root).symlink_metadata().is_ok()
            || self.index.as_ref().and_then(|index| index.entry(path)).is_some_and(|entry| entry.is_skipped())
    }

    fn suspect<'s, 'r>(
        &self,
        cited: &'s Cited<'r>,
        citation: &'s Citation<'s>,
        written: &'s str,
    ) -> Option<Suspect<'s, 'r>> {
        // Only in a link does `/a` start at the project's root.
        if written.starts_with('/') && citation.kind != CitationKind::Link {
            return None;
        }
        let relative = written.trim_matches('/');
        // A path may be written from a package's folder that the sentence names.
        if self.tails.contains(relative.trim_start_matches("../").trim_start_matches("./")) {
            return None;
        }
        let meanings = meanings(cited.rule, relative);
        let is_output = |path: &RepoPath| {
            let is_named_so = relative.split('/').any(|name| OUTPUT.split(' ').any(|output| output == name));
            is_named_so || self.exclusions.git_ignores(path, !has_ending(written))
        };
        if meanings.is_empty() || meanings.iter().any(|path| self.has(path) || is_output(path)) {
            return None;
        }
        let sentence = cited.sentence(citation, written);
        if sentence.is_example() || sentence.knows_it_is_absent() {
            return None;
        }
        Some(Suspect { cited, citation, written, sentence, meanings })
    }
}

/// Returns the paths that `relative` could mean. It may be relative to the rule's own folder, to the folder that the
/// rule governs, or to a parent of that.
fn meanings(rule: &Rule, relative: &str) -> Vec<RepoPath> {
    let mut bases: Vec<RepoPath> = rule.origin.folder.chain().collect();
    bases.extend(rule.origin.path.as_ref().map(RepoPath::parent));
    bases.dedup();
    bases.iter().rev().filter_map(|base| RepoPath::new(base.join(relative).as_str())).collect()
}

/// Reports a path that git saw removed or moved.
fn gone(suspect: &Suspect<'_, '_>, tree: &Tree<'_>, history: &mut History<'_>) -> Option<Fault> {
    let (path, change) = suspect.meanings.iter().find_map(|path| Some((path, history.removal(path)?.clone())))?;
    let written = suspect.written;
    if let Some(now) = history.moved_to(path, |path| tree.has(path)) {
        return Some(Fault::warning(Code::PathStale, format!("`{written}` has moved to {now}"), "write the new path"));
    }
    // A sentence such as "Never add a `.eslintrc.js`" explains why the file was removed, so it is not stale.
    if suspect.sentence.is_refused() && suspect.sentence.may_not_exist_yet() {
        return None;
    }
    let message = match change {
        Change::Staged => format!("`{written}` is gone: the staged change removes it"),
        Change::Commit(commit) => format!("`{written}` is gone: commit {commit} removed it"),
    };
    Some(Fault::warning(Code::PathStale, message, "name what took its place, or remove the text about it"))
}

/// Reports a file that is missing from its folder when git cannot say whether it ever existed.
fn missing(suspect: &Suspect<'_, '_>, tree: &Tree<'_>) -> Option<Fault> {
    let Suspect { citation, written, meanings, .. } = suspect;
    let ending = ending(written)?;
    let is_link = citation.kind == CitationKind::Link;
    // A bare name could be in any folder, and `./a.js` is how code imports its neighbour.
    let names_a_folder = written.trim_start_matches(['.', '/']).contains('/');
    if !(is_link || names_a_folder) || citation.kind == CitationKind::Fenced && !is_run(citation.text, written) {
        return None;
    }
    let path = meanings.iter().find(|path| tree.folders.contains(path.parent().as_str()))?;
    // `src/api.get` names a function.
    let is_a_kind_of_file = tree.endings.contains(ending) && !LOCAL_ENDINGS.contains(&ending);
    // Tools keep their state, and each person's settings, in hidden folders.
    let is_a_tools = !is_link && path.as_str().starts_with('.') && !path.as_str().starts_with(".github/workflows/");
    if !is_a_kind_of_file || is_a_tools || is_placeholder(path.name()) {
        return None;
    }
    let help = match tree.by_name.get(path.name()) {
        Some(Some(namesake)) => format!("correct the path; the only file of that name is {namesake}"),
        _ => "correct the path, or remove the text about it".to_owned(),
    };
    Some(Fault::warning(Code::PathStale, format!("there is no file `{written}`"), help))
}

/// Checks whether a command line runs the file. A command's other arguments are mostly examples.
fn is_run(line: &str, written: &str) -> bool {
    let mut words = line.split_whitespace().skip_while(|word| *word == "$");
    match words.next() {
        Some("bash" | "sh" | "node" | "python" | "python3" | "tsx" | "bun" | "ruby") => words.next() == Some(written),
        first => first == Some(written) && written.starts_with("./"),
    }
}

fn is_placeholder(name: &str) -> bool {
    // We split the name into words, whether it is `myFile.ts` or `my-file.ts`.
    let mut spaced = String::new();
    for c in name.chars() {
        if c.is_uppercase() && spaced.ends_with(char::is_lowercase) {
            spaced.push(' ');
        }
        spaced.push(c);
    }
    let spaced = spaced.to_lowercase();
    let mut words = spaced.split(|c: char| !c.is_alphanumeric());
    words.any(|word| word == "local" || PLACEHOLDERS.split(' ').any(|placeholder| placeholder == word))
}
