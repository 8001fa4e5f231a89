//! How `feed` gets through many bytes at once.
//!
//! `feed` may go from one byte to the next without settling, but only where settling is known to do
//! nothing.

use super::{Plan, Route, shifts};
use crate::ids::SnippetId;
use crate::model::{Model, Occasion, Transition};
use crate::rust::{Attrs, Pattern};
use fsm_chart::{NodeId, Rules, TransitionId, Tree};
use std::collections::{BTreeMap, BTreeSet};

/// A transition normally gets a set of bytes for each leaf inside its state. With more leaves than
/// this, it gets one set that is right for all of them.
const MOST_SETS_PER_TRANSITION: usize = 32;

/// The shortcuts that `feed` takes. All fields are empty for a machine without `feed`.
#[derive(Default)]
pub struct Feeding {
    /// The transitions that stay, and then go on to the next byte inside their state's own loop.
    looping: BTreeSet<TransitionId>,
    /// The transitions that also take the bytes which follow the matched one. Each has a scan for
    /// each state that may be active, and one of those states always is.
    scans: BTreeMap<TransitionId, Vec<Scan>>,
    /// The table of shifts. If this isn't empty, `feed` uses only the table.
    pub shifts: Vec<shifts::Column>,
}

/// The set of following bytes that a transition may take at once while `state` is active.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Scan {
    pub state: NodeId,
    /// The `on many` that takes the bytes. If `None`, the set has the bytes whose transition stays
    /// and does nothing.
    pub run: Option<TransitionId>,
}

/// A pattern that a step tries on a byte.
pub struct Tried<'m> {
    pub pattern: &'m Pattern,
    pub attrs: Option<&'m Attrs>,
    /// The pattern's transition, if it is sure to be the only one taken on a byte that gets this
    /// far and matches.
    pub taken: Option<TransitionId>,
}

impl Feeding {
    pub fn new(model: &Model, plan: &Plan<'_>) -> Self {
        let mut feeding = Feeding::default();
        if !model.wants_feed() {
            return feeding;
        }
        feeding.shifts = shifts::columns(model, plan);
        if !feeding.shifts.is_empty() {
            return feeding;
        }
        let settling =
            Vec::from_iter(model.tree.states().filter(|&state| must_settle(model, state)));
        for id in model.all_transitions().filter(|&id| model[id].is_on(Occasion::Event)) {
            let (transition, state) = (&model[id], model[id].source);
            let may_skip_settling = !plan.uses.defers_by_guard
                && !settling.iter().any(|&other| model.can_be_active_together(state, other));
            if transition.run.is_some() || may_skip_settling && is_silent(model, plan, transition) {
                feeding.scans.insert(id, scans(model, id));
            }
            if may_skip_settling && can_loop(model, plan, id) {
                feeding.looping.insert(id);
            }
        }
        feeding
    }

    /// Whether the step on an event reads on in the input.
    pub fn reads_on(&self) -> bool {
        !self.looping.is_empty() || !self.scans.is_empty()
    }

    pub fn loops(&self, transition: TransitionId) -> bool {
        self.looping.contains(&transition)
    }

    pub fn scans(&self, transition: TransitionId) -> &[Scan] {
        self.scans.get(&transition).map_or(&[], Vec::as_slice)
    }
}

/// Whether settling may have work to do after any step while this state is active.
fn must_settle(model: &Model, state: NodeId) -> bool {
    let declared = &model[state];
    model.reacts(state, Occasion::Always)
        || !declared.invariants.is_empty()
        || declared.children.size() > 0
}

/// Whether the transition stays, and nothing could observe that it was taken.
fn is_silent(model: &Model, plan: &Plan<'_>, transition: &Transition) -> bool {
    transition.guard.is_none()
        && transition.after_guard.size() == 0
        && transition.branches[0].target.is_none()
        && !(transition.is_shared || transition.forwards() || transition.run.is_some())
        && !(plan.uses.trace || model.options.check)
}

/// Whether an `always` reads what the code of this `on many` may change, such as a count of the
/// bytes. The `always` could then be due in the middle of a run.
fn is_watched_by_always(model: &Model, run: &Transition) -> bool {
    let Some(action) = run.branches[0].action.map(|snippet| &model[snippet]) else { return false };
    let reads_it = |code: SnippetId| {
        model[code].names_context && action.names_context
            || model[code].fields.iter().any(|field| action.fields.contains(field))
    };
    model.transitions.iter().any(|transition| {
        transition.is_on(Occasion::Always)
            && model.can_be_active_together(run.source, transition.source)
            && transition.guard_test().is_some_and(reads_it)
    })
}

