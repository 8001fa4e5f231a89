//! The states that one timer goes through.

use super::time::sum;
use super::{Brief, Time, Wait};
use core::{cmp::Reverse, time::Duration};

/// The state of one timer. A machine stores it packed, in a `Slot`.
#[derive(Clone, Copy, Debug)]
pub enum Timer {
    Off,
    /// The timer has this much time left.
    Running(Time),
    /// The timer's step has begun. If that step is cut short, the timer is still due.
    Firing,
    /// The timer has been due for some time, and its step hasn't ended.
    Late {
        by: Time,
        /// Whether the timer came due in `catch_up`, where an `every` doesn't make up for missed
        /// periods.
        is_missed: bool,
    },
    /// The timer's step returned an error.
    Failed {
        /// For an `every`, when the failed period came due. Its next periods count from then.
        beat: Option<Wait>,
        /// Whether another call has begun since, so that the timer may fire again.
        is_retried: bool,
    },
    /// The chart gained this timer after the restored snapshot was saved. It starts in the next
    /// call, because its duration may need that call's context.
    Unstarted,
}

impl Timer {
    #[inline]
    pub(super) fn waiting(wait: Wait, is_missed: bool) -> Self {
        match wait {
            Wait::Left(left) => Timer::Running(Time::of(left)),
            _ => Timer::Late { by: Time::of(wait.late()), is_missed },
        }
    }

    #[inline]
    pub(crate) fn wait(self) -> Option<Wait> {
        match self {
            Timer::Running(left) => Some(Wait::Left(left.duration())),
            Timer::Firing => Some(Wait::Left(Duration::ZERO)),
            Timer::Late { by, is_missed: false } => Some(Wait::Over(Reverse(by.duration()))),
            Timer::Late { by, is_missed: true } => Some(Wait::Missed(Reverse(by.duration()))),
            Timer::Failed { is_retried, .. } => is_retried.then_some(Wait::Retry),
            Timer::Off | Timer::Unstarted => None,
        }
    }

    /// How long ago the period of an `every` came due, if it has to make up for that.
    #[inline]
    pub(super) fn behind(self) -> Time {
        match self {
            Timer::Late { by, is_missed: false } => by,
            Timer::Failed { beat: Some(beat), .. } => Time::of(beat.late()),
            _ => Time::ZERO,
        }
    }

    /// Moves the timer's time by `ahead` minus `back`. The timer may become late.
    #[inline]
    pub(super) fn shift(&mut self, ahead: Duration, back: Duration, is_missed: bool) {
        match *self {
            Timer::Off => return,
            Timer::Running(left) if back.is_zero() => {
                if let (left, false) = left.minus(Time::of(ahead)) {
                    return *self = Timer::Running(left);
                }
            }
            _ => {}
        }
        self.shift_beyond(ahead, back, is_missed);
    }

    fn shift_beyond(&mut self, ahead: Duration, back: Duration, is_missed: bool) {
        // Of missed timers only the order matters, and a brief one counts only near or far.
        let ahead = if is_missed && ahead > Brief::NEAR { ahead.max(Brief::FAR) } else { ahead };
        match (self.wait(), &mut *self) {
            (_, Timer::Failed { beat, .. }) => {
                *beat = beat.filter(|_| !is_missed).map(|beat| beat.shifted(ahead, back));
            }
            (_, Timer::Late { by, is_missed: true }) => {
                if is_missed {
                    *by = Time::of(sum(by.duration(), ahead));
                }
            }
            (Some(wait), _) => *self = Timer::waiting(wait.shifted(ahead, back), is_missed),
            (None, _) => {}
        }
    }

    /// All that a later call or a snapshot could tell about the timer.
    #[inline]
    pub(super) fn saved(self) -> Saved {
        match self {
            Timer::Off => Saved::Off,
            Timer::Unstarted => Saved::Unstarted,
            Timer::Running(left) => Saved::Left(left.duration()),
            Timer::Firing | Timer::Late { is_missed: true, .. } => Saved::Left(Duration::ZERO),
            Timer::Late { by, is_missed: false } => Saved::Late(by.duration()),
            Timer::Failed { .. } => Saved::Failed { late: self.behind().duration() },
        }
    }
}

/// A timer as a snapshot sees it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Saved {
    /// The timer has fired or was cancelled, or its duration was `None`.
    Off,
    Left(Duration),
    /// The timer is late by this much, which is never zero.
    Late(Duration),
    Failed {
        late: Duration,
    },
    Unstarted,
}
