//! A wrapper for each leaf, with methods for only the events that it can take.

use super::body::{context_type, event_lifetimes};
use super::docs::doc;
use super::messages::payload_variables;
use super::methods::sink_param;
use super::names::{ERR, Namespace, OK, RESULT, public_ident, snake_case};
use super::{Emitter, Names, derives, generics, traits, when};
use crate::plan::typestate::{self, Method, Wrapper};
use fsm_chart::{NodeId, Tree};
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

pub fn wrapper_name(cx: &Emitter<'_>, state: NodeId) -> Ident {
    format_ident!("{}In{}", cx.names.label, cx.model.name(state).text)
}

fn wrapper_type(cx: &Emitter<'_>, state: NodeId) -> TokenStream {
    let (name, arguments) =
        (wrapper_name(cx, state), generics::all_arguments(&cx.model.generics, &[]));
    quote!(#name #arguments)
}

pub fn wrappers(cx: &Emitter<'_>) -> TokenStream {
    when(cx.model.options.typestate, || {
        let mut taken = Namespace::default();
        let names = cx
            .model
            .event_variants()
            .map(|variant| public_ident(&taken.take(&snake_case(&variant.name.text))));
        let names: Vec<_> = names.collect();
        typestate::wrappers(cx.model, cx.plan)
            .iter()
            .map(|planned| wrapper(cx, planned, &names))
            .collect()
    })
}

/// `method_names` has one for each event.
fn wrapper(
    cx: &Emitter<'_>,
    Wrapper { state, methods }: &Wrapper,
    method_names: &[Ident],
) -> TokenStream {
    let Names { allow, vis, machine, where_clause, label, .. } = &cx.names;
    let (name, wrapper, id) =
        (wrapper_name(cx, *state), wrapper_type(cx, *state), cx.names.id_of(*state));
    let doc = doc(&format!("`{label}`, known to be in `{}`.", cx.model.name(*state)));
    let held = derives::field_types(cx, cx.tree.states()).chain(derives::deferred_types(cx));
    let (derives, field) = (derives::of_wrappers(cx), derives::holding(cx, machine.clone(), held));
    let (parameters, generics) = (
        generics::with_defaults(&cx.model.generics),
        generics::declared(&cx.model.generics, &[], &[]),
    );
    let methods =
        methods.iter().map(|planned| method(cx, planned, &method_names[planned.event.index()]));
    quote! {
        #doc #derives
        #[must_use = "this holds the machine"]
        #allow #vis struct #name #parameters(#field) #where_clause;

        #allow impl #generics #wrapper #where_clause { #(#methods)* }

        #[automatically_derived]
        #allow impl #generics ::core::convert::TryFrom<#machine> for #wrapper #where_clause {
            type Error = #machine;
            fn try_from(machine: #machine) -> #RESULT<Self, #machine> {
                if machine.is_in(#id) { #OK(Self(machine)) } else { #ERR(machine) }
            }
        }

        #[automatically_derived]
        #allow impl #generics ::core::convert::From<#wrapper> for #machine #where_clause {
            fn from(wrapper: #wrapper) -> Self { wrapper.0 }
        }

        #[automatically_derived]
        #allow impl #generics ::core::ops::Deref for #wrapper #where_clause {
            type Target = #machine;
            fn deref(&self) -> &#machine { &self.0 }
        }
    }
}

fn method(cx: &Emitter<'_>, &Method { event, destination }: &Method, name: &Ident) -> TokenStream {
    let Names { core, machine, error, events, asyncness, dot_await, .. } = &cx.names;
    let variant = cx.model.variant(event);
    let variables = variant.fields.iter().zip(payload_variables(variant.fields.len()));
    let variables: Vec<_> = variables
        .map(|(field, numbered)| match &field.name {
            Some(name) if !name.is("ctx") && !name.is("out") => name.unlinted(),
            _ => numbered,
        })
        .collect();
    let (event, lent) = (events.with_payload(variant, &variables), traits::lent_arguments(cx));
    let call = cx.on_machine_name(quote!(self.0.handle(#event, #lent) #dot_await));
    let (ty, value) = match destination {
        Some(state) => {
            let wrapper = wrapper_name(cx, state);
            (wrapper_type(cx, state), quote!(#wrapper(self.0)))
        }
        None => (machine.clone(), quote!(self.0)),
    };
    let (ty, body) = if cx.model.is_fallible() {
        let interrupted = quote!(#core::Interrupted { machine: self.0, error });
        (
            quote!(#RESULT<#ty, #core::Interrupted<#machine, #error>>),
            quote!(match #call { #OK(_) => #OK(#value), #ERR(error) => #ERR(#interrupted) }),
        )
    } else {
        (ty, quote!(let _ = #call; #value))
    };
    let (doc, lifetimes, sink) =
        (doc(&format!("Handles `{}`.", variant.name)), event_lifetimes(cx), sink_param(cx));
    let must_use = when(
        destination.is_none() && !cx.model.is_fallible(),
        || quote!(#[must_use = "this returns the machine"]),
    );
    let (types, context) = (
        variant.fields.iter().map(|field| &field.ty),
        cx.model.context.iter().map(|_| context_type(cx)),
    );
    quote! {
        #doc #[inline] #must_use
        pub #asyncness fn #name #lifetimes(mut self, #(#variables: #types,)* #(ctx: #context,)* #sink) -> #ty {
            #body
        }
    }
}
