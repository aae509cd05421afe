//! These tests cover `report --merge`.

use serde_json::json;

use crate::support::{Scratch, column};
use crate::*;

const SAMPLE: &str = include_str!("samples/v1/machine.json");
const MINUTE: u64 = 60_000;
const DAYS: u64 = 24 * 60 * MINUTE;

fn now() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap().as_millis() as u64
}

/// Returns a fresh record of a healthy machine, with these values changed. Each is named by its JSON pointer.
fn record(machine: &str, changes: &[(&str, Value)]) -> Value {
    let mut record: Value = serde_json::from_str(SAMPLE).unwrap();
    let fresh = [
        ("/machine", json!(machine)),
        ("/at", json!(now())),
        ("/libraries/0/updated_at", json!(now() - 10 * MINUTE)),
        ("/switches", json!([])),
        ("/switch_uses", json!([])),
        ("/repositories/0/rules/0/track_record/switches", json!(0)),
    ];
    for (pointer, value) in fresh.iter().chain(changes) {
        *record.pointer_mut(pointer).unwrap() = value.clone();
    }
    record
}

/// Returns a scratch folder with the records in the file `all`.
fn holding(records: &[Value]) -> Scratch {
    Scratch::with(&[("all", &records.iter().map(|record| format!("{record}\n")).collect::<String>())])
}

fn merged(records: &[Value]) -> Value {
    holding(records).run(&["report", "--merge", "all", "--json"]).exits(0).json()
}

/// Returns each problem's kind with the names of its machines.
fn problems(fleet: &Value) -> Vec<String> {
    let line = |problem: &Value| {
        format!("{}: {}", problem["kind"].as_str().unwrap(), column(&problem["machines"], "machine").join(" "))
    };
    let mut lines: Vec<String> = fleet["problems"].as_array().unwrap().iter().map(line).collect();
    lines.sort();
    lines
}

