//! This module parses the start of a period, such as `30d`, `2026-01-31` or `2026-01-31T12:00:00Z`.

use std::str::FromStr;

use jiff::civil::Date;
use jiff::tz::TimeZone;

use crate::ledger;

const HOUR: u64 = 60 * 60 * 1000;
const DAY: u64 = 24 * HOUR;
/// There is no `m`, which could mean minutes or months.
const UNITS: [(char, u64); 4] = [('h', HOUR), ('d', DAY), ('w', 7 * DAY), ('y', 366 * DAY)];

/// The value is Unix time in milliseconds.
#[derive(Debug, Clone, Copy, Default)]
pub struct Since(pub u64);

impl FromStr for Since {
    type Err = &'static str;

    fn from_str(written: &str) -> Result<Self, Self::Err> {
        let now = ledger::now();
        if let Some(age) = age(written) {
            return Ok(Self(now.saturating_sub(age)));
        }
        match start_of_day(written).or_else(|| instant(written)) {
            Some(start) if start > now => Err("that date is in the future"),
            Some(start) => Ok(Self(start)),
            None => Err(
                "write an age, such as 12h, 30d, 8w or 1y, a day, such as 2026-01-31, or a time with its zone, such as 2026-01-31T12:00:00Z",
            ),
        }
    }
}

fn age(written: &str) -> Option<u64> {
    let (sign, unit) = UNITS.into_iter().find(|(sign, _)| written.ends_with(*sign))?;
    let number: u64 = written.strip_suffix(sign)?.parse().ok()?;
    Some(number.saturating_mul(unit))
}

/// Parses a time that states its offset from UTC.
fn instant(written: &str) -> Option<u64> {
    let time: jiff::Timestamp = written.parse().ok()?;
    Some(time.as_millisecond().max(0) as u64)
}

/// Parses a date, and returns the start of that day in the local time zone.
fn start_of_day(written: &str) -> Option<u64> {
    let day: Date = written.parse().ok()?;
    // Jiff also reads a day with a time, which we would ignore.
    if day.to_string() != written {
        return None;
    }
    let start = day.to_zoned_datetime(TimeZone::system()).ok()?;
    Some(start.timestamp().as_millisecond().max(0) as u64)
}
