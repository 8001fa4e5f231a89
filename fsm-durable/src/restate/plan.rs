//! Decides what an object does for a request. It reads the clock and runs the chart's code, so Restate
//! keeps its result, and a retry only carries that out.

use crate::time::{self, Nanos};
use crate::workflow::{AnyWorkflow, Change, Command, Stored};
use crate::{Error, Input, Json, Outcome, Output, TaskId, Time};
use serde::{Deserialize, Serialize};
use std::time::Duration;

/// A machine that is set aside is woken after as long again as it has been so, within these bounds.
const SHORTEST_BACKOFF: Duration = Duration::from_secs(1);
const LONGEST_BACKOFF: Duration = Duration::from_secs(60);
/// Callers that have gone are never heard of. So beyond this many, the oldest is told to ask again.
const MOST_WAITERS: usize = 100;

#[derive(Serialize, Deserialize)]
pub struct Request {
    pub command: Command,
    /// When the command was sent. That is by the sender's clock, since the request may wait while no worker runs.
    pub came: Nanos,
    /// A random number, by which a caller knows the answer to its own request.
    pub caller: u64,
    /// Whether it is the delayed call for the time `came`.
    pub is_alarm: bool,
    pub waiter: Option<Waiter>,
}

#[derive(Serialize, Deserialize)]
pub struct Answer {
    pub caller: u64,
    /// Tells the machine that took the step from others that have had its key.
    pub born: Option<Nanos>,
    pub result: Result<Option<Outcome>, Error>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Waiter {
    pub state: String,
    pub awakeable: String,
}

/// A record, an error, or `None` for a waiter that has to ask again.
pub type WaitEnd = Option<Result<String, Error>>;

/// What an object stores beside its record.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Bookkeeping {
    /// The earliest delayed call that is on its way.
    alarm: Option<Nanos>,
    /// Each running task, with its invocation.
    pub tasks: Vec<(TaskId, String)>,
    waiters: Vec<Waiter>,
    aside: Option<Aside>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Aside {
    why: String,
    since: Nanos,
    last_tried: Nanos,
}

impl Aside {
    /// A worker that has started since the last try may be a new release. In a rolling deploy an older
    /// one may be too, so any worker tries now and then.
    fn is_worth_trying(&self, worker_started: Nanos, now: Nanos) -> bool {
        worker_started >= self.last_tried || time::between(self.last_tried, now) >= LONGEST_BACKOFF
    }
}

#[derive(Default, Serialize, Deserialize)]
pub struct Plan {
    pub outcome: Option<Outcome>,
    pub error: Option<Error>,
    /// The new record, if there is one.
    pub record: Option<String>,
    pub removes: bool,
    /// The new bookkeeping. The tasks in `start` are added to it once they have their invocations.
    pub bookkeeping: Bookkeeping,
    pub start: Vec<TaskId>,
    /// The invocations of the tasks that are no longer outstanding.
    pub cancel: Vec<String>,
    pub outputs: Vec<Output<Json>>,
    /// The time of a delayed call to send, and the wait until then.
    pub alarm: Option<(Nanos, Duration)>,
    /// The waits that are over, each with the id of the awakeable on which its caller waits.
    pub wait_ends: Vec<(String, WaitEnd)>,
    /// Whether to report the error. That is done once for each cause, and again after a deploy.
    pub sets_aside: bool,
}

impl Request {
    pub fn new(command: Command, came: Nanos) -> Self {
        Self { command, came, caller: fastrand::u64(..), is_alarm: false, waiter: None }
    }

