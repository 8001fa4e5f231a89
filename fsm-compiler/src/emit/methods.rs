//! The public methods that run the chart's code: their signatures, and those that drive a machine.

use super::body::{Body, Time, context_type, event_lifetimes, lent_type};
use super::children::{self, CallPart};
use super::helpers::{Function, Helper, Signature};
use super::names::{DURATION, RESULT, ident};
use super::walk::{self, StateCode};
use super::{
    Emitter, Names, checking, code, deferred, errors, feeding, settling, step, timers, trace, when,
};
use crate::flow::{Borrows, Mode};
use crate::model::Occasion;
use fsm_chart::{Block, NodeId};
use proc_macro2::TokenStream;
use quote::quote;

/// A public method's signature. Whatever its body needs, it is `async` and fallible if the machine is.
#[derive(Clone, Default)]
pub struct Method {
    pub doc: Option<&'static str>,
    /// What stands before `fn`, but for `async`.
    pub prefix: TokenStream,
    pub name: &'static str,
    pub generics: TokenStream,
    /// The parameters, including any `self`.
    pub params: Vec<TokenStream>,
    pub output: Option<TokenStream>,
    /// The method's error type, if that isn't the machine's own.
    pub error: Option<TokenStream>,
}

impl Method {
    pub fn public(name: &'static str, doc: &'static str) -> Self {
        Method { doc: Some(doc), prefix: quote!(pub), name, ..Method::default() }
    }

    /// Adds these parameters.
    pub fn taking(mut self, params: impl IntoIterator<Item = TokenStream>) -> Self {
        self.params.extend(params);
        self
    }

    pub fn giving(self, output: TokenStream) -> Self {
        Method { output: Some(output), ..self }
    }

