//! What a runner needs of a machine: its futures, its children's, and a way in for their results.

use super::Lowering;
use super::blocks::add_loan;
use super::timers::if_in;
use crate::program::{
    Chore, Do, Function, Head, Kept, Mode, Op, Ops, Output, Param, Part, Purpose,
};
use crate::program::{Runner, Running, Step, Storage, Subject, Test, Variable};
use fsm_chart::{ActivityId, ChildId, Lending, MACHINE, NodeId, Rules};

impl<'m> Lowering<'_, 'm> {
    /// Any child may have futures, so every parent passes them on.
    pub(super) fn runner(&mut self, runner: &mut Option<Runner<'m>>) {
        if !self.model.wants_runner() && !self.layout.is_parent() {
            return;
        }
        let (mut makers, mut visits, mut open) = (Vec::new(), Vec::new(), Vec::new());
        for activity in self.model.all_activities() {
            makers.push(if self.model[activity].listens {
                Vec::new()
            } else {
                self.maker(activity)
            });
        }
        for child in self.model.all_children() {
            let mut visit = Vec::new();
            self.borrow(&mut visit, self.child_loans(child));
            visit.add(Do::Runner(Running::StartChildren(child)));
            visits.push(if_in(self.model.child_state(child), visit));
        }
        self.deliver_function();
        self.chore(&mut open, Chore::Open);
        let opens = !matches!(open[..], [] | [Op { kind: Do::CheckPoison, .. }]);
        let (is_root, listeners) = (self.model.wants_runner(), self.listeners());
        *runner = Some(Runner { is_root, opens, makers, visits, listeners });
    }

    fn maker(&self, task: ActivityId) -> Vec<Op<'m>> {
        let mut ops = Vec::new();
        // Futures are made between steps, where nothing can be awaited.
        if !self.trace_awaits() {
            self.trace(&mut ops, Step::StartTask(task));
        }
        self.future(&mut ops, task);
        if self.needs_of(&ops).needs.context {
            let may_keep = self.chart.activities[task.index()].borrows_context;
            let kept = if may_keep { Kept::ForTheVisit } else { Kept::NotAtAll };
            ops.insert(0, Op::of(Do::Runner(Running::NameContext(kept))));
        }
        ops
    }

    /// The guards come first, since the futures then hold the fields.
    fn listeners(&mut self) -> Vec<Op<'m>> {
        let (mut guards, mut futures) = (Vec::new(), Vec::new());
        self.for_active_states(&mut guards, MACHINE, &|lowering, ops, state| {
            for activity in lowering.model[state].activities {
                let (Some(guard), mut body) = (&lowering.model[activity].guard, Vec::new()) else {
                    continue;
                };
                lowering.name_context(&mut body, lowering.model[guard.test].names_context);
                lowering.borrow_for(&mut body, guard.test, Mode::Shared);
                ops.nest(
                    Do::Runner(Running::AskListener(activity, lowering.code(guard.test))),
                    body,
                );
            }
        });
        self.for_active_states(&mut futures, MACHINE, &|lowering, ops, state| {
            lowering.listen_in(ops, state)
        });
        if self.layout.storage != Storage::LeafId {
            super::loans::bind_in_arms(self.layout, &mut futures, false);
        }
        guards.append(&mut futures);
        guards
    }

    fn name_context(&self, ops: &mut Vec<Op<'m>>, is_named: bool) {
        if is_named {
            ops.add(Do::Runner(Running::NameContext(Kept::WhileWaiting)));
        }
    }

    fn listen_in(&self, ops: &mut Vec<Op<'m>>, state: NodeId) {
        for activity in self.model[state].activities {
            let (own, mut body) = (&self.model[activity], Vec::new());
            if own.listens {
                self.name_context(&mut body, self.model[own.future].names_context);
                self.future(&mut body, activity);
                ops.nest(Do::Runner(Running::Listen(activity)), body);
            }
        }
        for child in self.model[state].children {
            let (own, mut loans) = (&self.model[child], Vec::new());
            add_loan(&mut loans, Part::Field(own.field), Mode::Mutable, false);
            if let (Some(lender), Lending::Field) = (own.lender, self.model.lending(child)) {
                add_loan(&mut loans, Part::Field(lender), Mode::Shared, false);
            }
            self.borrow(ops, loans);
            ops.add(Do::Runner(Running::ListenToChildren(child)));
        }
    }

    /// It doesn't settle first, which could end the visit that the result belongs to.
    fn deliver_function(&mut self) {
        let mut arms = Vec::new();
        if let (Some(step), false) = (self.shared.handle, self.model.activities.is_empty()) {
            arms.nest(Do::Runner(Running::Receive(step)), self.before_result());
        }
        for child in self.model.all_children() {
            arms.nest(Do::Runner(Running::InChild(child)), self.pass_on(child));
        }
        if arms.is_empty() {
            return;
        }
        let suffix = if self.model.is_async { "_async" } else { "" };
        let mut function = Function::new(
            format_args!("deliver{suffix}"),
            Purpose::Child,
            &[Param::Found],
            Output::Found,
        );
        let ops = &mut function.body;
        self.check_poison(ops);
        ops.nest(Do::Runner(Running::MatchFound), arms);
        if self.layout.is_parent() {
            self.wake_guarded(ops);
        }
        self.settle(ops);
        ops.add(Do::Report(None));
        ops.add(Do::Variable(Variable::Full));
        self.add_function(function);
    }

    /// An event that a guard may defer comes after those that already wait, as it would in `handle`.
    fn before_result(&self) -> Vec<Op<'m>> {
        let (mut ops, mut arms) = (Vec::new(), Vec::new());
        for head in self.guarded_deferral_heads() {
            let mut settle = Vec::new();
            self.wake_guarded(&mut settle);
            self.settle(&mut settle);
            arms.nest(Do::Arm(head), settle);
        }
        if !arms.is_empty() {
            arms.add(Do::Arm(Head::Otherwise));
            ops.wrap(
                Do::If(Test::AnyDeferredIsDue),
                Op { kind: Do::Match(Subject::Event), body: arms },
            );
        }
        ops
    }

    /// The machine's own children rest once it has finished.
    fn pass_on(&self, child: ChildId) -> Vec<Op<'m>> {
        let (state, mut ops, mut resting) = (self.model.child_state(child), Vec::new(), Vec::new());
        self.borrow(&mut ops, self.child_loans(child));
        ops.add(Do::Runner(Running::Deliver(child)));
        if state != MACHINE || !self.tree.can_be_done(MACHINE) {
            return if_in(state, ops);
        }
        resting.nest(Do::If(Test::NotFinished), ops);
        resting
    }
}