    pub fn wake(came: Nanos) -> Self {
        Self { command: Command::Step(Input::Wake), came, caller: 0, is_alarm: false, waiter: None }
    }
}

/// `worker_started` is when this process began to serve.
pub fn plan(
    workflow: &dyn AnyWorkflow,
    key: &str,
    record: Option<&str>,
    bookkeeping: Bookkeeping,
    request: Request,
    worker_started: Nanos,
) -> Plan {
    let (mut plan, now) = (Plan { bookkeeping, ..Plan::default() }, time::now());
    plan.bookkeeping.waiters.extend(request.waiter);
    plan.bookkeeping.alarm.take_if(|&mut alarm| request.is_alarm && alarm == request.came);
    if let Command::Step(Input::TaskFinished(ended, _))
    | Command::TaskFailed(ended, _)
    | Command::TaskMissing(ended) = &request.command
    {
        plan.bookkeeping.tasks.retain(|(task, _)| task != ended);
    }
    // A sender whose clock is ahead must not make timers fire early. An alarm is on time by Restate's clock.
    let came = if request.is_alarm { request.came } else { request.came.min(now) };
    let time = Time { input: time::system_time(came), now: time::system_time(now) };
    let aside = plan.bookkeeping.aside.as_ref();
    let change = match aside.filter(|aside| !aside.is_worth_trying(worker_started, now)) {
        Some(aside) => Err(Error::SetAside(aside.why.clone())),
        None => workflow.apply(key, record, request.command, time),
    };
    match change {
        Ok(Change::Store(stored)) => plan.store(stored, now),
        Ok(Change::Remove) => {
            plan.removes = true;
            plan.end(&Error::NotFound);
        }
        Err(error) => {
            if let Error::SetAside(why) = &error {
                plan.set_aside(why, worker_started, now);
            }
            if let Error::SetAside(_) | Error::NotFound = error {
                plan.end(&error);
            }
            plan.error = Some(error);
        }
    }
    plan
}

impl Plan {
    fn store(&mut self, stored: Stored, now: Nanos) {
        let over = self.bookkeeping.tasks.extract_if(.., |(task, _)| !stored.tasks.contains(task));
        self.cancel = over.map(|(_, invocation)| invocation).collect();
        let is_new =
            |task: &&TaskId| self.bookkeeping.tasks.iter().all(|(running, _)| running != *task);
        self.start = stored.tasks.iter().filter(is_new).copied().collect();
        self.end_waits(|state| stored.ends_wait(state));
        let extra = self
            .bookkeeping
            .waiters
            .drain(..self.bookkeeping.waiters.len().saturating_sub(MOST_WAITERS));
        self.wait_ends.extend(extra.map(|waiter| (waiter.awakeable, None)));
        stored.wake_at.into_iter().for_each(|wake| self.wake_by(wake, now));
        self.bookkeeping.aside = None;
        (self.outcome, self.record, self.outputs) =
            (stored.outcome, Some(stored.record), stored.outputs);
    }

    fn set_aside(&mut self, why: &str, worker_started: Nanos, now: Nanos) {
        let old = self.bookkeeping.aside.as_ref();
        let since = old.map_or(now, |aside| aside.since);
        self.sets_aside =
            old.is_none_or(|aside| aside.why != why || worker_started >= aside.last_tried);
        if old.is_none_or(|aside| aside.is_worth_trying(worker_started, now)) {
            self.bookkeeping.aside = Some(Aside { why: why.to_owned(), since, last_tried: now });
        }
        let backoff = time::between(since, now).clamp(SHORTEST_BACKOFF, LONGEST_BACKOFF);
        self.wake_by(time::later(now, backoff), now);
    }

    /// The machine takes no more steps.
    fn end(&mut self, error: &Error) {
        self.cancel = self.bookkeeping.tasks.drain(..).map(|(_, invocation)| invocation).collect();
        self.end_waits(|_| Some(Err(error.clone())));
    }

    fn end_waits(&mut self, answer: impl Fn(&str) -> WaitEnd) {
        self.bookkeeping.waiters.retain(|waiter| {
            let Some(end) = answer(&waiter.state) else { return true };
            self.wait_ends.push((waiter.awakeable.clone(), Some(end)));
            false
        });
    }

    /// An earlier alarm will do, since its step sets the next one. So a timer that is often restarted
    /// costs few delayed calls.
    fn wake_by(&mut self, wake: Nanos, now: Nanos) {
        if self.bookkeeping.alarm.is_none_or(|alarm| wake < alarm) {
            self.bookkeeping.alarm = Some(wake);
            self.alarm = Some((wake, time::between(now, wake)));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_worker_that_started_before_a_failure_tries_again_after_a_while() {
        let second = |count: Nanos| count * 1_000_000_000;
        let aside = Aside { why: String::new(), since: second(10), last_tried: second(10) };
        assert!(aside.is_worth_trying(second(11), second(12)));
        assert!(!aside.is_worth_trying(second(9), second(12)));
        assert!(aside.is_worth_trying(second(9), second(70)));
    }
}
