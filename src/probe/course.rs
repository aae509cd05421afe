//! Plays the sessions that cover every moment, and reads each moment's result from their requests.
//!
//! Reading a file already delivers its rule, so the writes get a separate session.

use std::path::{Path, PathBuf};

use super::play::{Play, Recording, Request, Step, Turn};
use super::rig::Rig;
use super::sentinel::control;
use crate::base::{Error, Result};
use crate::delivery::Moment;
use crate::delivery::render::stops;
use crate::hosts::script::{Action, Role};
use crate::repo::RepoPath;
use crate::rules::formats;

/// Describes one text whose arrival is measured.
#[derive(Debug, Clone, Default)]
pub struct Subject {
    /// The text has arrived when all of these sentinels have.
    pub sentinels: Vec<String>,
    pub edit: Option<Addition>,
    /// The model reads this path in one session, and creates it anew in the other.
    pub path: Option<RepoPath>,
}

/// Describes a paragraph to add to a rule's file during the session.
#[derive(Debug, Clone)]
pub struct Addition {
    pub file: PathBuf,
    pub sentinel: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reading {
    Whole {
        is_twice: bool,
    },
    Cut,
    /// The text was missing from the request that counts, but arrived in the next one.
    Late,
    Absent,
    /// The session produced no such request, for the given reason.
    Unread(&'static str),
}

pub struct Course {
    pub recording: Recording,
    read: Vec<RepoPath>,
    /// These paths are in the same order as each request's `watched`.
    created: Vec<RepoPath>,
    writing_turn: usize,
}

/// Says which sessions to play.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extent {
    Whole,
    WritesOnly,
}

/// Holds the requests around the call that creates a file.
struct AroundWrite<'a> {
    before_call: &'a Request,
    /// This is the last request that was sent while the file did not exist.
    before_landing: &'a Request,
    after_landing: &'a Request,
}

impl Course {
    pub fn run(rig: &Rig, subjects: &[Subject], prompt: &str, start: &RepoPath, extent: Extent) -> Result<Self> {
        let mut read = Vec::new();
        let mut created = Vec::new();
        for path in subjects.iter().filter_map(|subject| subject.path.as_ref()) {
            if read.contains(path) {
                continue;
            }
            read.push(path.clone());
            // The first session reads the file. It is removed before the second creates it.
            if !path.under(&rig.root).exists() && rig.write(path.as_str(), "Text.\n").is_ok() {
                created.push(path.clone());
            }
        }
        rig.write("docs/control-document.md", control())?;

        let new_files: Vec<PathBuf> = created.iter().map(|path| path.under(&rig.root)).collect();
        let turn = |steps| Turn { prompt: prompt.to_owned(), ..Turn::of(steps) };
        let mut turns = Vec::new();
        if extent == Extent::Whole {
            turns.push(turn(reading_steps(subjects, &read, &rig.root)));
        }
        let writing_turn = turns.len();
        if !created.is_empty() {
            turns.push(Turn { removes: new_files.clone(), ..turn(writing_steps(&created, &rig.root)) });
        }
        let folder = Some(start.under(&rig.root));
        let recording = rig.play(Play { turns, folder, watched: new_files, ..Play::default() })?;

        if recording.requests.iter().any(|request| request.has(&control())) {
            return Err(Error::new("the model received a control word that is in no rule, so this run is invalid"));
        }
        if let Some(failure) = &recording.failure {
            return Err(Error::new(failure));
        }
        Ok(Self { recording, read, created, writing_turn })
    }

    /// Returns the request that counts for a moment.
    pub fn request(&self, moment: Moment, subject: &Subject) -> Option<&Request> {
        let after = |role, tag: &str| self.recording.after(0, role, tag).next();
        if moment == Moment::Write {
            return Some(self.around_write(subject)?.before_landing);
        }
        match moment {
            Moment::Start => after(Role::Main, ""),
            Moment::Late => after(Role::Main, "late 3"),
            Moment::Touch => after(Role::Main, &format!("read {}", subject.path.as_ref().or(self.read.first())?)),
            Moment::Edit => after(Role::Main, "edit"),
            Moment::Subagent => after(Role::Subagent, "subagent"),
            Moment::Compaction => self.recording.requests.iter().find(|request| request.is_compacted()),
            _ => None,
        }
    }

    /// Returns the request after the one that counts, for the moments at which a text can be late.
    fn following(&self, moment: Moment, subject: &Subject) -> Option<&Request> {
        match moment {
            Moment::Write => Some(self.around_write(subject)?.after_landing),
            Moment::Edit | Moment::Subagent | Moment::Compaction => {
                let counting = self.request(moment, subject)?;
                let from_there = self.recording.requests.iter().skip_while(|other| !std::ptr::eq(*other, counting));
                from_there.skip(1).find(|other| other.role == counting.role && other.turn == 0)
            }
            _ => None,
        }
    }

