//! A run through the chart, told as what to do and what to assume.

use super::config::Call;
use super::run::Run;
use super::{NONE, Search};
use crate::{Block, Chart, ChildId, EventId, MACHINE, NamedTimerId, NodeId, TransitionId, Tree};
use alloc::{vec, vec::Vec};
use core::fmt::{self, Write};

/// What makes the machine move from one configuration to the next.
#[derive(Clone, Copy)]
pub enum Stimulus {
    Start,
    Event(EventId),
    /// The timer of this transition fires.
    Timer(TransitionId),
    Update,
    /// Time passes for the children, or they settle.
    Children,
    /// Any call, which settles first and may find a guard changed.
    Recheck,
    Reset,
    /// `Settling` and `UpdateBlocks` continue a call, so they never start a stage.
    Settling,
    UpdateBlocks,
}

/// The answer that a run assumes for an unknown, such as a guard's value.
#[derive(Clone, Copy)]
pub enum Assumption {
    Guard(TransitionId, bool),
    Matches(TransitionId, bool),
    Arm(TransitionId, usize),
    Fails(TransitionId),
    BlockFails(NodeId, Block),
    ChildFails(ChildId),
    /// So many errors wait that this one goes to the caller.
    NoRoomForError,
    /// Other timers are running, and this one is due first.
    DueFirst,
    /// Whether this event is raised.
    Raised(EventId, bool),
    /// This state's `defer` pattern matches.
    Deferred(NodeId),
    /// `DeferGuard` and `DeferFails` hold an index into the chart's `guarded_defers`.
    DeferGuard(usize, bool),
    DeferFails(usize),
    /// Whether this child takes the event that is forwarded to it.
    Takes(ChildId, bool),
    Finishes(ChildId),
    /// Whether this timer's duration is `Some`.
    HasDuration(TransitionId, bool),
    /// Whether a `restart!` or a `cancel!` runs.
    Requests {
        timer: NamedTimerId,
        restarts: bool,
        is_made: bool,
    },
}

/// One stimulus, with the settling that follows it.
pub struct Stage {
    pub stimulus: Stimulus,
    pub assumptions: Vec<Assumption>,
    /// The active states at its end.
    pub active: Vec<NodeId>,
}

impl Stimulus {
    /// Writes the stimulus as a printed run shows it.
    pub fn write(self, chart: &Chart<'_>, out: &mut dyn Write) -> fmt::Result {
        match self {
            Stimulus::Start => out.write_str("start"),
            Stimulus::Event(event) => write!(out, "on {}", chart.events[event.index()]),
            Stimulus::Timer(id) => {
                let timer = &chart.transitions[id.index()];
                let state = chart.states[timer.source.index()].name;
                write!(out, "{}{} in {state}", timer.words(), timer.text)
            }
            Stimulus::Update | Stimulus::UpdateBlocks => out.write_str("update"),
            Stimulus::Children => out.write_str("time passes for the children"),
            Stimulus::Recheck | Stimulus::Settling => out.write_str("any call"),
            Stimulus::Reset => out.write_str("reset"),
        }
    }
}

impl Assumption {
    /// Writes the assumption as a phrase that can follow "assuming".
    pub fn write(self, chart: &Chart<'_>, out: &mut dyn Write) -> fmt::Result {
        let transition_of = |id: TransitionId| &chart.transitions[id.index()];
        let trigger =
            |id: TransitionId| (transition_of(id).words(), chart.text_of(transition_of(id)));
        let is = |value: bool| if value { " is true" } else { " is false" };
        let child = |id: ChildId| ("", chart.children[id.index()].name);
        let defer = |number: usize| ("", chart.guarded_defers[number].guard);
        let ((words, text), verb) = match self {
            Assumption::Guard(id, value) => {
                (("", transition_of(id).guard.unwrap_or("")), is(value))
            }
            Assumption::DeferGuard(number, value) => (defer(number), is(value)),
            Assumption::DeferFails(number) => (defer(number), " returns an error"),
            Assumption::Takes(id, true) => (child(id), " takes it"),
            Assumption::Takes(id, false) => (child(id), " doesn't take it"),
            Assumption::Finishes(id) => (child(id), " finishes"),
            Assumption::Matches(id, true) => (trigger(id), " matches"),
            Assumption::Matches(id, false) => (trigger(id), " doesn't match"),
            Assumption::Arm(id, arm) => {
                (("", transition_of(id).branches.all()[arm].arm.unwrap_or("")), "")
            }
            Assumption::Fails(id) => (trigger(id), " returns an error"),
            Assumption::BlockFails(state, block) => {
                let (word, state) = (block.word(), chart.states[state.index()].name);
                return write!(out, "`{word}` in `{state}` returns an error");
            }
            Assumption::ChildFails(id) => (child(id), " returns an error"),
            Assumption::NoRoomForError => return out.write_str("the error finds no room to wait"),
            Assumption::HasDuration(id, true) => (("", transition_of(id).text), " is a duration"),
            Assumption::HasDuration(id, false) => (("", transition_of(id).text), " is `None`"),
            Assumption::Requests { timer, restarts, is_made } => {
                let name = chart.named_timers[timer.index()].name;
                let (verb, is) = (
                    if restarts { "restarted" } else { "cancelled" },
                    if is_made { "is" } else { "isn't" },
                );
                return write!(out, "`{name}` {is} {verb}");
            }
            Assumption::DueFirst => return out.write_str("no other timer is due first"),
            Assumption::Raised(event, true) => (("", chart.events[event.index()]), " is raised"),
            Assumption::Raised(event, false) => {
                (("", chart.events[event.index()]), " isn't raised")
            }
            Assumption::Deferred(state) => (("", chart.states[state.index()].name), " defers it"),
        };
        write!(out, "`{words}{text}`{verb}")
    }
}

