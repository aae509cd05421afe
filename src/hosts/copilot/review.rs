//! Models what Copilot code review loads. It runs on GitHub, so this follows its documentation and has not been
//! measured.

use crate::delivery::{Loaded, Native};
use crate::effects::Touch;
use crate::hosts::Place;
use crate::hosts::shared::loads::{self, LinkedFolders, Loading};
use crate::rules::Rule;
use crate::rules::formats::copilot;
use crate::rules::frontmatter::Frontmatter;

pub struct Loads<'a> {
    pub place: Place<'a>,
}

/// Returns the globs of a file that the reviewer accepts. It ignores a file without `applyTo`.
fn globs(front: &Frontmatter) -> Vec<String> {
    let is_excluded = loads::patterns(front, "excludeAgent", false).iter().any(|agent| agent == "code-review");
    if is_excluded { Vec::new() } else { loads::patterns(front, "applyTo", true) }
}

impl Native for Loads<'_> {
    fn at_start(&self) -> Vec<Loaded> {
        let folder = self.place.project.root.join(".github");
        let mut loading = Loading::default();
        loading.add(&folder.join("copilot-instructions.md"), None);
        // According to GitHub's changelog, it has read the root's AGENTS.md since June 2026.
        loading.add(&self.place.project.root.join("AGENTS.md"), None);
        for file in loads::rule_folder(&folder.join("instructions"), ".instructions.md", LinkedFolders::Skipped) {
            if globs(&file.front) == ["**"] {
                loading.push(file.loaded);
            }
        }
        loading.files
    }

    fn on_touch(&self, rule: &Rule, touch: &Touch) -> bool {
        rule.origin.format.is(&copilot::INSTRUCTIONS)
            && loads::any_matches(&globs(&rule.front), touch.path.as_str(), true)
    }

    fn lists(&self, _rule: &Rule) -> bool {
        false
    }
}
