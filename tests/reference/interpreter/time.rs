//! Timers. A machine and all its children share one line of time, on which each timer is a point.

use super::Machine;
use super::children::Address;
use super::code::Locals;
use super::limits::{MAX_STEPS, exceed_limit};
use super::runner::Beside;
use super::step::{Stimulus, Verdict};
use crate::chart::*;
use crate::shared::world;
use std::cell::{Cell, RefCell};
use std::time::Duration;

#[derive(Default)]
pub struct Timeline {
    /// All the time that the family has been given. A timer that is due before this is late.
    pub now: Cell<Duration>,
    /// When the chart's code last came back from an await. No timer starts before this.
    pub awaited: Cell<Duration>,

    /// What goes on during such an await.
    pub runner: RefCell<Option<Beside>>,
    /// When the last timer was due, and how many before it were due at that same moment, with no
    /// result in between.
    pub streak: Cell<(Duration, usize)>,
    /// Whether this call is `catch_up`.
    is_catching_up: Cell<bool>,
    /// Counts the chances that failed timers have had. Each is tried once in a round.
    pub round: Cell<u32>,
}

#[derive(Clone, Copy, Debug)]
pub struct Running {
    due: Duration,
    /// The round in which its step failed.
    failed_in: Option<u32>,
    /// Whether its step is under way.
    is_firing: bool,
    /// When its state was paused, and whether that was in the `catch_up` now under way.
    held: Option<(Duration, bool)>,
}

impl Timeline {
    /// The time that the chart's code sees.
    fn moment(&self) -> Duration {
        self.now.get().max(self.awaited.get())
    }
}

#[derive(Clone, Copy)]
pub struct Request {
    restarts: bool,
    is_from_exit: bool,
}

/// A timer of the machine, or of the child at the end of a path.
#[derive(Debug)]
pub struct Alarm {
    path: Vec<Address>,
    timer: TransitionId,
    running: Running,
}

