//! Writes an outer state's transitions out in each leaf inside it. One `match` then finds the
//! transition and its exits, where it would take a `match` for each level and one for the event.

use super::moves::{Move, leaving};
use super::routes::Route;
use super::{Lowering, Plan};
use crate::ids::FunctionId;
use crate::model::Model;
use crate::program::{Do, Function, Head, Op, Ops, Output, Purpose, Reply};
use crate::rust::Shape;
use fsm_chart::{NodeId, Rules, TransitionId, Tree, Trigger};

/// Beyond this many arms, a chart keeps the form whose size is linear.
const MOST_ARMS: usize = 96;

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
