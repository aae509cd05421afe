//! Finds rule files that are not read because they are in the wrong folder or have the wrong name.

use std::collections::{BTreeSet, HashMap};

use super::subject::Subject;
use crate::base::{files, text};
use crate::hosts;
use crate::repo::RepoPath;
use crate::rules::formats::{self, Format, Layout, skill};
use crate::rules::frontmatter::{self, SCOPING_KEYS};
use crate::rules::{Code, Fault, Severity};

const TEXT_ENDINGS: [&str; 4] = [".md", ".mdc", ".txt", ".markdown"];

pub fn find(subject: &Subject<'_>) -> Vec<Fault> {
    let mut faults = ignored_folders(subject);
    let mut skipped = HashMap::new();
    for path in subject.files().iter().filter(|path| stem(path.name()).is_some()) {
        if subject.rule_at(path).is_some_and(|rule| !rule.importers.is_empty() || rule.origin.folder.is_root()) {
            continue;
        }
        let Some((folder, fault)) = misplaced(path) else { continue };
        let skips = |folder: &RepoPath| folder.chain().any(|above| subject.exclusions.skips_folder(&above));
        let is_left_out = *skipped.entry(folder.clone()).or_insert_with_key(skips) || subject.exclusions.lists(path);
        if is_left_out || path.parent() != folder && is_loaded(subject, path, &folder) {
            continue;
        }
        let fault = fault.in_file(path.as_str());
        let is_rule = subject.rule_at(path).is_none() && has_scope(subject, path);
        faults.push(if is_rule { Fault { severity: Severity::Error, ..fault } } else { fault });
    }
    faults
}

fn trees() -> impl Iterator<Item = (&'static Format, &'static str, &'static [&'static str])> {
    formats::ALL.into_iter().filter_map(|format| match format.layout {
        Layout::Tree { folder, endings, .. } => Some((format, folder, endings)),
        _ => None,
    })
}

fn single_files() -> impl Iterator<Item = &'static str> {
    formats::ALL.into_iter().filter_map(|format| if let Layout::File(name) = format.layout { Some(name) } else { None })
}

/// Returns the name of a text file without its extension.
fn stem(name: &str) -> Option<&str> {
    let at = name.rfind('.').filter(|at| *at > 0)?;
    let (stem, ending) = name.split_at(at);
    if TEXT_ENDINGS.iter().any(|known| ending.eq_ignore_ascii_case(known)) { Some(stem) } else { None }
}

/// If a file is misplaced, returns the folder that it was meant to govern, and the fault.
fn misplaced(path: &RepoPath) -> Option<(RepoPath, Fault)> {
    let name = path.name();
    if stem(name)?.eq_ignore_ascii_case("readme") || name.starts_with('.') {
        return None;
    }
    if path.depth() == 1 {
        return at_root(path).map(|fault| (RepoPath::ROOT, fault));
    }
    path.parent().chain().filter(|tools| tools.name().starts_with('.')).find_map(|tools| {
        let folder = tools.parent();
        let rest = path.below(&folder)?;
        let fault = match formats::classify(path) {
            Some((governed, _)) if governed == tools => in_hosts_folder(rest),
            Some(_) => None,
            None => with_wrong_ending(rest).or_else(|| among_skills(rest)).or_else(|| beside_rule_folder(rest)),
        };
        Some((folder, fault?))
    })
}

fn wrong_name(better: &str) -> Fault {
    Fault::warning(Code::WrongName, "a file of this name is not read as a rule", format!("rename it to {better}"))
}

fn wrong_folder(better: &str) -> Fault {
    Fault::warning(Code::WrongFolder, "a file in this folder is not read as a rule", format!("move it to {better}"))
}

/// Checks a file in the root for a near miss of a rule file's name. In a subfolder, `agents.md` is an ordinary page.
fn at_root(path: &RepoPath) -> Option<Fault> {
    if formats::classify(path).is_some() {
        return None;
    }
    let written = stem(path.name())?.to_lowercase();
    let spellings = [written.as_str(), &format!("{written}s"), written.trim_end_matches(".md")];
    for location in single_files() {
        let name = location.rsplit('/').next()?;
        if !stem(name).is_some_and(|known| spellings.contains(&known.to_lowercase().as_str())) {
            continue;
        }
        if location == name {
            return Some(wrong_name(name));
        }
        // Another format may keep this name at the root, and `guidelines.md` is an ordinary page there.
        if name.contains('-') && !single_files().any(|other| other == name) {
            return Some(wrong_folder(location));
        }
    }
    None
}

