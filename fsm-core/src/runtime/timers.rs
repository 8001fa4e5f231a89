//! All the timers of one machine.

use super::{Brief, Delay, Long, Saved, Slot, Time, Timer, Wait};
use core::cmp::Ordering;
use core::fmt::{self, Debug, Formatter};
use core::hash::{Hash, Hasher};
use core::{ops::Range, time::Duration};
use fsm_chart::Array;

/// A machine's timers, each in a slot. States that can't be active together share slots. Among
/// active states, the order of the slots is the written order of their timers.
#[derive(Clone, Copy)]
pub struct Timers<const SLOTS: usize, S = Long> {
    slots: Array<S, SLOTS>,
}

impl<const SLOTS: usize> Timers<SLOTS, Long> {
    #[inline]
    pub const fn with(mut self, slot: usize, duration: Duration) -> Self {
        self.slots.0[slot] = Long::running(Time::of(duration));
        self
    }

    /// Lets time pass until the earliest timer that is due within `dt`, and returns its slot. The
    /// time that passed is taken from `dt`. If no timer is due, all of `dt` passes.
    #[inline]
    pub fn next_due(&mut self, dt: &mut Time) -> Option<usize> {
        if SLOTS == 1 {
            return self.only_one_fires(dt).then_some(0);
        }
        let (earliest, wait) = self.earliest(*dt, Long::due_in);
        (0..SLOTS).for_each(|slot| self.count_down(slot, wait));
        let slot = earliest?;
        *dt = dt.minus(wait).0;
        self.set(slot, Timer::Firing);
        Some(slot)
    }

    /// Like `next_due`, for a machine whose timers may be late or may have failed.
    #[inline]
    pub fn next_due_or_late(&mut self, dt: &mut Time) -> Option<usize> {
        if self.slots.iter().all(|timer| timer.is_on_time()) {
            self.next_due(dt)
        } else {
            self.next_of_any_kind(dt)
        }
    }

    #[cold]
    fn next_of_any_kind(&mut self, dt: &mut Time) -> Option<usize> {
        let first = self.first();
        let (ahead, back) = dt.spend_until(first.map(|(wait, _)| wait));
        self.shift(ahead, back, false);
        let (_, slot) = first.filter(|(wait, _)| wait.left() == ahead)?;
        self.fire(slot);
        Some(slot)
    }

    /// `next_due` for a machine with one slot. That is the usual case, and takes a fraction of the
    /// code.
    #[inline]
    fn only_one_fires(&mut self, dt: &mut Time) -> bool {
        let Timer::Running(left) = self.get(0) else { return self.slots[0].is_due() };
        let (rest, is_short) = dt.minus(left);
        if is_short {
            self.set(0, Timer::Running(left.minus(*dt).0));
        } else {
            *dt = rest;
            self.set(0, Timer::Firing);
        }
        !is_short
    }
}

impl<const SLOTS: usize> Timers<SLOTS, Brief> {
    #[inline]
    pub const fn with(mut self, slot: usize, duration: Duration) -> Self {
        self.slots.0[slot] = Brief::running(Time::of(duration));
        self
    }

    /// Like `next_due` for long timers, but with `dt` in nanoseconds.
    #[inline]
    pub fn next_due(&mut self, dt: &mut u64) -> Option<usize> {
        if let [only] = self.slots.as_mut_slice() {
            return only.fires_within(dt).then_some(0);
        }
        let (earliest, wait) = self.earliest(*dt, Brief::due_in);
        self.slots.iter_mut().for_each(|timer| timer.pass(wait));
        let slot = earliest?;
        *dt -= wait;
        self.slots[slot].fire();
        Some(slot)
    }
}

impl<const SLOTS: usize, S: Slot> Timers<SLOTS, S> {
    #[inline]
    pub const fn stopped() -> Self {
        Self { slots: Array([S::OFF; SLOTS]) }
    }

    #[inline]
    fn get(&self, slot: usize) -> Timer {
        self.slots[slot].timer()
    }

    #[inline]
    fn set(&mut self, slot: usize, timer: Timer) {
        self.slots[slot] = S::of(timer);
    }

    #[inline]
    pub fn start(&mut self, slot: usize, delay: impl Delay) {
        match delay.or_none() {
            Some(left) => self.slots[slot].start(Time::of(left)),
            None => self.slots[slot] = S::OFF,
        }
    }

    /// Starts an `every` again, from when it was due.
    #[inline]
    pub fn repeat(&mut self, slot: usize, delay: impl Delay, late: Time) {
        if let Some(period) = delay.or_none() {
            self.set(slot, Timer::waiting(Wait::between(late.duration(), period), false));
        }
    }

