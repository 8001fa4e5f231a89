//! The typestate wrappers, and where each of their methods is sure to lead.

use super::{Move, Plan};
use crate::model::{Inside, Model};
use crate::syntax::ast::Trigger;
use fsm_explore::MACHINE;
use std::collections::BTreeSet;

/// A leaf, or a parallel state with all inside it.
pub struct Wrapper {
    pub state: usize,
    /// Each event that it has a transition for, with the destination if there is no doubt.
    pub methods: Vec<(usize, Option<usize>)>,
}

pub fn wrappers(model: &Model<'_>, plan: &Plan<'_>) -> Vec<Wrapper> {
    let tree = &model.tree;
    let is_wrapped = |&state: &usize| {
        let in_regions = tree.outward(state).any(|outer| tree.is_region(outer));
        (tree.is_leaf(state) || tree.is_parallel(state)) && !in_regions
    };
    let wrapper = |state| {
        let has_method = |&event: &usize| {
            let mut transitions = active_with(model, state).flat_map(|s| model.transitions_of(s));
            transitions.any(|transition| transition.names(event)) && !model.finishes(state)
        };
        let events = (0..model.events.len()).filter(has_method);
        Wrapper {
            state,
            methods: events.map(|e| (e, destination(model, plan, state, e))).collect(),
        }
    };
    tree.below(MACHINE).filter(is_wrapped).map(wrapper).collect()
}

/// The states that may be active while `state` is, those inside it first.
fn active_with<'m>(model: &'m Model<'_>, state: usize) -> impl Iterator<Item = usize> + 'm {
    model.tree.below(state).chain(model.tree.outward(state))
}

fn destination(model: &Model<'_>, plan: &Plan<'_>, from: usize, event: usize) -> Option<usize> {
    let mut possible = BTreeSet::new();
    let mut is_taken = false;
    'search: for state in active_with(model, from) {
        let is_around = model.tree.holds(state, from);
        for &index in
            model.states[state].transitions.iter().filter(|&&t| model.transitions[t].names(event))
        {
            let transition = &model.transitions[index];
            if transition.blocks().any(|block| !block.facts.raises.is_empty()) {
                return None;
            }
            for step in &plan.moves[index] {
                possible.insert(
                    step.as_ref().map_or(Some(from), |step| landing(model, plan, from, step))?,
                );
            }
            if is_around && transition.always_takes(event) {
                is_taken = true;
                break 'search;
            }
        }
        if model.states[state].defers.iter().any(|named| named.event == event) {
            possible.insert(from);
        }
    }
    possible.extend((!is_taken).then_some(from));
    let only = possible.first().copied().filter(|_| possible.len() == 1)?;
    let is_always = |trigger: &Trigger| matches!(trigger, Trigger::Always);
    let is_restless =
        |s| !model.finishes(s) && active_with(model, s).any(|s| model.has_trigger(s, is_always));
    (!is_restless(from) && !is_restless(only)).then_some(only)
}

/// The wrapper that a move ends in, unless a history or a queued event has a say.
fn landing(model: &Model<'_>, plan: &Plan<'_>, from: usize, step: &Move<'_>) -> Option<usize> {
    let tree = &model.tree;
    let mut landing = step.scope.within;
    let mut inside = &step.entered;
    while !tree.holds(from, landing) && !tree.is_leaf(landing) && !tree.is_parallel(landing) {
        let Inside::Children(children) = inside else { return None };
        let only = children.first()?;
        (landing, inside) = (only.state, &only.inside);
    }
    let landing = if tree.holds(from, landing) { from } else { landing };
    let raises =
        |block: &Option<crate::rust::Code>| block.iter().any(|code| !code.facts.raises.is_empty());
    let in_scope = |&state: &usize| tree.leaves(&step.scope, state);
    let exits_queue =
        active_with(model, from).filter(in_scope).any(|s| raises(&model.body(s).exit));
    let enters_queue = active_with(model, landing)
        .filter(in_scope)
        .any(|s| raises(&model.body(s).enter) || !plan.actions.announcements[s].is_empty());
    let may_go_on = exits_queue || enters_queue || plan.needs.defers;
    (!may_go_on || model.finishes(landing)).then_some(landing)
}
