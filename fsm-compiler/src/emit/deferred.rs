//! The queue of deferred events.

use super::body::Body;
use super::helpers::{Function, Helper};
use super::messages::payload_variables;
use super::names::{SOME, ident};
use super::{Emitter, Names, joined, limits, number, patterns, pauses, settling, trace, when};
use proc_macro2::TokenStream;
use quote::quote;

/// The queue's capacity: the option `deferred`, plus one result for each task and listener.
pub fn room(cx: &Emitter<'_>) -> usize {
    cx.chart.deferred.saturating_add(cx.uses.activities)
}

pub fn queue_type(cx: &Emitter<'_>) -> TokenStream {
    let (rt, event, room) =
        (&cx.names.rt, cx.names.events.with_lifetime("static"), number(room(cx)));
    let sources = (cx.uses.activities > 0).then(|| number(cx.uses.activities)).into_iter();
    quote!(#rt::Deferred<#event, #room #(, #sources)*>)
}

/// Marks all deferred events to be tried again, since the active states have changed.
pub fn wake(f: &Body<'_>) -> TokenStream {
    let deferred = f.uses.defers.then(|| f.deferred()).into_iter();
    quote!(#(#deferred.wake();)*)
}

/// Marks the events that a guard has deferred to be tried again, since code has run that could
/// change the guard's answer.
pub fn wake_guarded(f: &Body<'_>) -> TokenStream {
    let deferred = f.uses.defers_by_guard.then(|| f.deferred()).into_iter();
    quote!(#(#deferred.wake_guarded();)*)
}

/// Notes why the step would answer `Full`. `reason` is a variant of the runtime's `Reason`.
pub fn note_reason(f: &Body<'_>, reason: &str) -> TokenStream {
    let (rt, deferred, reason) = (&f.names.rt, f.deferred(), ident(reason));
    quote!(#deferred.note(#rt::Reason::#reason);)
}

/// Extends a test for `Full` with `&& …`, so that it is false if the `Full` came from a child. Any
/// other `Full` means that the event is to be deferred.
pub fn and_no_child_was_full(f: &Body<'_>) -> TokenStream {
    let deferred = f.uses.forwards.then(|| f.deferred()).into_iter();
    quote!(#(&& !#deferred.child_was_full())*)
}

/// Defers `event`, for which there is room.
pub fn keep(f: &Body<'_>) -> TokenStream {
    let (report, deferred, event) =
        (trace::report(f, trace::Step::DeferredEvent), f.deferred(), detached(f));
    quote!(#report #deferred.push(#event);)
}

/// Defers a raised `event`, which has no caller to go back to.
pub fn keep_or_panic(f: &Body<'_>) -> TokenStream {
    let (deferred, keep, panic) = (f.deferred(), keep(f), limits::no_room_to_defer(f));
    quote!(if #deferred.is_full() { #panic } #keep)
}

/// A round of settling that offers the oldest event that is due.
pub fn take_due(f: &Body<'_>) -> TokenStream {
    let deferred = f.deferred();
    offer_again(f, &quote!(#deferred.take_due()))
}

/// A round that offers a deferred event which the oldest raised one must not overtake, because one
/// `defer … if` names them both.
pub fn take_ahead(f: &Body<'_>) -> TokenStream {
    let names_both =
        |named| quote!(::core::matches!(*next, #named) && ::core::matches!(*waiting, #named));
    let are_alike = joined(guarded_patterns(f).into_iter().map(names_both), &quote!(||));
    let (raised, deferred) = (f.raised(), f.deferred());
    let event = quote! {
        #raised.peek().and_then(|(next, is_first_look)| {
            #deferred.take_ahead(is_first_look, |waiting| #are_alike)
        })
    };
    offer_again(f, &event)
}

/// What each `defer … if` in the chart names.
pub fn guarded_patterns(cx: &Emitter<'_>) -> Vec<TokenStream> {
    cx.model
        .deferrals()
        .filter(|deferral| deferral.guard.is_some())
        .map(|deferral| patterns::deferred(cx, deferral))
        .collect()
}

fn offer_again(f: &Body<'_>, next: &TokenStream) -> TokenStream {
    let (deferred, event) = (f.deferred(), detached(f));
    let put_back = || quote!(#deferred.put_back(#event););
    let offer = settling::offer_queued(f, event.clone(), &put_back, pauses::is_awaited(f));
    quote!(if let #SOME(event) = #next { #offer continue; })
}

/// Empties the queue. A trace sees the events go one by one.
pub fn drop_all(f: &Body<'_>) -> TokenStream {
    when(f.uses.defers, || {
        let (rt, deferred, report) =
            (&f.names.rt, f.deferred(), trace::report(f, trace::Step::DroppedEvent));
        if f.uses.trace {
            quote!(while let #SOME(event) = #deferred.take_oldest() { #report })
        } else {
            quote!(#deferred = #rt::Deferred::EMPTY;)
        }
    })
}

/// The variable `event`, converted to whatever lifetimes are expected.
fn detached(f: &Body<'_>) -> TokenStream {
    if f.names.events.lifetimes().is_empty() {
        quote!(event)
    } else {
        f.call(Helper::Detach, [quote!(event)])
    }
}

/// Events that are deferred borrow nothing, so they can be rebuilt with any lifetime.
pub fn detach_function(cx: &Emitter<'_>) -> Function {
    let (Names { events, event, .. }, name) = (&cx.names, ident("__detach"));
    let variants = cx.model.deferrable_events().map(|event| cx.model.variant(event));
    let variants = variants
        .map(|variant| events.with_payload(variant, &payload_variables(variant.fields.len())));
    let (lifetimes, detached) = (events.lifetimes(), events.with_lifetime("__any"));
    let impossible = limits::impossible(cx);
    let definition = quote! {
        fn #name<#(#lifetimes,)* '__any>(event: #event) -> #detached {
            match event { #(#variants => #variants,)* _ => #impossible }
        }
    };
    Function::plain(name, definition)
}
