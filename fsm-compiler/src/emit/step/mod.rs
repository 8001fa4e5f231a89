//! Writes out the operations of a step.

mod select;
mod shared;
mod take;

use super::body::Body;
use super::helpers::{Function, Helper, Signature};
use super::names::OPTION;
use super::{
    Emitter, Names, borrows, children, deferred, errors, feeding, number, patterns, pauses, table,
    when,
};
use crate::flow::{Op, Reply, Test};
use crate::model::{Answer, EventType, Occasion};
use crate::plan::Cell;
use crate::rust::token;
use fsm_chart::TransitionId;
use proc_macro2::TokenStream;
use quote::quote;

/// Writes the tokens for the operations that `flow` has built.
#[derive(Clone, Copy)]
struct StepWriter<'a> {
    f: &'a Body<'a>,
    /// `None` in a walk over the active states.
    occasion: Option<Occasion>,
    /// Whether this is the body of `can`, which has only a `&` of the event and of the context.
    is_asking: bool,
    /// The code for each `Op::Code`.
    state_code: &'a [TokenStream],
}

pub fn write(f: &Body<'_>, occasion: Occasion, ops: &[Op<'_>]) -> TokenStream {
    StepWriter { f, occasion: Some(occasion), is_asking: false, state_code: &[] }.ops(ops)
}

pub fn with_code(f: &Body<'_>, ops: &[Op<'_>], state_code: &[TokenStream]) -> TokenStream {
    StepWriter { f, occasion: None, is_asking: false, state_code }.ops(ops)
}

