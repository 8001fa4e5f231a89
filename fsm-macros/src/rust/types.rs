//! A type, and its elided lifetimes, which some places need named.

use super::token::{self, Role, Token};
use super::{reader, text};
use crate::diagnostics::Site;
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::Lifetime;

#[derive(Clone)]
pub struct Type {
    pub tokens: Vec<Token>,
}

impl Type {
    pub fn new(tokens: &[Token]) -> Self {
        reader::read_type(tokens);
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
            if !group.is_parens() || reader::type_len(inner) != Some(inner.len()) {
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

    /// Whether it holds `'_`, or a reference without a lifetime.
    pub fn has_elided_lifetime(&self) -> bool {
        !self.with_named_lifetimes("any").1.is_empty()
    }

    /// This type with each elided lifetime named after `stem`, and those names.
    pub fn with_named_lifetimes(&self, stem: &str) -> (TokenStream, Vec<Lifetime>) {
        let mut names = Vec::new();
        (name_lifetimes(&self.tokens, stem, &mut names), names)
    }
}

fn name_lifetimes(tokens: &[Token], stem: &str, names: &mut Vec<Lifetime>) -> TokenStream {
    let mut named = TokenStream::new();
    let mut index = 0;
    while let Some(token) = tokens.get(index) {
        index += 1;
        let role = token.role.get();
        if role == Role::ElidedLifetime && token.is("'") {
            fresh_lifetime(stem, names).to_tokens(&mut named);
            index += 1;
        } else if role == Role::ElidedLifetime || role == Role::ElidedLifetimes {
            let first = fresh_lifetime(stem, names);
            let and = if token.is("&&") { quote!(&) } else { TokenStream::new() };
            quote!(&#first #and).to_tokens(&mut named);
            if role == Role::ElidedLifetimes {
                fresh_lifetime(stem, names).to_tokens(&mut named);
            }
        } else if token.holds_role() {
            let inner = name_lifetimes(token.children(), stem, names);
            token.with_contents(inner).to_tokens(&mut named);
        } else {
            token.to_tokens(&mut named);
        }
    }
    named
}

fn fresh_lifetime(stem: &str, names: &mut Vec<Lifetime>) -> Lifetime {
    let number = if names.is_empty() { String::new() } else { names.len().to_string() };
    let name = Lifetime::new(&format!("'{stem}{number}"), Span::call_site());
    names.push(name.clone());
    name
}

impl ToTokens for Type {
    fn to_tokens(&self, stream: &mut TokenStream) {
        token::stream(&self.tokens).to_tokens(stream);
    }
}
