//! This module works out what a host would miss in a project without inforce, according to our model of that host.

use serde::Serialize;

use crate::base::{User, text};
use crate::delivery::{self, By, Loaded, Native};
use crate::hook::preview::{Options, Preview};
use crate::hosts::{Host, Place};
use crate::repo::RepoPath;
use crate::rules::{Mode, Rule, Status};
use crate::stack::{Stack, exclude};

#[derive(Debug, Default, Serialize)]
pub struct Gap {
    /// The host does not load these always-on rules, or loads only part of them.
    pub at_start: Vec<String>,
    /// The host does not load these path rules even when a file is read.
    pub on_touch: Vec<String>,
    /// The host does not list these on-demand skills, or lists them without a description because it lacks room.
    pub skills: Vec<String>,
    /// The user told the host not to load these rules.
    pub withheld: Vec<String>,
    pub over_budget: Vec<String>,
    /// The model is only told where to read these borrowed rules.
    pub offered: Vec<String>,
    /// The host loads these files by itself, although `ignore`, `only` or a switch excludes them.
    pub unstoppable: Vec<String>,
    /// The host loads this many characters of rules at the start. `inforce_chars` counts those that we add.
    pub host_chars: usize,
    pub inforce_chars: usize,
}

impl Gap {
    pub fn new(host: &Host, stack: &Stack, user: &User) -> Self {
        let preview = Preview::new(host, stack, user, &Options::default());
        let native = host.native(Place::new(&stack.project, user));
        let loaded = native.at_start();
        let mut gap = Self {
            host_chars: loaded.iter().map(|loaded| loaded.text.chars().count()).sum(),
            inforce_chars: preview.start_text.chars().count(),
            unstoppable: unstoppable(host, stack, &loaded),
            skills: missed_skills(host, stack, &*native),
            ..Self::default()
        };
        let is_delivered = |rule: &&Rule| rule.is_automatic() && rule.is_for_host(host.name()) && rule.says_something();
        for rule in stack.rules.iter().filter(is_delivered) {
            let id = rule.id.clone();
            if preview.is_offered(rule) {
                gap.offered.push(id.clone());
            }
            if preview.is_over_budget(rule) {
                gap.over_budget.push(id.clone());
            }
            match preview.by(rule) {
                Some(By::Host) => {}
                Some(_) => gap.at_start.push(id),
                None if delivery::why_withheld(&*native, rule, None).is_some() => gap.withheld.push(id),
                None if rule.scope.holds_from(&stack.project.start) || native.loads_on_read(rule) => {}
                None => gap.on_touch.push(id),
            }
        }
        gap
    }

    /// Describes what the host misses, if anything, such as "3 always-on rules and 1 path rule, and 2 skills".
    pub fn missed(&self) -> Option<String> {
        let rules = counted(self.at_start.len(), self.on_touch.len());
        if self.skills.is_empty() {
            return rules;
        }
        let skills = text::count(self.skills.len(), "skill");
        Some(rules.map_or_else(|| skills.clone(), |rules| format!("{rules}, and {skills}")))
    }

    /// Returns a line that says how many rules are only offered, and which setting changes that.
    pub fn offers(&self) -> Option<String> {
        if self.offered.is_empty() {
            return None;
        }
        let rules = text::count(self.offered.len(), "always-on rule");
        Some(format!("{rules} from other tools' files: only listed for the model; raise `borrow` to send them in full"))
    }

    pub fn added(&self) -> Option<String> {
        let rules = counted(self.at_start.len() - self.offered.len(), self.on_touch.len())?;
        Some(format!(
            "in this project, inforce adds {rules} ({} characters at the start)",
            text::grouped(self.inforce_chars)
        ))
    }
}

fn missed_skills(host: &Host, stack: &Stack, native: &dyn Native) -> Vec<String> {
    let is_offered_here = |rule: &&Rule| {
        let is_for_host = rule.is_for_host(host.name()) && delivery::why_withheld(native, rule, None).is_none();
        rule.mode == Mode::OnDemand && stack.project.start.is_in(&rule.scope.folder) && is_for_host
    };
    let copies = stack.rules.iter().filter(|rule| rule.origin.format.is_skill()).filter(is_offered_here);
    let listed: Vec<&Rule> = copies.clone().filter(|copy| native.lists(copy)).collect();
    let undescribed = native.undescribed(&listed);
    let is_missed = |name: &&str| {
        listed.iter().all(|copy| copy.skill_name() != Some(name)) || undescribed.iter().any(|other| other == name)
    };
    copies.filter(|copy| copy.is_active()).filter_map(Rule::skill_name).filter(is_missed).map(str::to_owned).collect()
}

fn counted(always_on: usize, for_paths: usize) -> Option<String> {
    match (always_on, for_paths) {
        (0, 0) => None,
        (_, 0) => Some(text::count(always_on, "always-on rule")),
        (0, _) => Some(text::count(for_paths, "path rule")),
        _ => Some(format!("{} and {}", text::count(always_on, "always-on rule"), text::count(for_paths, "path rule"))),
    }
}

/// Returns the start files that a host loads although our settings or a switch exclude them.
pub fn unstoppable(host: &Host, stack: &Stack, loaded: &[Loaded]) -> Vec<String> {
    let is_excluded = |rule: &&Rule| rule.status == Status::Off || !rule.is_for_host(host.name());
    let excluded: Vec<&Rule> = stack.rules.iter().filter(is_excluded).collect();
    let is_ignored = |path: &RepoPath| exclude::lists(&stack.settings.ignore, path);
    let name = |loaded: &Loaded| {
        let path = RepoPath::within(&stack.project.root, &loaded.file).filter(is_ignored).map(|path| path.to_string());
        path.or_else(|| excluded.iter().find(|rule| rule.origin.file == loaded.file).map(|rule| rule.id.clone()))
    };
    loaded.iter().filter_map(name).collect()
}
