//! The items that a `Model` holds: states, fields, transitions and their parts.

use super::options::Levels;
use crate::diagnostics::Site;
use crate::ids::{FieldId, FieldIds, SnippetId, SnippetIds, UnpackId, UnpackIds};
use crate::rust::{
    Attrs, Binding, Code, Generics, Link, Name, Pattern, Shape, Token, Type, Variant,
};
use crate::syntax::ast::{Key, Pause};
use fsm_chart::{Accepts, EventId, Logic, Named, NodeId, Raise, Scope, TransitionIds, Trigger};
use fsm_chart::{ActivityIds, ChildId, ChildIds, Extent, TransitionId};
use proc_macro2::Ident;
use std::time::Duration;

/// How the machine's events, or its outputs, are declared. `Declared` is `events { … }`, and
/// `Foreign` is `events: Type;`.
pub enum EventType {
    None,
    Declared { attrs: Attrs, lifetimes: Generics },
    Foreign(Type),
}

/// A declared variant or, with `events: Type;`, one distinct pattern.
pub struct Event {
    pub name: String,
    pub variant: Option<Variant>,
    pub levels: Levels,
}

pub struct Trace {
    pub attrs: Attrs,
    pub step: Token,
    pub block: SnippetId,
}

/// The machine, a state or a history.
pub struct State {
    pub name: Name,
    pub attrs: Attrs,
    pub levels: Levels,
    pub fields: FieldIds,
    pub children: ChildIds,
    pub activities: ActivityIds,
    /// The state's `initial`, or a history's default.
    pub initial: Option<Target>,
    pub enter: Option<SnippetId>,
    pub exit: Option<SnippetId>,
    pub update: Option<SnippetId>,
    /// Where the word `update` stands.
    pub update_site: Site,
    /// The name in `update(dt)`.
    pub dt: Option<Name>,
    pub pause: Option<Pause>,
    pub invariants: Vec<Invariant>,
    pub deferrals: Vec<Deferral>,
    /// The events that the state may defer, with or without a guard.
    pub defers: Vec<EventId>,
    /// The events that the state defers with no guard.
    pub always_defers: Vec<EventId>,
    pub transitions: TransitionIds,
    /// Whether an item was skipped after a syntax error.
    pub is_damaged: bool,
    pub is_declared_twice: bool,
}

pub struct Field {
    pub state: NodeId,
    pub attrs: Attrs,
    pub levels: Levels,
    pub vis: Vec<Token>,
    pub name: Name,
    pub ty: Type,
    pub default: Option<SnippetId>,
    /// The child that this field holds, if the field comes from a `child` declaration.
    pub child: Option<ChildId>,
}

pub struct Invariant {
    pub test: SnippetId,
    pub text: String,
}

/// One `defer` item.
pub struct Deferral {
    pub pattern: Pattern,
    pub events: Vec<EventId>,
    pub guard: Option<Guard>,
}

/// Another machine that a state runs. It is stored in `field`.
pub struct Child {
    pub field: FieldId,
    pub ty: Type,
    pub key: Option<Key>,
    /// The arguments for the child's `new`, with their brackets.
    pub arguments: Option<SnippetId>,
    /// The place after `with`.
    pub context: Option<SnippetId>,
    /// The machine's field that the place after `with` lies in, if it lies in one.
    pub lender: Option<FieldId>,
    /// Where the word `emits` stands.
    pub emits: Option<Site>,
    pub arms: Vec<Arm>,
    /// What the arms may raise.
    pub raises: Vec<Raise>,
}

/// A task or a listener.
pub struct Activity {
    pub state: NodeId,
    pub attrs: Attrs,
    /// Where the word `task` or `listen` stands.
    pub site: Site,
    pub listens: bool,
    /// The path before `=`. It is empty if the future gives a whole event.
    pub path: Vec<Token>,
    /// The variant that `path` names, in a machine with `events { … }`.
    pub event: Option<EventId>,
    pub future: SnippetId,
    pub guard: Option<Guard>,
    pub path_text: String,
    pub future_text: String,
}

pub struct NamedTimer {
    pub name: Name,
    pub vis: Vec<Token>,
    pub state: NodeId,
    pub transition: TransitionId,
    /// Whether the timer's duration may be `None`.
    pub is_optional: bool,
}

