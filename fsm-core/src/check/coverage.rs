//! Which states and transitions of each chart a check has reached.

use crate::Chart;
use crate::chart::Transition;
use fsm_chart::Tree;
use std::{collections::BTreeMap, format, string::String, vec, vec::Vec};

/// What the running check has reached so far. `hooks` keeps one for each thread.
pub(super) struct Coverage {
    pub charts: Vec<Reached>,
    /// Each sample that was meant for a child, and whether any child was ever given it.
    pub samples: BTreeMap<&'static str, bool>,
    /// Each address at which a chart was seen, with the chart's index in `charts`. A chart may have
    /// several addresses, and comparing charts by content is slow.
    addresses: Vec<(&'static Chart, usize)>,
}

/// The states and transitions of one chart, each with whether the check has reached it.
pub(super) struct Reached {
    pub chart: &'static Chart,
    pub states: Vec<bool>,
    pub branches: Vec<bool>,
    pub has_updated: bool,
}

impl Coverage {
    pub const NONE: Self =
        Self { charts: Vec::new(), samples: BTreeMap::new(), addresses: Vec::new() };

    #[inline]
    pub fn of(&mut self, chart: &'static Chart) -> &mut Reached {
        let known = self.addresses.iter().find(|&&(known, _)| core::ptr::eq(known, chart));
        let place = known.map(|&(_, place)| place).unwrap_or_else(|| self.add(chart));
        &mut self.charts[place]
    }

    /// Adds a chart and its children's charts, so that a child that never starts is reported too.
    #[cold]
    fn add(&mut self, chart: &'static Chart) -> usize {
        let place =
            self.charts.iter().position(|known| known.chart.is(chart)).unwrap_or_else(|| {
                let states = vec![false; chart.data.states().size() - 1];
                self.charts.push(Reached {
                    chart,
                    states,
                    branches: vec![false; chart.transitions().len()],
                    has_updated: false,
                });
                self.charts.len() - 1
            });
        self.addresses.push((chart, place));
        chart.child_machines().for_each(|child| _ = self.of(child.chart()));
        place
    }
}

impl Reached {
    pub fn has_started(&self) -> bool {
        self.states.contains(&true)
    }

    pub fn missed_states(&self) -> impl Iterator<Item = &'static str> {
        let all = self.chart.states().iter().zip(&self.states);
        all.filter(|&(_, is_reached)| !is_reached).map(|(state, _)| state.name())
    }

    /// This is empty without `#[fsm(check)]`, since the machine then doesn't report its
    /// transitions.
    pub fn missed_transitions(&self) -> impl Iterator<Item = String> {
        let all = self.chart.transitions().iter().zip(&self.branches);
        let missed = all.filter(|&(_, is_taken)| self.chart.data.has_coverage && !is_taken);
        missed.map(|(transition, _)| self.as_written(transition))
    }

    fn as_written(&self, transition: &Transition) -> String {
        let (declared, targets) = (transition.declared(), Vec::from_iter(transition.targets()));
        format!(
            "{}: {}{}{}{} => {}",
            transition.source().unwrap_or(self.chart.name()),
            declared.words(),
            self.chart.data.text_of(declared),
            transition.guard().map(|guard| format!(" if {guard}")).unwrap_or_default(),
            transition.arm().map(|arm| format!(", where {arm}")).unwrap_or_default(),
            if targets.is_empty() { "stay".into() } else { targets.join(", ") }
        )
    }
}
