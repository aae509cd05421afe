//! Tracks the calls in one checkout from start to end, to see what each one really changed.

use std::cell::OnceCell;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::memory::Memory;
use super::request::HookRequest;
use crate::base::Error;
use crate::base::stat::Stat;
use crate::checks::producers::{self, Observed};
use crate::checks::{self, Activity, Ended, Engine, Exit, OtherCall, Violation, nested_folders};
use crate::delivery::{Agent, Answer, EventKind};
use crate::effects::snapshot::{Diff, Failure, GitState, Snapshot, Snapshots};
use crate::effects::{Call, Effects, Reach};
use crate::ledger::calls::{Before, CallNote, Calls};
use crate::ledger::{self, checkouts};
use crate::repo::RepoPath;

/// The hooks of one answer come within this many milliseconds of each other.
const MAX_DELAY_OF_AN_EDIT: u64 = 3000;

/// This caches a snapshot of the files as they are now. One hook takes at most one snapshot of a checkout.
pub type FilesNow = OnceCell<Result<Snapshot, Failure>>;

pub struct Tracker<'a> {
    pub(super) request: &'a HookRequest<'a>,
    context: &'a str,
    pub(super) root: &'a Path,
    pub(super) snapshots: Snapshots<'a>,
    pub(super) calls: Calls,
    /// This is the checkout's own folder in the user's state.
    pub folder: PathBuf,
}

/// This describes a call that has run, for the checks to evaluate.
pub struct EndedCall {
    pub activity: Activity,
    /// This is `None` if we did not see the call begin.
    pub before: Option<Before>,
    /// If the call's changes should have been checked but are unknown, this says why.
    pub unchecked: Option<Violation>,
}

impl<'a> Tracker<'a> {
    /// Returns `None` if no state can be stored.
    pub fn new(request: &'a HookRequest<'a>, memory: &'a Memory, root: &'a Path) -> Option<Self> {
        let state = memory.state.as_ref()?;
        let folder = checkouts::folder_of(state, root);
        let snapshots = Snapshots::new(root, request.user, checkouts::snapshots(state));
        Some(Self { request, context: &memory.name, root, snapshots, calls: Calls::new(&folder), folder })
    }

    /// Returns the subfolders whose own checks a script could break.
    pub fn nested_folders(&self) -> Vec<RepoPath> {
        nested_folders(&self.snapshots, self.root, &self.session())
    }

