//! This module implements `inforce rule`.

mod add;
mod draft;
mod keep;
mod named;
mod options;
mod stage;
mod test;
mod try_out;
mod written;

use super::Exit;
use super::out::Out;
use crate::base::Result;
use crate::query::Site;
use crate::stack::record;

/// Create and manage the rules in .inforce/rules/
#[derive(clap::Subcommand)]
#[command(
    after_help = "Example:\n  inforce rule add migrations --path 'db/migrations/**' 'Never edit a migration that has shipped.'"
)]
pub enum Rule {
    Add(Box<add::Add>),
    Draft(draft::Draft),
    Test(test::Test),
    Try(try_out::Try),
    /// Activate a proposed rule
    #[command(after_help = "Examples:\n  inforce rule accept api/errors\n  inforce rule accept no-log --warn")]
    Accept {
        /// The id of the proposed rule
        id: String,
        /// Stage its checks, so that they only warn until you run `inforce rule promote`
        #[arg(long)]
        warn: bool,
    },
    /// Make a staged rule block
    ///
    /// Removes `severity: warn` from the rule's file. `inforce report` says when a rule is ready for this.
    #[command(after_help = "Example:\n  inforce rule promote no-log")]
    Promote {
        /// The id of the staged rule
        id: String,
        /// Write `severity: error` instead, so that a guard also makes `inforce verify` fail
        #[arg(long)]
        error: bool,
    },
    /// Replace one rule with another
    ///
    /// The old rule's file stays, marked as superseded, and no longer applies.
    #[command(after_help = "Example:\n  inforce rule supersede money money-v2")]
    Supersede {
        /// The id of the rule to retire
        old: String,
        /// The id of the rule that replaces it
        new: String,
    },
    Keep(keep::Keep),
}

impl Rule {
    pub fn run(self, site: &Site, out: &mut Out) -> Result<Exit> {
        let files = match self {
            Self::Add(command) => return command.run(site, out),
            Self::Draft(command) => return command.run(site, out),
            Self::Test(command) => return command.run(site, out),
            Self::Try(command) => return command.run(site, out),
            Self::Keep(command) => return command.run(site, out),
            Self::Accept { id, warn } => return stage::accept(&id, warn, site, out),
            Self::Promote { id, error } => return stage::promote(&id, error, site, out),
            Self::Supersede { old, new } => record::supersede(&site.stack_with_own_library()?, &old, &new)?,
        };
        Ok(written::report(&files, None, site, out))
    }
}
