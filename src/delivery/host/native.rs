//! What a host does with rules by itself. Each host supplies this as a model.

use std::ops::Range;
use std::path::PathBuf;

use crate::effects::Touch;
use crate::rules::{Origin, Rule};

/// When in doubt, an answer says that the host does not load: a repeat costs tokens, a miss the rule.
pub trait Native {
    /// The files that the host would load if it read them now.
    fn at_start(&self) -> Vec<Loaded>;

    /// The start files that the host loads a second time, each with the start file that imports it.
    fn imported_again(&self) -> Vec<(PathBuf, PathBuf)> {
        Vec::new()
    }

    /// Whether a subagent of this type gets those files too.
    fn reaches_subagent(&self, _kind: Option<&str>) -> bool {
        true
    }

    /// Whether the host loads a rule that governs this touch, once the call has run.
    fn on_touch(&self, _rule: &Rule, _touch: &Touch) -> bool {
        false
    }

    /// Whether the host loads a rule when a typical file under it is read.
    fn loads_on_read(&self, rule: &Rule) -> bool {
        rule.scope.example().is_some_and(|path| self.on_touch(rule, &Touch::read(path, false)))
    }

    /// Whether the host shows the model an edit of a rule that it loaded on a touch.
    fn reports_edits(&self, _rule: &Rule) -> bool {
        false
    }

    /// Why the user has told the host not to load a rule. `agent` is a subagent's type.
    fn why_withheld(&self, _rule: &Rule, _agent: Option<&str>) -> Option<String> {
        None
    }

    /// Whether the user has told the host to take no text at all from this project.
    fn withholds_project(&self) -> bool {
        false
    }

    /// The user's own path rules for this host, which the host itself loads only after a file is written.
    fn user_rules(&self) -> Vec<Rule> {
        Vec::new()
    }

    /// Whether the host offers this skill or on-demand rule to the model.
    fn lists(&self, rule: &Rule) -> bool;

    /// Of these skills, which the host lists, the names of those whose descriptions do not fit into its list.
    fn undescribed(&self, _skills: &[&Rule]) -> Vec<String> {
        Vec::new()
    }

    /// Whether the host lists two files that hold a skill of one name as two skills.
    fn lists_each_copy(&self) -> bool {
        false
    }

    /// Where, in the text of a rule that the host loads, it puts an error in the place of a word that is no import.
    fn false_imports(&self, _rule: &Rule) -> Vec<Range<usize>> {
        Vec::new()
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Loaded {
    /// With every link resolved.
    pub file: PathBuf,
    /// As the model gets it: cut where the host cuts, garbled where the host garbles.
    pub text: String,
}

/// Why the user has told the host not to load a rule, or the file that imports it.
pub fn why_withheld(native: &dyn Native, rule: &Rule, agent: Option<&str>) -> Option<String> {
    if let Some(reason) = native.why_withheld(rule, agent) {
        return Some(reason);
    }
    // An importer has the scope of what it imports, so it differs only in where it is.
    let as_rule = |origin: &Origin| Rule {
        scope: rule.scope.clone(),
        ..Rule::plain(origin.source.clone(), origin.clone(), String::new())
    };
    rule.importers.iter().find_map(|origin| native.why_withheld(&as_rule(origin), agent))
}
