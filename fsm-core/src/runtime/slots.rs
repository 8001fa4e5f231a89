//! How a timer is stored: as `Long`, or as the smaller `Brief`. Both count whole nanoseconds.

use super::time::{SECOND, difference};
use super::timer::Timer;
use super::{Time, Wait};
use core::time::Duration;

/// The packed form of one [`Timer`].
pub trait Slot: Copy {
    const OFF: Self;

    fn of(timer: Timer) -> Self;

    fn timer(self) -> Timer;

    /// Starts the timer with the whole of a duration from the chart.
    #[inline]
    fn start(&mut self, duration: Time) {
        *self = Self::of(Timer::Running(duration));
    }

    /// Turns the timer off, and writes no more bytes than that needs.
    fn stop(&mut self);

    /// Whether the timer is firing, late or to be retried. A running timer doesn't count, even with
    /// no time left.
    fn is_due(self) -> bool;
}

/// Any timer, in 12 bytes.
#[derive(Clone, Copy)]
#[repr(C, packed(4))]
pub struct Long {
    seconds: u64,
    /// Less than a second while the timer runs. A greater value encodes one of the other states,
    /// with the constants below.
    nanos: u32,
}

/// A timer of at most 4 s, in 7 bytes. A parent's runner may move it up to 208 days either way. It has
/// no room for the beat of an `every` that fails.
#[derive(Clone, Copy)]
#[repr(C, packed)]
pub struct Brief {
    low: u32,
    middle: u16,
    /// The two highest bits are zero while the timer runs. Otherwise they encode one of the other
    /// states.
    high: u8,
}

impl Long {
    const LATE: u32 = 1 << 30;
    const MISSED: u32 = 2 << 30;
    /// A failed `every`. The two highest bits of its seconds are the flags below.
    const BEAT: u32 = 3 << 30;
    const BEAT_IS_RETRIED: u64 = 1 << 63;
    const BEAT_IS_AHEAD: u64 = 1 << 62;
    /// This state and those below hold no time.
    const STOPPED: u32 = u32::MAX;
    const FIRING: u32 = u32::MAX - 1;
    const RETRIED: u32 = u32::MAX - 2;
    const FAILED: u32 = u32::MAX - 3;
    const UNSTARTED: u32 = u32::MAX - 4;

    #[inline]
    pub(super) const fn running(Time { seconds, nanos }: Time) -> Self {
        Self { seconds, nanos }
    }

    #[inline]
    pub(super) fn is_on_time(self) -> bool {
        matches!(self.nanos, ..SECOND | Self::STOPPED)
    }

    #[inline]
    pub(super) fn due_in(self) -> Option<Time> {
        let Self { seconds, nanos } = self;
        if nanos < SECOND {
            Some(Time { seconds, nanos })
        } else {
            self.is_due().then_some(Time::ZERO)
        }
    }

    fn with_beat(beat: Wait, is_retried: bool) -> (u64, u32) {
        let time = beat.left().max(beat.late());
        let retried = if is_retried { Self::BEAT_IS_RETRIED } else { 0 };
        let ahead = if beat.left().is_zero() { 0 } else { Self::BEAT_IS_AHEAD };
        let seconds = time.as_secs().min(Self::BEAT_IS_AHEAD - 1);
        (seconds | retried | ahead, time.subsec_nanos() | Self::BEAT)
    }

    #[inline]
    fn beat(self) -> Timer {
        let Self { seconds, nanos } = self;
        let time = Duration::new(seconds % Self::BEAT_IS_AHEAD, (nanos - Self::BEAT) % SECOND);
        let beat = match seconds & Self::BEAT_IS_AHEAD {
            0 => Wait::between(time, Duration::ZERO),
            _ => Wait::Left(time),
        };
        Timer::Failed { beat: Some(beat), is_retried: seconds & Self::BEAT_IS_RETRIED != 0 }
    }
}

impl Slot for Long {
    const OFF: Self = Self { seconds: 0, nanos: Self::STOPPED };

    #[inline]
    fn of(timer: Timer) -> Self {
        let (seconds, nanos) = match timer {
            Timer::Running(Time { seconds, nanos }) => (seconds, nanos),
            Timer::Late { by, is_missed: false } => (by.seconds, by.nanos | Self::LATE),
            Timer::Late { by, is_missed: true } => (by.seconds, by.nanos | Self::MISSED),
            Timer::Off => (0, Self::STOPPED),
            Timer::Firing => (0, Self::FIRING),
            Timer::Failed { beat: Some(beat), is_retried } => Self::with_beat(beat, is_retried),
            Timer::Failed { beat: None, is_retried: true } => (0, Self::RETRIED),
            Timer::Failed { beat: None, is_retried: false } => (0, Self::FAILED),
            Timer::Unstarted => (0, Self::UNSTARTED),
        };
        Self { seconds, nanos }
    }

    #[inline]
    fn timer(self) -> Timer {
        let Self { seconds, nanos } = self;
        match nanos {
            ..SECOND => Timer::Running(Time { seconds, nanos }),
            Self::STOPPED => Timer::Off,
            Self::FIRING => Timer::Firing,
            Self::RETRIED => Timer::Failed { beat: None, is_retried: true },
            Self::FAILED => Timer::Failed { beat: None, is_retried: false },
            Self::UNSTARTED => Timer::Unstarted,
            Self::BEAT.. => self.beat(),
            _ => Timer::Late {
                by: Time { seconds, nanos: nanos % Self::LATE },
                is_missed: nanos >= Self::MISSED,
            },
        }
    }

    #[inline]
    fn stop(&mut self) {
        self.nanos = Self::STOPPED;
    }