/// An arm of a child's `emits`.
pub struct Arm {
    pub pattern: Pattern,
    pub guard: Option<SnippetId>,
    pub code: SnippetId,
}

/// A final state's field in `on done(…)`, with the pattern that binds it.
pub struct Unpack {
    pub field: FieldId,
    pub pattern: Pattern,
    /// Whether the pattern is the field's name alone.
    pub is_shorthand: bool,
}

/// One block or expression of the user's.
pub struct Snippet {
    pub code: Code,
    pub place: Place,
    /// The state or history that the code is written in.
    pub state: NodeId,
    /// The fields that the code names, outermost first.
    pub fields: Vec<FieldId>,
    /// The fields of final states that the code names through the patterns of `on done(…)`.
    pub unpacked: Vec<UnpackId>,
    pub names_context: bool,
    pub raises: Vec<Raise>,
}

/// Where in the chart a snippet stands. The place decides what the code may do, such as await or
/// fail.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Place {
    Guard,
    Invariant,
    Try,
    /// A `match` expression, or an arm's guard.
    Choice,
    /// `enter`, `exit`, `update`, or a `do` that stays.
    Block,
    /// The `do` of a branch that has a target.
    LeavingBlock,
    Trace,
    /// A target's value, a default, a duration, or a child's arguments or context.
    Value,
    /// An arm of `emits`, or its guard.
    Emits,
    /// What a task or a listener waits for.
    Future,
}

pub struct Transition {
    pub source: NodeId,
    pub attrs: Attrs,
    pub levels: Levels,
    /// The trigger's tokens.
    pub site: Site,
    pub trigger: Trigger,
    /// The text after the trigger's keywords, such as a pattern or a duration.
    pub text: String,
    pub pattern: Option<Pattern>,
    /// The name in `on many name @ pattern`.
    pub run: Option<Name>,
    pub events: Vec<Named>,
    /// The child that the transition forwards to, or whose `done` it waits for.
    pub child: Option<ChildId>,
    /// The final states that `on done(…)` names.
    pub finals: Vec<NodeId>,
    /// The fields of those states that `on done(…)` binds.
    pub unpacks: UnpackIds,
    /// Which values the patterns of `on error`, `on done` or `on child.done` accept.
    pub accepts: Accepts,
    /// The pattern accepts every payload only if these bare words are bindings, and not constants.
    pub bare_words: Vec<Ident>,
    pub delay: Option<SnippetId>,
    /// The value of a delay such as `250ms`.
    pub literal_delay: Option<Duration>,
    pub repeats: bool,
    pub guard: Option<Guard>,
    pub try_block: Option<SnippetId>,
    /// The expression after `match`.
    pub choice: Option<SnippetId>,
    pub branches: Vec<Branch>,
    /// All the transition's code that runs once it has been selected.
    pub after_guard: SnippetIds,
    /// Whether a transition in another region may be selected in the same step.
    pub is_shared: bool,
    /// Whether the pattern has a mistake, so that the events it names are only a guess.
    pub is_doubtful: bool,
}

pub struct Guard {
    pub test: SnippetId,
    pub text: String,
    /// The guard as a condition on states. It is empty if the guard has no `is_in!`.
    pub logic: Vec<Logic>,
    /// The parts of an `if let` chain, and what they bind.
    pub chain: Vec<Link>,
    pub bindings: Vec<Binding>,
}

/// One way in which a transition can end. A transition has a branch for each arm of its `match`, or
/// else exactly one.
pub struct Branch {
    /// `pattern`, `guard` and `text` are set only for an arm of a `match`. The text is such as
    /// `dial() is Ok(socket)`.
    pub pattern: Option<Pattern>,
    pub guard: Option<SnippetId>,
    pub text: String,
    pub action: Option<SnippetId>,
    /// `target` and `scope` are `None` for `stay`.
    pub target: Option<Target>,
    pub scope: Option<Scope>,
}

/// The states that a branch, an `initial` or a history's default leads to.
pub struct Target {
    pub site: Site,
    /// The first name in the target, even if no state has that name.
    pub first: Name,
    pub nodes: Vec<NodeId>,
    /// One for each node.
    pub entries: Vec<Entry>,
    /// Whether a name in the target is a guess, or was left out as wrong.
    pub is_doubtful: bool,
}

