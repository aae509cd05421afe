//! Finds copies of one text that are kept for several hosts and have drifted apart. Both versions are then delivered.
//!
//! Copies share most of their lines, while files that merely cover the same topic share hardly any. An index of lines
//! finds the most similar earlier rule for each rule.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};

use super::merging::Adviser;
use super::subject::Subject;
use crate::base::Digest;
use crate::repo::RepoPath;
use crate::rules::formats::Layout;
use crate::rules::sections::{Block, Outline};
use crate::rules::{Code, Fault, Rule};

/// A line that appears in more rules than this is boilerplate, and is no evidence of copying.
const MAX_HOLDERS: usize = 8;

pub fn find(subject: &Subject<'_>) -> Vec<Fault> {
    let mut folders: BTreeMap<&RepoPath, Vec<&Rule>> = BTreeMap::new();
    let mut skills: HashMap<(&RepoPath, &str), &Rule> = HashMap::new();
    let mut faults = Vec::new();
    for rule in &subject.rules {
        let Some(name) = rule.skill_name() else {
            folders.entry(&rule.origin.folder).or_default().push(rule);
            continue;
        };
        let first = *skills.entry((&rule.origin.folder, name)).or_insert(rule);
        if first.origin.file != rule.origin.file && lines(first) != lines(rule) {
            faults.push(drifted(rule, first, "keep one, and let `inforce skills sync` link it for the other hosts"));
        }
    }
    let mut adviser = Adviser::new(subject);
    for rules in folders.values().filter(|rules| rules.len() > 1) {
        for (copy, first) in unequal_copies(rules) {
            faults.push(drifted(copy, first, &adviser.advise(copy, first)));
        }
    }
    faults
}

/// Returns each rule that is a modified copy of an earlier rule, paired with that rule.
fn unequal_copies<'a>(rules: &[&'a Rule]) -> Vec<(&'a Rule, &'a Rule)> {
    let all: Vec<HashSet<u64>> = rules.iter().map(|rule| lines(rule)).collect();
    let mut holders: HashMap<u64, Vec<usize>> = HashMap::new();
    let mut pairs = Vec::new();
    for (at, rule) in rules.iter().copied().enumerate() {
        let own = &all[at];
        let mut nearest = None;
        let mut best = 0;
        for (other, shared) in shared_lines(&mut holders, at, own) {
            let percent = shared * 100 / own.len().max(all[other].len());
            if shared > 1 && percent > best && threshold(rule, rules[other]).is_some_and(|least| percent >= least) {
                nearest = Some(other);
                best = percent;
            }
        }
        let Some(other) = nearest else { continue };
        if *own != all[other] && !extends(rule, rules[other]) && !extends(rules[other], rule) {
            pairs.push((rule, rules[other]));
        }
    }
    pairs
}

/// Counts how many of a rule's lines each earlier rule has, and then adds the rule to `holders`.
fn shared_lines(holders: &mut HashMap<u64, Vec<usize>>, rule: usize, lines: &HashSet<u64>) -> BTreeMap<usize, usize> {
    let mut shared = BTreeMap::new();
    for line in lines {
        let holding = holders.entry(*line).or_default();
        if holding.len() >= MAX_HOLDERS {
            continue;
        }
        for other in holding.iter() {
            *shared.entry(*other).or_default() += 1;
        }
        holding.push(rule);
    }
    shared
}

/// Returns the percentage of lines that two rules must share to count as copies. Returns `None` if they cannot be
/// copies, as with sibling files made from one template.
fn threshold(one: &Rule, other: &Rule) -> Option<usize> {
    let stem = |rule: &Rule| rule.origin.source.rsplit('/').next()?.split('.').next().map(str::to_owned);
    let is_single = |rule: &Rule| matches!(rule.origin.format.layout, Layout::File(_));
    let is_namesake = stem(one) == stem(other) || is_single(one) && is_single(other);
    let is_sibling = one.origin.format.is(other.origin.format);
    let has_same_scope = one.scope == other.scope;
    if is_namesake && (!is_sibling || has_same_scope) {
        Some(50)
    } else if !is_sibling && has_same_scope {
        Some(70)
    } else {
        None
    }
}

/// Checks whether `one` has all the sections of `other`. It then only adds text, so the two cannot disagree.
fn extends(one: &Rule, other: &Rule) -> bool {
    let sections = |rule: &Rule| {
        let outline = Outline::new(&rule.text);
        let said: Vec<&Block<'_>> =
            outline.blocks.iter().filter(|block| !block.is_heading && !block.is_comment()).collect();
        let body = |blocks: &[&Block<'_>]| {
            Digest::of_words(&blocks.iter().map(|block| block.text).collect::<Vec<_>>().join(" "))
        };
        said.chunk_by(|a, b| a.section == b.section).map(body).collect::<HashSet<_>>()
    };
    sections(one).is_superset(&sections(other))
}

/// Hashes each line and pairs it with its number. Headings and comments are skipped, because they name the file or its
/// generator and differ between copies by design.
fn numbered(rule: &Rule) -> impl Iterator<Item = (u64, usize)> {
    rule.numbered_lines().filter_map(|(line, number)| {
        let line = line.trim();
        if !line.contains(char::is_alphanumeric) || line.starts_with('#') || line.starts_with("<!--") {
            return None;
        }
        let mut hasher = DefaultHasher::new();
        for word in line.trim_start_matches(['-', '*', '+']).split_whitespace() {
            word.hash(&mut hasher);
        }
        Some((hasher.finish(), number))
    })
}

fn lines(rule: &Rule) -> HashSet<u64> {
    numbered(rule).map(|(line, _)| line).collect()
}

/// Builds the finding, which points at the first line that only one of the two files has.
fn drifted(copy: &Rule, first: &Rule, help: &str) -> Fault {
    let own = lines(copy);
    let others = lines(first);
    let (rule, other, lacks) = if own.is_subset(&others) { (first, copy, &own) } else { (copy, first, &others) };
    let line = numbered(rule).find(|(line, _)| !lacks.contains(line)).map_or(rule.first_line, |(_, number)| number);
    let shared = own.intersection(&others).count();
    let of = own.len().max(others.len());
    let message = format!("this file and {} have drifted apart: {shared} of {of} lines agree", other.origin.source);
    Fault::warning(Code::CopiesDrifted, message, help).in_file(&rule.origin.source).at_line(line)
}
