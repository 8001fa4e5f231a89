//! A chart as it was written. No name is resolved yet.

use crate::diagnostics::{Diagnostics, Site};
use crate::rust::{Code, Pattern, Token, Type, token};
pub use crate::rust::{Condition, Guard, Name};
use fsm_explore::Kind;
use proc_macro2::{Ident, TokenStream};
use quote::ToTokens;
use std::collections::BTreeSet;
use std::time::Duration;

pub struct File {
    /// The path of `fsm-core`.
    pub core: TokenStream,
    pub known_cfg: TokenStream,
    pub source: TokenStream,
    /// A `cfg` predicate that must be decided before the charts mean anything.
    pub unknown_cfg: Option<TokenStream>,
    pub machines: Vec<Machine>,
    /// Errors outside any machine.
    pub stray: Diagnostics,
}

#[derive(Default)]
pub struct Attrs {
    /// Everything but `fsm`, `cfg` and `cfg_attr`.
    pub forwarded: Vec<Attr>,
    pub settings: Vec<Setting>,
}

pub struct Derive<'a> {
    pub path: &'a [Token],
    /// Its name, if it is one of the standard library's.
    pub std_name: Option<&'a str>,
}

impl Attrs {
    pub fn docs(&self) -> impl Iterator<Item = &Attr> {
        self.forwarded.iter().filter(|attr| attr.is("doc"))
    }

    pub fn derives(&self) -> impl Iterator<Item = Derive<'_>> {
        const STD: [&str; 9] =
            ["Clone", "Copy", "Debug", "Default", "Eq", "Hash", "Ord", "PartialEq", "PartialOrd"];
        let lists = self.forwarded.iter().filter(|a| a.is("derive")).filter_map(|a| a.meta.get(1));
        lists.flat_map(|list| token::list(list.children())).map(|path| {
            let words: Vec<_> = token::unwrapped(path).iter().filter(|t| !t.is("::")).collect();
            let is_std =
                words.len() == 1 || words.first().is_some_and(|w| w.is_any(&["core", "std"]));
            let name = words.last().filter(|last| is_std && last.is_any(&STD));
            Derive { path, std_name: name.map(|name| name.text.as_str()) }
        })
    }
}

pub struct Attr {
    /// What stands between the brackets.
    pub meta: Vec<Token>,
    pub tokens: TokenStream,
}

impl Attr {
    pub fn is(&self, name: &str) -> bool {
        self.meta.first().is_some_and(|first| first.is(name))
    }
}

impl ToTokens for Attr {
    fn to_tokens(&self, stream: &mut TokenStream) {
        self.tokens.to_tokens(stream);
    }
}

/// One entry of `#[fsm(…)]`.
pub struct Setting {
    pub name: Name,
    pub value: Vec<Token>,
}

pub struct Machine {
    pub vis: TokenStream,
    /// Whether the visibility is a plain `pub`.
    pub is_public: bool,
    pub is_async: bool,
    pub generics: syn::Generics,
    pub headers: Headers,
    /// The machine as the outermost state.
    pub root: State,
    pub lost: Lost,
    pub syntax_errors: Diagnostics,
}

#[derive(Default)]
pub struct Headers {
    pub context: Option<Context>,
    pub events: Option<Events>,
    pub state_attrs: Attrs,
    pub error: Option<Type>,
    pub trace: Option<Trace>,
    pub claims: Vec<Claim>,
}

/// What was skipped after syntax errors, so that nothing is blamed on its absence.
#[derive(Default)]
pub struct Lost {
    pub words: BTreeSet<String>,
    /// Whether a state, field, event or header may be among it.
    pub declarations: bool,
    pub events: bool,
}

pub struct Context {
    pub name: Name,
    pub mutable: bool,
    /// The type behind the reference.
    pub ty: Type,
}

pub enum Events {
    Declared { attrs: Attrs, lifetimes: Vec<syn::LifetimeParam>, variants: Vec<Variant> },
    Foreign(Type),
}

pub struct Variant {
    pub attrs: Attrs,
    pub name: Name,
    pub shape: Shape,
    pub fields: Vec<Payload>,
    pub discriminant: Option<Code>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    Unit,
    Tuple,
    Struct,
}

