//! A machine's states and transitions as static data: `Door::CHART`.
//!
//! A binary that doesn't use a chart doesn't contain it. Only the search for test paths allocates.

mod activity;
mod child;
mod diagram;
#[cfg(feature = "paths")]
mod paths;
mod std_traits;
pub(crate) mod views;

pub use activity::Activity;
pub use child::Child;
pub use diagram::Diagram;
#[cfg(feature = "paths")]
pub use paths::{Call, Path, PathStep, Paths, TooLarge};

use crate::runtime::chart::Data;
use crate::{Machine, StateId};
use fsm_chart::{MACHINE, NodeId, TransitionId};

/// A chart as it was written.
pub struct Chart {
    pub(crate) data: &'static Data,
    states: &'static [State],
    transitions: &'static [Transition],
    pub(crate) machines: &'static [&'static Chart],
}

/// A state or a history.
#[derive(Clone, Copy)]
pub struct State {
    data: &'static Data,
    id: NodeId,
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
#[derive(Clone, Copy)]
pub struct Transition {
    data: &'static Data,
    index: usize,
    branch: usize,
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
    /// `on done` with these final states, such as `(Built { path }, Passed)`.
    DoneIn(&'static str),
    /// `on` with a child's `done`, such as `link.done(Failed)`.
    ChildDone(&'static str),
    /// `forward` with this pattern.
    Forward(&'static str),
    /// `every` with this duration.
    Every(&'static str),
    /// `on error` with what follows it, such as `(why)`, or else nothing.
    Error(&'static str),
}

impl Chart {
    /// The machine's name.
    pub const fn name(&self) -> &'static str {
        self.machine().name()
    }

    /// The targets of the machine's `initial`.
    pub fn initial(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.machine().initial()
    }

    /// The source text of the machine's own `invariant`s.
    pub fn invariants(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.machine().invariants()
    }

    /// The states in written order, as in `StateId::ALL`, and then the histories.
    pub const fn states(&self) -> &'static [State] {
        self.states
    }

    /// The state or history of this name.
    pub fn state(&self, name: &str) -> Option<&'static State> {
        self.states.iter().find(|state| state.name() == name)
    }

    /// The states and histories directly in a state, or with `None` directly in the machine.
    pub fn children(&self, parent: Option<&str>) -> impl Iterator<Item = &'static State> {
        self.states.iter().filter(move |state| state.parent() == parent)
    }

    /// The events' names. With `events: Type;`, each distinct pattern.
    pub const fn events(&self) -> &'static [&'static str] {
        self.data.events
    }

    /// The outputs' names. With `outputs: Type;`, that type.
    pub const fn outputs(&self) -> &'static [&'static str] {
        self.data.outputs
    }

    /// What `child` declares, in written order, state by state.
    pub fn child_machines(&self) -> impl ExactSizeIterator<Item = Child> + use<> {
        let data = self.data;
        self.machines.iter().enumerate().map(move |(index, &chart)| Child { data, index, chart })
    }

    /// What `task` and `listen` declare, in written order, state by state.
    pub fn activities(&self) -> impl ExactSizeIterator<Item = Activity> + use<> {
        let data = self.data;
        (0..data.activities.len()).map(move |index| Activity { data, index })
    }

    /// The transitions in written order, state by state.
    pub const fn transitions(&self) -> &'static [Transition] {
        self.transitions
    }

    /// The events that a transition's pattern names.
    pub fn events_of(&self, transition: &Transition) -> impl Iterator<Item = &'static str> {
        transition.events()
    }

    /// The events that a state defers, with or without a guard.
    pub fn deferred_by(&self, state: &State) -> impl Iterator<Item = &'static str> {
        state.defers()
    }

    /// The events that the active states of `machine` have transitions for, unless they are paused. A
    /// guard may still say no.
    ///
    /// # Panics
    ///
    /// If this is not the chart of `machine`.
    #[track_caller]
    pub fn events_for<M: Machine>(&self, machine: &M) -> impl Iterator<Item = &'static str> {
        self.assert_describes::<M>();
        let is_live = move |t: &Transition| {
            !machine.is_finished()
                && machine.is_active(t.declared().source)
                && !self.data.is_paused(t.declared().source, &|state| machine.is_active(state))
        };
        self.data.events.iter().copied().filter(move |&event| {
            self.transitions.iter().any(|t| t.events().any(|named| named == event) && is_live(t))
        })
    }

    /// The chart as a Mermaid state diagram.
    pub const fn mermaid(&self) -> Diagram<'_> {
        Diagram::new(self, |diagram, f| diagram.write_mermaid(f))
    }

    /// The chart in the `dot` language of Graphviz.
    pub const fn graphviz(&self) -> Diagram<'_> {
        Diagram::new(self, |diagram, f| diagram.write_graphviz(f))
    }

    /// Whether the two are the same chart. A constant may have several addresses, so this also
    /// compares their contents.
    pub(crate) fn is(&self, other: &Chart) -> bool {
        core::ptr::eq(self.data, other.data)
            || (self.machine(), self.states, self.events(), self.transitions)
                == (other.machine(), other.states, other.events(), other.transitions)
    }

    #[track_caller]
    fn assert_describes<M: Machine>(&self) {
        assert!(
            self.is(M::CHART),
            "this is the chart of `{}`, but the machine is a `{}`; use that machine's own `CHART`",
            self.name(),
            core::any::type_name::<M>()
        );
    }

    /// The machine as the outermost state.
    const fn machine(&self) -> State {
        State { data: self.data, id: MACHINE }
    }
}

