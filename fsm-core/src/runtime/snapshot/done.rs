//! Which `on done`s a stored machine has still to take.

use crate::runtime::chart::Data;
use fsm_chart::{Accepts, NodeId, Rules, Transition, Trigger};

type IsActive<'a> = &'a dyn Fn(NodeId) -> bool;

/// The state's `on done`s that apply to the active final states.
fn awaiting(
    chart: &'static Data,
    state: NodeId,
    is_active: IsActive<'_>,
) -> impl Iterator<Item = &'static Transition<'static>> {
    let all =
        if is_active(state) && chart.is_done(state, is_active) { chart.transitions } else { &[] };
    all.iter().filter(move |transition| {
        transition.source == state
            && transition.trigger == Trigger::Done
            && transition.finals.iter().all(|&end| is_active(end))
    })
}

pub fn is_awaited(chart: &'static Data, state: NodeId, is_active: IsActive<'_>) -> bool {
    awaiting(chart, state, is_active).next().is_some()
}

/// Whether the state would have been left if its `on done` had been taken. Version 1 doesn't record
/// which were taken, so this stands in for that.
pub fn would_have_left(chart: &'static Data, state: NodeId, is_active: IsActive<'_>) -> bool {
    let leaves = |transition: &Transition<'_>| {
        transition.branches.all().iter().all(|branch| !branch.targets.all().is_empty())
    };
    let mut certain = awaiting(chart, state, is_active).take_while(|transition| {
        leaves(transition) && !transition.guard_may_fail && !transition.choice_may_fail
    });
    certain.any(|transition| transition.guard.is_none() && transition.accepts != Accepts::Some)
}
