//! The first step of a hook call finds what the event touches in each checkout, and which rules are in force there.

use std::collections::BTreeSet;

use super::memory::Memory;
use super::request::HookRequest;
use super::run::Run;
use super::tracker::{EndedCall, FilesNow, Tracker};
use super::{open_shells, others, touches};
use crate::checks::Engine;
use crate::delivery::{Checkout, Entry, EventKind, MAIN, Native, Relation, Switch, cause_to_open, typed};
use crate::effects::{Effects, Touch};
use crate::ledger::calls::CallNote;
use crate::ledger::switches::Switches;
use crate::repo::{Project, RepoPath};
use crate::rules::{Layer, Rule, Status};
use crate::stack::index::Focus;
use crate::stack::managed::Machine;
use crate::stack::{Request, Stack};

/// Rules are loaded for at most this many of the files that a call was seen to change.
const MAX_OBSERVED: usize = 2000;

/// This holds what was observed in one checkout.
pub struct Observed {
    pub relation: Relation,
    pub effects: Effects,
    pub stack: Stack,
    pub switches: Switches,
    /// The event shows that these calls have run in this checkout.
    pub ended: Vec<EndedCall>,
    /// These calls of the session have not ended yet.
    pub running: Vec<CallNote>,
    pub files_now: FilesNow,
}

impl Observed {
    pub fn is_on(&self, switch: Switch) -> bool {
        let off = self.switches.parts();
        !off.contains(&switch) && !off.contains(&Switch::All)
    }

    /// Checks whether a part of inforce acts here at all. No switch turns it off for a forced rule.
    pub fn is_on_for_some_rule(&self, switch: Switch) -> bool {
        self.is_on(switch) || self.stack.has_forced_rules()
    }

    pub fn checkout(&self) -> Checkout<'_> {
        let Effects { touches, commands, .. } = &self.effects;
        Checkout { stack: &self.stack, relation: self.relation, touches, commands }
    }
}

pub struct Observer<'a> {
    pub request: &'a HookRequest<'a>,
    pub memory: &'a Memory,
    pub home: &'a Project,
    pub native: &'a dyn Native,
    pub run: Option<&'a Run>,
    /// The user has typed these rules, including any in this event.
    pub typed: &'a [String],
}

