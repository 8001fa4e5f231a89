//! One step: from a stored record, an input and the time, to a new record and its effects.

use crate::error::without_panic;
use crate::record::{Record, TaskReport};
use crate::time::{self, Nanos};
use crate::{Durable, Error, TaskId, Time, limits};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use std::time::SystemTime;

/// More timers than this at one instant can only be starting one another.
const MOST_TIMERS_AT_ONCE: usize = 100_000;

/// How much of an outage one step makes up for.
#[derive(Clone, Copy)]
struct Budget {
    timers: usize,
    outputs: usize,
}

impl Budget {
    /// The next step goes on where this one stops, and other machines have their turns in between.
    const SMALL: Self = Self { timers: 1_000, outputs: 64 };
    /// An event can't be stored for later, since its caller waits for the outcome.
    const FOR_EVENT: Self = Self { timers: 100_000, outputs: usize::MAX };
}

/// What a step is for. `A` and `E` are the machine's arguments and its events.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Input<A, E> {
    /// Makes the machine. It is the only input for which there is no record.
    Start(A),
    /// Gives it an event.
    Event(E),
    /// Only fires the timers that are due. It does no harm to come early, or twice.
    Wake,
    /// The task is under way, so the timeouts beside it begin. [`run_task`](crate::run_task) says when.
    TaskStarted(TaskId),
    /// What `run_task` has given. It is dropped if the task is no longer outstanding.
    TaskFinished(TaskId, String),
}

/// What has become of an event. The variants are those of [`fsm_core::Outcome`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Outcome {
    /// A transition has changed the state.
    Transitioned,
    /// A transition has taken it, and stayed.
    Stayed,
    /// It is stored in the machine, for later.
    Deferred,
    /// There are transitions for it, but all their guards have said no.
    Rejected,
    /// No active state has a transition for it.
    Unhandled,
}

impl Outcome {
    /// Whether the machine has taken the event, or has kept it for later.
    pub fn is_handled(self) -> bool {
        !matches!(self, Outcome::Rejected | Outcome::Unhandled)
    }
}

/// One of a machine's outputs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Output<O> {
    /// An id that no other output has. It is the same each time that this output is delivered.
    pub id: String,
    /// The key of the machine that gave it.
    pub key: String,
    /// What was given to `emit!`.
    pub value: O,
}

/// What a step has come to. Store the record, the outputs and the time to wake in one transaction,
/// and only then answer the caller and start the tasks.
#[non_exhaustive]
pub struct Step<M: Durable> {
    /// The machine's new record, to store in place of the old one.
    pub record: String,
    /// What has become of the event, if the input was one.
    pub outcome: Option<Outcome>,
    /// What the machine has emitted, in the order in which it is to be delivered.
    pub outputs: Vec<Output<M::Output>>,
    /// All the tasks that should be running now. Start those that aren't, and drop any other.
    pub tasks: Vec<TaskId>,
    /// When the next [`Input::Wake`] is due.
    pub wake_at: Option<SystemTime>,
    /// The active states, in written order.
    pub active: Vec<M::StateId>,
    /// When the machine finished, if it has.
    pub finished_at: Option<SystemTime>,
}

/// Takes one step of the machine under `key`. It reads no clock and stores nothing.
///
/// The timers that were due when the input came fire first, each at its own time. So the result is
/// the same however often the machine was stepped in between. If very many are due, the step fires only
/// the first of them, and its `wake_at` is in the past. A task's input then waits in the record, and an
/// event is refused with [`Error::Behind`].
///
/// # Errors
///
/// After an error, keep the old record. After [`Error::SetAside`], also stop its tasks and don't wake
/// it until the program has changed. A panic in the chart's code comes back as that error.
pub fn step<M: Durable>(
    key: &str,
    record: Option<&str>,
    input: Input<M::Arguments, M::Event>,
    time: Time,
    ctx: &M::Context,
) -> Result<Step<M>, Error> {
    limits::check_key("the key", key, limits::KEY)?;
    match (record, input) {
        (None, Input::Start(arguments)) => without_panic(|| start::<M>(key, arguments, time, ctx))
            .map_err(|error| match error {
                // There is no record yet that could be set aside.
                Error::SetAside(why) => Error::Failed(why),
                other => other,
            }),
        (None, _) => Err(Error::NotFound),
        (Some(_), Input::Start(_)) => Err(Error::Exists),
        (Some(record), input) => without_panic(|| {
            let (record, machine) = Record::read::<M>(record)?;
            if record.key != key {
                return Err(Error::SetAside(format!(
                    "its record is that of the key `{}`",
                    record.key
                )));
            }
            Stepper { record, machine, ctx, out: Vec::new(), fired: 0 }.take(input, time)
        }),
    }
}

fn start<M: Durable>(
    key: &str,
    arguments: M::Arguments,
    time: Time,
    ctx: &M::Context,
) -> Result<Step<M>, Error> {
    let mut out = Vec::new();
    let machine = M::start(arguments, ctx, &mut out).map_err(Error::failed)?;
    let record = Record::new::<M>(key, time::nanos(time.input));
    Stepper { record, machine, ctx, out, fired: 0 }.end(None)
}

struct Stepper<'s, M: Durable> {
    record: Record,
    machine: M,
    ctx: &'s M::Context,
    out: Vec<M::Output>,
    /// How many timers have fired in this step.
    fired: usize,
}

