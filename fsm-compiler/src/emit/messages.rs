//! The types of a machine's events and outputs, and their variants.

use super::names::ident;
use super::{generics, when};
use crate::model::{EventType, Model};
use crate::rust::token::{self, stream};
use crate::rust::{Generics, Shape, Token, Variant, lifetime, numbered_lifetime, with_lifetimes};
use crate::spans;
use fsm_chart::MACHINE;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote};

/// Writes the type and the variants of the machine's events, or of its outputs. "Message" is the
/// word for both.
pub struct Messages<'a> {
    pub ty: &'a EventType,
    /// The enum, if it is declared.
    pub name: Ident,
    pub params: &'a [bool],
    generics: &'a Generics,
}

impl<'a> Messages<'a> {
    pub fn new(model: &'a Model, ty: &'a EventType, suffix: &str, params: &'a [bool]) -> Self {
        let name = ident(&format!("{}{suffix}", model.name(MACHINE)));
        Messages { ty, name, params, generics: &model.generics }
    }

    /// The lifetimes that the type adds to the machine's parameters, with their bounds. They are the
    /// macro's own tokens, since not every function uses them all.
    pub fn lifetimes(&self) -> Vec<TokenStream> {
        match self.ty {
            EventType::None => Vec::new(),
            EventType::Declared { lifetimes, .. } => {
                lifetimes.params.iter().map(|param| unlinted(&param.declared)).collect()
            }
            EventType::Foreign(ty) => (0..ty.elided_lifetimes())
                .map(|number| numbered_lifetime("event", number))
                .collect(),
        }
    }

    /// The type, with the lifetimes that [`lifetimes`](Self::lifetimes) declares.
    pub fn with_own_lifetimes(&self) -> TokenStream {
        match self.ty {
            EventType::None => quote!(::core::convert::Infallible),
            EventType::Declared { lifetimes, .. } => {
                self.declared(lifetimes.params.iter().map(|param| unlinted(&param.argument)))
            }
            EventType::Foreign(ty) => {
                with_lifetimes(&ty.tokens, &|number| numbered_lifetime("event", number))
            }
        }
    }

    /// The type, with the lifetime of this name for each of its own.
    pub fn with_lifetime(&self, name: &str) -> TokenStream {
        match self.ty {
            EventType::None => self.with_own_lifetimes(),
            EventType::Declared { lifetimes, .. } => {
                self.declared(lifetimes.params.iter().map(|_| lifetime(name)))
            }
            EventType::Foreign(ty) => with_lifetimes(&ty.tokens, &|_| lifetime(name)),
        }
    }

    fn declared(&self, lifetimes: impl Iterator<Item = TokenStream>) -> TokenStream {
        let arguments = lifetimes.chain(generics::argument_list(self.generics, self.params));
        let (name, arguments) = (&self.name, generics::angled(arguments));
        quote!(#name #arguments)
    }

    /// The enum's parameters, as it declares them.
    pub fn parameters(&self) -> TokenStream {
        generics::parameters(self.generics, self.params, self.lifetimes())
    }

    pub fn sink_bound(&self) -> TokenStream {
        let for_any = when(!self.lifetimes().is_empty(), || quote!(for<'__out>));
        let ty = self.with_lifetime("__out");
        quote!(#for_any ::core::iter::Extend<#ty>)
    }

    /// `DoorEvent::`, placed on the user's variant so that errors point there.
    pub fn prefix(&self, variant: &[Token]) -> TokenStream {
        let name = &self.name;
        when(matches!(self.ty, EventType::Declared { .. }), || {
            spans::moved(quote!(#name::), token::site(variant).start)
        })
    }

    /// Matches the variant, whatever its payload.
    pub fn any_of(&self, variant: &Variant) -> TokenStream {
        let (messages, name) = (&self.name, &variant.name);
        match variant.shape {
            Shape::Unit => quote!(#messages::#name),
            Shape::Tuple => quote!(#messages::#name(..)),
            Shape::Struct => quote!(#messages::#name { .. }),
        }
    }

    /// The variant with a variable for each field, as a pattern or as a value.
    pub fn with_payload(&self, variant: &Variant, variables: &[Ident]) -> TokenStream {
        let (messages, name) = (&self.name, &variant.name);
        let fields = variant.fields.iter().map(|field| &field.name);
        match variant.shape {
            Shape::Unit => quote!(#messages::#name),
            Shape::Tuple => quote!(#messages::#name(#(#variables),*)),
            Shape::Struct => quote!(#messages::#name { #(#fields: #variables),* }),
        }
    }
}

/// Variables for this many fields of a payload.
pub fn payload_variables(count: usize) -> Vec<Ident> {
    (0..count).map(|index| format_ident!("field_{index}")).collect()
}

fn unlinted(tokens: &[Token]) -> TokenStream {
    spans::respanned(stream(tokens), Span::call_site())
}
