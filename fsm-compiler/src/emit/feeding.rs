//! `feed`, and the sets of bytes and the table that it works with.

use super::body::Body;
use super::helpers::{Function, Helper, Signature, callee};
use super::methods::{self, Method, unless_stub};
use super::names::{ERR, OK, SOME, ident};
use super::patterns::{self, Reach};
use super::settling::{self, HANDLE};
use super::{Emitter, Names, limits, number, step, when};
use crate::model::Occasion;
use crate::plan::Scan;
use crate::rust::token::stream;
use crate::rust::{Attrs, Pattern};
use fsm_chart::TransitionId;
use proc_macro2::TokenStream;
use quote::quote;

pub fn method(cx: &Emitter<'_>) -> TokenStream {
    let (f, Names { core, error, .. }) = (Body::public(cx), &cx.names);
    let body = unless_stub(cx, || {
        if cx.plan.feeding.shifts.is_empty() { each_byte(&f) } else { by_shifts(&f) }
    });
    let doc = " Handles each byte in turn, up to one that comes back. Says how many it took.";
    let method =
        Method { error: Some(quote!(#core::FeedError<#error>)), ..Method::public("feed", doc) };
    let method = Method { prefix: quote!(#[inline] pub), ..method }
        .taking([quote!(&mut self), quote!(bytes: &[u8])])
        .giving(quote!(usize));
    let (signature, touch) = (method.with_context_and_sink(&f).signature(&f), f.touch_context());
    quote!(#signature { #touch #body })
}

/// The body of `handle` in a loop. The step may take more bytes than the one it is given.
fn each_byte(f: &Body<'_>) -> TokenStream {
    let (Names { core, rt, .. }, reads_on) = (&f.names, f.plan.feeding.reads_on());
    let offer = settling::around_step(f, || {
        if !reads_on {
            return f.call(HANDLE, [quote!(event)]);
        }
        let step = f.call(Helper::ByteStep, [quote!(event), quote!(input)]);
        if !(f.needs().errors && settling::may_be_unsettled(f)) {
            return step;
        }
        // An error of the settling before the step belongs to the first byte.
        let errors = f.errors();
        quote!({ if #errors.any() { input.end_here(); } #step })
    });
    let before_it = f.ok(quote!(input.taken() - 1));
    let mut stop = quote!(if !outcome.is_handled() { return #before_it; });
    if f.needs().errors {
        let result = methods::outcome_result(f);
        stop = quote! {
            let outcome = match #result {
                #OK(outcome) => outcome,
                #ERR(error) => return #ERR(#core::FeedError { taken: input.taken(), error }),
            };
            #stop
        };
    }
    // Settling leaves the queue and the requests empty, so all bytes can share them.
    let (watch, state, errors) = (methods::no_watch(f), f.call_state(), methods::fresh_errors(f));
    let all = f.ok(quote!(input.taken()));
    quote! {
        #watch #state
        let input = &mut #rt::Input::new(bytes);
        while let #SOME(event) = input.take_byte() { #errors #offer #stop }
        #all
    }
}

/// The step on an event, in the form that reads on in its `input`.
pub fn step_function(cx: &Emitter<'_>) -> Function {
    let (f, Names { rt, outcome, .. }) = (step_body(cx), &cx.names);
    let signature = Signature { attrs: quote!(#[inline(always)]), ..Signature::new("take_bytes") }
        .taking([step::event_param(cx), quote!(input: &mut #rt::Input<'_>)])
        .giving(quote!(#outcome<u8>));
    let statements = step::on_event(&f);
    f.finish(signature, statements)
}

/// The step on an event for one byte alone, which `handle` calls.
pub fn single_step_function(cx: &Emitter<'_>) -> Function {
    let (f, Names { rt, outcome, .. }) = (step_body(cx), &cx.names);
    let input = quote!(&mut #rt::Input::only(&event));
    let step = f.bare_call(Helper::ByteStep, [quote!(event), input]);
    f.finish(
        Signature::new("handle").taking([quote!(event: u8)]).giving(quote!(#outcome<u8>)),
        step,
    )
}

fn step_body<'a>(cx: &'a Emitter<'a>) -> Body<'a> {
    Body::new(cx).failing_if(cx.model.can_fail_on(Occasion::Event))
}

/// Takes the bytes that go with the one which the transition has accepted, and binds them for an
/// `on many`.
pub fn take_run(f: &Body<'_>, transition: TransitionId) -> TokenStream {
    let take = |&scan: &Scan| {
        let set = callee(f, Helper::ByteSet(scan)).name;
        quote!(input.take_run(&Self::#set))
    };
    let (last, others) =
        f.plan.feeding.scans(transition).split_last().expect("the flow has found one");
    let run = others.iter().rfold(take(last), |otherwise, scan| {
        let (is_in, run) = (patterns::is_in_any(f, &f.state(), &[scan.state]), take(scan));
        quote!(if #is_in { #run } else { #otherwise })
    });
    match &f.model[transition].run {
        Some(name) => quote!(let #name = #run;),
        None => quote!(#run;),
    }
}

/// Goes on with the loop of a state, or ends the step if the input has ended.
pub fn next_byte(f: &Body<'_>) -> TokenStream {
    let outcome = &f.names.outcome;
    let stayed = f.ok(quote!(#outcome::Stayed));
    quote! {
        let #SOME(next) = input.take_byte() else { return #stayed };
        event = next;
        continue;
    }
}

/// The constant for a scan's set of bytes. rustc computes the set, because only rustc knows the
/// constants in the patterns.
pub fn set_constant(cx: &Emitter<'_>, scan: Scan) -> Function {
    let (rt, state) = (&cx.names.rt, &cx.names[scan.state].snake);
    let name = match scan.run {
        Some(id) => {
            let source = cx.model[id].source;
            let number = id.index() - cx.model[source].transitions.start;
            // Two states' names in a row could spell a third's, so the inner one goes by its number.
            let inner = (source != scan.state).then(|| format!("in{}", scan.state.index()));
            format!("__run{number}{}_{}", inner.unwrap_or_default(), cx.names[source].snake)
        }
        None => format!("__idle_in_{state}"),
    };
    let name = ident(&name.to_uppercase());
    let tests = scan.patterns(cx.model, cx.plan).into_iter().map(|(tried, is_member)| {
        if_matches(tried.pattern, tried.attrs, when(is_member, || quote!(set.insert(byte);)))
    });
    let definition = quote! {
        const #name: #rt::ByteSet = {
            let mut set = #rt::ByteSetBuilder::EMPTY;
            while let #SOME(byte) = set.next_byte() { #(#tests)* }
            set.build()
        };
    };
    Function::plain(name, definition)
}

/// Runs the statements if `byte` matches the pattern. Each pattern gets its own `match`, because in
/// a single one rustc would warn of patterns that an inner state hides.
fn if_matches(pattern: &Pattern, attrs: Option<&Attrs>, statements: TokenStream) -> TokenStream {
    let allowed = attrs.iter().flat_map(|attrs| &attrs.forwarded).filter(|attr| attr.is("allow"));
    let alternatives = pattern.alternatives().into_iter().map(stream);
    quote!(match byte { #(#allowed)* #(#alternatives)|* => { #statements continue; } _ => {} })
}

fn by_shifts(f: &Body<'_>) -> TokenStream {
    let (columns, place) = (&f.plan.feeding.shifts, f.state());
    let table = callee(f, Helper::ShiftTable).name;
    let numbers = Vec::from_iter((0..columns.len()).map(number));
    // With no fields, a leaf's pattern is its value too.
    let leaves =
        Vec::from_iter(columns.iter().map(|column| patterns::stored(f, Reach::to(column.leaf))));
    let impossible = limits::impossible(f);
    let others = when(f.layout.is_leaf_id(), || quote!(_ => #impossible));
    let (step, taken) = (f.bare_call(HANDLE, [quote!(byte)]), f.ok(quote!(taken)));
    // The table has no code for a transition. So that breakpoints and coverage still see each one,
    // a debug build takes the steps too.
    quote! {
        let leaf = match #place { #(#leaves => #numbers,)* #others };
        let (leaf, taken) = Self::#table.feed(leaf, bytes);
        if ::core::cfg!(debug_assertions) {
            for &byte in bytes.iter().take(taken) { let _ = #step; }
        }
        #place = match leaf { #(#numbers => #leaves,)* _ => #impossible };
        #taken
    }
}

pub fn table_constant(cx: &Emitter<'_>) -> Function {
    let (rt, columns, name) = (&cx.names.rt, &cx.plan.feeding.shifts, ident("__SHIFTS"));
    let with_moves = columns.iter().enumerate().filter(|(_, column)| !column.moves.is_empty());
    let loops = with_moves.map(|(from, column)| {
        let from = number(from);
        let tests = column.moves.iter().filter_map(|&(id, to)| {
            let (transition, to) = (&cx.model[id], number(to));
            let insert = quote!(table.insert(#from, byte, #to););
            Some(if_matches(transition.pattern.as_ref()?, Some(&transition.attrs), insert))
        });
        quote!(while let #SOME(byte) = table.next_byte(#from) { #(#tests)* })
    });
    let count = number(columns.len());
    let definition = quote! {
        const #name: #rt::ShiftTable<#count> = {
            let mut table = #rt::ShiftTableBuilder::EMPTY;
            #(#loops)*
            table.build()
        };
    };
    Function::plain(name, definition)
}
