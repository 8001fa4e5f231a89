//! What a finished search can tell. Each run is the shortest, and empty if there is none.

use super::config::Config;
use super::{NONE, Search, Stage, Stimulus};
use crate::{Logic, NodeId, TransitionId, Tree};
use alloc::{vec, vec::Vec};

impl Search<'_> {
    /// The edge to the first place that passes the test.
    fn first(&self, test: &dyn Fn(usize, &Config) -> bool) -> usize {
        for place in 1..self.places.len() {
            if test(place, &self.places[place].config) {
                return self.places[place].way_in;
            }
        }
        NONE
    }

    /// A run that settles with `condition` true.
    pub fn settles_with(&self, condition: &[Logic]) -> Vec<Stage> {
        let edge = self.first(&|_, config| {
            config.is_settled && matches!(Logic::value(condition, &|s| config.has(s)), Some(true))
        });
        self.path(edge, false)
    }

    /// A run that breaks the `before` or `after` claim.
    pub fn out_of_order(&self) -> Vec<Stage> {
        self.path(self.broken, false)
    }

    /// A run after which nothing but a `reset` makes `condition` true. The search must be complete.
    pub fn cut_off_from(&self, condition: &[Logic]) -> Vec<Stage> {
        // For each place its last way in, and for each edge the one before it to the same place.
        let (mut last_in, mut earlier) = (vec![NONE; self.places.len()], Vec::new());
        for edge in &self.edges {
            earlier.push(last_in[edge.to]);
            if !matches!(edge.stimulus, Stimulus::Reset) {
                last_in[edge.to] = earlier.len() - 1;
            }
        }
        let (mut leads_there, mut open) = (Vec::new(), Vec::new());
        for place in &self.places {
            let is_there = matches!(Logic::value(condition, &|s| place.config.has(s)), Some(true));
            if is_there {
                open.push(leads_there.len());
            }
            leads_there.push(is_there);
        }
        while let Some(place) = open.pop() {
            let mut edge = last_in[place];
            while edge != NONE {
                let from = self.edges[edge].from;
                if !leads_there[from] {
                    leads_there[from] = true;
                    open.push(from);
                }
                edge = earlier[edge];
            }
        }
        let edge = self.first(&|place, config| {
            config.is_settled && !config.is_stillborn() && !leads_there[place]
        });
        self.path(edge, false)
    }

    /// A run that enters `state`, to the end of its last call.
    pub fn entering(&self, state: NodeId) -> Vec<Stage> {
        self.path(self.first(&|_, config| config.has(state)), true)
    }

    /// A run that takes a branch, to the end of its last call.
    pub fn taking(&self, transition: TransitionId, branch: usize) -> Vec<Stage> {
        self.path(self.first_taken[self.index.first_branch[transition.index()] + branch], true)
    }

    /// How many of the leaves in `state` were seen active.
    pub fn leaves_seen(&self, state: NodeId) -> usize {
        let mut count = 0;
        for inner in self.index.tree.span(state) {
            let is_seen = || self.first(&|_, config| config.has(inner)) != NONE;
            count += (self.index.tree.is_leaf(inner) && is_seen()) as usize;
        }
        count
    }
}
