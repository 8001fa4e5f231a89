//! Reads Rust's operands, types and patterns, to find where each ends and what it does.
//!
//! It builds no tree and refuses nothing. Where a group doesn't read as Rust, it skips a token at a
//! time and reads on, unsure of all that it finds there. It never goes back over a group.

mod blocks;
mod generics;
mod macros;
mod operands;
mod operators;
mod patterns;
mod scope;
mod types;

pub use generics::{Misread, read_parameters, read_where};

use super::token::{Role, Token};
use super::{Binding, Code, Condition, Coverage, Facts, Gives, Guard, Link, MacroCall, OwnMacros};
use fsm_chart::Times;

/// Expressions, types and patterns nested deeper than this are an error.
const DEEPEST: usize = 256;

/// Whether `Name { … }` is a struct here, or the braces belong to what the expression stands in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Braces {
    MakeStructs,
    EndIt,
}

/// `None` if the tokens are not what was to be read.
type Read<T = ()> = Option<T>;

struct Reader<'t> {
    tokens: &'t [Token],
    at: usize,
    place: Place,
    depth: usize,
    /// Whether it only looks for the end, and so stays out of groups and gives no token a role.
    skims: bool,
    /// How often it has had to skip.
    skips: usize,
    facts: Facts,
    /// The local variables in scope, innermost last.
    scope: Vec<Binding>,
    /// What the pattern being read binds.
    fresh: Vec<Binding>,
    chart_macros: OwnMacros,
    /// The `macro_rules!` defined so far, and the chart's macros that their bodies call.
    own_macros: Vec<&'t Token>,
    own_calls: Vec<MacroCall>,
    /// The statements of the chart's block that is being read, whose value goes nowhere.
    outermost_block: &'t [Token],
    /// Whether a fragment among those statements is being read.
    is_in_open_fragment: bool,
    /// The keys of the `json!` being read.
    json_keys: Vec<&'t str>,
    /// The start of an expression, already read as if it were a whole statement.
    first_operand: Option<Value>,
    /// In the outermost expression: where each `&&` is, and each `let`'s `=`.
    ands: Vec<usize>,
    let_equals: Vec<usize>,
}

/// What lies around the token being read.
#[derive(Clone, Copy)]
struct Place {
    /// How often this place runs when the whole code does, if nothing leaves early.
    times: Times,
    in_loop: bool,
    /// In a closure, an `async` block or an item, which have their own `return`, `?` and `.await`.
    is_apart: bool,
    /// In an item, which sees no variable from outside.
    in_item: bool,
    /// In tokens that may not mean what they would in plain Rust.
    is_unsure: bool,
    /// Whether a `return` here is taken to end the block, though the place may be unsure.
    trusts_returns: bool,
    /// In a type, and outside any function's signature, which has elision rules of its own.
    elides: bool,
}

/// What is known of an expression.
struct Value {
    condition: Condition,
    gives: Gives,
}

impl Value {
    const UNKNOWN: Value = Value::of(Gives::Unknown);

    const fn of(gives: Gives) -> Value {
        Value { condition: Condition::Unknown, gives }
    }
}

/// How many tokens the expression at the start has, if there is one.
pub fn expression_len(tokens: &[Token], braces: Braces) -> Option<usize> {
    let mut reader = Reader::skimming(tokens);
    reader.expression(braces)?;
    Some(reader.at)
}

pub fn pattern_len(tokens: &[Token]) -> Option<usize> {
    let mut reader = Reader::skimming(tokens);
    reader.pattern()?;
    Some(reader.at)
}

pub fn type_len(tokens: &[Token]) -> Option<usize> {
    let mut reader = Reader::skimming(tokens);
    reader.ty()?;
    Some(reader.at)
}

/// Marks the fragments that need brackets, in tokens of any other kind.
pub fn keep_grouping(tokens: &[Token]) {
    for token in tokens {
        if token.is_fragment || token.holds_fragment() {
            return Reader::new(tokens).read_on();
        }
    }
}

pub(super) fn read_block(braces: &Token, macros: OwnMacros) -> Facts {
    let mut reader = Reader::new(braces.children());
    (reader.depth, reader.chart_macros, reader.outermost_block) = (1, macros, braces.children());
    let gives = reader.whole(Reader::outermost_statements).gives;
    reader.facts.may_diverge = gives == Gives::Never;
    reader.facts.is_self_contained &= reader.skips == 0;
    for binding in reader.scope {
        if !binding.looks_constant() {
            reader.facts.lets.push(binding);
        }
    }
    reader.facts
}

