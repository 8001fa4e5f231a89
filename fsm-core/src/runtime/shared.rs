//! `fsm-chart`'s shared step, in terms of a machine's own ids and with its room on the stack.

use crate::{Outcome, StateId};
use core::marker::PhantomData;
use fsm_chart::{Array, Extent, MACHINE, Node, NodeId, Selected, TransitionId, Work, at};

/// The active states that a transition leaves.
#[derive(Clone, Copy)]
pub enum Exits<Id> {
    Nothing,
    Everything,
    Inside(Id),
    Regions(&'static [NodeId]),
    /// Not known until its `try` or `match` has run.
    Undecided,
}

impl<Id: StateId> Exits<Id> {
    fn extent(self) -> Extent<'static> {
        match self {
            Exits::Nothing => Extent::Nothing,
            Exits::Everything => Extent::Inside(MACHINE),
            Exits::Inside(state) => Extent::Inside(NodeId::at(state.index() + 1)),
            Exits::Regions(regions) => Extent::Regions(regions),
            Exits::Undecided => Extent::Undecided,
        }
    }
}

/// A step in which several regions may each take a transition. `STATES` counts the machine too.
/// `LEAVES` is the most leaves that are active at once.
pub struct SharedStep<Id, const STATES: usize, const LEAVES: usize>(
    fsm_chart::SharedStep<'static, [bool; STATES], [Selected<'static>; LEAVES]>,
    PhantomData<Id>,
);

fn id<Id: StateId>(state: NodeId) -> Id {
    *at(Id::ALL, state.index() - 1)
}

impl<Id: StateId, const STATES: usize, const LEAVES: usize> SharedStep<Id, STATES, LEAVES> {
    pub fn new(tree: &'static [Node]) -> Self {
        Self(
            fsm_chart::SharedStep::new(tree, [false; STATES], [Selected::NONE; LEAVES]),
            PhantomData,
        )
    }

    /// `Some(None)` is the machine.
    pub fn next_state(&mut self, is_active: impl Fn(Id) -> bool) -> Option<Option<Id>> {
        let state = self.0.next_state(&|state| is_active(id(state)))?;
        Some((state != MACHINE).then(|| id(state)))
    }

    pub fn select(&mut self, transition: u32, exits: Exits<Id>) {
        self.0.select(TransitionId(transition), exits.extent());
    }

    pub fn select_inside(&mut self, transition: u32, state: Id) {
        self.select(transition, Exits::Inside(state));
    }

    pub fn defer(&mut self) {
        self.0.defer();
    }

    pub fn any_selected(&self) -> bool {
        self.0.any_selected()
    }

    pub fn is_deferred(&self) -> bool {
        self.0.is_deferred()
    }

    pub fn outcome<E>(&self) -> Outcome<E> {
        if self.0.has_moved() { Outcome::Transitioned } else { Outcome::Stayed }
    }

    pub fn next_work(&mut self, is_active: impl Fn(Id) -> bool) -> Option<Work<Id, u32>> {
        Some(match self.0.next_work(&|state| is_active(id(state)))? {
            Work::Exit(state) => Work::Exit(id(state)),
            Work::Take(transition) => Work::Take(transition.0),
            Work::Enter(state) => Work::Enter(id(state)),
        })
    }

    pub fn left(&mut self, exits: Exits<Id>) {
        self.0.left(exits.extent());
    }
}

#[diagnostic::on_unimplemented(
    message = "this binding would move a `{Self}` out of an event that other regions also see",
    label = "bound by value in a shared step",
    note = "bind it with `ref`, or make the payload `Copy`"
)]
pub trait CopyOrRef {}

#[diagnostic::do_not_recommend]
impl<T: Copy> CopyOrRef for T {}

/// Turns a move out of a shared event into an error that explains itself.
#[inline]
pub fn copy_or_ref<T: CopyOrRef>(_binding: &T) {}

/// A shared step whose regions can't conflict. It holds the transition that each region has
/// selected, counted from 1 in that region.
pub struct Turns<const REGIONS: usize> {
    picked: Array<u32, REGIONS>,
    any_selected: bool,
    has_moved: bool,
}

impl<const REGIONS: usize> Turns<REGIONS> {
    pub const NONE: Self =
        Self { picked: Array([0; REGIONS]), any_selected: false, has_moved: false };

    #[inline]
    pub fn pick(&mut self, region: usize, transition: u32, moves: bool) {
        (self.picked[region], self.any_selected) = (transition, true);
        self.has_moved |= moves;
    }

    #[inline]
    pub fn picked(&self, region: usize) -> u32 {
        self.picked[region]
    }

    #[inline]
    pub fn any_selected(&self) -> bool {
        self.any_selected
    }

    #[inline]
    pub fn outcome<E>(&self) -> Outcome<E> {
        if self.has_moved { Outcome::Transitioned } else { Outcome::Stayed }
    }
}
