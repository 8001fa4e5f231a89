//! The public methods that run none of the user's code.

use super::body::Body;
use super::methods::unless_stub;
use super::names::{DURATION, NONE, OPTION};
use super::{Emitter, Names, limits, patterns, when};
use crate::plan::Storage;
use fsm_chart::{MACHINE, NodeId, Tree};
use proc_macro2::TokenStream;
use quote::quote;

pub fn methods(cx: &Emitter<'_>) -> TokenStream {
    let (f, Names { core, child, state, id, timers, .. }) = (Body::new(cx), &cx.names);
    let (check, is_in) = (f.check_poison(), unless_stub(cx, || is_in(cx)));
    let active_state = match cx.layout.storage {
        Storage::Enums => quote!(&self.state),
        Storage::Option => {
            let arguments = limits::poison_arguments(cx);
            quote!(self.state.check(#arguments))
        }
        Storage::LeafId => patterns::public_state(cx, &quote!(&)),
    };
    let next_timeout = match cx.plan.slots.count {
        _ if cx.plan.keeps_time_as_family() => quote!(#child::family::next_timeout(self)),
        0 => quote!(#NONE),
        _ => quote!(self.#timers.next_timeout()),
    };
    let is_poisoned = match cx.layout.can_be_poisoned() {
        _ if cx.uses.children => quote!(#child::family::is_poisoned(self)),
        true => quote!(self.state.is_poisoned()),
        false => quote!(false),
    };
    let is_finished = patterns::is_in_final(cx, &f.state(), MACHINE);
    // rustc inlines by itself what calls nothing.
    let [inline_state, inline_timeout, inline_finished] =
        [cx.layout.storage != Storage::Enums, cx.plan.keeps_time(), cx.layout.can_be_poisoned()]
            .map(|calls| when(calls, || quote!(#[inline])));
    quote! {
        #[doc = " The active state, with its data."]
        #inline_state
        pub fn state(&self) -> &#state { #active_state }

        #[doc = " Whether the state is active, at any depth."]
        #[inline]
        pub fn is_in(&self, id: #id) -> bool { #is_in }

        #[doc = " The active states, in written order."]
        pub fn active(&self) -> #core::Active<'_, Self> { #check #core::Active::of(self) }

        #[doc = " The time until the next timer fires."]
        #inline_timeout
        pub fn next_timeout(&self) -> #OPTION<#DURATION> { #check #next_timeout }

        #[doc = " Whether a final state directly in the machine has been entered."]
        #inline_finished
        pub fn is_finished(&self) -> bool { #check #is_finished }

        #[doc = " Whether a panic or a dropped future cut short a transition that owned a state's data."]
        pub fn is_poisoned(&self) -> bool { #is_poisoned }
    }
}

/// The body of `is_in`. With no regions, one leaf is active, and the ids inside a state are
/// consecutive, so a range test is enough.
fn is_in(cx: &Emitter<'_>) -> TokenStream {
    let (states, id_of) = (cx.tree.below(MACHINE), |state| cx.names.id_of(state));
    let place = if cx.layout.can_be_poisoned() { quote!(self.state()) } else { quote!(self.state) };
    if cx.model.has_regions() {
        let (ids, tests) =
            (states.map(id_of), states.map(|state| patterns::is_in_any(cx, &place, &[state])));
        return quote!(match id { #(#ids => #tests,)* });
    }
    let leaf = if cx.layout.is_leaf_id() { place } else { patterns::leaf_id(cx, &place) };
    let arm = |state| {
        let inner = cx.tree.below(state);
        let [id, first, last] =
            [state, NodeId::at(inner.start), NodeId::at(inner.end - 1)].map(id_of);
        quote!(#id => (#first..=#last).contains(&leaf),)
    };
    let outer: TokenStream = states.filter(|&state| !cx.tree.is_leaf(state)).map(arm).collect();
    if outer.is_empty() {
        quote!(id == #leaf)
    } else {
        quote!(let leaf = #leaf; match id { #outer _ => id == leaf })
    }
}
