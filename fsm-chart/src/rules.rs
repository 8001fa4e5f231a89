//! The rules that follow from how states nest.

use crate::{Kind, MACHINE, NodeId, Tree};

/// Settling repeats the first of these that applies, until none does.
pub const SETTLING: [Settling; 5] =
    [Settling::Errors, Settling::Always, Settling::Raised, Settling::Finished, Settling::Deferred];

/// A source of the steps that a machine takes as it settles. To "offer" an event, an error or a
/// `done` is to look for a transition that takes it.
#[derive(Clone, Copy)]
pub enum Settling {
    /// Offer the last step's errors to `on error`, oldest first. What `restart!` and `cancel!` have
    /// asked for takes effect only after them.
    Errors,
    /// Take `always` transitions, unless one has failed in this call.
    Always,
    /// Offer the oldest raised event or `done`. The deferred events that the same `defer … if`
    /// names are handled before it.
    Raised,
    /// Stop the first child that has finished, and offer its `done`.
    Finished,
    /// Offer the oldest deferred event that is due. An event becomes due when a state is entered.
    /// If a guard deferred it, it also becomes due when a call begins or a transition is taken.
    Deferred,
}

/// The active states that a transition leaves.
#[derive(Clone, Copy)]
pub enum Extent<'a> {
    Nothing,
    Inside(NodeId),
    /// These regions of one parallel state, and all inside them.
    Regions(&'a [NodeId]),
    /// Not known until the transition's `try` or `match` has run.
    Undecided,
}

/// What a transition leaves and enters anew.
#[cfg(feature = "alloc")]
pub struct Scope {
    /// The innermost state that stays active.
    pub within: NodeId,
    /// If that state is parallel, the regions that are left. Otherwise its active inner state is
    /// left.
    pub regions: alloc::vec::Vec<NodeId>,
}

#[cfg(feature = "alloc")]
impl Scope {
    pub fn extent(&self) -> Extent<'_> {
        if self.regions.is_empty() {
            Extent::Inside(self.within)
        } else {
            Extent::Regions(&self.regions)
        }
    }
}

/// What entering a state enters directly inside it.
#[derive(Clone, Copy)]
pub enum Entry {
    /// Every inner state: all regions of a parallel state, or nothing for a leaf.
    All,
    /// This one inner state.
    Inner(NodeId),
    /// What this history remembers, or else its default, as if those were the targets.
    History(NodeId),
    /// The state is entered by default, but has no `initial`.
    Unknown,
}

/// The rules for what is left, entered and done. Every [`Tree`] has these methods.
pub trait Rules: Tree {
    /// What a transition from `source` to `targets` leaves: as little as possible.
    #[cfg(feature = "alloc")]
    fn scope(&self, source: NodeId, targets: &[NodeId]) -> Scope {
        let mut within = source;
        for &target in targets {
            within = self.common(within, target);
        }
        if within.is_among(targets) {
            within = self.parent(within);
        }
        let mut regions = alloc::vec::Vec::new();
        if self.is_parallel(within) {
            let are_all = matches!(self.entry(within, targets), Entry::History(_));
            for region in self.inner_states(within) {
                let is_touched = region.is_among(targets) || self.any_inside(targets, region);
                if are_all || is_touched || self.holds(region, source) {
                    regions.push(region);
                }
            }
        }
        Scope { within, regions }
    }

    /// Whether `state` is left, if it is active.
    fn is_left(&self, state: NodeId, extent: Extent<'_>) -> bool {
        match extent {
            Extent::Nothing | Extent::Undecided => false,
            Extent::Inside(within) => self.is_inside(state, within),
            Extent::Regions(regions) => {
                let within = self.parent(*crate::at(regions, 0));
                self.is_inside(state, within) && self.inner_towards(within, state).is_among(regions)
            }
        }
    }

    /// Whether one of the targets says what to enter in `state`. If none does, its `initial` takes
    /// their place.
    fn any_inside(&self, targets: &[NodeId], state: NodeId) -> bool {
        for &target in targets {
            if self.is_inside(target, state) {
                return true;
            }
        }
        false
    }

    /// What to enter in `state` on the way to `targets`.
    fn entry(&self, state: NodeId, targets: &[NodeId]) -> Entry {
        let enters_all = self.is_parallel(state) || self.is_leaf(state);
        let mut entry = if enters_all { Entry::All } else { Entry::Unknown };
        for &target in targets {
            if self.is_history(target) && self.parent(target) == state {
                return Entry::History(target);
            }
            if matches!(entry, Entry::Unknown) && self.is_inside(target, state) {
                entry = Entry::Inner(self.inner_towards(state, target));
            }
        }
        entry
    }

    /// Whether `history` remembers that `state`, which lies in its own state, was active.
    fn remembers(&self, history: NodeId, state: NodeId) -> bool {
        matches!(self.kind(history), Kind::DeepHistory)
            || self.parent(state) == self.parent(history)
    }

    /// Whether the test passes for every state that decides if `state` is done. A state that isn't
    /// parallel decides for itself. For a parallel state, its regions decide, by the same rule.
    fn all_deciding(&self, state: NodeId, test: &mut dyn FnMut(NodeId) -> bool) -> bool {
        if !self.is_parallel(state) {
            return test(state);
        }
        for region in self.inner_states(state) {
            if !self.all_deciding(region, test) {
                return false;
            }
        }
        true
    }

    /// Whether each deciding state is in a final state.
    fn is_done(&self, state: NodeId, is_active: &dyn Fn(NodeId) -> bool) -> bool {
        self.all_deciding(state, &mut |deciding| {
            for inner in self.inner_states(deciding) {
                if self.is_final(inner) && is_active(inner) {
                    return true;
                }
            }
            false
        })
    }

    fn can_be_done(&self, state: NodeId) -> bool {
        self.is_done(state, &|_| true)
    }

    /// The state around `state` that may be done, now that `state` is done or has been entered as a
    /// final state.
    fn done_next(&self, state: NodeId) -> Option<NodeId> {
        let passes_on = self.is_final(state) || state != MACHINE && self.is_region(state);
        if passes_on { Some(self.parent(state)) } else { None }
    }

    /// Whether entering `state` finishes the machine.
    fn finishes(&self, state: NodeId) -> bool {
        self.is_final(state) && self.parent(state) == MACHINE
    }

    /// Whether an `always` or `on update` without `match` is passed over while these targets of it
    /// are all active.
    fn may_pass_over(&self, source: NodeId, targets: &[NodeId]) -> bool {
        for &target in targets {
            if self.is_history(target) || !self.is_inside(target, source) {
                return false;
            }
        }
        !targets.is_empty()
    }
}

impl<T: Tree + ?Sized> Rules for T {}

impl NodeId {
    #[inline]
    pub fn is_among(self, nodes: &[NodeId]) -> bool {
        for node in nodes {
            if node.0 == self.0 {
                return true;
            }
        }
        false
    }
}
