//! Ranks the sections of the rules by BM25, so that a hit is one rule and not a whole document.
//!
//! There is no index: one pass counts the query's terms in each section, which keeps time linear
//! and memory to the hits.

use std::collections::{HashMap, HashSet};

use rust_stemmers::{Algorithm, Stemmer};
use serde::Serialize;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use crate::base::text;
use crate::rules::Rule;
use crate::rules::sections::Outline;

/// A word in a heading counts this many times.
const HEADING_WEIGHT: f64 = 3.0;
/// A word in the id, the description or an outer heading says less about one section.
const CONTEXT_WEIGHT: f64 = 0.5;

const FILLER: [&str; 26] = [
    "a", "an", "and", "are", "be", "can", "do", "does", "for", "how", "i", "in", "is", "it", "my", "of", "on", "or",
    "our", "should", "the", "to", "we", "what", "when", "with",
];

#[derive(Debug, Serialize)]
pub struct Hit {
    pub id: String,
    pub heading: String,
    pub line: usize,
    pub text: String,
    pub source: String,
}

pub fn search<'a>(rules: impl Iterator<Item = &'a Rule>, query: &str, most: usize) -> Vec<Hit> {
    let mut query = Query::new(query);
    let (mut sections, mut total_length) = (0.0, 0.0);
    let mut found: Vec<(Vec<f64>, f64, Hit)> = Vec::new();
    let mut met = HashSet::new();
    for rule in rules {
        let outline = Outline::new(&rule.text);
        let mut weigh = |text: &str, weight: f64| {
            let mut counts = vec![0.0; query.terms.len()];
            query.count(text, weight, &mut counts);
            counts
        };
        // Counted once each, however many sections they stand above.
        let name = rule.id.rsplit('/').next().unwrap_or_default().split('.').next().unwrap_or_default();
        let about = weigh(&[name, rule.description.as_deref().unwrap_or_default()].join(" "), CONTEXT_WEIGHT);
        let titles: Vec<Vec<f64>> = (0..outline.sections.len()).map(|at| weigh(outline.title(at), 1.0)).collect();
        let (mut line, mut counted) = (rule.first_line, 0);
        for section in (0..outline.sections.len()).filter(|at| outline.has_body(*at) || outline.sections.len() == 1) {
            let mut counts = about.clone();
            let body = outline.section_text(section);
            let length = query.count(body, 1.0, &mut counts);
            for above in outline.lineage(section) {
                let weight = if above == section { HEADING_WEIGHT - 1.0 } else { CONTEXT_WEIGHT };
                counts.iter_mut().zip(&titles[above]).for_each(|(count, times)| *count += weight * times);
            }
            (sections, total_length) = (sections + 1.0, total_length + length);
            if counts.iter().any(|count| *count > 0.0) && met.insert(outline.digest(section)) {
                let offset = outline.blocks[outline.sections[section].blocks.start].offset;
                (line, counted) = (line + text::line_at(&rule.text[counted..], offset - counted) - 1, offset);
                let hit = Hit {
                    id: rule.id.clone(),
                    heading: outline.title(section).to_owned(),
                    line,
                    text: body.trim_end().to_owned(),
                    source: rule.origin.source.clone(),
                };
                found.push((counts, length, hit));
            }
        }
    }
    let rarity = |term: usize| {
        let holders = found.iter().filter(|(counts, ..)| counts[term] > 0.0).count() as f64;
        (1.0 + (sections - holders + 0.5) / (holders + 0.5)).ln()
    };
    let rarities: Vec<f64> = (0..query.terms.len()).map(rarity).collect();
    let score = |counts: &[f64], length: f64| {
        let damping = 1.2 * (0.25 + 0.75 * length * sections / total_length.max(1.0));
        let sum: f64 = counts.iter().zip(&rarities).map(|(count, rarity)| rarity * count / (count + damping)).sum();
        // A section with all of the words beats one that repeats a few.
        sum * counts.iter().filter(|count| **count > 0.0).count() as f64
    };
    let mut hits: Vec<(f64, Hit)> =
        found.into_iter().map(|(counts, length, hit)| (score(&counts, length), hit)).collect();
    hits.sort_by(|a, b| b.0.total_cmp(&a.0));
    hits.into_iter().take(most).map(|(_, hit)| hit).collect()
}

