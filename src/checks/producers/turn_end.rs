//! When an agent is about to stop, this module reads the files in which a check has remembered something.

use std::collections::BTreeSet;

use crate::checks::activity::{Activity, Change, Moment};
use crate::checks::content::{Content, Text};
use crate::checks::engine::Engine;
use crate::checks::memory::Memory;
use crate::repo::RepoPath;

/// Each file is read once, however many violations it has.
pub fn turn_end(engine: &Engine<'_>, memory: &Memory) -> Activity {
    let paths: BTreeSet<&RepoPath> =
        memory.paths().filter(|(root, _)| *root == engine.root).map(|(_, path)| path).collect();
    let change = |path: &RepoPath| {
        let after = engine.scan(path, Text::on_disk(engine.root, path));
        Change {
            is_removal: path.under(engine.root).symlink_metadata().is_err(),
            is_opaque: after.is_opaque(engine.root, path),
            ..Change::new(path.clone(), Content::NotRead, after)
        }
    };
    Activity::new(Moment::TurnEnd, paths.into_iter().filter(|path| engine.reads(path)).map(change).collect())
}
