//! A chart as plain data. The generator makes it, and the printer and the interpreter read it.
//!
//! Every list is in written order, and an id is an index into one of them.

use crate::shared::script::Abilities;
use crate::shared::world::{Label, Variant};
use std::time::Duration;

pub type StateId = usize;
pub type FieldId = usize;
pub type TransitionId = usize;
pub type ChildId = usize;
pub type ActivityId = usize;
/// The number in a timer's name, which timers that are never active together may share.
pub type TimerName = usize;

/// The machine is the outermost state.
pub const MACHINE: StateId = 0;

#[derive(Default)]
pub struct Chart {
    pub name: String,
    pub headers: Headers,
    pub states: Vec<State>,
    pub fields: Vec<Field>,
    pub transitions: Vec<Transition>,
    pub children: Vec<Child>,
    pub activities: Vec<Activity>,
}

/// The machine's headers and options.
#[derive(Clone, Copy, Default)]
pub struct Headers {
    /// How many events there are, and which optional methods.
    pub abilities: Abilities,
    /// Whether it has `events: Signal;` in place of `events { … }`.
    pub takes_signals: bool,
    pub context: Option<Context>,
    pub outputs: Option<Outputs>,
    pub has_error: bool,
    pub has_trace: bool,
    /// `#[fsm(tracing)]`, which must change nothing that a caller sees.
    pub has_tracing: bool,
    /// Whether its states' fields and its named timers are `pub`.
    pub has_readers: bool,
    pub is_async: bool,
    pub queue: Option<usize>,
    pub deferred: Option<usize>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Context {
    Shared,
    Mutable,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Outputs {
    /// `outputs { Out(u8) }`
    Declared,
    /// `outputs: u8;`
    Numbers,
}

#[derive(Default)]
pub struct State {
    pub parent: Option<StateId>,
    pub kind: Kind,
    pub initial: Target,
    pub history: Option<History>,
    pub enter: Block,
    pub exit: Block,
    pub update: Block,
    pub defer: Option<Defer>,
    pub defer_if: Option<(Defer, Guard)>,
    pub pause: Option<Condition>,
}

pub enum Condition {
    In(StateId),
    Not(Box<Condition>),
    Both(Box<Condition>, Box<Condition>),
    Either(Box<Condition>, Box<Condition>),
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Kind {
    #[default]
    Plain,
    Parallel,
    Final,
}

pub struct History {
    pub is_deep: bool,
    pub default: Target,
}

/// The variants that a `defer` names.
pub type Defer = Vec<Variant>;

pub struct Field {
    pub state: StateId,
    pub default: Option<Value>,
}

pub struct Transition {
    pub source: StateId,
    pub trigger: Trigger,
    pub guard: Guard,
    /// A `try` block, and the value of the `let` that ends it.
    pub attempt: Option<(Block, Value)>,
    /// What `match` looks at. Without one there is a single arm.
    pub choice: Option<Value>,
    pub arms: Vec<Arm>,
}

pub enum Trigger {
    Event(Pattern),
    Forward(Pattern, ChildId),
    Timer(Timer),
    Always,
    Update,
    /// It may name a final state, and so borrow that state's fields.
    Done(Option<StateId>),
    /// It may name one of the child's final states, and so bind that state's first field.
    ChildDone(ChildId, Option<StateId>),
    Error(Faults),
}

/// The pattern of an `on error`.
#[derive(Clone, Copy)]
pub enum Faults {
    All,
    Bound,
    UpTo(Label),
}

pub struct Pattern {
    /// If it is empty, the pattern is `_`.
    pub variants: Vec<Variant>,
    pub payload: Payload,
}

#[derive(Clone, Copy)]
pub enum Payload {
    Any,
    Is(u8),
    Bound(Local),
}

pub struct Timer {
    pub repeats: bool,
    pub name: Option<TimerName>,
    pub span: Span,
}

pub enum Span {
    Literal(Duration),
    Computed(Value),
    Optional(Value),
}

#[derive(Default)]
pub struct Arm {
    /// The number that it matches, or else `_`.
    pub number: Option<u8>,
    pub guard: Guard,
    pub action: Block,
    pub target: Target,
}

/// If it is empty, the transition stays, or the `initial` or the default isn't written.
pub type Target = Vec<Goal>;

pub enum Goal {
    State(StateId, Vec<(FieldId, Value)>),
    HistoryOf(StateId),
}

pub struct Child {
    pub state: StateId,
    /// Two children that are never active together may have the same.
    pub name: String,
    pub chart: Chart,
    pub form: Form,
    /// The machine's field that it gets as its context.
    pub with: Option<FieldId>,
    /// The only arm of its `emits`.
    pub emits: Block,
}

pub enum Form {
    /// With the argument of its `new`, if that takes one.
    Single(Option<Value>),
    Bounded(usize),
    Unbounded,
}

pub struct Activity {
    pub state: StateId,
    pub variant: Variant,
    pub label: Label,
    pub work: Work,
}

pub enum Work {
    Task(Value),
    Listen(Guard),
}

/// Tests joined by `&&`. If it is empty, no guard is written.
pub type Guard = Vec<Test>;

pub enum Test {
    Below(Value, u8),
    IsIn(StateId),
    IsNotIn(StateId),
    /// An `if let` that binds the value unless it is zero.
    Finds(Value),
}

/// If it is empty, no block is written.
pub type Block = Vec<Action>;

pub enum Action {
    Note(Label, Vec<Value>),
    Set(Place, Value),
    Raise(Variant, Value),
    Emit(Value),
    Restart(TimerName),
    Cancel(TimerName),
    /// With no key it goes to a single child, or to all that are held by key.
    Send {
        child: ChildId,
        key: Option<Value>,
        variant: Variant,
        payload: Value,
        is_noted: bool,
    },
    Start {
        child: ChildId,
        key: Value,
        argument: Option<Value>,
    },
    Stop {
        child: ChildId,
        key: Value,
    },
    /// Logs the states of these children and their time left, or those of their snapshots.
    Look {
        child: ChildId,
        is_saved: bool,
    },
    Return,
    /// Runs the action if the value is zero.
    IfZero(Value, Box<Action>),
}

/// An expression that gives a number below 4. The labelled ones call the world's functions.
#[derive(Clone, Copy)]
pub enum Value {
    Literal(u8),
    Read(Place),
    /// A field of a state that is left, given by value to a field of the target.
    Moved(FieldId),
    Local(Local),
    /// Made from what `left!` gives.
    Left(TimerName),
    Roll(Label),
    Ask(Label),
    Risk(Label),
    Await(Label),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    Field(FieldId),
    Context,
}

/// A variable, by what binds it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Local {
    Payload,
    PayloadByRef,
    Key,
    Guard,
    Try,
    ChildField,
    Fault,
}

impl Goal {
    /// The state that it names, or the one whose history it names.
    pub fn state(&self) -> StateId {
        let (Goal::State(state, _) | Goal::HistoryOf(state)) = self;
        *state
    }
}

impl Transition {
    pub fn timer(&self) -> Option<&Timer> {
        if let Trigger::Timer(timer) = &self.trigger { Some(timer) } else { None }
    }

    /// Whether only running its `try` or `match` can tell what it leaves.
    pub fn decides_late(&self) -> bool {
        self.attempt.is_some() || self.choice.is_some()
    }
}

impl Chart {
    pub fn state_name(&self, state: StateId) -> String {
        if state == MACHINE { self.name.clone() } else { format!("S{state}") }
    }

    /// The state itself, and then those around it.
    pub fn outward(&self, state: StateId) -> impl Iterator<Item = StateId> {
        std::iter::successors(Some(state), |&inner| self.states[inner].parent)
    }

    pub fn is_or_holds(&self, outer: StateId, inner: StateId) -> bool {
        self.outward(inner).any(|state| state == outer)
    }

    pub fn holds(&self, outer: StateId, inner: StateId) -> bool {
        outer != inner && self.is_or_holds(outer, inner)
    }

    pub fn are_in_different_regions(&self, one: StateId, other: StateId) -> bool {
        let common = self.outward(one).find(|&outer| self.is_or_holds(outer, other));
        common.is_some_and(|it| it != one && it != other && self.is_parallel(it))
    }

    pub fn can_be_active_together(&self, one: StateId, other: StateId) -> bool {
        self.is_or_holds(one, other)
            || self.is_or_holds(other, one)
            || self.are_in_different_regions(one, other)
    }

    pub fn directly_in(&self, state: StateId) -> Vec<StateId> {
        positions(&self.states, |inner| inner.parent == Some(state))
    }

    pub fn is_leaf(&self, state: StateId) -> bool {
        self.directly_in(state).is_empty()
    }

    pub fn is_parallel(&self, state: StateId) -> bool {
        self.states[state].kind == Kind::Parallel
    }

    pub fn has_regions(&self) -> bool {
        self.states.iter().any(|state| state.kind == Kind::Parallel)
    }

    pub fn is_final(&self, state: StateId) -> bool {
        self.states[state].kind == Kind::Final
    }

    pub fn fields_of(&self, state: StateId) -> Vec<FieldId> {
        positions(&self.fields, |field| field.state == state)
    }

    pub fn transitions_of(&self, state: StateId) -> Vec<TransitionId> {
        positions(&self.transitions, |transition| transition.source == state)
    }

    pub fn timers_of(&self, state: StateId) -> Vec<TransitionId> {
        positions(&self.transitions, |transition| {
            transition.source == state && transition.timer().is_some()
        })
    }

    pub fn timers_named(&self, name: TimerName) -> Vec<TransitionId> {
        positions(&self.transitions, |transition| {
            transition.timer().is_some_and(|timer| timer.name == Some(name))
        })
    }

    pub fn timer_names(&self) -> Vec<TimerName> {
        let names = self.transitions.iter().filter_map(|transition| transition.timer()?.name);
        Vec::from_iter(std::collections::BTreeSet::from_iter(names))
    }

    /// The fields and the timers that the machine has readers for.
    pub fn readers(&self) -> (Vec<FieldId>, Vec<TimerName>) {
        match self.headers.has_readers {
            true => (positions(&self.fields, |field| field.state != MACHINE), self.timer_names()),
            false => Default::default(),
        }
    }

    pub fn children_of(&self, state: StateId) -> Vec<ChildId> {
        positions(&self.children, |child| child.state == state)
    }

    pub fn activities_of(&self, state: StateId) -> Vec<ActivityId> {
        positions(&self.activities, |activity| activity.state == state)
    }

    /// The one field of the machine that `new` takes, if there is such a field.
    pub fn parameter(&self) -> Option<FieldId> {
        self.fields_of(MACHINE).into_iter().find(|&field| self.fields[field].default.is_none())
    }

    /// This chart and its children's, at any depth.
    pub fn family(&self) -> Vec<&Chart> {
        let below = self.children.iter().flat_map(|child| child.chart.family());
        [self].into_iter().chain(below).collect()
    }
}

pub fn positions<T>(items: &[T], test: impl Fn(&T) -> bool) -> Vec<usize> {
    (0..items.len()).filter(|&index| test(&items[index])).collect()
}
