//! This module implements `inforce rule`.

mod add;
mod draft;
mod keep;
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
    Add(add::Add),
    Draft(draft::Draft),
    /// Activate a proposed rule
    #[command(after_help = "Example:\n  inforce rule accept api/errors")]
    Accept {
        /// The id of the proposed rule
        id: String,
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
            Self::Keep(command) => return command.run(site, out),
            Self::Accept { id } => record::accept(&site.whole_stack()?, &id)?,
            Self::Supersede { old, new } => record::supersede(&site.whole_stack()?, &old, &new)?,
        };
        Ok(written::report(&files, None, site, out))
    }
}
