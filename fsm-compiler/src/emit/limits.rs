//! The panics for a machine's limits. A machine gets only those that it can run into.

use super::children::Child;
use super::{Emitter, Names, checking, joined, number, settling, when};
use crate::model::Occasion;
use fsm_chart::{EventId, MACHINE, Raised};
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote, quote_spanned};

/// An expression for a place that the generated code can't reach.
pub fn impossible(cx: &Emitter<'_>) -> TokenStream {
    let rt = &cx.names.rt;
    quote!(#rt::impossible())
}

/// A `max_steps` that the user has set holds even where steps can't loop.
pub fn sets_max_steps(cx: &Emitter<'_>) -> bool {
    cx.model[MACHINE].attrs.setting("max_steps").is_some()
}

pub fn counts_steps(cx: &Emitter<'_>) -> bool {
    cx.plan.bounds.may_loop || sets_max_steps(cx)
}

/// The arguments for a check for poison: the machine's name, and what can poison it.
pub fn poison_arguments(cx: &Emitter<'_>) -> TokenStream {
    let derives_default =
        cx.model[MACHINE].attrs.derives().iter().any(|derive| derive.std_name == "Default");
    let Names { rt, label, .. } = &cx.names;
    let cause = if cx.model.is_async || derives_default { quote!(Anything) } else { quote!(Panic) };
    quote!(#label, #rt::PoisonedBy::#cause)
}

fn is_raised(cx: &Emitter<'_>, event: EventId) -> bool {
    cx.model.snippets.iter().flat_map(|snippet| &snippet.raises).any(|raise| match raise.what {
        Raised::Event(raised) => raised == event,
        what => matches!(what, Raised::AnyEvent),
    })
}

/// What happens to a raised event that there is no room to defer.
pub fn no_room_to_defer(cx: &Emitter<'_>) -> TokenStream {
    let (Names { rt, label, .. }, room) = (&cx.names, number(cx.chart.deferred));
    if cx.model.states.iter().flat_map(|state| &state.defers).any(|&event| is_raised(cx, event)) {
        cx.on_machine_name(quote!(#rt::no_room_to_defer(#label, #room)))
    } else {
        impossible(cx)
    }
}

/// What happens to a raised or deferred event that is forwarded to a child with no room.
pub fn no_room_in_child(cx: &Emitter<'_>) -> TokenStream {
    let (Names { rt, label, .. }, model) = (&cx.names, cx.model);
    let is_deferred = |event| {
        model.states.iter().any(|state| state.defers.contains(&event))
            || model.has_foreign_events() && cx.uses.defers
    };
    let mut forwarded = model
        .transitions
        .iter()
        .filter(|transition| transition.forwards())
        .flat_map(|transition| &transition.events);
    if forwarded.any(|named| is_raised(cx, named.event) || is_deferred(named.event)) {
        cx.on_machine_name(quote!(#rt::no_room_in_child(#label)))
    } else {
        impossible(cx)
    }
}

/// The constants of `FamilyMember` that differ from its defaults.
pub fn constants(cx: &Emitter<'_>) -> TokenStream {
    let (bounds, child) = (&cx.plan.bounds, &cx.names.child);
    let of_children = |constant: &'static str| {
        cx.model.all_children().map(move |id| {
            let Child { holder, placed, .. } = Child::new(cx, id);
            let constant = Ident::new(constant, placed.span);
            quote_spanned!(placed.span=> #holder::#constant)
        })
    };
    let outputs = when(bounds.outputs > 0, || {
        // The target's `usize` may be smaller than ours.
        let most = u16::try_from(bounds.outputs)
            .map_or(quote!(usize::MAX), |most| number(most.into()).into_token_stream());
        quote!(const MOST_OUTPUTS: usize = #most;)
    });
    let overflow = when(bounds.signals > 0, || {
        let (signals, room, outputs) =
            (number(bounds.signals), number(cx.chart.queue), of_children("MOST_OUTPUTS"));
        let may = match (bounds.signals > cx.chart.queue, cx.uses.children) {
            (true, _) => quote!(true),
            (false, true) => quote!(#child::may_overflow(#signals, &[#(#outputs),*], #room)),
            (false, false) => return TokenStream::new(),
        };
        quote!(const MAY_OVERFLOW: bool = #may;)
    });
    let may_stall = match cx.plan.slots.timers.iter().any(|timer| timer.may_be_instant) {
        true => quote!(true),
        false => joined(of_children("MAY_STALL"), &quote!(||)),
    };
    let stall = when(!may_stall.is_empty(), || quote!(const MAY_STALL: bool = #may_stall;));
    let restless = when(never_rests(cx), || {
        quote!(
            const NEVER_RESTS: bool = true;
        )
    });
    quote!(#outputs #overflow #stall #restless)
}

/// Whether a parent must call this machine even when it is idle and no timer is due. The call may
/// have an invariant to test, a failed `always` to forget, a paused timer to retry or to start, or
/// work for the model checker.
fn never_rests(cx: &Emitter<'_>) -> bool {
    let timer_may_wait = cx.model.can_fail_on(Occasion::Timer) || cx.model.options.serde;
    cx.uses.invariants && (settling::may_be_unsettled(cx) || cx.chart.has_updates)
        || cx.model.can_fail_on(Occasion::Always)
        || cx.uses.pauses_time && timer_may_wait
        || checking::takes_given_results(cx)
        || cx.features.check && cx.chart.has_updates
}
