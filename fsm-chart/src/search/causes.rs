//! Why a search has reached its limit.

use super::config::Config;
use super::{NONE, Search};
use crate::{NodeId, Tree};
use alloc::collections::BTreeSet;
use alloc::vec::Vec;

/// Something that multiplies the work of a search.
#[derive(Clone, Copy)]
pub enum Cause {
    /// Which leaf of this region is active.
    Region(NodeId),
    Histories,
    Timers,
    FinishedChildren,
    DeferredEvents,
    RaisedEvents,
    /// The answers to the unknowns of one step.
    Unknowns,
}

impl Search<'_> {
    /// The causes, each with the number of ways in which it was seen. The largest comes first.
    pub fn causes(&self) -> Vec<(Cause, usize)> {
        let index = &self.index;
        let regions = index
            .tree
            .states()
            .filter(|&state| index.tree.is_region(state) && !index.tree.is_parallel(state));
        let mut causes =
            Vec::from_iter(regions.map(|state| (Cause::Region(state), self.leaves_seen(state))));
        let ways = |bits: Vec<usize>| {
            self.count(|config| Vec::from_iter(bits.iter().copied().filter(|&bit| config.bit(bit))))
        };
        causes.extend([
            (Cause::Histories, ways((index.first_memory..index.bits).collect())),
            (
                Cause::Timers,
                ways(index.stopped_bit.iter().copied().filter(|&bit| bit != NONE).collect()),
            ),
            (
                Cause::FinishedChildren,
                ways(index.children().map(|child| index.gone(child)).collect()),
            ),
            (Cause::DeferredEvents, self.count(|config| &config.deferred)),
        ]);
        // Raised events and unknowns add no settled configurations, so they matter only if another
        // limit was reached.
        if self.settled <= index.options.limit {
            let steps = self.edges.chunk_by(|_, next| !self.is_first_of_step(next.answers));
            causes.extend([
                (Cause::RaisedEvents, self.count(|config| &config.raised)),
                (Cause::Unknowns, steps.map(<[_]>::len).max().unwrap_or(0)),
            ]);
        }
        causes.sort_by_key(|&(_, ways)| core::cmp::Reverse(ways));
        let most = causes[0].1;
        causes.retain(|&(_, ways)| ways > 1 && ways >= most / 100);
        causes
    }

    /// Each step begins with the first answer to every unknown.
    fn is_first_of_step(&self, (start, end): (usize, usize)) -> bool {
        self.answers[start..end].iter().all(|&answer| answer == 0)
    }

    fn count<'s, T: Ord>(&'s self, part: impl Fn(&'s Config) -> T) -> usize {
        BTreeSet::from_iter(self.places.iter().map(|place| part(&place.config))).len()
    }

    fn leaves_seen(&self, state: NodeId) -> usize {
        let leaves = self.index.tree.span(state).filter(|&state| self.index.tree.is_leaf(state));
        leaves.filter(|&leaf| self.places.iter().any(|place| place.config.has(leaf))).count()
    }
}
