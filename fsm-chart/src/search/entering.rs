//! Entering the states that a step has put in place. An `on error` may cut in.

use super::config::Queued;
use super::run::{Cut, Run};
use crate::{NodeId, Rules, Tree, Trigger};
use alloc::vec::Vec;

#[derive(Default)]
pub struct Entering {
    /// The states that are in place, and that the next `enter_all` is to enter.
    placed: Vec<NodeId>,
    /// The states that are in place but haven't been entered yet.
    waiting: Vec<NodeId>,
    /// The state whose `enter` or child has just failed, unless an `on error` has left it since.
    interrupted: Option<NodeId>,
    /// Whether the block that has just run was an `enter` that failed.
    pub has_failed: bool,
    has_overflowed: bool,
    /// If this step has entered the state that a claim on order names: whether the claim's
    /// condition held just before.
    pub held_before_awaited: Option<bool>,
}

impl Entering {
    pub fn add(&mut self, state: NodeId) {
        self.placed.push(state);
        self.waiting.push(state);
    }

    /// Forgets the states that are left before their entry is over.
    pub fn leave(&mut self, is_left: &dyn Fn(NodeId) -> bool) {
        self.waiting.retain(|&state| !is_left(state));
        self.interrupted.take_if(|state| is_left(*state));
    }

    pub fn is_interrupted(&self) -> bool {
        self.interrupted.is_some()
    }
}

impl Run<'_> {
    pub fn has_entered(&self, state: NodeId) -> bool {
        self.config.has(state) && !state.is_among(&self.entering.waiting)
    }

    /// States are entered in written order. An `on error` that cuts in enters only its own target.
    pub fn enter_all(&mut self) -> Result<(), Cut> {
        let mut placed = core::mem::take(&mut self.entering.placed);
        if placed.is_empty() {
            return Ok(());
        }
        let is_outermost = self.entering.waiting.len() == placed.len();
        placed.sort_unstable();
        for state in placed {
            if let Some(place) = self.entering.waiting.iter().position(|&waiting| waiting == state)
            {
                self.note_entry_for_order(state);
                self.entering.waiting.remove(place);
                self.enter(state)?;
            }
        }
        self.config.wake(true);
        if !is_outermost || self.entering.is_interrupted() {
            return Ok(());
        }
        self.check_order()?;
        if self.entering.has_overflowed { Err(Cut::RunEnds) } else { Ok(()) }
    }

    fn enter(&mut self, state: NodeId) -> Result<(), Cut> {
        let index = self.index;
        self.drop_exit_requests(state);
        // The target is in place, so a claim on order is judged even if this panics.
        self.entering.has_overflowed |=
            self.raise(index.chart.states[state.index()].enter).is_err();
        if core::mem::take(&mut self.entering.has_failed) && self.is_left_on_error(state)? {
            return Ok(());
        }
        self.start_named_timers(state);
        for child in index.children() {
            let declared = &index.chart.children[child.index()];
            // Children by key start empty.
            if declared.state == state && declared.key.is_none() {
                self.entering.has_overflowed |= self.run_child(child).is_err();
                if self.start_fails(child) && self.is_left_on_error(state)? {
                    return Ok(());
                }
            }
        }
        self.queue_done(state);
        Ok(())
    }

    /// Offers the error of a state that is being entered.
    fn is_left_on_error(&mut self, state: NodeId) -> Result<bool, Cut> {
        self.entering.interrupted = Some(state);
        self.offer_error(state, None)?;
        Ok(self.entering.interrupted.take().is_none())
    }

    fn queue_done(&mut self, state: NodeId) {
        let (index, tree) = (self.index, self.index.tree.as_slice());
        let mut done = if tree.is_final(state) { tree.done_next(state) } else { None };
        while let Some(outer) = done {
            if !tree.is_done(outer, &|inner| self.has_entered(inner)) {
                break;
            }
            if index.transitions_of(outer).any(|id| index.transition(id).trigger == Trigger::Done) {
                self.entering.has_overflowed |= self.queue(Queued::Done(outer)).is_err();
            }
            done = tree.done_next(outer);
        }
    }
}
