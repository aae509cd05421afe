//! Ranks the sections of the rules by BM25, so that a hit is one rule and not a whole document.
//!
//! We implement this ourselves because search engines need an index, and the rules are read afresh each time. A single
//! pass counts the query's terms in each section, so time is linear and only the hits are kept in memory.

use std::collections::HashSet;

use serde::Serialize;

use super::words::Query;
use crate::base::Digest;
use crate::rules::Rule;
use crate::rules::sections::Outline;

/// A word in a heading counts this many times.
const HEADING_WEIGHT: f64 = 3.0;
/// A word in the id, the description or an outer heading says less about one section.
const CONTEXT_WEIGHT: f64 = 0.5;

/// This is BM25's `k1`. It sets how quickly further uses of a word stop adding to the score.
const SATURATION: f64 = 1.2;
/// This is BM25's `b`. It sets how much a section's length lowers its score.
const LENGTH_WEIGHT: f64 = 0.75;

#[derive(Debug, Serialize)]
pub struct Hit {
    pub id: String,
    pub heading: String,
    pub line: usize,
    pub text: String,
    pub source: String,
}

pub fn search<'a>(rules: impl Iterator<Item = &'a Rule>, query: &str, most: usize) -> Vec<Hit> {
    let mut tally =
        Tally { query: Query::new(query), sections: 0.0, words: 0.0, found: Vec::new(), met: HashSet::new() };
    for rule in rules {
        tally.add(rule);
    }
    let rarities: Vec<f64> = (0..tally.query.term_count()).map(|term| tally.rarity(term)).collect();
    let average_length = tally.words.max(1.0) / tally.sections;
    let mut hits: Vec<(f64, Hit)> =
        tally.found.into_iter().map(|found| (found.score(&rarities, average_length), found.hit)).collect();
    hits.sort_by(|a, b| b.0.total_cmp(&a.0));
    hits.into_iter().take(most).map(|(_, hit)| hit).collect()
}

/// A tally holds the counts from one pass over the sections.
struct Tally {
    query: Query,
    sections: f64,
    words: f64,
    found: Vec<Found>,
    /// These digests make a section that appears in two files count as one hit.
    met: HashSet<Digest>,
}

/// This is a section that contains at least one of the terms.
struct Found {
    /// Each term has a weighted count of its occurrences.
    counts: Vec<f64>,
    words: f64,
    hit: Hit,
}

impl Tally {
    fn add(&mut self, rule: &Rule) {
        let outline = Outline::new(&rule.text);
        let sections = 0..outline.sections.len();
        // The name, the description and the headings are each scanned once, however many sections they apply to.
        let name = rule.id.rsplit('/').next().unwrap_or_default().split('.').next().unwrap_or_default();
        let about =
            self.counts_in(&format!("{name} {}", rule.description.as_deref().unwrap_or_default()), CONTEXT_WEIGHT);
        let titles: Vec<Vec<f64>> =
            sections.clone().map(|section| self.counts_in(outline.title(section), 1.0)).collect();

        let mut lines_above = 0;
        for section in sections {
            let text = outline.section_text(section);
            let line = rule.line_of(lines_above);
            lines_above += text.matches('\n').count();
            if !outline.has_body(section) && outline.sections.len() > 1 {
                continue;
            }
            let mut counts = about.clone();
            let words = self.query.count(text, 1.0, &mut counts);
            for heading in outline.lineage(section) {
                // The section's own heading has been counted once already, as part of its text.
                let weight = if heading == section { HEADING_WEIGHT - 1.0 } else { CONTEXT_WEIGHT };
                for (count, times) in counts.iter_mut().zip(&titles[heading]) {
                    *count += weight * times;
                }
            }
            self.sections += 1.0;
            self.words += words;
            if counts.iter().any(|count| *count > 0.0) && self.met.insert(outline.digest(section)) {
                let hit = Hit {
                    id: rule.id.clone(),
                    heading: outline.title(section).to_owned(),
                    line,
                    text: text.trim_end().to_owned(),
                    source: rule.origin.source.clone(),
                };
                self.found.push(Found { counts, words, hit });
            }
        }
    }

    fn counts_in(&mut self, text: &str, weight: f64) -> Vec<f64> {
        let mut counts = vec![0.0; self.query.term_count()];
        self.query.count(text, weight, &mut counts);
        counts
    }

    /// Returns BM25's inverse document frequency for a term.
    fn rarity(&self, term: usize) -> f64 {
        let holders = self.found.iter().filter(|found| found.counts[term] > 0.0).count() as f64;
        (1.0 + (self.sections - holders + 0.5) / (holders + 0.5)).ln()
    }
}

impl Found {
    fn score(&self, rarities: &[f64], average_length: f64) -> f64 {
        let damping = SATURATION * (1.0 - LENGTH_WEIGHT + LENGTH_WEIGHT * self.words / average_length);
        let sum: f64 = self.counts.iter().zip(rarities).map(|(count, rarity)| rarity * count / (count + damping)).sum();
        // A section with all of the words beats one that repeats a few.
        sum * self.counts.iter().filter(|count| **count > 0.0).count() as f64
    }
}
