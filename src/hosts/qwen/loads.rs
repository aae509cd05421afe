//! Models what Qwen Code 0.24 loads by itself.

use std::cell::OnceCell;
use std::ops::Range;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::about::ABOUT;
use crate::delivery::{Loaded, Native};
use crate::effects::{Tool, Touch};
use crate::hosts::Place;
use crate::hosts::shared::install::managed::Folder;
use crate::hosts::shared::install::obstacle::{self, SystemFiles};
use crate::hosts::shared::loads::{self, FalseImports, Imports, LinkedFolders, Loading, RuleFile};
use crate::repo::RepoPath;
use crate::rules::Rule;
use crate::rules::formats::claude;

pub struct Loads<'a> {
    place: Place<'a>,
    is_untrusted: OnceCell<bool>,
}

pub fn settings(place: Place<'_>) -> Vec<(PathBuf, Value)> {
    loads::two_settings((ABOUT.home)(place.user), ".qwen", place)
}

pub const SYSTEM_FOLDER: Folder = Folder {
    linux: "/etc/qwen-code",
    macos: "/Library/Application Support/QwenCode",
    windows: Some("C:/ProgramData/qwen-code"),
};

pub fn system_folder() -> PathBuf {
    SYSTEM_FOLDER.here().unwrap_or_default()
}

pub fn system_files(place: Place<'_>) -> SystemFiles {
    SystemFiles::find(place.user, "QWEN_CODE", &system_folder())
}

/// Returns the names of the instruction files. `context.fileName` replaces the two default names.
pub fn names(place: Place<'_>) -> Vec<String> {
    let names = loads::context_names(&settings(place));
    if names.is_empty() { vec!["QWEN.md".to_owned(), "AGENTS.md".to_owned()] } else { names }
}

impl<'a> Loads<'a> {
    pub fn new(place: Place<'a>) -> Self {
        Self { place, is_untrusted: OnceCell::new() }
    }
}

/// Returns the files in `rules/` of the host's folder, which may be in the home or in a project.
fn rule_files(own_folder: &Path) -> Vec<RuleFile> {
    loads::rule_folder(&own_folder.join("rules"), ".md", LinkedFolders::Skipped)
}

fn has_paths(file: &RuleFile) -> bool {
    !loads::patterns(&file.front, "paths", false).is_empty()
}

impl Native for Loads<'_> {
    fn at_start(&self) -> Vec<Loaded> {
        let root = &self.place.project.root;
        let home = (ABOUT.home)(self.place.user);
        let is_trusted = !self.withholds_project();
        let imports = Some(Imports { hops: 5, within: root, target: loads::whole_word });
        let mut loading = Loading::default();
        for name in names(self.place) {
            let mut folders = Vec::from_iter(home.clone());
            if is_trusted {
                if name == "QWEN.md" {
                    folders.extend(root.parent().map(PathBuf::from));
                }
                folders.extend(self.place.project.chain());
            }
            for folder in folders {
                loading.add(&folder.join(&name), imports);
            }
        }
        let mut own_folders = Vec::from_iter(home);
        if is_trusted {
            loading.add(&root.join(".qwen/QWEN.local.md"), imports);
            own_folders.push(root.join(".qwen"));
        }
        FalseImports::Folders.garble(&mut loading.files, root);
        for file in own_folders.iter().flat_map(|folder| rule_files(folder)) {
            if !has_paths(&file) {
                loading.files.push(file.loaded);
            }
        }
        loading.files
    }

    /// Checks whether a touch loads a rule. A mention puts the file into the prompt, but loads no rule.
    fn on_touch(&self, rule: &Rule, touch: &Touch) -> bool {
        let looks_for_rules = match touch.tool {
            Tool::Write => true,
            Tool::Read => touch.exists && !touch.is_folder,
            _ => false,
        };
        looks_for_rules
            && rule.origin.format.is(&claude::QWEN_RULES)
            && rule.origin.folder.is_root()
            && loads::any_matches(&loads::patterns(&rule.front, "paths", false), touch.path.as_str(), false)
            && loads::is_unchanged(rule, self.place)
            && loads::reads_alike(rule)
    }

    fn false_imports(&self, rule: &Rule) -> Vec<Range<usize>> {
        if rule.origin.format.is(&claude::QWEN_RULES) {
            return Vec::new();
        }
        FalseImports::Folders.find(&rule.text, &rule.origin.file, &self.place.project.root)
    }

    fn user_rules(&self) -> Vec<Rule> {
        let Some(home) = (ABOUT.home)(self.place.user) else { return Vec::new() };
        let mut files = rule_files(&home);
        files.retain(has_paths);
        loads::user_rules(files, &claude::QWEN_RULES, &RepoPath::ROOT, self.place.user)
    }

    fn why_withheld(&self, rule: &Rule, _agent: Option<&str>) -> Option<String> {
        (loads::is_projects(rule) && self.withholds_project()).then(|| "the folder is not trusted".to_owned())
    }

    fn withholds_project(&self) -> bool {
        *self.is_untrusted.get_or_init(|| {
            // A project's own settings cannot change whether folders need trust.
            let users = obstacle::read_settings((ABOUT.home)(self.place.user).map(|home| home.join("settings.json")));
            let settings = system_files(self.place).around(users);
            let asks_trust = matches!(obstacle::last_flag(&settings, "security.folderTrust.enabled"), Some((_, true)));
            asks_trust && loads::folder_trust((ABOUT.home)(self.place.user), self.place) != Some(true)
        })
    }

    fn lists(&self, rule: &Rule) -> bool {
        loads::lists_skill(&ABOUT, rule, |folder| *folder == self.place.project.start)
    }
}
