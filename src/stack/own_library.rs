//! Reads the rules of a project that is itself a library. They are meant for other projects, but their authors list,
//! test and lint them here.

use std::collections::{BTreeSet, HashSet};
use std::path::Path;

use super::exclude::Exclusions;
use super::reader::{Bounds, Reader};
use super::request::Request;
use super::settings::Settings;
use super::tree::Tree;
use super::{exceptions, library, precedence, rule_file};
use crate::base::{Error, User, files, text};
use crate::repo::RepoPath;
use crate::rules::formats::own;
use crate::rules::{Fault, Layer, Origin, Rule, Status, frontmatter};

/// These keys of ours are also common in ordinary pages and in other tools' rules.
const COMMON_KEYS: [&str; 2] = ["description", "status"];

/// Reads the rules of the library that contains the start folder, if there is one.
pub(super) fn read(exclusions: &Exclusions<'_>, start: &RepoPath, user: &User, faults: &mut Vec<Fault>) -> Vec<Rule> {
    let root = exclusions.root;
    let Some(top) = start.chain().filter(|folder| is_library(exclusions, folder)).last() else { return Vec::new() };
    let folder = top.under(root);
    // A link or an import that leaves the library would work here, but not in any project that uses the library.
    let within = Exclusions::of_folder(&folder, user);
    let name = top.to_string();
    let bounds = Bounds::Folder(&within, &name);

    let mut reader = Reader::new(exclusions, user, Vec::new());
    for (part, layer) in library::parts(&folder) {
        let path = top.join(&part);
        let on_disk = path.under(root);
        let Some(real) = reader.follow(&on_disk, path.as_str(), bounds) else { continue };
        let is_linked = real != on_disk;
        let tree =
            Tree { folder: &real, source: path.as_str(), format: &own::RULES, bounds, is_linked, is_nested: false };
        for file in tree.files(&mut reader) {
            let path = path.join(&file.name);
            if !exclusions.lists(&path) {
                let origin = Origin { layer, ..Origin::in_project(path, file.real, &RepoPath::ROOT, &own::RULES) };
                rule_file::read(&mut reader, rule_file::own_id(&file.name), origin, bounds);
            }
        }
    }
    let (mut rules, mut found) = reader.finish();
    for import in rules.iter_mut().filter(|rule| rule.origin.path.is_none()) {
        import.origin.source = from_root(&import.origin.source).to_owned();
        import.origin.path = RepoPath::within(root, &import.origin.file);
    }
    settle(&mut rules, root, &mut found);
    for fault in &mut found {
        fault.file = from_root(&fault.file).to_owned();
    }
    // If the project also uses its own library, these faults have already been reported once.
    let is_same =
        |old: &Fault, new: &Fault| from_root(&old.file) == new.file && old.line == new.line && old.code == new.code;
    faults.retain(|old| !found.iter().any(|new| is_same(old, new)));
    faults.extend(found);
    rules
}

/// Settles the rules as they would be in each project that uses the library. A shared rule keeps its status even if one
/// project replaces it.
fn settle(rules: &mut [Rule], root: &Path, faults: &mut Vec<Fault>) {
    let settle = |rules: &mut [Rule], faults: &mut Vec<Fault>| {
        precedence::settle(rules, root, &Settings::default(), &Request::default(), faults);
    };
    let (shared, projects) = rules.split_at_mut(rules.partition_point(|rule| rule.origin.layer == Layer::Tenant));
    settle(shared, faults);
    for project in projects.chunk_by_mut(|a, b| project_of(a) == project_of(b)) {
        let named: HashSet<&String> =
            project.iter().flat_map(|rule| rule.supersedes.iter().chain([&rule.id])).collect();
        let rivals = shared.iter().filter(|rule| rule.importers.is_empty() && named.contains(&rule.id));
        let mut together: Vec<Rule> = rivals.chain(&*project).cloned().collect();
        settle(&mut together, faults);
        let first = together.len() - project.len();
        project.swap_with_slice(&mut together[first..]);
    }
}

/// Checks whether a rule is one that the project offers to others. A library that is in use has no path in the project.
pub fn holds(rule: &Rule) -> bool {
    rule.origin.layer < Layer::Repository && rule.origin.path.is_some()
}

/// Returns the name of the folder in `projects/` that holds a rule.
fn project_of(rule: &Rule) -> Option<&str> {
    let top = rule.top();
    let mut names = top.source.split('/').skip_while(|name| *name != library::PROJECTS);
    if top.layer == Layer::Project { names.nth(1) } else { None }
}

