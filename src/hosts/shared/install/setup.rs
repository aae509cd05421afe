//! Adds our entries to a host's settings, or removes them. Install and uninstall share one description of the entries.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::edit::PathPart::Key;
use super::edit::{Plan, Purpose};
use super::entries::{self, Items, Seed};
use super::managed::{self, Tree};
use super::obstacle::{Hindrance, Obstacle};
use super::program::Program;
use crate::base::{Error, Result, files, user};
use crate::hosts::{Host, Place};

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    /// Your user settings: covers all of your projects, and changes no repository
    User,
    /// This repository's settings: commit them to share the hooks with your team
    Project,
    /// The administrator's settings: covers every user of this machine, and needs root
    Managed,
}

/// Describes when a host runs the entries in a project's settings.
pub struct ProjectHooks {
    /// The host also runs them when it starts in a folder below the root.
    pub run_below_root: bool,
    /// Checks whether the host trusts the place. Some hosts skip the entries otherwise.
    pub is_trusted: fn(Place<'_>) -> bool,
    /// Returns an error that explains why the host treats another folder as the root here, if it does.
    pub root_unseen: fn(Place<'_>) -> Option<Error>,
}

impl ProjectHooks {
    pub const ALWAYS: Self = Self { run_below_root: true, is_trusted: |_| true, root_unseen: |_| None };
}

pub struct Setup<'a> {
    pub host: &'static Host,
    pub place: Place<'a>,
    pub level: Level,
    /// The entries call this program. `None` removes our entries.
    pub program: Option<Program>,
    /// If this is true, the MCP server is registered too. Removing our entries always removes the server.
    pub mcp: bool,
    pub plan: Plan,
    /// These notes are shown to the user.
    pub notes: Vec<String>,
    /// The existing entries call this program.
    pub installed: Option<Program>,
}

/// Returns `base` with the members of `over` merged into it recursively.
pub fn merged(base: Value, over: &Value) -> Value {
    match (base, over) {
        (Value::Object(mut members), Value::Object(others)) => {
            for (key, value) in others {
                let slot = members.entry(key).or_insert(Value::Null);
                *slot = merged(slot.take(), value);
            }
            Value::Object(members)
        }
        (base, Value::Null) => base,
        _ => over.clone(),
    }
}

impl<'a> Setup<'a> {
    pub fn plan(
        host: &'static Host,
        place: Place<'a>,
        level: Level,
        program: Option<Program>,
        mcp: bool,
    ) -> Result<Self> {
        let mut plan = Plan::new(place.user, &place.project.root);
        if let Some(home) = host.home(place.user) {
            plan.reach_into(home);
        }
        plan.reach_into(place.project.main_checkout());
        let mut setup = Self { host, place, level, program, mcp, plan, notes: Vec::new(), installed: None };
        if level == Level::Managed {
            // This plan only tells what is installed. A `Rollout` makes the changes, for all hosts at once.
            setup.installed = managed::plan_host(&mut setup.plan, host, &Tree::THIS_MACHINE, setup.program.as_ref())?;
        } else {
            (host.installer.register)(&mut setup)?;
        }
        setup.plan.changes.retain(|change| change.before != change.after);
        Ok(setup)
    }

    /// Returns the plan that removes a host's entries, if it has any at this level.
    fn removal(host: &'static Host, place: Place<'a>, level: Level) -> Option<Self> {
        Self::plan(host, place, level, None, false).ok().filter(|removal| removal.installed.is_some())
    }

