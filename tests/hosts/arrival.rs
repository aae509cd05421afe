//! Checks that `docs/internals/arrival.json` matches the real hosts, and that its page is up to date.

use inforce::testing::delivery::Moment;
use inforce::testing::hosts::version;
use inforce::testing::probe::reference::{CONTROL, RECORD, Reference, SWITCHED_OFF};
use inforce::testing::probe::{Outcome, Report, table};

use crate::stage::{Stage, bench_for, has_subagents, host_named};

fn stored() -> Report {
    serde_json::from_str(include_str!("../../docs/internals/arrival.json")).unwrap()
}

#[test]
fn the_page_is_generated_from_the_data() {
    assert_eq!(table::page(&stored()), include_str!("../../docs/internals/arrival.md"), "run scripts/arrival --write");
}

in_hosts!(each_reading_is_what_the_host_does, and opencode2);
fn each_reading_is_what_the_host_does(name: &str) {
    let (host, stage) = (host_named(name), Stage::new(name, &[]));
    let bench = &bench_for(name, &stage.binary);
    let mut measured = Report::default();
    for installed in [false, true] {
        measured.extend(Reference { host, version: version::of(host, &bench.user), installed, bench }.run());
    }
    assert_eq!(measured.unmeasured, []);
    let stored = stored().of_version(host.name(), Some(stage.rig.host.about.measured.unwrap().1));
    assert_eq!(measured.cells.len(), stored.cells.len());
    for cell in &measured.cells {
        let known = stored.cell(host.name(), &cell.rule, cell.moment, cell.installed).unwrap();
        assert_eq!((cell.result, &cell.version), (known.result, &known.version), "{cell:?}");
        if cell.rule == CONTROL && (cell.moment != Moment::Subagent || has_subagents(name)) {
            assert_eq!(cell.result, Outcome::NotArrived);
        }
    }
    let at_write = |row| measured.cell(host.name(), row, Moment::Write, true).unwrap().result;
    assert_eq!([at_write(RECORD), at_write(SWITCHED_OFF)], [Outcome::Arrived, Outcome::NotArrived]);
}
