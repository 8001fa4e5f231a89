//! Claims on the order of things: `never … before` and `never … after`.

use super::run::{Cut, Run};
use crate::{Extent, Logic, NodeId, Rules};

/// The claim `never condition before awaited`, or with `is_after` the claim
/// `never condition after awaited`.
#[derive(Clone, Copy)]
pub struct Order<'a> {
    pub condition: &'a [Logic],
    pub awaited: NodeId,
    pub is_after: bool,
}

impl Run<'_> {
    /// Call this just before a state is entered.
    pub fn note_entry_for_order(&mut self, state: NodeId) {
        let is_awaited = self.index.options.order.is_some_and(|order| order.awaited == state);
        if is_awaited && self.entering.held_before_awaited.is_none() {
            self.entering.held_before_awaited = Some(self.holds(&|state| self.has_entered(state)));
        }
    }

    fn holds(&self, is_active: &dyn Fn(NodeId) -> bool) -> bool {
        let condition = self.index.options.order.map_or(&[][..], |order| order.condition);
        Logic::value(condition, is_active) == Some(true)
    }

    /// Whether the claim forbids its condition at this point.
    fn forbids_condition(&self, order: Order<'_>) -> bool {
        let (had_entered, held) =
            (self.config.has_entered_awaited, self.entering.held_before_awaited);
        match order.is_after {
            true => had_entered || held.is_some(),
            // In the step that enters the awaited state, only the states entered before it count.
            false => !had_entered && held != Some(false),
        }
    }

    /// An `on error` may leave states in the very step that has entered them, so they count now. Those
    /// that are still to be entered must not decide the condition either way.
    pub fn check_order_before_leaving(&self, extent: Extent<'_>) -> Result<(), Cut> {
        let Some(order) = self.index.options.order else { return Ok(()) };
        let will_be_entered =
            |state| self.config.has(state) && !self.index.tree.is_left(state, extent);
        let is_broken = self.entering.is_interrupted()
            && self.forbids_condition(order)
            && self.holds(&|state| self.has_entered(state))
            && self.holds(&|state| self.has_entered(state) || will_be_entered(state));
        if is_broken { Err(Cut::ClaimBroken) } else { Ok(()) }
    }

    /// Checks the claim. Call this at the end of every step that enters a state.
    pub fn check_order(&mut self) -> Result<(), Cut> {
        let Some(order @ Order { is_after, .. }) = self.index.options.order else { return Ok(()) };
        if self.forbids_condition(order) && self.holds(&|state| self.config.has(state)) {
            return Err(Cut::ClaimBroken);
        }
        let enters = self.entering.held_before_awaited.take().is_some();
        self.config.has_entered_awaited |= enters;
        // After that, a `before` claim cares only where a `reset` may start from.
        if enters && !is_after && !self.index.options.tries_reset {
            Err(Cut::RunEnds)
        } else {
            Ok(())
        }
    }
}
