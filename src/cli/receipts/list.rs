//! This module prints the list of sessions.

use serde_json::json;

use crate::base::text;
use crate::cli::out::{self, BOLD, DIM, Out, Span, plain, span};
use crate::cli::{Exit, switch};
use crate::ledger::history::Past;
use crate::ledger::switch_receipts;
use crate::ledger::tally::Reader;
use crate::query::Site;
use crate::query::receipts::Summary;
use crate::repo::RepoPath;

/// If the list of first files is longer than this, their folders are dropped. If it is still too long, it is cut.
const MAX_FILES_WIDTH: usize = 80;
const HEADINGS: [&str; 10] = [
    "session",
    "host",
    "last event",
    "deliveries",
    "holds",
    "refusals",
    "findings",
    "characters sent",
    "branch",
    "first files",
];

/// `has_older` says that `--since` left some sessions out.
pub fn print(sessions: &[Past], has_older: bool, since: u64, site: &Site, out: &mut Out) -> Exit {
    let mut reader = Reader::new();
    let summaries: Vec<Summary> = sessions.iter().map(|past| Summary::new(reader.timeline(past))).collect();
    let mut switches = switch_receipts::of_project(&site.user, &site.project);
    switches.retain(|receipt| receipt.at >= since);
    let exit = Exit::findings_if(summaries.is_empty() && switches.is_empty());
    if out.as_json(&json!({ "sessions": summaries, "switches": switches })) {
        return exit;
    }

    if !summaries.is_empty() {
        let mut rows = vec![HEADINGS.map(|name| span(BOLD, name)).to_vec()];
        rows.extend(summaries.iter().map(|summary| row(summary, site)));
        out.table("", &rows);
    } else if has_older {
        out.line("No session has run in this project in that time.");
    } else {
        out.line("No session has run in this project yet. `inforce status` shows whether the hooks are installed.");
    }
    switch::print_receipts(&switches, out);
    exit
}

fn row(summary: &Summary, site: &Site) -> Vec<Span> {
    let mut row = vec![plain(&summary.session), plain(&summary.host), plain(out::time(summary.updated_at, "%F %R"))];
    for count in [summary.deliveries, summary.holds, summary.refusals, summary.findings, summary.chars] {
        row.push(plain(text::grouped(count)));
    }
    let mut branch = summary.branch.clone().unwrap_or_default();
    if summary.root != site.project.root {
        branch += &format!(" (in {})", summary.root.file_name().unwrap_or_default().display());
    }
    row.push(plain(branch.trim_start()));
    row.push(span(DIM, first_files(&summary.touched)));
    row
}

fn first_files(touched: &[RepoPath]) -> String {
    let paths = touched.iter().map(RepoPath::as_str).collect::<Vec<_>>().join(", ");
    if paths.chars().count() <= MAX_FILES_WIDTH {
        return paths;
    }
    let names = touched.iter().map(RepoPath::name).collect::<Vec<_>>().join(", ");
    text::shorten(&names, MAX_FILES_WIDTH)
}
