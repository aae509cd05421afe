//! Reads files out of git's objects, through one `git cat-file` for all of them.
//!
//! Commands read objects only in this way, since git alone can fetch what a partial clone lacks.

use std::cell::RefCell;
use std::collections::HashSet;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdout, Stdio};
use std::thread::JoinHandle;

use super::git::{self, Git};
use crate::base::{Error, Result};

pub struct Blobs<'a> {
    git: Git<'a>,
    /// The process starts when the first blob is read.
    process: RefCell<Option<CatFile>>,
}

struct CatFile {
    child: Child,
    answers: BufReader<ChildStdout>,
    stderr: Option<JoinHandle<Vec<u8>>>,
}

impl<'a> Blobs<'a> {
    pub fn new(git: Git<'a>) -> Self {
        Self { git, process: RefCell::new(None) }
    }

    /// In a partial clone, fetches the missing blobs among `ids` in one request. Git would make a request for each.
    ///
    /// A failure is left for [`Self::read`] to report, since the file is known by then.
    pub fn prefetch<'i>(&self, ids: impl IntoIterator<Item = &'i str>) {
        let ids: Vec<&str> = ids.into_iter().collect();
        // Checking what is missing starts another process, which is not worth it for a few blobs.
        if ids.len() > 2 {
            let _ = self.fetch_absent(&ids);
        }
    }

    fn fetch_absent(&self, ids: &[&str]) -> Result<()> {
        let Some(setting) = self.git.ask(&["config", "--get-regexp", r"^remote\..*\.promisor$", "true"])? else {
            return Ok(());
        };
        let remote = setting.trim_start_matches("remote.").split(".promisor ").next().unwrap_or_default();
        // Unlike `cat-file`, this lists the objects that are here without fetching the others.
        let list = ["rev-list", "--objects", "--missing=allow-any", "--ignore-missing", "--stdin"];
        let listed = self.git.feed(&list, &ids.join("\n"))?;
        let present: HashSet<&str> = listed.split_whitespace().collect();
        let absent: Vec<&str> = ids.iter().copied().filter(|id| !present.contains(id)).collect();
        if !absent.is_empty() {
            // These are the options with which git itself fetches an absent object.
            let fetch = ["-c", "fetch.negotiationAlgorithm=noop", "fetch", "--no-tags", "--no-write-fetch-head"];
            let options = ["--recurse-submodules=no", "--filter=blob:none", "--stdin", "--", remote];
            self.git.feed(&[fetch, options].concat(), &absent.join("\n"))?;
        }
        Ok(())
    }

    /// Returns the bytes of a blob or a tree. If it is larger than `limit`, only the first `limit + 1` bytes are
    /// returned.
    pub fn read(&self, id: &str, limit: u64) -> Result<Vec<u8>> {
        let mut process = self.process.borrow_mut();
        let mut cat_file = process.take().map_or_else(|| CatFile::start(&self.git), Ok)?;
        let error = match cat_file.read(id, limit) {
            Ok(Some(bytes)) => {
                *process = Some(cat_file);
                return Ok(bytes);
            }
            Ok(None) => Error::new(format!("git does not have the object {id}")),
            Err(_) => cat_file.failure(),
        };
        Err(error.help("fetch it or clone again; `git fsck` lists what the repository lacks"))
    }
}

impl CatFile {
    fn start(git: &Git<'_>) -> Result<Self> {
        let mut command = git.command(&["cat-file", "--batch"])?;
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().map_err(git::no_git)?;
        let answers = BufReader::new(child.stdout.take().expect("stdout is piped"));
        let mut stderr = child.stderr.take().expect("stderr is piped");
        let collect = move || {
            let mut said = Vec::new();
            let _ = stderr.read_to_end(&mut said);
            said
        };
        Ok(Self { child, answers, stderr: Some(std::thread::spawn(collect)) })
    }

    /// Git answers `ID TYPE SIZE`, the bytes and a line end, or else `ID missing` alone.
    fn read(&mut self, id: &str, limit: u64) -> io::Result<Option<Vec<u8>>> {
        let requests = self.child.stdin.as_mut().ok_or(io::ErrorKind::BrokenPipe)?;
        requests.write_all(format!("{id}\n").as_bytes())?;
        let mut header = String::new();
        self.answers.read_line(&mut header)?;
        let size: u64 = match header.split_whitespace().collect::<Vec<_>>()[..] {
            [_, "missing"] => return Ok(None),
            [_, "blob" | "tree", size] => size.parse().map_err(io::Error::other)?,
            _ => return Err(io::ErrorKind::InvalidData.into()),
        };
        let mut bytes = Vec::new();
        let mut blob = (&mut self.answers).take(size);
        (&mut blob).take(limit + 1).read_to_end(&mut bytes)?;
        io::copy(&mut blob, &mut io::sink())?;
        self.answers.read_exact(&mut [0])?;
        Ok(Some(bytes))
    }

    fn failure(mut self) -> Error {
        let stderr = self.stderr.take();
        drop(self);
        git::failure("cat-file", &stderr.and_then(|thread| thread.join().ok()).unwrap_or_default())
    }
}

impl Drop for CatFile {
    fn drop(&mut self) {
        // Git ends when its input does, but only once its last answer has been read.
        drop(self.child.stdin.take());
        let _ = io::copy(&mut self.answers, &mut io::sink());
        let _ = self.child.wait();
    }
}
