//! Finds skills that a host leaves out of its list, lists twice, or lists without a description.

use std::collections::{BTreeMap, BTreeSet};

use super::subject::{Subject, is_projects};
use crate::base::text;
use crate::base::text::series;
use crate::hosts::{self, Host, Place, skill_flaws};
use crate::repo::RepoPath;
use crate::rules::formats::skill;
use crate::rules::{Code, Fault, Mode, Rule};

pub fn find(subject: &Subject<'_>) -> Vec<Fault> {
    let is_skill = |rule: &&Rule| rule.origin.format.is_skill() && is_projects(rule);
    let skills: Vec<&Rule> = subject.stack.rules.iter().filter(is_skill).collect();
    let mut faults = too_deep(subject);
    faults.extend(dropped(subject, &skills));

    let project = subject.started_in(&RepoPath::ROOT);
    for host in hosts::ALL {
        let native = host.native(Place::new(&project, subject.user));
        let mut offered = skills.clone();
        offered.retain(|skill| skill.mode == Mode::OnDemand && skill.origin.folder.is_root() && native.lists(skill));
        if native.lists_each_copy() {
            faults.extend(doubled(host, &offered));
        }
        faults.extend(crowded_out(host, &offered, &native.undescribed(&offered)));
    }
    faults
}

/// Reports the skills that a host drops. Each flaw of a file is reported once, however many links lead to the file.
fn dropped(subject: &Subject<'_>, skills: &[&Rule]) -> Vec<Fault> {
    let root = &subject.stack.project.root;
    let mut found: BTreeMap<_, (&Rule, BTreeSet<&str>)> = BTreeMap::new();
    for skill in skills {
        let flaws = skill_flaws::of(skill, root);
        let measured = hosts::ALL.into_iter().map(|host| host.about).filter(|about| about.measured.is_some());
        for about in measured.filter(|about| skill_flaws::is_in_folder_of(about, skill)) {
            if let Some(flaw) = flaws.iter().find(|flaw| flaw.is_fatal_in(about)) {
                let (_, titles) = found.entry((&skill.origin.file, flaw.explain())).or_insert((skill, BTreeSet::new()));
                titles.insert(about.title);
            }
        }
    }
    let mut faults = Vec::new();
    for ((_, (cause, fix)), (skill, titles)) in found {
        let message = format!("this skill is lost in {}: {cause}", series(titles, "and"));
        faults.push(Fault::warning(Code::SkillDropped, message, fix).in_file(&skill.origin.source));
    }
    faults
}

fn doubled(host: &Host, offered: &[&Rule]) -> Vec<Fault> {
    let mut first_of_name: BTreeMap<&str, &Rule> = BTreeMap::new();
    let mut faults = Vec::new();
    for skill in offered {
        let first = first_of_name.entry(skill.skill_name().unwrap_or_default()).or_insert(skill);
        if first.origin.file != skill.origin.file {
            let message = format!("{} lists this skill twice: it is also in {}", host.about.title, first.origin.source);
            let fault =
                Fault::warning(Code::SkillDoubled, message, "remove one copy, or make its folder a link to the other");
            faults.push(fault.in_file(&skill.origin.source));
        }
    }
    faults
}

fn crowded_out(host: &Host, offered: &[&Rule], undescribed: &[String]) -> Option<Fault> {
    let name = undescribed.first()?;
    let first = offered.iter().find(|skill| skill.skill_name() == Some(name))?;
    let (title, count) = (host.about.title, text::count(undescribed.len(), "skill"));
    let message = format!("{title}'s list of skills is full, so it gives only the names of {count}, from this one on");
    let help = format!("inforce adds short descriptions; for {title} alone, shorten them or make some skills manual");
    let fault = Fault::warning(Code::SkillListFull, message, help);
    Some(fault.in_file(&first.origin.source).at_line(first.front.line("description")))
}

/// Reports skills that are nested too deep in a skills folder. Only some hosts search subfolders, and inforce does not.
fn too_deep(subject: &Subject<'_>) -> Vec<Fault> {
    let files = subject.files().iter().filter(|path| path.name() == "SKILL.md" && !subject.exclusions.lists(path));
    let mut faults = Vec::new();
    for path in files {
        let Some(folder) = skill::FOLDERS.iter().find(|folder| path.is_in(&RepoPath::ROOT.join(folder))) else {
            continue;
        };
        let is_too_deep = path.depth() > RepoPath::ROOT.join(folder).depth() + 2;
        // A skill may contain another skill as a sample.
        let holds_a_skill = |above: RepoPath| subject.files().binary_search(&above.join("SKILL.md")).is_ok();
        if is_too_deep && !path.parent().parent().chain().any(holds_a_skill) {
            let message = "a skill in a subfolder is found by some hosts only, and not by inforce";
            let help = format!("move its folder straight into {folder}/, or link to it from there");
            let file = crate::base::files::resolve(&path.under(&subject.stack.project.root));
            if subject.stack.rules.iter().all(|rule| rule.origin.file != file) {
                faults.push(Fault::warning(Code::WrongFolder, message, help).in_file(path.as_str()));
            }
        }
    }
    faults
}