    #[inline]
    fn is_due(self) -> bool {
        match self.nanos {
            ..SECOND | Self::STOPPED | Self::FAILED | Self::UNSTARTED => false,
            SECOND..Self::BEAT | Self::FIRING | Self::RETRIED => true,
            _ => self.seconds & Self::BEAT_IS_RETRIED != 0,
        }
    }
}

impl Brief {
    const LATE: u8 = 1 << 6;
    const MISSED: u8 = 2 << 6;
    const FIRING: u8 = 3 << 6;
    const RETRIED: u8 = Self::FIRING + 1;
    const STOPPED: u8 = Self::FIRING + 2;
    const FAILED: u8 = Self::FIRING + 3;
    const UNSTARTED: u8 = Self::FIRING + 4;
    const MOST: u64 = (1 << 54) - 1;
    /// A missed timer is late by about this much at most, or else by about `FAR`.
    pub(super) const NEAR: Duration = Duration::from_nanos(Self::MOST / 4);
    pub(super) const FAR: Duration = Duration::MAX.saturating_sub(Self::NEAR);
    /// From here up, a missed timer's nanoseconds count back from the longest duration.
    const COUNTS_BACK: u64 = Self::MOST / 2;

    #[inline]
    const fn new(kind: u8, nanos: u64) -> Self {
        Self { low: nanos as u32, middle: (nanos >> 32) as u16, high: kind | (nanos >> 48) as u8 }
    }

    #[inline]
    pub(super) const fn running(left: Time) -> Self {
        Self::new(0, if left.in_nanos() < Self::MOST { left.in_nanos() } else { Self::MOST })
    }

    /// On a microcontroller, a call is half the code of these stores.
    #[cfg_attr(target_os = "none", inline(never))]
    #[cfg_attr(not(target_os = "none"), inline)]
    fn run_for(&mut self, nanos: u32) {
        *self = Self::new(0, nanos.into());
    }

    #[inline]
    fn bits(self) -> u64 {
        u64::from(self.high) << 48 | u64::from(self.middle) << 32 | u64::from(self.low)
    }

    #[inline]
    pub(super) fn due_in(self) -> Option<u64> {
        if self.high < Self::LATE { Some(self.bits()) } else { self.is_due().then_some(0) }
    }

    #[inline]
    pub(super) fn pass(&mut self, nanos: u64) {
        if self.high < Self::LATE {
            *self = Self::new(0, self.bits() - nanos);
        }
    }

    /// Counts down by `nanos`, and says whether the timer fires. If it does, `nanos` is left with
    /// the time after that.
    #[inline]
    pub(super) fn fires_within(&mut self, nanos: &mut u64) -> bool {
        if self.high >= Self::LATE {
            return self.is_due();
        }
        let (rest, is_short) = nanos.overflowing_sub(self.bits());
        if is_short {
            *self = Self::new(0, rest.wrapping_neg());
        } else {
            *nanos = rest;
            self.fire();
        }
        !is_short
    }

    #[inline]
    pub(super) fn fire(&mut self) {
        self.high = Self::FIRING;
    }
}

impl Slot for Brief {
    const OFF: Self = Self::new(Self::STOPPED, 0);

    #[inline]
    fn start(&mut self, duration: Time) {
        self.run_for(duration.in_nanos() as u32);
    }

    #[inline]
    fn of(timer: Timer) -> Self {
        match timer {
            Timer::Running(left) => Self::running(left),
            Timer::Late { by, is_missed: false } => {
                Self::new(Self::LATE, by.in_nanos().min(Self::MOST))
            }
            Timer::Late { by, .. } if by.in_nanos() < Self::COUNTS_BACK => {
                Self::new(Self::MISSED, by.in_nanos())
            }
            Timer::Late { by, .. } => {
                let back = Time::of(difference(Duration::MAX, by.duration())).in_nanos();
                Self::new(Self::MISSED, Self::COUNTS_BACK + back.min(Self::COUNTS_BACK))
            }
            Timer::Off => Self::OFF,
            Timer::Firing => Self::new(Self::FIRING, 0),
            Timer::Failed { is_retried: true, .. } => Self::new(Self::RETRIED, 0),
            Timer::Failed { is_retried: false, .. } => Self::new(Self::FAILED, 0),
            Timer::Unstarted => Self::new(Self::UNSTARTED, 0),
        }
    }

    #[inline]
    fn timer(self) -> Timer {
        let time = || match (self.bits() & Self::MOST, self.high) {
            (nanos @ Self::COUNTS_BACK.., Self::MISSED..) => {
                Time::of(difference(Duration::MAX, Duration::from_nanos(nanos - Self::COUNTS_BACK)))
            }
            // The usual case needs no division of 64 bits.
            (nanos, _) if nanos >> 32 == 0 => {
                Time { seconds: (self.low / SECOND).into(), nanos: self.low % SECOND }
            }
            (nanos, _) => Time::of(Duration::from_nanos(nanos)),
        };
        match self.high {
            ..Self::LATE => Timer::Running(time()),
            Self::FIRING => Timer::Firing,
            Self::STOPPED => Timer::Off,
            Self::RETRIED => Timer::Failed { beat: None, is_retried: true },
            Self::FAILED => Timer::Failed { beat: None, is_retried: false },
            Self::UNSTARTED => Timer::Unstarted,
            high => Timer::Late { by: time(), is_missed: high >= Self::MISSED },
        }
    }

    #[inline]
    fn stop(&mut self) {
        self.high = Self::STOPPED;
    }

    #[inline]
    fn is_due(self) -> bool {
        matches!(self.high, Self::LATE..=Self::RETRIED)
    }
}
