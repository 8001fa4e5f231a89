//! `CHART`: the machine as static data, through `fsm-chart`'s constructors. Parts that the chart
//! doesn't have are left out, which saves compile time.

use super::names::{NONE, Placed, SOME, ident};
use super::{Emitter, Names, number, when};
use fsm_chart::{Accepts, Activity, Branch, Chart, Child, EventId, GuardedDefer, Invariant, Kind};
use fsm_chart::{
    Lending, Logic, MACHINE, NamedTimer, NodeId, Pause, Raise, Raised, Related, State,
};
use fsm_chart::{Times, Transition, Trigger};
use heck::ToUpperCamelCase;
use proc_macro2::{Literal, TokenStream};
use quote::{ToTokens, quote, quote_spanned};

/// The most related pairs of patterns that `CHART` holds. Without the others, a test path only
/// lists more assumptions.
const MOST_RELATED: usize = 256;

pub fn constant(cx: &Emitter<'_>) -> TokenStream {
    let (Names { core, rt, .. }, chart) = (&cx.names, cx.chart);
    let transitions = if cx.plan.is_whole() { chart.transitions } else { &[] };
    let (states, events) = (slice(chart.states, state), chart.events);
    let state_count = number(chart.states.len() - 1);
    let branch_count =
        number(transitions.iter().map(|transition| transition.branches.all().len()).sum());
    let transitions = slice(transitions, |item| transition(chart, item));
    let (queue, deferred) = (number(chart.queue), number(chart.deferred));
    let options = [
        when(chart.events_overlap, || quote!(.of_patterns())),
        when(
            cx.uses.defers || cx.uses.raises || cx.uses.done || cx.uses.catches,
            || quote!(.with_room(#queue, #deferred)),
        ),
        when(cx.plan.is_whole(), || rare_parts(chart)),
    ];
    let mut value = quote!({
        use #rt::chart::*;
        const DATA: Data = Data::new(#states, &[#(#events),*], #transitions) #(#options)*;
        &chart(&DATA, &states::<#state_count>(&DATA), &transitions::<#branch_count>(&DATA))
    });
    if cx.uses.children {
        // Users' types stay outside the block that imports the constructors.
        let children = cx.model.children.iter().map(|child| {
            let (Placed { span, rt, .. }, ty) = (cx.names.placed(child.ty.site().start), &child.ty);
            quote_spanned!(span=> <#ty as #rt::FamilyMember>::OWN_CHART)
        });
        value = quote!(&#rt::chart::parent(#value, &[#(#children),*]));
    }
    quote! {
        #[doc = " The states and transitions as data, for diagrams and tests."]
        pub const CHART: &'static #core::Chart = #value;
    }
}

fn slice<T>(items: &[T], item: impl Fn(&T) -> TokenStream) -> TokenStream {
    let items = items.iter().map(item);
    quote!(&[#(#items),*])
}

/// A call of a setter with the list, unless that is empty.
fn setter<T>(name: TokenStream, items: &[T], item: impl Fn(&T) -> TokenStream) -> TokenStream {
    when(!items.is_empty(), || {
        let items = slice(items, item);
        quote!(.#name(#items))
    })
}

fn index(value: impl Into<u32>) -> Literal {
    Literal::u32_unsuffixed(value.into())
}

fn node(state: &NodeId) -> TokenStream {
    let state = index(state.0);
    quote!(NodeId(#state))
}

pub fn nodes(states: &[NodeId]) -> TokenStream {
    slice(states, node)
}

fn event(event: &EventId) -> TokenStream {
    let event = index(event.0);
    quote!(EventId(#event))
}

fn optional(text: Option<&str>) -> TokenStream {
    text.map_or_else(|| quote!(#NONE), |text| quote!(#SOME(#text)))
}

/// The setters for the parts that most charts don't have.
fn rare_parts(chart: &Chart<'_>) -> TokenStream {
    TokenStream::from_iter([
        when(chart.has_coverage, || quote!(.with_coverage())),
        when(chart.has_recorder, || quote!(.with_recorder())),
        when(chart.has_updates, || quote!(.with_updates())),
        setter(quote!(with_invariants), chart.invariants, invariant),
        setter(quote!(pausing), chart.pauses, pause),
        setter(quote!(relating), &chart.related[..chart.related.len().min(MOST_RELATED)], related),
        setter(quote!(emitting), chart.outputs, |output| quote!(#output)),
        setter(quote!(deferring), chart.guarded_defers, guarded_defer),
        setter(quote!(with_children), chart.children, child),
        setter(quote!(with_named_timers), chart.named_timers, named_timer),
        setter(quote!(with_activities), chart.activities, activity),
    ])
}

fn invariant(Invariant { state, text }: &Invariant<'_>) -> TokenStream {
    let state = node(state);
    quote!(Invariant { state: #state, text: #text })
}

fn pause(data: &Pause<'_>) -> TokenStream {
    let (state, text, logic) = (node(&data.state), data.text, slice(data.logic, logic));
    quote!(Pause { state: #state, text: #text, logic: #logic })
}

fn related(related: &Related) -> TokenStream {
    let (variant, one, other) = match *related {
        Related::Equal(one, other) => (quote!(Equal), index(one), index(other)),
        Related::Disjoint(one, other) => (quote!(Disjoint), index(one), index(other)),
    };
    quote!(Related::#variant(#one, #other))
}

fn guarded_defer(data: &GuardedDefer<'_>) -> TokenStream {
    let GuardedDefer { guard, may_fail, .. } = data;
    let (state, events, logic) =
        (node(&data.state), slice(data.events, event), slice(data.logic, logic));
    quote!(GuardedDefer { state: #state, events: #events, guard: #guard, logic: #logic, may_fail: #may_fail })
}

fn child(data: &Child<'_>) -> TokenStream {
    let Child { name, is_unlimited, .. } = data;
    let (state, raises, key, lending) =
        (node(&data.state), slice(data.raises, raise), optional(data.key), lending(data.lending));
    quote! {
        Child { state: #state, name: #name, raises: #raises, key: #key, is_unlimited: #is_unlimited, lending: #lending }
    }
}

pub fn lending(lending: Lending) -> TokenStream {
    match lending {
        Lending::SharedContext => quote!(Lending::SharedContext),
        Lending::MutableContext => quote!(Lending::MutableContext),
        Lending::Field => quote!(Lending::Field),
        Lending::ListenedField => quote!(Lending::ListenedField),
    }
}

fn named_timer(NamedTimer { name, transition, is_optional }: &NamedTimer<'_>) -> TokenStream {
    let transition = index(transition.0);
    quote!(NamedTimer { name: #name, transition: TransitionId(#transition), is_optional: #is_optional })
}

fn activity(data: &Activity<'_>) -> TokenStream {
    let Activity { listens, future, borrows_context, .. } = data;
    let (state, event, guard) = (node(&data.state), optional(data.event), optional(data.guard));
    quote! {
        Activity {
            state: #state, listens: #listens, event: #event, future: #future, guard: #guard,
            borrows_context: #borrows_context
        }
    }
}

fn state(state: &State<'_>) -> TokenStream {
    let (name, parent, holds) = (state.name, index(state.node.parent.0), index(state.node.holds));
    let kind = match state.node.kind {
        Kind::Plain => TokenStream::new(),
        Kind::Parallel => quote!(.of_kind(Kind::Parallel)),
        Kind::Final => quote!(.of_kind(Kind::Final)),
        Kind::History => quote!(.of_kind(Kind::History)),
        Kind::DeepHistory => quote!(.of_kind(Kind::DeepHistory)),
    };
    let initial = match state.initial.all() {
        [only] => {
            let only = index(only.0);
            quote!(.starting_in(#only))
        }
        all => setter(quote!(starting_in_all), all, node),
    };
    let blocks = [state.enter, state.exit, state.update];
    let raises = blocks.iter().map(|raises| slice(raises, raise));
    TokenStream::from_iter([
        quote!(State::new(#name) #kind),
        when(state.node.parent != MACHINE, || quote!(.inside(#parent))),
        when(state.node.holds > 0, || quote!(.holding(#holds))),
        initial,
        setter(quote!(deferring), state.defers, event),
        when(blocks.iter().any(|raises| !raises.is_empty()), || quote!(.raising(#(#raises),*))),
    ])
}

fn transition(chart: &Chart<'_>, data: &Transition<'_>) -> TokenStream {
    let Transition { text, guard_may_fail, choice_may_fail, .. } = data;
    let plain = if let [only @ Branch { arm: None, .. }] = data.branches.all() {
        plain_target(only)
    } else {
        None
    };
    let (source, target) = (index(data.source.0), index(plain.unwrap_or(MACHINE).0));
    let new = |trigger| quote!(Transition::new(#source, Trigger::#trigger, #target));
    let (start, needs_text) = match data.trigger {
        Trigger::Event => {
            let (events, naming) = (data.events.all(), naming(data));
            let first = index(events.first().map_or(0, |named| named.event.0));
            let is_only_a_name =
                matches!(events, [only] if chart.events[only.event.index()] == *text);
            (quote!(Transition::on(#source, #first, #target) #naming), !is_only_a_name)
        }
        Trigger::After => (quote!(Transition::after(#source, #text, #target)), false),
        Trigger::Always => (new(quote!(Always)), false),
        Trigger::Update => (new(quote!(Update)), false),
        Trigger::Done => (new(quote!(Done)), !data.finals.is_empty()),
        Trigger::ChildDone => (new(quote!(ChildDone)), true),
        Trigger::Error => (new(quote!(Error)), !text.is_empty()),
    };
    let (child, guard) = (data.child.iter().map(|child| index(child.0)), data.guard.iter());
    let attempt = data.attempt.iter().map(|raises| slice(raises, raise));
    TokenStream::from_iter([
        start,
        when(needs_text, || quote!(.written(#text))),
        when(data.repeats, || quote!(.repeating())),
        quote!(#(.with_child(#child))*),
        setter(quote!(ending_in), data.finals, node),
        when(data.accepts == Accepts::Some, || quote!(.accepting_some())),
        quote!(#(.guarded(#guard))*),
        setter(quote!(decided_by), data.logic, logic),
        quote!(#(.trying(#attempt))*),
        when(
            *guard_may_fail || *choice_may_fail,
            || quote!(.failing(#guard_may_fail, #choice_may_fail)),
        ),
        when(plain.is_none(), || setter(quote!(branching), data.branches.all(), branch)),
    ])
}

/// The setter for the events that a transition names, unless the constructor says it all. A word
/// that looks like a binding is written out as one.
fn naming(transition: &Transition<'_>) -> TokenStream {
    let events = transition.events.all();
    when(!matches!(events, [only] if only.accepts != Accepts::Some), || {
        let events = slice(events, |named| {
            let (event, accepts) = (
                event(&named.event),
                if named.accepts == Accepts::Some { quote!(Some) } else { quote!(All) },
            );
            quote!(Named { event: #event, accepts: Accepts::#accepts })
        });
        quote!(.naming(#events))
    })
}

/// The branch's only target, if the branch has at most one and raises nothing. `MACHINE` stands for
/// `stay`.
fn plain_target(branch: &Branch<'_>) -> Option<NodeId> {
    match (branch.targets.all(), branch.raises) {
        ([], []) => Some(MACHINE),
        ([only], []) => Some(*only),
        _ => None,
    }
}

fn branch(branch: &Branch<'_>) -> TokenStream {
    if let (Some(arm), Some(target)) = (branch.arm, plain_target(branch)) {
        let target = index(target.0);
        return quote!(Branch::arm(#arm, #target));
    }
    let (arm, targets, raises) =
        (optional(branch.arm), nodes(branch.targets.all()), slice(branch.raises, raise));
    quote!(Branch::new(#arm, #targets, #raises))
}

fn logic(term: &Logic) -> TokenStream {
    let (variant, operand) = match term {
        Logic::Unknown => return quote!(Logic::Unknown),
        Logic::Not => return quote!(Logic::Not),
        Logic::In(state) => (quote!(In), node(state)),
        Logic::All(count) => (quote!(All), index(*count).into_token_stream()),
        Logic::Any(count) => (quote!(Any), index(*count).into_token_stream()),
    };
    quote!(Logic::#variant(#operand))
}

fn raise(raise: &Raise) -> TokenStream {
    let of = |variant: TokenStream, id: TokenStream, value: u32| {
        let value = index(value);
        quote!(#variant(#id(#value)))
    };
    let what = match raise.what {
        Raised::AnyEvent => quote!(AnyEvent),
        Raised::Error(state, block) => {
            let (state, block) = (node(&state), ident(&block.word().to_upper_camel_case()));
            quote!(Error(#state, Block::#block))
        }
        Raised::Event(event) => of(quote!(Event), quote!(EventId), event.0),
        Raised::Restart(timer) => of(quote!(Restart), quote!(NamedTimerId), timer.0),
        Raised::Cancel(timer) => of(quote!(Cancel), quote!(NamedTimerId), timer.0),
        Raised::ByChild(child) => of(quote!(ByChild), quote!(ChildId), child.0),
    };
    let times = match raise.times {
        Times::Once => quote!(Once),
        Times::AtMostOnce => quote!(AtMostOnce),
        Times::Any => quote!(Any),
    };
    quote!(Raise { what: Raised::#what, times: Times::#times })
}
