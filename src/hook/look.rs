//! Looks at one checkout's files around a call, to see what the call really changed.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use super::heard::Heard;
use super::memory::Memory;
use crate::base::Error;
use crate::delivery::{Answer, Kind};
use crate::effects::watch::Watch;
use crate::effects::{Call, Effects};
use crate::enforce::after::{Ran, Sight};
use crate::enforce::content::nested_folders;
use crate::enforce::{Exit, Intent, Judge};
use crate::ledger;
use crate::ledger::calls::{CallNote, Calls, Stamp};
use crate::repo::RepoPath;

pub fn folder(state: &Path) -> PathBuf {
    state.join("watch")
}

pub struct Lookout<'a> {
    heard: &'a Heard<'a>,
    context: &'a str,
    root: &'a Path,
    watch: Watch<'a>,
    calls: Calls,
}

impl<'a> Lookout<'a> {
    /// `None` if there is nowhere to keep a look.
    pub fn new(heard: &'a Heard<'a>, memory: &'a Memory, root: &'a Path) -> Option<Self> {
        let state = memory.state.as_ref()?;
        let watch = Watch::new(root, heard.user, folder(state));
        Some(Self { heard, context: &memory.name, root, watch, calls: Calls::new(state, root) })
    }

    /// The subfolders whose own guards and checks a script could breach.
    pub fn nested_folders(&self) -> Vec<RepoPath> {
        nested_folders(&self.watch, self.root, &self.session())
    }

    /// For a call that is about to run.
    pub fn look_before(&self, judge: &Judge<'_>, effects: &Effects) {
        let event = &self.heard.event;
        // A subagent's calls are looked at one by one.
        if !effects.may_write || matches!(event.call(), Some(Call::Spawn { .. })) {
            return;
        }
        let checker = judge.checker();
        if checker.is_empty() {
            return;
        }
        let name = self.call_name();
        let began = ledger::now();
        let unseen = self.watch.before(&name, &checker).err();
        let intent = Intent::of(judge, effects);
        self.calls.begin(&CallNote {
            name,
            session: self.session(),
            context: self.context.to_owned(),
            began,
            ended: None,
            answer: if let Answer::Stamped(stamp) = &event.answer { Some(stamp.clone()) } else { None },
            stamps: intent.writes.iter().map(|path| Stamp::of(&path.under(self.root))).collect(),
            intent,
            unseen: unseen.map(|unseen| unseen.to_string()),
        });
    }

    /// The calls that this event shows to have run, oldest first.
    pub fn look_after(&self, judge: &Judge<'_>, effects: &Effects) -> Vec<Ran> {
        let event = &self.heard.event;
        if judge.checker().is_empty() {
            return Vec::new();
        }
        match &event.kind {
            Kind::After(_) => {
                let sight = match self.calls.end(&self.call_name()) {
                    Some(note) => self.compare(&note, judge),
                    None => Sight::None,
                };
                vec![Ran { intent: Intent::of(judge, effects), exit: event.outcome.exit, sight }]
            }
            Kind::Before(_) | Kind::TurnEnd if !event.is_tentative => self.unreported(judge, effects),
            _ => Vec::new(),
        }
    }

    fn compare(&self, note: &CallNote, judge: &Judge<'_>) -> Sight {
        let compared = match &note.unseen {
            Some(reason) => Err(reason.clone()),
            None => self.watch.after(&note.name, &judge.checker()).map_err(|unseen| unseen.to_string()),
        };
        match compared {
            Ok(None) => Sight::None,
            Ok(Some(comparison)) => {
                let others = if comparison.changes.is_empty() { Vec::new() } else { self.calls.beside(note) };
                Sight::Compared { comparison, others }
            }
            Err(reason) => {
                self.heard.log(&Error::new(format!("what a call changed was not looked at, because {reason}")));
                Sight::Unseen(reason)
            }
        }
    }

    /// The session's earlier calls whose end the host has not reported.
    fn unreported(&self, judge: &Judge<'_>, effects: &Effects) -> Vec<Ran> {
        let may_not_report = self.heard.host.about.habits.may_not_report_ends;
        let may_depend_on_needs = self.heard.event.kind == Kind::TurnEnd || !effects.commands.is_empty();
        let has_needs = may_depend_on_needs && judge.needing().next().is_some();
        if !may_not_report && !has_needs {
            return Vec::new();
        }
        let mut ran = Vec::new();
        for note in self.calls.running(&self.session()) {
            if may_not_report && self.is_over(&note) {
                self.calls.end(&note.name);
                let sight = self.compare(&note, judge);
                ran.push(Ran { intent: note.intent, exit: Exit::Untold, sight });
            } else {
                ran.extend(self.named_changes(note));
            }
        }
        ran
    }

    fn is_over(&self, note: &CallNote) -> bool {
        let event = &self.heard.event;
        let is_later_answer = matches!(&event.answer, Answer::Stamped(stamp) if note.answer.as_ref() != Some(stamp));
        note.context == self.context && (event.kind == Kind::TurnEnd || is_later_answer)
    }

    /// Such a call may have been denied, and a person may have worked since. So only a change of a
    /// file that it named counts, and only for `needs`.
    fn named_changes(&self, mut note: CallNote) -> Option<Ran> {
        let mut writes = Vec::new();
        for (path, stamp) in note.intent.writes.iter().zip(&mut note.stamps) {
            let now = Stamp::of(&path.under(self.root));
            if now != *stamp {
                *stamp = now;
                writes.push(path.clone());
            }
        }
        if writes.is_empty() {
            return None;
        }
        self.calls.begin(&note);
        Some(Ran { intent: Intent { writes, ..Intent::default() }, exit: Exit::Untold, sight: Sight::None })
    }

    fn session(&self) -> String {
        format!("{} {}", self.heard.host.name(), self.heard.event.session)
    }

    /// The same before and after a call. Where the host gives it no id, its content has to do.
    fn call_name(&self) -> String {
        let event = &self.heard.event;
        let mut hasher = DefaultHasher::new();
        match &event.id {
            Some(id) => id.hash(&mut hasher),
            None => event.call().hash(&mut hasher),
        }
        format!("{} {:x}", self.session(), hasher.finish())
    }
}
