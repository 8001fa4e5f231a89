//! The runner, on the world's clock.

use super::Machine;
use super::sources::{Origin, Source, Task};
use super::time::{Alarm, Timeline};
use super::turns::{RealLog, TIMER, Turns};
use crate::shared::script::YIELD;
use crate::shared::world::{self, Awaited, Event, Feed, Until};
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fmt::Debug;
use std::rc::Rc;
use std::time::Duration;

const MOST_BUSY_STEPS: usize = 32;
const FIRST_BACKOFF: Duration = Duration::from_millis(100);
const LONGEST_BACKOFF: Duration = Duration::from_secs(60);

pub struct Runner<'m, 'c> {
    pub machine: &'m mut Machine<'c>,
    real: RealLog,
    turns: Turns,
    results_taken: usize,
    /// How many steps have been taken since it last waited or yielded.
    busy_steps: usize,
    /// Whether the last step ended before its wait, only because settling had emitted something.
    has_skipped_wait: bool,
    /// Results that came during a pause, or were forwarded to a child with no room.
    unplaced: BTreeMap<Origin, u8>,
    /// After an error, what has failed isn't tried again before this.
    backoff_until: Option<Duration>,
    next_backoff: Duration,
    /// Whether a timer has failed in this step, even if its error was taken.
    has_timer_failed: bool,
}

/// What goes on while the chart's own code awaits, or the caller does in `meanwhile`.
pub struct Beside {
    /// The machine's time and the clock's when the runner was made.
    start: (Duration, Duration),
    tasks: Vec<Rc<RefCell<Task>>>,
    real: RealLog,
}

/// What has ended a wait.
enum Woken {
    Source(Origin, u8),
    Timer,
    Caller(u8),
    EndOfBackoff,
    /// There are outputs to pass on, so the wait only looked for what is ready.
    Nothing,
}

impl Beside {
    /// The clock's time on the machine's line.
    fn present(&self) -> Duration {
        self.start.0 + (world::now() - self.start.1)
    }

    pub fn awaited(&self, time: &Timeline) {
        self.collect_results(true);
        time.awaited.set(self.present());
    }

    /// Lets ready tasks finish, in the real runner's order. It must let all if it is going to wait.
    fn collect_results(&self, takes_all: bool) {
        loop {
            let ready =
                Vec::from_iter(self.tasks.iter().filter_map(|task| match &*task.borrow() {
                    Task::Running(job) if job.is_ready() => Some((task, job.line())),
                    _ => None,
                }));
            let wanted = ready.iter().find(|(_, line)| self.real.goes_on_with(line));
            let Some((task, _)) = wanted.or(ready.first().filter(|_| takes_all)) else { return };
            if let Task::Running(mut job) = task.replace(Task::Finished) {
                task.replace(Task::Came(job.take()));
            }
        }
    }
}

impl<'m, 'c> Runner<'m, 'c> {
    pub fn new(machine: &'m mut Machine<'c>, real_log: &[String]) -> Self {
        let (real, start) = (RealLog(real_log.into()), (machine.time.now.get(), world::now()));
        machine.time.runner.replace(Some(Beside { start, tasks: Vec::new(), real: real.clone() }));
        Runner {
            machine,
            real,
            turns: Turns::default(),
            results_taken: 0,
            busy_steps: 0,
            has_skipped_wait: false,
            unplaced: BTreeMap::new(),
            backoff_until: None,
            next_backoff: FIRST_BACKOFF,
            has_timer_failed: false,
        }
    }

    pub async fn run(mut self) -> Box<dyn Debug> {
        let mut error = None;
        while (error.is_none() || self.waits_for_room()) && self.begin_step() {
            self.take_step(None).await;
            error = error.or(self.machine.errors.take());
        }
        error.into_iter().for_each(|fault| self.machine.errors.give_to_caller(fault));
        self.machine.result(())
    }

    fn waits_for_room(&mut self) -> bool {
        self.unplaced.keys().any(|origin| !self.machine.is_result_held(origin))
    }

    pub async fn step(&mut self) -> Box<dyn Debug> {
        let goes_on = self.begin_step();
        if goes_on {
            self.take_step(None).await;
        }
        self.machine.result(goes_on)
    }

    pub async fn step_or(&mut self, mut caller: Feed) -> Box<dyn Debug> {
        let output = if self.begin_step() { self.take_step(Some(&mut caller)).await } else { None };
        self.machine.result(output)
    }

