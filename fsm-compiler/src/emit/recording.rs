//! `#[fsm(tracing)]`: the machine's recorder, and what goes to the `tracing` crate.

use super::body::{Body, Time};
use super::children::Child;
use super::helpers::{Function, Helper, Signature};
use super::names::{OPTION, SOME};
use super::{Emitter, Names, number, trace, when};
use crate::spans;
use fsm_chart::MACHINE;
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};

pub fn recorder_type(cx: &Emitter<'_>) -> TokenStream {
    let (rt, words) = (&cx.names.rt, number(cx.model.states.len().div_ceil(64)));
    quote!(#rt::Recorder<#words>)
}

pub fn missing_feature(cx: &Emitter<'_>) -> TokenStream {
    let message = "`tracing` needs the feature of that name; add `features = [\"tracing\"]` to the \
                   `fsm-core` dependency";
    let (core, error) = (&cx.names.core, cx.error_on_option("tracing", message));
    error.map(|error| quote!(#core::__with_tracing! { { #error } })).unwrap_or_default()
}

/// The method of `Status` through which an engine tells the machine its id.
pub fn engine_id_method(cx: &Emitter<'_>) -> TokenStream {
    let Names { rt, recorder, .. } = &cx.names;
    when(cx.uses.recorder, || {
        quote! {
            fn engine_id(&mut self) -> #OPTION<&mut #OPTION<#rt::recording::EngineId>> {
                #SOME(&mut self.#recorder.engine_id)
            }
        }
    })
}

/// Tells the recorder which states are active as a call begins.
pub fn note_active_states(f: &Body<'_>) -> TokenStream {
    when(f.uses.recorder, || {
        let (this, recorder) = (f.this(), &f.names.recorder);
        quote!(#this.#recorder = #this.#recorder.looking_at::<Self>(&#this);)
    })
}

/// Tells the recorder of a state that is entered or left.
pub fn note_move(f: &Body<'_>, step: trace::Step<'_>) -> TokenStream {
    let (method, state) = match step {
        trace::Step::Enter(state) => (quote!(enter), state),
        trace::Step::Exit(state) => (quote!(exit), state),
        _ => return TokenStream::new(),
    };
    when(f.uses.recorder && state != MACHINE, || {
        let (recorder, id) = (f.field(&f.names.recorder), f.names.id_of(state));
        quote!(#recorder.#method(#id);)
    })
}

/// Records one step. `entry` is a call of a constructor of the runtime's `Entry`, such as `of(step)`.
pub fn record(f: &Body<'_>, entry: &TokenStream) -> TokenStream {
    let (Names { core, id, label, .. }, recorder) = (&f.names, f.present_recorder());
    let (mut values, mut fields) = (Vec::new(), Vec::new());
    for (field, listed) in &f.model.recorded_fields {
        let name = listed.text.trim_start_matches("r#");
        // `tracing`'s macro imports `debug` and `display`, which would hide fields of those names.
        let variable = format_ident!("__{name}", span = Span::mixed_site());
        let value = field_value(f, &f.model[*field].name, listed.site().start);
        values.push(quote!(let #variable = #value;));
        fields.push(quote!(#name = #variable));
    }
    quote!(#(#values)* #core::__record!(#label, #id, #recorder, #entry #(, #fields)*);)
}

/// Turns a reference into the value of a `tracing` field. If its type can't be recorded, rustc
/// reports that at `place`.
fn field_value(cx: &Emitter<'_>, reference: &dyn ToTokens, place: Span) -> TokenStream {
    let Names { core, rt, .. } = &cx.names;
    let value = quote_spanned!(spans::at(place)=> value());
    quote! {
        #core::__with_tracing!({ #reference } {
            use #rt::recording::{AsDebug as _, AsValue as _};
            #rt::recording::Field(#reference).#value
        })
    }
}

/// Records that the caller's `event` is about to be handled.
pub fn received(f: &Body<'_>) -> TokenStream {
    when(f.uses.recorder, || trace::run(f, Helper::RecordReceived, Some(trace::event_name(f)), &[]))
}

pub fn received_function(cx: &Emitter<'_>) -> Function {
    function(cx, "record_received", quote!(event: &'static str), &quote!(received(event)))
}

#[cfg(feature = "run")]
pub fn step_function(cx: &Emitter<'_>) -> Function {
    let core = &cx.names.core;
    function(cx, "record", quote!(step: #core::Step), &quote!(of(step)))
}

fn function(cx: &Emitter<'_>, name: &str, param: TokenStream, entry: &TokenStream) -> Function {
    let f = Body::new(cx).with_time(Time::Lent);
    let fields = trace::field_params(cx, |field| cx.model.is_recorded(field));
    let statements = record(&f, entry);
    f.finish(Signature::new(name).taking([param].into_iter().chain(fields)), statements)
}

/// Wraps a call of a child in a `tracing` span. The child's key is in the variable `key`.
pub fn in_child_span(
    f: &Body<'_>,
    child: &Child<'_>,
    call: TokenStream,
    awaits: bool,
) -> TokenStream {
    if !f.uses.recorder {
        return call;
    }
    let (Names { core, label, .. }, recorder) = (&f.names, f.present_recorder());
    let (name, ty) = (&child.name.text, child.ty);
    let key = f.model[child.id]
        .key
        .iter()
        .map(|key| field_value(f, &quote_spanned!(child.placed.span=> key), key.ty.site().start));
    let awaits = when(awaits, || quote!(, await));
    quote!(#core::__in_child_span!([#label, #recorder, #name: #ty #(, #key)*], #call #awaits))
}
