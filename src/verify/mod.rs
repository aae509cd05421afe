//! Implements `inforce verify`, which applies the rules' checks to a diff, whoever wrote it.
//!
//! The rules come from the base, so a change cannot weaken the rules that it is checked against. The checks are the
//! same ones that hooks run. Unlike a hook, `verify` fails closed: it fails if a check should apply but cannot.

mod chosen;
mod commits;
mod contents;
mod diff;
mod evaluate;
mod excerpt;
mod faults;
pub mod given;
mod loading;
pub mod replay;
mod report;
mod rule_files;
mod tree;
mod weakened;

use std::path::Path;

pub use self::diff::{Compared, Diff};
pub use self::evaluate::{acting, check_all, check_diff};
use self::loading::Loader;
pub use self::report::{Finding, Report, Tally};
use self::rule_files::RuleFiles;
use self::tree::Tree;
use crate::base::Result;
use crate::query::Site;
use crate::repo::Listing;
use crate::repo::git::Git;
use crate::rules::{Code, Fault, Rule};
use crate::stack::Stack;
use crate::stack::library::Library;
use crate::stack::settings::{self, Settings};

#[derive(Clone, Copy)]
pub struct Options<'a> {
    /// If any ids are given, only those rules apply.
    pub rules: &'a [String],
    /// These libraries apply although the repository does not name them.
    pub given: &'a [Library],
    pub with_proposed: bool,
    /// If this is set, the user's own rules, libraries and settings also apply.
    pub with_personal: bool,
    pub is_ci: bool,
}

impl Options<'_> {
    fn choose<'a>(&self, stack: &'a Stack, base: Option<&str>) -> Result<Vec<&'a Rule>> {
        if self.rules.is_empty() {
            Ok(acting(stack, self.with_proposed))
        } else {
            chosen::rules(stack, self.rules, base)
        }
    }

    fn finish(&self, mut report: Report, rules: &[&Rule]) -> Report {
        if !self.rules.is_empty() {
            chosen::narrow(&mut report, rules);
        }
        report.finished()
    }
}

/// Checks a diff against the rules of its base.
pub fn changes(site: &Site, compared: &Compared, options: Options<'_>) -> Result<Report> {
    let root = &site.project.root;
    let diff = Diff::find(root, compared)?;
    let fetches = matches!(compared, Compared::Commits { .. });
    let loader = Loader { site, given: options.given, with_personal: options.with_personal, fetches };
    // A named rule may be in a folder that the change does not touch.
    let read = |tree| {
        if options.rules.is_empty() {
            RuleFiles::with_checks_for(tree, &diff)
        } else {
            RuleFiles::with_all_checks(tree)
        }
    };
    let mut files = read(Tree::new(root, &diff.base_files))?;
    let mut base = loader.load(&files)?;
    // If the base's settings are broken, the change's own settings apply. Otherwise no change could fix them.
    let mut broken_settings = None;
    if let Some(new_settings) = diff.files.iter().find(|file| file.path.as_str() == settings::PROJECT_FILE)
        && let Some(error) = base.stack.failure.take()
    {
        broken_settings = Some(Fault::from_error(Code::SettingsBroken, error.in_file(settings::PROJECT_FILE)));
        files = read(Tree::with_file(root, &diff, new_settings))?;
        base = loader.load(&files)?;
    }
    let stack = base.stack.checked()?;

    let base_name = if let Compared::Commits { base, .. } = compared { base } else { "HEAD" };
    let rules = options.choose(&stack, Some(base_name))?;
    let mut report = check_diff(&diff, &stack, &base.tree, rules.clone())?;
    report.changed = diff.files.len();
    // After a fetch, a library is behind only if it has no pin at all.
    report.faults = faults::of_stack(&stack, options.with_proposed, fetches || !options.is_ci);
    if diff.files.iter().chain(&diff.merged_in).any(|file| files.depend_on(&file.path)) {
        check_change_of_rules(&mut report, &diff, &loader, options)?;
    }
    report.fixed.extend(broken_settings);
    if let Compared::Commits { base, head } = compared {
        commits::check(&mut report, site, (base, head), &stack, &rules)?;
        let remedy = format!("if you trust it, run `inforce allow --base {base}`");
        let unallowed = report.faults.iter_mut().filter(|fault| fault.code == Code::NotAllowed);
        unallowed.for_each(|fault| fault.help = remedy.as_str().into());
        if head == "HEAD" {
            report.uncommitted = diff::count_uncommitted(root)?;
        }
    }
    Ok(options.finish(report, &rules))
}

/// Compares the rules before and after a change that edits them.
fn check_change_of_rules(report: &mut Report, diff: &Diff, loader: &Loader<'_>, options: Options<'_>) -> Result<()> {
    let root = &loader.site.project.root;
    let before = loader.load(&RuleFiles::with_all_checks(Tree::before(root, diff))?)?.stack;
    let after = loader.load(&RuleFiles::with_all_checks(Tree::after(root, diff))?)?.stack;
    for (fault, rule) in weakened::find(&before, &after) {
        report.add_about_rule(fault, rule);
    }

    let old_faults = faults::of_stack(&before, options.with_proposed, true);
    let mut new_faults = faults::of_stack(&after, options.with_proposed, true);
    let stays =
        |fault: &Fault| faults::is_about_library(fault) || new_faults.iter().any(|new| faults::is_same(fault, new));
    (report.faults, report.fixed) = std::mem::take(&mut report.faults).into_iter().partition(stays);

    // A fault that the change introduces is only a warning. It does not stop this change from being checked, but would
    // stop the next one.
    new_faults.retain(|new| new.code != Code::NotAllowed && !old_faults.iter().any(|old| faults::is_same(old, new)));
    new_faults.extend(
        after.failure.map(|error| Fault::from_error(Code::SettingsBroken, error.in_file(settings::PROJECT_FILE))),
    );
    for fault in new_faults {
        report
            .faults
            .push(Fault::warning(fault.code, fault.message, fault.help).in_file(&fault.file).at_line(fault.line));
    }
    Ok(())
}

/// Checks every line of the working tree against the working tree's rules.
pub fn all(site: &Site, options: Options<'_>) -> Result<Report> {
    let stack =
        Loader { site, given: options.given, with_personal: options.with_personal, fetches: false }.working_tree()?;
    let rules = options.choose(&stack, None)?;
    let mut report = check_all(site, &stack, rules.clone());
    report.faults.extend(faults::of_stack(&stack, options.with_proposed, !options.is_ci));
    report.faults.extend(faults::absent_submodules(&site.project));
    Ok(options.finish(report, &rules))
}

/// Writes the rules and the settings of a diff's base to a folder, from which a stack can be read.
pub fn copy_base_rules(root: &Path, diff: &Diff, folder: &Path) -> Result<()> {
    RuleFiles::with_all_rules(Tree::new(root, &diff.base_files))?.copies.write_to(folder)
}

/// Returns the project's settings as they are in a branch, a tag or a commit.
pub fn settings_at(root: &Path, revision: &str) -> Result<Settings> {
    let git = Git::new(root);
    let listing = Listing::of(&git, Some(&diff::commit_named(&git, revision)?));
    Ok(RuleFiles::with_settings(Tree::new(root, &listing))?.settings())
}
