//! These tests cover `report`, and what `receipts` says about many sessions: the list, the reason for a miss, and log
//! records.

#[path = "../support/mod.rs"]
mod support;

#[allow(dead_code)]
#[path = "../hooks/session.rs"]
mod session;

mod advice;
mod archive;
mod counts;
mod findings;
mod machine;
mod merge;
mod misses;
mod otlp;
mod page;
mod sessions;
mod stages;

use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use serde_json::Value;

use crate::session::Session;
use crate::support::Scratch;

const GUARD: (&str, &str) = (".inforce/rules/generated.md", "---\npaths: [gen/**]\nwrite: deny\n---\nRun make.\n");
const STATE: &str = "~/.local/state/inforce";
const DAY: Duration = Duration::from_secs(24 * 60 * 60);

/// Returns a session that has started.
fn started<'a>(scratch: &'a Scratch, host: &'static str, id: impl ToString) -> Session<'a> {
    let session = Session { id: id.to_string().leak(), ..Session::new(scratch, host) };
    session.start();
    session
}

fn report(scratch: &Scratch) -> Value {
    scratch.run(&["report", "--json"]).exits(0).json()
}

#[track_caller]
fn row<'a>(report: &'a Value, id: &str) -> &'a Value {
    let found = report["rules"].as_array().unwrap().iter().find(|row| row["id"] == id);
    found.unwrap_or_else(|| panic!("no row for {id} in {report:#}"))
}

/// Returns the numbers in these fields of an object.
#[track_caller]
fn numbers<const N: usize>(object: &Value, fields: [&str; N]) -> [u64; N] {
    fields.map(|field| object[field].as_u64().unwrap_or_else(|| panic!("no {field} in {object:#}")))
}

fn ledger(scratch: &Scratch, host: &str, id: &str) -> PathBuf {
    scratch.path(&format!("{STATE}/sessions/{host}-{id}.jsonl"))
}

fn set_age(file: &Path, age: Duration) {
    File::options().append(true).open(file).unwrap().set_modified(SystemTime::now() - age).unwrap();
}
