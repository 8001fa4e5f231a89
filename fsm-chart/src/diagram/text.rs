//! What the arrows' labels say, and the lines inside a state.

use super::{Arrow, Diagram};
use crate::{Activity, BranchId, Chart, ChildId, NodeId, Tree, Trigger};
use core::fmt::{self, Write};

/// How a format keeps users' text from being read as its own syntax.
pub struct Escape {
    pub text: fn(&str, &mut dyn Write) -> fmt::Result,
    pub line_break: &'static str,
}

/// Something that happens without leaving a state.
#[derive(Clone, Copy)]
pub enum InnerLine<'d> {
    /// One of the chart's words, if any, and the user's text.
    Plain(&'static str, &'d str),
    Child(ChildId),
    Activity(&'d Activity<'d>),
    Stay(BranchId),
    /// An event, and its guard.
    Defer(&'d str, Option<&'d str>),
    /// How many states a fold hides.
    Hidden(usize),
}

impl<'d> Diagram<'d> {
    #[inline]
    pub(super) fn write_label(
        self,
        arrow: Arrow,
        escape: &Escape,
        f: &mut dyn Write,
    ) -> fmt::Result {
        self.branches_of(arrow).enumerate().try_for_each(|(place, branch)| {
            f.write_str(if place > 0 { escape.line_break } else { "" })?;
            self.write_branch(branch, escape, f)
        })
    }

