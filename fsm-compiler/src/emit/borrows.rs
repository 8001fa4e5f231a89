//! Brings fields into scope under their own names, for the user's code.

use super::body::Body;
use super::patterns::{self, Reach};
use super::{limits, when};
use crate::flow::{Borrow, Borrows, Mode, Source};
use crate::ids::{SnippetId, UnpackId};
use crate::plan::Part;
use crate::spans;
use fsm_chart::MACHINE;
use proc_macro2::TokenStream;
use quote::quote;

pub fn borrow(f: &Body<'_>, borrows: &[Borrow]) -> TokenStream {
    let is_mutable = in_states(f, borrows).any(|borrow| borrow.mode != Mode::Shared);
    borrow_from(f, borrows, &|| if is_mutable { f.state_mut() } else { f.state() })
}

/// Borrows the fields that this code names.
pub fn for_code(f: &Body<'_>, code: SnippetId, mode: Mode) -> TokenStream {
    borrow(f, &Borrows::of_code(f.model, [code], mode))
}

/// The borrows from states that no arm has bound.
fn in_states<'l>(f: &Body<'_>, borrows: &'l [Borrow]) -> impl Iterator<Item = &'l Borrow> {
    borrows
        .iter()
        .filter(|borrow| borrow.source == Source::Own && borrow.part.owner(f.model) != MACHINE)
}

/// Borrows from the state at this place. `ref` patterns keep the borrows apart from each other.
pub fn borrow_from(
    f: &Body<'_>,
    borrows: &[Borrow],
    state: &dyn Fn() -> TokenStream,
) -> TokenStream {
    let bindings = borrows.iter().filter(|borrow| borrow.part.owner(f.model) == MACHINE);
    let bindings: Vec<_> = bindings.map(|borrow| patterns::binding(f, borrow)).collect();
    let of_machine = when(!bindings.is_empty(), || {
        let this = f.this();
        quote!(let Self { #(#bindings,)* .. } = *#this;)
    });
    let of_states = when(in_states(f, borrows).next().is_some(), || {
        let (pattern, state) =
            (patterns::active_inner(f, MACHINE, Reach::lending(borrows)), state());
        let impossible = limits::impossible(f);
        quote!(let #pattern = #state else { #impossible };)
    });
    let reborrows = borrows.iter().filter_map(|borrow| {
        let (Source::ArmReborrowed, Part::Field(field)) = (borrow.source, borrow.part) else {
            return None;
        };
        let (name, mutable) =
            (&f.model[field].name, when(borrow.mode == Mode::Mutable, || quote!(mut)));
        Some(quote!(let #name = &#mutable *#name;))
    });
    let unpacked = unpack(f, borrows);
    quote!(#of_machine #of_states #unpacked #(#reborrows)*)
}

/// A statement that explains the error when the user writes `*hp` for a field that the transition
/// owns. That mistake is common, because a field is a reference everywhere else.
pub fn check_dereference(f: &Body<'_>, borrow: &Borrow) -> Option<TokenStream> {
    let (Mode::Moved, Part::Field(field)) = (borrow.mode, borrow.part) else { return None };
    let (rt, name) = (&f.names.rt, &f.model[field].name);
    Some(spans::moved(quote!(#rt::owned(&#name).dereference();), borrow.dereferenced?))
}

/// Binds the names in `on done(…)` to the final states' fields among these borrows.
pub fn unpack(f: &Body<'_>, borrows: &[Borrow]) -> TokenStream {
    let unpack_one = |borrow: &Borrow| {
        let unpack = &f.model[borrow.unpack?];
        let (pattern, local) = (&unpack.pattern, f.names.local(borrow.part));
        let statement = if unpack.is_shorthand {
            quote!(let #pattern = #local;)
        } else {
            let impossible = limits::impossible(f);
            quote!(let (#pattern) = #local else { #impossible };)
        };
        let bindings = pattern.bindings.iter().map(|binding| {
            let name = &binding.name;
            let owned = when(
                borrow.mode == Mode::Moved && !binding.by_ref,
                || quote!(let mut #name = #name;),
            );
            quote!(#owned let _ = &#name;)
        });
        Some(quote!(#statement #(#bindings)*))
    };
    borrows.iter().filter_map(unpack_one).collect()
}

/// Whether a final state's field matches its pattern in `on done(…)`.
pub fn unpacks(f: &Body<'_>, unpack: UnpackId) -> TokenStream {
    let (pattern, part) = (&f.model[unpack].pattern, Part::Field(f.model[unpack].field));
    let mut borrows = Borrows::default();
    borrows.add(part, Mode::Shared).unpack = Some(unpack);
    let (state, lending) =
        (f.state(), patterns::active_inner(f, MACHINE, Reach::lending(&borrows)));
    // A string literal doesn't match through a reference.
    let (deref, local) = (when(pattern.bindings.is_empty(), || quote!(*)), f.names.local(part));
    let names = pattern.bindings.iter().map(|binding| &binding.name);
    quote! {
        match #state {
            #lending => match #deref #local {
                #pattern => { #(let _ = &#names;)* true }
                _ => false
            }
            _ => false
        }
    }
}
