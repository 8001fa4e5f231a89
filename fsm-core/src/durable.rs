//! A machine that is stored between its steps, and whose tasks run apart from it.
//!
//! `#[fsm(durable)]` implements [`Durable`]. The package `fsm-durable` builds on it, and is what most
//! programs want: see the [manual](crate::manual::workflows).

use crate::Outcome;
use crate::runtime::Activity;
use crate::runtime::child::family::{self, Command};
use crate::runtime::child::{CallPart, DeliveryOf};
use crate::runtime::durable::StoreResults;
use crate::runtime::run::MachineCall;
use crate::runtime::snapshot::Probe;
use alloc::{boxed::Box, vec::Vec};
use core::cell::{Cell, RefCell};
use core::fmt::{self, Debug, Formatter};
use core::{pin::Pin, time::Duration};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer, ser};

/// How long a child's timer waits to be tried again, after its step has failed and an `on error`
/// has taken the error.
const RETRY: Duration = Duration::from_secs(60);

/// Identifies a task among all that its machine has ever had. A state that is entered again gets
/// new numbers for its tasks.
///
/// A snapshot keeps these numbers only in a human-readable format, such as JSON.
pub type TaskNumber = u32;

/// An unfinished task of an active state. [`Durable::tasks`] lists them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Task {
    /// The id stays the same until the task has finished or its state is left.
    pub id: TaskNumber,
    /// Whether the task's state has an `after`. Such a timer doesn't run until the host calls
    /// [`note_started`](Durable::note_started).
    pub has_timeout: bool,
}

/// The future that runs one task. It gives `None` at once if the machine has no such task.
pub type TaskFuture<'c, M> = Pin<Box<dyn Future<Output = Option<TaskResult<M>>> + Send + 'c>>;