    #[inline]
    pub fn inner_lines(self, state: NodeId) -> impl Iterator<Item = InnerLine<'d>> {
        let (Diagram { chart, notes }, plain) = (self, InnerLine::Plain);
        let details = (0..).map_while(move |line| notes.details(state, line));
        let pauses = chart.pauses.iter().filter(move |pause| pause.state == state);
        let invariants = chart.invariants.iter().filter(move |invariant| invariant.state == state);
        let children = (0..chart.children.len()).map(ChildId::at);
        let children = children.filter(move |child| chart.children[child.index()].state == state);
        let with_arms = move |child| {
            let arms = (0..).map_while(move |number| notes.arm(child, number));
            [InnerLine::Child(child)].into_iter().chain(arms.map(move |arm| plain("emits ", arm)))
        };
        let stays = self.branches().filter(move |branch| branch.1 == state && branch.2.is_empty());
        let hidden = notes.is_folded(state).then(|| InnerLine::Hidden(chart.below(state).size()));
        details
            .map(move |text| plain("", text))
            .chain(pauses.map(move |pause| plain("pause while ", pause.text)))
            .chain(invariants.map(move |invariant| plain("invariant ", invariant.text)))
            .chain(children.flat_map(with_arms))
            .chain(
                chart
                    .activities
                    .iter()
                    .filter(move |activity| activity.state == state)
                    .map(InnerLine::Activity),
            )
            .chain(stays.map(|stay| InnerLine::Stay(stay.0)))
            .chain(chart.deferrals(state).map(|(event, guard)| InnerLine::Defer(event, guard)))
            .take_while(move |_| !notes.is_brief())
            .chain(hidden)
    }

    #[inline]
    pub(super) fn has_inner_lines(self, state: NodeId) -> bool {
        self.inner_lines(state).next().is_some()
    }

    /// Writes the lines inside a state, each after a line break.
    #[inline]
    pub(super) fn write_inner_lines(
        self,
        state: NodeId,
        escape: &Escape,
        f: &mut dyn Write,
    ) -> fmt::Result {
        self.inner_lines(state).try_for_each(|line| {
            f.write_str(escape.line_break)?;
            self.write_inner_line(line, escape, f)
        })
    }

    #[inline]
    pub fn write_inner_line(
        self,
        line: InnerLine<'_>,
        escape: &Escape,
        f: &mut dyn Write,
    ) -> fmt::Result {
        let chart = self.chart;
        match line {
            InnerLine::Plain(word, text) => escape.pieces(&[word, text], f),
            InnerLine::Child(id) => {
                let (child, machine) = (&chart.children[id.index()], self.notes.machine_of(id));
                let (open, key, close) = child.key.map_or(("", "", ""), |key| ("[", key, "]"));
                escape.pieces(&["child ", child.name, open, key, close, ": ", machine], f)
            }
            InnerLine::Activity(activity) => {
                let (event, equals) = activity.event.map_or(("", ""), |event| (event, " = "));
                escape.pieces(&[activity.word(), " ", event, equals, activity.future], f)?;
                activity.guard.map_or(Ok(()), |guard| write_condition(guard, escape, f))
            }
            InnerLine::Stay(branch) => {
                self.write_branch(branch, escape, f)?;
                let transition = &chart.transitions[branch.transition.index()];
                if let Some(child) = transition.child.filter(|_| transition.forwards()) {
                    escape.pieces(&[" / forward to ", chart.children[child.index()].name], f)
                } else {
                    f.write_str(if self.notes.action(branch).is_none() { " / stay" } else { "" })
                }
            }
            InnerLine::Defer(event, guard) => {
                (escape.text)(event, f)?;
                guard.map_or(Ok(()), |guard| write_condition(guard, escape, f))?;
                f.write_str(" / defer")
            }
            InnerLine::Hidden(1) => f.write_str("(1 state inside)"),
            InnerLine::Hidden(count) => write!(f, "({count} states inside)"),
        }
    }

    #[inline]
    pub fn write_branch(self, branch: BranchId, escape: &Escape, f: &mut dyn Write) -> fmt::Result {
        let transition = &self.chart.transitions[branch.transition.index()];
        f.write_str(match transition.trigger {
            Trigger::Event | Trigger::ChildDone => "",
            _ => transition.words().trim_start_matches("on "),
        })?;
        if let Some(timer) = self.chart.named_timer(branch.transition) {
            escape.pieces(&[timer.name, " = "], f)?;
        }
        (escape.text)(self.chart.text_of(transition), f)?;
        if self.shown_as(transition.source) != transition.source {
            escape.pieces(&[" in ", self.chart.states[transition.source.index()].name], f)?;
        }
        if self.notes.is_brief() {
            return Ok(());
        }
        let arm = transition.branches.all()[branch.number].arm;
        for condition in transition.guard.into_iter().chain(arm) {
            write_condition(condition, escape, f)?;
        }
        let Some(action) = self.notes.action(branch) else { return Ok(()) };
        f.write_str(if action.len() > LONGEST_BESIDE { escape.line_break } else { " " })?;
        f.write_str("/ ")?;
        (escape.text)(action, f)
    }
}

impl Escape {
    #[inline]
    fn pieces(&self, pieces: &[&str], f: &mut dyn Write) -> fmt::Result {
        pieces.iter().try_for_each(|piece| (self.text)(piece, f))
    }
}

impl<'c> Chart<'c> {
    /// Each event that the state defers, with its guard.
    #[inline]
    pub fn deferrals(
        &self,
        state: NodeId,
    ) -> impl Iterator<Item = (&'c str, Option<&'c str>)> + use<'c> {
        let guarded = self.guarded_defers.iter().filter(move |defer| defer.state == state);
        let guarded =
            guarded.flat_map(|defer| defer.events.iter().map(|event| (event, Some(defer.guard))));
        let (plain, names) =
            (self.states[state.index()].defers.iter().map(|event| (event, None)), self.events);
        guarded.chain(plain).map(move |(event, guard)| (names[event.index()], guard))
    }
}

/// More text beside a trigger would push the states far apart.
const LONGEST_BESIDE: usize = 20;

#[inline]
fn write_condition(condition: &str, escape: &Escape, f: &mut dyn Write) -> fmt::Result {
    f.write_str(if condition.len() > LONGEST_BESIDE { escape.line_break } else { " " })?;
    f.write_char('[')?;
    (escape.text)(condition, f)?;
    f.write_char(']')
}
