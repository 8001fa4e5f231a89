//! The steps of a run on the real machines, and their names.

use super::{World, timeline};
use crate::runtime::{Time, Timer};
use core::cell::RefCell;
use core::fmt::{self, Debug, Formatter};
use core::time::Duration;
use std::{boxed::Box, format, string::String, vec::Vec};

/// The number of a machine on the timeline, or `None` if there is only one machine.
pub(super) type Whose = Option<usize>;

/// One line of a run: a move of the world, or something that time does.
#[derive(Clone, PartialEq)]
pub(super) enum Step<Move> {
    Move(Move),
    /// Time passes until the next timer, which belongs to this machine, and that timer fires.
    NextTimer(Whose),
    /// An `advance` by zero with no timer due. It retries what has failed, and tries `always` again.
    Settle(Whose),
    Wait(Duration),
    /// The last `steps` steps are made again, this many `times`.
    Repeat {
        steps: usize,
        times: u64,
    },
    /// A long step that is known to change nothing but the time left on each timer, to these values.
    Shortcut(Box<Step<Move>>, Vec<Duration>),
}

pub(super) fn whose(machine: usize, count: usize) -> Whose {
    (count > 1).then_some(machine)
}

/// The world's moves, and the timers that may fire next.
pub(super) fn possible<W: World>(world: &mut W) -> Vec<Step<W::Move>> {
    let mut moves = Vec::new();
    world.moves(&mut moves);
    let count = timeline::count_machines(world);
    let timers =
        next_to_fire(world).into_iter().map(|number| Step::NextTimer(whose(number, count)));
    moves.into_iter().map(Step::Move).chain(timers).collect()
}

/// The machines that have the next timer.
pub(super) fn next_to_fire(world: &mut impl World) -> Vec<usize> {
    let next = timeline::next_due(world, |_| true);
    let next = next.filter(|left| left.is_zero() || world.may_wait());
    let machines = 0..next.map_or(0, |_| timeline::count_machines(world));
    machines
        .filter(|&number| timeline::next_due(world, |machine| machine == number) == next)
        .collect()
}

/// Makes the last step of a run.
pub(super) fn make_last<W: World>(world: &mut W, run: &[Step<W::Move>]) {
    let Some((last, earlier)) = run.split_last() else { return };
    match last {
        Step::Move(next) => world.make(next.clone()),
        Step::NextTimer(whose) => fire_next(world, whose.unwrap_or(0)),
        Step::Settle(whose) => timeline::advance(world, whose.unwrap_or(0), Duration::ZERO),
        Step::Wait(dt) => timeline::wait(world, *dt),
        Step::Repeat { steps, times } => {
            for at in (0..*times).flat_map(|_| earlier.len() - steps..earlier.len()) {
                make_last(world, &run[..=at]);
            }
        }
        Step::Shortcut(_, values) => {
            let values = RefCell::new(values.iter());
            timeline::edit(world, &|timer| {
                let left = timeline::time_left(timer).and_then(|_| values.borrow_mut().next());
                left.map_or(timer, |&left| Timer::Running(Time::of(left)))
            });
        }
    }
}

pub(super) fn fire_next(world: &mut impl World, machine: usize) {
    let left = timeline::next_due(world, |_| true).unwrap_or_default();
    timeline::advance(world, machine, left);
}

impl<Move: Debug> Step<Move> {
    /// Whether this step can follow `earlier` steps, though it isn't among the [`possible`] ones.
    pub fn needs_no_listing(&self, world: &mut impl World, earlier: usize) -> bool {
        match *self {
            Step::Move(_) | Step::NextTimer(_) => false,
            Step::Settle(whose) => whose.unwrap_or(0) < timeline::count_machines(world),
            Step::Wait(_) => world.may_wait(),
            Step::Repeat { steps, .. } => steps <= earlier,
            Step::Shortcut(..) => true,
        }
    }

    /// Reads the name of a step that needs no listing.
    pub fn parse(name: &str) -> Option<Self> {
        Some(match Vec::from_iter(name.split_whitespace())[..] {
            ["wait", ref dt @ ..] => Step::Wait(humantime::parse_duration(&dt.join(" ")).ok()?),
            ["advance", "by", "zero"] => Step::Settle(None),
            ["advance", "machine", machine, "by", "zero"] => {
                Step::Settle(Some(machine.parse().ok()?))
            }
            ["repeat", "the", "last", steps, "steps", times, "times"] => {
                Step::Repeat { steps: steps.parse().ok()?, times: times.parse().ok()? }
            }
            _ => return None,
        })
    }

    pub fn name(&self) -> String {
        format!("{self:?}")
    }
}

/// Compares two names of moves. Spaces don't count, since compilers differ in where `stringify!`
/// puts them.
pub(super) fn are_alike(one: &str, other: &str) -> bool {
    let bare = |name| str::split_whitespace(name).flat_map(str::chars);
    bare(one).eq(bare(other))
}

impl<Move: Debug> Debug for Step<Move> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Step::Move(next) => write!(f, "{next:?}"),
            Step::NextTimer(None) => f.write_str("next timer"),
            Step::NextTimer(Some(machine)) => write!(f, "next timer of machine {machine}"),
            Step::Settle(None) => f.write_str("advance by zero"),
            Step::Settle(Some(machine)) => write!(f, "advance machine {machine} by zero"),
            Step::Wait(dt) => write!(f, "wait {}", humantime::format_duration(*dt)),
            Step::Repeat { steps, times } => {
                write!(f, "repeat the last {steps} steps {times} times")
            }
            Step::Shortcut(step, _) => step.fmt(f),
        }
    }
}