    pub async fn meanwhile(&mut self, mut caller: Feed) -> u8 {
        while !caller.is_ready() {
            self.busy_steps = 0;
            self.beside(|beside| beside.collect_results(true));
            clock_moves().await;
        }
        self.beside(|beside| beside.collect_results(false));
        let output = caller.take();
        self.beside(|beside| beside.collect_results(false));
        output
    }

    pub fn handle(&mut self, event: Event) -> Box<dyn Debug> {
        self.credit();
        let arrival = self.machine.time.now.get();
        if self.backoff_until.is_none() {
            self.call(Machine::open);
        }
        let mut untried = Vec::from_iter(self.unplaced.keys().cloned());
        loop {
            while self.take_result_that_came() {}
            untried.retain(|origin| self.unplaced.contains_key(origin));
            if let Some((origin, payload)) =
                untried.first().and_then(|it| self.unplaced.remove_entry(it))
            {
                untried.remove(0);
                self.deliver(origin, payload);
            } else if let Some(alarm) = self.machine.next_alarm(arrival) {
                self.ring(|_| alarm);
            } else {
                break;
            }
        }
        let outcome = self.call(|machine| machine.handle(event));
        self.end_step();
        self.machine.result(outcome)
    }

    /// A snapshot knows the time until the last call ended, and no later.
    pub fn give_way_to_snapshot(self) {
        let (time, saved) = (self.machine.time.clone(), self.machine.time.now.get());
        drop(self);
        time.now.set(saved);
    }

    /// Gives the machine the time that has passed. No timer fires.
    pub fn credit(&mut self) {
        self.machine.pass_time_until(self.beside(Beside::present));
    }

    fn beside<T>(&self, look: impl FnOnce(&Beside) -> T) -> T {
        look(self.machine.time.runner.borrow().as_ref().expect("`new` put it there"))
    }

