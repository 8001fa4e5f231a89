//! What the two diagram formats share: which arrows there are, and what their labels say.

use super::{Chart, Highlights, State, Transition, Trigger};
use crate::Machine;
use core::fmt::{self, Formatter, Write};
use fsm_chart::{NodeId, Tree};

type Writer = fn(&Diagram<'_>, &mut Formatter<'_>) -> fmt::Result;

/// A chart as the text of a diagram. Print it, or write it to any [`fmt::Write`].
#[derive(Clone, Copy)]
pub struct Diagram<'c> {
    pub(super) chart: &'c Chart,
    machine: Option<&'c dyn Highlights>,
    write: Writer,
}

/// All transitions from one place to another, drawn as one arrow with a line for each. States go by
/// number, since some names are keywords of the formats.
#[derive(Clone, Copy)]
pub(super) struct Arrow {
    pub source: NodeId,
    pub target: NodeId,
}

impl Arrow {
    fn stands_for(self, transition: &Transition) -> bool {
        transition.own().source == self.source
            && self.target.is_among(transition.own_branch().targets.all())
    }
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

    pub(super) fn is_active(&self, state: &State) -> bool {
        self.machine.is_some_and(|machine| machine.is_active(state.id))
    }

    pub(super) fn has_children(&self, state: NodeId) -> bool {
        !self.chart.data.is_leaf(state)
    }

    /// The states and histories directly inside.
    pub(super) fn children(&self, state: NodeId) -> impl Iterator<Item = &'static State> {
        self.chart.states.iter().filter(move |child| child.own().node.parent == state)
    }

    /// Whether the machine itself has anything to show, which is drawn as a state "any state".
    pub(super) fn has_any_state(&self) -> bool {
        self.chart.transitions.iter().any(|t| t.source().is_none())
            || self.chart.machine().defers().next().is_some()
            || self.chart.child_machines().any(|child| child.state().is_none())
            || self.chart.invariants().next().is_some()
            || self.chart.activities().any(|activity| activity.state().is_none())
    }

    /// Visits each arrow once, in written order.
    pub(super) fn each_arrow(&self, visit: &mut dyn FnMut(Arrow) -> fmt::Result) -> fmt::Result {
        let all = self.chart.transitions;
        for (index, transition) in all.iter().enumerate() {
            for &target in transition.own_branch().targets.all() {
                let arrow = Arrow { source: transition.own().source, target };
                if !all[..index].iter().any(|earlier| arrow.stands_for(earlier)) {
                    visit(arrow)?;
                }
            }
        }
        Ok(())
    }

    pub(super) fn write_label(
        &self,
        arrow: Arrow,
        escape: &Escape,
        f: &mut dyn Write,
    ) -> fmt::Result {
        let own = self.chart.transitions.iter().filter(|t| arrow.stands_for(t));
        for (index, transition) in own.enumerate() {
            f.write_str(if index > 0 { escape.line_break } else { "" })?;
            write_transition(transition, escape, f)?;
        }
        Ok(())
    }

    /// What happens without leaving `state`, each after a line break.
    pub(super) fn write_inner_lines(
        &self,
        state: &State,
        escape: &Escape,
        f: &mut dyn Write,
    ) -> fmt::Result {
        for invariant in state.invariants() {
            f.write_str(escape.line_break)?;
            ["invariant ", invariant].iter().try_for_each(|piece| (escape.text)(piece, f))?;
        }
        for child in self.chart.child_machines().filter(|child| child.own().state == state.id) {
            let (open, key, close) = child.key().map_or(("", "", ""), |key| ("[", key, "]"));
            f.write_str(escape.line_break)?;
            let pieces = ["child ", child.name(), open, key, close, ": ", child.chart.name()];
            pieces.iter().try_for_each(|piece| (escape.text)(piece, f))?;
        }
        for activity in self.chart.data.activities.iter().filter(|own| own.state == state.id) {
            let (event, equals) = activity.event.map_or(("", ""), |event| (event, " = "));
            f.write_str(escape.line_break)?;
            let pieces = [activity.word(), " ", event, equals, activity.future];
            pieces.iter().try_for_each(|piece| (escape.text)(piece, f))?;
            activity.guard.map_or(Ok(()), |guard| write_condition(guard, escape, f))?;
        }
        for transition in self
            .chart
            .transitions
            .iter()
            .filter(|t| t.own().source == state.id && t.targets().next().is_none())
        {
            f.write_str(escape.line_break)?;
            write_transition(transition, escape, f)?;
            match transition.child().filter(|_| transition.own().forwards()) {
                Some(child) => {
                    f.write_str(" / forward to ")?;
                    (escape.text)(child, f)?;
                }
                None => f.write_str(" / stay")?,
            }
        }
        for (event, guard) in state.deferrals() {
            f.write_str(escape.line_break)?;
            (escape.text)(event, f)?;
            guard.map_or(Ok(()), |guard| write_condition(guard, escape, f))?;
            f.write_str(" / defer")?;
        }
        Ok(())
    }
}

fn write_transition(transition: &Transition, escape: &Escape, f: &mut dyn Write) -> fmt::Result {
    let (word, text) = match transition.trigger() {
        Trigger::Event(text) | Trigger::Forward(text) | Trigger::ChildDone(text) => ("", text),
        Trigger::After(duration) => ("after ", duration),
        Trigger::Every(duration) => ("every ", duration),
        Trigger::Always => ("always", ""),
        Trigger::Update => ("update", ""),
        Trigger::Done => ("done", ""),
        Trigger::DoneIn(finals) => ("done", finals),
    };
    f.write_str(word)?;
    if let Some(name) = transition.timer() {
        [name, " = "].iter().try_for_each(|piece| (escape.text)(piece, f))?;
    }
    (escape.text)(text, f)?;
    let mut conditions = transition.guard().into_iter().chain(transition.arm());
    conditions.try_for_each(|condition| write_condition(condition, escape, f))
}

fn write_condition(condition: &str, escape: &Escape, f: &mut dyn Write) -> fmt::Result {
    // A long condition beside its trigger would push the states far apart.
    f.write_str(if condition.len() > 20 { escape.line_break } else { " " })?;
    f.write_char('[')?;
    (escape.text)(condition, f)?;
    f.write_char(']')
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
