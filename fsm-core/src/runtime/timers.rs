//! The running `after` timers.

use super::Time;
use core::{ops::Range, time::Duration};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Timer {
    Off,
    /// The time left, spelled out so that it shares 16 bytes with the tag.
    Running {
        seconds: u64,
        nanos: u32,
    },
    /// Its step has begun. If that is cut short, it is still due.
    Firing,
    /// Its step returned an error. It is due, but not again in this call.
    Failed,
    /// Newer than a restored snapshot, and its duration needs the context of a call.
    Unstarted,
}

impl Timer {
    #[inline]
    fn running(Time { seconds, nanos }: Time) -> Self {
        Timer::Running { seconds, nanos }
    }

    #[inline]
    fn due_in(self) -> Option<Time> {
        match self {
            Timer::Running { seconds, nanos } => Some(Time { seconds, nanos }),
            Timer::Firing => Some(Time::ZERO),
            Timer::Off | Timer::Failed | Timer::Unstarted => None,
        }
    }

    #[inline]
    fn pass(&mut self, time: Time) {
        if let Timer::Running { seconds, nanos } = *self {
            let (left, is_over) = Time { seconds, nanos }.minus(time);
            *self = Timer::running(if is_over { Time::ZERO } else { left });
        }
    }

    /// [`Timers::next_due`] for the usual machine with one slot, in a fraction of the code.
    #[inline]
    fn fires_within(&mut self, dt: &mut Time) -> bool {
        let Timer::Running { seconds, nanos } = self else { return matches!(self, Timer::Firing) };
        let left = Time { seconds: *seconds, nanos: *nanos };
        let (rest, is_short) = dt.minus(left);
        if is_short {
            Time { seconds: *seconds, nanos: *nanos } = left.minus(*dt).0;
        } else {
            (*dt, *self) = (rest, Timer::Firing);
        }
        !is_short
    }
}

/// A timer as a snapshot sees it.
pub enum Saved {
    Left(Duration),
    Spent,
    Unstarted,
}

/// States that can't be active together share slots. Among active states, the order of the slots
/// is the written order of their timers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Timers<const SLOTS: usize>([Timer; SLOTS]);

impl<const SLOTS: usize> Timers<SLOTS> {
    #[inline]
    pub const fn stopped() -> Self {
        Self([Timer::Off; SLOTS])
    }

    #[inline]
    pub fn start(&mut self, slot: usize, duration: Duration) {
        self.0[slot] = Timer::running(Time::of(duration));
    }

    #[inline]
    pub fn stop(&mut self, slots: Range<usize>) {
        self.0[slots].fill(Timer::Off);
    }

    #[inline]
    fn time_left(&self, slot: usize) -> Option<Duration> {
        match self.0[slot] {
            Timer::Off => None,
            timer => Some(timer.due_in().unwrap_or(Time::ZERO).duration()),
        }
    }

    #[inline]
    pub fn next_timeout(&self) -> Option<Duration> {
        (0..SLOTS).filter_map(|slot| self.time_left(slot)).min()
    }

    #[inline]
    pub fn pass(&mut self, time: Duration) {
        self.0.iter_mut().for_each(|timer| timer.pass(Time::of(time)));
    }

    /// Spends `dt` up to the earliest timer that is due within it, or all of it if none is.
    #[inline]
    pub fn next_due(&mut self, dt: &mut Time) -> Option<usize> {
        if let [only] = self.0.as_mut_slice() {
            return only.fires_within(dt).then_some(0);
        }
        let mut earliest = None;
        let mut wait = *dt;
        // Backwards, so that the first slot wins a tie.
        for (slot, timer) in self.0.iter().enumerate().rev() {
            if let Some(left) = timer.due_in().filter(|&left| left <= wait) {
                (earliest, wait) = (Some(slot), left);
            }
        }
        self.0.iter_mut().for_each(|timer| timer.pass(wait));
        let slot = earliest?;
        *dt = dt.minus(wait).0;
        self.0[slot] = Timer::Firing;
        Some(slot)
    }

    #[inline]
    pub(super) fn due_in(&self, slot: usize) -> Option<Duration> {
        self.0[slot].due_in().map(Time::duration)
    }

    /// Begins a timer's step. A slot beyond these is a child's.
    #[inline]
    pub(super) fn fire(&mut self, slot: usize) {
        if let Some(timer) = self.0.get_mut(slot) {
            *timer = Timer::Firing;
        }
    }

    /// Ends a timer's step. The slot may belong to a state just entered by now.
    #[inline]
    pub fn spend(&mut self, slot: usize) {
        if let Some(timer @ Timer::Firing) = self.0.get_mut(slot) {
            *timer = Timer::Off;
        }
    }

    pub fn saved(&self, slot: usize) -> Saved {
        match self.time_left(slot) {
            _ if self.is_unstarted(slot) => Saved::Unstarted,
            Some(left) => Saved::Left(left),
            None => Saved::Spent,
        }
    }

    pub fn start_later(&mut self, slot: usize) {
        self.0[slot] = Timer::Unstarted;
    }

    #[inline]
    pub fn is_unstarted(&self, slot: usize) -> bool {
        matches!(self.0[slot], Timer::Unstarted)
    }

    pub fn fail(&mut self, slot: usize) {
        self.0[slot] = Timer::Failed;
    }

    pub fn retry_failed(&mut self) {
        for timer in &mut self.0 {
            if matches!(timer, Timer::Failed) {
                *timer = Timer::Firing;
            }
        }
    }
}

impl<const SLOTS: usize> Default for Timers<SLOTS> {
    fn default() -> Self {
        Self::stopped()
    }
}
