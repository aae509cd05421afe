//! These tests open the files that version 1 of each format stored. Later versions must open these files as they are,
//! so never regenerate them: add a folder for the new version.

use std::path::{Path, PathBuf};

use inforce::testing::repo::Project;
use inforce::testing::worker::snapshot::Snapshot;
use serde_json::{Value, json};

use crate::session::*;
use crate::support::{Scratch, column, tree};

fn sample(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/hooks/samples/v1").join(name)
}

fn restored() -> Scratch {
    let files = [
        ("GEMINI.md", "Always.\n\nOld paragraph.\n"),
        ("db/GEMINI.md", "Nested.\n"),
        ("CLAUDE.md", "The host's.\n"),
        (".cursorrules", "Unwanted.\n"),
    ];
    let scratch = Scratch::with(&files);
    let restore = |from: &Path, to: &str| {
        let text = std::fs::read_to_string(from).unwrap().replace("\"/project\"", &json!(scratch.root).to_string());
        scratch.write(&format!("~/.local/state/inforce/{to}"), text);
    };
    restore(&sample("ledger.jsonl"), "sessions/claude-one.jsonl");
    restore(&sample("failures.jsonl"), "failures.jsonl");
    restore(&sample("switches.json"), &format!("switches/{}.json", Project::find(&scratch.root).digest()));
    tree(&sample("texts"))
        .keys()
        .for_each(|text| restore(text, &format!("texts/{}", text.file_name().unwrap().display())));
    scratch
}

#[test]
fn a_stored_session_goes_on_where_it_was() {
    let scratch = restored();
    let session = Session::new(&scratch, "claude");
    assert_eq!(session.write("db/b"), SILENT);
    scratch.write("GEMINI.md", "Always.\n\nNew paragraph.\n");
    let edit = session.shell("true");
    assert!(edit.has("New paragraph.") && edit.has("\"Old paragraph.\"") && !edit.has("Always."));
    let compacted = session.compact();
    assert!(compacted.has("Typed.") && !compacted.has("Unwanted."));
}

#[test]
fn stored_receipts_switches_and_failures_are_shown() {
    let scratch = restored();
    let contexts = &scratch.run(&["receipts", "one", "--json"]).json()["contexts"];
    assert_eq!(column(contexts, "context"), ["main", "a1"]);
    assert_eq!(column(&contexts[0]["events"], "kind"), ["start", "loaded", "delivery", "typed", "hold"]);
    assert_eq!(contexts[0]["events"][4]["rules"][0]["text"], "Nested.");
    let status = scratch.run(&["status", "--json"]).json();
    assert!(
        status["switches_off"] == json!([".cursorrules"]) && status["hosts"][0]["last_failure"]["message"].is_string()
    );
}

#[test]
fn a_stored_snapshot_keeps_every_field() {
    let stored: Value = serde_json::from_slice(&std::fs::read(sample("directives-received.json")).unwrap()).unwrap();
    let again = json!(serde_json::from_value::<Snapshot>(stored.clone()).unwrap());
    assert!(holds(&again, &stored), "{again:#}");
}

/// Checks whether `whole` has all that `part` has. It may have further fields, at any depth.
fn holds(whole: &Value, part: &Value) -> bool {
    match (whole, part) {
        (Value::Object(_), Value::Object(fields)) => fields.iter().all(|(name, value)| holds(&whole[name], value)),
        (Value::Array(all), Value::Array(items)) => {
            all.len() == items.len() && all.iter().zip(items).all(|(whole, part)| holds(whole, part))
        }
        _ => whole == part,
    }
}
