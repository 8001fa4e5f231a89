//! A chart as the text of a diagram.

use super::{Chart, Highlights};
use crate::Machine;
use core::fmt::{self, Formatter};
use fsm_chart::diagram::Notes;
use fsm_chart::{ChildId, NodeId};

type Writer = fn(fsm_chart::diagram::Diagram<'_>, &mut Formatter<'_>) -> fmt::Result;

/// A chart as the text of a diagram. Print it, or write it to any [`fmt::Write`].
#[derive(Clone, Copy)]
pub struct Diagram<'c> {
    chart: &'c Chart,
    machine: Option<&'c dyn Highlights>,
    write: Writer,
}

impl<'c> Diagram<'c> {
    pub(super) const fn new(chart: &'c Chart, write: Writer) -> Self {
        Self { chart, machine: None, write }
    }

    /// Highlights the active states of `machine`.
    ///
    /// # Panics
    ///
    /// If this is not the chart of `machine`.
    #[must_use]
    #[track_caller]
    pub fn highlight<M: Machine>(self, machine: &'c M) -> Self {
        self.chart.assert_describes::<M>();
        Self { machine: Some(machine), ..self }
    }
}

/// Implements `Notes` for a diagram, which keeps that trait out of the public type's interface.
struct Noted<'n>(Diagram<'n>);

impl Notes for Noted<'_> {
    fn is_active(&self, state: NodeId) -> bool {
        self.0.machine.is_some_and(|machine| machine.is_active(state))
    }

    fn machine_of(&self, child: ChildId) -> &str {
        self.0.chart.machines[child.index()].name()
    }
}

impl fmt::Display for Diagram<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        (self.write)(
            fsm_chart::diagram::Diagram { chart: self.chart.data, notes: &Noted(*self) },
            f,
        )
    }
}

impl fmt::Debug for Diagram<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.debug_struct("Diagram").field("chart", &self.chart.name()).finish_non_exhaustive()
    }
}
