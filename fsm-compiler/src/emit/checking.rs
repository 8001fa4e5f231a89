//! Invariants, and what a machine tells the model checker.

use super::body::Body;
use super::helpers::{Function, Helper, Signature};
use super::names::SOME;
use super::walk::{self, Visit};
use super::{Emitter, code, number, settling, when};
use crate::flow::{Borrows, BranchId, Mode};
use crate::model::Invariant;
use fsm_chart::NodeId;
use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};

/// Settles, and then checks the invariants of the active states.
pub fn invariants_function(cx: &Emitter<'_>) -> Function {
    let (f, rt) = (Body::new(cx).awaiting_if(false), &cx.names.rt);
    let settle = when(cx.uses.settles(), || f.run(Helper::Settle, []));
    let checks = walk::each_active_state(&f, |state| {
        let check = |Invariant { test, text }: &Invariant| {
            let (name, holds) = (&cx.model.name(state).text, code::expression(&f, *test));
            // With the macro's own span, a panic would be placed on the whole chart.
            let check = quote_spanned!(cx.model[*test].code.site().start=> check(#holds));
            let borrows = Borrows::of_code(cx.model, [*test], Mode::Shared);
            Visit::Borrowing(borrows, quote!(#rt::Invariant(#name, #text).#check;))
        };
        cx.model[state].invariants.iter().map(check).collect()
    });
    let statements =
        quote!(#settle if ::core::cfg!(debug_assertions) || #rt::is_checking() { #checks });
    f.finish(Signature::new("settle_and_check"), statements)
}

pub fn note_left(cx: &Emitter<'_>, state: NodeId) -> TokenStream {
    let (rt, state) = (&cx.names.rt, number(state.index()));
    when(cx.model.options.check, || quote!(#rt::left(Self::CHART, #state);))
}

/// Branches are numbered through the whole chart.
pub fn note_taken(cx: &Emitter<'_>, branch: BranchId) -> TokenStream {
    when(cx.model.options.check, || {
        let earlier =
            cx.model.transitions[..branch.transition.index()].iter().map(|own| own.branches.len());
        let (rt, index) = (&cx.names.rt, number(earlier.sum::<usize>() + branch.number));
        quote!(#rt::took(Self::CHART, #index);)
    })
}

/// The event goes through `Any`, so its type may have no parameter.
pub fn takes_given_results(cx: &Emitter<'_>) -> bool {
    cx.model.options.check && cx.uses.activities > 0 && cx.model.generics.params.is_empty()
}

/// Takes the event that the model checker has for this child, if it has one. With no runner, nothing
/// else could bring a child the results of its tasks.
pub fn take_given_result(f: &Body<'_>) -> TokenStream {
    when(takes_given_results(f), || {
        let (rt, event, offer) =
            (&f.names.rt, f.names.events.with_lifetime("static"), settling::offer_event(f));
        quote!(if let #SOME(event) = #rt::given::<#event>(Self::CHART) { #offer })
    })
}
