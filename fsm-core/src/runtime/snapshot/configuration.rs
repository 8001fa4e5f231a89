//! Turns the states that a snapshot names into a legal set of active states.

use super::Problem;
use crate::runtime::chart::Data;
use fsm_chart::{Entry, MACHINE, NodeId, Rules, Tree};

/// A chart, and a flag for each of its states that says whether it is active. The flags are in the
/// order of `StateId::ALL`.
pub struct Active<'a> {
    pub chart: &'static Data,
    pub flags: &'a mut [bool],
}

impl Active<'_> {
    /// Adds the states around those that the snapshot names, and the regions of parallel states.
    /// With `fill`, it also enters the `initial` of an active state that has no active inner state.
    /// Only the states in `within` are checked.
    pub fn complete(&mut self, within: NodeId, fill: bool) -> Result<(), Problem> {
        let chart = self.chart;
        for state in chart.below(MACHINE) {
            if self.has(state) {
                chart.outward(state).for_each(|outer| self.add(outer));
            }
        }
        for state in chart.span(within) {
            if !self.has(state) {
                continue;
            }
            if chart.is_parallel(state) {
                chart.inner_states(state).for_each(|region| self.add(region));
            } else if !self.has_child(state)? && fill {
                if state == MACHINE {
                    return Err(Problem::NoState);
                }
                self.enter(state, &[])?;
            }
        }
        Ok(())
    }

    fn has(&self, state: NodeId) -> bool {
        state == MACHINE || self.flags[state.index() - 1]
    }

    fn add(&mut self, state: NodeId) {
        if state != MACHINE {
            self.flags[state.index() - 1] = true;
        }
    }

    fn has_child(&self, state: NodeId) -> Result<bool, Problem> {
        let name = |state: NodeId| self.chart.states[state.index()].name;
        let mut children = self.chart.inner_states(state).filter(|&child| self.has(child));
        match (children.next(), children.next()) {
            (Some(one), Some(other)) => Err(Problem::BothActive(name(one), name(other))),
            (only, _) => Ok(only.is_some()),
        }
    }

    /// A history remembers nothing here, so it gives its default.
    fn enter(&mut self, state: NodeId, targets: &[NodeId]) -> Result<(), Problem> {
        let chart = self.chart;
        let initial = |node: NodeId| chart.states[node.index()].initial.all();
        let targets = if chart.any_inside(targets, state) { targets } else { initial(state) };
        self.add(state);
        match chart.entry(state, targets) {
            Entry::All => {
                chart.inner_states(state).try_for_each(|region| self.enter(region, targets))
            }
            Entry::Inner(inner) => self.enter(inner, targets),
            Entry::History(history) => self.enter(state, initial(history)),
            Entry::Unknown => Err(Problem::NoInitial(chart.states[state.index()].name)),
        }
    }
}