/// Whether the transition can go on to the next byte by running its state's `match` again. That
/// needs a leaf outside all regions, because a step tries such a leaf first. A traced machine never
/// loops, since it reports how each byte's step begins and ends.
fn can_loop(model: &Model, plan: &Plan<'_>, id: TransitionId) -> bool {
    let (transition, tree) = (&model[id], model.tree.as_slice());
    let leaves_no_work =
        |code: SnippetId| model[code].raises.is_empty() && !model.block_may_fail(Some(code));
    !plan.uses.trace
        && transition.branches.iter().any(|branch| branch.target.is_none())
        && transition.code_before_leaving().all(leaves_no_work)
        && plan.routes.of(id) == Route::Plain
        && tree.is_leaf(transition.source)
        && !tree.outward(transition.source).any(|outer| tree.is_parallel(outer))
}

fn scans(model: &Model, id: TransitionId) -> Vec<Scan> {
    let (tree, source) = (model.tree.as_slice(), model[id].source);
    let mut states = Vec::new();
    if tree.below(source).any(|inner| has_patterns(model, inner)) {
        states.extend(
            tree.below(source).filter(|&state| tree.is_leaf(state) && !tree.finishes(state)),
        );
    }
    if states.len() > MOST_SETS_PER_TRANSITION || states.is_empty() {
        states = vec![source];
    }
    let run = model[id].run.as_ref().map(|_| id);
    states.into_iter().map(|state| Scan { state, run }).collect()
}

fn has_patterns(model: &Model, state: NodeId) -> bool {
    model.reacts(state, Occasion::Event) || !model[state].deferrals.is_empty()
}

impl Scan {
    /// The patterns that decide whether a byte is a member of the set, each with its answer. The first
    /// that matches decides.
    pub fn patterns<'m>(self, model: &'m Model, plan: &Plan<'_>) -> Vec<(Tried<'m>, bool)> {
        let is_member = |id: TransitionId| match self.run {
            Some(run) => id == run && !is_watched_by_always(model, &model[run]),
            None => is_silent(model, plan, &model[id]) && !model.may_be_paused(&model[id]),
        };
        let judged = tried(model, self.state).into_iter().map(|attempt| {
            let is_member = attempt.taken.is_some_and(is_member);
            (attempt, is_member)
        });
        let mut patterns = Vec::from_iter(judged);
        patterns.truncate(patterns.iter().rposition(|entry| entry.1).map_or(0, |last| last + 1));
        patterns
    }
}

/// Every pattern that a step may try while `state` is active. The patterns of states that may or
/// may not be active come first. The rest are in the order of the step.
pub fn tried(model: &Model, state: NodeId) -> Vec<Tried<'_>> {
    let tree = model.tree.as_slice();
    let outermost =
        tree.outward(state).filter(|&state| tree.is_parallel(state)).last().unwrap_or(state);
    let others = tree
        .below(outermost)
        .filter(|&other| tree.is_inside(other, state) || tree.side_by_side(other, state));
    let unsure = others
        .flat_map(|other| tried_in(model, other))
        .map(|attempt| Tried { taken: None, ..attempt });
    unsure.chain(tree.outward(state).flat_map(|outer| tried_in(model, outer))).collect()
}

/// A `defer … if` is tried before the state's transitions, and a plain `defer` after them.
fn tried_in(model: &Model, state: NodeId) -> impl Iterator<Item = Tried<'_>> {
    let defers = move |has_guard: bool| {
        let all = model[state]
            .deferrals
            .iter()
            .filter(move |deferral| deferral.guard.is_some() == has_guard);
        all.map(|deferral| Tried { pattern: &deferral.pattern, attrs: None, taken: None })
    };
    let transitions = model[state].transitions.filter_map(move |id| {
        let transition = &model[id];
        let pattern = transition.pattern.as_ref().filter(|_| transition.is_on(Occasion::Event))?;
        Some(Tried {
            pattern,
            attrs: Some(&transition.attrs),
            taken: (!transition.may_refuse()).then_some(id),
        })
    });
    defers(true).chain(transitions).chain(defers(false))
}
