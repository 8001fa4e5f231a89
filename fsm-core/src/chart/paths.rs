//! The shortest sequences of calls that reach each state and take each transition.

use super::{Chart, Kind, State, Transition, Trigger};
use alloc::{boxed::Box, format, string::String, vec::Vec};
use core::fmt;
use fsm_explore::graph::{self, Graph, Logic, Raise, Times};
use fsm_explore::{Assumption, Exploration, MACHINE, Reset, Stage, Stimulus, Tree};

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
    /// Create it.
    New,
    /// `handle` the event of this name or, with `events: Type;`, one that matches this pattern.
    Event(&'static str),
    /// `advance` until this transition's timer fires.
    Timer(&'static Transition),
    /// `update` with no timer due.
    Update,
    /// `advance` by no time, so that `always` sees a changed context.
    Settle,
}

/// The chart has more configurations than the search may visit.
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
    /// Enough of the paths to cover all that can be reached: none is the start of another.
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
    /// If some are still missing after 100,000 configurations.
    pub fn paths(&self) -> Result<Paths, TooLarge> {
        self.paths_within(DEFAULT_LIMIT)
    }

    /// Like [`paths`](Self::paths), with another limit.
    ///
    /// # Errors
    ///
    /// If some are still missing after `limit` configurations.
    pub fn paths_within(&self, limit: usize) -> Result<Paths, TooLarge> {
        let tree = self.tree();
        let groups: Vec<&'static [Transition]> =
            self.transitions.chunk_by(|_, next| next.is_later_arm).collect();
        let graph = Graph {
            tree: &tree,
            states: [&self.machine]
                .into_iter()
                .chain(self.states)
                .map(|state| self.graph_state(state))
                .collect(),
            transitions: groups.iter().map(|arms| self.graph_transition(arms)).collect(),
            events: self.events.len(),
            events_overlap: self.of_patterns,
            queue: self.room.0,
            deferred: self.room.1,
        };
        let search = Exploration::new(&graph, limit, None, Reset::Never);
        let told = |run: Option<Vec<Stage>>| {
            Some(run?.iter().map(|stage| self.step(stage, &groups)).collect())
        };
        let arms = groups
            .iter()
            .enumerate()
            .flat_map(|(index, arms)| arms.iter().enumerate().map(move |arm| (index, arm)));
        let paths = Paths {
            to_states: tree
                .below(MACHINE)
                .map(|s| (self.states[s - 1].name, told(search.entering(s))))
                .collect(),
            to_transitions: arms
                .map(|(index, (branch, arm))| (arm, told(search.taking(index, branch))))
                .collect(),
        };
        let has_all = paths.to_states.iter().all(|(_, p)| p.is_some())
            && paths.to_transitions.iter().all(|(_, p)| p.is_some());
        if search.is_complete() || has_all { Ok(paths) } else { Err(TooLarge { limit }) }
    }

    fn node(&self, name: &str) -> usize {
        self.position(name).map_or(MACHINE, |position| position + 1)
    }

    fn tree(&self) -> Tree {
        let mut tree = Tree::default();
        tree.add(fsm_explore::Kind::Plain, None);
        for state in self.states {
            let kind = match state.kind {
                Kind::Plain => fsm_explore::Kind::Plain,
                Kind::Parallel => fsm_explore::Kind::Parallel,
                Kind::Final => fsm_explore::Kind::Final,
                Kind::History => fsm_explore::Kind::History,
                Kind::DeepHistory => fsm_explore::Kind::DeepHistory,
            };
            tree.add(kind, Some(self.node(state.parent)));
        }
        tree
    }

    fn graph_state(&self, state: &State) -> graph::State {
        let mut blocks = state.raises.split(';');
        let mut next_block = || self.raises(blocks.next().unwrap_or_default());
        graph::State {
            initial: state.initial().map(|name| self.node(name)).collect(),
            defers: state
                .defers
                .split_whitespace()
                .filter_map(|word| self.event_number(word))
                .collect(),
            enter: next_block(),
            exit: next_block(),
            update: next_block(),
        }
    }

    /// Paths follow the runs in which no code returns an error.
    fn graph_transition(&self, arms: &[Transition]) -> graph::Transition {
        let first = &arms[0];
        let events = first
            .events
            .split_whitespace()
            .filter_map(|word| Some((self.event_number(word)?, !word.ends_with('?'))));
        let branches = arms.iter().map(|arm| graph::Branch {
            targets: arm.targets().map(|name| self.node(name)).collect(),
            raises: self.raises(arm.raises),
        });
        graph::Transition {
            source: self.node(first.source),
            trigger: match first.trigger {
                Trigger::Event(_) => graph::Trigger::Event(events.collect()),
                Trigger::After(_) => graph::Trigger::After,
                Trigger::Always => graph::Trigger::Always,
                Trigger::Update => graph::Trigger::Update,
                Trigger::Done => graph::Trigger::Done,
            },
            guard: first.guard.map(|_| self.logic(first.logic)),
            guard_may_fail: false,
            attempt: first.attempt.map(|words| self.raises(words)),
            has_match: first.arm.is_some(),
            choice_may_fail: false,
            branches: branches.collect(),
        }
    }

    fn raises(&self, words: &str) -> Vec<Raise> {
        let raise = |word: &str| {
            let times = match word.chars().last() {
                Some('?') => Times::AtMostOnce,
                Some('*') => Times::Any,
                _ => Times::Once,
            };
            Raise { event: self.event_number(word), times }
        };
        words.split_whitespace().map(raise).collect()
    }

    fn logic(&self, postfix: &str) -> Logic {
        let mut stack = Vec::new();
        for word in postfix.split_whitespace() {
            let mut pop = || stack.pop().unwrap_or(Logic::Unknown);
            let value = match word {
                "?" => Logic::Unknown,
                "!" => Logic::Not(Box::new(pop())),
                "&" => Logic::All(Vec::from([pop(), pop()])),
                "|" => Logic::Any(Vec::from([pop(), pop()])),
                state => Logic::In(self.node(state)),
            };
            stack.push(value);
        }
        stack.pop().unwrap_or(Logic::Unknown)
    }

    fn step(&self, stage: &Stage, groups: &[&'static [Transition]]) -> PathStep {
        let call = match stage.stimulus {
            Stimulus::Start | Stimulus::Reset => Call::New,
            Stimulus::Event(event) => Call::Event(self.events[event]),
            Stimulus::Timer(timer) => Call::Timer(&groups[timer][0]),
            Stimulus::Update | Stimulus::UpdateBlocks => Call::Update,
            Stimulus::Recheck => Call::Settle,
        };
        let assumes = stage.assumptions_told(&|subject| match subject {
            Assumption::Guard(index, _) => groups[index][0].guard.unwrap_or_default().into(),
            Assumption::Arm(index, arm) => groups[index][arm].arm.unwrap_or_default().into(),
            Assumption::Matches(index, _)
            | Assumption::Fails(index)
            | Assumption::DueFirst(index) => match groups[index][0].trigger {
                Trigger::Event(pattern) => format!("on {pattern}"),
                other => format!("{other:?}"),
            },
            Assumption::Raised(event, _) => self.events[event].into(),
            Assumption::Deferred(state) => {
                state.checked_sub(1).map_or(&self.machine, |s| &self.states[s]).name.into()
            }
        });
        PathStep {
            call,
            assumes,
            active: stage.active.iter().map(|&state| self.states[state - 1].name).collect(),
        }
    }
}
