//! A graph of named states and transitions that can grow while it runs.

use crate::{Handle, Outcome, Status, Step, Update};
use alloc::{
    boxed::Box, collections::BTreeMap, collections::BTreeSet, format, string::String, vec::Vec,
};
use core::{fmt, time::Duration};

type StateAction<T> = Box<dyn FnMut(Duration, &mut T)>;
type Action<T> = Box<dyn FnMut(&mut T)>;
type Guard<T> = Box<dyn FnMut(&T) -> bool>;
type Trace = Box<dyn FnMut(Step<&str>)>;

/// States and transitions over an entity of type `T`. It starts in the first state added.
pub struct Graph<T: ?Sized> {
    states: Vec<Node<T>>,
    by_name: BTreeMap<String, usize>,
    transition_names: BTreeSet<String>,
    current: usize,
    trace: Option<Trace>,
}

struct Node<T: ?Sized> {
    name: String,
    action: StateAction<T>,
    edges: Vec<Edge<T>>,
}

struct Edge<T: ?Sized> {
    /// `on` and its name, as a trace shows it.
    trigger: String,
    target: usize,
    guard: Option<Guard<T>>,
    action: Option<Action<T>>,
}

/// A transition for [`Graph::add_transition`].
#[must_use = "add it to a graph"]
pub struct Transition<T: ?Sized> {
    name: String,
    from: String,
    to: String,
    guard: Option<Guard<T>>,
    action: Option<Action<T>>,
}

/// Why a state or a transition couldn't be added. The graph is unchanged.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum GraphError {
    /// A state has this name already.
    DuplicateState(String),
    /// A transition has this name already.
    DuplicateTransition(String),
    /// No state has this name.
    UnknownState(String),
}

impl fmt::Display for GraphError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::DuplicateState(name) => write!(f, "there is a state `{name}` already"),
            Self::DuplicateTransition(name) => write!(f, "there is a transition `{name}` already"),
            Self::UnknownState(name) => {
                write!(f, "no state `{name}`; add it before its transitions")
            }
        }
    }
}

impl core::error::Error for GraphError {}

impl<T: ?Sized> Transition<T> {
    /// A transition that is always taken and does nothing.
    pub fn new(name: impl Into<String>, from: impl Into<String>, to: impl Into<String>) -> Self {
        Self { name: name.into(), from: from.into(), to: to.into(), guard: None, action: None }
    }

    /// Takes the transition only when this holds.
    pub fn guard(self, guard: impl FnMut(&T) -> bool + 'static) -> Self {
        Self { guard: Some(Box::new(guard)), ..self }
    }

    /// Runs this when the transition is taken.
    pub fn action(self, action: impl FnMut(&mut T) + 'static) -> Self {
        Self { action: Some(Box::new(action)), ..self }
    }
}

impl<T: ?Sized> Default for Graph<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T: ?Sized> Graph<T> {
    /// A graph with no states, whose updates do nothing.
    pub fn new() -> Self {
        Self {
            states: Vec::new(),
            by_name: BTreeMap::new(),
            transition_names: BTreeSet::new(),
            current: 0,
            trace: None,
        }
    }

    /// Adds a state, whose action runs in each update that ends in it.
    ///
    /// # Errors
    ///
    /// If the name is taken.
    pub fn add_state(
        &mut self,
        name: impl Into<String>,
        action: impl FnMut(Duration, &mut T) + 'static,
    ) -> Result<(), GraphError> {
        let name = name.into();
        if self.by_name.contains_key(&name) {
            return Err(GraphError::DuplicateState(name));
        }
        self.by_name.insert(name.clone(), self.states.len());
        self.states.push(Node { name, action: Box::new(action), edges: Vec::new() });
        Ok(())
    }

    /// Adds a transition, which is tried after its state's earlier ones.
    ///
    /// # Errors
    ///
    /// If its name is taken, or one of its states is unknown.
    pub fn add_transition(&mut self, transition: Transition<T>) -> Result<(), GraphError> {
        let Transition { name, from, to, guard, action } = transition;
        let find = |state: String| {
            self.by_name.get(&state).copied().ok_or(GraphError::UnknownState(state))
        };
        let (source, target) = (find(from)?, find(to)?);
        if !self.transition_names.insert(name.clone()) {
            return Err(GraphError::DuplicateTransition(name));
        }
        self.states[source].edges.push(Edge {
            trigger: format!("on {name}"),
            target,
            guard,
            action,
        });
        Ok(())
    }

    /// Reports each guard that says no, each transition and each state's action, before it runs.
    pub fn trace(&mut self, trace: impl FnMut(Step<&str>) + 'static) {
        self.trace = Some(Box::new(trace));
    }

    /// The current state's name, or `None` if there are no states.
    pub fn current(&self) -> Option<&str> {
        self.states.get(self.current).map(|state| state.name.as_str())
    }

    /// Goes back to the first state, running nothing.
    pub fn reset(&mut self) {
        self.current = 0;
    }

    /// Takes the first transition whose guard holds, if any, then runs the current state's action.
    pub fn update(&mut self, dt: Duration, entity: &mut T) {
        let mut report = |step: Step<&str>| self.trace.iter_mut().for_each(|trace| trace(step));
        let Some(Node { name, edges, .. }) = self.states.get_mut(self.current) else { return };
        let taken = edges.iter_mut().position(|edge| {
            let holds = edge.guard.as_mut().is_none_or(|guard| guard(entity));
            if !holds {
                report(Step::Rejected { source: name, trigger: &edge.trigger, guard: "its guard" });
            }
            holds
        });
        if let Some(taken) = taken {
            let source = &self.states[self.current];
            let Edge { trigger, target, .. } = &source.edges[taken];
            report(Step::Transition {
                source: &source.name,
                target: Some(&self.states[*target].name),
                trigger,
            });
            let edge = &mut self.states[self.current].edges[taken];
            edge.action.iter_mut().for_each(|action| action(entity));
            self.current = edge.target;
        }
        let state = &mut self.states[self.current];
        report(Step::Update { state: &state.name });
        (state.action)(dt, entity);
    }
}

impl<T: ?Sized> Status for Graph<T> {
    fn is_finished(&self) -> bool {
        false
    }
}

impl<T: ?Sized, S> Update<T, S> for Graph<T> {
    fn update(&mut self, dt: Duration, entity: &mut T, _: &mut S) {
        Self::update(self, dt, entity);
    }

    fn reset(&mut self, _: &mut T, _: &mut S) {
        Self::reset(self);
    }
}

impl<E, T: ?Sized, S> Handle<E, T, S> for Graph<T> {
    fn handle(&mut self, event: E, _: &mut T, _: &mut S) -> Outcome<E> {
        Outcome::Unhandled(event)
    }
}

impl<T: ?Sized> fmt::Debug for Graph<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Graph").field(&self.current()).finish()
    }
}

impl<T: ?Sized> fmt::Debug for Transition<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Transition")
            .field("name", &self.name)
            .field("from", &self.from)
            .field("to", &self.to)
            .finish_non_exhaustive()
    }
}
