//! Orders the rules, and settles which of them are in force.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use super::request::Request;
use super::settings::Settings;
use crate::repo::RepoPath;
use crate::rules::glob::Glob;
use crate::rules::{Code, Fault, Layer, Mode, Rule, Status};

/// This limit keeps the work linear when every rule imports the same file. If a duplicate is missed, delivery still
/// sends its text only once.
const MAX_TWINS: usize = 32;

pub fn settle(rules: &mut [Rule], root: &Path, settings: &Settings, request: &Request, faults: &mut Vec<Fault>) {
    rules.sort_by_key(|rule| (rule.origin.layer, rule.origin.folder.depth()));
    overrule_namesakes(rules, faults);
    replace(rules, faults);
    supersede(rules, faults);
    restrict(rules, settings);
    for rule in rules.iter_mut().filter(|rule| rule.is_active() && is_switched_off(rule, request)) {
        rule.status = Status::Off;
    }
    follow_importers(rules);
    merge_twins(rules, root, &request.off);
}

fn is_switched_off(rule: &Rule, request: &Request) -> bool {
    if rule.is_forced() {
        return !rule.is_locked && request.lifted.contains(&rule.id);
    }
    request.off.contains(&rule.id)
}

/// A forced rule keeps its id against the rules of users and projects, in any layer and any format.
fn overrule_namesakes(rules: &mut [Rule], faults: &mut Vec<Fault>) {
    let is_candidate = |rule: &Rule| rule.is_active() && rule.importers.is_empty();
    let forced = (0..rules.len()).filter(|at| rules[*at].is_forced() && is_candidate(&rules[*at]));
    let holders: HashMap<String, usize> = forced.rev().map(|at| (rules[at].id.clone(), at)).collect();
    for at in 0..rules.len() {
        if let Some(&holder) = holders.get(&rules[at].id)
            && !rules[at].is_managed
            && is_candidate(&rules[at])
        {
            faults.push(cannot("replace", &rules[at], &rules[holder]));
            rules[at].status = Status::Overruled(rules[holder].origin.source.clone());
        }
    }
}

/// A rule in a narrower layer replaces a broader rule with the same id, unless the broader rule is final.
fn replace(rules: &mut [Rule], faults: &mut Vec<Fault>) {
    // This maps each id and folder to the rule that has that id there.
    let mut holders: HashMap<String, HashMap<RepoPath, usize>> = HashMap::new();
    for at in 0..rules.len() {
        let (before, rest) = rules.split_at_mut(at);
        let rule = &mut rest[0];
        if !rule.origin.format.has_ids || !rule.is_active() {
            continue;
        }
        let holders = holders.entry(rule.id.clone()).or_default();
        let broader = rule.origin.folder.chain().filter_map(|folder| holders.get(&folder)).last();
        match broader.map(|other| &mut before[*other]) {
            Some(broader) if broader.is_final => {
                rule.status = Status::Overruled(broader.origin.source.clone());
                faults.push(cannot("replace", rule, broader));
                continue;
            }
            Some(broader) if broader.origin.folder == rule.origin.folder => {
                broader.status = Status::Replaced(rule.origin.source.clone())
            }
            Some(broader) => broader.scope.except.push(rule.origin.folder.clone()),
            None => {}
        }
        holders.insert(rule.origin.folder.clone(), at);
    }
}

fn supersede(rules: &mut [Rule], faults: &mut Vec<Fault>) {
    let mut successors: HashMap<String, Vec<usize>> = HashMap::new();
    for (at, new) in rules.iter().enumerate().filter(|(_, rule)| rule.is_active()) {
        for id in new.supersedes.iter().filter(|id| **id != new.id) {
            successors.entry(id.clone()).or_default().push(at);
        }
    }
    for at in 0..rules.len() {
        for successor in successors.get(&rules[at].id).into_iter().flatten() {
            let (old, new) = (&rules[at], &rules[*successor]);
            if !old.origin.folder.is_in(&new.origin.folder) {
                continue;
            }
            let is_mutual = || successors.get(&new.id).is_some_and(|others| others.contains(&at));
            match old.status {
                // A final rule can be retired only in its own file, which a guard protects.
                Status::Active if old.is_final => faults.push(cannot("supersede", new, old)),
                Status::Active if is_mutual() => {
                    let message = format!("this rule and `{}` supersede each other, so both stay in force", old.id);
                    let fault = Fault::warning(Code::SupersedeCycle, message, "remove `supersedes` from the older one");
                    faults.push(fault.in_file(&new.origin.source).at_line(new.front.line("supersedes")));
                }
                Status::Active | Status::Superseded(_) => rules[at].status = Status::Superseded(Some(new.id.clone())),
                _ => {}
            }
        }
    }
}

