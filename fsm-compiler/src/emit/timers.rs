//! Starting, stopping and firing timers.

use super::body::{Body, Time};
use super::helpers::{Function, Helper, Signature};
use super::names::{DURATION, OPTION, Placed, SOME};
use super::walk::{self, StateCode};
use super::{Emitter, Names, borrows, children, code, errors, joined, number, pauses, settling};
use super::{hosting, step, trace, when};
use crate::flow::Mode;
use crate::model::Occasion;
use crate::plan::Timer;
use crate::rust::Token;
use fsm_chart::{MACHINE, NamedTimerId, NodeId, Raised, TransitionId};
use proc_macro2::{Literal, TokenStream};
use quote::{quote, quote_spanned};
use std::ops::Range;
use std::time::Duration;

/// The generic arguments of the machine's `Timers`.
pub fn type_arguments(cx: &Emitter<'_>) -> TokenStream {
    let (rt, count) = (&cx.names.rt, number(cx.plan.slots.count));
    if cx.plan.slots.are_brief { quote!(<#count, #rt::Brief>) } else { quote!(<#count>) }
}

/// The timers of a new machine, in which these are running. Their durations are literals.
pub fn initial(cx: &Emitter<'_>, running: &[Timer]) -> TokenStream {
    let (rt, arguments) = (&cx.names.rt, type_arguments(cx));
    let slots = running.iter().map(|timer| number(timer.slot));
    let durations =
        running.iter().map(|timer| cx.model[timer.transition].literal_delay.map(literal));
    quote!(#rt::Timers::#arguments::stopped() #(.with(#slots, #durations))*)
}

fn duration(f: &Body<'_>, timer: Timer) -> TokenStream {
    match f.model[timer.transition].literal_delay {
        Some(duration) => literal(duration),
        None => f.call(Helper::Duration(timer.transition), []),
    }
}

fn literal(duration: Duration) -> TokenStream {
    let (seconds, nanos) = (Literal::u64_unsuffixed(duration.as_secs()), duration.subsec_nanos());
    match u64::try_from(duration.as_millis()).map(Literal::u64_unsuffixed) {
        _ if nanos == 0 => quote!(#DURATION::from_secs(#seconds)),
        Ok(millis) if nanos % 1_000_000 == 0 => quote!(#DURATION::from_millis(#millis)),
        _ => {
            let nanos = Literal::u32_unsuffixed(nanos);
            quote!(#DURATION::new(#seconds, #nanos))
        }
    }
}

/// Evaluates a duration that is no literal. A named timer's may be `None`.
pub fn duration_function(cx: &Emitter<'_>, transition: TransitionId) -> Function {
    let f = Body::new(cx).awaiting_if(false).with_time(Time::Lent);
    let timer = cx.plan.slots.timer(transition);
    let delay = cx.model[transition].delay.expect("a timer has a duration");
    let (borrow, value) = (borrows::for_code(&f, delay, Mode::Shared), code::tail(&f, delay));
    let Placed { span, rt, .. } = cx.names.placed(cx.model[delay].code.site().start);
    let is_optional =
        cx.model.timer_name(transition).is_some_and(|timer| cx.model[timer].is_optional);
    let (output, value) = if is_optional {
        (quote!(#OPTION<#DURATION>), quote_spanned!(span=> #rt::Delay::or_none(#value)))
    } else {
        // A signature that ended in the user's file would give a debugger lines from two files as one.
        let typed = quote_spanned!(span=> let duration: ::core::time::Duration = #value; duration);
        (quote!(#DURATION), typed)
    };
    let signature = Signature::new(&format!("delay{}_{}", timer.slot, cx.names[timer.state].snake));
    f.finish(Signature { only_reads: true, ..signature.giving(output) }, quote!(#borrow #value))
}

/// Whether the duration needs the context. No context is available while a snapshot is restored.
pub fn needs_context(cx: &Emitter<'_>, timer: Timer) -> bool {
    cx.model[timer.transition].delay.is_some_and(|delay| cx.model[delay].names_context)
}

/// Under a runner, a timer counts from the end of what the call has awaited so far.
fn start(f: &Body<'_>, timer: Timer) -> TokenStream {
    if !f.uses.watch {
        return start_unwatched(f, timer);
    }
    let (timers, slot, duration) = (f.timers(), number(timer.slot), duration(f, timer));
    let watch = pauses::watch_for(f, timer.state, timer.slot);
    quote!(#timers.start(#slot, #watch.from_now(#duration));)
}

pub fn start_unwatched(f: &Body<'_>, timer: Timer) -> TokenStream {
    let (timers, slot, duration) = (f.timers(), number(timer.slot), duration(f, timer));
    quote!(#timers.start(#slot, #duration);)
}

pub fn start_all(f: &Body<'_>, state: NodeId) -> TokenStream {
    f.plan.slots.of(state).iter().map(|&timer| start(f, timer)).collect()
}

pub fn stop(f: &Body<'_>, slots: &Range<usize>) -> TokenStream {
    let (timers, start, end) = (f.timers(), number(slots.start), number(slots.end));
    quote!(#timers.stop(#start..#end);)
}

/// `left!`. Of the timers that share the name, one at most is running.
pub fn left(f: &Body<'_>, arguments: &[Token]) -> TokenStream {
    let mut all = f.model.called_timers(arguments).into_iter().map(|named| {
        let slot = number(f.plan.slots.timer(f.model[named].transition).slot);
        let timers = f.present_timers();
        quote!(#timers.time_left(#slot))
    });
    let first = all.next();
    quote!(#first #(.or(#all))*)
}

/// Serves what `restart!` and `cancel!` have asked for in the step that is over.
pub fn serve_requests(f: &Body<'_>) -> TokenStream {
    let raises =
        || f.model.snippets.iter().flat_map(|snippet| &snippet.raises).map(|raise| raise.what);
    let serve = |named: NamedTimerId| {
        let timer = f.plan.slots.timer(f.model[named].transition);
        let if_asked = |take: TokenStream, step: trace::Step<'_>, work: TokenStream| {
            let (requests, index, report) =
                (f.requests(), number(named.index()), trace::report(f, step));
            let work = f.if_in(timer.state, quote!(#report #work));
            quote!(if #requests.#take(#index) { #work })
        };
        let may_restart =
            raises().any(|what| matches!(what, Raised::Restart(asked) if asked == named));
        let may_cancel =
            raises().any(|what| matches!(what, Raised::Cancel(asked) if asked == named));
        let slots = timer.slot..timer.slot + 1;
        [
            when(may_restart, || {
                if_asked(quote!(take_restart), trace::Step::Restart(named), start(f, timer))
            }),
            when(may_cancel, || {
                if_asked(quote!(take_cancel), trace::Step::Cancel(named), stop(f, &slots))
            }),
        ]
    };
    f.model.all_named_timers().flat_map(serve).collect()
}

/// Says whether what `restart!` and `cancel!` ask for from now on comes from an `exit`.
pub fn note_exiting(f: &Body<'_>, is_exiting: bool) -> TokenStream {
    let requests = f.requests();
    quote!(#requests.is_exiting = #is_exiting;)
}

/// Drops what an `exit` has asked of this state's timers with `restart!` or `cancel!`. The state is
/// being entered again, and its new timers are not the ones that were meant.
pub fn drop_exit_requests(f: &Body<'_>, state: NodeId) -> TokenStream {
    let drop_request = |named: NamedTimerId| {
        let (requests, index) = (f.requests(), number(named.index()));
        quote!(#requests.note_entry(#index);)
    };
    let named_timers =
        f.plan.slots.of(state).iter().filter_map(|timer| f.model.timer_name(timer.transition));
    named_timers.filter(|named| f.uses.asked_in_exit.contains(named)).map(drop_request).collect()
}

/// The work that a call does once, after its first settling and before any timer fires.
pub fn open(f: &Body<'_>) -> TokenStream {
    let unstarted = f
        .plan
        .slots
        .timers
        .iter()
        .filter(|&&timer| f.model.options.serde && needs_context(f, timer));
    let starts = unstarted.map(|&timer| {
        let (timers, slot, start) =
            (f.timers(), number(timer.slot), f.if_in(timer.state, start(f, timer)));
        quote!(if #timers.is_unstarted(#slot) { #start })
    });
    let retry = when(f.model.can_fail_on(Occasion::Timer), || {
        let timers = f.timers();
        quote!(#timers.retry_failed();)
    });
    let children = when(f.uses.children, || f.run(Helper::OpenChildren, []));
    quote!(#(#starts)* #retry #children)
}

pub fn advance_function(cx: &Emitter<'_>) -> Function {
    let f = Body::new(cx);
    let (open, clock, fire) = (open(&f), clock(&f), fire_each(&f, &next_due(&f, true)));
    f.finish(Signature::new("advance").taking([quote!(dt: #DURATION)]), quote!(#open #clock #fire))
}

/// Lets `dt` pass with no timer firing, and then fires each that is due.
pub fn catch_up(f: &Body<'_>) -> TokenStream {
    when(f.plan.keeps_time(), || {
        let (child, this, open) = (&f.names.child, f.this(), open(f));
        let (clock, fire) = (when(may_stall(f), || clock(f)), fire_each(f, &next_due(f, false)));
        let end =
            when(f.plan.keeps_time_as_family(), || quote!(#child::family::end_catch_up(#this);));
        quote!(#open #child::family::miss(#this, dt); #clock #fire #end)
    })
}

/// Fires the timer that has been due the longest, for a parent or a runner.
pub fn fire_first(f: &Body<'_>) -> TokenStream {
    when(f.plan.keeps_time(), || {
        let (due, fire) = (next_due(f, false), f.run(Helper::FireTimer, [quote!(slot)]));
        quote!(if let #SOME(slot) = #due { #fire })
    })
}

/// Turns `dt` into the runtime's count of the time that has yet to pass.
fn clock(cx: &Emitter<'_>) -> TokenStream {
    let (rt, is_brief) = (&cx.names.rt, cx.plan.slots.are_brief && !cx.plan.keeps_time_as_family());
    let unit = when(is_brief, || quote!(.in_nanos()));
    quote!(let mut dt = #rt::Time::of(dt) #unit;)
}

/// An expression for the slot of the next timer to fire. With `within_dt`, that is the next timer
/// due within `dt`, and the time up to it is taken off `dt`. Otherwise the timer must be due
/// already.
fn next_due(f: &Body<'_>, within_dt: bool) -> TokenStream {
    let (slots, child, this, timers) = (&f.plan.slots, &f.names.child, f.this(), f.timers());
    let may_be_late = slots.may_be_late && (f.plan.keeps_time_as_family() || !slots.are_brief);
    let (method, dt) = match (within_dt, may_be_late) {
        (true, true) => (quote!(next_due_or_late), quote!(&mut dt)),
        (true, false) => (quote!(next_due), quote!(&mut dt)),
        (false, _) => (quote!(take_due), TokenStream::new()),
    };
    if f.plan.keeps_time_as_family() {
        quote!(#child::family::#method(#this, #dt))
    } else {
        quote!(#timers.#method(#dt))
    }
}

/// Whether timers could fire for ever with no time passing.
fn may_stall(cx: &Emitter<'_>) -> bool {
    cx.uses.children
        || cx.plan.bounds.may_stall
        || super::limits::sets_max_steps(cx)
            && cx.plan.slots.timers.iter().any(|timer| timer.may_be_instant)
}

fn fire_each(f: &Body<'_>, next: &TokenStream) -> TokenStream {
    let (Names { rt, child, label, .. }, this) = (&f.names, f.this());
    let (limit, slots) = (number(f.model.options.max_steps), number(f.plan.slots.count));
    let stall = when(may_stall(f), || quote!(let mut stall = #rt::Stall::new(dt);));
    let count = if f.uses.children {
        quote!(stall.count_family(dt, #this, #label, #limit, #slots);)
    } else {
        when(may_stall(f), || quote!(stall.count(dt, #this, slot, #label, #limit, #slots);))
    };
    let (count, fire) = (f.on_machine_name(count), f.run(Helper::FireTimer, [quote!(slot)]));
    let tell_time = when(f.uses.children, || quote!(#child::family::tell_time(#this);));
    quote!(#stall while let #SOME(slot) = #next { #count #fire } #tell_time)
}

/// One timer's step, with its settling. The slot may be that of a child.
pub fn fire_function(cx: &Emitter<'_>) -> Function {
    let f = Body::new(cx);
    let of_children = children::fire(&f);
    let step = if cx.model.can_fail_on(Occasion::Timer) {
        fallible_step(&f)
    } else {
        when(cx.plan.slots.count > 0, || {
            let step = step::write(&f, Occasion::Timer, &cx.flow.step(Occasion::Timer));
            TokenStream::from_iter([step, errors::finish_entering(&f), stop_or_repeat(&f)])
        })
    };
    let settle = settling::after_step(&f);
    f.finish(
        Signature::new("fire").taking([quote!(slot: usize)]),
        quote!(#of_children #step #settle),
    )
}

fn fallible_step(f: &Body<'_>) -> TokenStream {
    let (fired, stop_or_repeat, timers) =
        (f.call(Helper::Step(Occasion::Timer), [quote!(slot)]), stop_or_repeat(f), f.timers());
    let beating = f.plan.slots.timers.iter().filter(|timer| timer.keeps_beat);
    let repeats = joined(beating.map(|&timer| is_timer(f, timer)), &quote!(||));
    let repeats = if repeats.is_empty() { quote!(false) } else { repeats };
    let entering = errors::finish_entering(f);
    let is_recovered = f.uses.catches.then(|| errors::recover(f, &quote!(()))).into_iter();
    quote! {
        let fired = #fired;
        if fired.is_some() #(|| #is_recovered.is_some())* {
            #entering #stop_or_repeat
        } else {
            let repeats = #repeats;
            #timers.fail(slot, repeats);
        }
    }
}

/// Ends the timer that has fired, and starts it again if it is an `every` whose state is still active.
fn stop_or_repeat(f: &Body<'_>) -> TokenStream {
    let timers = f.timers();
    let repeat = walk::each_active_state(f, |state| {
        let repeat = |&timer: &Timer| {
            let (slot, duration) = (number(timer.slot), hosting::next_beat(f, duration(f, timer)));
            StateCode::Calling(quote!(if slot == #slot { #timers.repeat(#slot, #duration, late); }))
        };
        f.plan
            .slots
            .of(state)
            .iter()
            .filter(|timer| f.model[timer.transition].repeats)
            .map(repeat)
            .collect()
    });
    if repeat.is_empty() {
        quote!(#timers.mark_fired(slot);)
    } else {
        quote!(if let #SOME(late) = #timers.mark_fired(slot) { #repeat })
    }
}

/// Whether `slot` is this timer's, since states that are never active together share slots.
fn is_timer(f: &Body<'_>, timer: Timer) -> TokenStream {
    let (slot, is_active) =
        (number(timer.slot), (timer.state != MACHINE).then(|| f.is_in(timer.state)).into_iter());
    quote!(slot == #slot #(&& #is_active)*)
}

/// The method that names the timers which may fire for ever, for the panic's message.
pub fn text_method(cx: &Emitter<'_>) -> TokenStream {
    let f = Body::new(cx);
    let name = |&timer: &Timer| {
        let (transition, test) = (&cx.model[timer.transition], is_timer(&f, timer));
        let text = format!(
            "`{}{}` in `{}`",
            transition.words(),
            transition.text,
            cx.model.name(timer.state)
        );
        quote!(if #test { return #text; })
    };
    let names: TokenStream =
        cx.plan.slots.timers.iter().filter(|timer| timer.may_be_instant).map(name).collect();
    when(
        !names.is_empty(),
        || quote!(fn timer_text(&self, slot: usize) -> &'static str { #names "a timer" }),
    )
}