/// Checks whether two rules are both the project's own, or both in the same part of its library.
pub fn are_together(one: &Rule, other: &Rule) -> bool {
    holds(one) == holds(other) && project_of(one) == project_of(other)
}

/// Returns the error about an unknown project, unless the library has a folder or an exception for it.
pub(super) fn unless_known(offered: &[Rule], name: &str, error: Error) -> Option<Error> {
    let known: BTreeSet<&str> = offered.iter().filter_map(project_of).collect();
    if known.contains(name) || exceptions::mention(offered, name) {
        return None;
    }
    if known.is_empty() {
        return Some(error);
    }
    Some(error.help(format!("this library's projects are {}", Vec::from_iter(known).join(", "))))
}

/// Keeps the rules that a project gets. If it has its own rule with this id, the shared rule of that id goes too.
pub fn keep_for(offered: &mut Vec<Rule>, project: &str, id: &str) {
    let has_its_own = offered.iter().any(|rule| rule.id == id && project_of(rule) == Some(project));
    offered.retain(|rule| match project_of(rule) {
        Some(name) => name == project,
        None => rule.id != id || !has_its_own,
    });
}

/// Adds the library's rules to those in force. With a `project`, it adds them as that project would get them.
pub fn append(rules: &mut Vec<Rule>, mut offered: Vec<Rule>, project: Option<&str>) {
    if project.is_some() {
        offered.retain(|rule| project_of(rule).is_none() || project_of(rule) == project);
        let (shared, own) = {
            let first = offered.partition_point(|rule| project_of(rule).is_none());
            offered.split_at_mut(first)
        };
        for old in shared.iter_mut().filter(|rule| rule.is_active() && !rule.is_final) {
            for new in own.iter().filter(|rule| rule.is_active()) {
                if new.id == old.id {
                    old.status = Status::Replaced(new.origin.source.clone());
                } else if new.supersedes.contains(&old.id) {
                    old.status = Status::Superseded(Some(new.id.clone()));
                }
            }
        }
    }
    // If the project uses its own library, each rule is listed once.
    offered.retain(|rule| !rules.iter().any(|used| used.origin.file == rule.origin.file));
    rules.extend(offered);
}

fn from_root(source: &str) -> &str {
    source.trim_start_matches("./")
}

/// Checks whether a folder is a library. Many projects use `rules/` for something else, so a rule must use our keys,
/// or one of a library's documents must be there.
fn is_library(exclusions: &Exclusions<'_>, folder: &RepoPath) -> bool {
    let rules = folder.join(library::RULES);
    // `.inforce/rules` and `.claude/rules` are the project's own.
    if folder.name().starts_with('.') {
        return false;
    }
    let may_read = |file: &Path| exclusions.admit(&files::resolve(file)).is_ok_and(|path| !exclusions.lists(&path));
    let mut markdown = files::below(&rules.under(exclusions.root), 10_000);
    let has_rules = !markdown.is_empty();
    if has_rules
        && [library::RUBRIC, library::ROLE].iter().any(|name| folder.join(name).under(exclusions.root).is_file())
    {
        return true;
    }
    if has_rules {
        markdown.extend(files::below(&folder.join(library::PROJECTS).under(exclusions.root), 10_000));
    }
    markdown.retain(|file| file.extension().is_some_and(|ending| ending == "md") && may_read(file));
    markdown.iter().filter_map(|file| files::read_text(file).ok()?).any(|text| uses_our_keys(&text))
}

/// Checks whether a file's frontmatter uses our keys. It reads the lines below the first `---`, so it also works on
/// broken frontmatter.
fn uses_our_keys(text: &str) -> bool {
    let is_border = |line: &&str| line.trim_end() == "---";
    let mut lines = text.trim_start().lines();
    let has_opening = lines.by_ref().take(8).take_while(|line| !text::is_fence(line)).any(|line| is_border(&line));
    if !has_opening {
        return false;
    }
    let block: Vec<&str> = lines.take_while(|line| !is_border(line)).take(100).collect();
    let fields = frontmatter::read(&block.join("\n"), 1).fields;
    let is_ours = |key: &str| own::RULES.keys.contains(&key);
    let has_telling_key = fields.iter().any(|field| is_ours(&field.key) && !COMMON_KEYS.contains(&field.key.as_str()));
    has_telling_key || !fields.is_empty() && fields.iter().all(|field| is_ours(&field.key))
}
