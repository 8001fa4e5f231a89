//! What a pattern binds and which alternatives it has.

use super::token::{self, Name, Token};
use super::{reader, text};
use crate::diagnostics::Site;
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};

#[derive(Clone)]
pub struct Pattern {
    pub tokens: Vec<Token>,
    pub bindings: Vec<Binding>,
    /// The bare words that Rust's naming convention makes constants. They could bind all the same.
    pub constants: Vec<Name>,
}

#[derive(Clone)]
pub struct Binding {
    pub name: Name,
    pub by_ref: bool,
    pub mutable: bool,
    /// A bare word is a constant if one is in scope, which only rustc can tell.
    pub is_sure: bool,
}

/// Which values a pattern accepts.
#[derive(Clone)]
pub enum Coverage {
    /// All, provided that none of these bare words is a constant.
    All(Vec<Ident>),
    Some,
}

impl Binding {
    /// Goes by Rust's naming convention: a constant or a variant starts in upper case.
    pub fn looks_constant(&self) -> bool {
        !self.is_sure && self.name.looks_constant()
    }
}

impl Name {
    pub fn looks_constant(&self) -> bool {
        for c in self.text.chars() {
            if c != '_' {
                return c.is_uppercase();
            }
        }
        false
    }
}

impl Pattern {
    pub fn new(tokens: &[Token]) -> Self {
        let (mut bindings, mut constants) = (Vec::new(), Vec::new());
        for binding in reader::read_pattern(tokens) {
            if binding.looks_constant() {
                constants.push(binding.name);
            } else {
                bindings.push(binding);
            }
        }
        Pattern { tokens: tokens.to_vec(), bindings, constants }
    }

    /// An event's pattern, in which a lone identifier never binds.
    pub fn of_event(tokens: &[Token]) -> Self {
        let mut pattern = Pattern::new(tokens);
        for alternative in Self::alternatives_of(tokens) {
            let [lone] = alternative else { continue };
            if let Some(at) = pattern.bindings.iter().position(|b| b.name.text == lone.word()) {
                pattern.bindings.remove(at);
            }
        }
        pattern
    }

    /// Which values the patterns for a variant's fields accept.
    pub fn coverage_of(fields: &Token) -> Coverage {
        reader::read_fields(fields)
    }

    pub fn site(&self) -> Site {
        token::site(&self.tokens)
    }

    pub fn text(&self) -> String {
        text(&self.tokens)
    }

    /// Each alternative, without any `name @` before it. None is empty.
    pub fn alternatives(&self) -> Vec<&[Token]> {
        let mut found = self.written_alternatives();
        found.retain(|tokens| !tokens.is_empty());
        found
    }

    /// Also the empty ones, as in `A |`.
    pub fn written_alternatives(&self) -> Vec<&[Token]> {
        Self::alternatives_of(&self.tokens)
    }

    fn alternatives_of(tokens: &[Token]) -> Vec<&[Token]> {
        let mut found = Vec::new();
        for (_, alternative) in binders_and_alternatives(tokens) {
            match nested_pattern(alternative) {
                Some(inner) => found.append(&mut Self::alternatives_of(inner)),
                None => found.push(alternative),
            }
        }
        found
    }

    /// The pattern with something put before each alternative.
    pub fn with_prefix(&self, prefix: &dyn Fn(&[Token]) -> TokenStream) -> TokenStream {
        with_prefix(&self.tokens, prefix)
    }
}

fn with_prefix(tokens: &[Token], prefix: &dyn Fn(&[Token]) -> TokenStream) -> TokenStream {
    let mut stream = TokenStream::new();
    for (binder, alternative) in binders_and_alternatives(tokens) {
        if !stream.is_empty() {
            quote!(|).to_tokens(&mut stream);
        }
        if let ([name @ .., _], [any]) = (binder, alternative) {
            // `e @ _` is how a chart must say it, but Clippy would ask for `e`.
            if any.is("_") {
                token::stream(name).to_tokens(&mut stream);
                continue;
            }
        }
        token::stream(binder).to_tokens(&mut stream);
        if let Some(inner) = nested_pattern(alternative) {
            let inner = with_prefix(inner, prefix);
            quote!((#inner)).to_tokens(&mut stream);
        } else {
            prefix(alternative).to_tokens(&mut stream);
            token::stream(alternative).to_tokens(&mut stream);
        }
    }
    stream
}

/// Outside all groups, a pattern's `|` and `@` have no other meaning.
fn binders_and_alternatives(tokens: &[Token]) -> Vec<(&[Token], &[Token])> {
    let tokens = match token::unwrapped(tokens) {
        [bar, rest @ ..] if bar.is("|") => rest,
        tokens => tokens,
    };
    let mut parts = Vec::new();
    for part in token::split(tokens, "|") {
        let mut start = 0;
        while let Some(at) = token::position(&part[start..], &["@"]) {
            start += at + 1;
        }
        parts.push(part.split_at(start));
    }
    parts
}

/// The pattern inside brackets that only group it.
fn nested_pattern(tokens: &[Token]) -> Option<&[Token]> {
    let [group] = tokens else { return None };
    let inner = group.children();
    let is_tuple = match inner {
        [] => true,
        [only] => only.is(".."),
        _ => token::position(inner, &[","]).is_some(),
    };
    let is_nested =
        group.is_invisible_group() && !group.is_unread || group.is_parens() && !is_tuple;
    is_nested.then_some(inner)
}
