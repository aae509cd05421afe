//! Models what VS Code is documented to load for every request. We deliver path rules ourselves, because it attaches
//! them only for the files that come with a prompt.

use super::about::ABOUT;
use crate::base::parse;
use crate::delivery::{Loaded, Native};
use crate::hosts::Place;
use crate::hosts::shared::loads::{self, Loading};
use crate::rules::Rule;

/// Pairs each start file with the setting that turns it off.
const START_FILES: [(&str, &str); 3] = [
    (".github/copilot-instructions.md", "github.copilot.chat.codeGeneration.useInstructionFiles"),
    ("AGENTS.md", "chat.useAgentsMdFile"),
    ("CLAUDE.md", "chat.useClaudeMdFile"),
];

pub struct Loads<'a> {
    pub place: Place<'a>,
}

impl Native for Loads<'_> {
    fn at_start(&self) -> Vec<Loaded> {
        let workspace = self.place.project.start_folder();
        let settings = parse::settings(&workspace.join(".vscode/settings.json"));
        let mut loading = Loading::default();
        for (name, setting) in START_FILES {
            if settings[setting] != false {
                loading.add(&workspace.join(name), None);
            }
        }
        loading.files
    }

    fn reaches_subagent(&self, _kind: Option<&str>) -> bool {
        false
    }

    fn lists(&self, rule: &Rule) -> bool {
        loads::lists_skill(&ABOUT, rule, |folder| *folder == self.place.project.start)
    }
}
