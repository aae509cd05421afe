//! This module implements `inforce receipts`.

mod list;
mod timeline;

use std::ops::Range;

use serde::Serialize;

use self::timeline::Detail;
use super::Exit;
use super::out::Out;
use crate::base::{Error, Result, User};
use crate::fleet;
use crate::ledger::history::{self, LAST, Past};
use crate::ledger::tally::Reader;
use crate::query::Site;
use crate::query::receipts::miss::{Inquiry, Miss, Reason};
use crate::query::receipts::{Since, Timeline, otlp};
use crate::stack::{Request, Stack};

/// Show which rules a session received, when, and why
///
/// With no arguments, this lists the project's sessions. Name a session to see its timeline. A "hold" is a tool call
/// that inforce denied once, so that the model would read the rules before retrying it.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  inforce receipts                         List the sessions
  inforce receipts last                    Show the latest session
  inforce receipts last --rule AGENTS.md   Did it get this rule? If not, why not?
  inforce receipts --otlp --since 1d       Export logs for OpenTelemetry
  inforce receipts --machine --otlp        Export those of every project with a library")]
pub struct Receipts {
    /// A session id, a prefix of one, or `last`
    session: Option<String>,
    /// Show which version of this rule the session got, or why it got none
    #[arg(long, value_name = "ID")]
    rule: Option<String>,
    /// Show the exact text that inforce sent
    #[arg(long)]
    text: bool,
    /// Print OpenTelemetry logs (OTLP/JSON, one request per line). They contain no rule text and no prompts
    #[arg(long, conflicts_with_all = ["rule", "text"])]
    otlp: bool,
    /// Export every project of this user that uses a library, from any folder
    #[arg(long, requires = "otlp", conflicts_with = "session")]
    pub machine: bool,
    /// List or export only recent activity. WHEN is an age (12h, 30d, 8w, 1y), a date (2026-01-31) or a time
    /// (2026-01-31T12:00:00Z)
    #[arg(long, value_name = "WHEN", conflicts_with_all = ["session", "rule", "text"])]
    since: Option<Since>,
    /// Export only what happened before WHEN. Pass the same time to the next --since, and each record is sent once
    #[arg(long, value_name = "WHEN", requires = "otlp", conflicts_with = "session")]
    until: Option<Since>,
}

#[derive(Serialize)]
struct WithMiss<'a> {
    #[serde(flatten)]
    timeline: &'a Timeline,
    miss: Option<&'a Miss>,
}

impl Receipts {
    /// A timer runs this, and a quiet hour is no failure. So it exits 0 even if there is nothing to export.
    pub fn export_machine(&self, out: &mut Out) -> Result<Exit> {
        fleet::export::requests(&User::current(), &self.period(), |request| out.line(request.to_string()))?;
        out.flush_or_fail()?;
        Ok(Exit::Fine)
    }

    fn period(&self) -> Range<u64> {
        self.since.unwrap_or_default().0..self.until.map_or(u64::MAX, |Since(end)| end)
    }

    pub fn run(self, site: &Site, out: &mut Out) -> Result<Exit> {
        let mut sessions = history::of_repository(&site.user, &site.project);
        let Since(since) = self.since.unwrap_or_default();
        if self.session.is_none() && self.rule.is_none() && !self.text {
            let has_older = sessions.iter().any(|past| past.updated_at < since);
            sessions.retain(|past| past.updated_at >= since);
            if self.otlp {
                return Ok(export(&sessions, &self.period(), site, out));
            }
            return Ok(list::print(&sessions, has_older, since, site, out));
        }

        let name = self.session.as_deref().unwrap_or(LAST);
        if name == LAST {
            // Agents work side by side in worktrees, so `last` means the newest session of this worktree.
            sessions.retain(|past| past.root == site.project.root);
        }
        let Some(past) = history::choose(&sessions, name)? else {
            let error = Error::new(format!("there is no session `{name}` in this project"));
            out.error(&error.help("`inforce receipts` lists them"));
            return Ok(Exit::Findings);
        };
        if self.otlp {
            return Ok(export(std::slice::from_ref(past), &self.period(), site, out));
        }
        if let Some(rule) = &self.rule {
            return Ok(self.ask_about(rule, past, site, out));
        }
        let timeline = Timeline::new(past, self.text || out.json);
        if !out.as_json(&timeline) {
            timeline::print(&timeline, Detail { replies: self.text, wordings: false }, out);
        }
        Ok(Exit::Fine)
    }

    fn ask_about(&self, name: &str, past: &Past, site: &Site, out: &mut Out) -> Exit {
        // Settings that are broken today must not hide what a session got yesterday.
        let request = Request { everything: true, ..site.request().unwrap_or_default() };
        let off = site.switches().unwrap_or_default().names();
        let stack = Stack::load(&site.project, &site.user, &request);
        let mut timeline = Timeline::new(past, true);
        let inquiry = Inquiry { past, timeline: &timeline, stack: &stack, off: &off, user: &site.user };
        let id = inquiry.id_for(name);
        let miss = inquiry.miss(&id);
        timeline.narrow_to(&id);

        let is_json = out.as_json(&WithMiss { timeline: &timeline, miss: miss.as_ref() });
        if let Some(nearest) = miss.as_ref().and_then(|miss| miss.nearest.as_ref()) {
            out.error(&Error::new(format!("there is no rule `{id}`")).help(format!("did you mean `{nearest}`?")));
        } else if !is_json {
            timeline::print(&timeline, Detail { replies: self.text, wordings: true }, out);
            if let Some(miss) = &miss {
                print_miss(&id, miss, out);
            }
        }
        Exit::findings_if(miss.is_some())
    }
}

fn print_miss(id: &str, miss: &Miss, out: &mut Out) {
    out.line(format!("\nThis session did not get `{id}`: {}.", miss.message));
    for note in &miss.notes {
        out.line(note);
    }
    if miss.reason == Reason::NoSuchRule {
        out.line("`inforce list` shows the ids.");
    }
}

/// Prints the sessions as OTLP log records, oldest first.
fn export(sessions: &[Past], period: &Range<u64>, site: &Site, out: &mut Out) -> Exit {
    let repository = site.project.main_checkout();
    let repository = repository.file_name().unwrap_or_default().to_string_lossy();
    let mut reader = Reader::new();
    let mut is_empty = true;
    for past in sessions.iter().rev() {
        for request in otlp::of_project(&reader.timeline(past), &repository, &site.user, period) {
            out.line(request.to_string());
            is_empty = false;
        }
    }
    Exit::findings_if(is_empty)
}
