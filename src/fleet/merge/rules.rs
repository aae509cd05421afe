//! This module adds up the machines' counts, by rule and by repository.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::clock::Clock;
use super::latest::Latest;
use crate::fleet::record::{Counts, Label, Record, Rule};
use crate::ledger::tally::Readiness;

#[derive(Debug, Serialize)]
pub struct RuleTotal {
    pub id: Option<Label>,
    pub library: Option<Label>,
    /// This is set for a repository's own rule, since another repository may give the same id to another rule.
    pub repository: Option<Label>,
    /// The rule had findings on this many machines.
    pub machines: usize,
    /// The rule had findings in this many repositories.
    pub repositories: usize,
    pub staged: bool,
    pub readiness: Readiness,
    #[serde(flatten)]
    pub counts: Counts,
}

#[derive(Debug, Serialize)]
pub struct RepositoryTotal {
    pub repository: Option<Label>,
    pub machines: usize,
    pub sessions: usize,
    pub findings: usize,
}

#[derive(Default)]
struct Sum<'a> {
    counts: Counts,
    /// These are positions in the list of records.
    machines: BTreeSet<usize>,
    repositories: BTreeSet<&'a Option<Label>>,
    /// For each ref of its library, the machine with the best knowledge says whether the rule is staged there.
    best_knowledge: BTreeMap<Option<&'a Label>, Knowledge>,
}

/// A rule that was promoted is still staged on a machine that is behind, and in older sessions.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Knowledge {
    is_current: bool,
    last_used: Option<u64>,
    is_staged: bool,
}

/// Returns the rule with the most findings first.
pub fn by_rule(records: &[Record], latest: &Latest, clock: Clock) -> Vec<RuleTotal> {
    let mut sums: BTreeMap<_, Sum<'_>> = BTreeMap::new();
    for (position, record) in records.iter().enumerate() {
        let is_current = record.libraries.iter().all(|library| latest.commit_after(library).is_none());
        for repository in &record.repositories {
            for rule in &repository.rules {
                let sum = sums.entry(name_of(rule, &repository.repository)).or_default();
                sum.counts.add(rule.counts);
                if rule.counts.findings > 0 {
                    sum.machines.insert(position);
                    sum.repositories.insert(&repository.repository);
                }
                let last_used = clock.believed(rule.last_used);
                let knowledge = Knowledge { is_current, last_used, is_staged: rule.staged };
                let best = sum.best_knowledge.entry(ref_of(rule, record)).or_insert(knowledge);
                *best = knowledge.max(*best);
            }
        }
    }

    let mut totals = Vec::new();
    for ((id, library, repository), sum) in sums {
        let staged = sum.best_knowledge.values().any(|knowledge| knowledge.is_staged);
        totals.push(RuleTotal {
            id: id.cloned(),
            library: library.cloned(),
            repository: repository.cloned(),
            machines: sum.machines.len(),
            repositories: sum.repositories.len(),
            staged,
            readiness: if id.is_some() { sum.counts.track_record.readiness(staged) } else { Readiness::Undecided },
            counts: sum.counts,
        });
    }
    totals.sort_by_key(|total| Reverse((total.counts.findings, total.counts.sessions)));
    totals
}

fn ref_of<'a>(rule: &Rule, record: &'a Record) -> Option<&'a Label> {
    record.libraries.iter().find(|library| Some(&library.name) == rule.library.as_ref())?.git_ref.as_ref()
}

/// Returns a rule's id, and either its library or its repository.
fn name_of<'a>(
    rule: &'a Rule,
    repository: &'a Option<Label>,
) -> (Option<&'a Label>, Option<&'a Label>, Option<&'a Label>) {
    let is_the_repositorys = rule.id.is_some() && rule.library.is_none();
    (rule.id.as_ref(), rule.library.as_ref(), if is_the_repositorys { repository.as_ref() } else { None })
}

/// Returns the repository with the most sessions first.
pub fn by_repository(records: &[Record]) -> Vec<RepositoryTotal> {
    let mut totals: BTreeMap<&Option<Label>, RepositoryTotal> = BTreeMap::new();
    for counted in records.iter().flat_map(|record| &record.repositories) {
        let new = || RepositoryTotal { repository: counted.repository.clone(), machines: 0, sessions: 0, findings: 0 };
        let total = totals.entry(&counted.repository).or_insert_with(new);
        total.machines += 1;
        total.sessions += counted.sessions;
        total.findings += counted.rules.iter().map(|rule| rule.counts.findings).sum::<usize>();
    }
    let mut totals: Vec<RepositoryTotal> = totals.into_values().collect();
    totals.sort_by_key(|total| Reverse(total.sessions));
    totals
}
