//! The typestate wrappers, and where each of their methods is sure to lead.

use super::Plan;
use super::moves::{Move, awaiting_done};
use crate::model::{Inside, Model};
use crate::program::{Method, Wrapper};
use fsm_chart::{EventId, MACHINE, NodeId, Rules, Tree, Trigger};

pub fn wrappers(model: &Model, plan: &Plan<'_>) -> Vec<Wrapper> {
    let (tree, mut wrappers) = (model.tree.as_slice(), Vec::new());
    let mut states = tree.below(MACHINE);
    while let Some(state) = states.next() {
        if !tree.is_leaf(state) && !tree.is_parallel(state) {
            continue;
        }
        states.start = tree.span(state).end;
        let mut methods = Vec::new();
        for event in model.all_events() {
            let mut has_method = false;
            for &active in &active_with(model, state) {
                for id in model[active].transitions {
                    has_method |= model[id].names(event);
                }
            }
            if has_method && !tree.finishes(state) {
                methods.push(Method { event, destination: destination(model, plan, state, event) });
            }
        }
        wrappers.push(Wrapper { state, methods });
    }
    wrappers
}

/// The states that may be active while `state` is, those inside it first.
fn active_with(model: &Model, state: NodeId) -> Vec<NodeId> {
    let mut states = Vec::new();
    for inner in model.tree.below(state) {
        states.push(inner);
    }
    for outer in model.tree.outward(state) {
        states.push(outer);
    }
    states
}

fn destination(model: &Model, plan: &Plan<'_>, from: NodeId, event: EventId) -> Option<NodeId> {
    let (mut possible, mut is_taken) = (Vec::new(), false);
    'search: for &state in &active_with(model, from) {
        for id in model[state].transitions {
            let transition = &model[id];
            if !transition.names(event) {
                continue;
            }
            for snippet in transition.after_guard {
                if !model[snippet].raises.is_empty() {
                    return None;
                }
            }
            for branch in 0..transition.branches.len() {
                let planned = plan.moves.of(id, branch);
                possible.push(if let Some(planned) = planned {
                    landing(model, plan, from, planned)?
                } else {
                    from
                });
            }
            is_taken = model.tree.holds(state, from) && transition.always_takes(event);
            if is_taken {
                break 'search;
            }
        }
        for &deferred in &model[state].defers {
            if deferred == event {
                possible.push(from);
            }
        }
    }
    let only = if is_taken { possible[0] } else { from };
    for &other in &possible {
        if other != only {
            return None;
        }
    }
    if is_restless(model, from) || is_restless(model, only) { None } else { Some(only) }
}

/// Whether settling may leave `state` with no event to cause it.
fn is_restless(model: &Model, state: NodeId) -> bool {
    let mut may_move = false;
    for &active in &active_with(model, state) {
        let own = &model[active];
        may_move |= model.has_trigger(active, Trigger::Always)
            || own.children.size() > 0
            || own.defers.len() > own.always_defers.len();
    }
    may_move && !model.tree.finishes(state)
}

/// The wrapper that a move ends in, unless a history or a queued event has a say.
fn landing(model: &Model, plan: &Plan<'_>, from: NodeId, planned: &Move<'_>) -> Option<NodeId> {
    let (tree, extent) = (model.tree.as_slice(), planned.scope.extent());
    let mut entered = &planned.entered;
    while !tree.holds(from, entered.state)
        && !tree.is_leaf(entered.state)
        && !tree.is_parallel(entered.state)
    {
        let (Inside::AllChildren, [only, ..]) = (entered.inside, &entered.children[..]) else {
            return None;
        };
        entered = only;
    }
    let landing = if tree.holds(from, entered.state) { from } else { entered.state };
    let mut may_go_on = plan.uses.defers;
    for &state in &active_with(model, from) {
        may_go_on |= tree.is_left(state, extent) && !model.raises(model[state].exit).is_empty();
    }
    for &state in &active_with(model, landing) {
        let queues =
            !model.raises(model[state].enter).is_empty() || !awaiting_done(model, state).is_empty();
        may_go_on |= tree.is_left(state, extent) && queues;
    }
    if may_go_on && !tree.finishes(landing) { None } else { Some(landing) }
}
