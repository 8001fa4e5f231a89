//! The running timers.

use super::{Delay, Time, Wait};
use core::cmp::Ordering;
use core::hash::{Hash, Hasher};
use core::{ops::Range, time::Duration};

#[derive(Clone, Copy, Debug)]
enum Timer {
    Off,
    /// The time left, spelled out so that it shares 16 bytes with the tag.
    Running {
        seconds: u64,
        nanos: u32,
    },
    /// Its step has begun. If that is cut short, it is still due.
    Firing,
    /// The same for one that has been due for this long.
    Late {
        seconds: u64,
        nanos: u32,
        /// Whether that was in `catch_up`, where an `every` doesn't make up for it.
        is_missed: bool,
    },
    /// Its step returned an error. It is due, but not again in this call.
    Failed,
    /// Newer than a restored snapshot, and its duration needs the context of a call.
    Unstarted,
}

impl Timer {
    #[inline]
    const fn running(Time { seconds, nanos }: Time) -> Self {
        Timer::Running { seconds, nanos }
    }

    #[inline]
    fn waiting(wait: Wait, is_missed: bool) -> Self {
        let Time { seconds, nanos } = Time::of(wait.late());
        match wait {
            Wait::Left(left) => Timer::running(Time::of(left)),
            Wait::Over(_) => Timer::Late { seconds, nanos, is_missed },
        }
    }

    #[inline]
    fn is_due(self) -> bool {
        matches!(self, Timer::Firing | Timer::Late { .. })
    }

    #[inline]
    fn due_in(self) -> Option<Time> {
        match self {
            Timer::Running { seconds, nanos } => Some(Time { seconds, nanos }),
            Timer::Firing | Timer::Late { .. } => Some(Time::ZERO),
            Timer::Off | Timer::Failed | Timer::Unstarted => None,
        }
    }

    #[inline]
    fn wait(self) -> Option<Wait> {
        match self {
            Timer::Late { seconds, nanos, .. } => {
                Some(Wait::between(Time { seconds, nanos }.duration(), Duration::ZERO))
            }
            _ => self.due_in().map(|left| Wait::Left(left.duration())),
        }
    }

    /// Moves it by `ahead` less `back`, beyond being due too.
    #[inline]
    fn shift(&mut self, ahead: Duration, back: Duration, is_missed: bool) {
        match *self {
            Timer::Off => return,
            Timer::Running { seconds, nanos } if back.is_zero() => {
                if let (left, false) = (Time { seconds, nanos }).minus(Time::of(ahead)) {
                    return *self = Timer::running(left);
                }
            }
            _ => {}
        }
        self.shift_beyond(ahead, back, is_missed);
    }

    fn shift_beyond(&mut self, ahead: Duration, back: Duration, is_missed: bool) {
        let is_missed = is_missed || matches!(self, Timer::Late { is_missed: true, .. });
        if let Some(wait) = self.wait() {
            let wait =
                Wait::between(wait.late().saturating_add(ahead), wait.left().saturating_add(back));
            *self = Timer::waiting(wait, is_missed);
        }
    }

    /// All that a later call or a snapshot could tell of it.
    #[inline]
    fn saved(self) -> Saved {
        match self {
            Timer::Off => Saved::Spent,
            Timer::Unstarted => Saved::Unstarted,
            _ => Saved::Left(self.due_in().unwrap_or(Time::ZERO).duration()),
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
        let Timer::Running { seconds, nanos } = self else { return self.is_due() };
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

impl PartialEq for Timer {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.saved() == other.saved()
    }
}

impl Eq for Timer {}

impl PartialOrd for Timer {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Timer {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        self.saved().cmp(&other.saved())
    }
}

impl Hash for Timer {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.saved().hash(hasher);
    }
}

/// A timer as a snapshot sees it.
#[derive(PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Saved {
    Spent,
    Left(Duration),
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
    pub const fn with(mut self, slot: usize, duration: Duration) -> Self {
        self.0[slot] = Timer::running(Time::of(duration));
        self
    }

    #[inline]
    pub fn start(&mut self, slot: usize, delay: impl Delay) {
        self.0[slot] = delay.or_none().map_or(Timer::Off, |left| Timer::running(Time::of(left)));
    }

    /// Starts an `every` again, from when it was due.
    #[inline]
    pub fn repeat(&mut self, slot: usize, delay: impl Delay, late: Time) {
        if let Some(period) = delay.or_none() {
            self.0[slot] = Timer::waiting(Wait::between(late.duration(), period), false);
        }
    }

    #[inline]
    pub fn stop(&mut self, slots: Range<usize>) {
        self.0[slots].fill(Timer::Off);
    }

    #[inline]
    pub(super) fn time_left(&self, slot: usize) -> Option<Duration> {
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

    /// Begins the step of the timer that has been due the longest.
    #[inline]
    pub fn take_due(&mut self) -> Option<usize> {
        let (wait, slot) = (0..SLOTS).filter_map(|slot| Some((self.wait(slot)?, slot))).min()?;
        wait.left().is_zero().then(|| self.fire(slot))?;
        Some(slot)
    }

    #[inline]
    pub(super) fn wait(&self, slot: usize) -> Option<Wait> {
        self.0[slot].wait()
    }

    #[inline]
    pub(super) fn shift(&mut self, ahead: Duration, back: Duration, is_missed: bool) {
        self.0.iter_mut().for_each(|timer| timer.shift(ahead, back, is_missed));
    }

    /// Begins a timer's step. A slot beyond these is a child's.
    #[inline]
    pub(super) fn fire(&mut self, slot: usize) {
        if let Some(timer @ Timer::Running { .. }) = self.0.get_mut(slot) {
            *timer = Timer::Firing;
        }
    }

    /// Ends a timer's step, and tells how late that was. `None` if its state has been left, and the
    /// slot may be another's by now.
    #[inline]
    pub fn spend(&mut self, slot: usize) -> Option<Time> {
        let timer = self.0.get_mut(slot).filter(|timer| timer.is_due())?;
        Some(match core::mem::replace(timer, Timer::Off) {
            Timer::Late { seconds, nanos, is_missed: false } => Time { seconds, nanos },
            _ => Time::ZERO,
        })
    }

    pub fn saved(&self, slot: usize) -> Saved {
        self.0[slot].saved()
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
