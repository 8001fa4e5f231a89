//! Starting and firing `after` timers.

use super::Lowering;
use super::slots::Timer;
use super::transitions::Then;
use crate::ids::FunctionId;
use crate::program::{
    Do, Each, Function, Mode, Op, Ops, Output, Param, Purpose, Receiver, Reply, Test,
};
use fsm_chart::{MACHINE, NodeId, Trigger};

impl<'m> Lowering<'_, 'm> {
    pub(super) fn start_timers(&mut self, ops: &mut Vec<Op<'m>>, state: NodeId) {
        for &timer in self.plan.slots.of(state) {
            self.start_timer(ops, timer);
        }
    }

    pub(super) fn start_timer(&mut self, ops: &mut Vec<Op<'m>>, timer: Timer) {
        let duration = match self.model[timer.transition].literal_delay {
            Some(duration) => Do::Duration(duration),
            None => Do::Evaluate(self.delay_function(timer)),
        };
        ops.wrap(Do::StartTimer(timer.slot), Op::of(duration));
    }

    fn delay_function(&mut self, timer: Timer) -> FunctionId {
        let transition = &self.model[timer.transition];
        let Some(delay) = transition.delay else { panic!("a timer has a duration") };
        if let Some(function) = self.value_functions[delay.index()] {
            return function;
        }
        let (code, snake) = (self.code(delay), &self.layout[transition.source].snake);
        let output = Output::Duration(code.site().start);
        let mut function = Function::new(
            format_args!("__delay{}_{snake}", timer.slot.0),
            Purpose::Value,
            &[],
            output,
        );
        function.receiver = Receiver::Shared;
        self.borrow_for(&mut function.body, delay, Mode::Shared);
        function.body.add(Do::Tail(code));
        let function = self.add_function(function);
        self.value_functions[delay.index()] = Some(function);
        function
    }

    pub(super) fn delay_names_context(&self, timer: Timer) -> bool {
        matches!(self.model[timer.transition].delay, Some(delay) if self.model[delay].names_context)
    }

    pub(super) fn advance_function(&mut self) -> Option<FunctionId> {
        if self.plan.slots.timers.is_empty() {
            return None;
        }
        let (retries, mut may_stall) = (self.can_fail(Trigger::After), false);
        let mut function =
            Function::new(format_args!("__advance"), Purpose::Step, &[Param::Dt], Output::Nothing);
        for &timer in &self.plan.slots.timers {
            may_stall |= !matches!(self.model[timer.transition].literal_delay, Some(delay) if !delay.is_zero());
            self.start_if_unstarted(&mut function.body, timer);
        }
        function.body.add(Do::StartClock { retries, may_stall });
        let mut each = Vec::new();
        if may_stall {
            each.add(Do::CheckStall);
        }
        if retries {
            let mut fire = Function::new(
                format_args!("__fire"),
                Purpose::Step,
                &[Param::Slot],
                Output::Nothing,
            );
            fire.can_fail = true;
            self.fire(&mut fire.body, MACHINE);
            fire.body.add(Do::Give(Reply::Nothing));
            each.add(Do::FireTimer(self.add_function(fire)));
        } else {
            self.fire(&mut each, MACHINE);
            each.add(Do::SpendTimer);
        }
        self.settle(&mut each);
        function.body.nest(Do::Loop(Each::DueTimer), each);
        Some(self.add_function(function))
    }

    /// Restoring a snapshot can't start a timer whose duration needs the context.
    fn start_if_unstarted(&mut self, ops: &mut Vec<Op<'m>>, timer: Timer) {
        if !self.model.options.serde || !self.delay_names_context(timer) {
            return;
        }
        let (state, mut start) = (self.model[timer.transition].source, Vec::new());
        self.start_timer(&mut start, timer);
        let test = if state == MACHINE { Test::True } else { Test::IsIn(state) };
        ops.wrap(Do::If(Test::IsUnstarted(timer.slot)), Op { kind: Do::If(test), body: start });
    }

    /// No two active states have the same slot, so at most one transition is taken.
    fn fire(&mut self, ops: &mut Vec<Op<'m>>, state: NodeId) {
        self.for_active_children(ops, state, &Self::fire);
        for timer in self.plan.slots.of(state) {
            if self.plan.slots.count() == 1 {
                self.attempt_alone(ops, timer.transition, self.has_arm(state), Then::GoOn);
            } else {
                let mut body = Vec::new();
                self.attempt_alone(&mut body, timer.transition, true, Then::GoOn);
                ops.nest(Do::If(Test::IsSlot(timer.slot)), body);
            }
        }
    }
}
