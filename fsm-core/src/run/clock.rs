//! Where a runner gets its time.

use core::{pin::Pin, time::Duration};

/// A clock that never goes back, and a way to sleep on it.
pub trait Clock {
    /// A future that is ready once its deadline has passed.
    type Sleep: Future<Output = ()>;

    /// The time since some moment of the clock's own choosing.
    fn now(&mut self) -> Duration;

    /// Sleeps until [`now`](Self::now) gives at least `deadline`, which may be `Duration::MAX`.
    fn sleep_until(&mut self, deadline: Duration) -> Self::Sleep;

    /// Gives a sleep another deadline. Override it where that is cheaper than a new sleep.
    fn move_deadline(&mut self, mut sleep: Pin<&mut Self::Sleep>, deadline: Duration) {
        sleep.set(self.sleep_until(deadline));
    }
}
