//! `inforce probe`.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::out::{BAD, BOLD, DIM, GOOD, Out, Span, WARN, plain, span};
use super::{Exit, host_names, status};
use crate::base::{Error, Result, files, text};
use crate::delivery::Moment;
use crate::hosts::program::Program;
use crate::hosts::{self, Host, version};
use crate::probe::project::{self, Probe as ProjectProbe};
use crate::probe::reference::Reference;
use crate::probe::rig::Bench;
use crate::probe::{Cell, Outcome, Report, html, table};
use crate::query::Site;
use crate::query::status::Status;

/// Measure in the real hosts which rules arrive when, with no account and no token spent
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  inforce probe
  inforce probe claude codex --html arrival.html
  inforce probe gemini --only inforce --json

Exit codes: 1 if a rule that is owed does not arrive with inforce; 2 if a named host, or every host, went unmeasured.")]
pub struct Probe {
    /// By default, every host on PATH
    #[arg(value_name = "HOST", value_parser = host_names())]
    hosts: Vec<&'static dyn Host>,
    /// Measure only without inforce, or only with it
    #[arg(long, value_parser = ["native", "inforce"])]
    only: Option<String>,
    /// Also write the results as one self-contained page
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Measure the reference repositories, in place of this project
    #[arg(long)]
    reference: bool,
    /// Give up on a host that sends no request for this long
    #[arg(long, value_name = "SECONDS", default_value_t = 45)]
    timeout: u64,
    /// Print an earlier `--json` report, and measure nothing
    #[arg(long, value_name = "FILE", conflicts_with_all = ["hosts", "only"])]
    from: Option<PathBuf>,
}

impl Probe {
    pub fn run(self, site: &Site, out: &mut Out) -> Result<Exit> {
        let report = match &self.from {
            Some(file) => {
                let file = &site.project.start_folder().join(file);
                let json = files::read(file, 1 << 28).map_err(|cause| Error::io("read the report", file, &cause))?;
                serde_json::from_slice(&json).map_err(|cause| {
                    Error::new(format!("this is no report: {cause}"))
                        .in_file(file)
                        .help("make one with `inforce probe --json`")
                })?
            }
            None => self.measure(site, out)?,
        };
        if let Some(file) = &self.html {
            let name = site.project.start_folder().file_name().unwrap_or_default().to_string_lossy().into_owned();
            files::write_atomically(
                &site.project.start_folder().join(file),
                html::page(&report, if self.reference { "the reference" } else { &name }),
            )?;
        }
        match out.as_json(&report) {
            false if self.reference => out.line(table::page(&report).trim_end()),
            false => print(&report, out),
            true => {}
        }
        for remark in &report.warnings {
            out.aside(&[span(WARN, "warning"), plain(format!(": {}: {}", remark.host, remark.message))]);
        }
        for remark in &report.unmeasured {
            out.aside(&[span(WARN, "not measured"), plain(format!(": {}: {}", remark.host, remark.message))]);
        }
        let measured = report
            .distinct(|cell| cell.host.as_str())
            .into_iter()
            .filter(|host| report.unmeasured.iter().all(|remark| remark.host != *host));
        let measured: Vec<&str> = measured.collect();
        if !self.reference && self.from.is_none() {
            // A scratch home would hide a real install that is broken.
            let problems = Status::new(site)
                .problems
                .into_iter()
                .filter(|problem| problem.host.is_none_or(|host| measured.contains(&host)));
            problems.for_each(|problem| out.aside(&status::problem("on this machine", &problem)));
        }
        if measured.is_empty() || !self.hosts.is_empty() && !report.unmeasured.is_empty() {
            return Ok(Exit::Failed);
        }
        Ok(Exit::findings_if(report.cells.iter().any(|cell| cell.fails)))
    }

