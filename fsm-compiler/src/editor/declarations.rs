//! What the view declares, so that each of the chart's names is a path and each of its macros exists.

use crate::emit::{Names, when};
use crate::model::{EventType, Model};
use crate::rust::Name;
use crate::syntax::ast::{Headers, State};
use fsm_chart::Kind;
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use std::collections::HashSet;

/// The enum whose variants are the names of a state's fields.
pub fn fields_of(state: &Name) -> Ident {
    format_ident!("__FieldsOf{}", state.text)
}

fn states_inside(state: &State) -> Vec<&State> {
    state
        .body
        .states
        .iter()
        .flat_map(|inner| [inner].into_iter().chain(states_inside(inner)))
        .collect()
}

pub fn types(root: &State, model: &Model, names: &Names<'_>) -> TokenStream {
    let (outcome, states) = (&names.outcome, states_inside(root));
    let ids = states.iter().map(|state| &state.name);
    let targets = states.iter().map(|State { name, body, .. }| {
        let (fields, types) = (
            body.fields.iter().map(|field| &field.name),
            body.fields.iter().map(|field| &field.ty),
        );
        if body.fields.is_empty() { quote!(#name) } else { quote!(#name { #(#fields: #types,)* }) }
    });
    let field_names = states.iter().map(|state| {
        let (name, fields) =
            (fields_of(&state.name), state.body.fields.iter().map(|field| &field.name));
        quote!(enum #name { #(#fields,)* })
    });
    let mut declared = HashSet::new();
    let timers = model
        .named_timers
        .iter()
        .map(|named_timer| &named_timer.name)
        .filter(|name| declared.insert(&name.text));
    let outputs = model.outputs.iter().map(|variant| &variant.name);
    let finals =
        root.body.states.iter().filter(|state| state.kind == Kind::Final).map(|state| &state.name);
    // A parent completes the last two as fields. It can't through the path of an associated type.
    quote! {
        use #outcome as __Outcome;
        fn __any<T>() -> T { loop {} }
        enum __Id { #(#ids,)* }
        enum __Target { stay, #(#targets,)* }
        enum __Timer { #(#timers,)* }
        #(#field_names)*
        pub struct __Outputs { #(pub #outputs: (),)* }
        pub struct __Finals { #(pub #finals: (),)* }
    }
}

/// What all the chart's code sees.
pub fn prelude(headers: &Headers, model: &Model, names: &Names<'_>) -> TokenStream {
    let aliases = [(&names.events, quote!(__Event)), (&names.outputs, quote!(__Output))].map(
        |(messages, alias)| {
            let name = &messages.name;
            if let EventType::Declared { .. } = messages.ty {
                quote!(use #name as #alias;)
            } else {
                quote!(enum #alias {})
            }
        },
    );
    let context = headers.context.as_ref().map(|context| {
        let (name, mutable, ty) =
            (&context.name, when(context.mutable, || quote!(mut)), &context.ty);
        quote!(let #name: &#mutable (#ty);)
    });
    let macros = [
        common_macros(),
        when(headers.outputs.is_some(), output_macros),
        when(!model.children.is_empty(), child_macros),
        when(!model.named_timers.is_empty(), timer_macros),
    ];
    quote!(#(#aliases)* #(#macros)* #context)
}

/// In `__message!`, the glob reaches only a leading name.
fn common_macros() -> TokenStream {
    quote! {
        macro_rules! __message {
            ($of:ident, $name:ident) => { { use $of::*; $name } };
            ($of:ident, $name:ident($($all:tt)*)) => { ({ use $of::*; $name })($($all)*) };
            ($of:ident, $name:ident { $($all:tt)* }) => { { use $of::*; $name { $($all)* } } };
            ($of:ident, $($all:tt)*) => { { use $of::*; $($all)* } };
        }
        /// Whether this state is active.
        macro_rules! is_in { ($($state:tt)*) => { { let __Id::$($state)* { .. }; true } } }
        /// Queues an event, which is offered once this step is over.
        macro_rules! raise { ($($event:tt)*) => { { __message!(__Event, $($event)*); } } }
    }
}

fn output_macros() -> TokenStream {
    quote! {
        /// Hands an output to the caller.
        macro_rules! emit { ($($output:tt)*) => { { __message!(__Output, $($output)*); } } }
    }
}

fn child_macros() -> TokenStream {
    quote! {
        /// `send!(child, event)` offers an event to a child, and gives the `Outcome`.
        macro_rules! send { ($($all:tt)*) => { { ($($all)*); __any::<__Outcome<__Unknown>>() } } }
        /// `start!(children[key], arguments)` starts a child, or gives the arguments back.
        macro_rules! start {
            ($($all:tt)*) => { { ($($all)*); __any::<::core::result::Result<(), __Unknown>>() } }
        }
        /// `stop!(children[key])` stops a child, and gives its parts.
        macro_rules! stop {
            ($($all:tt)*) => { { ($($all)*); __any::<::core::option::Option<__Unknown>>() } }
        }
    }
}

fn timer_macros() -> TokenStream {
    quote! {
        /// Starts this timer afresh.
        macro_rules! restart { ($($timer:tt)*) => { { let __Timer::$($timer)* { .. }; } } }
        /// The time left on this timer, or `None` if it isn't running.
        macro_rules! left {
            ($($timer:tt)*) => {
                { let __Timer::$($timer)* { .. }; __any::<::core::option::Option<::core::time::Duration>>() }
            }
        }
        /// Turns this timer off.
        macro_rules! cancel { ($($timer:tt)*) => { { let __Timer::$($timer)* { .. }; } } }
    }
}
