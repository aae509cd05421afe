//! Turns git's diff into an activity, and runs it through the same checks that hooks use.

use std::collections::BTreeSet;
use std::path::Path;

use super::contents::{self, Contents};
use super::diff::{ChangedFile, Diff};
use super::report::Report;
use crate::base::Result;
use crate::checks::{self, Activity, Baseline, Change, Engine, Memory, Moment, State, Text, ViolationKind, Watches};
use crate::effects::snapshot::{self, Wanted, parallel};
use crate::query::Site;
use crate::repo::{ForkPoint, ObjectId, RepoPath, Selection, Version};
use crate::rules::{Code, Fault, Mode, Rule, Status};
use crate::stack::Stack;

/// Files are read in batches, and each batch is scanned on all cores. Its size bounds the memory that the texts take.
const FILES_IN_A_BATCH: usize = 256;
const FILES_WORTH_A_THREAD: usize = 32;

/// Returns the rules whose checks apply. `hosts` and `agents` do not narrow them, since a diff has no author.
pub fn acting(stack: &Stack, with_proposed: bool) -> Vec<&Rule> {
    let would_act =
        |rule: &Rule| rule.status == Status::Proposed && matches!(rule.mode, Mode::Automatic | Mode::Command);
    let acts = |rule: &&Rule| rule.is_enforced() || with_proposed && would_act(rule);
    stack.rules.iter().filter(acts).filter(|rule| rule.has_checks()).collect()
}

/// Evaluates the rules' checks on a diff. `stack` was read from the copy of the base in `tree`.
pub fn check_diff(diff: &Diff, stack: &Stack, tree: &Path, mut rules: Vec<&Rule>) -> Result<Report> {
    rules.retain(|rule| checks::of(rule).iter().any(|check| check.applies_to_diffs()));
    let engine = Engine::for_tree(stack, tree, rules.iter().copied()).only(|check| check.applies_to_diffs());
    let read: Vec<&ChangedFile> = diff.files.iter().filter(|file| engine.reads(&file.path)).collect();
    let contents = Contents::of_diff(&engine, diff, &read)?;
    let mut report = Report::new(&rules, read.len());
    judge(diff, &engine, &contents, &mut |_| Ok(None), &mut report)?;
    Ok(report.finished())
}

/// Adds the findings of one diff to a report. `scanned` may supply a file's change, which spares reading the file.
pub(super) fn judge(
    diff: &Diff,
    engine: &Engine<'_>,
    contents: &Contents<'_>,
    scanned: &mut dyn FnMut(&ChangedFile) -> Result<Option<Change>>,
    report: &mut Report,
) -> Result<()> {
    let mut changes = Vec::new();
    for file in &diff.files {
        if engine.reads(&file.path)
            && let Some(change) = scanned(file)?
        {
            changes.push(Change {
                is_removal: file.new == Version::Absent,
                is_mode_only: file.is_mode_only(),
                ..change
            });
            continue;
        }
        let (change, has_turned_binary) = change_of(file, engine, contents)?;
        if has_turned_binary {
            report.add_turned_binary(&file.path, engine);
        }
        changes.push(change);
    }
    for path in contents::newly_declared_binary(engine.root, diff, |path| engine.reads(path))? {
        report.add_turned_binary(&path, engine);
    }
    let findings = evaluate(engine, changes, baseline_of(diff, engine)?);
    findings.into_iter().for_each(|finding| report.add_finding(finding));
    Ok(())
}

/// Reads one file of a diff, if a check needs its text. Also returns whether it has turned from text to binary.
fn change_of(file: &ChangedFile, engine: &Engine<'_>, contents: &Contents<'_>) -> Result<(Change, bool)> {
    let unread = Change {
        is_removal: file.new == Version::Absent,
        is_mode_only: file.is_mode_only(),
        ..Change::unread(file.path.clone())
    };
    if !engine.reads(&file.path) {
        return Ok((unread, false));
    }
    let sides = contents.sides(file)?;
    // Git gives no id for a file on the disk, so there we compare the texts.
    let is_compared_with_the_disk = matches!((&file.old, &file.new), (Version::Blob(_), Version::OnDisk));
    let is_mode_only =
        unread.is_mode_only || is_compared_with_the_disk && !sides.is_opaque && sides.before == sides.after;
    let mut before = engine.scan(&file.path, sides.before);
    if let Some(other_parent) = &file.merged {
        before = before.with_lines_of(engine.scan(&file.path, contents.text(&file.path, other_parent)?));
    }
    let after = engine.scan(&file.path, sides.after);
    Ok((Change { before, after, is_opaque: sides.is_opaque, is_mode_only, ..unread }, sides.has_turned_binary))
}

