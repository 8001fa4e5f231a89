//! What a test gives the checker, and how the checker looks at its machines.

use super::Timeline;
use crate::runtime::child::family::{self, Shown};
use crate::runtime::{FamilyMember, Timer};
use core::cell::RefCell;
use core::fmt::{self, Debug, Display};
use std::vec::Vec;

/// What a check explores: machines, and whatever lies between them. Everything that can change must
/// be in the world.
///
/// For a search, the world must also be `Clone + Eq + Hash`. `Eq` alone decides which states are
/// the same, so `Hash` may leave out a part that can't be hashed.
pub trait World {
    /// One thing that may happen. `Debug` gives its name in a run.
    type Move: Clone + Debug + PartialEq;

    /// Adds the moves that are possible now.
    fn moves(&self, moves: &mut Vec<Self::Move>);

    /// Makes one of the possible moves.
    fn make(&mut self, next: Self::Move);

    /// Shows each of the world's machines to the checker.
    fn machines(&self, machines: &mut Machines<'_>);

    /// Puts each machine that has timers on the timeline, so that moves may come at any instant.
    /// The machines share one clock, and are numbered from 0 in this order. No move should then
    /// give them time.
    ///
    /// The checker calls this often, so it should change nothing unless a closure has run.
    #[inline]
    fn keep_time(&mut self, _timeline: &mut Timeline<'_>) {}

    /// Whether time may pass now. Say no while a move is urgent, such as reading a message that
    /// takes no time to arrive.
    #[inline]
    fn may_wait(&self) -> bool {
        true
    }
}

type ShowMachine<'v> = &'v mut dyn FnMut(&dyn Display, Shown<'_>);

/// Collects a world's machines, so that the checker can print their states and note which were
/// reached. See [`World::machines`].
pub struct Machines<'m>(Job<'m>);

enum Job<'j> {
    Members(ShowMachine<'j>),
    Timers(&'j dyn Fn(Timer)),
}

impl Machines<'_> {
    /// Shows any machine, with its children, under a name for the printed run.
    #[inline]
    pub fn show(&mut self, name: impl Display, machine: &impl FamilyMember) {
        match &mut self.0 {
            Job::Members(show) => {
                let show = RefCell::new(&mut **show);
                family::each_member(machine, 0, &|shown| show.borrow_mut()(&name, shown));
            }
            Job::Timers(show) => family::each_timer(machine, *show),
        }
    }
}

impl Debug for Machines<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Machines").finish_non_exhaustive()
    }
}

pub(super) fn each_machine(world: &impl World, show: ShowMachine<'_>) {
    world.machines(&mut Machines(Job::Members(show)));
}

/// Shows the timers of all machines, whether they are on the timeline or not.
pub(super) fn each_timer(world: &impl World, show: &dyn Fn(Timer)) {
    world.machines(&mut Machines(Job::Timers(show)));
}

pub(super) fn has_finished(world: &impl World) -> bool {
    let (mut any, mut all) = (false, true);
    each_machine(world, &mut |_, machine| {
        (any, all) = (true, all && (machine.is_finished || machine.depth > 0));
    });
    any && all
}
