//! The features that a machine uses. No code is generated for the others.

use crate::model::{Model, Occasion};
use fsm_chart::{NamedTimerId, NodeId, Raised, Tree};
use std::collections::BTreeSet;

#[derive(Default)]
pub struct Uses {
    pub always: bool,
    pub done: bool,
    pub raises: bool,
    /// Whether any code calls `restart!` or `cancel!`.
    pub requests: bool,
    /// The timers that an `exit` block restarts or cancels.
    pub asked_in_exit: BTreeSet<NamedTimerId>,
    pub defers: bool,
    pub defers_by_guard: bool,
    /// Whether there is an `on error`.
    pub catches: bool,
    /// Whether a timer or a child may be paused.
    pub pauses_time: bool,
    pub children: bool,
    pub forwards: bool,
    pub invariants: bool,
    /// Whether steps are reported, to a `trace` block or to the `tracing` crate.
    pub trace: bool,
    /// Whether steps are reported to the `tracing` crate.
    pub recorder: bool,
    /// Whether the machine is durable, so that a host may step it.
    pub hosting: bool,
    /// The number of tasks and listeners.
    pub activities: usize,
    /// Whether a runner may have to follow the machine's calls while they await.
    pub watch: bool,
    /// The histories that a transition or an `initial` can lead to.
    pub histories: Vec<NodeId>,
    /// The regions that have a flag for having entered a final state. A target is built whole
    /// before its states are entered one by one, so the state alone can't tell which final state is
    /// entered last.
    pub finishing_regions: Vec<NodeId>,
    /// How many states have an `on done` that may be newer than a snapshot.
    pub pending_done: usize,
}

impl Uses {
    pub fn new(model: &Model, has_run: bool) -> Self {
        let tree = model.tree.as_slice();
        let raises =
            || model.snippets.iter().flat_map(|snippet| &snippet.raises).map(|raise| raise.what);
        let awaiting_done = || tree.states().filter(|&state| model.reacts(state, Occasion::Done));
        let mut finishing_regions = Vec::new();
        for parallel in awaiting_done().filter(|&state| tree.is_parallel(state)) {
            for region in model.deciding(parallel) {
                if !finishing_regions.contains(&region) {
                    finishing_regions.push(region);
                }
            }
        }
        let (children, activities) = (!model.children.is_empty(), model.activities.len());
        let waits = children || activities > 0 || model.has_step(Occasion::Timer);
        let keeps_time = |state: NodeId| {
            model[state].children.size() > 0 || model.reacts(state, Occasion::Timer)
        };
        let in_exits = model.states.iter().flat_map(|state| model.raises(state.exit));
        let asked_in_exit = in_exits.filter_map(|raise| match raise.what {
            Raised::Restart(timer) | Raised::Cancel(timer) => Some(timer),
            _ => None,
        });
        Uses {
            asked_in_exit: asked_in_exit.collect(),
            catches: model.has_step(Occasion::Error),
            pauses_time: tree.states().any(|state| keeps_time(state) && model.may_pause(state)),
            always: model.has_step(Occasion::Always),
            done: model.has_step(Occasion::Done),
            raises: raises().any(|what| matches!(what, Raised::Event(_) | Raised::AnyEvent)),
            requests: raises().any(|what| matches!(what, Raised::Restart(_) | Raised::Cancel(_))),
            defers: model.states.iter().any(|state| !state.defers.is_empty()),
            defers_by_guard: model.deferrals().any(|deferral| deferral.guard.is_some()),
            children,
            forwards: model.transitions.iter().any(|transition| transition.forwards()),
            invariants: model.states.iter().any(|state| !state.invariants.is_empty()),
            trace: model.is_traced(),
            recorder: model.options.tracing,
            hosting: model.options.durable,
            activities,
            watch: has_run && model.is_async && waits,
            histories: model.used_histories(),
            finishing_regions,
            pending_done: if model.options.serde { awaiting_done().count() } else { 0 },
        }
    }

    /// Whether one step may lead to another.
    pub fn chains_steps(&self) -> bool {
        self.always || self.raises || self.done || self.defers || self.children
    }

    /// Whether there is anything to do after a step.
    pub fn settles(&self) -> bool {
        self.chains_steps() || self.requests || self.catches
    }

    /// The number of a region's flag among the `finishing_regions`.
    pub fn finish_flag(&self, region: NodeId) -> Option<usize> {
        self.finishing_regions.iter().position(|&state| state == region)
    }
}
