//! Finds skills that one host's flag makes manual, but that another host still offers to its model.

use std::collections::{BTreeMap, HashMap};

use super::subject::{Subject, is_projects};
use crate::base::text::series;
use crate::hosts::skill_flags::Flags;
use crate::hosts::{self, Host, Place};
use crate::repo::RepoPath;
use crate::rules::{Code, Fault, Mode, Rule};

pub fn find(subject: &Subject<'_>) -> Vec<Fault> {
    let mut skills: BTreeMap<(&RepoPath, &str), Vec<&Rule>> = BTreeMap::new();
    for rule in subject.stack.rules.iter().filter(|rule| rule.mode == Mode::Manual && is_projects(rule)) {
        if let Some(name) = rule.skill_name() {
            skills.entry((&rule.origin.folder, name)).or_default().push(rule);
        }
    }
    let mut flags = HashMap::new();
    let mut faults = Vec::new();
    for ((folder, name), copies) in skills {
        let project = subject.started_in(folder);
        let flags = flags.entry(folder).or_insert_with(|| Flags::read(&project));
        let offers = |host: &&Host| {
            let native = host.native(Place::new(&project, subject.user));
            copies.iter().any(|copy| native.lists(copy) && !flags.hide(host, copy))
        };
        // Hosts without such a flag are skipped, because the user could not fix anything there.
        let with_a_flag = hosts::ALL.into_iter().filter(|host| host.about.manual_flag.is_some());
        let titles: Vec<&str> = with_a_flag.filter(offers).map(|host| host.about.title).collect();
        if !titles.is_empty() {
            let first = copies.iter().find(|copy| copy.is_active()).unwrap_or(&copies[0]);
            let message = format!("the skill `{name}` is manual, but {} would still invoke it", series(&titles, "and"));
            let fault =
                Fault::warning(Code::SkillNotManual, message, "run `inforce skills sync` to add each host's flag");
            faults.push(fault.in_file(&first.origin.source).at_line(first.front.line("disable-model-invocation")));
        }
    }
    faults
}
