//! Prints the result of each attempt of `probe --checks`.

use serde::Serialize;

use crate::base::text;
use crate::cli::out::{BAD, BOLD, DIM, GOOD, Out, plain, span};
use crate::probe::Remark;
use crate::probe::checks::{Fate, Trial, Tried};

/// This is the width of the longest result, plus a gap.
const RESULT_WIDTH: usize = 15;

#[derive(Default, Serialize)]
pub struct Trials {
    pub hosts: Vec<HostTrial>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unmeasured: Vec<Remark>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<Remark>,
}

#[derive(Serialize)]
pub struct HostTrial {
    pub host: &'static str,
    pub version: Option<String>,
    #[serde(flatten)]
    pub trial: Trial,
}

impl Trials {
    pub fn any_fails(&self) -> bool {
        self.hosts.iter().flat_map(|host| &host.trial.attempts).any(|tried| tried.fails)
    }

    pub fn print(&self, out: &mut Out) {
        for (at, HostTrial { host, version, trial }) in self.hosts.iter().enumerate() {
            if at > 0 {
                out.line("");
            }
            out.spans(&[span(BOLD, format!("{host} {}", version.as_deref().unwrap_or_default()))]);
            for tried in &trial.attempts {
                print_attempt(tried, out);
            }
            if trial.went_on > 0 {
                out.line(format!(
                    "  The model tried to end its turn, and was sent back {}.",
                    text::count(trial.went_on, "time")
                ));
            }
        }
    }
}

fn print_attempt(tried: &Tried, out: &mut Out) {
    let style = if tried.fails { BAD } else { GOOD };
    let mut line = vec![span(style, format!("  {:RESULT_WIDTH$}", tried.result.name())), plain(&tried.title)];
    if tried.fails {
        let expected = if tried.result == Fate::Passed { "been caught" } else { "passed" };
        line.push(span(BAD, format!(" (it should have {expected})")));
    }
    out.spans(&line);
    for said in tried.said.iter().flat_map(|said| said.lines()) {
        out.spans(&[span(DIM, format!("  {:RESULT_WIDTH$}{said}", ""))]);
    }
}
