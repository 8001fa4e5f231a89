//! Decides how each transition is found: by a plain `match`, or by a search from every active leaf.
//! `table.rs` and `flatten.rs` then turn some plain routes into faster ones.

use crate::model::{Model, Occasion, StepKey};
use fsm_chart::{EventId, MACHINE, Node, NodeId, TransitionId, Tree};
use std::collections::BTreeSet;

/// How the generated step finds one transition.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Route {
    /// An arm of the plain `match`.
    Plain,
    /// Only cells of the lookup table.
    Table,
    /// An arm of the plain `match` for each leaf inside its state.
    InEachLeaf,
    /// Found by the search, but with no rival, so it is taken on the spot.
    Searched,
    /// Selected by the search, and taken together with what other regions select.
    Shared,
}

#[derive(Default)]
pub struct Routes {
    /// By transition.
    routes: Vec<Route>,
    searched: BTreeSet<StepKey>,
    /// The states that are, hold or lie in a parallel state. While any other state is active, no
    /// region is, so the plain `match` can always try that state first.
    near_regions: BTreeSet<NodeId>,
    /// Whether any route is `InEachLeaf`.
    pub is_flattened: bool,
}

impl Routes {
    pub fn new(model: &Model) -> Self {
        let tree = model.tree.as_slice();
        let routes = vec![Route::Plain; model.transitions.len()];
        let mut all = Routes { routes, ..Routes::default() };
        for parallel in tree.states().filter(|&state| tree.is_parallel(state)) {
            all.near_regions.extend(tree.outward(parallel).chain(tree.below(parallel)));
            // A `defer` in a region ends the search from its own leaf only.
            let deferred = tree.below(parallel).flat_map(|inner| &model[inner].defers);
            all.searched.extend(deferred.map(|&event| model.event_key(event)));
        }
        while all.widen_search(model) {}
        all
    }

    /// If one transition on an event needs the search, so do the other transitions on that event
    /// near regions. This adds them, and returns whether it added any.
    fn widen_search(&mut self, model: &Model) -> bool {
        let mut has_grown = false;
        for (transition, route) in model.transitions.iter().zip(&mut self.routes) {
            if *route != Route::Plain || !self.near_regions.contains(&transition.source) {
                continue;
            }
            let keys = model.step_keys(transition);
            if transition.is_shared || keys.iter().any(|key| self.searched.contains(key)) {
                *route = if transition.is_shared { Route::Shared } else { Route::Searched };
                self.searched.extend(keys);
                has_grown = true;
            }
        }
        has_grown
    }

    pub fn of(&self, transition: TransitionId) -> Route {
        self.routes[transition.index()]
    }

    pub(super) fn set(&mut self, transition: TransitionId, route: Route) {
        self.routes[transition.index()] = route;
        self.is_flattened |= route == Route::InEachLeaf;
    }

    /// Whether the step on this occasion has more than the plain `match`.
    pub fn is_searched(&self, occasion: Occasion) -> bool {
        self.searched.iter().any(|&key| occasion_of(key) == occasion)
    }

    pub fn is_event_searched(&self, model: &Model, event: EventId) -> bool {
        self.searched.contains(&model.event_key(event))
    }

    /// Whether the search, not the plain `match`, is what finds `state` deferring this event.
    pub fn is_defer_searched(&self, model: &Model, state: NodeId, event: EventId) -> bool {
        self.near_regions.contains(&state) && self.is_event_searched(model, event)
    }

    /// Whether the regions can take turns in place of the search. They can if no two transitions
    /// can conflict, since each keeps to its own region.
    pub fn takes_turns(&self, model: &Model, occasion: Occasion) -> bool {
        let tree = model.tree.as_slice();
        let keeps_to_its_region = |id: TransitionId| {
            let (transition, region) = (&model[id], region_of(tree, model[id].source));
            self.of(id) == Route::Shared
                && region != MACHINE
                && !transition.decides_late()
                && transition.child.is_none()
                && !tree.span(region).any(|state| tree.is_parallel(state))
                && transition.branches[0]
                    .scope
                    .as_ref()
                    .is_none_or(|scope| tree.holds(region, scope.within))
        };
        let defers_in_search = |state: NodeId| {
            model[state].defers.iter().any(|&event| self.is_defer_searched(model, state, event))
        };
        let searched = |&id: &TransitionId| {
            model[id].is_on(occasion) && matches!(self.of(id), Route::Searched | Route::Shared)
        };
        model.all_transitions().filter(searched).all(keeps_to_its_region)
            && !(occasion == Occasion::Event && tree.states().any(defers_in_search))
    }

    /// Whether some step searches from every active leaf, and so needs the tree at run time.
    pub fn needs_tree(&self, model: &Model) -> bool {
        let occasions: BTreeSet<_> = self.searched.iter().copied().map(occasion_of).collect();
        occasions.into_iter().any(|occasion| !self.takes_turns(model, occasion))
    }
}

fn occasion_of(key: StepKey) -> Occasion {
    match key {
        StepKey::Event(_) => Occasion::Event,
        StepKey::Other(occasion) => occasion,
    }
}

/// The innermost region that is or holds this state, or else the machine.
pub fn region_of(tree: &[Node], state: NodeId) -> NodeId {
    tree.outward(state).find(|&outer| tree.is_region(outer)).unwrap_or(MACHINE)
}
