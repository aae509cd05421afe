//! This module holds the state of the decision on one event. A step changes the context only by adding a record.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};

use super::candidate::Candidate;
use super::host::event::Reply;
use super::host::native::why_withheld;
use super::inputs::{Inputs, Relation};
use super::moment::Moment;
use super::state::context::Context;
use super::state::entry::{By, Entry, sections_of};
use super::state::rank::{Rank, Ranking};
use super::state::record::Record;
use super::state::session::Fact;
use crate::base::Digest;
use crate::rules::Rule;
use crate::rules::sections::{Block, Outline};

#[derive(Debug, Default)]
pub struct Decision {
    pub reply: Reply,
    /// This line is shown to the user.
    pub notice: Option<String>,
    pub records: Vec<Record>,
    pub facts: Vec<Fact>,
    /// The records refer to these texts.
    pub texts: Vec<String>,
    /// This is the context after the records have been applied.
    pub context: Context,
}

pub struct Decider<'a> {
    pub inputs: Inputs<'a>,
    pub candidates: &'a [Candidate<'a>],
    pub out: Decision,
    ranking: Ranking<'a>,
    /// This maps the words of each block to the rules that contain it. It is built when the first edit is found.
    holders: OnceCell<HashMap<Digest, Vec<&'a Candidate<'a>>>>,
}

impl<'a> Decider<'a> {
    pub fn new(inputs: Inputs<'a>, candidates: &'a [Candidate<'a>], context: Context) -> Self {
        let ranking = Ranking::new(inputs.home.stack, Some((inputs.host, inputs.native)));
        let out = Decision { context, ..Decision::default() };
        Self { inputs, candidates, out, ranking, holders: OnceCell::new() }
    }

    pub fn context(&self) -> &Context {
        &self.out.context
    }

    pub fn record(&mut self, record: Record) {
        self.out.context.apply(record.clone());
        self.out.records.push(record);
    }

    /// Returns an entry for a rule, with its sections not yet listed.
    pub fn entry(&self, candidate: &Candidate<'_>, by: By, moment: Moment) -> Entry {
        let entry = Entry::new(candidate.rule, by, moment);
        Entry { key: candidate.key.clone(), checkout: candidate.checkout.as_other(), ..entry }
    }

    /// Returns the entry for a rule that the context has in this wording. The text is stored, so that a later edit can
    /// be compared with it.
    pub fn arrived(&mut self, candidate: &Candidate<'_>, text: &str, by: By, moment: Moment) -> Entry {
        self.out.texts.push(text.to_owned());
        Entry { wording: Digest::of(text), sections: sections_of(text), ..self.entry(candidate, by, moment) }
    }

    pub fn rank(&self, candidate: &Candidate<'_>) -> Rank {
        let checkout = candidate.checkout;
        if checkout.relation == Relation::Home {
            return self.ranking.of(candidate.rule);
        }
        let rank = Ranking::new(checkout.stack, None).of(candidate.rule);
        match rank {
            Rank::Borrowed if candidate.rule.top().format.owner == Some(self.inputs.host) => Rank::Main,
            // Another repository cannot push this one's rules out of the budget.
            _ if checkout.relation == Relation::Foreign => rank.max(Rank::Main),
            _ => rank,
        }
    }

    pub fn host_loads_on_read(&self, candidate: &Candidate<'_>) -> bool {
        let copies = self.inputs.home.stack.copies.iter().filter(|copy| copy.of == candidate.key);
        let mut sources = std::iter::once(candidate.rule).chain(copies.map(|copy| &copy.rule));
        candidate.checkout.relation == Relation::Home && sources.any(|rule| self.inputs.native.loads_on_read(rule))
    }

    /// Adds these lines to the context's notes, except for those that it already has.
    pub fn note_once(&mut self, mut lines: Vec<String>) {
        if lines.is_empty() {
            return;
        }
        let known: HashSet<&String> = self.context().notes.iter().collect();
        lines.retain(|line| !known.contains(line));
        if !lines.is_empty() {
            self.record(Record::Noted(lines));
        }
    }

    pub fn is_withheld(&self, rule: &Rule) -> bool {
        why_withheld(self.inputs.native, rule, self.context().agent.as_deref()).is_some()
    }

    /// Returns the rules in force that contain a block with the same words.
    pub fn holders_of(&self, block: &Block<'_>) -> &[&'a Candidate<'a>] {
        let holders = self.holders.get_or_init(|| {
            let mut holders: HashMap<Digest, Vec<_>> = HashMap::new();
            for candidate in self.candidates {
                for block in Outline::new(&candidate.rule.text).blocks {
                    holders.entry(Digest::of_words(block.text)).or_default().push(candidate);
                }
            }
            holders
        });
        holders.get(&Digest::of_words(block.text)).map_or(&[], Vec::as_slice)
    }

    /// Returns the rules that have pending text. Borrowed rules come first, because a later rule wins.
    pub fn pending(&self) -> Vec<(&'a Rule, &Entry)> {
        let context = self.context();
        let pending = self.candidates.iter().filter(|candidate| context.has_pending(&candidate.key));
        let mut pending: Vec<_> = pending.map(|candidate| (candidate.rule, &context.entries[&candidate.key])).collect();
        pending.sort_by_key(|(_, entry)| entry.rank != Rank::Borrowed);
        pending
    }
}
