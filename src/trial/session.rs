//! Plays one example as a hook would see it: the files change, the agent makes its call, and the turn ends.

use std::cell::OnceCell;
use std::io;
use std::time::Duration;

use super::checkout::{Checkout, failure};
use super::example::{self, ANY_TEXT, Example, File};
use crate::checks::producers::{self, Observed};
use crate::checks::{
    self, Activity, Baseline, Change, Content, Ended, Engine, Exit, Memory, Moment, State, Text, Violation,
};
use crate::effects::snapshot::{GitState, Limits, Snapshots};
use crate::effects::{self, Call, Edit, Effects};
use crate::repo::RepoPath;

/// The snapshot before the files change is kept under this name.
const CALL: &str = "example";

struct Session<'a> {
    checkout: &'a Checkout,
    engine: &'a Engine<'a>,
    snapshots: Snapshots<'a>,
    memory: Memory,
    violations: Vec<Violation>,
}

/// Returns every violation that the example gives rise to, in the order in which an agent would meet them.
pub fn play(example: &mut Example, checkout: &Checkout, engine: &Engine<'_>) -> io::Result<Vec<Violation>> {
    let mut snapshots = Snapshots::new(&checkout.project.root, &checkout.user, checkout.state.join("snapshots"));
    // A busy machine must not change the result.
    snapshots.limits = Limits { time: Duration::MAX, ..Limits::default() };
    let mut session = Session { checkout, engine, snapshots, memory: Memory::default(), violations: Vec::new() };

    checkout.clear()?;
    checkout.switch_to(&example.branch)?;
    let announced = example.call.as_ref().map(|call| session.effects(call)).unwrap_or_default();
    add_files_taken_for_granted(example, &announced);
    let base = checkout.start_with(&example.files, &example.branch)?;
    if example.changed().next().is_some() {
        session.change_files(example, &announced)?;
    }
    if let Some(call) = &example.call {
        let tree = checkout.stage(&example.files)?;
        if runs_git("push", &announced) && !runs_git("commit", &announced) {
            checkout.commit(tree, Some(base), &example.branch)?;
        }
        session.call(call);
    }
    session.evaluate(&producers::turn_end(engine, &session.memory));
    if example.call.is_none() {
        session.verify(example);
    }
    Ok(session.violations)
}

/// Whoever writes `cat .env` or `rm db/001.sql` means a file that is there.
fn add_files_taken_for_granted(example: &mut Example, effects: &Effects) {
    let is_removed = |path: &RepoPath| effects.commands.iter().any(|it| it.only_removes && it.changes.contains(path));
    let is_written = |path: &RepoPath| effects.touches.iter().any(|touch| touch.writes && touch.path == *path);
    for path in effects.touches.iter().filter(|touch| !touch.is_folder).map(|touch| &touch.path) {
        // A command may read a folder too, so we go by the name.
        let is_a_file = path.name().contains('.') || matches!(example.call, Some(Call::Read(_)));
        let is_meant = is_removed(path) || is_a_file && !is_written(path);
        // A wildcard that has matched nothing is left as it was written.
        let path = RepoPath::ROOT.join(&path.as_str().replace('*', "example"));
        let is_free = !example.files.iter().any(|file| file.overlaps(&path));
        if is_meant && is_free && !path.is_root() && !example::is_gits(&path) {
            let text = Some(ANY_TEXT.to_owned());
            example.files.push(File { path, before: text.clone(), after: text });
        }
    }
}

fn runs_git(subcommand: &str, effects: &Effects) -> bool {
    effects.commands.iter().any(|command| command.git().is_some_and(|(name, _)| name == subcommand))
}

impl Session<'_> {
    fn effects(&self, call: &Call) -> Effects {
        let Checkout { project, user, .. } = self.checkout;
        effects::predict(call, &project.root, project, user).0
    }

    /// One file is changed by a tool, and several by a script. If the example's command is one that the rule lets write
    /// its files, that command changes them.
    fn change_files(&mut self, example: &Example, announced: &Effects) -> io::Result<()> {
        let is_generator = |command| self.engine.checks().any(|(_, check)| check.is_generator(command));
        let call = match (&example.call, &example.changed().collect::<Vec<_>>()[..]) {
            (Some(call), _) if announced.commands.iter().any(is_generator) => producers::call_of(call, announced),
            (_, [file]) => self.announce(&match &file.after {
                Some(text) => {
                    Call::Write { paths: vec![file.path.to_string()], edits: vec![Edit::Whole(text.clone())] }
                }
                None => Call::Delete(file.path.to_string()),
            }),
            _ => checks::Call::default(),
        };
        let git = GitState::read(self.engine.root);
        let before = self.snapshots.take(self.engine).map_err(failure)?;
        self.snapshots.keep(CALL, &before).map_err(failure)?;
        example.changed().try_for_each(|file| self.checkout.change(file))?;
        let (diff, _) = self.snapshots.diff_since(CALL, &git, self.engine).map_err(failure)?;
        let ended = Ended { exit: Exit::Succeeded, git, ..Ended::default() };
        let observed = Observed { call, ended, diff: Some(diff), others: Vec::new(), may_be_a_persons: false };
        self.evaluate(&producers::observed(self.engine, observed));
        Ok(())
    }

    /// Makes a call that succeeds and changes nothing.
    fn call(&mut self, call: &Call) {
        let call = self.announce(call);
        let ended = Ended { exit: Exit::Succeeded, git: GitState::read(self.engine.root), ..Ended::default() };
        let observed = Observed { call, ended, diff: None, others: Vec::new(), may_be_a_persons: false };
        self.evaluate(&producers::observed(self.engine, observed));
    }

    /// Evaluates the prediction for a call.
    fn announce(&mut self, call: &Call) -> checks::Call {
        let activity = producers::predicted(self.engine, call, &self.effects(call), true);
        self.evaluate(&activity);
        activity.call
    }

    /// Evaluates the change as CI would. A check that waits for a command finds it only there.
    fn verify(&mut self, example: &Example) {
        let change = |file: &File| {
            let content = |text: &Option<String>| {
                if !self.engine.reads(&file.path) {
                    return Content::NotRead;
                }
                self.engine.scan(&file.path, Text::of(text.clone().unwrap_or_default().into_bytes()))
            };
            let change = Change::new(file.path.clone(), content(&file.before), content(&file.after));
            Change { is_removal: file.after.is_none(), ..change }
        };
        let activity = Activity::new(Moment::Diff, example.changed().map(change).collect());
        let old_files = example.files.iter().filter(|file| file.before.is_some()).map(|file| file.path.clone());
        let mut memory = Memory::default();
        let mut state = State::without_session(self.engine.root, &mut memory);
        state.baseline = Baseline::Files(old_files.collect());
        let findings = self.engine.evaluate(&activity, &mut state);
        self.violations.extend(findings.into_iter().map(|finding| finding.violation));
    }

    fn evaluate(&mut self, activity: &Activity) {
        let snapshot = OnceCell::new();
        let files = || snapshot.get_or_init(|| self.snapshots.take(self.engine)).as_ref();
        let mut state = State::without_session(self.engine.root, &mut self.memory);
        state.folder = Some(self.checkout.state.clone());
        state.files = Some(&files);
        let findings = self.engine.evaluate(activity, &mut state);
        self.violations.extend(findings.into_iter().map(|finding| finding.violation));
    }
}
