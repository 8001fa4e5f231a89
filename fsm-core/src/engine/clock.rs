//! Turns elapsed time into ticks of a fixed length.

use core::time::Duration;

const DEFAULT_CATCH_UP: u32 = 5;

/// A fixed-timestep clock. It doesn't read the system's time. You tell it how much has passed.
///
/// ```
/// use core::time::Duration;
/// use fsm_core::engine::Clock;
///
/// let mut clock = Clock::new(Duration::from_millis(10)).with_catch_up(3);
/// assert_eq!(clock.advance(Duration::from_millis(25)), 2);
/// assert_eq!(clock.until_next_tick(), Duration::from_millis(5));
/// assert_eq!(clock.advance(Duration::from_secs(60)), 3);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Clock {
    /// This many ticks take exactly `period`. A single tick may not be a whole number of nanoseconds.
    ticks: u32,
    period: Duration,
    catch_up: u32,
    /// The nanoseconds since the last tick, times `ticks`. It is less than `period` in nanoseconds.
    carried: u128,
}

impl Clock {
    /// A clock whose ticks last `step`, and that catches up by at most 5 ticks at a time.
    ///
    /// # Panics
    ///
    /// If `step` is zero.
    pub const fn new(step: Duration) -> Self {
        assert!(!step.is_zero(), "a clock's step must be longer than zero");
        Self { ticks: 1, period: step, catch_up: DEFAULT_CATCH_UP, carried: 0 }
    }

    /// A clock with this many ticks a second.
    ///
    /// # Panics
    ///
    /// Unless `ticks` is from 1 to 1,000,000,000.
    pub const fn per_second(ticks: u32) -> Self {
        assert!(ticks > 0, "a clock must tick at least once a second");
        assert!(ticks <= 1_000_000_000, "a clock's step must be longer than zero");
        match 1_000_000_000 % ticks {
            0 => Self::new(Duration::from_nanos(1_000_000_000 / ticks as u64)),
            _ => Self { ticks, ..Self::new(Duration::from_secs(1)) },
        }
    }

    /// Sets the most ticks that one [`advance`](Self::advance) gives. Whole ticks beyond that are
    /// dropped, so a slow frame can't cause ever slower ones.
    ///
    /// # Panics
    ///
    /// If `ticks` is zero.
    #[must_use]
    pub const fn with_catch_up(self, ticks: u32) -> Self {
        assert!(ticks > 0, "a clock must be allowed at least one tick");
        Self { catch_up: ticks, ..self }
    }

    /// How long a tick lasts. It is rounded up to a nanosecond, so that six ticks of a sixtieth of a
    /// second are enough for a timer of 100 ms.
    pub const fn step(&self) -> Duration {
        self.time_for(self.period.as_nanos())
    }

    /// Lets `elapsed` pass, and returns how many ticks to run.
    pub fn advance(&mut self, elapsed: Duration) -> u32 {
        let total = self.carried + elapsed.as_nanos() * u128::from(self.ticks);
        self.carried = total % self.period.as_nanos();
        u32::try_from(total / self.period.as_nanos()).unwrap_or(u32::MAX).min(self.catch_up)
    }

    /// The time until the next tick is due.
    pub fn until_next_tick(&self) -> Duration {
        self.time_for(self.period.as_nanos() - self.carried)
    }

    /// How far the next tick has come, from 0 to 1, for drawing between two ticks.
    pub fn progress(&self) -> f32 {
        self.carried as f32 / self.period.as_nanos() as f32
    }

    /// The least time in which `carried` grows by this much.
    const fn time_for(&self, amount: u128) -> Duration {
        crate::runtime::from_nanos(amount.div_ceil(self.ticks as u128))
    }
}
