//! How states nest.

use crate::{MACHINE, NodeId, NodeIds};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Plain,
    Parallel,
    Final,
    History,
    DeepHistory,
}

impl Kind {
    #[inline]
    pub const fn is_history(self) -> bool {
        matches!(self, Kind::History | Kind::DeepHistory)
    }
}

/// The place of the machine, a state or a history in the tree of states.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Node {
    pub kind: Kind,
    /// The state directly around this node. The machine is its own parent.
    pub parent: NodeId,
    /// How many states lie inside this one, at any depth. Their ids directly follow its own.
    pub holds: u16,
}

/// Questions about how states nest. A slice of [`Node`]s implements this, and so does a chart.
pub trait Tree {
    fn node(&self, node: NodeId) -> Node;

    /// The machine, the states and the histories.
    fn nodes(&self) -> NodeIds;

    fn kind(&self, node: NodeId) -> Kind {
        self.node(node).kind
    }

    fn parent(&self, node: NodeId) -> NodeId {
        self.node(node).parent
    }

    /// The machine and all its states.
    fn states(&self) -> NodeIds {
        self.span(MACHINE)
    }

    fn histories(&self) -> NodeIds {
        NodeIds { start: self.states().end, end: self.nodes().end }
    }

    /// `state` and the states inside it.
    fn span(&self, state: NodeId) -> NodeIds {
        let start = state.0 as usize;
        NodeIds { start, end: start + 1 + self.node(state).holds as usize }
    }

    /// The states inside `state`, at any depth.
    fn below(&self, state: NodeId) -> NodeIds {
        let start = state.0 as usize + 1;
        NodeIds { start, end: start + self.node(state).holds as usize }
    }

    /// The inner states directly inside `state`, without histories. These are not child machines.
    fn inner_states(&self, state: NodeId) -> InnerStates<'_, Self> {
        InnerStates { tree: self, rest: self.below(state) }
    }

    /// `node`, then each state around it, out to the machine.
    fn outward(&self, node: NodeId) -> Outward<'_, Self> {
        Outward { tree: self, next: Some(node) }
    }

    fn is_leaf(&self, state: NodeId) -> bool {
        self.node(state).holds == 0
    }

    fn is_parallel(&self, node: NodeId) -> bool {
        matches!(self.node(node).kind, Kind::Parallel)
    }

    fn is_final(&self, node: NodeId) -> bool {
        matches!(self.node(node).kind, Kind::Final)
    }

    fn is_history(&self, node: NodeId) -> bool {
        self.node(node).kind.is_history()
    }

    fn is_region(&self, state: NodeId) -> bool {
        self.is_parallel(self.parent(state))
    }

    /// Whether `node` is `outer` or lies inside it.
    fn holds(&self, outer: NodeId, node: NodeId) -> bool {
        outer.0 == node.0 || self.is_inside(node, outer)
    }

    /// A history lies inside the state that declares it.
    fn is_inside(&self, node: NodeId, outer: NodeId) -> bool {
        let parent = self.node(node).parent.0;
        node.0 != MACHINE.0 && outer.0 <= parent && parent - outer.0 <= self.node(outer).holds
    }

    /// What lies directly in `state` on the way to `node`, which is inside it.
    fn inner_towards(&self, state: NodeId, mut node: NodeId) -> NodeId {
        while self.parent(node).0 != state.0 {
            node = self.parent(node);
        }
        node
    }

    /// The innermost state that is or holds both nodes.
    fn common(&self, mut one: NodeId, other: NodeId) -> NodeId {
        while !self.holds(one, other) {
            one = self.parent(one);
        }
        one
    }

    /// Whether two nodes lie in different regions of one parallel state.
    fn side_by_side(&self, one: NodeId, other: NodeId) -> bool {
        let common = self.common(one, other);
        let in_region = |node: NodeId| {
            node != common && !(self.is_history(node) && self.parent(node) == common)
        };
        self.is_parallel(common) && in_region(one) && in_region(other)
    }

    /// The most that `weight` adds up to over states that are active together in `state`.
    fn most_at_once(&self, state: NodeId, weight: &dyn Fn(NodeId) -> usize) -> usize {
        let mut inner = 0;
        for state_inside in self.inner_states(state) {
            let inside = self.most_at_once(state_inside, weight);
            if self.is_parallel(state) {
                inner += inside;
            } else if inside > inner {
                inner = inside;
            }
        }
        weight(state) + inner
    }
}

impl Tree for [Node] {
    #[inline]
    fn node(&self, node: NodeId) -> Node {
        *crate::at(self, node.index())
    }

    #[inline]
    fn nodes(&self) -> NodeIds {
        NodeIds { start: 0, end: self.len() }
    }
}

pub struct InnerStates<'t, T: ?Sized> {
    tree: &'t T,
    rest: NodeIds,
}

impl<T: Tree + ?Sized> Iterator for InnerStates<'_, T> {
    type Item = NodeId;

    fn next(&mut self) -> Option<NodeId> {
        if self.rest.start >= self.rest.end {
            return None;
        }
        let state_inside = NodeId::at(self.rest.start);
        self.rest.start = self.tree.span(state_inside).end;
        Some(state_inside)
    }
}

pub struct Outward<'t, T: ?Sized> {
    tree: &'t T,
    next: Option<NodeId>,
}

impl<T: Tree + ?Sized> Iterator for Outward<'_, T> {
    type Item = NodeId;

    fn next(&mut self) -> Option<NodeId> {
        let node = self.next;
        self.next = match node {
            Some(MACHINE) | None => None,
            Some(inner) => Some(self.tree.parent(inner)),
        };
        node
    }
}
