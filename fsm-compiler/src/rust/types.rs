//! A type, and its elided lifetimes, which some places need named.

use super::token::{self, Role, Token};
use super::{outline, reader, text};
use crate::diagnostics::Site;
use proc_macro2::{Delimiter, Ident, Punct, Spacing, Span, TokenStream};
use quote::{ToTokens, quote};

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
            [both, rest @ ..] if both.is("&&") => {
                let second = token::lex(both.trees().skip(1).collect());
                return Some((Type::new(&[&second, rest].concat()), false));
            }
            _ => return None,
        };
        Some((Type { tokens: referent.to_vec() }, is_mutable))
    }

    /// The type without any brackets that only group it.
    pub fn bare(&self) -> &[Token] {
        let mut tokens = token::unwrapped(&self.tokens);
        while let [group] = tokens {
            let inner = group.contents();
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

    /// Whether the type contains `'name`.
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
            _ => mark_elided(token.contents()),
        }
        // In `&'a (A, B)`, the `a` names no function.
        if token.is("'") {
            tokens = rest.get(1..).unwrap_or_default();
        }
    }
}

/// The lifetime of this name, as the macro's own tokens.
pub fn lifetime(name: &str) -> TokenStream {
    let (tick, name) = (Punct::new('\'', Spacing::Joint), Ident::new(name, Span::call_site()));
    quote!(#tick #name)
}

/// `'stem`, `'stem1`, `'stem2` and so on.
pub fn numbered_lifetime(stem: &str, number: usize) -> TokenStream {
    if number == 0 { lifetime(stem) } else { lifetime(&format!("{stem}{number}")) }
}

/// A type's tokens, with a name for each elided lifetime. `name` is given their numbers, from zero.
pub fn with_lifetimes(tokens: &[Token], name: &dyn Fn(usize) -> TokenStream) -> TokenStream {
    let mut count = 0;
    name_lifetimes(tokens, &mut || {
        count += 1;
        name(count - 1)
    })
}

fn name_lifetimes(tokens: &[Token], next: &mut dyn FnMut() -> TokenStream) -> TokenStream {
    let (mut named, mut tokens) = (TokenStream::new(), tokens.iter());
    while let Some(token) = tokens.next() {
        let pieces = match token.role.get() {
            // The `_` of `'_` is dropped.
            Role::ElidedLifetime if token.is("'") => {
                vec![tokens.next().map(|_| next()).unwrap_or_default()]
            }
            Role::ElidedLifetime if token.is("&&") => vec![quote!(&), next(), quote!(&)],
            Role::ElidedLifetime => vec![quote!(&), next()],
            Role::ElidedLifetimes => vec![quote!(&), next(), quote!(&), next()],
            _ if token.holds_role() => vec![token.around(name_lifetimes(token.contents(), next))],
            _ => vec![token.to_token_stream()],
        };
        named.extend(pieces);
    }
    named
}

impl ToTokens for Type {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        tokens.extend(token::stream(&self.tokens));
    }
}
