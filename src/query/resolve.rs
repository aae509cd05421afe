//! This module finds the text that is in force at the start or for some paths, and who would deliver it.

use std::path::PathBuf;

use serde::Serialize;

use super::Site;
use crate::base::{Result, text};
use crate::delivery::{self, By, Rank, Ranking};
use crate::hook::add_users_rules;
use crate::hook::preview::{Options, Preview};
use crate::hosts::{Host, Place};
use crate::repo::RepoPath;
use crate::rules::{Layer, Mode, Rule, When};
use crate::stack::Stack;

#[derive(Debug, Default, Serialize)]
pub struct Resolution {
    pub rules: Vec<Resolved>,
    /// The user has told the host not to load these rules.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub withheld: Vec<Withheld>,
    pub chars: usize,
}

impl Resolution {
    pub fn cost(&self) -> String {
        let (rules, chars, tokens) =
            (text::count(self.rules.len(), "rule"), text::grouped(self.chars), text::grouped(self.chars / 4));
        format!(
            "this is {rules} and {chars} characters, about {tokens} tokens; use `search` to get only the section that you need"
        )
    }
}

#[derive(Debug, Serialize)]
pub struct Resolved {
    pub id: String,
    pub layer: Layer,
    pub when: When,
    pub paths: Vec<String>,
    pub source: String,
    pub text: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub by: Option<By>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub over_budget: bool,
    /// The rule was written for another tool, and the main rules take precedence over it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub borrowed: bool,
    /// The model is told where to read the rule, and is not sent its text.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub offered: bool,
}

#[derive(Debug, Serialize)]
pub struct Withheld {
    pub id: String,
    pub reason: String,
}

/// Returns the rules in force. `all` adds every path rule and on-demand rule. A manual rule is shown only when it is
/// asked for by its id.
pub fn resolve(site: &Site, paths: &[PathBuf], host: Option<&Host>, all: bool) -> Result<(Resolution, Stack)> {
    let mut reads = site.locate(paths);
    let stack = if all { site.whole_stack()? } else { site.stack_for(&reads)? };
    let is_for_host = |rule: &Rule| host.is_none_or(|host| rule.is_for_host(host.name()));
    let in_force = stack.rules.iter().filter(|rule| rule.is_active() && !rule.text.is_empty() && is_for_host(rule));
    let rules: Vec<&Rule> = in_force.filter(|rule| applies(rule, site, &reads, all)).collect();
    if all {
        let path_rules = rules.iter().filter(|rule| rule.when() == When::Paths);
        reads.extend(path_rules.filter_map(|rule| Some((rule.scope.example()?, false))));
    }

    let mut resolution = match host {
        Some(host) => in_host(&rules, host, &stack, site, &reads),
        None => {
            let ranking = Ranking::new(&stack, None);
            Resolution {
                rules: rules.iter().map(|rule| Resolved::new(rule, &ranking)).collect(),
                ..Resolution::default()
            }
        }
    };
    resolution.rules.sort_by_key(|rule| !rule.borrowed);
    resolution.chars = resolution.rules.iter().map(|rule| rule.text.chars().count()).sum();
    Ok((resolution, stack))
}

fn applies(rule: &Rule, site: &Site, reads: &[(RepoPath, bool)], all: bool) -> bool {
    match rule.mode {
        Mode::Manual => false,
        _ if all => true,
        Mode::OnDemand | Mode::Command => false,
        Mode::Automatic if reads.is_empty() => rule.scope.holds_from(&site.project.start),
        Mode::Automatic => reads.iter().any(|(path, is_folder)| rule.scope.governs(path, *is_folder)),
    }
}

fn in_host(rules: &[&Rule], host: &Host, stack: &Stack, site: &Site, reads: &[(RepoPath, bool)]) -> Resolution {
    let preview = Preview::new(host, stack, &site.user, &Options { reads, ..Options::default() });
    let native = host.native(Place::new(&site.project, &site.user));
    let ranking = Ranking::new(stack, Some((host.name(), &*native)));
    let mut resolution = Resolution::default();
    for rule in rules {
        let by = preview.by(rule);
        if by.is_none()
            && let Some(reason) = delivery::why_withheld(&*native, rule, None)
        {
            resolution.withheld.push(Withheld { id: rule.id.clone(), reason });
            continue;
        }
        let is_listed_by_host = rule.mode == Mode::OnDemand && native.lists(rule);
        resolution.rules.push(Resolved {
            by: by.or(Some(if is_listed_by_host { By::Host } else { By::Inforce })),
            over_budget: preview.is_over_budget(rule),
            offered: preview.is_offered(rule),
            ..Resolved::new(rule, &ranking)
        });
    }
    resolution
}

impl Resolved {
    fn new(rule: &Rule, ranking: &Ranking<'_>) -> Self {
        Self {
            id: rule.id.clone(),
            layer: rule.origin.layer,
            when: rule.when(),
            paths: rule.scope.paths(),
            source: rule.origin.source.clone(),
            text: rule.text.clone(),
            by: None,
            over_budget: false,
            borrowed: ranking.of(rule) == Rank::Borrowed,
            offered: false,
        }
    }
}

/// Returns the exact text that we would add at a session's start, or when its model then reads these paths.
pub fn sent(site: &Site, paths: &[PathBuf], host: &Host) -> Result<(String, Stack)> {
    let reads = site.locate(paths);
    let switches = site.switches()?;
    let mut stack = site.stack_for(&reads)?;
    add_users_rules(&mut stack.rules, &*host.native(Place::new(&site.project, &site.user)), &switches.rules());
    let options = Options { reads: &reads, off: switches.off, in_parts: true, ..Options::default() };
    let preview = Preview::new(host, &stack, &site.user, &options);
    Ok((if paths.is_empty() { preview.start_text } else { preview.touch_text }, stack))
}