    pub fn signature(self, f: &Body<'_>) -> TokenStream {
        let Method { doc, prefix, name, generics, params, output, error } = self;
        let returns = match error {
            Some(error) if f.can_fail => quote!(-> #RESULT<#output, #error>),
            _ => f.returns(output),
        };
        let (doc, asyncness, name) = (doc.into_iter(), &f.names.asyncness, ident(name));
        quote!(#(#[doc = #doc])* #prefix #asyncness fn #name #generics(#(#params),*) #returns)
    }

    /// The whole method. It takes the context and the sink, and creates all else that it needs.
    pub fn define(self, f: &Body<'_>, statements: &TokenStream) -> TokenStream {
        let (signature, state, touch) =
            (self.with_context_and_sink(f).signature(f), watch_and_state(f), f.touch_context());
        quote!(#signature { #state #touch #statements })
    }

    pub fn with_context_and_sink(self, f: &Body<'_>) -> Self {
        self.taking(context_param(f, &context_type(f))).taking(sink_param(f))
    }
}

impl<'a> Body<'a> {
    /// The body of a public method.
    pub fn public(cx: &'a Emitter<'a>) -> Self {
        Body::new(cx).failing_if(cx.model.is_fallible())
    }

    /// A method's last expression: this value, unless an error has been noted.
    pub fn result(&self, value: TokenStream) -> TokenStream {
        match (self.needs().errors, value.is_empty()) {
            (false, _) => self.ok(value),
            (true, true) => quote!(errors.or(())),
            (true, false) => quote!(errors.or(#value)),
        }
    }
}

/// The parameter for the context, which a method has even if it doesn't need it.
fn context_param(f: &Body<'_>, ty: &TokenStream) -> Option<TokenStream> {
    let name = &f.model.context.as_ref()?.name;
    Some(if f.needs().context { quote!(#name: #ty) } else { quote!(_: #ty) })
}

pub fn sink_param(cx: &Emitter<'_>) -> Option<TokenStream> {
    let bound = &cx.names.sink_bound;
    cx.model.has_outputs().then(|| quote!(out: &mut impl #bound))
}

/// Declares the variables that last for one public call, such as the queue and the errors. The
/// watch is declared separately.
pub fn state(f: &Body<'_>) -> TokenStream {
    TokenStream::from_iter([f.call_state(), fresh_errors(f)])
}

pub fn fresh_errors(f: &Body<'_>) -> TokenStream {
    let Names { rt, error, .. } = &f.names;
    errors::declare(f, &quote!(#rt::Errors::<#error>::none()))
}

/// Declares an empty `watch`, for a call that doesn't come from a runner.
pub fn no_watch(f: &Body<'_>) -> TokenStream {
    let run = &f.names.run;
    when(f.needs().watch, || quote!(let watch = #run::Watch::NONE;))
}

fn watch_and_state(f: &Body<'_>) -> TokenStream {
    TokenStream::from_iter([no_watch(f), state(f)])
}

/// The statements, or for a chart with errors a body that fits any signature.
pub fn unless_stub(cx: &Emitter<'_>, statements: impl FnOnce() -> TokenStream) -> TokenStream {
    if cx.plan.is_whole() { statements() } else { quote!(loop {}) }
}

/// `handle`, `feed`, `can`, `update`, `advance` and `catch_up`, as far as the machine has them.
pub fn driving(cx: &Emitter<'_>) -> TokenStream {
    let update =
        " Runs one frame: the timers due within `dt`, `on update`, then the `update` blocks.";
    let advance = " Lets `dt` pass, and fires the timers due within it.";
    let catch_up = " Lets `dt` pass at once. Each timer due within it fires once, and new ones count from its end.";
    let run_timers =
        |f: &Body<'_>| when(cx.plan.keeps_time(), || f.run(Helper::Advance, [quote!(dt)]));
    TokenStream::from_iter([
        when(cx.model.has_events(), || handle(cx)),
        when(cx.model.wants_feed(), || feeding::method(cx)),
        when(cx.model.options.can, || can(cx)),
        timed(cx, Method::public("update", update), |f| {
            TokenStream::from_iter([run_timers(f), frame(f)])
        }),
        timed(cx, Method::public("advance", advance), run_timers),
        when(cx.model.options.catch_up, || {
            timed(cx, Method::public("catch_up", catch_up), timers::catch_up)
        }),
    ])
}

fn handle(cx: &Emitter<'_>) -> TokenStream {
    let Names { outcome, event, .. } = &cx.names;
    let doc = " Handles an event. If no transition takes it, it comes back in the outcome.";
    let method = Method {
        prefix: quote!(#[inline] pub),
        generics: event_lifetimes(cx),
        ..Method::public("handle", doc)
    };
    let method = method.taking([quote!(&mut self)]).giving(quote!(#outcome<#event>));
    let f = Body::public(cx);
    if handles_directly(cx) {
        let step = TokenStream::from_iter([f.check_poison(), step::on_event(&f)]);
        let signature =
            method.taking([step::event_param(cx)]).with_context_and_sink(&f).signature(&f);
        let body = f.braced(TokenStream::from_iter([watch_and_state(&f), step]));
        return quote!(#signature #body);
    }
    let statements = unless_stub(cx, || {
        let (offer, result) = (settling::offer_event(&f), outcome_result(&f));
        quote!(#offer #result)
    });
    method.taking([quote!(event: #event)]).define(&f, &statements)
}

/// What `handle` returns once the event has been handled.
pub fn outcome_result(f: &Body<'_>) -> TokenStream {
    if f.model.can_fail_on(Occasion::Event) {
        quote!(errors.or_noted(outcome))
    } else {
        f.result(quote!(outcome))
    }
}

/// Whether `handle` is no more than the step, and nothing else calls the step.
fn handles_directly(cx: &Emitter<'_>) -> bool {
    let has_other_callers = checking::takes_given_results(cx)
        || cx.model.wants_feed()
        || cx.features.run && cx.uses.activities > 0;
    let has_more_work = cx.uses.settles()
        || cx.uses.invariants
        || cx.uses.trace
        || cx.model.is_fallible()
        || cx.model.is_async;
    cx.plan.is_whole() && !has_other_callers && !has_more_work
}

fn can(cx: &Emitter<'_>) -> TokenStream {
    let (f, event) = (Body::public(cx).with_time(Time::BetweenCalls), &cx.names.event);
    let statements = unless_stub(cx, || TokenStream::from_iter([f.check_poison(), step::ask(&f)]));
    let context = cx.model.context.as_ref().map(|context| lent_type(cx, &context.ty));
    let doc = " Whether the active states would take or defer the event. Only guards run.";
    let signature = Method { generics: event_lifetimes(cx), ..Method::public("can", doc) }
        .taking([quote!(&self), quote!(event: &#event)])
        .taking(context_param(&f, &quote!(&#context)))
        .giving(quote!(bool))
        .signature(&f);
    let touch = f.touch_context();
    quote!(#signature { #touch #statements })
}

/// A method that lets `dt` pass.
fn timed(
    cx: &Emitter<'_>,
    mut method: Method,
    work: impl FnOnce(&Body<'_>) -> TokenStream,
) -> TokenStream {
    let f = Body::public(cx);
    let work =
        when(cx.plan.is_whole(), || TokenStream::from_iter([settling::before_call(&f), work(&f)]));
    if !work.is_empty() {
        method.prefix = quote!(#[inline] pub);
    }
    let result = unless_stub(cx, || f.result(TokenStream::new()));
    method.taking([quote!(&mut self), quote!(dt: #DURATION)]).define(&f, &quote!(#work #result))
}

/// What `update` does after the timers.
pub fn frame(f: &Body<'_>) -> TokenStream {
    let poll =
        f.model.has_step(Occasion::Update).then(|| f.run(Helper::Step(Occasion::Update), []));
    let has_blocks = f.uses.children || f.model.states.iter().any(|state| state.update.is_some());
    let blocks = has_blocks.then(|| f.run(Helper::UpdateBlocks, [quote!(dt)]));
    let steps = poll.into_iter().chain(blocks).flat_map(|step| [step, settling::after_step(f)]);
    [checking::note_update(f)].into_iter().chain(steps).collect()
}

/// Runs the `update` blocks of the active states, and their children's frames.
pub fn update_function(cx: &Emitter<'_>) -> Function {
    let f = Body::new(cx);
    let blocks = walk::each_unpaused_state(&f, |state| {
        update_block(&f, state)
            .into_iter()
            .chain(children::run_each(&f, state, CallPart::Frame))
            .collect()
    });
    let wake = deferred::wake_guarded(&f);
    f.finish(Signature::new("update_blocks").taking([quote!(dt: #DURATION)]), quote!(#blocks #wake))
}

fn update_block(f: &Body<'_>, state: NodeId) -> Option<StateCode> {
    let (declared, block) = (&f.model[state], f.model[state].update?);
    let report = trace::report_with(f, trace::Step::Update(state), &f.model[block].fields);
    let (dt, code) = (declared.dt.iter(), code::block(f, block, Some(Block::Update), false));
    let borrows = Borrows::of_code(f.model, [block], Mode::Mutable);
    Some(StateCode::Borrowing(borrows, quote!(#report #(let #dt = dt;)* #code)))
}
