//! A slow, plain interpreter of the manual. It uses nothing of `fsm-core`.
//!
//! This file has the machine and its calls. Then read `step`, `settle`, `time`, `children`,
//! `errors`, `pauses` and `code`. The runner is in `sources`, `runner` and `turns`.

mod children;
mod code;
mod drive;
mod errors;
mod limits;
mod pauses;
mod runner;
mod settle;
mod sources;
mod step;
mod time;
mod turns;

pub use drive::drive;
pub use step::scope;

use crate::chart::*;
use crate::shared::script::View;
use crate::shared::world::{self, Event, Fault};
use children::Link;
use errors::Errors;
use settle::Waiting;
use sources::Source;
use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::time::Duration;
use step::Stimulus;
use time::{Request, Running, Timeline};

/// A field or a context. A child shares it with its parent if it is lent.
type Variable = Rc<Cell<u8>>;

#[derive(Clone, Copy, Debug)]
#[allow(dead_code, reason = "the events are there to be logged")]
enum Outcome {
    Transitioned,
    Stayed,
    Deferred,
    Rejected(Event),
    Unhandled(Event),
    Full(Event),
}

struct Machine<'c> {
    chart: &'c Chart,
    /// A state is active from when a step puts it in place, which is before it is entered.
    active: BTreeSet<StateId>,
    unentered: BTreeSet<StateId>,
    /// How often each state has been put in place or taken away.
    changes: Vec<u32>,
    /// Those of all states. A field of a state that isn't active holds nothing of meaning.
    fields: Vec<Variable>,
    context: Variable,
    /// For each state that has been left, all that was active inside it then.
    last_active: BTreeMap<StateId, Vec<StateId>>,
    timers: BTreeMap<TransitionId, Running>,
    requests: BTreeMap<TransitionId, Request>,
    deferred: Vec<Waiting>,
    /// A single child has the key 0.
    children: BTreeMap<(ChildId, u8), Machine<'c>>,
    /// The tasks and listeners of the active states.
    sources: BTreeMap<ActivityId, Source>,
    link: Rc<Link<'c>>,
    time: Rc<Timeline>,
    errors: Errors,
    /// Whether it lies in a paused state of a machine above.
    is_held: bool,
    has_always_failed: bool,
    is_exiting: bool,
    /// Whether the events that the oldest raised one must not overtake have been made due.
    has_asked_rivals: bool,
}

impl<'c> Machine<'c> {
    fn new(
        chart: &'c Chart,
        argument: Option<u8>,
        context: Variable,
        link: Link<'c>,
        time: Rc<Timeline>,
        is_held: bool,
    ) -> Result<Self, Fault> {
        let mut machine = Machine {
            chart,
            active: BTreeSet::new(),
            unentered: BTreeSet::new(),
            changes: vec![0; chart.states.len()],
            fields: chart.fields.iter().map(|_| Variable::default()).collect(),
            context,
            last_active: BTreeMap::new(),
            timers: BTreeMap::new(),
            requests: BTreeMap::new(),
            deferred: Vec::new(),
            children: BTreeMap::new(),
            sources: BTreeMap::new(),
            link: Rc::new(link),
            time,
            errors: Errors::default(),
            is_held,
            has_always_failed: false,
            is_exiting: false,
            has_asked_rivals: false,
        };
        machine.start(chart.parameter().zip(argument));
        machine.settle();
        let Some(error) = machine.errors.take() else { return Ok(machine) };
        machine.stop();
        Err(error)
    }

    /// Every call begins so, whether it comes from the user or from a parent.
    fn begin_call(&mut self) {
        self.has_always_failed = false;
        self.reconsider_guarded_deferrals();
    }

    fn handle(&mut self, event: Event) -> Outcome {
        self.begin_call();
        self.settle();
        let outcome = self.offer(event);
        match outcome {
            Outcome::Unhandled(_) => self.trace_event("unhandled", event),
            Outcome::Rejected(_) => self.trace_event("rejected", event),
            Outcome::Full(_) => self.trace_event("no room for", event),
            Outcome::Transitioned | Outcome::Stayed | Outcome::Deferred => {}
        }
        // A child that gave a forwarded event back may have moved all the same.
        if self.chart.transitions.iter().any(|it| matches!(it.trigger, Trigger::Forward(..))) {
            self.reconsider_guarded_deferrals();
        }
        self.settle();
        outcome
    }

    fn can(&mut self, event: Event) -> bool {
        let selection = self.select(Stimulus::Event(event)).expect("no guard of this chart fails");
        let takes_it = !selection.transitions.is_empty();
        !self.is_finished()
            && (takes_it || selection.deferral.is_some() && self.has_room_to_defer())
    }

