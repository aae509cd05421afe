//! This module works out which blocks of a rule a context still lacks, before the budget is applied.

use super::{cut, revise};
use crate::base::Digest;
use crate::delivery::candidate::Candidate;
use crate::delivery::decider::Decider;
use crate::delivery::moment::Moment;
use crate::delivery::state::entry::{By, Entry};
use crate::effects::Touch;
use crate::rules::sections::Outline;
use std::collections::HashMap;

/// A `Claim` names a rule whose text may be missing from the context, wholly or in part.
pub struct Claim<'a> {
    pub candidate: &'a Candidate<'a>,
    /// This touch triggered the rule, if any did.
    pub touch: Option<&'a Touch>,
}

pub struct Pending<'a> {
    pub candidate: &'a Candidate<'a>,
    /// The entry includes what the context has of the rule so far.
    pub entry: Entry,
    /// The context has an entry for the rule already.
    pub is_known: bool,
    outline: Outline<'a>,
    /// Each section has one digest.
    digests: Vec<Digest>,
    missing: Vec<usize>,
}

impl<'a> Pending<'a> {
    pub fn new(decider: &mut Decider<'a>, claim: &Claim<'a>) -> Self {
        let candidate = claim.candidate;
        let rule = candidate.rule;
        let outline = Outline::new(&rule.text);
        let moment = match claim.touch {
            _ if candidate.governs_the_command && !candidate.is_always_on => Moment::Command,
            Some(touch) if touch.writes_new_text() => Moment::Write,
            Some(_) => Moment::Touch,
            None => decider.context().moment,
        };
        let mut entry = decider.entry(candidate, By::Inforce, moment);
        entry.path = claim.touch.map(|touch| touch.path.clone());
        entry.rank = decider.rank(candidate);

        let old = decider.context().entries.get(&candidate.key).cloned();
        let mut missing = match &old {
            None => (0..outline.blocks.len()).collect(),
            Some(old) if old.wording == entry.wording => {
                entry = Entry { moment, path: entry.path, ..old.clone() };
                Vec::new()
            }
            Some(old) => revise::carry_over(decider, old, &mut entry, rule, &outline),
        };
        // Blocks that did not fit the budget of an earlier touch get another chance with this one.
        if claim.touch.is_some() {
            missing.append(&mut entry.over);
            missing.sort_unstable();
        }
        missing.retain(|block| !outline.blocks[*block].is_comment());
        if old.is_none() && claim.touch.is_some() {
            entry.host_may_repeat = decider.host_loads_on_read(candidate);
        }

        let digests = (0..outline.sections.len()).map(|section| outline.digest(section)).collect();
        Self { candidate, entry, is_known: old.is_some(), outline, digests, missing }
    }

    /// Returns the blocks to send: the missing ones, except for sections that another rule has already delivered.
    fn wanted(&self, twins: &Twins) -> Vec<usize> {
        let outline = &self.outline;
        let is_repeat: Vec<bool> = self.digests.iter().map(|digest| twins.has(*digest, &self.entry)).collect();
        let mut wanted = self.missing.clone();
        wanted.retain(|block| !is_repeat[outline.blocks[*block].section]);
        cut::drop_empty_headings(outline, &mut wanted);
        let says_nothing = |block: &usize| outline.blocks[*block].says_nothing();
        if wanted.iter().chain(&self.entry.pending).all(says_nothing) {
            wanted.clear();
        }
        wanted
    }

    /// Returns how many characters it would take to send the missing blocks.
    pub fn size(&self, twins: &Twins) -> usize {
        cut::size(&self.outline, &self.wanted(twins))
    }

    /// Returns the entry that the context would have if the whole rule were sent.
    pub fn as_sent(&self) -> Entry {
        Entry { sections: self.digests.clone(), ..self.entry.clone() }
    }

    /// Marks as many blocks as fit into `left` as pending, and subtracts their size from `left`. `budget` is the whole
    /// budget.
    pub fn settle(self, twins: &Twins, left: &mut usize, budget: usize) -> Entry {
        let wanted = self.wanted(twins);
        let (granted, over) = wanted.split_at(cut::fitting(&self.outline, &wanted, *left, budget));
        let cost = cut::size(&self.outline, granted);
        *left -= cost;

        let mut entry = self.entry;
        if self.candidate.is_always_on {
            entry.cost += cost;
        }
        entry.pending.extend(granted);
        entry.pending.sort_unstable();
        entry.over.extend(over);
        entry.over.sort_unstable();

        let mut is_brought: Vec<bool> = self.digests.iter().map(|digest| !twins.has(*digest, &entry)).collect();
        for block in &entry.over {
            is_brought[self.outline.blocks[*block].section] = false;
        }
        let brought = self.digests.iter().zip(is_brought).filter(|(_, is_brought)| *is_brought);
        entry.sections = brought.map(|(digest, _)| *digest).collect();
        entry
    }
}

/// This index finds the sections that a context has already, from another rule with the same words.
#[derive(Clone, Default)]
pub struct Twins {
    entries: Vec<Entry>,
    /// This maps a section to the indices of the entries that deliver it.
    holders: HashMap<Digest, Vec<usize>>,
}

impl Twins {
    pub fn add(&mut self, entry: &Entry) {
        for section in &entry.sections {
            self.holders.entry(*section).or_default().push(self.entries.len());
        }
        self.entries.push(entry.clone());
    }

    /// Checks whether another entry delivers this section for all the paths of `entry`.
    pub fn has(&self, section: Digest, entry: &Entry) -> bool {
        let mut holders = self.holders.get(&section).into_iter().flatten().map(|at| &self.entries[*at]);
        holders.any(|twin| twin.key != entry.key && twin.covers(entry))
    }
}