/// Reports a file such as `.gemini/GEMINI.md`. It acts as a nested rule for `.gemini/` alone, which nobody intends.
fn in_hosts_folder(rest: &str) -> Option<Fault> {
    let (tools, name) = rest.split_once('/')?;
    if !is_hosts_folder(tools) {
        return None;
    }
    let message = format!("here the file applies only to what is in {tools}/, not to the project");
    Some(Fault::warning(Code::WrongFolder, message, format!("move its text to the {name} beside {tools}/")))
}

/// Checks whether a folder belongs to a host. `.github` is excluded, because it holds much else and may well have rules
/// of its own.
fn is_hosts_folder(name: &str) -> bool {
    name != ".github" && skill::FOLDERS.iter().any(|folder| folder.split('/').next() == Some(name))
}

fn with_wrong_ending(rest: &str) -> Option<Fault> {
    trees().find_map(|(format, folder, endings)| {
        let inside = rest.strip_prefix(folder)?.strip_prefix('/')?;
        let skip = if let Layout::Tree { skip, .. } = format.layout { skip } else { &[] };
        if inside.split_once('/').is_some_and(|(top, _)| skip.contains(&top)) {
            return None;
        }
        let base = stem(inside.rsplit('/').next()?)?.trim_end_matches(".instruction").trim_end_matches(".mdc");
        let message = format!("in {folder}/ only files that end in `{}` are read", endings[0]);
        Some(Fault::warning(Code::WrongName, message, format!("rename it to {base}{}", endings[0])))
    })
}

fn among_skills(rest: &str) -> Option<Fault> {
    let inside = skill::FOLDERS.iter().find_map(|folder| rest.strip_prefix(folder)?.strip_prefix('/'))?;
    match inside.split_once('/') {
        None if inside == "SKILL.md" => Some(wrong_folder("a folder with the skill's name")),
        Some((_, name)) if name.eq_ignore_ascii_case("SKILL.md") => Some(Fault::warning(
            Code::WrongName,
            "a skill is found only by the name SKILL.md",
            "rename it, in capitals",
        )),
        _ => None,
    }
}

/// Reports a file that is in a tool's folder but not in its rules folder.
fn beside_rule_folder(rest: &str) -> Option<Fault> {
    let (tools, inside) = rest.split_once('/')?;
    let top = inside.split_once('/').map(|(top, _)| top);
    for (format, folder, endings) in trees() {
        let Some(name) = folder.strip_prefix(tools).and_then(|rest| rest.strip_prefix('/')) else { continue };
        let is_meant = match top {
            Some(top) => top == "rules" || text::nearest(top, [name]).is_some(),
            // Any Markdown in our own folder is a rule; a host's folder holds commands and plans too.
            None => format.has_ids || endings[0] != ".md" && inside.ends_with(endings[0]),
        };
        if is_meant {
            return Some(wrong_folder(&format!("{folder}/")));
        }
    }
    if top == Some("rules") && is_hosts_folder(tools) {
        return Some(wrong_folder(&format!("{}/", formats::own::FOLDER)));
    }
    None
}

/// Checks whether any host loads the file anyway, since a host's settings can name any file.
fn is_loaded(subject: &Subject<'_>, path: &RepoPath, folder: &RepoPath) -> bool {
    let file = files::resolve(&path.under(&subject.stack.project.root));
    hosts::ALL.into_iter().any(|host| subject.loads(host, folder, &file))
}

/// Checks whether the frontmatter clearly shows that the file is meant as a rule.
fn has_scope(subject: &Subject<'_>, path: &RepoPath) -> bool {
    let text = subject.text_of(path.as_str()).unwrap_or_default();
    frontmatter::split(&text)
        .is_ok_and(|split| SCOPING_KEYS.iter().chain(&["alwaysApply"]).any(|key| split.front.field(key).is_some()))
}

/// Reports our own rules folder if git ignores it, because it is the team's shared record. Other tools' folders may be
/// generated, so they are not reported.
fn ignored_folders(subject: &Subject<'_>) -> Vec<Fault> {
    let root = &subject.stack.project.root;
    let top = RepoPath::ROOT;
    let governed: BTreeSet<&RepoPath> = subject.rules.iter().map(|rule| &rule.origin.folder).chain([&top]).collect();
    let mut faults = Vec::new();
    for above in governed {
        let path = above.join(formats::own::FOLDER);
        if !path.under(root).is_dir() || !subject.exclusions.git_ignores(&path, true) {
            continue;
        }
        let mut inside =
            files::below(&path.under(root), 1000).into_iter().filter_map(|file| RepoPath::within(root, &file));
        if let Some(first) = inside.find(|file| formats::classify(file).is_some() && !subject.exclusions.lists(file)) {
            let message = format!("{path}/ is git-ignored, so no other clone gets its rules");
            faults.push(
                Fault::warning(Code::FolderIgnored, message, "take it out of .gitignore").in_file(first.as_str()),
            );
        }
    }
    faults
}
