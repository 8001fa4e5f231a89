//! `can`: the search for a transition, with nothing taken.

use super::Lowering;
use crate::program::Test;
use crate::program::{Api, Attempt, Do, Head, Op, Ops, Reply, Subject};
use fsm_chart::{MACHINE, NodeId, Tree, Trigger};

impl<'m> Lowering<'_, 'm> {
    pub(super) fn can_function(&mut self) {
        if !self.model.options.can {
            return;
        }
        let mut function = self.api(Api::Can);
        self.check_poison(&mut function.body);
        self.return_if_finished(&mut function.body, Reply::Taken(false));
        if self.layout.defers {
            function.body.add(Do::DeclareEnded);
        }
        self.ask(&mut function.body, MACHINE);
        function.body.add(Do::Give(Reply::Taken(false)));
        self.add_function(function);
    }

    /// Any transition that accepts makes the answer yes, so regions are asked one after another.
    fn ask(&mut self, ops: &mut Vec<Op<'m>>, state: NodeId) {
        let mut defers_inside = false;
        for inner in self.tree.below(state) {
            defers_inside |= !self.model[inner].defers.is_empty();
        }
        if defers_inside && self.tree.is_parallel(state) {
            let mut regions = Vec::new();
            for region in self.tree.children(state) {
                let mut body = Vec::new();
                self.ask(&mut body, region);
                regions.nest(Do::Scope, body);
            }
            ops.nest(Do::AskRegions, regions);
        } else {
            self.for_active_children(ops, state, &Self::ask);
        }
        let mut own = Vec::new();
        self.ask_state(&mut own, state);
        if defers_inside {
            ops.nest_any(Do::If(Test::SearchGoesOn), own)
        } else {
            ops.append(&mut own)
        }
    }

    fn ask_state(&self, ops: &mut Vec<Op<'m>>, state: NodeId) {
        let (own, mut arms) = (&self.model[state], Vec::new());
        for deferral in &own.deferrals {
            if let Some(attempt) = self.guarded_deferral(ops, deferral, deferral.events.clone()) {
                arms.wrap(Do::Attempt(only_looking(attempt)), Op::of(Do::AskForRoom));
            }
        }
        for id in own.transitions {
            if self.model[id].trigger == Trigger::Event {
                self.declare_bound(ops, id);
                arms.add(Do::Ask(only_looking(self.attempt_of(id))));
            }
        }
        self.plain_defer_arms(&mut arms, state, own.always_defers.clone(), &|| {
            Op::of(Do::AskForRoom)
        });
        if !arms.is_empty() {
            arms.add(Do::Arm(Head::Otherwise));
            ops.nest(Do::Match(Subject::LentEvent), arms);
        }
    }
}

/// The context is `&`, and there is no trace.
fn only_looking(mut attempt: Attempt<'_>) -> Box<Attempt<'_>> {
    while matches!(&attempt.before[..], [.., last] if !matches!(last.kind, Do::Borrow(_))) {
        attempt.before.pop();
    }
    attempt.if_refused = Vec::new();
    Box::new(attempt)
}
