//! The step as a lookup table, which has no branch to mispredict.

use super::{Emitter, number};
use crate::plan::{Cell, Table};
use fsm_explore::MACHINE;
use proc_macro2::TokenStream;
use quote::quote;

impl Emitter<'_> {
    pub(super) fn table(&self) -> TokenStream {
        let Some(table) = &self.plan.table else { return TokenStream::new() };
        let (core, id) = (self.core, &self.names.id);
        let states = self.model.tree.below(MACHINE);
        let (width, height) = (number(states.len()), number(table.0.len()));
        let rows = table.0.iter().map(|row| {
            let cells = row.iter().zip(states.clone()).map(|(cell, state)| {
                let (effect, next) = match *cell {
                    Cell::Unhandled => (quote!(Ignore), state),
                    Cell::Stay => (quote!(Stay), state),
                    Cell::Go(target) => (quote!(Go), target),
                    Cell::Match => (quote!(Match), state),
                };
                let next = &self.names.of(next).variant;
                quote!((#effect, To::#next))
            });
            quote!([#(#cells),*])
        });
        quote! {
            #[doc = " For each event, what it does in each state."]
            const __TABLE: &'static [[(#core::runtime::Effect, #id); #width]; #height] = {
                use #core::runtime::Effect::*;
                type To = #id;
                &[#(#rows),*]
            };
        }
    }

    /// The whole step or, if the table falls back, what comes before the `match`.
    pub(super) fn table_step(&self, table: &Table) -> TokenStream {
        let events = (0..table.0.len()).map(|event| self.variant_pattern(event));
        let numbers = (0..table.0.len()).map(number);
        let outcome = self.ok(quote!(effect.outcome(event)));
        let outcome = if table.falls_back() {
            quote!(if effect.is_all() { return #outcome; })
        } else {
            outcome
        };
        quote! {
            let row = match event { #(#events => #numbers,)* };
            let (effect, next) = Self::__TABLE[row][self.state as usize];
            self.state = next;
            #outcome
        }
    }
}
