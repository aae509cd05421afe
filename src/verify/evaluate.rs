//! Turns git's diff into an activity, and runs it through the same checks that hooks use.

use std::path::Path;

use super::contents::{self, Contents};
use super::diff::{ChangedFile, Diff};
use super::report::Report;
use crate::base::Result;
use crate::checks::{self, Activity, Change, Content, Engine, Memory, Moment, State, Text, ViolationKind, Watches};
use crate::effects::snapshot::{self, Wanted};
use crate::query::Site;
use crate::repo::{RepoPath, Version};
use crate::rules::{Code, Fault, Mode, Rule, Status};
use crate::stack::Stack;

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
    let contents = Contents::of_diff(engine.root, diff, &read)?;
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
        if !engine.reads(&file.path) {
            changes.push(Change::unread(file.path.clone()));
            continue;
        }
        if let Some(change) = scanned(file)? {
            changes.push(change);
            continue;
        }
        let sides = contents.sides(file)?;
        if sides.has_turned_binary {
            report.add_turned_binary(&file.path, engine);
        }
        let mut before = engine.scan(&file.path, sides.before);
        if let Some(other_parent) = &file.merged {
            before = before.with_lines_of(engine.scan(&file.path, contents.text(&file.path, other_parent)?));
        }
        changes.push(Change::new(file.path.clone(), before, engine.scan(&file.path, sides.after)));
    }
    for path in contents::newly_declared_binary(engine.root, diff, |path| engine.reads(path))? {
        report.add_turned_binary(&path, engine);
    }
    evaluate(engine, changes).into_iter().for_each(|finding| report.add_finding(finding));
    Ok(())
}

/// Checks every file as if it were new. It also counts the files under each rule's paths, because a wrong glob produces
/// no finding.
pub fn check_all(site: &Site, stack: &Stack, rules: Vec<&Rule>) -> Report {
    let engine = Engine::new(stack, rules.iter().copied());
    let Wanted { files: paths, unreadable } = snapshot::wanted_files(engine.root, &site.user, &engine);
    let read: Vec<&RepoPath> = paths.iter().filter(|path| engine.reads(path)).collect();
    let contents = Contents::of_working_tree(engine.root, &read);
    let change = |path: &&RepoPath| {
        let text = contents.text(path, &Version::OnDisk).unwrap_or(Text::Unknown);
        Change::new((*path).clone(), Content::EMPTY, engine.scan(path, text))
    };
    let changes = read.iter().map(change).collect();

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
    let findings = evaluate(&engine, changes).into_iter();
    findings
        .filter(|finding| finding.violation.kind != Some(ViolationKind::Exemption))
        .for_each(|it| report.add_finding(it));
    report.finished()
}

fn evaluate<'a>(engine: &Engine<'a>, changes: Vec<Change>) -> Vec<checks::Finding<'a>> {
    let mut memory = Memory::default();
    engine.evaluate(&Activity::new(Moment::Diff, changes), &mut State::without_session(engine.root, &mut memory))
}
