//! This module reads OpenAI's `apply_patch` format.

use std::path::{Path, PathBuf};

use super::hunk::{self, Hunks};
use crate::effects::Use;

#[derive(Clone, Copy)]
enum Header {
    Add,
    Update,
    /// A `Move` follows this update, so its file goes away.
    MovedAway,
    Move,
    Delete,
}

const HEADERS: [(&str, Header); 4] = [
    ("*** Add File:", Header::Add),
    ("*** Update File:", Header::Update),
    ("*** Move to:", Header::Move),
    ("*** Delete File:", Header::Delete),
];

/// A section is one header and the lines below it.
struct Section {
    header: Header,
    path: PathBuf,
    hunks: Hunks,
}

pub fn uses(patch: &str, folder: &Path) -> Vec<Use> {
    let mut sections: Vec<Section> = Vec::new();
    for line in patch.lines() {
        if let Some((header, name)) = header(line) {
            if let (Header::Move, Some(Section { header: above @ Header::Update, .. })) = (header, sections.last_mut())
            {
                *above = Header::MovedAway;
            }
            sections.push(Section { header, path: folder.join(name), hunks: Hunks::default() });
        } else if let Some(section) = sections.last_mut()
            && !section.hunks.add(line)
        {
            section.hunks.end_hunk();
        }
    }
    let uses_of = |Section { header, path, hunks }| match header {
        Header::Add => hunks.of_new_file(path),
        Header::Update => hunks.of_old_file(path),
        Header::MovedAway => vec![Use::Unlink(path)],
        Header::Move => hunks.of_moved_file(path),
        Header::Delete => hunk::of_deleted_file(path),
    };
    sections.into_iter().flat_map(uses_of).collect()
}

fn header(line: &str) -> Option<(Header, &str)> {
    // Hosts allow white space around a header, so a guard has to as well.
    let line = line.trim();
    HEADERS.iter().find_map(|(start, header)| {
        let name = line.strip_prefix(start)?.trim_start();
        if name.is_empty() { None } else { Some((*header, name)) }
    })
}
