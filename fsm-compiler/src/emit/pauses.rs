//! `pause while`. A machine stores nothing for it, since its active states say what is paused.
//!
//! Code that passes time uses a list of flags that say what is paused. The list has a flag for each
//! timer's slot, and then one for each child.

use super::body::Body;
use super::children::{self, Child};
use super::helpers::{Function, Helper, Signature};
use super::names::SOME;
use super::{Emitter, joined, number, patterns, when};
use crate::flow::Mode;
use crate::rust::Condition;
use fsm_chart::{EventId, NodeId, Tree};
use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};

/// Whether an active state is paused, if it can be.
pub fn is_paused(f: &Body<'_>, state: NodeId) -> Option<TokenStream> {
    Some(f.call(Helper::IsPaused(f.model.pausing_state(state)?), []))
}

/// Like `is_paused`, for a state that may not be active.
pub fn is_active_and_paused(f: &Body<'_>, state: NodeId) -> Option<TokenStream> {
    let (is_paused, is_active) = (is_paused(f, state)?, f.is_in(state));
    Some(quote!(#is_active && #is_paused))
}

/// The function that tells whether a state is paused. The state has a `pause while` of its own.
pub fn test_function(cx: &Emitter<'_>, state: NodeId) -> Function {
    let f = Body::new(cx);
    let condition = cx.model[state].pause.as_ref().map(|pause| holds(&f, &pause.condition));
    let test =
        joined(is_paused(&f, cx.tree.parent(state)).into_iter().chain(condition), &quote!(||));
    let signature = Signature::new(&format!("is_paused_{}", cx.names[state].snake));
    f.finish(Signature { only_reads: true, ..signature.giving(quote!(bool)) }, test)
}

fn holds(f: &Body<'_>, condition: &Condition) -> TokenStream {
    let operand = |inner: &Condition| match (inner, holds(f, inner)) {
        (Condition::All(_) | Condition::Any(_), test) => quote!((#test)),
        (_, test) => test,
    };
    match condition {
        Condition::State(name) => {
            f.model.node(&name.text).map(|state| f.is_in(state)).unwrap_or_default()
        }
        Condition::Not(inner) => TokenStream::from_iter([quote!(!), operand(inner)]),
        Condition::All(parts) => joined(parts.iter().map(operand), &quote!(&&)),
        Condition::Any(parts) => joined(parts.iter().map(operand), &quote!(||)),
        Condition::Unknown => TokenStream::new(),
    }
}

fn flag_count(cx: &Emitter<'_>) -> usize {
    cx.plan.slots.count + cx.model.children.len()
}

pub fn flags_type(cx: &Emitter<'_>) -> TokenStream {
    let count = number(flag_count(cx));
    quote!([bool; #count])
}

/// The flags of a machine in which nothing is paused.
pub fn no_flags(cx: &Emitter<'_>) -> TokenStream {
    let count = number(flag_count(cx));
    quote!([false; #count])
}

pub fn flags(f: &Body<'_>) -> TokenStream {
    f.call(Helper::Paused, [])
}

pub fn flags_function(cx: &Emitter<'_>) -> Function {
    let (f, slots) = (Body::new(cx), &cx.plan.slots);
    let mark = |state: NodeId| {
        let children =
            Vec::from_iter(cx.tree.span(state).flat_map(|state| cx.model[state].children));
        let of_children = children.first().map(|&first| slots.of_child(first));
        let runs =
            [slots.span(state)].into_iter().chain(of_children.map(|at| at..at + children.len()));
        let fills = runs.filter(|run| !run.is_empty()).map(|run| {
            let (start, end) = (number(run.start), number(run.end));
            quote!(paused[#start..#end].fill(true);)
        });
        super::if_any(|| is_active_and_paused(&f, state).unwrap_or_default(), fills.collect())
    };
    let (none, marks) = (no_flags(cx), cx.model.pausing_states().map(mark));
    // A call that recovers from poison begins with these flags.
    let if_poisoned = when(cx.uses.watch && cx.layout.can_be_poisoned(), || {
        quote!(if self.state.is_poisoned() {
            return paused;
        })
    });
    let statements = quote!(let mut paused = #none; #if_poisoned #(#marks)* paused);
    let signature = Signature::new("paused").giving(flags_type(cx));
    f.finish(Signature { only_reads: true, ..signature }, statements)
}

/// The watch for a timer's slot or a child's number, whose state is this one.
pub fn watch_for(f: &Body<'_>, state: NodeId, slot: usize) -> TokenStream {
    let watch = f.watch();
    if !f.model.may_pause(state) {
        return quote!(#watch);
    }
    let (paused, slot) = (f.paused(), number(slot));
    quote!(#watch.paused_if(#paused[#slot]))
}

/// Tells the watch which pauses a change of state has begun or ended. Under a runner, time passes
/// while a call awaits, so the runner must know when that happened.
pub fn note_change(f: &Body<'_>) -> TokenStream {
    when(f.uses.watch && f.uses.pauses_time, || f.run(Helper::NotePauses, []))
}

pub fn note_function(cx: &Emitter<'_>) -> Function {
    let f = Body::new(cx);
    let (now, watch, paused) = (flags(&f), f.watch(), f.paused());
    let own_timers = when(cx.plan.slots.count > 0, || {
        let timers = f.timers();
        quote!(#watch.pause_or_resume_timers(&mut #timers, #paused, &now);)
    });
    let children = children::each_holder(
        &f,
        Mode::Mutable,
        |Child { id, name, holder, placed, .. }| {
            let slot = number(cx.plan.slots.of_child(id));
            when(cx.model.may_pause(cx.model.child_state(id)), || {
                let apply = quote_spanned!(placed.span=> #holder::apply(#name, command););
                quote!(if let #SOME(command) = #watch.pause_or_resume(#paused[#slot], now[#slot]) { #apply })
            })
        },
    );
    f.finish(
        Signature::new("note_pauses"),
        quote!(let now = #now; #own_timers #children *#paused = now;),
    )
}

/// An expression for whether a paused state has a transition that names the deferred `event`.
/// Returns `None` if no state can. With `events: Type;` any pattern counts as naming the event.
pub fn is_awaited(f: &Body<'_>) -> Option<TokenStream> {
    let model = f.model;
    let awaits = |state: NodeId| {
        let named =
            |&event: &EventId| model[state].transitions.iter().any(|id| model[id].names(event));
        if model.has_foreign_events() {
            return model.all_events().find(named).and_then(|_| is_active_and_paused(f, state));
        }
        let events = Vec::from_iter(model.deferrable_events().filter(named));
        let is_paused = events.first().and_then(|_| is_active_and_paused(f, state))?;
        let pattern = patterns::any_event(f, &events);
        Some(quote!(::core::matches!(event, #pattern) && #is_paused))
    };
    let tests = joined(
        f.tree.states().filter(|&state| model.may_pause(state)).filter_map(awaits),
        &quote!(||),
    );
    (!tests.is_empty()).then_some(tests)
}
