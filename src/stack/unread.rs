//! Reports the rule files that a user may expect to be in force, but that we deliberately do not deliver.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use super::exclude::Exclusions;
use crate::base::{User, files, text};
use crate::repo::{Index, Project, RepoPath};
use crate::rules::formats::{self, antigravity};
use crate::rules::{Code, Fault, Mode, Rule};

pub fn find(project: &Project, exclusions: &Exclusions<'_>, user: &User, rules: &[Rule]) -> Vec<Fault> {
    let read: HashSet<&Path> = rules.iter().map(|rule| rule.origin.file.as_path()).collect();
    let mut notes = above_project(project, user, &read);
    notes.extend(in_foreign_folders(project, exclusions, &read));
    notes.extend(without_trigger(rules));
    notes
}

fn above_project(project: &Project, user: &User, read: &HashSet<&Path>) -> Vec<Fault> {
    let home = user.home().map(|home| files::resolve(&home));
    let mut notes = Vec::new();
    for folder in project.root.ancestors().skip(1) {
        // A worktree inside its main checkout has its own copy of those rules.
        if Project::containing(folder).is_some_and(|other| other.is_same_repository(project)) {
            continue;
        }
        for format in formats::ALL.into_iter().filter(|format| !format.is_skill()) {
            for location in format.locations() {
                // Files such as `~/.claude/CLAUDE.md` are one host's own settings.
                if Some(folder) == home.as_deref() && location.contains('/') && !format.has_ids {
                    continue;
                }
                let path = folder.join(location);
                let held = if path.is_file() { vec![path.clone()] } else { files::below(&path, 100) };
                if held.is_empty() || held.iter().any(|file| read.contains(files::resolve(file).as_path())) {
                    continue;
                }
                let message = "this is above the project's root, so inforce does not deliver it";
                let help = "some hosts load it by themselves; to give it to all, list it under `include`";
                notes.push(Fault::warning(Code::UnreadAbove, message, help).in_file(&user.abbreviate(&path)));
            }
        }
    }
    notes
}

/// Returns one note for each folder such as `vendor/` or `fixtures/` in which git tracks rule files.
fn in_foreign_folders(project: &Project, exclusions: &Exclusions<'_>, read: &HashSet<&Path>) -> Vec<Fault> {
    let Some(index) = project.git_folders().and_then(|git| Index::open(&git)) else { return Vec::new() };
    let may_be_rule = |path: &&str| [".md", ".mdc", ".txt", "rules"].iter().any(|ending| path.ends_with(ending));
    let mut unread: BTreeMap<RepoPath, Vec<RepoPath>> = BTreeMap::new();
    for path in index.entries().filter_map(|entry| entry.path()).filter(may_be_rule).filter_map(RepoPath::new) {
        let Some(foreign) = path.parent().chain().find(|folder| exclusions.is_foreign(folder)) else { continue };
        let is_rule = formats::classify(&path).is_some_and(|(governed, _)| governed.is_in(&foreign));
        let file = path.under(&project.root);
        if is_rule && file.exists() && !exclusions.lists(&path) && !read.contains(files::resolve(&file).as_path()) {
            unread.entry(foreign).or_default().push(path);
        }
    }
    let note = |(folder, paths): (&RepoPath, &Vec<RepoPath>)| {
        let count = text::count(paths.len(), "tracked rule file");
        let message =
            format!("{folder}/ is taken for other people's code or for test data, so we pass over its {count}");
        let help = "list the project's own under `include`, and the others under `ignore`";
        Fault::warning(Code::UnreadFolder, message, help).in_file(paths[0].as_str())
    };
    unread.iter().map(note).collect()
}

/// Reports the files in `.agents/rules/` that do not say when they apply, and that nothing links to or imports.
fn without_trigger(rules: &[Rule]) -> Vec<Fault> {
    let in_use: HashSet<&Path> =
        rules.iter().filter(|rule| rule.mode != Mode::Manual).map(|rule| rule.origin.file.as_path()).collect();
    let is_lost = |rule: &&Rule| {
        rule.origin.format.owner == antigravity::RULES.owner
            && rule.front.field("trigger").is_none()
            && !in_use.contains(rule.origin.file.as_path())
    };
    let note = |rule: &Rule| {
        let help = "add `trigger: always_on`, `glob` or `model_decision`";
        Fault::warning(Code::UnreadTrigger, "there is no `trigger`, so this rule is manual", help)
            .in_file(&rule.origin.source)
    };
    rules.iter().filter(is_lost).map(note).collect()
}
