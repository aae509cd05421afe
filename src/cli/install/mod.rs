//! This module implements `inforce install` and `inforce uninstall`.

mod done;
mod managed;

use std::collections::HashSet;
use std::path::PathBuf;

use serde_json::json;

use self::done::Done;
use super::out::{self, BAD, Out, WARN, span};
use super::{Exit, host_names};
use crate::base::{Error, Result, files};
use crate::hosts::lasting::{self, Lasting};
use crate::hosts::managed::access;
use crate::hosts::program::Program;
use crate::hosts::setup::{Level, Setup};
use crate::hosts::{self, Host, Place, version};
use crate::query::Site;
use crate::query::gap::Gap;

const NOTHING_TO_REMOVE: &str = "inforce is not installed in this scope. Nothing was changed.";

/// Add inforce's hooks to your hosts
///
/// By default, this edits your user settings for every host on this machine, so it covers all of your projects.
/// `inforce uninstall` undoes it.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  inforce install                          Set up every host on this machine
  inforce install claude codex --dry-run   Show what would change
  inforce install claude --scope project   Write settings to commit for your team
  sudo inforce install --scope managed     Force the hooks on for every user")]
pub struct Install {
    #[command(flatten)]
    target: Target,
    /// Also register the MCP server, so that agents can search the rules
    #[arg(long)]
    mcp: bool,
    /// With `--scope managed`: the program's absolute path, for the hooks to call [default: this program]
    #[arg(long, value_name = "PATH")]
    program: Option<String>,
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
    /// The hosts to change [default: every host that is found; with `--scope managed`, all hosts]
    #[arg(value_name = "HOST", value_parser = host_names())]
    hosts: Vec<&'static Host>,
    /// Which settings to change
    #[arg(long, value_enum, default_value_t = Level::User)]
    scope: Level,
    /// Show the changes without writing them
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    destination: managed::Destination,
}

impl Install {
    pub fn run(mut self, site: &Site, out: &mut Out) -> Result<Exit> {
        if self.target.scope == Level::Managed {
            return self.run_managed(site, out);
        }
        only_for_managed("--root", self.target.destination.root.is_some())?;
        only_for_managed("--program", self.program.is_some())?;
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

    fn run_managed(&self, site: &Site, out: &mut Out) -> Result<Exit> {
        if self.mcp {
            let error = Error::new("`--scope managed` registers no MCP server, because that would change other policy");
            return Err(error.help("leave out `--mcp`; each user can run `inforce install --mcp`"));
        }
        let (target, user) = (&self.target, &site.user);
        let tree = &target.destination.tree()?;
        let program = &access::choose_program(self.program.as_deref(), tree, user)?;
        let mut warnings = access::program_warnings(program, self.program.is_some(), tree);
        if self.program.is_none() && !lasting::lasts(&files::resolve(&Program::current()?), user) {
            let error = Error::new("the program is in a cache or an environment, and will vanish with it");
            warnings.push(error.in_file(&program.0).help("copy it to /usr/local/bin, and install again from there"));
        }
        managed::Run { named: &target.hosts, tree, program: Some(program), dry_run: target.dry_run, user }
            .carry_out(warnings, out)
    }
}

fn only_for_managed(option: &str, is_given: bool) -> Result<()> {
    if is_given {
        return Err(
            Error::new(format!("`{option}` is only for the administrator's files")).help("add `--scope managed`")
        );
    }
    Ok(())
}

impl Uninstall {
    pub fn run(mut self, site: &Site, out: &mut Out) -> Result<Exit> {
        let Target { hosts: named, scope, dry_run, destination } = &self.target;
        if *scope == Level::Managed {
            let tree = &destination.tree()?;
            let run = managed::Run { named, tree, program: None, dry_run: *dry_run, user: &site.user };
            return run.carry_out(Vec::new(), out);
        }
        only_for_managed("--root", destination.root.is_some())?;
        if self.target.hosts.is_empty() {
            let place = Place::new(&site.project, &site.user);
            let has_ours = |host: &&'static Host| match Setup::plan(host, place, self.target.scope, None, false) {
                Ok(setup) => !setup.plan.changes.is_empty(),
                Err(_) => true,
            };
            self.target.hosts = hosts::ALL.into_iter().filter(has_ours).collect();
        }
        if self.target.hosts.is_empty() && !out.json {
            out.line(NOTHING_TO_REMOVE);
        }
        let lasting = Lasting::new(Place::new(&site.project, &site.user), self.target.scope, self.target.dry_run);
        self.target.run(site, None, false, lasting, out)
    }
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
                done.report(host, installs, self.dry_run, &site.user, out);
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
}
