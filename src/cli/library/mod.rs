//! This module implements `inforce library`.

mod changes;
mod edit;
mod listing;
mod managed;
mod pins;

use self::managed::{Action, Target, Terms};
use self::pins::{Outcome, Pin};
use super::Exit;
use super::out::Out;
use crate::base::{Error, Result, credentials, files, user};
use crate::query::Site;
use crate::stack::managed::Machine;
use crate::stack::settings::{Listed, Settings};
use crate::stack::{self, source};

/// Share rules between repositories
///
/// A library is a folder or a git repository with rules in its rules/ folder. Each git library is pinned to one commit
/// in a lock file.
#[derive(clap::Subcommand)]
#[command(after_help = "Examples:\n  inforce library add git@example.com:acme/rules.git\n  inforce library fetch")]
pub enum Library {
    /// Add a library to the settings, then fetch and trust it
    #[command(
        after_help = "Examples:\n  inforce library add ../company-rules\n  inforce library add https://example.com/acme/rules.git --ref stable --user\n  inforce library add ../company-rules --project payments\n  sudo inforce library add git@example.com:acme/rules.git --managed --remote 'example.com/acme/*'"
    )]
    Add {
        /// A folder, whose current files are always used, or a git URL, which is pinned to a commit
        source: String,
        /// The branch or tag that `update` follows
        #[arg(long = "ref", value_name = "REF")]
        git_ref: Option<String>,
        /// Add it to your user settings, for all of your projects
        #[arg(long, conflicts_with = "managed")]
        user: bool,
        #[command(flatten)]
        target: Target,
        #[command(flatten)]
        terms: Terms,
    },
    /// Download the pinned commit of each library, and trust it
    #[command(after_help = "Example:\n  inforce library fetch")]
    Fetch {
        /// The library to fetch [default: all]
        source: Option<String>,
        /// Fetch only the libraries in your user settings
        #[arg(long)]
        user: bool,
    },
    /// Pin each library to its latest commit, and show which rules change
    #[command(after_help = "\
Examples:
  inforce library update --dry-run   Show what would change
  inforce library update
  inforce library update --check     In CI: fail if an update is available
  sudo inforce library update --managed --ref canary")]
    Update {
        /// The library to update [default: all]
        source: Option<String>,
        /// Update only the libraries in your user settings
        #[arg(long, conflicts_with = "managed")]
        user: bool,
        /// Show the changes without updating the lock file
        #[arg(long)]
        dry_run: bool,
        /// Like --dry-run, but exit with 1 if an update is available
        #[arg(long)]
        check: bool,
        #[command(flatten)]
        target: Target,
        /// Follow this branch or tag from now on
        #[arg(long = "ref", value_name = "REF", requires = "managed")]
        git_ref: Option<String>,
    },
    /// List the libraries and their state
    #[command(after_help = "Example:\n  inforce library list --json")]
    List {
        #[command(flatten)]
        target: Target,
    },
    /// Remove a library from the settings and the lock file
    #[command(after_help = "Example:\n  inforce library remove ../company-rules")]
    Remove {
        /// The library's folder or URL, as `inforce library list` prints it
        source: String,
        /// Remove it from your user settings
        #[arg(long, conflicts_with = "managed")]
        user: bool,
        #[command(flatten)]
        target: Target,
    },
}

impl Library {
    pub fn run(self, site: &Site, out: &mut Out) -> Result<Exit> {
        let (action, target) = match self {
            Self::Add { source, git_ref, target, terms, .. } if target.managed => {
                (Action::Add { source, git_ref, terms }, target)
            }
            Self::Update { source, git_ref, dry_run, check, target, .. } if target.managed => {
                (Action::Update { source, git_ref, is_dry: dry_run || check, is_check: check }, target)
            }
            Self::Remove { source, target, .. } if target.managed => (Action::Remove { source }, target),
            Self::List { target } if target.managed => (Action::List, target),
            _ => return self.run_as_user(site, out),
        };
        managed::run(action, &target, site, out)
    }

    fn run_as_user(self, site: &Site, out: &mut Out) -> Result<Exit> {
        let _lock = if self.changes_files() { Some(lock(site)?) } else { None };
        let listed = Settings::checked(&site.project.root, &site.user)?.libraries;
        let is_check = matches!(self, Self::Update { check: true, .. });
        let mut outcome = Outcome::default();
        match self {
            Self::Add { source, git_ref, user, .. } => {
                let source = source::as_stored(&source, user, &site.project, &site.user);
                let entry = Listed { git_ref, ..Listed::new(source, user) };
                edit::add(site, &entry, &listed, &mut outcome, out)?;
            }
            Self::Fetch { source, user } => {
                outcome.bring_all(site, &chosen(site, &listed, source.as_deref(), user)?, Pin::Keep, out);
            }
            Self::Update { source, user, dry_run, check, .. } => {
                let pin = if dry_run || check { Pin::Compare } else { Pin::Move };
                outcome.bring_all(site, &chosen(site, &listed, source.as_deref(), user)?, pin, out);
            }
            Self::List { .. } => {}
            Self::Remove { source, user, .. } => {
                // If both the user's and the project's settings list the library, the project's entry is the last.
                if let Some(entry) = chosen(site, &listed, Some(&source), user)?.last() {
                    edit::remove(site, entry)?;
                }
            }
        }
        listing::print(site, &outcome, out)?;
        if outcome.has_failed {
            return Ok(Exit::Failed);
        }
        Ok(Exit::findings_if(is_check && !outcome.behind.is_empty()))
    }

    fn changes_files(&self) -> bool {
        match self {
            Self::List { .. } => false,
            Self::Update { dry_run, check, .. } => !dry_run && !check,
            Self::Add { .. } | Self::Fetch { .. } | Self::Remove { .. } => true,
        }
    }
}

/// Takes one lock for all of a user's projects, since they share the user's settings and the cache.
fn lock(site: &Site) -> Result<files::Lock> {
    files::lock(&user::needed(site.user.state())?.join("locks/libraries"))
}

/// Returns the library that the user named, or all of them if none was named.
fn chosen<'a>(site: &Site, listed: &'a [Listed], typed: Option<&str>, only_users: bool) -> Result<Vec<&'a Listed>> {
    let mut chosen: Vec<&Listed> = listed.iter().filter(|entry| entry.is_users || !only_users).collect();
    let Some(typed) = typed else { return Ok(chosen) };
    let stored = |entry: &Listed| source::as_stored(typed, entry.is_users, &site.project, &site.user);
    chosen.retain(|entry| entry.source == typed || entry.unmasked == typed || entry.source == stored(entry));
    if chosen.is_empty() {
        let typed = credentials::masked_url(typed);
        if stack::managed::read(&Machine::this(), &mut Vec::new()).iter().any(|managed| managed.entry.source == typed) {
            return Err(Error::new(format!("the library `{typed}` is managed for this whole machine"))
                .help("an administrator can update or remove it with `--managed`"));
        }
        return Err(Error::new(format!("there is no library `{typed}`")).help("`inforce library list` shows them"));
    }
    Ok(chosen)
}