/// The result of a finished task. It is serialized as an event of the machine that declared the
/// task, which may be a child.
pub struct TaskResult<M: Durable>(#[doc(hidden)] pub DeliveryOf<M>);

/// The event type of a machine without events, and the output type of a machine without outputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Nothing {}

/// What a host needs in order to step a machine with all its children. A host is the program that
/// stores machines and runs their tasks.
///
/// The methods have the same signatures whether or not the machine has a context, outputs or
/// errors.
///
/// After an error or a panic, go back to the last snapshot.
///
/// ```
/// use core::time::Duration;
/// use fsm_core::durable::Durable;
///
/// fsm_core::state_machine! {
///     #[fsm(durable)]
///     machine Quote {
///         events: u32;
///         initial Asking;
///         state Asking { task async { 7 }; on _ => Known; after 5s => Asking; }
///         final state Known;
///     }
/// }
///
/// let (mut quote, mut next_id) = (Quote::new(), 0);
/// let first = quote.tasks(&mut next_id)[0].id;
/// assert_eq!(quote.next_wake(), None);
/// quote.note_started(first);
///
/// let fired = quote.advance_to_timer(Duration::from_secs(60), Duration::ZERO, &(), &mut Vec::new());
/// assert_eq!(fired, Ok(Some(Duration::from_secs(5))));
/// assert_ne!(quote.tasks(&mut next_id)[0].id, first);
/// ```
pub trait Durable: StoreResults + Serialize + DeserializeOwned + Send + 'static {
    /// The name under which the machine is stored.
    const NAME: &'static str;
    /// The arguments of `new`: `()` for none, the type itself for one, and a tuple for more.
    type Arguments;
    /// The type behind the context's reference, or `()`.
    type Context: ?Sized;
    /// The machine's events, or [`Nothing`].
    type Event: Serialize + DeserializeOwned;
    /// The machine's outputs, or [`Nothing`].
    type Output;
    /// The type after `error:`, or `Infallible`.
    type Error: Debug;

    /// Calls `new`.
    fn start(
        arguments: Self::Arguments,
        ctx: &Self::Context,
        out: &mut Vec<Self::Output>,
    ) -> Result<Self, Self::Error>;

    /// Calls `handle`.
    fn take_event(
        &mut self,
        event: Self::Event,
        ctx: &Self::Context,
        out: &mut Vec<Self::Output>,
    ) -> Result<Outcome<Self::Event>, Self::Error>;

    /// Makes the future for one of the outstanding tasks. This consumes the machine, so call it on
    /// a copy, such as a restored one.
    fn make_task(self, id: TaskNumber, ctx: &Self::Context) -> TaskFuture<'_, Self>;

    #[doc(hidden)]
    fn call(
        &mut self,
        call: MachineCall<DeliveryOf<Self>>,
        ctx: &Self::Context,
        out: &mut Vec<Self::Output>,
    ) -> Result<Option<DeliveryOf<Self>>, Self::Error>;

    /// Takes the steps that are due with no time passing. Call it once after restoring the machine.
    fn settle(
        &mut self,
        ctx: &Self::Context,
        out: &mut Vec<Self::Output>,
    ) -> Result<(), Self::Error> {
        host(self, Duration::ZERO);
        self.call(MachineCall::CallPart(CallPart::Open), ctx, out).map(drop)
    }

    /// Lets time pass until one timer has fired, and returns the time that passed. If no timer is
    /// due within `dt`, all of `dt` passes and the result is `None`.
    ///
    /// `lag` is how long ago `dt` ended by the wall clock. An `every` that fires skips the periods
    /// that have already ended by that clock.
    fn advance_to_timer(
        &mut self,
        dt: Duration,
        lag: Duration,
        ctx: &Self::Context,
        out: &mut Vec<Self::Output>,
    ) -> Result<Option<Duration>, Self::Error> {
        host(self, Duration::ZERO);
        let wait = family::due(self).map(|wait| wait.left()).filter(|&wait| wait <= dt);
        family::pass_time(self, wait.unwrap_or(dt));
        let Some(wait) = wait else { return Ok(None) };
        host(self, (dt - wait).saturating_add(lag));
        self.call(MachineCall::CallPart(CallPart::Fire), ctx, out).map(|_| Some(wait))
    }

    /// The time until a timer is due. An `after` doesn't count while it waits for its state's task
    /// to start.
    fn next_wake(&mut self) -> Option<Duration> {
        host(self, Duration::ZERO);
        let retry = (family::failed_timers(self) > 0).then_some(RETRY);
        family::due(self).map(|wait| wait.left()).into_iter().chain(retry).min()
    }

    /// Lists the outstanding tasks of the machine and its children, at any depth. A task that has
    /// no id yet gets `next_id`, which then goes up by one.
    fn tasks(&mut self, next_id: &mut TaskNumber) -> Vec<Task> {
        let (next_id, all) = (Cell::from_mut(next_id), RefCell::new(Vec::new()));
        let list = |task: &mut Activity, has_timeout| {
            let ticket = &mut task.in_runner.0.ticket;
            let id = *ticket.get_or_insert_with(|| next_id.replace(next_id.get().wrapping_add(1)));
            all.borrow_mut().push(Task { id, has_timeout });
        };
        host(self, Duration::ZERO);
        family::apply(self, Command::Tasks(&list));
        all.into_inner()
    }

    /// Starts the `after` timers that wait for this task. A snapshot doesn't record this call, so
    /// repeat it after restoring the machine.
    fn note_started(&mut self, id: TaskNumber) {
        let note = |task: &mut Activity, _| {
            task.in_runner.0.has_started |= task.in_runner.0.ticket == Some(id)
        };
        family::apply(self, Command::Tasks(&note));
    }

    /// Reads a serialized [`TaskResult`]. Gives `None` if the task is no longer outstanding.
    fn task_result<'de, D: Deserializer<'de>>(
        &self,
        id: TaskNumber,
        result: D,
    ) -> Result<Option<TaskResult<Self>>, D::Error> {
        Ok(self.read_result(id, result)?.map(TaskResult))
    }

    /// Hands the machine the result that [`task_result`](Self::task_result) has just read.
    ///
    /// Returns `false` if the machine can't take the result yet, because the task's state is paused
    /// or a queue is full. Try again after a later step.
    fn finish_task(
        &mut self,
        result: TaskResult<Self>,
        ctx: &Self::Context,
        out: &mut Vec<Self::Output>,
    ) -> Result<bool, Self::Error> {
        Ok(self.call(MachineCall::Deliver(result.0), ctx, out)?.is_none())
    }
}

/// Tells the machine and its children that a host steps them. This is repeated in each call,
/// because a child that has just started doesn't know yet.
fn host(machine: &mut impl Durable, lag: Duration) {
    family::apply(machine, Command::Host(lag));
}

impl<M: Durable> Serialize for TaskResult<M> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        M::write_result(&self.0, serializer)
    }
}

impl<M: Durable> Debug for TaskResult<M> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.debug_struct("TaskResult").finish_non_exhaustive()
    }
}

/// Serializes a value as it is, but fails where the format is
/// [known to lose](crate::manual::snapshots#what-cant-be-saved) something of it.
#[derive(Clone, Copy, Debug)]
pub struct Lossless<'v, T: ?Sized>(pub &'v T);

impl<T: Serialize + ?Sized> Serialize for Lossless<'_, T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match Probe::like(&serializer).loss(self.0) {
            Some(what) => Err(ser::Error::custom(format_args!("this format can't keep {what}"))),
            None => self.0.serialize(serializer),
        }
    }
}
