//! Replays a ledger's records to build a timeline of what each one delivered.

use std::collections::HashMap;

use super::checkouts::Checkouts;
use super::elsewhere;
use super::timeline::{Arrival, Conversation, Evidence, Happening, Timeline, Unsent, What, Why};
use crate::base::Digest;
use crate::delivery::{Act, By, Cause, Context, Entry, Fact, FindingNote, Moment, Receipt, Record, Sent};
use crate::ledger::Texts;
use crate::ledger::history::Past;
use crate::rules::Key;

/// Reads any number of sessions. They share most wordings, so it measures each wording only once.
pub struct Reader {
    with_texts: bool,
    /// At most this many bytes of one ledger are read.
    most_bytes: u64,
    sizes: HashMap<Digest, usize>,
}

impl Reader {
    pub fn new() -> Self {
        Self { with_texts: false, most_bytes: u64::MAX, sizes: HashMap::new() }
    }

    pub fn within(most_bytes: u64) -> Self {
        Self { most_bytes, ..Self::new() }
    }

    pub fn timeline(&mut self, past: &Past) -> Timeline {
        let mut timeline = Timeline {
            host: past.host.clone(),
            session: past.session.clone(),
            root: past.root.clone(),
            branch: past.branch.clone(),
            started_at: past.started_at,
            updated_at: past.updated_at,
            ..Timeline::default()
        };
        let mut wordings =
            Wordings { texts: Texts::new(&past.state), with_texts: self.with_texts, sizes: &mut self.sizes };
        let mut replays: Vec<Replay> = Vec::new();
        let mut places: HashMap<String, usize> = HashMap::new();
        let mut checkouts = Checkouts::default();
        for line in past.lines_within(self.most_bytes) {
            for fact in line.facts {
                note(&mut timeline, fact, line.at);
            }
            if line.records.is_empty() {
                continue;
            }
            let place = *places.entry(line.context.clone()).or_insert(replays.len());
            if place == replays.len() {
                replays.push(Replay::new(line.context));
            }
            for record in line.records {
                if let Record::Entered(entry) = &record {
                    checkouts.learn_from(entry);
                }
                replays[place].take(record, line.at, &mut wordings);
            }
        }
        timeline.contexts = replays.into_iter().map(Replay::finish).collect();
        elsewhere::fill_in(&mut timeline);
        checkouts.rename_keys(&mut timeline);
        timeline
    }
}

impl Default for Reader {
    fn default() -> Self {
        Self::new()
    }
}

impl Timeline {
    pub fn new(past: &Past, with_texts: bool) -> Self {
        Reader { with_texts, ..Reader::new() }.timeline(past)
    }
}

fn note(timeline: &mut Timeline, fact: Fact, at: u64) {
    match fact {
        Fact::Uses { elsewhere, library_use } => timeline.part(elsewhere).library_uses.push((at, library_use)),
        Fact::Shared { elsewhere, id, rule } => drop(timeline.part(elsewhere).shared_rules.insert(id, rule)),
        Fact::Touched(path) => timeline.touched.push(path),
        Fact::SwitchedOff(names) => timeline.switched_off.extend(names),
        _ => {}
    }
}

/// A `Replay` holds one context while its records are being replayed.
struct Replay {
    conversation: Conversation,
    /// This is the context before the next record is applied.
    state: Context,
    /// These wordings went with the last request, in a host with a request channel.
    standing: HashMap<Key, Digest>,
}

impl Replay {
    fn new(context: String) -> Self {
        let conversation = Conversation { context, ..Conversation::default() };
        Self { conversation, state: Context::default(), standing: HashMap::new() }
    }

