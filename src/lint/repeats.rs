//! Finds text that one host loads twice by itself. inforce cannot remove the second copy.
//!
//! An index of paragraphs finds the few pairs of files that share text, and only those are checked against the hosts.

use std::collections::{BTreeMap, HashMap};
use std::hash::{DefaultHasher, Hash, Hasher};

use super::merging::Adviser;
use super::subject::Subject;
use crate::base::text;
use crate::base::text::series;
use crate::hosts::{self, Host, Place};
use crate::repo::RepoPath;
use crate::rules::{Code, Fault, Mode, Rule};

/// Shorter paragraphs, such as headings, are ignored because they repeat by chance.
const MIN_PARAGRAPH: usize = 40;
/// Fewer repeated characters than this are not worth a warning.
const MIN_REPEAT: usize = 300;
/// This lower threshold applies when the repeated characters make up most of a file.
const MIN_COPY: usize = 100;
/// One paragraph is compared with at most this many earlier files.
const MAX_HOLDERS: usize = 8;

struct Paragraph {
    hash: u64,
    offset: usize,
    chars: usize,
}

/// This maps a paragraph's hash to the rules that contain it, as pairs of rule index and offset.
type Holders = HashMap<u64, Vec<(usize, usize)>>;

/// A repeat is the text that a rule shares with an earlier rule.
struct Repeat {
    chars: usize,
    offset: usize,
    earlier_offset: usize,
}

pub fn find(subject: &Subject<'_>) -> Vec<Fault> {
    let mut rules = subject.rules.clone();
    rules.retain(|rule| rule.mode == Mode::Automatic);
    // The finding goes on the narrower file.
    rules.sort_by_key(|rule| (rule.origin.folder.depth(), rule.scope.globs.is_some()));

    // Rules with different globs seldom load together, so the globs are part of the key.
    let mut holders: HashMap<(&RepoPath, Vec<&str>), Holders> = HashMap::new();
    let mut adviser = Adviser::new(subject);
    let mut faults = Vec::new();
    for (at, rule) in rules.iter().enumerate() {
        let own = paragraphs(&rule.text);
        let globs: Vec<&str> = rule.scope.globs.iter().flatten().map(|glob| glob.written.as_str()).collect();
        let chain: Vec<RepoPath> = rule.origin.folder.chain().collect();
        let mut places: Vec<_> = chain.iter().map(|folder| (folder, Vec::new())).collect();
        if !globs.is_empty() {
            places.push((&rule.origin.folder, globs.clone()));
        }

        let mut repeats: BTreeMap<usize, Repeat> = BTreeMap::new();
        for held in places.iter().filter_map(|place| holders.get(place)) {
            for paragraph in &own {
                for &(earlier, earlier_offset) in held.get(&paragraph.hash).into_iter().flatten() {
                    let first = Repeat { chars: 0, offset: paragraph.offset, earlier_offset };
                    repeats.entry(earlier).or_insert(first).chars += paragraph.chars;
                }
            }
        }
        let mut repeats: Vec<_> = repeats.into_iter().map(|(earlier, repeat)| (rules[earlier], repeat)).collect();
        let least = (rule.text.len() / 2).clamp(MIN_COPY, MIN_REPEAT);
        repeats.retain(|(_, repeat)| repeat.chars >= least);
        repeats.sort_by_key(|(_, repeat)| std::cmp::Reverse(repeat.chars));
        let mut worst_first = repeats.iter().take(MAX_HOLDERS);
        faults.extend(
            worst_first.find_map(|(earlier, repeat)| fault_for_repeat(subject, &mut adviser, rule, earlier, repeat)),
        );

        let held = holders.entry((&rule.origin.folder, globs)).or_default();
        for paragraph in own {
            let holding = held.entry(paragraph.hash).or_default();
            if holding.len() < MAX_HOLDERS && holding.last().is_none_or(|(last, _)| *last != at) {
                holding.push((at, paragraph.offset));
            }
        }
    }
    faults
}

fn paragraphs(text: &str) -> Vec<Paragraph> {
    let mut found = Vec::new();
    let mut offset = 0;
    for end in memchr::memmem::find_iter(text.as_bytes(), b"\n\n").chain([text.len()]) {
        let paragraph = &text[offset..end];
        let said = paragraph.trim();
        // Hosts strip comments.
        if said.len() >= MIN_PARAGRAPH && !said.starts_with("<!--") {
            let mut hasher = DefaultHasher::new();
            said.hash(&mut hasher);
            let start = offset + paragraph.len() - paragraph.trim_start().len();
            found.push(Paragraph { hash: hasher.finish(), offset: start, chars: said.chars().count() });
        }
        offset = end + 2;
    }
    found
}

fn fault_for_repeat(
    subject: &Subject<'_>,
    adviser: &mut Adviser<'_>,
    rule: &Rule,
    earlier: &Rule,
    repeat: &Repeat,
) -> Option<Fault> {
    let start = &rule.origin.folder;
    let project = subject.started_in(start);
    let loads_both = |host: &&Host| {
        let at_start = subject.at_start(host, start);
        let loads = |rule: &Rule, offset: usize| match at_start.get(&rule.origin.file) {
            // A host may cut the file before the repeat.
            Some(text) => text.len() > offset,
            None if rule.scope.globs.is_none() => false,
            None => host.native(Place::new(&project, subject.user)).loads_on_read(rule),
        };
        loads(rule, repeat.offset) && loads(earlier, repeat.earlier_offset)
    };
    let titles: Vec<&str> = hosts::ALL.into_iter().filter(loads_both).map(|host| host.about.title).collect();
    if titles.is_empty() {
        return None;
    }

    let other = &earlier.origin.source;
    let verb = if titles.len() == 1 { "loads" } else { "load" };
    let when = if rule.scope.is_everywhere() { "in every context" } else { "wherever this rule applies" };
    let cost = text::grouped(repeat.chars);
    let message = format!("{} {verb} {cost} characters twice {when}: here and in {other}", series(&titles, "and"));
    let help = if rule.scope == earlier.scope {
        adviser.advise(rule, earlier)
    } else {
        format!("remove the text here, if every tool that reads this file reads {other} too")
    };
    let fault = Fault::warning(Code::CopiesIdentical, message, help);
    Some(fault.in_file(&rule.origin.source).at_line(rule.line_at(repeat.offset)))
}
