//! This module describes what a host does with rules by itself. Each host supplies a model of that behaviour.

use std::ops::Range;
use std::path::PathBuf;

use crate::effects::Touch;
use crate::rules::{Origin, Rule};

/// When in doubt, a method answers that the host does not load the rule. A repeat only costs tokens, whereas a miss
/// loses the rule.
pub trait Native {
    /// Returns the files that the host would load if it read them now.
    fn at_start(&self) -> Vec<Loaded>;

    /// Returns the start files that the host loads a second time, each with the start file that imports it.
    fn imported_again(&self) -> Vec<(PathBuf, PathBuf)> {
        Vec::new()
    }

    /// Checks whether a subagent of this type gets the start files too.
    fn reaches_subagent(&self, _kind: Option<&str>) -> bool {
        true
    }

    /// Checks whether the host loads a rule that governs this touch, once the call has run.
    fn on_touch(&self, _rule: &Rule, _touch: &Touch) -> bool {
        false
    }

    /// Checks whether the host loads a rule when a typical file in its scope is read.
    fn loads_on_read(&self, rule: &Rule) -> bool {
        rule.scope.example().is_some_and(|path| self.on_touch(rule, &Touch::read(path, false)))
    }

    /// Checks whether the host shows the model an edit of a rule that it loaded on a touch.
    fn reports_edits(&self, _rule: &Rule) -> bool {
        false
    }

    /// Returns the reason if the user has told the host not to load a rule. `agent` is a subagent's type.
    fn why_withheld(&self, _rule: &Rule, _agent: Option<&str>) -> Option<String> {
        None
    }

    /// Checks whether the user has told the host to load no text at all from this project.
    fn withholds_project(&self) -> bool {
        false
    }

    /// Returns the user's own path rules for this host, which the host itself loads only after a file is written.
    fn user_rules(&self) -> Vec<Rule> {
        Vec::new()
    }

    /// Checks whether the host offers this skill or on-demand rule to the model.
    fn lists(&self, rule: &Rule) -> bool;

    /// Takes skills that the host lists, and returns the names of those whose descriptions do not fit into its list.
    fn undescribed(&self, _skills: &[&Rule]) -> Vec<String> {
        Vec::new()
    }

    /// Checks whether the host lists a skill twice if two files define a skill of the same name.
    fn lists_each_copy(&self) -> bool {
        false
    }

    /// Returns the ranges of a rule's text that the host mistakes for imports and replaces with an error.
    fn false_imports(&self, _rule: &Rule) -> Vec<Range<usize>> {
        Vec::new()
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Loaded {
    /// Every link in this path is resolved.
    pub file: PathBuf,
    /// This is the text as the model gets it, after the host has cut or garbled it.
    pub text: String,
}

/// Returns the reason if the user has told the host not to load a rule, or a file that imports it. A forced rule
/// is never withheld.
pub fn why_withheld(native: &dyn Native, rule: &Rule, agent: Option<&str>) -> Option<String> {
    if rule.is_forced() {
        return None;
    }
    if let Some(reason) = native.why_withheld(rule, agent) {
        return Some(reason);
    }
    // An importer has the same scope as the rule that it imports, so only its location differs.
    let as_rule = |origin: &Origin| Rule {
        scope: rule.scope.clone(),
        ..Rule::plain(origin.source.clone(), origin.clone(), String::new())
    };
    rule.importers.iter().find_map(|origin| native.why_withheld(&as_rule(origin), agent))
}
