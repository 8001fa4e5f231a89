//! Works out which states are entered by a transition, an `initial` or a history, and where their
//! fields get their values.

use super::{Entry as Named, Model, Target};
use crate::ids::{FieldId, SnippetId};
use crate::rust::Name;
use fsm_chart::{Entry, MACHINE, NodeId, Rules, Scope, Tree};

/// A state that is entered, with the states that are entered inside it. The root of such a tree is
/// not entered itself: it only holds the states that are.
pub struct Entered<'m> {
    pub state: NodeId,
    /// The part of the target that names this state and gives its values, if the target names it.
    pub entry: Option<&'m Named>,
    pub way: Way<'m>,
    pub inside: Inside,
    pub inner: Vec<Entered<'m>>,
}

/// What led into a state.
#[derive(Clone, Copy)]
pub struct Way<'m> {
    /// The state whose `initial` led here, or the history that did. `None` if a transition did.
    pub owner: Option<NodeId>,
    /// The name at which a missing value or a missing `initial` is reported.
    pub name: &'m Name,
}

/// What is entered directly inside an entered state.
#[derive(Clone, Copy)]
pub enum Inside {
    /// All the states in `Entered::inner`: one inner state, every region, or nothing for a leaf.
    All,
    /// One of the states in `Entered::inner`: the one that a history remembers.
    Remembered,
    /// Whatever this history leads to at run time.
    History(NodeId),
    /// The state is entered by default but has no `initial`.
    Unknown,
}

impl<'m> Entered<'m> {
    /// The `initial`'s value for a field, or else its default. `None` if the transition gives it.
    pub fn value(&self, model: &Model, field: FieldId) -> Option<SnippetId> {
        match self.entry.and_then(|entry| entry.value(field)) {
            Some(given) => self.way.owner.map(|_| given),
            None => model[field].default,
        }
    }

    /// Calls `visit` on this state and on each state inside it, in written order.
    pub fn walk<'s>(&'s self, visit: &mut dyn FnMut(&'s Entered<'m>)) {
        visit(self);
        for inner in &self.inner {
            inner.walk(visit);
        }
    }
}

impl Way<'_> {
    pub fn is_from(self, owner: Option<NodeId>) -> bool {
        match (self.owner, owner) {
            (Some(one), Some(other)) => one == other,
            (one, other) => one.is_none() && other.is_none(),
        }
    }
}

impl Model {
    /// What starting the machine enters.
    pub fn start(&self) -> Entered<'_> {
        self.by_default(MACHINE)
    }

    /// What entering `state` by default enters inside it.
    pub fn by_default(&self, state: NodeId) -> Entered<'_> {
        self.entered(state, None, self.way_of(state))
    }

    /// What a transition enters in the place of what it leaves.
    pub fn arrival<'m>(&'m self, scope: &Scope, target: &'m Target) -> Entered<'m> {
        let way = Way { owner: None, name: &target.first };
        let mut within = self.entered(scope.within, Some(target), way);
        let mut index = within.inner.len();
        while index > 0 {
            index -= 1;
            if !self.tree.is_left(within.inner[index].state, scope.extent()) {
                within.inner.remove(index);
            }
        }
        within
    }

    /// What a history enters if its state has been left before.
    pub fn remembered(&self, history: NodeId) -> Entered<'_> {
        self.recall(self.tree.parent(history), history)
    }

    /// What a history enters if its state has never been left.
    pub fn fallback(&self, history: NodeId) -> Entered<'_> {
        self.entered(
            self.tree.parent(history),
            self[history].initial.as_ref(),
            self.way_of(history),
        )
    }

    fn way_of(&self, owner: NodeId) -> Way<'_> {
        Way { owner: Some(owner), name: self.name(owner) }
    }

    fn recall(&self, state: NodeId, history: NodeId) -> Entered<'_> {
        let (way, mut inner) = (self.way_of(history), Vec::new());
        for inner_state in self.tree.inner_states(state) {
            if !self.tree.remembers(history, inner_state) {
                return self.entered(state, None, way);
            }
            inner.push(self.recall(inner_state, history));
        }
        let has_all = matches!(self.tree.entry(state, &[]), Entry::All);
        let inside = if has_all { Inside::All } else { Inside::Remembered };
        Entered { state, entry: None, way, inside, inner }
    }

    fn entered<'m>(
        &'m self,
        state: NodeId,
        mut target: Option<&'m Target>,
        way: Way<'m>,
    ) -> Entered<'m> {
        let tree = self.tree.as_slice();
        let mut entered =
            Entered { state, entry: None, way, inside: Inside::All, inner: Vec::new() };
        let mut way = way;
        if !matches!(target, Some(target) if tree.any_inside(&target.nodes, state)) {
            target = None;
            if !tree.is_parallel(state) {
                (target, way.owner) = (self[state].initial.as_ref(), Some(state));
            }
        }
        match tree.entry(state, if let Some(target) = target { &target.nodes } else { &[] }) {
            Entry::All => {
                for inner in tree.inner_states(state) {
                    entered.inner.push(self.entered_inner(inner, target, way));
                }
            }
            Entry::Inner(inner) => entered.inner.push(self.entered_inner(inner, target, way)),
            Entry::History(history) => entered.inside = Inside::History(history),
            Entry::Unknown => entered.inside = Inside::Unknown,
        }
        entered
    }

    fn entered_inner<'m>(
        &'m self,
        state: NodeId,
        target: Option<&'m Target>,
        mut way: Way<'m>,
    ) -> Entered<'m> {
        let (mut entry, mut is_blamed) = (None, false);
        if let Some(target) = target {
            for index in 0..target.nodes.len() {
                let (node, named) = (target.nodes[index], &target.entries[index]);
                if node == state || !is_blamed && self.tree.is_inside(node, state) {
                    (way.name, is_blamed) = (&named.name, true);
                }
                if node == state {
                    entry = Some(named);
                }
            }
        }
        let mut entered = self.entered(state, target, way);
        entered.entry = entry;
        entered
    }
}
