//! Writes an outer state's transitions out in each leaf inside it. One `match` then finds the
//! transition and its exits, where it would take a `match` for each level and one for the event.

use super::moves::{Move, leaving};
use super::routes::Route;
use super::{Lowering, Plan};
use crate::ids::FunctionId;
use crate::model::Model;
use crate::names::NameTable;
use crate::program::{Case, Do, Function, Head, Op, Ops, Output, Purpose, Reply, Subject};
use crate::rust::Shape;
use fsm_chart::{EventId, MACHINE, NodeId, Rules, TransitionId, Tree, Trigger};

/// Beyond this many arms, a chart keeps the form whose size is linear.
const MOST_ARMS: usize = 96;
/// With fewer cases, comparing is quicker than looking up. With more cells, the table is a burden.
const FEWEST_CASES: usize = 6;
const MOST_CELLS: usize = 512;

pub fn if_it_pays(model: &Model, plan: &mut Plan<'_>) {
    if !plan.table.is_empty() || plan.uses.defers || model.trace.is_some() || model.is_async {
        return;
    }
    let (tree, mut flattened, mut arms) = (model.tree.as_slice(), Vec::new(), 0);
    // By event: the states with a transition that stays where it is, and so is tried later.
    let mut unmoved: Vec<(usize, NodeId)> = Vec::new();
    let mut states = tree.states();
    while let Some(state) = states.pop() {
        for id in model[state].transitions {
            let own = &model[id];
            let mut can_move = own.trigger == Trigger::Event && is_plain(model, plan, id);
            for named in &own.events {
                for &(event, inner) in &unmoved {
                    can_move &= event != named.event.index() || !tree.holds(state, inner);
                }
            }
            match (tree.is_leaf(state), can_move) {
                (true, _) if !own.forwards() => {}
                (false, true) => {
                    flattened.push(id);
                    for inner in tree.below(state) {
                        arms += tree.is_leaf(inner) as usize;
                    }
                }
                _ => {
                    for named in &own.events {
                        unmoved.push((named.event.index(), state));
                    }
                }
            }
            if arms > MOST_ARMS || unmoved.len() > MOST_ARMS {
                return;
            }
        }
    }
    plan.is_flattened = !flattened.is_empty();
    for &id in &flattened {
        plan.routes.set(id, Route::InEachLeaf);
    }
}

/// Whether it is taken on its events alone, and leaves states.
fn is_plain(model: &Model, plan: &Plan<'_>, id: TransitionId) -> bool {
    let own = &model[id];
    let mut is_plain = own.guard.is_none() && !own.decides_late() && has_bare_events(model, id);
    for attr in &own.attrs.forwarded {
        is_plain &= attr.is("doc");
    }
    is_plain && plan.moves.of(id, 0).is_some()
}

/// Whether its pattern says nothing but which variants it is for.
fn has_bare_events(model: &Model, id: TransitionId) -> bool {
    let own = &model[id];
    let mut are_bare = own.bindings().is_empty()
        && matches!(&own.pattern, Some(pattern) if pattern.alternatives().len() == own.events.len());
    for named in &own.events {
        are_bare &=
            matches!(&model[named.event].variant, Some(variant) if variant.shape == Shape::Unit);
    }
    are_bare
}

