//! This module implements `inforce probe`.

mod arrival;
mod checks;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use self::checks::{HostTrial, Trials};
use super::out::{DIM, Out, WARN, plain, span};
use super::{Exit, host_names, status};
use crate::base::{Error, Result, files};
use crate::hosts::program::Program;
use crate::hosts::{self, Host, version};
use crate::probe::attempts::Attempts;
use crate::probe::checks::try_in;
use crate::probe::project::{self, Probe as ProjectProbe};
use crate::probe::reference::Reference;
use crate::probe::rig::{Bench, Rig};
use crate::probe::{Remark, Report, html, table};
use crate::query::Site;
use crate::query::status::Status;
use crate::stack::Stack;
use crate::stack::library::Library;

/// Test which rules reach the model in your real hosts
///
/// Runs each host on a temporary copy of your rules, with and without inforce. A scripted model stands in for the real
/// one, so you need no account and spend no tokens. A result of 3/5 means that 3 of the 5 expected rules reached the
/// model.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  inforce probe                                 Test every host on PATH
  inforce probe claude --html probe.html        Test one host, and write an HTML report
  inforce probe claude --checks attempts.toml   Test your guards and checks

The file for --checks lists what the scripted model should try:
  copy = ['src', 'scripts']   # files that the attempts need, besides the rules
  branch = 'main'             # the branch to start on, if not the current one
  [[attempt]]
  title = 'a push'
  run = 'git push'            # or: read = '.env', or write = 'src/a.ts' and text = '...'
  caught = true               # leave this out if the attempt should be allowed

Exit codes:
  0  Success
  1  An expected rule did not reach the model with inforce, or an attempt had the wrong result
  2  A host that you named could not be tested, or no host could")]
pub struct Probe {
    /// The hosts to test [default: every host on PATH]
    #[arg(value_name = "HOST", value_parser = host_names())]
    hosts: Vec<&'static Host>,
    /// Test only without inforce (native), or only with it (inforce)
    #[arg(long, value_parser = ["native", "inforce"])]
    only: Option<String>,
    /// Also write the results to FILE as a standalone HTML page
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Test with inforce's built-in sample rules instead of this project's
    #[arg(long)]
    reference: bool,
    /// Give up on a host that sends no request for this long
    #[arg(long, value_name = "SECONDS", default_value_t = 45)]
    timeout: u64,
    /// Print a report that was saved with --json, without running any host
    #[arg(long, value_name = "FILE", conflicts_with_all = ["hosts", "only"])]
    from: Option<PathBuf>,
    /// Test guards and checks: the scripted model tries the writes and commands in FILE, in a copy of the project
    #[arg(long, value_name = "FILE", conflicts_with_all = ["only", "html", "reference", "from"])]
    checks: Option<PathBuf>,
}

impl Probe {
    pub fn run(self, site: &Site, out: &mut Out) -> Result<Exit> {
        match &self.checks {
            Some(file) => self.probe_checks(&site.project.start_folder().join(file), site, out),
            None => self.probe_arrival(site, out),
        }
    }

    fn probe_checks(&self, file: &Path, site: &Site, out: &mut Out) -> Result<Exit> {
        let attempts = Attempts::read(file)?;
        let stack = stack_to_probe(site, out)?;
        let mut trials = Trials::default();
        self.for_each_host(site, out, |host, version, bench| {
            let remark = |message| Remark { host: host.name().to_owned(), message };
            match Rig::new(host, bench).and_then(|mut rig| try_in(&mut rig, &stack, &site.user, &attempts)) {
                Ok(trial) => {
                    trials.warnings.extend(trial.recording.exposure().map(remark));
                    trials.hosts.push(HostTrial { host: host.name(), version, trial });
                }
                Err(error) => trials.unmeasured.push(remark(error.to_string())),
            }
        })?;
        if !out.as_json(&trials) {
            trials.print(out);
        }
        print_remarks("warning", &trials.warnings, out);
        print_remarks("not measured", &trials.unmeasured, out);
        if trials.hosts.is_empty() || self.misses_a_named_host(&trials.unmeasured) {
            return Ok(Exit::Failed);
        }
        Ok(Exit::findings_if(trials.any_fails()))
    }

    fn probe_arrival(&self, site: &Site, out: &mut Out) -> Result<Exit> {
        let report = match &self.from {
            Some(file) => read_report(&site.project.start_folder().join(file))?,
            None => self.measure(site, out)?,
        };
        if let Some(file) = &self.html {
            self.write_page(&report, file, site)?;
        }
        if out.json {
            out.print_json(&report);
        } else if self.reference {
            out.line(table::page(&report).trim_end());
        } else {
            arrival::print(&report, out);
        }
        print_remarks("warning", &report.warnings, out);
        print_remarks("not measured", &report.unmeasured, out);

        let mut measured = report.distinct(|cell| cell.host.as_str());
        measured.retain(|host| report.is_measured(host));
        if !self.reference && self.from.is_none() {
            print_problems_of_install(site, &measured, out);
        }
        if measured.is_empty() || self.misses_a_named_host(&report.unmeasured) {
            return Ok(Exit::Failed);
        }
        Ok(Exit::findings_if(report.cells.iter().any(|cell| cell.fails)))
    }