    fn take(&mut self, record: Record, at: u64, wordings: &mut Wordings<'_>) {
        match &record {
            Record::Opened { cause, start_files, kept, is_fresh, .. } => {
                if *cause == Cause::Compaction && *is_fresh {
                    self.forget_announced_compaction();
                }
                let mut entries: Vec<&Entry> = start_files.iter().collect();
                if !self.state.is_open {
                    entries.extend(kept);
                }
                self.open(*cause, &entries, at, wordings);
            }
            Record::Entered(entry) if entry.by == By::Inforce => self.note_unsent(entry),
            Record::Entered(entry) => self.add(vec![wordings.of_entry(entry)], at),
            Record::Standing(entries) => self.stand(entries, at, wordings),
            Record::Replied(receipt) => self.reply(receipt, at, wordings),
            Record::Repeated(key) => self.repeat(key, at, wordings),
            Record::Found(finding) => self.add_finding(What::Finding, finding, at),
            Record::Fixed(finding) => self.add_finding(What::Fixed, finding, at),
            Record::LeftOpen(finding) => self.add_finding(What::LeftOpen, finding, at),
            Record::Approved(question) => {
                question.findings.iter().for_each(|finding| self.add_finding(What::Approved, finding, at));
            }
            _ => {}
        }
        self.state.apply(record);
    }

    /// A host may announce a compaction and then report it. This removes the announcement, so that the compaction
    /// counts once.
    fn forget_announced_compaction(&mut self) {
        let events = &mut self.conversation.events;
        let Some(last) = events.iter().rposition(|event| !matches!(event.kind, What::Loaded | What::Given)) else {
            return;
        };
        if events[last].kind == What::Compaction && !self.state.is_fresh {
            events.truncate(last);
        }
    }

    fn open(&mut self, cause: Cause, entries: &[&Entry], at: u64, wordings: &mut Wordings<'_>) {
        let kind = match cause {
            Cause::New => What::Start,
            Cause::Resume => What::Resume,
            Cause::Compaction => What::Compaction,
            Cause::Rewind => What::Rewind,
        };
        self.conversation.events.push(Happening::new(at, kind));

        let is_same_conversation = matches!(cause, Cause::Resume | Cause::Rewind);
        if !is_same_conversation {
            self.standing.clear();
        }
        let mut arrivals = Vec::new();
        for entry in entries {
            if entry.by == By::Inforce {
                self.note_unsent(entry);
                if entry.sections.is_empty() && entry.cost == 0 {
                    continue;
                }
            }
            let was_there = self.state.entries.get(&entry.key).is_some_and(|old| old.wording == entry.wording);
            arrivals.push(Arrival { carried_over: is_same_conversation && was_there, ..wordings.of_entry(entry) });
        }
        self.add(arrivals, at);
    }

    fn stand(&mut self, entries: &[Entry], at: u64, wordings: &mut Wordings<'_>) {
        let mut arrivals = Vec::new();
        for entry in entries {
            if entry.by == By::Inforce {
                self.note_unsent(entry);
            } else if entry.by == By::Host && self.state.standing.get(&entry.key) != Some(entry) {
                arrivals.push(wordings.of_entry(entry));
            }
        }
        self.add(arrivals, at);
    }

    /// Adds rules that arrived without a reply of ours, as one event for each source: the host, the user and inforce.
    fn add(&mut self, mut arrivals: Vec<Arrival>, at: u64) {
        for (by, kind, evidence) in [
            (By::Host, What::Loaded, Evidence::Inferred),
            (By::Person, What::Typed, Evidence::Inferred),
            (By::Inforce, What::Given, Evidence::Sent),
        ] {
            let rules: Vec<Arrival> = arrivals.extract_if(.., |arrival| arrival.by == by).collect();
            if rules.is_empty() {
                continue;
            }
            let chars = rules.iter().map(|rule| rule.chars).sum();
            let event = Happening { evidence: Some(evidence), rules, chars, ..Happening::new(at, kind) };
            self.conversation.events.push(event);
        }
    }

    fn reply(&mut self, receipt: &Receipt, at: u64, wordings: &Wordings<'_>) {
        let kind = match receipt.act {
            Act::Delivery | Act::Standing => What::Delivery,
            Act::Hold => What::Hold,
            Act::Refusal => What::Refusal,
            Act::Ask => What::Ask,
            Act::GoOn => What::GoOn,
        };
        let mut rules: Vec<Arrival> = receipt.rules.iter().map(|sent| wordings.of_sent(sent)).collect();
        if receipt.act == Act::Standing {
            // This text replaces the last one, so only what is new in it is a cost.
            for rule in &mut rules {
                rule.carried_over = self.standing.get(&rule.key) == Some(&rule.wording);
            }
            self.standing = rules.iter().map(|rule| (rule.key.clone(), rule.wording)).collect();
        }
        self.conversation.events.push(Happening {
            evidence: Some(Evidence::Sent),
            rules,
            paths: receipt.paths.clone(),
            chars: receipt.chars,
            text: wordings.text(receipt.text),
            ..Happening::new(at, kind)
        });
    }

