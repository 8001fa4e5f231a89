//! The body of a function that is being written, and what it needs from its caller.
//!
//! The tokens for the context, the queue and the like come from a `Body`, which notes the need as it
//! hands them out. The function's signature is then made from those notes.

use super::names::{OK, ident};
use super::{
    Emitter, Names, children, errors, generics, if_any, limits, number, pauses, recording, timers,
    trace, when,
};
use crate::rust::{Code, Name, Type, token};
use fsm_chart::{MACHINE, NodeId};
use proc_macro2::{Delimiter, Group, Ident, Span, TokenStream};
use quote::{ToTokens, quote};
use std::cell::Cell;

/// The body of one generated function. It derefs to the `Emitter`.
pub struct Body<'a> {
    cx: &'a Emitter<'a>,
    /// The variable that holds the machine.
    receiver: &'static str,
    /// Whether the function returns a `Result` of its own.
    pub can_fail: bool,
    /// Whether the user's code in the function may await. If not, unknown macros are assumed not to
    /// await.
    may_await: bool,
    time: Cell<Time>,
    needs: Cell<Needs>,
    /// Braces in the chart that hold all the user's code in this body.
    braces: Cell<Option<Span>>,
}

/// When the function runs. This decides where `left!` finds the timers, and where a reported step
/// finds the recorder.
#[derive(Clone, Copy)]
pub enum Time {
    /// During a call of the machine. The timers are in the machine.
    InCall,
    /// Between two calls. The timers are in the machine, and are up to date.
    BetweenCalls,
    /// Perhaps while the machine is borrowed. The function gets a copy of the timers as a
    /// parameter.
    Lent,
    /// The machine is still being built.
    Unstarted,
}

/// What code, with all that it calls, needs from the public call that it runs in.
#[derive(Clone, Copy, Default)]
pub struct Needs {
    pub machine: bool,
    pub context: bool,
    /// Whether the context is named anywhere but among an unknown macro's arguments.
    pub context_for_sure: bool,
    /// The runtime's `Watch`. Through it, a call that awaits learns from its runner how long it has
    /// waited, and cancels tasks.
    pub watch: bool,
    /// Which timers and children are paused, for the watch.
    pub paused: bool,
    /// A copy of the timers.
    pub timers: bool,
    /// A copy of the recorder.
    pub recorder: bool,
    /// The outputs that haven't been reported to the trace yet.
    pub emitted: bool,
    /// What `restart!` and `cancel!` have asked for.
    pub requests: bool,
    pub queue: bool,
    pub errors: bool,
    pub sink: bool,
    pub awaits: bool,
}

/// Tokens together with what they need.
pub struct Fragment {
    pub tokens: TokenStream,
    pub needs: Needs,
}

impl<'a> std::ops::Deref for Body<'a> {
    type Target = Emitter<'a>;

    fn deref(&self) -> &Emitter<'a> {
        self.cx
    }
}

impl<'a> Body<'a> {
    pub fn new(cx: &'a Emitter<'a>) -> Self {
        let ((needs, braces), time) = (Default::default(), Cell::new(Time::InCall));
        let may_await = cx.model.is_async;
        Body { cx, receiver: "self", can_fail: false, may_await, time, needs, braces }
    }

    pub fn with_time(self, time: Time) -> Self {
        Body { time: Cell::new(time), ..self }
    }

    /// Writes a part of the body that runs before the machine exists.
    pub fn before_machine<T>(&self, write: impl FnOnce() -> T) -> T {
        let later = self.time.replace(Time::Unstarted);
        let part = write();
        self.time.set(later);
        part
    }

    pub fn failing_if(self, can_fail: bool) -> Self {
        Body { can_fail, ..self }
    }

    pub fn awaiting_if(self, may_await: bool) -> Self {
        Body { may_await: self.may_await && may_await, ..self }
    }

    /// For a function in which the machine is the variable `machine`.
    pub fn without_self(self) -> Self {
        Body { receiver: "machine", ..self }
    }

    pub fn needs(&self) -> Needs {
        self.needs.get()
    }

