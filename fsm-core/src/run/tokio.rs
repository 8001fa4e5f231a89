//! tokio's clock.

use super::Clock;
use ::tokio::time::{Instant, Sleep, sleep_until};
use core::{pin::Pin, time::Duration};

/// An `Instant` can't hold every `Duration`. A runner that wakes early sleeps again.
const LONGEST_SLEEP: Duration = Duration::from_secs(365 * 24 * 3600);

/// The clock of the tokio runtime, paused or not. Needs the `tokio` feature.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tokio {
    /// When the clock was first read, and how long after that it was last read.
    read: Option<(Instant, Duration)>,
}

/// The clock to give `runner` or `run`.
#[expect(non_upper_case_globals, reason = "it is written like a unit struct")]
pub const Tokio: Tokio = Tokio { read: None };

impl Tokio {
    #[inline]
    fn instant(&mut self, deadline: Duration) -> Instant {
        let &mut (start, last) = self.read.get_or_insert_with(|| (Instant::now(), Duration::ZERO));
        start + deadline.min(last + LONGEST_SLEEP)
    }
}

impl Clock for Tokio {
    type Sleep = Sleep;

    #[inline]
    fn now(&mut self) -> Duration {
        let now = Instant::now();
        let (start, last) = self.read.get_or_insert((now, Duration::ZERO));
        *last = now - *start;
        *last
    }

    #[inline]
    fn sleep_until(&mut self, deadline: Duration) -> Sleep {
        sleep_until(self.instant(deadline))
    }

    #[inline]
    fn move_deadline(&mut self, sleep: Pin<&mut Sleep>, deadline: Duration) {
        sleep.reset(self.instant(deadline));
    }
}
