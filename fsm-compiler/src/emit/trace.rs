//! What tells of a step: the `trace` block, and the marks for debuggers and coverage.

use super::body::{Body, Time, event_lifetimes, lent_type};
use super::helpers::{Function, Helper, Signature};
use super::names::{NONE, SOME, ident};
use super::{Emitter, Names, code, docs, when};
use crate::flow::BranchId;
use crate::ids::FieldId;
use crate::model::EventType;
use crate::rust::token;
use crate::spans;
use fsm_chart::{ActivityId, ChildId, NamedTimerId, NodeId, TransitionId};
use proc_macro2::TokenStream;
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
    /// These two are of the variable `event`.
    DeferredEvent,
    DroppedEvent,
    /// Of what isn't one of the machine's own events.
    Dropped(&'t str),
}

/// A call of the `trace` block, if there is one.
pub fn report(f: &Body<'_>, step: Step<'_>) -> TokenStream {
    report_with(f, step, &[])
}

/// The same where these fields are borrowed under their own names.
pub fn report_with(f: &Body<'_>, step: Step<'_>, borrowed: &[FieldId]) -> TokenStream {
    when(f.uses.trace, || call(f, value(f, step), borrowed))
}

/// The same in a call of a child, which borrows all that the trace names.
pub fn report_in_call(f: &Body<'_>, step: Step<'_>) -> TokenStream {
    report_with(f, step, f.model.traced_fields())
}

pub fn call(f: &Body<'_>, step: TokenStream, borrowed: &[FieldId]) -> TokenStream {
    let fields = f.model.traced_fields().iter().map(|field| {
        let name = &f.model[*field].name;
        let place = if borrowed.contains(field) { quote!(*#name) } else { f.field(&name.ident) };
        quote!(&#place)
    });
    f.run(Helper::Trace, [step].into_iter().chain(fields))
}

/// An error in the code that follows ends the whole step, so its caller is told beforehand what to
/// report.
pub fn note_site(f: &Body<'_>, state: NodeId, block: &str) -> TokenStream {
    when(f.uses.trace, || {
        let (errors, step) = (f.errors(), value(f, Step::Failed(state, block)));
        quote!(#errors.site = #step;)
    })
}

/// A statement on the branch's line, where a debugger can stop and which coverage counts. Both pass
/// over a macro's own tokens, and lints don't pass over the user's, so only the method is the user's.
pub fn mark(f: &Body<'_>, branch: BranchId) -> TokenStream {
    let transition = &f.model[branch.transition];
    let arm = transition.branches[branch.number].pattern.as_ref();
    let place = arm.map_or(transition.site, |pattern| pattern.site()).start;
    let (rt, taken) = (&f.names.rt, quote_spanned!(place=> taken()));
    f.spans_the_chart();
    spans::moved(quote!(#rt::Transition.#taken;), place)
}

pub fn function(cx: &Emitter<'_>) -> Function {
    let trace = cx.model.trace.as_ref().expect("only a machine with a trace calls it");
    // A logging macro would else make every function `async`, so here an `.await` has to show.
    let mut shows_await = false;
    token::walk(&cx.model[trace.block].code.tokens, &mut |token| shows_await |= token.is("await"));
    let f = Body::new(cx).awaiting_if(shows_await).with_time(Time::Lent);
    let (core, step) = (&cx.names.core, &trace.step);
    let signature = Signature { attrs: trace.attrs.to_token_stream(), ..Signature::new("trace") };
    let fields = cx.model.traced_fields().iter().map(|&field| {
        let (name, ty) = (&cx.model[field].name, lent_type(cx, &cx.model[field].ty));
        quote!(#name: &#ty)
    });
    let (touches, block) =
        (code::touch_unsure(&f, trace.block), code::block(&f, trace.block, None, true));
    let params = [quote!(#step: #core::Step)].into_iter().chain(fields);
    f.finish(signature.taking(params), quote!(#touches #block))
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
            let (text, trigger) = (docs::target_text(model, targets), trigger(f, transition));
            let target = if targets.is_empty() { quote!(#NONE) } else { quote!(#SOME(#text)) };
            quote!(#core::Step::Transition { source: #source, target: #target, #trigger })
        }
        Step::Rejected(transition) => {
            let own = &model[transition];
            // What says no to a `forward` is the child.
            let child = own.child.map_or("", |child| &model.child_name(child).text);
            let guard = own.guard.as_ref().map_or(child, |guard| &guard.text);
            let (source, trigger) = (name(own.source), trigger(f, transition));
            quote!(#core::Step::Rejected { source: #source, guard: #guard, #trigger })
        }
    }
}

/// A step's field `trigger`. For a pattern of several variants, the step has a variable of that name.
fn trigger(cx: &Emitter<'_>, id: TransitionId) -> TokenStream {
    let (own, is_declared) = (&cx.model[id], !cx.model.has_foreign_events());
    let text = match own.events[..] {
        [only] if is_declared => &cx.model[only.event].name,
        [_, _, ..] if is_declared && !own.forwards() => return quote!(trigger),
        _ => &own.text,
    };
    let trigger = format!("{}{text}", own.words());
    quote!(trigger: #trigger)
}

fn event_name(f: &Body<'_>) -> TokenStream {
    if let EventType::Foreign(ty) = &f.model.event_type {
        return ty.text().into_token_stream();
    }
    let (rt, trigger) = (&f.names.rt, f.call(Helper::TriggerName, [quote!(&event)]));
    quote!(#rt::event_name(#trigger))
}
