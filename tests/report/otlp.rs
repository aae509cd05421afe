//! These tests decode `receipts --otlp` with OpenTelemetry's own types.

use std::collections::{BTreeMap, BTreeSet};

use opentelemetry_proto::tonic::collector::logs::v1::ExportLogsServiceRequest;
use opentelemetry_proto::tonic::common::v1::KeyValue;
use opentelemetry_proto::tonic::common::v1::any_value::Value::{self, BoolValue, IntValue, StringValue};
use opentelemetry_proto::tonic::logs::v1::{LogRecord, SeverityNumber};

use crate::session::*;
use crate::support::Scratch;
use crate::{GUARD, started};

pub fn decoded(printed: &str) -> Vec<ExportLogsServiceRequest> {
    printed.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

pub fn records(request: &ExportLogsServiceRequest) -> &[LogRecord] {
    &request.resource_logs[0].scope_logs[0].log_records
}

pub fn by_key(attributes: &[KeyValue]) -> BTreeMap<&str, Value> {
    attributes.iter().map(|pair| (pair.key.as_str(), pair.value.clone().unwrap().value.unwrap())).collect()
}

pub fn text(text: &str) -> Value {
    StringValue(text.to_owned())
}

fn played() -> Scratch {
    let scratch = Scratch::with(&[ALWAYS, DB, GUARD, ("~/.claude/CLAUDE.md", "OWNWORD\n")]);
    scratch.git(&["switch", "-q", "-c", "BRANCHWORD"]);
    let session = started(&scratch, "claude", "one");
    session.prompt("PROMPTWORD\nrule: TYPEDWORD");
    session.write("db/PATHWORD.sql");
    session.write("gen/PATHWORD.ts");
    started(&scratch, "codex", "two");
    scratch
}

#[test]
fn each_line_is_a_request_whose_records_hold_ids_hashes_and_counts() {
    let scratch = played();
    let requests = decoded(&scratch.run(&["receipts", "--otlp"]).exits(0).out);
    assert_eq!(requests.len(), 2);
    let resource = by_key(&requests[0].resource_logs[0].resource.as_ref().unwrap().attributes);
    assert_eq!((&resource["service.name"], &resource["vcs.repository.name"]), (&text("inforce"), &text("repo")));

    let named = |name: &str| records(&requests[0]).iter().find(|record| record.event_name == name).unwrap();
    let hold = by_key(&named("inforce.hold").attributes);
    assert_eq!(hold["session.id"], text("one"));
    assert_eq!(hold["inforce.host"], text("claude"));
    assert_eq!(hold["inforce.rule.id"], text(DB.0));
    assert_eq!(hold["inforce.chars"], IntValue(6));
    assert_eq!(by_key(&named("inforce.finding").attributes)["inforce.finding.observed"], BoolValue(false));
    assert_eq!(named("inforce.refusal").severity_number(), SeverityNumber::Warn);

    let timeline = scratch.run(&["receipts", "one", "--json"]).json();
    let event =
        timeline["contexts"][0]["events"].as_array().unwrap().iter().find(|event| event["kind"] == "hold").unwrap();
    assert_eq!(named("inforce.hold").time_unix_nano, event["at"].as_u64().unwrap() * 1_000_000);
    assert_eq!(hold["inforce.rule.wording"], text(event["rules"][0]["wording"].as_str().unwrap()));
}

#[test]
fn no_text_path_branch_or_home_leaves_in_a_record() {
    let printed = played().run(&["receipts", "--otlp"]).exits(0).out;
    assert!(printed.contains("~/.claude/CLAUDE.md"), "{printed}");
    for private in ["WORD", "Run make", "/scratch"] {
        assert!(!printed.contains(private), "{private} in {printed}");
    }
}

#[test]
fn a_record_has_an_id_of_its_own_that_a_later_export_repeats() {
    let scratch = played();
    let ids = || {
        let requests = decoded(&scratch.run(&["receipts", "--otlp"]).exits(0).out);
        let records = requests.iter().flat_map(records);
        records.map(|record| format!("{:?}", by_key(&record.attributes)["log.record.uid"])).collect::<Vec<_>>()
    };
    let before = ids();
    Session::new(&scratch, "claude").write("gen/b.ts");
    let after = ids();
    let distinct: BTreeSet<&String> = after.iter().collect();
    assert!(after.len() > before.len() && distinct.len() == after.len());
    assert!(before.iter().all(|id| distinct.contains(id)));
}

#[test]
fn a_long_session_is_several_requests() {
    let scratch = Scratch::new();
    for number in 0..600 {
        scratch.write(&format!(".claude/rules/{number}.md"), format!("Rule {number}."));
    }
    started(&scratch, "claude", "one");
    let requests = decoded(&scratch.run(&["receipts", "--otlp"]).exits(0).out);
    assert_eq!(requests.iter().map(|request| records(request).len()).collect::<Vec<_>>(), [500, 101]);
}

#[test]
fn an_export_can_be_of_one_session_or_of_a_period_and_never_of_text() {
    let scratch = played();
    assert_eq!(decoded(&scratch.run(&["receipts", "two", "--otlp"]).exits(0).out).len(), 1);

    // Moves the first session's records, but not its file, to 2001.
    let file = crate::ledger(&scratch, "claude", "one");
    let stored = std::fs::read_to_string(&file).unwrap();
    let old = regex::Regex::new(r#""at":\d+"#).unwrap().replace_all(&stored, r#""at":1000000000000"#);
    std::fs::write(&file, &*old).unwrap();
    assert_eq!(decoded(&scratch.run(&["receipts", "--otlp", "--since", "1d"]).exits(0).out).len(), 1);

    scratch.run(&["receipts", "--otlp", "--text"]).exits(2);
    assert_eq!(Scratch::new().run(&["receipts", "--otlp"]).exits(1).out, "");
}
