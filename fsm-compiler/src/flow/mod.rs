//! Plan → the flow of a step, as a tree of operations.
//!
//! `select` finds a transition and `take` takes it. Where regions may share a step, `search` or
//! `turns` comes between the two. The order of work within a step is settled here, and no tokens are
//! made.

mod bind;
mod borrows;
mod op;
mod search;
mod select;
mod take;
mod turns;
mod walk;

pub use borrows::{Borrow, Borrows, Mode, Source};
pub use op::{Attempt, Choice, Head, InnerMatch, Op, Ops, Reply, Test, Work};

use crate::model::{Answer, Model, Occasion, Selection};
use crate::plan::{Action, Plan};
use fsm_chart::{BranchId, MACHINE, Node, NodeId, Rules, TransitionId};
use select::Pass;
use take::Then;

/// Builds the operations of a machine's steps. `emit` asks it for each step that it writes.
#[derive(Clone, Copy)]
pub struct Flow<'m> {
    model: &'m Model,
    tree: &'m [Node],
    plan: &'m Plan<'m>,
}

/// The step that is being built.
#[derive(Clone, Copy)]
struct StepBuilder<'m> {
    flow: Flow<'m>,
    model: &'m Model,
    tree: &'m [Node],
    plan: &'m Plan<'m>,
    occasion: Occasion,
    then: Then,
}

impl<'m> Flow<'m> {
    pub fn new(model: &'m Model, plan: &'m Plan<'m>) -> Self {
        Flow { model, tree: &model.tree, plan }
    }

    /// The step on an occasion. If the step takes a transition, it returns early with a `Reply`.
    /// Otherwise it runs to its end.
    pub fn step(self, occasion: Occasion) -> Ops<'m> {
        let rules = occasion.rules();
        let then = match rules.answer {
            Answer::Outcome => Then::Outcome,
            Answer::Taken => Then::Reply(Reply::Taken(true)),
            // No two active timers have the same slot, so nothing else can be selected.
            Answer::Nothing if rules.selection == Selection::Slot => Then::GoOn,
            Answer::Nothing => Then::Reply(Reply::Nothing),
        };
        self.bound(self.on(occasion, then).offer(), self.model.is_async)
    }

    /// The step on `always`, for the body of the loop that settles.
    pub fn always_in_loop(self) -> Ops<'m> {
        let step = self.on(Occasion::Always, Then::Reply(Reply::Continue));
        self.bound(step.offer(), self.model.is_async)
    }

    /// `can`: the search for a transition on an event, with nothing taken.
    pub fn ask(self) -> Ops<'m> {
        let mut ops = self.reply_if_finished(Reply::Taken(false));
        ops.extend(self.on(Occasion::Event, Then::GoOn).inner_first(MACHINE, Pass::Ask));
        self.bound(ops, false)
    }

    /// All of a flattened transition but its exits.
    pub fn arrival(self, transition: TransitionId) -> Ops<'m> {
        let (step, branch) = (self.on(Occasion::Event, Then::GoOn), BranchId::first(transition));
        step.change(branch).into_iter().chain(step.enters(branch)).collect()
    }

    /// Entering or leaving whatever is active inside a state.
    pub fn inside(self, action: Action) -> Ops<'m> {
        self.bound(self.inside_unbound(action), self.model.is_async)
    }

    /// Runs the operations that `ops_of` gives for `state` and for each active state inside it, in
    /// written order.
    pub fn each_active_state(
        self,
        state: NodeId,
        ops_of: &mut dyn FnMut(NodeId) -> Ops<'m>,
    ) -> Ops<'m> {
        let mut ops = ops_of(state);
        ops.extend(
            self.each_active_inner(state, &mut |inner| self.each_active_state(inner, ops_of)),
        );
        ops
    }

    /// Moves borrows into the `match` arms that have matched their states already, where that is
    /// possible. See `bind.rs`.
    pub fn bound(self, mut ops: Ops<'m>, may_await: bool) -> Ops<'m> {
        if !self.plan.layout.is_leaf_id() {
            bind::in_arms(self.model, &mut ops, may_await);
        }
        ops
    }

    fn on(self, occasion: Occasion, then: Then) -> StepBuilder<'m> {
        StepBuilder {
            flow: self,
            model: self.model,
            tree: self.tree,
            plan: self.plan,
            occasion,
            then,
        }
    }

    fn reply_if_finished(self, reply: Reply) -> Ops<'m> {
        let can_finish = self.tree.can_be_done(MACHINE);
        Vec::from_iter(can_finish.then(|| Op::If(Test::Finished, vec![Op::Reply(reply)])))
    }
}
