//! Models what Gemini CLI 0.72 loads by itself.

use std::cell::OnceCell;
use std::ops::Range;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::about::ABOUT;
use super::system;
use crate::base::files;
use crate::delivery::{Loaded, Native};
use crate::effects::{Tool, Touch};
use crate::hosts::Place;
use crate::hosts::shared::loads::{self, FalseImports, Imports, Loading};
use crate::repo::Patterns;
use crate::rules::Rule;

/// The host ignores a mention of a file that has one of these names, or is in a folder that does.
const NEVER_MENTIONED: [&str; 13] = [
    "node_modules",
    "bower_components",
    "dist",
    "build",
    "coverage",
    "__pycache__",
    ".git",
    ".svn",
    ".hg",
    ".vscode",
    ".idea",
    ".env",
    "GEMINI.md",
];

pub struct Loads<'a> {
    place: Place<'a>,
    names: OnceCell<Vec<String>>,
}

pub fn settings(place: Place<'_>) -> Vec<(PathBuf, Value)> {
    loads::two_settings((ABOUT.home)(place.user), ".gemini", place)
}

impl<'a> Loads<'a> {
    pub fn new(place: Place<'a>) -> Self {
        Self { place, names: OnceCell::new() }
    }

    /// Returns the folders from the one that the host treats as the root down to the start folder.
    fn folders(&self) -> Vec<PathBuf> {
        if self.place.project.start.is_root() {
            return self.place.project.chain();
        }
        let settings = settings(self.place);
        let mut markers = settings.iter().rev().map(|(_, content)| &content["context"]["memoryBoundaryMarkers"]);
        let markers = markers.find(|markers| markers.is_array()).unwrap_or(&Value::Null);
        loads::chain_from_marker(self.place, &loads::root_markers(markers))
    }

    /// Adds a folder's instruction files. The names in `context.fileName` are read in addition to GEMINI.md.
    fn add_folder(&self, loading: &mut Loading, folder: &Path, within: &Path) {
        let names = self.names.get_or_init(|| {
            let named = loads::context_names(&settings(self.place));
            [vec!["GEMINI.md".to_owned()], named].concat()
        });
        for name in names {
            loading.add(&folder.join(name), Some(Imports { hops: 5, within, target: loads::whole_word }));
        }
    }

    /// Checks whether the host puts a mentioned file into the prompt. Only then does it load the file's rules.
    fn takes_mention(&self, touch: &Touch) -> bool {
        let project = self.place.project;
        let Some(below_start) = touch.path.below(&project.start) else { return false };
        if below_start.split('/').any(|name| NEVER_MENTIONED.contains(&name)) {
            return false;
        }
        let own_list = loads::read(&project.start_folder().join(".geminiignore"));
        let is_listed = own_list.is_some_and(|list| Patterns::new(list.text.lines()).covers(below_start, true));
        if is_listed || project.ignores(self.place.user).lists(&touch.path, false) {
            return false;
        }
        // The host also ignores a folder, and many kinds of binary file.
        files::read(&touch.path.under(&project.root), files::MAX_FILE).is_ok_and(|bytes| !bytes.contains(&0))
    }
}

impl Native for Loads<'_> {
    fn at_start(&self) -> Vec<Loaded> {
        let mut loading = Loading::default();
        if let Some(home) = (ABOUT.home)(self.place.user) {
            self.add_folder(&mut loading, &home, &home);
        }
        if !self.withholds_project() {
            let folders = self.folders();
            for folder in &folders {
                self.add_folder(&mut loading, folder, &folders[0]);
            }
            FalseImports::AllButFiles.garble(&mut loading.files, &folders[0]);
        }
        loading.files
    }

    fn on_touch(&self, rule: &Rule, touch: &Touch) -> bool {
        let looks_for_rules = match touch.tool {
            Tool::Write => true,
            Tool::Read => touch.exists,
            Tool::Mention => self.takes_mention(touch),
            _ => false,
        };
        if !looks_for_rules {
            return false;
        }
        let mut loading = Loading::default();
        for folder in loads::folders_to(touch, self.place) {
            self.add_folder(&mut loading, &folder, &self.place.project.root);
        }
        FalseImports::AllButFiles.garble(&mut loading.files, &self.place.project.root);
        loading.brings(rule)
    }

    fn false_imports(&self, rule: &Rule) -> Vec<Range<usize>> {
        FalseImports::AllButFiles.find(&rule.text, &rule.origin.file, &self.place.project.root)
    }

    fn why_withheld(&self, rule: &Rule, _agent: Option<&str>) -> Option<String> {
        (loads::is_projects(rule) && self.withholds_project()).then(|| "the folder is marked DO_NOT_TRUST".to_owned())
    }

    fn withholds_project(&self) -> bool {
        !self.place.user.flag("GEMINI_CLI_TRUST_WORKSPACE")
            && loads::folder_trust((ABOUT.home)(self.place.user), self.place) == Some(false)
            && system::asks_trust(self.place)
    }

    fn lists(&self, rule: &Rule) -> bool {
        loads::lists_skill(&ABOUT, rule, |folder| *folder == self.place.project.start)
    }
}
