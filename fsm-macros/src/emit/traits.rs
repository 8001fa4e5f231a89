//! The machine's implementations of `fsm-core`'s traits, which forward to its own methods.

use super::{Emitter, when};
use crate::syntax::ast::Trigger;
use fsm_explore::MACHINE;
use proc_macro2::TokenStream;
use quote::quote;
use syn::{GenericParam, LifetimeParam, parse_quote};

/// The context as the traits see it.
struct Context {
    params: Vec<GenericParam>,
    ty: TokenStream,
    /// `ctx`, if the machine's own methods take it.
    arg: Option<TokenStream>,
}

impl Emitter<'_> {
    pub(super) fn trait_impls(&self) -> TokenStream {
        let (core, id) = (self.core, &self.names.id);
        let machine = quote! {
            type StateId = #id;
            const CHART: &'static #core::Chart = Self::CHART;
            #[inline]
            fn is_in(&self, id: #id) -> bool { Self::is_in(self, id) }
        };
        let mut tokens = self.trait_impl(&[], &quote!(#core::Machine), &machine);
        tokens.extend([self.status_impl(), self.update_impls(), self.handle_impl()]);
        tokens
    }

    pub(super) fn trait_impl(
        &self,
        params: &[GenericParam],
        name: &TokenStream,
        items: &TokenStream,
    ) -> TokenStream {
        let mut generics = self.model.ast.generics.clone();
        generics.params.extend(params.iter().cloned());
        let ((generics, _, where_clause), machine) =
            (generics.split_for_impl(), self.machine_type());
        let allow = self.allowances();
        quote! {
            #allow #[automatically_derived] impl #generics #name for #machine #where_clause { #items }
        }
    }

    fn status_impl(&self) -> TokenStream {
        let (core, timers) = (self.core, &self.names.timers);
        let is_idle = self.body(|| self.is_idle());
        let time = when(self.plan.timers.count() > 0, || {
            quote! {
                fn next_timeout(&self) -> ::core::option::Option<::core::time::Duration> {
                    Self::next_timeout(self)
                }
                fn pass_time(&mut self, dt: ::core::time::Duration) { self.#timers.pass(dt); }
            }
        });
        let items = quote! {
            fn is_finished(&self) -> bool { Self::is_finished(self) }
            fn is_idle(&self) -> bool { #is_idle }
            #time
        };
        self.trait_impl(&[], &quote!(#core::Status), &items)
    }

    fn is_idle(&self) -> TokenStream {
        let (model, deferred) = (self.model, &self.names.deferred);
        let is_polled = |trigger: &Trigger| matches!(trigger, Trigger::Always | Trigger::Update);
        let is_busy = |&state: &usize| {
            model.body(state).update.is_some() || model.has_trigger(state, is_polled)
        };
        let busy: Vec<usize> = model.tree.states().filter(is_busy).collect();
        let mut tests = Vec::from_iter(self.plan.needs.poison.then(|| quote!(!self.is_poisoned())));
        if busy.first() == Some(&MACHINE) {
            tests.push(quote!(Self::is_finished(self)));
        } else if !busy.is_empty() {
            let is_busy = self.is_in_any(busy);
            tests.push(quote!(!#is_busy));
        }
        tests.extend(self.plan.needs.defers.then(|| quote!(!self.#deferred.has_due())));
        if tests.is_empty() { quote!(true) } else { quote!(#(#tests)&&*) }
    }

    fn trait_context(&self) -> Context {
        let Some(context) = &self.model.ast.headers.context else {
            return Context {
                params: vec![parse_quote!(__C: ?::core::marker::Sized)],
                ty: quote!(__C),
                arg: None,
            };
        };
        let (mut ty, mut lifetimes) = context.ty.with_named_lifetimes("ctx");
        let object = context.ty.bare();
        // In an `impl` header, a bare trait object would have to be `'static`.
        let has_bound = object.windows(2).any(|pair| pair[0].is("+") && pair[1].is("'"));
        if object.first().is_some_and(|first| first.is("dyn")) && !has_bound {
            let (bare, named) = crate::rust::Type::new(object).with_named_lifetimes("ctx");
            (ty, lifetimes) = (quote!((#bare + 'object)), named);
            lifetimes.push(parse_quote!('object));
        }
        let params =
            lifetimes.into_iter().map(|own| GenericParam::Lifetime(LifetimeParam::new(own)));
        Context { params: params.collect(), ty, arg: Some(quote!(ctx)) }
    }

    fn update_impls(&self) -> TokenStream {
        let (core, asyncness, awaited) = (self.core, self.asyncness(), self.awaited());
        let Context { params, ty, arg } = self.trait_context();
        let returns = self.returns(None);
        let result = self.model.is_fallible().then(|| self.result_type(quote!(())));
        let args = [Some(ty.clone()), result].into_iter().flatten();
        let args = quote!(<#(#args),*>);
        let items = quote! {
            #[inline]
            #asyncness fn update(&mut self, dt: ::core::time::Duration, ctx: &mut #ty) #returns {
                Self::update(self, dt, #arg) #awaited
            }
            #asyncness fn reset(&mut self, ctx: &mut #ty) #returns {
                Self::reset(self, #arg) #awaited
            }
        };
        if self.model.ast.is_async {
            return self.trait_impl(&params, &quote!(#core::AsyncUpdate #args), &items);
        }
        let mut tokens = self.trait_impl(&params, &quote!(#core::Update #args), &items);
        if self.model.ast.headers.context.as_ref().is_none_or(|context| !context.mutable) {
            let items = quote! {
                #[inline]
                fn update_shared(&mut self, dt: ::core::time::Duration, ctx: &#ty) #returns {
                    Self::update(self, dt, #arg)
                }
            };
            tokens.extend(self.trait_impl(&params, &quote!(#core::UpdateShared #args), &items));
        }
        tokens
    }

    fn handle_impl(&self) -> TokenStream {
        let (core, asyncness, awaited) = (self.core, self.asyncness(), self.awaited());
        let Context { mut params, ty, arg } = self.trait_context();
        params.extend(self.event_lifetimes().into_iter().map(GenericParam::Lifetime));
        let (event, body) = if self.model.ast.headers.events.is_some() {
            (self.event_type(), quote!(Self::handle(self, event, #arg) #awaited))
        } else {
            // So that it can stand among machines that do take events.
            params.push(parse_quote!(__E));
            (quote!(__E), self.ok(self.outcome(quote!(Unhandled(event)))))
        };
        let result = self.result_type(quote!(#core::Outcome<#event>));
        let custom = when(self.model.is_fallible(), || quote!(, #result));
        let name = if self.model.ast.is_async { quote!(AsyncHandle) } else { quote!(Handle) };
        let items = quote! {
            #[inline]
            #asyncness fn handle(&mut self, event: #event, ctx: &mut #ty) -> #result { #body }
        };
        self.trait_impl(&params, &quote!(#core::#name<#event, #ty #custom>), &items)
    }
}
