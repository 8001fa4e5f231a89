//! Calls of the chart's own macros.

use super::token::{self, Token};
use crate::diagnostics::Site;
use fsm_chart::Times;

/// Which macros are the chart's own, besides `raise!` and `is_in!`. In a machine that doesn't
/// declare what they act on, the names are the user's.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct OwnMacros {
    pub for_outputs: bool,
    pub for_children: bool,
    pub for_timers: bool,
}

/// One of the chart's own macros.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Verb {
    IsIn,
    Raise,
    Emit,
    Send,
    Start,
    Stop,
    Restart,
    Cancel,
    Left,
}

#[derive(Clone)]
pub struct MacroCall {
    pub verb: Verb,
    pub site: Site,
    pub arguments: Vec<Token>,
    pub times: Times,
    /// For a call of a child: the local variables in scope, which may hide what it is lent.
    pub locals: Vec<String>,
}

/// The arguments of `send!`, `start!` or `stop!`.
pub struct ChildCall<'t> {
    pub name: &'t Token,
    /// The brackets after the name.
    pub key: Option<&'t Token>,
    /// The other arguments, without a comma before or after them.
    pub rest: &'t [Token],
}

impl OwnMacros {
    pub fn verb(self, name: &Token) -> Option<Verb> {
        Some(match name.text.as_bytes() {
            b"is_in" => Verb::IsIn,
            b"raise" => Verb::Raise,
            b"emit" if self.for_outputs => Verb::Emit,
            b"send" if self.for_children => Verb::Send,
            b"start" if self.for_children => Verb::Start,
            b"stop" if self.for_children => Verb::Stop,
            b"restart" if self.for_timers => Verb::Restart,
            b"cancel" if self.for_timers => Verb::Cancel,
            b"left" if self.for_timers => Verb::Left,
            _ => return None,
        })
    }
}

impl Verb {
    pub fn name(self) -> &'static str {
        ["is_in!", "raise!", "emit!", "send!", "start!", "stop!", "restart!", "cancel!", "left!"]
            [self as usize]
    }

    pub fn names_a_timer(self) -> bool {
        self.changes_a_timer() || self == Verb::Left
    }

    pub fn changes_a_timer(self) -> bool {
        matches!(self, Verb::Restart | Verb::Cancel)
    }

    pub fn calls_a_child(self) -> bool {
        matches!(self, Verb::Send | Verb::Start | Verb::Stop)
    }
}

impl MacroCall {
    /// Whether the call stands in a block's own `macro_rules!`, which fills its arguments in.
    pub fn is_template(&self) -> bool {
        token::position(&self.arguments, &["$"]).is_some()
    }
}

impl<'t> ChildCall<'t> {
    pub fn of(arguments: &'t [Token]) -> Option<Self> {
        let (target, rest) = match token::position(arguments, &[","]) {
            Some(comma) => (&arguments[..comma], without_last_comma(&arguments[comma + 1..])),
            None => (arguments, &arguments[..0]),
        };
        match token::unwrapped(target) {
            [name] if name.is_name() => Some(ChildCall { name, key: None, rest }),
            [name, key] if name.is_name() && key.is_brackets() && !key.contents().is_empty() => {
                Some(ChildCall { name, key: Some(key), rest })
            }
            _ => None,
        }
    }

    /// Whether the key is `..`, which means every child.
    pub fn is_for_each(&self) -> bool {
        matches!(self.key, Some(key) if matches!(key.contents(), [dots] if dots.is("..")))
    }
}

pub fn without_last_comma(tokens: &[Token]) -> &[Token] {
    match tokens {
        [rest @ .., comma] if comma.is(",") => rest,
        _ => tokens,
    }
}

/// The patterns in a variant's brackets, but for any `..`.
pub fn without_rest(fields: &Token) -> Vec<proc_macro2::TokenStream> {
    let fields = token::list(fields.contents()).into_iter();
    fields.filter(|field| !matches!(field, [dots] if dots.is(".."))).map(token::stream).collect()
}

/// The first word of an event or an output, if it could be a variant that stands bare.
pub fn leading_name(tokens: &[Token]) -> Option<&Token> {
    match tokens {
        [_, next, ..] if next.is_any(&["::", "!"]) => None,
        [first, ..] if first.is_name() => Some(first),
        _ => None,
    }
}

/// `Name`, `Name(…)` or `Name { … }`, and no more.
pub fn lone_variant(tokens: &[Token]) -> Option<&Token> {
    match tokens {
        [_] => leading_name(tokens),
        [_, fields] if fields.is_parens() || fields.is_braces() => leading_name(tokens),
        _ => None,
    }
}

/// Whether a pattern in `emits` seems to name a bare variant. Only rustc knows a child's outputs,
/// so this goes by the spelling.
pub fn looks_like_a_variant(alternative: &[Token]) -> bool {
    match (leading_name(alternative), alternative) {
        (Some(name), [_]) => matches!(name.name(), Some(name) if name.looks_constant()),
        (Some(_), [_, fields]) => fields.inner.is_some(),
        _ => false,
    }
}
