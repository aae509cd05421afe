//! `inforce status`, which is also what a bare `inforce` prints.

use super::Exit;
use super::out::{self, BAD, BOLD, DIM, GOOD, Out, Span, WARN, plain, span};
use crate::base::{Error, Result, text};
use crate::query::Site;
use crate::query::status::{self, HostStatus, Problem};

/// Show what is installed, what each host would miss here alone, and any problem
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  inforce status\n  inforce status --strict --json")]
pub struct Status {
    /// Exit 1 if there is a problem
    #[arg(long)]
    pub strict: bool,
}

impl Status {
    pub fn run(self, site: &Site, out: &mut Out) -> Result<Exit> {
        let status = status::Status::new(site);
        let exit = Exit::findings_if(self.strict && !status.problems.is_empty());
        if out.as_json(&status) {
            return Ok(exit);
        }
        out.spans(&[
            span(BOLD, site.user.abbreviate(&status.root)),
            plain(format!(": {} in force\n", text::count(status.rules, "rule"))),
        ]);
        let (here, absent): (Vec<_>, Vec<_>) = status.hosts.iter().partition(|host| host.found || host.installed);
        let heads = ["host", "version", "inforce", "last delivery", "characters at the start", "alone it would miss"]
            .map(|name| span(BOLD, name));
        if !here.is_empty() {
            out.table("", &[heads.to_vec()].into_iter().chain(here.iter().map(|host| row(host))).collect::<Vec<_>>());
        }
        if !absent.is_empty() {
            out.spans(&[span(
                DIM,
                format!("not found: {}", absent.iter().map(|host| host.host).collect::<Vec<_>>().join(", ")),
            )]);
        }
        here.iter().flat_map(|host| notes(host)).for_each(|note| out.line(format!("\nnote: {note}")));
        for found in &status.problems {
            out.line("");
            out.spans(&problem("problem", found));
        }
        Ok(exit)
    }
}

pub fn problem(label: &str, problem: &Problem) -> Vec<Span> {
    let message = problem.host.map_or_else(|| problem.message.clone(), |host| format!("{host}: {}", problem.message));
    out::problem(span(WARN, label), &Error { file: problem.file.clone(), ..Error::new(message).help(&problem.fix) })
}

fn row(host: &HostStatus) -> Vec<Span> {
    let version = match (host.version.as_deref(), host.measured_version) {
        (version, None) => span(WARN, format!("{} (unmeasured)", version.unwrap_or("?"))),
        (Some(version), Some(measured)) if version == measured => plain(version),
        (version, Some(measured)) => span(WARN, format!("{} (measured {measured})", version.unwrap_or("?"))),
    };
    let state = match (host.installed, host.trusted, host.disabled) {
        (false, ..) => span(BAD, "not installed"),
        (_, false, _) => span(BAD, "not trusted"),
        (_, _, true) => span(BAD, "hooks disabled"),
        _ => span(GOOD, "installed"),
    };
    let cost =
        format!("{} + {} by inforce", text::grouped(host.misses.host_chars), text::grouped(host.misses.inforce_chars));
    let last = host.last_delivery.map_or_else(|| "none here".to_owned(), |at| out::time(at, "%F %R"));
    vec![
        plain(host.host),
        version,
        state,
        plain(last),
        plain(cost),
        plain(host.misses.missed().unwrap_or_else(|| "nothing".to_owned())),
    ]
}

fn notes(host: &HostStatus) -> Vec<String> {
    let (name, gap) = (host.host, &host.misses);
    let notes = [
        (!gap.over_budget.is_empty()).then(|| {
            format!(
                "{name} is only told the names of {} over the budget; `inforce check` lists them",
                text::count(gap.over_budget.len(), "rule")
            )
        }),
        (!gap.withheld.is_empty()).then(|| {
            format!(
                "{name}'s own settings withhold {}; `inforce resolve --host {name}` says why",
                text::count(gap.withheld.len(), "rule")
            )
        }),
        (!gap.unstoppable.is_empty()).then(|| {
            format!(
                "{name} loads {} by itself; `ignore`, `only` and switches cannot stop that",
                gap.unstoppable.join(", ")
            )
        }),
        host.last_failure.as_ref().map(|failure| {
            format!("{name}'s last failure was at {}: {}", out::time(failure.at, "%F %R"), failure.message)
        }),
    ];
    notes.into_iter().flatten().collect()
}
