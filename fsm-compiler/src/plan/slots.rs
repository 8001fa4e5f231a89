//! Which slot each timer runs in.
//!
//! A slot is a place in the machine's array of timers. States that can't be active together share
//! slots. A state's own slots come before those of its inner states, so the slots are in written
//! order.
//!
//! A timer that `left!` asks about from outside its state shares its slot with no other. That way
//! the slot is off whenever the timer is.

use crate::model::{Model, Occasion};
use fsm_chart::{ChildId, MACHINE, NodeId, TransitionId, Tree};
use std::collections::BTreeSet;
use std::ops::Range;
use std::time::Duration;

/// The longest duration that fits into the runtime's `Brief` slot.
const LONGEST_BRIEF: Duration = Duration::from_secs(4);

#[derive(Default)]
pub struct Slots {
    pub count: usize,
    /// In written order.
    pub timers: Vec<Timer>,
    /// Whether the slots are the runtime's `Brief` ones.
    pub are_brief: bool,
    /// Whether a timer may be overdue when `advance` begins, or fail in it.
    pub may_be_late: bool,
    states: Vec<StateSlots>,
}

struct StateSlots {
    /// The slots of the state and of all inside it.
    slots: Range<usize>,
    /// Where the state's own timers are in `Slots::timers`.
    timers: Range<usize>,
}

#[derive(Clone, Copy)]
pub struct Timer {
    pub transition: TransitionId,
    pub state: NodeId,
    pub slot: usize,
    /// Whether the timer may fire with no time passing.
    pub may_be_instant: bool,
    /// Whether the timer is an `every` whose step may fail.
    pub keeps_beat: bool,
}

impl Slots {
    pub fn new(model: &Model) -> Self {
        let mut slots = Slots::default();
        let read = model.timers_read_from_outside().into_iter();
        let around = read.flat_map(|timer| model.tree.outward(model[timer].state).skip(1));
        slots.count = slots.assign(model, MACHINE, 0, &around.collect());
        slots.are_brief = slots.fit_brief(model);
        // A runner and a snapshot may leave timers overdue, and so may an error, a child's too.
        slots.may_be_late = model.options.serde
            || model.wants_runner()
            || model.can_fail_on(Occasion::Timer)
            || model.is_fallible() && !model.children.is_empty();
        slots
    }

    /// Gives slots from `first` on to the state and all inside it, and returns where they end. The
    /// states directly inside one that is `unshared` get slots of their own.
    fn assign(
        &mut self,
        model: &Model,
        state: NodeId,
        first: usize,
        unshared: &BTreeSet<NodeId>,
    ) -> usize {
        let first_timer = self.timers.len();
        let own_timers = model[state].transitions.filter(|&id| model[id].is_on(Occasion::Timer));
        self.timers.extend(own_timers.zip(first..).map(|(transition, slot)| Timer {
            transition,
            state,
            slot,
            may_be_instant: model[transition].literal_delay.is_none_or(|delay| delay.is_zero()),
            keeps_beat: model[transition].repeats && model.step_may_fail(&model[transition]),
        }));
        let timers = first_timer..self.timers.len();
        let first_inner = first + timers.len();
        self.states.push(StateSlots { slots: first..first_inner, timers });
        let mut end = first_inner;
        let are_apart = model.tree.is_parallel(state) || unshared.contains(&state);
        for inner in model.tree.inner_states(state) {
            let start = if are_apart { end } else { first_inner };
            end = end.max(self.assign(model, inner, start, unshared));
        }
        self.states[state.index()].slots.end = end;
        end
    }

    /// Whether every timer's time always fits in a `Brief` slot. Short literal durations are not
    /// enough for that. A snapshot may hold more time than the chart now says. An `async machine`
    /// adds the time that it has awaited. With `catch_up`, a runner or an `every` that fails, a
    /// machine may be late by years.
    fn fit_brief(&self, model: &Model) -> bool {
        let is_brief = |timer: &Timer| {
            let delay = model[timer.transition].literal_delay;
            !timer.may_be_instant
                && !timer.keeps_beat
                && delay.is_some_and(|duration| duration <= LONGEST_BRIEF)
        };
        !(model.options.serde || model.options.catch_up || model.is_async || model.wants_runner())
            && self.timers.iter().all(is_brief)
    }

    /// The state's own timers.
    pub fn of(&self, state: NodeId) -> &[Timer] {
        &self.timers[self.states[state.index()].timers.clone()]
    }

    pub fn timer(&self, transition: TransitionId) -> Timer {
        self.timers[self.timers.partition_point(|timer| timer.transition < transition)]
    }

    /// The slots of the state and of all inside it.
    pub fn span(&self, state: NodeId) -> Range<usize> {
        self.states[state.index()].slots.clone()
    }

    /// The slots of the states inside this one.
    pub fn below(&self, state: NodeId) -> Range<usize> {
        let StateSlots { slots, timers } = &self.states[state.index()];
        slots.start + timers.len()..slots.end
    }

    /// The number that stands for all of a child's timers. These follow the machine's own slots.
    pub fn of_child(&self, child: ChildId) -> usize {
        self.count + child.index()
    }
}
