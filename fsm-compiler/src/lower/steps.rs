//! One step: finding the transitions for a trigger. A `match` on the state comes first, and then,
//! where regions may share the step, a search from every active leaf.

use super::Lowering;
use super::moves::{Action, Verb};
use super::routes::Route;
use super::transitions::Then;
use crate::ids::FunctionId;
use crate::model::{EventType, Key};
use crate::program::{
    Cell, Do, Each, Function, Head, Op, Ops, Output, Param, Purpose, Reply, Subject, Test,
};
use crate::rust::{Pattern, token};
use fsm_chart::{Extent, MACHINE, NodeId, Rules, TransitionId, Tree, Trigger};

impl<'m> Lowering<'_, 'm> {
    /// Whether a guard, a `try` or a `match` on this trigger may return an error.
    pub(super) fn can_fail(&self, trigger: Trigger) -> bool {
        let mut can_fail = false;
        for transition in &self.model.transitions {
            let may_fail = self.model.may_fail(transition.guard_test())
                || self.model.choice_may_fail(transition);
            can_fail |= may_fail && transition.trigger == trigger;
        }
        can_fail
    }

    /// Whether code for `state` stands in an arm of its own.
    pub(super) fn has_arm(&self, state: NodeId) -> bool {
        state != MACHINE && !self.tree.is_region(state)
    }

    pub(super) fn event_param(&self) -> Param<'m> {
        let mut is_mutable = false;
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
            can_refuse |= transition.trigger == Trigger::Event && transition.guard.is_some();
            has_several |= transition.events.len() > 1;
        }
        self.look_up_lone_names(ops);
        if has_several && self.trace.is_some() && !self.model.has_foreign_events() {
            ops.add(Do::DeclareTrigger);
        }
        if can_refuse {
            ops.add(Do::DeclareRefusal);
        }
        self.offer(ops, Trigger::Event, Then::Outcome);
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
            if let Some(pattern) = &transition.pattern {
                look_up(pattern);
            }
        }
        for state in &self.model.states {
            for pattern in &state.defer_patterns {
                look_up(pattern);
            }
        }
    }

    /// The step on `always` or on `update`.
    pub(super) fn polled_function(&mut self, trigger: Trigger) -> FunctionId {
        let name = if trigger == Trigger::Always { "__always" } else { "__poll" };
        let mut function = Function::new(format_args!("{name}"), Purpose::Step, &[], Output::Taken);
        function.can_fail = self.can_fail(trigger);
        self.offer(&mut function.body, trigger, Then::Reply(Reply::Taken(true)));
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
                &self.own(state, Trigger::Done, false),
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

    pub(super) fn offer(&mut self, ops: &mut Vec<Op<'m>>, trigger: Trigger, then: Then) {
        let machine_reacts = self.model.has_trigger(MACHINE, trigger);
        match trigger {
            Trigger::Event if machine_reacts || !self.model[MACHINE].defers.is_empty() => {
                self.return_if_finished(ops, Reply::Unhandled);
            }
            Trigger::Update if machine_reacts => self.return_if_finished(ops, Reply::Taken(false)),
            _ => {}
        }
        self.try_inner_first(ops, MACHINE, trigger, then);
        self.search(ops, trigger, then);
    }

    /// The plain `match`. A transition returns, so what falls through goes on to the state around.
    fn try_inner_first(
        &mut self,
        ops: &mut Vec<Op<'m>>,
        state: NodeId,
        trigger: Trigger,
        then: Then,
    ) {
        self.for_active_children(ops, state, &|lowering, ops, child| {
            lowering.try_inner_first(ops, child, trigger, then);
        });
        self.try_state(ops, state, trigger, false, then);
    }

    /// A state's transitions on a trigger: those of the plain `match`, or those of the search.
    fn own(&self, state: NodeId, trigger: Trigger, in_search: bool) -> Vec<TransitionId> {
        let mut own = Vec::new();
        for id in self.model[state].transitions {
            let route = self.plan.routes.of(id);
            if self.model[id].trigger == trigger
                && route != Route::Table
                && (route != Route::Plain) == in_search
            {
                own.push(id);
            }
        }
        own
    }

    fn try_state(
        &mut self,
        ops: &mut Vec<Op<'m>>,
        state: NodeId,
        trigger: Trigger,
        in_search: bool,
        then: Then,
    ) {
        let own = self.own(state, trigger, in_search);
        if trigger != Trigger::Event {
            return self.attempt_each(ops, &own, in_search || self.has_arm(state), then);
        }
        let mut arms = Vec::new();
        for &id in &own {
            self.declare_bound(ops, id);
            self.attempt(&mut arms, id, then);
        }
        self.defer_arms(&mut arms, state, in_search);
        if !arms.is_empty() {
            arms.add(Do::Arm(Head::Otherwise));
            ops.nest(Do::Match(Subject::Event), arms);
        }
    }

    fn attempt_each(
        &mut self,
        ops: &mut Vec<Op<'m>>,
        mut own: &[TransitionId],
        ends_arm: bool,
        then: Then,
    ) {
        while let [id, rest @ ..] = own {
            self.attempt_alone(ops, *id, ends_arm && rest.is_empty(), then);
            own = rest;
        }
    }

    fn defer_arms(&self, arms: &mut Vec<Op<'m>>, state: NodeId, in_search: bool) {
        let (own, mut events) = (&self.model[state], Vec::new());
        for &event in &own.defers {
            if self.plan.routes.searches(state, self.model.key(event)) == in_search {
                events.push(event);
            }
        }
        let defer = || Op::of(if in_search { Do::DeferInSearch } else { Do::Return(Reply::Full) });
        if events.is_empty() {
            return;
        }
        if !self.model.has_foreign_events() {
            return arms.wrap(Do::Arm(Head::Events(events)), defer());
        }
        for pattern in &own.defer_patterns {
            arms.wrap(Do::Arm(Head::EventPattern(pattern)), defer());
        }
    }

    fn search(&mut self, ops: &mut Vec<Op<'m>>, trigger: Trigger, then: Then) {
        let (routes, mut events) = (&self.plan.routes, Vec::new());
        for event in self.model.all_events() {
            if trigger == Trigger::Event && routes.is_searched(self.model.key(event)) {
                events.push(event);
            }
        }
        let is_searched = match trigger {
            Trigger::Always => routes.is_searched(Key::ALWAYS),
            Trigger::Update => routes.is_searched(Key::UPDATE),
            _ => !events.is_empty(),
        };
        if !is_searched {
            return;
        }
        let (mut search, mut arms) = (Vec::new(), Vec::new());
        for state in self.tree.states() {
            let mut body = Vec::new();
            self.try_state(&mut body, state, trigger, true, then);
            arms.nest_any(Do::Arm(Head::Searched(state)), body);
        }
        arms.add(Do::Arm(Head::Otherwise));
        search.wrap(
            Do::Loop(Each::SearchedState),
            Op { kind: Do::Match(Subject::Searched), body: arms },
        );
        self.take_selected(&mut search, trigger);
        if trigger == Trigger::Event && self.layout.defers {
            search.wrap(Do::If(Test::IsDeferred), Op::of(Do::Return(Reply::Full)));
        }
        if events.is_empty() || events.len() == self.model.events.len() {
            ops.append(&mut search);
        } else {
            ops.nest(Do::If(Test::IsAnyEvent(events)), search);
        }
    }

    /// What a shared transition does once its pattern and guard have accepted.
    pub(super) fn select(&self, ops: &mut Vec<Op<'m>>, id: TransitionId) {
        let transition = &self.model[id];
        for binding in transition.bindings() {
            if !binding.by_ref {
                ops.add(Do::RequireCopy(&binding.name));
            }
            // A binding that nothing names is left to warn in this copy of the pattern.
            if (binding.by_ref || binding.mutable) && self.is_used_after_guard(id, &binding.name) {
                ops.add(Do::Touch(binding));
            }
        }
        let extent = if transition.decides_late() { Extent::Undecided } else { self.extent(id, 0) };
        ops.add(Do::Select(id, extent));
        if transition.pattern.is_none() {
            ops.add(Do::Return(Reply::Continue));
        }
    }

    fn take_selected(&mut self, ops: &mut Vec<Op<'m>>, trigger: Trigger) {
        let (mut arms, mut may_change) = (Vec::new(), vec![false; self.tree.len()]);
        for id in self.model.all_transitions() {
            if self.plan.routes.of(id) != Route::Shared || self.model[id].trigger != trigger {
                continue;
            }
            let work = self.shared_work(id);
            arms.nest(Do::Arm(Head::Take(id)), work);
            if let (Some(planned), false) =
                (self.plan.moves.of(id, 0), self.model[id].decides_late())
            {
                for state in self.tree.below(planned.scope.within) {
                    may_change[state.index()] |= self.tree.is_left(state, planned.scope.extent());
                }
            }
        }
        if arms.is_empty() {
            return;
        }
        for state in self.tree.states() {
            if may_change[state.index()] {
                let (mut exit, mut enter) = (Vec::new(), Vec::new());
                self.run(&mut exit, Action(Verb::Exit, state));
                self.run(&mut enter, Action(Verb::Enter, state));
                arms.nest_any(Do::Arm(Head::Exit(state)), exit);
                arms.nest_any(Do::Arm(Head::Enter(state)), enter);
            }
        }
        arms.add(Do::Arm(Head::Otherwise));
        let mut work = Vec::new();
        work.wrap(Do::Loop(Each::Work), Op { kind: Do::Match(Subject::Work), body: arms });
        work.add(Do::Return(if trigger == Trigger::Event {
            Reply::AsMoved
        } else {
            Reply::Taken(true)
        }));
        ops.nest(Do::If(Test::AnySelected), work);
    }

    /// A selected transition's own part of the step, with its pattern's bindings made anew.
    fn shared_work(&mut self, id: TransitionId) -> Vec<Op<'m>> {
        let (transition, mut work, mut any_used) = (&self.model[id], Vec::new(), false);
        if let Some(pattern) = &transition.pattern {
            for name in &pattern.constants {
                any_used |= self.is_used_after_guard(id, name);
            }
            for binding in &pattern.bindings {
                any_used |= self.is_used_after_guard(id, &binding.name);
            }
        }
        for binding in transition.bindings() {
            if any_used && !self.is_used_after_guard(id, &binding.name) {
                work.add(Do::Touch(binding));
            }
        }
        match self.plan.moves.of(id, 0) {
            Some(planned) if !transition.decides_late() => self.change(&mut work, id, 0, planned),
            _ => self.take(&mut work, id, Then::NoteLeft),
        }
        let (Some(pattern), true) = (&transition.pattern, any_used) else { return work };
        let mut rebinding = Vec::new();
        rebinding.nest(Do::If(Test::Rebinds(pattern)), work);
        rebinding
    }
}
