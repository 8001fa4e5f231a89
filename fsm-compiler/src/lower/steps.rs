//! One step: finding the transitions for a trigger. A `match` on the state comes first, and then,
//! where regions may share the step, a search from every active leaf.

use super::Lowering;
use super::routes::Route;
use super::transitions::Then;
use crate::ids::FunctionId;
use crate::model::{EventType, Transition};
use crate::program::{
    Cell, Do, Function, Head, Op, Ops, Output, Param, Purpose, Reply, Subject, Test,
};
use crate::rust::{Pattern, token};
use fsm_chart::{ChildId, MACHINE, NodeId, Rules, TransitionId, Tree, Trigger};

/// What a step is taken on.
#[derive(Clone, Copy)]
pub(super) struct Occasion {
    pub trigger: Trigger,
    /// The child that is done.
    pub child: Option<ChildId>,
}

impl Occasion {
    pub fn of(trigger: Trigger) -> Self {
        Occasion { trigger, child: None }
    }

    pub fn concerns(self, transition: &Transition) -> bool {
        transition.trigger == self.trigger
            && (self.child.is_none() || transition.child == self.child)
    }
}

impl<'m> Lowering<'_, 'm> {
    /// Whether a guard, a `try` or a `match` on this trigger may return an error.
    pub(super) fn can_fail(&self, trigger: Trigger) -> bool {
        let mut can_fail = false;
        for transition in &self.model.transitions {
            let may_fail = self.model.may_fail(transition.guard_test())
                || self.model.choice_may_fail(transition);
            can_fail |= may_fail && transition.trigger == trigger;
        }
        for defer in self.chart.guarded_defers {
            can_fail |= defer.may_fail && trigger == Trigger::Event;
        }
        can_fail
    }

    /// Whether code for `state` stands in an arm of its own.
    pub(super) fn has_arm(&self, state: NodeId) -> bool {
        state != MACHINE && !self.tree.is_region(state)
    }

    pub(super) fn event_param(&self) -> Param<'m> {
        let mut is_mutable = self.layout.forwards;
        for transition in &self.model.transitions {
            for binding in transition.bindings() {
                is_mutable |= binding.by_ref && binding.mutable;
            }
        }
        Param::Event { is_mutable }
    }

    pub(super) fn event_step(&mut self) -> Function<'m> {
        let mut function = Function::new(
            format_args!("__handle"),
            Purpose::Step,
            &[self.event_param()],
            Output::Outcome,
        );
        function.can_fail = self.can_fail(Trigger::Event);
        let (ops, mut falls_back) = (&mut function.body, self.plan.table.is_empty());
        for &cell in &self.plan.table {
            falls_back |= cell == Cell::Match;
        }
        if !self.plan.table.is_empty() {
            ops.add(Do::LookUpEvent { falls_back });
        }
        if !falls_back {
            return function;
        }
        let (mut can_refuse, mut has_several) = (false, false);
        for transition in &self.model.transitions {
            can_refuse |= transition.trigger == Trigger::Event && transition.may_refuse();
            has_several |= transition.events.len() > 1;
        }
        self.look_up_lone_names(ops);
        if has_several && self.trace.is_some() && !self.model.has_foreign_events() {
            ops.add(Do::DeclareTrigger);
        }
        if can_refuse {
            ops.add(Do::DeclareRefusal);
        }
        if self.layout.defers_by_guard || self.layout.defers && self.layout.forwards {
            ops.add(Do::NoteDeferrer { by_guard: false });
        }
        self.offer(ops, Occasion::of(Trigger::Event), Then::Outcome);
        ops.add(Do::Give(if can_refuse { Reply::Refused } else { Reply::Unhandled }));
        function
    }

    /// With `events: Type;`, a lone name that isn't in scope would silently match everything.
    fn look_up_lone_names(&self, ops: &mut Vec<Op<'m>>) {
        let EventType::Foreign(ty) = &self.model.event_type else { return };
        // A variant of a generic enum, such as `None`, needs the event to infer its type from.
        let is_generic = !ty.bare()[0].is("&") && token::position(ty.bare(), &["<"]).is_some();
        let mut look_up = |pattern: &'m Pattern| {
            for &alternative in &pattern.alternatives() {
                if let ([name], true) = (alternative, alternative[0].is_name()) {
                    ops.add(Do::LookUpName { name, is_generic });
                }
            }
        };
        for transition in &self.model.transitions {
            if let (Some(pattern), Trigger::Event) = (&transition.pattern, transition.trigger) {
                look_up(pattern);
            }
        }
        for state in &self.model.states {
            for deferral in &state.deferrals {
                look_up(&deferral.pattern);
            }
        }
    }

    /// The step on `always` or on `update`.
    pub(super) fn polled_function(&mut self, trigger: Trigger) -> FunctionId {
        let name = if trigger == Trigger::Always { "__always" } else { "__poll" };
        let function = Function::new(format_args!("{name}"), Purpose::Step, &[], Output::Taken);
        self.add_step(function, Occasion::of(trigger))
    }

    /// The step on a child's `done`, if any transition waits for that.
    pub(super) fn finished_function(&mut self, child: ChildId) -> Option<FunctionId> {
        let (occasion, name) = (
            Occasion { trigger: Trigger::ChildDone, child: Some(child) },
            self.model.child_name(child),
        );
        for transition in &self.model.transitions {
            if occasion.concerns(transition) {
                let params = [Param::Finished(child)];
                let function = Function::new(
                    format_args!("__done_{name}"),
                    Purpose::Step,
                    &params,
                    Output::Taken,
                );
                return Some(self.add_step(function, occasion));
            }
        }
        None
    }

    fn add_step(&mut self, mut function: Function<'m>, occasion: Occasion) -> FunctionId {
        function.can_fail = self.can_fail(occasion.trigger);
        self.offer(&mut function.body, occasion, Then::Reply(Reply::Taken(true)));
        function.body.add(Do::Give(Reply::Taken(false)));
        self.add_function(function)
    }

    pub(super) fn done_function(&mut self) -> FunctionId {
        let mut function =
            Function::new(format_args!("__done"), Purpose::Step, &[Param::Done], Output::Nothing);
        function.can_fail = self.can_fail(Trigger::Done);
        let mut arms = Vec::new();
        for state in self.tree.states() {
            let (mut body, mut deciding) = (Vec::new(), Vec::new());
            self.attempt_each(
                &mut body,
                &self.own(state, Occasion::of(Trigger::Done), false),
                true,
                Then::Reply(Reply::Nothing),
            );
            if !body.is_empty() {
                self.tree.all_deciding(state, &mut |region| {
                    deciding.push(region);
                    true
                });
                arms.nest(Do::Arm(Head::Done(state, deciding)), body);
            }
        }
        arms.add(Do::Arm(Head::Otherwise));
        function.body.nest(Do::Match(Subject::Done), arms);
        function.body.add(Do::Give(Reply::Nothing));
        self.add_function(function)
    }

    pub(super) fn return_if_finished(&self, ops: &mut Vec<Op<'m>>, reply: Reply) {
        if self.tree.can_be_done(MACHINE) {
            ops.wrap(Do::If(Test::Finished), Op::of(Do::Return(reply)));
        }
    }

    pub(super) fn offer(&mut self, ops: &mut Vec<Op<'m>>, occasion: Occasion, then: Then) {
        let machine_reacts = self.model.has_trigger(MACHINE, occasion.trigger);
        match occasion.trigger {
            Trigger::Event if machine_reacts || !self.model[MACHINE].defers.is_empty() => {
                self.return_if_finished(ops, Reply::Unhandled);
            }
            Trigger::Update if machine_reacts => self.return_if_finished(ops, Reply::Taken(false)),
            _ => {}
        }
        self.try_inner_first(ops, MACHINE, occasion, false, then);
        self.search(ops, occasion, then);
    }

    /// The plain `match`. A transition returns, so what falls through goes on to the state around.
    pub(super) fn try_inner_first(
        &mut self,
        ops: &mut Vec<Op<'m>>,
        state: NodeId,
        occasion: Occasion,
        in_search: bool,
        then: Then,
    ) {
        self.for_active_children(ops, state, &|lowering, ops, child| {
            lowering.try_inner_first(ops, child, occasion, in_search, then);
        });
        self.try_state(ops, state, occasion, in_search, then);
    }

    /// A state's transitions on a trigger: those of the plain `match`, or those of the search.
    pub(super) fn own(
        &self,
        state: NodeId,
        occasion: Occasion,
        in_search: bool,
    ) -> Vec<TransitionId> {
        let mut own = Vec::new();
        for id in self.model[state].transitions {
            let route = self.plan.routes.of(id);
            if occasion.concerns(&self.model[id])
                && !matches!(route, Route::Table | Route::InEachLeaf)
                && (route != Route::Plain) == in_search
            {
                own.push(id);
            }
        }
        own
    }

    pub(super) fn try_state(
        &mut self,
        ops: &mut Vec<Op<'m>>,
        state: NodeId,
        occasion: Occasion,
        in_search: bool,
        then: Then,
    ) {
        let (own, is_event) =
            (self.own(state, occasion, in_search), occasion.trigger == Trigger::Event);
        if !is_event && occasion.child.is_none() {
            return self.attempt_each(ops, &own, in_search || self.has_arm(state), then);
        }
        let (deferrals, mut arms) =
            (if is_event { &self.model[state].deferrals[..] } else { &[] }, Vec::new());
        for deferral in deferrals {
            self.guarded_defer_arm(ops, &mut arms, state, deferral, in_search);
        }
        for &id in &own {
            let transition = &self.model[id];
            let (true, Some(child), Some(pattern)) =
                (transition.forwards(), transition.child, &transition.pattern)
            else {
                self.declare_bound(ops, id);
                self.attempt(&mut arms, id, then);
                continue;
            };
            // A guard can't give the event away, so the `match` ends here, and starts again after.
            for arm in &mut arms {
                if !arm.ends_with_return() && in_search {
                    arm.body.add(Do::Return(Reply::Continue));
                }
            }
            match_event(ops, std::mem::take(&mut arms));
            ops.wrap(Do::Forward(child, id, pattern), Op::of(Do::Borrow(self.child_loans(child))));
        }
        if is_event && self.tree.is_leaf(state) {
            self.inherited_arms(&mut arms, state);
        }
        if is_event {
            self.defer_arms(&mut arms, state, in_search);
        }
        match_event(ops, arms);
    }

    fn attempt_each(
        &mut self,
        ops: &mut Vec<Op<'m>>,
        mut own: &[TransitionId],
        ends_arm: bool,
        then: Then,
    ) {
        while let [id, rest @ ..] = own {
            if self.model[*id].finals.is_empty() {
                self.attempt_alone(ops, *id, ends_arm && rest.is_empty(), then);
            } else {
                self.attempt_ending(ops, *id, then);
            }
            own = rest;
        }
    }
}

fn match_event<'m>(ops: &mut Vec<Op<'m>>, mut arms: Vec<Op<'m>>) {
    if !arms.is_empty() {
        arms.add(Do::Arm(Head::Otherwise));
        ops.nest(Do::Match(Subject::Event), arms);
    }
}