fn commit(sign: &str, updated_at: u64) -> [(&'static str, Value); 2] {
    [("/libraries/0/commit", json!(sign.repeat(40))), ("/libraries/0/updated_at", json!(updated_at))]
}

#[test]
fn a_record_of_format_version_1_opens_whole_even_with_unknown_fields() {
    let sample: Value = serde_json::from_str(SAMPLE).unwrap();
    let mut extended = sample.clone();
    extended["battery"] = json!(7);
    extended["hosts"][0]["mood"] = json!({ "is": "fine" });
    assert_holds(&merged(&[extended])["machines"][0], &sample);
}

/// Asserts that a value has all that the sample has. It may have further fields.
fn assert_holds(value: &Value, sample: &Value) {
    match sample {
        Value::Object(fields) => {
            fields.iter().for_each(|(name, field)| assert_holds(value.get(name).expect(name), field))
        }
        Value::Array(items) => items.iter().enumerate().for_each(|(at, item)| assert_holds(&value[at], item)),
        _ => assert_eq!(value, sample),
    }
}

#[test]
fn the_newest_record_of_each_machine_and_user_is_kept_in_any_order() {
    let older = record("a", &[("/at", json!(now() - MINUTE)), ("/repositories/0/sessions", json!(100))]);
    let mut records = [older, record("a", &[]), record("a", &[("/user", json!("dev-015"))]), record("b", &[])];
    for _ in 0..2 {
        let fleet = merged(&records);
        assert_eq!(column(&fleet["machines"], "user"), ["dev-014", "dev-015", "dev-014"]);
        assert_eq!(numbers(&fleet, ["covered", "sessions"]), [3, 36]);
        assert_eq!(numbers(row(&fleet, "no-secrets"), ["findings", "machines", "repositories"]), [6, 3, 1]);
        records.reverse();
    }
}

#[test]
fn each_way_to_be_behind_or_broken_is_named() {
    let host = |fields: Value| {
        let mut host = record("", &[])["hosts"][0].take();
        host.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        host
    };
    let bare = host(json!({ "installed": false, "works": false }));
    let [pilot_commit, pilot_time] = commit("c", now());
    let fleet = merged(&[
        record("fine", &[]),
        record("pilot", &[("/libraries/0/ref", json!("pilot")), pilot_commit, pilot_time]),
        record("old-commit", &commit("a", now() - DAYS)),
        record("no-timer", &commit("b", now() - 8 * DAYS)),
        record("failed", &[("/libraries/0/failed_at", json!(now()))]),
        record("old-version", &[("/inforce", json!("0.2.10"))]),
        record("away", &[("/at", json!(now() - 8 * DAYS))]),
        record("bare", &[("/hosts", json!([bare]))]),
        record("partly", &[("/hosts/0", bare)]),
        record("stopped", &[("/hosts/0", host(json!({ "works": false, "obstacle": "setting" })))]),
        record("unfetched", &[("/libraries/0/in_force", json!(false))]),
        record("no-library", &[("/libraries", json!([]))]),
        record("own-only", &[("/libraries/0/name", json!("local-1")), ("/libraries/0/scope", json!("user"))]),
    ]);
    let expected = [
        "hooks-missing: partly",
        "hooks-stopped: stopped",
        "library-missing: unfetched",
        "no-hooks: bare",
        "no-library: no-library",
        "no-library: own-only",
        "not-updated: no-timer",
        "old-commit: old-commit",
        "old-version: old-version",
        "stale: away",
        "update-failed: failed",
    ];
    assert_eq!(problems(&fleet), expected);
    assert_eq!(numbers(&fleet, ["covered", "behind", "broken"]), [2, 5, 6]);
}

#[test]
fn a_managed_library_follows_its_ref_back_and_a_pin_is_compared_within_its_repository() {
    let rolled_back = [
        record("early", &commit("a", now() - 5 * DAYS)),
        record("bad", &commit("b", now() - DAYS)),
        record("back", &commit("a", now())),
    ];
    assert_eq!(problems(&merged(&rolled_back)), ["old-commit: bad"]);

    let pinned = |machine: &str, repository: &str, sign: &str, age: u64| {
        let [commit, fetched] = commit(sign, now() - (10 - age) * DAYS);
        let scope = ("/libraries/0/scope", json!("project"));
        let date = ("/libraries/0/committed_at", json!(now() - age * DAYS));
        record(machine, &[scope, ("/libraries/0/repository", json!(repository)), commit, fetched, date])
    };
    let pins = [pinned("new", "shop", "a", 1), pinned("old", "shop", "b", 9), pinned("other", "search", "b", 9)];
    assert_eq!(problems(&merged(&pins)), ["old-commit: old"]);
}

#[test]
fn one_machine_with_a_new_release_does_not_put_a_company_behind() {
    let mut records: Vec<Value> = (0..11).map(|number| record(&number.to_string(), &[])).collect();
    records[0]["inforce"] = json!("0.10.0");
    assert_eq!(merged(&records)["behind"], 0);
    records[1]["inforce"] = json!("0.11.0-rc.1");
    assert_eq!(merged(&records)["behind"], 9);
}

#[test]
fn a_clock_in_the_future_is_named_and_decides_nothing() {
    let [far_commit, far_time] = commit("f", u64::MAX);
    let future = record("fast", &[("/at", json!(u64::MAX)), ("/since", json!(u64::MAX)), far_commit, far_time]);
    let fleet = merged(&[future.clone(), record("fast", &[]), record("sound", &[])]);
    assert_eq!(problems(&fleet), ["wrong-clock: fast"]);
    assert_eq!(fleet["machines"][0]["libraries"][0]["commit"], "b".repeat(40));

    let records = [future, record("sound", &[]), record("slow", &[("/at", json!(0))])];
    assert_eq!(problems(&merged(&records)), ["old-commit: fast", "stale: slow", "wrong-clock: fast"]);
    holding(&records).run(&["report", "--merge", "all", "--html", "page.html"]).exits(0);
}

#[test]
fn evidence_from_several_machines_makes_a_staged_rule_ready_until_it_is_promoted() {
    let mut records = vec![record("a", &[]), record("b", &[])];
    assert_eq!(row(&merged(&records), "no-any")["readiness"], "undecided");
    records.push(record("c", &[]));
    assert_eq!(row(&merged(&records), "no-any")["readiness"], "ready-to-block");

    // A pilot that blocks already does not speak for the others.
    let promoted =
        [("/repositories/0/rules/1/staged", json!(false)), ("/repositories/0/rules/1/last_used", json!(now()))];
    records.push(record("pilot", &[&promoted[..], &[("/libraries/0/ref", json!("pilot"))]].concat()));
    assert_eq!(row(&merged(&records), "no-any")["readiness"], "ready-to-block");

    // The machines that still have it staged are behind.
    let [new_commit, new_time] = commit("c", now());
    records.push(record("d", &[new_commit, new_time, ("/repositories/0/rules/1/staged", json!(false))]));
    let fleet = merged(&records);
    assert_eq!(
        (&row(&fleet, "no-any")["staged"], &row(&fleet, "no-any")["readiness"]),
        (&json!(false), &json!("undecided"))
    );
}

#[test]
fn two_repositories_own_rules_of_one_id_stay_apart() {
    let fleet =
        merged(&[record("a", &[]), record("b", &[("/repositories/0/repository", json!("example.com/acme/api"))])]);
    let ids = column(&fleet["rules"], "id");
    assert_eq!(ids, ["no-any", "no-secrets", "generated", "generated", ""]);
}

#[test]
fn records_are_read_as_collectors_deliver_them() {
    let pretty = |name: &str| format!("{:#}\n", record(name, &[])).replace('\n', "\r\n");
    let scratch = Scratch::with(&[
        ("in/marked.json", &format!("\u{feff}{}\u{feff}{}", pretty("a"), pretty("b"))),
        ("in/deep/lines.log", &format!("{}\r\n\r\n{}", record("c", &[]), record("d", &[]))),
        ("in/list.json", &json!([record("e", &[]), record("f", &[])]).to_string()),
        ("in/.partial", "{"),
    ]);
    let utf16: Vec<u8> = format!("\u{feff}{}", pretty("g")).encode_utf16().flat_map(u16::to_le_bytes).collect();
    scratch.write("in/powershell.json", utf16);
    // The second run finds the first one's page in the folder.
    for _ in 0..2 {
        let arguments = ["-C", "in", "report", "--merge", ".", "-", "--json", "--html", "fleet.html"];
        let ran = scratch.feed(&arguments, pretty("h")).exits(0);
        assert_eq!(column(&ran.json()["machines"], "machine").concat(), "abcdefgh");
        assert_eq!(ran.err, "Wrote fleet.html\n");
    }
}

#[test]
fn a_bad_file_or_line_is_named_and_skipped() {
    let with = |pointer: &str, value: Value| record("bad", &[(pointer, value)]).to_string();
    let lines = format!("{}\n{}\n{}\n", record("a", &[]), &SAMPLE[..200], record("b", &[]));
    let bad = [
        ("lines", lines, "lines:2"),
        ("empty", String::new(), "holds no record"),
        ("cut", SAMPLE[..200].to_owned(), "cut short"),
        ("prose", "command not found\n{no\n{no\n".to_owned(), "not valid JSON"),
        ("deep", "[".repeat(100_000), "not valid JSON"),
        ("other", r#"{"sessions":3}"#.to_owned(), "not a machine's record"),
        ("newer", r#"{"version":2,"machine":{}}"#.to_owned(), "a newer inforce"),
        ("nameless", with("/machine", json!(" ")), "names no machine"),
        ("negative", with("/at", json!(-1)), "damaged"),
        ("float", with("/repositories/0/sessions", json!(1e300)), "damaged"),
        ("huge", with("/repositories/0/rules/0/findings", json!(u64::MAX)), "over a billion"),
        ("staged", with("/repositories/0/rules/1/track_record/fired", json!(u64::MAX)), "over a billion"),
    ];
    let scratch = Scratch::with(&[("good", &record("c", &[]).to_string())]);
    for (name, content, words) in &bad {
        scratch.write(name, content);
        let ran = scratch.run(&["report", "--merge", name, "good", "--json"]).exits(0);
        assert!(ran.err.contains(words) && ran.err.contains(&format!("--> {name}")), "{name}: {}", ran.err);
        assert_eq!(column(&ran.json()["skipped"], "file"), [*name]);
        let expected = if *name == "lines" { "abc" } else { "c" };
        assert_eq!(column(&ran.json()["machines"], "machine").concat(), expected);
    }

    let ran = scratch.run(&["report", "--merge", "empty", "absent", "--html", "page.html"]).exits(2);
    assert!(ran.err.contains("--> absent") && ran.err.contains("there is no record to merge"), "{}", ran.err);
    assert!(!scratch.path("page.html").exists());
}

/// Adds `text` to every string of a value.
fn taint(value: &mut Value, text: &str) {
    match value {
        Value::String(string) => string.insert_str(0, text),
        Value::Array(values) => values.iter_mut().for_each(|value| taint(value, text)),
        Value::Object(fields) => fields.values_mut().for_each(|value| taint(value, text)),
        _ => {}
    }
}

#[test]
fn every_text_of_a_record_stays_text() {
    let mut tainted: Value = serde_json::from_str(SAMPLE).unwrap();
    tainted["hosts"][0]["works"] = json!(false);
    tainted["hosts"][0]["obstacle"] = json!("new");
    tainted["libraries"][0]["failed_at"] = json!(1);
    taint(&mut tainted, "<img>\"\u{1b}[2J\u{202e}\nFORGED");
    let quoted_in_an_error = record("a", &[("/at", json!("<img>\u{1b}[2J\nFORGED"))]);
    let scratch = holding(&[tainted, quoted_in_an_error, record(&"long".repeat(100_000), &[])]);
    let ran = scratch.run(&["report", "--merge", "all", "--html", "page.html"]).exits(0);
    let page = scratch.read("page.html");
    assert!(page.contains("&lt;img&gt;&quot;") && !page.contains("<img"));
    for shown in [ran.screen(), page] {
        assert!(shown.contains("FORGED") && shown.len() < 50_000);
        assert!(!shown.contains(['\u{1b}', '\u{202e}']) && !shown.contains("\nFORGED"), "{shown}");
    }
}

#[test]
fn the_terminal_answers_each_question_in_turn() {
    let sample: Value = serde_json::from_str(SAMPLE).unwrap();
    let mut lift = sample["switch_uses"][0].clone();
    lift["until"] = json!(now() + 30 * MINUTE);
    let stopped = [("/hosts/0/works", json!(false)), ("/hosts/0/obstacle", json!("setting"))];
    let scratch = holding(&[
        record("mac-001", &[("/switches", json!([lift])), ("/switch_uses", json!([lift, sample["switch_uses"][0]]))]),
        record("mac-002", &commit("a", now() - DAYS)),
        record("mac-003", &stopped),
    ]);
    let screen = scratch.run(&["report", "--merge", "all"]).screen();
    let filters = vec![(r"\d{4}-\d\d-\d\d", "YYYY-MM-DD"), (r"\d\d:\d\d", "hh:mm")];
    insta::with_settings!({ filters => filters }, { insta::assert_snapshot!(screen) });
}

#[test]
fn a_large_fleet_fits_a_few_screens_and_its_page_names_every_machine() {
    let own_library = |number: usize| {
        let changes = [
            ("/libraries/0/name", json!(format!("local-{number}"))),
            ("/libraries/0/in_force", json!(number.is_multiple_of(2))),
        ];
        record(&format!("mac-{number:03}"), &changes)
    };
    let scratch = holding(&(0..200).map(own_library).collect::<Vec<_>>());
    let ran = scratch.run(&["report", "--merge", "all", "--html", "page.html"]).exits(0);
    assert!(ran.out.lines().count() < 100 && ran.out.contains("show 88 more"), "{}", ran.out);
    let page = scratch.read("page.html");
    assert!((0..200).all(|number| page.contains(&format!(">mac-{number:03}<"))));
    for outside in ["http:", "https:", "src=", "href=", "url("] {
        assert!(!page.contains(outside), "{outside}");
    }
}
