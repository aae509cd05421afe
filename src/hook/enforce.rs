//! The second step of a hook call runs the event's activities through the checks of each checkout.

use std::path::PathBuf;

use super::observe::{Observed, Observer};
use super::tracker::EndedCall;
use crate::base::{Error, User, files};
use crate::checks::protection::{self, KeptRule};
use crate::checks::{
    self, Activity, Baseline, Engine, Finding, Force, Memory, Moment, Response, State, Violation, ViolationKind,
    producers,
};
use crate::delivery::{EventKind, MAIN, Relation, Switch};
use crate::effects::Reach;
use crate::hosts::protocol::Meaning;
use crate::hosts::{Place, installation, setup};
use crate::ledger::checkouts;
use crate::repo::Project;
use crate::rules::Rule;
use crate::stack::exclude::Exclusions;
use crate::stack::managed::Machine;
use crate::stack::{index, lock, settings};

/// Evaluates the part of an event that concerns one checkout.
pub struct Enforcer<'a, 'o> {
    pub observer: &'o Observer<'o>,
    pub observed: &'a Observed,
    pub engine: &'o Engine<'a>,
}

impl<'a> Enforcer<'a, '_> {
    pub fn findings(&self, memory: &mut Memory) -> Vec<Finding<'a>> {
        let Self { observer, observed, engine } = *self;
        let event = &observer.request.event;
        let tracker = observer.tracker(&observed.stack.project, &observed.switches);
        let take_snapshot = tracker.as_ref().map(|tracker| move || tracker.files(engine, &observed.files_now));
        let mut state = State {
            root: engine.root,
            home: &observer.home.root,
            context: &observer.memory.name,
            is_subagent: observer.memory.name != MAIN,
            memory,
            baseline: Baseline::of_checkout(engine.root),
            folder: tracker.as_ref().map(|tracker| tracker.folder.clone()),
            files: take_snapshot.as_ref().map(|take| take as _),
        };

        let mut findings = Vec::new();
        let mut evaluate = |activity: &Activity, own: Vec<Violation>, state: &mut State<'_>| {
            // With `checks` off, a guard acts only before a call, unless its rule is forced.
            let all_count = matches!(activity.moment, Moment::BeforeCall { .. }) || observed.is_on(Switch::Checks);
            let counts = |finding: &Finding<'_>| all_count || finding.rule.is_none_or(Rule::is_forced);
            findings.extend(engine.evaluate(activity, state).into_iter().filter(counts));
            findings.extend(own.into_iter().filter_map(|violation| engine.finding(None, violation, activity, state)));
        };
        for ended in &observed.ended {
            evaluate(
                &ended.activity,
                self.lifted_by(ended).into_iter().chain(ended.unchecked.clone()).collect(),
                &mut state,
            );
        }
        match &event.kind {
            EventKind::Before(call) if event.deny.is_some() => {
                let mut activity = producers::predicted(engine, call, &observed.effects, event.can_ask);
                let waiting = tracker.as_ref().map(|it| it.waiting(&observed.running)).unwrap_or_default();
                producers::add_waiting_calls(&mut activity, waiting);
                evaluate(&activity, Vec::from_iter(self.loosening()), &mut state);
            }
            EventKind::TurnEnd if observed.is_on_for_some_rule(Switch::Checks) => {
                evaluate(&producers::turn_end(engine, state.memory), Vec::new(), &mut state);
            }
            _ => {}
        }
        let idle = self.checks_that_cannot_act(state.memory);
        if !idle.is_empty() {
            evaluate(&Activity::new(Moment::AfterCall, Vec::new()), idle, &mut state);
        }
        if tracker.is_some() && observed.is_on_for_some_rule(Switch::Checks) {
            findings.retain(|finding| !self.will_be_observed(finding));
        }
        findings
    }

    /// Checks whether a predicted warning can be left to the snapshot after the call, which shows what really happened.
    fn will_be_observed(&self, finding: &Finding<'_>) -> bool {
        let is_predicted = matches!(finding.response, Response::Warn { found_at: Moment::BeforeCall { .. } });
        if !is_predicted || !finding.violation.kind.is_some_and(ViolationKind::shows_in_files) {
            return false;
        }
        // A snapshot leaves out the files that git ignores.
        let project = &self.observed.stack.project;
        let exclusions = Exclusions::new(&project.root, &project.start, self.observer.request.user, &[]);
        !finding.violation.path.as_ref().is_some_and(|path| exclusions.git_ignores(path, false))
    }

    /// Returns a violation if the call is predicted to change a check, a setting or a switch.
    fn loosening(&self) -> Option<Violation> {
        let Observed { effects, stack, .. } = self.observed;
        let changes_nothing = effects.changed.is_empty() && effects.own_commands.is_empty();
        if changes_nothing || !self.observed.is_on_for_some_rule(Switch::Guards) {
            return None;
        }
        let guards_are_on = self.observed.is_on(Switch::Guards);
        let acts = |rule: &&Rule| {
            let is_on = || self.observed.is_on(Switch::Checks) || checks::of(rule).iter().any(|check| check.is_guard());
            let is_protected = || rule.is_forced() || guards_are_on && is_on();
            rule.has_checks() && rule.is_enforced() && !rule.is_staged() && is_protected()
        };
        let protected: Vec<&Rule> = stack.rules.iter().filter(acts).collect();
        let user = self.observer.request.user;
        let mut own = Vec::new();
        if !effects.changed.is_empty() {
            if guards_are_on {
                own.extend(own_files(&stack.project, user));
            }
            if stack.has_forced_rules() {
                own.extend(files_behind_forced_rules(user));
            }
        }
        // An agent that runs as root could remove the administrator's entries too.
        if effects.changed.iter().any(|path| !path.starts_with(&stack.project.root)) {
            own.extend(installation::managed_files().iter().map(|file| files::resolve(file)));
        }
        protection::before_call(effects, &own, &protected, &stack.project.root)
    }

    /// Returns the ways in which a call that has run left the checks weaker than it found them.
    fn lifted_by(&self, ended: &EndedCall) -> Vec<Violation> {
        let Some(before) = &ended.before else { return Vec::new() };
        // Another branch may well have other rules and settings. But a script on the same line is still suspect.
        let commands = &ended.activity.call.commands;
        let has_a_script = commands.iter().any(|command| command.writes_without_git());
        if !has_a_script && commands.iter().any(|command| command.reach == Reach::GitBrings) {
            return Vec::new();
        }
        let weakened = before.rules.iter().filter_map(|rule| rule.weakened(&self.observed.stack, &before.git));
        let new_obstacles = self.obstacles().into_iter().filter(|obstacle| !before.obstacles.contains(obstacle));
        weakened.chain(new_obstacles.map(protection::lifted)).collect()
    }

    /// Returns a clause for each thing outside the rules that keeps checks from acting here.
    pub fn obstacles(&self) -> Vec<String> {
        let switched_off = self.observed.switches.names().into_iter().map(|name| format!("`{name}` is switched off"));
        let mut obstacles: Vec<String> = switched_off.collect();
        if self.observed.relation != Relation::Home {
            return obstacles;
        }
        let request = self.observer.request;
        let place = Place::new(&self.observed.stack.project, request.user);
        let clause = |error: Error| match error.file {
            Some(file) => format!("in {file}, {}", error.message),
            None => error.message,
        };
        obstacles.extend((request.host.installer.obstacles)(place).into_iter().map(|obstacle| clause(obstacle.error)));
        if !setup::has_project_entries(request.host, place) {
            obstacles
                .push(format!("inforce's hooks are gone from the project's settings for {}", request.host.about.title));
        }
        obstacles.extend(installation::managed_gaps(request.host));
        obstacles
    }

    /// Returns what the user has to be told once in a session: that a check is broken, or that nothing can be stored.
    fn checks_that_cannot_act(&self, memory: &mut Memory) -> Vec<Violation> {
        let Self { observer, observed, engine } = *self;
        let event = &observer.request.event;
        if observer.memory.name != MAIN || event.say.is_none() && event.deny.is_none() {
            return Vec::new();
        }
        let checks_are_on = observed.is_on_for_some_rule(Switch::Checks);
        if !observer.memory.remembers() {
            // We cannot record that the user was told, so we tell them only at the start.
            let has_a_start = observer.request.host.protocol.row(Meaning::Start).is_some();
            let is_start = if has_a_start {
                matches!(event.kind, EventKind::Start(_))
            } else {
                matches!(event.kind, EventKind::Prompt(_))
            };
            if !is_start || observer.memory.context.is_open || observed.stack.rules.is_empty() {
                return Vec::new();
            }
            let mut cause = "inforce cannot write to its state folder, so rules may repeat or arrive late".to_owned();
            if checks_are_on && engine.watches_files() {
                cause += ", `needs` is off and what scripts change is not checked";
            }
            return vec![Violation::remark(Force::Unchecked, cause)];
        }
        if !observed.is_on(Switch::Checks) {
            return Vec::new();
        }
        // Finding the faults compiles every expression, so that is done once for the same rules.
        let rules = KeptRule::all_of(&observed.stack);
        let has_faults = observed.stack.faults.iter().any(|fault| fault.is_error());
        if (rules.is_empty() && !has_faults) || !memory.is_news(&format!("{rules:?} {:?}", observed.stack.faults)) {
            return Vec::new();
        }
        checks::broken_checks(&observed.stack)
    }
}

/// Returns the files that an agent may not change without the user's approval, apart from the rule files that have
/// checks.
fn own_files(project: &Project, user: &User) -> Vec<PathBuf> {
    let mut own = vec![project.root.join(settings::PROJECT_FILE), project.root.join(lock::PROJECT_FILE)];
    if let Some(config) = user.config() {
        own.extend([config.join("config.toml"), config.join("lock.toml")]);
    }
    if let Some(state) = user.state() {
        own.extend([
            state.join("switches"),
            state.join("allowed"),
            checkouts::snapshots(&state),
            checkouts::all(&state),
        ]);
    }
    own.extend(index::folder(user));
    own.extend(user.cache().map(|cache| cache.join("libraries")));
    own.iter().map(|file| files::resolve(file)).collect()
}

/// Returns the files through which an agent could lift a forced rule. They are protected even if `guards` is off.
fn files_behind_forced_rules(user: &User) -> Vec<PathBuf> {
    let Machine { settings_folder, data_folder, .. } = Machine::this();
    let mut own = vec![settings_folder, data_folder];
    if let Some(state) = user.state() {
        own.extend([state.join("switches"), checkouts::snapshots(&state), checkouts::all(&state)]);
    }
    own.iter().map(|file| files::resolve(file)).collect()
}
