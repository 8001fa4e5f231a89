//! What a finished search can tell. Each run is the shortest that doesn't fold the queue.

use super::config::Config;
use super::{Edge, NONE, Search, Stage, Stimulus};
use crate::{Logic, NodeId, TransitionId};
use alloc::{vec, vec::Vec};

/// What a search says of a claim.
pub enum Finding {
    Holds,
    Broken(Vec<Stage>),
    /// The search has reached its limit, or has found a run only beyond a fold.
    Unknown,
}

/// A test of a place, which is given the place's number and its configuration.
type Test<'t> = &'t dyn Fn(usize, &Config) -> bool;

impl Search<'_> {
    /// The edge to the first place that passes the test, and isn't in doubt.
    fn first(&self, test: Test<'_>) -> usize {
        let mut places = self.places.iter().enumerate().skip(1);
        let found =
            places.find(|(number, place)| !place.is_in_doubt && test(*number, &place.config));
        found.map_or(NONE, |(_, place)| place.way_in)
    }

    fn any(&self, test: Test<'_>) -> bool {
        self.places.iter().enumerate().skip(1).any(|(number, place)| test(number, &place.config))
    }

    fn finding(&self, breaking_edge: usize, is_in_doubt: bool) -> Finding {
        match breaking_edge {
            NONE if is_in_doubt || !self.is_complete() => Finding::Unknown,
            NONE => Finding::Holds,
            edge => Finding::Broken(self.path(edge, false)),
        }
    }

    pub fn never_settles_with(&self, condition: &[Logic]) -> Finding {
        let breaks = |_, config: &Config| config.is_settled && holds(condition, config);
        self.finding(self.first(&breaks), self.any(&breaks))
    }

    /// For the `before` or `after` claim.
    pub fn keeps_order(&self) -> Finding {
        self.finding(self.broken, self.may_be_broken)
    }

    /// Whether something other than a `reset` can always make `condition` true.
    pub fn can_always_reach(&self, condition: &[Logic]) -> Finding {
        if !self.is_complete() {
            return Finding::Unknown;
        }
        let may_lead = self.leading_to(condition, &|_| true);
        let surely_leads = self.leading_to(condition, &|edge| !edge.folds);
        let counts = |config: &Config| config.is_settled && !config.has_failed_to_start();
        self.finding(
            self.first(&|place, config| counts(config) && !may_lead[place]),
            self.any(&|place, config| counts(config) && !surely_leads[place]),
        )
    }

    /// By place: whether such edges lead from it to where `condition` is true.
    fn leading_to(&self, condition: &[Logic], is_open: &dyn Fn(&Edge) -> bool) -> Vec<bool> {
        let mut sources = vec![Vec::new(); self.places.len()];
        for edge in self
            .edges
            .iter()
            .filter(|edge| !matches!(edge.stimulus, Stimulus::Reset) && is_open(edge))
        {
            sources[edge.to].push(edge.from);
        }
        let mut leads_there =
            Vec::from_iter(self.places.iter().map(|place| holds(condition, &place.config)));
        let mut open = Vec::from_iter((0..self.places.len()).filter(|&place| leads_there[place]));
        while let Some(place) = open.pop() {
            for &from in &sources[place] {
                if !core::mem::replace(&mut leads_there[from], true) {
                    open.push(from);
                }
            }
        }
        leads_there
    }

    /// A run that enters `state`, to the end of its last call. It is empty if there is none.
    pub fn entering(&self, state: NodeId) -> Vec<Stage> {
        self.path(self.first(&|_, config| config.has(state)), true)
    }

    /// A run that takes a branch, to the end of its last call.
    pub fn taking(&self, transition: TransitionId, branch: usize) -> Vec<Stage> {
        self.path(self.first_taken[self.index.first_branch[transition.index()] + branch], true)
    }
}

fn holds(condition: &[Logic], config: &Config) -> bool {
    Logic::value(condition, &|state| config.has(state)) == Some(true)
}
