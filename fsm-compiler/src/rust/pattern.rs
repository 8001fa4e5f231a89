//! What a pattern binds and which alternatives it has.

use super::Name;
use super::token::{self, Token};
use super::{reader, text};
use crate::diagnostics::Site;
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};

pub struct Pattern {
    pub tokens: Vec<Token>,
    /// For a child's `done`, the pattern for its key. What that binds is among the bindings.
    pub key: Vec<Token>,
    pub bindings: Vec<Binding>,
    /// The bare words that Rust's naming convention makes constants. They could bind all the same.
    pub constants: Vec<Name>,
}

#[derive(Clone)]
pub struct Binding {
    pub name: Name,
    pub by_ref: bool,
    pub mutable: bool,
    /// Whether this is surely a binding. A bare word is a constant if one is in scope, which only
    /// rustc can tell.
    pub is_sure: bool,
}

/// Which values a pattern accepts.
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
        Pattern { tokens: tokens.to_vec(), key: Vec::new(), bindings, constants }
    }

    /// An event's pattern, in which a lone identifier never binds.
    pub fn of_event(tokens: &[Token]) -> Self {
        let mut pattern = Pattern::new(tokens);
        for &alternative in &Self::alternatives_of(tokens) {
            let [lone] = alternative else { continue };
            for at in 0..pattern.bindings.len() {
                if pattern.bindings[at].name.is(lone.word()) {
                    pattern.bindings.remove(at);
                    break;
                }
            }
        }
        pattern
    }

    /// What follows the `@` of an `on many`. The name before that is its first binding.
    pub fn of_run(name: &Name, tokens: &[Token]) -> Self {
        let run = Binding { name: name.clone(), by_ref: false, mutable: false, is_sure: true };
        let mut pattern = Pattern::of_event(tokens);
        pattern.bindings.insert(0, run);
        pattern
    }

    /// A child's `done`. Either part may be empty, and then accepts all.
    pub fn of_done(key: &[Token], result: &[Token]) -> Self {
        let (mut key, mut pattern) = (Pattern::new(key), Pattern::of_event(result));
        pattern.bindings.append(&mut key.bindings);
        pattern.constants.append(&mut key.constants);
        Pattern { key: key.tokens, ..pattern }
    }

    /// Which values the patterns for a variant's fields accept.
    pub fn coverage_of(fields: &Token) -> Coverage {
        reader::read_coverage(&[], Some(fields))
    }

    /// Which values a whole pattern accepts.
    pub fn coverage_of_whole(tokens: &[Token]) -> Coverage {
        reader::read_coverage(tokens, None)
    }

    pub fn site(&self) -> Site {
        token::site(&self.tokens)
    }

    pub fn text(&self) -> String {
        text(&self.tokens)
    }

    /// Each alternative, without any `name @` before it. In `A |`, the second is empty.
    pub fn alternatives(&self) -> Vec<&[Token]> {
        Self::alternatives_of(&self.tokens)
    }

    pub(super) fn alternatives_of(tokens: &[Token]) -> Vec<&[Token]> {
        let mut found = Vec::new();
        for &part in &parts(tokens) {
            let alternative = &part[binder_len(part)..];
            match nested_pattern(alternative) {
                Some(inner) => found.append(&mut Self::alternatives_of(inner)),
                None => found.push(alternative),
            }
        }
        found
    }

    /// The pattern, with what `rewrite` gives in the place of each alternative.
    pub fn rewritten(&self, rewrite: &dyn Fn(&[Token]) -> TokenStream) -> TokenStream {
        rewritten(&self.tokens, rewrite)
    }
}

impl ToTokens for Pattern {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        tokens.extend(token::stream(&self.tokens));
    }
}

fn rewritten(tokens: &[Token], rewrite: &dyn Fn(&[Token]) -> TokenStream) -> TokenStream {
    let parts = parts(tokens).into_iter().map(|part| {
        let (binder, alternative) = part.split_at(binder_len(part));
        let alternative = match (binder, alternative, nested_pattern(alternative)) {
            // `e @ _` is how a chart must say it, but Clippy would ask for `e`.
            ([name @ .., _], [any], _) if any.is("_") => return token::stream(name),
            (_, _, Some(inner)) => {
                let inner = rewritten(inner, rewrite);
                quote!((#inner))
            }
            _ => rewrite(alternative),
        };
        TokenStream::from_iter([token::stream(binder), alternative])
    });
    quote!(#(#parts)|*)
}

/// Outside all groups, a pattern's `|` and `@` have no other meaning.
fn parts(tokens: &[Token]) -> Vec<&[Token]> {
    match token::unwrapped(tokens) {
        [bar, rest @ ..] if bar.is("|") => token::split(rest, "|"),
        tokens => token::split(tokens, "|"),
    }
}

fn binder_len(part: &[Token]) -> usize {
    let mut len = part.len();
    while len > 0 && !part[len - 1].is("@") {
        len -= 1;
    }
    len
}

/// The pattern inside brackets that only group it.
fn nested_pattern(tokens: &[Token]) -> Option<&[Token]> {
    let [group] = tokens else { return None };
    let inner = group.contents();
    let is_tuple = match inner {
        [] => true,
        [only] => only.is(".."),
        _ => token::position(inner, &[","]).is_some(),
    };
    let is_nested =
        group.is_invisible_group() && !group.is_unread || group.is_parens() && !is_tuple;
    is_nested.then_some(inner)
}
