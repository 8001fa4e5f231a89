//! What each branch with a target leaves and enters, and which states have work to do then.

use super::{Entries, Layout, Part, Reads, Slots, Uses};
use crate::model::{Branch, Entered, Inside, Model, Occasion, Target};
use fsm_chart::{MACHINE, NodeId, Rules, Scope, TransitionId, Tree};
use std::collections::BTreeSet;
use std::iter::successors;
use std::ops::Range;

/// The work of entering or leaving a state, or the states inside it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Action {
    pub state: NodeId,
    pub verb: Verb,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verb {
    Enter,
    Exit,
    /// Enters whatever is active inside the state, where that is known only at run time.
    EnterInside,
    ExitInside,
}

impl Verb {
    pub const fn of(self, state: NodeId) -> Action {
        Action { state, verb: self }
    }
}

/// What a branch with a target does: the states that it leaves and enters, and how it stores the
/// new ones.
pub struct Move<'m> {
    pub scope: &'m Scope,
    pub target: &'m Target,
    /// The exits that have work to do, in order.
    pub exits: Vec<Action>,
    /// The entries that have work to do, in order.
    pub enters: Vec<Action>,
    pub entered: Entered<'m>,
    pub reads: Reads,
    /// The slots of the timers that the move stops.
    pub stopped: Vec<Range<usize>>,
    /// The parts of `scope.within` that get a new value.
    pub changed: Vec<Part>,
    pub store: Store,
}

/// How a move stores the states that it enters.
pub enum Store {
    /// The states around the new ones hold nothing else, so the machine's whole state is
    /// overwritten.
    Whole,
    /// The changed parts are overwritten in place. They keep their old values until then, so a
    /// panic leaves the machine usable.
    InPlace,
    /// Code takes a field of a state that is left by value. So the whole state is taken out, and
    /// these parts are put back around the new states. The optimiser leaves them where they are.
    Rebuilt { kept: Vec<Part> },
}

/// The `Move` of every branch, and the actions that have work to do.
#[derive(Default)]
pub struct Moves<'m> {
    with_work: BTreeSet<Action>,
    /// The actions that a move or the start runs.
    wanted: BTreeSet<Action>,
    /// By transition and branch. `None` for `stay`.
    moves: Vec<Vec<Option<Move<'m>>>>,
    /// What entering the initial state runs.
    pub start: Vec<Action>,
    pub entries: Entries,
}

impl<'m> Moves<'m> {
    pub fn new(model: &'m Model, uses: &Uses, layout: &Layout, slots: &Slots) -> Self {
        let has_work =
            |state| has_entry_work(model, uses, slots, state) || has_exit_work(model, uses, state);
        let mut all = Moves { entries: Entries::new(model, &has_work), ..Moves::default() };
        for state in model.tree.states().rev() {
            // The `exit` of a state with parts has to know whether it has been entered.
            let enters =
                has_entry_work(model, uses, slots, state) || !all.entries.of(state).is_empty();
            all.note_work(model, Verb::Enter.of(state), enters);
            all.note_work(model, Verb::Exit.of(state), has_exit_work(model, uses, state));
        }
        all.start = all.want(enters(model, &model.start()));
        for transition in &model.transitions {
            let plan = |branch| all.plan(model, layout, slots, transition.source, branch);
            let moves = transition.branches.iter().map(plan).collect();
            all.moves.push(moves);
        }
        all
    }

    pub fn of(&self, transition: TransitionId, branch: usize) -> Option<&Move<'m>> {
        self.moves[transition.index()][branch].as_ref()
    }

    pub fn any_takes_state_out(&self) -> bool {
        self.moves
            .iter()
            .flatten()
            .flatten()
            .any(|planned| matches!(planned.store, Store::Rebuilt { .. }))
    }

    pub fn has_work(&self, action: Action) -> bool {
        self.with_work.contains(&action)
    }

    /// Whether the action is written out where it is run. Users' blocks get a function each, and so
    /// does whatever is long and has several callers.
    pub fn is_inlined(&self, model: &Model, slots: &Slots, action: Action) -> bool {
        let Action { state, verb } = action;
        let runs_no_code = model[state].children.size() == 0 && !model.is_traced();
        match verb {
            Verb::Enter => {
                let is_short = slots.of(state).len() < 2 && !model.tree.is_final(state);
                model[state].enter.is_none() && runs_no_code && is_short
            }
            Verb::Exit => model[state].exit.is_none() && runs_no_code,
            // A future is costly to compile, so an async `change_state` stays small.
            Verb::EnterInside if state == MACHINE && model.is_async && model.states.len() >= 20 => {
                false
            }
            Verb::ExitInside if state == MACHINE => false,
            // If no move runs it, its one caller is the action for the state around.
            Verb::EnterInside | Verb::ExitInside => !self.wanted.contains(&action),
        }
    }

    /// Notes whether an action has work to do. The states inside its state must have been noted
    /// already.
    fn note_work(&mut self, model: &Model, action: Action, has_work: bool) {
        let inside = if action.verb == Verb::Enter { Verb::EnterInside } else { Verb::ExitInside };
        if has_work {
            self.with_work.insert(action);
        }
        if action.state != MACHINE && (has_work || self.has_work(inside.of(action.state))) {
            self.with_work.insert(inside.of(model.tree.parent(action.state)));
        }
    }

    fn want(&mut self, mut actions: Vec<Action>) -> Vec<Action> {
        actions.retain(|&action| self.has_work(action));
        self.wanted.extend(&actions);
        actions
    }

    fn plan(
        &mut self,
        model: &'m Model,
        layout: &Layout,
        slots: &Slots,
        source: NodeId,
        branch: &'m Branch,
    ) -> Option<Move<'m>> {
        let (scope, target) = (branch.scope.as_ref()?, branch.target.as_ref()?);
        let (entered, exits) = (model.arrival(scope, target), exits(model, source, scope));
        let mut changed = layout[scope.within].inner_parts.clone();
        changed.retain(
            |part| !matches!(part, Part::Region(region) if !scope.regions.contains(region)),
        );
        Some(Move {
            scope,
            target,
            stopped: stopped_slots(slots, scope, &exits),
            exits: self.want(exits),
            enters: self.want(enters(model, &entered)),
            reads: Reads::inside(model, &entered),
            entered,
            changed,
            store: store(model, layout, branch, scope),
        })
    }
}

