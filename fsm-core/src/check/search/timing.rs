//! Which timers count down in a location, and what must happen there before any time can pass.

use super::Searchable;
use super::automaton::Action;
use super::zone::TimerSet;
use crate::check::hooks::catching;
use crate::check::{World, step, timeline};
use crate::runtime::{Timer, checking};
use core::cell::{Cell, RefCell};
use core::time::Duration;
use std::vec::Vec;

/// A failed `every` can fall behind without end. It is followed for this many of the longest duration.
const MOST_DURATIONS_BEHIND: u32 = 4;

/// What the search knows about time in one location.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Timing {
    /// How many machines are on the timeline.
    pub machines: usize,
    /// By timer: its machine, unless it is paused.
    pub owners: Vec<Option<u32>>,
    /// What a machine's next `advance` does before any time passes.
    pub first: Vec<Action>,
    pub has_failed_every: bool,
    /// Whether a failed `every` has missed so many periods that the search follows it no further.
    pub is_far_behind: bool,
    /// Whether no time may pass.
    pub is_urgent: bool,
    /// The timers that count down here. There are none while it is urgent.
    pub counting: TimerSet,
    /// Whether this lies in the middle of a move that takes time, where no test may look.
    pub is_in_move: bool,
}

impl Timing {
    /// `timers` is the number of marked timers, which is zero without marks. `longest` is the most
    /// time that a timer has had left so far, and this function updates it.
    pub fn of<W: Searchable>(
        location: &W,
        machines: usize,
        timers: usize,
        has_marks: bool,
        longest: &Cell<Duration>,
    ) -> Self {
        let world = &mut location.clone();
        let owners = std::vec![None; timers];
        let timing = RefCell::new(Timing { machines, owners, ..Timing::default() });
        timeline::show_timers(world, &|machine, timer| {
            let mut timing = timing.borrow_mut();
            longest.set(longest.get().max(timeline::time_left(timer).unwrap_or_default()));
            if let Timer::Failed { beat: Some(beat), .. } = timer {
                timing.has_failed_every = true;
                timing.is_far_behind |= beat.late() / MOST_DURATIONS_BEHIND > longest.get();
            }
            if let Some(number) = number_of(timer).filter(|_| has_marks) {
                timing.owners[number] = Some(machine as u32);
            }
        });
        let mut timing = timing.into_inner();
        let is_due = |world: &mut W| timeline::next_due(world, |_| true) == Some(Duration::ZERO);
        let firing =
            if !has_marks || is_due(world) { step::next_to_fire(world) } else { Vec::new() };
        for machine in 0..machines {
            if firing.contains(&machine) {
                timing.first.push(Action::Fire(machine as u32));
            }
            if timeline::next_due(world, |other| other == machine) != Some(Duration::ZERO)
                && settles_further(location, machine)
            {
                timing.first.push(Action::Settle(machine as u32));
            }
        }
        timing.is_urgent = !timing.first.is_empty() || !location.may_wait();
        if !timing.is_urgent {
            timing.counting = (0..timers).filter(|&timer| timing.owners[timer].is_some()).collect();
        }
        timing
    }
}

/// The number in a timer's mark. A second set of marks follows the first, and has the same numbers.
pub fn number_of(timer: Timer) -> Option<usize> {
    Some(checking::number_in(timeline::time_left(timer)?)? % TimerSet::ROOM)
}

/// Whether an `advance` by zero changes anything. A panic counts as a change, so that the edge for
/// this call reports it.
fn settles_further<W: World + Clone + Eq>(location: &W, machine: usize) -> bool {
    let mut world = location.clone();
    let result = catching(|| {
        timeline::advance(&mut world, machine, Duration::ZERO);
        Ok(())
    });
    result.is_err() || checking::unnoted(|| world != *location)
}
