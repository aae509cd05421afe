//! This module implements `inforce install` and `inforce uninstall`.

use std::collections::HashSet;
use std::path::PathBuf;

use serde_json::{Value, json};

use super::out::{self, BAD, BOLD, DIM, GOOD, Out, WARN, plain, span};
use super::{Exit, host_names};
use crate::base::{Error, Result, text};
use crate::hosts::edit::Change;
use crate::hosts::lasting::Lasting;
use crate::hosts::program::Program;
use crate::hosts::setup::{Level, Setup};
use crate::hosts::{self, Host, Place, version};
use crate::query::Site;
use crate::query::gap::Gap;

/// Add inforce's hooks to your hosts
///
/// By default, this edits your user settings for every host on this machine, so it covers all of your projects.
/// `inforce uninstall` undoes it.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  inforce install                          Set up every host on this machine
  inforce install claude codex --dry-run   Show what would change
  inforce install claude --scope project   Write settings to commit for your team")]
pub struct Install {
    #[command(flatten)]
    target: Target,
    /// Also register the MCP server, so that agents can search the rules
    #[arg(long)]
    mcp: bool,
}

/// Remove inforce's hooks and MCP server from your hosts
///
/// Everything else in the hosts' settings files stays as it is.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  inforce uninstall\n  inforce uninstall gemini --scope project")]
pub struct Uninstall {
    #[command(flatten)]
    target: Target,
}

#[derive(clap::Args)]
struct Target {
    /// The hosts to change [default: every host that is found]
    #[arg(value_name = "HOST", value_parser = host_names())]
    hosts: Vec<&'static Host>,
    /// Which settings to change
    #[arg(long, value_enum, default_value_t = Level::User)]
    scope: Level,
    /// Show the changes without writing them
    #[arg(long)]
    dry_run: bool,
}

impl Install {
    pub fn run(mut self, site: &Site, out: &mut Out) -> Result<Exit> {
        let user = &site.user;
        let target = &mut self.target;
        if target.hosts.is_empty() {
            let has_scope = |host: &&Host| target.scope == Level::User || host.has_project_hooks();
            target.hosts = hosts::ALL.into_iter().filter(|host| host.is_found(user)).filter(has_scope).collect();
        }
        if target.hosts.is_empty() {
            let help = format!(
                "name one, as in `inforce install claude`; the hosts are {}",
                hosts::ALL.map(Host::name).join(", ")
            );
            out.error(&Error::new("no host was found on PATH or in the home folder").help(help));
            return Ok(Exit::Findings);
        }
        let mut lasting = Lasting::new(Place::new(&site.project, user), target.scope, target.dry_run);
        let choice = lasting.provide()?;
        if let Some(warning) = &choice.warning {
            out.warning(warning);
        }
        target.run(site, Some(&choice.program), self.mcp, lasting, out)
    }
}

impl Uninstall {
    pub fn run(mut self, site: &Site, out: &mut Out) -> Result<Exit> {
        if self.target.hosts.is_empty() {
            let place = Place::new(&site.project, &site.user);
            let has_ours = |host: &&'static Host| match Setup::plan(host, place, self.target.scope, None, false) {
                Ok(setup) => !setup.plan.changes.is_empty(),
                Err(_) => true,
            };
            self.target.hosts = hosts::ALL.into_iter().filter(has_ours).collect();
        }
        if self.target.hosts.is_empty() && !out.json {
            out.line("inforce is not installed in this scope. Nothing was changed.");
        }
        let lasting = Lasting::new(Place::new(&site.project, &site.user), self.target.scope, self.target.dry_run);
        self.target.run(site, None, false, lasting, out)
    }
}

/// This records what was done for one host, or what a dry run would do.
struct Done {
    changes: Vec<Change>,
    notes: Vec<String>,
    /// This says why the hook entries may not work, even though they are in place.
    problem: Option<Error>,
}

/// A dry run has already shown these changes. Each is a file and its new text.
type Shown = HashSet<(PathBuf, Option<String>)>;