impl Machine<'_> {
    pub(super) fn advance(&mut self, time: Duration) {
        let end = self.time.now.get() + time;
        self.open();
        self.fire_until(end);
        self.pass_time_until(end);
    }

    pub(super) fn catch_up(&mut self, time: Duration) {
        self.open();
        self.pass_time_until(self.time.now.get() + time);
        self.time.is_catching_up.set(true);
        self.fire_until(self.time.now.get());
        self.time.is_catching_up.set(false);
        self.end_catch_up();
    }

    /// A timer that came due in `catch_up`, and was paused before it fired, is simply due.
    fn end_catch_up(&mut self) {
        for timer in self.timers.values_mut() {
            if let Some((since, true)) = timer.held {
                (timer.due, timer.held) = (timer.due.max(since), Some((since, false)));
            }
        }
        self.children.values_mut().for_each(Machine::end_catch_up);
    }

    /// Has a timer stand still, or go on from where it stood.
    pub(super) fn hold_timer(&mut self, id: TransitionId, is_held: bool) {
        let (timer, moment) =
            (self.timers.get_mut(&id).expect("it is running"), self.time.moment());
        match (timer.held, is_held) {
            (None, true) => timer.held = Some((moment, self.time.is_catching_up.get())),
            (Some((since, _)), false) => {
                (timer.due, timer.held) = ((timer.due + moment).saturating_sub(since), None);
            }
            _ => {}
        }
    }

    pub(super) fn time_left(&self, name: TimerName) -> Option<Duration> {
        let timer = self.chart.timers_named(name).iter().find_map(|id| self.timers.get(id))?;
        let present = timer.held.map_or(self.time.moment(), |(since, _)| since);
        Some(timer.due.saturating_sub(present))
    }

    /// A paused child gets no call, so its failed timers get no new chance.
    fn skip_round(&mut self) {
        let round = self.time.round.get();
        for timer in self.timers.values_mut().filter(|it| it.failed_in == Some(round - 1)) {
            timer.failed_in = Some(round);
        }
        self.children.values_mut().for_each(Machine::skip_round);
    }

    /// How many of the family's running timers have failed in this round.
    pub(super) fn failed_timers(&self) -> usize {
        let round = Some(self.time.round.get());
        self.alarms().iter().filter(|alarm| alarm.running.failed_in == round).count()
    }

    /// Time stands still for a finished machine's children.
    pub(super) fn pass_time_until(&self, end: Duration) {
        if !self.is_finished() {
            self.time.now.set(end);
        }
    }

    /// Begins a call that gives time.
    pub(super) fn open(&mut self) {
        self.time.round.set(self.time.round.get() + 1);
        self.settle_family();
    }

    /// Begins a call for the whole family, and lets each member settle.
    pub(super) fn settle_family(&mut self) {
        self.begin_call();
        self.settle();
        if self.is_finished() || self.chart.children.is_empty() {
            return;
        }
        for child in Vec::from_iter(self.children.keys().copied()) {
            let is_paused = self.is_paused(self.chart.children[child.0].state);
            self.with_child(
                child,
                if is_paused { Machine::skip_round } else { Machine::settle_family },
            );
        }
        self.reconsider_guarded_deferrals();
        self.settle();
    }

    pub(super) fn fire_until(&mut self, end: Duration) {
        self.time.streak.take();
        while let Some(alarm) = self.next_alarm(end) {
            self.ring(alarm);
        }
    }

    /// The timer that fires next, if one is due by `end`. The first of equals is the first written.
    pub(super) fn next_alarm(&self, end: Duration) -> Option<Alarm> {
        let round = Some(self.time.round.get());
        let is_ready = |alarm: &Alarm| alarm.running.due <= end && alarm.running.failed_in != round;
        let turn = |alarm: &Alarm| alarm.running.failed_in.is_none().then_some(alarm.running.due);
        self.alarms().into_iter().filter(is_ready).min_by_key(turn)
    }

    /// Fires the timer. For its step, the time is put back to when it was due.
    pub(super) fn ring(&mut self, alarm: Alarm) {
        let Running { due, failed_in, .. } = alarm.running;
        let (last, streak) = self.time.streak.get();
        self.time.streak.set((due, if due == last { streak + 1 } else { 0 }));
        if streak > MAX_STEPS {
            exceed_limit();
        }
        let present = self.time.now.get().max(due);
        let counts_from_now = failed_in.is_some() || self.time.is_catching_up.get();
        self.time.now.set(if counts_from_now { present } else { due.max(self.time.awaited.get()) });
        self.fire(&alarm.path, alarm.timer);
        self.pass_time_until(present);
    }

    fn fire(&mut self, path: &[Address], timer: TransitionId) {
        if let [child, rest @ ..] = path {
            self.with_child(*child, |child| child.fire(rest, timer));
            self.reconsider_guarded_deferrals();
        } else {
            self.timers.get_mut(&timer).expect("it is due").is_firing = true;
            self.step(Stimulus::Timer(timer));
        }
        self.settle();
    }

    /// The timer is spent, or starts its next period, unless its step has left its state.
    pub(super) fn end_timer_step(&mut self, id: TransitionId, verdict: Verdict) {
        let Some(fired) = self.timers.get(&id).copied().filter(|it| it.is_firing) else { return };
        if let Verdict::Failed(None) = verdict {
            let failed_in = Some(self.time.round.get());
            // The periods that `catch_up` has skipped stay skipped.
            let due = if self.time.is_catching_up.get() { self.time.now.get() } else { fired.due };
            self.timers.insert(id, Running { due, failed_in, is_firing: false, ..fired });
        } else if !self.chart.transitions[id].timer().is_some_and(|timer| timer.repeats) {
            self.timers.remove(&id);
        } else if self.time.is_catching_up.get() {
            self.start_timer(id);
        } else {
            self.start_timer_from(id, fired.due);
        }
    }

    /// All running timers of the family, in written order.
    fn alarms(&self) -> Vec<Alarm> {
        let mut alarms = Vec::new();
        for &state in self.active.iter().filter(|_| !self.is_finished()) {
            for timer in self.chart.timers_of(state) {
                let running = self.timers.get(&timer).filter(|it| it.held.is_none());
                alarms.extend(running.map(|&running| Alarm { path: Vec::new(), timer, running }));
            }
            for child in self.children_in(state) {
                for mut alarm in self.children[&child].alarms() {
                    alarm.path.insert(0, child);
                    alarms.push(alarm);
                }
            }
        }
        alarms
    }

    /// A child doesn't know of a pause in the machines above it.
    pub(super) fn next_timeout(&self) -> Option<Duration> {
        let of_state = |state: StateId| {
            let timers =
                self.chart.timers_of(state).into_iter().filter_map(|id| self.timers.get(&id));
            let left = timers.map(|it| {
                it.due.saturating_sub(it.held.map_or(self.time.now.get(), |held| held.0))
            });
            left.chain(
                self.children_in(state)
                    .into_iter()
                    .filter_map(|it| self.children[&it].next_timeout()),
            )
        };
        self.running_states().into_iter().filter(|_| !self.is_finished()).flat_map(of_state).min()
    }

    pub(super) fn start_timers(&mut self, state: StateId) {
        self.chart.timers_of(state).into_iter().for_each(|timer| self.start_timer(timer));
    }

    fn start_timer(&mut self, id: TransitionId) {
        self.start_timer_from(id, self.time.moment());
    }

    fn start_timer_from(&mut self, id: TransitionId, origin: Duration) {
        let span = match self.chart.transitions[id].timer().expect("it is a timer").span {
            Span::Literal(span) => Some(span),
            Span::Computed(value) => Some(world::span(self.value(value, &Locals::new()))),
            Span::Optional(value) => world::optional_span(self.value(value, &Locals::new())),
        };
        let Some(span) = span else {
            self.timers.remove(&id);
            return;
        };
        self.timers.insert(
            id,
            Running { due: origin + span, failed_in: None, is_firing: false, held: None },
        );
        self.hold_timer(id, self.stands_still(self.chart.transitions[id].source));
    }

    /// Notes a `restart!` or a `cancel!`. The last one in a step wins.
    pub(super) fn request(&mut self, name: TimerName, restarts: bool) {
        for timer in self.chart.timers_named(name) {
            self.requests.insert(timer, Request { restarts, is_from_exit: self.is_exiting });
        }
    }

    /// What an `exit` has asked for doesn't reach a visit that begins later in the step.
    pub(super) fn void_requests_of_exits(&mut self, state: StateId) {
        let timers = self.chart.timers_of(state);
        self.requests.retain(|timer, request| !(request.is_from_exit && timers.contains(timer)));
    }

    pub(super) fn grant_requests(&mut self) {
        for (timer, request) in std::mem::take(&mut self.requests) {
            if self.is_finished() || !self.active.contains(&self.chart.transitions[timer].source) {
                continue;
            }
            let name =
                self.chart.transitions[timer].timer().and_then(|it| it.name).expect("it was named");
            if request.restarts {
                self.trace(format!("restart t{name}"));
                self.start_timer(timer);
            } else {
                self.trace(format!("cancel t{name}"));
                self.timers.remove(&timer);
            }
        }
    }
}
