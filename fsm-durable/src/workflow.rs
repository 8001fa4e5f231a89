//! A durable machine with its context and its handler of outputs. Hosts see it as an `AnyWorkflow`, which
//! takes and gives JSON, so that each host is written once for all machines.

use crate::error::{panic_text, without_panic};
use crate::time::{self, Nanos};
use crate::{Client, Durable, Error, Input, Json, Nothing, Outcome, Output, TaskId, Time, limits};
use fsm_core::StateId;
use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Duration;

type AnyError = Box<dyn std::error::Error + Send + Sync>;
type Handler<O> =
    dyn Fn(Output<O>, Client) -> BoxFuture<'static, Result<(), AnyError>> + Send + Sync;

/// A durable machine, with what a host needs in order to run it.
pub struct Workflow<M: Durable> {
    ctx: Arc<M::Context>,
    handler: Box<Handler<M::Output>>,
    keep_finished: Option<Duration>,
}

impl<M: Durable<Output = Nothing>> Workflow<M> {
    /// For a machine with no outputs. One with no context takes `()`.
    pub fn new(ctx: impl Into<Arc<M::Context>>) -> Self {
        Self::with_outputs(ctx, |_, _| async { Ok(()) })
    }
}

impl<M: Durable> Workflow<M> {
    /// The handler gets each output at least once, in order for each machine. After an error or a panic it
    /// gets that output again, and that machine's later outputs wait. It may use the client to send to any machine.
    pub fn with_outputs<F>(
        ctx: impl Into<Arc<M::Context>>,
        handler: impl Fn(Output<M::Output>, Client) -> F + Send + Sync + 'static,
    ) -> Self
    where
        F: Future<Output = Result<(), AnyError>> + Send + 'static,
    {
        let handler = Box::new(move |output, client| handler(output, client).boxed());
        Self { ctx: ctx.into(), handler, keep_finished: None }
    }

    /// Has each machine expire this long after it finishes. Without this they are kept.
    #[must_use]
    pub fn keep_finished(self, time: Duration) -> Self {
        Self { keep_finished: Some(time), ..self }
    }
}

/// What a host is asked to do with one machine.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) enum Command {
    Step(Input<Json, Json>),
    TaskFailed(TaskId, String),
    /// The worker that was to run the task found none. It may be of another release.
    TaskMissing(TaskId),
    Expire,
}

/// What a host has to store after a command.
pub(crate) enum Change {
    Store(Stored),
    Remove,
}

/// A [`Step`](crate::Step), with its outputs as JSON.
pub(crate) struct Stored {
    pub record: String,
    pub outcome: Option<Outcome>,
    pub outputs: Vec<Output<Json>>,
    pub tasks: Vec<TaskId>,
    /// When the machine's next timer is due, or else when the machine expires.
    pub wake_at: Option<Nanos>,
    active: Vec<&'static str>,
    /// The active states that have no state inside them.
    #[cfg_attr(
        not(feature = "sqlite"),
        expect(dead_code, reason = "only SQLite lists machines by state")
    )]
    pub leaves: Vec<&'static str>,
    is_finished: bool,
}

impl Stored {
    /// What a caller that waits for this state gets, if its wait is over.
    pub fn ends_wait(&self, state: &str) -> Option<Result<String, Error>> {
        match self.active.contains(&state) {
            true => Some(Ok(self.record.clone())),
            false => self.is_finished.then_some(Err(Error::Finished)),
        }
    }
}

/// A [`Workflow`] of any machine's type.
pub(crate) trait AnyWorkflow: Send + Sync {
    /// Works out what a command does to the machine with this record. It stores nothing.
    fn apply(
        &self,
        key: &str,
        record: Option<&str>,
        command: Command,
        time: Time,
    ) -> Result<Change, Error>;

    /// Runs a task, and gives the command that tells the machine how it has ended.
    fn run_task<'r>(
        &'r self,
        record: String,
        task: TaskId,
        started: Box<dyn FnOnce() + Send + 'r>,
    ) -> BoxFuture<'r, Command>;

    /// Hands an output to the user's handler. The error is a message for the registry to report.
    fn deliver(&self, output: Output<Json>, client: Client) -> BoxFuture<'_, Result<(), String>>;
}

