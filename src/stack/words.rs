//! Splits a search query into terms, and matches them in their inflected forms and in any script.

use std::collections::HashMap;

use rust_stemmers::{Algorithm, Stemmer};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

const FILLER: [&str; 26] = [
    "a", "an", "and", "are", "be", "can", "do", "does", "for", "how", "i", "in", "is", "it", "my", "of", "on", "or",
    "our", "should", "the", "to", "we", "what", "when", "with",
];

pub struct Query {
    terms: Vec<String>,
    /// This caches which terms each word contains. Stemming is most of the work, and words recur.
    known: HashMap<String, Vec<usize>>,
}

impl Query {
    pub fn new(query: &str) -> Self {
        let telling: Vec<&str> = words(query).filter(|word| !FILLER.contains(&word.to_lowercase().as_str())).collect();
        let chosen = if telling.is_empty() { words(query).collect() } else { telling };
        let mut terms: Vec<String> = chosen.into_iter().flat_map(|word| terms(word, true)).collect();
        terms.sort();
        terms.dedup();
        Self { terms, known: HashMap::new() }
    }

    pub fn term_count(&self) -> usize {
        self.terms.len()
    }

    /// Adds the query's terms in `text` to `counts`, and returns the number of words.
    pub fn count(&mut self, text: &str, weight: f64, counts: &mut [f64]) -> f64 {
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

/// Checks whether two terms are forms of the same word. The stemmer handles English. In other languages, a short ending
/// on a long word is usually an inflection.
fn is_same(a: &str, b: &str) -> bool {
    let shared = a.chars().zip(b.chars()).take_while(|(a, b)| a == b).count();
    a == b || shared >= 6 && a.chars().count().max(b.chars().count()) - shared <= 2
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_' && !is_combining_mark(c)).filter(|word| !word.is_empty())
}

/// Checks whether a character belongs to a script that puts no spaces between words, or attaches particles to them.
fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{e00}'..='\u{eff}' | '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}')
}

/// Returns a word's stem, and the stems of its parts if it is `camelCase` or `snake_case`.
fn terms(word: &str, is_query: bool) -> Vec<String> {
    let letters: Vec<char> = word.nfkc().collect();
    let mut parts = parts_of(&letters);
    if parts.len() > 1 && !letters.iter().any(|c| is_unspaced(*c)) {
        parts.push(parts.concat());
    }
    let mut terms = Vec::new();
    for part in parts {
        if !is_unspaced(part[0]) {
            terms.push(stem(&String::from_iter(part)));
            continue;
        }
        // Each pair of characters counts as a word. The searched text also yields single characters, so that a
        // one-character query can match.
        terms.extend(part.windows(2).map(String::from_iter));
        if !is_query || part.len() == 1 {
            terms.extend(part.iter().map(char::to_string));
        }
    }
    terms
}

/// Splits a word into parts, none of which is empty.
fn parts_of(letters: &[char]) -> Vec<Vec<char>> {
    let mut parts = Vec::new();
    let mut part = Vec::new();
    for (at, letter) in letters.iter().enumerate() {
        if *letter == '_' || starts_part(letters, at) {
            parts.push(std::mem::take(&mut part));
        }
        if *letter != '_' {
            part.push(*letter);
        }
    }
    parts.push(part);
    parts.retain(|part| !part.is_empty());
    parts
}

/// Checks whether a new part starts at `at`. That happens at a capital in `camelCase`, or where the script changes.
fn starts_part(letters: &[char], at: usize) -> bool {
    let Some(&before) = letters[..at].last() else { return false };
    let (letter, after) = (letters[at], &letters[at + 1..]);
    // The `S` of `HTTPServer` starts a part, but the `L` of `URLs` does not.
    let follows_acronym = after.first().is_some_and(|next| next.is_lowercase()) && after != ['s'];
    let is_hump = letter.is_uppercase() && (!before.is_uppercase() || follows_acronym);
    is_hump || is_unspaced(before) != is_unspaced(letter)
}

fn stem(word: &str) -> String {
    let is_accent = |c: &char| ('\u{300}'..='\u{36f}').contains(c);
    let plain: String = word.to_lowercase().nfd().filter(|c| !is_accent(c)).collect();
    let is_cyrillic = plain.starts_with(|c| ('а'..='я').contains(&c));
    let language = if is_cyrillic { Algorithm::Russian } else { Algorithm::English };
    Stemmer::create(language).stem(&plain.replace('ß', "ss")).into_owned()
}
