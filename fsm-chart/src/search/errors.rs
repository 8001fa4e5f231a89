//! Errors on their way to an `on error`. In a chart with none, only those that end a step matter.

use super::Assumption;
use super::config::Call;
use super::run::{Cut, Run};
use crate::{Block, ChildId, Extent, NodeId, Rules, TransitionId, Tree, Trigger};

/// An error that waits until its step is over.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Failure {
    /// The innermost state whose `on error` may take it.
    state: NodeId,
    origin: Origin,
}

/// Where an error came from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    Code,
    /// An error from an `always` or from a timer has ended that step.
    Always,
    Timer(TransitionId),
    /// Any number of this child's errors, which may be none.
    Child(ChildId),
}

impl Run<'_> {
    /// Whatever fails in an `on error` goes to the caller.
    fn offers_errors(&self) -> bool {
        self.index.offers_errors && !self.is_handling_error
    }

    /// A guard, a `try` or a `match` of this state has failed.
    pub fn fail_step(&mut self, state: NodeId) -> Cut {
        if self.offers_errors() {
            self.keep_error(state);
        }
        Cut::Failed
    }

    pub fn block_may_fail(&mut self, state: NodeId, block: Block) {
        if !self.offers_errors() || self.choose(2) == 0 {
            return;
        }
        self.assume(Assumption::BlockFails(state, block));
        if block == Block::Enter {
            self.entering.has_failed = true;
        } else {
            self.keep_error(state);
        }
    }

    pub fn start_fails(&mut self, child: ChildId) -> bool {
        let fails = self.offers_errors() && self.choose(2) == 1;
        if fails {
            self.assume(Assumption::ChildFails(child));
        }
        fails
    }

    pub fn child_may_fail(&mut self, child: ChildId) {
        let state = self.index.chart.children[child.index()].state;
        let failure = Failure { state, origin: Origin::Child(child) };
        if self.offers_errors() && self.config.errors.last() != Some(&failure) {
            self.config.errors.push(failure);
        }
    }

    fn keep_error(&mut self, state: NodeId) {
        let errors = &self.config.errors;
        let may_be_full = errors.len() >= self.index.chart.queue
            || errors.iter().any(|failure| matches!(failure.origin, Origin::Child(_)));
        self.last_error_waits = !may_be_full || self.choose(2) == 0;
        if self.last_error_waits {
            self.config.errors.push(Failure { state, origin: Origin::Code });
        } else {
            self.assume(Assumption::NoRoomForError);
        }
    }

    /// Says which kind of step the last error has ended.
    pub fn blame_last_error(&mut self, origin: Origin) {
        if let (true, Some(last)) = (self.last_error_waits, self.config.errors.last_mut()) {
            last.origin = origin;
        }
    }

    /// The errors of states that are left go to the states around them.
    pub fn lift_errors(&mut self, within: NodeId, extent: Extent<'_>) {
        for failure in &mut self.config.errors {
            if self.index.tree.is_left(failure.state, extent) {
                failure.state = within;
                if let Origin::Timer(_) = failure.origin {
                    failure.origin = Origin::Code;
                }
            }
        }
    }

    pub fn offer_waiting_error(&mut self) -> Result<bool, Cut> {
        let Some(&Failure { state, origin }) = self.config.errors.first() else { return Ok(false) };
        match origin {
            Origin::Child(child) if self.choose(2) == 1 => {
                self.assume(Assumption::ChildFails(child))
            }
            Origin::Child(_) => {
                self.config.errors.remove(0);
                return Ok(true);
            }
            Origin::Code | Origin::Always | Origin::Timer(_) => _ = self.config.errors.remove(0),
        }
        self.offer_error(state, Some(origin))?;
        Ok(true)
    }

    /// Offers an error to this state and those around it. An error from an entry has no `origin`.
    pub fn offer_error(&mut self, state: NodeId, origin: Option<Origin>) -> Result<(), Cut> {
        if self.index.is_finished(&self.config) {
            return Ok(());
        }
        // The patterns that were asked before saw another value.
        let matched = core::mem::take(&mut self.matched);
        self.is_handling_error = true;
        let result = self.take_error_transition(state, origin);
        (self.is_handling_error, self.matched) = (false, matched);
        match result {
            Err(Cut::Failed) => Ok(()),
            result => result,
        }
    }

    fn take_error_transition(&mut self, state: NodeId, origin: Option<Origin>) -> Result<(), Cut> {
        let index = self.index;
        for id in index.tree.outward(state).flat_map(|state| index.transitions_of(state)) {
            let is_on_error = index.transition(id).trigger == Trigger::Error;
            if is_on_error && self.accepts_result(id) && self.guard_allows(id)? {
                let branch = self.decide(id)?;
                match origin {
                    Some(Origin::Timer(timer)) => self.stop_or_repeat(timer),
                    // `new` gives the machine after all.
                    Some(Origin::Always) if self.config.call == Call::New => {
                        self.config.call = Call::Over;
                    }
                    _ => {}
                }
                let left = self.take_branch(id, branch)?;
                self.left_on_error.push(left);
                break;
            }
        }
        Ok(())
    }
}