    #[inline]
    pub fn stop(&mut self, slots: Range<usize>) {
        self.slots[slots].iter_mut().for_each(S::stop);
    }

    #[inline]
    pub fn time_left(&self, slot: usize) -> Option<Duration> {
        match self.get(slot) {
            Timer::Off => None,
            Timer::Running(left) => {
                #[cfg(feature = "check")]
                super::checking::note_read(left.duration());
                Some(left.duration())
            }
            _ => Some(Duration::ZERO),
        }
    }

    /// The timers that aren't off.
    #[cfg(feature = "check")]
    pub(crate) fn iter(&self) -> impl Iterator<Item = Timer> {
        self.slots.iter().map(|packed| packed.timer()).filter(|timer| !matches!(timer, Timer::Off))
    }

    #[cfg(feature = "check")]
    pub(crate) fn edit(&mut self, edit: &dyn Fn(Timer) -> Timer) {
        self.slots.iter_mut().for_each(|packed| *packed = S::of(edit(packed.timer())));
    }

    #[inline]
    pub fn next_timeout(&self) -> Option<Duration> {
        (0..SLOTS).filter_map(|slot| self.time_left(slot)).min()
    }

    /// A copy in which the paused timers are off.
    #[inline]
    pub fn unless_paused(mut self, paused: &[bool]) -> Self {
        self.slots
            .iter_mut()
            .zip(paused)
            .filter(|(_, is_paused)| **is_paused)
            .for_each(|(packed, _)| packed.stop());
        self
    }

    /// Changes the timers that aren't paused.
    #[inline]
    pub(super) fn change_unpaused(&mut self, paused: &[bool], change: impl FnOnce(&mut Self)) {
        let mut changed = *self;
        change(&mut changed);
        for ((packed, changed), is_paused) in self.slots.iter_mut().zip(*changed.slots).zip(paused)
        {
            if !is_paused {
                *packed = changed;
            }
        }
    }

    /// A timer that came due in `catch_up` and was paused before it fired is simply due.
    #[inline]
    pub(super) fn end_catch_up(&mut self) {
        for slot in 0..SLOTS {
            if let Timer::Late { is_missed: true, .. } = self.get(slot) {
                self.set(slot, Timer::Running(Time::ZERO));
            }
        }
    }

    /// Lets time pass in which no timer comes due.
    #[inline]
    pub fn pass(&mut self, time: Duration) {
        for slot in 0..SLOTS {
            self.count_down(slot, Time::of(time));
            if let Timer::Failed { beat: Some(beat), is_retried } = self.get(slot) {
                let beat = Some(beat.shifted(time, Duration::ZERO));
                self.set(slot, Timer::Failed { beat, is_retried });
            }
        }
    }

    #[inline]
    fn count_down(&mut self, slot: usize, time: Time) {
        if let Timer::Running(left) = self.get(slot) {
            let (left, is_over) = left.minus(time);
            self.set(slot, Timer::Running(if is_over { Time::ZERO } else { left }));
        }
    }

    /// The slot that is due first within `dt` and the time until then, or else all of `dt`.
    #[inline(always)]
    fn earliest<T: Copy + Ord>(
        &self,
        dt: T,
        due_in: impl Fn(S) -> Option<T>,
    ) -> (Option<usize>, T) {
        let (mut earliest, mut wait) = (None, dt);
        // Backwards, so that the first slot wins a tie.
        for slot in (0..SLOTS).rev() {
            if let Some(left) = due_in(self.slots[slot]).filter(|&left| left <= wait) {
                (earliest, wait) = (Some(slot), left);
            }
        }
        (earliest, wait)
    }

    /// The timer that fires next.
    #[inline]
    fn first(&self) -> Option<(Wait, usize)> {
        (0..SLOTS).filter_map(|slot| Some((self.wait(slot)?, slot))).min()
    }

    /// Begins the step of the timer that has been due the longest.
    #[inline]
    pub fn take_due(&mut self) -> Option<usize> {
        let (wait, slot) = self.first()?;
        wait.left().is_zero().then(|| self.fire(slot))?;
        Some(slot)
    }

    #[inline]
    pub(super) fn wait(&self, slot: usize) -> Option<Wait> {
        self.get(slot).wait()
    }

    #[inline]
    pub(super) fn shift(&mut self, ahead: Duration, back: Duration, is_missed: bool) {
        for slot in 0..SLOTS {
            let mut timer = self.get(slot);
            timer.shift(ahead, back, is_missed);
            self.set(slot, timer);
        }
    }