pub(super) fn read_guard(tokens: &[Token], macros: OwnMacros) -> Guard {
    let mut reader = Reader::new(tokens);
    (reader.place.times, reader.chart_macros) = (Times::AtMostOnce, macros);
    let condition = reader.whole(Reader::any_expression).condition;
    let (mut chain, mut bindings) = (Vec::new(), Vec::<Binding>::new());
    if !reader.let_equals.is_empty() {
        reader.ands.push(tokens.len());
        let mut start = 0;
        for &end in &reader.ands {
            let mut link = Link { pattern: Vec::new(), value: tokens[start..end].to_vec() };
            for &equals in &reader.let_equals {
                if start < equals && equals < end && tokens[start].is("let") {
                    link.pattern = tokens[start + 1..equals].to_vec();
                    link.value = tokens[equals + 1..end].to_vec();
                }
            }
            chain.push(link);
            start = end + 1;
        }
        while let Some(binding) = reader.scope.pop() {
            if !binding.looks_constant() && scope::find(&bindings, &binding.name).is_none() {
                bindings.insert(0, binding);
            }
        }
    }
    Guard {
        code: Code { tokens: tokens.to_vec(), facts: reader.facts },
        condition,
        chain,
        bindings,
    }
}

pub(super) fn read_pattern(tokens: &[Token]) -> Vec<Binding> {
    let mut reader = Reader::new(tokens);
    // A mistake in a pattern is rustc's to explain.
    let _ = reader.pattern();
    reader.fresh
}

/// Of a variant's fields, or else of the tokens.
pub(super) fn read_coverage(tokens: &[Token], fields: Option<&Token>) -> Coverage {
    let mut reader = Reader::new(tokens);
    let accepts_all = match fields {
        Some(group) => reader.field_patterns(group),
        None => matches!(reader.pattern(), Some(true)) && reader.is_at_end(),
    };
    if !accepts_all {
        return Coverage::Some;
    }
    let mut bare = Vec::new();
    for binding in reader.fresh {
        if !binding.is_sure {
            bare.push(binding.name.ident);
        }
    }
    Coverage::All(bare)
}

pub(super) fn read_type(tokens: &[Token]) {
    let mut reader = Reader::new(tokens);
    reader.place.elides = true;
    let _ = reader.ty();
}

impl<'t> Reader<'t> {
    fn new(tokens: &'t [Token]) -> Self {
        Reader {
            tokens,
            at: 0,
            place: Place {
                times: Times::Once,
                in_loop: false,
                is_apart: false,
                in_item: false,
                is_unsure: false,
                trusts_returns: true,
                elides: false,
            },
            depth: 0,
            skims: false,
            skips: 0,
            facts: Facts::default(),
            scope: Vec::new(),
            fresh: Vec::new(),
            own_macros: Vec::new(),
            own_calls: Vec::new(),
            chart_macros: OwnMacros::default(),
            outermost_block: &[],
            is_in_open_fragment: false,
            json_keys: Vec::new(),
            first_operand: None,
            ands: Vec::new(),
            let_equals: Vec::new(),
        }
    }

    fn skimming(tokens: &'t [Token]) -> Self {
        Reader { skims: true, ..Reader::new(tokens) }
    }

    fn mark(&self, token: &Token, role: Role) {
        if !self.skims {
            token.role.set(role);
        }
    }

