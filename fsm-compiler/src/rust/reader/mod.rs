//! Notes what the chart must know of a piece of Rust, by visiting syn's tree of it.
//!
//! What syn refuses, such as half-typed code or a macro's own syntax, is read loosely: each part that
//! does parse is visited, and nothing found there is sure.

mod conditions;
mod expressions;
mod gives;
mod macros;
mod patterns;
mod scope;

use super::outline::{self, Braces, Outline};
use super::token::{self, Token};
use super::{Binding, Code, Condition, Coverage, Facts, Gives, Guard, Link, MacroCall, OwnMacros};
use fsm_chart::Times;
use proc_macro2::{TokenStream, TokenTree};
use syn::parse::discouraged::Speculative;
use syn::parse::{Parse, ParseStream, Parser};
use syn::visit::Visit;
use syn::{Block, Expr, Pat, Stmt};

/// Walks syn's tree of one piece of code, and collects its `Facts`.
#[derive(Default)]
struct Reader<'t> {
    outline: Outline<'t>,
    facts: Facts,
    place: Place,
    /// How many tokens the reader has had to skip.
    skips: usize,
    has_met_verbatim: bool,
    /// The local variables in scope, innermost last.
    scope: Vec<Binding>,
    chart_macros: OwnMacros,
    /// The `macro_rules!` defined so far, and the chart's macros that their bodies call.
    local_macros: Vec<&'t Token>,
    local_calls: Vec<MacroCall>,
    /// The last token of the chart's block that is being read, whose value goes nowhere.
    last_token: Option<&'t Token>,
    /// The keys of the `json!` being read.
    json_keys: Vec<&'t str>,
}

/// What lies around the node being visited.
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
}

impl Default for Place {
    fn default() -> Self {
        Place {
            times: Times::Once,
            in_loop: false,
            is_apart: false,
            in_item: false,
            is_unsure: false,
            trusts_returns: true,
        }
    }
}

/// Marks the fragments that need brackets, in tokens of any kind.
pub fn keep_grouping(tokens: &[Token]) {
    if tokens.iter().any(|token| token.is_fragment || token.holds_fragment()) {
        Reader::default().read_loosely(tokens);
    }
}

pub(super) fn read_block(braces: &Token, macros: OwnMacros) -> Facts {
    let tokens = braces.contents();
    let mut reader =
        Reader { chart_macros: macros, last_token: tokens.last(), ..Reader::default() };
    let Some(statements) = reader.parse_or_assume_the_worst(tokens, Block::parse_within) else {
        return reader.facts;
    };
    let mut lets = Vec::new();
    for statement in &statements {
        lets.extend(reader.statement(statement));
        reader.note_macro_words(statement);
    }
    let declares = |statement: &Stmt| matches!(statement, Stmt::Local(_) | Stmt::Item(_));
    // An unknown macro may declare something too.
    reader.facts.is_self_contained = tokens.last().is_none_or(|last| last.is(";"))
        && !tokens.iter().any(|token| token.is("#") || token.is_fragment)
        && !statements.iter().any(declares)
        && !reader.facts.is_opaque;
    reader.facts.may_diverge = reader.what_block_gives(&statements) == Gives::Never;
    reader.facts.lets = lets.into_iter().filter(|binding| !binding.looks_constant()).collect();
    reader.finish(tokens)
}

pub(super) fn read_guard(tokens: &[Token], macros: OwnMacros) -> Guard {
    let mut reader = Reader { chart_macros: macros, ..Reader::default() };
    reader.under_condition();
    let mut condition = Condition::Unknown;
    if let Some(expr) = reader.parse_or_assume_the_worst(tokens, Expr::parse) {
        reader.visit_expr(&expr);
        condition = reader.condition(&expr);
    }
    let (chain, mut bindings) = (let_chain(tokens), Vec::<Binding>::new());
    for binding in chain
        .iter()
        .flat_map(|link| read_pattern(&link.pattern))
        .filter(|binding| !binding.looks_constant())
    {
        bindings.retain(|earlier| !scope::is_same(&earlier.name, &binding.name));
        bindings.push(binding);
    }
    Guard {
        code: Code { tokens: tokens.to_vec(), facts: reader.finish(tokens) },
        condition,
        chain,
        bindings,
    }
}

/// The parts between the `&&`s, if any of them is a `let`.
fn let_chain(mut tokens: &[Token]) -> Vec<Link> {
    let mut chain = Vec::new();
    let has_let = token::position(tokens, &["let"]).is_some();
    while has_let && !tokens.is_empty() {
        let (pattern, rest) = match (tokens, token::position(tokens, &["="])) {
            ([word, ..], Some(equals)) if word.is("let") => {
                (&tokens[1..equals], &tokens[equals + 1..])
            }
            _ => (&tokens[..0], tokens),
        };
        let ends_link = |&end: &usize| {
            rest[end].is("&&")
                && outline::expression_len(&rest[..end], Braces::MakeStructs) == Some(end)
        };
        let end = (0..rest.len()).find(ends_link).unwrap_or(rest.len());
        chain.push(Link { pattern: pattern.to_vec(), value: rest[..end].to_vec() });
        tokens = rest.get(end + 1..).unwrap_or_default();
    }
    if chain.iter().all(|link| link.pattern.is_empty()) { Vec::new() } else { chain }
}