impl<M> Workflow<M>
where
    M: Durable<Arguments: DeserializeOwned, Output: Serialize + DeserializeOwned>,
{
    fn step(
        &self,
        key: &str,
        record: Option<&str>,
        command: Command,
        time: Time,
    ) -> Result<Change, Error> {
        let input = match &command {
            Command::Step(Input::Start(json)) => {
                Input::Start(limits::from_json("the arguments", json.get())?)
            }
            Command::Step(Input::Event(json)) => {
                Input::Event(limits::from_json("the event", json.get())?)
            }
            Command::Step(Input::TaskStarted(task)) => Input::TaskStarted(*task),
            Command::Step(Input::TaskFinished(task, result)) => {
                Input::TaskFinished(*task, result.clone())
            }
            Command::Step(Input::Wake)
            | Command::TaskFailed(..)
            | Command::TaskMissing(_)
            | Command::Expire => Input::Wake,
        };
        let has_caller = matches!(input, Input::Start(_) | Input::Event(_));
        let step = crate::step::<M>(key, record, input, time, &self.ctx)?;
        let expiry = step
            .finished_at
            .zip(self.keep_finished)
            .map(|(at, keep)| time::later(time::nanos(at), keep));
        // A machine whose last outputs come in this very step is stored once more, with them.
        let can_expire = step.finished_at.is_some() && step.outputs.is_empty();
        match command {
            Command::TaskFailed(task, why) if step.tasks.contains(&task) => {
                return Err(Error::SetAside(why));
            }
            Command::Expire => {
                return if can_expire { Ok(Change::Remove) } else { Err(Error::Unfinished) };
            }
            Command::Step(Input::Wake)
                if can_expire && expiry.is_some_and(|at| at <= time::nanos(time.input)) =>
            {
                return Ok(Change::Remove);
            }
            _ => {}
        }
        let parents = Vec::from_iter(
            step.active.iter().map(|state| M::CHART.states()[state.index()].parent()),
        );
        let is_leaf = |state: &&M::StateId| !parents.contains(&Some(state.name()));
        Ok(Change::Store(Stored {
            outputs: outputs_as_json(step.outputs)
                .map_err(|error| if has_caller { error } else { error.set_aside() })?,
            record: step.record,
            outcome: step.outcome,
            tasks: step.tasks,
            wake_at: step.wake_at.map(time::nanos).or(expiry),
            active: step.active.iter().map(|state| state.name()).collect(),
            leaves: step.active.iter().filter(is_leaf).map(|state| state.name()).collect(),
            is_finished: step.finished_at.is_some(),
        }))
    }
}

impl<M> AnyWorkflow for Workflow<M>
where
    M: Durable<
            Arguments: DeserializeOwned,
            Context: Send + Sync,
            Output: Serialize + DeserializeOwned,
        >,
{
    fn apply(
        &self,
        key: &str,
        record: Option<&str>,
        command: Command,
        time: Time,
    ) -> Result<Change, Error> {
        // The user's own `Serialize` and `Deserialize` may panic too.
        without_panic(|| self.step(key, record, command, time))
    }

    fn run_task<'r>(
        &'r self,
        record: String,
        task: TaskId,
        started: Box<dyn FnOnce() + Send + 'r>,
    ) -> BoxFuture<'r, Command> {
        Box::pin(async move {
            match crate::run_task::<M>(&record, task, &self.ctx, started).await {
                Ok(Some(result)) => Command::Step(Input::TaskFinished(task, result)),
                Ok(None) => Command::TaskMissing(task),
                Err(Error::SetAside(why)) => Command::TaskFailed(task, why),
                Err(other) => Command::TaskFailed(task, other.to_string()),
            }
        })
    }

    fn deliver(
        &self,
        Output { id, key, value }: Output<Json>,
        client: Client,
    ) -> BoxFuture<'_, Result<(), String>> {
        let handled = AssertUnwindSafe(async move {
            let value = limits::from_json("it", value.get())?;
            let handling = (self.handler)(Output { id, key, value }, client);
            handling.await
        });
        Box::pin(handled.catch_unwind().map(|result| {
            let result = result
                .map_err(|panic| panic_text(&*panic))
                .and_then(|result| result.map_err(|error| error.to_string()));
            result.map_err(|why| {
                format!("an output couldn't be delivered, and will be tried again: {why}")
            })
        }))
    }
}

fn outputs_as_json<O: Serialize + DeserializeOwned>(
    outputs: Vec<Output<O>>,
) -> Result<Vec<Output<Json>>, Error> {
    let as_json = |Output { id, key, value }| {
        Ok(Output { id, key, value: limits::to_json("an output", &value, limits::MESSAGE)? })
    };
    let all = outputs.into_iter().map(as_json).collect::<Result<Vec<_>, Error>>()?;
    let bytes = all.iter().map(|output| output.id.len() + output.value.get().len()).sum();
    limits::check("one step's outputs", bytes, limits::RECORD).map(|()| all)
}
