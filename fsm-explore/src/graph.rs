//! A chart with users' code boiled down to what it may do.

use crate::{MACHINE, Tree};
use alloc::{boxed::Box, vec::Vec};

pub struct Graph<'t> {
    pub tree: &'t Tree,
    /// By node of the tree.
    pub states: Vec<State>,
    /// In written order, state by state.
    pub transitions: Vec<Transition>,
    pub events: usize,
    /// Whether an event stands for a pattern, and so may match the other patterns too.
    pub events_overlap: bool,
    pub queue: usize,
    pub deferred: usize,
}

#[derive(Default)]
pub struct State {
    /// Of a history: its default.
    pub initial: Vec<usize>,
    pub defers: Vec<usize>,
    pub enter: Vec<Raise>,
    pub exit: Vec<Raise>,
    pub update: Vec<Raise>,
}

pub struct Transition {
    pub source: usize,
    pub trigger: Trigger,
    pub guard: Option<Logic>,
    pub guard_may_fail: bool,
    /// What its `try` block raises, if it has one.
    pub attempt: Option<Vec<Raise>>,
    pub has_match: bool,
    /// Whether its `try` or `match` may return an error.
    pub choice_may_fail: bool,
    pub branches: Vec<Branch>,
}

#[derive(PartialEq, Eq)]
pub enum Trigger {
    /// The events that it names, each with whether it accepts every payload.
    Event(Vec<(usize, bool)>),
    After,
    Always,
    Update,
    Done,
}

pub struct Branch {
    /// Empty for `stay`.
    pub targets: Vec<usize>,
    pub raises: Vec<Raise>,
}

#[derive(Clone, Copy)]
pub struct Raise {
    /// `None` if it may be any.
    pub event: Option<usize>,
    pub times: Times,
}

/// How often something in a block runs when the block does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Times {
    Once,
    AtMostOnce,
    Any,
}

pub enum Logic {
    In(usize),
    Not(Box<Logic>),
    All(Vec<Logic>),
    Any(Vec<Logic>),
    Unknown,
}

impl Logic {
    /// `None` if the unknown parts decide.
    pub fn value(&self, is_active: &dyn Fn(usize) -> bool) -> Option<bool> {
        let (parts, decisive) = match self {
            Logic::In(state) => return Some(is_active(*state)),
            Logic::Not(inner) => return inner.value(is_active).map(|value| !value),
            Logic::Unknown => return None,
            Logic::All(parts) => (parts, false),
            Logic::Any(parts) => (parts, true),
        };
        let mut result = Some(!decisive);
        for part in parts {
            match part.value(is_active) {
                Some(value) if value == decisive => return Some(decisive),
                Some(_) => {}
                None => result = None,
            }
        }
        result
    }
}

impl Graph<'_> {
    pub fn always_may_fail(&self) -> bool {
        let may_fail = |t: &Transition| t.guard_may_fail || t.choice_may_fail;
        self.transitions.iter().any(|t| t.trigger == Trigger::Always && may_fail(t))
    }

    /// Whether `reset` can lead anywhere that `new` can't. It runs `exit`s but not the machine's
    /// `enter`, keeps the machine's timers as they are, and leaves a machine after an error.
    pub fn reset_differs(&self) -> bool {
        !self.states[MACHINE].enter.is_empty()
            || self.states[MACHINE + 1..].iter().any(|state| !state.exit.is_empty())
            || self.transitions.iter().any(|t| t.source == MACHINE && t.trigger == Trigger::After)
            || self.always_may_fail()
    }
}

impl Transition {
    pub fn decides_late(&self) -> bool {
        self.attempt.is_some() || self.has_match
    }
}
