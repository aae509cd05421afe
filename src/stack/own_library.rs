//! Reads the rules of a project that is itself a library. They are meant for other projects, but `check` lints them
//! here.

use std::path::Path;

use super::exclude::Exclusions;
use super::reader::{Bounds, Reader};
use super::tree::Tree;
use super::{library, rule_file};
use crate::base::{User, files, text};
use crate::repo::RepoPath;
use crate::rules::formats::own;
use crate::rules::{Fault, Origin, Rule, frontmatter};

/// These keys of ours are also common in ordinary pages and in other tools' rules.
const COMMON_KEYS: [&str; 2] = ["description", "status"];

/// Reads the rules of the library that contains the start folder, if there is one.
pub fn read(exclusions: &Exclusions<'_>, start: &RepoPath, user: &User, faults: &mut Vec<Fault>) -> Vec<Rule> {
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

fn from_root(source: &str) -> &str {
    source.trim_start_matches("./")
}

/// Checks whether a folder is a library. Many projects use `rules/` for something else, so it must contain a file that
/// uses our keys.
fn is_library(exclusions: &Exclusions<'_>, folder: &RepoPath) -> bool {
    let rules = folder.join(library::RULES);
    // `.inforce/rules` and `.claude/rules` are the project's own.
    if folder.name().starts_with('.') {
        return false;
    }
    let may_read = |file: &Path| exclusions.admit(&files::resolve(file)).is_ok_and(|path| !exclusions.lists(&path));
    let mut markdown = files::below(&rules.under(exclusions.root), 10_000);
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