    fn update(&mut self, time: Duration) {
        self.advance(time);
        self.run_frame();
    }

    /// The part of `update` that follows the timers.
    fn run_frame(&mut self) {
        let chart = self.chart;
        if chart.transitions.iter().any(|it| matches!(it.trigger, Trigger::Update)) {
            self.step(Stimulus::Update);
            self.settle();
        }
        let has_blocks = chart.states.iter().any(|state| !state.update.is_empty());
        if self.is_finished() || !has_blocks && chart.children.is_empty() {
            return;
        }
        for state in self.running_states() {
            if !chart.states[state].update.is_empty() {
                self.trace(format!("update {}", chart.state_name(state)));
                self.run_state_block(state, "update", &chart.states[state].update);
            }
            for child in self.children_in(state) {
                self.with_child(child, Machine::run_frame);
            }
        }
        self.reconsider_guarded_deferrals();
        self.settle();
    }

    fn reset(&mut self) {
        let had_finished = self.is_finished();
        self.begin_call();
        self.exit_all(&self.active_inside(MACHINE));
        self.last_active.clear();
        self.drop_deferred();
        let states = self.build_initial();
        self.restart_with(states, had_finished);
        self.settle();
    }

    /// Takes the states and their fields from a machine with no child.
    fn change_state(&mut self, mut donor: Self) {
        let had_finished = self.is_finished();
        self.begin_call();
        self.exit_all(&self.active_inside(MACHINE));
        donor.forget_tasks();
        let states = donor.active_inside(MACHINE);
        for &state in &states {
            for field in self.chart.fields_of(state) {
                self.fields[field].set(donor.fields[field].get());
            }
            for id in self.chart.activities_of(state) {
                self.sources.extend(donor.sources.remove_entry(&id));
            }
        }
        self.restart_with(states, had_finished);
        self.settle();
    }

    /// Enters these states in the place of all that were active.
    fn restart_with(&mut self, states: BTreeSet<StateId>, had_finished: bool) {
        if had_finished {
            self.void_requests_of_exits(MACHINE);
            self.start_timers(MACHINE);
        }
        self.replace(MACHINE, &self.active_inside(MACHINE), &states);
        self.enter_all(states);
    }

    /// `into_parts` and then `from_parts` keep only the states and the fields.
    fn resume_from_parts(&mut self) {
        self.last_active.clear();
        self.deferred.clear();
        self.timers.clear();
        self.forget_tasks();
        if !self.is_finished() {
            self.active.clone().into_iter().for_each(|state| self.start_timers(state));
        }
    }

    fn stop(&mut self) {
        self.errors.are_final = true;
        self.exit_all(&self.active.clone());
        self.trace_outputs();
        self.drop_queued();
    }

    fn is_finished(&self) -> bool {
        self.final_state().is_some()
    }

    fn final_state(&self) -> Option<StateId> {
        let is_end = |state: &StateId| self.chart.is_final(*state) && self.active.contains(state);
        self.chart.directly_in(MACHINE).into_iter().find(is_end)
    }

    fn active_inside(&self, outer: StateId) -> BTreeSet<StateId> {
        self.active.iter().copied().filter(|&state| self.chart.holds(outer, state)).collect()
    }

    /// The active states that aren't paused.
    fn running_states(&self) -> Vec<StateId> {
        self.active.iter().copied().filter(|&state| !self.is_paused(state)).collect()
    }

    fn view(&self) -> View {
        let names =
            self.active_inside(MACHINE).into_iter().map(|state| self.chart.state_name(state));
        View {
            active: names.collect(),
            next_timeout: self.next_timeout(),
            is_finished: self.is_finished(),
        }
    }

    fn trace(&self, line: String) {
        self.trace_outputs();
        self.trace_in_call(line);
    }

    /// Outputs are traced when the code that gave them has ended.
    fn trace_outputs(&self) {
        let is_declared = matches!(self.chart.headers.outputs, Some(Outputs::Declared));
        for _ in 0..self.link.untraced_outputs.take() {
            self.trace_in_call(format!("emit {}", if is_declared { "Out" } else { "u8" }));
        }
    }

    /// For a call of a child, which may stand in the middle of a block.
    fn trace_in_call(&self, line: String) {
        if self.chart.headers.has_trace {
            let fields =
                self.chart.fields_of(MACHINE).into_iter().map(|field| self.fields[field].get());
            world::log(format!("{} {:?}: {line}", self.chart.name, Vec::from_iter(fields)));
        }
    }
}
