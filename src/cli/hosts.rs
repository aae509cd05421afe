//! This module implements `inforce hosts`.

use serde_json::{Value, json};

use super::Exit;
use super::out::{DIM, Out, Span, plain, span};
use crate::base::Result;
use crate::hosts::{self, Host};

/// List the supported hosts and the versions that inforce was tested with
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  inforce hosts\n  inforce hosts --json")]
pub struct Hosts {}

impl Hosts {
    pub fn run(self, out: &mut Out) -> Result<Exit> {
        let pins: Vec<Value> = hosts::pinned().map(pin).collect();
        if !out.as_json(&json!({ "hosts": hosts::ALL.map(as_json), "pins": pins })) {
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

/// Describes one measured program as JSON. `borrower` says that the program only runs the hook entries of `host`.
fn pin(host: &Host) -> Value {
    let about = host.about;
    let (package, version) = about.measured.unzip();
    let is_borrower = hosts::BORROWERS.iter().any(|borrower| std::ptr::eq(*borrower, host));
    json!({
        "program": about.programs[0], "host": about.name, "borrower": is_borrower, "package": package, "version": version,
    })
}

fn row(host: &Host) -> Vec<Span> {
    let pins = host.majors().into_iter().filter_map(|major| major.about.measured);
    let pins: Vec<String> = pins.map(|(package, version)| format!("{package}@{version}")).collect();
    let measured = if pins.is_empty() { "unmeasured".to_owned() } else { pins.join(", ") };
    vec![plain(host.about.name), plain(host.about.title), span(DIM, measured)]
}