    fn measure(&self, site: &Site, out: &mut Out) -> Result<Report> {
        let stack = if self.reference { None } else { Some(site.whole_stack()?) };
        stack.iter().for_each(|stack| out.faults(&stack.faults));
        if stack.as_ref().is_some_and(|stack| project::rows(stack).is_empty()) {
            return Err(Error::new("this project has no rules to probe")
                .help("write an AGENTS.md, or run `inforce probe --reference`"));
        }
        let cache =
            tempfile::tempdir().map_err(|cause| Error::io("make a scratch folder", &std::env::temp_dir(), &cause))?;
        let bench = &Bench {
            user: site.user.clone(),
            binary: Program::current()?,
            cache: cache.path().to_owned(),
            patience: self.timeout,
            is_interrupted: interruption(),
        };
        let scriptable = || hosts::ALL.into_iter().filter(|host| host.script().is_some()).collect();
        let mut report = Report::default();
        for host in if self.hosts.is_empty() { scriptable() } else { self.hosts.clone() } {
            let version = version::of(host, &site.user);
            if host.program(&site.user).is_some() {
                out.aside(&[span(
                    DIM,
                    format!("probing {} {} …", host.about().title, version.as_deref().unwrap_or_default()),
                )]);
            }
            let one = |installed: bool| match &stack {
                Some(stack) => ProjectProbe { host, version: version.clone(), installed, stack, bench }.run(),
                None => Reference { host, version: version.clone(), installed, bench }.run(),
            };
            let sides = [(false, "native"), (true, "inforce")]
                .into_iter()
                .filter(|(_, name)| self.only.as_deref().is_none_or(|only| only == *name));
            std::thread::scope(|scope| {
                let running: Vec<_> = sides.map(|(installed, _)| scope.spawn(move || one(installed))).collect();
                running.into_iter().for_each(|side| {
                    report.extend(side.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
                });
            });
            report.unmeasured.dedup_by(|a, b| a.host == b.host);
            if bench.is_interrupted.load(Ordering::Relaxed) {
                return Err(Error::new("the probe was interrupted"));
            }
        }
        Ok(report)
    }
}

/// Set by Ctrl-C, so that we end only after the hosts have.
fn interruption() -> Arc<AtomicBool> {
    let flag = Arc::new(AtomicBool::new(false));
    #[cfg(unix)]
    for signal in [libc::SIGINT, libc::SIGTERM, libc::SIGHUP] {
        // Without the handler, each supervisor still cleans up when we are gone.
        let _ = signal_hook::flag::register(signal, Arc::clone(&flag));
    }
    flag
}

fn print(report: &Report, out: &mut Out) {
    let mut rows = vec![
        ["", ""]
            .into_iter()
            .chain(Moment::ALL.map(Moment::name))
            .chain(["all"])
            .map(|name| span(BOLD, name))
            .collect::<Vec<_>>(),
    ];
    let mut last = "";
    for (host, version, installed) in
        report.distinct(|cell| (cell.host.as_str(), cell.version.as_deref(), cell.installed))
    {
        if report.tally(host, installed, None).1 > 0 {
            let name = if host == last { String::new() } else { format!("{host} {}", version.unwrap_or_default()) };
            let tallies = Moment::ALL
                .map(Some)
                .into_iter()
                .chain([None])
                .map(|moment| tally(report.tally(host, installed, moment)));
            rows.push(
                [span(BOLD, name), plain(if installed { "with inforce" } else { "alone" })]
                    .into_iter()
                    .chain(tallies)
                    .collect(),
            );
            last = host;
        }
    }
    if rows.len() > 1 {
        out.table("", &rows);
    }
    for (host, installed) in report.distinct(|cell| (cell.host.as_str(), cell.installed)) {
        let is_remarkable = |cell: &&Cell| {
            cell.host == host
                && cell.installed == installed
                && cell.result != Outcome::NotApplicable
                && cell.note.is_some()
        };
        if report.tally(host, installed, None).1 > 0 {
            remarks(&report.cells.iter().filter(is_remarkable).collect::<Vec<_>>(), out);
        }
    }
}

fn tally((arrived, owed): (usize, usize)) -> Span {
    if owed == 0 { span(DIM, "-") } else { span(if arrived == owed { GOOD } else { BAD }, format!("{arrived}/{owed}")) }
}

/// One line for each rule, with the moments that share a note. The cause and remedy that all share stand once.
fn remarks(cells: &[&Cell], out: &mut Out) {
    let mut by_cause: BTreeMap<&str, Vec<(&str, Vec<String>)>> = BTreeMap::new();
    for cell in cells {
        let note = cell.note.as_deref().unwrap_or_default();
        let (what, cause) = note.split_once(": ").filter(|_| cell.result == Outcome::NotArrived).unwrap_or(("", note));
        let rules = by_cause.entry(cause).or_default();
        if rules.last().is_none_or(|(rule, _)| *rule != cell.rule) {
            rules.push((&cell.rule, Vec::new()));
        }
        let detail = what.strip_prefix("it arrives ").map(|how| format!(" ({how})")).unwrap_or_default();
        rules.last_mut().into_iter().for_each(|(_, moments)| moments.push(format!("{}{detail}", cell.moment.name())));
    }
    for (cause, rules) in by_cause {
        let side = if cells[0].installed { "with inforce" } else { "alone" };
        let style =
            if cells.iter().any(|cell| cell.fails && cell.note.as_ref().is_some_and(|note| note.ends_with(cause))) {
                BAD
            } else {
                BOLD
            };
        out.spans(&[
            span(style, format!("\n{} {side}, {}", cells[0].host, text::count(rules.len(), "rule"))),
            plain(format!(": {cause}")),
        ]);
        out.table(
            "  ",
            &rules.iter().map(|(rule, moments)| vec![plain(rule), span(DIM, moments.join(", "))]).collect::<Vec<_>>(),
        );
    }
}
