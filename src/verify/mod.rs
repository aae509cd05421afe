//! `inforce verify`: the rules' `forbid` applied to a diff, whoever wrote it.
//!
//! The rules come from the base, so a change cannot loosen what judges it. The judging itself is the
//! hook's, in `enforce/content/`.

mod base;
mod blobs;
mod diff;
mod judge;
mod report;

use std::path::Path;

pub use self::base::export_rules;
pub use self::diff::{Compared, Diff};
pub use self::judge::{acting, judge_all, judge_diff};
pub use self::report::{Finding, Report, Tally};
use crate::base::{Error, Result, files};
use crate::query::Site;
use crate::stack::{Request, Stack};

/// Judges a diff by the rules of its base.
pub fn changes(site: &Site, compared: &Compared, with_proposed: bool) -> Result<Report> {
    let diff = Diff::find(&site.project.root, compared)?;
    let scratch =
        tempfile::tempdir().map_err(|cause| Error::io("create a folder in", &std::env::temp_dir(), &cause))?;
    let tree = files::resolve(scratch.path());
    if let Some(base) = &diff.base {
        export_rules(&site.project.root, base, &tree)?;
    }
    let stack = load(site, Some(&tree))?;
    judge_diff(&diff, &stack, &tree, acting(&stack, with_proposed))
}

/// Judges every line of the working tree by the working tree's rules.
pub fn all(site: &Site, with_proposed: bool) -> Result<Report> {
    let stack = load(site, None)?;
    Ok(judge_all(site, &stack, acting(&stack, with_proposed)))
}

/// One user's switches do not count, as in `check`: CI and a teammate must get the same answer.
fn load(site: &Site, tree: Option<&Path>) -> Result<Stack> {
    let request = Request {
        everything: true,
        tree: tree.map(Path::to_owned),
        project_name: site.project_name.clone(),
        ..Request::default()
    };
    Stack::load(&site.project, &site.user, &request).checked()
}
