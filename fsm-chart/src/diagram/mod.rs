//! What all pictures of a chart share: which states and arrows there are.
//!
//! Every function is `#[inline]`, so that only a program that draws pays to compile it.

mod graphviz;
mod mermaid;
mod text;

pub use text::{Escape, InnerLine};

use crate::{BranchId, Chart, ChildId, MACHINE, NodeId, TransitionId, Tree};
use core::fmt::{self, Write};

/// What a picture shows beyond the chart.
pub trait Notes {
    fn is_active(&self, state: NodeId) -> bool;

    fn machine_of(&self, child: ChildId) -> &str;

    /// One of the lines that show the state's fields and blocks. Returns `None` after the last.
    fn details(&self, _state: NodeId, _line: usize) -> Option<&str> {
        None
    }

    fn action(&self, _branch: BranchId) -> Option<&str> {
        None
    }

    /// An arm of the child's `emits`.
    fn arm(&self, _child: ChildId, _number: usize) -> Option<&str> {
        None
    }

    /// Whether what lies inside this state is left out.
    fn is_folded(&self, _state: NodeId) -> bool {
        false
    }

    /// Whether only states and triggers are shown.
    fn is_brief(&self) -> bool {
        false
    }
}

/// A chart that is ready to be drawn.
#[derive(Clone, Copy)]
pub struct Diagram<'d> {
    pub chart: &'d Chart<'d>,
    pub notes: &'d dyn Notes,
}

/// All transitions from one place to another, drawn as one arrow with a line for each. States go by
/// number, since some names are keywords of the formats.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Arrow {
    pub source: NodeId,
    pub target: NodeId,
}

impl<'d> Diagram<'d> {
    /// The outermost folded state that holds this node, or else the node.
    #[inline]
    fn shown_as(self, node: NodeId) -> NodeId {
        self.chart.outward(node).filter(|&state| self.notes.is_folded(state)).last().unwrap_or(node)
    }

    /// What is shown for each of these targets, with no node twice.
    #[inline]
    fn shown_targets(self, targets: &'d [NodeId]) -> impl Iterator<Item = NodeId> {
        let shown = targets.iter().map(move |&target| self.shown_as(target));
        let is_new = move |&(place, state): &(usize, NodeId)| {
            targets[..place].iter().all(|&earlier| self.shown_as(earlier) != state)
        };
        shown.enumerate().filter(is_new).map(|(_, state)| state)
    }

    /// The machine, and the states and histories that no fold hides.
    #[inline]
    pub fn nodes(self) -> impl Iterator<Item = NodeId> {
        self.chart.nodes().filter(move |&node| self.shown_as(node) == node)
    }

    /// Whether the state is drawn with nothing inside.
    #[inline]
    pub fn is_leaf(self, state: NodeId) -> bool {
        self.chart.is_leaf(state) || self.notes.is_folded(state)
    }

    /// The states and histories that are drawn directly inside.
    #[inline]
    pub fn inner_states(self, state: NodeId) -> impl Iterator<Item = NodeId> {
        let (chart, is_open) = (self.chart, !self.notes.is_folded(state));
        chart.nodes().filter(move |&node| is_open && node != MACHINE && chart.parent(node) == state)
    }

    /// The nodes that are shown for a state's `initial`, or for a history's default.
    #[inline]
    pub fn initial(self, node: NodeId) -> impl Iterator<Item = NodeId> {
        let targets = self.chart.states[node.index()].initial.all();
        self.shown_targets(targets).filter(move |&target| target != node)
    }

    #[inline]
    fn branches(self) -> impl Iterator<Item = (BranchId, NodeId, &'d [NodeId])> {
        self.chart.transitions.iter().enumerate().flat_map(|(id, transition)| {
            transition.branches.all().iter().enumerate().map(move |(number, declared)| {
                let branch = BranchId { transition: TransitionId::at(id), number };
                (branch, transition.source, declared.targets.all())
            })
        })
    }

    /// Each branch with each arrow that it is a line of. A branch that stays within a fold has
    /// none.
    #[inline]
    fn arrow_lines(self) -> impl Iterator<Item = (BranchId, Arrow)> {
        self.branches().flat_map(move |(branch, written_in, targets)| {
            let source = self.shown_as(written_in);
            let loops = source == written_in && source.is_among(targets);
            let shown = self.shown_targets(targets).filter(move |&state| state != source || loops);
            shown.map(move |target| (branch, Arrow { source, target }))
        })
    }

    /// All arrows, in written order.
    #[inline]
    pub fn arrows(self) -> impl Iterator<Item = Arrow> {
        let is_new = move |&(place, (_, arrow)): &(usize, (BranchId, Arrow))| {
            self.arrow_lines().take(place).all(|(_, earlier)| earlier != arrow)
        };
        self.arrow_lines().enumerate().filter(is_new).map(|(_, (_, arrow))| arrow)
    }

    #[inline]
    pub fn branches_of(self, arrow: Arrow) -> impl Iterator<Item = BranchId> {
        self.arrow_lines().filter(move |line| line.1 == arrow).map(|line| line.0)
    }

    /// Whether the machine itself has anything to show, which is drawn as a state "any state".
    #[inline]
    pub fn has_any_state(self) -> bool {
        self.has_inner_lines(MACHINE) || self.arrow_lines().any(|line| line.1.source == MACHINE)
    }

    /// Whether an arrow joins this state and one inside it.
    #[inline]
    fn has_inward_arrow(self, state: NodeId) -> bool {
        let is_inside = |inner: NodeId| self.chart.is_inside(inner, state);
        self.arrow_lines().any(|(_, Arrow { source, target })| {
            source == state && is_inside(target) || is_inside(source) && target == state
        })
    }
}

#[inline]
fn indent(depth: usize, f: &mut dyn Write) -> fmt::Result {
    (0..depth).try_for_each(|_| f.write_str("    "))
}
