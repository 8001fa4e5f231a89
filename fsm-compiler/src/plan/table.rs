//! A lookup table in place of the `match`, for charts whose events mostly just change the state.

use super::layout::leaf_says_it_all;
use super::{Plan, Route};
use crate::model::{Event, Inside, Model};
use fsm_chart::{EventId, MACHINE, NodeId, Rules, TransitionId, Tree};
use std::collections::BTreeSet;

/// A smaller chart keeps its `match`, which reads better and has few branches to mispredict.
const FEWEST_TRANSITIONS: usize = 6;
/// A sparser table would be as quick, but larger than the `match`.
const MOST_CELLS_PER_TRANSITION: usize = 8;
/// A larger one takes longer to compile than the `match`.
const MOST_CELLS: usize = 2048;
/// At most one in this many used cells may fall back on the `match`. In the benchmarks, a table
/// with code in a quarter of its cells is faster. With half, it is slower on events that come in a
/// cycle.
const FEWEST_CELLS_PER_FALLBACK: usize = 4;

/// What an event does in a state.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Cell {
    Unhandled,
    Stay(TransitionId),
    Go(TransitionId, NodeId),
    /// Code has to run, so the `match` takes over.
    Match,
}

/// Adds the table to the plan if that makes the step faster. The transitions that only the table
/// serves are then left out of the `match`.
pub fn add_if_it_pays(model: &Model, plan: &mut Plan<'_>) {
    if !leaf_says_it_all(model) || !is_dense_and_plain(model, plan) {
        return;
    }
    let mut in_match = BTreeSet::new();
    let mut cell_of = |event: EventId, state: NodeId| {
        let takes_events = model.tree.is_leaf(state) && !model.tree.finishes(state);
        let candidates =
            model.candidates(state, &|transition| takes_events && transition.names(event));
        let cell = candidates.first().map_or(Cell::Unhandled, |&first| cell(model, plan, first));
        if cell == Cell::Match {
            in_match.extend(candidates);
        }
        cell
    };
    let row = |event| model.tree.below(MACHINE).map(|state| cell_of(event, state)).collect();
    let table: Vec<Vec<Cell>> = model.all_events().map(row).collect();
    let count = |kind: Cell| table.iter().flatten().filter(|&&cell| cell == kind).count();
    let used = table.iter().flatten().count() - count(Cell::Unhandled);
    if count(Cell::Match) * FEWEST_CELLS_PER_FALLBACK > used {
        return;
    }
    for id in model.all_transitions() {
        if !model[id].events.is_empty() && !in_match.contains(&id) {
            plan.routes.set(id, Route::Table);
        }
    }
    plan.table = table;
}

fn is_dense_and_plain(model: &Model, plan: &Plan<'_>) -> bool {
    let transitions =
        model.transitions.iter().filter(|transition| !transition.events.is_empty()).count();
    let cells = model.tree.below(MACHINE).size() * model.events.len();
    !(plan.uses.defers || plan.uses.trace || plan.uses.children || model.options.check)
        && model.events.iter().all(Event::is_unit)
        && transitions >= FEWEST_TRANSITIONS
        && cells <= MOST_CELLS.min(transitions * MOST_CELLS_PER_TRANSITION)
}

pub(super) fn cell(model: &Model, plan: &Plan<'_>, id: TransitionId) -> Cell {
    let transition = &model[id];
    if transition.guard.is_some()
        || transition.after_guard.size() > 0
        || !transition.bindings().is_empty()
    {
        return Cell::Match;
    }
    let Some(planned) = plan.moves.of(id, 0) else { return Cell::Stay(id) };
    if !planned.exits.is_empty() || !planned.enters.is_empty() || !planned.stopped.is_empty() {
        return Cell::Match;
    }
    let mut entered = &planned.entered;
    while let (Inside::All, [only]) = (entered.inside, &entered.inner[..]) {
        entered = only;
    }
    if model.tree.is_leaf(entered.state) { Cell::Go(id, entered.state) } else { Cell::Match }
}
