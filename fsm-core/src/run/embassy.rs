//! embassy-time's clock.

use super::Clock;
use core::time::Duration;
use embassy_time::{Instant, TICK_HZ, Timer};

const SECOND: u64 = 1_000_000_000;

/// The clock of embassy-time's driver. Needs the `embassy` feature.
#[derive(Clone, Copy, Debug, Default)]
pub struct Embassy;

impl Clock for Embassy {
    type Sleep = Timer;

    #[inline]
    fn now(&mut self) -> Duration {
        let ticks = Instant::now().as_ticks();
        Duration::new(ticks / TICK_HZ, (ticks % TICK_HZ * SECOND / TICK_HZ) as u32)
    }

    #[inline]
    fn sleep_until(&mut self, deadline: Duration) -> Timer {
        let part = (u64::from(deadline.subsec_nanos()) * TICK_HZ).div_ceil(SECOND);
        Timer::at(Instant::from_ticks(
            deadline.as_secs().saturating_mul(TICK_HZ).saturating_add(part),
        ))
    }
}