fn has_entry_work(model: &Model, uses: &Uses, slots: &Slots, state: NodeId) -> bool {
    let clears_up = model.tree.finishes(state)
        && (uses.defers || !slots.of(MACHINE).is_empty() || model.has_task(MACHINE));
    uses.trace
        || model[state].enter.is_some()
        || !slots.of(state).is_empty()
        || model[state].children.iter().any(|child| model[child].key.is_none())
        || !awaiting_done(model, state).is_empty()
        || !model.tasks_mistaken_in(state).is_empty()
        || clears_up
}

fn has_exit_work(model: &Model, uses: &Uses, state: NodeId) -> bool {
    let tree = model.tree.as_slice();
    uses.trace
        || model.options.check
        || model[state].exit.is_some()
        || model[state].children.size() > 0
        || model.has_task(state)
        || uses.histories.iter().any(|&history| tree.parent(history) == state)
        || tree.is_final(state) && uses.finish_flag(tree.parent(state)).is_some()
}

fn stopped_slots(slots: &Slots, scope: &Scope, exits: &[Action]) -> Vec<Range<usize>> {
    let has_timers = |&Action { state, verb }: &Action| match verb {
        Verb::Exit => !slots.of(state).is_empty(),
        _ => !slots.below(state).is_empty(),
    };
    if !exits.iter().any(has_timers) {
        Vec::new()
    } else if scope.regions.is_empty() {
        vec![slots.below(scope.within)]
    } else {
        scope
            .regions
            .iter()
            .map(|&state| slots.span(state))
            .filter(|span| !span.is_empty())
            .collect()
    }
}

fn store(model: &Model, layout: &Layout, branch: &Branch, scope: &Scope) -> Store {
    let tree = model.tree.as_slice();
    let around = || tree.outward(scope.within).filter(|&state| state != MACHINE);
    let mut named = branch.snippets().flat_map(|snippet| {
        let unpacked = model[snippet].unpacked.iter().map(|&unpack| model[unpack].field);
        model[snippet].fields.iter().copied().chain(unpacked)
    });
    if named.any(|field| tree.is_left(model[field].state, scope.extent())) {
        let is_kept = |part: &Part| matches!(*part, Part::Region(region) if !tree.holds(region, scope.within) && !scope.regions.contains(&region));
        let kept = around().flat_map(|state| {
            let regions = layout[state].inner_parts.iter().copied().filter(is_kept);
            model[state].fields.map(Part::Field).chain(regions)
        });
        Store::Rebuilt { kept: kept.collect() }
    } else if around().all(|state| model[state].fields.size() == 0 && !tree.is_parallel(state)) {
        Store::Whole
    } else {
        Store::InPlace
    }
}

/// What entering the states inside `outer` runs, in order.
fn enters(model: &Model, outer: &Entered<'_>) -> Vec<Action> {
    if !matches!(outer.inside, Inside::All) {
        return vec![Verb::EnterInside.of(outer.state)];
    }
    let mut actions = Vec::new();
    for inner in &outer.inner {
        actions.push(Verb::Enter.of(inner.state));
        // Listing every region in every transition would make the code grow with their product.
        if model.tree.is_parallel(inner.state) {
            actions.push(Verb::EnterInside.of(inner.state));
        } else {
            actions.extend(enters(model, inner));
        }
    }
    actions
}

/// What leaving a scope runs while `source` is active: innermost and last first.
pub fn exits(model: &Model, source: NodeId, scope: &Scope) -> Vec<Action> {
    if scope.regions.is_empty() {
        return exits_inside(model, source, scope.within);
    }
    let leave =
        |&region| exits_inside(model, source, region).into_iter().chain([Verb::Exit.of(region)]);
    scope.regions.iter().rev().flat_map(leave).collect()
}

/// The states around the source are known to be active. Inside a parallel state, others are too.
fn exits_inside(model: &Model, source: NodeId, state: NodeId) -> Vec<Action> {
    if model.tree.is_parallel(state) || !model.tree.is_inside(source, state) {
        return vec![Verb::ExitInside.of(state)];
    }
    let inner = model.tree.inner_towards(state, source);
    let mut actions = exits_inside(model, source, inner);
    actions.push(Verb::Exit.of(inner));
    actions
}

/// The states with an `on done` that entering `state` may make done, inner first.
pub fn awaiting_done(model: &Model, state: NodeId) -> Vec<NodeId> {
    let first = if model.tree.is_final(state) { model.tree.done_next(state) } else { None };
    let done = successors(first, |&inner| model.tree.done_next(inner));
    done.filter(|&outer| model.reacts(outer, Occasion::Done)).collect()
}