fn cannot(verb: &str, rule: &Rule, fixed: &Rule) -> Fault {
    let message = format!("this rule cannot {verb} {}, which is final", fixed.origin.source);
    Fault::warning(Code::FinalRule, message, "change that rule itself, or make this one stand beside it")
        .in_file(&rule.origin.source)
}

/// Applies the `only` setting. A project cannot use it to keep a broader layer's final rule from a host.
fn restrict(rules: &mut [Rule], settings: &Settings) {
    for (pattern, hosts) in &settings.only {
        let glob = if pattern.contains(['*', '{']) { Glob::new(pattern).ok() } else { None };
        let fits = |name: &str| name == pattern || glob.as_ref().is_some_and(|glob| glob.matches(name));
        for rule in rules.iter_mut().filter(|rule| fits(&rule.id) || fits(&rule.origin.source)) {
            if !rule.is_final || rule.origin.layer >= Layer::Repository {
                narrow_hosts(rule, hosts);
            }
        }
    }
}

fn narrow_hosts(rule: &mut Rule, hosts: &[String]) {
    rule.hosts = Some(hosts.iter().filter(|host| rule.is_for_host(host)).cloned().collect());
}

/// Puts each import in force exactly where its importer is. An import always comes after its importer in the list.
fn follow_importers(rules: &mut [Rule]) {
    for at in 1..rules.len() {
        let (before, rest) = rules.split_at_mut(at);
        let rule = &mut rest[0];
        let Some(depth) = rule.importers.len().checked_sub(1) else { continue };
        let Some(parent) = before.iter().rfind(|parent| parent.importers.len() == depth) else { continue };
        rule.scope.except.clone_from(&parent.scope.except);
        rule.scope.lifted.clone_from(&parent.scope.lifted);
        if !parent.is_active() {
            rule.status = parent.status.clone();
        }
        if let Some(hosts) = &parent.hosts {
            narrow_hosts(rule, hosts);
        }
    }
}

/// Marks duplicates, so that a file that is also reached through a link or an import counts as one rule.
fn merge_twins(rules: &mut [Rule], root: &Path, off: &BTreeSet<String>) {
    let is_second_way =
        |rule: &Rule| !rule.origin.format.is_skill() && (!rule.importers.is_empty() || rule.origin.is_link(root));
    if !rules.iter().any(is_second_way) {
        return;
    }
    let mut order: Vec<usize> = (0..rules.len()).collect();
    order.sort_by_key(|at| is_second_way(&rules[*at]));
    let mut kept: HashMap<PathBuf, Vec<usize>> = HashMap::new();
    for at in order {
        let rule = &rules[at];
        let same_file = kept.entry(rule.origin.file.clone()).or_default();
        // A guard or a check acts under its own name, so it is never a duplicate of another rule.
        if is_second_way(rule) && !rule.polices() {
            // Switching a rule off disables its file, however the file is reached.
            let stands_for_it = |other: &Rule| {
                let is_as_firm = other.is_forced() && other.is_active() || !rule.is_forced();
                (other.is_active() || off.contains(&other.id)) && is_as_firm && covers(other, rule)
            };
            if let Some(&twin) = same_file.iter().take(MAX_TWINS).find(|other| stands_for_it(&rules[**other])) {
                // Another tool's file becomes the project's own once a main file imports it or links to it.
                rules[twin].is_included |= rule.is_active() && rule.is_for_every_agent();
                rules[at].status = Status::Duplicate(rules[twin].id.clone());
                continue;
            }
        }
        same_file.push(at);
    }
}

/// Checks whether `wide` is delivered in every place, at every moment and to every agent that `narrow` is.
fn covers(wide: &Rule, narrow: &Rule) -> bool {
    let is_alike = wide.scope == narrow.scope && wide.mode == narrow.mode && wide.commands == narrow.commands;
    let has_no_gaps = wide.scope.globs.is_none() && wide.scope.lifted.is_empty();
    let holds_in_all_of_it =
        wide.mode == Mode::Automatic && has_no_gaps && narrow.scope.folder.is_in(&wide.scope.folder);
    let reaches_its_hosts = wide.hosts.is_none() || wide.hosts == narrow.hosts;
    (is_alike || holds_in_all_of_it) && reaches_its_hosts && wide.agents == narrow.agents
}