    fn ahead(&self, count: usize) -> Option<&'t Token> {
        let index = self.at + count;
        if index < self.tokens.len() { Some(&self.tokens[index]) } else { None }
    }

    fn peek(&self) -> Option<&'t Token> {
        self.ahead(0)
    }

    fn next(&mut self) -> Read<&'t Token> {
        let token = self.peek()?;
        self.at += 1;
        Some(token)
    }

    /// The text that far ahead. A group has none.
    fn text_ahead(&self, count: usize) -> &'t [u8] {
        match self.ahead(count) {
            Some(token) => token.text.as_bytes(),
            None => b"",
        }
    }

    fn is_ahead(&self, count: usize, test: fn(&Token) -> bool) -> bool {
        matches!(self.ahead(count), Some(token) if test(token))
    }

    fn is_at(&self, text: &str) -> bool {
        matches!(self.peek(), Some(token) if token.is(text))
    }

    fn is_at_end(&self) -> bool {
        self.at == self.tokens.len()
    }

    fn eat(&mut self, text: &str) -> bool {
        let is_there = self.is_at(text);
        self.at += is_there as usize;
        is_there
    }

    fn eat_if(&mut self, test: fn(&Token) -> bool) -> Read<&'t Token> {
        if self.is_ahead(0, test) { self.next() } else { None }
    }

    fn expect(&mut self, text: &str) -> Read {
        if self.eat(text) { Some(()) } else { None }
    }

    /// After an item of a list: `false` at its end.
    fn list_goes_on(&mut self) -> bool {
        self.eat(",") && !self.is_at_end()
    }

    fn skip_attributes(&mut self) -> bool {
        let start = self.at;
        while self.is_at("#") {
            let brackets = 1 + (self.text_ahead(1) == b"!") as usize;
            if !self.is_ahead(brackets, Token::is_brackets) {
                break;
            }
            self.at += brackets + 1;
        }
        self.at > start
    }

    /// Takes the `'name` of a lifetime or a label, and gives its `'`.
    fn eat_lifetime(&mut self) -> Read<&'t Token> {
        self.ahead(1)?.ident()?;
        self.expect("'")?;
        self.at += 1;
        Some(&self.tokens[self.at - 2])
    }

    /// Runs `read` one level deeper, and leaves the place as it was.
    fn deeper(&mut self, read: &mut dyn FnMut(&mut Self) -> Read<Value>) -> Read<Value> {
        if self.depth >= DEEPEST {
            self.facts.too_deep = self.facts.too_deep.or(self.peek().map(Token::span));
            return None;
        }
        let place = self.place;
        self.depth += 1;
        let value = read(self);
        (self.depth, self.place) = (self.depth - 1, place);
        value
    }

    /// Reads a group's contents.
    fn inside(&mut self, group: &'t Token, read: fn(&mut Self) -> Read<Value>) -> Value {
        let scope = self.scope.len();
        let value = self.inside_open(group, read);
        self.scope.truncate(scope);
        value
    }

    /// The same, but what they declare stays in scope.
    fn inside_open(&mut self, group: &'t Token, read: fn(&mut Self) -> Read<Value>) -> Value {
        if self.skims {
            return Value::UNKNOWN;
        }
        let (tokens, at, place) = (self.tokens, self.at, self.place);
        (self.tokens, self.at) = (group.children(), 0);
        self.depth += 1;
        let mut value = self.whole(read);
        if group.is_unread {
            self.assume_the_worst();
            value = Value::UNKNOWN;
        }
        (self.tokens, self.at, self.place, self.depth) = (tokens, at, place, self.depth - 1);
        value
    }

    /// Reads all that is left: with `read` if it can, or else as well as it can.
    fn whole(&mut self, read: fn(&mut Self) -> Read<Value>) -> Value {
        let (scope, place) = (self.scope.len(), self.place);
        match read(self) {
            Some(value) if self.is_at_end() => value,
            _ => {
                self.scope.truncate(scope);
                (self.place, self.first_operand) = (place, None);
                self.skips += 1;
                self.assume_the_worst();
                self.read_on();
                self.use_every_word(self.tokens);
                Value::UNKNOWN
            }
        }
    }

    /// Finds what it can in tokens that may not be Rust.
    fn read_on(&mut self) {
        let (scope, place) = (self.scope.len(), self.place);
        while let Some(token) = self.peek() {
            (self.place, self.first_operand) = (place, None);
            (self.place.is_unsure, self.place.times) = (true, Times::Any);
            let start = self.at;
            if self.statement().is_none() && self.at == start {
                self.at += 1;
                self.facts.hints_at_exit |= token.is("?") && !self.place.is_apart;
                if token.inner.is_some() {
                    self.inside(token, Reader::statements);
                }
            }
        }
        self.scope.truncate(scope);
        self.place = place;
    }

    /// Notes that something here may return, fail or await.
    fn assume_the_worst(&mut self) {
        self.facts.is_opaque |= !self.place.is_apart;
    }

    /// From here on, the place runs at most once.
    fn under_condition(&mut self) {
        if self.place.times == Times::Once {
            self.place.times = Times::AtMostOnce;
        }
    }

    /// Whether a `?`, an `.await` or a `return` here surely concerns the whole code.
    fn is_in_the_open(&self) -> bool {
        !self.place.is_apart && !self.place.is_unsure
    }
}