/// The body of `can`.
pub fn ask(f: &Body<'_>) -> TokenStream {
    let step = StepWriter { f, occasion: Some(Occasion::Event), is_asking: true, state_code: &[] };
    let has_ended = when(f.uses.defers, || quote!(let mut has_ended = false;));
    let (ops, no) = (step.ops(&f.flow.ask()), f.ok(quote!(false)));
    quote!(#has_ended #ops #no)
}

pub fn function(cx: &Emitter<'_>, occasion: Occasion) -> Function {
    let (f, rules) = (Body::new(cx).failing_if(cx.model.can_fail_on(occasion)), occasion.rules());
    let Names { outcome, event, error, id, .. } = &cx.names;
    let (signature, mut statements) = (Signature::new(rules.name), TokenStream::new());
    // An `async` block would take only the parts that the patterns name, and drop the others early.
    let take_whole = when(cx.model.is_async, || quote!(let _ = &event;));
    let signature = match occasion {
        Occasion::Event => Signature { takes_event: true, ..signature.taking([event_param(cx)]) },
        Occasion::Always | Occasion::Update => signature,
        Occasion::Timer => signature.taking([quote!(slot: usize)]),
        Occasion::Done => signature.taking([quote!(done_state: #id)]),
        Occasion::Error => {
            signature.taking([quote!(failed: #OPTION<#id>), quote!(mut event: #error)])
        }
        Occasion::ChildDone(child) => {
            statements = take_whole;
            statements.extend(children::check_finals(cx, child, true));
            let name = format!("{}_{}", rules.name, cx.names[child]);
            Signature::new(&name).taking([children::finished_param(cx, child)])
        }
    };
    let or_else =
        |value| TokenStream::from_iter([write(&f, occasion, &cx.flow.step(occasion)), f.ok(value)]);
    let (output, step) = match rules.answer {
        Answer::Outcome if occasion == Occasion::Error => {
            (Some(quote!(#outcome<#error>)), or_else(quote!(#outcome::Unhandled(event))))
        }
        Answer::Outcome => (Some(quote!(#outcome<#event>)), on_event(&f)),
        Answer::Taken => (Some(quote!(bool)), or_else(quote!(false))),
        Answer::Nothing => (None, or_else(TokenStream::new())),
    };
    statements.extend(step);
    f.finish(Signature { output, ..signature }, statements)
}

pub fn event_param(cx: &Emitter<'_>) -> TokenStream {
    let mut bindings = cx.model.transitions.iter().flat_map(|transition| transition.bindings());
    let loops = cx.model.all_transitions().any(|id| cx.plan.feeding.loops(id));
    let is_mutable =
        cx.uses.forwards || loops || bindings.any(|binding| binding.by_ref && binding.mutable);
    let (mutable, event) = (when(is_mutable, || quote!(mut)), &cx.names.event);
    quote!(#mutable event: #event)
}

/// The whole step on an event, with its outcome as the value.
pub fn on_event(f: &Body<'_>) -> TokenStream {
    let (Names { rt, outcome, .. }, transitions) = (&f.names, &f.model.transitions);
    let needs_match =
        f.plan.table.is_empty() || f.plan.table.iter().flatten().any(|&cell| cell == Cell::Match);
    let look_up = when(!f.plan.table.is_empty(), || table::look_up(f, needs_match));
    if !needs_match {
        return look_up;
    }
    // A pattern for several variants takes the event apart before a trace can name it.
    let has_several = !f.model.has_foreign_events()
        && transitions.iter().any(|transition| transition.events.len() > 1);
    let trigger = when(f.uses.trace && has_several, || {
        let name = f.call(Helper::TriggerName, [quote!(&event)]);
        quote!(let trigger = #name;)
    });
    let may_refuse = transitions
        .iter()
        .any(|transition| transition.is_on(Occasion::Event) && transition.may_refuse());
    let refusal = when(may_refuse, || quote!(let mut refusal = #rt::Refusal::NONE;));
    let has_reasons = f.uses.defers_by_guard || f.uses.defers && f.uses.forwards;
    let (lone_names, reason) =
        (look_up_lone_names(f), when(has_reasons, || deferred::note_reason(f, "State")));
    let ops = write(f, Occasion::Event, &f.flow.step(Occasion::Event));
    let untaken = f.ok(if may_refuse {
        quote!(refusal.outcome(event))
    } else {
        quote!(#outcome::Unhandled(event))
    });
    quote!(#look_up #lone_names #trigger #refusal #reason #ops #untaken)
}

/// With `events: Type;`, a lone name that isn't in scope would silently match everything. So rustc
/// is made to look each one up.
fn look_up_lone_names(cx: &Emitter<'_>) -> TokenStream {
    let EventType::Foreign(ty) = &cx.model.event_type else { return TokenStream::new() };
    let on_events =
        cx.model.transitions.iter().filter(|transition| transition.is_on(Occasion::Event));
    let deferred = cx.model.deferrals().map(|deferral| &deferral.pattern);
    let patterns = on_events.filter_map(|transition| transition.pattern.as_ref()).chain(deferred);
    let alternatives = patterns.flat_map(|pattern| pattern.alternatives());
    let names = alternatives.filter(|tokens| matches!(tokens, [name] if name.is_name())).flatten();
    // A variant of a generic enum, such as `None`, needs the event to infer its type from.
    if !ty.bare()[0].is("&") && token::position(ty.bare(), &["<"]).is_some() {
        quote!(#(let _ = [&#names, &event];)*)
    } else {
        quote!(#(let _ = #names;)*)
    }
}

/// All of a flattened transition but its exits. It is written once, however many leaves take it.
pub fn arrival_function(cx: &Emitter<'_>, transition: TransitionId) -> Function {
    let (f, source) = (Body::new(cx), cx.model[transition].source);
    let number = transition.index() - cx.model[source].transitions.start;
    let statements = write(&f, Occasion::Event, &cx.flow.arrival(transition));
    f.finish(Signature::new(&format!("take{number}_{}", cx.names[source].snake)), statements)
}

impl StepWriter<'_> {
    fn ops(self, ops: &[Op<'_>]) -> TokenStream {
        ops.iter().map(|op| self.op(op)).collect()
    }

    fn op(self, op: &Op<'_>) -> TokenStream {
        let f = self.f;
        match op {
            Op::Scope(body) => self.scope(body),
            Op::If(test, body) => self.if_test(test, body),
            Op::Reply(reply) => self.reply(*reply),
            Op::Borrow(borrows) => borrows::borrow(f, borrows),
            Op::Code { number, .. } => self.state_code[*number].clone(),

            Op::MatchInner(inner_match) => self.match_inner(inner_match),
            Op::EachByte(body) => self.each_byte(body),
            Op::MatchEvent(attempts) => self.match_event(attempts),
            Op::Attempt(attempt) => self.attempt_alone(attempt),
            Op::MatchDone(arms) => self.match_done(arms),
            Op::Forward(transition, borrows) => children::forward(f, *transition, borrows),
            Op::NoteDeferredByGuard => deferred::note_reason(f, "Guard"),
            Op::AskForRoom => self.ask_for_room(),
            Op::AskRegions(regions) => self.ask_regions(regions),

            Op::Search(arms) => self.search(arms),
            Op::Select(transition) => self.select(*transition),
            Op::DeferInSearch => quote!(step.defer();),
            Op::TakeSelected(arms) => self.take_selected(arms),
            Op::NoteLeft(branch) => self.note_left(*branch),
            Op::FinishEntering => errors::finish_entering(f),
            Op::Turns(turns) => self.turns(turns),
            Op::Pick { turn, number, moves } => shared::pick(*turn, *number, *moves),
            Op::MatchPick { turn, arms } => self.match_pick(*turn, arms),
            Op::RequireCopy { transition, is_bound_again } => {
                self.require_copy(*transition, *is_bound_again)
            }
            Op::BindAgain(transition, body) => self.bind_again(*transition, body),

            Op::UnpackGuard(transition) => self.unpack_guard(*transition),
            Op::TakeRun(transition) => feeding::take_run(f, *transition),
            Op::Try(transition) => self.try_block(*transition),
            Op::Choose(choice) => self.choose(choice),
            Op::Run(action, cause) => self.run(*action, *cause),
            Op::Announce(branch) => self.announce(*branch),
            Op::Do(branch) => self.do_block(*branch),
            Op::DoInPlace(block, borrows) => self.do_in_place(*block, borrows),
            Op::WakeGuarded => deferred::wake_guarded(f),
            Op::TakeState(borrows, body) => self.take_state(borrows, body),
            Op::Store(branch) => self.store(*branch),
            Op::Arrive(transition) => self.arrive(*transition),
        }
    }

    fn scope(self, body: &[Op<'_>]) -> TokenStream {
        let body = self.ops(body);
        quote!({ #body })
    }

    fn each_byte(self, body: &[Op<'_>]) -> TokenStream {
        let body = self.ops(body);
        quote!(loop { #body break; })
    }

    fn if_test(self, test: &Test, body: &[Op<'_>]) -> TokenStream {
        let f = self.f;
        let test = match test {
            Test::Finished => f.is_finished(),
            Test::Unfinished => f.is_unfinished(),
            Test::IsIn(state) => f.is_in(*state),
            Test::Unpaused(state) => {
                let is_paused = pauses::is_paused(f, *state);
                quote!(!#is_paused)
            }
            Test::HoldsFailed(state) => errors::holds_failed(f, *state),
            Test::StillSelected(state) => {
                let (errors, state) = (f.errors(), f.names.id_of(*state));
                quote!(!#errors.was_left(#state))
            }
            Test::IsSlot(slot) => {
                let slot = number(*slot);
                quote!(slot == #slot)
            }
            Test::IsAnyEvent(events) => {
                let pattern = patterns::any_event(f, events);
                quote!(let #pattern = event)
            }
            Test::Unpacks(unpack) => borrows::unpacks(f, *unpack),
            Test::SearchGoesOn => quote!(!has_ended),
            Test::AnySelected => quote!(step.any_selected()),
            Test::IsDeferred => quote!(step.is_deferred()),
        };
        let body = self.ops(body);
        quote!(if #test { #body })
    }

    fn reply(self, reply: Reply) -> TokenStream {
        let outcome = &self.f.names.outcome;
        let value = self.f.ok(match reply {
            Reply::Continue => return quote!(continue;),
            Reply::NextByte => return feeding::next_byte(self.f),
            Reply::EndOfTurn => return quote!(break 'region;),
            Reply::Nothing => TokenStream::new(),
            Reply::Taken(is_taken) => quote!(#is_taken),
            Reply::Transitioned => quote!(#outcome::Transitioned),
            Reply::Stayed => quote!(#outcome::Stayed),
            Reply::Unhandled => quote!(#outcome::Unhandled(event)),
            Reply::Defer => quote!(#outcome::Full(event)),
            Reply::AsShared => quote!(step.outcome()),
        });
        quote!(return #value;)
    }
}
