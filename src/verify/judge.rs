//! Hands the changed files to the checks that hooks use, and collects their findings.

use std::path::Path;

use super::contents::Contents;
use super::diff::{ChangedFile, Diff};
use super::report::Report;
use crate::base::Result;
use crate::effects::watch;
use crate::enforce::content::{Checker, Kind, Marked, Text, is_watched};
use crate::query::Site;
use crate::repo::{RepoPath, Version};
use crate::rules::{Mode, Rule, Status};
use crate::stack::Stack;

/// The rules whose guards and checks apply. `hosts` and `agents` do not narrow them: a diff has no author.
pub fn acting(stack: &Stack, with_proposed: bool) -> Vec<&Rule> {
    let would_act =
        |rule: &Rule| rule.status == Status::Proposed && matches!(rule.mode, Mode::Automatic | Mode::Command);
    let acts = |rule: &&Rule| rule.is_enforced() || with_proposed && would_act(rule);
    let can_refuse = |rule: &&Rule| rule.guard.is_some() || rule.checks.can_refuse();
    stack.rules.iter().filter(acts).filter(can_refuse).collect()
}

/// `stack` was read from the copy of the base in `tree`.
pub fn judge_diff(diff: &Diff, stack: &Stack, tree: &Path, mut rules: Vec<&Rule>) -> Result<Report> {
    let root = &stack.project.root;
    // A diff does not show which commands were run.
    rules.retain(|rule| rule.guard.is_some() || !rule.checks.forbid.is_empty());
    let checker = Checker::for_tree(stack, tree, rules.iter().copied());
    let judged: Vec<&ChangedFile> = diff.files.iter().filter(|file| checker.forbids_in(&file.path)).collect();
    let contents = Contents::of_diff(root, diff, &judged)?;
    let mut report = Report::new(&rules, judged.len());
    let mut marked: Vec<Marked> = Vec::new();
    for file in judged {
        let sides = contents.sides(file)?;
        if sides.has_turned_binary {
            report.add_turned_binary(&file.path, &rules);
        }
        let mut versions = checker.mark(&file.path, &sides.before, &sides.after);
        if let Some(other_parent) = &file.merged {
            checker.add_old(&mut versions, &contents.text(&file.path, other_parent)?);
        }
        marked.push(versions);
    }
    let read_new = |path: &RepoPath| match diff.file(path) {
        Some(ChangedFile { new, .. }) => contents.text(path, new).unwrap_or(Text::Unknown),
        None => Text::Unknown,
    };
    report.add_judgement(&checker.judge(marked, &read_new), &rules, &read_new);
    for file in &diff.files {
        let guards = rules.iter().filter(|rule| rule.guard.is_some() && rule.scope.governs(&file.path, false));
        guards.for_each(|guard| report.add_guarded(&file.path, guard));
    }
    Ok(report.finished())
}

/// Also counts the files under each rule's paths, since a wrong glob shows in no finding.
pub fn judge_all(site: &Site, stack: &Stack, rules: Vec<&Rule>) -> Report {
    let root = &site.project.root;
    let checker = Checker::new(stack, rules.iter().copied());
    let paths = watch::wanted_files(root, &site.user, &checker);
    let judged: Vec<&RepoPath> = paths.iter().filter(|path| checker.forbids_in(path)).collect();
    let contents = Contents::of_working_tree(root, &judged);
    let read = |path: &RepoPath| contents.text(path, &Version::OnDisk).unwrap_or(Text::Unknown);
    let nothing = Text::Known(String::new());
    let marked: Vec<Marked> = judged.iter().map(|path| checker.mark(path, &nothing, &read(path))).collect();

    let mut report = Report::new(&rules, marked.len());
    let mut judgement = checker.judge(marked, &read);
    // Only a diff can show that an exemption is new.
    judgement.breaches.retain(|breach| breach.kind == Kind::Forbidden);
    report.add_judgement(&judgement, &rules, &read);
    for (tally, rule) in report.rules.iter_mut().zip(&rules) {
        if is_watched(rule) {
            tally.covers = Some(paths.iter().filter(|path| rule.scope.governs(path, false)).count());
        }
    }
    report.finished()
}
