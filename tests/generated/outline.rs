//! The states of a chart in the making, by number. States come in written order, histories last.

use fsm_chart::{Kind, MACHINE, Node, NodeId, Tree};
use std::ops::Range;

pub struct Outline(Vec<Node>);

impl Outline {
    pub fn new() -> Self {
        Self(vec![Node { kind: Kind::Plain, parent: MACHINE, holds: 0 }])
    }

    pub fn add(&mut self, kind: Kind, parent: usize) -> usize {
        let parent = NodeId::at(parent);
        if !kind.is_history() {
            for outer in Vec::from_iter(self.0.outward(parent)) {
                self.0[outer.index()].holds += 1;
            }
        }
        self.0.push(Node { kind, parent, holds: 0 });
        self.0.len() - 1
    }

    pub fn nodes(&self) -> Range<usize> {
        0..self.0.len()
    }

    pub fn states(&self) -> Range<usize> {
        0..self.0.states().end
    }

    pub fn below(&self, state: usize) -> Range<usize> {
        let below = self.0.below(NodeId::at(state));
        below.start..below.end
    }

    pub fn kind(&self, node: usize) -> Kind {
        self.0[node].kind
    }

    pub fn parent(&self, node: usize) -> usize {
        self.0[node].parent.index()
    }

    pub fn children(&self, state: usize) -> Vec<usize> {
        self.0.inner_states(NodeId::at(state)).map(NodeId::index).collect()
    }

    pub fn histories(&self, state: usize) -> Vec<usize> {
        self.0.histories().map(NodeId::index).filter(|&node| self.parent(node) == state).collect()
    }

    pub fn is_leaf(&self, state: usize) -> bool {
        self.below(state).is_empty()
    }

    pub fn is_parallel(&self, state: usize) -> bool {
        self.kind(state) == Kind::Parallel
    }

    pub fn is_inside(&self, node: usize, outer: usize) -> bool {
        self.0.is_inside(NodeId::at(node), NodeId::at(outer))
    }

    pub fn side_by_side(&self, one: usize, other: usize) -> bool {
        self.0.side_by_side(NodeId::at(one), NodeId::at(other))
    }

    pub fn can_finish(&self, state: usize) -> bool {
        let mut children = self.children(state).into_iter();
        match self.is_parallel(state) {
            true => children.all(|region| self.can_finish(region)),
            false => children.any(|child| self.kind(child) == Kind::Final),
        }
    }
}
