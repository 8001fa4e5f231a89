//! Time, with only the arithmetic that timers need.

use super::child::{FamilyMember, family};
use super::impossible;
use core::{cmp::Reverse, time::Duration};

pub(super) const SECOND: u32 = 1_000_000_000;

/// A `Duration` with its own subtraction. That of `Duration` takes three times the code on a 32-bit
/// processor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Time {
    pub(super) seconds: u64,
    pub(super) nanos: u32,
}

impl Time {
    pub const ZERO: Self = Self { seconds: 0, nanos: 0 };

    #[inline]
    pub const fn of(duration: Duration) -> Self {
        Self { seconds: duration.as_secs(), nanos: duration.subsec_nanos() }
    }

    #[inline]
    pub(crate) const fn duration(self) -> Duration {
        if self.nanos < SECOND { Duration::new(self.seconds, self.nanos) } else { impossible() }
    }

    /// The time in nanoseconds, capped at 136 years. That is more than any run of brief timers
    /// could use up.
    #[inline]
    pub const fn in_nanos(self) -> u64 {
        let seconds = if self.seconds >> 32 == 0 { self.seconds as u32 } else { u32::MAX };
        seconds as u64 * SECOND as u64 + self.nanos as u64
    }

    /// `self` is the time that still has to pass. This takes from it the time until a timer with
    /// this wait, or all of it if the timer is due later. For a late timer, time goes back to when
    /// it was due, and has to pass again.
    ///
    /// Returns how far time moves ahead, and how far back.
    #[inline]
    pub(super) fn spend_until(&mut self, wait: Option<Wait>) -> (Duration, Duration) {
        let rest = self.duration();
        let ahead = wait.map_or(rest, |wait| wait.left().min(rest));
        let back = wait.map_or(Duration::ZERO, Wait::late);
        *self = Time::of(sum(difference(rest, ahead), back));
        (ahead, back)
    }

    /// The difference, and whether it went below zero.
    #[inline]
    pub(crate) fn minus(self, other: Self) -> (Self, bool) {
        let (nanos, borrows) = self.nanos.overflowing_sub(other.nanos);
        let nanos = if borrows { nanos.wrapping_add(SECOND) } else { nanos };
        let (seconds, is_negative) = self.seconds.overflowing_sub(other.seconds);
        let (seconds, turns_negative) = seconds.overflowing_sub(u64::from(borrows));
        (Self { seconds, nanos }, is_negative | turns_negative)
    }
}

/// Like `Duration::from_nanos`, for a number of any size. One that is too large gives `Duration::MAX`.
#[inline]
pub(crate) const fn from_nanos(nanos: u128) -> Duration {
    // Dividing 128 bits is slow, and only a time beyond 584 years needs it.
    if nanos <= u64::MAX as u128 {
        Duration::from_nanos(nanos as u64)
    } else if nanos <= Duration::MAX.as_nanos() {
        Duration::new((nanos / SECOND as u128) as u64, (nanos % SECOND as u128) as u32)
    } else {
        Duration::MAX
    }
}

/// Like `saturating_add`. That method would leave the panic of `Duration::new` in a program that is
/// optimised for size.
#[inline]
pub(super) fn sum(one: Duration, other: Duration) -> Duration {
    let nanos = one.subsec_nanos() + other.subsec_nanos();
    let (carry, nanos) = if nanos < SECOND { (0, nanos) } else { (1, nanos - SECOND) };
    let seconds =
        one.as_secs().checked_add(other.as_secs()).and_then(|whole| whole.checked_add(carry));
    seconds.map_or(Duration::MAX, |seconds| Time { seconds, nanos }.duration())
}

/// Like `saturating_sub`, for the same reason as `sum`.
#[inline]
pub(super) fn difference(whole: Duration, part: Duration) -> Duration {
    let (rest, is_negative) = Time::of(whole).minus(Time::of(part));
    if is_negative { Duration::ZERO } else { rest.duration() }
}

