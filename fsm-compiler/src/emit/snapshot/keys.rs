//! The constants by which a snapshot's timers, tasks, states and events are recognised.

use crate::emit::names::ident;
use crate::emit::{Emitter, number, traits, when};
use crate::plan::stored::{Identity, Spelling, Stored};
use crate::rust::Attrs;
use fsm_chart::Tree;
use proc_macro2::{Literal, TokenStream};
use quote::quote;

pub fn layout_impl(cx: &Emitter<'_>, stored: &Stored<'_>) -> TokenStream {
    let former = |attrs: &Attrs, number: usize| {
        Vec::from_iter(attrs.texts("was").iter().map(|&(name, _)| (name.to_owned(), number)))
    };
    let variants = stored
        .deferrable
        .iter()
        .map(|deferrable| deferrable.event.map(|event| cx.model.variant(event)));
    let deferrable =
        variants.clone().map(|variant| variant.map_or("_", |variant| &variant.name.text));
    let events: Vec<_> = variants
        .enumerate()
        .filter_map(|(number, declared)| Some(former(&declared?.attrs, number)))
        .flatten()
        .collect();
    let nodes: Vec<_> = cx
        .tree
        .nodes()
        .skip(1)
        .flat_map(|node| former(&cx.model[node].attrs, node.index()))
        .collect();
    let sources = stored.sources.iter().map(|names| quote!(&[#(#names),*]));
    let removed = stored.removed.iter().map(|(state, name)| {
        let state = number(state.index());
        quote!((#state, #name))
    });
    let constants = [
        list("TIMERS", &quote!(__snapshot::Identity), stored.timers.iter().map(identity)),
        list("TASKS", &quote!(__snapshot::Identity), stored.tasks.iter().map(identity)),
        quote!(const DEFERRABLE: &'static [&'static str] = &[#(#deferrable),*];),
        numbered_names("FORMER_NODES", &quote!(u16), &nodes),
        numbered_names("FORMER_EVENTS", &quote!(usize), &events),
        list("SOURCES", &quote!(&'static [&'static str]), sources),
        list("REMOVED", &quote!((u16, &'static str)), removed),
    ];
    let header = traits::hidden_impl(cx, &[], &[], &quote!(__snapshot::Layout));
    quote!(#header { #(#constants)* })
}

/// A constant with a list. An empty list is left out, since that is the trait's default.
fn list(name: &str, ty: &TokenStream, items: impl Iterator<Item = TokenStream>) -> TokenStream {
    let (name, items) = (ident(name), Vec::from_iter(items));
    when(!items.is_empty(), || quote!(const #name: &'static [#ty] = &[#(#items),*];))
}

pub fn numbered_names(
    name: &str,
    number_type: &TokenStream,
    pairs: &[(String, usize)],
) -> TokenStream {
    let pairs = pairs.iter().map(|(name, index)| {
        let index = number(*index);
        quote!((#name, #index))
    });
    list(name, &quote!((&'static str, #number_type)), pairs)
}

fn identity(data: &Identity) -> TokenStream {
    let Identity { name, to, was, may_be_off, .. } = data;
    let (state, place, spellings) =
        (number(data.state.index()), number(data.place), data.spellings.iter().map(spelling));
    let repeats = when(data.repeats, || quote!(.repeating(#may_be_off)));
    let names =
        when(!name.is_empty() || !was.is_empty(), || quote!(.known_as(#name, &[#(#was),*])));
    quote!(__snapshot::Identity::new(#state, #to, #place, &[#(#spellings),*]) #repeats #names)
}

fn spelling(data: &Spelling) -> TokenStream {
    let (trigger, hashes) = (&data.trigger, [data.action, data.action_as_after, data.values]);
    let [action, as_after, values] = hashes.map(Literal::u32_unsuffixed);
    quote!(__snapshot::Spelling { trigger: #trigger, action: #action, action_as_after: #as_after, values: #values })
}
