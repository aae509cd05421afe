//! Keeps one skill for each name. A skill is manual if any host's flag on any of its copies says so.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use crate::base::{files, parse};
use crate::repo::RepoPath;
use crate::rules::formats::skill;
use crate::rules::{Mode, Rule, Status, glob};

/// A project can deny a skill in these settings files.
pub const PERMISSION_FILES: [&str; 4] =
    ["opencode.json", "opencode.jsonc", ".opencode/opencode.json", ".opencode/opencode.jsonc"];

pub fn settle(rules: &mut [Rule], root: &Path) {
    let mut skills: Vec<&mut Rule> = rules.iter_mut().filter(|rule| rule.origin.format.is_skill()).collect();
    if skills.is_empty() {
        return;
    }
    let permissions = opencode_permissions(root);
    let manual: HashSet<_> =
        skills.iter().filter(|copy| is_manual(copy, root, &permissions)).map(|copy| name_of(copy)).collect();
    // The real file sorts first, so the links to it become the duplicates.
    skills.sort_by_key(|copy| copy.origin.is_link(root));
    let mut first_ids = HashMap::new();
    for copy in skills {
        let name = name_of(copy);
        if manual.contains(&name) {
            copy.mode = Mode::Manual;
        }
        let first: &String = first_ids.entry(name).or_insert_with(|| copy.id.clone());
        if *first != copy.id {
            copy.status = Status::Duplicate(first.clone());
        }
    }
}

/// Returns a skill's folder and name. A name is unique only within the folder that the skill serves.
fn name_of(skill: &Rule) -> (RepoPath, String) {
    (skill.origin.folder.clone(), skill.skill_name().unwrap_or_default().to_owned())
}

fn is_manual(copy: &Rule, root: &Path, permissions: &[(String, bool)]) -> bool {
    let policy = inside(root, &copy.origin.file.with_file_name(skill::CODEX_POLICY));
    let policy = policy.and_then(|file| files::read_text(&file).ok()?).unwrap_or_default();
    let name = copy.skill_name().unwrap_or_default();
    let permission = permissions.iter().rfind(|(pattern, _)| glob::matches_name(pattern, name, false));
    copy.mode == Mode::Manual || skill::policy_is_manual(&policy) || permission.is_some_and(|(_, is_denied)| *is_denied)
}

/// Resolves a file if it exists and no link takes it out of the project.
fn inside(root: &Path, file: &Path) -> Option<PathBuf> {
    dunce::canonicalize(file).ok().filter(|real| real.starts_with(root))
}

/// Returns OpenCode's skill name patterns in order. Each comes with a flag that says whether it denies the skill.
fn opencode_permissions(root: &Path) -> Vec<(String, bool)> {
    let configs: Vec<_> =
        PERMISSION_FILES.iter().filter_map(|name| Some(parse::settings(&inside(root, &root.join(name))?))).collect();
    let tables = configs.iter().filter_map(|config| config["permission"]["skill"].as_object());
    tables.flatten().map(|(pattern, action)| (pattern.clone(), action == "deny")).collect()
}
