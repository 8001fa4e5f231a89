//! What lets any machine be a child: the runtime's traits `FamilyMember` and `Child`.

use super::{CallPart, Child};
use crate::emit::body::{Body, Needs};
use crate::emit::names::{OPTION, PHANTOM, SOME, ident};
use crate::emit::traits::{self, Context};
use crate::emit::walk::{self, StateCode};
use crate::emit::{Emitter, Names, actions, activities, checking, generics, if_any, lifecycle};
use crate::emit::{
    errors, hosting, limits, methods, number, pauses, settling, timers, values, when,
};
use crate::flow::{Borrows, Mode};
use crate::model::{EventType, Occasion};
use crate::plan::{Part, Verb};
use fsm_chart::{ChildId, MACHINE};
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote, quote_spanned};

/// `new` is what the machine's own `new` needs.
pub fn member_impls(cx: &Emitter<'_>, new: Needs) -> TokenStream {
    #[cfg(feature = "run")]
    if let Some(runner) = crate::emit::runner::Runner::new(cx) {
        let (member, child) = (
            member_impl(cx, Some(&runner.delivery)),
            child_impl(cx, new, &runner.deliver_method()),
        );
        let (types, impls) = (runner.delivery_type(), runner.impls());
        return quote!(const _: () = { #types #member #child #impls };);
    }
    let impls =
        TokenStream::from_iter([member_impl(cx, None), child_impl(cx, new, &TokenStream::new())]);
    if wraps_outputs(cx) { quote!(const _: () = { #impls };) } else { impls }
}

/// The runtime's marker types that say how the machine takes its context, whether it is async, and
/// whether it has outputs.
pub fn kind_arguments(cx: &Emitter<'_>) -> [TokenStream; 3] {
    let context = match &cx.model.context {
        Some(context) if context.mutable => quote!(Mutable),
        Some(_) => quote!(Shared),
        None => quote!(NoContext),
    };
    let asyncness = if cx.model.is_async { quote!(Async) } else { quote!(Sync) };
    let outputs = if cx.model.has_outputs() { quote!(WithOutputs) } else { quote!(WithoutOutputs) };
    let child = &cx.names.child;
    [context, asyncness, outputs].map(|name| quote!(#child::#name))
}

/// Whether a parent sees the outputs through a wrapper. With `outputs: Type;` the type may be
/// private, so the parent can't name it.
pub fn wraps_outputs(cx: &Emitter<'_>) -> bool {
    matches!(cx.model.output_type, EventType::Foreign(_))
}

/// The name of a method of `Child`, or of its twin for an async machine.
pub fn method_name(cx: &Emitter<'_>, name: &str) -> Ident {
    ident(&if cx.model.is_async { format!("{name}_async") } else { name.to_owned() })
}

/// `delivery` is the type of its runner's results, if it has any.
fn member_impl(cx: &Emitter<'_>, delivery: Option<&TokenStream>) -> TokenStream {
    let Names { rt, child, state, parts, .. } = &cx.names;
    // The arguments at the end are left out if they are the defaults.
    let differs =
        [cx.model.context.is_some(), cx.model.is_async, cx.model.has_outputs(), delivery.is_some()];
    let count = differs.iter().rposition(|&differs| differs).map_or(0, |last| last + 1);
    let kind =
        kind_arguments(cx).into_iter().chain([quote!(#child::HasFutures<#delivery>)]).take(count);
    let lost = when(cx.layout.can_be_poisoned(), || {
        quote!(
            #[inline]
            fn has_lost_state(&self) -> bool {
                self.state.is_poisoned()
            }
        )
    });
    let family = when(cx.plan.is_whole(), || {
        TokenStream::from_iter([limits::constants(cx), query(cx), apply(cx)])
    });
    let (timer_text, activities) = (timers::text_method(cx), activities::method(cx));
    let fields = checking::fields_method(cx);
    let (header, outputs) =
        (traits::hidden_impl(cx, &[], &[], &quote!(#rt::FamilyMember)), outputs_impl(cx));
    quote! {
        #header {
            type Kind = #rt::Kind<Self #(, #kind)*>;
            type State = #state;
            type Parts = #parts;
            fn into_parts(self) -> #parts { Self::into_parts(self) }
            #lost #family #timer_text #activities #fields
        }
        #outputs
    }
}

/// This code for each child of an active state, with its holder borrowed.
pub fn each_holder(
    f: &Body<'_>,
    mode: Mode,
    code: impl Fn(Child<'_>) -> TokenStream,
) -> TokenStream {
    walk::each_active_state(f, |state| {
        let with_holder = |id: ChildId| {
            StateCode::Borrowing(
                Borrows::of_parts([Part::Field(f.model[id].field)], mode),
                code(Child::new(f, id)),
            )
        };
        f.model[state].children.map(with_holder).collect()
    })
}

/// Whether time may stand still for some of the machine's timers or children.
fn has_pause_flags(cx: &Emitter<'_>) -> bool {
    cx.uses.pauses_time || hosting::has_timeouts(cx)
}

/// Declares the variable `paused`, if `has_pause_flags` is true.
fn pause_flags(cx: &Emitter<'_>) -> TokenStream {
    let flags =
        if cx.uses.pauses_time { pauses::flags(&Body::new(cx)) } else { pauses::no_flags(cx) };
    if hosting::has_timeouts(cx) {
        let holds = hosting::hold_timeouts(cx);
        return quote!(let mut paused = #flags; #holds);
    }
    when(cx.uses.pauses_time, || quote!(let paused = #flags;))
}

/// Passes the `query` or the `command` on to a child with this code, unless a pause keeps it away.
fn unless_paused(cx: &Emitter<'_>, id: ChildId, message: &str, code: TokenStream) -> TokenStream {
    if !cx.model.may_pause(cx.model.child_state(id)) {
        return code;
    }
    let (message, slot) = (ident(message), number(cx.plan.slots.of_child(id)));
    quote!(if !paused[#slot] || #message.reaches_paused() { #code })
}

fn query(cx: &Emitter<'_>) -> TokenStream {
    let (Names { child, timers, activities, .. }, slots) = (&cx.names, &cx.plan.slots);
    let unpaused = when(has_pause_flags(cx), || quote!(.unless_paused(&paused)));
    let answers = TokenStream::from_iter([
        pause_flags(cx),
        when(slots.count > 0, || quote!(query.timers(&self.#timers #unpaused);)),
        when(cx.uses.activities > 0, || quote!(query.activities(&self.#activities);)),
        each_holder(&Body::new(cx), Mode::Shared, |Child { id, name, holder, placed, .. }| {
            let (slot, earlier) =
                (number(slots.of_child(id)), number(slots.below(cx.model.child_state(id)).start));
            let answer =
                quote_spanned!(placed.span=> #holder::answer(#name, query, #slot, #earlier););
            unless_paused(cx, id, "query", answer)
        }),
    ]);
    when(
        !answers.is_empty(),
        || quote!(#[inline] fn query(&self, query: &mut #child::family::Query<'_>) { #answers }),
    )
}

fn apply(cx: &Emitter<'_>) -> TokenStream {
    let Names { child, timers, .. } = &cx.names;
    let own_timers = when(cx.plan.slots.count > 0, || match has_pause_flags(cx) {
        true => quote!(command.pausable_timers(&mut self.#timers, &paused);),
        false => quote!(command.timers(&mut self.#timers);),
    });
    let (flags, recorder) = (pause_flags(cx), &cx.names.recorder);
    let recorder = when(cx.uses.recorder, || quote!(command.recorder(&mut self.#recorder);));
    let children =
        each_holder(&Body::new(cx), Mode::Mutable, |Child { id, name, holder, placed, .. }| {
            let method = Ident::new(
                if cx.model.is_child_in_view(id) { "apply_in_view" } else { "apply" },
                placed.span,
            );
            unless_paused(
                cx,
                id,
                "command",
                quote_spanned!(placed.span=> #holder::#method(#name, command);),
            )
        });
    let hosting = hosting::apply(cx);
    when(
        cx.plan.keeps_time(),
        || quote!(#[inline] fn apply(&mut self, command: #child::family::Command<'_>) { #flags #own_timers #recorder #hosting #children }),
    )
}

/// The outputs' type as a parent sees it.
fn parent_output(cx: &Emitter<'_>) -> TokenStream {
    // rustc shows this name to a user who writes a variant without its path in `emits`.
    let arguments = generics::all_arguments(&cx.model.generics, &[quote!('__out)]);
    if wraps_outputs(cx) {
        quote!(OutputsNeedTheirPaths #arguments)
    } else {
        cx.names.outputs.with_lifetime("__out")
    }
}

fn outputs_impl(cx: &Emitter<'_>) -> TokenStream {
    let (Names { child, allow, vis, machine, where_clause, .. }, lifetimes) =
        (&cx.names, [quote!('__out)]);
    let (seen, output) = (parent_output(cx), cx.names.outputs.with_lifetime("__out"));
    let wrapper = when(wraps_outputs(cx), || {
        let generics = generics::declared(&cx.model.generics, &lifetimes, &[]);
        quote! {
            #allow #vis struct OutputsNeedTheirPaths #generics #where_clause {
                output: #output,
                marker: #PHANTOM<(&'__out (), fn() -> #machine)>
            }
            #allow impl #generics #seen #where_clause {
                #[inline]
                pub fn __open(self) -> #output { self.output }
            }
        }
    });
    let header = traits::hidden_impl(cx, &lifetimes, &[], &quote!(#child::Outputs<'__out>));
    when(cx.model.has_outputs(), || quote!(#wrapper #header { type Output = #seen; }))
}

/// Whether the machine uses anything that a parent lends.
fn borrows_anything(cx: &Emitter<'_>) -> bool {
    cx.model.context.is_some() || cx.model.has_outputs() || cx.model.is_fallible() || cx.uses.watch
}

/// The type of what a parent lends: a context, a sink, and a report.
fn lent_type(cx: &Emitter<'_>) -> TokenStream {
    let (child, ty) = (&cx.names.child, Context::new(cx, TokenStream::new()).ty);
    let context = match &cx.model.context {
        Some(context) if context.mutable => quote!(&'__lent mut #ty),
        Some(_) => quote!(&'__lent #ty),
        None => quote!(()),
    };
    let report = if cx.model.is_fallible() || cx.uses.watch {
        quote!(#child::Report<'__lent, __P>)
    } else {
        quote!(__P)
    };
    if borrows_anything(cx) { quote!((#context, &'__lent mut __S, #report)) } else { quote!(__L) }
}

fn child_impl(cx: &Emitter<'_>, new: Needs, deliver: &TokenStream) -> TokenStream {
    let Names { rt, child, error, .. } = &cx.names;
    let (mut lifetimes, output) =
        (Context::new(cx, TokenStream::new()).and_event_lifetimes(cx), parent_output(cx));
    let types = if borrows_anything(cx) {
        lifetimes.push(quote!('__lent));
        let sink =
            when(cx.model.has_outputs(), || quote!(: for<'__out> ::core::iter::Extend<#output>));
        let parent = when(cx.model.is_fallible(), || quote!(: #child::AcceptError<#error>));
        vec![quote!(__S #sink), quote!(__P #parent)]
    } else {
        vec![quote!(__L: #rt::NothingLent)]
    };
    let arguments = values::one_or_tuple(
        lifecycle::given_fields(cx).into_iter().map(|field| &cx.model[field].ty),
    );
    let event =
        if cx.model.has_events() { cx.names.event.clone() } else { quote!(#child::NoEvents) };
    let lent = lent_type(cx);
    let header =
        traits::hidden_impl(cx, &lifetimes, &types, &quote!(#rt::Child<#arguments, #event, #lent>));
    let (start, handle) = (start(cx, new, &arguments), when(cx.model.has_events(), || handle(cx)));
    let work = when(cx.plan.is_whole(), || work(cx));
    quote!(#header { #start #handle #work #deliver })
}

/// The parameter for what is lent, and the statements that make it ready for code with these needs.
fn take_lent(cx: &Emitter<'_>, context: &dyn ToTokens, needs: Needs) -> (TokenStream, TokenStream) {
    let (Names { core, rt, .. }, ty) = (&cx.names, lent_type(cx));
    let parts: [(bool, &dyn ToTokens); 3] = [
        (needs.context, context),
        (needs.sink, &quote!(out)),
        (needs.errors || needs.watch, &quote!(report)),
    ];
    let names =
        parts.iter().map(|&(is_needed, name)| if is_needed { quote!(#name) } else { quote!(_) });
    let pattern = if parts.iter().any(|part| part.0) { quote!((#(#names),*)) } else { quote!(_) };
    let mut statements = when(needs.watch, || quote!(let watch = report.watch;));
    if let (EventType::Foreign(output), true) = (&cx.model.output_type, needs.sink) {
        statements.extend(quote! {
            let out = &mut #core::sink(|output: #output| {
                #rt::emit(OutputsNeedTheirPaths { output, marker: #PHANTOM }, out)
            });
        });
    }
    (quote!(#pattern: #ty), statements)
}

/// What a call of one of the machine's public methods needs.
fn public_needs(cx: &Emitter<'_>) -> Needs {
    Needs { context: cx.model.context.is_some(), sink: cx.model.has_outputs(), ..Needs::default() }
}

fn start(cx: &Emitter<'_>, new: Needs, arguments: &TokenStream) -> TokenStream {
    let (Names { asyncness, dot_await, .. }, name) = (&cx.names, method_name(cx, "start"));
    let locals: Vec<_> =
        lifecycle::given_fields(cx).into_iter().map(|field| cx.names.field_local(field)).collect();
    let needs = Needs { errors: cx.model.is_fallible(), watch: new.watch, ..public_needs(cx) };
    let (pattern, (lent, ready)) =
        (values::one_or_tuple(&locals), take_lent(cx, &quote!(ctx), needs));
    let passed =
        [(needs.context, quote!(ctx)), (needs.watch, quote!(watch)), (needs.sink, quote!(out))];
    let passed = passed.into_iter().filter_map(|(is_needed, name)| is_needed.then_some(name));
    let new = if needs.watch { quote!(__new) } else { quote!(new) };
    let wrap = if needs.errors { quote!(report.note) } else { quote!(#SOME) };
    let call = cx.on_machine_name(quote!(Self::#new(#(#locals,)* #(#passed),*) #dot_await));
    quote! {
        #asyncness fn #name(#pattern: #arguments, #lent) -> #OPTION<Self> {
            #ready
            #wrap(#call)
        }
    }
}

/// A method of `Child` with these statements and this value. Its errors go to the parent.
pub fn trait_method(
    f: &Body<'_>,
    name: &str,
    param: &TokenStream,
    statements: &TokenStream,
    result: Option<(TokenStream, TokenStream)>,
) -> TokenStream {
    let (Names { asyncness, error, .. }, name) = (&f.names, method_name(f, name));
    let (lent, ready) =
        take_lent(f, &f.model.context.as_ref().map(|context| &context.name), f.needs());
    let (state, touch) = (f.call_state(), f.touch_context());
    let errors = errors::declare(f, &quote!(report.errors::<#error>()));
    let finish = when(f.needs().errors, || quote!(report.finish(errors);));
    let (output, value) = result.unzip();
    let returns = f.returns(output);
    quote! {
        #[inline]
        #asyncness fn #name(&mut self, #param, #lent) #returns {
            #state #ready #errors #touch #statements #finish #value
        }
    }
}

fn handle(cx: &Emitter<'_>) -> TokenStream {
    let Names { outcome, event, asyncness, .. } = &cx.names;
    // The public `handle` won't do here: it returns no outcome if anything fails, and it takes no
    // watch.
    if cx.model.is_fallible() || cx.uses.watch {
        return when(cx.plan.is_whole(), || {
            let f = Body::new(cx);
            // A step that failed has used up its event, and has left no state.
            let or_stayed = when(
                cx.model.can_fail_on(Occasion::Event),
                || quote!(.unwrap_or(#outcome::Stayed)),
            );
            let result = (quote!(#outcome<#event>), quote!(outcome #or_stayed));
            trait_method(
                &f,
                "handle",
                &quote!(event: #event),
                &settling::offer_event(&f),
                Some(result),
            )
        });
    }
    let ((lent, ready), call) = (
        take_lent(cx, &quote!(ctx), public_needs(cx)),
        traits::forward(cx, quote!(handle), quote!(self, event)),
    );
    let name = method_name(cx, "handle");
    quote! {
        #[inline]
        #asyncness fn #name(&mut self, event: #event, #lent) -> #outcome<#event> {
            #ready
            #call
        }
    }
}

fn work(cx: &Emitter<'_>) -> TokenStream {
    let (f, rt) = (Body::new(cx), &cx.names.rt);
    let if_asked = |part: CallPart| {
        let (pattern, mut work) = (part.tokens(cx), part_work(&f, part));
        if let CallPart::Open = part {
            work.extend(checking::take_given_result(&f));
        }
        if_any(|| quote!(let #pattern = part), work)
    };
    let parts = TokenStream::from_iter(
        [CallPart::Open, CallPart::Fire, CallPart::Frame, CallPart::Leave, CallPart::Recover]
            .map(if_asked),
    );
    when(!parts.is_empty(), || trait_method(&f, "work", &quote!(part: #rt::CallPart), &parts, None))
}

/// Whether a call has work before its event or its timers, apart from checking for poison.
#[cfg(feature = "run")]
pub fn opens(cx: &Emitter<'_>) -> bool {
    settling::may_be_unsettled(cx) || !timers::open(&Body::new(cx)).is_empty()
}

fn part_work(f: &Body<'_>, part: CallPart) -> TokenStream {
    match part {
        CallPart::Open => TokenStream::from_iter([settling::before_call(f), timers::open(f)]),
        CallPart::Fire => timers::fire_first(f),
        CallPart::Frame => methods::frame(f),
        CallPart::Leave => TokenStream::from_iter([
            errors::offer_none(f),
            lifecycle::leave_active_states(f),
            actions::run(f, Verb::Exit.of(MACHINE)),
            settling::report_leftovers(f),
        ]),
        CallPart::Recover => when(f.layout.can_be_poisoned() || f.uses.children, || {
            let (context, sink, dot_await) =
                (f.context().into_iter(), f.model.has_outputs().then(|| f.sink()), f.dot_await());
            let mut reset =
                f.on_machine_name(quote!(Self::reset(self, #(#context,)* #sink) #dot_await));
            if f.model.is_fallible() {
                let errors = f.errors();
                reset = quote!(#errors.note(#reset));
            }
            // `reset` has passed its errors to `on error` already.
            let offer_none = errors::offer_none(f);
            quote!(if Self::is_poisoned(self) { #offer_none #reset; })
        }),
    }
}
