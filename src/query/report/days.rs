//! This module counts sessions and findings per day, in the local time zone.

use std::collections::BTreeMap;

use jiff::civil::Date;
use jiff::tz::TimeZone;
use serde::Serialize;

use crate::ledger::tally::Tally;

/// A clock that was far off must not make the list endless. The latest days are kept.
const MAX_DAYS: usize = 2 * 366;

#[derive(Debug, Clone, Default, Serialize)]
pub struct Day {
    /// The date has the form `2026-01-31`.
    pub day: String,
    /// This many sessions had their last event on this day.
    pub sessions: usize,
    pub findings: usize,
    pub stopped: usize,
    #[serde(rename = "mended")]
    pub fixed: usize,
}

pub fn of(tallies: &[Tally]) -> Vec<Day> {
    let zone = TimeZone::system();
    let date_of = |millis: u64| {
        let time = jiff::Timestamp::from_millisecond(millis as i64).unwrap_or_default();
        zone.to_datetime(time).date()
    };
    let mut known: BTreeMap<Date, Day> = BTreeMap::new();
    for tally in tallies {
        known.entry(date_of(tally.updated_at)).or_default().sessions += 1;
        for (at, findings) in &tally.findings {
            let day = known.entry(date_of(*at)).or_default();
            day.findings += findings.found;
            day.stopped += findings.stopped;
            day.fixed += findings.fixed;
        }
    }

    let mut days = Vec::new();
    let mut next = known.keys().next_back().copied();
    while let Some(date) = next
        && !known.is_empty()
        && days.len() < MAX_DAYS
    {
        days.push(Day { day: date.to_string(), ..known.remove(&date).unwrap_or_default() });
        next = date.yesterday().ok();
    }
    days.reverse();
    days
}