    /// Begins a timer's step. A slot beyond `SLOTS` belongs to a child, and is ignored.
    #[inline]
    pub(super) fn fire(&mut self, slot: usize) {
        if slot < SLOTS && matches!(self.get(slot), Timer::Running(_)) {
            self.set(slot, Timer::Firing);
        }
    }

    /// Ends a timer's step, turns the timer off, and returns how late it was. Returns `None` if the
    /// timer's state has been left, since the slot may belong to another timer by now.
    #[inline]
    pub fn mark_fired(&mut self, slot: usize) -> Option<Time> {
        let packed = self.slots.get_mut(slot).filter(|packed| packed.is_due())?;
        let timer = packed.timer();
        packed.stop();
        Some(timer.behind())
    }

    pub fn saved(&self, slot: usize) -> Saved {
        self.get(slot).saved()
    }

    fn all_saved(&self) -> impl Iterator<Item = Saved> {
        (0..SLOTS).map(|slot| self.saved(slot))
    }

    /// Sets a timer to what [`saved`](Self::saved) gave.
    pub fn restore(&mut self, slot: usize, saved: Saved, repeats: bool) {
        let overdue = |late| Wait::between(late, Duration::ZERO);
        let timer = match saved {
            Saved::Off => Timer::Off,
            Saved::Left(left) => Timer::Running(Time::of(left)),
            Saved::Late(late) => Timer::waiting(overdue(late), false),
            Saved::Failed { late } => {
                Timer::Failed { beat: repeats.then(|| overdue(late)), is_retried: false }
            }
            Saved::Unstarted => Timer::Unstarted,
        };
        self.set(slot, timer);
    }

    pub fn start_later(&mut self, slot: usize) {
        self.set(slot, Timer::Unstarted);
    }

    #[inline]
    pub fn is_unstarted(&self, slot: usize) -> bool {
        matches!(self.get(slot), Timer::Unstarted)
    }

    /// Ends a timer's step that has returned an error. An `on error` for another error may have left
    /// its state meanwhile.
    #[inline]
    pub fn fail(&mut self, slot: usize, repeats: bool) {
        if !self.slots.get(slot).is_some_and(|packed| packed.is_due()) {
            return;
        }
        let beat = || Wait::between(self.get(slot).behind().duration(), Duration::ZERO);
        self.set(slot, Timer::Failed { beat: repeats.then(beat), is_retried: false });
    }

    /// How many timers have failed since the last [`retry_failed`](Self::retry_failed).
    #[cfg(feature = "run")]
    pub(super) fn failed(&self) -> usize {
        let waits =
            |slot: &usize| matches!(self.get(*slot), Timer::Failed { is_retried: false, .. });
        (0..SLOTS).filter(waits).count()
    }

    /// How many timers have failed or have yet to start.
    #[cfg(feature = "alloc")]
    pub(super) fn waiting_for_a_call(&self) -> usize {
        let waits = |packed: &&S| matches!(packed.timer(), Timer::Failed { .. } | Timer::Unstarted);
        self.slots.iter().filter(waits).count()
    }

    pub fn retry_failed(&mut self) {
        for slot in 0..SLOTS {
            if let Timer::Failed { beat, .. } = self.get(slot) {
                self.set(slot, Timer::Failed { beat, is_retried: true });
            }
        }
    }
}

impl<const SLOTS: usize, S: Slot> Default for Timers<SLOTS, S> {
    fn default() -> Self {
        Self::stopped()
    }
}

impl<const SLOTS: usize, S: Slot> Debug for Timers<SLOTS, S> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Timers").field(&self.slots.map(S::timer)).finish()
    }
}

impl<const SLOTS: usize, S: Slot> PartialEq for Timers<SLOTS, S> {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        #[cfg(feature = "check")]
        super::checking::note_comparison(self.all_saved().zip(other.all_saved()));
        self.all_saved().eq(other.all_saved())
    }
}

impl<const SLOTS: usize, S: Slot> Eq for Timers<SLOTS, S> {}

impl<const SLOTS: usize, S: Slot> PartialOrd for Timers<SLOTS, S> {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<const SLOTS: usize, S: Slot> Ord for Timers<SLOTS, S> {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        self.all_saved().cmp(other.all_saved())
    }
}

impl<const SLOTS: usize, S: Slot> Hash for Timers<SLOTS, S> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.all_saved().for_each(|timer| timer.hash(hasher));
    }
}
