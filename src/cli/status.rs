//! This module implements `inforce status`, which is also what a bare `inforce` prints.

use super::Exit;
use super::out::{self, BAD, BOLD, DIM, GOOD, Out, Span, WARN, plain, span};
use crate::base::{Error, Result, text};
use crate::hosts::setup::Level;
use crate::query::Site;
use crate::query::gap::Gap;
use crate::query::status::{self, HostStatus, Problem};

/// At most this many of the project's problems are listed, and this many unread files.
const MAX_LISTED: usize = 5;
/// In a suggested fix, this placeholder stands for the hosts that share the fix.
const HOSTS: &str = "\0";

/// Show where inforce is installed, and any problems
///
/// For each host, this also shows how many of the project's rules it would miss without inforce.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  inforce status
  inforce status --strict   In a script: fail if there is a problem")]
pub struct Status {
    /// Exit with 1 if there is a problem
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
        let heads =
            ["host", "version", "inforce", "last delivery", "characters at the start", "missed without inforce"]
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
        let mut notes = notes(&here);
        for library in status.managed_libraries.iter().filter(|library| library.in_force) {
            let updated = library.updated_at.map(|at| format!(", updated {}", out::time(at, "%F %R")));
            let about = library.summary() + &updated.unwrap_or_default();
            notes.push(format!("the managed library {} applies here: {about}", library.source));
        }
        notes.extend(unread_note(&status.unread));
        if !notes.is_empty() {
            out.line("");
        }
        notes.iter().for_each(|note| out.line(format!("note: {note}")));
        show_problems(&status.problems, out);
        Ok(exit)
    }
}

/// Prints each problem once, with the hosts that have it.
fn show_problems(problems: &[Problem], out: &mut Out) {
    let (of_hosts, of_project): (Vec<_>, Vec<_>) = problems.iter().partition(|found| found.host.is_some());
    for found in of_project.iter().take(MAX_LISTED) {
        out.line("");
        out.spans(&problem("problem", found));
    }
    if of_project.len() > MAX_LISTED {
        let more = text::count(of_project.len() - MAX_LISTED, "more problem");
        out.line(format!("\nAnd {more}; `inforce check` and `inforce switch` list them."));
    }

    let without_host = |found: &Problem| {
        let host = found.host.unwrap_or_default();
        let fix = ["install", "probe"].iter().fold(found.fix.clone(), |fix, command| {
            fix.replace(&format!("inforce {command} {host}"), &format!("inforce {command} {HOSTS}"))
        });
        (host, (found.message.clone(), found.file.clone(), fix))
    };
    for (hosts, (message, file, fix)) in grouped(of_hosts.into_iter().map(without_host)) {
        let error = Error::new(format!("{}: {message}", hosts.join(", "))).help(fix.replace(HOSTS, &hosts.join(" ")));
        out.line("");
        out.spans(&out::problem(span(WARN, "problem"), &Error { file, ..error }));
    }
}

/// Groups hosts by value. The values keep the order in which they first appear.
fn grouped<T: PartialEq>(pairs: impl Iterator<Item = (&'static str, T)>) -> Vec<(Vec<&'static str>, T)> {
    let mut groups: Vec<(Vec<&'static str>, T)> = Vec::new();
    for (host, value) in pairs {
        match groups.iter_mut().find(|(_, known)| *known == value) {
            Some((hosts, _)) => hosts.push(host),
            None => groups.push((vec![host], value)),
        }
    }
    groups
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
        _ if host.folder_untrusted => span(BAD, "folder not trusted"),
        (_, false, _) => span(BAD, "not trusted"),
        (_, _, true) => span(BAD, "hooks disabled"),
        _ if host.scopes.contains(&Level::Managed) => span(GOOD, "installed (managed)"),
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

fn notes(hosts: &[&HostStatus]) -> Vec<String> {
    let mut notes: Vec<String> = hosts.iter().flat_map(|host| host.borrowers.clone()).collect();
    notes.extend(hosts.iter().filter_map(|host| host.run_obstacle.as_ref()).map(one_line));
    if let Some(counts) = counts(hosts, |gap| &gap.offered) {
        notes.push(format!(
            "some always-on rules from other tools' files are only listed for the model: {counts}. \
             Raise the `borrow` setting to send them in full"
        ));
    }
    if let Some(counts) = counts(hosts, |gap| &gap.over_budget) {
        notes.push(format!(
            "some rules exceed the `budget` setting and are not sent in full: {counts}. `inforce check` lists them"
        ));
    }
    if let Some(counts) = counts(hosts, |gap| &gap.withheld) {
        notes.push(format!("a host's own settings withhold rules: {counts}. `inforce resolve --host HOST` says why"));
    }

    let unstoppable = hosts.iter().map(|host| (host.host, &host.misses.unstoppable));
    for (names, files) in grouped(unstoppable.filter(|(_, files)| !files.is_empty())) {
        let (names, files) = (names.join(" or "), files.join(", "));
        notes.push(format!("{names} loads {files} by itself; `ignore`, `only` and switches cannot stop that"));
    }

    // A recent failure is shown as a problem.
    let recovered = hosts.iter().filter(|host| host.recent_failure().is_none());
    let failures = recovered.filter_map(|host| Some((host.host, host.last_failure.as_ref()?)));
    let failures = failures.map(|(host, failure)| (host, (out::time(failure.at, "%F"), &failure.message)));
    for (names, (day, message)) in grouped(failures) {
        notes.push(format!("the last failure in {} was on {day}: {message}", names.join(", ")));
    }
    notes
}

/// Formats a count for each host, such as "12 in claude, codex; 9 in gemini". Returns `None` if all counts are zero.
fn counts(hosts: &[&HostStatus], rules: fn(&Gap) -> &Vec<String>) -> Option<String> {
    let counts = hosts.iter().map(|host| (host.host, rules(&host.misses).len())).filter(|(_, count)| *count > 0);
    let part = |(names, count): (Vec<&str>, usize)| format!("{} in {}", text::grouped(count), names.join(", "));
    let parts: Vec<String> = grouped(counts).into_iter().map(part).collect();
    if parts.is_empty() { None } else { Some(parts.join("; ")) }
}

fn one_line(found: &Problem) -> String {
    format!("{}: {}; {}", found.file.as_deref().unwrap_or_default(), found.message, found.fix)
}

fn unread_note(unread: &[Problem]) -> Vec<String> {
    let mut lines: Vec<String> = unread.iter().take(MAX_LISTED).map(one_line).collect();
    if unread.len() > MAX_LISTED {
        let more = text::count(unread.len() - MAX_LISTED, "more file");
        lines.push(format!("{more} are not read; `inforce status --json` lists them"));
    }
    lines
}
