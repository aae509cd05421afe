//! This module exports receipts as log records in OTLP/JSON, for the user's own OpenTelemetry collector.
//!
//! A record holds ids, hashes and counts. It has no text. It has no path or branch either, since people name those
//! after their work. It also omits a source line's hash, from which a short secret could be guessed.

use std::ops::Range;
use std::path::Path;

use serde_json::{Value, json};

use crate::base::{Digest, User};
use crate::ledger::tally::{Arrival, Conversation, Happening, Timeline, What};
use crate::rules::Key;

/// Keeps a line under the megabyte at which a collector's file receiver cuts one by default.
const RECORDS_PER_REQUEST: usize = 500;

/// This returns the attributes that name a rule, given its key and its id. If it returns `None`, the hash of the rule's
/// text is left out too.
type Namer<'a> = &'a dyn Fn(&Key, &str) -> Option<Vec<Value>>;

/// Returns the requests for what happened in one of a project's sessions during a period.
pub fn of_project(timeline: &Timeline, repository: &str, user: &User, period: &Range<u64>) -> Vec<Value> {
    // The id of a file outside the project is its whole path, which would reveal the user's name.
    let name = |_: &Key, id: &str| Some(vec![attribute("inforce.rule.id", user.abbreviate(Path::new(id)))]);
    requests(&[attribute("vcs.repository.name", repository)], &records(timeline, period, &name)).collect()
}

pub fn records(timeline: &Timeline, period: &Range<u64>, name: Namer<'_>) -> Vec<Value> {
    let mut records = Vec::new();
    for conversation in &timeline.contexts {
        for (place, event) in conversation.events.iter().enumerate() {
            if period.contains(&event.at) {
                records.extend(Receipt { timeline, conversation, event, place, name }.records());
            }
        }
    }
    records
}

/// Wraps records in `ExportLogsServiceRequest`s. `origin` holds the attributes that say where they come from.
pub fn requests(origin: &[Value], records: &[Value]) -> impl Iterator<Item = Value> {
    let service = [attribute("service.name", "inforce"), attribute("service.version", env!("CARGO_PKG_VERSION"))];
    let resource = [&service, origin].concat();
    records.chunks(RECORDS_PER_REQUEST).map(move |records| {
        let scope_logs = json!({ "scope": { "name": "inforce.receipts" }, "logRecords": records });
        json!({ "resourceLogs": [{ "resource": { "attributes": resource }, "scopeLogs": [scope_logs] }] })
    })
}

/// Returns the record of an event named `inforce.KIND`.
pub fn log_record(at: u64, kind: &str, is_warning: bool, attributes: Vec<Value>) -> Value {
    let (severity_number, severity) = if is_warning { (13, "WARN") } else { (9, "INFO") };
    let nanoseconds = at.saturating_mul(1_000_000).to_string();
    let name = format!("inforce.{kind}");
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

struct Receipt<'a> {
    timeline: &'a Timeline,
    conversation: &'a Conversation,
    event: &'a Happening,
    /// This is the event's index in its context.
    place: usize,
    name: Namer<'a>,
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
        // Each part of a session numbers its own events.
        let part = if timeline.is_elsewhere { timeline.root.to_string_lossy() } else { "".into() };
        let receipt = Digest::of(format!("{names}{part}"));
        let mut attributes = vec![
            attribute("log.record.uid", format!("{receipt}-{number}")),
            attribute("session.id", timeline.session.as_str()),
            attribute("inforce.receipt", receipt.to_string()),
            attribute("inforce.host", timeline.host.as_str()),
            attribute("inforce.context", context_name(&conversation.context)),
        ];
        attributes.extend(own_attributes);

        let is_breach = matches!(event.kind, What::Refusal | What::Ask | What::GoOn | What::Finding);
        log_record(event.at, json!(event.kind).as_str().unwrap_or_default(), is_breach, attributes)
    }

    fn without_rules(&self) -> Vec<Value> {
        let Some(finding) = &self.event.finding else { return vec![attribute("inforce.chars", self.event.chars)] };
        let mut attributes = (self.name)(&finding.key, &finding.id).unwrap_or_default();
        attributes.extend([
            attribute("inforce.finding.kind", json!(finding.kind)),
            attribute("inforce.finding.observed", finding.is_observed),
            attribute("inforce.finding.staged", finding.is_staged),
        ]);
        attributes
    }

    fn of_arrival(&self, arrival: &Arrival) -> Vec<Value> {
        let mut attributes = Vec::new();
        if let Some(naming) = (self.name)(&arrival.key, &arrival.id) {
            attributes.extend(naming);
            attributes.push(attribute("inforce.rule.wording", arrival.wording.to_string()));
        }
        attributes.extend([
            attribute("inforce.by", json!(arrival.by)),
            attribute("inforce.moment", arrival.moment.name()),
            attribute("inforce.chars", arrival.cost()),
        ]);
        attributes
    }
}

/// Hashes a context's name if it contains paths. We name a context after the written paths when a host does not say
/// which subagent writes.
fn context_name(context: &str) -> String {
    if context.contains("-writing-") { Digest::of(context).to_string() } else { context.to_owned() }
}

pub fn attribute(key: &str, value: impl Into<Value>) -> Value {
    json!({ "key": key, "value": any_value(value.into()) })
}

fn any_value(value: Value) -> Value {
    match value {
        // The protocol writes a 64-bit number as a string.
        Value::Number(number) => json!({ "intValue": number.to_string() }),
        Value::Bool(truth) => json!({ "boolValue": truth }),
        Value::Array(values) => {
            json!({ "arrayValue": { "values": Vec::from_iter(values.into_iter().map(any_value)) } })
        }
        text => json!({ "stringValue": text }),
    }
}
