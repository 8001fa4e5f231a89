//! What all pictures of a chart share: which arrows there are, and what their labels say.
//!
//! Every function is `#[inline]`, so that only a program that draws pays to compile it.

mod graphviz;
mod mermaid;

use crate::{Chart, ChildId, MACHINE, NodeId, TransitionId, Tree, Trigger};
use core::fmt::{self, Write};

/// What a picture shows beyond the chart.
pub trait Notes {
    fn is_active(&self, state: NodeId) -> bool;

    fn machine_of(&self, child: ChildId) -> &str;

    /// Lines for its fields and blocks.
    fn details(&self, _state: NodeId, _line: usize) -> Option<&str> {
        None
    }

    fn action(&self, _transition: TransitionId, _branch: usize) -> Option<&str> {
        None
    }

    /// Whether only states and triggers are shown.
    fn is_brief(&self) -> bool {
        false
    }
}

#[derive(Clone, Copy)]
pub struct Diagram<'d> {
    pub chart: &'d Chart<'d>,
    pub notes: &'d dyn Notes,
}

/// All transitions from one place to another, drawn as one arrow with a line for each. States go by
/// number, since some names are keywords of the formats.
#[derive(Clone, Copy)]
pub struct Arrow {
    pub source: NodeId,
    pub target: NodeId,
}

/// How a format keeps users' text from being read as its own syntax.
pub struct Escape {
    pub text: fn(&str, &mut dyn Write) -> fmt::Result,
    pub line_break: &'static str,
}

impl Escape {
    #[inline]
    fn line(&self, pieces: &[&str], f: &mut dyn Write) -> fmt::Result {
        f.write_str(self.line_break)?;
        pieces.iter().try_for_each(|piece| (self.text)(piece, f))
    }
}

impl<'d> Diagram<'d> {
    /// The states and histories directly inside.
    #[inline]
    pub fn children(self, state: NodeId) -> impl Iterator<Item = NodeId> {
        self.chart
            .nodes()
            .filter(move |&child| child != MACHINE && self.chart.parent(child) == state)
    }

