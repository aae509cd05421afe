//! Starts a host for one run, with the whole stack and nothing installed, and records what it was told.

mod page;
mod process;
pub mod review;
pub mod snapshot;
mod write;

use std::path::{Path, PathBuf};

use self::review::Review;
use self::snapshot::Snapshot;
use crate::base::{Error, Result, files, user};
use crate::delivery::{By, Entry, Given, Reach, Switch};
use crate::hook::preview::{Options, Preview};
use crate::hook::run::{self, Run};
use crate::hosts::launch::{Launch, StandIn};
use crate::hosts::program::Program;
use crate::hosts::{Hindrance, Host, Obstacle, Place};
use crate::ledger::history::Past;
use crate::ledger::{self, Texts, prune};
use crate::query::Site;
use crate::query::receipts::Timeline;
use crate::rules::{Agents, Rule};
use crate::stack::{Request, Stack};

/// Linux accepts no single argument above 128 KiB, so a text longer than this is left to the hooks.
const MAX_GIVEN: usize = 100_000;

/// The format of the receipts file has this version.
const RECEIPTS_VERSION: u32 = 1;

pub struct Worker<'a> {
    host: &'static Host,
    site: &'a Site,
    program: PathBuf,
    pub stack: Stack,
    run: Run,
    review: Option<Review>,
    /// This folder holds the run's own files, and is removed when the run ends.
    scratch: tempfile::TempDir,
}

/// Represents a run whose snapshot has been written, and that is ready to start.
pub struct Ready<'a> {
    worker: Worker<'a>,
    command: std::process::Command,
    homes: Vec<StandIn>,
    pub artifacts: PathBuf,
}

impl<'a> Worker<'a> {
    pub fn new(host: &'static Host, site: &'a Site, mut review: Option<Review>) -> Result<Self> {
        let scratch = scratch_folder(site)?;
        let mut run = Run {
            folder: files::resolve(scratch.path()),
            host: host.name().to_owned(),
            root: site.project.root.clone(),
            project_name: site.project_name.clone(),
            ..Run::default()
        };
        if let Some(review) = &mut review {
            review.copy_base_into(&run.folder, site)?;
            run.tree = Some(review.tree.clone());
            run.in_view = review.changed.clone();
        }
        let request = Request { everything: true, tree: run.tree.clone(), ..site.request()? };
        let mut stack = Stack::load(&site.project, &site.user, &request).checked()?;
        if let Some(review) = &mut review {
            run.briefs = review.briefs(&stack, site)?;
            stack.rules.extend(run.briefs());
        }
        let Some(program) = host.program(&site.user) else {
            let about = host.about;
            let error = Error::new(format!("`{}` is not on PATH", about.programs[0]));
            return Err(error.help(format!("install {}", about.title)));
        };
        Ok(Self { host, site, program, stack, run, review, scratch })
    }

    /// Does everything except start the host. The snapshot goes to `artifacts`, or else to the user's state folder.
    pub fn prepare(mut self, arguments: &[String], artifacts: Option<&Path>) -> Result<Ready<'a>> {
        let site = self.site;
        let artifacts = match artifacts {
            Some(folder) => folder.to_owned(),
            None => self.default_artifacts()?,
        };
        write::check_free(&artifacts)?;

        let in_view = self.run.in_view.clone();
        let options = Options { in_view: &in_view, off: site.switches()?.off, ..Options::default() };
        let preview = Preview::new(self.host, &self.stack, &site.user, &options);
        let text = self.give(arguments, &preview, &options)?;
        let checks = self.checks(!options.off.contains(Switch::All.name()));
        let launch = Launch {
            place: Place::new(&site.project, &site.user),
            program: &Program::absolute(&site.user)?,
            folder: &self.run.folder,
            arguments,
            text: &text,
            checks: &checks,
        };
        // An untrusted folder is no reason to stop, because the host then asks about it or exits.
        for obstacle in self.obstacles().into_iter().filter(|obstacle| obstacle.cause != Hindrance::UntrustedFolder) {
            launch.without_hooks(obstacle.error)?;
        }
        let launched = self.host.launch(&launch)?;
        self.run.save()?;

        let reviewed = self.review.take().and_then(|review| review.record);
        write::snapshot(&artifacts, &Snapshot::new(self.host, site, &self.stack, &preview, reviewed))?;

