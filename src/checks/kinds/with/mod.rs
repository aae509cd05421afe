//! `with` names companions: when a file under a rule's paths changes, one of them must be added or changed too.
//!
//! It never refuses a write, since either file may come first. `gate` asks for the companion before the rule's
//! `commands`, and `turn` at the end of a turn. A companion counts wherever it is in the work.

mod gate;
mod patterns;
mod renames;
mod turn;

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use self::patterns::Patterns;
use self::renames::Versions;
use super::changes::{self, ChangeKind, Changes};
use super::exemptions::Exemptions;
use super::{Check, Subject, Watches};
use crate::checks::activity::Moment;
use crate::checks::baseline::Baseline;
use crate::checks::branches::Branches;
use crate::checks::content::{Content, Text};
use crate::checks::marks::{Lines, Mark};
use crate::checks::state::State;
use crate::checks::violation::{Force, Violation, ViolationKind};
use crate::checks::{weakening, words};
use crate::effects::Command;
use crate::effects::commands::{self, Wrappers};
use crate::effects::snapshot::MAX_FILE;
use crate::repo::{ForkPoint, RepoPath, Selection};
use crate::rules::{CheckKeys, Code, Fault, Help, Rule, Scope, glob, without_exceptions};

const KEY: &str = "with";
/// A model is told of no more files than this at once.
const MAX_FILES: usize = 50;

/// This says how each file of the work differs from the baseline.
type Work = BTreeMap<RepoPath, ChangeKind>;

struct With {
    written: Vec<String>,
    patterns: Patterns,
    changes: Option<Changes>,
    /// These are the rule's `commands`. Without any, a companion is due at the end of a turn.
    gates: Vec<String>,
    /// These narrow the gates.
    branches: Branches,
}

pub fn read(keys: &CheckKeys, faults: &mut Vec<Fault>) -> Option<Box<dyn Check>> {
    let written: Vec<String> = keys.list(KEY, faults).iter().flat_map(|item| glob::split_list(item)).collect();
    if written.is_empty() {
        return None;
    }
    let patterns = match Patterns::new(&written) {
        Ok(patterns) => patterns,
        Err((message, remedy)) => {
            faults.push(keys.broken(KEY, message, remedy));
            return None;
        }
    };
    let branches = if keys.commands.is_empty() { Branches::default() } else { Branches::of(keys)? };
    Some(Box::new(With { written, patterns, changes: Changes::of(keys).ok()?, gates: keys.commands.clone(), branches }))
}

impl Check for With {
    fn key(&self) -> &'static str {
        KEY
    }

    fn fields(&self) -> Vec<(&'static str, Value)> {
        let mut fields = vec![(KEY, json!(self.written))];
        fields.extend(self.changes.as_ref().map(Changes::field));
        fields.extend(self.branches.field());
        fields
    }

    fn summary(&self) -> String {
        format!("needs a change to {}", words::commands(&self.written, "or"))
    }

    fn instruction(&self, rule: &Rule) -> String {
        let verbs = self.changes.as_ref().map_or("change".to_owned(), |changes| changes.listed(ChangeKind::verb));
        let file = if rule.scope.is_everywhere() { "a file" } else { "one of these files" };
        let gates = words::commands(&self.gates, "or");
        let moment = if gates.is_empty() {
            "you finish".to_owned()
        } else {
            format!("you run {gates}{}", self.branches.phrase())
        };
        let listed = words::commands(&self.written, "or");
        let mut sentence =
            format!("When you {verbs} {file}, also add or change a file that matches {listed} before {moment}.");
        if listed.contains('$') {
            sentence += " `$dir` is the first file's folder, and `$stem` its name without the ending.";
        }
        sentence
    }

    fn weakenings(&self, _rule: &Rule, new: &[Box<dyn Check>]) -> Vec<String> {
        let Some(new) = super::find::<Self>(new) else { return vec![format!("no longer {}", self.summary())] };
        let added = words::missing(&new.written, &self.written).filter(|pattern| !pattern.starts_with('!'));
        let no_longer_excepted = words::missing(&self.written, &new.written).filter_map(|it| it.strip_prefix('!'));
        let accepted = added.map(String::as_str).chain(no_longer_excepted);
        let mut clauses: Vec<String> = accepted.map(|glob| format!("now accepts `{glob}` as a companion")).collect();
        clauses.extend(changes::weakenings(|kind| self.applies_to(kind), |kind| new.applies_to(kind)));
        if self.gates.is_empty() && !new.gates.is_empty() {
            clauses.push("no longer needs a companion before a turn ends".to_owned());
        }
        clauses.extend(weakening::of_commands(&self.gates, &new.gates));
        clauses.extend(self.branches.weakenings(&new.branches));
        clauses
    }

    fn watches(&self) -> Watches {
        Watches::Text
    }

    fn also_watches(&self, rule: &Rule) -> Option<Scope> {
        Some(self.reach(rule))
    }

    fn applies_to_diffs(&self) -> bool {
        true
    }

    fn asks_what_is_old(&self) -> bool {
        true
    }

    fn slow_faults(&self, rule: &Rule) -> Vec<Fault> {
        if !self.matches_all_of(&rule.scope) {
            return Vec::new();
        }
        let message = "every file under the rule's paths matches `with` itself, so none needs a companion";
        let help =
            Help::new("make the patterns narrower, as in `'$dir/$stem.test.ts'`").until_then("it checks nothing");
        vec![Fault::error(Code::CheckBroken, message, help).at_line(rule.front.line(KEY))]
    }

    fn marks(&self, rule: &Rule, lines: &Lines<'_>) -> Vec<Mark> {
        let mut marks = Exemptions::of(rule, KEY).marks(rule, lines);
        if renames::are_followed(self) {
            marks.push(renames::mark(rule, lines));
        }
        marks
    }

    fn names(&self, command: &Command) -> bool {
        commands::Patterns::new(&self.gates).find(command, Wrappers::Guessed).is_some()
    }

    fn evaluate(&self, subject: &Subject<'_>, state: &mut State<'_>) -> Vec<Violation> {
        let mut violations = Vec::new();
        if !subject.activity.changes.is_empty() {
            violations = Exemptions::of(subject.rule, KEY).violations(subject, state);
            // A file that cannot be read still counts as changed. It only cannot be exempt.
            violations.retain(|violation| violation.force != Force::Unchecked);
        }
        match subject.activity.moment {
            Moment::BeforeCall { .. } => violations.extend(gate::before(self, subject, state)),
            Moment::AfterCall => {
                turn::remember_changes(self, subject, state);
                violations.extend(gate::after(self, subject, state));
            }
            Moment::TurnEnd if self.gates.is_empty() => violations.extend(turn::evaluate(self, subject, state)),
            Moment::TurnEnd => {}
            Moment::Diff => violations.extend(self.in_diff(subject, state)),
        }
        violations
    }
}