    /// Writes a part of the body, and says what that part alone needs.
    pub fn part<T>(&self, write: impl FnOnce() -> T) -> (T, Needs) {
        let before = self.needs.take();
        let part = (write(), self.needs());
        self.add(before);
        part
    }

    fn add(&self, other: Needs) {
        let needs = self.needs();
        self.needs.set(Needs {
            machine: needs.machine || other.machine,
            context: needs.context || other.context,
            context_for_sure: needs.context_for_sure || other.context_for_sure,
            watch: needs.watch || other.watch,
            paused: needs.paused || other.paused,
            timers: needs.timers || other.timers,
            recorder: needs.recorder || other.recorder,
            emitted: needs.emitted || other.emitted,
            requests: needs.requests || other.requests,
            queue: needs.queue || other.queue,
            errors: needs.errors || other.errors,
            sink: needs.sink || other.sink,
            awaits: needs.awaits || other.awaits,
        });
    }

    fn variable(&self, name: &str, needs: Needs) -> Ident {
        self.add(needs);
        ident(name)
    }

    /// The variable that holds the machine: `self` or `machine`.
    pub fn this(&self) -> Ident {
        self.variable(self.receiver, Needs { machine: true, ..Needs::default() })
    }

    pub fn watch(&self) -> Ident {
        self.variable("watch", Needs { watch: true, ..Needs::default() })
    }

    pub fn paused(&self) -> Ident {
        self.variable("paused", Needs { paused: true, ..Needs::default() })
    }

    /// The timers as they stand, for reading.
    pub fn present_timers(&self) -> TokenStream {
        match self.time.get() {
            Time::InCall if self.uses.watch => {
                let (watch, timers, none) = (self.watch(), self.timers(), pauses::no_flags(self));
                let paused = if self.uses.pauses_time {
                    self.paused().into_token_stream()
                } else {
                    quote!(&#none)
                };
                quote!(#watch.present(#timers, #paused))
            }
            Time::InCall | Time::BetweenCalls => self.timers(),
            Time::Lent => self
                .variable("timers", Needs { timers: true, ..Needs::default() })
                .into_token_stream(),
            Time::Unstarted => timers::initial(self, &[]),
        }
    }

    /// The recorder as it stands, for reading.
    pub fn present_recorder(&self) -> TokenStream {
        match self.time.get() {
            Time::Lent => self
                .variable("recorder", Needs { recorder: true, ..Needs::default() })
                .into_token_stream(),
            Time::InCall | Time::BetweenCalls | Time::Unstarted => self.field(&self.names.recorder),
        }
    }

    pub fn emitted(&self) -> Ident {
        self.variable("emitted", Needs { emitted: true, ..Needs::default() })
    }

    pub fn requests(&self) -> Ident {
        self.variable("requests", Needs { requests: true, ..Needs::default() })
    }

    pub fn raised(&self) -> Ident {
        self.variable("raised", Needs { queue: true, ..Needs::default() })
    }

    pub fn errors(&self) -> Ident {
        self.variable("errors", Needs { errors: true, ..Needs::default() })
    }

    pub fn sink(&self) -> Ident {
        self.variable("out", Needs { sink: true, ..Needs::default() })
    }

    /// The context, if the machine has one.
    pub fn context(&self) -> Option<&'a Name> {
        let name = &self.cx.model.context.as_ref()?.name;
        self.add(Needs { context: true, context_for_sure: true, ..Needs::default() });
        Some(name)
    }

    /// `.await`, if the machine is async.
    pub fn dot_await(&self) -> &'a TokenStream {
        self.add(Needs { awaits: self.model.is_async, ..Needs::default() });
        &self.cx.names.dot_await
    }

    /// Notes what a piece of the user's code needs, apart from the chart's own macros in it.
    pub fn runs(&self, code: &Code) {
        let named = self.model.context.as_ref().and_then(|context| code.use_of(&context.name.text));
        self.add(Needs {
            context: named.is_some(),
            context_for_sure: named.is_some_and(|used| used.is_sure),
            awaits: self.may_await && code.may_await(),
            ..Needs::default()
        });
        match &code.tokens[..] {
            [block] if block.is_braces() && self.braces.get().is_none() => {
                self.braces.set(Some(block.span()))
            }
            _ => self.spans_the_chart(),
        }
    }

