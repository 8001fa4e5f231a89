//! Starting and firing timers.

use super::Lowering;
use super::slots::Timer;
use super::transitions::Then;
use crate::ids::FunctionId;
use crate::ids::SlotIds;
use crate::program::{
    Api, Chore, Do, Each, Function, Mode, Op, Ops, Output, Param, Purpose, Receiver, Reply, Since,
    Step, Test,
};
use fsm_chart::{MACHINE, NamedTimerIds, NodeId, Raise, Raised, Trigger};

impl<'m> Lowering<'_, 'm> {
    pub(super) fn start_timers(&mut self, ops: &mut Vec<Op<'m>>, state: NodeId) {
        for &timer in self.plan.slots.of(state) {
            self.start_timer(ops, timer);
        }
    }

    pub(super) fn start_timer(&mut self, ops: &mut Vec<Op<'m>>, timer: Timer) {
        let since = if self.layout.is_watched { Since::LastAwait } else { Since::Step };
        self.start_timer_since(ops, timer, since);
    }

    pub(super) fn start_timer_since(&mut self, ops: &mut Vec<Op<'m>>, timer: Timer, since: Since) {
        let duration = match self.model[timer.transition].literal_delay {
            Some(duration) => Do::Duration(duration),
            None => Do::Evaluate(self.delay_function(timer)),
        };
        ops.wrap(Do::StartTimer(timer.slot, since), Op::of(duration));
    }

    fn delay_function(&mut self, timer: Timer) -> FunctionId {
        let transition = &self.model[timer.transition];
        let Some(delay) = transition.delay else { panic!("a timer has a duration") };
        if let Some(function) = self.value_functions[delay.index()] {
            return function;
        }
        let (code, snake) = (self.code(delay), &self.layout[transition.source].snake);
        let output = match self.chart.named_timer(timer.transition) {
            Some(named) if named.is_optional => Output::OptionalDuration(code.site().start),
            _ => Output::Duration(code.site().start),
        };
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
        let is_parent = self.layout.is_parent();
        if self.plan.slots.timers.is_empty() && !is_parent {
            return None;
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
        self.fire_each(&mut function.body, Each::DueTimer, fire);
        Some(self.add_function(function))
    }

    pub(super) fn catch_up_function(&mut self) {
        let mut function = self.api(Api::CatchUp);
        self.settle_first(&mut function.body);
        if let Some(fire) = self.shared.fire {
            self.open_clock(&mut function.body);
            function.body.add(Do::MissTime);
            self.fire_each(&mut function.body, Each::MissedTimer, fire);
        }
        self.add_api(function, None);
    }

    fn fire_each(&self, ops: &mut Vec<Op<'m>>, timers: Each, fire: FunctionId) {
        let may_stall =
            self.layout.is_parent() || self.layout.timers.iter().any(|own| own.may_stall);
        let mut each = Vec::new();
        if may_stall || matches!(timers, Each::DueTimer) {
            ops.add(Do::StartClock { may_stall });
        }
        if may_stall {
            each.add(Do::CheckStall);
        }
        each.add(Do::Call(fire));
        ops.nest(Do::Loop(timers), each);
        if self.layout.is_parent() {
            ops.add(Do::TellTime);
        }
    }

    /// What `restart!` and `cancel!` have asked for in the step that is over.
    pub(super) fn serve_requests(&mut self, ops: &mut Vec<Op<'m>>) {
        for named in NamedTimerIds::new(0, self.model.named_timers.len()) {
            let (mut restart, mut cancel) = (Vec::new(), Vec::new());
            let transition = self.model.named_timers[named.index()].transition;
            let (timer, state) = (self.plan.slots.timer(transition), self.model[transition].source);
            for snippet in &self.model.snippets {
                for raise in &snippet.raises {
                    match raise.what {
                        Raised::Restart(own) if own == named && restart.is_empty() => {
                            self.trace(&mut restart, Step::Request(named, true));
                            self.start_timer(&mut restart, timer);
                        }
                        Raised::Cancel(own) if own == named && cancel.is_empty() => {
                            self.trace(&mut cancel, Step::Request(named, false));
                            let slot = timer.slot.index();
                            cancel.add(Do::StopTimers(SlotIds::new(slot, slot + 1)));
                        }
                        _ => {}
                    }
                }
            }
            ops.nest_any(Do::If(Test::IsRequested(named, true)), if_in(state, restart));
            ops.nest_any(Do::If(Test::IsRequested(named, false)), if_in(state, cancel));
        }
    }

    /// What an `exit` has asked of the state's timers was meant for an earlier visit.
    pub(super) fn void_exit_requests(&self, ops: &mut Vec<Op<'m>>, state: NodeId) {
        for named in NamedTimerIds::new(0, self.model.named_timers.len()) {
            let transition = self.model.named_timers[named.index()].transition;
            let mut in_exits = self.model.states.iter().flat_map(|own| self.model.raises(own.exit));
            let asks = |raise: &Raise| matches!(raise.what, Raised::Restart(own) | Raised::Cancel(own) if own == named);
            if self.model[transition].source == state && in_exits.any(asks) {
                ops.add(Do::BeginVisit(named));
            }
        }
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
        let (mut function, mut spend) = (new("__fire"), Op::of(Do::SpendTimer));
        self.for_active_states(&mut spend.body, MACHINE, &Self::repeat_timers);
        if self.can_fail(Trigger::After) {
            let mut step = new("__try_timer");
            step.can_fail = true;
            self.fire(&mut step.body, MACHINE);
            step.body.add(Do::Give(Reply::Nothing));
            function.body.wrap(Do::FireTimer(self.add_function(step)), spend);
        } else {
            self.fire(&mut function.body, MACHINE);
            if self.layout.timer_slots > 0 {
                function.body.push(spend);
            }
        }
        self.settle(&mut function.body);
        self.add_function(function)
    }

    fn repeat_timers(&mut self, ops: &mut Vec<Op<'m>>, state: NodeId) {
        for &timer in self.plan.slots.of(state) {
            if self.model[timer.transition].repeats {
                let mut start = Vec::new();
                self.start_timer_since(&mut start, timer, Since::Due);
                ops.nest(Do::If(Test::IsSlot(timer.slot)), start);
            }
        }
    }

    /// Restoring a snapshot can't start a timer whose duration needs the context.
    fn start_if_unstarted(&mut self, ops: &mut Vec<Op<'m>>, timer: Timer) {
        if !self.model.options.serde || !self.delay_names_context(timer) {
            return;
        }
        let (state, mut start) = (self.model[timer.transition].source, Vec::new());
        self.start_timer(&mut start, timer);
        ops.nest(Do::If(Test::IsUnstarted(timer.slot)), if_in(state, start));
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

pub(super) fn if_in(state: NodeId, ops: Vec<Op<'_>>) -> Vec<Op<'_>> {
    if state == MACHINE {
        return ops;
    }
    let mut guarded = Vec::new();
    guarded.nest_any(Do::If(Test::IsIn(state)), ops);
    guarded
}
