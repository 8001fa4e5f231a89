//! What the two diagram formats share: which arrows there are, and what their labels say.

use super::{Chart, Highlights, State, Transition, Trigger};
use crate::Machine;
use core::fmt::{self, Formatter, Write};

type Writer = fn(&Diagram<'_>, &mut Formatter<'_>) -> fmt::Result;

/// A chart as the text of a diagram. Print it, or write it to any [`fmt::Write`].
#[derive(Clone, Copy)]
pub struct Diagram<'c> {
    pub(super) chart: &'c Chart,
    machine: Option<&'c dyn Highlights>,
    write: Writer,
}

/// All transitions from one place to another, drawn as one arrow with a line for each.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Arrow {
    /// `None` for the machine.
    pub source: Option<&'static str>,
    pub target: &'static str,
}

/// How a format keeps users' text from being read as its own syntax.
pub(super) struct Escape {
    pub text: fn(&str, &mut dyn Write) -> fmt::Result,
    pub line_break: &'static str,
}

impl<'c> Diagram<'c> {
    pub(super) const fn new(chart: &'c Chart, write: Writer) -> Self {
        Self { chart, machine: None, write }
    }

    /// Highlights the active states of `machine`.
    ///
    /// # Panics
    ///
    /// If this is not the chart of `machine`.
    #[must_use]
    #[track_caller]
    pub fn highlight<M: Machine>(self, machine: &'c M) -> Self {
        self.chart.assert_describes::<M>();
        Self { machine: Some(machine), ..self }
    }

    /// Names can't serve as ids: some are keywords of the formats.
    pub(super) fn number(&self, name: &str) -> usize {
        self.chart.position(name).map_or(0, |position| position + 1)
    }

    pub(super) fn is_active(&self, state: &State) -> bool {
        self.machine
            .zip(self.chart.position(state.name))
            .is_some_and(|(machine, at)| machine.is_active(at))
    }

    pub(super) fn has_children(&self, name: &str) -> bool {
        self.chart.children(Some(name)).next().is_some()
    }

    /// Whether the machine itself has anything to show, which is drawn as a state "any state".
    pub(super) fn has_any_state(&self) -> bool {
        self.chart.transitions.iter().any(|t| t.source().is_none())
            || !self.chart.machine.defers.is_empty()
    }

    pub(super) fn arrows(&self) -> impl Iterator<Item = Arrow> {
        let all = || {
            self.chart
                .transitions
                .iter()
                .flat_map(|t| t.targets().map(|target| Arrow { source: t.source(), target }))
        };
        all()
            .enumerate()
            .filter(move |&(index, arrow)| !all().take(index).any(|earlier| earlier == arrow))
            .map(|(_, arrow)| arrow)
    }

    pub(super) fn write_label(
        &self,
        arrow: Arrow,
        escape: &Escape,
        f: &mut dyn Write,
    ) -> fmt::Result {
        let own = self
            .chart
            .transitions
            .iter()
            .filter(|t| t.source() == arrow.source && t.targets().any(|to| to == arrow.target));
        for (index, transition) in own.enumerate() {
            f.write_str(if index > 0 { escape.line_break } else { "" })?;
            write_transition(transition, escape, f)?;
        }
        Ok(())
    }

    /// What happens without leaving `state` (`None` for the machine), each after a line break.
    pub(super) fn write_inner_lines(
        &self,
        state: Option<&State>,
        escape: &Escape,
        f: &mut dyn Write,
    ) -> fmt::Result {
        let name = state.map(State::name);
        for transition in
            self.chart.transitions.iter().filter(|t| t.source() == name && t.targets.is_empty())
        {
            f.write_str(escape.line_break)?;
            write_transition(transition, escape, f)?;
            f.write_str(" / stay")?;
        }
        for event in self.chart.deferred_by(state.unwrap_or(&self.chart.machine)) {
            f.write_str(escape.line_break)?;
            (escape.text)(event, f)?;
            f.write_str(" / defer")?;
        }
        Ok(())
    }
}

fn write_transition(transition: &Transition, escape: &Escape, f: &mut dyn Write) -> fmt::Result {
    let (word, text) = match transition.trigger {
        Trigger::Event(pattern) => ("", pattern),
        Trigger::After(duration) => ("after ", duration),
        Trigger::Always => ("always", ""),
        Trigger::Update => ("update", ""),
        Trigger::Done => ("done", ""),
    };
    f.write_str(word)?;
    (escape.text)(text, f)?;
    for condition in transition.guard.into_iter().chain(transition.arm) {
        // A long condition beside its trigger would push the states far apart.
        f.write_str(if condition.len() > 20 { escape.line_break } else { " " })?;
        f.write_char('[')?;
        (escape.text)(condition, f)?;
        f.write_char(']')?;
    }
    Ok(())
}

pub(super) fn indent(depth: usize, f: &mut dyn Write) -> fmt::Result {
    (0..depth).try_for_each(|_| f.write_str("    "))
}

impl fmt::Display for Diagram<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        (self.write)(self, f)
    }
}

impl fmt::Debug for Diagram<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.debug_struct("Diagram").field("chart", &self.chart.name()).finish_non_exhaustive()
    }
}
