//! The kinds of step that a machine has, and the rules for each kind.

use super::{Model, Transition};
use fsm_chart::{ChildId, NodeId, Trigger};

/// What a step is taken on: a trigger, and for a child's `done` also the child. A machine has one
/// step for each occasion that its transitions use.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Occasion {
    Event,
    Always,
    Update,
    Timer,
    Done,
    ChildDone(ChildId),
    Error,
}

/// How the step for one occasion works. `flow` and `emit` follow these rules.
pub struct StepRules {
    /// The step's function is named after this.
    pub name: &'static str,
    pub selection: Selection,
    pub answer: Answer,
    /// Whether the step may be called on a machine that has finished, and so has to check.
    pub checks_finished: bool,
}

/// What tells the transitions on an occasion apart, before their guards are asked.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Selection {
    /// The step is given a value, which their patterns match.
    Pattern,
    /// The step is given nothing, and tries each transition. A transition that would change nothing
    /// is passed over.
    Polled,
    /// The step is given the slot of the timer that has fired.
    Slot,
    /// The step is given the state that is done, and tries only that state's transitions.
    DoneState,
}

/// What a step tells its caller.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Answer {
    Outcome,
    /// Whether a transition was taken.
    Taken,
    Nothing,
}

impl Occasion {
    pub fn rules(self) -> StepRules {
        let (name, selection, answer, checks_finished) = match self {
            Occasion::Event => ("handle", Selection::Pattern, Answer::Outcome, true),
            Occasion::Always => ("always", Selection::Polled, Answer::Taken, false),
            Occasion::Update => ("on_update", Selection::Polled, Answer::Taken, true),
            Occasion::Timer => ("try_timer", Selection::Slot, Answer::Nothing, false),
            Occasion::Done => ("done", Selection::DoneState, Answer::Nothing, false),
            Occasion::ChildDone(_) => ("done", Selection::Pattern, Answer::Taken, false),
            Occasion::Error => ("on_error", Selection::Pattern, Answer::Outcome, true),
        };
        StepRules { name, selection, answer, checks_finished }
    }
}

impl Transition {
    /// Returns `None` only if the transition waits for a child that the chart doesn't declare.
    pub fn occasion(&self) -> Option<Occasion> {
        Some(match self.trigger {
            Trigger::Event => Occasion::Event,
            Trigger::Always => Occasion::Always,
            Trigger::Update => Occasion::Update,
            Trigger::After => Occasion::Timer,
            Trigger::Done => Occasion::Done,
            Trigger::ChildDone => Occasion::ChildDone(self.child?),
            Trigger::Error => Occasion::Error,
        })
    }

    pub fn is_on(&self, occasion: Occasion) -> bool {
        self.occasion() == Some(occasion)
    }

    pub fn is_polled(&self) -> bool {
        self.occasion().is_some_and(|occasion| occasion.rules().selection == Selection::Polled)
    }
}

impl Model {
    /// Whether any state has a transition on this occasion.
    pub fn has_step(&self, occasion: Occasion) -> bool {
        self.transitions.iter().any(|transition| transition.is_on(occasion))
    }

    /// Whether this state itself has a transition on this occasion.
    pub fn reacts(&self, state: NodeId, occasion: Occasion) -> bool {
        self[state].transitions.iter().any(|id| self[id].is_on(occasion))
    }

    /// Whether a guard, a `try` or a `match` may end the step with an error.
    pub fn can_fail_on(&self, occasion: Occasion) -> bool {
        let mut defer_guards = self.deferrals().filter_map(|deferral| deferral.guard.as_ref());
        self.transitions
            .iter()
            .any(|transition| transition.is_on(occasion) && self.step_may_fail(transition))
            || occasion == Occasion::Event
                && defer_guards.any(|guard| self.may_fail(Some(guard.test)))
    }
}
