//! What `#[fsm(durable)]` changes inside the machine: a timeout waits for its state's tasks to
//! start, and an `every` may skip periods. `runner/durable.rs` has the side that a host calls.

use super::body::Body;
use super::walk::{self, StateCode};
use super::{Emitter, joined, number, when};
use crate::plan::Timer;
use fsm_chart::{ActivityId, NodeId};
use proc_macro2::TokenStream;
use quote::quote;

/// The timers that wait for the state's tasks to start.
fn timeouts<'t>(cx: &'t Emitter<'_>, state: NodeId) -> impl Iterator<Item = &'t Timer> {
    let has_tasks = cx.model.options.durable && cx.model[state].activities.size() > 0;
    cx.plan
        .slots
        .of(state)
        .iter()
        .filter(move |timer| has_tasks && !cx.model[timer.transition].repeats)
}

pub fn has_timeouts(cx: &Emitter<'_>) -> bool {
    cx.model.activities.iter().any(|task| timeouts(cx, task.state).next().is_some())
}

/// Sets the flags in `paused` of the timeouts that wait.
pub fn hold_timeouts(cx: &Emitter<'_>) -> TokenStream {
    let (f, hosting, activities) = (Body::new(cx), &cx.names.hosting, &cx.names.activities);
    walk::each_active_state(&f, |state| {
        let tasks = cx.model[state].activities.map(|task| number(task.index()));
        let test = joined(
            tasks.map(|task| quote!(self.#hosting.holds_back(&self.#activities, #task))),
            &quote!(||),
        );
        let slots = timeouts(cx, state).map(|timer| number(timer.slot));
        slots.map(|slot| StateCode::Calling(quote!(paused[#slot] |= #test;))).collect()
    })
}

/// Passes the variable `command` on to the machine's `Hosting`, and to the tasks of its active
/// states.
pub fn apply(cx: &Emitter<'_>) -> TokenStream {
    when(cx.model.options.durable, || {
        let (f, hosting, activities) = (Body::new(cx), &cx.names.hosting, &cx.names.activities);
        let tasks = walk::each_active_state(&f, |state| {
            let has_timeout = timeouts(cx, state).next().is_some();
            let pass_on = |task: ActivityId| {
                let task = number(task.index());
                StateCode::Calling(
                    quote!(command.task(&mut self.#activities.0[#task], #has_timeout);),
                )
            };
            cx.model[state].activities.map(pass_on).collect()
        });
        quote!(command.hosting(&mut self.#hosting); #tasks)
    })
}

/// How long an `every` of this period waits after its step.
pub fn next_beat(f: &Body<'_>, period: TokenStream) -> TokenStream {
    if !f.model.options.durable {
        return period;
    }
    let hosting = f.field(&f.names.hosting);
    quote!(#hosting.next_beat(#period))
}
