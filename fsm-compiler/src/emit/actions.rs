//! What entering and leaving a state does, in order.

use super::body::Body;
use super::helpers::{Function, Helper, Signature};
use super::{Emitter, activities, borrows, checking, children, code, deferred, joined, number};
use super::{errors, patterns, settling, step, timers, trace, when};
use crate::flow::Mode;
use crate::ids::SnippetId;
use crate::plan::{Action, Verb, awaiting_done};
use crate::rust;
use fsm_chart::{Block, Kind, MACHINE, NodeId, Rules, Tree};
use proc_macro2::TokenStream;
use quote::quote;

/// The action, as a call or written out.
pub fn run(f: &Body<'_>, action: Action) -> TokenStream {
    let (Action { state, verb }, moves) = (action, &f.plan.moves);
    let in_a_loop = |verb| f.run(Helper::ActOnEach(verb), [ids_below(f, state)]);
    match verb {
        _ if !moves.has_work(action) => TokenStream::new(),
        Verb::EnterInside if f.flow.awaits_too_deep(state) => in_a_loop(Verb::Enter),
        Verb::ExitInside if f.flow.awaits_too_deep(state) => in_a_loop(Verb::Exit),
        _ if moves.is_inlined(f.model, &f.plan.slots, action) => work(f, action),
        _ => f.run(Helper::Action(action), []),
    }
}

pub fn run_all(f: &Body<'_>, actions: &[Action]) -> TokenStream {
    actions.iter().map(|&action| run(f, action)).collect()
}

pub fn function(cx: &Emitter<'_>, action: Action) -> Function {
    let verb = match action.verb {
        Verb::Enter => "enter",
        Verb::Exit => "exit",
        Verb::EnterInside => "enter_inside",
        Verb::ExitInside => "exit_inside",
    };
    let f = Body::new(cx);
    let statements = work(&f, action);
    f.finish(Signature::new(&format!("{verb}_{}", cx.names[action.state].snake)), statements)
}

