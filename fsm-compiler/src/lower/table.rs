//! A lookup table in place of the `match`, for charts whose events mostly just change the state.

use super::Plan;
use super::routes::Route;
use crate::model::{Inside, Model};
use crate::program::Cell;
use crate::rust::Shape;
use fsm_chart::{MACHINE, Rules, TransitionId, Tree};

/// A smaller chart keeps its `match`, which reads better and has few branches to mispredict.
const FEWEST_TRANSITIONS: usize = 6;
/// A sparser table would be as quick, but larger than the `match`.
const MOST_CELLS_PER_TRANSITION: usize = 8;
/// A larger one takes longer to compile than the `match`.
const MOST_CELLS: usize = 2048;
/// With code in a quarter of its cells a table still won on the benchmarks; with half it lost on
/// events that come in a cycle.
const FEWEST_CELLS_PER_FALLBACK: usize = 4;

/// Also takes the transitions that the table alone serves out of the `match`.
pub fn add_if_it_pays(model: &Model, plan: &mut Plan<'_>) {
    if !is_dense_and_plain(model, plan) {
        return;
    }
    let (mut table, mut in_match) = (Vec::new(), vec![false; model.transitions.len()]);
    let (mut used, mut fallbacks) = (0, 0);
    for event in model.all_events() {
        for state in model.tree.below(MACHINE) {
            let takes_events = model.tree.is_leaf(state) && !model.tree.finishes(state);
            let candidates =
                model.candidates(state, &|transition| takes_events && transition.names(event));
            let cell = if let [first, ..] = candidates[..] {
                cell(model, plan, first)
            } else {
                Cell::Unhandled
            };
            for id in &candidates {
                in_match[id.index()] |= cell == Cell::Match;
            }
            used += (cell != Cell::Unhandled) as usize;
            fallbacks += (cell == Cell::Match) as usize;
            table.push(cell);
        }
    }
    if fallbacks * FEWEST_CELLS_PER_FALLBACK > used {
        return;
    }
    for id in model.all_transitions() {
        if !model[id].events.is_empty() && !in_match[id.index()] {
            plan.routes.set(id, Route::Table);
        }
    }
    plan.table = table;
}

fn is_dense_and_plain(model: &Model, plan: &Plan<'_>) -> bool {
    let (mut count, mut is_plain) = (
        0,
        !plan.uses.defers
            && model.trace.is_none()
            && !model.options.check
            && model.children.is_empty(),
    );
    for transition in &model.transitions {
        count += !transition.events.is_empty() as usize;
    }
    for event in &model.events {
        is_plain &= matches!(&event.variant, Some(variant) if variant.shape == Shape::Unit);
    }
    let cells = model.tree.below(MACHINE).size() * model.events.len();
    is_plain
        && count >= FEWEST_TRANSITIONS
        && cells <= MOST_CELLS
        && cells <= count * MOST_CELLS_PER_TRANSITION
}

fn cell(model: &Model, plan: &Plan<'_>, id: TransitionId) -> Cell {
    let transition = &model[id];
    let has_code = transition.guard.is_some() || transition.after_guard.size() > 0;
    if has_code || !transition.bindings().is_empty() {
        return Cell::Match;
    }
    let Some(planned) = plan.moves.of(id, 0) else { return Cell::Stay };
    if !planned.exits.is_empty() || !planned.enters.is_empty() || planned.stops_timers {
        return Cell::Match;
    }
    let mut entered = &planned.entered;
    while let (Inside::AllChildren, [only]) = (entered.inside, &entered.children[..]) {
        entered = only;
    }
    if model.tree.is_leaf(entered.state) { Cell::Go(entered.state) } else { Cell::Match }
}
