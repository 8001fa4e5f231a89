//! A chart, with users' code boiled down to its text and to what it may do.

use crate::{ChildId, EventId, NamedTimerId, Node, NodeId, NodeIds, TransitionId, Tree};

/// The compiler borrows one from its model, and `CHART` is a constant one.
#[derive(Clone, Copy)]
pub struct Chart<'a> {
    pub states: &'a [State<'a>],
    pub events: &'a [&'a str],
    pub transitions: &'a [Transition<'a>],
    /// These six in written order, state by state.
    pub guarded_defers: &'a [GuardedDefer<'a>],
    pub children: &'a [Child<'a>],
    pub named_timers: &'a [NamedTimer<'a>],
    pub activities: &'a [Activity<'a>],
    pub invariants: &'a [Invariant<'a>],
    pub pauses: &'a [Pause<'a>],
    /// Not every such pair need be here.
    pub related: &'a [Related],
    /// Sets of patterns that leave nothing unmatched. Not every such set need be here, and only the
    /// compiler's chart has any.
    pub covers: &'a [Cover<'a>],
    /// The variants' names, or with `outputs: Type;` that type.
    pub outputs: &'a [&'a str],
    /// Whether an event stands for a pattern, and so may match the other patterns too.
    pub events_overlap: bool,
    /// Whether the machine tells the model checker what it does.
    pub has_coverage: bool,
    /// Whether it records its steps for the `tracing` crate, and so counts time even with no timer.
    pub has_recorder: bool,
    /// Whether it has an `update` block or an `on update`.
    pub has_updates: bool,
    /// The room for raised events, and for deferred ones.
    pub queue: usize,
    pub deferred: usize,
}

/// The machine, a state or a history.
#[derive(Clone, Copy)]
pub struct State<'a> {
    pub name: &'a str,
    pub node: Node,
    /// Of a history: its default.
    pub initial: List<'a, NodeId>,
    /// With no guard.
    pub defers: &'a [EventId],
    pub enter: &'a [Raise],
    pub exit: &'a [Raise],
    pub update: &'a [Raise],
}

/// `defer … if`, which is tried before its state's transitions.
#[derive(Clone, Copy)]
pub struct GuardedDefer<'a> {
    pub state: NodeId,
    pub events: &'a [EventId],
    pub guard: &'a str,
    pub logic: &'a [Logic],
    pub may_fail: bool,
}

#[derive(Clone, Copy)]
pub struct Invariant<'a> {
    pub state: NodeId,
    pub text: &'a str,
}

/// `pause while`, with its condition.
#[derive(Clone, Copy)]
pub struct Pause<'a> {
    pub state: NodeId,
    pub text: &'a str,
    pub logic: &'a [Logic],
}

/// Two transitions whose patterns always agree, or can't both match.
#[derive(Clone, Copy)]
pub enum Related {
    Equal(u32, u32),
    Disjoint(u32, u32),
}

/// Transitions of whose patterns at least one matches.
#[derive(Clone, Copy)]
pub struct Cover<'a> {
    /// The event that the patterns cover. It is `None` with `events: Type;`, where they cover every value.
    pub event: Option<EventId>,
    pub transitions: &'a [TransitionId],
    /// Whether that needs words that look like bindings to bind.
    pub has_words: bool,
}

#[derive(Clone, Copy)]
pub struct Child<'a> {
    pub state: NodeId,
    pub name: &'a str,
    /// Such as `id: u16; 16`, unless it is a single child.
    pub key: Option<&'a str>,
    /// Whether it holds any number of children by key.
    pub is_unlimited: bool,
    /// What its `emits` may raise whenever it is called.
    pub raises: &'a [Raise],
    pub lending: Lending,
}

/// What a parent lends a child as its context.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Lending {
    /// A place in its own context, which is `&`.
    SharedContext,
    /// The same where that is `&mut`, or nothing.
    MutableContext,
    Field,
    /// A field that one of the parent's listeners borrows.
    ListenedField,
}

#[derive(Clone, Copy)]
pub struct NamedTimer<'a> {
    pub name: &'a str,
    pub transition: TransitionId,
    /// Whether its duration may be `None`.
    pub is_optional: bool,
}

