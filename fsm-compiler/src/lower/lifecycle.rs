//! The methods that start, restart and stop a machine.

use super::Lowering;
use super::blocks::add_loan;
use super::moves::{Action, Verb};
use super::values::Building;
use crate::ids::SnippetId;
use crate::program::{Api, Chore, Do, Function, Memory, Mode, Op, Ops, Part, Test, Variable};
use fsm_chart::{MACHINE, NodeId, Rules, Tree, Trigger};

const LEAVE_ALL: [Action; 2] = [Action(Verb::ExitInside, MACHINE), Action(Verb::Exit, MACHINE)];
const AFRESH: Building = Building { within: MACHINE, memory: Memory::Empty, is_hoisted: false };

impl<'m> Lowering<'_, 'm> {
    pub(super) fn lifecycle(&mut self) {
        self.new_function();
        self.reset_function();
        self.stop_function();
        self.change_state_function();
        self.resume_function();
    }

    fn new_function(&mut self) {
        let (mut function, mut start) = (self.api(Api::New), Vec::new());
        for field in self.model[MACHINE].fields {
            if let Some(default) = self.model[field].default {
                function.body.wrap(Do::Let(Variable::Field(field)), self.machine_default(default));
            }
        }
        let state = self.inside(&self.model.start(), AFRESH);
        if let Some(mut timers) = self.quiet_start() {
            let mut machine = Op::around(Do::NewMachine, state);
            machine.body.append(&mut timers);
            function.is_const = !self.model.is_async && self.starts_from_literals();
            function.body.wrap(Do::Finish { is_noted: false }, machine);
            self.add_function(function);
            return;
        }
        self.run(&mut start, Action(Verb::Enter, MACHINE));
        self.run_all(&mut start, &self.plan.moves.start);
        self.settle(&mut start);
        if self.needs_of(&start).needs.errors {
            let mut exits = Vec::new();
            self.run_all(&mut exits, &LEAVE_ALL);
            self.drop_queued(&mut exits, false);
            start.nest_any(Do::If(Test::AnyError), exits);
        }
        self.add_constructor(function, state, start);
    }

    /// The timers that `new` starts, if it has no other work once the machine is built.
    fn quiet_start(&mut self) -> Option<Vec<Op<'m>>> {
        let (start, mut states, mut timers) = (self.model.start(), Vec::new(), Vec::new());
        if self.trace.is_some() || !self.reads(&start).histories.is_empty() {
            return None;
        }
        start.walk(&mut |entered| states.push(entered.state));
        for &state in &states {
            if !self.is_entered_quietly(state) {
                return None;
            }
        }
        for &state in &states {
            self.start_timers(&mut timers, state);
        }
        Some(timers)
    }

    fn is_entered_quietly(&self, state: NodeId) -> bool {
        let own = &self.model[state];
        let mut is_quiet = own.enter.is_none()
            && own.invariants.is_empty()
            && !self.model.has_trigger(state, Trigger::Always);
        for child in own.children {
            is_quiet &= self.model[child].key.is_some();
        }
        for timer in self.plan.slots.of(state) {
            is_quiet &=
                self.model[timer.transition].literal_delay.is_some() && !self.layout.is_watched;
        }
        is_quiet
            && !(self.tree.is_final(state) && self.plan.moves.has_work(Action(Verb::Enter, state)))
    }

    fn starts_from_literals(&self) -> bool {
        let mut are_literals = !self.reads(&self.model.start()).runs_code;
        for field in self.model[MACHINE].fields {
            are_literals &= !matches!(self.model[field].default, Some(default) if !self.code(default).is_literal());
        }
        are_literals
    }

    fn add_constructor(
        &mut self,
        mut function: Function<'m>,
        state: Op<'m>,
        mut work: Vec<Op<'m>>,
    ) {
        let machine = Op::around(Do::NewMachine, state);
        if work.is_empty() {
            function.body.wrap(Do::Finish { is_noted: false }, machine);
            self.add_function(function);
        } else {
            function.body.wrap(Do::Let(Variable::Machine), machine);
            function.body.append(&mut work);
            self.add_api(function, Some(Do::Variable(Variable::Machine)));
        }
    }

    /// The default of one of the machine's own fields, with the earlier ones in scope by value.
    pub(super) fn machine_default(&self, default: SnippetId) -> Op<'m> {
        let (code, mut scope) = (self.code(default), Op::of(Do::Scope));
        for &earlier in &self.model[default].fields {
            scope.body.add(Do::LendVariable(earlier));
        }
        self.touch_unsure(&mut scope.body, code, &self.model[default].fields);
        if self.passes_context(code) {
            scope.body.add(Do::ReborrowContext);
        }
        if scope.body.is_empty() {
            return Op::of(Do::Expression(code));
        }
        scope.body.add(Do::Tail(code));
        scope
    }

    /// A poisoned machine has no state to leave.
    pub(super) fn leave_active_states(&mut self, ops: &mut Vec<Op<'m>>) {
        let mut exits = Vec::new();
        self.run(&mut exits, LEAVE_ALL[0]);
        if self.layout.can_be_poisoned() {
            ops.nest_any(Do::If(Test::NotPoisoned), exits)
        } else {
            ops.append(&mut exits)
        }
    }

    fn replace_state(&mut self, ops: &mut Vec<Op<'m>>, state: Op<'m>) {
        // Finishing has stopped the machine's own timers.
        if self.tree.can_be_done(MACHINE) {
            let mut restart = Vec::new();
            self.void_exit_requests(&mut restart, MACHINE);
            self.start_timers(&mut restart, MACHINE);
            let test =
                if self.layout.can_be_poisoned() { Test::HasFinished } else { Test::Finished };
            ops.nest_any(Do::If(test), restart);
        }
        let slots = self.plan.slots.below(MACHINE);
        if slots.size() > 0 {
            ops.add(Do::StopTimers(slots));
        }
        if self.layout.can_be_poisoned() && !self.layout.finishing_regions.is_empty() {
            ops.add(Do::ForgetFinished);
        }
        if self.layout.unheard_room > 0 {
            ops.add(Do::DropUnheard);
        }
        // A poisoned machine has run no `exit`.
        if self.layout.can_be_poisoned()
            && self.model.activities.len() > self.model[MACHINE].activities.size()
        {
            ops.add(Do::EndAllTasks);
        }
        ops.wrap(Do::PutState, state);
        // No transition replaces these, so nothing else could cure one that is poisoned.
        for child in self.model[MACHINE].children {
            self.run_child(ops, child, Chore::Recover);
        }
    }

    fn reset_function(&mut self) {
        let (mut function, start) = (self.api(Api::Reset), self.model.start());
        let (ops, reads, mut loans) = (&mut function.body, self.reads(&start), Vec::new());
        self.leave_active_states(ops);
        for &history in &self.layout.histories {
            ops.add(Do::Forget(history));
        }
        if self.layout.defers {
            ops.add(Do::DropDeferred);
        }
        for &field in &reads.fields {
            add_loan(&mut loans, Part::Field(field), Mode::Shared, false);
        }
        self.borrow(ops, loans);
        let mut state = self.inside(&start, AFRESH);
        if reads.runs_code {
            ops.wrap(
                Do::Let(Variable::Next),
                std::mem::replace(&mut state, Op::of(Do::Variable(Variable::Next))),
            );
        }
        self.replace_state(ops, state);
        self.run_all(ops, &self.plan.moves.start);
        self.settle(ops);
        self.add_api(function, None);
    }

    fn stop_function(&mut self) {
        let mut function = self.api(Api::Stop);
        self.check_poison(&mut function.body);
        self.run_all(&mut function.body, &LEAVE_ALL);
        self.drop_queued(&mut function.body, false);
        self.add_api(function, Some(Do::IntoParts));
    }

    fn change_state_function(&mut self) {
        let mut function = self.api(Api::ChangeState);
        let ops = &mut function.body;
        self.leave_active_states(ops);
        self.replace_state(ops, Op::of(Do::IncomingState));
        if self.layout.defers {
            ops.add(Do::WakeDeferred);
        }
        self.run(ops, Action(Verb::EnterInside, MACHINE));
        self.settle(ops);
        self.add_api(function, None);
    }

    fn resume_function(&mut self) {
        let (mut function, mut resume, mut own) =
            (self.api(Api::FromParts), Vec::new(), Vec::new());
        function.body.add(Do::UnpackParts);
        self.start_timers(&mut own, MACHINE);
        resume.nest_any(Do::If(Test::NotFinished), own);
        self.for_active_children(&mut resume, MACHINE, &|lowering, ops, child| {
            lowering.for_active_states(ops, child, &Self::start_timers);
        });
        if !self.layout.finishing_regions.is_empty() {
            resume.add(Do::RecallFinished);
        }
        self.add_constructor(function, Op::of(Do::IncomingState), resume);
    }
}
