//! The machine's side of its tasks and listeners.

use super::Lowering;
use crate::program::{Do, Function, Mode, Op, Ops, Output, Purpose, Step, Test};
use fsm_chart::{ActivityId, NodeId};

impl<'m> Lowering<'_, 'm> {
    pub(super) fn future(&self, ops: &mut Vec<Op<'m>>, activity: ActivityId) {
        self.borrow_for(ops, self.model[activity].future, Mode::Mutable);
        ops.add(Do::Future(activity));
    }

    /// A chart means the same with no runner, so its code is checked and counts as used.
    pub(super) fn future_checks(&mut self) {
        for activity in self.model.all_activities() {
            let mut function = Function::new(
                format_args!("__future{}", activity.0),
                Purpose::Check,
                &[],
                Output::Nothing,
            );
            if let Some(guard) = &self.model[activity].guard {
                let mut test = Vec::new();
                self.borrow_for(&mut test, guard.test, Mode::Shared);
                test.add(Do::CheckGuard(self.code(guard.test)));
                function.body.nest(Do::Scope, test);
            }
            self.future(&mut function.body, activity);
            self.add_function(function);
        }
    }

    /// A visit must not take a deferred result of an earlier one for its own.
    pub(super) fn drop_old_results(&self, ops: &mut Vec<Op<'m>>, state: NodeId) {
        for task in self.model.tasks_mistaken_in(state) {
            ops.add(Do::DropOldResult(task));
        }
    }

    /// Comes before the state's `exit`, which may wait for something that a task holds.
    pub(super) fn end_tasks(
        &self,
        ops: &mut Vec<Op<'m>>,
        state: NodeId,
        end: fn(ActivityId) -> Do<'m>,
    ) {
        for task in self.model[state].activities {
            if !self.model[task].listens {
                let mut trace = Vec::new();
                self.trace(&mut trace, Step::CancelTask(task));
                ops.nest_any(Do::If(Test::IsRunning(task)), trace);
                ops.add(end(task));
            }
        }
    }
}
