//! `inforce library`.

mod changes;
mod edit;
mod listing;
mod pins;

use self::pins::{Outcome, Pin};
use super::Exit;
use super::out::Out;
use crate::base::{Error, Result, credentials, files, user};
use crate::query::Site;
use crate::stack::settings::{Listed, Settings};
use crate::stack::source;

/// Share rules between repositories, from a folder or a git repository
#[derive(clap::Subcommand)]
#[command(after_help = "Examples:\n  inforce library add git@example.com:acme/rules.git\n  inforce library fetch")]
pub enum Library {
    /// Add a library to the settings, fetch it and allow it
    #[command(
        after_help = "Examples:\n  inforce library add ../company-rules\n  inforce library add https://example.com/acme/rules.git --ref stable --user\n  inforce library add ../company-rules --project payments"
    )]
    Add {
        /// A folder, read live, or a git URL, pinned in the lock file
        source: String,
        /// The branch or tag that `update` follows
        #[arg(long = "ref", value_name = "REF")]
        git_ref: Option<String>,
        /// For all of your projects, and not in this one's settings
        #[arg(long)]
        user: bool,
    },
    /// Get the pinned commit of each library, and allow it
    #[command(after_help = "Example:\n  inforce library fetch")]
    Fetch {
        source: Option<String>,
        /// Only your own libraries
        #[arg(long)]
        user: bool,
    },
    /// Pin each library to its newest commit, and show which rules change
    #[command(
        after_help = "Examples:\n  inforce library update --dry-run\n  inforce library update\n  inforce library update --check    In CI: fail if a pin is behind"
    )]
    Update {
        source: Option<String>,
        /// Only your own libraries
        #[arg(long)]
        user: bool,
        /// Show the changes, and keep the pins
        #[arg(long)]
        dry_run: bool,
        /// As --dry-run, and exit 1 if a pin is behind
        #[arg(long)]
        check: bool,
    },
    /// List the libraries, and whether each is in force
    #[command(after_help = "Example:\n  inforce library list --json")]
    List,
    /// Remove a library from the settings and the lock file
    #[command(after_help = "Example:\n  inforce library remove ../company-rules")]
    Remove {
        source: String,
        /// From your own settings
        #[arg(long)]
        user: bool,
    },
}

impl Library {
    pub fn run(self, site: &Site, out: &mut Out) -> Result<Exit> {
        let _lock = if self.changes_files() { Some(lock(site)?) } else { None };
        let listed = Settings::checked(&site.project.root, &site.user)?.libraries;
        let is_check = matches!(self, Self::Update { check: true, .. });
        let mut outcome = Outcome::default();
        match self {
            Self::Add { source, git_ref, user } => {
                let source = source::as_stored(&source, user, &site.project, &site.user);
                let entry = Listed { git_ref, ..Listed::new(source, user) };
                edit::add(site, &entry, &listed, &mut outcome, out)?;
            }
            Self::Fetch { source, user } => {
                outcome.bring_all(site, &chosen(site, &listed, source.as_deref(), user)?, Pin::Keep, out);
            }
            Self::Update { source, user, dry_run, check } => {
                let pin = if dry_run || check { Pin::Compare } else { Pin::Move };
                outcome.bring_all(site, &chosen(site, &listed, source.as_deref(), user)?, pin, out);
            }
            Self::List => {}
            Self::Remove { source, user } => {
                // If both list it, the project's entry is the last.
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
            Self::List => false,
            Self::Update { dry_run, check, .. } => !dry_run && !check,
            Self::Add { .. } | Self::Fetch { .. } | Self::Remove { .. } => true,
        }
    }
}

/// One lock for all of a user's projects, since they share the user's settings and the cache.
fn lock(site: &Site) -> Result<files::Lock> {
    files::lock(&user::needed(site.user.state())?.join("locks/libraries"))
}

/// The library that a person named, or all of them.
fn chosen<'a>(site: &Site, listed: &'a [Listed], typed: Option<&str>, only_users: bool) -> Result<Vec<&'a Listed>> {
    let mut chosen: Vec<&Listed> = listed.iter().filter(|entry| entry.is_users || !only_users).collect();
    let Some(typed) = typed else { return Ok(chosen) };
    let stored = |entry: &Listed| source::as_stored(typed, entry.is_users, &site.project, &site.user);
    chosen.retain(|entry| entry.source == typed || entry.unmasked == typed || entry.source == stored(entry));
    if chosen.is_empty() {
        let typed = credentials::masked_url(typed);
        return Err(Error::new(format!("there is no library `{typed}`")).help("`inforce library list` shows them"));
    }
    Ok(chosen)
}
