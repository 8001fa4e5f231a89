//! What a machine knows of its tasks and listeners. Their futures live in a runner.

use super::Unobserved;
use core::fmt;

/// A running task's number among all that its runner has. In a durable machine it is the task's id.
pub type Ticket = u32;

/// The status of one task or listener.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Activity {
    /// Whether the task has finished since its state was entered.
    pub(crate) has_finished: bool,
    pub(crate) in_runner: Unobserved<InRunner>,
}

impl Activity {
    #[inline]
    pub(crate) fn forget_runner(&mut self) {
        self.in_runner = InRunner::NONE;
    }
}

/// The part of that status which belongs to a runner or a host. It doesn't count when machines are
/// compared.
#[derive(Clone, Copy)]
#[cfg_attr(not(feature = "run"), expect(dead_code, reason = "a machine is the same in any build"))]
pub(crate) struct InRunner {
    pub ticket: Option<Ticket>,
    /// Whether the last result waits in the runner, because the machine gave it back.
    pub is_blocked: bool,
    /// Whether a listener has yet to give a result in this round.
    pub has_turn: bool,
    /// Whether a host of durable machines has said that the task is under way.
    pub has_started: bool,
}

impl InRunner {
    const NONE: Unobserved<Self> =
        Unobserved(Self { ticket: None, is_blocked: false, has_turn: false, has_started: false });
}

/// The status of each of a machine's tasks and listeners, in written order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Activities<const COUNT: usize>(pub [Activity; COUNT]);

impl<const COUNT: usize> Activities<COUNT> {
    pub const IDLE: Self =
        Self([Activity { has_finished: false, in_runner: InRunner::NONE }; COUNT]);

    #[inline]
    pub fn is_running(&self, task: usize) -> bool {
        self.0[task].in_runner.0.ticket.is_some()
    }

    pub fn has_finished(&self, task: usize) -> bool {
        self.0[task].has_finished
    }

    /// Takes the task's ticket away, which tells the runner to drop its future.
    #[inline]
    pub fn stop(&mut self, task: usize) -> Option<Ticket> {
        self.0[task].in_runner.0.is_blocked = false;
        self.0[task].in_runner.0.has_started = false;
        self.0[task].in_runner.0.ticket.take()
    }

    /// Stops the task because its state is left. The task runs again when the state is next
    /// entered.
    #[inline]
    pub fn end(&mut self, task: usize) -> Option<Ticket> {
        self.0[task].has_finished = false;
        self.stop(task)
    }

    pub fn end_from(&mut self, first: usize) {
        // A listener has no ticket. Its result stays blocked, since it is still to be delivered.
        for activity in &mut self.0[first..] {
            (activity.has_finished, activity.in_runner.0.has_started) = (false, false);
            activity.in_runner.0.is_blocked &= activity.in_runner.0.ticket.take().is_none();
        }
    }
}

impl<const COUNT: usize> Default for Activities<COUNT> {
    fn default() -> Self {
        Self::IDLE
    }
}

/// Lists the tasks that have finished.
impl<const COUNT: usize> fmt::Debug for Activities<COUNT> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Finished")?;
        f.debug_list().entries((0..COUNT).filter(|&task| self.0[task].has_finished)).finish()
    }
}

/// The path before an `=` with `events: Type;`, where only rustc knows whether it takes a value.
#[diagnostic::on_unimplemented(
    message = "this can't make an event of the future's `{Output}`",
    label = "not a variant that takes it",
    note = "name a variant with one field of that type, or with none if it is `()`"
)]
pub trait WrapOutput<Output, Event, const TAKES_IT: bool> {
    fn wrap(self, output: Output) -> Event;
}

#[diagnostic::do_not_recommend]
impl<Output, Event, F: FnOnce(Output) -> Event> WrapOutput<Output, Event, true> for F {
    #[inline]
    fn wrap(self, output: Output) -> Event {
        self(output)
    }
}

#[diagnostic::do_not_recommend]
impl<Event> WrapOutput<(), Event, false> for Event {
    #[inline]
    fn wrap(self, (): ()) -> Event {
        self
    }
}

/// Without the feature `run` there is no runner, so a task's future is only type-checked.
#[cfg(not(feature = "run"))]
pub fn wrap<F: IntoFuture, E>(_: F, _: impl FnMut(F::Output) -> E) {}
