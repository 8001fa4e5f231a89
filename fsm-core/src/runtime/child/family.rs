//! One line of time for a machine and all its children, at any depth.
//!
//! Timers go by slot. A machine's children are numbered after its own slots.

use super::{Holder, Member};
use crate::Status;
#[cfg(feature = "check")]
use crate::check::world::Shown;
use crate::runtime::activities::Ticket;
use crate::runtime::{Activities, Activity, Slot, Time, Timers, Wait};
use core::time::Duration;

#[derive(Clone, Copy)]
enum Question<'l> {
    /// The next timer that can fire in this call, which one whose step has failed can't.
    Due,
    Timeout,
    Busy,
    Poisoned,
    Machines,
    /// How many results wait in a runner for a child to have room.
    #[cfg(feature = "run")]
    Blocked,
    /// How the next timer of the children in this slot is written.
    TimerText(usize),
    /// Asks for nothing, but shows the ticket of each task that is to run.
    Tickets(&'l dyn Fn(Ticket)),
    /// The same for each machine, with its depth.
    #[cfg(feature = "check")]
    Members(&'l dyn Fn(Shown<'_>), usize),
}

/// A question about a family, and the answer so far.
pub struct Look<'l> {
    question: Question<'l>,
    /// The wait, the place in written order, and the slot.
    earliest: Option<(Wait, usize, usize)>,
    count: usize,
    text: Option<&'static str>,
}

impl<'l> Look<'l> {
    #[inline]
    fn at(machine: &impl Member, question: Question<'l>) -> Self {
        let mut look = Look { question, earliest: None, count: 0, text: None };
        // The children of a finished machine rest.
        let rests = || !matches!(question, Question::Poisoned | Question::Machines);
        if !(machine.has_lost_state() || rests() && machine.is_finished()) {
            machine.look(&mut look);
        }
        look
    }

    #[inline]
    fn offer(&mut self, wait: Option<Wait>, place: usize, slot: usize) {
        if let Some(wait) = wait {
            if self.earliest.is_none_or(|(least, first, _)| (wait, place) < (least, first)) {
                self.earliest = Some((wait, place, slot));
            }
        }
    }

    #[inline]
    pub fn activities<const COUNT: usize>(&mut self, activities: &Activities<COUNT>) {
        let all = activities.0.iter().map(|activity| activity.in_runner.0);
        match self.question {
            Question::Tickets(show) => all.filter_map(|task| task.ticket).for_each(show),
            #[cfg(feature = "run")]
            Question::Blocked => self.count += all.filter(|source| source.is_blocked).count(),
            _ => {}
        }
    }

    #[inline(always)]
    pub fn timers<const SLOTS: usize>(&mut self, timers: &Timers<SLOTS, impl Slot>) {
        match self.question {
            Question::Due => {
                (0..SLOTS).for_each(|slot| self.offer(timers.wait(slot), 2 * slot + 1, slot));
            }
            Question::Timeout => self.offer(timers.next_timeout().map(Wait::Left), 0, 0),
            _ => {}
        }
    }

