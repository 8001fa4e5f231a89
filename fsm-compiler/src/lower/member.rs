//! What lets any machine be a child: its public calls in pieces, between which a parent does its
//! own work.

use super::Lowering;
use super::blocks::add_loan;
use super::moves::{Action, Verb};
use crate::program::{
    Chore, Do, Function, Mode, Op, Ops, Output, Param, Part, Purpose, Receiver, Test,
};
use fsm_chart::MACHINE;

impl<'m> Lowering<'_, 'm> {
    pub(super) fn member_functions(&mut self) {
        if self.layout.is_parent() || self.layout.timer_slots + self.layout.activities.len() > 0 {
            self.show_family(false);
            self.show_family(true);
        }
        let suffix = if self.model.is_async { "_async" } else { "" };
        // `handle` itself would keep the outcome back if anything failed, and knows of no runner.
        if let (Some(step), true) =
            (self.shared.handle, self.model.is_fallible() || self.layout.is_watched)
        {
            let params = [Param::Event { is_mutable: false }];
            let mut function = Function::new(
                format_args!("handle{suffix}"),
                Purpose::Child,
                &params,
                Output::Outcome,
            );
            self.offer_and_settle(&mut function.body, step);
            function.body.add(Do::Report(Some(step)));
            self.add_function(function);
        }
        let mut function = Function::new(
            format_args!("work{suffix}"),
            Purpose::Child,
            &[Param::Chore],
            Output::Nothing,
        );
        for &chore in &[Chore::Open, Chore::Fire, Chore::Frame, Chore::Leave, Chore::Recover] {
            let mut body = Vec::new();
            self.chore(&mut body, chore);
            if let Chore::Open = chore {
                self.take_given_result(&mut body);
            }
            function.body.nest_any(Do::If(Test::IsChore(chore)), body);
        }
        if !function.body.is_empty() {
            function.body.add(Do::Report(None));
            self.add_function(function);
        }
    }

    pub(super) fn chore(&mut self, ops: &mut Vec<Op<'m>>, chore: Chore) {
        match (chore, self.shared.fire) {
            (Chore::Open, _) => {
                self.settle_first(ops);
                self.open_clock(ops);
            }
            (Chore::Fire, Some(fire)) => {
                ops.wrap(Do::If(Test::AnyTimerIsDue), Op::of(Do::Call(fire)))
            }
            (Chore::Frame, _) => self.frame(ops),
            (Chore::Leave, _) => {
                self.leave_active_states(ops);
                self.run(ops, Action(Verb::Exit, MACHINE));
                self.drop_queued(ops, false);
            }
            (Chore::Recover, _) if self.layout.can_be_poisoned() || self.layout.is_parent() => {
                ops.add(Do::ResetIfPoisoned);
            }
            (Chore::Fire | Chore::Recover, _) => {}
        }
    }

    fn show_family(&mut self, is_touched: bool) {
        let (name, param, receiver, mode) = match is_touched {
            true => ("touch", Param::Touch, Receiver::Mutable, Mode::Mutable),
            false => ("look", Param::Look, Receiver::Shared, Mode::Shared),
        };
        let mut function =
            Function::new(format_args!("{name}"), Purpose::Member, &[param], Output::Nothing);
        function.receiver = receiver;
        if self.layout.timer_slots > 0 {
            function.body.add(Do::ShowTimers { is_touched });
        }
        if !self.layout.activities.is_empty() && !is_touched {
            function.body.add(Do::ShowActivities);
        }
        self.for_active_states(&mut function.body, MACHINE, &|lowering, ops, state| {
            let (children, mut loans) = (lowering.model[state].children, Vec::new());
            for child in children {
                add_loan(&mut loans, Part::Field(lowering.model[child].field), mode, false);
            }
            lowering.borrow(ops, loans);
            for child in children {
                ops.add(Do::ShowChild { child, is_touched });
            }
        });
        if !function.body.is_empty() {
            self.add_function(function);
        }
    }
}
