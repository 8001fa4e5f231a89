//! Which steps are a plain `match`, and which search from every active leaf.

use crate::model::{Key, Model};
use fsm_chart::{MACHINE, Node, NodeId, TransitionId, Tree, Trigger};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Route {
    /// An arm of the plain `match`.
    Plain,
    /// Only a cell of the lookup table.
    Table,
    /// An arm for each leaf inside its state.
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
    /// By key.
    searched: Vec<bool>,
    /// By state: whether it is, holds or lies in a parallel state. Any other is active only as the
    /// innermost state, so the plain `match` can always try it first.
    near_regions: Vec<bool>,
}

impl Routes {
    pub fn new(model: &Model) -> Self {
        let tree = model.tree.as_slice();
        let (mut near_regions, mut searched) =
            (vec![false; tree.len()], vec![false; model.key_count()]);
        for parallel in tree.states() {
            if !tree.is_parallel(parallel) {
                continue;
            }
            for outer in tree.outward(parallel) {
                near_regions[outer.index()] = true;
            }
            for inner in tree.below(parallel) {
                near_regions[inner.index()] = true;
                // A `defer` in a region ends the search from its own leaf only.
                for &event in &model[inner].defers {
                    searched[model.key(event).0] = true;
                }
            }
        }
        let mut routes = Vec::new();
        while routes.len() < model.transitions.len() {
            routes.push(Route::Plain);
        }
        let mut has_changed = true;
        while has_changed {
            has_changed = false;
            for id in model.all_transitions() {
                let (transition, route) = (&model[id], &mut routes[id.index()]);
                let is_open = near_regions[transition.source.index()] && *route == Route::Plain;
                if is_open
                    && (transition.is_shared
                        || model.any_key(transition, &mut |key| searched[key.0]))
                {
                    *route = if transition.is_shared { Route::Shared } else { Route::Searched };
                    model.any_key(transition, &mut |key| {
                        searched[key.0] = true;
                        false
                    });
                    has_changed = true;
                }
            }
        }
        Routes { routes, searched, near_regions }
    }

    pub fn of(&self, transition: TransitionId) -> Route {
        self.routes[transition.index()]
    }

    pub fn set(&mut self, transition: TransitionId, route: Route) {
        self.routes[transition.index()] = route;
    }

    pub fn is_searched(&self, key: Key) -> bool {
        self.searched[key.0]
    }

    /// Whether the regions can take turns in the steps on this trigger, with no search.
    pub fn takes_turns(&self, model: &Model, trigger: Trigger) -> bool {
        let (tree, mut can) = (model.tree.as_slice(), true);
        for id in model.all_transitions() {
            let own = &model[id];
            if own.trigger != trigger || !matches!(self.of(id), Route::Searched | Route::Shared) {
                continue;
            }
            let region = home(tree, own.source);
            can &= self.of(id) == Route::Shared && region != MACHINE && !own.decides_late();
            can &= own.child.is_none();
            for state in tree.span(region) {
                can &= !tree.is_parallel(state);
            }
            if let Some(scope) = &own.branches[0].scope {
                can &= tree.holds(region, scope.within);
            }
        }
        for state in tree.states() {
            for &event in &model[state].defers {
                can &= trigger != Trigger::Event || !self.searches(state, model.key(event));
            }
        }
        can
    }

    pub fn any_searched(&self, model: &Model) -> bool {
        let mut needs_search = false;
        for &trigger in &[Trigger::Always, Trigger::Update, Trigger::Event, Trigger::ChildDone] {
            needs_search |= !self.takes_turns(model, trigger);
        }
        needs_search
    }

    /// Whether the search, not the plain `match`, is what finds `state` deferring this event.
    pub fn searches(&self, state: NodeId, key: Key) -> bool {
        self.near_regions[state.index()] && self.is_searched(key)
    }
}

/// The innermost region that is or holds this state, or else the machine.
pub fn home(tree: &[Node], state: NodeId) -> NodeId {
    for outer in tree.outward(state) {
        if tree.is_region(outer) {
            return outer;
        }
    }
    MACHINE
}
