//! `#[fsm(serde)]`: the glue between a machine and `runtime::snapshot`, which owns the format.

mod drafts;
mod keys;
mod restore;
mod save;

use super::messages::payload_variables;
use super::{Emitter, Names, generics, number};
use crate::plan::stored::{Deferrable, Stored, Value};
use crate::rust::token;
use fsm_chart::{MACHINE, NodeId, Tree};
use proc_macro2::{Ident, Literal, TokenStream};
use quote::quote;

pub fn impls(cx: &Emitter<'_>) -> TokenStream {
    let (Names { rt, allow, .. }, stored) = (&cx.names, Stored::new(cx.model, cx.plan));
    let items = [
        drafts::draft(cx, &quote!(__Fields), &stored.fields),
        drafts::draft(cx, &quote!(__Payloads), &stored.payloads),
        drafts::writers(cx, &stored.fields),
        keys::layout_impl(cx, &stored),
        save::impls(cx, &stored),
        restore::deserialize_impl(cx, &stored),
    ];
    quote! {
        #allow const _: () = {
            use #rt::snapshot::{self as __snapshot, serde as __serde};
            #(#items)*
        };
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Direction {
    Read,
    Write,
}

/// The header of an `impl`, with bounds for the values whose types depend on the machine's
/// parameters, or may borrow.
fn serde_impl<'v>(
    cx: &Emitter<'_>,
    direction: Direction,
    name: &TokenStream,
    target: &TokenStream,
    values: impl Iterator<Item = &'v Value<'v>>,
) -> TokenStream {
    let all = &cx.model.generics;
    let needs_bound = |value: &&Value<'_>| {
        value.module.is_none()
            && (value.ty.has_lifetime("static") || !all.covers(&all.set(false), &value.ty.tokens))
    };
    let (lifetimes, bound) = match direction {
        Direction::Read => (vec![quote!('de)], quote!(Deserialize<'de>)),
        Direction::Write => (Vec::new(), quote!(Serialize)),
    };
    let (generics, arguments) =
        (generics::declared(all, &lifetimes, &[]), generics::all_arguments(all, &[]));
    let (predicates, types) =
        (token::stream(&all.predicates), values.filter(needs_bound).map(|value| value.ty));
    quote! {
        #[automatically_derived]
        impl #generics #name for #target #arguments where #predicates #(#types: __serde::#bound,)*
    }
}

fn machine_impl(
    cx: &Emitter<'_>,
    stored: &Stored<'_>,
    direction: Direction,
    name: &TokenStream,
) -> TokenStream {
    let (machine, values) =
        (&cx.names[MACHINE].variant, stored.fields.kept.iter().chain(&stored.payloads.kept));
    serde_impl(cx, direction, name, &quote!(#machine), values)
}

/// A deferred event with a variable for each value of its payload, as a pattern or as a value.
fn deferred_event(cx: &Emitter<'_>, deferrable: &Deferrable) -> (TokenStream, Vec<Ident>) {
    let variables = payload_variables(deferrable.payload.len());
    let event = match deferrable.event {
        Some(event) => cx.names.events.with_payload(cx.model.variant(event), &variables),
        None => quote!(#(#variables)*),
    };
    (event, variables)
}

/// A snapshot numbers the histories from zero.
fn history_number(cx: &Emitter<'_>, history: NodeId) -> Literal {
    number(history.index() - cx.tree.histories().start)
}
