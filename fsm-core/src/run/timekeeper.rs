//! Keeps a machine's time in step with a clock.
//!
//! To *credit* time is to give it to the machine without firing any timer. A result therefore
//! reaches its state before a timer can leave that state. Crediting may make a timer late. For a
//! late timer's step, the machine's time is put back to when the timer was due, so that the timers
//! which start in that step don't drift.

use super::Clock;
use crate::runtime::child::FamilyMember;
use crate::runtime::child::family::{self, Command};
use crate::runtime::run::Root;
use crate::runtime::{Stall, Time, Wait};
use core::time::Duration;

pub(super) struct Timekeeper<'r, M: FamilyMember, K: Clock> {
    pub machine: &'r mut M,
    pub time: Reading<K>,
    stall: Stall,
}

/// The clock, and how the machine's time stands against it.
pub(super) struct Reading<K> {
    pub clock: K,
    /// The clock when time was last credited.
    pub credited: Duration,
    /// How far the machine's time has been put back from `credited`.
    owed: Duration,
    /// The clock when the chart's own code last came back from an await.
    awaited: Option<Duration>,
}

impl<K: Clock> Reading<K> {
    /// How far the machine's time is behind, as its code comes back from an await.
    pub fn lag(&mut self) -> Duration {
        let now = *self.awaited.insert(self.clock.now());
        now.saturating_sub(self.credited).saturating_add(self.owed)
    }
}

impl<'r, M: FamilyMember, K: Clock> Timekeeper<'r, M, K> {
    #[inline]
    pub fn new(machine: &'r mut M, mut clock: K) -> Self {
        // An earlier runner may have been leaked.
        family::apply(machine, Command::ForgetRunner);
        let time = Reading { credited: clock.now(), clock, owed: Duration::ZERO, awaited: None };
        Self { machine, time, stall: Stall::new(Time::ZERO) }
    }

    #[inline]
    pub fn credit(&mut self) {
        let now = self.time.clock.now();
        self.credit_until(now);
    }

    /// Ends a call by crediting the time that was put back or awaited. This doesn't read the clock.
    #[inline]
    pub fn repay(&mut self) {
        if !self.time.owed.is_zero() || self.time.awaited > Some(self.time.credited) {
            self.credit_until(self.time.awaited.unwrap_or_default());
        }
    }

    #[inline]
    fn credit_until(&mut self, now: Duration) {
        let now = now.max(self.time.credited);
        let passed = now - core::mem::replace(&mut self.time.credited, now);
        let owed = core::mem::take(&mut self.time.owed);
        self.shift(passed.saturating_add(owed), Duration::ZERO);
    }

    #[inline]
    fn shift(&mut self, ahead: Duration, back: Duration) {
        if ahead != back {
            family::apply(self.machine, Command::Credit { ahead, back });
        }
    }

    /// Has every child catch up with the time that was credited, before the caller can look at them.
    #[inline]
    pub fn tell_time(&mut self) {
        family::tell_time(self.machine);
    }

    /// The clock's time when the next timer is due, unless its step has failed.
    #[inline]
    pub fn deadline(&self) -> Option<Duration> {
        family::due(self.machine).map(|wait| self.time.credited.saturating_add(wait.left()))
    }

    #[inline]
    pub fn note_progress(&mut self) {
        self.stall = Stall::new(Time::ZERO);
    }

    /// Prepares the step of the first timer that was due when the clock showed `by`. Returns
    /// whether there is such a timer.
    #[inline]
    pub fn begin_timer(&mut self, by: Duration) -> bool
    where
        M: Root,
    {
        let Reading { credited, awaited, .. } = self.time;
        let was_due = |wait: &Wait| *wait <= Wait::between(credited - by, Duration::ZERO);
        let Some(late) = family::due(self.machine).filter(was_due).map(Wait::late) else {
            return false;
        };
        let instant = Time::of(credited).minus(Time::of(late)).0;
        self.stall.count_family(instant, self.machine, M::NAME, M::MAX_STEPS, 0);
        // What follows an await counts from then, so time never goes back beyond one.
        self.time.owed = awaited.map_or(late, |awaited| late.min(credited.saturating_sub(awaited)));
        self.shift(Duration::ZERO, self.time.owed);
        true
    }
}

impl<M: FamilyMember, K: Clock> Drop for Timekeeper<'_, M, K> {
    fn drop(&mut self) {
        self.credit();
        self.tell_time();
        family::apply(self.machine, Command::ForgetRunner);
    }
}
