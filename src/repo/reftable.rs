//! Reads the refs and reflogs of a repository that keeps them in a reftable.
//!
//! Gitoxide cannot read this format, and a hook may not run git. The format is described in git's
//! `Documentation/technical/reftable`. We read every block in turn and use none of the indexes.

use std::collections::BTreeMap;
use std::path::Path;

use super::id::ObjectId;
use crate::base::files;

const MAX_TABLE: u64 = 256 << 20;
const REF_BLOCK: u8 = b'r';
const LOG_BLOCK: u8 = b'g';
/// A block starts with its type and three bytes for its length.
const BLOCK_HEADER: usize = 4;
/// The footer repeats the header, and adds five positions and a checksum.
const FOOTER_BEYOND_HEADER: usize = 44;
/// The position of the log blocks is the fourth of those five.
const LOG_POSITION: usize = 24;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Target {
    Object(ObjectId),
    Ref(String),
}

#[derive(Debug, Clone)]
pub struct Ref {
    pub target: Target,
    /// This is the number of the update that last wrote the ref.
    pub update: u64,
}

/// An entry of a reflog records one move of a ref.
#[derive(Debug, Clone)]
pub struct LogEntry {
    pub from: ObjectId,
    pub to: ObjectId,
    pub message: String,
}

/// This holds the tables in one `reftable` folder, oldest first.
pub struct Tables(Vec<Table>);

impl Tables {
    /// Returns `None` if the repository keeps its refs in files.
    pub fn open(git_folder: &Path) -> Option<Self> {
        let folder = git_folder.join("reftable");
        let list = files::read_text(&folder.join("tables.list")).ok()??;
        let names = list.lines().filter(|name| !name.contains(['/', '\\']));
        Some(Self(names.filter_map(|name| Table::new(files::read(&folder.join(name), MAX_TABLE).ok()?)).collect()))
    }

    pub fn refs(&self) -> BTreeMap<String, Ref> {
        let mut refs = BTreeMap::new();
        for table in &self.0 {
            // If a table is damaged, the records before the damage still count.
            table.apply_refs(&mut refs);
        }
        refs
    }

    pub fn last_update(&self) -> u64 {
        self.0.last().map_or(0, |table| table.last_update)
    }

    /// Returns the entries that the reflog of `name` has gained after an update, oldest first.
    pub fn log_after(&self, name: &str, update: u64) -> Vec<LogEntry> {
        let mut entries = BTreeMap::new();
        for table in self.0.iter().filter(|table| table.last_update > update) {
            table.apply_log(name, &mut entries);
        }
        entries.split_off(&update.saturating_add(1)).into_values().collect()
    }
}

struct Table {
    bytes: Vec<u8>,
    header_length: usize,
    id_length: usize,
    first_update: u64,
    last_update: u64,
}

impl Table {
    fn new(bytes: Vec<u8>) -> Option<Self> {
        let mut header = Reader(bytes.strip_prefix(b"REFT")?);
        let version = header.number(1)?;
        let _block_size = header.number(3)?;
        let first_update = header.number(8)?;
        let last_update = header.number(8)?;
        let (header_length, id_length) = match version {
            1 => (24, 20),
            2 if header.take(4)? == b"s256" => (28, 32),
            2 => (28, 20),
            _ => return None,
        };
        Some(Self { bytes, header_length, id_length, first_update, last_update })
    }

    fn apply_refs(&self, refs: &mut BTreeMap<String, Ref>) -> Option<()> {
        let mut start = self.header_length;
        while self.bytes.get(start) == Some(&REF_BLOCK) {
            let length = self.length_of_block(start)?;
            let mut records = Records::new(self.bytes.get(start + BLOCK_HEADER..start + length)?)?;
            while let Some(kind) = records.next_key() {
                let name = String::from_utf8_lossy(&records.key).into_owned();
                let values = &mut records.reader;
                let update = self.first_update.checked_add(values.varint()?)?;
                let target = match kind {
                    0 => None,
                    3 => Some(Target::Ref(String::from_utf8_lossy(values.string()?).into_owned())),
                    _ => Some(Target::Object(ObjectId::from_bytes(values.take(self.id_length)?)?)),
                };
                // An annotated tag also has the id of its commit.
                if kind == 2 {
                    values.take(self.id_length)?;
                }
                match target {
                    Some(target) => refs.insert(name, Ref { target, update }),
                    None => refs.remove(&name),
                };
            }
            start += length;
            let padding = self.bytes.get(start..)?.iter().take_while(|byte| **byte == 0).count();
            start += padding;
        }
        Some(())
    }

