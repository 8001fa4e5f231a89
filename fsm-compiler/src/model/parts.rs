//! The things in a model.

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

/// Or that of the outputs.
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
    /// Of a history: its default.
    pub initial: Option<Target>,
    pub enter: Option<SnippetId>,
    pub exit: Option<SnippetId>,
    pub update: Option<SnippetId>,
    /// The word `update`, and the name for its `dt`.
    pub update_site: Site,
    pub dt: Option<Name>,
    pub pause: Option<Pause>,
    pub invariants: Vec<Invariant>,
    pub deferrals: Vec<Deferral>,
    /// The events that it may defer, and those that it defers with no guard.
    pub defers: Vec<EventId>,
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
    /// The child that it holds.
    pub child: Option<ChildId>,
}

pub struct Invariant {
    pub test: SnippetId,
    pub text: String,
}

pub struct Deferral {
    pub pattern: Pattern,
    pub events: Vec<EventId>,
    pub guard: Option<Guard>,
}

pub struct Child {
    pub field: FieldId,
    pub ty: Type,
    pub key: Option<Key>,
    /// With their brackets.
    pub arguments: Option<SnippetId>,
    /// The place after `with`.
    pub context: Option<SnippetId>,
    /// The machine's field that this place lies in.
    pub lender: Option<FieldId>,
    /// The word `emits`.
    pub emits: Option<Site>,
    pub arms: Vec<Arm>,
    /// What those may raise.
    pub raises: Vec<Raise>,
}

/// A task or a listener.
pub struct Activity {
    pub state: NodeId,
    pub attrs: Attrs,
    /// The word `task` or `listen`.
    pub site: Site,
    pub listens: bool,
    /// The path before `=`, or nothing. With `events { … }` it is this variant.
    pub path: Vec<Token>,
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
    /// Whether its duration may be `None`.
    pub is_optional: bool,
}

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
    /// The state or history that it is written in.
    pub state: NodeId,
    /// The fields that it names, outermost first.
    pub fields: Vec<FieldId>,
    /// The fields of final states that it names through the patterns of `on done(…)`.
    pub unpacked: Vec<UnpackId>,
    pub names_context: bool,
    pub raises: Vec<Raise>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Place {
    Guard,
    Invariant,
    Try,
    /// A `match` expression, or an arm's guard.
    Choice,
    /// `enter`, `exit`, `update`, or a `do` that stays.
    Block,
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
    /// What follows its trigger's words.
    pub text: String,
    pub pattern: Option<Pattern>,
    /// The name in `on many name @ pattern`.
    pub run: Option<Name>,
    pub events: Vec<Named>,
    /// The child that it forwards to, or whose `done` it waits for.
    pub child: Option<ChildId>,
    /// What `on done(…)` names and binds.
    pub finals: Vec<NodeId>,
    pub unpacks: UnpackIds,
    /// Which values the patterns after `error` or either `done` accept.
    pub accepts: Accepts,
    /// The words that its pattern accepts every payload by, if they bind.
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
    /// All its code that runs once it has been selected.
    pub after_guard: SnippetIds,
    /// Whether a transition in another region may be selected in the same step.
    pub is_shared: bool,
    /// Whether an event's name in it is a guess or unknown.
    pub is_doubtful: bool,
}

pub struct Guard {
    pub test: SnippetId,
    pub text: String,
    /// Empty if `is_in!` decides nothing of it.
    pub logic: Vec<Logic>,
    /// The parts of an `if let` chain, and what they bind.
    pub chain: Vec<Link>,
    pub bindings: Vec<Binding>,
}

pub struct Branch {
    /// These three are for an arm of a `match`. Its text is such as `dial() is Ok(socket)`.
    pub pattern: Option<Pattern>,
    pub guard: Option<SnippetId>,
    pub text: String,
    pub action: Option<SnippetId>,
    /// Both are `None` for `stay`.
    pub target: Option<Target>,
    pub scope: Option<Scope>,
}

pub struct Target {
    pub site: Site,
    /// The first name in it, whether or not that could be resolved.
    pub first: Name,
    pub nodes: Vec<NodeId>,
    /// One for each node.
    pub entries: Vec<Entry>,
    /// Whether something in it is a guess, or was left out as wrong.
    pub is_doubtful: bool,
}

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
    /// The bare words anywhere in its pattern that look like bindings.
    pub fn words_that_may_bind(&self) -> Vec<Ident> {
        let bindings = self.pattern.iter().flat_map(|pattern| &pattern.bindings);
        bindings
            .filter(|binding| !binding.is_sure)
            .map(|binding| binding.name.ident.clone())
            .collect()
    }

    /// Whether it has a `try` or a `match`, and so is taken alone.
    pub fn decides_late(&self) -> bool {
        self.try_block.is_some() || self.choice.is_some()
    }

    /// Its code that runs after its guard, and with nothing left: the `try`, the `match`, and each
    /// `do` that stays.
    pub fn code_before_leaving(&self) -> impl Iterator<Item = SnippetId> {
        let in_branches = self.branches.iter().flat_map(|branch| {
            branch.guard.into_iter().chain(branch.action.filter(|_| branch.target.is_none()))
        });
        self.try_block.into_iter().chain(self.choice).chain(in_branches)
    }

    pub fn forwards(&self) -> bool {
        self.trigger == Trigger::Event && self.child.is_some()
    }

    /// Whether it may say no though its pattern matches.
    pub fn may_refuse(&self) -> bool {
        self.guard.is_some() || self.forwards()
    }

    /// How it is written, up to its text.
    pub fn words(&self) -> &'static str {
        match self.trigger {
            _ if self.forwards() => "forward ",
            _ if self.repeats => "every ",
            trigger => trigger.words(),
        }
    }

    /// Whether it has no guard, and no attribute that needs an arm or an `if` to stand on.
    pub fn is_unconditional(&self) -> bool {
        self.guard.is_none() && self.attrs.forwarded.iter().all(|attr| attr.is("doc"))
    }

    pub fn has_let_guard(&self) -> bool {
        self.guard.as_ref().is_some_and(|guard| !guard.chain.is_empty())
    }

    pub fn guard_test(&self) -> Option<SnippetId> {
        self.guard.as_ref().map(|guard| guard.test)
    }

    /// What its pattern binds.
    pub fn bindings(&self) -> &[Binding] {
        if let Some(pattern) = &self.pattern { &pattern.bindings } else { &[] }
    }

    pub fn names(&self, event: EventId) -> bool {
        self.events.iter().any(|named| named.event == event)
    }

    /// Whether it takes the event whatever its payload, if its bare words bind.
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
    /// In written order.
    pub fn values(&self) -> impl Iterator<Item = &Value> {
        self.entries.iter().flat_map(|entry| &entry.values)
    }
}

impl Branch {
    /// Its `do` block and its target's values.
    pub fn snippets(&self) -> impl Iterator<Item = SnippetId> {
        let values = self.target.iter().flat_map(Target::values);
        self.action.into_iter().chain(values.map(|value| value.code))
    }

    /// What it leaves.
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
