//! What a machine with `#[fsm(durable)]` knows of the host that steps it.

use super::time::{Delay, sum};
use super::{Activities, Unobserved, from_nanos};
use core::fmt::{self, Debug, Formatter};
use core::time::Duration;

/// How far the machine's time lags behind the wall clock.
///
/// It is `None` until a host has stepped the machine. So in a plain test, a durable machine's timers work
/// like those of any other machine.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Hosting {
    lag: Unobserved<Option<Duration>>,
}

impl Hosting {
    pub const NONE: Self = Self { lag: Unobserved(None) };

    #[inline]
    pub(crate) fn set_lag(&mut self, lag: Duration) {
        self.lag = Unobserved(Some(lag));
    }

    /// Whether the timeouts beside this task have to wait for it to start.
    #[inline]
    pub fn holds_back<const COUNT: usize>(
        &self,
        activities: &Activities<COUNT>,
        task: usize,
    ) -> bool {
        let activity = &activities.0[task];
        self.lag.0.is_some() && !activity.has_finished && !activity.in_runner.0.has_started
    }

    /// The task's id, for a snapshot. A runner's tickets mean nothing in one.
    pub fn task_id<const COUNT: usize>(
        &self,
        activities: &Activities<COUNT>,
        task: usize,
    ) -> Option<u32> {
        self.lag.0.and(activities.0[task].in_runner.0.ticket)
    }

    /// The wait for an `every`'s next period. Periods that the wall clock has passed already are
    /// skipped.
    pub fn next_beat(&self, period: impl Delay) -> Option<Duration> {
        let (period, lag) = (period.or_none()?, self.lag.0.unwrap_or_default());
        let Some(rest) = lag.as_nanos().checked_rem(period.as_nanos()) else {
            return Some(period);
        };
        Some(sum(lag - from_nanos(rest), period))
    }
}

impl Debug for Hosting {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str("Hosting")
    }
}
