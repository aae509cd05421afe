//! Scans each version of a file once, though one commit has it as its old version and another as its new one.

use std::collections::HashMap;

use crate::base::Result;
use crate::checks::{Change, Content, Engine, Text};
use crate::repo::{RepoPath, Version};
use crate::verify::contents::Contents;
use crate::verify::diff::ChangedFile;

/// Once the scans hold this many bytes, they are dropped. That costs only a second reading.
const MAX_BYTES: usize = 64 << 20;

/// A replay goes back in time, so this holds each file's oldest version that has been scanned.
#[derive(Default)]
pub struct Scans {
    by_path: HashMap<RepoPath, (Version, Content)>,
    bytes: usize,
}

impl Scans {
    /// Returns the old and the new content of a file. It returns `None` if one of them is empty, binary or too large,
    /// since `verify` then has more to say.
    pub fn sides(
        &mut self,
        file: &ChangedFile,
        contents: &Contents<'_>,
        engine: &Engine<'_>,
    ) -> Result<Option<Change>> {
        let scan = |version: &Version| -> Result<Option<Content>> {
            let text = contents.text(&file.path, version)?;
            let is_plain = *version == Version::Absent || matches!(&text, Text::Known(text) if !text.is_empty());
            Ok(is_plain.then(|| engine.scan(&file.path, text)))
        };
        let after = match self.take(&file.path) {
            Some((version, content)) if version == file.new => Some(content),
            _ => scan(&file.new)?,
        };
        let Some(after) = after else { return Ok(None) };
        let Some(before) = scan(&file.old)? else { return Ok(None) };
        if file.old != Version::Absent {
            self.keep(file, before.clone());
        }
        Ok(Some(Change::new(file.path.clone(), before, after)))
    }

    fn take(&mut self, path: &RepoPath) -> Option<(Version, Content)> {
        let (version, content) = self.by_path.remove(path)?;
        self.bytes -= size(path, &content);
        Some((version, content))
    }

    fn keep(&mut self, file: &ChangedFile, content: Content) {
        if self.bytes > MAX_BYTES {
            *self = Self::default();
        }
        self.bytes += size(&file.path, &content);
        self.by_path.insert(file.path.clone(), (file.old.clone(), content));
    }
}

fn size(path: &RepoPath, content: &Content) -> usize {
    let held = match content {
        Content::Scanned { marks, text } => size_of_val(marks.as_slice()) + text.len(),
        _ => 0,
    };
    size_of::<(RepoPath, Version, Content)>() + path.as_str().len() + held
}
