//! A run through the chart, told as what to do and what to assume.

use crate::config::Call;
use crate::{Exploration, MACHINE};
use alloc::{collections::BTreeMap, collections::VecDeque, format, string::String, vec::Vec};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stimulus {
    Start,
    Event(usize),
    /// The timer of this transition fires.
    Timer(usize),
    Update,
    /// The last part of an update. It never starts a stage.
    UpdateBlocks,
    /// Any call, which settles first and may find a guard changed.
    Recheck,
    Reset,
}

/// An answer that the chart doesn't give. The numbers are transitions unless named otherwise.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Assumption {
    Guard(usize, bool),
    Matches(usize, bool),
    Arm(usize, usize),
    Fails(usize),
    /// Other timers are running, and this one is due first.
    DueFirst(usize),
    /// Whether this event is raised.
    Raised(usize, bool),
    /// This state's `defer` pattern matches.
    Deferred(usize),
}

/// One stimulus, with the settling that follows it.
#[derive(Clone, PartialEq, Eq)]
pub struct Stage {
    pub stimulus: Stimulus,
    pub assumptions: Vec<Assumption>,
    /// The active states at its end.
    pub active: Vec<usize>,
}

impl Stage {
    /// The assumptions as phrases. `quote` gives the chart's text for what each one is about.
    pub fn assumptions_told(&self, quote: &dyn Fn(Assumption) -> String) -> Vec<String> {
        let mut assumptions = self.assumptions.clone();
        // Settling asks the same guard again and again.
        assumptions.dedup_by(|a, b| a == b && matches!(a, Assumption::Guard(_, false)));
        let phrases = assumptions.into_iter().map(|assumption| {
            let text = quote(assumption);
            match assumption {
                Assumption::Guard(_, value) => format!("`{text}` is {value}"),
                Assumption::Matches(_, true) => format!("`{text}` matches"),
                Assumption::Matches(_, false) => format!("`{text}` doesn't match"),
                Assumption::Arm(..) => format!("`{text}`"),
                Assumption::Fails(_) => format!("`{text}` returns an error"),
                Assumption::DueFirst(_) => "no other timer is due first".into(),
                Assumption::Raised(_, true) => format!("`{text}` is raised"),
                Assumption::Raised(_, false) => format!("`{text}` isn't raised"),
                Assumption::Deferred(_) => format!("`{text}` defers it"),
            }
        });
        phrases.collect()
    }
}

impl Exploration<'_> {
    /// The shortest run that ends with `last`, or that goes on from there until its call returns.
    pub(crate) fn path(&self, last: usize, to_rest: bool) -> Vec<Stage> {
        let earlier = |&edge: &usize| self.nodes[self.edges[edge].from].way_in;
        let mut edges: Vec<usize> = core::iter::successors(Some(last), earlier).collect();
        edges.reverse();
        if to_rest {
            edges.extend(self.way_to_rest(self.edges[last].to));
        }
        let mut stages: Vec<Stage> = Vec::new();
        for edge in edges.into_iter().map(|edge| &self.edges[edge]) {
            if let Some(stimulus) =
                edge.stimulus.filter(|&stimulus| stimulus != Stimulus::UpdateBlocks)
            {
                let has_rivals = self.running_timers(&self.nodes[edge.from].config).count() > 1;
                let mut assumptions = match stimulus {
                    Stimulus::Timer(timer) if has_rivals => {
                        Vec::from([Assumption::DueFirst(timer)])
                    }
                    _ => Vec::new(),
                };
                // The settling in which an `always` failed again was the start of this very call.
                let from = &self.nodes[edge.from].config;
                let is_new_call = matches!(stimulus, Stimulus::Recheck | Stimulus::Reset);
                if from.always_failed && from.call == Call::Opened && !is_new_call {
                    assumptions.splice(..0, stages.pop().into_iter().flat_map(|s| s.assumptions));
                }
                stages.push(Stage { stimulus, assumptions, active: Vec::new() });
            }
            let mut tape = edge.tape.clone();
            let mut run = self.run(edge.from, &mut tape);
            run.assumptions = Some(Vec::new());
            // How it ends is known: this is a replay, only to collect the assumptions.
            let _ = run.apply(edge.stimulus);
            let Some(stage) = stages.last_mut() else { continue };
            stage.assumptions.extend(run.assumptions.unwrap_or_default());
            stage.active.clear();
            run.config.collect(&self.rules.graph.tree.below(MACHINE), &mut stage.active);
        }
        stages
    }

    /// Empty if the machine is at rest already, or never comes to rest.
    fn way_to_rest(&self, start: usize) -> Vec<usize> {
        let mut way_in = BTreeMap::from([(start, None)]);
        let mut open = VecDeque::from([start]);
        while let Some(node) = open.pop_front() {
            if self.is_at_rest(node) {
                let back = core::iter::successors(way_in[&node], |&edge: &usize| {
                    way_in[&self.edges[edge].from]
                });
                let mut edges: Vec<usize> = back.collect();
                edges.reverse();
                return edges;
            }
            for edge in self.nodes[node].ways_out.clone() {
                way_in.entry(self.edges[edge].to).or_insert_with(|| {
                    open.push_back(self.edges[edge].to);
                    Some(edge)
                });
            }
        }
        Vec::new()
    }
}
