//! Finds files that a host truncates at its size cap.

use std::collections::{HashMap, HashSet};
use std::io;

use super::chains::{Chains, name};
use super::prose::when_started_in;
use super::subject::Subject;
use super::trial;
use crate::base::{files, text};
use crate::hosts::{self, Host, Place};
use crate::rules::{Code, Fault, Rule};

pub fn find(subject: &Subject<'_>) -> io::Result<Vec<Fault>> {
    let chains = Chains::new(subject);
    let size = |rule: &Rule| rule.origin.file.metadata().map_or(0, |about| about.len() as usize);
    let sizes: HashMap<_, _> = chains.rules().map(|rule| (&rule.origin.file, size(rule))).collect();
    let weigh = |rules: &[&Rule]| rules.iter().map(|rule| sizes[&rule.origin.file]).sum::<usize>();

    // A trial file as large as the largest chain reveals every cap that could matter here.
    let heaviest = chains.starts().map(|start| weigh(&chains.down_to(start))).max().unwrap_or_default();
    let heaviest = heaviest.min(files::MAX_FILE as usize);
    let mut taken = HashMap::new();
    for name in chains.rules().map(name).collect::<HashSet<_>>() {
        taken.insert(name, trial::bytes_loaded(&[name], heaviest, "")?);
    }

    let mut faults = Vec::new();
    for (at, host) in hosts::ALL.into_iter().enumerate() {
        let Some(cap) = taken.values().map(|bytes| bytes[at]).find(|bytes| (1..heaviest).contains(bytes)) else {
            continue;
        };
        for start in chains.starts() {
            let mut chain = chains.down_to(start);
            chain.retain(|rule| taken[name(rule)][at] > 0);
            if weigh(&chain) > cap {
                let own = chain.iter().filter(|rule| rule.origin.folder == *start);
                faults.extend(own.filter_map(|rule| cut_by(subject, host, cap, rule)));
            }
        }
    }
    Ok(faults)
}

/// Reports where a host truncates a file. We test a session that starts in the file's own folder. That is the worst
/// case, since files in deeper folders are loaded after it.
fn cut_by(subject: &Subject<'_>, host: &Host, cap: usize, rule: &Rule) -> Option<Fault> {
    let start = &rule.origin.folder;
    let project = subject.started_in(start);
    if rule.text.is_empty() || host.native(Place::new(&project, subject.user)).why_withheld(rule, None).is_some() {
        return None;
    }
    let loaded = subject.at_start(host, start);
    let whole = String::from_utf8_lossy(&files::read(&rule.origin.file, files::MAX_FILE).ok()?).replace("\r\n", "\n");
    let part = loaded.get(&rule.origin.file).map_or("", String::as_str);
    let is_hidden_instead = part.is_empty() && start.is_root();
    if part.starts_with(whole.trim_end()) || is_hidden_instead {
        return None;
    }
    let title = host.about.title;
    let what = if part.is_empty() { "loads none of this file" } else { "cuts the file here" };
    let shared = if start.is_root() { "" } else { ", shared with the files above this one" };
    let message = format!("{title} {what}{}: its cap is {} bytes{shared}", when_started_in(start), text::grouped(cap));
    let help = format!("inforce delivers the rest; for {title} alone, shorten the text or move some to a skill");
    let line = text::line_at(part, part.len());
    Some(Fault::warning(Code::OverCap, message, help).in_file(&rule.origin.source).at_line(line))
}
