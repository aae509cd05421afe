//! Finds text that the `budget` setting prevents us from delivering.

use std::collections::{BTreeMap, HashSet};

use super::subject::Subject;
use crate::base::text;
use crate::base::text::series;
use crate::hook::preview::{Options, Preview};
use crate::hosts::{self, Host};
use crate::repo::RepoPath;
use crate::rules::sections::Outline;
use crate::rules::{Code, Fault, Layer, Rule};

/// With more always-on rules than this, we report one finding for all of them instead of one for each.
const MAX_NAMED: usize = 100;
const HELP: &str = "shorten the rules, narrow some to fewer paths, or raise `budget` in .inforce/config.toml";

pub fn find(subject: &Subject<'_>) -> Vec<Fault> {
    let shared = subject.stack.rules.iter().filter(|rule| rule.is_automatic() && rule.origin.layer != Layer::Operator);
    let (always, scoped): (Vec<&Rule>, Vec<&Rule>) = shared.partition(|rule| rule.scope.is_everywhere());
    [at_start(subject, &always), on_touch(subject.stack.settings.budget, &scoped)].concat()
}

/// Returns the number of characters in these rules if it exceeds the budget. Duplicate sections count once.
fn excess(rules: &[&Rule], budget: usize) -> Option<usize> {
    if rules.iter().map(|rule| rule.text.len()).sum::<usize>() <= budget {
        return None;
    }
    let mut met = HashSet::new();
    let mut chars = 0;
    for outline in rules.iter().map(|rule| Outline::new(&rule.text)) {
        let new = (0..outline.sections.len()).filter(|at| met.insert(outline.digest(*at)));
        chars += new.map(|at| outline.section_text(at).chars().count()).sum::<usize>();
    }
    if chars > budget { Some(chars) } else { None }
}

/// Reports one finding for several rules, and places it on the longest.
fn together(rules: &[&Rule], what: &str, budget: usize) -> Option<Fault> {
    let chars = text::grouped(excess(rules, budget)?);
    let limit = text::grouped(budget);
    let longest = rules.iter().rev().max_by_key(|rule| rule.text.len())?;
    let message = format!("{what} {chars} characters, and inforce delivers {limit}; this rule is the longest");
    Some(Fault::warning(Code::OverBudget, message, HELP).in_file(&longest.origin.source).at_line(longest.first_line))
}

/// Previews what each host's first request would get. A borrowed rule that is only offered does not count as lost.
fn at_start(subject: &Subject<'_>, rules: &[&Rule]) -> Vec<Fault> {
    let budget = subject.stack.settings.budget;
    if excess(rules, budget).is_none() {
        return Vec::new();
    }
    let root = subject.started_in(&RepoPath::ROOT);
    let stack = subject.stack.with_rules(root, rules.iter().copied().cloned().collect());
    let options = Options { known_rules: &subject.stack.rules, ..Options::default() };
    let previews = hosts::ALL.map(|host| (host, Preview::new(host, &stack, subject.user, &options)));
    if rules.len() <= MAX_NAMED {
        return rules.iter().filter_map(|rule| cut_short(rule, &previews, budget)).collect();
    }
    let losses = |preview: &Preview| rules.iter().filter(|rule| first_lost_block(preview, rule).is_some()).count();
    let Some((_, worst)) = previews.iter().max_by_key(|(_, preview)| losses(preview)) else { return Vec::new() };
    if losses(worst) == 0 {
        return Vec::new();
    }
    let expected: Vec<&Rule> = rules.iter().copied().filter(|rule| !worst.is_offered(rule)).collect();
    let what = format!("the {} hold", text::count(expected.len(), "always-on rule"));
    Vec::from_iter(together(&expected, &what, budget))
}

fn first_lost_block(preview: &Preview, rule: &Rule) -> Option<usize> {
    if preview.is_offered(rule) {
        return None;
    }
    preview.entry(rule)?.over.first().copied()
}

fn cut_short(rule: &Rule, previews: &[(&Host, Preview)], budget: usize) -> Option<Fault> {
    let mut titles = Vec::new();
    let mut blocks = Vec::new();
    for (host, preview) in previews {
        if let Some(block) = first_lost_block(preview, rule) {
            titles.push(host.about.title);
            blocks.push(block);
        }
    }
    let first = blocks.into_iter().min()?;
    let offset = Outline::new(&rule.text).blocks.get(first)?.offset;
    let limit = text::grouped(budget);
    let titles = if titles.len() == previews.len() { "any host".to_owned() } else { series(&titles, "and") };
    let message = format!("the budget of {limit} characters is spent, so this rule does not reach {titles} whole");
    Some(Fault::warning(Code::OverBudget, message, HELP).in_file(&rule.origin.source).at_line(rule.line_at(offset)))
}

/// Checks the rules that share a glob or a folder, since they are certain to be delivered together. Other overlaps are
/// not detected.
fn on_touch(budget: usize, rules: &[&Rule]) -> Vec<Fault> {
    let mut groups: BTreeMap<String, Vec<&Rule>> = BTreeMap::new();
    for rule in rules {
        for glob in rule.scope.paths().into_iter().filter(|glob| !glob.starts_with('!')) {
            groups.entry(glob).or_default().push(rule);
        }
    }
    let mut told = HashSet::new();
    let mut faults = Vec::new();
    for (glob, own) in &groups {
        // The folder-wide rules of each parent folder are delivered with them.
        let above = own[0].scope.folder.chain().map(|folder| format!("{folder}/**")).filter(|above| above != glob);
        let rules: Vec<&Rule> = above.filter_map(|above| groups.get(&above)).flatten().chain(own).copied().collect();
        if let Some(fault) = together(&rules, &format!("the rules for `{}` hold", text::shorten(glob, 80)), budget)
            && told.insert(fault.file.clone())
        {
            faults.push(fault);
        }
    }
    faults
}
