//! What each branch that leaves states has to do, and which states have work when entered or left.

use super::slots::Slots;
use crate::ids::SlotIds;
use crate::model::{Branch, Entered, Inside, Model, Target};
use crate::program::Layout;
use fsm_chart::{MACHINE, NodeId, Rules, Scope, TransitionId, Tree, Trigger};

#[derive(Clone, Copy)]
pub struct Action(pub Verb, pub NodeId);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Verb {
    Enter,
    Exit,
    /// Enters whatever is active inside the state, where that is known only at run time.
    EnterInside,
    ExitInside,
}

impl Action {
    pub const PER_STATE: usize = 4;

    pub fn index(self) -> usize {
        self.1.index() * Self::PER_STATE + self.0 as usize
    }
}

/// The exits, then `do`, the target's values and the defaults, then the enters.
pub struct Move<'m> {
    pub scope: &'m Scope,
    pub target: &'m Target,
    pub exits: Vec<Action>,
    /// Whether `do` or a value names a field of a state that is left, and so takes it by value.
    pub owns_fields: bool,
    pub entered: Entered<'m>,
    /// Whether a state that it may leave has timers.
    pub stops_timers: bool,
    pub enters: Vec<Action>,
}

#[derive(Default)]
pub struct Moves<'m> {
    /// By action.
    has_work: Vec<bool>,
    /// By action: whether a move or the start runs it.
    is_wanted: Vec<bool>,
    /// By transition: where its branches start among those of all transitions.
    first_branch: Vec<usize>,
    /// By branch; `None` for `stay`.
    moves: Vec<Option<Move<'m>>>,
    /// What entering the initial state runs.
    pub start: Vec<Action>,
}

impl<'m> Moves<'m> {
    pub fn new(model: &'m Model, slots: &Slots, layout: &Layout<'_>) -> Self {
        let count = model.tree.len() * Action::PER_STATE;
        let mut moves = Moves {
            has_work: vec![false; count],
            is_wanted: vec![false; count],
            ..Moves::default()
        };
        let mut states = model.tree.states();
        while let Some(state) = states.pop() {
            moves.note_work(model, slots, layout, state);
        }
        let mut start = Vec::new();
        moves.entering(model, &model.start(), &mut start);
        moves.start = start;
        for transition in &model.transitions {
            moves.first_branch.push(moves.moves.len());
            for branch in &transition.branches {
                let planned = moves.plan(model, slots, transition.source, branch);
                moves.moves.push(planned);
            }
        }
        moves
    }

