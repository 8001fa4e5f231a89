//! Decides to write an outer state's transitions out in each leaf inside it. One `match` then finds
//! the transition and its exits, where it would take a `match` for each level and one for the event.

use super::{Plan, Route};
use crate::model::{Model, Occasion};
use fsm_chart::{EventId, NodeId, TransitionId, Tree};

/// A chart that would need more arms than this isn't flattened, so that its code stays small.
const MOST_ARMS: usize = 96;

pub fn if_it_pays(model: &Model, plan: &mut Plan<'_>) {
    let has_extras = plan.uses.defers || plan.uses.trace || model.is_async;
    if !plan.layout.is_leaf_id() || !plan.table.is_empty() || has_extras {
        return;
    }
    let (tree, mut flattened, mut arms) = (model.tree.as_slice(), Vec::new(), 0);
    // A transition that stays in an outer state's arm is tried after the leaf's, so no transition
    // around it that shares an event may move ahead of it.
    let mut unmoved: Vec<(EventId, NodeId)> = Vec::new();
    for state in tree.states().rev() {
        for id in model[state].transitions {
            let transition = &model[id];
            let overtakes = |&(event, inner): &(EventId, NodeId)| {
                transition.names(event) && tree.holds(state, inner)
            };
            if !tree.is_leaf(state) && is_plain(model, plan, id) && !unmoved.iter().any(overtakes) {
                flattened.push(id);
                arms += tree.below(state).filter(|&inner| tree.is_leaf(inner)).count();
            } else if !tree.is_leaf(state) || transition.forwards() {
                unmoved.extend(transition.events.iter().map(|named| (named.event, state)));
            }
            if arms > MOST_ARMS || unmoved.len() > MOST_ARMS {
                return;
            }
        }
    }
    for id in flattened {
        plan.routes.set(id, Route::InEachLeaf);
    }
}

/// Whether the transition leaves states, and is taken on the names of its events alone.
fn is_plain(model: &Model, plan: &Plan<'_>, id: TransitionId) -> bool {
    let transition = &model[id];
    transition.is_on(Occasion::Event)
        && transition.is_unconditional()
        && !transition.decides_late()
        && transition.bindings().is_empty()
        && transition
            .pattern
            .as_ref()
            .is_some_and(|pattern| pattern.alternatives().len() == transition.events.len())
        && transition.events.iter().all(|named| model[named.event].is_unit())
        && plan.moves.of(id, 0).is_some()
}
