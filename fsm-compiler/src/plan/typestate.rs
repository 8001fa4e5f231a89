//! The typestate wrappers, and where each of their methods is sure to lead.

use super::{Move, Plan, awaiting_done};
use crate::model::{Inside, Model, Occasion};
use fsm_chart::{EventId, MACHINE, NodeId, Rules, Tree};

/// The wrapper for a leaf, or for a parallel state with all inside it.
pub struct Wrapper {
    pub state: NodeId,
    pub methods: Vec<Method>,
}

pub struct Method {
    pub event: EventId,
    /// The wrapper that the method returns, if the event always leads to the same one.
    pub destination: Option<NodeId>,
}

pub fn wrappers(model: &Model, plan: &Plan<'_>) -> Vec<Wrapper> {
    let tree = model.tree.as_slice();
    let has_wrapper = |&state: &NodeId| {
        (tree.is_leaf(state) || tree.is_parallel(state))
            && !tree.outward(state).any(|outer| tree.is_region(outer))
    };
    let wrapper = |state: NodeId| {
        let takes = |&event: &EventId| {
            let mut transitions =
                active_with(model, state).flat_map(|state| model[state].transitions);
            !tree.finishes(state) && transitions.any(|id| model[id].names(event))
        };
        let method = |event| Method { event, destination: destination(model, plan, state, event) };
        Wrapper { state, methods: model.all_events().filter(takes).map(method).collect() }
    };
    tree.below(MACHINE).filter(has_wrapper).map(wrapper).collect()
}

/// The states that may be active while `state` is, those inside it first.
fn active_with(model: &Model, state: NodeId) -> impl Iterator<Item = NodeId> {
    model.tree.below(state).chain(model.tree.outward(state))
}

fn destination(model: &Model, plan: &Plan<'_>, from: NodeId, event: EventId) -> Option<NodeId> {
    let possible = landings(model, plan, from, event)?;
    let only = possible[0];
    let is_sure = possible.iter().all(|&other| other == only);
    (is_sure && !is_restless(model, from) && !is_restless(model, only)).then_some(only)
}

/// The wrappers that the event's step may end in, unless they can't be told.
fn landings(model: &Model, plan: &Plan<'_>, from: NodeId, event: EventId) -> Option<Vec<NodeId>> {
    let mut possible = Vec::new();
    for state in active_with(model, from) {
        for id in model[state].transitions.filter(|&id| model[id].names(event)) {
            let transition = &model[id];
            if transition.after_guard.iter().any(|snippet| !model[snippet].raises.is_empty()) {
                return None;
            }
            for branch in 0..transition.branches.len() {
                let planned = plan.moves.of(id, branch);
                possible.push(
                    planned.map_or(Some(from), |planned| landing(model, plan, from, planned))?,
                );
            }
            if model.tree.holds(state, from) && transition.always_takes(event) {
                return Some(possible);
            }
        }
        if model[state].defers.contains(&event) {
            possible.push(from);
        }
    }
    possible.push(from);
    Some(possible)
}

/// Whether settling may leave `state` with no event to cause it.
fn is_restless(model: &Model, state: NodeId) -> bool {
    let may_move = |active: NodeId| {
        let state = &model[active];
        model.reacts(active, Occasion::Always)
            || model.reacts(active, Occasion::Error)
            || state.children.size() > 0
            || state.defers.len() > state.always_defers.len()
    };
    !model.tree.finishes(state) && active_with(model, state).any(may_move)
}

/// The wrapper that a move ends in, unless a history or a queued event has a say.
fn landing(model: &Model, plan: &Plan<'_>, from: NodeId, planned: &Move<'_>) -> Option<NodeId> {
    let (tree, extent) = (model.tree.as_slice(), planned.scope.extent());
    let mut entered = &planned.entered;
    while !tree.holds(from, entered.state)
        && !tree.is_leaf(entered.state)
        && !tree.is_parallel(entered.state)
    {
        let (Inside::All, [only, ..]) = (entered.inside, &entered.inner[..]) else {
            return None;
        };
        entered = only;
    }
    let landing = if tree.holds(from, entered.state) { from } else { entered.state };
    let changing = |state| active_with(model, state).filter(|&state| tree.is_left(state, extent));
    let may_go_on = plan.uses.defers
        || changing(from).any(|state| !model.raises(model[state].exit).is_empty())
        || changing(landing).any(|state| {
            !model.raises(model[state].enter).is_empty() || !awaiting_done(model, state).is_empty()
        });
    (!may_go_on || tree.finishes(landing)).then_some(landing)
}
