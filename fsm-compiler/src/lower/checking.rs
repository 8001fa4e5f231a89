//! Invariants, and a machine's side of the model checker.

use super::Lowering;
use crate::program::{Do, Function, Mode, Op, Ops, Output, Purpose, Test};
use fsm_chart::MACHINE;

impl<'m> Lowering<'_, 'm> {
    /// Makes them the end of all settling.
    pub(super) fn check_invariants(&mut self) {
        if self.chart.invariants.is_empty() {
            return;
        }
        let (name, mut checks) = (format_args!("__settle_and_check"), Vec::new());
        let mut function = Function::new(name, Purpose::Step, &[], Output::Nothing);
        self.settle(&mut function.body);
        self.for_active_states(&mut checks, MACHINE, &|lowering, ops, state| {
            for own in &lowering.model[state].invariants {
                let mut check = Vec::new();
                lowering.borrow_for(&mut check, own.test, Mode::Shared);
                check.add(Do::Invariant(state, lowering.code(own.test), &own.text));
                ops.nest(Do::Scope, check);
            }
        });
        function.body.nest(Do::If(Test::ChecksInvariants), checks);
        self.settle = Some(self.add_function(function));
    }

    /// The event goes through `Any`, so its type may have no parameter.
    pub(super) fn takes_given_results(&self) -> bool {
        self.model.options.check
            && !self.model.activities.is_empty()
            && self.model.generics.params.is_empty()
    }

    /// With no runner, nothing else could bring a child the results of its tasks.
    pub(super) fn take_given_result(&self, ops: &mut Vec<Op<'m>>) {
        if let (Some(step), true) = (self.shared.handle, self.takes_given_results()) {
            let mut offer = Vec::new();
            self.offer_and_settle(&mut offer, step);
            ops.nest(Do::IfGivenResult, offer);
        }
    }
}
