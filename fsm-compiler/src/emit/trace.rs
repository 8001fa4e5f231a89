//! The code that reports a step: the `trace` block, the call of the recorder, and the marks for
//! debuggers and coverage.

use super::body::{Body, Time, event_lifetimes, lent_type};
use super::helpers::{Function, Helper, Signature, callee};
use super::names::{NONE, SOME, ident};
use super::settling::HANDLE;
use super::{Emitter, Names, code, generics, number, recording, when};
use crate::ids::FieldId;
use crate::model::EventType;
use crate::rust::token;
use crate::spans;
use fsm_chart::{ActivityId, BranchId, ChildId, NamedTimerId, NodeId, TransitionId};
use proc_macro2::{Literal, TokenStream};
use quote::{ToTokens, quote, quote_spanned};

/// A value of `fsm_core::Step`.
#[derive(Clone, Copy)]
pub enum Step<'t> {
    Enter(NodeId),
    Exit(NodeId),
    Update(NodeId),
    Transition(BranchId),
    Rejected(TransitionId),
    /// With the word for the block.
    Failed(NodeId, &'t str),
    Start(ChildId),
    Stop(ChildId),
    Restart(NamedTimerId),
    Cancel(NamedTimerId),
    #[cfg(feature = "run")]
    StartTask(ActivityId),
    CancelTask(ActivityId),
    /// `DeferredEvent` and `DroppedEvent` report the variable `event`.
    DeferredEvent,
    DroppedEvent,
    /// Something is dropped that isn't one of the machine's own events, such as a child's `done`.
    Dropped(&'t str),
}

/// Reports the step, if the machine is traced. The outputs that wait come before it.
pub fn report(f: &Body<'_>, step: Step<'_>) -> TokenStream {
    report_with(f, step, &[])
}

/// Like `report`, where these fields are borrowed under their own names.
pub fn report_with(f: &Body<'_>, step: Step<'_>, borrowed: &[FieldId]) -> TokenStream {
    when(f.uses.trace, || call(f, value(f, step), borrowed))
}

/// Like `report`, inside a call of a child, which has borrowed all fields that the trace names. The
/// call may stand in the middle of a block, so waiting outputs aren't reported yet.
pub fn report_in_call(f: &Body<'_>, step: Step<'_>) -> TokenStream {
    when(f.uses.trace, || run(f, Helper::Trace, Some(value(f, step)), &f.model.traced_fields()))
}

/// Like `report`, between two calls, where nothing can be awaited. So a `trace` block that awaits
/// doesn't get this step.
#[cfg(feature = "run")]
pub fn report_between_calls(f: &Body<'_>, step: Step<'_>) -> TokenStream {
    let helper = match f.uses.trace && !callee(f, Helper::Trace).needs.awaits {
        true => Helper::Trace,
        false if f.uses.recorder => Helper::Record,
        false => return TokenStream::new(),
    };
    TokenStream::from_iter([
        recording::note_active_states(f),
        run(f, helper, Some(value(f, step)), &[]),
    ])
}

/// Reports that a state is entered or left, which the recorder has to know first.
pub fn report_move(f: &Body<'_>, step: Step<'_>) -> TokenStream {
    when(f.uses.trace, || {
        let (outputs, note) = (report_outputs(f), recording::note_move(f, step));
        let report = run(f, Helper::Trace, Some(value(f, step)), &[]);
        quote!(#outputs #note #report)
    })
}

/// Reports the outputs of the code that has run since the last step.
pub fn report_outputs(f: &Body<'_>) -> TokenStream {
    when(traces_outputs(f), || run(f, Helper::TraceOutputs, None, &[]))
}

/// Reports the caller's event if it goes back in the variable `outcome`.
pub fn report_returned(f: &Body<'_>) -> TokenStream {
    when(f.uses.trace, || {
        let (rt, name, report) = (&f.names.rt, event_name(f), call(f, quote!(step), &[]));
        let event = if f.model.has_foreign_events() { quote!(_) } else { quote!(event) };
        let mut step = quote!(#rt::returned(outcome, |#event| #name));
        step = match callee(f, HANDLE).can_fail {
            true => quote!(outcome.as_ref().and_then(|outcome| #step)),
            false => quote!({ let outcome = &outcome; #step }),
        };
        quote!(let step = #step; if let #SOME(step) = step { #report })
    })
}

/// Reports a step that is given as an expression.
pub fn call(f: &Body<'_>, step: TokenStream, borrowed: &[FieldId]) -> TokenStream {
    let outputs = when(traces_outputs(f), || run(f, Helper::TraceOutputs, None, borrowed));
    TokenStream::from_iter([outputs, run(f, Helper::Trace, Some(step), borrowed)])
}

/// Calls a helper that takes the traced fields, after this argument.
pub fn run(
    f: &Body<'_>,
    helper: Helper,
    first: Option<TokenStream>,
    borrowed: &[FieldId],
) -> TokenStream {
    let fields = f.model.traced_fields().into_iter().map(|field| {
        let name = &f.model[field].name;
        let place = if borrowed.contains(&field) { quote!(*#name) } else { f.field(&name.ident) };
        quote!(&#place)
    });
    f.run(helper, first.into_iter().chain(fields))
}

/// The parameters for the traced fields. Those that the function doesn't use are called `_`, to
/// avoid a warning.
pub fn field_params(cx: &Emitter<'_>, is_used: impl Fn(FieldId) -> bool) -> Vec<TokenStream> {
    let param = |field: FieldId| {
        let (name, ty) = (&cx.model[field].name, lent_type(cx, &cx.model[field].ty));
        if is_used(field) { quote!(#name: &#ty) } else { quote!(_: &#ty) }
    };
    cx.model.traced_fields().into_iter().map(param).collect()
}

pub fn traces_outputs(cx: &Emitter<'_>) -> bool {
    cx.uses.trace && cx.model.has_outputs()
}

/// How many names the outputs may have.
pub fn output_kinds(cx: &Emitter<'_>) -> Literal {
    number(cx.model.outputs.len().max(1))
}

pub fn emitted_type(cx: &Emitter<'_>) -> TokenStream {
    let (rt, kinds) = (&cx.names.rt, output_kinds(cx));
    quote!(#rt::Emitted<#kinds>)
}

/// Notes which step to report if the code that follows fails. Such an error returns from the whole
/// step, so the step's caller reports it.
pub fn note_site(f: &Body<'_>, state: NodeId, block: &str) -> TokenStream {
    when(f.uses.trace, || {
        let (errors, step) = (f.errors(), value(f, Step::Failed(state, block)));
        quote!(#errors.site = #step;)
    })
}

/// A statement on the branch's line, where a debugger can stop and which coverage counts. Those
/// tools skip a macro's own tokens, but lints check the user's. So only the method's name gets the
/// user's span.
pub fn mark(f: &Body<'_>, branch: BranchId) -> TokenStream {
    let transition = &f.model[branch.transition];
    let arm = transition.branches[branch.number].pattern.as_ref();
    let place = arm.map_or(transition.site, |pattern| pattern.site()).start;
    let (rt, taken) = (&f.names.rt, quote_spanned!(place=> taken()));
    f.spans_the_chart();
    spans::moved(quote!(#rt::Transition.#taken;), place)
}

pub fn function(cx: &Emitter<'_>) -> Function {
    let (core, fields) = (&cx.names.core, field_params(cx, |_| true));
    let Some(trace) = &cx.model.trace else {
        let f = Body::new(cx).with_time(Time::Lent);
        let record = recording::record(&f, &quote!(of(step)));
        let params = [quote!(step: #core::Step)].into_iter().chain(fields);
        return f.finish(Signature::new("trace").taking(params), record);
    };
    // A logging macro would else make every function `async`, so here an `.await` has to show.
    let mut shows_await = false;
    token::walk(&cx.model[trace.block].code.tokens, &mut |token| shows_await |= token.is("await"));
    let (f, step) = (Body::new(cx).awaiting_if(shows_await).with_time(Time::Lent), &trace.step);
    let signature = Signature { attrs: trace.attrs.to_token_stream(), ..Signature::new("trace") };
    let (touches, block) =
        (code::touch_unsure(&f, trace.block), code::block(&f, trace.block, None, true));
    if !cx.uses.recorder {
        let params = [quote!(#step: #core::Step)].into_iter().chain(fields);
        return f.finish(signature.taking(params), quote!(#touches #block));
    }
    // The block's name for the step may be `_`, or that of a recorded field.
    let record = recording::record(&f, &quote!(of(reported)));
    let params = [quote!(reported: #core::Step)].into_iter().chain(fields);
    f.finish(signature.taking(params), quote!(#record let #step = reported; #touches #block))
}

pub fn outputs_function(cx: &Emitter<'_>) -> Function {
    let f = Body::new(cx).with_time(Time::Lent);
    let (emitted, report) =
        (f.emitted(), run(&f, Helper::Trace, Some(quote!(step)), &cx.model.traced_fields()));
    f.finish(
        Signature::new("trace_outputs").taking(field_params(cx, |_| true)),
        quote!(while let #SOME(step) = #emitted.take() { #report }),
    )
}

/// Gives `Beep` for the output `Beep`.
pub fn output_name_function(cx: &Emitter<'_>) -> Function {
    let (outputs, name) = (&cx.names.outputs, ident("__output_name"));
    let (lifetimes, ty) = (generics::angled(outputs.lifetimes()), outputs.with_own_lifetimes());
    let definition = if let EventType::Foreign(foreign) = &cx.model.output_type {
        let text = foreign.text();
        quote!(fn #name #lifetimes(_: &#ty) -> &'static str { #text })
    } else {
        let patterns = cx.model.outputs.iter().map(|variant| outputs.any_of(variant));
        let texts = cx.model.outputs.iter().map(|variant| &variant.name.text);
        quote! {
            fn #name #lifetimes(output: &#ty) -> &'static str {
                match *output { #(#patterns => #texts,)* }
            }
        }
    };
    Function::plain(name, definition)
}

/// Gives `on Coin` for the event `Coin`.
pub fn trigger_function(cx: &Emitter<'_>) -> Function {
    let (Names { events, event, .. }, name, lifetimes) =
        (&cx.names, ident("__trigger"), event_lifetimes(cx));
    let patterns = cx.model.event_variants().map(|variant| events.any_of(variant));
    let triggers = cx.model.event_variants().map(|variant| format!("on {}", variant.name));
    let definition = quote! {
        fn #name #lifetimes(event: &#event) -> &'static str {
            match *event { #(#patterns => #triggers,)* }
        }
    };
    Function::plain(name, definition)
}

fn value(f: &Body<'_>, step: Step<'_>) -> TokenStream {
    let (model, core) = (f.model, &f.names.core);
    let name = |state: NodeId| model.name(state).text.as_str();
    let task_name = |task: ActivityId| f.chart.activities[task.index()].name();
    let with = |variant: &str, field: &str, text: &dyn ToTokens| {
        let (variant, field) = (ident(variant), ident(field));
        quote!(#core::Step::#variant { #field: #text })
    };
    match step {
        Step::Enter(state) => with("Enter", "state", &name(state)),
        Step::Exit(state) => with("Exit", "state", &name(state)),
        Step::Update(state) => with("Update", "state", &name(state)),
        Step::Start(child) => with("Start", "child", &model.child_name(child).text),
        Step::Stop(child) => with("Stop", "child", &model.child_name(child).text),
        Step::Restart(timer) => with("Restart", "timer", &model[timer].name.text),
        Step::Cancel(timer) => with("Cancel", "timer", &model[timer].name.text),
        #[cfg(feature = "run")]
        Step::StartTask(task) => with("StartTask", "task", &task_name(task)),
        Step::CancelTask(task) => with("CancelTask", "task", &task_name(task)),
        Step::DeferredEvent => with("Deferred", "event", &event_name(f)),
        Step::DroppedEvent => with("Dropped", "event", &event_name(f)),
        Step::Dropped(event) => with("Dropped", "event", &event),
        Step::Failed(state, block) => {
            let state = name(state);
            quote!(#core::Step::Failed { state: #state, block: #block })
        }
        Step::Transition(BranchId { transition, number }) => {
            let (source, targets) =
                (name(model[transition].source), model[transition].branches[number].targets());
            let (text, trigger) = (model.target_text(targets), trigger(f, transition));
            let target = if targets.is_empty() { quote!(#NONE) } else { quote!(#SOME(#text)) };
            quote!(#core::Step::Transition { source: #source, target: #target, #trigger })
        }
        Step::Rejected(transition) => {
            let declared = &model[transition];
            let guard = model.refusal_text(declared);
            let (source, trigger) = (name(declared.source), trigger(f, transition));
            quote!(#core::Step::Rejected { source: #source, guard: #guard, #trigger })
        }
    }
}

/// A step's field `trigger`. For a pattern of several variants, the step has a variable of that name.
fn trigger(cx: &Emitter<'_>, id: TransitionId) -> TokenStream {
    match &cx.model.trigger_texts(&cx.model[id])[..] {
        [only] => quote!(trigger: #only),
        _ => quote!(trigger),
    }
}

/// The name of the event that the variable `event` holds or refers to.
pub fn event_name(f: &Body<'_>) -> TokenStream {
    if let EventType::Foreign(ty) = &f.model.event_type {
        return ty.text().into_token_stream();
    }
    let (rt, trigger) = (&f.names.rt, f.call(Helper::TriggerName, [quote!(&event)]));
    quote!(#rt::event_name(#trigger))
}
