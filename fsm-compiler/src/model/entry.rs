//! Which states a way in enters, as far as the chart tells, and who gives their fields' values.

use super::{Entry as Named, Model, Target};
use crate::ids::{FieldId, SnippetId};
use crate::rust::Name;
use fsm_chart::{Entry, MACHINE, NodeId, Rules, Scope, Tree};

/// A state that is entered. The outermost of a tree of these is active already.
pub struct Entered<'m> {
    pub state: NodeId,
    /// The entry of a target that names this very state.
    pub entry: Option<&'m Named>,
    pub way: Way<'m>,
    pub inside: Inside,
    pub children: Vec<Entered<'m>>,
}

/// What led into a state.
#[derive(Clone, Copy)]
pub struct Way<'m> {
    /// The state or history whose `initial` or default it was. `None` for a transition.
    pub owner: Option<NodeId>,
    /// The name to blame for what is missing.
    pub name: &'m Name,
}

#[derive(Clone, Copy)]
pub enum Inside {
    /// The one child, all regions, or nothing for a leaf.
    AllChildren,
    /// Whichever child a history remembers.
    RememberedChild,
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

    /// Calls `visit` on itself and each state inside, in written order.
    pub fn walk<'s>(&'s self, visit: &mut dyn FnMut(&'s Entered<'m>)) {
        visit(self);
        for child in &self.children {
            child.walk(visit);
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
        let mut index = within.children.len();
        while index > 0 {
            index -= 1;
            if !self.tree.is_left(within.children[index].state, scope.extent()) {
                within.children.remove(index);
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
        let (way, mut children) = (self.way_of(history), Vec::new());
        for child in self.tree.children(state) {
            if !self.tree.remembers(history, child) {
                return self.entered(state, None, way);
            }
            children.push(self.recall(child, history));
        }
        let has_all = matches!(self.tree.entry(state, &[]), Entry::All);
        let inside = if has_all { Inside::AllChildren } else { Inside::RememberedChild };
        Entered { state, entry: None, way, inside, children }
    }

    fn entered<'m>(
        &'m self,
        state: NodeId,
        mut target: Option<&'m Target>,
        way: Way<'m>,
    ) -> Entered<'m> {
        let tree = self.tree.as_slice();
        let mut entered =
            Entered { state, entry: None, way, inside: Inside::AllChildren, children: Vec::new() };
        let mut way = way;
        if !matches!(target, Some(target) if tree.any_inside(&target.nodes, state)) {
            target = None;
            if !tree.is_parallel(state) {
                (target, way.owner) = (self[state].initial.as_ref(), Some(state));
            }
        }
        match tree.entry(state, if let Some(target) = target { &target.nodes } else { &[] }) {
            Entry::All => {
                for child in tree.children(state) {
                    entered.children.push(self.entered_child(child, target, way));
                }
            }
            Entry::Child(child) => entered.children.push(self.entered_child(child, target, way)),
            Entry::History(history) => entered.inside = Inside::History(history),
            Entry::Unknown => entered.inside = Inside::Unknown,
        }
        entered
    }

    fn entered_child<'m>(
        &'m self,
        child: NodeId,
        target: Option<&'m Target>,
        mut way: Way<'m>,
    ) -> Entered<'m> {
        let (mut entry, mut is_blamed) = (None, false);
        if let Some(target) = target {
            for index in 0..target.nodes.len() {
                let (node, named) = (target.nodes[index], &target.entries[index]);
                if node == child || !is_blamed && self.tree.is_inside(node, child) {
                    (way.name, is_blamed) = (&named.name, true);
                }
                if node == child {
                    entry = Some(named);
                }
            }
        }
        let mut entered = self.entered(child, target, way);
        entered.entry = entry;
        entered
    }
}