/// A task or a listener.
#[derive(Clone, Copy)]
pub struct Activity<'a> {
    pub state: NodeId,
    pub listens: bool,
    /// The variant that wraps its output.
    pub event: Option<&'a str>,
    pub future: &'a str,
    pub guard: Option<&'a str>,
    /// Whether it may keep the context borrowed while it waits.
    pub borrows_context: bool,
}

#[derive(Clone, Copy)]
pub struct Transition<'a> {
    pub source: NodeId,
    pub trigger: Trigger,
    /// Whether its timer is an `every`.
    pub repeats: bool,
    /// What follows its trigger's words. Empty if that is an event's name alone.
    pub text: &'a str,
    pub events: List<'a, Named>,
    /// The child whose `done` it waits for, or that it forwards its event to.
    pub child: Option<ChildId>,
    /// The final states that `on done(…)` names.
    pub finals: &'a [NodeId],
    /// Which values the patterns after `error` or either `done` accept.
    pub accepts: Accepts,
    pub guard: Option<&'a str>,
    /// What `is_in!` decides of the guard. Empty if nothing.
    pub logic: &'a [Logic],
    pub guard_may_fail: bool,
    /// What its `try` block raises, if it has one.
    pub attempt: Option<&'a [Raise]>,
    /// Whether its `try` or `match` may return an error.
    pub choice_may_fail: bool,
    pub branches: List<'a, Branch<'a>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Trigger {
    Event,
    After,
    Always,
    Update,
    Done,
    ChildDone,
    Error,
}

/// An event that a pattern names.
#[derive(Clone, Copy)]
pub struct Named {
    pub event: EventId,
    pub accepts: Accepts,
}

/// Which of an event's payloads a pattern accepts.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Accepts {
    All,
    /// All, unless a word that looks like a binding is a constant.
    AllIfWordsBind,
    Some,
}

#[derive(Clone, Copy)]
pub struct Branch<'a> {
    /// For an arm of a `match`, text such as `dial() is Ok(socket)`.
    pub arm: Option<&'a str>,
    /// Empty for `stay`.
    pub targets: List<'a, NodeId>,
    pub raises: &'a [Raise],
}

#[derive(Clone, Copy)]
pub struct Raise {
    pub what: Raised,
    pub times: Times,
}

#[derive(Clone, Copy)]
pub enum Raised {
    Event(EventId),
    AnyEvent,
    /// Whatever comes of calling this child.
    ByChild(ChildId),
    /// These two take effect when the step is over.
    Restart(NamedTimerId),
    Cancel(NamedTimerId),
    /// The error of a state's block. It is listed last, and only in a chart with an `on error`.
    Error(NodeId, Block),
}

/// A block whose error ends no more than the block.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Block {
    Enter,
    Exit,
    Update,
    /// A `do` that stays.
    Do,
}

impl Block {
    #[inline]
    pub const fn word(self) -> &'static str {
        match self {
            Block::Enter => "enter",
            Block::Exit => "exit",
            Block::Update => "update",
            Block::Do => "do",
        }
    }
}

/// How often something in a block runs when the block does.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Times {
    Once,
    AtMostOnce,
    Any,
}

/// One term of a condition on states. An operator comes before its operands.
#[derive(Clone, Copy)]
pub enum Logic {
    In(NodeId),
    Unknown,
    Not,
    /// With the number of operands.
    All(u32),
    Any(u32),
}

/// Most lists have one item, and a constant compiles much faster without a slice for each.
#[derive(Clone, Copy)]
pub enum List<'a, T> {
    One(T),
    Many(&'a [T]),
}

impl<T> List<'_, T> {
    #[inline]
    pub const fn all(&self) -> &[T] {
        match self {
            List::One(only) => core::slice::from_ref(only),
            List::Many(all) => all,
        }
    }
}

impl Tree for Chart<'_> {
    #[inline]
    fn node(&self, node: NodeId) -> Node {
        self.states[node.index()].node
    }

    #[inline]
    fn nodes(&self) -> NodeIds {
        NodeIds::new(0, self.states.len())
    }
}

