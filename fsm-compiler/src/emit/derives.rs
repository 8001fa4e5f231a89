//! The user's derives, on the types beside the machine.
//!
//! A derive adds the bound `J::Out: Clone` only if `J::Out` is written in one of the type's own
//! fields. The machine's field says only `RetryState<J>`, so it has to mention `J::Out` too.

use super::{Emitter, when};
use crate::model::EventType;
use crate::rust::generics::ParamKind;
use crate::rust::token::{self, stream};
use crate::rust::{Derive, Generics, Token, Type, type_len};
use fsm_chart::{MACHINE, NodeIds};
use proc_macro2::TokenStream;
use quote::quote;

/// The derives for the state types: those on `states;`, and the standard library's derives on the
/// machine.
pub fn of_states(cx: &Emitter<'_>) -> TokenStream {
    let mut derives = cx.model.state_attrs.derives();
    for derive in cx.model[MACHINE].attrs.derives() {
        if !derive.std_name.is_empty()
            && derives.iter().all(|known| known.std_name != derive.std_name)
        {
            derives.push(derive);
        }
    }
    attribute(&derives)
}

/// The derives for the typestate wrappers: the standard library's derives on the machine. `Default`
/// is left out, since it could make a wrapper for a state that the machine isn't in.
pub fn of_wrappers(cx: &Emitter<'_>) -> TokenStream {
    let mut derives = cx.model[MACHINE].attrs.derives();
    derives.retain(|derive| !matches!(derive.std_name, "" | "Default"));
    attribute(&derives)
}

fn attribute(derives: &[Derive<'_>]) -> TokenStream {
    let paths = derives.iter().map(|derive| stream(derive.path));
    when(!derives.is_empty(), || quote!(#[derive(#(#paths),*)]))
}

/// The type `ty`, written so that it also mentions the associated types in `held`. `held` are the
/// types that a value of `ty` contains.
pub fn holding<'t>(
    cx: &Emitter<'_>,
    ty: TokenStream,
    held: impl Iterator<Item = &'t Type>,
) -> TokenStream {
    let has_derives = cx.model[MACHINE].attrs.has("derive") || cx.model.state_attrs.has("derive");
    let (generics, mut associated) = (&cx.model.generics, Vec::new());
    if has_derives && !generics.params.is_empty() {
        held.for_each(|ty| add_associated(generics, &ty.tokens, &mut associated));
    }
    let rt = &cx.names.rt;
    if associated.is_empty() {
        ty
    } else {
        quote!(#rt::Holding<#ty, (#(::core::marker::PhantomData<#associated>,)*)>)
    }
}

pub fn field_types<'a>(cx: &Emitter<'a>, states: NodeIds) -> impl Iterator<Item = &'a Type> {
    let model = cx.model;
    states.flat_map(|state| model[state].fields).map(|field| &model[field].ty)
}

/// The types that the queue of deferred events holds.
pub fn deferred_types<'a>(cx: &Emitter<'a>) -> impl Iterator<Item = &'a Type> {
    let foreign = if let EventType::Foreign(ty) = &cx.model.event_type { Some(ty) } else { None };
    let payloads =
        cx.model.event_variants().flat_map(|variant| &variant.fields).map(|field| &field.ty);
    foreign.into_iter().chain(payloads).filter(|_| cx.uses.defers)
}

/// Finds each `J::Out`, where `J` is one of the machine's parameters.
fn add_associated(generics: &Generics, tokens: &[Token], found: &mut Vec<TokenStream>) {
    let is_param = |token: &Token, kind: ParamKind| {
        generics.params.iter().any(|param| param.kind == kind && param.name == token.word())
    };
    // An event's own lifetime is in scope only in the events' enum.
    let is_in_scope = |ty: &&[Token]| {
        let (mut is_in_scope, mut follows_tick) = (true, false);
        token::walk(ty, &mut |token| {
            is_in_scope &=
                !follows_tick || token.is("static") || is_param(token, ParamKind::Lifetime);
            follows_tick = token.is("'");
        });
        is_in_scope
    };
    for (index, token) in tokens.iter().enumerate() {
        let (before, rest) = tokens.split_at(index);
        let starts = matches!(rest, [param, colons, ..] if is_param(param, ParamKind::Type) && colons.is("::"));
        if starts && !before.last().is_some_and(|last| last.is("::")) {
            found.extend(type_len(rest).map(|len| &rest[..len]).filter(is_in_scope).map(stream));
        }
        add_associated(generics, token.contents(), found);
    }
}
