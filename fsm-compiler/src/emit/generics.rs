//! Generic parameters: as the machine declares them, and those of them that another type takes.

use super::when;
use crate::rust::Generics;
use crate::rust::generics::{Param, ParamKind};
use crate::rust::token::stream;
use proc_macro2::TokenStream;
use quote::quote;

/// A list in angle brackets, which are left out if it is empty.
pub fn angled(items: impl IntoIterator<Item = TokenStream>) -> TokenStream {
    let items = Vec::from_iter(items);
    when(!items.is_empty(), || quote!(<#(#items),*>))
}

/// The machine's parameters with their bounds, between more lifetimes and more types, for an `impl`.
pub fn declared(
    generics: &Generics,
    lifetimes: &[TokenStream],
    types: &[TokenStream],
) -> TokenStream {
    let params = generics.params.iter().map(|param| stream(&param.declared));
    angled(lifetimes.iter().cloned().chain(params).chain(types.iter().cloned()))
}

/// The machine's parameters with their bounds and their defaults, for a type.
pub fn with_defaults(generics: &Generics) -> TokenStream {
    angled(generics.params.iter().map(|param| with_default(stream(&param.declared), param)))
}

fn with_default(declared: TokenStream, param: &Param) -> TokenStream {
    let default = stream(&param.default);
    if default.is_empty() { declared } else { quote!(#declared = #default) }
}

fn in_set<'g>(generics: &'g Generics, set: &[bool]) -> impl Iterator<Item = &'g Param> {
    generics.params.iter().zip(set).filter(|(_, is_taken)| **is_taken).map(|(param, _)| param)
}

pub fn argument_list(generics: &Generics, set: &[bool]) -> Vec<TokenStream> {
    in_set(generics, set).map(|param| stream(&param.argument)).collect()
}

pub fn arguments(generics: &Generics, set: &[bool]) -> TokenStream {
    angled(argument_list(generics, set))
}

/// These lifetimes, and then all the machine's parameters, as arguments.
pub fn all_arguments(generics: &Generics, lifetimes: &[TokenStream]) -> TokenStream {
    angled(lifetimes.iter().cloned().chain(argument_list(generics, &generics.set(true))))
}

/// The parameters of a type that takes only some, after lifetimes of its own. Their bounds go in
/// [`bounds`].
pub fn parameters(generics: &Generics, set: &[bool], lifetimes: Vec<TokenStream>) -> TokenStream {
    let keeps_defaults = in_set(generics, set).all(|param| generics.covers(set, &param.default));
    let params = in_set(generics, set).map(|param| {
        let is_const = param.kind == ParamKind::Const;
        let declared = stream(if is_const { &param.declared } else { &param.argument });
        if keeps_defaults { with_default(declared, param) } else { declared }
    });
    angled(lifetimes.into_iter().chain(params))
}

/// The `where` clause of a type that takes only some parameters.
pub fn bounds(generics: &Generics, set: &[bool]) -> TokenStream {
    let applying = generics.bounds.iter().filter(|bound| generics.applies(bound, set));
    let (bounded, bound): (Vec<_>, Vec<_>) =
        applying.map(|bound| (stream(&bound.bounded), stream(&bound.bound))).unzip();
    when(!bounded.is_empty(), || quote!(where #(#bounded: #bound,)*))
}

/// For each parameter in the set, a type that mentions it and owns nothing. Rust doesn't mind an
/// unused const parameter.
pub fn mentions(generics: &Generics, set: &[bool]) -> Vec<TokenStream> {
    let mention = |param: &Param| {
        let argument = stream(&param.argument);
        match param.kind {
            ParamKind::Lifetime => Some(quote!(&#argument ())),
            ParamKind::Type => Some(quote!(*const #argument)),
            ParamKind::Const => None,
        }
    };
    in_set(generics, set).filter_map(mention).collect()
}
