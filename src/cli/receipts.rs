//! `inforce receipts`.

use std::collections::HashSet;

use serde_json::{Value, json};

use super::Exit;
use super::out::{self, BOLD, DIM, Out, PLAIN, Span, WARN, plain, span};
use crate::base::{Error, Result, text};
use crate::ledger::history::{self, Past};
use crate::query::Site;
use crate::query::receipts::{Conversation, Happening, Timeline, What};

/// Show what this project's sessions received, when and why
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  inforce receipts\n  inforce receipts last --text\n  inforce receipts last --rule AGENTS.md"
)]
pub struct Receipts {
    /// A session's id, the start of one, or `last`
    session: Option<String>,
    /// Did the session get this rule, and in which wording?
    #[arg(long, value_name = "ID")]
    rule: Option<String>,
    /// Show the exact text of each reply
    #[arg(long)]
    text: bool,
}

impl Receipts {
    pub fn run(self, site: &Site, out: &mut Out) -> Result<Exit> {
        let sessions = history::of_project(&site.user, &site.project.root);
        let Some(name) = self.session.as_deref().or((self.rule.is_some() || self.text).then_some("last")) else {
            return Ok(list(&sessions, out));
        };
        let Some(past) = history::choose(&sessions, name)? else {
            out.error(
                &Error::new(format!("there is no session `{name}` in this project"))
                    .help("`inforce receipts` lists them"),
            );
            return Ok(Exit::Findings);
        };
        let mut timeline = Timeline::new(past, self.text || self.rule.is_some() || out.json);
        self.rule.iter().for_each(|id| timeline.narrow_to(id));
        let missed = self.rule.as_ref().filter(|_| timeline.events().next().is_none());
        if !out.as_json(&timeline) {
            out.spans(&[
                span(BOLD, format!("{} {}", timeline.host, timeline.session)),
                span(DIM, format!("  {}", out::time(timeline.started_at, "%F %R"))),
            ]);
            timeline.contexts.iter().for_each(|conversation| self.print(conversation, out));
            let mut shown = HashSet::new();
            for rule in timeline
                .events()
                .flat_map(|event| &event.rules)
                .filter(|rule| self.rule.is_some() && shown.insert(rule.wording))
            {
                out.spans(&[span(BOLD, format!("\nwording {}", &rule.wording.to_string()[..8]))]);
                out.line(rule.text.as_deref().unwrap_or("(the text is no longer stored)"));
            }
            missed.iter().for_each(|id| out.line(format!("\nThis session did not get `{id}`.")));
        }
        Ok(Exit::findings_if(missed.is_some()))
    }

    fn print(&self, conversation: &Conversation, out: &mut Out) {
        let ends = [("still owed", &conversation.owed), ("over the budget", &conversation.over_budget)];
        if conversation.events.is_empty() && ends.iter().all(|(_, ids)| ids.is_empty()) {
            return;
        }
        out.spans(&[
            span(BOLD, format!("\n{}", conversation.context)),
            span(DIM, format!("  {}", conversation.agent.as_deref().unwrap_or_default())),
        ]);
        if self.text {
            for event in &conversation.events {
                out.table("  ", &self.rows(event));
                event.text.iter().for_each(|text| out.line(format!("\n{text}\n")));
            }
        } else {
            out.table("  ", &conversation.events.iter().flat_map(|event| self.rows(event)).collect::<Vec<_>>());
        }
        for (what, ids) in ends.iter().filter(|(_, ids)| !ids.is_empty()) {
            out.spans(&[span(WARN, format!("  {what}")), plain(format!(": {}", ids.join(", ")))]);
        }
    }

    fn rows(&self, event: &Happening) -> Vec<Vec<Span>> {
        let (style, what) = match event.kind {
            What::Start => (BOLD, "start"),
            What::Resume => (BOLD, "resume"),
            What::Compaction => (BOLD, "compaction"),
            What::Rewind => (BOLD, "rewind"),
            What::Loaded => (PLAIN, "by the host, inferred"),
            What::Typed => (PLAIN, "typed by the person"),
            What::Given => (PLAIN, "sent at the launch"),
            What::Delivery => (PLAIN, "sent"),
            What::Hold => (WARN, "held, and sent"),
            What::Refusal => (WARN, "refused"),
            What::Ask => (WARN, "asked a person"),
        };
        let size = |chars: usize| {
            span(DIM, if chars > 0 { format!("{} characters", text::grouped(chars)) } else { String::new() })
        };
        let stopped = event.paths.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ");
        let head = || vec![span(DIM, out::time(event.at, "%T")), span(style, what)];
        let rules = event.rules.iter().map(|rule| {
            let path = rule.path.as_ref().map_or_else(|| stopped.clone(), ToString::to_string);
            let wording = span(
                DIM,
                if self.rule.is_some() { format!("wording {}", &rule.wording.to_string()[..8]) } else { String::new() },
            );
            [
                head(),
                vec![
                    plain(&rule.id),
                    plain(format!("{} {path}", rule.moment.name()).trim_end()),
                    size(rule.chars),
                    wording,
                ],
            ]
            .concat()
        });
        match event.rules.is_empty() {
            true => vec![
                [
                    head(),
                    vec![
                        plain(if event.kind == What::Delivery { "(notes)" } else { "" }),
                        plain(&stopped),
                        size(event.chars),
                    ],
                ]
                .concat(),
            ],
            false => rules.collect(),
        }
    }
}

fn list(sessions: &[Past], out: &mut Out) -> Exit {
    let mut rows = vec![
        ["session", "host", "last event", "deliveries", "holds", "refusals", "characters sent"]
            .map(|name| span(BOLD, name))
            .to_vec(),
    ];
    let mut listed: Vec<Value> = Vec::new();
    for past in sessions {
        let timeline = Timeline::new(past, false);
        let count = |kinds: &[What]| timeline.events().filter(|event| kinds.contains(&event.kind)).count();
        let [deliveries, holds, refusals] =
            [&[What::Delivery, What::Given][..], &[What::Hold], &[What::Refusal, What::Ask]].map(count);
        let chars: usize =
            timeline.events().filter(|event| event.evidence == Some("sent")).map(|event| event.chars).sum();
        listed.push(json!({
            "session": past.session, "host": past.host, "started_at": past.started_at, "updated_at": past.updated_at,
            "deliveries": deliveries, "holds": holds, "refusals": refusals, "chars": chars,
        }));
        let counts = [deliveries, holds, refusals, chars].map(|count| plain(text::grouped(count)));
        rows.push(
            [plain(&past.session), plain(&past.host), plain(out::time(past.updated_at, "%F %R"))]
                .into_iter()
                .chain(counts)
                .collect(),
        );
    }
    match out.as_json(&json!({ "sessions": listed })) {
        false if sessions.is_empty() => {
            out.line("No session has run in this project yet. `inforce status` shows whether the hooks are installed.")
        }
        false => out.table("", &rows),
        true => {}
    }
    Exit::findings_if(sessions.is_empty())
}