    /// Notes that the body holds code from anywhere in the chart.
    pub fn spans_the_chart(&self) {
        self.braces.set(Some(self.model.braces));
    }

    pub fn has_users_code(&self) -> bool {
        self.braces.get().is_some()
    }

    /// The place of the machine's state, for reading.
    pub fn state(&self) -> TokenStream {
        let this = self.this();
        if self.layout.can_be_poisoned() {
            quote!(*#this.state.live())
        } else {
            quote!(#this.state)
        }
    }

    pub fn state_mut(&self) -> TokenStream {
        let this = self.this();
        if self.layout.can_be_poisoned() {
            quote!(*#this.state.live_mut())
        } else {
            quote!(#this.state)
        }
    }

    /// One of the machine's private fields.
    pub fn field(&self, name: &Ident) -> TokenStream {
        let this = self.this();
        quote!(#this.#name)
    }

    pub fn timers(&self) -> TokenStream {
        self.field(&self.names.timers)
    }

    pub fn deferred(&self) -> TokenStream {
        self.field(&self.names.deferred)
    }

    pub fn activities(&self) -> TokenStream {
        self.field(&self.names.activities)
    }

    pub fn is_in(&self, state: NodeId) -> TokenStream {
        let (this, id) = (self.this(), self.names.id_of(state));
        quote!(#this.is_in(#id))
    }

    /// Runs the statements only while `state` is active.
    pub fn if_in(&self, state: NodeId, statements: TokenStream) -> TokenStream {
        if state == MACHINE { statements } else { if_any(|| self.is_in(state), statements) }
    }

    pub fn is_finished(&self) -> TokenStream {
        let this = self.this();
        quote!(#this.is_finished())
    }

    pub fn is_unfinished(&self) -> TokenStream {
        let this = self.this();
        quote!(!#this.is_finished())
    }

    /// Wraps the value in `Ok` if the function can fail.
    pub fn ok(&self, value: TokenStream) -> TokenStream {
        match (self.can_fail, value.is_empty()) {
            (false, _) => value,
            (true, true) => quote!(#OK(())),
            (true, false) => quote!(#OK(#value)),
        }
    }

    /// Panics if the machine is poisoned.
    pub fn check_poison(&self) -> TokenStream {
        when(self.layout.can_be_poisoned(), || {
            let (this, arguments) = (self.this(), limits::poison_arguments(self));
            self.on_machine_name(quote!(#this.state.check(#arguments);))
        })
    }

    /// Creates the queue, the requests and the like, in a call from outside that needs them.
    pub fn call_state(&self) -> TokenStream {
        let (Names { rt, label, events, .. }, needs) = (&self.names, self.needs());
        let queue = when(needs.queue, || {
            let (event, room) = (events.with_lifetime("_"), number(self.chart.queue));
            if self.uses.children {
                let grows = children::queues_grow(self);
                quote!(let raised = &mut #rt::Growing::<#event, Self, #room>::new(#label, #grows);)
            } else {
                quote!(let raised = &mut #rt::Raised::<#event, Self, #room>::new(#label);)
            }
        });
        let count = number(self.model.named_timers.len());
        let requests =
            when(needs.requests, || quote!(let requests = &mut #rt::Requests::<#count>::none();));
        let paused = when(needs.paused, || {
            let flags =
                if self.receiver == "self" { pauses::flags(self) } else { pauses::no_flags(self) };
            quote!(let paused = &mut #flags;)
        });
        let emitted = when(needs.emitted, || {
            let ty = trace::emitted_type(self);
            quote!(let emitted = &mut <#ty>::none();)
        });
        let active_states =
            when(self.receiver == "self" && needs.machine, || recording::note_active_states(self));
        quote!(#queue #requests #paused #emitted #active_states)
    }

    /// The parameters through which a helper gets what it needs, each as its name and its type.
    pub fn needed_params(&self) -> Vec<(TokenStream, TokenStream)> {
        let (Names { rt, run, event, sink_bound, .. }, needs) = (&self.names, self.needs());
        let context = self
            .model
            .context
            .as_ref()
            .filter(|_| needs.context)
            .map(|context| (context.name.to_token_stream(), context_type(self)));
        let (timers, room) = (number(self.model.named_timers.len()), number(self.chart.queue));
        let queue = ident(if self.uses.children { "Growing" } else { "Raised" });
        let (flags, slots, errors) =
            (pauses::flags_type(self), timers::type_arguments(self), errors::holder_type(self));
        let (recorder, emitted) = (recording::recorder_type(self), trace::emitted_type(self));
        let others = [
            needs.timers.then(|| (quote!(timers), quote!(#rt::Timers #slots))),
            needs.recorder.then(|| (quote!(recorder), quote!(#recorder))),
            needs.emitted.then(|| (quote!(emitted), quote!(&mut #emitted))),
            needs.watch.then(|| (quote!(watch), quote!(#run::Watch<'_>))),
            needs.paused.then(|| (quote!(paused), quote!(&mut #flags))),
            needs.requests.then(|| (quote!(requests), quote!(&mut #rt::Requests<#timers>))),
            needs.queue.then(|| (quote!(raised), quote!(&mut #rt::#queue<#event, Self, #room>))),
            needs.errors.then(|| (quote!(errors), quote!(&mut #errors))),
            needs.sink.then(|| (quote!(out), quote!(&mut impl #sink_bound))),
        ];
        context.into_iter().chain(others.into_iter().flatten()).collect()
    }

    /// The arguments for the `needed_params` of a helper that has these needs.
    pub fn needed_arguments(&self, callee: Needs) -> Vec<TokenStream> {
        let context = callee.context.then(|| self.context().to_token_stream());
        let timers = callee.timers.then(|| self.present_timers());
        let recorder = callee.recorder.then(|| self.present_recorder());
        let others = [
            callee.emitted.then(|| self.emitted()),
            callee.watch.then(|| self.watch()),
            callee.paused.then(|| self.paused()),
            callee.requests.then(|| self.requests()),
            callee.queue.then(|| self.raised()),
            callee.errors.then(|| self.errors()),
            callee.sink.then(|| self.sink()),
        ];
        context
            .into_iter()
            .chain(timers)
            .chain(recorder)
            .chain(others.into_iter().flatten().map(Ident::into_token_stream))
            .collect()
    }

    /// A statement that uses the context, if only an unknown macro's arguments name it. The macro
    /// may ignore it, and rustc would then warn.
    pub fn touch_context(&self) -> TokenStream {
        let needs = self.needs();
        let context =
            self.model.context.iter().filter(|_| needs.context && !needs.context_for_sure);
        let name = context.map(|context| &context.name);
        quote!(#(let _ = &#name;)*)
    }

    /// The body in braces that have the span of the user's braces. Coverage counts only code that
    /// lies within that span.
    pub fn braced(&self, statements: TokenStream) -> Group {
        let touch = self.touch_context();
        braces_at(self.braces.get().unwrap_or_else(Span::call_site), quote!(#touch #statements))
    }
}

pub fn braces_at(span: Span, statements: TokenStream) -> Group {
    let mut braces = Group::new(Delimiter::Brace, statements);
    braces.set_span(span);
    braces
}

/// The generic parameters of a function that names the event's type.
pub fn event_lifetimes(cx: &Emitter<'_>) -> TokenStream {
    generics::angled(cx.names.events.lifetimes())
}

/// The type of the parameter for the context. Empty if there is none.
pub fn context_type(cx: &Emitter<'_>) -> TokenStream {
    let Some(context) = &cx.model.context else { return TokenStream::new() };
    let ty = lent_type(cx, &context.ty);
    if context.mutable { quote!(&mut #ty) } else { quote!(&#ty) }
}

/// A type behind a reference parameter. Clippy would ask a function that only reads a `&Vec` to take
/// a slice, which users can't change, so such a type goes through an alias.
pub fn lent_type(cx: &Emitter<'_>, ty: &Type) -> TokenStream {
    let (rt, path) = (&cx.names.rt, token::split(ty.bare(), "<")[0]);
    if path.last().is_some_and(|name| name.is_any(&["Vec", "String", "PathBuf", "Cow"])) {
        quote!(#rt::Same<#ty>)
    } else {
        quote!(#ty)
    }
}