    fn repeat(&mut self, key: &Key, at: u64, wordings: &mut Wordings<'_>) {
        let Some(sent) = self.state.entries.get(key) else { return };
        let arrival = wordings.of_entry(&Entry { by: By::Host, moment: Moment::Touch, path: None, ..sent.clone() });
        self.conversation.events.push(Happening {
            evidence: Some(Evidence::Inferred),
            chars: arrival.chars,
            rules: vec![arrival],
            ..Happening::new(at, What::Repeated)
        });
    }

    fn add_finding(&mut self, kind: What, finding: &FindingNote, at: u64) {
        let events = &mut self.conversation.events;
        // What is found at the end of a turn has stopped no call.
        let reply = events.iter().rev().find(|event| event.finding.is_none());
        let is_at_turn_end = reply.is_some_and(|reply| reply.kind == What::GoOn && reply.at == at);
        let finding = FindingNote { is_observed: finding.is_observed || is_at_turn_end, ..finding.clone() };
        events.push(Happening { finding: Some(finding), ..Happening::new(at, kind) });
    }

    fn note_unsent(&mut self, entry: &Entry) {
        let why = if entry.is_offered {
            Why::Offered
        } else if !entry.over.is_empty() {
            Why::OverBudget
        } else if entry.pending.is_empty() {
            Why::Needless
        } else {
            Why::Pending
        };
        self.conversation.unsent.insert(Unsent { key: entry.key.clone(), wording: entry.wording, why });
    }

    fn finish(self) -> Conversation {
        let Self { mut conversation, state, .. } = self;
        let in_history = state.entries.values().filter(|entry| !state.standing.contains_key(&entry.key));
        for entry in in_history.chain(state.standing.values()) {
            if entry.is_offered {
                conversation.offered.push(entry.id.clone());
                continue;
            }
            if state.has_pending(&entry.key) {
                conversation.pending.push(entry.id.clone());
            }
            if !entry.over.is_empty() {
                conversation.over_budget.push(entry.id.clone());
            }
        }
        conversation.agent = state.agent;
        conversation
    }
}

/// Looks up the texts that one ledger names.
struct Wordings<'a> {
    texts: Texts,
    with_texts: bool,
    sizes: &'a mut HashMap<Digest, usize>,
}

impl Wordings<'_> {
    fn text(&self, digest: Digest) -> Option<String> {
        if self.with_texts { self.texts.get(digest) } else { None }
    }

    /// Returns a text's length in characters, or 0 if the text is not stored.
    fn size(&mut self, digest: Digest) -> usize {
        let measure = || self.texts.get(digest).map_or(0, |text| text.chars().count());
        *self.sizes.entry(digest).or_insert_with(measure)
    }

    fn of_entry(&mut self, entry: &Entry) -> Arrival {
        // Text that we pass at launch may lack sections that are repeats, or over the budget.
        let is_given = entry.by == By::Inforce && entry.cost > 0;
        Arrival {
            key: entry.key.clone(),
            id: entry.id.clone(),
            by: entry.by,
            moment: entry.moment,
            path: entry.path.clone(),
            wording: entry.wording,
            chars: if is_given { entry.cost } else { self.size(entry.wording) },
            carried_over: false,
            text: self.text(entry.wording),
        }
    }

    fn of_sent(&self, sent: &Sent) -> Arrival {
        Arrival {
            key: sent.key.clone(),
            id: sent.id.clone(),
            by: By::Inforce,
            moment: sent.moment,
            path: sent.path.clone(),
            wording: sent.wording,
            chars: sent.chars,
            carried_over: false,
            text: self.text(sent.wording),
        }
    }
}
