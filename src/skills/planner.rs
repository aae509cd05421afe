//! Works out the links and flags that a project's skills lack.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::manifest::{Manifest, is_writable, on_disk};
use super::steps::{Sync, SyncAction, SyncStep};
use crate::base::{Error, Result, User, files};
use crate::hosts::edit::Plan;
use crate::hosts::skill_flags::{Flag, Flags};
use crate::hosts::{self, Host};
use crate::repo::{Project, RepoPath};
use crate::rules::{Code, Fault, Mode, Rule, Status};
use crate::stack::Stack;

pub struct Planner<'a> {
    stack: &'a Stack,
    root: &'a Path,
    existing: Manifest,
    /// These are the real locations of the links that we made.
    ours: HashSet<PathBuf>,
    /// This maps the location of each link planned so far to its target folder.
    planned: HashMap<PathBuf, PathBuf>,
    sync: Sync,
}

/// A `Skill` groups all the copies with one name that serve one folder. Links point to the first copy.
struct Skill<'a> {
    name: &'a str,
    folder: &'a RepoPath,
    copies: Vec<&'a Rule>,
}

/// Returns the folder that holds a `SKILL.md`, without resolving links.
fn home_of(copy: &Rule) -> RepoPath {
    copy.origin.path.as_ref().map(RepoPath::parent).unwrap_or_default()
}

impl<'a> Planner<'a> {
    pub fn new(stack: &'a Stack, stored: Manifest) -> Self {
        let root = stack.project.root.as_path();
        let existing = stored.still_there(root);
        let ours = existing.links.keys().map(|link| on_disk(link, root)).collect();
        // With no home folder, the plan keeps no record of these edits, so an uninstall does not undo them.
        let edits = Plan::new(&User::with(BTreeMap::new()), root);
        let sync =
            Sync { skills: 0, steps: Vec::new(), conflicts: Vec::new(), edits, stored, wanted: Manifest::default() };
        Self { stack, root, existing, ours, planned: HashMap::new(), sync }
    }

    pub fn plan(mut self) -> Sync {
        let skills = self.skills();
        self.sync.skills = skills.len();
        self.keep_links_of_unreadable_skills();
        for skills in skills.chunk_by(|a, b| a.folder == b.folder) {
            let flags = Flags::read(&Project { root: self.root.to_owned(), start: skills[0].folder.clone() });
            for skill in skills {
                let barred = self.flag(skill, &flags);
                self.link(skill, &barred);
            }
        }
        let stale = self.existing.links.iter().filter(|(link, to)| self.sync.wanted.links.get(link) != Some(to));
        let unlink = |(link, target): (&RepoPath, &String)| SyncStep {
            action: SyncAction::Unlink,
            skill: link.name().to_owned(),
            path: link.clone(),
            detail: target.clone(),
        };
        self.sync.steps.splice(..0, stale.map(unlink).collect::<Vec<_>>());
        self.sync.conflicts.sort_unstable();
        self.sync.conflicts.dedup();
        self.sync
    }

