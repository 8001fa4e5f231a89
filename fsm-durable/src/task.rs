//! Running one task, apart from its machine.

use crate::error::{panic_text, without_panic};
use crate::record::Record;
use crate::time::Nanos;
use crate::{Durable, Error, limits};
use futures_util::FutureExt;
use serde::{Deserialize, Serialize};
use std::future::poll_fn;
use std::panic::AssertUnwindSafe;
use std::pin::pin;

tokio::task_local! {
    static ID: String;
}

/// Tells a task from all others of machines with the same name and key.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct TaskId {
    pub(crate) born: Nanos,
    pub(crate) number: u32,
}

/// The id of the durable task that calls this, to use as an idempotency key.
///
/// It is the same whenever the task runs again after a crash or a deploy. Entering the task's state
/// again gives another, so a chart that asks again after a timeout needs a key of its own.
///
/// It is `None` outside a durable task, as in a test with a runner, and in anything that the task spawns.
pub fn task_id() -> Option<String> {
    ID.try_with(String::clone).ok()
}

/// Runs one of the [tasks](crate::Step::tasks) of a stored record, and gives the text for
/// [`Input::TaskFinished`](crate::Input::TaskFinished). It gives `None` if the record has no such task.
///
/// It calls `started` once the task is under way, if a timeout waits for that. Take a step for
/// [`Input::TaskStarted`](crate::Input::TaskStarted) then.
///
/// # Errors
///
/// [`Error::SetAside`], if the task panics, or its result can't be stored.
pub async fn run_task<M: Durable>(
    record: &str,
    task: TaskId,
    ctx: &M::Context,
    started: impl FnOnce(),
) -> Result<Option<String>, Error> {
    let (mut record, mut machine) = without_panic(|| Record::read::<M>(record))?;
    let outstanding = machine.tasks(&mut record.next_task);
    let outstanding = outstanding.into_iter().find(|other| other.id == task.number);
    let Some(outstanding) = outstanding.filter(|_| record.born == task.born) else {
        return Ok(None);
    };
    let id = record.id("task", task.number.into());
    let mut started =
        Some(started).filter(|_| outstanding.has_timeout && !record.started.contains(&task.number));
    drop(record);
    let mut future =
        pin!(AssertUnwindSafe(ID.scope(id, machine.make_task(task.number, ctx))).catch_unwind());
    let result = poll_fn(|context| {
        let polled = future.as_mut().poll(context);
        if let Some(started) = started.take_if(|_| polled.is_pending()) {
            started();
        }
        polled
    });
    let result = result
        .await
        .map_err(|panic| Error::SetAside(format!("a task ended in {}", panic_text(&*panic))))?;
    let Some(result) = result else { return Ok(None) };
    let json = without_panic(|| {
        serde_json::to_string(&result)
            .map_err(|error| Error::SetAside(format!("a task's result can't be stored: {error}")))
    })?;
    limits::check("a task's result", json.len(), limits::MESSAGE).map_err(Error::set_aside)?;
    Ok(Some(json))
}
