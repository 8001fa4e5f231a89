//! The thread that takes the steps. Nothing outside the file happens until they are committed.

use super::Inbox;
use super::store::{Row, Store};
use crate::client::Address;
use crate::time::{self, Nanos};
use crate::workflow::{Change, Command, Stored};
use crate::{Error, Input, Json, Outcome, Output, Registry, TaskId, Time};
use std::collections::HashMap;
use std::sync::mpsc::Receiver;
use std::time::{Duration, SystemTime};
use tokio::runtime::Handle;
use tokio::sync::oneshot;
use tokio::task::AbortHandle;

/// One commit takes at most so many messages, and so many timers of each workflow.
const BATCH: usize = 256;
/// The wall clock may be set, or the computer may sleep, so it is read again after this.
const LONGEST_WAIT: Duration = Duration::from_secs(1);
/// How long the worker waits before it tries a file again that has failed.
const PAUSE: Duration = Duration::from_secs(1);
/// An output whose handler fails is tried again after a time that doubles.
const FIRST_BACKOFF: Duration = Duration::from_millis(100);
const LONGEST_BACKOFF: Duration = Duration::from_secs(30);

pub type Reply<T> = oneshot::Sender<Result<T, Error>>;

pub enum Message {
    Command {
        to: Address,
        command: Command,
        idempotency_key: Option<String>,
        reply: Option<Reply<Option<Outcome>>>,
    },
    Wait {
        of: Address,
        state: &'static str,
        reply: Reply<String>,
    },
    /// The handler has taken the output with this number and id.
    Delivered(Address, i64, String),
    Read(Box<dyn FnOnce(&Store) + Send>),
    Stop,
}

/// What waits for the commit.
enum Effect {
    Reply(Reply<Option<Outcome>>, Result<Option<Outcome>, Error>),
    Wait(Address, &'static str, Reply<String>),
    Stepped(Address, Stored),
    /// Cancels the machine's tasks, and gives this error to all who wait for it.
    Ended(Address, Error),
    Report(Address, Error),
    Delivered(Address),
    Read(Box<dyn FnOnce(&Store) + Send>),
}

/// A future on the runtime, which is cancelled when this is dropped.
struct Spawned(AbortHandle);

impl Drop for Spawned {
    fn drop(&mut self) {
        self.0.abort();
    }
}

pub struct Worker {
    store: Store,
    registry: Registry,
    inbox: Inbox,
    runtime: Handle,
    effects: Vec<Effect>,
    tasks: HashMap<Address, HashMap<TaskId, Spawned>>,
    /// A machine has one output on its way at most.
    deliveries: HashMap<Address, Spawned>,
    waiters: HashMap<Address, Vec<(&'static str, Reply<String>)>>,
}

impl Worker {
    pub fn new(store: Store, registry: Registry, inbox: Inbox) -> Self {
        let (effects, tasks, deliveries, waiters) = Default::default();
        Self {
            store,
            registry,
            inbox,
            runtime: Handle::current(),
            effects,
            tasks,
            deliveries,
            waiters,
        }
    }

    /// After a failure of the file, such as a full disk, it begins again as it would after a crash.
    pub fn run(mut self, messages: &Receiver<(Nanos, Message)>) {
        let mut is_stopped = false;
        while !is_stopped {
            let Err(error) = self.serve(messages, &mut is_stopped) else { return };
            self.store.roll_back();
            (self.effects, self.tasks, self.deliveries) = Default::default();
            self.registry.report(
                "",
                "",
                format_args!("SQLite has failed, and will be tried again: {error}"),
            );
            std::thread::sleep(PAUSE);
            is_stopped |= messages.try_iter().any(|(_, message)| matches!(message, Message::Stop));
        }
    }