pub struct Payload {
    pub attrs: Attrs,
    pub name: Option<Name>,
    pub ty: Type,
}

pub struct Trace {
    pub attrs: Attrs,
    pub step: Ident,
    pub block: Code,
}

pub struct Claim {
    pub site: Site,
    pub text: String,
    pub kind: ClaimKind,
}

pub enum ClaimKind {
    Never { condition: Condition, before: Option<Name> },
    Reachable(Name),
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
    /// Of a history: its default.
    pub initial: Option<Target>,
    pub enter: Option<Code>,
    pub exit: Option<Code>,
    pub update: Option<UpdateBlock>,
    pub children: Vec<State>,
    pub defers: Vec<Pattern>,
    pub transitions: Vec<Transition>,
    /// Whether an item was skipped after a syntax error.
    pub is_damaged: bool,
}

pub struct Field {
    pub attrs: Attrs,
    pub vis: TokenStream,
    pub name: Name,
    pub ty: Type,
    pub default: Option<Code>,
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
    pub guard: Option<Guard>,
    pub attempt: Option<Code>,
    /// The expression after `match`.
    pub choice: Option<Code>,
    pub branches: Vec<Branch>,
}

impl Transition {
    /// Whether it has a `try` or a `match`, and so is taken alone.
    pub fn decides_late(&self) -> bool {
        self.attempt.is_some() || self.choice.is_some()
    }

    pub fn arm_guards(&self) -> impl Iterator<Item = &Code> {
        self.branches.iter().flat_map(|branch| &branch.arm).flat_map(|arm| &arm.guard)
    }

    /// All its code that runs once it has been selected.
    pub fn code_after_guard(&self) -> impl Iterator<Item = &Code> {
        let branches = self.branches.iter().flat_map(Branch::code);
        self.attempt.iter().chain(&self.choice).chain(self.arm_guards()).chain(branches)
    }

    /// Such as `dial() is Ok(socket)`.
    pub fn arm_text(&self, branch: &Branch) -> Option<String> {
        let (choice, arm) = (self.choice.as_ref()?, branch.arm.as_ref()?);
        let guard = arm.guard.as_ref().map(|guard| format!(" if {}", guard.text()));
        Some(format!("{} is {}{}", choice.text(), arm.pattern.text(), guard.unwrap_or_default()))
    }

    /// Such as `on Coin(n)` or `after 2s`.
    pub fn trigger_text(&self) -> String {
        match &self.trigger {
            Trigger::Event(pattern) => format!("on {}", pattern.text()),
            Trigger::After(delay) => format!("after {}", delay.code.text()),
            Trigger::Update => "on update".to_owned(),
            Trigger::Done => "on done".to_owned(),
            Trigger::Always => "always".to_owned(),
        }
    }
}

pub enum Trigger {
    Event(Pattern),
    After(Delay),
    Update,
    Done,
    Always,
}

pub struct Delay {
    pub code: Code,
    /// The value of a literal such as `250ms`.
    pub literal: Option<Duration>,
}

pub struct Branch {
    pub arm: Option<Arm>,
    pub action: Option<Code>,
    /// `None` for `stay`.
    pub target: Option<Target>,
}

impl Branch {
    /// Its `do` block and its target's values.
    pub fn code(&self) -> impl Iterator<Item = &Code> {
        self.action.iter().chain(self.target.iter().flat_map(Target::code))
    }
}

pub struct Arm {
    pub pattern: Pattern,
    pub guard: Option<Code>,
}

pub struct Target {
    pub site: Site,
    pub entries: Vec<Entry>,
}

impl Target {
    pub fn code(&self) -> impl Iterator<Item = &Code> {
        self.entries.iter().flat_map(|entry| &entry.values).map(|value| &value.code)
    }

    pub fn text(&self) -> String {
        let names: Vec<&str> = self.entries.iter().map(|entry| entry.name.text.as_str()).collect();
        if names.len() == 1 { names.concat() } else { format!("({})", names.join(", ")) }
    }
}

pub struct Entry {
    pub name: Name,
    pub values: Vec<FieldValue>,
}

pub struct FieldValue {
    pub name: Name,
    pub code: Code,
}