impl<'m> Lowering<'_, 'm> {
    pub(super) fn inherited_arms(&mut self, arms: &mut Vec<Op<'m>>, leaf: NodeId) {
        let (model, mut taken) = (self.model, Vec::new());
        if !self.plan.is_flattened || self.tree.finishes(leaf) {
            return;
        }
        for state in self.tree.outward(leaf) {
            for id in model[state].transitions {
                let mut events = Vec::new();
                for named in &model[id].events {
                    if !taken.contains(&named.event) && model[id].always_takes(named.event) {
                        taken.push(named.event);
                        events.push(named.event);
                    }
                }
                if self.plan.routes.of(id) == Route::InEachLeaf && !events.is_empty() {
                    let body = self.take_from(leaf, id);
                    arms.nest(Do::Arm(Head::Events(events)), body);
                }
            }
        }
    }

    /// Makes one `match` of that on the leaf and those on the event, if the step has no others.
    pub(super) fn fuse_matches(&self, step: &mut [Op<'m>]) {
        let cells = self.tree.below(MACHINE).size() * self.model.events.len();
        for op in step {
            if self.plan.is_flattened && cells <= MOST_CELLS && self.can_fuse(op) {
                *op = self.fused(std::mem::take(&mut op.body));
            }
        }
    }

    fn can_fuse(&self, op: &Op<'m>) -> bool {
        let (mut can, mut cases) = (matches!(op.kind, Do::MatchChild { .. }), 0);
        for in_state in &op.body {
            let (Do::InState(state, _), [Op { kind: Do::Match(Subject::Event), body: arms }]) =
                (&in_state.kind, &in_state.body[..])
            else {
                return false;
            };
            can &= self.tree.is_leaf(*state);
            for arm in arms {
                can &= match &arm.kind {
                    Do::Attempt(attempt) => has_bare_events(self.model, attempt.transition),
                    kind => matches!(kind, Do::Arm(Head::Events(_) | Head::Otherwise)),
                };
            }
            cases += arms.len() - 1;
        }
        can && cases >= FEWEST_CASES
    }

    fn fused(&self, leaves: Vec<Op<'m>>) -> Op<'m> {
        let (mut cases, mut names, mut arms) = (Vec::<Case>::new(), NameTable::new(), Vec::new());
        let mut name_of = |leaf: NodeId, event: EventId| {
            for case in &cases {
                if case.leaf == leaf && case.event == event {
                    return case.name.clone();
                }
            }
            let (state, variant) = (&self.model[leaf].name, &self.layout[event].variant.name);
            let name = names.take_unique(format_args!("{}On{}", state.text, variant.text));
            cases.push(Case { leaf, event, name: name.clone() });
            name
        };
        for mut in_state in leaves {
            let Do::InState(leaf, _) = in_state.kind else { continue };
            for mut arm in std::mem::take(&mut in_state.body[0].body) {
                let mut own = Vec::new();
                match &mut arm.kind {
                    Do::Attempt(attempt) => {
                        for named in &self.model[attempt.transition].events {
                            attempt.cases.push(name_of(leaf, named.event));
                        }
                    }
                    Do::Arm(Head::Events(events)) => {
                        for &event in &*events {
                            own.push(name_of(leaf, event));
                        }
                        arm.kind = Do::Arm(Head::Cases(own));
                    }
                    _ => continue,
                }
                arms.push(arm);
            }
        }
        arms.add(Do::Arm(Head::Otherwise));
        Op { kind: Do::MatchCase(cases), body: arms }
    }

    fn take_from(&mut self, leaf: NodeId, id: TransitionId) -> Vec<Op<'m>> {
        let (mut ops, Some(planned)) = (Vec::new(), self.plan.moves.of(id, 0)) else {
            return Vec::new();
        };
        leaving(self.model, leaf, planned.scope, &mut |action| self.run(&mut ops, action));
        if self.model[id].branches[0].action.is_none() && planned.enters.len() < 2 {
            self.arrive(&mut ops, id, planned);
        } else {
            ops.add(Do::Call(self.arrival_function(id, planned)));
        }
        ops.add(Do::Return(Reply::Transitioned));
        ops
    }

    fn arrive(&mut self, ops: &mut Vec<Op<'m>>, id: TransitionId, planned: &Move<'m>) {
        self.change(ops, id, 0, planned);
        self.run_all(ops, &planned.enters);
    }

    /// The user's `do` is written once, however many leaves take it.
    fn arrival_function(&mut self, id: TransitionId, planned: &Move<'m>) -> FunctionId {
        if let Some(function) = self.arrivals[id.index()] {
            return function;
        }
        let source = self.model[id].source;
        let (number, name) =
            (id.index() - self.model[source].transitions.start, &self.layout[source].snake);
        let mut function = Function::new(
            format_args!("__take{number}_{name}"),
            Purpose::Action,
            &[],
            Output::Nothing,
        );
        self.arrive(&mut function.body, id, planned);
        let function = self.add_function(function);
        self.arrivals[id.index()] = Some(function);
        function
    }
}