/// One state's name in a target, with the values that the target gives to its fields.
pub struct Entry {
    pub name: Name,
    pub values: Vec<Value>,
}

pub struct Value {
    pub name: Name,
    pub field: Option<FieldId>,
    pub code: SnippetId,
}

impl Event {
    /// Whether the event is a declared variant with no payload.
    pub fn is_unit(&self) -> bool {
        self.variant.as_ref().is_some_and(|variant| variant.shape == Shape::Unit)
    }
}

impl Transition {
    /// The bare words anywhere in the transition's pattern that look like bindings.
    pub fn words_that_may_bind(&self) -> Vec<Ident> {
        let bindings = self.pattern.iter().flat_map(|pattern| &pattern.bindings);
        bindings
            .filter(|binding| !binding.is_sure)
            .map(|binding| binding.name.ident.clone())
            .collect()
    }

    /// Whether the transition has a `try` or a `match`. What it leaves is then known only once that
    /// code has run, so a shared step takes it after the others.
    pub fn decides_late(&self) -> bool {
        self.try_block.is_some() || self.choice.is_some()
    }

    /// The code that runs after the guard, and before any state is left: the `try`, the `match`,
    /// and each `do` that stays.
    pub fn code_before_leaving(&self) -> impl Iterator<Item = SnippetId> {
        let in_branches = self.branches.iter().flat_map(|branch| {
            branch.guard.into_iter().chain(branch.action.filter(|_| branch.target.is_none()))
        });
        self.try_block.into_iter().chain(self.choice).chain(in_branches)
    }

    pub fn forwards(&self) -> bool {
        self.trigger == Trigger::Event && self.child.is_some()
    }

    /// Whether the transition may turn an event down though its pattern matches.
    pub fn may_refuse(&self) -> bool {
        self.guard.is_some() || self.forwards()
    }

    /// The keywords that come before `text`, such as `on ` or `every `.
    pub fn words(&self) -> &'static str {
        match self.trigger {
            _ if self.forwards() => "forward ",
            _ if self.repeats => "every ",
            trigger => trigger.words(),
        }
    }

    /// Whether the transition has no guard, and no attribute that needs an arm or an `if` to stand
    /// on.
    pub fn is_unconditional(&self) -> bool {
        self.guard.is_none() && self.attrs.forwarded.iter().all(|attr| attr.is("doc"))
    }

    pub fn has_let_guard(&self) -> bool {
        self.guard.as_ref().is_some_and(|guard| !guard.chain.is_empty())
    }

    pub fn guard_test(&self) -> Option<SnippetId> {
        self.guard.as_ref().map(|guard| guard.test)
    }

    /// What the transition's pattern binds.
    pub fn bindings(&self) -> &[Binding] {
        if let Some(pattern) = &self.pattern { &pattern.bindings } else { &[] }
    }

    pub fn names(&self, event: EventId) -> bool {
        self.events.iter().any(|named| named.event == event)
    }

    /// Whether the transition takes the event whatever its payload. This assumes that its bare
    /// words are bindings.
    pub fn always_takes(&self, event: EventId) -> bool {
        for named in &self.events {
            if named.event == event && named.accepts != Accepts::Some {
                return !self.may_refuse();
            }
        }
        false
    }
}

impl Target {
    /// The values that the target gives to fields, in written order.
    pub fn values(&self) -> impl Iterator<Item = &Value> {
        self.entries.iter().flat_map(|entry| &entry.values)
    }
}

impl Branch {
    /// The branch's `do` block and its target's values.
    pub fn snippets(&self) -> impl Iterator<Item = SnippetId> {
        let values = self.target.iter().flat_map(Target::values);
        self.action.into_iter().chain(values.map(|value| value.code))
    }

    /// The states that the branch leaves.
    pub fn extent(&self) -> Extent<'_> {
        self.scope.as_ref().map_or(Extent::Nothing, Scope::extent)
    }

    /// Empty for `stay`.
    pub fn targets(&self) -> &[NodeId] {
        if let Some(target) = &self.target { &target.nodes } else { &[] }
    }
}

impl Entry {
    pub fn value(&self, field: FieldId) -> Option<SnippetId> {
        for value in &self.values {
            if value.field == Some(field) {
                return Some(value.code);
            }
        }
        None
    }
}
