//! Reads a host's own log to find out what no event reports.

use std::io::{BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::Path;

use crate::base::files;

/// A search from the end reads this much at a time, and gives up after this many steps.
const STEP: u64 = 64 * 1024;
const MAX_STEPS: u64 = 1024;

/// Counts the lines that contain `mark`. A conversation about the mark does not count, because the mark's quotes are
/// escaped inside a JSON string.
pub fn count(log: &Path, mark: &str) -> Option<usize> {
    if !log.is_file() {
        return None;
    }
    let finder = memchr::memmem::Finder::new(mark);
    Some(files::lines(log).filter(|line| finder.find(line).is_some()).count())
}

/// Returns the offset of the last occurrence of `mark`, or 0 if there is none. Returns `None` for a missing or empty
/// log.
pub fn last(log: &Path, mark: &str) -> Option<u64> {
    let mut file = files::unblocking().read(true).open(log).ok()?;
    let about = file.metadata().ok()?;
    if !about.is_file() || about.len() == 0 {
        return None;
    }
    let mut bytes = Vec::new();
    for step in 1..=about.len().div_ceil(STEP).min(MAX_STEPS) {
        let start = about.len().saturating_sub(step * STEP);
        bytes.clear();
        file.seek(SeekFrom::Start(start)).ok()?;
        (&mut file).take(STEP + mark.len() as u64).read_to_end(&mut bytes).ok()?;
        if let Some(at) = memchr::memmem::rfind(&bytes, mark.as_bytes()) {
            return Some(start + at as u64);
        }
    }
    Some(0)
}

/// Returns the text from the last occurrence of `mark` to the end of its line.
pub fn rest_of_line(log: &Path, mark: &str) -> Option<String> {
    let at = last(log, mark)?;
    let mut file = files::unblocking().read(true).open(log).ok()?;
    file.seek(SeekFrom::Start(at)).ok()?;
    let mut line = String::new();
    BufReader::new(file).read_line(&mut line).ok()?;
    if line.starts_with(mark) { Some(line) } else { None }
}

pub fn size(log: &Path) -> Option<u64> {
    Some(log.metadata().ok()?.len())
}