/// A function that enters or leaves the active states in a list. Deeply nested async machines use
/// it, because a loop nests no futures.
pub fn loop_function(cx: &Emitter<'_>, verb: Verb) -> Function {
    let (f, id) = (Body::new(cx), &cx.names.id);
    let with_work = cx.tree.below(MACHINE).filter(|&state| cx.plan.moves.has_work(verb.of(state)));
    let arms = with_work.map(|state| {
        let (id, action) = (cx.names.id_of(state), run(&f, verb.of(state)));
        quote!(#id => { #action })
    });
    let (name, backwards) =
        if verb == Verb::Exit { ("exit", Some(quote!(.rev()))) } else { ("enter", None) };
    let this = f.this();
    let statements = quote! {
        for &id in states.iter() #backwards {
            if !#this.is_in(id) { continue; }
            match id { #(#arms)* _ => {} }
        }
    };
    f.finish(Signature::new(name).taking([quote!(states: &[#id])]), statements)
}

/// The ids of the states inside `state`, as a slice of `ALL`. The indices are one less than ours,
/// since `ALL` leaves the machine out.
fn ids_below(cx: &Emitter<'_>, state: NodeId) -> TokenStream {
    let (id, inner) = (&cx.names.id, cx.tree.below(state));
    let (start, end) = (number(inner.start - 1), number(inner.end - 1));
    quote!(&#id::ALL[#start..#end])
}

fn work(f: &Body<'_>, action: Action) -> TokenStream {
    match action.verb {
        Verb::Enter => enter(f, action.state),
        Verb::Exit => exit(f, action.state),
        Verb::EnterInside | Verb::ExitInside => step::with_code(f, &f.flow.inside(action), &[]),
    }
}

fn enter(f: &Body<'_>, state: NodeId) -> TokenStream {
    let (finishes, slots) = (f.tree.finishes(state), &f.plan.slots);
    let before = TokenStream::from_iter([
        activities::drop_old_results(f, state),
        timers::drop_exit_requests(f, state),
        trace::report_move(f, trace::Step::Enter(state)),
        when(finishes && !slots.of(MACHINE).is_empty(), || timers::stop(f, &slots.span(MACHINE))),
        when(finishes, || activities::stop_own_tasks(f)),
    ]);
    let (timers, children) = (timers::start_all(f, state), children::start_singles(f, state));
    let last = TokenStream::from_iter([
        note_finished(f, state, true),
        queue_done(f, state),
        when(finishes, || settling::drop_raised(f)),
        when(finishes, || deferred::drop_all(f)),
    ]);
    let is_last = timers.is_empty() && children.is_empty() && last.is_empty();
    let block = user_block(f, f.model[state].enter, Block::Enter, is_last);
    // Each piece comes with whether it may fail, and so ends a part of the entry.
    let pieces =
        [(quote!(#before #block), f.model.block_may_fail(f.model[state].enter)), (timers, false)]
            .into_iter()
            .chain(children.into_iter().map(|start| (start, true)));
    let (mut parts, mut part) = (Vec::new(), TokenStream::new());
    for (piece, may_fail) in pieces {
        part.extend(piece);
        parts.extend(may_fail.then(|| std::mem::take(&mut part)));
    }
    parts.push(quote!(#part #last));
    errors::enter_in_parts(f, state, parts)
}

/// Tasks end before the `exit` block, which may wait for something that one of them holds.
fn exit(f: &Body<'_>, state: NodeId) -> TokenStream {
    let block = f.model[state].exit;
    let asks_timers =
        block.is_some_and(|snippet| f.model[snippet].code.has_call(rust::Verb::changes_a_timer));
    let histories = f.uses.histories.iter().filter(|&&history| f.tree.parent(history) == state);
    let before = TokenStream::from_iter([
        histories.map(|&history| remember_active(f, history)).collect(),
        activities::end_tasks(f, state),
        children::leave_all(f, state),
        checking::note_left(f, state),
        trace::report_move(f, trace::Step::Exit(state)),
        when(asks_timers, || timers::note_exiting(f, true)),
    ]);
    let after = TokenStream::from_iter([
        note_finished(f, state, false),
        when(asks_timers, || timers::note_exiting(f, false)),
    ]);
    let block = user_block(f, block, Block::Exit, after.is_empty());
    errors::if_entered(f, state, quote!(#before #block #after))
}

fn user_block(
    f: &Body<'_>,
    block: Option<SnippetId>,
    kind: Block,
    is_last: bool,
) -> Option<TokenStream> {
    let borrow = borrows::for_code(f, block?, Mode::Mutable);
    let block = code::block(f, block?, Some(kind), is_last);
    Some(quote!(#borrow #block))
}

fn remember_active(f: &Body<'_>, history: NodeId) -> TokenStream {
    let this = f.this();
    remember(f, history, &quote!(#this.is_in(id)))
}

/// Has a history remember each `id` that passes the test.
pub fn remember(f: &Body<'_>, history: NodeId, test: &TokenStream) -> TokenStream {
    let (rt, memory, state) =
        (&f.names.rt, f.field(&f.names[history].holder), f.tree.parent(history));
    let candidates = if f.tree.kind(history) == Kind::DeepHistory {
        ids_below(f, state)
    } else {
        let ids = f.tree.inner_states(state).map(|inner| f.names.id_of(inner));
        quote!(&[#(#ids),*])
    };
    quote!(#memory = #rt::History::of(#candidates, |id| #test);)
}

/// Sets or clears the flag of the region that a final state lies in.
fn note_finished(f: &Body<'_>, state: NodeId, has_finished: bool) -> TokenStream {
    let flag = f.tree.is_final(state).then(|| finish_flag(f, f.tree.parent(state))).flatten();
    flag.map(|flag| quote!(#flag = #has_finished;)).unwrap_or_default()
}

fn finish_flag(f: &Body<'_>, region: NodeId) -> Option<TokenStream> {
    let (flag, flags) = (number(f.uses.finish_flag(region)?), f.field(&f.names.finished));
    Some(quote!(#flags[#flag]))
}

/// Sets the regions' flags in a machine that was restored or built from parts, where no state has
/// been entered.
pub fn recall_finished(f: &Body<'_>) -> TokenStream {
    let regions = &f.uses.finishing_regions;
    when(!regions.is_empty(), || {
        let tests = regions.iter().map(|&region| patterns::is_in_final(f, &f.state(), region));
        let flags = f.field(&f.names.finished);
        quote!(#flags = [#(#tests),*];)
    })
}

/// Queues the `done` of each state that entering this one makes done.
fn queue_done(f: &Body<'_>, state: NodeId) -> TokenStream {
    let queue = |done: NodeId| {
        let (raised, id) = (f.raised(), f.names.id_of(done));
        if done == f.tree.parent(state) {
            return quote!(#raised.done(#id););
        }
        let flags = f.model.deciding(done).into_iter().filter_map(|region| finish_flag(f, region));
        let all_have_finished = joined(flags, &quote!(&&));
        quote!(if #all_have_finished { #raised.done(#id); })
    };
    awaiting_done(f.model, state).into_iter().map(queue).collect()
}
