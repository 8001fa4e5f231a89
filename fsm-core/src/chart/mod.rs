//! A machine's states and transitions as static data: `Door::CHART`.
//!
//! A binary that doesn't use a chart doesn't contain it. Nothing here allocates but the paths for
//! tests.

mod build;
mod diagram;
mod graphviz;
mod mermaid;
#[cfg(feature = "paths")]
mod paths;

pub use diagram::Diagram;
#[cfg(feature = "paths")]
pub use paths::{Call, Path, PathStep, Paths, TooLarge};

use crate::{Machine, StateId};

/// A chart as it was written.
#[derive(Debug)]
pub struct Chart {
    machine: State,
    states: &'static [State],
    events: &'static [&'static str],
    transitions: &'static [Transition],
    /// Whether the events are the patterns of a machine with `events: Type;`.
    of_patterns: bool,
    /// The `queue` and `deferred` options.
    #[cfg_attr(not(feature = "paths"), allow(dead_code))]
    room: (usize, usize),
}

/// A state or a history.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct State {
    name: &'static str,
    kind: Kind,
    parent: &'static str,
    initial: &'static str,
    defers: &'static str,
    raises: &'static str,
}

/// What sort of state something is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Kind {
    /// `state`
    Plain,
    /// `parallel state`
    Parallel,
    /// `final state`
    Final,
    /// `history`
    History,
    /// `deep history`
    DeepHistory,
}

/// A transition, or one arm of a transition with `match`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Transition {
    source: &'static str,
    trigger: Trigger,
    targets: &'static str,
    events: &'static str,
    guard: Option<&'static str>,
    logic: &'static str,
    arm: Option<&'static str>,
    is_later_arm: bool,
    attempt: Option<&'static str>,
    raises: &'static str,
}

/// What sets a transition off.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Trigger {
    /// `on` with this pattern.
    Event(&'static str),
    /// `after` with this duration.
    After(&'static str),
    /// `always`
    Always,
    /// `on update`
    Update,
    /// `on done`
    Done,
}

impl Chart {
    /// The machine's name.
    pub const fn name(&self) -> &'static str {
        self.machine.name
    }

    /// The targets of the machine's `initial`.
    pub fn initial(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.machine.initial()
    }

    /// The states in written order, as in `StateId::ALL`, and then the histories.
    pub const fn states(&self) -> &'static [State] {
        self.states
    }

    /// The state or history of this name.
    pub fn state(&self, name: &str) -> Option<&'static State> {
        self.states.iter().find(|state| state.name == name)
    }

    /// The states and histories directly in a state, or with `None` directly in the machine.
    pub fn children(&self, parent: Option<&str>) -> impl Iterator<Item = &'static State> {
        self.states.iter().filter(move |state| state.parent() == parent)
    }

    /// The events' names. With `events: Type;`, each distinct pattern.
    pub const fn events(&self) -> &'static [&'static str] {
        self.events
    }

    /// The transitions in written order, state by state.
    pub const fn transitions(&self) -> &'static [Transition] {
        self.transitions
    }

    /// The events that a transition's pattern names.
    pub fn events_of(&self, transition: &Transition) -> impl Iterator<Item = &'static str> {
        self.events_in(transition.events)
    }

    /// The events that a state defers.
    pub fn deferred_by(&self, state: &State) -> impl Iterator<Item = &'static str> {
        self.events_in(state.defers)
    }

    /// The events that the active states of `machine` have transitions for. A guard may still say
    /// no.
    ///
    /// # Panics
    ///
    /// If this is not the chart of `machine`.
    #[track_caller]
    pub fn events_for<M: Machine>(&self, machine: &M) -> impl Iterator<Item = &'static str> {
        self.assert_describes::<M>();
        let is_active = |name: &str| name.parse().is_ok_and(|id| machine.is_in(id));
        let is_live =
            move |t: &&Transition| !machine.is_finished() && t.source().is_none_or(is_active);
        self.events.iter().copied().filter(move |&event| {
            let names_it = |t: &&Transition| self.events_of(t).any(|named| named == event);
            self.transitions.iter().filter(names_it).any(|t| is_live(&t))
        })
    }

    /// The chart as a Mermaid state diagram.
    pub const fn mermaid(&self) -> Diagram<'_> {
        Diagram::new(self, mermaid::write)
    }

    /// The chart in the `dot` language of Graphviz.
    pub const fn graphviz(&self) -> Diagram<'_> {
        Diagram::new(self, graphviz::write)
    }

    /// A constant may have several addresses, so charts are compared by what they say.
    #[track_caller]
    fn assert_describes<M: Machine>(&self) {
        let other = M::CHART;
        let is_same = core::ptr::eq(self, other)
            || (self.machine, self.states, self.events, self.transitions)
                == (other.machine, other.states, other.events, other.transitions);
        assert!(
            is_same,
            "this is the chart of `{}`, but the machine is a `{}`; use that machine's own `CHART`",
            self.name(),
            core::any::type_name::<M>()
        );
    }

    fn events_in(&self, words: &'static str) -> impl Iterator<Item = &'static str> {
        words.split_whitespace().filter_map(|word| Some(self.events[self.event_number(word)?]))
    }

    /// Reads a variant's name or a pattern's number, with any mark after it.
    fn event_number(&self, word: &str) -> Option<usize> {
        let word = word.trim_end_matches(['?', '*']);
        if self.of_patterns {
            word.parse().ok()
        } else {
            self.events.iter().position(|&event| event == word)
        }
    }

    pub(crate) fn position(&self, name: &str) -> Option<usize> {
        self.states.iter().position(|state| state.name == name)
    }

    /// Whether `inner` is `outer` or lies inside it.
    pub(crate) fn holds(&self, outer: &str, inner: &str) -> bool {
        let mut around =
            core::iter::successors(self.state(inner), |state| self.state(state.parent));
        around.any(|state| state.name == outer)
    }
}

/// Lets a diagram ask any machine which states are active.
trait Highlights {
    fn is_active(&self, position: usize) -> bool;
}

impl<M: Machine> Highlights for M {
    fn is_active(&self, position: usize) -> bool {
        M::StateId::ALL.get(position).is_some_and(|&id| self.is_in(id))
    }
}

impl State {
    /// Its name as written.
    pub const fn name(&self) -> &'static str {
        self.name
    }

    /// What sort of state it is.
    pub const fn kind(&self) -> Kind {
        self.kind
    }

    /// The state around it, or `None` if it is directly in the machine.
    pub const fn parent(&self) -> Option<&'static str> {
        if self.parent.is_empty() { None } else { Some(self.parent) }
    }

    /// The targets of its `initial`, or of a history's default.
    pub fn initial(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.initial.split_whitespace()
    }

    /// Whether it is a `history` or a `deep history`.
    pub const fn is_history(&self) -> bool {
        matches!(self.kind, Kind::History | Kind::DeepHistory)
    }
}

impl Transition {
    /// The state that it is written in, or `None` for the machine.
    pub const fn source(&self) -> Option<&'static str> {
        if self.source.is_empty() { None } else { Some(self.source) }
    }

    /// What sets it off.
    pub const fn trigger(&self) -> Trigger {
        self.trigger
    }

    /// Its guard's source text.
    pub const fn guard(&self) -> Option<&'static str> {
        self.guard
    }

    /// For an arm of a `match`, text such as `dial() is Ok(socket)`.
    pub const fn arm(&self) -> Option<&'static str> {
        self.arm
    }

    /// The states and histories that it leads to; none for `stay`.
    pub fn targets(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.targets.split_whitespace()
    }
}
