//! Which states a picture shows without their insides.

use fsm_chart::{MACHINE, NodeId, Tree};
use fsm_compiler::model::Model;
use std::collections::BTreeSet;

/// About this many states can be read on one screen.
const MOST_SHOWN: usize = 40;
/// A picture with fewer states would say nothing.
const FEWEST_SHOWN: usize = 5;

/// The state of this name, if it has anything to fold.
pub fn named(model: &Model, name: &str) -> Option<NodeId> {
    model.node(name).filter(|&state| state != MACHINE && !model.tree.is_leaf(state))
}

/// Leaves as many levels open as can be read. A small chart has no folds.
pub fn overview(model: &Model) -> BTreeSet<NodeId> {
    let tree = &model.tree;
    let depth = |state: NodeId| tree.outward(state).count() - 1;
    let shown = |level: usize| tree.below(MACHINE).filter(|&state| depth(state) <= level).count();
    let deepest = tree.states().map(depth).max().unwrap_or(0);
    let is_last = |&level: &usize| shown(level) >= FEWEST_SHOWN && shown(level + 1) > MOST_SHOWN;
    let last = (1..deepest).find(is_last).unwrap_or(deepest);
    tree.below(MACHINE).filter(|&state| depth(state) >= last && !tree.is_leaf(state)).collect()
}
