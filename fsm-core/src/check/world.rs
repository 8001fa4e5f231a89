//! What a test gives the checker, and how the checker looks at its machines.

use crate::runtime::FamilyMember;
use crate::runtime::child::family::{self, Shown};
use core::cell::RefCell;
use core::fmt::{self, Debug, Display, Write};
use fsm_chart::{NodeId, Tree};
use std::{string::String, vec::Vec};

/// Machines, and whatever lies between them. All that can change must be in it.
///
/// For a search it is also `Clone + Eq + Hash`. `Eq` alone says which states are the same, so `Hash`
/// may leave out a part that has none.
pub trait World {
    /// One thing that may happen. `Debug` gives its name in a run.
    type Move: Clone + Debug + PartialEq;

    /// Adds the moves that are possible now.
    fn moves(&self, moves: &mut Vec<Self::Move>);

    /// Makes one of them.
    fn make(&mut self, next: Self::Move);

    /// Shows each of its machines.
    fn machines(&self, machines: &mut Machines<'_>);
}

type Visit<'v> = &'v mut dyn FnMut(&dyn Display, Shown<'_>);

/// Takes a world's machines, to print their states and to note which were reached.
pub struct Machines<'m>(Visit<'m>);

impl Machines<'_> {
    /// Shows any machine, with its children, under a name for the printed run.
    pub fn show(&mut self, name: impl Display, machine: &impl FamilyMember) {
        let visit = RefCell::new(&mut *self.0);
        family::each_member(machine, 0, &|shown| visit.borrow_mut()(&name, shown));
    }
}

impl Debug for Machines<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Machines").finish_non_exhaustive()
    }
}

fn active_leaves(machine: Shown<'_>) -> impl Iterator<Item = &'static str> {
    let data = machine.chart.data;
    let is_active_leaf =
        move |&state: &NodeId| data.is_leaf(state) && (machine.is_in)(state.index() - 1);
    data.states().filter(is_active_leaf).map(|state| data.states[state.index()].name)
}

pub(super) fn each_machine(world: &impl World, visit: Visit<'_>) {
    world.machines(&mut Machines(visit));
}

pub(super) fn has_finished(world: &impl World) -> bool {
    let (mut any, mut all) = (false, true);
    each_machine(world, &mut |_, machine| {
        (any, all) = (true, all && (machine.is_finished || machine.depth > 0));
    });
    any && all
}

/// The active leaves, such as `a: Online (Flight: Sent) (Flight: Lost); b: Idle`.
pub(super) fn describe(world: &impl World) -> String {
    let (mut text, mut open) = (String::new(), 0);
    each_machine(world, &mut |name, machine| {
        let kept = machine.depth.saturating_sub(1);
        text += &")".repeat(open - kept);
        open = machine.depth;
        let start = text.len();
        let _ = match (machine.depth, start) {
            (0, 0) => write!(text, "{name}"),
            (0, _) => write!(text, "; {name}"),
            _ => write!(text, " ({}", machine.chart.name()),
        };
        text += if text.len() > start { ": " } else { "" };
        text += &Vec::from_iter(active_leaves(machine)).join(", ");
    });
    text + &")".repeat(open)
}
