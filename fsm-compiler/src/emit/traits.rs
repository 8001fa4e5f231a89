//! The machine's implementations of `fsm-core`'s traits, which forward to its own methods.

use super::body::Body;
use super::names::{DURATION, OK, OPTION, RESULT};
use super::{Emitter, Names, generics, joined, patterns, pauses, recording, when};
use crate::rust::{Type, lifetime, numbered_lifetime, with_lifetimes};
use fsm_chart::{MACHINE, NodeId, Tree};
use proc_macro2::TokenStream;
use quote::{format_ident, quote};

/// The type behind the context's reference, as an `impl` has to name it.
pub struct Context {
    pub ty: TokenStream,
    /// The lifetimes that the `impl` has to declare for the type.
    pub lifetimes: Vec<TokenStream>,
}

impl Context {
    /// `otherwise` is the type for a machine with no context.
    pub fn new(cx: &Emitter<'_>, otherwise: TokenStream) -> Self {
        let Some(context) = &cx.model.context else {
            return Context { ty: otherwise, lifetimes: Vec::new() };
        };
        let name = |number| numbered_lifetime("ctx", number);
        let mut lifetimes: Vec<_> = (0..context.ty.elided_lifetimes()).map(name).collect();
        if !is_unbounded_object(&context.ty) {
            return Context { ty: with_lifetimes(&context.ty.tokens, &name), lifetimes };
        }
        lifetimes.push(lifetime("object"));
        let object = with_lifetimes(context.ty.bare(), &name);
        Context { ty: quote!((#object + 'object)), lifetimes }
    }

    /// The context's lifetimes, and then the events'.
    pub fn and_event_lifetimes(&self, cx: &Emitter<'_>) -> Vec<TokenStream> {
        [self.lifetimes.clone(), cx.names.events.lifetimes()].concat()
    }
}

/// Whether the type is a `dyn Trait` with no lifetime. In an `impl` header, that would mean
/// `'static`.
fn is_unbounded_object(ty: &Type) -> bool {
    ty.bare()[0].is("dyn") && !ty.bare().windows(2).any(|pair| pair[0].is("+") && pair[1].is("'"))
}

/// `ctx` and `out` as arguments, as far as the machine's own methods take them.
pub fn lent_arguments(cx: &Emitter<'_>) -> TokenStream {
    TokenStream::from_iter([
        when(cx.model.context.is_some(), || quote!(ctx,)),
        when(cx.model.has_outputs(), || quote!(out)),
    ])
}

/// A call of one of the machine's public methods, from a function that has `ctx` and `out`.
pub fn forward(cx: &Emitter<'_>, method: TokenStream, arguments: TokenStream) -> TokenStream {
    let (lent, dot_await) = (lent_arguments(cx), &cx.names.dot_await);
    cx.on_machine_name(quote!(Self::#method(#arguments, #lent) #dot_await))
}

pub fn inherent_impl(cx: &Emitter<'_>) -> TokenStream {
    let Names { allow, machine, where_clause, .. } = &cx.names;
    let generics = generics::declared(&cx.model.generics, &[], &[]);
    quote!(#allow impl #generics #machine #where_clause)
}

/// The header of an `impl` of a trait for the machine, with more parameters than the machine's own.
fn trait_impl(
    cx: &Emitter<'_>,
    lifetimes: &[TokenStream],
    types: &[TokenStream],
    name: &TokenStream,
) -> TokenStream {
    let Names { allow, machine, where_clause, .. } = &cx.names;
    let generics = generics::declared(&cx.model.generics, lifetimes, types);
    quote!(#allow impl #generics #name for #machine #where_clause)
}

/// Like `trait_impl`, for a trait of the runtime, which the machine's documentation must not list.
pub fn hidden_impl(
    cx: &Emitter<'_>,
    lifetimes: &[TokenStream],
    types: &[TokenStream],
    name: &TokenStream,
) -> TokenStream {
    let header = trait_impl(cx, lifetimes, types, name);
    quote!(#[doc(hidden)] #header)
}

pub fn impls(cx: &Emitter<'_>) -> TokenStream {
    let (Names { core, id, .. }, context) = (&cx.names, Context::new(cx, quote!(__C)));
    let machine = trait_impl(cx, &[], &[], &quote!(#core::Machine));
    let (status, update, handle) = (status(cx), update(cx, &context), handle(cx, &context));
    quote! {
        #[automatically_derived]
        #machine {
            type StateId = #id;
            const CHART: &'static #core::Chart = Self::CHART;
            #[inline]
            fn is_in(&self, id: #id) -> bool { Self::is_in(self, id) }
        }
        #status #update #handle
    }
}

fn status(cx: &Emitter<'_>) -> TokenStream {
    let Names { core, child, timers, .. } = &cx.names;
    let pass = if cx.plan.keeps_time_as_family() {
        quote!(#child::family::pass_time(self, dt))
    } else {
        quote!(self.#timers.pass(dt))
    };
    let time = when(cx.plan.keeps_time(), || {
        quote! {
            fn next_timeout(&self) -> #OPTION<#DURATION> { Self::next_timeout(self) }
            fn pass_time(&mut self, dt: #DURATION) { #pass; }
        }
    });
    let (header, is_idle) = (trait_impl(cx, &[], &[], &quote!(#core::Status)), is_idle(cx));
    let engine_id = recording::engine_id_method(cx);
    quote! {
        #[automatically_derived]
        #header {
            fn is_finished(&self) -> bool { Self::is_finished(self) }
            fn is_idle(&self) -> bool { #is_idle }
            #time #engine_id
        }
    }
}

fn is_idle(cx: &Emitter<'_>) -> TokenStream {
    let Names { child, deferred, pending_done, .. } = &cx.names;
    let is_busy = |&state: &NodeId| {
        let declared = &cx.model[state];
        cx.plan.is_whole()
            && (declared.update.is_some()
                || declared.transitions.iter().any(|id| cx.model[id].is_polled()))
    };
    let no_state_is_busy = match &Vec::from_iter(cx.tree.states().filter(is_busy))[..] {
        [] => None,
        [MACHINE, ..] => Some(quote!(Self::is_finished(self))),
        busy => {
            let f = Body::new(cx);
            let (may_pause, others): (Vec<_>, Vec<_>) =
                busy.iter().partition(|&&state| cx.model.may_pause(state));
            let is_in_any =
                (!others.is_empty()).then(|| patterns::is_in_any(cx, &f.state(), &others));
            let rests = may_pause.into_iter().map(|state| {
                let (is_active, is_paused) = (f.is_in(state), pauses::is_paused(&f, state));
                quote!((!#is_active || #is_paused))
            });
            Some(joined(is_in_any.map(|test| quote!(!#test)).into_iter().chain(rests), &quote!(&&)))
        }
    };
    let tests = [
        cx.layout.can_be_poisoned().then(|| quote!(!self.is_poisoned())),
        no_state_is_busy,
        cx.uses.defers.then(|| quote!(!self.#deferred.has_due())),
        (cx.uses.pending_done > 0).then(|| quote!(self.#pending_done.is_empty())),
        cx.uses.children.then(|| quote!(#child::family::children_are_idle(self))),
    ];
    let all = joined(tests.into_iter().flatten(), &quote!(&&));
    if all.is_empty() { quote!(true) } else { all }
}

/// The extra type parameters of an `impl` of `Update` or `Handle`: the sink, and the context if the
/// machine has none.
fn free_types(cx: &Emitter<'_>) -> Vec<TokenStream> {
    let bound = &cx.names.sink_bound;
    let context = cx.model.context.is_none().then(|| quote!(__C: ?::core::marker::Sized));
    let sink = if cx.model.has_outputs() { quote!(__S: #bound) } else { quote!(__S) };
    context.into_iter().chain([sink]).collect()
}

/// The path of `Update` or `Handle`, or of its `async` twin.
fn driving_trait(cx: &Emitter<'_>, name: &str) -> TokenStream {
    let (core, name) =
        (&cx.names.core, format_ident!("{}{name}", if cx.model.is_async { "Async" } else { "" }));
    quote!(#core::#name)
}

fn update(cx: &Emitter<'_>, Context { ty: context, lifetimes }: &Context) -> TokenStream {
    let Names { core, error, asyncness, .. } = &cx.names;
    let returns = when(cx.model.is_fallible(), || quote!(-> #RESULT<(), #error>));
    let result = when(cx.model.is_fallible(), || quote!(, #RESULT<(), #error>));
    let header =
        |name| trait_impl(cx, lifetimes, &free_types(cx), &quote!(#name<#context, __S #result>));
    let update = header(driving_trait(cx, "Update"));
    let (call, reset) =
        (forward(cx, quote!(update), quote!(self, dt)), forward(cx, quote!(reset), quote!(self)));
    let can_share =
        !cx.model.is_async && cx.model.context.as_ref().is_none_or(|context| !context.mutable);
    let shared = when(can_share, || {
        let header = header(quote!(#core::UpdateShared));
        quote! {
            #[automatically_derived]
            #header {
                #[inline]
                fn update_shared(&mut self, dt: #DURATION, ctx: &#context, out: &mut __S) #returns {
                    #call
                }
            }
        }
    });
    quote! {
        #[automatically_derived]
        #update {
            #[inline]
            #asyncness fn update(&mut self, dt: #DURATION, ctx: &mut #context, out: &mut __S) #returns {
                #call
            }
            #asyncness fn reset(&mut self, ctx: &mut #context, out: &mut __S) #returns {
                #reset
            }
        }
        #shared
    }
}

/// The `impl` of `Handle`. A machine without events accepts any type of event, so that it can be
/// used beside machines that have events.
fn handle(cx: &Emitter<'_>, context: &Context) -> TokenStream {
    let Names { outcome, error, asyncness, .. } = &cx.names;
    let (has_events, is_fallible) = (cx.model.has_events(), cx.model.is_fallible());
    let event = if has_events { cx.names.event.clone() } else { quote!(__E) };
    let reply = if is_fallible {
        quote!(#RESULT<#outcome<#event>, #error>)
    } else {
        quote!(#outcome<#event>)
    };
    let body = match (has_events, is_fallible) {
        (true, _) => forward(cx, quote!(handle), quote!(self, event)),
        (false, true) => quote!(#OK(#outcome::Unhandled(event))),
        (false, false) => quote!(#outcome::Unhandled(event)),
    };
    let (name, ty, result) =
        (driving_trait(cx, "Handle"), &context.ty, when(is_fallible, || quote!(, #reply)));
    let types: Vec<_> =
        free_types(cx).into_iter().chain((!has_events).then(|| quote!(__E))).collect();
    let header = trait_impl(
        cx,
        &context.and_event_lifetimes(cx),
        &types,
        &quote!(#name<#event, #ty, __S #result>),
    );
    quote! {
        #[automatically_derived]
        #header {
            #[inline]
            #asyncness fn handle(&mut self, event: #event, ctx: &mut #ty, out: &mut __S) -> #reply { #body }
        }
    }
}
