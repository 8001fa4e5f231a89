//! Decides that `feed` is a table of shifts, which suits a small chart whose bytes only change the state.

use super::layout::leaf_says_it_all;
use super::table::cell;
use super::{Cell, Plan};
use crate::model::{Model, Occasion};
use fsm_chart::{MACHINE, NodeId, Rules, TransitionId, Tree};

/// The number of leaves that fit in a row of the runtime's `ShiftTable`.
const MOST_LEAVES: usize = 9;

/// What bytes do in one leaf.
pub struct Column {
    pub leaf: NodeId,
    /// Each transition in the order of the step, with the number of the column that it leads to.
    pub moves: Vec<(TransitionId, usize)>,
}

/// The table's columns, one for each leaf. The list is empty unless the table can do all the work
/// of `feed`.
pub fn columns(model: &Model, plan: &Plan<'_>) -> Vec<Column> {
    let (tree, uses) = (model.tree.as_slice(), &plan.uses);
    let leaves = Vec::from_iter(tree.below(MACHINE).filter(|&state| tree.is_leaf(state)));
    let is_watched = uses.trace || uses.invariants || model.options.check;
    if leaves.len() > MOST_LEAVES || !leaf_says_it_all(model) || uses.chains_steps() || is_watched {
        return Vec::new();
    }
    let column = |&leaf: &NodeId| {
        let candidates = model.candidates(leaf, &|transition| {
            transition.is_on(Occasion::Event) && !tree.finishes(leaf)
        });
        let moves = candidates.into_iter().map(|id| {
            let next = match cell(model, plan, id) {
                Cell::Stay(_) => leaf,
                Cell::Go(_, target) => target,
                Cell::Unhandled | Cell::Match => return None,
            };
            Some((id, leaves.iter().position(|&state| state == next)?))
        });
        Some(Column { leaf, moves: moves.collect::<Option<_>>()? })
    };
    leaves.iter().map(column).collect::<Option<_>>().unwrap_or_default()
}
