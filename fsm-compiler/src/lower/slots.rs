//! Which slot each timer runs in.

use crate::ids::{SlotId, SlotIds};
use crate::model::Model;
use crate::program::TimerLayout;
use fsm_chart::{MACHINE, NodeId, TransitionId, Tree, Trigger};
use std::time::Duration;

const LONGEST_BRIEF: Duration = Duration::from_secs(4);

/// States that can't be active together share slots. A state's own come before those inside it, so
/// the order of the slots is the written order.
#[derive(Default)]
pub struct Slots {
    states: Vec<StateSlots>,
    /// In written order.
    pub timers: Vec<Timer>,
}

struct StateSlots {
    /// Those of the state and all inside it.
    all: SlotIds,
    first_timer: usize,
    own: usize,
}

#[derive(Clone, Copy)]
pub struct Timer {
    pub transition: TransitionId,
    pub slot: SlotId,
}

impl Slots {
    pub fn new(model: &Model) -> Self {
        let mut slots = Slots::default();
        slots.assign(model, MACHINE, 0);
        slots
    }

    fn assign(&mut self, model: &Model, state: NodeId, first: usize) -> usize {
        let (first_timer, mut own) = (self.timers.len(), 0);
        for transition in model[state].transitions {
            if model[transition].trigger == Trigger::After {
                self.timers.push(Timer { transition, slot: SlotId::at(first + own) });
                own += 1;
            }
        }
        let mut end = first + own;
        self.states.push(StateSlots { all: SlotIds::new(first, end), first_timer, own });
        for child in model.tree.children(state) {
            let start = if model.tree.is_parallel(state) { end } else { first + own };
            end = end.max(self.assign(model, child, start));
        }
        self.states[state.index()].all.end = end;
        end
    }

    /// A snapshot may hold more time than the chart now says. An `async machine` adds what it has
    /// awaited, and with the other options, or an `every` that fails, a machine may be late by years.
    pub fn are_brief(&self, model: &Model) -> bool {
        let options = &model.options;
        let mut are_brief =
            !(options.serde || options.catch_up || model.is_async || model.wants_runner());
        for timer in &self.timers {
            are_brief &= matches!(model[timer.transition].literal_delay, Some(own) if !own.is_zero() && own <= LONGEST_BRIEF);
        }
        are_brief && !self.layouts(model).iter().any(|timer| timer.keeps_beat)
    }

    pub fn layouts(&self, model: &Model) -> Vec<TimerLayout> {
        let layout = |&Timer { transition, slot }: &Timer| {
            let own = &model[transition];
            let may_stall = own.literal_delay.is_none_or(|delay| delay.is_zero());
            TimerLayout {
                transition,
                slot,
                may_stall,
                keeps_beat: own.repeats && model.step_may_fail(own),
            }
        };
        self.timers.iter().map(layout).collect()
    }

    /// A runner and a snapshot may leave timers overdue, and so may an error, a child's too.
    pub fn may_be_late(&self, model: &Model) -> bool {
        let may_fail =
            self.timers.iter().any(|timer| model.step_may_fail(&model[timer.transition]));
        let is_fallible_parent = model.is_fallible() && !model.children.is_empty();
        model.options.serde || model.wants_runner() || may_fail || is_fallible_parent
    }

    pub fn count(&self) -> usize {
        self.span(MACHINE).end
    }

    pub fn of(&self, state: NodeId) -> &[Timer] {
        let StateSlots { first_timer, own, .. } = self.states[state.index()];
        self.timers.split_at(first_timer).1.split_at(own).0
    }

    pub fn timer(&self, transition: TransitionId) -> Timer {
        for &timer in &self.timers {
            if timer.transition == transition {
                return timer;
            }
        }
        panic!("each timer has a slot")
    }

    pub fn span(&self, state: NodeId) -> SlotIds {
        self.states[state.index()].all
    }

    pub fn below(&self, state: NodeId) -> SlotIds {
        let StateSlots { all, own, .. } = self.states[state.index()];
        SlotIds::new(all.start + own, all.end)
    }
}