impl Stage {
    fn assume(&mut self, assumption: Assumption) {
        match (&self.assumptions[..], assumption) {
            // Settling asks the same guard again and again.
            ([.., Assumption::Guard(last, false)], Assumption::Guard(id, false)) if *last == id => {
            }
            _ => self.assumptions.push(assumption),
        }
    }
}

impl Search<'_> {
    /// The shortest run that ends with `last`, or that goes on from there until its call returns.
    /// Empty if there is no such edge.
    pub(super) fn path(&self, last: usize, to_rest: bool) -> Vec<Stage> {
        let (mut backwards, mut stages) = (Vec::new(), Vec::new());
        if to_rest && last != NONE {
            backwards = self.way_to_rest(self.edges[last].to);
        }
        let mut edge = last;
        while edge != NONE {
            backwards.push(edge);
            edge = self.places[self.edges[edge].from].way_in;
        }
        while let Some(edge) = backwards.pop() {
            self.tell(edge, &mut stages);
        }
        stages
    }

    fn tell(&self, edge: usize, stages: &mut Vec<Stage>) {
        let edge = &self.edges[edge];
        let (from, stimulus) = (&self.places[edge.from].config, edge.stimulus);
        // The settling in which an `always` failed again was the start of this very call.
        let is_opened = from.always_failed && from.call == Call::Opened;
        match stimulus {
            Stimulus::Settling | Stimulus::UpdateBlocks => {}
            Stimulus::Event(_) | Stimulus::Timer(_) | Stimulus::Children | Stimulus::Update
                if is_opened =>
            {
                let last = stages.len() - 1;
                stages[last].stimulus = stimulus;
            }
            _ => stages.push(Stage { stimulus, assumptions: Vec::new(), active: Vec::new() }),
        }
        let [.., stage] = &mut stages[..] else { return };
        let mut running = 0;
        for &timer in &self.index.timers {
            running += self.index.is_running(from, timer) as usize;
        }
        if running > 1 && matches!(stimulus, Stimulus::Timer(_)) {
            stage.assume(Assumption::DueFirst);
        }
        let mut answers = self.answers[edge.answers.0..edge.answers.1].to_vec();
        let mut run = Run::new(&self.index, from, &mut answers);
        run.assumptions = Some(Vec::new());
        // How it ends is known: this is a replay, only to collect the assumptions.
        let _ = run.apply(stimulus);
        if let Some(assumptions) = &run.assumptions {
            for &(_, assumption) in assumptions {
                stage.assume(assumption);
            }
        }
        stage.active.truncate(0);
        run.config.add_active(self.index.tree.below(MACHINE), &mut stage.active);
    }

    /// The edges from `start` to where the call returns, with the last edge first. The list is
    /// empty if the machine is at rest already, or never comes to rest.
    fn way_to_rest(&self, start: usize) -> Vec<usize> {
        // Each place found, with the edge to it and the entry here that the edge starts from.
        let (mut found, mut backwards) = (vec![(start, NONE, NONE)], Vec::new());
        let mut at = 0;
        while at < found.len() && !self.places[found[at].0].config.is_at_rest() {
            let (first, end) = self.places[found[at].0].ways_out;
            'edges: for edge in first..end {
                for known in &found {
                    if known.0 == self.edges[edge].to {
                        continue 'edges;
                    }
                }
                found.push((self.edges[edge].to, edge, at));
            }
            at += 1;
        }
        while at < found.len() && found[at].1 != NONE {
            backwards.push(found[at].1);
            at = found[at].2;
        }
        backwards
    }
}
