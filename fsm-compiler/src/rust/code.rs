//! An expression or a block, and what the reader found in it.

use super::Name;
use super::token::{self, Token};
use super::{Binding, MacroCall, OwnMacros, Verb, reader, text};
use crate::diagnostics::Site;
use proc_macro2::Span;

/// An expression, or a block with its braces.
pub struct Code {
    pub tokens: Vec<Token>,
    pub facts: Facts,
}

/// What the reader has found out about a piece of the user's code.
#[derive(Default)]
pub struct Facts {
    /// The variables that the code uses but doesn't declare.
    pub uses: Vec<Use>,
    /// The first `?`. This field and the next four count only what surely belongs to this very
    /// code. They leave out closures, `async` blocks, items, and macros that could make one of
    /// those.
    pub question_mark: Option<Span>,
    pub awaits: Option<Span>,
    pub returns: Vec<Return>,
    pub self_value: Option<Span>,
    /// A `break` or `continue` outside every loop.
    pub stray_jump: Option<Span>,
    /// Whether the code calls an unknown macro or can't be read, and so may return, fail or await.
    pub is_opaque: bool,
    /// Whether such a macro is given a `?` or a `return`.
    pub hints_at_exit: bool,
    /// The calls of the chart's own macros, in the order in which they run. `is_in!` has its own
    /// list.
    pub calls: Vec<MacroCall>,
    pub is_in: Vec<MacroCall>,
    /// What the `let`s directly in a block bind.
    pub lets: Vec<Binding>,
    /// The words given to unknown macros directly in a block, which may make a `let` of them.
    pub macro_words: Vec<String>,
    /// Whether a block's statements are complete and declare nothing, and so need no braces.
    pub is_self_contained: bool,
    /// Whether the code seems never to reach its end. Only rustc could be sure.
    pub may_diverge: bool,
    /// Whether this crate wrote the code, as the empty holder of a child.
    pub is_ours: bool,
}

/// How a piece of code uses one variable from outside it.
pub struct Use {
    pub name: String,
    /// Where the variable stands as an operand.
    pub places: Vec<Span>,
    /// False if the word stands only among an unknown macro's arguments, where it may not be a
    /// variable.
    pub is_sure: bool,
    /// Whether the variable stands as a whole value, and so may be moved.
    pub is_passed: bool,
    /// Whether the variable stands only as a key in `json!`, which takes a `&String` but no
    /// `&mut String`.
    pub is_only_a_key: bool,
    /// Where the variable first stands after a `*`.
    pub dereferenced: Option<Span>,
}

#[derive(Clone, Copy)]
pub struct Return {
    pub site: Site,
    pub gives: Gives,
}

/// A guess at an expression's type, from its syntax alone. Of several branches, the latest variant
/// in this list counts.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Gives {
    /// The expression seems to diverge.
    Never,
    /// `()`
    Nothing,
    Unknown,
    /// `Ok(…)` and `Err(…)`, each of which says only half of its type.
    Ok,
    Err,
    /// Such as `None` or `x.into()`, which need the type that is expected of them.
    Inferred,
}

/// A claim's condition, or as much of a guard as `is_in!` decides.
pub enum Condition {
    State(Name),
    Not(Box<Condition>),
    All(Vec<Condition>),
    Any(Vec<Condition>),
    Unknown,
}

impl Condition {
    /// The names in it, in written order.
    pub fn states(&self) -> Vec<&Name> {
        match self {
            Condition::State(name) => vec![name],
            Condition::Not(inner) => inner.states(),
            Condition::All(parts) | Condition::Any(parts) => {
                parts.iter().flat_map(Condition::states).collect()
            }
            Condition::Unknown => Vec::new(),
        }
    }
}

pub struct Guard {
    pub code: Code,
    pub condition: Condition,
    /// The parts of an `if let` chain. Empty for a plain guard.
    pub chain: Vec<Link>,
    /// What is bound at the end of the chain, each name once.
    pub bindings: Vec<Binding>,
}

/// `let pattern = value`, or with no pattern a test.
pub struct Link {
    pub pattern: Vec<Token>,
    pub value: Vec<Token>,
}

impl Code {
    pub fn expression(tokens: &[Token], macros: OwnMacros) -> Self {
        Guard::new(tokens, macros).code
    }

