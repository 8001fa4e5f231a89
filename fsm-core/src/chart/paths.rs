//! The shortest sequences of calls that reach each state and take each transition.

use super::{Chart, Transition};
use alloc::{string::String, vec::Vec};
use core::fmt;
use fsm_chart::search::{Options, Search, Stage, Stimulus};
use fsm_chart::{MACHINE, TransitionId, Tree};

const DEFAULT_LIMIT: usize = 100_000;

/// The result of [`Chart::paths`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Paths {
    /// For each state in written order, the shortest path that enters it, if there is one.
    pub to_states: Vec<(&'static str, Option<Path>)>,
    /// For each of [`Chart::transitions`], the shortest path that takes it, if there is one.
    pub to_transitions: Vec<(&'static Transition, Option<Path>)>,
}

/// Calls to make on a machine. The first is always [`Call::New`].
pub type Path = Vec<PathStep>;

/// One call, and where it leads.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PathStep {
    /// What to do.
    pub call: Call,
    /// What users' code must do for the call to go this way, such as "`n > 0` is true".
    pub assumes: Vec<String>,
    /// The active states afterwards, in written order.
    pub active: Vec<&'static str>,
}

/// What a test does to the machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Call {
    /// Create the machine.
    New,
    /// `handle` the event of this name or, with `events: Type;`, one that matches this pattern.
    Event(&'static str),
    /// `advance` until this transition's timer fires.
    Timer(&'static Transition),
    /// `update` with no timer due.
    Update,
    /// `advance` by no time, so that `always` and `defer … if` see a changed context.
    Settle,
    /// `advance` until the children do what the step assumes.
    Children,
}

/// The chart has more configurations than the search's limit allows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TooLarge {
    /// The limit that was reached.
    pub limit: usize,
}

impl fmt::Display for TooLarge {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "the search reached its limit of {} configurations; raise it with `paths_within`",
            self.limit
        )
    }
}

impl core::error::Error for TooLarge {}

impl Paths {
    /// Enough of the paths to cover all that can be reached. No path in the result is the start of
    /// another.
    pub fn covering(&self) -> Vec<&Path> {
        let to_states = self.to_states.iter().flat_map(|(_, path)| path);
        let mut kept: Vec<&Path> = Vec::new();
        for path in to_states.chain(self.to_transitions.iter().flat_map(|(_, path)| path)) {
            if !kept.iter().any(|longer| longer.starts_with(path)) {
                kept.retain(|shorter| !path.starts_with(shorter));
                kept.push(path);
            }
        }
        kept
    }
}

impl Chart {
    /// The shortest paths to every state and through every transition. Needs the `paths` feature.
    ///
    /// # Errors
    ///
    /// If some paths are still missing after 100,000 configurations.
    pub fn paths(&self) -> Result<Paths, TooLarge> {
        self.paths_within(DEFAULT_LIMIT)
    }

    /// Like [`paths`](Self::paths), with another limit.
    ///
    /// # Errors
    ///
    /// If some paths are still missing after `limit` configurations.
    pub fn paths_within(&self, limit: usize) -> Result<Paths, TooLarge> {
        // Paths follow the runs in which no code returns an error, unless a transition needs one.
        let options = Options {
            limit,
            tries_errors: self.data.has_error_transitions(),
            tries_reset: false,
            words_bind: true,
            relates_patterns: true,
            folds_queue: false,
            order: None,
        };
        let search = Search::new(self.data, options);
        let told = |run: Vec<Stage>| {
            (!run.is_empty()).then(|| run.iter().map(|stage| self.step(stage)).collect())
        };
        let states = self.data.below(MACHINE);
        let paths = Paths {
            to_states: states
                .map(|s| (self.data.states[s.index()].name, told(search.entering(s))))
                .collect(),
            to_transitions: self
                .transitions
                .iter()
                .map(|t| (t, told(search.taking(TransitionId::at(t.index), t.branch))))
                .collect(),
        };
        let has_all = paths.to_states.iter().all(|(_, p)| p.is_some())
            && paths.to_transitions.iter().all(|(_, p)| p.is_some());
        if search.is_complete() || has_all { Ok(paths) } else { Err(TooLarge { limit }) }
    }

    fn step(&self, stage: &Stage) -> PathStep {
        let call = match stage.stimulus {
            Stimulus::Start | Stimulus::Reset => Call::New,
            Stimulus::Event(event) => Call::Event(self.events()[event.index()]),
            Stimulus::Timer(timer) => {
                let first = self.transitions.partition_point(|t| t.index < timer.index());
                Call::Timer(&self.transitions[first])
            }
            Stimulus::Update | Stimulus::UpdateBlocks => Call::Update,
            Stimulus::Children => Call::Children,
            Stimulus::Recheck | Stimulus::Settling => Call::Settle,
        };
        let assumes = stage.assumptions.iter().map(|assumption| {
            let mut phrase = String::new();
            assumption.write(self.data, &mut phrase).expect("a string takes any text");
            phrase
        });
        let active = stage.active.iter().map(|state| self.data.states[state.index()].name);
        PathStep { call, assumes: assumes.collect(), active: active.collect() }
    }
}
