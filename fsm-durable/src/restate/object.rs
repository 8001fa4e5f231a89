//! The handlers that Restate calls. It runs one `step` at a time for each key, and the shared ones beside it.

use super::Restate;
use super::plan::{self, Answer, Bookkeeping, Plan, Request, WaitEnd, Waiter};
use crate::client::Address;
use crate::record::Record;
use crate::time::{self, Nanos};
use crate::workflow::{AnyWorkflow, Command};
use crate::{Input, Output, Registry, TaskId};
use restate_sdk::context::RequestTarget;
use restate_sdk::prelude::*;
use tokio::sync::oneshot;

const RECORD: &str = "record";
const BOOKKEEPING: &str = "bookkeeping";

/// One workflow in one worker.
pub struct Object {
    pub machine: &'static str,
    pub registry: Registry,
    pub restate: Restate,
    pub worker_started: Nanos,
}

impl Object {
    /// A second object takes the outputs, so that a slow handler holds up no step, and may send to this machine.
    pub fn outputs_name(&self) -> String {
        format!("{}.outputs", self.machine)
    }

    fn workflow(&self) -> &dyn AnyWorkflow {
        &*self.registry.workflows[self.machine]
    }

    pub async fn step(&self, ctx: ObjectContext<'_>, request: Request) -> HandlerResult<Answer> {
        let (key, caller) = (ctx.key(), request.caller);
        let record = ctx.get::<Vec<u8>>(RECORD).await?;
        let Json(bookkeeping) =
            ctx.get::<Json<Bookkeeping>>(BOOKKEEPING).await?.unwrap_or_default();
        let decide = || async {
            let record = record.as_deref().map(String::from_utf8_lossy);
            let plan = plan::plan(
                self.workflow(),
                key,
                record.as_deref(),
                bookkeeping.clone(),
                request,
                self.worker_started,
            );
            plan.error
                .iter()
                .filter(|_| plan.sets_aside)
                .for_each(|error| self.registry.report(self.machine, key, error));
            Ok(Json(plan))
        };
        let Json(plan) = ctx.run(decide).await?;
        let result = plan.error.clone().map_or(Ok(plan.outcome), Err);
        let born = plan.record.as_deref().and_then(Record::born_in);
        self.carry_out(&ctx, plan, &bookkeeping).await?;
        Ok(Answer { caller, born, result })
    }

    /// Restate stores these in order, so no task or output gets ahead of its record.
    async fn carry_out(
        &self,
        ctx: &ObjectContext<'_>,
        mut plan: Plan,
        old_bookkeeping: &Bookkeeping,
    ) -> HandlerResult<()> {
        let own = |handler| RequestTarget::object(self.machine, ctx.key(), handler);
        if let Some(record) = plan.record {
            ctx.set(RECORD, record.into_bytes());
        }
        for invocation in plan.cancel {
            ctx.invocation_handle(invocation).cancel();
        }
        for output in plan.outputs {
            ctx.request::<_, ()>(
                RequestTarget::object(self.outputs_name(), ctx.key(), "deliver"),
                Json(output),
            )
            .send();
        }
        if let Some((due, wait)) = plan.alarm {
            ctx.request::<_, ()>(
                own("step"),
                Json(Request { is_alarm: true, ..Request::wake(due) }),
            )
            .send_after(wait);
        }
        for (awakeable, end) in plan.wait_ends {
            ctx.resolve_awakeable(&awakeable, Json(end));
        }
        let sent = Vec::from_iter(
            plan.start.iter().map(|&task| ctx.request::<_, ()>(own("task"), Json(task)).send()),
        );
        for (task, sent) in plan.start.into_iter().zip(sent) {
            plan.bookkeeping.tasks.push((task, sent.await?.invocation_id().to_owned()));
        }
        if plan.removes {
            ctx.clear_all();
        } else if plan.bookkeeping != *old_bookkeeping {
            ctx.set(BOOKKEEPING, Json(plan.bookkeeping));
        }
        Ok(())
    }

    pub async fn get(&self, ctx: SharedObjectContext<'_>, (): ()) -> HandlerResult<Option<String>> {
        Ok(ctx
            .get::<Vec<u8>>(RECORD)
            .await?
            .map(|record| String::from_utf8_lossy(&record).into_owned()))
    }

    pub async fn wait(
        &self,
        ctx: SharedObjectContext<'_>,
        (state, came): (String, Nanos),
    ) -> HandlerResult<WaitEnd> {
        let (awakeable, end) = ctx.awakeable::<Json<WaitEnd>>();
        let request = Request { waiter: Some(Waiter { state, awakeable }), ..Request::wake(came) };
        ctx.request::<_, ()>(RequestTarget::object(self.machine, ctx.key(), "step"), Json(request))
            .send();
        Ok(end.await?.0)
    }

    /// If the worker dies, Restate calls this again. What the task has to tell goes through the ingress,
    /// since a second run may differ from the first, and a journal must not.
    pub async fn task(&self, ctx: SharedObjectContext<'_>, task: TaskId) -> HandlerResult<()> {
        let Some(record) = ctx.get::<Vec<u8>>(RECORD).await? else { return Ok(()) };
        let (ingress, at) =
            (&self.restate.0, Address { machine: self.machine, key: ctx.key().to_owned() });
        let (started, has_started) = oneshot::channel();
        let tell_start = async {
            if let Ok(came) = has_started.await {
                ingress.tell(&at, Command::Step(Input::TaskStarted(task)), came).await;
            }
        };
        let run = async {
            let record = String::from_utf8_lossy(&record).into_owned();
            let end = self
                .workflow()
                .run_task(record, task, Box::new(|| _ = started.send(time::now())))
                .await;
            (end, time::now())
        };
        // Nothing resolves it, but it ends when the invocation is cancelled.
        let (_, cancelled) = ctx.awakeable::<()>();
        tokio::select! {
            biased;
            _ = cancelled => {}
            ((end, came), ()) = async { tokio::join!(run, tell_start) } => {
                ingress.tell(&at, end, came).await;
            }
        }
        Ok(())
    }

    /// After an error, Restate calls this again, and the machine's later outputs wait.
    pub async fn deliver(
        &self,
        ctx: ObjectContext<'_>,
        output: Output<crate::Json>,
    ) -> HandlerResult<()> {
        let result = self.workflow().deliver(output, self.restate.client()).await;
        Ok(result.inspect_err(|why| self.registry.report(self.machine, ctx.key(), why))?)
    }
}