impl Observer<'_> {
    /// Returns each checkout, the session's own first.
    pub fn observe(&self) -> Vec<Observed> {
        let effects = touches::of(self.request, self.home);
        let switches = self.switches(self.home);
        let mut others = Vec::new();
        if !is_idle(&switches) {
            let projects = others::find(self.request, self.memory, self.home, &effects);
            others.extend(projects.iter().filter_map(|(project, relation)| self.other(project, *relation, &switches)));
        }

        // A rule that is the same in a worktree and in the session's checkout counts as one rule, so the worktree's
        // paths are looked up in both.
        let worktrees = others.iter().filter(|other| other.relation == Relation::Worktree);
        let shared: Vec<RepoPath> =
            worktrees.flat_map(|other| &other.effects.touches).map(|touch| touch.path.clone()).collect();
        let mut home = self.in_checkout(self.home, Relation::Home, effects, switches, shared);
        if !self.memory.context.is_open
            && let Some(failure) = &home.stack.failure
        {
            self.request.log(failure);
        }
        self.add_the_sessions_rules(&mut home);
        std::iter::once(home).chain(others).collect()
    }

    /// Observes another checkout. If the user has switched inforce off there or at home, only its forced rules count.
    fn other(&self, project: &Project, relation: Relation, at_home: &Switches) -> Option<Observed> {
        let mut switches = self.switches(project);
        if at_home.parts().contains(&Switch::All) {
            switches.off.insert(Switch::All.name().to_owned());
        }
        if is_idle(&switches) {
            return None;
        }
        let mut effects = touches::of(self.request, project);
        // Another repository's text is not the user's own, so a read alone delivers none of it.
        if relation == Relation::Foreign {
            effects.touches.retain(|touch| touch.writes);
        }
        // A checkout's rules apply only to its own files and to the commands that run in it.
        for command in &mut effects.commands {
            if !others::folders_of(command).any(|folder| folder.starts_with(&project.root)) {
                *command = command.without_words();
            }
        }
        let mut observed = self.in_checkout(project, relation, effects, switches, Vec::new());
        if !observed.is_on(Switch::All) {
            if !observed.stack.has_forced_rules() {
                return None;
            }
            for rule in observed.stack.rules.iter_mut().filter(|rule| rule.is_active() && !rule.is_forced()) {
                rule.status = Status::Off;
            }
        }
        Some(observed)
    }

    /// Observes one checkout. The rules for `paths` are read in addition to those for the event's own paths.
    fn in_checkout(
        &self,
        project: &Project,
        relation: Relation,
        effects: Effects,
        switches: Switches,
        paths: Vec<RepoPath>,
    ) -> Observed {
        let user = self.request.user;
        let event = &self.request.event;
        let tracker = self.tracker(project, &switches);
        let mut running = tracker.as_ref().map(|tracker| tracker.running(&effects)).unwrap_or_default();
        let mut wanted = self.rules_wanted(project, relation, &effects, &switches);
        add_paths(&mut wanted, paths.into_iter().map(|path| (path, false)));
        let may_take_a_snapshot =
            effects.may_write || event.kind == EventKind::TurnEnd || !event.finished_tasks.is_empty();
        if let Some(tracker) = &tracker
            && (may_take_a_snapshot || !running.is_empty())
            && !switches.parts().contains(&Switch::Checks)
        {
            wanted.folders.extend(tracker.nested_folders());
        }
        // A rule that a call has removed must not look like one that we did not read.
        wanted.folders.extend(running.iter().flat_map(|note| &note.before.rules).map(|rule| rule.folder.clone()));

        let mut observed = Observed {
            relation,
            effects,
            stack: Stack::load(project, user, &wanted),
            switches,
            ended: Vec::new(),
            running: Vec::new(),
            files_now: FilesNow::new(),
        };
        if let Some(tracker) = &tracker {
            let engine = self.engine(&observed);
            let mut ended = tracker.end_calls(&mut running, &engine, &observed.effects, &observed.files_now);
            ended.extend(open_shells::changes_between_calls(tracker, &mut running, &engine, &observed.files_now));
            observed.ended = ended;
            observed.running = running;
        }

        let changes = observed.ended.iter().flat_map(|ended| &ended.activity.changes).take(MAX_OBSERVED);
        let is_new = |path: &&RepoPath| !observed.effects.touches.iter().any(|touch| touch.path == **path);
        let unforeseen: Vec<RepoPath> = changes.map(|change| &change.path).filter(is_new).cloned().collect();
        if !unforeseen.is_empty() {
            add_paths(&mut wanted, unforeseen.iter().map(|path| (path.clone(), false)));
            observed.stack = Stack::load(project, user, &wanted);
            observed.effects.touches.extend(unforeseen.into_iter().map(Touch::observed));
        }
        observed
    }

    /// Returns `None` if inforce is switched off here, or no state can be stored.
    pub fn tracker<'s>(&'s self, project: &'s Project, switches: &Switches) -> Option<Tracker<'s>> {
        if is_idle(switches) {
            return None;
        }
        Tracker::new(self.request, self.memory, &project.root)
    }

    /// Returns the checks that are switched on, and are for this host and this agent.
    pub fn engine<'s>(&self, observed: &'s Observed) -> Engine<'s> {
        let is_subagent = self.memory.name != MAIN;
        let binds = |rule: &&Rule| {
            rule.has_checks()
                && rule.is_enforced()
                && rule.is_for_host(self.request.host.name())
                && rule.is_for_agent(is_subagent)
        };
        let engine = Engine::new(&observed.stack, observed.stack.rules.iter().filter(binds));
        engine.switched(|check| observed.is_on(if check.is_guard() { Switch::Guards } else { Switch::Checks }))
    }

    /// Builds the query for the stack. It asks for the rules of the event's paths and commands. It also asks for the
    /// rules that the context already has, to detect edits.
    fn rules_wanted(&self, project: &Project, relation: Relation, effects: &Effects, switches: &Switches) -> Request {
        let is_home = relation == Relation::Home;
        let is_its = |entry: &&Entry| entry.checkout.as_ref().map_or(is_home, |checkout| checkout.root == project.root);
        let known: Vec<&Entry> = self.memory.entries().filter(is_its).collect();
        let run = if is_home { self.run } else { None };
        let in_view = run.map_or(&[][..], |run| &run.in_view);

        let mut wanted = run.map(Run::request).unwrap_or_default();
        wanted.off = switches.rules();
        wanted.lifted = switches.lifted_rules();
        wanted.files.extend(known.iter().filter_map(|entry| entry.file.clone()));
        wanted.folders.extend(in_view.iter().map(RepoPath::parent));
        wanted.skills = is_home && cause_to_open(&self.memory.context, &self.request.event).is_some();
        if !wanted.skills && in_view.is_empty() {
            let known = known.iter().flat_map(|entry| entry.key.names()).map(str::to_owned).collect();
            wanted.focus = Some(Focus { paths: Vec::new(), known });
        }

        add_paths(&mut wanted, effects.touches.iter().map(|touch| (touch.path.clone(), touch.is_folder)));
        let folders =
            effects.commands.iter().filter_map(|command| RepoPath::within(&project.root, command.folder.as_ref()?));
        wanted.folders.extend(folders);
        let open = self.memory.session.checks.paths().filter(|(root, _)| *root == project.root);
        wanted.folders.extend(open.map(|(_, path)| path.parent()));
        wanted
    }

    /// Adds the rules that come from no file of the stack: the user's rules for this host, a review's inputs, and typed
    /// rules.
    fn add_the_sessions_rules(&self, home: &mut Observed) {
        let off = home.switches.rules();
        add_users_rules(&mut home.stack.rules, self.native, &off);
        let rules = &mut home.stack.rules;
        rules.extend(self.run.map(Run::briefs).unwrap_or_default());
        rules.extend(typed::as_rules(self.typed).into_iter().filter(|rule| !off.contains(&rule.id)));
    }

    fn switches(&self, project: &Project) -> Switches {
        Switches::load(project, self.request.user).unwrap_or_else(|error| {
            self.request.log(&error);
            Switches::default()
        })
    }
}

/// Checks whether inforce is switched off, on a machine where no managed library can keep it on.
fn is_idle(switches: &Switches) -> bool {
    switches.parts().contains(&Switch::All) && !Machine::this().has_settings()
}

/// Adds the path rules that the user keeps for this host alone. `off` are the ids of rules that are switched off.
pub fn add_users_rules(rules: &mut Vec<Rule>, native: &dyn Native, off: &BTreeSet<String>) {
    let mut users = native.user_rules();
    users.retain(|rule| !off.contains(&rule.id) && !rules.iter().any(|read| read.origin.file == rule.origin.file));
    let after_their_layer = rules.partition_point(|rule| rule.origin.layer <= Layer::Operator);
    rules.splice(after_their_layer..after_their_layer, users);
}

/// Adds paths whose rules are to be read. The flag says whether a path is a folder.
fn add_paths(wanted: &mut Request, paths: impl Iterator<Item = (RepoPath, bool)>) {
    for (path, is_folder) in paths {
        wanted.folders.insert(if is_folder { path.clone() } else { path.parent() });
        if let Some(focus) = &mut wanted.focus {
            focus.paths.push((path, is_folder));
        }
    }
}
