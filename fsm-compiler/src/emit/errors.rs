//! Keeping a call's errors, and offering them to `on error`.

use super::body::Body;
use super::helpers::{Function, Helper, Signature, callee};
use super::names::{NONE, SOME};
use super::walk::{self, StateCode};
use super::{Emitter, Names, actions, if_any, number, trace, when};
use crate::model::Occasion;
use crate::plan::{Move, Verb};
use fsm_chart::{Block, MACHINE, NodeId, NodeIds, Tree};
use proc_macro2::TokenStream;
use quote::quote;

const ON_ERROR: Helper = Helper::Step(Occasion::Error);

/// The runtime's type for the errors of a call.
pub fn holder_type(cx: &Emitter<'_>) -> TokenStream {
    let Names { rt, error, id, .. } = &cx.names;
    if !cx.uses.catches {
        return quote!(#rt::Errors<#error>);
    }
    let bits = cx.plan.moves.entries.count().max(cx.tree.states().size());
    let (room, words) = (number(cx.chart.queue), number(bits.div_ceil(u32::BITS as usize)));
    quote!(#rt::Catching<#error, #id, #room, #words>)
}

/// Declares the variable `errors`, if the call needs it. `fresh` is a value of the runtime's `Errors`.
pub fn declare(f: &Body<'_>, fresh: &TokenStream) -> TokenStream {
    match (f.needs().errors, f.uses.catches) {
        (false, _) => TokenStream::new(),
        (true, false) => quote!(let errors = &mut #fresh;),
        (true, true) => {
            let (ty, grows) = (holder_type(f), super::children::queues_grow(f));
            quote!(let errors = &mut <#ty>::new(#fresh, #grows);)
        }
    }
}

/// A state as the runtime names it: `Some(id)`, or `None` for the machine.
fn state_or_machine(cx: &Emitter<'_>, state: NodeId) -> TokenStream {
    let id = cx.names.id_of(state);
    if state == MACHINE { quote!(#NONE) } else { quote!(#SOME(#id)) }
}

/// Notes whose code runs next. An error in that code returns from the whole step, and the step's
/// caller must know where it came from. `block` is the trace's word for the code.
pub fn note_site(f: &Body<'_>, state: NodeId, block: &str) -> TokenStream {
    let deciding = when(f.uses.catches, || {
        let (errors, state) = (f.errors(), state_or_machine(f, state));
        quote!(#errors.deciding = #state;)
    });
    TokenStream::from_iter([deciding, trace::note_site(f, state, block)])
}

/// Keeps the error in the `result` of a state's block. The value is `None` if there is one.
pub fn note_block(f: &Body<'_>, state: NodeId, block: Block, result: &TokenStream) -> TokenStream {
    let (errors, state) = (f.errors(), state_or_machine(f, state));
    match (f.uses.catches, block) {
        (false, _) => quote!(#errors.note(#result)),
        (true, Block::Enter) => quote!(#errors.note_entering(#state, #result)),
        (true, _) => quote!(#errors.note_in(#state, #result)),
    }
}

/// Where a child of this state puts its errors.
pub fn for_child(f: &Body<'_>, state: NodeId, is_entering: bool) -> TokenStream {
    let (errors, state) = (f.errors(), state_or_machine(f, state));
    match (f.uses.catches, is_entering) {
        (false, _) => quote!(#errors),
        (true, false) => quote!(#errors.of_child_in(#state)),
        (true, true) => quote!(#errors.of_start_in(#state)),
    }
}

/// Makes all later errors go to the caller, and not to an `on error`.
pub fn offer_none(f: &Body<'_>) -> TokenStream {
    let errors = f.uses.catches.then(|| f.errors()).into_iter();
    quote!(#(#errors.offer_none();)*)
}

/// Tells the call's errors which states a move has just replaced.
pub fn note_move(f: &Body<'_>, planned: &Move<'_>) -> TokenStream {
    let (within, regions) = (planned.scope.within, &planned.scope.regions);
    if regions.is_empty() {
        note_replaced(f, f.tree.below(within), within)
    } else {
        regions.iter().map(|&region| note_replaced(f, f.tree.span(region), within)).collect()
    }
}

/// Notes that the active ones among `states` have just been put in place, inside `within`.
pub fn note_replaced(f: &Body<'_>, states: NodeIds, within: NodeId) -> TokenStream {
    when(f.uses.catches, || {
        let [first, last] =
            [states.start, states.end - 1].map(|index| f.names.id_of(NodeId::at(index)));
        let (errors, within, owe) = (f.errors(), state_or_machine(f, within), owe(f, states));
        quote!(#errors.replace(#first..=#last, #within); #owe)
    })
}

/// Notes that the active ones among `states` have yet to be entered.
pub fn owe(f: &Body<'_>, states: NodeIds) -> TokenStream {
    let parts = f.plan.moves.entries.between(NodeId::at(states.start), NodeId::at(states.end - 1));
    when(!parts.is_empty(), || {
        let (errors, start, end) = (f.errors(), number(parts.start), number(parts.end));
        quote!(#errors.owe(#start..#end);)
    })
}

/// Runs each part of a state's entry once, and none while an error waits. The first part records
/// that the state has been entered, so it is written even if it is empty.
pub fn enter_in_parts(f: &Body<'_>, state: NodeId, parts: Vec<TokenStream>) -> TokenStream {
    let numbers = f.plan.moves.entries.of(state);
    if numbers.is_empty() {
        return parts.into_iter().collect();
    }
    let errors = f.errors();
    let part = |(index, work): (usize, TokenStream)| {
        let part = number(index);
        match work.is_empty() && index == numbers.start {
            true => quote!(#errors.enters(#part);),
            false => if_any(|| quote!(#errors.enters(#part)), work),
        }
    };
    numbers.clone().zip(parts).map(part).collect()
}

/// Runs the statements only if the state has been entered. An `on error` may leave a state before
/// that.
pub fn if_entered(f: &Body<'_>, state: NodeId, statements: TokenStream) -> TokenStream {
    let parts = f.plan.moves.entries.of(state);
    if parts.is_empty() {
        return statements;
    }
    let (errors, first) = (f.errors(), number(parts.start));
    quote!(if #errors.has_entered(#first) { #statements })
}

/// Handles the error that has interrupted an entry, and then enters the remaining states.
pub fn finish_entering(f: &Body<'_>) -> TokenStream {
    when(f.plan.moves.entries.count() > 0, || f.run(Helper::FinishEntering, []))
}

pub fn finish_entering_function(cx: &Emitter<'_>) -> Function {
    let f = Body::new(cx);
    let rest = walk::each_active_state(&f, |state| {
        let has_parts = !cx.plan.moves.entries.of(state).is_empty();
        Vec::from_iter(
            has_parts.then(|| StateCode::Calling(actions::run(&f, Verb::Enter.of(state)))),
        )
    });
    let (errors, offer) = (f.errors(), offer(&f));
    let statements =
        quote!(while let #SOME((failed, error)) = #errors.take_interruption() { #offer #rest });
    f.finish(Signature::new("finish_entering"), statements)
}

/// Offers all the errors of the step that is over.
pub fn offer_all(f: &Body<'_>) -> TokenStream {
    when(f.uses.catches, || f.run(Helper::OfferErrors, []))
}

pub fn offer_all_function(cx: &Emitter<'_>) -> Function {
    let f = Body::new(cx);
    let (entering, errors, offer) = (finish_entering(&f), f.errors(), offer(&f));
    let statements =
        quote!(#entering while let #SOME((failed, error)) = #errors.take_waiting() { #offer });
    f.finish(Signature::new("offer_errors"), statements)
}

fn offer(f: &Body<'_>) -> TokenStream {
    let (errors, step) = (f.errors(), f.call(ON_ERROR, [quote!(failed), quote!(error)]));
    let outcome = if callee(f, ON_ERROR).can_fail { step } else { quote!(#SOME(#step)) };
    quote!(let outcome = #outcome; #errors.end_offer(outcome);)
}

/// An `Option` of the outcome of the `on error` that takes the place of a step which has just failed.
pub fn recover(f: &Body<'_>, event: &TokenStream) -> TokenStream {
    let (offer, errors) = (offer_all(f), f.errors());
    quote!({ #offer #errors.outcome::<#event>() })
}

/// Whether the state whose code has failed is this one, or lies inside it.
pub fn holds_failed(cx: &Emitter<'_>, state: NodeId) -> TokenStream {
    let (first, last) =
        (cx.names.id_of(state), cx.names.id_of(NodeId::at(cx.tree.span(state).end - 1)));
    if cx.tree.is_leaf(state) {
        quote!(failed == #SOME(#first))
    } else {
        quote!((#SOME(#first)..=#SOME(#last)).contains(&failed))
    }
}