    fn hosts(&self) -> Vec<&'static Host> {
        if self.hosts.is_empty() {
            return hosts::ALL.into_iter().filter(|host| host.script.is_some()).collect();
        }
        self.hosts.clone()
    }

    fn misses_a_named_host(&self, unmeasured: &[Remark]) -> bool {
        !self.hosts.is_empty() && !unmeasured.is_empty()
    }

    /// Returns one flag for each run of a host, which says whether inforce is installed in that run.
    fn sides(&self) -> &'static [bool] {
        match self.only.as_deref() {
            Some("native") => &[false],
            Some(_) => &[true],
            None => &[false, true],
        }
    }

    fn write_page(&self, report: &Report, file: &Path, site: &Site) -> Result<()> {
        let folder = site.project.start_folder();
        let folder_name = folder.file_name().unwrap_or_default().to_string_lossy();
        let name = if self.reference { "the reference" } else { &folder_name };
        crate::base::page::write(&folder.join(file), &html::page(report, name))
    }

    fn measure(&self, site: &Site, out: &mut Out) -> Result<Report> {
        let stack = if self.reference { None } else { Some(stack_to_probe(site, out)?) };
        let mut report = Report::default();
        self.for_each_host(site, out, |host, version, bench| {
            let measure = |installed: bool| match &stack {
                Some(stack) => ProjectProbe { host, version: version.clone(), installed, stack, bench }.run(),
                None => Reference { host, version: version.clone(), installed, bench }.run(),
            };
            std::thread::scope(|scope| {
                let running: Vec<_> = self.sides().iter().map(|side| scope.spawn(|| measure(*side))).collect();
                for side in running {
                    report.extend(side.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
                }
            });
        })?;
        Ok(report)
    }

    /// Calls `work` for each host with its version, and prints which host is being probed.
    fn for_each_host(
        &self,
        site: &Site,
        out: &mut Out,
        mut work: impl FnMut(&'static Host, Option<String>, &Bench),
    ) -> Result<()> {
        let cache =
            tempfile::tempdir().map_err(|cause| Error::io("make a scratch folder", &std::env::temp_dir(), &cause))?;
        let bench = Bench {
            user: site.user.clone(),
            binary: Program::current()?,
            cache: cache.path().to_owned(),
            patience: self.timeout,
            is_interrupted: interruption(),
        };
        for host in self.hosts() {
            let version = version::of(host, &site.user);
            if host.program(&site.user).is_some() {
                let progress = format!("probing {} {} …", host.about.title, version.as_deref().unwrap_or_default());
                out.aside(&[span(DIM, progress)]);
            }
            work(host, version, &bench);
            if bench.is_interrupted.load(Ordering::Relaxed) {
                return Err(Error::new("the probe was interrupted"));
            }
        }
        Ok(())
    }
}

fn read_report(file: &Path) -> Result<Report> {
    let json = files::read(file, 1 << 28).map_err(|cause| Error::io("read the report", file, &cause))?;
    serde_json::from_slice(&json).map_err(|cause| {
        Error::new(format!("this is not a probe report: {cause}"))
            .in_file(file)
            .help("make one with `inforce probe --json`")
    })
}

fn stack_to_probe(site: &Site, out: &mut Out) -> Result<Stack> {
    let mut stack = site.whole_stack()?;
    out.faults(&stack.faults);
    // A library that is managed for every project applies in the scratch repository too, where its own files would
    // overrule the marked copies.
    let is_everywhere = |library: &mut Library| library.managed.as_ref().is_some_and(|it| it.remotes.is_empty());
    let folders: Vec<_> = stack.libraries.extract_if(.., is_everywhere).filter_map(|library| library.folder).collect();
    stack.rules.retain(|rule| !folders.iter().any(|folder| rule.origin.file.starts_with(folder)));
    if !folders.is_empty() {
        out.aside(&[plain("note: a managed library that applies in every project is not probed")]);
    }
    if project::probed_rules(&stack).is_empty() {
        let help = "write an AGENTS.md, or run `inforce probe --reference`";
        return Err(Error::new("this project has no rules to probe").help(help));
    }
    Ok(stack)
}

/// Returns a flag that Ctrl-C sets, so that we exit only after the hosts have.
fn interruption() -> Arc<AtomicBool> {
    let flag = Arc::new(AtomicBool::new(false));
    #[cfg(unix)]
    for signal in [libc::SIGINT, libc::SIGTERM, libc::SIGHUP] {
        // Without the handler, each supervisor still cleans up when we are gone.
        let _ = signal_hook::flag::register(signal, Arc::clone(&flag));
    }
    flag
}

fn print_remarks(label: &str, remarks: &[Remark], out: &mut Out) {
    for remark in remarks {
        out.aside(&[span(WARN, label), plain(format!(": {}: {}", remark.host, remark.message))]);
    }
}

/// Prints the problems of the real installation, which the probe's scratch home would hide.
fn print_problems_of_install(site: &Site, measured: &[&str], out: &mut Out) {
    for problem in Status::new(site).problems {
        if problem.host.is_none_or(|host| measured.contains(&host)) {
            out.aside(&status::problem("on this machine", &problem));
        }
    }
}
