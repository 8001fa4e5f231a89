//! Stand-ins for the types of a machine whose errors make even its types unreliable. Each stand-in
//! has an error in it, so rustc reports nothing about the code that uses it.

use super::diagnostics::{diagnostics, error};
use super::messages::Messages;
use super::{Emitter, Names, generics, types, typestate, when};
use crate::diagnostics::Diagnostic;
use crate::model::EventType;
use crate::plan::Form;
use fsm_chart::{MACHINE, Tree};
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use std::collections::HashSet;

/// A type that the machine would have had.
struct Alias<'a> {
    name: Ident,
    params: &'a [bool],
    lifetimes: Vec<TokenStream>,
}

pub fn items(cx: &Emitter<'_>, found: &[Diagnostic]) -> TokenStream {
    let (Names { vis, label, .. }, all, doubts) = (&cx.names, &cx.model.generics, &cx.model.doubts);
    let (broken, unknown) =
        (format_ident!("__Broken{label}"), format_ident!("__Broken{label}Part"));
    let first = found.iter().position(Diagnostic::is_sure_error).expect("the chart isn't sound");
    let mut error = error(found[first].site, &found[first].message);
    // rust-analyzer is silent only about a type that isn't declared.
    if !cx.features.editor {
        error = quote!(#vis type #unknown = [(); #error]; #vis struct #broken<T>(T););
    }
    let (every_param, mut declared) = (all.set(true), HashSet::new());
    let aliases = aliases(cx, &every_param)
        .into_iter()
        .filter(|alias| declared.insert(alias.name.to_string()));
    let aliases = aliases.map(|Alias { name, params, lifetimes }| {
        let (parameters, mentions) =
            (generics::parameters(all, params, lifetimes), generics::mentions(all, params));
        quote!(#vis type #name #parameters = #broken<(#unknown, #(#mentions,)*)>;)
    });
    TokenStream::from_iter([
        error,
        diagnostics(&found[..first]),
        diagnostics(&found[first + 1..]),
        aliases.collect(),
        when(!doubts.event_type, || types::event_enum(cx)),
        when(!doubts.types, || types::output_enum(cx)),
    ])
}

fn aliases<'a>(cx: &'a Emitter<'_>, every_param: &'a [bool]) -> Vec<Alias<'a>> {
    let (names, doubts) = (&cx.names, &cx.model.doubts);
    let plain = |name: &Ident, params| Alias { name: name.clone(), params, lifetimes: Vec::new() };
    let of_messages = |messages: &Messages<'a>| Alias {
        lifetimes: messages.lifetimes(),
        ..plain(&messages.name, messages.params)
    };
    let mut aliases = vec![
        plain(&names[MACHINE].variant, every_param),
        plain(&names.id, &[]),
        plain(&names.parts_struct, &cx.layout[MACHINE].params),
    ];
    aliases.extend(doubts.event_type.then(|| of_messages(&names.events)));
    let declares_outputs = matches!(names.outputs.ty, EventType::Declared { .. });
    aliases.extend((declares_outputs && doubts.types).then(|| of_messages(&names.outputs)));
    for state in cx.tree.states() {
        let (state_layout, has_wrapper) =
            (&cx.layout[state], cx.model.options.typestate && state != MACHINE);
        aliases.extend(
            state_layout
                .has_enum
                .then(|| plain(&names[state].inner_enum, &state_layout.inner_params)),
        );
        aliases.extend(
            (state_layout.form == Form::Struct)
                .then(|| plain(&names[state].region, &state_layout.params)),
        );
        aliases
            .extend(has_wrapper.then(|| plain(&typestate::wrapper_name(cx, state), every_param)));
    }
    aliases
}
