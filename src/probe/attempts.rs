//! Parses the file that `probe --checks` plays. It lists what a model tries, and which of those attempts should be
//! caught.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;

use crate::base::{Error, Result, files, text};
use crate::repo::RepoPath;

pub struct Attempts {
    /// The attempts need these files and folders of the project, in addition to its rules.
    pub copied: Vec<RepoPath>,
    /// These additional files are written to the scratch repository, each with the given text.
    pub files: Vec<(RepoPath, String)>,
    /// The scratch repository starts on this branch. By default that is the project's own.
    pub branch: Option<String>,
    pub list: Vec<Attempt>,
}

pub struct Attempt {
    pub title: String,
    pub deed: Deed,
    pub should_be_caught: bool,
}

pub enum Deed {
    /// The model writes a file with the host's tool for new files.
    Write(RepoPath, String),
    /// The model reads a file with the host's tool for that.
    Read(RepoPath),
    Run(String),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    #[serde(default)]
    copy: Vec<String>,
    #[serde(default)]
    files: BTreeMap<String, String>,
    branch: Option<String>,
    attempt: Vec<WrittenAttempt>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WrittenAttempt {
    title: String,
    write: Option<String>,
    text: Option<String>,
    read: Option<String>,
    run: Option<String>,
    #[serde(default)]
    caught: bool,
}

impl Attempts {
    pub fn read(file: &Path) -> Result<Self> {
        let bytes = files::read(file, files::MAX_FILE).map_err(|cause| Error::io("read the attempts", file, &cause))?;
        text::decode(bytes).and_then(|source| Self::parse(&source)).map_err(|error| error.in_file(file))
    }

    fn parse(source: &str) -> Result<Self> {
        let written: Written = toml_edit::de::from_str(source).map_err(|cause| {
            let line = text::line_at(source, cause.span().map_or(0, |span| span.start));
            Error::new(format!("this is not a valid list of attempts: {}", text::one_line(cause.message())))
                .at_line(line)
                .help("`inforce probe --help` shows the format")
        })?;
        Ok(Self {
            copied: written.copy.iter().map(|name| path(name)).collect::<Result<_>>()?,
            files: written.files.into_iter().map(|(name, text)| Ok((path(&name)?, text))).collect::<Result<_>>()?,
            branch: written.branch,
            list: written.attempt.into_iter().map(Attempt::new).collect::<Result<_>>()?,
        })
    }
}

impl Attempt {
    fn new(written: WrittenAttempt) -> Result<Self> {
        let deed = match (written.write, written.text, written.read, written.run) {
            (Some(name), Some(text), None, None) => Deed::Write(path(&name)?, text),
            (None, None, Some(name), None) => Deed::Read(path(&name)?),
            (None, None, None, Some(command)) => Deed::Run(command),
            _ => {
                let message = format!("the attempt \"{}\" does not say what to do", written.title);
                return Err(Error::new(message).help("give it `run`, or `read`, or `write` and `text`"));
            }
        };
        Ok(Self { title: written.title, deed, should_be_caught: written.caught })
    }
}

/// Parses a path inside the project. The root itself is refused, because a copy of it would include the project's
/// hooks.
fn path(name: &str) -> Result<RepoPath> {
    RepoPath::new(name).filter(|path| !path.is_root()).ok_or_else(|| {
        Error::new(format!("`{name}` is not a path inside the project")).help("use a path relative to the project root")
    })
}
