//! A step, taken apart into the fields of an event.

use crate::Step;
use core::fmt::{self, Debug, Display, Formatter};
use tracing::field::{DebugValue, Value, debug};

/// The fields of the `tracing` event for one step. It prints as the step's line.
#[derive(Default)]
pub struct Entry {
    step: Option<Step>,
    pub kind: &'static str,
    pub state: Option<&'static str>,
    pub target: Option<&'static str>,
    pub trigger: Option<&'static str>,
    pub guard: Option<&'static str>,
    /// The name of the event, output, child, timer, task or block.
    pub name: Option<&'static str>,
}

impl Entry {
    pub fn of(step: Step) -> Self {
        let plain = |kind| Entry { step: Some(step), kind, ..Entry::default() };
        let in_state = |kind, state| Entry { state: Some(state), ..plain(kind) };
        let named = |kind, name| Entry { name: Some(name), ..plain(kind) };
        match step {
            Step::Enter { state } => in_state("enter", state),
            Step::Exit { state } => in_state("exit", state),
            Step::Update { state } => in_state("update", state),
            Step::Transition { source, target, trigger } => {
                Entry { target, trigger: Some(trigger), ..in_state("transition", source) }
            }
            Step::Rejected { source, trigger, guard } => {
                Entry { trigger: Some(trigger), guard: Some(guard), ..in_state("guard", source) }
            }
            Step::Failed { state, block } => Entry { name: Some(block), ..in_state("fail", state) },
            Step::EventUnhandled { event } => named("unhandled", event),
            Step::EventRejected { event } => named("rejected", event),
            Step::EventFull { event } => named("full", event),
            Step::Deferred { event } => named("defer", event),
            Step::Dropped { event } => named("drop", event),
            Step::Emitted { output } => named("emit", output),
            Step::Start { child } => named("start", child),
            Step::Stop { child } => named("stop", child),
            Step::Restart { timer } => named("restart", timer),
            Step::Cancel { timer } => named("cancel", timer),
            Step::StartTask { task } => named("start task", task),
            Step::CancelTask { task } => named("cancel task", task),
        }
    }

    /// The entry for an event that the machine is given. It tells a caller's event from one that
    /// the machine raised.
    pub fn received(event: &'static str) -> Self {
        Entry { kind: "receive", name: Some(event), ..Entry::default() }
    }

    /// Whether the step may come in every frame, even though nothing changes.
    #[inline]
    pub fn is_polled(&self) -> bool {
        matches!(
            self.step,
            Some(
                Step::Update { .. }
                    | Step::Rejected { trigger: "on update" | "always", .. }
                    | Step::Transition { trigger: "on update", target: None, .. }
            )
        )
    }
}

impl Display for Entry {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self.step {
            Some(step) => Display::fmt(&step, f),
            None => write!(f, "{} {}", self.kind, self.name.unwrap_or_default()),
        }
    }
}

/// A field that the chart names. `Field(x).value()` keeps a number a number and a text a text, and
/// takes anything else by its `Debug`.
pub struct Field<'f, T>(pub &'f T);

pub trait AsValue<'f, T> {
    fn value(self) -> &'f T;
}

impl<'f, T: Value> AsValue<'f, T> for Field<'f, T> {
    #[inline]
    fn value(self) -> &'f T {
        self.0
    }
}

/// Its method takes a reference, so rustc tries it only if [`AsValue`] doesn't apply. Its result
/// doesn't name `T`, so a type with no `Debug` gives only one error.
pub trait AsDebug<'f, T> {
    fn value(&self) -> DebugValue<&'f dyn Debug>
    where
        T: Debug;
}

impl<'f, T> AsDebug<'f, T> for Field<'f, T> {
    #[inline]
    fn value(&self) -> DebugValue<&'f dyn Debug>
    where
        T: Debug,
    {
        debug(self.0)
    }
}