/// What the pattern binds. A mistake in it is rustc's to explain.
pub(super) fn read_pattern(tokens: &[Token]) -> Vec<Binding> {
    let (mut reader, mut bindings) = (Reader::default(), Vec::new());
    match reader.parse(tokens, Pat::parse_multi_with_leading_vert) {
        Some(pattern) => _ = reader.pattern(&pattern, &mut bindings),
        None => keep_grouping(tokens),
    }
    bindings
}

/// Which values a pattern accepts. With `fields`, this reads the patterns for a variant's fields,
/// and otherwise it reads `tokens`.
pub(super) fn read_coverage(tokens: &[Token], fields: Option<&Token>) -> Coverage {
    let (mut reader, mut bindings) = (Reader::default(), Vec::new());
    let accepts_all = match fields {
        Some(group) => reader.fields(group, &mut bindings),
        None => {
            let pattern = reader.parse(tokens, Pat::parse_multi_with_leading_vert);
            pattern.is_some_and(|pattern| reader.pattern(&pattern, &mut bindings))
        }
    };
    let bare =
        bindings.into_iter().filter(|binding| !binding.is_sure).map(|binding| binding.name.ident);
    if accepts_all { Coverage::All(bare.collect()) } else { Coverage::Some }
}

/// Marks the fragments that need brackets in a type, or in a constant that stands as a generic argument.
pub(super) fn read_type(tokens: &[Token]) {
    if tokens.iter().any(|token| token.is_fragment || token.holds_fragment()) {
        let mut reader = Reader::default();
        match reader.parse(tokens, syn::GenericArgument::parse) {
            Some(argument) => reader.visit_generic_argument(&argument),
            None => reader.read_loosely(tokens),
        }
    }
}

impl<'t> Reader<'t> {
    fn parse<T>(
        &mut self,
        tokens: &'t [Token],
        parse: fn(ParseStream<'_>) -> syn::Result<T>,
    ) -> Option<T> {
        if outline::is_too_deep(tokens) { None } else { parse.parse2(self.outline.of(tokens)).ok() }
    }

    fn parse_or_assume_the_worst<T>(
        &mut self,
        tokens: &'t [Token],
        parse: fn(ParseStream<'_>) -> syn::Result<T>,
    ) -> Option<T> {
        let parsed = self.parse(tokens, parse);
        if parsed.is_none() {
            self.assume_the_worst();
            self.read_loosely(tokens);
            self.use_every_word(tokens);
        }
        parsed
    }

    fn finish(mut self, tokens: &[Token]) -> Facts {
        if self.has_met_verbatim {
            self.use_every_word(tokens);
        }
        self.facts
    }

    /// syn keeps syntax that isn't stable as plain tokens.
    fn verbatim(&mut self, outline: &TokenStream) {
        self.has_met_verbatim |= !outline.is_empty();
        self.facts.is_opaque |= !outline.is_empty() && !self.place.is_apart;
        self.read_parts(outline.clone(), false);
    }

    /// Finds what it can in tokens that may not be Rust.
    fn read_loosely(&mut self, tokens: &'t [Token]) {
        let (outline, may_recurse) = (self.outline.of(tokens), !outline::is_too_deep(tokens));
        self.skips += usize::from(!may_recurse);
        self.read_parts(outline, may_recurse);
    }

    fn read_parts(&mut self, outline: TokenStream, may_recurse: bool) {
        self.scoped(|reader| {
            (reader.place.is_unsure, reader.place.times) = (true, Times::Any);
            let parts = |input: ParseStream<'_>| {
                while !input.is_empty() {
                    reader.read_part(input, may_recurse)?;
                }
                Ok(())
            };
            // This can't fail, since `read_part` accepts any token.
            let _ = parts.parse2(outline);
        });
    }

    fn read_part(&mut self, input: ParseStream<'_>, may_recurse: bool) -> syn::Result<()> {
        if let Some(statement) = may_recurse.then(|| attempt::<Stmt>(input)).flatten() {
            self.statement(&statement);
        } else if let Some(expr) = may_recurse.then(|| attempt::<Expr>(input)).flatten() {
            self.visit_expr(&expr);
            // What most macros take is a list or statements.
            self.skips += usize::from(!input.is_empty() && !input.peek(syn::Token![,]));
        } else if let Some(call) = attempt::<syn::Macro>(input) {
            self.visit_macro(&call);
        } else {
            match input.parse()? {
                TokenTree::Punct(punct) if matches!(punct.as_char(), ',' | ';') => return Ok(()),
                TokenTree::Punct(punct) => {
                    self.facts.hints_at_exit |= punct.as_char() == '?' && !self.place.is_apart
                }
                TokenTree::Group(group) => self.read_parts(group.stream(), may_recurse),
                TokenTree::Ident(_) | TokenTree::Literal(_) => {}
            }
            self.skips += 1;
        }
        Ok(())
    }

    /// Runs `read`, and then forgets the variables that it has declared and what it did to the place.
    fn scoped<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        let scope = self.scope.len();
        let value = self.placed(read);
        self.scope.truncate(scope);
        value
    }

    /// Like `scoped`, but the variables that `read` declares stay in scope.
    fn placed<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        let place = self.place;
        let value = read(self);
        self.place = place;
        value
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

/// Takes a `T` if one stands here, and else nothing.
fn attempt<T: Parse>(input: ParseStream<'_>) -> Option<T> {
    let ahead = input.fork();
    let value = ahead.parse().ok()?;
    input.advance_to(&ahead);
    Some(value)
}