        let start = site.project.start_folder();
        let mut command = std::process::Command::new(&self.program);
        command.args(launched.arguments).envs(launched.variables);
        command.env(run::VARIABLE, &self.run.folder).env("PWD", &start).current_dir(start);
        Ok(Ready { worker: self, command, homes: launched.homes, artifacts })
    }

    /// Returns what would prevent the hooks of this run from running.
    pub fn obstacles(&self) -> Vec<Obstacle> {
        self.host.obstacles_of_run(Place::new(&self.site.project, &self.site.user))
    }

    /// Returns the ids of the rules whose guard or check should act in this run.
    fn checks(&self, is_switched_on: bool) -> Vec<&str> {
        let acts = |rule: &&Rule| rule.is_enforced() && rule.polices() && rule.is_for_host(self.host.name());
        let in_force = self.stack.rules.iter().filter(|rule| is_switched_on || rule.is_forced());
        in_force.filter(acts).map(|rule| rule.id.as_str()).collect()
    }

    fn default_artifacts(&self) -> Result<PathBuf> {
        let time = jiff::Timestamp::now().strftime("%Y%m%d-%H%M%S");
        let name = format!("{time}-{}-{}", self.host.name(), std::process::id());
        Ok(prune::runs_folder(&user::needed(self.site.user.state())?).join(name))
    }

    /// Returns the start text to pass at launch without a hook, if the host can take one. It records that text, so that
    /// the hooks do not repeat it.
    fn give(&mut self, arguments: &[String], preview: &Preview, options: &Options<'_>) -> Result<String> {
        let Some(reach) = self.host.launch_reach(arguments) else { return Ok(String::new()) };
        // Subagents get the start files too, so a rule for the main agent alone is left to the hooks.
        let shared = if reach == Reach::StartFiles { self.preview_without_main_rules(options) } else { None };
        let preview = shared.as_ref().unwrap_or(preview);
        if preview.start_text.is_empty() || preview.start_text.len() > MAX_GIVEN {
            return Ok(String::new());
        }
        let texts = Texts::new(&user::needed(self.site.user.state())?);
        for text in &preview.texts {
            texts.put(text).map_err(|cause| Error::io("store a text", &texts.folder, &cause))?;
        }
        let ours = preview.context.entries.values().filter(|entry| entry.by == By::Inforce);
        let entries = ours.map(|entry| Entry { at_start: false, ..entry.clone() }).collect();
        self.run.given = Some(Given { entries, notes: preview.context.notes.clone(), reach });
        Ok(preview.start_text.clone())
    }

    /// Previews the session without the rules that are only for the main agent. Returns `None` if there are no such
    /// rules.
    fn preview_without_main_rules(&mut self, options: &Options<'_>) -> Option<Preview> {
        let is_for_main = |rule: &Rule| rule.agents == Agents::Main;
        if !self.stack.rules.iter().any(is_for_main) {
            return None;
        }
        let all = self.stack.rules.clone();
        self.stack.rules.retain(|rule| !is_for_main(rule));
        let preview = Preview::new(self.host, &self.stack, &self.site.user, options);
        self.stack.rules = all;
        Some(preview)
    }
}

/// Creates the run's scratch folder. It is next to the user's other state, because it may hold a host's stand-in home,
/// which must survive a crash.
fn scratch_folder(site: &Site) -> Result<tempfile::TempDir> {
    let work = user::needed(site.user.state())?.join("work");
    let failed = |cause: std::io::Error| Error::io("create the folder", &work, &cause);
    files::create_private_folder(&work).map_err(failed)?;
    tempfile::Builder::new().prefix("run-").tempdir_in(&work).map_err(failed)
}

impl Ready<'_> {
    /// Runs the host to its end. Returns its exit code, and whatever went wrong afterwards.
    pub fn start(mut self) -> Result<(u8, Vec<Error>)> {
        let program = &self.worker.program;
        let code = process::run(&mut self.command).map_err(|cause| Error::io("start the host", program, &cause))?;
        let mut errors: Vec<Error> = self.homes.iter().filter_map(|home| home.settle().err()).collect();
        let are_homes_settled = errors.is_empty();
        if let Err(error) = self.write_receipts(code) {
            errors.push(error);
        }
        if !are_homes_settled {
            let kept = Error::new("what the host wrote is kept in this folder").in_file(self.worker.scratch.keep());
            errors.push(kept.help("move it to the host's own folder"));
        }
        Ok((code, errors))
    }

    fn write_receipts(&self, exit_code: u8) -> Result<()> {
        let open = |file: PathBuf| Past::open(file.ancestors().nth(2)?, file.clone());
        let past = self.worker.run.ledgers().into_iter().filter_map(open);
        let sessions: Vec<Timeline> = past.map(|past| Timeline::new(&past, true)).collect();
        let receipts = serde_json::json!({
            "version": RECEIPTS_VERSION,
            "ended_at": ledger::now(),
            "exit_code": exit_code,
            "sessions": sessions,
        });
        write::receipts(&self.artifacts, &receipts)
    }
}
