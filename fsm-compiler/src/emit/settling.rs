//! Settling: the steps that follow from a step, until nothing is left to do.

use super::body::Body;
use super::helpers::{Function, Helper, Signature};
use super::names::SOME;
use super::{
    Emitter, Names, children, deferred, errors, joined, limits, number, recording, step, timers,
    trace, when,
};
use crate::model::Occasion;
use fsm_chart::{MACHINE, Rules, SETTLING, Settling};
use proc_macro2::{Literal, TokenStream};
use quote::quote;

pub const HANDLE: Helper = Helper::Step(Occasion::Event);
const DONE: Helper = Helper::Step(Occasion::Done);

pub fn after_step(f: &Body<'_>) -> TokenStream {
    let settle = if f.uses.invariants {
        f.run(Helper::SettleAndCheck, [])
    } else {
        when(f.uses.settles(), || f.run(Helper::Settle, []))
    };
    TokenStream::from_iter([settle, trace::report_outputs(f)])
}

/// Whether a call may find steps to take as it begins. The context may have changed since the last
/// call, or that one may have been cut short.
pub fn may_be_unsettled(cx: &Emitter<'_>) -> bool {
    cx.uses.always || cx.uses.defers || cx.uses.pending_done > 0 || cx.uses.children
}

pub fn before_call(f: &Body<'_>) -> TokenStream {
    let settle = when(may_be_unsettled(f), || after_step(f));
    TokenStream::from_iter([f.check_poison(), deferred::wake_guarded(f), settle])
}

/// Offers the caller's `event`, with the settling around it, and leaves the result in `outcome`.
pub fn offer_event(f: &Body<'_>) -> TokenStream {
    around_step(f, || f.call(HANDLE, [quote!(event)]))
}

