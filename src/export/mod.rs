//! Implements `inforce export`, which copies the rules that only inforce reads into files that hosts read by
//! themselves.
//!
//! The copies depend only on the project's shared files, so every teammate and CI get the same bytes. Their marks
//! contain everything that is needed to check or remove them.

mod carrier;
mod change;
mod choose;
mod globs;
mod layout;
mod notes;
mod present;
mod saved;
mod sources;
mod trial;
mod ways;
mod words;

use std::path::Path;

use serde::Serialize;

pub use self::change::{Change, FileAction};
use self::layout::Layout;
pub use self::layout::{Exported, Repeat};
use self::present::Present;
pub use self::sources::LeftOut;
use self::sources::Sources;
use crate::base::{Error, Result};
use crate::hosts::recipients::{self, Recipient};
use crate::query::Site;

/// This is what the user asks for. Hosts accumulate from run to run, as with `install`.
#[derive(Clone, Copy)]
pub enum Wish<'a> {
    /// Adds copies for these hosts. An empty list means the default hosts.
    Add(&'a [&'static Recipient]),
    /// Works like `Add`, except that an empty list means the hosts that already have copies, if there are any.
    Check(&'a [&'static Recipient]),
    /// Removes the copies for these hosts. An empty list means all hosts.
    Remove(&'a [&'static Recipient]),
}

/// This is the full plan of an export, which is made before anything is written.
#[derive(Default, Serialize)]
pub struct Export {
    /// These hosts have copies after the export.
    pub hosts: Vec<&'static str>,
    /// The export copies text from these libraries.
    pub libraries: Vec<String>,
    pub rules: Vec<Exported>,
    pub changes: Vec<Change>,
    pub repeats: Vec<Repeat>,
    pub left_out: Vec<LeftOut>,
    /// The warnings say where a host gets less or more than inforce would deliver.
    #[serde(skip)]
    pub warnings: Vec<Error>,
}

impl Export {
    pub fn plan(site: &Site, wish: Wish<'_>) -> Result<Self> {
        let root = &site.project.root;
        let present = Present::read(root)?;
        let hosts = hosts_after(wish, &present)?;
        // Removing needs no library, so anyone can do it.
        if hosts.is_empty() {
            return Ok(Self { changes: change::plan(root, &present, &[], &[])?, ..Self::default() });
        }

        let stack = sources::shared_stack(site)?;
        let sources = Sources::of(&stack, &site.user)?;
        let layout = Layout::new(&stack, &site.user, &present, &sources.rules, &hosts)?;
        let names: Vec<&str> = hosts.iter().map(|host| host.name).collect();
        Ok(Self {
            changes: change::plan(root, &present, &layout.drafts, &names)?,
            hosts: names,
            libraries: layout.libraries,
            rules: layout.rules,
            repeats: layout.repeats,
            left_out: sources.left_out,
            warnings: [sources::barred_imports(&stack), layout.warnings].concat(),
        })
    }

    /// Returns one error for each file in which a manual edit would be lost.
    pub fn hand_edits(&self) -> Vec<Error> {
        self.changes.iter().filter_map(Change::hand_edit).collect()
    }

    /// Makes all of the changes or none.
    pub fn apply(&self, root: &Path) -> Result<()> {
        change::apply(root, &self.changes)
    }
}

fn hosts_after(wish: Wish<'_>, present: &Present) -> Result<Vec<&'static Recipient>> {
    if let Wish::Remove([]) = wish {
        return Ok(Vec::new());
    }
    let had = present.hosts()?;
    let is_among = |host: &Recipient, others: &[&Recipient]| others.iter().any(|other| other.name == host.name);
    let is_wanted = |host: &&Recipient| {
        let has_copies = is_among(host, &had);
        match wish {
            Wish::Check([]) if !had.is_empty() => has_copies,
            Wish::Add([]) | Wish::Check([]) => has_copies || host.is_default,
            Wish::Add(named) | Wish::Check(named) => has_copies || is_among(host, named),
            Wish::Remove(named) => has_copies && !is_among(host, named),
        }
    };
    Ok(recipients::ALL.iter().filter(is_wanted).collect())
}
