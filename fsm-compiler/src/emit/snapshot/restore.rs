//! Builds a machine from what the runtime has read of a snapshot.

use super::{Direction, deferred_event, drafts, history_number, machine_impl};
use crate::emit::body::{Body, Time};
use crate::emit::names::{NONE, OK, RESULT, SOME};
use crate::emit::values::{self, Member};
use crate::emit::{
    Emitter, Names, actions, deferred, generics, lifecycle, number, patterns, pauses, timers, when,
};
use crate::ids::FieldId;
use crate::plan::Part;
use crate::plan::stored::{Stored, Values};
use fsm_chart::{MACHINE, NodeId, Tree};
use proc_macro2::TokenStream;
use quote::quote;

/// Extra room for stored timers and tasks that the chart no longer has, so that an error message
/// can name them.
const SPARE_ROOM: usize = 4;

pub fn deserialize_impl(cx: &Emitter<'_>, stored: &Stored<'_>) -> TokenStream {
    let Names { rt, activities, pending_done, .. } = &cx.names;
    let f = Body::new(cx).without_self().with_time(Time::BetweenCalls);
    let rooms = [
        cx.tree.below(MACHINE).size(),
        stored.timers.len() + stored.removed.len() + SPARE_ROOM,
        stored.tasks.len() + stored.removed.len() + SPARE_ROOM,
        cx.tree.histories().size(),
        if cx.uses.defers { deferred::room(cx) } else { 0 },
    ];
    let (rooms, arguments) = (rooms.map(number), generics::all_arguments(&cx.model.generics, &[]));
    let own_fields = cx.model[MACHINE].fields.map(|id| {
        let (name, ty, value) = (
            &cx.model[id].name,
            &cx.model[id].ty,
            f.before_machine(|| field(&f, &stored.fields, id)),
        );
        quote!(let #name: #ty = #value;)
    });
    let state = f.before_machine(|| active_inner(&f, &stored.fields, MACHINE));
    let machine = lifecycle::machine_value(cx, Some(state), &[]);
    let histories = cx.uses.histories.iter().map(|&history| {
        let number = history_number(cx, history);
        actions::remember(&f, history, &quote!(saved.remembers(#number, id)))
    });
    let bookkeeping = [
        histories.collect(),
        resume_timers(&f),
        actions::recall_finished(&f),
        when(!stored.tasks.is_empty(), || quote!(saved.recall_tasks(&mut machine.#activities);)),
        when(
            cx.uses.pending_done > 0,
            || quote!(machine.#pending_done = #rt::PendingDone::of(|id| saved.is_done_pending(id));),
        ),
        when(cx.uses.defers, || deferred_events(&f, stored)),
    ];
    let header = machine_impl(cx, stored, Direction::Read, &quote!(__serde::Deserialize<'de>));
    quote! {
        #header {
            fn deserialize<__D: __serde::Deserializer<'de>>(deserializer: __D) -> #RESULT<Self, __D::Error> {
                let mut saved =
                    __snapshot::Restored::<Self, __Fields #arguments, __Payloads #arguments, #(#rooms),*>::open(deserializer)?;
                #(#own_fields)*
                let mut machine = #machine;
                __snapshot::Draft::finish::<__D::Error>(&saved.fields)?;
                #(#bookkeeping)*
                #OK(machine)
            }
        }
    }
}

/// Takes a value out of a draft, or fails.
fn required(
    cx: &Emitter<'_>,
    draft: &TokenStream,
    values: &Values<'_>,
    number: usize,
) -> TokenStream {
    let (member, key) = (drafts::member(cx, values, number), &values.kept[number].key);
    quote!(__snapshot::required::<_, __D::Error>(&mut #draft.#member, #key)?)
}

/// The value of a restored field. If the snapshot lacks the field, it gets its default, unless an
/// `initial` or a history might have given it another value.
fn field(f: &Body<'_>, fields: &Values<'_>, field: FieldId) -> TokenStream {
    let declared = &f.model[field];
    let Some(number) = fields.number(field) else {
        return declared
            .default
            .map(|default| values::default(f, field, default))
            .unwrap_or_default();
    };
    // Only an `initial` or a history around the state can name it.
    let initials = f
        .tree
        .outward(declared.state)
        .chain(f.tree.histories())
        .flat_map(|node| &f.model[node].initial);
    let is_given =
        initials.flat_map(|initial| initial.values()).any(|value| value.field == Some(field));
    // A single child that is newer than the snapshot would have had to be started.
    let is_single_child = declared.child.is_some_and(|child| f.model[child].key.is_none());
    match declared
        .default
        .filter(|&default| !is_given && !is_single_child && !f.model[default].names_context)
    {
        Some(default) => {
            let (member, default) =
                (drafts::member(f, fields, number), values::default(f, field, default));
            quote!(match saved.fields.#member.take() { #SOME(value) => value, #NONE => #default })
        }
        None => required(f, &quote!(saved.fields), fields, number),
    }
}

fn active_inner(f: &Body<'_>, fields: &Values<'_>, state: NodeId) -> TokenStream {
    let inner_states: Vec<_> = f.tree.inner_states(state).collect();
    let arms = inner_states.iter().map(|&inner| {
        let pattern =
            if inner_states.last() == Some(&inner) { quote!(_) } else { f.names.id_of(inner) };
        let value = state_value(f, fields, inner);
        quote!(#pattern => #value,)
    });
    let state = number(state.index());
    quote!(match saved.child_of(#state) { #(#arms)* })
}

fn state_value(f: &Body<'_>, fields: &Values<'_>, state: NodeId) -> TokenStream {
    let declared = f.model[state].fields;
    let lets: TokenStream =
        declared.map(|id| values::let_local(f, id, &field(f, fields, id))).collect();
    let inner = f.layout[state].inner_parts.iter().map(|&part| {
        let value = if let Part::Region(region) = part {
            state_value(f, fields, region)
        } else {
            active_inner(f, fields, state)
        };
        Member::new(f, part, value)
    });
    let value = values::composed(
        f,
        state,
        inner.chain(declared.map(|field| Member::local(f, Part::Field(field)))).collect(),
    );
    if lets.is_empty() { value } else { quote!({ #lets #value }) }
}

/// A timer that the snapshot lacks starts afresh, or with the next call if it needs the context.
fn resume_timers(f: &Body<'_>) -> TokenStream {
    let resume = f.plan.slots.timers.iter().enumerate().map(|(index, &timer)| {
        let (timers, index, slot) = (f.timers(), number(index), number(timer.slot));
        let afresh = if timers::needs_context(f, timer) {
            quote!(#timers.start_later(#slot);)
        } else {
            timers::start_unwatched(f, timer)
        };
        quote!(if saved.resume(#index, &mut #timers) { #afresh })
    });
    resume.collect()
}

/// An event that the chart no longer defers is due at once, unless it waits for a paused state.
fn deferred_events(f: &Body<'_>, stored: &Stored<'_>) -> TokenStream {
    let events = stored.deferrable.iter().enumerate().map(|(index, deferrable)| {
        let (index, (event, variables)) = (number(index), deferred_event(f, deferrable));
        let values = deferrable
            .payload
            .clone()
            .map(|number| required(f, &quote!(payload), &stored.payloads, number));
        quote!(#index => { #(let #variables = #values;)* #event })
    });
    let deferring = f.tree.states().flat_map(|state| {
        f.model[state].deferrals.iter().filter(|deferral| deferral.guard.is_none()).map(
            move |deferral| {
                let (pattern, is_active) = (
                    patterns::deferred(f, deferral),
                    (state != MACHINE).then(|| f.is_in(state)).into_iter(),
                );
                quote!(#pattern #(if #is_active)* => true,)
            },
        )
    });
    let otherwise = pauses::is_awaited(f).unwrap_or_else(|| quote!(false));
    let (deferred, room, sources) =
        (f.deferred(), number(deferred::room(f)), number(f.uses.activities));
    quote! {
        for entry in saved.deferred {
            let #SOME(waiting) = entry else { break };
            let (source, mut payload) = (waiting.source(), waiting.payload);
            let event = match waiting.event { #(#events)* _ => ::core::unreachable!() };
            __snapshot::Draft::finish::<__D::Error>(&payload)?;
            let is_still_deferred = match event { #(#deferring)* _ => #otherwise };
            __snapshot::defer::<_, __D::Error, #room, #sources>(&mut #deferred, event, waiting.is_due || !is_still_deferred, source)?;
        }
    }
}
