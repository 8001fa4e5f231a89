//! Calls of the `trace` block. Without one, everything here is empty.

use super::generics::angled;
use super::{Emitter, none, some, when};
use crate::model::Transition;
use crate::rust::Code;
use crate::syntax::ast::{Events, Target};
use proc_macro2::TokenStream;
use quote::quote;

impl Emitter<'_> {
    pub(super) fn is_traced(&self) -> bool {
        self.model.ast.headers.trace.is_some()
    }

    /// Hands the trace block the `Step` that this expression gives.
    pub(super) fn trace_step(&self, step: impl FnOnce() -> TokenStream) -> TokenStream {
        let Some(trace) = &self.model.ast.headers.trace else { return TokenStream::new() };
        let context = self.context_arg().filter(|_| self.model.names_context(&trace.block));
        let awaited = when(trace.block.facts.awaits.is_some(), || quote!(.await));
        let args = [Some(step()), context].into_iter().flatten();
        quote!(Self::__trace(#(#args),*) #awaited;)
    }

    /// `variant` is `Enter`, `Exit` or `Update`.
    pub(super) fn trace_state(&self, variant: TokenStream, state: usize) -> TokenStream {
        let (core, name) = (self.core, &self.model.name(state).text);
        self.trace_step(|| quote!(#core::Step::#variant { state: #name }))
    }

    /// `variant` is `Deferred` or `Dropped`, and `event` is in scope.
    pub(super) fn trace_event(&self, variant: TokenStream) -> TokenStream {
        let core = self.core;
        self.trace_step(|| {
            let name = match &self.model.ast.headers.events {
                Some(Events::Foreign(ty)) => quote::ToTokens::to_token_stream(&ty.text()),
                _ => quote!(#core::runtime::event_name(Self::__trigger(&event))),
            };
            quote!(#core::Step::#variant { event: #name })
        })
    }

    pub(super) fn trace_transition(
        &self,
        transition: &Transition<'_>,
        target: Option<&Target>,
    ) -> TokenStream {
        self.trace_step(|| {
            let (core, source) = (self.core, &self.model.name(transition.source).text);
            let (target, trigger) =
                (target.map_or_else(none, |t| some(t.text())), self.trigger(transition));
            quote!(#core::Step::Transition { source: #source, target: #target, trigger: #trigger })
        })
    }

    pub(super) fn trace_rejection(&self, transition: &Transition<'_>, guard: &Code) -> TokenStream {
        self.trace_step(|| {
            let (core, source) = (self.core, &self.model.name(transition.source).text);
            let (trigger, guard) = (self.trigger(transition), guard.text());
            quote!(#core::Step::Rejected { source: #source, trigger: #trigger, guard: #guard })
        })
    }

    fn trigger(&self, transition: &Transition<'_>) -> TokenStream {
        let text = match transition.events.as_slice() {
            _ if self.model.has_foreign_events() => transition.ast.trigger_text(),
            [] => transition.ast.trigger_text(),
            [only] => format!("on {}", self.model.events[only.event].name),
            _ => return quote!(trigger),
        };
        quote!(#text)
    }

    /// Names the event before a pattern for several variants takes it apart.
    pub(super) fn declare_trigger(&self) -> TokenStream {
        let has_several = self.model.transitions.iter().any(|t| t.events.len() > 1);
        when(
            self.is_traced() && has_several && !self.model.has_foreign_events(),
            || quote!(let trigger = Self::__trigger(&event);),
        )
    }

    pub(super) fn failed(&self, state: usize, block: &str) -> TokenStream {
        let (core, state) = (self.core, &self.model.name(state).text);
        quote!(#core::Step::Failed { state: #state, block: #block })
    }

    /// An error here ends the whole step, so its caller is told beforehand what to report.
    pub(super) fn note_site(&self, code: &Code, state: usize, block: &str) -> TokenStream {
        when(self.is_traced() && self.model.is_fallible() && code.may_fail(), || {
            let step = self.failed(state, block);
            quote!(errors.site = #step;)
        })
    }

    pub(super) fn trace_functions(&self) -> TokenStream {
        let Some(trace) = &self.model.ast.headers.trace else { return TokenStream::new() };
        let (core, attrs, step, block) =
            (self.core, &trace.attrs.forwarded, &trace.step, &trace.block);
        let context = self.context_param_for(block);
        let asyncness = when(block.facts.awaits.is_some(), || quote!(async));
        let block = self.infallible_block(block);
        let mut tokens =
            quote! { #(#attrs)* #asyncness fn __trace(#step: #core::Step, #context) { #block; } };
        if let Some(Events::Declared { variants, .. }) = &self.model.ast.headers.events {
            let (lifetimes, ty, event) =
                (angled(&self.event_lifetimes()), self.event_type(), &self.names.event);
            let names = variants.iter().map(|variant| &variant.name);
            let triggers = variants.iter().map(|variant| format!("on {}", variant.name));
            tokens.extend(quote! {
                fn __trigger #lifetimes(event: &#ty) -> &'static str {
                    match *event { #(#event::#names { .. } => #triggers,)* }
                }
            });
        }
        tokens
    }
}