impl<M: Durable> Stepper<'_, M> {
    fn take(mut self, input: Input<M::Arguments, M::Event>, time: Time) -> Result<Step<M>, Error> {
        let (born, came) = (self.record.born, time::nanos(time.input));
        match input {
            Input::Event(event) => {
                if !self.catch_up(time, Budget::FOR_EVENT).map_err(Error::set_aside)? {
                    return Err(Error::Behind);
                }
                // The caller hears of this event's failure, and the machine goes on without it.
                return self.take_event(event);
            }
            Input::TaskStarted(task) if task.born == born => {
                self.record.reports.push(TaskReport {
                    task: task.number,
                    came,
                    result: Vec::new(),
                });
            }
            Input::TaskFinished(task, result) if task.born == born => {
                let result = RawValue::from_string(result)
                    .map_err(|error| Error::Invalid(error.to_string()))?;
                self.record.reports.push(TaskReport {
                    task: task.number,
                    came,
                    result: vec![result],
                });
            }
            Input::Start(_) | Input::Wake | Input::TaskStarted(_) | Input::TaskFinished(..) => {}
        }
        self.catch_up(time, Budget::SMALL).and_then(|_| self.end(None)).map_err(Error::set_aside)
    }

    /// Takes the timers and the tasks' reports up to the input, in the order of their times. Gives
    /// `false` if the budget ran out first.
    fn catch_up(&mut self, time: Time, budget: Budget) -> Result<bool, Error> {
        let (until, now) = (time::nanos(time.input), time::nanos(time.now));
        self.machine.settle(self.ctx, &mut self.out).map_err(Error::failed)?;
        while let Some(report) = self.record.reports.first().filter(|report| report.came <= until) {
            if !self.fire_timers(report.came, now, budget)? {
                return Ok(false);
            }
            let TaskReport { task, result, .. } = self.record.reports.remove(0);
            self.note_started(task);
            self.record.results.extend(result.into_iter().map(|json| (task, json)));
        }
        self.fire_timers(until, now, budget)
    }

    /// Fires each timer that is due until then. Gives `false` if the budget ran out first.
    fn fire_timers(&mut self, until: Nanos, now: Nanos, budget: Budget) -> Result<bool, Error> {
        let (until, mut at_once) = (until.max(self.record.time), 0);
        self.take_results()?;
        while at_once < MOST_TIMERS_AT_ONCE {
            let (dt, lag) = (time::between(self.record.time, until), time::between(until, now));
            let fired = self.machine.advance_to_timer(dt, lag, self.ctx, &mut self.out);
            let Some(wait) = fired.map_err(Error::failed)? else {
                self.record.time = until;
                return Ok(true);
            };
            self.record.time = time::later(self.record.time, wait);
            self.take_results()?;
            self.fired += 1;
            at_once = if wait.is_zero() { at_once + 1 } else { 0 };
            // Stopping only after time has passed lets the count above find a loop.
            if at_once == 0 && (self.fired > budget.timers || self.out.len() > budget.outputs) {
                return Ok(false);
            }
        }
        Err(Error::SetAside("its timers keep firing with no time passing".into()))
    }

    fn take_event(mut self, event: M::Event) -> Result<Step<M>, Error> {
        let outcome =
            match self.machine.take_event(event, self.ctx, &mut self.out).map_err(Error::failed)? {
                fsm_core::Outcome::Transitioned => Outcome::Transitioned,
                fsm_core::Outcome::Stayed => Outcome::Stayed,
                fsm_core::Outcome::Deferred => Outcome::Deferred,
                fsm_core::Outcome::Rejected(_) => Outcome::Rejected,
                fsm_core::Outcome::Unhandled(_) => Outcome::Unhandled,
                _ => return Err(Error::Full),
            };
        self.take_results()?;
        self.end(Some(outcome))
    }

    fn note_started(&mut self, task: u32) {
        self.machine.note_started(task);
        if !self.record.started.contains(&task) {
            self.record.started.push(task);
        }
    }

    /// Takes the results that wait. Taking one may make room for one that came before it.
    fn take_results(&mut self) -> Result<(), Error> {
        let mut place = 0;
        while let Some((task, json)) = self.record.results.get(place) {
            let result = self.machine.task_result(*task, &**json);
            let result = result.map_err(|error| {
                Error::SetAside(format!("a task's result can't be read: {error}"))
            })?;
            let is_over = match result {
                Some(result) => self
                    .machine
                    .finish_task(result, self.ctx, &mut self.out)
                    .map_err(Error::failed)?,
                None => true,
            };
            if is_over {
                self.record.results.remove(place);
            }
            place = if is_over { 0 } else { place + 1 };
        }
        if self.machine.is_finished() {
            self.record.finished.get_or_insert(self.record.time);
        }
        Ok(())
    }

    fn end(self, outcome: Option<Outcome>) -> Result<Step<M>, Error> {
        let Stepper { mut record, mut machine, out, .. } = self;
        let outstanding = machine.tasks(&mut record.next_task);
        record.started.retain(|&started| outstanding.iter().any(|task| task.id == started));
        let running = outstanding.iter().filter(|task| !record.has_result_of(task.id));
        let tasks = running.map(|task| TaskId { born: record.born, number: task.id }).collect();
        let outputs = (record.next_output..).zip(out).map(|(number, value)| Output {
            id: record.id("output", number),
            key: record.key.clone(),
            value,
        });
        let outputs = Vec::from_iter(outputs);
        record.next_output += outputs.len() as u64;
        record.finished = machine.is_finished().then(|| record.finished.unwrap_or(record.time));
        let next_timer = machine.next_wake().map(|wait| time::later(record.time, wait));
        let next_report = record.reports.first().map(|report| report.came);
        Ok(Step {
            outcome,
            outputs,
            tasks,
            wake_at: next_timer.into_iter().chain(next_report).min().map(time::system_time),
            active: machine.active().collect(),
            finished_at: record.finished.map(time::system_time),
            record: record.write(&machine)?,
        })
    }
}
