//! Models what Copilot CLI 1.0 loads by itself.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::about::ABOUT;
use crate::base::files;
use crate::delivery::{Loaded, Native};
use crate::effects::{Tool, Touch};
use crate::hosts::Place;
use crate::hosts::shared::loads::{self, Imports, LinkedFolders, Loading};
use crate::repo::RepoPath;
use crate::rules::Rule;
use crate::rules::formats::{claude, copilot};
use crate::rules::frontmatter::Frontmatter;

const ENDING: &str = ".instructions.md";
/// The host follows the imports of these files in a folder.
const IMPORTERS: [&str; 3] = [".github/copilot-instructions.md", "AGENTS.md", "CLAUDE.md"];
/// Once its skill list exceeds this many characters, the host gives only the names of the remaining skills.
const ROOM_FOR_SKILLS: usize = 15_000;
const TAGS_OF_A_SKILL: usize = 96;

pub struct Loads<'a> {
    place: Place<'a>,
}

impl<'a> Loads<'a> {
    pub fn new(place: Place<'a>) -> Self {
        Self { place }
    }

    fn imports(&self) -> Imports<'_> {
        Imports { hops: 8, within: &self.place.project.root, target: import_target }
    }

    fn add_folder(&self, loading: &mut Loading, folder: &Path) {
        for name in IMPORTERS {
            loading.add(&folder.join(name), Some(self.imports()));
        }
        loading.add(&folder.join("GEMINI.md"), None);
        add_unscoped(loading, &folder.join(".github/instructions"), ENDING);
        add_unscoped(loading, &folder.join(".claude/rules"), ".md");
    }
}

/// Returns the file that an import names. The host drops trailing punctuation, and follows only a name that contains a
/// dot or a slash.
fn import_target(word: &str) -> Option<&str> {
    let target = word.trim_end_matches(['.', ',', ':', ';', '!', '?', ')', ']']);
    target.contains(['.', '/']).then_some(target)
}

/// Checks whether the host accepts a file of a rule folder at all.
fn takes(front: &Frontmatter) -> bool {
    let excluded = loads::patterns(front, "excludeAgent", false);
    front.is_strict_yaml() && !excluded.iter().any(|agent| agent == "cloud-agent" || agent == "coding-agent")
}

/// Returns a rule's patterns, or none if the rule loads at the start. `applyTo` and `paths` both work in both rule
/// folders, and `applyTo` takes precedence.
fn patterns(front: &Frontmatter) -> Vec<String> {
    let mut patterns = loads::patterns(front, "applyTo", true);
    if patterns.is_empty() {
        patterns = loads::patterns(front, "paths", true);
    }
    if matches!(&patterns[..], [one] if matches!(one.as_str(), "**" | "**/*" | "*")) { Vec::new() } else { patterns }
}

fn add_unscoped(loading: &mut Loading, folder: &Path, ending: &str) {
    for file in loads::rule_folder(folder, ending, LinkedFolders::Skipped) {
        if takes(&file.front) && patterns(&file.front).is_empty() {
            loading.push(file.loaded);
        }
    }
}

impl Native for Loads<'_> {
    fn at_start(&self) -> Vec<Loaded> {
        let mut loading = Loading::default();
        if let Some(home) = (ABOUT.home)(self.place.user) {
            loading.add(&home.join("copilot-instructions.md"), None);
            add_unscoped(&mut loading, &home.join("instructions"), ENDING);
        }
        for folder in self.place.project.chain() {
            self.add_folder(&mut loading, &folder);
        }
        // Two files with the same text arrive once.
        let mut texts = HashSet::new();
        loading.files.retain(|loaded| texts.insert(loaded.text.clone()));
        loading.files
    }

    fn imported_again(&self) -> Vec<(PathBuf, PathBuf)> {
        let start_files = IMPORTERS.map(|name| files::resolve(&self.place.project.root.join(name)));
        let mut again = Vec::new();
        for importer in &start_files {
            let mut loading = Loading::default();
            loading.add(importer, Some(self.imports()));
            let imported = loading.files.into_iter().skip(1).filter(|loaded| start_files.contains(&loaded.file));
            again.extend(imported.map(|loaded| (loaded.file, importer.clone())));
        }
        again
    }

    fn reaches_subagent(&self, kind: Option<&str>) -> bool {
        kind == Some("general-purpose")
    }

    fn on_touch(&self, rule: &Rule, touch: &Touch) -> bool {
        if touch.tool != Tool::Read || touch.is_folder || !touch.exists {
            return false;
        }
        let patterns = patterns(&rule.front);
        let is_in_rule_folder = rule.origin.format.is(&copilot::INSTRUCTIONS) || rule.origin.format.is(&claude::RULES);
        if is_in_rule_folder && !patterns.is_empty() {
            let is_known = takes(&rule.front) && loads::is_unchanged(rule, self.place) && loads::reads_alike(rule);
            return is_known && loads::any_matches(&patterns, touch.path.as_str(), true);
        }
        let mut loading = Loading::default();
        for folder in loads::folders_to(touch, self.place) {
            self.add_folder(&mut loading, &folder);
            loading.add(&folder.join(".claude/CLAUDE.md"), None);
        }
        loading.brings(rule)
    }

    fn user_rules(&self) -> Vec<Rule> {
        let Some(home) = (ABOUT.home)(self.place.user) else { return Vec::new() };
        let mut files = loads::rule_folder(&home.join("instructions"), ENDING, LinkedFolders::Skipped);
        files.retain(|file| takes(&file.front) && !patterns(&file.front).is_empty());
        loads::user_rules(files, &copilot::INSTRUCTIONS, &RepoPath::ROOT, self.place.user)
    }

    fn lists(&self, rule: &Rule) -> bool {
        loads::lists_skill(&ABOUT, rule, |folder| self.place.project.start.is_in(folder))
    }

    fn undescribed(&self, skills: &[&Rule]) -> Vec<String> {
        let user = self.place.user;
        let homes = (ABOUT.home)(user).into_iter().chain(user.home().map(|home| home.join(".agents")));
        let users_folders: Vec<PathBuf> = homes.map(|home| home.join("skills")).collect();
        let mut size = 0;
        let mut undescribed = Vec::new();
        for skill in loads::listed_skills(&users_folders, skills) {
            size += TAGS_OF_A_SKILL + skill.name.len() + skill.description;
            if size > ROOM_FOR_SKILLS {
                undescribed.push(skill.name);
            }
        }
        undescribed
    }
}
