//! This module implements `inforce report --machine` and `inforce report --merge`.

mod page;
mod screen;
mod tables;
mod words;

use std::path::{Path, PathBuf};

use serde::Serialize;

use super::Exit;
use super::out::{Out, plain};
use crate::base::{self, Error, Result, User};
use crate::fleet::gather;
use crate::fleet::inbox::Inbox;
use crate::fleet::merge::Fleet;
use crate::ledger;
use crate::query::receipts::Since;

#[derive(Serialize)]
struct Merged<'a> {
    #[serde(flatten)]
    fleet: &'a Fleet,
    skipped: Vec<Skipped<'a>>,
}

#[derive(Serialize)]
struct Skipped<'a> {
    file: Option<&'a str>,
    line: Option<usize>,
    message: &'a str,
}

impl<'a> Skipped<'a> {
    fn new(error: &'a Error) -> Self {
        Self { file: error.file.as_deref(), line: error.line, message: &error.message }
    }
}

/// Prints this machine's record. A person sees it as a fleet of one.
pub fn machine(Since(since): Since, html: Option<&Path>, folder: &Path, out: &mut Out) -> Result<Exit> {
    let record = gather::record(&User::current(), since)?;
    let fleet = Fleet::new(vec![record], ledger::now());
    if out.json {
        // Collectors read logs line by line, and records of one line can be joined with `cat`.
        out.line(serde_json::json!(fleet.machines[0].record).to_string());
        out.flush_or_fail()?;
    } else {
        screen::print(&fleet, out);
    }
    write_page(&fleet, &[], html, folder, out)
}

pub fn merge(files: &[PathBuf], html: Option<&Path>, folder: &Path, out: &mut Out) -> Result<Exit> {
    let Inbox { records, skipped } = Inbox::read(files, folder);
    for error in &skipped {
        out.warning(&Error { message: format!("skipped: {}", error.message), ..error.clone() });
    }
    if records.is_empty() {
        let help = "name files that hold the output of `inforce report --machine --json`";
        return Err(Error::new("there is no record to merge").help(help));
    }
    let fleet = Fleet::new(records, ledger::now());
    if !out.as_json(&Merged { fleet: &fleet, skipped: skipped.iter().map(Skipped::new).collect() }) {
        screen::print(&fleet, out);
    }
    write_page(&fleet, &skipped, html, folder, out)
}

fn write_page(fleet: &Fleet, skipped: &[Error], html: Option<&Path>, folder: &Path, out: &mut Out) -> Result<Exit> {
    if let Some(file) = html {
        base::page::write(&folder.join(file), &page::of(fleet, skipped))?;
        out.aside(&[plain(format!("Wrote {}", file.display()))]);
    }
    Ok(Exit::Fine)
}
