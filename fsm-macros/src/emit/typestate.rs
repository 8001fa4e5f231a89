//! A wrapper for each leaf, with methods for only the events that it can take.

use super::generics::angled;
use super::names::{Unique, ident, member, snake_case, unlinted};
use super::settle::payload_variable;
use super::{Emitter, when};
use crate::plan::Wrapper;
use fsm_explore::MACHINE;
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};

impl Emitter<'_> {
    pub(super) fn wrapper_name(&self, state: usize) -> Ident {
        ident(&format!("{}In{}", self.model.name(MACHINE), self.model.name(state)))
    }

    pub(super) fn typestate(&self) -> TokenStream {
        let mut unique = Unique::default();
        let methods: Vec<_> =
            self.model.events.iter().map(|event| unique.take(snake_case(&event.name))).collect();
        self.plan.wrappers.iter().map(|wrapper| self.wrapper(wrapper, &methods)).collect()
    }

    fn wrapper(&self, wrapper: &Wrapper, methods: &[String]) -> TokenStream {
        let ast = self.model.ast;
        let (vis, declared, machine) = (&ast.vis, &ast.generics, self.machine_type());
        let (generics, args, where_clause) = ast.generics.split_for_impl();
        let (name, id) = (self.wrapper_name(wrapper.state), self.id(wrapper.state));
        let doc =
            format!(" `{}`, known to be in `{}`.", ast.root.name, self.model.name(wrapper.state));
        // `Default` would make a wrapper for a state that the machine isn't in.
        let derives = ast
            .root
            .attrs
            .derives()
            .filter(|derive| derive.std_name.is_some_and(|name| name != "Default"));
        let derives: Vec<_> =
            derives.map(|derive| crate::rust::token::stream(derive.path)).collect();
        let derives = when(!derives.is_empty(), || quote!(#[derive(#(#derives),*)]));
        let allow = self.allowances();
        let methods = wrapper
            .methods
            .iter()
            .map(|&(event, destination)| self.event_method(event, &methods[event], destination));
        quote! {
            #[doc = #doc]
            #derives
            #[must_use = "this holds the machine"]
            #allow #vis struct #name #declared (#machine) #where_clause;
            #allow impl #generics #name #args #where_clause { #(#methods)* }
            #[automatically_derived]
            #allow impl #generics ::core::convert::TryFrom<#machine> for #name #args #where_clause {
                type Error = #machine;
                fn try_from(machine: #machine) -> ::core::result::Result<Self, #machine> {
                    if machine.is_in(#id) {
                        ::core::result::Result::Ok(Self(machine))
                    } else {
                        ::core::result::Result::Err(machine)
                    }
                }
            }
            #[automatically_derived]
            #allow impl #generics ::core::convert::From<#name #args> for #machine #where_clause {
                fn from(wrapper: #name #args) -> Self { wrapper.0 }
            }
            #[automatically_derived]
            #allow impl #generics ::core::ops::Deref for #name #args #where_clause {
                type Target = #machine;
                fn deref(&self) -> &#machine { &self.0 }
            }
        }
    }

    fn event_method(&self, event: usize, name: &str, destination: Option<usize>) -> TokenStream {
        let (core, machine, asyncness, awaited) =
            (self.core, self.machine_type(), self.asyncness(), self.awaited());
        let fields = self.model.events[event].variant.map_or(&[][..], |variant| &variant.fields);
        let variable = |index: usize| match &fields[index].name {
            Some(name) if name.text != "ctx" => unlinted(&name.ident).into_token_stream(),
            _ => payload_variable(index),
        };
        let params = fields.iter().enumerate().map(|(index, field)| {
            let (name, ty) = (variable(index), &field.ty);
            quote!(#name: #ty)
        });
        let params = params.chain(self.context_type().map(|ty| quote!(ctx: #ty)));
        let (value, context) =
            (self.variant_with(event, variable), self.context_type().map(|_| quote!(ctx)));
        let call = quote!(self.0.handle(#value, #context) #awaited);
        let (_, args, _) = self.model.ast.generics.split_for_impl();
        let (ty, result) = match destination.map(|state| self.wrapper_name(state)) {
            Some(wrapper) => (quote!(#wrapper #args), quote!(#wrapper(self.0))),
            None => (machine.clone(), quote!(self.0)),
        };
        let (ty, body) = match &self.model.ast.headers.error {
            None => (ty, quote!(let _ = #call; #result)),
            Some(error) => (
                quote!(::core::result::Result<#ty, #core::Interrupted<#machine, #error>>),
                quote! {
                    match #call {
                        ::core::result::Result::Ok(_) => ::core::result::Result::Ok(#result),
                        ::core::result::Result::Err(error) => ::core::result::Result::Err(#core::Interrupted { machine: self.0, error }),
                    }
                },
            ),
        };
        let (doc, name) = (format!(" Handles `{}`.", self.model.events[event].name), member(name));
        let must_use = when(
            destination.is_none() && !self.model.is_fallible(),
            || quote!(#[must_use = "this returns the machine"]),
        );
        let lifetimes = angled(&self.event_lifetimes());
        quote! {
            #[doc = #doc]
            #[inline]
            #must_use
            pub #asyncness fn #name #lifetimes(mut self, #(#params),*) -> #ty {
                #body
            }
        }
    }
}
