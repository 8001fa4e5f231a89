//! The report of a check that found nothing wrong.

use super::coverage::Coverage;
use super::gap::{self, Gap};
use super::goal::Claim;
use super::search::Explored;
use super::{Check, World};
use core::fmt::{self, Debug, Display, Formatter};
use std::{format, string::String, vec::Vec};

/// The result of a check that found nothing wrong. Printing it shows how far the check got, and
/// what it never reached.
pub struct Report {
    explored: Option<Explored>,
    /// How many random runs there were, and their moves in all.
    sampled: Option<(usize, usize)>,
    /// The check's goals, in the order in which they were added.
    goals: Vec<Claim>,
    gaps: Vec<Gap>,
    covers_every_instant: bool,
    coverage: Coverage,
}

impl Report {
    pub(super) fn new<W: World>(
        check: &Check<'_, W>,
        explored: Option<Explored>,
        random_moves: Option<usize>,
        coverage: Coverage,
    ) -> Self {
        let of_search = explored.iter().flat_map(|explored| explored.gaps.clone());
        let gaps = of_search.chain(gap::of_coverage(&coverage, check.needs_updates)).collect();
        Self {
            explored,
            sampled: random_moves.map(|moves| (check.runs, moves)),
            goals: check.goals.iter().map(|goal| goal.claim.clone()).collect(),
            gaps,
            covers_every_instant: check.covers_every_instant,
            coverage,
        }
    }

    /// How many different states the search saw. States that differ only in the time left on their
    /// timers count as one, unless moves came only at timers. Random runs add none.
    pub fn states(&self) -> usize {
        self.explored.as_ref().map_or(0, |explored| explored.states)
    }

    /// Whether the search saw every state [within](Check::within) the bounds, at every instant,
    /// left nothing out, and found that every goal is met.
    pub fn is_proof(&self) -> bool {
        let is_whole = |explored: &Explored| {
            !explored.is_cut_off && explored.undecided.iter().all(|&count| count == Some(0))
        };
        self.gaps.is_empty() && self.explored.as_ref().is_some_and(is_whole)
    }

    /// The states that the check never reached, each as `Machine.State`. Without `#[fsm(check)]`,
    /// this includes states that were only passed through.
    pub fn unreached_states(&self) -> Vec<String> {
        let charts = self.coverage.charts.iter();
        charts
            .flat_map(|reached| {
                reached.missed_states().map(|state| format!("{}.{state}", reached.chart.name()))
            })
            .collect()
    }

    /// The transitions that the check never took, each as `State: on Event if guard => Target`.
    /// This is `None` unless every machine has `#[fsm(check)]`.
    pub fn unreached_transitions(&self) -> Option<Vec<String>> {
        let charts = &self.coverage.charts;
        let is_known = charts.iter().all(|reached| reached.chart.data.has_coverage);
        is_known.then(|| charts.iter().flat_map(|reached| reached.missed_transitions()).collect())
    }

    pub(super) fn advice(&self) -> &'static str {
        if self.gaps.is_empty() {
            "raise `limit`, narrow `within`, or settle for `search`"
        } else {
            "cover what was left out, or settle for `search`"
        }
    }

    fn write_extent(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(if self.is_proof() {
            "no failure in "
        } else {
            "not a proof, but no failure in "
        })?;
        match self.explored {
            Some(Explored { states, is_cut_off: true, .. }) => write!(
                f,
                "the first {}, where the limit stopped the search",
                counted(states, "state")
            )?,
            Some(Explored { states, .. }) if !self.gaps.is_empty() => {
                f.write_str(&counted(states, "state"))?
            }
            Some(Explored { states: 1, out_of_bounds: 0, .. }) => {
                f.write_str("1 state, which is all that these moves reach")?
            }
            Some(Explored { states, out_of_bounds: 0, .. }) => {
                write!(f, "{states} states, which are all that these moves reach")?
            }
            Some(Explored { states, out_of_bounds, .. }) => write!(
                f,
                "{}: all within the bounds, and {out_of_bounds} beyond that {} followed",
                counted(states, "state"),
                if out_of_bounds == 1 { "wasn't" } else { "weren't" }
            )?,
            None => {}
        }
        if self.explored.is_some() && !self.covers_every_instant {
            f.write_str(", with moves only at timers")?;
        }
        let Some((runs, moves)) = self.sampled else { return Ok(()) };
        let joint = if self.explored.is_some() { ", or in " } else { "" };
        write!(f, "{joint}{} of {} in all", counted(runs, "random run"), counted(moves, "move"))
    }
}

/// Such as `1 state` or `2 states`.
fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

impl Display for Report {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.write_extent(f)?;
        self.gaps.iter().try_for_each(|gap| write!(f, "\nnot covered: {gap}"))?;
        for (goal, claim) in self.goals.iter().enumerate() {
            let (verb, aim) = claim.words();
            match self.explored.as_ref().and_then(|explored| explored.undecided[goal]) {
                Some(0) => {}
                Some(count) => write!(
                    f,
                    "\ncan't tell for {} whether it {verb} {aim}",
                    counted(count, "state")
                )?,
                None => write!(f, "\ncan't tell whether it {verb} always {aim}")?,
            }
        }
        for reached in &self.coverage.charts {
            let (name, states) =
                (reached.chart.name(), Vec::from_iter(reached.missed_states()).join(", "));
            let transitions =
                String::from_iter(reached.missed_transitions().map(|text| format!("\n  {text}")));
            let is_known = reached.chart.data.has_coverage;
            if !states.is_empty() {
                let verb = if is_known { "entered" } else { "rested in" };
                write!(f, "\n`{name}` never {verb} {states}")?;
            }
            if !is_known {
                write!(f, "\ncan't tell which transitions `{name}` took; give it `#[fsm(check)]`")?;
            } else if !transitions.is_empty() {
                write!(f, "\n`{name}` never took{transitions}")?;
            } else if states.is_empty() {
                write!(f, "\n`{name}` reached every state and transition")?;
            }
        }
        Ok(())
    }
}

/// The same as `Display`, so that `unwrap` reads well.
impl Debug for Report {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        Display::fmt(self, f)
    }
}