    fn apply_log(&self, name: &str, entries: &mut BTreeMap<u64, LogEntry>) -> Option<()> {
        let footer = self.bytes.len().checked_sub(FOOTER_BEYOND_HEADER)?;
        let position = Reader(self.bytes.get(footer + LOG_POSITION..)?).number(8)? as usize;
        let mut start = position.max(self.header_length);
        while self.bytes.get(start) == Some(&LOG_BLOCK) {
            let mut inflated = vec![0; self.length_of_block(start)?.checked_sub(BLOCK_HEADER)?];
            let deflated = self.bytes.get(start + BLOCK_HEADER..)?;
            let (_, consumed, _) = gix_zlib::Inflate::default().once(deflated, &mut inflated).ok()?;
            let mut records = Records::new(&inflated)?;
            while let Some(kind) = records.next_key() {
                let entry = if kind == 0 { None } else { Some(self.log_entry(&mut records.reader)?) };
                // A key is the ref's name, a zero, and the update's number with each bit flipped.
                let Some([0, flipped @ ..]) = records.key.strip_prefix(name.as_bytes()) else { continue };
                let update = !Reader(flipped).number(8)?;
                match entry {
                    Some(entry) => entries.insert(update, entry),
                    None => entries.remove(&update),
                };
            }
            start += BLOCK_HEADER + consumed;
        }
        Some(())
    }

    fn log_entry(&self, values: &mut Reader<'_>) -> Option<LogEntry> {
        let from = ObjectId::from_bytes(values.take(self.id_length)?)?;
        let to = ObjectId::from_bytes(values.take(self.id_length)?)?;
        let _author = values.string()?;
        let _email = values.string()?;
        let _time = values.varint()?;
        let _zone = values.take(2)?;
        Some(LogEntry { from, to, message: String::from_utf8_lossy(values.string()?).into_owned() })
    }

    /// The length that the first block states includes the table's header.
    fn length_of_block(&self, start: usize) -> Option<usize> {
        let stated = Reader(self.bytes.get(start + 1..)?).number(3)? as usize;
        if start == self.header_length { stated.checked_sub(start) } else { Some(stated) }
    }
}

/// This reads the records of one block. Each key is stored as the part in which it differs from the one before.
struct Records<'a> {
    reader: Reader<'a>,
    key: Vec<u8>,
}

impl<'a> Records<'a> {
    /// A block ends in a list of positions, of three bytes each, and two bytes that count them.
    fn new(block: &'a [u8]) -> Option<Self> {
        let (rest, count) = block.split_last_chunk::<2>()?;
        let length = rest.len().checked_sub(3 * usize::from(u16::from_be_bytes(*count)))?;
        Some(Self { reader: Reader(&rest[..length]), key: Vec::new() })
    }

    /// Reads the next key, and returns the kind of value that follows it.
    fn next_key(&mut self) -> Option<u64> {
        let shared = self.reader.varint()?;
        let length_and_kind = self.reader.varint()?;
        self.key.truncate(shared as usize);
        self.key.extend(self.reader.take((length_and_kind >> 3) as usize)?);
        Some(length_and_kind & 7)
    }
}

struct Reader<'a>(&'a [u8]);

impl<'a> Reader<'a> {
    fn take(&mut self, length: usize) -> Option<&'a [u8]> {
        self.0.split_off(..length)
    }

    fn number(&mut self, length: usize) -> Option<u64> {
        Some(self.take(length)?.iter().fold(0, |sum, byte| sum << 8 | u64::from(*byte)))
    }

    fn varint(&mut self) -> Option<u64> {
        let mut byte = self.number(1)?;
        let mut value = byte & 0x7f;
        while byte & 0x80 != 0 {
            byte = self.number(1)?;
            value = value.checked_add(1)?.checked_mul(0x80)? | (byte & 0x7f);
        }
        Some(value)
    }

    fn string(&mut self) -> Option<&'a [u8]> {
        let length = self.varint()?;
        self.take(length as usize)
    }
}
