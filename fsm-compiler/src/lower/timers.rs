//! Starting and firing `after` timers.

use super::Lowering;
use super::slots::Timer;
use super::transitions::Then;
use crate::ids::FunctionId;
use crate::program::{
    Chore, Do, Each, Function, Mode, Op, Ops, Output, Param, Purpose, Receiver, Reply, Test,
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
        let (is_parent, mut each) = (self.layout.is_parent(), Vec::new());
        if self.plan.slots.timers.is_empty() && !is_parent {
            return None;
        }
        let mut may_stall = is_parent;
        for &timer in &self.plan.slots.timers {
            may_stall |= !matches!(self.model[timer.transition].literal_delay, Some(delay) if !delay.is_zero());
        }
        if is_parent {
            self.shared.open = Some(self.open_function());
        }
        let (fire, mut function) = (
            self.fire_function(),
            Function::new(format_args!("__advance"), Purpose::Step, &[Param::Dt], Output::Nothing),
        );
        self.shared.fire = Some(fire);
        self.open_clock(&mut function.body);
        function.body.add(Do::StartClock { may_stall });
        if may_stall {
            each.add(Do::CheckStall);
        }
        each.add(Do::Call(fire));
        function.body.nest(Do::Loop(Each::DueTimer), each);
        if is_parent {
            function.body.add(Do::CatchUp);
        }
        Some(self.add_function(function))
    }

    /// What comes once in a call, after its first settling and before any timer fires.
    pub(super) fn open_clock(&mut self, ops: &mut Vec<Op<'m>>) {
        for &timer in &self.plan.slots.timers {
            self.start_if_unstarted(ops, timer);
        }
        if self.can_fail(Trigger::After) {
            ops.add(Do::RetryTimers);
        }
        if let Some(open) = self.shared.open {
            ops.add(Do::Call(open));
        }
    }

    fn open_function(&mut self) -> FunctionId {
        let mut function =
            Function::new(format_args!("__open"), Purpose::Step, &[], Output::Nothing);
        self.for_active_states(&mut function.body, MACHINE, &|lowering, ops, state| {
            lowering.run_children(ops, state, Chore::Open);
        });
        self.wake_guarded(&mut function.body);
        self.settle(&mut function.body);
        self.add_function(function)
    }

    /// One timer's step, with its settling.
    fn fire_function(&mut self) -> FunctionId {
        let new = |name: &str| {
            Function::new(format_args!("{name}"), Purpose::Step, &[Param::Slot], Output::Nothing)
        };
        let mut function = new("__fire");
        if self.can_fail(Trigger::After) {
            let mut step = new("__try_timer");
            step.can_fail = true;
            self.fire(&mut step.body, MACHINE);
            step.body.add(Do::Give(Reply::Nothing));
            function.body.add(Do::FireTimer(self.add_function(step)));
        } else {
            self.fire(&mut function.body, MACHINE);
            if self.layout.timer_slots > 0 {
                function.body.add(Do::SpendTimer);
            }
        }
        self.settle(&mut function.body);
        self.add_function(function)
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
            if self.plan.slots.count() == 1 && !self.layout.is_parent() {
                self.attempt_alone(ops, timer.transition, self.has_arm(state), Then::GoOn);
            } else {
                let mut body = Vec::new();
                self.attempt_alone(&mut body, timer.transition, true, Then::GoOn);
                ops.nest(Do::If(Test::IsSlot(timer.slot)), body);
            }
        }
        for child in self.model[state].children {
            let mut body = Vec::new();
            self.run_child(&mut body, child, Chore::Fire);
            self.wake_guarded(&mut body);
            ops.nest(Do::If(Test::IsSlot(self.layout[child].slot)), body);
        }
    }
}
