//! This module reads records in the forms that collectors deliver: one to a file, one after another, or in a list.
//!
//! One machine's bad record must not hide the others, so it is named and skipped, even within a file.

use std::io::Read;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::record::Record;
use crate::base::text::Decoded;
use crate::base::{Error, files};

const STDIN: &str = "-";
const MAX_BYTES: u64 = 1 << 30;
/// A file with this many bad parts is something else, such as a log. The rest of its bad parts go unnamed.
const MAX_ERRORS_PER_FILE: usize = 10;

#[derive(Default)]
pub struct Inbox {
    pub records: Vec<Record>,
    pub skipped: Vec<Error>,
}

impl Inbox {
    /// Reads files and folders. Relative paths start at `folder`.
    pub fn read(paths: &[PathBuf], folder: &Path) -> Self {
        let mut inbox = Self::default();
        for path in paths {
            let on_disk = folder.join(path);
            if path == Path::new(STDIN) {
                inbox.take(Path::new("stdin"), read_stdin());
            } else if on_disk.is_dir() {
                inbox.take_folder(path, &on_disk);
            } else {
                inbox.take(path, files::read(&on_disk, MAX_BYTES));
            }
        }
        inbox
    }

    fn take_folder(&mut self, shown: &Path, folder: &Path) {
        if let Err(cause) = folder.read_dir() {
            return self.skipped.push(Error::io("read the folder", shown, &cause));
        }
        // A hidden file is a copy in progress or a system's own note, and a page is the result of an earlier merge.
        let may_hold_records = |name: &str| !name.starts_with('.') && !name.ends_with(".html");
        for (name, kind) in files::entries(folder).into_iter().filter(|(name, _)| may_hold_records(name)) {
            if kind.is_dir() {
                self.take_folder(&shown.join(&name), &folder.join(&name));
            } else {
                self.take(&shown.join(&name), files::read(&folder.join(&name), MAX_BYTES));
            }
        }
    }

    fn take(&mut self, file: &Path, bytes: std::io::Result<Vec<u8>>) {
        let bytes = match bytes {
            Ok(bytes) => bytes,
            Err(cause) => return self.skipped.push(Error::io("read the file", file, &cause)),
        };
        let mut errors = Vec::new();
        let records_before = self.records.len();
        for (line, value) in (Values { rest: &Decoded::new(&bytes).text, line: 1 }) {
            for record in records_in(value) {
                match record {
                    Ok(record) => self.records.push(record),
                    Err(error) if errors.len() < MAX_ERRORS_PER_FILE => errors.push(error.at_line(line)),
                    Err(_) => {}
                }
            }
        }
        if self.records.len() == records_before {
            // A file without any record is named once.
            errors.push(Record::malformed("the file holds no record"));
            errors.truncate(1);
        }
        self.skipped.extend(errors.into_iter().map(|error| error.in_file(file)));
    }
}

fn read_stdin() -> std::io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    std::io::stdin().take(MAX_BYTES).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn records_in(value: serde_json::Result<Value>) -> Vec<Result<Record, Error>> {
    match value {
        Ok(Value::Array(values)) => values.into_iter().map(Record::from_json).collect(),
        Ok(value) => vec![Record::from_json(value)],
        Err(cause) if cause.is_eof() => vec![Err(Record::malformed("the record is cut short"))],
        Err(_) => vec![Err(Record::malformed("this is not valid JSON"))],
    }
}

/// This yields each JSON value of a text, with the line on which it starts.
struct Values<'a> {
    rest: &'a str,
    line: usize,
}

impl Values<'_> {
    fn advance(&mut self, bytes: usize) {
        let (passed, rest) = self.rest.split_at(bytes);
        self.line += memchr::memchr_iter(b'\n', passed.as_bytes()).count();
        self.rest = rest;
    }

    /// Returns the offset of the next line on which a record may start, or the end of the text.
    fn next_record(&self) -> usize {
        let mut line_starts = self.rest.match_indices('\n').map(|(at, _)| at + 1);
        line_starts.find(|at| self.rest[*at..].starts_with(['{', '\u{feff}'])).unwrap_or(self.rest.len())
    }
}

impl Iterator for Values<'_> {
    type Item = (usize, serde_json::Result<Value>);

    fn next(&mut self) -> Option<Self::Item> {
        // Files that were joined keep their byte order marks.
        let start = self.rest.find(|sign: char| !sign.is_whitespace() && sign != '\u{feff}')?;
        self.advance(start);
        let line = self.line;
        let mut stream = serde_json::Deserializer::from_str(self.rest).into_iter();
        let value = stream.next()?;
        self.advance(if value.is_ok() { stream.byte_offset() } else { self.next_record() });
        Some((line, value))
    }
}