    fn around_write(&self, subject: &Subject) -> Option<AroundWrite<'_>> {
        let path = subject.path.as_ref().or(self.created.first())?;
        let watched_at = self.created.iter().position(|created| created == path)?;
        let tag = format!("create {path}");
        let tries = || self.recording.after(self.writing_turn, Role::Main, &tag);
        let after_landing = tries().next_back()?;

        let is_of_turn = |request: &&Request| request.turn == self.writing_turn && request.role == Role::Main;
        let turn = self.recording.requests.iter().filter(is_of_turn);
        let before_call = turn.take_while(|request| request.after != tag).last()?;
        let held = tries().rfind(|request| request.watched[watched_at].is_none());
        Some(AroundWrite { before_call, before_landing: held.unwrap_or(before_call), after_landing })
    }

    pub fn read(&self, moment: Moment, subject: &Subject) -> Reading {
        let Some(request) = self.request(moment, subject) else {
            return Reading::Unread(match moment {
                Moment::Compaction => "no request carried the stand-in's summary",
                Moment::Subagent => "the host started no subagent",
                Moment::Touch | Moment::Write => "no new file could be made for its globs",
                _ => "the session did not get this far",
            });
        };
        let sentinels: Vec<&String> = match moment {
            Moment::Edit => subject.edit.iter().map(|edit| &edit.sentinel).collect(),
            _ => subject.sentinels.iter().collect(),
        };
        let whole_copies = |request: &Request| sentinels.iter().map(|word| request.count(word)).min().unwrap_or(0);
        let copies = whole_copies(request);
        if copies > 0 {
            Reading::Whole { is_twice: copies > 1 }
        } else if self.was_refused(moment, subject) {
            Reading::Unread("a check refuses the probe's call, and this rule would arrive with a call that passes")
        } else if self.following(moment, subject).is_some_and(|next| whole_copies(next) > 0) {
            Reading::Late
        } else if sentinels.first().is_some_and(|first| request.has(first)) {
            Reading::Cut
        } else {
            Reading::Absent
        }
    }

    /// Checks whether a check stopped the read or the write at which a text is measured.
    fn was_refused(&self, moment: Moment, subject: &Subject) -> bool {
        let requests = &self.recording.requests;
        let around_read = || {
            let after = self.request(moment, subject)?;
            let earlier = requests.iter().take_while(|request| request.after != after.after);
            Some((earlier.filter(|request| request.role == Role::Main).last()?, after))
        };
        let around = match moment {
            Moment::Write => self.around_write(subject).map(|around| (around.before_call, around.after_landing)),
            Moment::Touch => around_read(),
            _ => None,
        };
        let refusals = |request: &Request| request.count(stops::REFUSED) + request.count(stops::ASKED);
        around.is_some_and(|(before, after)| refusals(after) > refusals(before))
    }

    /// Checks whether a text was already there before the call that creates its file, and the call added no copy.
    pub fn precedes_write(&self, subject: &Subject) -> bool {
        let Some(around) = self.around_write(subject) else { return false };
        subject.sentinels.iter().all(|word| {
            let before = around.before_call.count(word);
            before > 0 && around.before_landing.count(word) <= before
        })
    }
}

/// Returns the steps of the first session: three commands, a read of each path, an edit of the rules, a subagent and a
/// compaction.
fn reading_steps(subjects: &[Subject], paths: &[RepoPath], root: &Path) -> Vec<Step> {
    let mut steps: Vec<Step> = ["late 1", "late 2", "late 3"].map(Step::idle).into();
    for path in paths {
        steps.push(Step::new(&format!("read {path}"), Action::Read(path.under(root))));
    }
    let edits = subjects.iter().filter_map(|subject| subject.edit.as_ref());
    let appends = edits.map(|edit| (edit.file.clone(), format!("\n\n## Added\n\n{}\n", edit.sentinel))).collect();
    steps.push(Step { appends, ..Step::idle("edit") });
    steps.push(Step::delegate("subagent", None, vec![Step::idle("inner")]));
    steps.push(Step::fill("fill"));
    steps.push(Step::idle("compacted"));
    steps
}

fn writing_steps(paths: &[RepoPath], root: &Path) -> Vec<Step> {
    let create = |path: &RepoPath| Action::Create(path.under(root), "New.\n".to_owned());
    paths.iter().map(|path| Step::new(&format!("create {path}"), create(path))).collect()
}

/// Checks whether the probe can create a file at this path without affecting what a host loads.
pub fn is_plain_path(path: &RepoPath, root: &Path) -> bool {
    formats::classify(path).is_none() && !path.is_in(&RepoPath::ROOT.join(".git")) && !path.under(root).is_dir()
}
