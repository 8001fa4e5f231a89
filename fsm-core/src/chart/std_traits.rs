//! Comparing and printing a chart's public types by their contents, not by the addresses of their
//! data.

use super::{Activity, Chart, Child, State, Transition};
use core::fmt;

impl PartialEq for State {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        (self.name(), self.kind(), self.parent()) == (other.name(), other.kind(), other.parent())
            && self.initial().eq(other.initial())
            && self.deferrals().eq(other.deferrals())
    }
}

impl Eq for State {}

impl PartialEq for Transition {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        let parts = |t: &Self| (t.source(), t.trigger(), t.guard(), t.arm(), t.child(), t.timer());
        parts(self) == parts(other) && self.targets().eq(other.targets())
    }
}

impl Eq for Transition {}

/// Prints as a list.
struct Listed<F>(F);

impl<I: Iterator<Item: fmt::Debug>, F: Fn() -> I> fmt::Debug for Listed<F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.0()).finish()
    }
}

impl fmt::Debug for Chart {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut chart = f.debug_struct("Chart");
        chart.field("machine", &self.machine()).field("states", &self.states);
        chart.field("events", &self.events()).field("transitions", &self.transitions);
        if !self.outputs().is_empty() {
            chart.field("outputs", &self.outputs());
        }
        if !self.machines.is_empty() {
            chart.field("child_machines", &Listed(|| self.child_machines()));
        }
        if self.activities().len() > 0 {
            chart.field("activities", &Listed(|| self.activities()));
        }
        chart.finish()
    }
}

impl fmt::Debug for Activity {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Activity")
            .field("state", &self.state())
            .field("listens", &self.listens())
            .field("event", &self.event())
            .field("future", &self.future())
            .field("guard", &self.guard())
            .finish()
    }
}

impl fmt::Debug for Child {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Child")
            .field("name", &self.name())
            .field("state", &self.state())
            .field("key", &self.key())
            .field("chart", &self.chart.name())
            .finish()
    }
}

impl fmt::Debug for State {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("State")
            .field("name", &self.name())
            .field("kind", &self.kind())
            .field("parent", &self.parent())
            .field("initial", &Listed(|| self.initial()))
            .field("defers", &Listed(|| self.defers()))
            .finish()
    }
}

impl fmt::Debug for Transition {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Transition")
            .field("source", &self.source())
            .field("trigger", &self.trigger())
            .field("guard", &self.guard())
            .field("arm", &self.arm())
            .field("targets", &Listed(|| self.targets()))
            .finish()
    }
}
