//! A `child` in a chart.

use super::{Chart, name_of};
use crate::runtime::chart::Data;

/// A machine that runs inside a state of another.
#[derive(Clone, Copy)]
pub struct Child {
    pub(super) data: &'static Data,
    pub(super) index: usize,
    pub(super) chart: &'static Chart,
}

impl Child {
    pub(super) const fn declared(&self) -> &'static fsm_chart::Child<'static> {
        &self.data.children[self.index]
    }

    /// The child's name as written.
    pub const fn name(&self) -> &'static str {
        self.declared().name
    }

    /// The state that declares the child, or `None` for the machine.
    pub const fn state(&self) -> Option<&'static str> {
        name_of(self.data, self.declared().state)
    }

    /// The text between the child's brackets, such as `id: u16; 16`. `None` for a single child.
    pub const fn key(&self) -> Option<&'static str> {
        self.declared().key
    }

    /// The child's own chart.
    pub const fn chart(&self) -> &'static Chart {
        self.chart
    }
}