/// Lets a diagram ask any machine which states are active.
trait Highlights {
    fn is_active(&self, node: NodeId) -> bool;
}

impl<M: Machine> Highlights for M {
    fn is_active(&self, node: NodeId) -> bool {
        node == MACHINE || M::StateId::ALL.get(node.index() - 1).is_some_and(|&id| self.is_in(id))
    }
}

/// The name of a state, or `None` for the machine.
const fn name_of(data: &'static Data, node: NodeId) -> Option<&'static str> {
    if node.0 == MACHINE.0 { None } else { Some(data.states[node.index()].name) }
}

impl State {
    const fn declared(&self) -> &'static fsm_chart::State<'static> {
        &self.data.states[self.id.index()]
    }

    /// The state's name as written.
    pub const fn name(&self) -> &'static str {
        self.declared().name
    }

    /// What sort of state it is.
    pub const fn kind(&self) -> Kind {
        match self.declared().node.kind {
            fsm_chart::Kind::Plain => Kind::Plain,
            fsm_chart::Kind::Parallel => Kind::Parallel,
            fsm_chart::Kind::Final => Kind::Final,
            fsm_chart::Kind::History => Kind::History,
            fsm_chart::Kind::DeepHistory => Kind::DeepHistory,
        }
    }

    /// The state around this one, or `None` if this one is directly in the machine.
    pub const fn parent(&self) -> Option<&'static str> {
        name_of(self.data, self.declared().node.parent)
    }

    /// The targets of its `initial`, or of a history's default.
    pub fn initial(&self) -> impl Iterator<Item = &'static str> + use<> {
        names(self.data, self.declared().initial.all())
    }

    /// Whether it is a `history` or a `deep history`.
    pub const fn is_history(&self) -> bool {
        self.declared().node.kind.is_history()
    }

    /// The source text of the state's own `invariant`s.
    pub fn invariants(&self) -> impl Iterator<Item = &'static str> + use<> {
        let id = self.id;
        self.data
            .invariants
            .iter()
            .filter(move |invariant| invariant.state == id)
            .map(|invariant| invariant.text)
    }

    /// The source text of the condition after the state's own `pause while`.
    pub fn pause(&self) -> Option<&'static str> {
        self.data.pauses.iter().find(|pause| pause.state == self.id).map(|pause| pause.text)
    }

    fn defers(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.deferrals().map(|(event, _)| event)
    }

    /// Each event that the state defers, with its guard.
    fn deferrals(&self) -> impl Iterator<Item = (&'static str, Option<&'static str>)> + use<> {
        self.data.deferrals(self.id)
    }
}

fn names(data: &'static Data, nodes: &'static [NodeId]) -> impl Iterator<Item = &'static str> {
    nodes.iter().map(move |node| data.states[node.index()].name)
}

impl Transition {
    pub(crate) const fn declared(&self) -> &'static fsm_chart::Transition<'static> {
        &self.data.transitions[self.index]
    }

    const fn declared_branch(&self) -> &'static fsm_chart::Branch<'static> {
        &self.declared().branches.all()[self.branch]
    }

    /// The state that the transition is written in, or `None` for the machine.
    pub const fn source(&self) -> Option<&'static str> {
        name_of(self.data, self.declared().source)
    }

    /// What the transition waits for.
    pub const fn trigger(&self) -> Trigger {
        let text = self.data.text_of(self.declared());
        match self.declared().trigger {
            fsm_chart::Trigger::Event if self.declared().forwards() => Trigger::Forward(text),
            fsm_chart::Trigger::Event => Trigger::Event(text),
            fsm_chart::Trigger::After if self.declared().repeats => Trigger::Every(text),
            fsm_chart::Trigger::After => Trigger::After(text),
            fsm_chart::Trigger::Always => Trigger::Always,
            fsm_chart::Trigger::Update => Trigger::Update,
            fsm_chart::Trigger::Done if text.is_empty() => Trigger::Done,
            fsm_chart::Trigger::Done => Trigger::DoneIn(text),
            fsm_chart::Trigger::ChildDone => Trigger::ChildDone(text),
            fsm_chart::Trigger::Error => Trigger::Error(text),
        }
    }

    /// The child that the transition forwards to, or whose `done` it waits for.
    pub const fn child(&self) -> Option<&'static str> {
        match self.declared().child {
            Some(child) => Some(self.data.children[child.index()].name),
            None => None,
        }
    }

    /// The name of the transition's timer, if it has one.
    pub const fn timer(&self) -> Option<&'static str> {
        match self.data.named_timer(TransitionId::at(self.index)) {
            Some(timer) => Some(timer.name),
            None => None,
        }
    }

    /// The source text of the transition's guard.
    pub const fn guard(&self) -> Option<&'static str> {
        self.declared().guard
    }

    /// For an arm of a `match`, text such as `dial() is Ok(socket)`.
    pub const fn arm(&self) -> Option<&'static str> {
        self.declared_branch().arm
    }

    /// The states and histories that the transition leads to. There are none for `stay`.
    pub fn targets(&self) -> impl Iterator<Item = &'static str> + use<> {
        names(self.data, self.declared_branch().targets.all())
    }

    fn events(&self) -> impl Iterator<Item = &'static str> + use<> {
        let data = self.data;
        self.declared().events.all().iter().map(move |named| data.events[named.event.index()])
    }
}
