//! A `task` or a `listen` in a chart.

use super::name_of;
use crate::runtime::chart::Data;

/// Work that a runner does while a state is active.
#[derive(Clone, Copy)]
pub struct Activity {
    pub(super) data: &'static Data,
    pub(super) index: usize,
}

impl Activity {
    pub(super) const fn declared(&self) -> &'static fsm_chart::Activity<'static> {
        &self.data.activities[self.index]
    }

    /// The state that declares the task or listener, or `None` for the machine.
    pub const fn state(&self) -> Option<&'static str> {
        name_of(self.data, self.declared().state)
    }

    /// Whether this is a `listen` rather than a `task`.
    pub const fn listens(&self) -> bool {
        self.declared().listens
    }

    /// The text before the `=`. `None` if the future gives the event itself.
    pub const fn event(&self) -> Option<&'static str> {
        self.declared().event
    }

    /// The source text of the future.
    pub const fn future(&self) -> &'static str {
        self.declared().future
    }

    /// The source text of a listener's guard.
    pub const fn guard(&self) -> Option<&'static str> {
        self.declared().guard
    }
}
