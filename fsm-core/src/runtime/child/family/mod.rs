//! One line of time for a machine and all its children, at any depth.
//!
//! Generated code only passes a [`Query`] or a [`Command`] on to its timers and its children. What
//! those mean is written once, in `query` and `command`. Timers go by slot, and a machine's children are numbered after
//! its own slots.

mod command;
mod query;

pub use command::*;
pub use query::*;

use super::FamilyMember;
use crate::runtime::Time;
use core::time::Duration;

/// Lets time pass until the family's earliest timer that is due within `dt`, and returns its slot.
/// The time that passed is taken from `dt`. If no timer is due, all of `dt` passes.
#[inline]
pub fn next_due(machine: &mut impl FamilyMember, dt: &mut Time) -> Option<usize> {
    let rest = dt.duration();
    let due = first_timer(machine).filter(|&(wait, _)| wait.left() <= rest);
    let wait = due.map_or(rest, |(wait, _)| wait.left());
    if !wait.is_zero() {
        pass(machine, wait);
        *dt = dt.minus(Time::of(wait)).0;
    }
    let (_, slot) = due?;
    machine.apply(Command::Fire(slot));
    Some(slot)
}

/// Like `next_due`, for a family whose timers may be late.
#[inline]
pub fn next_due_or_late(machine: &mut impl FamilyMember, dt: &mut Time) -> Option<usize> {
    let first = first_timer(machine);
    let (ahead, back) = dt.spend_until(first.map(|(wait, _)| wait));
    if !ahead.is_zero() {
        pass(machine, ahead);
    } else if !back.is_zero() {
        apply(machine, Command::Shift { ahead, back, is_missed: false });
    }
    let (_, slot) = first.filter(|(wait, _)| wait.left() == ahead)?;
    machine.apply(Command::Fire(slot));
    Some(slot)
}

/// Begins the step of the timer that has been due the longest.
#[inline]
pub fn take_due(machine: &mut impl FamilyMember) -> Option<usize> {
    next_due(machine, &mut Time::of(Duration::ZERO))
}
