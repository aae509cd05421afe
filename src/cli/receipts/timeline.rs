//! This module prints one session's timeline, with a part for each context.

use std::collections::HashSet;

use anstyle::Style;
use serde_json::json;

use crate::base::{Digest, text};
use crate::cli::out::{self, BOLD, DIM, Out, PLAIN, Span, WARN, plain, span};
use crate::delivery::FindingNote;
use crate::ledger::tally::{Arrival, Conversation, Happening, Timeline, What, is_foreign};
use crate::rules::Key;

/// These flags say which texts to show.
#[derive(Clone, Copy)]
pub struct Detail {
    pub replies: bool,
    pub wordings: bool,
}

pub fn print(timeline: &Timeline, detail: Detail, out: &mut Out) {
    let mut about = format!("  {}", out::time(timeline.started_at, "%F %R"));
    if let Some(branch) = &timeline.branch {
        about += &format!("  on {branch}");
    }
    out.spans(&[span(BOLD, format!("{} {}", timeline.host, timeline.session)), span(DIM, about)]);
    if !timeline.switched_off.is_empty() {
        let names: Vec<&str> = timeline.switched_off.iter().map(String::as_str).collect();
        out.spans(&[span(WARN, "switched off"), plain(format!(": {}", names.join(", ")))]);
    }
    for conversation in &timeline.contexts {
        print_context(conversation, detail, out);
    }
    if detail.wordings {
        print_wordings(timeline, out);
    }
}

fn print_context(conversation: &Conversation, detail: Detail, out: &mut Out) {
    let mut unsent = vec![
        ("still pending", &conversation.pending),
        ("over the budget", &conversation.over_budget),
        ("only offered", &conversation.offered),
    ];
    unsent.retain(|(_, ids)| !ids.is_empty());
    if conversation.events.is_empty() && unsent.is_empty() {
        return;
    }

    let agent = conversation.agent.as_deref().unwrap_or_default();
    out.spans(&[span(BOLD, format!("\n{}", conversation.context)), span(DIM, format!("  {agent}"))]);
    if detail.replies {
        for event in &conversation.events {
            out.table("  ", &rows(event, detail));
            if let Some(text) = &event.text {
                out.line(format!("\n{text}\n"));
            }
        }
    } else {
        let rows: Vec<_> = conversation.events.iter().flat_map(|event| rows(event, detail)).collect();
        out.table("  ", &rows);
    }
    for (what, ids) in unsent {
        out.spans(&[span(WARN, format!("  {what}")), plain(format!(": {}", ids.join(", ")))]);
    }
}

fn print_wordings(timeline: &Timeline, out: &mut Out) {
    let mut shown = HashSet::new();
    for arrival in timeline.arrivals() {
        if shown.insert(arrival.wording) {
            out.spans(&[span(BOLD, format!("\n{}", wording_name(arrival.wording)))]);
            out.line(arrival.text.as_deref().unwrap_or("(the text is no longer stored)"));
        }
    }
}

/// Returns one row for each of the event's rules, or a single row if it has none.
fn rows(event: &Happening, detail: Detail) -> Vec<Vec<Span>> {
    let (style, what) = label(event.kind);
    let row = |cells: Vec<Span>| [vec![span(DIM, out::time(event.at, "%T")), span(style, what)], cells].concat();
    if let Some(finding) = &event.finding {
        return vec![row(cells_of_finding(finding))];
    }
    if event.rules.is_empty() {
        return vec![row(cells_without_rules(event))];
    }
    event.rules.iter().map(|arrival| row(cells_of_arrival(arrival, event, detail))).collect()
}

fn label(kind: What) -> (Style, &'static str) {
    match kind {
        What::Start => (BOLD, "start"),
        What::Resume => (BOLD, "resume"),
        What::Compaction => (BOLD, "compaction"),
        What::Rewind => (BOLD, "rewind"),
        What::Loaded => (PLAIN, "by the host, inferred"),
        What::Repeated => (WARN, "again by the host, inferred"),
        What::Typed => (PLAIN, "typed by the user"),
        What::Given => (PLAIN, "sent at launch"),
        What::Delivery => (PLAIN, "sent"),
        What::Hold => (WARN, "held, and sent"),
        What::Refusal => (WARN, "refused"),
        What::Ask => (WARN, "asked the user"),
        What::GoOn => (WARN, "told to continue"),
        What::Finding => (WARN, "finding"),
        What::Fixed => (PLAIN, "fixed"),
        What::Approved => (PLAIN, "approved by the user"),
        What::LeftOpen => (WARN, "left open"),
    }
}

fn cells_of_finding(finding: &FindingNote) -> Vec<Span> {
    let mut what = json!(finding.kind).as_str().unwrap_or_default().to_owned();
    if let Some(path) = &finding.path {
        what += &format!(" {path}");
    }
    if let Some(line) = finding.line {
        what += &format!(":{line}");
    }
    let when = match (finding.is_staged, finding.is_observed) {
        (true, _) => "staged",
        (false, true) => "",
        (false, false) => "before the call",
    };
    vec![rule_name(&finding.key), plain(what), span(DIM, when)]
}

fn cells_without_rules(event: &Happening) -> Vec<Span> {
    let subject = if event.kind == What::Delivery { "(notes)" } else { "" };
    vec![plain(subject), plain(stopped_paths(event)), size(event.chars)]
}

fn cells_of_arrival(arrival: &Arrival, event: &Happening, detail: Detail) -> Vec<Span> {
    let path = match &arrival.path {
        Some(path) => path.to_string(),
        None => stopped_paths(event),
    };
    let occasion = format!("{} {path}", arrival.moment.name());
    let mut cells = vec![rule_name(&arrival.key), plain(occasion.trim_end()), size(arrival.chars)];
    if detail.wordings {
        cells.push(span(DIM, wording_name(arrival.wording)));
    }
    cells
}

fn rule_name(key: &Key) -> Span {
    if is_foreign(key) { plain(format!("{} (another repository's)", key.id)) } else { plain(&key.id) }
}

fn stopped_paths(event: &Happening) -> String {
    let paths: Vec<String> = event.paths.iter().map(ToString::to_string).collect();
    paths.join(", ")
}

fn size(chars: usize) -> Span {
    if chars == 0 { plain("") } else { span(DIM, text::count(chars, "character")) }
}

fn wording_name(wording: Digest) -> String {
    format!("wording {}", &wording.to_string()[..8])
}