impl With {
    /// Unless `changes` says so, a deleted file needs no companion of its own, such as a test.
    fn applies_to(&self, kind: ChangeKind) -> bool {
        match &self.changes {
            Some(changes) => changes.has(kind),
            None => kind != ChangeKind::Delete || !self.patterns.are_per_file(),
        }
    }

    /// Checks whether the patterns take in a whole scope, by trying a shallow and a deep example of each glob.
    fn matches_all_of(&self, scope: &Scope) -> bool {
        let companions = self.patterns.rooted_for(&scope.folder).for_any_file();
        let named = scope.globs.iter().flatten().filter(|glob| !glob.negated).flat_map(|glob| glob.patterns());
        let patterns: Vec<&str> = if scope.globs.is_some() { named.map(String::as_str).collect() } else { vec!["**"] };
        let examples = |pattern: &&str| [pattern.replace("**/", "").replace("**", "*"), pattern.replace("**", "*/*/*")];
        let is_companion =
            |example: String| companions.matches(&scope.folder.join(&example.replace('*', glob::ANY_NAME)));
        !patterns.is_empty() && patterns.iter().flat_map(examples).all(is_companion)
    }

    fn in_diff(&self, subject: &Subject<'_>, state: &State<'_>) -> Vec<Violation> {
        let Subject { rule, activity, .. } = *subject;
        let mut work = Work::new();
        let mut contents: BTreeMap<&RepoPath, &Content> = BTreeMap::new();
        for change in state.baseline.whole_work(activity).unwrap_or(&activity.changes) {
            if change.is_mode_only {
                continue;
            }
            let kind = ChangeKind::of(state.baseline.has(&change.path, activity), change.is_removal);
            work.extend(kind.map(|kind| (change.path.clone(), kind)));
            contents.insert(&change.path, if change.is_removal { &change.before } else { &change.after });
        }
        let changed = || activity.changes.iter().map(|change| &change.path);
        let mut due: BTreeSet<&RepoPath> = changed().collect();
        if matches!(state.baseline, Baseline::Work { .. }) {
            due.extend(self.left_behind(changed(), &work, rule));
        }
        let mut alone = self.without_companion(due.into_iter(), &work, rule);
        let versions = Versions {
            content: &|path| contents[path].clone(),
            old_companions: &|| state.baseline.listed_files().cloned().collect(),
        };
        renames::drop_old_debt(self, &mut alone, &work, rule, &versions);
        let exemptions = Exemptions::of(rule, KEY);
        alone.retain(|path| !exemptions.cover(contents[path]));
        alone.into_iter().map(|path| self.violation(path, work[path], subject, state)).collect()
    }

