//! One line of time for a machine and all its children, at any depth.
//!
//! Timers go by slot. A machine's children are numbered after its own slots.

use super::{Holder, Member};
use crate::Status;
use crate::runtime::{Time, Timers};
use core::time::Duration;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Question {
    /// The next timer that can fire in this call, which one whose step has failed can't.
    Due,
    Timeout,
    Busy,
    Poisoned,
    Machines,
}

/// A question about a family, and the answer so far.
pub struct Look {
    question: Question,
    /// The wait, the place in written order, and the slot.
    earliest: Option<(Duration, usize, usize)>,
    count: usize,
}

impl Look {
    #[inline]
    fn at(machine: &impl Member, question: Question) -> Self {
        let mut look = Look { question, earliest: None, count: 0 };
        // The children of a finished machine rest.
        let rests = || matches!(question, Question::Due | Question::Timeout | Question::Busy);
        if !(machine.has_lost_state() || rests() && machine.is_finished()) {
            machine.look(&mut look);
        }
        look
    }

    #[inline]
    fn offer(&mut self, wait: Option<Duration>, place: usize, slot: usize) {
        if let Some(wait) = wait {
            if self.earliest.is_none_or(|(least, first, _)| (wait, place) < (least, first)) {
                self.earliest = Some((wait, place, slot));
            }
        }
    }

    #[inline]
    pub(super) fn childless(&mut self, machine: &impl Member) {
        if let Question::Due | Question::Timeout = self.question {
            self.offer(machine.next_timeout(), 0, 0);
        }
    }

    #[inline]
    pub fn timers<const SLOTS: usize>(&mut self, timers: &Timers<SLOTS>) {
        match self.question {
            Question::Due => {
                (0..SLOTS).for_each(|slot| self.offer(timers.due_in(slot), 2 * slot + 1, slot));
            }
            Question::Timeout => self.offer(timers.next_timeout(), 0, 0),
            _ => {}
        }
    }

    #[inline]
    pub(crate) fn children(&mut self, holder: &impl Holder, slot: usize, earlier: usize) {
        if self.question == Question::Due {
            return self.offer(holder.first_due().map(|(wait, _)| wait), 2 * earlier, slot);
        }
        for (_, child, untold) in holder.entries() {
            match self.question {
                Question::Due | Question::Timeout => {
                    let wait = child.next_timeout().map(|wait| wait.saturating_sub(untold));
                    self.offer(wait, 0, 0);
                }
                Question::Busy => {
                    self.count += usize::from(!child.is_idle() || child.is_finished())
                }
                Question::Poisoned => self.count += usize::from(is_poisoned(child)),
                Question::Machines => self.count += size(child),
            }
        }
    }
}

/// A change to a family's time.
#[derive(Clone, Copy)]
pub enum Touch {
    Pass(Duration),
    /// The step of the timer in this slot begins.
    Fire(usize),
    CatchUp,
}

impl Touch {
    #[inline]
    pub(super) fn childless(self, machine: &mut impl Member) {
        if let Touch::Pass(time) = self {
            machine.pass_time(time);
        }
    }

    #[inline]
    pub fn timers<const SLOTS: usize>(self, timers: &mut Timers<SLOTS>) {
        match self {
            Touch::Pass(time) => timers.pass(time),
            Touch::Fire(slot) => timers.fire(slot),
            Touch::CatchUp => {}
        }
    }
}

#[inline]
pub(crate) fn due(machine: &impl Member) -> Option<Duration> {
    Look::at(machine, Question::Due).earliest.map(|(wait, ..)| wait)
}

#[inline]
pub(crate) fn has_finished(machine: &impl Member) -> bool {
    !machine.has_lost_state() && machine.is_finished()
}

#[inline]
pub(crate) fn pass(machine: &mut impl Member, time: Duration) {
    if !machine.has_lost_state() && !machine.is_finished() {
        machine.touch(Touch::Pass(time));
    }
}

/// Ends a call that has let time pass.
#[inline]
pub fn catch_up(machine: &mut impl Member) {
    if !machine.has_lost_state() {
        machine.touch(Touch::CatchUp);
    }
}

pub fn pass_time(machine: &mut impl Member, time: Duration) {
    pass(machine, time);
    catch_up(machine);
}

pub fn next_timeout(machine: &impl Member) -> Option<Duration> {
    Look::at(machine, Question::Timeout).earliest.map(|(wait, ..)| wait)
}

pub fn children_are_idle(machine: &impl Member) -> bool {
    Look::at(machine, Question::Busy).count == 0
}

pub fn is_poisoned(machine: &impl Member) -> bool {
    machine.has_lost_state() || Look::at(machine, Question::Poisoned).count > 0
}

/// How many machines there are in the family.
pub fn size(machine: &impl Member) -> usize {
    1 + Look::at(machine, Question::Machines).count
}

/// Spends `dt` up to the earliest timer that is due within it, or all of it if none is.
#[inline]
pub fn next_due(machine: &mut impl Member, dt: &mut Time) -> Option<usize> {
    let rest = dt.duration();
    let due = Look::at(machine, Question::Due).earliest.filter(|&(wait, ..)| wait <= rest);
    let wait = due.map_or(rest, |(wait, ..)| wait);
    if !wait.is_zero() {
        pass(machine, wait);
        *dt = dt.minus(Time::of(wait)).0;
    }
    let (.., slot) = due?;
    machine.touch(Touch::Fire(slot));
    Some(slot)
}
