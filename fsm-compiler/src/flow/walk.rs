//! Walks over the states that are active, which is known only at run time.

use super::op::StateArm;
use super::{Borrows, Flow, InnerMatch, Op, Ops};
use crate::plan::{Action, Verb};
use fsm_chart::{NodeId, Tree};

/// rustc gives up on futures that nest about thirty deep, the caller's own included.
const DEEPEST_AWAITED_CALLS: usize = 12;

impl<'m> Flow<'m> {
    /// Runs the operations that `ops_of` gives for each active state directly inside `state`.
    /// `state` itself is known to be active.
    pub(super) fn each_active_inner(
        self,
        state: NodeId,
        ops_of: &mut dyn FnMut(NodeId) -> Ops<'m>,
    ) -> Ops<'m> {
        if self.tree.is_parallel(state) {
            return self.tree.inner_states(state).flat_map(ops_of).collect();
        }
        let mut arms = Vec::new();
        for inner_state in self.tree.inner_states(state) {
            let mut body = ops_of(inner_state);
            match &mut body[..] {
                [] => {}
                // One `match` on the leaf's id does the work of several.
                [Op::MatchInner(inner)] if self.plan.layout.is_leaf_id() => {
                    arms.append(&mut inner.arms)
                }
                _ => arms.push(StateArm { state: inner_state, borrows: Borrows::default(), body }),
            }
        }
        if arms.is_empty() {
            return Vec::new();
        }
        vec![Op::MatchInner(InnerMatch { of: state, is_bound: false, arms })]
    }

    /// States are entered outside in and in written order, and left in the opposite order.
    pub(super) fn inside_unbound(self, Action { state, verb }: Action) -> Ops<'m> {
        let enter = |inner_state| {
            self.run_all([Verb::Enter.of(inner_state), Verb::EnterInside.of(inner_state)])
        };
        let leave = |inner_state| {
            self.run_all([Verb::ExitInside.of(inner_state), Verb::Exit.of(inner_state)])
        };
        if verb == Verb::EnterInside {
            self.each_active_inner(state, &mut { enter })
        } else if self.tree.is_parallel(state) {
            Vec::from_iter(self.tree.inner_states(state))
                .into_iter()
                .rev()
                .flat_map(leave)
                .collect()
        } else {
            self.each_active_inner(state, &mut { leave })
        }
    }

    fn run_all(self, actions: [Action; 2]) -> Ops<'m> {
        let moves = &self.plan.moves;
        let run = |action: Action| {
            let walks = matches!(action.verb, Verb::EnterInside | Verb::ExitInside);
            if walks
                && moves.is_inlined(self.model, &self.plan.slots, action)
                && !self.awaits_too_deep(action.state)
            {
                self.inside_unbound(action)
            } else {
                vec![Op::Run(action, None)]
            }
        };
        actions.into_iter().filter(|&action| moves.has_work(action)).flat_map(run).collect()
    }

    /// Whether functions that call one another all the way down from `state` would nest too many
    /// futures.
    pub fn awaits_too_deep(self, state: NodeId) -> bool {
        let depth = |inner| self.tree.outward(inner).take_while(|&outer| outer != state).count();
        self.model.is_async
            && self.tree.below(state).any(|inner| depth(inner) > DEEPEST_AWAITED_CALLS)
    }
}
