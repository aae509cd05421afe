//! Collects rules and faults, and limits where the links and imports of each source may lead.

use std::collections::HashSet;
use std::io;
use std::path::{Path, PathBuf};

use super::copies::Copies;
use super::exclude::{Barred, Exclusions};
use super::index::Focus;
use crate::base::{Error, User, files, text};
use crate::repo::RepoPath;
use crate::rules::{Code, Fault, Rule};

const MAX_RULES: usize = 50_000;
const MAX_TOTAL_BYTES: usize = 128 << 20;

/// The bounds limit where a file's links and imports may lead.
#[derive(Clone, Copy)]
pub enum Bounds<'a> {
    Project,
    /// They must stay in one folder, such as a library's. The string is the folder's display name.
    Folder(&'a Exclusions<'a>, &'a str),
    /// They may lead anywhere. This applies to the user's own files.
    None,
}

pub struct Reader<'a> {
    pub exclusions: &'a Exclusions<'a>,
    pub user: &'a User,
    pub rules: Vec<Rule>,
    pub copies: Copies,
    pub faults: Vec<Fault>,
    pub focus: Option<&'a Focus>,
    /// If this is set, rule files that git ignores are left out.
    pub skips_ignored: bool,
    /// The focus let us skip the rules with these ids. Only rules in our own format are listed.
    pub skipped: Vec<String>,
    bytes: usize,
    is_full: bool,
}

impl<'a> Reader<'a> {
    pub fn new(exclusions: &'a Exclusions<'a>, user: &'a User, faults: Vec<Fault>) -> Self {
        Self {
            exclusions,
            user,
            rules: Vec::new(),
            copies: Copies::default(),
            faults,
            focus: None,
            skips_ignored: false,
            skipped: Vec::new(),
            bytes: 0,
            is_full: false,
        }
    }

    /// Returns the rules and the deduplicated faults.
    pub fn finish(mut self) -> (Vec<Rule>, Vec<Fault>) {
        let mut seen = HashSet::new();
        self.faults.retain(|fault| seen.insert((fault.file.clone(), fault.line, fault.message.clone())));
        (self.rules, self.faults)
    }

    /// Checks that `bounds` allow the resolved file `real`, which `from` leads to. Returns its source and its path in
    /// the project.
    pub fn admit(&self, from: &Path, real: &Path, bounds: Bounds<'_>) -> Result<(String, Option<RepoPath>), Barred> {
        match bounds {
            Bounds::Project => {
                // A session in `~` or `~/code` must not give each clone below that folder access to every file in it.
                if let Some(clone) = self.nested_clone_of(from) {
                    Exclusions::of_folder(clone, self.user).admit(real)?;
                }
                let path = self.exclusions.admit(real)?;
                Ok((path.to_string(), Some(path)))
            }
            Bounds::Folder(folder, name) => {
                let path = folder.admit(real)?;
                // The project's ignore files also apply to a library that is inside the project.
                if self.exclusions.admit(folder.root).is_ok() {
                    self.exclusions.admit(real)?;
                }
                Ok((format!("{}/{path}", name.trim_end_matches('/')), None))
            }
            Bounds::None => Ok((self.user.abbreviate(real), None)),
        }
    }

    fn nested_clone_of<'f>(&self, file: &'f Path) -> Option<&'f Path> {
        let root = self.exclusions.root;
        let mut below_root = file.ancestors().skip(1).take_while(|folder| *folder != root && folder.starts_with(root));
        below_root.find(|folder| folder.join(".git").is_dir())
    }

    /// Resolves a link. If it is broken or leads out of bounds, records a fault and returns `None`.
    pub fn follow(&mut self, link: &Path, source: &str, bounds: Bounds<'_>) -> Option<PathBuf> {
        self.follow_from(link, link, source, bounds)
    }

    /// Works like `follow`, for a path that the file `from` names.
    pub fn follow_from(&mut self, from: &Path, link: &Path, source: &str, bounds: Bounds<'_>) -> Option<PathBuf> {
        let fault = match dunce::canonicalize(link) {
            Ok(real) => match self.admit(from, &real, bounds) {
                Ok(_) => return Some(real),
                Err(barred) => {
                    let help = "copy the file in, or list it under `include` and run `inforce allow`";
                    Fault::error(Code::LinkOutside, format!("the link {}, so it is not read", barred.cause()), help)
                }
            },
            Err(cause) => {
                Fault::error(Code::LinkBroken, format!("the link leads nowhere: {cause}"), "fix or remove it")
            }
        };
        self.faults.push(fault.in_file(source));
        None
    }

    /// Reads a file's text. If the file cannot be read or the limit on rules is reached, records a fault and returns
    /// `None`.
    pub fn text_of(&mut self, file: &Path, source: &str) -> Option<String> {
        if self.is_full {
            return None;
        }
        if self.rules.len() >= MAX_RULES || self.bytes > MAX_TOTAL_BYTES {
            self.is_full = true;
            let message =
                "the rules pass the limit of 50,000 files or 128 MiB, so this file and later ones are not read";
            self.faults.push(Fault::error(Code::TooManyRules, message, "list some under `ignore`").in_file(source));
            return None;
        }
        let unreadable = |cause: io::Error| {
            Error::new(format!("the file cannot be read: {cause}"))
                .help("make it a readable text file, or list it under `ignore`")
        };
        match files::read(file, files::MAX_FILE).map_err(unreadable).and_then(|bytes| self.decode(&bytes, source)) {
            Ok(text) => {
                self.bytes += text.len();
                Some(text)
            }
            Err(error) => {
                self.faults.push(Fault::from_error(Code::FileUnreadable, error).in_file(source));
                None
            }
        }
    }

    fn decode(&mut self, bytes: &[u8], source: &str) -> Result<String, Error> {
        let decoded = text::Decoded::new(bytes);
        let text = decoded.normalized()?;
        if decoded.has_invalid_bytes {
            self.faults.push(Fault::invalid_bytes(&text).in_file(source));
        }
        Ok(text)
    }

    pub fn keep(&mut self, rule: Rule) {
        self.bytes += rule.scope.size();
        self.rules.push(rule);
    }
}
