//! A step on an event as a lookup by state and event, which has no branch to mispredict.

use super::body::Body;
use super::helpers::{Function, Helper, Signature};
use super::{Emitter, Names, number, patterns, trace, when};
use crate::plan::Cell;
use fsm_chart::{BranchId, MACHINE, NodeId, TransitionId, Tree};
use proc_macro2::TokenStream;
use quote::quote;
use std::collections::BTreeMap;

/// The statements that look the step up. With `falls_back`, some cells need the `match`, which the
/// caller writes after these statements.
pub fn look_up(f: &Body<'_>, falls_back: bool) -> TokenStream {
    let events = f.model.all_events().map(|event| patterns::any_event(f, &[event]));
    let (rows, state) = ((0..f.plan.table.len()).map(number), f.state());
    let marks = f.run(Helper::TableMarks, [quote!(row), state.clone()]);
    let outcome = f.ok(quote!(effect.outcome(event)));
    let reply = if falls_back { quote!(if effect.is_all() { return #outcome; }) } else { outcome };
    quote! {
        let row = match event { #(#events => #rows,)* };
        if ::core::cfg!(debug_assertions) { #marks }
        let (effect, next) = Self::__TABLE[row][#state as usize];
        #state = next;
        #reply
    }
}

/// Each cell of a row, with the state that it is for.
fn cells(cx: &Emitter<'_>, row: &[Cell]) -> impl Iterator<Item = (NodeId, Cell)> {
    cx.tree.below(MACHINE).zip(row.iter().copied())
}

pub fn constant(cx: &Emitter<'_>) -> TokenStream {
    let (Names { rt, id, .. }, table) = (&cx.names, &cx.plan.table);
    let rows = table.iter().map(|row| {
        let cells = cells(cx, row).map(|(state, cell)| {
            let (effect, next) = match cell {
                Cell::Unhandled => (quote!(Ignore), state),
                Cell::Stay(_) => (quote!(Stay), state),
                Cell::Go(_, target) => (quote!(Go), target),
                Cell::Match => (quote!(Match), state),
            };
            let next = &cx.names[next].variant;
            quote!((#effect, To::#next))
        });
        quote!([#(#cells),*])
    });
    let (width, height) = (number(cx.tree.below(MACHINE).size()), number(table.len()));
    when(!table.is_empty(), || {
        quote! {
            #[doc = " For each event, what it does in each state."]
            const __TABLE: &'static [[(#rt::Effect, #id); #width]; #height] = {
                use #rt::Effect::*;
                type To = #id;
                &[#(#rows),*]
            };
        }
    })
}

/// A table has no code for a transition, so debug builds call this to give each one its mark.
pub fn marks_function(cx: &Emitter<'_>) -> Function {
    let (f, id) = (Body::new(cx), &cx.names.id);
    let mut by_transition: BTreeMap<TransitionId, Vec<TokenStream>> = BTreeMap::new();
    for (index, row) in cx.plan.table.iter().enumerate() {
        for (state, cell) in cells(cx, row) {
            if let Cell::Stay(transition) | Cell::Go(transition, _) = cell {
                let (row, state) = (number(index), cx.names.id_of(state));
                by_transition.entry(transition).or_default().push(quote!((#row, #state)));
            }
        }
    }
    let arms = by_transition.into_iter().map(|(transition, cells)| {
        let mark = trace::mark(&f, BranchId::first(transition));
        quote!(#(#cells)|* => { #mark })
    });
    let statements = quote!(match (row, state) { #(#arms)* _ => {} });
    f.finish(
        Signature::new("mark_taken").taking([quote!(row: usize), quote!(state: #id)]),
        statements,
    )
}