    fn serve(
        &mut self,
        messages: &Receiver<(Nanos, Message)>,
        is_stopped: &mut bool,
    ) -> rusqlite::Result<()> {
        self.store.resume()?;
        for machine in self.machines() {
            for key in self.store.keys_with_outputs(machine)? {
                self.deliver_next(Address { machine, key })?;
            }
        }
        while !*is_stopped {
            let first = messages.recv_timeout(self.time_to_wait()?).ok();
            // All that came before this time is in the queue by now.
            let mut horizon = time::now();
            let batch = Vec::from_iter(first.into_iter().chain(messages.try_iter()).take(BATCH));
            *is_stopped = batch.iter().any(|(_, message)| matches!(message, Message::Stop));
            if let Some(&(last_came, _)) = batch.get(BATCH - 1) {
                // An event that is still in the queue may have come before a deadline.
                horizon = last_came;
            }
            self.store.begin()?;
            batch.into_iter().try_for_each(|(came, message)| self.take(message, came))?;
            self.wake_due(horizon)?;
            self.store.commit()?;
            std::mem::take(&mut self.effects)
                .into_iter()
                .try_for_each(|effect| self.carry_out(effect))?;
        }
        Ok(())
    }

    fn machines(&self) -> Vec<&'static str> {
        self.registry.workflows.keys().copied().collect()
    }

    fn time_to_wait(&self) -> rusqlite::Result<Duration> {
        self.registry.workflows.keys().try_fold(LONGEST_WAIT, |least, machine| {
            Ok(self
                .store
                .next_wake(machine)?
                .map_or(least, |wake| least.min(time::between(time::now(), wake))))
        })
    }

    fn take(&mut self, message: Message, came: Nanos) -> rusqlite::Result<()> {
        match message {
            Message::Command { to, command, idempotency_key, reply } => {
                let result = self.apply(to, command, idempotency_key.as_deref(), came)?;
                self.effects.extend(reply.map(|reply| Effect::Reply(reply, result)));
            }
            Message::Wait { of, state, reply } => {
                self.effects.push(Effect::Wait(of.clone(), state, reply));
                if let Err(error) =
                    self.apply(of.clone(), Command::Step(Input::Wake), None, came)?
                {
                    self.effects.push(Effect::Ended(of, error));
                }
            }
            Message::Delivered(of, number, id) => {
                self.store.remove_output(number, &id)?;
                self.effects.push(Effect::Delivered(of));
            }
            Message::Read(read) => self.effects.push(Effect::Read(read)),
            Message::Stop => {}
        }
        Ok(())
    }

    fn wake_due(&mut self, horizon: Nanos) -> rusqlite::Result<()> {
        for machine in self.machines() {
            for key in self.store.due(machine, horizon, BATCH)? {
                // A wake fails only by setting its machine aside, which is reported.
                let _ = self.apply(
                    Address { machine, key },
                    Command::Step(Input::Wake),
                    None,
                    horizon,
                )?;
            }
        }
        Ok(())
    }

    /// The outer error is the file's, and the inner one is for the caller.
    fn apply(
        &mut self,
        to: Address,
        command: Command,
        idempotency_key: Option<&str>,
        came: Nanos,
    ) -> rusqlite::Result<Result<Option<Outcome>, Error>> {
        let Some(workflow) = self.registry.workflows.get(to.machine) else {
            return Ok(Err(Error::Invalid(format!(
                "`{}` isn't in the host's registry",
                to.machine
            ))));
        };
        let row = self.store.load(&to)?;
        let once = row.as_ref().zip(idempotency_key);
        if let Some(outcome) =
            once.map(|(row, key)| self.store.outcome(row, key)).transpose()?.flatten()
        {
            return Ok(Ok(Some(outcome)));
        }
        if let Some(why) = row.as_ref().and_then(|row| row.problem.clone()) {
            return Ok(Err(Error::SetAside(why)));
        }
        let time = Time { input: time::system_time(came), now: SystemTime::now() };
        let record = row.as_ref().map(|row| &*row.record);
        let change = workflow.apply(&to.key, record, command, time);
        let result = self.store_change(to, row.as_ref(), change)?;
        if let (Some((row, key)), Ok(Some(outcome))) = (once, &result) {
            self.store.save_outcome(row, key, *outcome)?;
        }
        Ok(result)
    }

