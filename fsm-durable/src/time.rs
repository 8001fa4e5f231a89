//! The wall clock, which is the only one that goes on from one process to the next.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

/// When a step takes place. Time never goes back for a machine, whatever these say.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Time {
    /// When the input came. Timers that were due by then fire first, and later ones wait.
    pub input: SystemTime,
    /// The clock, which is later if the input has waited. It only tells an `every` which beats are past.
    pub now: SystemTime,
}

impl Time {
    /// For an input that is taken as it comes.
    pub fn at(now: SystemTime) -> Self {
        Self { input: now, now }
    }
}

/// Nanoseconds since 1970. They end in 2262, where SQLite's integers do.
pub(crate) type Nanos = i64;

pub(crate) fn nanos(time: SystemTime) -> Nanos {
    later(0, time.duration_since(UNIX_EPOCH).unwrap_or_default())
}

pub(crate) fn now() -> Nanos {
    nanos(SystemTime::now())
}

pub(crate) fn system_time(time: Nanos) -> SystemTime {
    UNIX_EPOCH + between(0, time)
}

pub(crate) fn later(time: Nanos, by: Duration) -> Nanos {
    time.saturating_add(by.as_nanos().try_into().unwrap_or(Nanos::MAX))
}

/// Zero if they are the other way round.
pub(crate) fn between(earlier: Nanos, later: Nanos) -> Duration {
    Duration::from_nanos(later.saturating_sub(earlier).try_into().unwrap_or(0))
}
