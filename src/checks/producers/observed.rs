//! This module uses the snapshot diff to find what changed during a call, and decides whether that call is responsible.

use crate::checks::activity::{Activity, Call, Change, Ended, Exit, Moment, OtherCall};
use crate::checks::content::{Content, Text};
use crate::checks::engine::Engine;
use crate::checks::marks;
use crate::effects::Reach;
use crate::effects::snapshot::{Diff, FileChange};
use crate::repo::RepoPath;

/// This describes a call that has run.
pub struct Observed {
    pub call: Call,
    pub ended: Ended,
    /// This is `None` if there was no snapshot before the call.
    pub diff: Option<Diff>,
    /// These calls ran at the same time.
    pub others: Vec<OtherCall>,
    /// Enough time has passed since the snapshot for a person to have changed files.
    pub may_be_a_persons: bool,
}

#[derive(PartialEq, Eq)]
enum Blame {
    This,
    Doubtful,
    Another,
}

pub fn observed(engine: &Engine<'_>, observed: Observed) -> Activity {
    let mut changes = Vec::new();
    let watched = observed.diff.as_ref().map_or(&[][..], |diff| &diff.parts_before);
    let was_watched = engine.watched_by(watched);
    for file in observed.diff.iter().flat_map(|diff| &diff.changes).filter(|file| was_watched(&file.path)) {
        let blame = observed.blame(engine, &file.path);
        if blame == Blame::Another {
            continue;
        }
        changes.push(Change {
            id_before: file.id_before,
            id_after: file.id_after,
            is_removal: file.id_after.is_none(),
            is_doubtful: blame == Blame::Doubtful,
            is_generated: engine.is_generated_by(&observed.call, &file.path),
            ..change_of(engine, file)
        });
    }
    let Observed { call, mut ended, diff, others, .. } = observed;
    if let Some(diff) = diff {
        ended.written = diff.written;
        ended.watched = Some(diff.parts_before);
    }
    Activity { moment: Moment::AfterCall, changes, call, others, ended: Some(ended), commits: Vec::new() }
}

impl Observed {
    fn blame(&self, engine: &Engine<'_>, path: &RepoPath) -> Blame {
        if self.call.names(path) {
            return if self.may_be_a_persons { Blame::Doubtful } else { Blame::This };
        }
        let naming = || self.others.iter().filter(|other| other.call.names(path) && other.may_have_run());
        let has_written_it = |other: &OtherCall| other.exit.is_some_and(|exit| exit != Exit::Failed);
        let generates_it = |other: &OtherCall| other.may_have_run() && engine.is_generated_by(&other.call, path);
        if self.call.writes_only_those || naming().any(has_written_it) || self.others.iter().any(generates_it) {
            return Blame::Another;
        }
        // An MCP tool has no commands, and may write anything.
        let is_script = |call: &Call| {
            !call.writes_only_those
                && (call.commands.is_empty() || call.commands.iter().any(|command| command.reach >= Reach::GitBrings))
        };
        let mut other_sessions = self.others.iter().filter(|other| !other.is_in_this_session && other.may_have_run());
        let may_be_anothers =
            naming().any(|other| other.exit.is_none()) || other_sessions.any(|it| is_script(&it.call));
        if may_be_anothers || self.may_be_a_persons { Blame::Doubtful } else { Blame::This }
    }
}

fn change_of(engine: &Engine<'_>, file: &FileChange) -> Change {
    if !engine.reads(&file.path) {
        return Change::unread(file.path.clone());
    }
    let content = |summary: Option<&[u8]>| match summary {
        Some(summary) => Content::Scanned { marks: marks::decode(summary), text: String::new() },
        None => Content::Unreadable,
    };
    let before = content(file.before.as_deref()).with_lines_of(content(Some(&file.brought)));
    // A snapshot holds no text, so we read the file again for a violation to show its line.
    let after = match &file.after {
        Some(summary) if !summary.is_empty() => engine.scan(&file.path, Text::on_disk(engine.root, &file.path)),
        summary => content(summary.as_deref()),
    };
    Change { is_opaque: after.is_opaque(engine.root, &file.path), ..Change::new(file.path.clone(), before, after) }
}
