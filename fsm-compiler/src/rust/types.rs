//! A type, and its elided lifetimes, which some places need named.

use super::token::{self, Role, Token};
use super::{outline, reader, text};
use crate::diagnostics::Site;
use crate::writer::{Piece, Writer, when};
use proc_macro2::Delimiter;

pub struct Type {
    pub tokens: Vec<Token>,
}

impl Type {
    pub fn new(tokens: &[Token]) -> Self {
        reader::read_type(tokens);
        mark_elided(tokens);
        Type { tokens: tokens.to_vec() }
    }

    /// What this type refers to and whether mutably, if it is a reference without a lifetime.
    pub fn referent(&self) -> Option<(Type, bool)> {
        let (referent, is_mutable) = match token::unwrapped(&self.tokens) {
            [and, word, referent @ ..] if and.is("&") && word.is("mut") => (referent, true),
            [and, referent @ ..] if and.is("&") => (referent, false),
            _ => return None,
        };
        Some((Type { tokens: referent.to_vec() }, is_mutable))
    }

    /// The type without any brackets that only group it.
    pub fn bare(&self) -> &[Token] {
        let mut tokens = token::unwrapped(&self.tokens);
        while let [group] = tokens {
            let inner = group.children();
            if !group.is_parens() || outline::type_len(inner) != Some(inner.len()) {
                break;
            }
            tokens = token::unwrapped(inner);
        }
        tokens
    }

    pub fn site(&self) -> Site {
        token::site(&self.tokens)
    }

    pub fn text(&self) -> String {
        text(&self.tokens)
    }

    /// Whether it holds `'name`.
    pub fn has_lifetime(&self, name: &str) -> bool {
        let (mut is_found, mut after_tick) = (false, false);
        token::walk(&self.tokens, &mut |token| {
            is_found |= after_tick && token.is(name);
            after_tick = token.is("'");
        });
        is_found
    }

    /// How many lifetimes it elides, with `'_` or in a reference.
    pub fn elided_lifetimes(&self) -> usize {
        let mut count = 0;
        token::walk(&self.tokens, &mut |token| match token.role.get() {
            Role::ElidedLifetime => count += 1,
            Role::ElidedLifetimes => count += 2,
            _ => {}
        });
        count
    }
}

/// A function's signature has elision rules of its own, and a constant's `&` is an operator.
fn mark_elided(mut tokens: &[Token]) {
    while let [token, rest @ ..] = tokens {
        let has_lifetime = matches!(rest, [tick, ..] if tick.is("'"));
        tokens = rest;
        match (token.text.as_str(), rest) {
            (";", _) => return,
            ("'", [name, ..]) if name.is("_") => token.role.set(Role::ElidedLifetime),
            ("&", _) if has_lifetime => {}
            ("&&", _) if !has_lifetime => token.role.set(Role::ElidedLifetimes),
            ("&" | "&&", _) => token.role.set(Role::ElidedLifetime),
            ("->", _) => {
                tokens = &rest[outline::len_of(rest, syn::Type::without_plus).unwrap_or(0)..]
            }
            (_, [parameters, after @ ..])
                if parameters.is_parens() && (token.is_name() || token.is("fn")) =>
            {
                tokens = after
            }
            _ if token.is_braces() || token.role.get() == Role::Wrapped(Delimiter::Brace) => {}
            _ => mark_elided(token.children()),
        }
        // In `&'a (A, B)`, the `a` names no function.
        if token.is("'") {
            tokens = rest.get(1..).unwrap_or_default();
        }
    }
}

/// The name that [`WithLifetimes`] gives to an elided lifetime.
pub fn lifetime_name(stem: &str, number: usize) -> String {
    if stem.starts_with('\'') {
        stem.to_owned()
    } else if number == 0 {
        format!("'{stem}")
    } else {
        format!("'{stem}{number}")
    }
}

/// A type's tokens, with each elided lifetime named after a stem. A stem that starts with `'` is
/// the name of them all.
pub struct WithLifetimes<'t>(pub &'t [Token], pub &'t str);

impl Piece for WithLifetimes<'_> {
    fn write(&self, out: &mut Writer) {
        name_lifetimes(out, self.0, self.1, &mut 0);
    }
}

fn name_lifetimes(out: &mut Writer, mut tokens: &[Token], stem: &str, count: &mut usize) {
    while let [token, rest @ ..] = tokens {
        tokens = rest;
        let role = token.role.get();
        if let Role::ElidedLifetime | Role::ElidedLifetimes = role {
            put!(out, "#and #name", when(!token.is("'"), "&"), lifetime_name(stem, *count));
            *count += 1;
            if token.is("'") {
                tokens = &rest[1..];
            }
            put!(out, when(token.is("&&"), "&"));
            if let Role::ElidedLifetimes = role {
                lifetime_name(stem, *count).write(out);
                *count += 1;
            }
        } else if token.holds_role() {
            token.open(out);
            name_lifetimes(out, token.children(), stem, count);
            token.close(out);
        } else {
            token.write(out);
        }
    }
}

impl Piece for Type {
    fn write(&self, out: &mut Writer) {
        self.tokens.write(out);
    }
}