    #[inline]
    pub(crate) fn children(&mut self, holder: &impl Holder, slot: usize, earlier: usize) {
        if let Question::Due = self.question {
            return self.offer(holder.first_due().map(|(wait, _)| wait), 2 * earlier, slot);
        }
        for (key, child, untold) in holder.entries() {
            match self.question {
                Question::Due | Question::Timeout => {
                    let wait =
                        child.next_timeout().map(|wait| Wait::Left(wait.saturating_sub(untold)));
                    self.offer(wait, 0, 0);
                }
                Question::Busy => {
                    self.count += usize::from(!child.is_idle() || child.is_finished())
                }
                Question::Poisoned => self.count += usize::from(is_poisoned(child)),
                Question::Machines => self.count += size(child),
                #[cfg(feature = "run")]
                Question::Blocked => self.count += usize::from(has_blocked_result(child)),
                Question::TimerText(wanted) => {
                    if slot == wanted && holder.first_due().is_some_and(|(_, first)| first == key) {
                        self.text = Some(first_timer_text(child));
                    }
                }
                Question::Tickets(show) => each_ticket(child, show),
                #[cfg(feature = "check")]
                Question::Members(show, depth) => each_member(child, depth, show),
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
    TellTime,
    /// Moves the family's time ahead and back, whatever becomes due.
    Shift {
        ahead: Duration,
        back: Duration,
        is_missed: bool,
    },
    ForgetRunner,
}

impl Touch {
    #[inline(always)]
    pub fn timers<const SLOTS: usize>(self, timers: &mut Timers<SLOTS, impl Slot>) {
        match self {
            Touch::Pass(time) => timers.pass(time),
            Touch::Fire(slot) => timers.fire(slot),
            Touch::Shift { ahead, back, is_missed } => timers.shift(ahead, back, is_missed),
            Touch::TellTime | Touch::ForgetRunner => {}
        }
    }
}

#[inline]
pub(crate) fn due(machine: &impl Member) -> Option<Wait> {
    Look::at(machine, Question::Due).earliest.map(|(wait, ..)| wait)
}

#[inline]
pub(crate) fn has_finished(machine: &impl Member) -> bool {
    !machine.has_lost_state() && machine.is_finished()
}

/// No time passes for a machine that has finished.
#[inline]
pub(crate) fn touch(machine: &mut impl Member, touch: Touch) {
    if let Touch::ForgetRunner = touch {
        machine.activities().iter_mut().for_each(Activity::forget_runner);
    }
    let moves_time = matches!(touch, Touch::Pass(_) | Touch::Shift { .. });
    if !(machine.has_lost_state() || moves_time && machine.is_finished()) {
        machine.touch(touch);
    }
}

#[inline]
pub(crate) fn pass(machine: &mut impl Member, time: Duration) {
    touch(machine, Touch::Pass(time));
}

/// Begins `catch_up`.
#[inline]
pub fn miss(machine: &mut impl Member, time: Duration) {
    touch(machine, Touch::Shift { ahead: time, back: Duration::ZERO, is_missed: true });
}

/// Ends a call that has let time pass.
#[inline]
pub fn tell_time(machine: &mut impl Member) {
    touch(machine, Touch::TellTime);
}

#[inline]
pub(crate) fn each_ticket(machine: &impl Member, show: &dyn Fn(Ticket)) {
    Look::at(machine, Question::Tickets(show));
}

#[cfg(feature = "run")]
pub(crate) fn has_blocked_result(machine: &impl Member) -> bool {
    Look::at(machine, Question::Blocked).count > 0
}

/// How the timer that fires next is written.
#[cold]
pub(crate) fn first_timer_text(machine: &impl Member) -> &'static str {
    let slot = Look::at(machine, Question::Due).earliest.map_or(0, |(.., slot)| slot);
    Look::at(machine, Question::TimerText(slot)).text.unwrap_or_else(|| machine.timer_text(slot))
}

#[cfg(feature = "check")]
pub(crate) fn each_member(machine: &impl Member, depth: usize, show: &dyn Fn(Shown<'_>)) {
    Shown::of(machine, depth, show);
    Look::at(machine, Question::Members(show, depth + 1));
}

pub fn pass_time(machine: &mut impl Member, time: Duration) {
    pass(machine, time);
    tell_time(machine);
}

pub fn next_timeout(machine: &impl Member) -> Option<Duration> {
    Look::at(machine, Question::Timeout).earliest.map(|(wait, ..)| wait.left())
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
    let due = Look::at(machine, Question::Due).earliest.filter(|&(wait, ..)| wait.left() <= rest);
    let wait = due.map_or(rest, |(wait, ..)| wait.left());
    if !wait.is_zero() {
        pass(machine, wait);
        *dt = dt.minus(Time::of(wait)).0;
    }
    let (.., slot) = due?;
    machine.touch(Touch::Fire(slot));
    Some(slot)
}

/// The same in a family whose timers may be late.
#[inline]
pub fn next_due_or_late(machine: &mut impl Member, dt: &mut Time) -> Option<usize> {
    let first = Look::at(machine, Question::Due).earliest;
    let (ahead, back) = dt.spend_until(first.map(|(wait, ..)| wait));
    if !ahead.is_zero() {
        pass(machine, ahead);
    } else if !back.is_zero() {
        touch(machine, Touch::Shift { ahead, back, is_missed: false });
    }
    let (.., slot) = first.filter(|(wait, ..)| wait.left() == ahead)?;
    machine.touch(Touch::Fire(slot));
    Some(slot)
}

/// Begins the step of the timer that has been due the longest.
#[inline]
pub fn take_due(machine: &mut impl Member) -> Option<usize> {
    next_due(machine, &mut Time::of(Duration::ZERO))
}