struct Query {
    terms: Vec<String>,
    /// Which terms each word met so far holds. Stemming is most of the work, and words recur.
    known: HashMap<String, Vec<usize>>,
}

impl Query {
    fn new(query: &str) -> Self {
        let telling: Vec<&str> = words(query).filter(|word| !FILLER.contains(&word.to_lowercase().as_str())).collect();
        let chosen = if telling.is_empty() { words(query).collect() } else { telling };
        let mut terms: Vec<String> = chosen.into_iter().flat_map(|word| terms(word, true)).collect();
        terms.sort();
        terms.dedup();
        Self { terms, known: HashMap::new() }
    }

    /// Adds the query's terms in `text` to `counts`, and returns the number of words.
    fn count(&mut self, text: &str, weight: f64, counts: &mut [f64]) -> f64 {
        let mut length = 0.0;
        for word in words(text) {
            if !self.known.contains_key(word) {
                let held = terms(word, false)
                    .iter()
                    .filter_map(|term| self.terms.iter().position(|wanted| is_same(wanted, term)))
                    .collect();
                self.known.insert(word.to_owned(), held);
            }
            self.known[word].iter().for_each(|term| counts[*term] += weight);
            length += 1.0;
        }
        length
    }
}

/// The stemmer knows English. Elsewhere, a short ending on a long word is most often an inflection.
fn is_same(a: &str, b: &str) -> bool {
    let shared = a.chars().zip(b.chars()).take_while(|(a, b)| a == b).count();
    a == b || shared >= 6 && a.chars().count().max(b.chars().count()) - shared <= 2
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_' && !is_combining_mark(c)).filter(|word| !word.is_empty())
}

/// Scripts that put no spaces between words, or glue particles to them.
fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{e00}'..='\u{eff}' | '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}')
}

/// A word's stem, and those of its parts if it is `camelCase` or `snake_case`.
fn terms(word: &str, is_query: bool) -> Vec<String> {
    let letters: Vec<char> = word.nfkc().collect();
    let mut parts: Vec<Vec<char>> = vec![Vec::new()];
    for (at, c) in letters.iter().enumerate() {
        let (before, after) = (at.checked_sub(1).map(|at| letters[at]), letters.get(at + 1));
        let ends_acronym = after.is_some_and(|after| after.is_lowercase()) && letters[at + 1..] != ['s'];
        let is_hump = c.is_uppercase() && before.is_some_and(|before| !before.is_uppercase() || ends_acronym);
        if *c == '_' || is_hump || before.is_some_and(|before| is_unspaced(before) != is_unspaced(*c)) {
            parts.push(Vec::new());
        }
        parts.last_mut().into_iter().filter(|_| *c != '_').for_each(|part| part.push(*c));
    }
    parts.retain(|part| !part.is_empty());
    if parts.len() > 1 && !letters.iter().any(|c| is_unspaced(*c)) {
        parts.push(parts.concat());
    }
    let mut terms = Vec::new();
    for part in parts {
        if is_unspaced(part[0]) {
            terms.extend(part.windows(2).map(String::from_iter));
            terms.extend(part.iter().filter(|_| !is_query || part.len() == 1).map(char::to_string));
        } else {
            let plain: String =
                String::from_iter(part).to_lowercase().nfd().filter(|c| !('\u{300}'..='\u{36f}').contains(c)).collect();
            let language =
                if plain.starts_with(|c| ('а'..='я').contains(&c)) { Algorithm::Russian } else { Algorithm::English };
            terms.push(Stemmer::create(language).stem(&plain.replace('ß', "ss")).into_owned());
        }
    }
    terms
}