    /// Of a history: its default.
    #[inline]
    pub fn initial(self, node: NodeId) -> &'d [NodeId] {
        self.chart.states[node.index()].initial.all()
    }

    /// Each with its transition and its place there.
    #[inline]
    fn branches(self) -> impl Iterator<Item = (TransitionId, usize, NodeId, &'d [NodeId])> {
        self.chart.transitions.iter().enumerate().flat_map(|(id, transition)| {
            let branches = transition.branches.all().iter().enumerate();
            branches.map(move |(branch, own)| {
                (TransitionId::at(id), branch, transition.source, own.targets.all())
            })
        })
    }

    /// Whether the machine itself has anything to show, which is drawn as a state "any state".
    #[inline]
    pub fn has_any_state(self) -> bool {
        self.has_inner_lines(MACHINE) || self.arrows().any(|arrow| arrow.source == MACHINE)
    }

    /// In written order.
    #[inline]
    pub fn arrows(self) -> impl Iterator<Item = Arrow> {
        self.branches().enumerate().flat_map(move |(place, (_, _, source, targets))| {
            let is_new = move |target: &&NodeId| {
                !self.branches().take(place).any(|own| own.2 == source && target.is_among(own.3))
            };
            targets.iter().filter(is_new).map(move |&target| Arrow { source, target })
        })
    }

    /// Whether an arrow joins this state and one inside it.
    #[inline]
    fn has_inward_arrow(self, state: NodeId) -> bool {
        let is_inside = |inner: NodeId| self.chart.is_inside(inner, state);
        self.branches().any(|(_, _, source, targets)| {
            source == state && targets.iter().any(|&target| is_inside(target))
                || is_inside(source) && state.is_among(targets)
        })
    }

    #[inline]
    pub fn write_label(self, arrow: Arrow, escape: &Escape, f: &mut dyn Write) -> fmt::Result {
        let own =
            self.branches().filter(|own| own.2 == arrow.source && arrow.target.is_among(own.3));
        for (place, (id, branch, ..)) in own.enumerate() {
            f.write_str(if place > 0 { escape.line_break } else { "" })?;
            self.write_transition(id, branch, escape, f)?;
        }
        Ok(())
    }

    #[inline]
    fn has_inner_lines(self, state: NodeId) -> bool {
        struct Refusing;
        impl Write for Refusing {
            fn write_str(&mut self, _: &str) -> fmt::Result {
                Err(fmt::Error)
            }
        }
        let escape = Escape { text: |_, _| Ok(()), line_break: " " };
        self.write_inner_lines(state, &escape, &mut Refusing).is_err()
    }

    /// What happens without leaving `state`, each after a line break.
    #[inline]
    pub fn write_inner_lines(
        self,
        state: NodeId,
        escape: &Escape,
        f: &mut dyn Write,
    ) -> fmt::Result {
        let chart = self.chart;
        if self.notes.is_brief() {
            return Ok(());
        }
        for line in (0..).map_while(|line| self.notes.details(state, line)) {
            escape.line(&[line], f)?;
        }
        for pause in chart.pauses.iter().filter(|own| own.state == state) {
            escape.line(&["pause while ", pause.text], f)?;
        }
        for invariant in chart.invariants.iter().filter(|own| own.state == state) {
            escape.line(&["invariant ", invariant.text], f)?;
        }
        for (id, child) in chart.children.iter().enumerate().filter(|(_, own)| own.state == state) {
            let (open, key, close) = child.key.map_or(("", "", ""), |key| ("[", key, "]"));
            let machine = self.notes.machine_of(ChildId::at(id));
            escape.line(&["child ", child.name, open, key, close, ": ", machine], f)?;
        }
        for activity in chart.activities.iter().filter(|own| own.state == state) {
            let (event, equals) = activity.event.map_or(("", ""), |event| (event, " = "));
            escape.line(&[activity.word(), " ", event, equals, activity.future], f)?;
            activity.guard.map_or(Ok(()), |guard| write_condition(guard, escape, f))?;
        }
        for (id, branch, ..) in self.branches().filter(|own| own.2 == state && own.3.is_empty()) {
            f.write_str(escape.line_break)?;
            self.write_transition(id, branch, escape, f)?;
            let transition = &chart.transitions[id.index()];
            if let Some(child) = transition.child.filter(|_| transition.forwards()) {
                f.write_str(" / forward to ")?;
                (escape.text)(chart.children[child.index()].name, f)?;
            } else if self.notes.action(id, branch).is_none() {
                f.write_str(" / stay")?;
            }
        }
        for (event, guard) in chart.deferrals(state) {
            escape.line(&[event], f)?;
            guard.map_or(Ok(()), |guard| write_condition(guard, escape, f))?;
            f.write_str(" / defer")?;
        }
        Ok(())
    }

    #[inline]
    fn write_transition(
        self,
        id: TransitionId,
        branch: usize,
        escape: &Escape,
        f: &mut dyn Write,
    ) -> fmt::Result {
        let transition = &self.chart.transitions[id.index()];
        f.write_str(match transition.trigger {
            Trigger::Event | Trigger::ChildDone => "",
            _ => transition.words().trim_start_matches("on "),
        })?;
        if let Some(timer) = self.chart.named_timer(id) {
            [timer.name, " = "].iter().try_for_each(|piece| (escape.text)(piece, f))?;
        }
        (escape.text)(self.chart.text_of(transition), f)?;
        if self.notes.is_brief() {
            return Ok(());
        }
        for condition in transition.guard.into_iter().chain(transition.branches.all()[branch].arm) {
            write_condition(condition, escape, f)?;
        }
        let Some(action) = self.notes.action(id, branch) else { return Ok(()) };
        f.write_str(if action.len() > LONGEST_BESIDE { escape.line_break } else { " " })?;
        f.write_str("/ ")?;
        (escape.text)(action, f)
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

#[inline]
fn indent(depth: usize, f: &mut dyn Write) -> fmt::Result {
    (0..depth).try_for_each(|_| f.write_str("    "))
}