/// How long it is until a timer is due. The timer with the least `Wait` fires first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Wait {
    /// The timer's step failed in an earlier call, and is tried again now.
    Retry,
    /// The timer came due this long before the end of a `catch_up`. The duration only sets the
    /// order.
    Missed(Reverse<Duration>),
    /// The timer is late by this much, which is never zero.
    Over(Reverse<Duration>),
    Left(Duration),
}

impl Wait {
    #[inline]
    pub fn between(passed: Duration, whole: Duration) -> Self {
        if passed <= whole {
            Wait::Left(difference(whole, passed))
        } else {
            Wait::Over(Reverse(difference(passed, whole)))
        }
    }

    #[inline]
    pub fn left(self) -> Duration {
        if let Wait::Left(left) = self { left } else { Duration::ZERO }
    }

    #[inline]
    pub fn late(self) -> Duration {
        if let Wait::Over(Reverse(late)) = self { late } else { Duration::ZERO }
    }

    /// The wait once time has moved by `ahead` less `back`.
    pub(super) fn shifted(self, ahead: Duration, back: Duration) -> Self {
        Self::between(sum(self.late(), ahead), sum(self.left(), back))
    }
}

#[diagnostic::on_unimplemented(
    message = "a timer can't wait for a `{Self}`",
    label = "not a `Duration` or an `Option<Duration>`",
    note = "write a literal such as `250ms`, or an expression such as `Duration::from_millis(…)`"
)]
pub trait Delay {
    fn or_none(self) -> Option<Duration>;
}

impl Delay for Duration {
    #[inline]
    fn or_none(self) -> Option<Duration> {
        Some(self)
    }
}

impl Delay for Option<Duration> {
    #[inline]
    fn or_none(self) -> Option<Duration> {
        self
    }
}

/// Notices timers that restart one another with no time passing.
pub struct Stall {
    dt: Time,
    steps: usize,
    machines: usize,
}

impl Stall {
    #[inline]
    pub fn new(dt: Time) -> Self {
        Self { dt, steps: 0, machines: 1 }
    }

    /// Counts the step of the timer in `slot`, which fires with `dt` still to pass. Panics after
    /// too many steps at one instant. The limit allows one more step for each slot, since the
    /// timers that were running already may all be due at once.
    #[inline]
    pub fn count(
        &mut self,
        dt: Time,
        machine: &impl FamilyMember,
        slot: usize,
        name: &str,
        max_steps: usize,
        slots: usize,
    ) {
        if self.steps_at(dt) > max_steps.saturating_add(slots) {
            stalls(name, max_steps, machine.timer_text(slot));
        }
    }

    /// Like `count`, for a parent. Each machine of the family may take that many steps.
    #[inline]
    pub fn count_family<M: FamilyMember>(
        &mut self,
        dt: Time,
        parent: &M,
        name: &str,
        max_steps: usize,
        slots: usize,
    ) {
        if !M::MAY_STALL {
            return;
        }
        let (steps, limit) = (self.steps_at(dt), max_steps.saturating_add(slots));
        // Counting the machines takes long, so it is done once for an instant, and only if it
        // matters.
        if steps - 1 == limit {
            self.machines = family::size(parent);
        }
        if steps > limit.saturating_mul(self.machines) {
            stalls(name, max_steps, family::first_timer_text(parent));
        }
    }

    #[inline]
    fn steps_at(&mut self, dt: Time) -> usize {
        self.steps = if dt == self.dt { self.steps + 1 } else { 1 };
        self.dt = dt;
        self.steps
    }
}

#[cold]
fn stalls(machine: &str, max_steps: usize, timer: &str) -> ! {
    panic!(
        "`{machine}` took more than {max_steps} steps without settling, as {timer} keeps firing \
         with no time passing; give it a duration above zero, or raise `#[fsm(max_steps = …)]`"
    )
}
