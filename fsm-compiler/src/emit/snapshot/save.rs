//! Shows the runtime all that a snapshot holds.

use super::{Direction, deferred_event, history_number, machine_impl};
use crate::emit::body::Body;
use crate::emit::names::{OPTION, PHANTOM, RESULT, SOME};
use crate::emit::walk::{self, StateCode};
use crate::emit::{Emitter, Names, number, when};
use crate::flow::{Borrows, Mode};
use crate::plan::Part;
use crate::plan::stored::Stored;
use proc_macro2::TokenStream;
use quote::quote;

pub fn impls(cx: &Emitter<'_>, stored: &Stored<'_>) -> TokenStream {
    let Names { rt, id, timers, activities, pending_done, .. } = &cx.names;
    let (fields, histories) = (fields(cx, stored), cx.uses.histories.iter());
    let (numbers, memories) = (
        histories.clone().map(|&history| history_number(cx, history)),
        histories.map(|&history| &cx.names[history].holder),
    );
    let remembers = quote! {
        fn remembers(&self, history: usize, id: #id) -> bool {
            match history { #(#numbers => self.#memories.has(id),)* _ => false }
        }
    };
    let optional = [
        when(
            cx.plan.slots.count > 0,
            || quote!(fn timer(&self, slot: usize) -> #rt::Saved { self.#timers.saved(slot) }),
        ),
        when(!cx.uses.histories.is_empty(), || remembers),
        when(
            !stored.tasks.is_empty(),
            || quote!(fn has_finished(&self, task: usize) -> bool { self.#activities.has_finished(task) }),
        ),
        when(!stored.tasks.is_empty() && cx.model.options.durable, || {
            let hosting = &cx.names.hosting;
            quote!(fn task_id(&self, task: usize) -> #OPTION<u32> { self.#hosting.task_id(&self.#activities, task) })
        }),
        when(
            cx.uses.pending_done > 0,
            || quote!(fn is_done_pending(&self, id: #id) -> bool { self.#pending_done.has(id) }),
        ),
        when(cx.uses.defers, || deferred(cx, stored)),
    ];
    let save = machine_impl(cx, stored, Direction::Write, &quote!(__snapshot::Save));
    let serialize = machine_impl(cx, stored, Direction::Write, &quote!(__serde::Serialize));
    quote! {
        #[doc(hidden)]
        #save {
            fn is_poisoned(&self) -> bool { Self::is_poisoned(self) }
            fn fields<__S: __snapshot::Sink>(&self, sink: &mut __S) { #fields }
            #(#optional)*
        }

        #serialize {
            fn serialize<__S: __serde::Serializer>(&self, serializer: __S) -> #RESULT<__S::Ok, __S::Error> {
                __snapshot::save(self, serializer)
            }
        }
    }
}

/// Hands the fields of the active states to `sink`.
fn fields(cx: &Emitter<'_>, stored: &Stored<'_>) -> TokenStream {
    walk::each_active_state(&Body::new(cx), |state| {
        let kept =
            cx.model[state].fields.filter_map(|field| Some((field, stored.fields.number(field)?)));
        let borrows =
            Borrows::of_parts(kept.clone().map(|(field, _)| Part::Field(field)), Mode::Shared);
        let puts = kept.map(|(field, index)| {
            let (value, name, index) =
                (&stored.fields.kept[index], &cx.model[field].name, number(index));
            let key = &value.key;
            match value.module {
                Some(_) => {
                    quote!(sink.put(#key, &__snapshot::With::<Self, #index, _>(#name, #PHANTOM));)
                }
                None => quote!(sink.put(#key, #name);),
            }
        });
        if borrows.is_empty() {
            Vec::new()
        } else {
            vec![StateCode::Borrowing(borrows, puts.collect())]
        }
    })
}

fn deferred(cx: &Emitter<'_>, stored: &Stored<'_>) -> TokenStream {
    let Names { rt, deferred, .. } = &cx.names;
    let (patterns, puts): (Vec<_>, Vec<_>) = stored
        .deferrable
        .iter()
        .map(|deferrable| {
            let (pattern, variables) = deferred_event(cx, deferrable);
            let keys =
                stored.payloads.kept[deferrable.payload.clone()].iter().map(|value| &value.key);
            (pattern, quote!(#(sink.put(#keys, #variables);)*))
        })
        .unzip();
    let numbers = (0..patterns.len()).map(number);
    quote! {
        fn deferred(&self, place: usize) -> #OPTION<(usize, bool)> {
            let (event, is_due) = self.#deferred.get(place)?;
            let index = match event { #(#patterns => #numbers,)* _ => ::core::unreachable!() };
            #SOME((index, is_due))
        }

        fn source(&self, place: usize) -> #OPTION<(usize, #rt::Origin)> { self.#deferred.source(place) }

        fn payload<__S: __snapshot::Sink>(&self, place: usize, sink: &mut __S) {
            if let #SOME((event, _)) = self.#deferred.get(place) {
                match event { #(#patterns => { #puts })* _ => {} }
            }
        }
    }
}
