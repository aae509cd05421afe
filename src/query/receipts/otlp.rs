//! This module exports receipts as log records in OTLP/JSON, for the user's own OpenTelemetry collector.
//!
//! A record holds ids, hashes and counts. It has no text. It has no path or branch either, since people name those
//! after their work. It also omits a source line's hash, from which a short secret could be guessed.

use std::path::Path;

use serde_json::{Value, json};

use crate::base::{Digest, User};
use crate::ledger::tally::{Arrival, Conversation, Happening, Timeline, What};

/// Keeps a line under the megabyte at which a collector's file receiver cuts one by default.
const RECORDS_PER_REQUEST: usize = 500;

/// Returns the `ExportLogsServiceRequest`s for what happened in one session at or after `since`.
pub fn requests(timeline: &Timeline, repository: &str, user: &User, since: u64) -> Vec<Value> {
    let mut records = Vec::new();
    for conversation in &timeline.contexts {
        for (place, event) in conversation.events.iter().enumerate() {
            if event.at >= since {
                records.extend(Receipt { timeline, conversation, event, place, user }.records());
            }
        }
    }
    let resource = [
        attribute("service.name", "inforce"),
        attribute("service.version", env!("CARGO_PKG_VERSION")),
        attribute("vcs.repository.name", repository),
    ];
    let request = |records: &[Value]| {
        let scope_logs = json!({ "scope": { "name": "inforce.receipts" }, "logRecords": records });
        json!({ "resourceLogs": [{ "resource": { "attributes": resource }, "scopeLogs": [scope_logs] }] })
    };
    records.chunks(RECORDS_PER_REQUEST).map(request).collect()
}

struct Receipt<'a> {
    timeline: &'a Timeline,
    conversation: &'a Conversation,
    event: &'a Happening,
    /// This is the event's index in its context.
    place: usize,
    user: &'a User,
}

impl Receipt<'_> {
    /// Returns one record for each of the event's rules, or a single record if it has none.
    fn records(&self) -> Vec<Value> {
        if self.event.rules.is_empty() {
            return vec![self.record(0, self.without_rules())];
        }
        self.event.rules.iter().enumerate().map(|(at, arrival)| self.record(at, self.of_arrival(arrival))).collect()
    }

    fn record(&self, number: usize, own_attributes: Vec<Value>) -> Value {
        let Self { timeline, conversation, event, place, .. } = self;
        let names = json!([timeline.host, timeline.session, conversation.context, event.at, place]);
        let receipt = Digest::of(names.to_string());
        let mut attributes = vec![
            attribute("log.record.uid", format!("{receipt}-{number}")),
            attribute("session.id", timeline.session.as_str()),
            attribute("inforce.receipt", receipt.to_string()),
            attribute("inforce.host", timeline.host.as_str()),
            attribute("inforce.context", context_name(&conversation.context)),
        ];
        attributes.extend(own_attributes);

        let is_breach = matches!(event.kind, What::Refusal | What::Ask | What::GoOn | What::Finding);
        let (severity_number, severity) = if is_breach { (13, "WARN") } else { (9, "INFO") };
        let nanoseconds = event.at.saturating_mul(1_000_000).to_string();
        let name = format!("inforce.{}", json!(event.kind).as_str().unwrap_or_default());
        json!({
            "timeUnixNano": nanoseconds,
            "observedTimeUnixNano": nanoseconds,
            "severityNumber": severity_number,
            "severityText": severity,
            "eventName": name,
            "body": { "stringValue": name },
            "attributes": attributes,
        })
    }

    fn without_rules(&self) -> Vec<Value> {
        let Some(finding) = &self.event.finding else { return vec![attribute("inforce.chars", self.event.chars)] };
        vec![
            self.rule_id(&finding.id),
            attribute("inforce.finding.kind", json!(finding.kind)),
            attribute("inforce.finding.observed", finding.is_observed),
            attribute("inforce.finding.staged", finding.is_staged),
        ]
    }

    fn of_arrival(&self, arrival: &Arrival) -> Vec<Value> {
        vec![
            self.rule_id(&arrival.id),
            attribute("inforce.rule.wording", arrival.wording.to_string()),
            attribute("inforce.by", json!(arrival.by)),
            attribute("inforce.moment", arrival.moment.name()),
            attribute("inforce.chars", arrival.cost()),
        ]
    }

    /// Returns the attribute for a rule's id, with the home folder abbreviated. The id of a file outside the project is
    /// its whole path, which would reveal the user's name.
    fn rule_id(&self, id: &str) -> Value {
        attribute("inforce.rule.id", self.user.abbreviate(Path::new(id)))
    }
}

/// Hashes a context's name if it contains paths. We name a context after the written paths when a host does not say
/// which subagent writes.
fn context_name(context: &str) -> String {
    if context.contains("-writing-") { Digest::of(context).to_string() } else { context.to_owned() }
}

fn attribute(key: &str, value: impl Into<Value>) -> Value {
    let value = match value.into() {
        // The protocol writes a 64-bit number as a string.
        Value::Number(number) => json!({ "intValue": number.to_string() }),
        Value::Bool(truth) => json!({ "boolValue": truth }),
        text => json!({ "stringValue": text }),
    };
    json!({ "key": key, "value": value })
}