    fn call<T>(&mut self, call: impl FnOnce(&mut Machine<'c>) -> T) -> T {
        self.credit();
        self.machine.has_always_failed = false;
        let awaits = world::awaits();
        let result = call(self.machine);
        // The machine's own children rest.
        if self.machine.is_finished() {
            self.drop_tasks();
        }
        self.unplaced.retain(|origin, _| self.machine.still_expects(origin));
        // A result that came while a block awaited is offered before the step returns.
        if world::awaits() > awaits {
            while self.take_result_that_came() {}
        }
        result
    }

    fn ring(&mut self, alarm: impl FnOnce(&Machine<'c>) -> Alarm) {
        self.has_timer_failed |= self.call(|machine| {
            let failed = machine.failed_timers();
            machine.ring(alarm(machine));
            machine.failed_timers() > failed
        });
    }

    /// Yields if it must, or if the real runner chose to. Says whether there is a step to take.
    fn begin_step(&mut self) -> bool {
        if self.busy_steps >= MOST_BUSY_STEPS || self.real.goes_on_with(YIELD) {
            world::log(YIELD.into());
            self.busy_steps = 0;
        }
        self.busy_steps += 1;
        !self.machine.is_finished()
    }

    /// Gives the caller's output if that has ended the wait.
    async fn take_step(&mut self, mut caller: Option<&mut Feed>) -> Option<u8> {
        self.machine.link.has_emitted.set(false);
        let may_skip_wait = !std::mem::take(&mut self.has_skipped_wait);
        while !self.has_news_before_waiting(may_skip_wait) {
            match self.wait(caller.as_deref_mut()).await {
                Woken::Source(origin, payload) => _ = self.deliver(origin, payload),
                Woken::Timer => self.ring(|machine| {
                    machine.next_alarm(machine.time.now.get()).expect("one is due")
                }),
                Woken::Caller(output) => return Some(output),
                Woken::EndOfBackoff => continue,
                Woken::Nothing => return None,
            }
            break;
        }
        self.end_step();
        None
    }

    /// Settles, and offers what the runner holds already. Says whether that ends the step.
    fn has_news_before_waiting(&mut self, may_skip_wait: bool) -> bool {
        let has_news = |runner: &mut Self| {
            let is_over = runner.machine.errors.any() || runner.machine.is_finished();
            runner.has_skipped_wait =
                !is_over && may_skip_wait && runner.machine.link.has_emitted.get();
            is_over || runner.has_skipped_wait
        };
        if self.backoff_until.is_some() {
            return self.take_result_that_came();
        }
        let results = self.results_taken;
        self.call(Machine::open);
        if self.results_taken > results || has_news(self) {
            return true;
        }
        // A result that still finds no room is no step.
        while let Some((origin, payload)) = self.result_that_came() {
            if self.deliver(origin, payload) || has_news(self) {
                return true;
            }
        }
        for (origin, payload) in self.unplaced.clone() {
            let still_waits = self.unplaced.remove(&origin).is_some();
            if still_waits && (self.deliver(origin, payload) || has_news(self)) {
                return true;
            }
        }
        false
    }

    fn result_that_came(&mut self) -> Option<(Origin, u8)> {
        self.machine.tasks().into_iter().find_map(|(origin, task)| match *task.borrow() {
            Task::Came(payload) if !self.machine.is_finished() => Some((origin, payload)),
            _ => None,
        })
    }

    fn take_result_that_came(&mut self) -> bool {
        self.result_that_came().map(|(origin, payload)| self.deliver(origin, payload)).is_some()
    }

    fn deliver(&mut self, origin: Origin, payload: u8) -> bool {
        self.results_taken += 1;
        self.machine.time.streak.take();
        let is_placed = self.call(|machine| machine.deliver(&origin, payload));
        if !is_placed && self.machine.still_expects(&origin) {
            self.unplaced.insert(origin, payload);
        }
        is_placed
    }

    async fn wait(&mut self, mut caller: Option<&mut Feed>) -> Woken {
        let mut armed = self.machine.origins();
        armed.retain(|origin| !self.unplaced.contains_key(origin) && self.machine.arm(origin));
        let tasks = self.machine.tasks().into_iter().map(|(_, task)| task).collect();
        self.machine.time.runner.borrow_mut().as_mut().expect("`new` put it there").tasks = tasks;
        loop {
            self.credit();
            let has_rested = self.backoff_until.take_if(|end| *end <= world::now()).is_some();
            if let Some(woken) = self.poll(&armed, caller.as_deref_mut()) {
                return woken;
            }
            if self.machine.link.has_emitted.get() {
                return Woken::Nothing;
            }
            if has_rested {
                return Woken::EndOfBackoff;
            }
            self.busy_steps = 0;
            clock_moves().await;
        }
    }

    fn poll(&mut self, armed: &[Origin], caller: Option<&mut Feed>) -> Option<Woken> {
        let line = |awaited: &mut dyn Awaited| awaited.is_ready().then(|| awaited.line());
        let (origins, mut lines): (Vec<_>, Vec<_>) = armed
            .iter()
            .filter_map(|origin| Some((origin, self.with_future(origin, line)?)))
            .unzip();
        let caller = caller.filter(|feed| feed.is_ready());
        lines.extend(caller.as_ref().map(|feed| feed.line()));
        lines.extend(
            self.machine
                .next_alarm(self.machine.time.now.get())
                .map(|alarm| format!("{TIMER} {alarm:?}")),
        );
        let picked = self.turns.pick(&lines, &self.real)?;
        Some(match (origins.get(picked), caller) {
            (Some(&origin), _) => {
                Woken::Source(origin.clone(), self.with_future(origin, |it| it.take()))
            }
            (None, Some(caller)) if picked == origins.len() => Woken::Caller(caller.take()),
            (None, _) => Woken::Timer,
        })
    }

    fn with_future<T>(&mut self, origin: &Origin, act: impl FnOnce(&mut dyn Awaited) -> T) -> T {
        match self.machine.source(origin) {
            Source::Listener(feed) => act(feed),
            Source::Task(task) => match &mut *task.borrow_mut() {
                Task::Running(job) => act(job),
                _ => unreachable!("only a running task takes part in a wait"),
            },
        }
    }

    fn drop_tasks(&mut self) {
        for (_, task) in self.machine.tasks() {
            if !matches!(*task.borrow(), Task::Finished) {
                task.replace(Task::Unstarted);
            }
        }
    }

    fn end_step(&mut self) {
        if !(std::mem::take(&mut self.has_timer_failed) || self.machine.errors.any()) {
            (self.backoff_until, self.next_backoff) = (None, FIRST_BACKOFF);
        } else if self.backoff_until.is_none() {
            self.backoff_until = Some(world::now() + self.next_backoff);
            self.next_backoff = LONGEST_BACKOFF.min(self.next_backoff * 2);
        }
    }
}

/// The next runner starts again each task that hadn't finished.
impl Drop for Runner<'_, '_> {
    fn drop(&mut self) {
        self.credit();
        self.drop_tasks();
        self.machine.time.runner.take();
        self.machine.time.awaited.take();
    }
}

fn clock_moves() -> Until {
    Until(world::now() + Duration::from_nanos(1))
}
