//! A chart, with users' code boiled down to its text and to what it may do.

use crate::{ChildId, EventId, NamedTimerId, Node, NodeId, NodeIds, TransitionId, Tree};

/// One machine's chart as data. Proofs, test paths, diagrams and the runtime read it. The compiler
/// makes one that borrows from its model, and a machine's `CHART` holds a constant one.
#[derive(Clone, Copy)]
pub struct Chart<'a> {
    pub states: &'a [State<'a>],
    pub events: &'a [&'a str],
    pub transitions: &'a [Transition<'a>],
    /// This list and the next five are in written order, state by state.
    pub guarded_defers: &'a [GuardedDefer<'a>],
    pub children: &'a [Child<'a>],
    pub named_timers: &'a [NamedTimer<'a>],
    pub activities: &'a [Activity<'a>],
    pub invariants: &'a [Invariant<'a>],
    pub pauses: &'a [Pause<'a>],
    /// Pairs of patterns that are known to be equal or disjoint. Some such pairs may be missing.
    pub related: &'a [Related],
    /// Sets of patterns that leave nothing unmatched. Not every such set need be here, and only the
    /// compiler's chart has any.
    pub covers: &'a [Cover<'a>],
    /// The names of the outputs' variants. With `outputs: Type;`, the only entry is that type.
    pub outputs: &'a [&'a str],
    /// True with `events: Type;`. Each entry of `events` is then a pattern, and a value that
    /// matches one may match others too.
    pub events_overlap: bool,
    /// Whether the machine tells the model checker what it does.
    pub has_coverage: bool,
    /// Whether the machine records its steps for the `tracing` crate, and so counts time even with
    /// no timer.
    pub has_recorder: bool,
    /// Whether the chart has an `update` block or an `on update`.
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
    /// The state's `initial`, or a history's default.
    pub initial: List<'a, NodeId>,
    /// The events that the state defers with no guard.
    pub defers: &'a [EventId],
    /// What the `enter` block may raise. `exit` and `update` say the same of those blocks.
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

/// Some transitions whose patterns together match every value.
#[derive(Clone, Copy)]
pub struct Cover<'a> {
    /// The event that the patterns cover. It is `None` with `events: Type;`, where they cover every value.
    pub event: Option<EventId>,
    pub transitions: &'a [TransitionId],
    /// Whether that is true only if the words that look like bindings are bindings.
    pub has_words: bool,
}

/// Another machine that a state runs.
#[derive(Clone, Copy)]
pub struct Child<'a> {
    pub state: NodeId,
    pub name: &'a str,
    /// The text of the key, such as `id: u16; 16`. `None` for a single child.
    pub key: Option<&'a str>,
    /// Whether the state may run any number of these children, by key.
    pub is_unlimited: bool,
    /// What the child's `emits` may raise whenever the child is called.
    pub raises: &'a [Raise],
    pub lending: Lending,
}

/// What a parent lends a child as its context.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Lending {
    /// A place in the parent's context, which is `&`.
    SharedContext,
    /// A place in the parent's context, which is `&mut`. This also stands for a parent with no
    /// context.
    MutableContext,
    /// A place in one of the parent's own fields.
    Field,
    /// A field that one of the parent's listeners borrows.
    ListenedField,
}

#[derive(Clone, Copy)]
pub struct NamedTimer<'a> {
    pub name: &'a str,
    pub transition: TransitionId,
    /// Whether the timer's duration may be `None`.
    pub is_optional: bool,
}

/// A task or a listener.
#[derive(Clone, Copy)]
pub struct Activity<'a> {
    pub state: NodeId,
    pub listens: bool,
    /// The variant that wraps the future's output.
    pub event: Option<&'a str>,
    pub future: &'a str,
    pub guard: Option<&'a str>,
    /// Whether the activity may keep the context borrowed while it waits.
    pub borrows_context: bool,
}

#[derive(Clone, Copy)]
pub struct Transition<'a> {
    pub source: NodeId,
    pub trigger: Trigger,
    /// Whether the trigger is an `every`.
    pub repeats: bool,
    /// The text after the trigger's keywords. It may be empty if it is only an event's name, so
    /// read it with [`Chart::text_of`].
    pub text: &'a str,
    pub events: List<'a, Named>,
    /// The child whose `done` the transition waits for, or that it forwards its event to.
    pub child: Option<ChildId>,
    /// The final states that `on done(…)` names.
    pub finals: &'a [NodeId],
    /// Which values the patterns of `on error`, `on done` or `on child.done` accept.
    pub accepts: Accepts,
    pub guard: Option<&'a str>,
    /// The guard as a condition on states. It is empty if the guard has no `is_in!`.
    pub logic: &'a [Logic],
    pub guard_may_fail: bool,
    /// What the `try` block raises, if there is one.
    pub attempt: Option<&'a [Raise]>,
    /// Whether the `try` or the `match` may return an error.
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

/// One way in which a transition can end: an arm of its `match`, or its only target.
#[derive(Clone, Copy)]
pub struct Branch<'a> {
    /// For an arm of a `match`, text such as `dial() is Ok(socket)`.
    pub arm: Option<&'a str>,
    /// Empty for `stay`.
    pub targets: List<'a, NodeId>,
    pub raises: &'a [Raise],
}

/// Something that a block does to its machine, such as raising an event, and how often.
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
    /// `Restart` and `Cancel` take effect when the step is over.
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

/// A slice, or a single item. Most lists have one item, and a constant compiles much faster without
/// a slice for each.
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

    /// Whether this state is paused, or lies in one that is. The state must be active.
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
    /// What a trace and a snapshot call the activity.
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
    /// The trigger's keywords, which come before any pattern or duration.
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

    /// Whether a paused state ignores this trigger. It doesn't ignore a `done` or an error, which
    /// has happened already and would be lost.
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

    /// The keywords that come before the transition's text, such as `on ` or `every `.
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

    /// Whether the transition has a `try` or a `match`. What it leaves is then known only once that
    /// code has run, so a shared step takes it after the others.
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
