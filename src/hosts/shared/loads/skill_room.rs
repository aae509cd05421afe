//! Two hosts give their list of skills a fixed size. The skills that do not fit are listed by name alone.

use std::path::PathBuf;

use super::reading::RuleFile;
use crate::base::files;
use crate::rules::Rule;
use crate::rules::frontmatter::Frontmatter;

/// Describes a skill as it appears in a host's list.
pub struct Listed {
    pub name: String,
    /// The description has this many characters.
    pub description: usize,
}

/// Lists the user's skills in these folders, followed by the project's. The project's skills are sorted by name, and
/// each of their names appears once.
pub fn listed_skills(users_folders: &[PathBuf], projects: &[&Rule]) -> Vec<Listed> {
    let mut listed = Vec::new();
    for folder in users_folders {
        for (name, _) in files::entries(folder) {
            let Some(file) = RuleFile::read(folder.join(&name).join("SKILL.md")) else { continue };
            if file.front.flag("disable-model-invocation") != Ok(Some(true)) {
                listed.push(Listed { name, description: description_size(&file.front) });
            }
        }
    }
    let of_rule = |rule: &&Rule| Listed {
        name: rule.skill_name().unwrap_or_default().to_owned(),
        description: description_size(&rule.front),
    };
    let mut own: Vec<Listed> = projects.iter().map(of_rule).collect();
    own.sort_by(|one, other| one.name.cmp(&other.name));
    own.dedup_by(|one, other| one.name == other.name);
    listed.extend(own);
    listed
}

fn description_size(front: &Frontmatter) -> usize {
    ["description", "when_to_use"].iter().filter_map(|key| front.prose(key)).map(|words| words.chars().count()).sum()
}