    pub fn block(braces: &Token, macros: OwnMacros) -> Self {
        let facts = reader::read_block(braces, macros);
        Code { tokens: vec![braces.clone()], facts }
    }

    pub fn site(&self) -> Site {
        token::site(&self.tokens)
    }

    pub fn text(&self) -> String {
        text(&self.tokens)
    }

    /// The statements of a block.
    pub fn statements(&self) -> &[Token] {
        self.tokens[0].contents()
    }

    pub fn use_of(&self, name: &str) -> Option<&Use> {
        self.facts.uses.iter().find(|used| used.name.as_str() == name)
    }

    /// Whether the code may use a variable of this name from around it.
    pub fn names(&self, name: &str) -> bool {
        self.use_of(name).is_some()
    }

    /// Whether evaluating the code can neither fail nor be observed.
    pub fn is_literal(&self) -> bool {
        self.facts.is_ours || is_literal(&self.tokens)
    }

    /// Whether the code looks like `Duration::from_secs(…)`, and so is no `Option`.
    pub fn makes_a_duration(&self) -> bool {
        let [path @ .., ty, colons, function, arguments] = &self.tokens[..] else { return false };
        let mut is_path = ty.is("Duration") && colons.is("::") && arguments.is_parens();
        for token in path {
            is_path &= token.is_any(&["::", "core", "std", "time"]);
        }
        is_path && (function.is("new") || function.text.as_bytes().starts_with(b"from_"))
    }

    pub fn has_call(&self, test: fn(Verb) -> bool) -> bool {
        self.facts.calls.iter().any(|call| test(call.verb))
    }

    /// Whether the code may return an error, in a machine that has an error type.
    pub fn may_fail(&self) -> bool {
        self.facts.question_mark.is_some() || self.facts.is_opaque
    }

    /// Like `may_fail`, for a block, which may also `return` an error.
    pub fn block_may_fail(&self) -> bool {
        let may_be_err =
            |returned: &Return| returned.gives.is_a_value() && returned.gives != Gives::Ok;
        self.may_fail() || self.facts.returns.iter().any(may_be_err)
    }

    pub fn may_end_early(&self) -> bool {
        self.may_fail() || !self.facts.returns.is_empty()
    }

    /// Whether the code may await, in an async machine.
    pub fn may_await(&self) -> bool {
        self.facts.awaits.is_some() || self.facts.is_opaque || self.has_call(Verb::calls_a_child)
    }

    /// Whether one `return`'s value may get its type from another's, so that all must stay as
    /// they are.
    pub fn returns_share_a_type(&self) -> bool {
        let (mut values, mut needs_type) = (0, false);
        for returned in &self.facts.returns {
            values += returned.gives.is_a_value() as usize;
            needs_type |= returned.gives.needs_its_type();
        }
        values > 1 && needs_type
    }
}

/// A literal, or an array or a tuple of them.
fn is_literal(tokens: &[Token]) -> bool {
    match tokens {
        [minus, number] => minus.is("-") && number.is_literal(),
        [group] if (group.is_brackets() || group.is_parens()) && !group.is_unread => {
            let mut are_all = true;
            for &item in &token::list(token::split(group.contents(), ";")[0]) {
                are_all &= is_literal(item);
            }
            are_all
        }
        [only] => only.is_literal() || only.is_any(&["true", "false", "None"]),
        _ => false,
    }
}

impl Guard {
    pub fn new(tokens: &[Token], macros: OwnMacros) -> Self {
        reader::read_guard(token::unwrapped(tokens), macros)
    }
}

impl Gives {
    pub fn is_a_value(self) -> bool {
        !matches!(self, Gives::Never | Gives::Nothing)
    }

    pub fn needs_its_type(self) -> bool {
        matches!(self, Gives::Ok | Gives::Err | Gives::Inferred)
    }

    /// What an `if` or a `match` gives whose branches give these.
    pub fn or(self, other: Gives) -> Gives {
        match if self as u8 > other as u8 { (self, other) } else { (other, self) } {
            (Gives::Ok | Gives::Err, least) if least != Gives::Never && self != other => {
                Gives::Inferred
            }
            (greatest, _) => greatest,
        }
    }
}
