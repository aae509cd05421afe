//! Each record's times come from another machine's clock. This module decides how far to believe them.

const MINUTE: u64 = 60 * 1000;
const DAY: u64 = 24 * 60 * MINUTE;
/// A laptop is often closed for a long weekend, but seldom for longer than this many days.
pub const STALE_DAYS: u64 = 7;

#[derive(Debug, Clone, Copy)]
pub struct Clock {
    pub now: u64,
}

impl Clock {
    /// Checks for a time that not even a wrong time zone explains.
    pub fn is_far_ahead(self, at: u64) -> bool {
        at > self.now + DAY
    }

    /// Returns a time unless it has yet to come. A fast clock must not make its machine the measure of the others.
    pub fn believed(self, at: Option<u64>) -> Option<u64> {
        at.filter(|at| *at <= self.now + 10 * MINUTE)
    }
}

/// Checks whether more than [`STALE_DAYS`] passed between two times.
pub fn is_stale(at: u64, later: u64) -> bool {
    later.saturating_sub(at) > STALE_DAYS * DAY
}
