//! `inforce hosts`.

use serde_json::{Value, json};

use super::Exit;
use super::out::{DIM, Out, Span, plain, span};
use crate::base::Result;
use crate::hosts::{self, Host};

/// List the hosts that inforce knows, and the version on which each was measured
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  inforce hosts\n  inforce hosts --json")]
pub struct Hosts {}

impl Hosts {
    pub fn run(self, out: &mut Out) -> Result<Exit> {
        if !out.as_json(&json!({ "hosts": hosts::ALL.map(as_json) })) {
            out.table("", &hosts::ALL.map(row));
        }
        Ok(Exit::Fine)
    }
}

fn as_json(host: &Host) -> Value {
    let about = host.about;
    let (package, version) = about.measured.unzip();
    json!({ "host": about.name, "title": about.title, "package": package, "measured_version": version })
}

fn row(host: &Host) -> Vec<Span> {
    let about = host.about;
    let measured = match about.measured {
        Some((package, version)) => format!("{package}@{version}"),
        None => "unmeasured".to_owned(),
    };
    vec![plain(about.name), plain(about.title), span(DIM, measured)]
}