impl<'a> Chart<'a> {
    #[inline]
    pub const fn named_timer(&self, transition: TransitionId) -> Option<&'a NamedTimer<'a>> {
        let mut timers = self.named_timers;
        while let [timer, rest @ ..] = timers {
            if timer.transition.0 == transition.0 {
                return Some(timer);
            }
            timers = rest;
        }
        None
    }

    /// Whether this state is paused, or lies in one that is. It has to be active.
    #[inline]
    pub fn is_paused(&self, state: NodeId, is_active: &dyn Fn(NodeId) -> bool) -> bool {
        self.pauses.iter().any(|pause| {
            self.holds(pause.state, state) && Logic::value(pause.logic, is_active) == Some(true)
        })
    }

    #[inline]
    pub fn has_error_transitions(&self) -> bool {
        self.transitions.iter().any(|transition| transition.trigger == Trigger::Error)
    }

    /// A transition's pattern or duration, as written.
    #[inline]
    pub const fn text_of(&self, transition: &Transition<'a>) -> &'a str {
        match transition.events.all() {
            [only] if transition.text.is_empty() => self.events[only.event.index()],
            _ => transition.text,
        }
    }
}

impl<'a> Activity<'a> {
    /// What a trace and a snapshot call it.
    #[inline]
    pub const fn name(&self) -> &'a str {
        if let Some(event) = self.event { event } else { self.future }
    }

    #[inline]
    pub const fn word(&self) -> &'static str {
        if self.listens { "listen" } else { "task" }
    }
}

impl Trigger {
    /// How it is written, up to any pattern or duration.
    #[inline]
    pub const fn words(self) -> &'static str {
        match self {
            Trigger::Event | Trigger::ChildDone => "on ",
            Trigger::After => "after ",
            Trigger::Always => "always",
            Trigger::Update => "on update",
            Trigger::Done => "on done",
            Trigger::Error => "on error",
        }
    }

    /// Whether a paused state passes it by. A `done` or an error tells of what has happened already,
    /// and would be lost.
    #[inline]
    pub const fn heeds_pause(self) -> bool {
        match self {
            Trigger::Event | Trigger::After | Trigger::Always | Trigger::Update => true,
            Trigger::Done | Trigger::ChildDone | Trigger::Error => false,
        }
    }
}

impl Transition<'_> {
    #[inline]
    pub const fn forwards(&self) -> bool {
        self.child.is_some() && matches!(self.trigger, Trigger::Event)
    }

    /// How it is written, up to its text.
    #[inline]
    pub const fn words(&self) -> &'static str {
        match self.trigger {
            _ if self.forwards() => "forward ",
            _ if self.repeats => "every ",
            trigger => trigger.words(),
        }
    }

    #[inline]
    pub const fn has_match(&self) -> bool {
        self.branches.all()[0].arm.is_some()
    }

    /// Whether it has a `try` or a `match`, and so is taken alone.
    #[inline]
    pub const fn decides_late(&self) -> bool {
        self.attempt.is_some() || self.has_match()
    }
}

impl Logic {
    /// The value of a whole condition, or `None` if its unknown parts decide.
    #[inline]
    pub fn value(mut terms: &[Logic], is_active: &dyn Fn(NodeId) -> bool) -> Option<bool> {
        Logic::take_value(&mut terms, is_active)
    }

    #[inline]
    fn take_value(terms: &mut &[Logic], is_active: &dyn Fn(NodeId) -> bool) -> Option<bool> {
        let [first, rest @ ..] = *terms else { return None };
        *terms = rest;
        let (mut count, decisive) = match *first {
            Logic::In(state) => return Some(is_active(state)),
            Logic::Unknown => return None,
            Logic::Not => return Some(!Logic::take_value(terms, is_active)?),
            Logic::All(count) => (count, false),
            Logic::Any(count) => (count, true),
        };
        let (mut is_decided, mut is_open) = (false, false);
        while count > 0 {
            count -= 1;
            match Logic::take_value(terms, is_active) {
                Some(value) => is_decided |= value == decisive,
                None => is_open = true,
            }
        }
        if is_open && !is_decided { None } else { Some(is_decided == decisive) }
    }
}