    /// Keeps the MCP server in a file that one of the `staying` hosts also reads, as long as that host has our hooks.
    pub fn spare_shared(&mut self, staying: &[&'static Host]) {
        let removes_server =
            self.program.is_none() && self.plan.changes.iter().any(|change| change.purpose == Purpose::Mcp);
        if !removes_server {
            return;
        }
        let others = staying.iter().filter_map(|host| Self::removal(host, self.place, self.level));
        let in_use: Vec<PathBuf> = others.flat_map(|other| other.plan.changes).map(|change| change.file).collect();
        self.plan.changes.retain(|change| change.purpose != Purpose::Mcp || !in_use.contains(&change.file));
    }

    pub fn apply(self) -> Result<()> {
        self.plan.apply(self.program.is_none())
    }

    /// Adds a note for the user about an install. An uninstall ignores it.
    pub fn note(&mut self, note: &str) {
        if self.program.is_some() {
            self.notes.push(note.to_owned());
        }
    }

    pub fn home(&self) -> Result<PathBuf> {
        user::needed(self.host.home(self.place.user))
    }

    /// Returns the file for this level: `in_home` in the host's own folder, or `in_project` in the project.
    pub fn file(&self, in_home: &str, in_project: &str) -> Result<PathBuf> {
        if self.level == Level::Project {
            return inside(&self.place.project.root, in_project);
        }
        Ok(self.home()?.join(in_home))
    }

    /// Updates our entries in the lists under `hooks`. `comments` says whether the host accepts comments in the file.
    pub fn hook_lists(
        &mut self,
        file: &Path,
        comments: bool,
        seed: Option<Seed>,
        items: impl Fn(&Program) -> Items,
    ) -> Result<()> {
        let mut wanted = self.program.as_ref().map(items).unwrap_or_default();
        self.plan.json(file, Purpose::Hooks, comments, |json, found| {
            if self.program == Some(Program::on_path()) {
                entries::keep_for_any_shell(json, self.host.name(), &mut wanted);
            }
            self.installed = entries::set_all(json, found, self.host.name(), &wanted, seed)?;
            Ok(())
        })
    }

    /// Writes or removes a file that belongs entirely to inforce. `program_of` parses an existing file, which tells
    /// ours from someone else's.
    pub fn own_file(
        &mut self,
        file: &Path,
        text: impl Fn(&Program) -> String,
        program_of: impl Fn(&str) -> Option<Program>,
    ) -> Result<()> {
        self.installed = self.plan.own_file(file, self.program.as_ref().map(text), program_of)?;
        Ok(())
    }

    /// Registers or removes the MCP server, in the format that most hosts share.
    pub fn mcp_server(&mut self, file: &Path, comments: bool) -> Result<()> {
        self.mcp_member(file, comments, "mcpServers", |program| json!({ "command": program.0, "args": ["mcp"] }))
    }

    /// Registers or removes the MCP server as the member `inforce` of `table`. An update keeps whatever the user has
    /// added to that member.
    pub fn mcp_member(
        &mut self,
        file: &Path,
        comments: bool,
        table: &str,
        server: impl Fn(&Program) -> Value,
    ) -> Result<()> {
        if !self.concerns_mcp(file) {
            return Ok(());
        }
        let wanted = self.program.as_ref().map(server);
        let path = [Key(table), Key("inforce")];
        self.plan.json(file, Purpose::Mcp, comments, |json, found| match (json.get(&path).cloned(), wanted) {
            (Some(old), Some(new)) => json.replace(&path, &merged(old, &new)),
            (None, Some(new)) if self.mcp => {
                found.note(json, &[Key(table)]);
                json.push(&[Key(table)], Some("inforce"), new)
            }
            (Some(_), None) => {
                json.remove(&path)?;
                found.tidy(json, &[Key(table)])
            }
            (None, _) => Ok(()),
        })
    }

    /// Checks whether a file of MCP servers may need a change.
    pub fn concerns_mcp(&self, file: &Path) -> bool {
        let mentions = |word: &str| self.plan.read(file).ok().flatten().is_some_and(|text| text.contains(word));
        let Some(program) = &self.program else { return mentions("inforce") };
        // If the binary has moved, a server that we registered is updated even without `--mcp`.
        let has_moved = |old: &Program| old != program && mentions(&json!(old.0).to_string());
        self.mcp || self.installed.as_ref().is_some_and(has_moved)
    }
}

/// Returns the path of a project file, after checking that it stays inside the project. In a cloned repository it could
/// be a link to any of the user's files.
pub fn inside(root: &Path, name: &str) -> Result<PathBuf> {
    let file = root.join(name);
    if !files::resolve(&file).starts_with(root) {
        let error = Error::new("a link leads out of the project");
        return Err(error.in_file(&file).help("replace the link, or use `--scope user`"));
    }
    Ok(file)
}

/// Returns whether the project's own settings register our hooks with a host.
pub fn has_project_entries(host: &'static Host, place: Place<'_>) -> bool {
    host.installer.project_hooks.is_some() && Setup::removal(host, place, Level::Project).is_some()
}

/// Returns whether the user's own settings register our hooks with a host.
pub fn has_user_entries(host: &'static Host, place: Place<'_>) -> bool {
    Setup::removal(host, place, Level::User).is_some()
}

/// Returns why a host would skip the project's entries here, unless it also has entries at another level.
pub fn project_obstacle(host: &'static Host, place: Place<'_>) -> Option<Obstacle> {
    let hooks = host.installer.project_hooks.as_ref()?;
    if !has_project_entries(host, place) || has_user_entries(host, place) || host.has_managed_hooks() {
        return None;
    }
    let title = host.about.title;
    let or_install = format!("or run `inforce install {}`", host.name());
    if !(hooks.is_trusted)(place) {
        let error = Error::new(format!("{title} does not trust this folder, so the project's hooks do not run"));
        let help = format!("start it here and trust the folder, {or_install}");
        return Some(Obstacle { cause: Hindrance::UntrustedFolder, error: error.help(help) });
    }
    if !hooks.run_below_root && !place.project.start.is_root() {
        let error = Error::new(format!("started in this folder, {title} does not run the hooks of the project's root"));
        let help = format!("start it at the root, {or_install}");
        return Some(Obstacle { cause: Hindrance::StartFolder, error: error.help(help) });
    }
    (hooks.root_unseen)(place).map(|error| Obstacle { cause: Hindrance::StartFolder, error })
}
