//! This module adds up the sessions of projects that use a library, by repository and rule.

use std::collections::BTreeMap;

use crate::fleet::record::{Counts, Label, Repository, Rule};
use crate::ledger::switch_receipts::SwitchReceipt;
use crate::ledger::tally::{RuleCounts, Tally, is_foreign};

/// This holds a rule's id and its library. The rules that may not be named have neither.
type Name<'a> = (Option<&'a str>, Option<&'a str>);

/// This holds one repository's counts while they are being added up.
#[derive(Default)]
struct Sums<'a> {
    sessions: usize,
    rules: BTreeMap<Name<'a>, Rule>,
}

pub fn by_repository(tallies: &[Tally], receipts: &[&SwitchReceipt]) -> Vec<Repository> {
    let mut sums: BTreeMap<Option<&str>, Sums<'_>> = BTreeMap::new();
    for tally in tallies {
        sums.entry(tally.library_use.repository.as_deref()).or_default().add_session(tally);
    }
    for receipt in receipts.iter().filter(|receipt| !receipt.on) {
        if let Some(shared) = &receipt.shared_rule {
            let sums = sums.entry(receipt.library_use.repository.as_deref()).or_default();
            let name = (receipt.rule.as_deref(), shared.library.as_deref());
            sums.rule(name, Some(receipt.at), shared.is_staged).counts.track_record.switches += 1;
        }
    }
    let repository = |(name, sums): (Option<&str>, Sums<'_>)| Repository {
        repository: name.map(Label::from),
        sessions: sums.sessions,
        rules: sums.rules.into_values().collect(),
    };
    sums.into_iter().map(repository).collect()
}

impl<'a> Sums<'a> {
    /// Returns a rule's counts, after noting one use of it. The last use says whether the rule is staged.
    fn rule(&mut self, (id, library): Name<'a>, used_at: Option<u64>, is_staged: bool) -> &mut Rule {
        let rule = self.rules.entry((id, library)).or_insert_with(|| Rule {
            id: id.map(Label::from),
            library: library.map(Label::from),
            staged: false,
            last_used: None,
            counts: Counts::default(),
        });
        if used_at >= rule.last_used {
            rule.last_used = used_at;
            rule.staged = is_staged;
        }
        rule
    }

    fn add_session(&mut self, tally: &'a Tally) {
        self.sessions += 1;
        for ((id, library), counts) in of_session(tally) {
            let is_staged = id.is_some_and(|id| tally.shared_rules[id].is_staged);
            self.rule((id, library), counts.last_used, is_staged).counts.add(Counts {
                sessions: usize::from(counts.has_arrived()),
                holds: counts.holds,
                refusals: counts.refusals,
                findings: counts.findings.found,
                stopped: counts.findings.stopped,
                fixed: counts.findings.fixed,
                track_record: counts.track_record,
            });
        }
    }
}

/// Leaves out the rules of other repositories, since the session may have written to a personal one.
fn of_session(tally: &Tally) -> BTreeMap<Name<'_>, RuleCounts> {
    let mut by_name: BTreeMap<Name<'_>, RuleCounts> = BTreeMap::new();
    for (key, counts) in tally.rules.iter().filter(|(key, _)| !is_foreign(key)) {
        let name = match tally.shared_rules.get(&key.id) {
            Some(shared) => (Some(key.id.as_str()), shared.library.as_deref()),
            None => (None, None),
        };
        by_name.entry(name).or_default().add(counts);
    }
    by_name
}
