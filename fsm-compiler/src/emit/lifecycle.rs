//! The methods that start, restart and stop a machine.

use super::body::{Body, Fragment, context_type};
use super::children::{self, CallPart};
use super::methods::{self, Method, sink_param, unless_stub};
use super::names::SOME;
use super::types::{self, PrivateField};
use super::walk::{self, StateCode};
use super::{Emitter, Names, actions, activities, borrows, deferred, if_any, patterns};
use super::{errors, limits, pauses, settling, timers, values, when};
use crate::flow::{Borrows, Mode};
use crate::ids::FieldId;
use crate::model::{StartWork, StartWorkKind};
use crate::plan::{Action, Part, Reads, Storage, Timer, Verb};
use fsm_chart::{MACHINE, Rules, Tree};
use proc_macro2::TokenStream;
use quote::quote;

const LEAVE_ALL: [Action; 2] = [Verb::ExitInside.of(MACHINE), Verb::Exit.of(MACHINE)];

/// The machine's own fields that `new` takes.
pub fn given_fields(cx: &Emitter<'_>) -> Vec<FieldId> {
    cx.model[MACHINE].fields.filter(|&field| cx.model[field].default.is_none()).collect()
}

pub fn new(cx: &Emitter<'_>) -> Fragment {
    let (f, given) = (Body::public(cx).without_self(), given_fields(cx));
    let names = given.iter().map(|&field| &cx.model[field].name);
    let params = names.clone().zip(given.iter().map(|&field| &cx.model[field].ty));
    let mut method = Method::public("new", " Creates the machine and enters its initial state.")
        .taking(params.map(|(name, ty)| quote!(#name: #ty)))
        .giving(quote!(Self));
    let statements = if cx.plan.is_whole() {
        let quiet = quiet_start(cx);
        if quiet.is_some() && !cx.model.is_async && starts_from_literals(cx) {
            method.prefix = quote!(pub const);
        }
        start(&f, quiet)
    } else {
        // An `async fn` binds its parameters again, where lints take them for the user's.
        quote!(#(let _ = &#names;)* loop {})
    };
    let tokens = if f.needs().watch {
        watched_new(&f, method, &statements)
    } else {
        method.define(&f, &statements)
    };
    let constant = when(cx.model.options.const_new, || const_new(cx));
    Fragment { tokens: quote!(#tokens #constant), needs: f.needs() }
}

/// The method `const_new`. `checks/constant.rs` has made sure that starting this machine runs
/// nothing.
fn const_new(cx: &Emitter<'_>) -> TokenStream {
    let (f, given) = (Body::new(cx).without_self(), given_fields(cx));
    let (names, types): (Vec<_>, Vec<_>) =
        given.iter().map(|&field| (&cx.model[field].name, &cx.model[field].ty)).unzip();
    let statements = start(&f, Some(initial_timers(cx)));
    quote! {
        #[doc = " Creates the machine in its initial state, as a constant."]
        pub const fn const_new(#(#names: #types),*) -> Self { #statements }
    }
}

/// Writes `new` as a call of `__new`, which also takes a `Watch`. A parent calls `__new` with its
/// own watch.
fn watched_new(f: &Body<'_>, method: Method, statements: &TokenStream) -> TokenStream {
    let (run, ty) = (&f.names.run, context_type(f));
    let context = f.model.context.as_ref().map(|context| {
        if f.needs().context { context.name.ident.clone() } else { context.name.unlinted() }
    });
    let method = method.taking(context.iter().map(|name| quote!(#name: #ty)));
    let twin = Method { doc: None, prefix: TokenStream::new(), name: "__new", ..method.clone() };
    let twin = twin.taking([quote!(watch: #run::Watch<'_>)]).taking(sink_param(f)).signature(f);
    let new = method.taking(sink_param(f)).signature(f);
    let (names, context) =
        (given_fields(f).into_iter().map(|field| &f.model[field].name), context.iter());
    let (sink, state, touch) =
        (when(f.model.has_outputs(), || quote!(out)), methods::state(f), f.touch_context());
    let call = f.on_machine_name(
        quote!(Self::__new(#(#names,)* #(#context,)* #run::Watch::NONE, #sink).await),
    );
    quote! {
        #new { #call }
        #twin { #state #touch #statements }
    }
}

/// The body of `new`. If anything fails, the states that were entered are left again. `quiet` is
/// the result of `quiet_start`.
fn start(f: &Body<'_>, quiet: Option<Vec<Timer>>) -> TokenStream {
    let default = |field: FieldId| {
        let (declared, value) =
            (&f.model[field], values::default(f, field, f.model[field].default?));
        let (name, ty) = (&declared.name, &declared.ty);
        Some(quote!(let #name: #ty = #value;))
    };
    let (defaults, state): (TokenStream, _) = f.before_machine(|| {
        (f.model[MACHINE].fields.filter_map(default).collect(), values::initial(f))
    });
    let work = when(quiet.is_none(), || {
        let (owe, pauses) = (errors::owe(f, f.tree.states()), pauses::note_change(f));
        let (enter_machine, enter_states) =
            (actions::run(f, Verb::Enter.of(MACHINE)), actions::run_all(f, &f.plan.moves.start));
        let settle = settling::after_step(f);
        let undo = when(f.needs().errors, || if_any(|| quote!(errors.any()), leave_for_good(f)));
        quote!(#owe #pauses #enter_machine #enter_states #settle #undo)
    });
    let machine = construct(f, machine_value(f, Some(state), &quiet.unwrap_or_default()), &work);
    quote!(#defaults #machine)
}

fn construct(f: &Body<'_>, machine: TokenStream, work: &TokenStream) -> TokenStream {
    if work.is_empty() {
        return f.result(machine);
    }
    let result = f.result(quote!(machine));
    quote!(let mut machine = #machine; #work #result)
}

/// A struct expression for the machine. If `state` is `None`, the state comes from the variable
/// `state`. The machine's own fields come from variables of the same names.
pub fn machine_value(
    cx: &Emitter<'_>,
    state: Option<TokenStream>,
    running: &[Timer],
) -> TokenStream {
    let state = match (state, cx.layout.can_be_poisoned()) {
        (None, false) => quote!(state),
        (None, true) => quote!(state: #SOME(state)),
        (Some(state), false) => quote!(state: #state),
        (Some(state), true) => quote!(state: #SOME(#state)),
    };
    let fields = cx.model[MACHINE].fields.map(|field| &cx.model[field].name);
    let private = types::private_fields(cx, running).into_iter();
    let private = private.map(|PrivateField { name, value, .. }| quote!(#name: #value));
    quote!(Self { #state, #(#fields,)* #(#private,)* })
}

/// The timers that `new` starts, if it has no other work once the machine is built.
fn quiet_start(cx: &Emitter<'_>) -> Option<Vec<Timer>> {
    let timers = initial_timers(cx);
    let needs_machine = |work: &StartWork| match work.kind {
        // The values are computed while the machine is being built.
        StartWorkKind::Value => false,
        StartWorkKind::FinalState => cx.plan.moves.has_work(Verb::Enter.of(work.state)),
        _ => true,
    };
    let is_quiet = !cx.uses.trace
        && (timers.is_empty() || !cx.uses.watch)
        && !cx.model.start_work().iter().any(needs_machine);
    is_quiet.then_some(timers)
}

fn initial_timers(cx: &Emitter<'_>) -> Vec<Timer> {
    let mut timers = Vec::new();
    cx.model.start().walk(&mut |entered| timers.extend(cx.plan.slots.of(entered.state)));
    timers
}

fn starts_from_literals(cx: &Emitter<'_>) -> bool {
    !cx.model.start_work().iter().any(|work| matches!(work.kind, StartWorkKind::Value))
}

/// `reset`, `stop`, `into_parts`, and the two private methods that bypass the chart: `change_state`
/// and `from_parts`.
pub fn methods(cx: &Emitter<'_>) -> TokenStream {
    TokenStream::from_iter([reset(cx), stop(cx), into_parts(cx), change_state(cx), from_parts(cx)])
}

fn leave_for_good(f: &Body<'_>) -> TokenStream {
    let (offer_none, exits) = (errors::offer_none(f), actions::run_all(f, &LEAVE_ALL));
    TokenStream::from_iter([offer_none, exits, settling::report_leftovers(f)])
}

/// Leaves the active states, unless the machine is poisoned and so has none.
pub fn leave_active_states(f: &Body<'_>) -> TokenStream {
    let exits = actions::run(f, Verb::ExitInside.of(MACHINE));
    if f.layout.can_be_poisoned() {
        if_any(|| quote!(!self.state.is_poisoned()), exits)
    } else {
        exits
    }
}

/// Puts a new state in the place of one that has been left.
fn replace_state(f: &Body<'_>, state: &TokenStream) -> TokenStream {
    let (Names { rt, finished, pending_done, .. }, may_be_poisoned) =
        (&f.names, f.layout.can_be_poisoned());
    // Finishing has stopped the machine's own timers.
    let restart = when(f.tree.can_be_done(MACHINE), || {
        let is_whole = when(may_be_poisoned, || quote!(!self.state.is_poisoned() &&));
        let restart = TokenStream::from_iter([
            timers::drop_exit_requests(f, MACHINE),
            timers::start_all(f, MACHINE),
        ]);
        if_any(|| quote!(#is_whole self.is_finished()), restart)
    });
    let (slots, has_flags) = (f.plan.slots.below(MACHINE), !f.uses.finishing_regions.is_empty());
    TokenStream::from_iter([
        restart,
        when(!slots.is_empty(), || timers::stop(f, &slots)),
        when(may_be_poisoned && has_flags, || quote!(self.#finished.fill(false);)),
        when(f.uses.pending_done > 0, || quote!(self.#pending_done = #rt::PendingDone::NONE;)),
        when(may_be_poisoned, || activities::end_all_in_states(f)),
        if may_be_poisoned {
            quote!(self.state.put(#state);)
        } else {
            quote!(self.state = #state;)
        },
        errors::note_replaced(f, f.tree.below(MACHINE), MACHINE),
        pauses::note_change(f),
        // No transition replaces the machine's own children, so nothing else could cure a poisoned one.
        f.model[MACHINE]
            .children
            .map(|child| children::borrow_and_run(f, child, CallPart::Recover))
            .collect(),
    ])
}

fn reset(cx: &Emitter<'_>) -> TokenStream {
    let (f, rt) = (Body::public(cx), &cx.names.rt);
    let statements = unless_stub(cx, || {
        let reads = Reads::inside(cx.model, &cx.model.start());
        let histories = cx.uses.histories.iter().map(|&history| &cx.names[history].holder);
        let (borrows, state) = (
            Borrows::of_parts(reads.fields.into_iter().map(Part::Field), Mode::Shared),
            values::initial(&f),
        );
        TokenStream::from_iter([
            leave_active_states(&f),
            quote!(#(self.#histories = #rt::History::EMPTY;)*),
            deferred::drop_all(&f),
            borrows::borrow(&f, &borrows),
            when(reads.runs_code, || quote!(let next = #state;)),
            replace_state(&f, &if reads.runs_code { quote!(next) } else { state }),
            actions::run_all(&f, &cx.plan.moves.start),
            settling::after_step(&f),
            f.result(TokenStream::new()),
        ])
    });
    let doc =
        " Leaves the active states and enters the initial one. The machine's own fields stay.";
    Method::public("reset", doc).taking([quote!(&mut self)]).define(&f, &statements)
}

fn stop(cx: &Emitter<'_>) -> TokenStream {
    let f = Body::public(cx);
    let statements = unless_stub(cx, || {
        TokenStream::from_iter([
            f.check_poison(),
            leave_for_good(&f),
            f.result(quote!(self.into_parts())),
        ])
    });
    Method::public("stop", " Runs every `exit`, and returns what is left.")
        .taking([quote!(mut self)])
        .giving(cx.names.parts.clone())
        .define(&f, &statements)
}

fn into_parts(cx: &Emitter<'_>) -> TokenStream {
    let Names { parts, parts_struct, .. } = &cx.names;
    let state = match cx.layout.storage {
        Storage::Enums => quote!(self.state),
        Storage::LeafId => patterns::public_state(cx, &TokenStream::new()),
        Storage::Option => {
            let arguments = limits::poison_arguments(cx);
            quote!(self.state.into_state(#arguments))
        }
    };
    let fields = cx.model[MACHINE].fields.map(|field| cx.model[field].name.unlinted());
    quote! {
        #[doc = " Takes the machine apart, running no `exit`."]
        pub fn into_parts(self) -> #parts {
            #parts_struct { state: #state #(, #fields: self.#fields)* }
        }
    }
}

/// Converts the variable `state` from the public enum to the form that the machine stores. Returns
/// `None` if they are the same.
fn incoming_state(cx: &Emitter<'_>) -> Option<TokenStream> {
    cx.layout.is_leaf_id().then(|| patterns::leaf_id(cx, &quote!(state)))
}

fn change_state(cx: &Emitter<'_>) -> TokenStream {
    let (f, state) = (Body::public(cx), &cx.names.state);
    let statements = unless_stub(cx, || {
        TokenStream::from_iter([
            leave_active_states(&f),
            replace_state(&f, &incoming_state(cx).unwrap_or_else(|| quote!(state))),
            deferred::wake(&f),
            actions::run(&f, Verb::EnterInside.of(MACHINE)),
            settling::after_step(&f),
            f.result(TokenStream::new()),
        ])
    });
    let doc = " Leaves the active states and enters the given ones, whatever the chart says.";
    Method { doc: Some(doc), name: "change_state", ..Method::default() }
        .taking([quote!(&mut self), quote!(state: #state)])
        .define(&f, &statements)
}

fn from_parts(cx: &Emitter<'_>) -> TokenStream {
    let (f, Names { parts, parts_struct, .. }) = (Body::public(cx).without_self(), &cx.names);
    let statements = unless_stub(cx, || {
        let start_timers = walk::each_working_state(&f, |state| {
            let starts = timers::start_all(&f, state);
            Vec::from_iter((!starts.is_empty()).then_some(StateCode::Calling(starts)))
        });
        let work = TokenStream::from_iter([start_timers, actions::recall_finished(&f)]);
        let machine = construct(&f, machine_value(cx, incoming_state(cx), &[]), &work);
        let fields = cx.model[MACHINE].fields.map(|field| &cx.model[field].name);
        quote!(let #parts_struct { state, #(#fields,)* } = parts; #machine)
    });
    let doc = " Makes a machine in this state. No block runs, and the timers start afresh.";
    Method { doc: Some(doc), name: "from_parts", ..Method::default() }
        .taking([quote!(parts: #parts)])
        .giving(quote!(Self))
        .define(&f, &statements)
}
