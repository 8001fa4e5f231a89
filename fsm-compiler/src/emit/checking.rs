//! Invariants, and what a machine tells the model checker.

use super::body::Body;
use super::helpers::{Function, Helper, Signature};
use super::names::SOME;
use super::walk::{self, StateCode};
use super::{Emitter, code, number, settling, when};
use crate::flow::{Borrows, Mode};
use crate::ids::FieldId;
use crate::model::Invariant;
use crate::plan::Part;
use crate::rust::generics::ParamKind;
use fsm_chart::{BranchId, NodeId};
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
            StateCode::Borrowing(borrows, quote!(#rt::Invariant(#name, #text).#check;))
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

/// Tells the model checker that a branch was taken. Branches are numbered through the whole chart.
pub fn note_taken(cx: &Emitter<'_>, branch: BranchId) -> TokenStream {
    when(cx.model.options.check, || {
        let earlier = cx.model.transitions[..branch.transition.index()]
            .iter()
            .map(|transition| transition.branches.len());
        let (rt, index) = (&cx.names.rt, number(earlier.sum::<usize>() + branch.number));
        quote!(#rt::took(Self::CHART, #index);)
    })
}

/// Tells the model checker that `update` was called. A check is no proof if the chart has code for
/// `update` that never ran.
pub fn note_update(cx: &Emitter<'_>) -> TokenStream {
    let rt = &cx.names.rt;
    when(cx.features.check && cx.chart.has_updates, || quote!(#rt::updates(Self::CHART);))
}

/// The method that lets a failed check print the fields that a move has changed.
pub fn fields_method(cx: &Emitter<'_>) -> TokenStream {
    let (f, rt) = (Body::new(cx), &cx.names.rt);
    when(cx.features.check && !cx.features.editor && cx.plan.is_whole(), || {
        let shows = walk::each_active_state(&f, |state| {
            let show = |field: FieldId| {
                let name = &cx.model[field].name;
                let text = name.text.trim_start_matches("r#");
                StateCode::Borrowing(
                    Borrows::of_parts([Part::Field(field)], Mode::Shared),
                    quote!(__show(#text, #rt::checking::MaybeDebug(#name).get());),
                )
            };
            let fields = cx.model[state].fields.iter();
            fields.filter(|&field| cx.model[field].child.is_none()).map(show).collect()
        });
        when(
            !shows.is_empty(),
            || quote!(fn show_fields(&self, __show: #rt::checking::ShowField<'_>) { #shows }),
        )
    })
}

/// Whether the model checker can hand this machine its tasks' results. A result goes through `Any`,
/// so the event's type may have none of the machine's lifetimes.
pub fn takes_given_results(cx: &Emitter<'_>) -> bool {
    let in_events = cx.model.generics.params.iter().zip(cx.model.event_params());
    let mut kinds = in_events.filter(|&(_, is_used)| is_used).map(|(param, _)| param.kind);
    cx.model.options.check
        && cx.uses.activities > 0
        && kinds.all(|kind| kind != ParamKind::Lifetime)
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
