//! The constructors that the generated `CHART` calls. The generated code calls a setter only for a
//! part that the chart has.
//!
//! Plain numbers stand for ids where there is only one, since each call costs time to compile.

use crate::{Accepts, Branch, Chart, EventId, Kind, List, Logic, MACHINE, Named, Node, NodeId};
use crate::{
    Activity, Child, ChildId, GuardedDefer, Invariant, NamedTimer, Pause, Raise, Related, State,
    Transition, Trigger,
};

/// Methods that each replace some fields.
macro_rules! setters {
    ($($name:ident($($param:ident: $ty:ty),*) { $($field:ident $(: $value:expr)?),* })*) => {
        $(#[inline]
        pub const fn $name(self, $($param: $ty),*) -> Self {
            Self { $($field $(: $value)?,)* ..self }
        })*
    };
}

impl<'a> Chart<'a> {
    #[inline]
    pub const fn new(
        states: &'a [State<'a>],
        events: &'a [&'a str],
        transitions: &'a [Transition<'a>],
    ) -> Self {
        Self {
            states,
            events,
            transitions,
            guarded_defers: &[],
            children: &[],
            named_timers: &[],
            activities: &[],
            invariants: &[],
            pauses: &[],
            related: &[],
            covers: &[],
            has_coverage: false,
            has_recorder: false,
            has_updates: false,
            outputs: &[],
            events_overlap: false,
            queue: 0,
            deferred: 0,
        }
    }

    setters! {
        of_patterns() { events_overlap: true }
        with_room(queue: usize, deferred: usize) { queue, deferred }
        deferring(guarded_defers: &'a [GuardedDefer<'a>]) { guarded_defers }
        with_children(children: &'a [Child<'a>]) { children }
        with_named_timers(named_timers: &'a [NamedTimer<'a>]) { named_timers }
        with_activities(activities: &'a [Activity<'a>]) { activities }
        with_invariants(invariants: &'a [Invariant<'a>]) { invariants }
        pausing(pauses: &'a [Pause<'a>]) { pauses }
        relating(related: &'a [Related]) { related }
        with_coverage() { has_coverage: true }
        with_recorder() { has_recorder: true }
        with_updates() { has_updates: true }
        emitting(outputs: &'a [&'a str]) { outputs }
    }
}

impl Node {
    #[inline]
    pub const fn new(parent: u16, holds: u16) -> Self {
        Node { kind: Kind::Plain, parent: NodeId(parent), holds }
    }
}

impl<'a> State<'a> {
    #[inline]
    pub const fn new(name: &'a str) -> Self {
        let (node, initial) = (const { Node::new(MACHINE.0, 0) }, List::Many(&[]));
        Self { name, node, initial, defers: &[], enter: &[], exit: &[], update: &[] }
    }

    #[inline]
    pub const fn of_kind(mut self, kind: Kind) -> Self {
        self.node.kind = kind;
        self
    }

    #[inline]
    pub const fn inside(mut self, parent: u16) -> Self {
        self.node.parent = NodeId(parent);
        self
    }

    #[inline]
    pub const fn holding(mut self, states: u16) -> Self {
        self.node.holds = states;
        self
    }

    setters! {
        starting_in(initial: u16) { initial: List::One(NodeId(initial)) }
        starting_in_all(initial: &'a [NodeId]) { initial: List::Many(initial) }
        deferring(defers: &'a [EventId]) { defers }
        raising(enter: &'a [Raise], exit: &'a [Raise], update: &'a [Raise]) { enter, exit, update }
    }
}

impl<'a> Branch<'a> {
    #[inline]
    pub const fn new(arm: Option<&'a str>, targets: &'a [NodeId], raises: &'a [Raise]) -> Self {
        Branch { arm, targets: List::Many(targets), raises }
    }

    /// The machine is never a target, so its number stands for `stay`.
    #[inline]
    const fn to(target: u16) -> Self {
        let targets = if target == 0 { List::Many(&[]) } else { List::One(NodeId(target)) };
        Branch { arm: None, targets, raises: &[] }
    }

    #[inline]
    pub const fn arm(arm: &'a str, target: u16) -> Self {
        Branch { arm: Some(arm), ..Branch::to(target) }
    }
}

impl<'a> Transition<'a> {
    #[inline]
    pub const fn new(source: u16, trigger: Trigger, target: u16) -> Self {
        Self {
            source: NodeId(source),
            trigger,
            repeats: false,
            text: "",
            events: List::Many(&[]),
            child: None,
            finals: &[],
            accepts: Accepts::All,
            guard: None,
            logic: &[],
            guard_may_fail: false,
            attempt: None,
            choice_may_fail: false,
            branches: List::One(Branch::to(target)),
        }
    }

    /// A transition on one event. This calls no other function, because rustc interprets it for
    /// most transitions of every chart.
    #[inline]
    pub const fn on(source: u16, event: u32, target: u16) -> Self {
        let mut new = const { Transition::new(0, Trigger::Event, 0) };
        new.source.0 = source;
        new.events = List::One(Named { event: EventId(event), accepts: Accepts::All });
        if let (List::One(branch), 1..) = (&mut new.branches, target) {
            branch.targets = List::One(NodeId(target));
        }
        new
    }

    #[inline]
    pub const fn after(source: u16, text: &'a str, target: u16) -> Self {
        Self { text, ..Self::new(source, Trigger::After, target) }
    }

    setters! {
        written(text: &'a str) { text }
        repeating() { repeats: true }
        with_child(child: u32) { child: Some(ChildId(child)) }
        ending_in(finals: &'a [NodeId]) { finals }
        accepting_some() { accepts: Accepts::Some }
        naming(events: &'a [Named]) { events: List::Many(events) }
        guarded(guard: &'a str) { guard: Some(guard) }
        decided_by(logic: &'a [Logic]) { logic }
        trying(raises: &'a [Raise]) { attempt: Some(raises) }
        failing(guard_may_fail: bool, choice_may_fail: bool) { guard_may_fail, choice_may_fail }
        branching(branches: &'a [Branch<'a>]) { branches: List::Many(branches) }
    }
}