    pub fn of(&self, transition: TransitionId, branch: usize) -> Option<&Move<'m>> {
        self.moves[self.first_branch[transition.index()] + branch].as_ref()
    }

    pub fn any_owns_fields(&self) -> bool {
        self.moves.iter().any(|planned| matches!(planned, Some(Move { owns_fields: true, .. })))
    }

    pub fn has_work(&self, action: Action) -> bool {
        self.has_work[action.index()]
    }

    pub fn is_wanted(&self, action: Action) -> bool {
        self.is_wanted[action.index()]
    }

    /// The states inside it have been noted.
    fn note_work(&mut self, model: &Model, slots: &Slots, layout: &Layout<'_>, state: NodeId) {
        let (tree, own, is_traced) = (model.tree.as_slice(), &model[state], model.trace.is_some());
        let has_leftovers = tree.finishes(state)
            && (layout.defers || !slots.of(MACHINE).is_empty() || model.has_task(MACHINE));
        let notes_finish =
            tree.is_final(state) && tree.parent(state).is_among(&layout.finishing_regions);
        let mut remembers = false;
        for &history in &layout.histories {
            remembers |= tree.parent(history) == state;
        }
        let mut starts_work =
            !slots.of(state).is_empty() || !awaiting_done(model, state).is_empty();
        starts_work |= !model.tasks_mistaken_in(state).is_empty();
        for child in own.children {
            starts_work |= model[child].key.is_none();
        }
        let enters = is_traced || own.enter.is_some() || starts_work || has_leftovers;
        let exits = is_traced
            || model.options.check
            || own.exit.is_some()
            || own.children.size() > 0
            || model.has_task(state)
            || remembers
            || notes_finish;
        for &(verb, inside, has_work) in
            &[(Verb::Enter, Verb::EnterInside, enters), (Verb::Exit, Verb::ExitInside, exits)]
        {
            self.has_work[Action(verb, state).index()] = has_work;
            if state != MACHINE && (has_work || self.has_work(Action(inside, state))) {
                self.has_work[Action(inside, tree.parent(state)).index()] = true;
            }
        }
    }

    fn plan(
        &mut self,
        model: &'m Model,
        slots: &Slots,
        source: NodeId,
        branch: &'m Branch,
    ) -> Option<Move<'m>> {
        let (Some(scope), Some(target)) = (&branch.scope, &branch.target) else { return None };
        let mut planned = Move {
            scope,
            target,
            exits: Vec::new(),
            owns_fields: false,
            entered: model.arrival(scope, target),
            stops_timers: false,
            enters: Vec::new(),
        };
        leaving(model, source, scope, &mut |action| {
            let timers = if action.0 == Verb::Exit {
                slots.of(action.1).len()
            } else {
                slots.below(action.1).size()
            };
            planned.stops_timers |= timers > 0;
            self.want(action, &mut planned.exits);
        });
        self.entering(model, &planned.entered, &mut planned.enters);
        branch.each_snippet(&mut |snippet| {
            for &field in &model[snippet].fields {
                planned.owns_fields |= model.tree.is_left(model[field].state, scope.extent());
            }
            for &unpack in &model[snippet].unpacked {
                planned.owns_fields |=
                    model.tree.is_left(model[model[unpack].field].state, scope.extent());
            }
        });
        Some(planned)
    }

    fn want(&mut self, action: Action, actions: &mut Vec<Action>) {
        if self.has_work(action) {
            self.is_wanted[action.index()] = true;
            actions.push(action);
        }
    }

    /// What entering the states inside `outer` runs, in order.
    fn entering(&mut self, model: &Model, outer: &Entered<'_>, actions: &mut Vec<Action>) {
        if !matches!(outer.inside, Inside::AllChildren) {
            return self.want(Action(Verb::EnterInside, outer.state), actions);
        }
        for child in &outer.children {
            self.want(Action(Verb::Enter, child.state), actions);
            // Listing every region in every transition would make the code grow with their product.
            if model.tree.is_parallel(child.state) {
                self.want(Action(Verb::EnterInside, child.state), actions);
            } else {
                self.entering(model, child, actions);
            }
        }
    }
}

impl Move<'_> {
    /// The timers stop when the target is in place, so that a panic before that leaves them running.
    pub fn each_stopped(&self, slots: &Slots, stop: &mut dyn FnMut(SlotIds)) {
        if self.stops_timers && self.scope.regions.is_empty() {
            stop(slots.below(self.scope.within));
        }
        for &region in &self.scope.regions {
            if self.stops_timers && slots.span(region).size() > 0 {
                stop(slots.span(region));
            }
        }
    }
}

/// The states with an `on done` that entering `state` may make done, inner first.
pub fn awaiting_done(model: &Model, state: NodeId) -> Vec<NodeId> {
    let mut found = Vec::new();
    let mut next = if model.tree.is_final(state) { model.tree.done_next(state) } else { None };
    while let Some(outer) = next {
        if model.has_trigger(outer, Trigger::Done) {
            found.push(outer);
        }
        next = model.tree.done_next(outer);
    }
    found
}

/// Innermost and last first.
pub fn leaving(model: &Model, source: NodeId, scope: &Scope, visit: &mut dyn FnMut(Action)) {
    if scope.regions.is_empty() {
        return leaving_inside(model, source, scope.within, visit);
    }
    let mut regions = scope.regions.as_slice();
    while let [others @ .., region] = regions {
        leaving_inside(model, source, *region, visit);
        visit(Action(Verb::Exit, *region));
        regions = others;
    }
}

/// The states around the source are known to be active. Inside a parallel state, others are too.
fn leaving_inside(model: &Model, source: NodeId, state: NodeId, visit: &mut dyn FnMut(Action)) {
    if model.tree.is_parallel(state) || !model.tree.is_inside(source, state) {
        return visit(Action(Verb::ExitInside, state));
    }
    let child = model.tree.child_towards(state, source);
    leaving_inside(model, source, child, visit);
    visit(Action(Verb::Exit, child));
}
