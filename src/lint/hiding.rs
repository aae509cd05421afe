//! Finds files that a host would load by itself if another file did not hide them.
//!
//! Trials in a scratch folder find the few candidates. Each is then confirmed against what the host loads in the real
//! project.

use std::cmp::Ordering;
use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};
use std::ffi::OsStr;
use std::io;
use std::path::Path;

use super::chains::{Chains, name};
use super::prose::when_started_in;
use super::subject::Subject;
use super::trial;
use crate::hosts::{Host, Place};
use crate::repo::RepoPath;
use crate::rules::sections::Outline;
use crate::rules::{Code, Fault, Rule};

pub fn find(subject: &Subject<'_>) -> io::Result<Vec<Fault>> {
    let chains = Chains::new(subject);
    let imports = Imports::new(subject);
    let mut trials = Trials::default();
    let mut told = HashSet::new();
    // Where one file hides another from several hosts, one warning is enough.
    let mut told_pairs = HashSet::new();
    let mut faults = Vec::new();
    for start in chains.starts() {
        for (victim, hider) in pairs(&chains.down_to(start), start) {
            // A file that imports the other one is an addition for one host, and is not meant for the others.
            if imports.names.contains(&(&victim.origin.file, name(hider).as_ref())) {
                continue;
            }
            let own = &victim.origin;
            for host in trials.hides(victim, hider)? {
                if !victim.is_for_host(host.name()) || told.contains(&(&own.file, host.name())) {
                    continue;
                }
                // A file in a parent folder counts only if the host finds it by name when started in that folder.
                let is_found_above =
                    || !imports.files.contains(&*own.file) && subject.loads(host, &own.folder, &own.file);
                if own.folder != *start && !is_found_above() {
                    continue;
                }
                if let Some(fault) = hidden_from(subject, host, start, victim, hider) {
                    told.insert((&own.file, host.name()));
                    if told_pairs.insert((&own.file, &hider.origin.file)) {
                        faults.push(fault.in_file(&own.source));
                    }
                }
            }
        }
    }
    Ok(faults)
}

/// Pairs each file with each file that might hide it, nearest first. At least one of the two is in `start`.
fn pairs<'a>(chain: &[&'a Rule], start: &RepoPath) -> Vec<(&'a Rule, &'a Rule)> {
    let mut pairs = Vec::new();
    for victim in chain {
        for hider in chain.iter().rev() {
            let are_two = name(victim) != name(hider) && victim.origin.file != hider.origin.file;
            if are_two && (victim.origin.folder == *start || hider.origin.folder == *start) {
                pairs.push((*victim, *hider));
            }
        }
    }
    pairs
}

struct Imports<'a> {
    /// Each of these files is imported by some rule.
    files: HashSet<&'a Path>,
    /// This pairs each rule file with the name of each file that it imports.
    names: HashSet<(&'a Path, &'a OsStr)>,
}

impl<'a> Imports<'a> {
    fn new(subject: &Subject<'a>) -> Self {
        let mut imports = Self { files: HashSet::new(), names: HashSet::new() };
        for rule in subject.stack.rules.iter().filter(|rule| !rule.importers.is_empty()) {
            imports.files.insert(&rule.origin.file);
            imports.names.insert((&rule.top().file, rule.origin.file.file_name().unwrap_or_default()));
        }
        imports
    }
}

/// This caches trial results by the two file names and by how the victim's depth compares with the hider's.
#[derive(Default)]
struct Trials(HashMap<(&'static str, &'static str, Ordering), Vec<&'static Host>>);

impl Trials {
    /// Returns the hosts from which a file like `hider` hides a file like `victim`.
    fn hides(&mut self, victim: &Rule, hider: &Rule) -> io::Result<&[&'static Host]> {
        let depth = victim.origin.folder.depth().cmp(&hider.origin.folder.depth());
        let unknown = match self.0.entry((name(victim), name(hider), depth)) {
            Entry::Occupied(known) => return Ok(known.into_mut()),
            Entry::Vacant(unknown) => unknown,
        };
        let (victims_folder, hiders_folder, start) = match depth {
            Ordering::Equal => ("", "", ""),
            Ordering::Greater => ("below/", "", "below"),
            Ordering::Less => ("", "below/", "below"),
        };
        let victim = format!("{victims_folder}{}", name(victim));
        let hider = format!("{hiders_folder}{}", name(hider));
        let together = trial::readers(&[&victim, &hider], start)?;
        let mut hosts = trial::readers(&[&victim], start)?;
        hosts.retain(|host| together.iter().all(|other| other.name() != host.name()));
        Ok(unknown.insert(hosts))
    }
}

fn hidden_from(subject: &Subject<'_>, host: &Host, start: &RepoPath, victim: &Rule, hider: &Rule) -> Option<Fault> {
    let loaded = subject.at_start(host, start);
    if loaded.contains_key(&victim.origin.file) || !loaded.contains_key(&hider.origin.file) {
        return None;
    }
    // Nothing is lost if the host loads the same text from another file.
    let there: HashSet<&str> = loaded.values().flat_map(|text| text.lines()).map(str::trim).collect();
    let outline = Outline::new(&victim.text);
    let said = outline.blocks.iter().filter(|block| !block.is_heading && !block.says_nothing());
    if said.flat_map(|block| block.text.lines()).map(str::trim).all(|line| line.is_empty() || there.contains(line)) {
        return None;
    }

    let project = subject.started_in(start);
    let is_refused = host.native(Place::new(&project, subject.user)).why_withheld(victim, None).is_some();
    // The user has turned the file off, so it does not count as hidden.
    if is_refused && !hider.origin.format.personal {
        return None;
    }
    let by = &hider.origin.source;
    let title = host.about.title;
    let help = if is_refused {
        format!("remove {by}, or add a line `@{}` to it", name(victim))
    } else if victim.origin.format.owner.is_some() {
        format!("inforce delivers it; for {title} alone, move the text that all hosts need to {by}")
    } else {
        let beside = name(hider).rsplit('/').next().unwrap_or_default();
        format!("inforce delivers it; for {title} alone, put `@{}` in a {beside} beside it", name(victim))
    };
    let when = if victim.origin.folder == *start { String::new() } else { when_started_in(start) };
    Some(Fault::warning(Code::FileHidden, format!("{by} hides this file from {title}{when}"), help))
}