/// Like `offer_event`, where `step` writes the call of the step.
pub fn around_step(f: &Body<'_>, step: impl FnOnce() -> TokenStream) -> TokenStream {
    let (before, mut step) = (before_call(f), step());
    if f.uses.defers {
        let (outcome, deferred, keep) = (&f.names.outcome, f.deferred(), deferred::keep(f));
        let [full, kept] = [quote!(#outcome::Full(event)), quote!(#outcome::Deferred)]
            .map(|outcome| f.succeeded(HANDLE, outcome));
        let is_ours = deferred::and_no_child_was_full(f);
        step = quote! {
            match #step {
                #full if !#deferred.is_full() #is_ours => { #keep #kept }
                outcome => outcome
            }
        };
    }
    let recover = when(f.uses.catches && f.model.can_fail_on(Occasion::Event), || {
        let recover = errors::recover(f, &quote!(_));
        quote!(let outcome = if outcome.is_some() { outcome } else #recover;)
    });
    // A child that gave the event back may have moved all the same, as it settled.
    let (wake, after) = (when(f.uses.forwards, || deferred::wake_guarded(f)), after_step(f));
    let (received, returned) = (recording::received(f), trace::report_returned(f));
    quote!(#before #received let outcome = #step; #recover #returned #wake #after)
}

/// The function that settles. Each round of its loop takes one step, from the first source in
/// `SETTLING` that has one.
pub fn function(cx: &Emitter<'_>) -> Function {
    let (f, Names { rt, child, label, .. }) = (Body::new(cx), &cx.names);
    let if_finished = when(cx.tree.can_be_done(MACHINE), || {
        let is_finished = f.is_finished();
        quote!(if #is_finished { return; })
    });
    let sources = SETTLING.iter().map(|source| match source {
        Settling::Errors => {
            let (offer, requests) = (errors::offer_all(&f), timers::serve_requests(&f));
            quote!(#offer #if_finished #requests)
        }
        Settling::Always => when(cx.uses.always, || take_always(&f)),
        Settling::Raised => when(cx.uses.raises || cx.uses.done, || take_raised(&f)),
        Settling::Finished => children::take_finished(&f),
        Settling::Deferred => when(cx.uses.defers, || deferred::take_due(&f)),
    });
    let (round, max_steps) = (TokenStream::from_iter(sources), cx.model.options.max_steps);
    let limit = number(max_steps);
    let never_settles = cx.on_machine_name(quote!(#rt::never_settles(#label, #limit)));
    let statements = if cx.uses.chains_steps() && !limits::counts_steps(cx) {
        quote!(loop { #round return; })
    } else if cx.uses.children {
        quote! {
            let mut rounds = #child::Rounds::new(#limit);
            while rounds.goes_on() { #round return; }
            #never_settles
        }
    } else if cx.uses.chains_steps() {
        // One more round than steps, to find that nothing is left.
        let rounds = Literal::usize_suffixed(max_steps.saturating_add(1));
        quote! {
            for _ in 0..#rounds { #round return; }
            #never_settles
        }
    } else {
        round
    };
    f.finish(Signature::new("settle"), statements)
}

/// After an `always` has failed, none is tried again in that call.
fn take_always(f: &Body<'_>) -> TokenStream {
    let can_fail = f.model.can_fail_on(Occasion::Always);
    if !can_fail && !f.plan.routes.is_searched(Occasion::Always) {
        return step::write(f, Occasion::Always, &f.flow.always_in_loop());
    }
    let taken = f.call(Helper::Step(Occasion::Always), []);
    if !can_fail {
        return quote!(if #taken { continue; });
    }
    let errors = f.errors();
    // After a failure, the next round offers the error and serves what the step has asked of timers.
    quote! {
        if !#errors.always_failed {
            let taken = #taken;
            #errors.always_failed = taken.is_none();
            if taken != #SOME(false) { continue; }
        }
    }
}

fn take_raised(f: &Body<'_>) -> TokenStream {
    let (rt, raised) = (&f.names.rt, f.raised());
    // A restored machine may have a `done` that it has still to take.
    let pending_done = when(f.uses.pending_done > 0, || {
        let (pending_done, step) = (f.field(&f.names.pending_done), f.run(DONE, [quote!(state)]));
        quote!(if let #SOME(state) = #pending_done.take() { #step continue; })
    });
    let ahead = when(f.uses.raises && f.uses.defers_by_guard, || deferred::take_ahead(f));
    let event = f.uses.raises.then(|| {
        let offer = offer_queued(f, quote!(event), &|| deferred::keep_or_panic(f), None);
        quote!(if let #rt::Signal::Event(event) = signal { #offer })
    });
    let done = f.uses.done.then(|| {
        let step = f.run(DONE, [quote!(state)]);
        quote!(if let #rt::Signal::Done(state) = signal { #step })
    });
    let count =
        when(f.uses.children && limits::counts_steps(f), || quote!(rounds.took_raised(#raised);));
    let step = joined(event.into_iter().chain(done), &quote!(else));
    quote!(#pending_done #ahead if let #SOME(signal) = #raised.pop() { #count #step continue; })
}

/// Handles a raised or deferred event, which has no caller to go back to. `if_deferred` writes the
/// code that keeps the event. That code also runs if no transition takes the event and the test
/// `also_waits` is true.
pub fn offer_queued(
    f: &Body<'_>,
    event: TokenStream,
    if_deferred: &dyn Fn() -> TokenStream,
    also_waits: Option<TokenStream>,
) -> TokenStream {
    let (outcome, step) = (&f.names.outcome, f.call(HANDLE, [event]));
    let child_is_full = when(f.uses.forwards, || {
        let full = f.succeeded(HANDLE, quote!(#outcome::Full(_)));
        let deferred = f.uses.defers.then(|| f.deferred()).into_iter();
        let panic = limits::no_room_in_child(f);
        quote!(#full #(if #deferred.child_was_full())* => #panic,)
    });
    let is_deferred = when(f.uses.defers, || {
        let (full, keep) = (f.succeeded(HANDLE, quote!(#outcome::Full(event))), if_deferred());
        quote!(#full => { #keep })
    });
    let waits = also_waits.map(|test| {
        let (untaken, keep) = (untaken(f), if_deferred());
        quote!(#untaken if #test => { #keep })
    });
    let arms =
        TokenStream::from_iter([child_is_full, is_deferred, quote!(#waits), report_if_dropped(f)]);
    if arms.is_empty() { quote!(let _ = #step;) } else { quote!(match #step { #arms _ => {} }) }
}

/// An arm for the outcome of an event that has no caller, which tells the trace if it is dropped.
pub fn report_if_dropped(f: &Body<'_>) -> TokenStream {
    when(f.uses.trace, || {
        let (untaken, report) = (untaken(f), trace::report(f, trace::Step::DroppedEvent));
        quote!(#untaken => { #report })
    })
}

/// A pattern for the outcome of a step that gives its `event` back.
fn untaken(f: &Body<'_>) -> TokenStream {
    let outcome = &f.names.outcome;
    f.succeeded(HANDLE, quote!(#outcome::Rejected(event) | #outcome::Unhandled(event)))
}

/// Reports each raised event as dropped. The queue ends with the call anyway, so only a traced
/// machine needs this.
pub fn drop_raised(f: &Body<'_>) -> TokenStream {
    when(f.uses.trace && f.uses.raises, || {
        let (rt, raised, report) =
            (&f.names.rt, f.raised(), trace::report(f, trace::Step::DroppedEvent));
        quote! {
            while let #SOME(signal) = #raised.pop() {
                if let #rt::Signal::Event(event) = signal { #report }
            }
        }
    })
}

/// Tells a trace of the last outputs, and of the events that still wait when the machine ends.
pub fn report_leftovers(f: &Body<'_>) -> TokenStream {
    let deferred = when(f.uses.trace, || deferred::drop_all(f));
    TokenStream::from_iter([trace::report_outputs(f), drop_raised(f), deferred])
}