impl Target {
    /// Installs the hooks, or uninstalls them if `program` is `None`. One host's broken settings do not stop the
    /// others.
    fn run(
        &self,
        site: &Site,
        program: Option<&Program>,
        mcp: bool,
        lasting: Lasting<'_>,
        out: &mut Out,
    ) -> Result<Exit> {
        let place = Place::new(&site.project, &site.user);
        let installs = program.is_some();
        let stack = if installs { site.whole_stack().map_err(|error| out.warning(&error)).ok() } else { None };
        let mut exit = Exit::Fine;
        let mut reports = Vec::new();
        let mut shown = Shown::new();
        let mut gaps = Vec::new();
        let mut has_problem = false;
        for &host in &self.hosts {
            let planned = Setup::plan(host, place, self.scope, program.cloned(), mcp);
            let mut done = match planned.and_then(|setup| self.carry_out(setup, &mut shown)) {
                Ok(done) => done,
                Err(error) => {
                    reports.push(json!({ "host": host.name(), "changed": false, "error": error.to_string() }));
                    let label = span(BAD, format!("error: {} was not changed", host.about.title));
                    out.aside(&out::problem(label, &error));
                    exit = Exit::Failed;
                    continue;
                }
            };
            if let Some(stack) = &stack {
                let gap = Gap::new(host, stack, &site.user);
                done.notes.extend(gap.added());
                gaps.push(gap);
            }
            if installs {
                done.notes.extend(hosts::notes_on_borrowers(host, &site.user));
                done.problem = version::unmeasured_major(host, &site.user);
            }
            reports.push(done.as_json(host));
            if !out.json {
                self.report(host, installs, &done, site, out);
            }
            if let Some(problem) = &done.problem {
                out.aside(&out::problem(span(WARN, "problem"), problem));
                has_problem = true;
            }
            if installs {
                host.obstacles_of_install(place).iter().for_each(|obstacle| out.warning(&obstacle.error));
            }
        }
        // A host that loads some of these files by itself is offered fewer, so the line describes the host that is
        // offered most.
        let offers = gaps.iter().max_by_key(|gap| gap.offered.len()).and_then(Gap::offers);
        let mut summary = json!({ "scope": self.scope, "dry_run": self.dry_run, "hosts": reports });
        if let Some(offers) = &offers {
            summary["offers"] = offers.as_str().into();
        }
        let copy = lasting.settle(&self.hosts).map_err(|error| out.warning(&error)).unwrap_or_default();
        if let Some(copy) = &copy {
            summary["copy"] = json!(copy);
        }
        if out.as_json(&summary) {
            return Ok(exit);
        }
        if let Some(copy) = copy {
            out.line(format!("\n{}", copy.describe(&site.user, self.dry_run)));
        }
        if let Some(offers) = offers {
            out.line(format!("\nnote: {offers}"));
        }
        if installs && !self.dry_run && exit == Exit::Fine && !has_problem {
            out.line("\nNew sessions get their rules from now on. Run `inforce probe` to test that in your hosts.");
        }
        Ok(exit)
    }

    fn carry_out(&self, mut setup: Setup<'_>, shown: &mut Shown) -> Result<Done> {
        let is_staying = |host: &&Host| self.hosts.iter().all(|named| named.name() != host.name());
        setup.spare_shared(&hosts::ALL.into_iter().filter(is_staying).collect::<Vec<_>>());
        if self.dry_run {
            // If two hosts share a file, a real run would already have changed it for the first.
            setup.plan.changes.retain(|change| shown.insert((change.file.clone(), change.after.clone())));
        }
        let changes = setup.plan.changes.clone();
        let notes = if changes.is_empty() { Vec::new() } else { setup.notes.clone() };
        if !self.dry_run {
            setup.apply()?;
        }
        Ok(Done { changes, notes, problem: None })
    }

    fn report(&self, host: &Host, installs: bool, done: &Done, site: &Site, out: &mut Out) {
        let state = if done.changes.is_empty() {
            if installs { "already installed" } else { "not installed" }
        } else if self.dry_run {
            "would change"
        } else if installs {
            "installed"
        } else {
            "uninstalled"
        };
        let names: Vec<String> = done.changes.iter().map(|change| site.user.abbreviate(&change.file)).collect();
        out.spans(&[
            span(BOLD, host.about.title),
            plain(": "),
            span(GOOD, state),
            span(DIM, format!("  {}", names.join(", "))),
        ]);
        if self.dry_run {
            for (change, name) in done.changes.iter().zip(&names) {
                let before = change.before.as_deref().unwrap_or_default();
                out::diff(out, name, before, change.after.as_deref().unwrap_or_default());
            }
        }
        let when = if self.dry_run { "once done: " } else { "" };
        for note in &done.notes {
            out.line(format!("  {when}{}", text::one_line(note)));
        }
    }
}

impl Done {
    fn as_json(&self, host: &Host) -> Value {
        let file = |change: &Change| json!({ "file": change.file, "purpose": change.purpose });
        let files: Vec<Value> = self.changes.iter().map(file).collect();
        let mut report =
            json!({ "host": host.name(), "changed": !files.is_empty(), "files": files, "notes": self.notes });
        if let Some(problem) = &self.problem {
            report["problem"] = json!({ "message": problem.message, "fix": problem.help });
        }
        report
    }
}
