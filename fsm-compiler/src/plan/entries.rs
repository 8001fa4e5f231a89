//! The parts of entering a state, in a machine whose `on error` may cut an entry short.
//!
//! A part ends where an error can come: after an `enter` that may fail, and after each single
//! child's start. A state has parts only if it may fail in one of these ways, or is entered after a
//! state that may.

use crate::model::{Model, Occasion};
use fsm_chart::{MACHINE, NodeId, Tree};
use std::ops::Range;

/// Numbers the parts of all states. At run time, a call notes by number which parts have yet to
/// run.
#[derive(Default)]
pub struct Entries {
    /// The numbers of each state's parts. They go up in written order.
    parts: Vec<Range<usize>>,
}

impl Entries {
    /// `has_work` says whether a state has anything to do when it is entered or left.
    pub fn new(model: &Model, has_work: &dyn Fn(NodeId) -> bool) -> Self {
        let mut entries = Entries::default();
        if model.has_step(Occasion::Error) {
            entries.assign(model, MACHINE, false, has_work);
        }
        entries
    }

    /// Numbers the parts of the state and of all inside it, and says whether any of those may fail.
    fn assign(
        &mut self,
        model: &Model,
        state: NodeId,
        follows_failure: bool,
        has_work: &dyn Fn(NodeId) -> bool,
    ) -> bool {
        let singles = model[state].children.filter(|&child| model[child].key.is_none()).count();
        let failures = usize::from(model.block_may_fail(model[state].enter)) + singles;
        let has_parts = failures > 0 || follows_failure && has_work(state);
        let first = self.count();
        self.parts.push(first..first + if has_parts { failures + 1 } else { 0 });
        let mut inner_fails = false;
        for inner in model.tree.inner_states(state) {
            let follows_region = inner_fails && model.tree.is_parallel(state);
            let follows = follows_failure || failures > 0 || follows_region;
            inner_fails |= self.assign(model, inner, follows, has_work);
        }
        failures > 0 || inner_fails
    }

    pub fn count(&self) -> usize {
        self.parts.last().map_or(0, |last| last.end)
    }

    pub fn of(&self, state: NodeId) -> Range<usize> {
        self.parts.get(state.index()).cloned().unwrap_or_default()
    }

    /// The parts of all states from `first` to `last`.
    pub fn between(&self, first: NodeId, last: NodeId) -> Range<usize> {
        self.of(first).start..self.of(last).end
    }
}