    fn skills(&self) -> Vec<Skill<'a>> {
        let mut skills: BTreeMap<(&RepoPath, &str), Vec<&Rule>> = BTreeMap::new();
        for rule in &self.stack.rules {
            let Some(name) = rule.skill_name() else { continue };
            let is_our_link = self.ours.contains(&on_disk(&home_of(rule), self.root));
            if matches!(rule.status, Status::Active | Status::Duplicate(_)) && !is_our_link {
                skills.entry((&rule.origin.folder, name)).or_default().push(rule);
            }
        }
        skills.values_mut().for_each(|copies| copies.sort_by_key(|copy| copy.origin.is_link(self.root)));
        skills.into_iter().map(|((folder, name), copies)| Skill { name, folder, copies }).collect()
    }

    /// Keeps the links to skills that cannot be read, so that a typo in the frontmatter does not remove them.
    fn keep_links_of_unreadable_skills(&mut self) {
        for fault in self.stack.faults.iter().filter(|fault| fault.is_error() && fault.file.ends_with("/SKILL.md")) {
            let link = RepoPath::new(&fault.file).unwrap_or_default().parent();
            if let Some(target) = self.existing.links.get(&link) {
                self.sync.wanted.links.insert(link, target.clone());
            } else if !self.ours.contains(&on_disk(&link, self.root)) {
                self.sync.conflicts.push(fault.clone());
            }
        }
    }

    /// Returns the copies that a host finds by itself.
    fn found_by(host: &Host, skill: &Skill<'a>) -> Vec<&'a Rule> {
        let folders: Vec<RepoPath> = host.about.skill_folders.iter().map(|name| skill.folder.join(name)).collect();
        skill.copies.iter().copied().filter(|copy| folders.contains(&home_of(copy).parent())).collect()
    }

    /// Adds the flags of a manual skill. Returns the hosts to which no new link may expose the skill.
    fn flag(&mut self, skill: &Skill<'a>, flags: &Flags) -> Vec<&'static Host> {
        let first = skill.copies[0];
        let mut barred = Vec::new();
        // This records whether each file that needed a flag got it. Several hosts may read the same file.
        let mut flagged = HashMap::new();
        for host in hosts::ALL {
            let is_for_host = first.is_for_host(host.name());
            let mut may_link = is_for_host;
            if first.mode == Mode::Manual {
                let mut seen = Self::found_by(host, skill);
                if is_for_host {
                    seen.push(first);
                }
                for copy in seen.into_iter().filter(|copy| !flags.hide(host, copy)) {
                    may_link &= Flag::of(host).is_some_and(|flag| {
                        let file = flags.file(flag, copy);
                        *flagged.entry(file).or_insert_with_key(|file| self.add_flag(flag, file, skill, copy))
                    });
                }
            }
            if !may_link {
                barred.push(host);
            }
        }
        barred
    }

    fn add_flag(&mut self, flag: Flag, file: &Path, skill: &Skill<'_>, copy: &Rule) -> bool {
        if !is_writable(file, self.root) {
            let message = format!("`{}` belongs in a file that a link takes out of the project", flag.name());
            self.conflict(
                &copy.origin.source,
                Error::new(message).help(format!("add it to {} yourself", file.display())),
            );
            return false;
        }
        let path = RepoPath::within(self.root, file).unwrap_or_default();
        if let Err(error) = flag.add(&mut self.sync.edits, file, skill.name) {
            self.conflict(path.as_str(), error);
            return false;
        }
        let step =
            SyncStep { action: SyncAction::Flag, skill: skill.name.to_owned(), path, detail: flag.name().to_owned() };
        self.sync.steps.push(step);
        true
    }

    /// Plans the links for a skill. One link serves every host that looks in its folder, and a host that already finds
    /// the skill gets no link.
    fn link(&mut self, skill: &Skill<'a>, barred: &[&'static Host]) {
        let first = skill.copies[0];
        let home = home_of(first);
        let real = files::resolve(&home.under(self.root));
        let link_in = |folder: &str| skill.folder.join(folder).join(home.name());
        let is_barred = |folder: &str| barred.iter().any(|host| host.about.skill_folders.contains(&folder));
        for host in hosts::ALL {
            let folders = host.about.skill_folders;
            if !Self::found_by(host, skill).is_empty() || folders.iter().any(|name| self.leads(&link_in(name), &real)) {
                continue;
            }
            let Some(link) = folders.iter().find(|folder| !is_barred(folder)).map(|folder| link_in(folder)) else {
                continue;
            };
            // Some hosts skip a skill that lacks these keys, but the catalogue would assume that they list it.
            if let Some(key) = ["name", "description"].into_iter().find(|key| first.front.prose(key).is_none()) {
                let error =
                    Error::new(format!("the skill is not linked, since some hosts list none without a `{key}`"));
                return self.conflict(&first.origin.source, error.help(format!("add `{key}` to its frontmatter")));
            }
            if let Err(error) = self.add_link(&link, &real, skill.name) {
                self.conflict(link.as_str(), error);
            }
        }
    }

    /// Checks whether `link` already leads to `real`. It may be a planned link, or someone else's link that the stack
    /// left out, for example because of `ignore`.
    fn leads(&self, link: &RepoPath, real: &Path) -> bool {
        let file = on_disk(link, self.root);
        match self.planned.get(&file) {
            Some(target) => target == real,
            None => !self.ours.contains(&file) && files::resolve(&file) == real,
        }
    }

    fn add_link(&mut self, link: &RepoPath, real: &Path, name: &str) -> Result<()> {
        let file = on_disk(link, self.root);
        if !is_writable(&file, self.root) || !is_writable(real, self.root) {
            return Err(Error::new(format!("the skill `{name}` is not linked here, since a link leaves the project"))
                .help("replace that link with a folder"));
        }
        let is_free = match file.symlink_metadata() {
            Ok(_) => self.ours.contains(&file) && !self.sync.wanted.links.contains_key(link),
            Err(cause) => cause.kind() == std::io::ErrorKind::NotFound,
        };
        if !is_free || self.planned.contains_key(&file) {
            return Err(Error::new(format!(
                "the skill `{name}` is not linked here, since something else is in the way"
            ))
            .help("rename or remove that, and sync again"));
        }
        let target = files::relative(file.parent().unwrap_or(&file), real);
        if self.existing.links.get(link) != Some(&target) {
            let step = SyncStep {
                action: SyncAction::Link,
                skill: name.to_owned(),
                path: link.clone(),
                detail: target.clone(),
            };
            self.sync.steps.push(step);
        }
        self.sync.wanted.links.insert(link.clone(), target);
        self.planned.insert(file, real.to_owned());
        Ok(())
    }

    fn conflict(&mut self, file: &str, error: Error) {
        self.sync.conflicts.push(Fault::from_error(Code::SkillConflict, error).in_file(file));
    }
}