/// Finds out which files are old. For uncommitted changes, that takes a second diff from the fork point.
fn baseline_of(diff: &Diff, engine: &Engine<'_>) -> Result<Baseline<'static>> {
    let is_asked = engine.checks().any(|(_, check)| check.asks_what_is_old());
    let whole_work = if is_asked { diff.whole_work(engine.root)? } else { None };
    let Some(files) = whole_work else { return Ok(Baseline::Files(old_files(&diff.files, diff, engine))) };
    let read: Vec<&ChangedFile> = files.iter().filter(|file| engine.reads(&file.path)).collect();
    let contents = Contents::of_diff(engine, diff, &read)?;
    let whole = files.iter().map(|file| Ok(change_of(file, engine, &contents)?.0)).collect::<Result<_>>()?;
    Ok(Baseline::Work { old: old_files(&files, diff, engine), whole })
}

/// Returns the old ones among the work's files. If a file may have been renamed, its check also has to know whether it
/// had a companion, so the unchanged companions are added.
fn old_files(work: &[ChangedFile], diff: &Diff, engine: &Engine<'_>) -> BTreeSet<RepoPath> {
    let mut old = BTreeSet::new();
    for (rule, check) in engine.checks() {
        let has =
            |is_absent: fn(&ChangedFile) -> bool| work.iter().any(|it| is_absent(it) && rule.scope.wants(&it.path));
        if let Some(companions) = check.also_watches(rule)
            && has(|file| file.old == Version::Absent)
            && has(|file| file.new == Version::Absent)
            && let Some(base) = diff.base.as_deref().and_then(ObjectId::parse)
        {
            let files = ForkPoint::at(engine.root, base).and_then(|base| base.files(&companions));
            old.extend(files.unwrap_or_default().into_keys());
        }
    }
    for file in work {
        if file.old == Version::Absent {
            old.remove(&file.path);
        } else {
            old.insert(file.path.clone());
        }
    }
    old
}

/// Checks every file as if it were new. It also counts the files under each rule's paths, because a wrong glob produces
/// no finding.
pub fn check_all(site: &Site, stack: &Stack, rules: Vec<&Rule>) -> Report {
    let engine = Engine::new(stack, rules.iter().copied());
    let Wanted { files: paths, unreadable } = snapshot::wanted_files(engine.root, &site.user, &engine);
    let read: Vec<&RepoPath> = paths.iter().filter(|path| engine.reads(path)).collect();
    let contents = Contents::of_working_tree(&engine, &read);

    let mut report = Report::new(&rules, read.len());
    for folder in unreadable {
        let help = "make it readable, or list it in `.gitignore`";
        let fault = Fault::error(Code::FileUnjudged, "this folder cannot be read, so it was not checked", help);
        report.faults.push(fault.in_file(folder.as_str()));
    }
    for (tally, rule) in report.rules.iter_mut().zip(&rules) {
        if checks::of(rule).iter().any(|check| check.watches() != Watches::Nothing) {
            tally.covers = Some(paths.iter().filter(|path| rule.scope.governs(path, false)).count());
        }
    }
    // Only a diff can show that a file has changed, or that an exemption is new.
    let engine = engine.only(|check| check.watches() == Watches::Text);
    let as_new = |path: &RepoPath| {
        let text = if engine.reads(path) { contents.text(path, &Version::OnDisk).ok() } else { None };
        ChangedText { path: path.clone(), before: None, after: Some(text.unwrap_or(Text::Unknown)) }
    };
    let findings = evaluate_texts(&engine, paths.iter().map(as_new)).into_iter();
    findings
        .filter(|finding| finding.violation.kind != Some(ViolationKind::Exemption))
        .for_each(|it| report.add_finding(it));
    report.finished()
}

/// This describes a changed file by its texts. A side is `None` if there is no such file.
pub struct ChangedText {
    pub path: RepoPath,
    pub before: Option<Text>,
    pub after: Option<Text>,
}

/// Evaluates a whole change as `verify --base` would, without git or the disk. A file with a `before` is old.
pub fn evaluate_texts<'a>(
    engine: &Engine<'a>,
    files: impl IntoIterator<Item = ChangedText>,
) -> Vec<checks::Finding<'a>> {
    let scanned = |(index, ChangedText { path, before, after }): (usize, ChangedText)| {
        let mut change = Change { is_removal: after.is_none(), ..Change::unread(path) };
        if engine.reads(&change.path) {
            let scan = |text: Option<Text>| engine.scan(&change.path, text.unwrap_or(Text::Known(String::new())));
            (change.before, change.after) = (scan(before), scan(after));
        }
        (index, change)
    };
    let mut old = BTreeSet::new();
    let mut changes = Vec::new();
    let mut files = files.into_iter().enumerate().peekable();
    while files.peek().is_some() {
        let batch: Vec<(usize, ChangedText)> = files.by_ref().take(FILES_IN_A_BATCH).collect();
        old.extend(batch.iter().filter(|(_, file)| file.before.is_some()).map(|(_, file)| file.path.clone()));
        changes.extend(parallel::map(batch, FILES_WORTH_A_THREAD, scanned));
    }
    changes.sort_unstable_by_key(|(index, _)| *index);
    let changes = changes.into_iter().map(|(_, change)| change).collect();
    evaluate(engine, changes, Baseline::Files(old))
}

fn evaluate<'a>(engine: &Engine<'a>, changes: Vec<Change>, baseline: Baseline<'static>) -> Vec<checks::Finding<'a>> {
    let mut memory = Memory::default();
    let mut state = State { baseline, ..State::without_session(engine.root, &mut memory) };
    engine.evaluate(&Activity::new(Moment::Diff, changes), &mut state)
}