    /// Returns the files of the work whose companion is among the changed files, and has been taken back or deleted.
    fn left_behind<'c, 'w>(
        &self,
        changed: impl Iterator<Item = &'c RepoPath>,
        work: &'w Work,
        rule: &Rule,
    ) -> Vec<&'w RepoPath> {
        let patterns = self.patterns.rooted_for(&rule.scope.folder);
        let companions = patterns.for_any_file();
        let is_written = |path: &RepoPath| work.get(path).is_some_and(|kind| *kind != ChangeKind::Delete);
        let mut lost: Vec<&RepoPath> = changed.filter(|path| !is_written(path) && companions.matches(path)).collect();
        if lost.is_empty() {
            return Vec::new();
        }
        lost.sort();
        work.keys().filter(|path| rule.scope.wants(path) && patterns.for_file(path).match_any(&lost)).collect()
    }

    /// Returns those of the changed files that need a companion, and have none in the work.
    fn without_companion<'p>(
        &self,
        changed: impl Iterator<Item = &'p RepoPath>,
        work: &Work,
        rule: &Rule,
    ) -> Vec<&'p RepoPath> {
        let patterns = self.patterns.rooted_for(&rule.scope.folder);
        let companions = patterns.for_any_file();
        let all: Vec<&RepoPath> = work.keys().filter(|path| companions.matches(path)).collect();
        let written: Vec<&RepoPath> = all.iter().copied().filter(|path| work[*path] != ChangeKind::Delete).collect();
        let is_alone = |path: &&RepoPath| {
            let Some(&kind) = work.get(*path) else { return false };
            // A file may go together with its companion. Otherwise a deleted companion does not count.
            let present = if kind == ChangeKind::Delete { &all } else { &written };
            let needs_one = rule.scope.wants(path) && self.applies_to(kind) && !companions.matches(path);
            needs_one && !patterns.for_file(path).match_any(present)
        };
        changed.filter(is_alone).collect()
    }

    /// Returns a hook's violations for the changed files that lack a companion. `work` differs from `fork`.
    fn in_hook(
        &self,
        changed: &[RepoPath],
        (work, fork): (&Work, Option<&ForkPoint>),
        subject: &Subject<'_>,
        state: &State<'_>,
    ) -> Vec<Violation> {
        let Subject { rule, activity, engine } = *subject;
        let content = |path: &RepoPath| {
            if work[path] == ChangeKind::Delete {
                let bytes = fork.and_then(|fork| fork.read(fork.id_of(path)?, MAX_FILE));
                return engine.scan(path, bytes.map_or(Text::Unknown, Text::of));
            }
            match activity.changes.iter().find(|change| change.path == *path) {
                Some(change) if change.text_after.is_some() => change.after.clone(),
                _ if path.under(engine.root).symlink_metadata().is_err() => Content::NotRead,
                _ => engine.scan(path, Text::on_disk(engine.root, path)),
            }
        };
        let old_companions = || {
            let files = fork.and_then(|fork| fork.files(&self.reach(rule)));
            files.unwrap_or_default().into_keys().collect()
        };
        let mut alone = self.without_companion(changed.iter(), work, rule);
        // A rebase that has stopped has yet to bring the branch's later commits.
        if !alone.is_empty()
            && let Some(to_come) = ForkPoint::files_being_rebased(engine.root, &self.reach(rule))
        {
            let to_come: Vec<&RepoPath> = to_come.iter().collect();
            let patterns = self.patterns.rooted_for(&rule.scope.folder);
            alone.retain(|path| !patterns.for_file(path).match_any(&to_come));
        }
        renames::drop_old_debt(
            self,
            &mut alone,
            work,
            rule,
            &Versions { content: &content, old_companions: &old_companions },
        );
        let exemptions = Exemptions::of(rule, KEY);
        let unexempt = alone.into_iter().filter(|path| !exemptions.cover(&content(path)));
        unexempt.take(MAX_FILES).map(|path| self.violation(path, work[path], subject, state)).collect()
    }

    /// Returns the files among which the companions are.
    fn reach(&self, rule: &Rule) -> Scope {
        self.patterns.rooted_for(&rule.scope.folder).reach_from(&rule.scope)
    }

    fn violation(&self, path: &RepoPath, kind: ChangeKind, subject: &Subject<'_>, state: &State<'_>) -> Violation {
        let id = subject.id();
        let mut listed = words::codes(&self.patterns.shown_for(path), "or");
        if without_exceptions(&self.written).iter().any(|pattern| pattern.contains('*')) {
            listed = format!("a file that matches {listed}");
        }
        let (done, need) = (kind.participle(), format!("needs {listed} to be added or changed with it"));
        let (cause, advice) = if subject.activity.moment == Moment::Diff {
            (format!("this file was {done}, and `{id}` {need}"), "")
        } else {
            let advice = "Nothing was run. Make that change first, as the rule says, and then run the command again. \
                If the file needs no such change, ask the user.";
            (format!("{} was {done}, and the rule {id} {need}", state.show(path)), advice)
        };
        Violation {
            path: Some(path.clone()),
            advice: advice.to_owned(),
            code: Some(Code::CompanionMissing),
            ..Violation::new(ViolationKind::With, Force::Fix, cause)
        }
    }
}