    /// Writes what a command has come to, and notes what is to happen after the commit. `row` is the
    /// machine as it was before. The two errors are as for `apply`.
    fn store_change(
        &mut self,
        at: Address,
        row: Option<&Row>,
        change: Result<Change, Error>,
    ) -> rusqlite::Result<Result<Option<Outcome>, Error>> {
        match change {
            Ok(Change::Store(stored)) => {
                self.store.save(&at, row, &stored)?;
                let outcome = stored.outcome;
                self.effects.push(Effect::Stepped(at, stored));
                Ok(Ok(outcome))
            }
            Ok(Change::Remove) => {
                if let Some(row) = row {
                    self.store.remove(&at, row)?;
                }
                self.effects.push(Effect::Ended(at, Error::NotFound));
                Ok(Ok(None))
            }
            Err(error) => {
                if let (Error::SetAside(why), Some(row)) = (&error, row) {
                    self.store.set_aside(row, why)?;
                    self.effects.push(Effect::Report(at.clone(), error.clone()));
                    self.effects.push(Effect::Ended(at, error.clone()));
                }
                Ok(Err(error))
            }
        }
    }

    /// A caller may have gone, so a reply that can't be sent is no failure.
    fn carry_out(&mut self, effect: Effect) -> rusqlite::Result<()> {
        match effect {
            Effect::Reply(reply, result) => _ = reply.send(result),
            Effect::Wait(of, state, reply) => {
                self.waiters.entry(of).or_default().push((state, reply))
            }
            Effect::Stepped(at, stored) => {
                self.end_waits(&at, |state| stored.ends_wait(state));
                self.follow_tasks(&at, &stored);
                if !stored.outputs.is_empty() {
                    self.deliver_next(at)?;
                }
            }
            Effect::Ended(at, error) => {
                self.tasks.remove(&at);
                self.end_waits(&at, |_| Some(Err(error.clone())));
            }
            Effect::Report(at, error) => self.registry.report(at.machine, &at.key, error),
            Effect::Delivered(of) => {
                self.deliveries.remove(&of);
                self.deliver_next(of)?;
            }
            Effect::Read(read) => read(&self.store),
        }
        Ok(())
    }

    fn end_waits(&mut self, at: &Address, answer: impl Fn(&str) -> Option<Result<String, Error>>) {
        for (state, reply) in self.waiters.remove(at).unwrap_or_default() {
            match answer(state) {
                Some(answer) => _ = reply.send(answer),
                None if reply.is_closed() => {}
                None => self.waiters.entry(at.clone()).or_default().push((state, reply)),
            }
        }
    }

    /// Starts the tasks that are new, and cancels those that are no longer outstanding.
    fn follow_tasks(&mut self, at: &Address, stored: &Stored) {
        let mut old = self.tasks.remove(at).unwrap_or_default();
        let running = stored.tasks.iter().map(|&task| {
            (task, old.remove(&task).unwrap_or_else(|| self.start_task(at, stored, task)))
        });
        let running = HashMap::from_iter(running);
        if !running.is_empty() {
            self.tasks.insert(at.clone(), running);
        }
    }

    fn start_task(&self, at: &Address, stored: &Stored, task: TaskId) -> Spawned {
        let (workflow, inbox) = (self.registry.workflows[at.machine].clone(), self.inbox.clone());
        let (at, record) = (at.clone(), stored.record.clone());
        self.spawn(async move {
            let started =
                Box::new(|| inbox.tell(at.clone(), Command::Step(Input::TaskStarted(task))));
            let end = workflow.run_task(record, task, started).await;
            inbox.tell(at, end);
        })
    }

    /// Hands the machine's oldest output to the handler, unless one is on its way.
    fn deliver_next(&mut self, of: Address) -> rusqlite::Result<()> {
        if self.deliveries.contains_key(&of) {
            return Ok(());
        }
        if let Some((number, output)) = self.store.first_output(&of)? {
            let delivery =
                deliver(self.registry.clone(), self.inbox.clone(), of.clone(), number, output);
            self.deliveries.insert(of, self.spawn(delivery));
        }
        Ok(())
    }

    fn spawn(&self, future: impl Future<Output = ()> + Send + 'static) -> Spawned {
        Spawned(self.runtime.spawn(future).abort_handle())
    }
}

async fn deliver(registry: Registry, inbox: Inbox, of: Address, number: i64, output: Output<Json>) {
    let mut backoff = FIRST_BACKOFF;
    while let Err(why) =
        registry.workflows[of.machine].deliver(output.clone(), inbox.client()).await
    {
        registry.report(of.machine, &of.key, why);
        tokio::time::sleep(backoff).await;
        backoff = LONGEST_BACKOFF.min(backoff * 2);
    }
    inbox.send(Message::Delivered(of, number, output.id));
}
