//! This module implements `inforce skills`.

use serde_json::json;

use super::Exit;
use super::out::{self, DIM, GOOD, Out, Span, WARN, plain, span};
use crate::base::{Result, text};
use crate::query::Site;
use crate::repo::RepoPath;
use crate::skills::{Sync, SyncAction, SyncStep};

/// Share skills between hosts
#[derive(clap::Subcommand)]
#[command(after_help = "Example:\n  inforce skills sync --dry-run")]
pub enum Skills {
    /// Make every skill available in every host
    ///
    /// Hosts read skills from different folders, so this links each skill into the folders that lack it. If only a
    /// person may start a skill, this also adds each host's flag for that.
    #[command(after_help = "\
Examples:
  inforce skills sync --dry-run   Show what would change
  inforce skills sync
  inforce skills sync --check     In CI: fail if a sync is needed")]
    Sync {
        /// Show the changes without making them
        #[arg(long)]
        dry_run: bool,
        /// Change nothing, and exit with 1 if a sync is needed
        #[arg(long)]
        check: bool,
    },
}

impl Skills {
    pub fn run(self, site: &Site, out: &mut Out) -> Result<Exit> {
        let Self::Sync { dry_run, check } = self;
        let root = &site.project.root;
        let applies = !dry_run && !check;
        let sync = Sync::plan(site)?;
        let conflicts = sync.conflicts.clone();
        let shown_edits = if dry_run { sync.edits.changes.clone() } else { Vec::new() };
        let rows: Vec<_> = sync.steps.iter().map(row).collect();
        let skills = sync.skills;
        let report = json!({ "applied": applies, "skills": skills, "changes": sync.steps, "conflicts": conflicts });
        if applies {
            sync.apply(root)?;
        }
        if !out.as_json(&report) {
            out.table("", &rows);
            for edit in &shown_edits {
                let name = RepoPath::within(root, &edit.file).unwrap_or_default();
                let [before, after] = [&edit.before, &edit.after].map(|text| text.as_deref().unwrap_or_default());
                out.line("");
                out::diff(out, name.as_str(), before, after);
            }
            out.faults(&conflicts);
            out.line(summary(skills, rows.len(), conflicts.len(), applies));
        }
        Ok(Exit::findings_if(!conflicts.is_empty() || check && !rows.is_empty()))
    }
}

fn row(step: &SyncStep) -> Vec<Span> {
    let (label, detail) = match step.action {
        SyncAction::Link => (span(GOOD, "link"), format!("-> {}", step.detail)),
        SyncAction::Unlink => (span(WARN, "unlink"), format!("was -> {}", step.detail)),
        SyncAction::Flag => (span(GOOD, "flag"), format!("{}, for {}", step.detail, step.skill)),
    };
    vec![label, plain(&step.path), span(DIM, detail)]
}

fn summary(skills: usize, changes: usize, conflicts: usize, applied: bool) -> String {
    let left = if conflicts > 0 {
        format!(" {} left for you to resolve.", text::count(conflicts, "conflict"))
    } else {
        "".into()
    };
    match changes {
        0 if conflicts > 0 => format!("Nothing was changed.{left}"),
        0 if skills == 0 => "There are no skills in this project.".to_owned(),
        0 => format!("{} in sync.", text::count(skills, "skill")),
        _ if applied => format!("Made {}.{left}", text::count(changes, "change")),
        _ => format!("`inforce skills sync` would make {}.{left}", text::count(changes, "change")),
    }
}
