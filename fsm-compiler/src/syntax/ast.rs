//! A chart as it was written. No name is resolved yet.

use crate::diagnostics::{Diagnostics, Site};
use crate::rust::{Attrs, Code, Condition, Generics, Guard, Name, Pattern, Token, Type, Variant};
use fsm_chart::{Kind, Trigger};
use proc_macro2::TokenStream;
use std::collections::HashSet;
use std::time::Duration;

pub struct File {
    /// The path of `fsm-core`.
    pub core: TokenStream,
    pub known_cfg: Vec<Token>,
    /// A `cfg` predicate that rustc must decide before the charts can be read. Empty if there is
    /// none.
    pub unknown_cfg: Vec<Token>,
    /// The charts' tokens, for calling the macro again once that predicate is decided.
    pub source: TokenStream,
    pub machines: Vec<Machine>,
    /// Errors outside any machine.
    pub stray: Diagnostics,
    /// The site of each part, which only `Purpose::Formatter` fills in. A part comes after the
    /// parts inside it.
    pub parts: Vec<(Part, Site)>,
}

/// A machine or one of its items, or else a piece of Rust.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Part {
    Item,
    Arguments,
    Attribute,
    Block,
    Expression,
    Generics,
    Pattern,
    Type,
    Variant,
    Where,
}

pub struct Machine {
    pub headers: Headers,
    /// The machine as the outermost state.
    pub root: State,
    /// The span of the braces around its items.
    pub braces: proc_macro2::Span,
    pub lost: Lost,
    pub syntax_errors: Diagnostics,
}

/// All that only the machine declares.
#[derive(Default)]
pub struct Headers {
    pub vis: Vec<Token>,
    pub is_async: bool,
    pub generics: Generics,
    pub context: Option<Context>,
    pub events: Option<Events>,
    pub outputs: Option<Events>,
    pub state_attrs: Attrs,
    pub error: Option<Type>,
    pub trace: Option<Trace>,
    pub claims: Vec<Claim>,
}

/// What was skipped after syntax errors, so that nothing is blamed on its absence.
#[derive(Default)]
pub struct Lost {
    pub words: HashSet<String>,
    /// Whether a state, field, event or header may have been skipped.
    pub declarations: bool,
    pub events: bool,
    pub outputs: bool,
}

impl Lost {
    pub fn has(&self, word: &str) -> bool {
        self.words.contains(word)
    }
}

pub struct Context {
    pub name: Name,
    pub mutable: bool,
    /// The type behind the reference.
    pub ty: Type,
}

/// The declaration of the events, or of the outputs.
pub enum Events {
    Declared { attrs: Attrs, lifetimes: Generics, variants: Vec<Variant> },
    Foreign(Type),
}

pub struct Trace {
    pub attrs: Attrs,
    /// A name, or `_`.
    pub step: Token,
    pub block: Code,
}

pub struct Claim {
    pub site: Site,
    pub text: String,
    pub condition: Condition,
    pub kind: ClaimKind,
}

pub enum ClaimKind {
    Never,
    NeverBefore(Name),
    NeverAfter(Name),
    Reachable,
}

/// A state, a history or the machine.
pub struct State {
    pub attrs: Attrs,
    pub kind: Kind,
    pub name: Name,
    pub body: Body,
}

#[derive(Default)]
pub struct Body {
    pub fields: Vec<Field>,
    /// The state's `initial`, or a history's default.
    pub initial: Option<Target>,
    pub enter: Option<Code>,
    pub exit: Option<Code>,
    pub update: Option<UpdateBlock>,
    pub pause: Option<Pause>,
    /// The inner states and the histories.
    pub states: Vec<State>,
    pub defers: Vec<Defer>,
    pub activities: Vec<Activity>,
    pub invariants: Vec<Code>,
    pub transitions: Vec<Transition>,
    /// Whether an item was skipped after a syntax error.
    pub is_damaged: bool,
}

pub struct Field {
    pub attrs: Attrs,
    pub vis: Vec<Token>,
    pub name: Name,
    pub ty: Type,
    pub default: Option<Code>,
    /// A `child` is kept in a field, whose type and default the parser writes.
    pub child: Option<Box<Child>>,
}

pub struct Child {
    pub ty: Type,
    pub key: Option<Key>,
    /// The arguments for the child's `new`, with their brackets.
    pub arguments: Option<Code>,
    /// The place after `with`.
    pub context: Option<Code>,
    pub emits: Option<Emits>,
}

pub struct Key {
    pub name: Name,
    pub ty: Type,
    /// Empty if there is no limit.
    pub room: Vec<Token>,
    /// All between the brackets.
    pub text: String,
    pub site: Site,
}

pub struct Emits {
    pub site: Site,
    pub arms: Vec<Arm>,
}

pub struct Arm {
    pub pattern: Pattern,
    pub guard: Option<Code>,
    pub code: Code,
}

pub struct Defer {
    pub pattern: Pattern,
    pub guard: Option<Guard>,
}

/// `task` or `listen`.
pub struct Activity {
    pub attrs: Attrs,
    /// Where that word stands.
    pub site: Site,
    pub listens: bool,
    /// The path before `=`, or nothing.
    pub event: Vec<Token>,
    pub future: Code,
    pub guard: Option<Guard>,
}

pub struct Pause {
    pub site: Site,
    pub condition: Condition,
    /// The condition as it is written.
    pub text: String,
}

pub struct UpdateBlock {
    pub site: Site,
    pub dt: Option<Name>,
    pub block: Code,
}

pub struct Transition {
    pub attrs: Attrs,
    /// The trigger's tokens.
    pub site: Site,
    pub trigger: Trigger,
    /// The pattern of an event, or of a child's `done`.
    pub pattern: Option<Pattern>,
    /// The name in `on many name @ pattern`.
    pub run: Option<Name>,
    /// The child that the transition forwards to, or whose `done` it waits for.
    pub child: Option<Name>,
    /// The text of a child's `done`, such as `link.done(Failed)`.
    pub done_text: String,
    /// The duration and the name, if the trigger is a timer.
    pub delay: Option<Delay>,
    pub guard: Option<Guard>,
    pub try_block: Option<Code>,
    /// The expression after `match`.
    pub choice: Option<Code>,
    pub branches: Vec<Branch>,
}

pub struct Delay {
    /// The visibility of the timer's reader. Only a timer with a name has one.
    pub vis: Vec<Token>,
    pub name: Option<Name>,
    pub repeats: bool,
    pub code: Code,
    /// The value of a literal such as `250ms`.
    pub literal: Option<Duration>,
}

#[derive(Default)]
pub struct Branch {
    /// `pattern` and `guard` are set only for an arm of a `match`.
    pub pattern: Option<Pattern>,
    pub guard: Option<Code>,
    pub action: Option<Code>,
    /// `None` for `stay`.
    pub target: Option<Target>,
}

pub struct Target {
    pub site: Site,
    pub entries: Vec<Entry>,
}

pub struct Entry {
    pub name: Name,
    pub values: Vec<FieldValue>,
}

pub struct FieldValue {
    pub name: Name,
    pub code: Code,
}
