//! What a test gives the checker, and how the checker looks at its machines.

use crate::runtime::Member;
use crate::runtime::child::family;
use crate::{Chart, Machine, StateId};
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
    pub fn show(&mut self, name: impl Display, machine: &impl Member) {
        let visit = RefCell::new(&mut *self.0);
        family::each_member(machine, 0, &|shown| visit.borrow_mut()(&name, shown));
    }
}

impl Debug for Machines<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Machines").finish_non_exhaustive()
    }
}

/// A machine of any type.
#[derive(Clone, Copy)]
pub(crate) struct Shown<'s> {
    pub chart: &'static Chart,
    /// How many parents it has.
    pub depth: usize,
    pub is_finished: bool,
    /// By the state's place in `StateId::ALL`.
    pub is_in: &'s dyn Fn(usize) -> bool,
}

impl Shown<'_> {
    pub fn of<M: Machine>(machine: &M, depth: usize, show: &dyn Fn(Shown<'_>)) {
        let is_in = &|state: usize| machine.is_in(M::StateId::ALL[state]);
        show(Shown { chart: M::CHART, depth, is_finished: machine.is_finished(), is_in });
    }

    fn leaves(&self) -> impl Iterator<Item = &'static str> {
        let data = self.chart.data;
        let is_active_leaf =
            move |&state: &NodeId| data.is_leaf(state) && (self.is_in)(state.index() - 1);
        data.states().filter(is_active_leaf).map(|state| data.states[state.index()].name)
    }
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
        text += &Vec::from_iter(machine.leaves()).join(", ");
    });
    text + &")".repeat(open)
}
