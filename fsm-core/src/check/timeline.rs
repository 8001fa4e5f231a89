//! One line of time for all the machines of a world.

use super::World;
use crate::runtime::child::family::{self, Command};
use crate::runtime::{FamilyMember, Timer, Timers};
use core::cell::Cell;
use core::fmt::{self, Debug, Formatter};
use core::time::Duration;

/// Collects the machines whose time the checker passes. See [`World::keep_time`].
pub struct Timeline<'t> {
    job: Job<'t>,
    /// The number of the next machine.
    machine: usize,
}

/// What the checker wants done with each machine that the world puts on the timeline.
#[derive(Clone, Copy)]
enum Job<'t> {
    /// Shows each timer that isn't paused, with its machine's number.
    Show(&'t dyn Fn(usize, Timer)),
    Edit(&'t dyn Fn(Timer) -> Timer),
    /// Lets time pass for all machines but one, with no timer firing.
    PassForOthers(usize, Duration),
    Advance(usize, Duration),
}

impl Timeline<'_> {
    /// Puts a machine and its children on the timeline.
    ///
    /// The closure must call the machine's `advance` with the duration that it is given, and may
    /// deal with the outputs. Don't use the duration for anything else: a search often passes zero
    /// and changes the timers itself.
    pub fn drive<M: FamilyMember, R>(
        &mut self,
        machine: &mut M,
        advance: impl FnOnce(&mut M, Duration) -> R,
    ) {
        match self.job {
            Job::Show(show) => family::each_timer(machine, &|timer| show(self.machine, timer)),
            Job::Edit(edit) => family::apply(machine, Command::Edit(edit)),
            Job::PassForOthers(number, dt) if number != self.machine => {
                family::pass_time(machine, dt)
            }
            Job::Advance(number, dt) if number == self.machine => drop(advance(machine, dt)),
            Job::PassForOthers(..) | Job::Advance(..) => {}
        }
        self.machine += 1;
    }

    /// Adds a timer to those of the next machine. This timer runs only in a search, where no real
    /// time passes.
    pub(super) fn add_timer(&mut self, timer: &mut Timers<1>) {
        match self.job {
            Job::Show(show) => timer.iter().for_each(|timer| show(self.machine, timer)),
            Job::Edit(edit) => timer.edit(edit),
            Job::PassForOthers(..) | Job::Advance(..) => {}
        }
    }
}

impl Debug for Timeline<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.debug_struct("Timeline").finish_non_exhaustive()
    }
}

/// Does the job for each machine on the timeline, and returns how many machines there are.
#[inline]
fn run(world: &mut impl World, job: Job<'_>) -> usize {
    let mut timeline = Timeline { job, machine: 0 };
    world.keep_time(&mut timeline);
    timeline.machine
}

/// Shows each timer that isn't paused, with its machine's number. Returns how many machines there
/// are.
pub(super) fn show_timers(world: &mut impl World, show: &dyn Fn(usize, Timer)) -> usize {
    run(world, Job::Show(show))
}

pub(super) fn count_machines(world: &mut impl World) -> usize {
    show_timers(world, &|_, _| {})
}

/// Replaces every timer, paused or not. Returns how many machines there are.
#[inline]
pub(super) fn edit(world: &mut impl World, edit: &dyn Fn(Timer) -> Timer) -> usize {
    run(world, Job::Edit(edit))
}

/// The time left on a timer that isn't due yet.
pub(super) fn time_left(timer: Timer) -> Option<Duration> {
    let Timer::Running(left) = timer else { return None };
    Some(left.duration()).filter(|left| !left.is_zero())
}

/// The time until the next timer of the machines that `is_asked` accepts. Unlike `next_timeout`,
/// this ignores timers that have failed.
pub(super) fn next_due(
    world: &mut impl World,
    is_asked: impl Fn(usize) -> bool,
) -> Option<Duration> {
    let earliest = Cell::new(None);
    show_timers(world, &|machine, timer| {
        let wait = timer.wait().filter(|_| is_asked(machine)).map(|wait| wait.left());
        earliest.set(earliest.get().into_iter().chain(wait).min());
    });
    earliest.get()
}

/// Lets `dt` pass for all machines. Only this machine's timers fire, even if another's are due too.
pub(super) fn advance(world: &mut impl World, machine: usize, dt: Duration) {
    if !dt.is_zero() {
        run(world, Job::PassForOthers(machine, dt));
    }
    run(world, Job::Advance(machine, dt));
}

/// Lets `dt` pass, and fires the timers that are due within it, in the machines' order on a tie.
pub(super) fn wait(world: &mut impl World, mut dt: Duration) {
    // One machine keeps the order itself, and is much faster at it.
    while count_machines(world) > 1 {
        let Some(left) = next_due(world, |_| true).filter(|&left| left <= dt) else { break };
        let first =
            (0..).find(|&number| next_due(world, |machine| machine == number) == Some(left));
        advance(world, first.expect("some machine has that timer"), left);
        dt -= left;
    }
    for machine in 0..count_machines(world) {
        run(world, Job::Advance(machine, dt));
    }
}
