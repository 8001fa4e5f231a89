//! What a check has found.

use super::coverage::Coverage;
use super::search::Explored;
use super::{Check, World};
use core::fmt::{self, Debug, Display, Formatter};
use std::{format, string::String, vec::Vec};

/// A check that found nothing wrong. It prints how far it got, and what it never reached.
pub struct Report {
    explored: Option<Explored>,
    /// How many random runs there were, and their moves in all.
    sampled: Option<(usize, usize)>,
    goals: Vec<String>,
    coverage: Coverage,
}

/// A problem, and a run that leads to it. It prints both, and the run again as Rust.
pub struct Failure {
    pub(super) problem: String,
    pub(super) moves: Vec<String>,
    /// At the start, and after each move that didn't panic.
    pub(super) states: Vec<String>,
    pub(super) calls: Vec<String>,
    /// If a random run found it.
    pub(super) seed: Option<u64>,
}

impl Report {
    pub(super) fn new<W: World>(
        check: &Check<'_, W>,
        explored: Option<Explored>,
        random_moves: Option<usize>,
        coverage: Coverage,
    ) -> Self {
        let goals = check.goals.iter().map(|(phrase, _)| phrase.clone()).collect();
        Self { explored, sampled: random_moves.map(|moves| (check.runs, moves)), goals, coverage }
    }

    /// How many different states the search saw. Random runs add none.
    pub fn states(&self) -> usize {
        self.explored.as_ref().map_or(0, |explored| explored.states)
    }

    /// Whether it saw every state [within](Check::within) the bounds, and each can reach every goal.
    pub fn is_proof(&self) -> bool {
        let is_whole =
            |own: &Explored| !own.is_cut_off && own.undecided.iter().all(|&count| count == 0);
        self.explored.as_ref().is_some_and(is_whole)
    }

    /// Each as `Machine.State`. Without `#[fsm(check)]`, a state that is only passed through is here.
    pub fn unreached_states(&self) -> Vec<String> {
        let charts = self.coverage.charts.iter();
        charts
            .flat_map(|own| {
                own.missed_states().map(|state| format!("{}.{state}", own.chart.name()))
            })
            .collect()
    }

    /// Each as `State: on Event if guard => Target`. `None` unless every machine has `#[fsm(check)]`.
    pub fn unreached_transitions(&self) -> Option<Vec<String>> {
        let charts = &self.coverage.charts;
        let is_known = charts.iter().all(|own| own.chart.data.has_coverage);
        is_known.then(|| charts.iter().flat_map(|own| own.missed_transitions()).collect())
    }

    fn write_extent(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(if self.is_proof() {
            "no failure in "
        } else {
            "not a proof, but no failure in "
        })?;
        match self.explored {
            Some(Explored { states, is_cut_off: true, .. }) => {
                write!(f, "the first {states} states, where the limit stopped the search, or in ")?
            }
            Some(Explored { states, out_of_bounds: 0, .. }) => {
                write!(f, "{states} states, which are all that these moves reach")?
            }
            Some(Explored { states, out_of_bounds, .. }) => write!(
                f,
                "{states} states: all within the bounds, and {out_of_bounds} beyond that weren't followed"
            )?,
            None => {}
        }
        self.sampled
            .map_or(Ok(()), |(runs, moves)| write!(f, "{runs} random runs of {moves} moves in all"))
    }
}

impl Display for Report {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.write_extent(f)?;
        for (goal, phrase) in self.goals.iter().enumerate() {
            match self.explored.as_ref().map(|own| (own.is_cut_off, own.undecided[goal])) {
                Some((false, 0)) => {}
                Some((false, count)) => {
                    write!(f, "\ncan't tell for {count} states whether it can {phrase}")?
                }
                _ => write!(f, "\ncan't tell whether it can always {phrase}")?,
            }
        }
        for own in &self.coverage.charts {
            let (name, states) = (own.chart.name(), Vec::from_iter(own.missed_states()).join(", "));
            let transitions =
                String::from_iter(own.missed_transitions().map(|text| format!("\n  {text}")));
            let is_known = own.chart.data.has_coverage;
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

impl Failure {
    /// What is wrong.
    pub fn problem(&self) -> &str {
        &self.problem
    }

    /// The run's moves. No run to this problem is shorter, if a search found it.
    pub fn moves(&self) -> &[String] {
        &self.moves
    }
}

impl Display for Failure {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(&self.problem)?;
        let moves = ["start"].into_iter().chain(self.moves.iter().map(String::as_str));
        for (number, name) in moves.enumerate() {
            let states = self.states.get(number).map_or("a panic", String::as_str);
            write!(f, "\n  {}. {name} -> {states}", number + 1)?;
        }
        if let Some(seed) = self.seed {
            write!(
                f,
                "\nthis is a random run from seed {seed}, shrunk; there may be a shorter one"
            )?;
        }
        write!(
            f,
            "\nto keep it as a test, end the check with\n    .replay({:?}).unwrap();",
            self.moves
        )?;
        if !self.calls.is_empty() {
            write!(f, "\nor make the calls yourself\n    {}", self.calls.join("\n    "))?;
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

/// The same as `Display`, so that `unwrap` reads well.
impl Debug for Failure {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        Display::fmt(self, f)
    }
}

impl core::error::Error for Failure {}