    pub fn files<'f>(&self, engine: &Engine<'_>, now: &'f FilesNow) -> Result<&'f Snapshot, &'f Failure> {
        now.get_or_init(|| self.snapshots.take(engine)).as_ref()
    }

    /// Stores what is needed to check a call once it has run, and returns that note.
    pub fn begin(&self, engine: &Engine<'_>, call: &checks::Call, mut before: Before, now: &FilesNow) -> CallNote {
        let name = self.call_name();
        let began = ledger::now();
        if engine.watches_files() {
            let kept =
                self.files(engine, now).map_err(Failure::clone).and_then(|files| self.snapshots.keep(&name, files));
            before.snapshot = Some(kept.map_err(|failure| failure.to_string()));
        }
        before.git = GitState::read(self.root);
        before.git.expects_a_restore = call.commands.iter().any(|command| {
            command.reach == Reach::WritesNamed && matches!(command.git(), Some(("restore" | "checkout" | "show", _)))
        });
        let last_move = call.commands.iter().rposition(|command| command.reach == Reach::GitBrings).unwrap_or(0);
        if call.commands[..last_move].iter().any(|command| command.writes_without_git()) {
            before.git.writes_first_since = Some(std::time::SystemTime::now());
        }
        let note = CallNote {
            name,
            session: self.session(),
            context: self.context.to_owned(),
            began,
            answer: self.answer().cloned(),
            call: producers::for_storing(engine, call),
            before,
            ..CallNote::default()
        };
        if let Err(cause) = self.calls.save(&note) {
            self.request.log(&Error::io("write to", &self.folder, &cause));
        }
        note
    }

    /// Returns the notes of this session's calls that have not reported their end, as far as the event needs them.
    pub fn running(&self, effects: &Effects) -> Vec<CallNote> {
        let event = &self.request.event;
        let capabilities = self.request.host.about.capabilities;
        match &event.kind {
            _ if event.is_tentative => Vec::new(),
            EventKind::After(_) if !capabilities.keeps_shells_open => Vec::from_iter(self.calls.get(&self.call_name())),
            EventKind::Before(_)
                if !effects.may_write && effects.commands.is_empty() && !capabilities.may_not_report_ends =>
            {
                Vec::new()
            }
            EventKind::Before(_)
            | EventKind::After(_)
            | EventKind::Answered
            | EventKind::Request
            | EventKind::Prompt(_)
            | EventKind::TurnEnd => self.calls.running(&self.session()),
            _ => Vec::new(),
        }
    }

    /// Returns the calls that the event shows to have run, oldest first, and removes their notes from `running`.
    pub fn end_calls(
        &self,
        running: &mut Vec<CallNote>,
        engine: &Engine<'_>,
        effects: &Effects,
        now: &FilesNow,
    ) -> Vec<EndedCall> {
        let event = &self.request.event;
        let mut ended = Vec::new();
        if let EventKind::After(call) = &event.kind {
            let name = self.call_name();
            let note = running.extract_if(.., |note| note.name == name).last();
            ended.extend(self.end_reported(note, call, engine, effects, now));
        } else if matches!(event.kind, EventKind::Before(_) | EventKind::TurnEnd) {
            for note in running.extract_if(.., |note| self.is_over(note)) {
                ended.extend(self.end_unreported(note, engine, now));
            }
        }
        for (task, exit) in &event.finished_tasks {
            let end = Ended { exit: *exit, task: Some(self.task_name(task)), ..Ended::default() };
            let activity = Activity { ended: Some(end), ..Activity::new(checks::Moment::AfterCall, Vec::new()) };
            ended.push(EndedCall { activity, before: None, unchecked: None });
        }
        self.note_the_time(running);
        ended
    }

    /// `note` is `None` for a call that only reads, and for one that we did not see begin.
    fn end_reported(
        &self,
        note: Option<CallNote>,
        call: &Call,
        engine: &Engine<'_>,
        effects: &Effects,
        now: &FilesNow,
    ) -> Option<EndedCall> {
        let outcome = &self.request.event.outcome;
        let mut end = Ended { exit: outcome.exit, ..Ended::default() };
        if let Call::Shell { command, in_background, .. } = call {
            end.line = Some(command.clone());
            end.task = outcome.task.as_ref().map(|task| self.task_name(task));
            if *in_background && outcome.exit != Exit::Failed {
                end.exit = Exit::Running;
            }
        }
        let call = producers::call_of(call, effects);
        if let Some(note) = note {
            self.calls.end(&note, end.exit);
            let call = checks::Call { commands: call.commands, ..note.call.clone() };
            return Some(self.compare(note, call, end, engine, now));
        }
        // If the hook is registered twice, the second entry receives the same end. A host that reports late may still
        // add that the call failed.
        let earlier = || self.calls.recent_exit(&self.call_name());
        let is_known = || earlier().is_some_and(|exit| exit != Exit::Untold || end.exit != Exit::Failed);
        if call.commands.is_empty() || engine.is_empty() || is_known() {
            return None;
        }
        let observed = Observed { call, ended: end, diff: None, others: Vec::new(), may_be_a_persons: false };
        Some(EndedCall { activity: producers::observed(engine, observed), before: None, unchecked: None })
    }

    /// Returns whether a call of this agent's must be over, though the host has not said so.
    fn is_over(&self, note: &CallNote) -> bool {
        let is_turn_end = self.request.event.kind == EventKind::TurnEnd;
        let is_over = if self.request.host.about.capabilities.may_not_report_ends {
            is_turn_end || self.is_from_an_earlier_answer(note)
        } else {
            is_turn_end && !self.may_be_an_open_shell(note)
        };
        note.context == self.context && is_over
    }

    pub(super) fn may_be_an_open_shell(&self, note: &CallNote) -> bool {
        let is_script = note.call.commands.iter().any(|command| command.reach == Reach::Writes);
        self.request.host.about.capabilities.keeps_shells_open && is_script && note.before.snapshot == Some(Ok(()))
    }

    fn end_unreported(&self, note: CallNote, engine: &Engine<'_>, now: &FilesNow) -> Option<EndedCall> {
        let mut call = note.call.clone();
        let has_surely_run = self.request.host.about.capabilities.may_not_report_ends;
        // Any other host reports each call that ran. This call was therefore most likely denied, and only the files
        // that it names are checked.
        if !has_surely_run {
            if call.writes.is_empty() || note.spans_turns || !call.approvals.is_empty() {
                self.calls.forget(&note);
                self.snapshots.forget(&note.name);
                return None;
            }
            call = checks::Call { writes: call.writes, writes_only_those: true, ..checks::Call::default() };
        }
        self.calls.end(&note, Exit::Untold);
        let mut ended = self.compare(note, call, Ended::default(), engine, now);
        if !has_surely_run {
            ended.before = None;
        }
        Some(ended)
    }

    fn compare(
        &self,
        note: CallNote,
        call: checks::Call,
        end: Ended,
        engine: &Engine<'_>,
        now: &FilesNow,
    ) -> EndedCall {
        let diff = note.before.snapshot.clone().map(|kept| {
            kept.and_then(|()| self.diff_since(&note.name, &note.before.git, engine, now).map_err(|it| it.to_string()))
        });
        let (diff, unchecked) = match diff.transpose() {
            Ok(diff) => (diff, None),
            Err(reason) => {
                self.request.log(&Error::new(format!("what a call changed was not checked, because {reason}")));
                (None, Some(Violation::unchecked(&format!("what a call changed, because {reason}"))))
            }
        };
        let has_written = diff.as_ref().is_some_and(|diff| !diff.written.is_empty());
        let observed = Observed {
            call,
            ended: Ended { git: note.before.git.clone(), ..end },
            diff,
            others: if has_written { self.calls.beside(&note) } else { Vec::new() },
            may_be_a_persons: note.spans_turns,
        };
        EndedCall { activity: producers::observed(engine, observed), before: Some(note.before), unchecked }
    }

    pub(super) fn diff_since(
        &self,
        name: &str,
        git: &GitState,
        engine: &Engine<'_>,
        now: &FilesNow,
    ) -> Result<Diff, Failure> {
        let (diff, files) = self.snapshots.diff_since(name, git, engine)?;
        // If the call has changed the checks, its snapshot is for the old ones.
        if files.is_for(engine) {
            now.get_or_init(|| Ok(files));
        }
        Ok(diff)
    }

    /// Notes which of the running calls belong to an earlier answer, or to an earlier turn.
    fn note_the_time(&self, running: &mut [CallNote]) {
        let event = &self.request.event;
        let begins_a_turn =
            matches!(&event.kind, EventKind::Prompt(text) if !text.is_empty()) && event.agent == Agent::Main;
        let ends_an_answer =
            matches!(event.kind, EventKind::Answered | EventKind::Request | EventKind::Prompt(_) | EventKind::TurnEnd);
        for note in running {
            let is_answered = note.context == self.context && (ends_an_answer || self.is_from_an_earlier_answer(note));
            if (is_answered && !note.is_answered) || (begins_a_turn && !note.spans_turns) {
                note.is_answered |= is_answered;
                note.spans_turns |= begins_a_turn;
                let _ = self.calls.save(note);
            }
        }
        if event.kind == EventKind::TurnEnd {
            self.calls.prune();
        }
    }

    /// Returns this agent's earlier calls in the current answer, which the host may not have run yet.
    pub fn waiting(&self, running: &[CallNote]) -> Vec<OtherCall> {
        let name = self.call_name();
        let is_waiting = |note: &&CallNote| note.context == self.context && !note.is_answered && note.name != name;
        running.iter().filter(is_waiting).map(|note| note.clone().seen_from(&note.session)).collect()
    }

    /// Marks the waiting calls as answered, because the model responds to a refusal with a new answer. In a host where
    /// no event shows that, the waiting calls would otherwise block it for ever.
    pub fn note_a_refusal(&self, running: &[CallNote]) {
        if self.request.event.answer != Answer::Unmarked {
            return;
        }
        for note in running.iter().filter(|note| note.context == self.context && !note.is_answered) {
            let _ = self.calls.save(&CallNote { is_answered: true, ..note.clone() });
        }
    }

    fn answer(&self) -> Option<&String> {
        if let Answer::Stamped(stamp) = &self.request.event.answer { Some(stamp) } else { None }
    }

    fn is_from_an_earlier_answer(&self, note: &CallNote) -> bool {
        let has_another_stamp = self.answer().is_some_and(|answer| note.answer.as_ref() != Some(answer));
        has_another_stamp && !self.may_have_a_stale_stamp(note)
    }

    /// Checks whether a call may belong to the current answer despite its stamp. A host that reports late also logs an
    /// answer's end late, so the calls of one answer may have different stamps. An edit that has only just begun and
    /// has written nothing yet may then still be waiting to run.
    fn may_have_a_stale_stamp(&self, note: &CallNote) -> bool {
        let began = Duration::from_millis(note.began);
        let is_written = |path: &RepoPath| Stat::at(&path.under(self.root)).is_some_and(|file| file.changed >= began);
        self.request.host.about.capabilities.may_not_report_ends
            && note.call.writes_only_those
            && ledger::now() < note.began + MAX_DELAY_OF_AN_EDIT
            && !note.call.writes.iter().any(is_written)
    }

    fn session(&self) -> String {
        format!("{} {}", self.request.host.name(), self.request.event.session)
    }

    fn task_name(&self, task: &str) -> String {
        format!("{} {task}", self.session())
    }

    /// Returns a name for the call that is the same before and after it runs. If the host gives the call no id, the
    /// name is based on its content.
    pub(super) fn call_name(&self) -> String {
        let event = &self.request.event;
        let mut hasher = DefaultHasher::new();
        match &event.id {
            Some(id) => id.hash(&mut hasher),
            None => event.call().hash(&mut hasher),
        }
        format!("{} {:x}", self.session(), hasher.finish())
    }
}
