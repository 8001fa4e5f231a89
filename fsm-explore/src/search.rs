//! Visits every configuration that a chart can reach, those with the fewest stimuli first.

use crate::config::{Call, Config, Rules};
use crate::graph::{Graph, Logic};
use crate::run::{Cut, Run, Tape};
use crate::{MACHINE, Stage, Stimulus};
use alloc::{vec, vec::Vec};
use core::ops::Range;

/// Unknown guards multiply the steps from one configuration, so these are limited too.
const STEPS_PER_CONFIGURATION: usize = 32;
const UNSETTLED_PER_CONFIGURATION: usize = 8;

/// A `never … before` claim. Runs are followed only until they enter `state`.
pub struct Before {
    pub condition: Logic,
    pub state: usize,
}

/// Whether the runs that are searched call `reset`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reset {
    Never,
    AnyTime,
}

pub struct Exploration<'g> {
    pub(crate) rules: Rules<'g>,
    pub(crate) before: Option<&'g Before>,
    /// The first is the machine before it starts.
    pub(crate) nodes: Vec<Visited>,
    pub(crate) edges: Vec<Edge>,
    /// Indices of `nodes` by hash. There is no `HashMap` without `std`.
    buckets: Vec<Vec<usize>>,
    /// By transition and branch.
    first_taken: Vec<Vec<Option<usize>>>,
    /// The edge that breaks the `before` claim.
    broken: Option<usize>,
    settled: usize,
    steps: usize,
    limit: usize,
}

pub(crate) struct Visited {
    pub config: Config,
    pub way_in: Option<usize>,
    pub ways_out: Range<usize>,
}

pub(crate) struct Edge {
    pub from: usize,
    pub to: usize,
    /// `None` for a round of settling.
    pub stimulus: Option<Stimulus>,
    pub tape: Tape,
}

impl<'g> Exploration<'g> {
    /// Stops early once it has seen more than `limit` settled configurations.
    pub fn new(
        graph: &'g Graph<'g>,
        limit: usize,
        before: Option<&'g Before>,
        reset: Reset,
    ) -> Self {
        let rules = Rules::new(graph, reset);
        let mut search = Exploration {
            nodes: vec![Visited { config: rules.unstarted(), way_in: None, ways_out: 0..0 }],
            edges: Vec::new(),
            buckets: vec![Vec::new(); limit.clamp(1, 1 << 16)],
            first_taken: graph.transitions.iter().map(|t| vec![None; t.branches.len()]).collect(),
            broken: None,
            settled: 0,
            steps: 0,
            rules,
            before,
            limit,
        };
        search.expand(0, &[Some(Stimulus::Start)]);
        let mut layer = 1;
        while layer < search.nodes.len() && search.goes_on() {
            // Whatever follows without a new stimulus belongs to the same layer.
            let mut node = layer;
            while node < search.nodes.len() && search.goes_on() {
                match &search.nodes[node].config {
                    Config { is_settled: false, .. } => search.expand(node, &[None]),
                    Config { owes_updates: true, .. } => {
                        search.expand(node, &[Some(Stimulus::UpdateBlocks)])
                    }
                    _ => {}
                }
                node += 1;
            }
            let next_layer = search.nodes.len();
            for node in layer..next_layer {
                if search.is_at_rest(node) && search.goes_on() {
                    search.expand(node, &search.stimuli(node));
                }
            }
            layer = next_layer;
        }
        search
    }

    fn goes_on(&self) -> bool {
        self.broken.is_none() && self.is_complete()
    }

    /// Whether the search ended within its limit.
    pub fn is_complete(&self) -> bool {
        self.settled <= self.limit
            && self.nodes.len() / UNSETTLED_PER_CONFIGURATION <= self.limit
            && self.steps / STEPS_PER_CONFIGURATION <= self.limit
    }

    /// Whether a call may return here.
    pub(crate) fn is_at_rest(&self, node: usize) -> bool {
        self.nodes[node].config.is_settled && !self.nodes[node].config.owes_updates
    }

    /// What may happen next, leaving out what no active state would notice.
    fn stimuli(&self, node: usize) -> Vec<Option<Stimulus>> {
        let (rules, config) = (&self.rules, &self.nodes[node].config);
        let mut stimuli = Vec::new();
        if config.is_stillborn() {
            return stimuli;
        }
        stimuli.extend((rules.reset == Reset::AnyTime).then_some(Some(Stimulus::Reset)));
        if rules.is_finished(config) {
            return stimuli;
        }
        let any_active = |states: &[usize]| states.iter().any(|&state| config.has(state));
        // A new call tries `always` again first. If none has failed, that may change nothing.
        let call = if config.always_failed { config.call } else { Call::Opened };
        for (event, concerned) in rules.concerned.iter().enumerate() {
            if call == Call::Opened && any_active(concerned) {
                stimuli.push(Some(Stimulus::Event(event)));
            }
        }
        if call != Call::Over {
            stimuli.extend(self.running_timers(config).map(|timer| Some(Stimulus::Timer(timer))));
            if rules.updates_raise || any_active(&rules.with_polled) {
                stimuli.push(Some(Stimulus::Update));
            }
        }
        if config.always_failed || any_active(&rules.with_always) {
            stimuli.push(Some(Stimulus::Recheck));
        }
        stimuli
    }

    pub(crate) fn running_timers(&self, config: &Config) -> impl Iterator<Item = usize> {
        let is_running = |&&(timer, spent): &&(usize, usize)| {
            config.has(self.rules.graph.transitions[timer].source) && !config.has(spent)
        };
        self.rules.timers.iter().filter(is_running).map(|&(timer, _)| timer)
    }

    fn expand(&mut self, from: usize, stimuli: &[Option<Stimulus>]) {
        let first = self.edges.len();
        for &stimulus in stimuli {
            let mut tape = Tape::new();
            while self.goes_on() {
                self.follow(from, stimulus, &mut tape);
                // Counts through every combination of answers, like an odometer.
                while tape.last().is_some_and(|&(answer, count)| answer + 1 == count) {
                    tape.pop();
                }
                let Some((answer, _)) = tape.last_mut() else { break };
                *answer += 1;
            }
        }
        self.nodes[from].ways_out = first..self.edges.len();
    }

    pub(crate) fn run<'r>(&'r self, from: usize, tape: &'r mut Tape) -> Run<'r> {
        let config = self.nodes[from].config.clone();
        Run {
            rules: &self.rules,
            config,
            before: self.before,
            tape,
            read: 0,
            taken: Vec::new(),
            assumptions: None,
        }
    }

    fn follow(&mut self, from: usize, stimulus: Option<Stimulus>, tape: &mut Tape) {
        self.steps += 1;
        let mut run = self.run(from, tape);
        let result = run.apply(stimulus);
        let Run { config, taken, .. } = run;
        let edge = self.edges.len();
        match result {
            Err(Cut::RunEnds) => return,
            Err(Cut::ClaimBroken) => self.broken = Some(edge),
            Ok(()) | Err(Cut::Failed) => {}
        }
        for &(transition, branch) in &taken {
            self.first_taken[transition][branch].get_or_insert(edge);
        }
        let to = self.visit(config, edge);
        self.edges.push(Edge { from, to, stimulus, tape: tape.clone() });
    }

    fn visit(&mut self, config: Config, way_in: usize) -> usize {
        let index = config.hash() % self.buckets.len();
        let bucket = &mut self.buckets[index];
        for &node in bucket.iter() {
            if self.nodes[node].config == config {
                return node;
            }
        }
        bucket.push(self.nodes.len());
        self.settled += usize::from(config.is_settled);
        self.nodes.push(Visited { config, way_in: Some(way_in), ways_out: 0..0 });
        self.nodes.len() - 1
    }

    fn first_node(&self, test: impl Fn(usize, &Config) -> bool) -> Option<usize> {
        self.nodes
            .iter()
            .enumerate()
            .skip(1)
            .find(|(node, visited)| test(*node, &visited.config))?
            .1
            .way_in
    }

    /// The shortest run that settles with `condition` true.
    pub fn settles_with(&self, condition: &Logic) -> Option<Vec<Stage>> {
        let is_true = |config: &Config| condition.value(&|state| config.has(state)) == Some(true);
        self.first_node(|_, config| config.is_settled && is_true(config))
            .map(|edge| self.path(edge, false))
    }

    /// The shortest run that breaks the `before` claim.
    pub fn too_early(&self) -> Option<Vec<Stage>> {
        self.broken.map(|edge| self.path(edge, false))
    }

    /// The shortest run after which nothing leads to `state`. The search must be complete.
    pub fn cut_off_from(&self, state: usize) -> Option<Vec<Stage>> {
        let mut ways_in = vec![Vec::new(); self.nodes.len()];
        let in_chart = self.edges.iter().filter(|edge| edge.stimulus != Some(Stimulus::Reset));
        in_chart.for_each(|edge| ways_in[edge.to].push(edge.from));
        let mut leads_there: Vec<bool> =
            self.nodes.iter().map(|node| node.config.has(state)).collect();
        let mut open: Vec<usize> =
            (0..self.nodes.len()).filter(|&node| leads_there[node]).collect();
        while let Some(node) = open.pop() {
            open.extend(
                ways_in[node]
                    .iter()
                    .filter(|&&from| !core::mem::replace(&mut leads_there[from], true)),
            );
        }
        self.first_node(|node, config| {
            config.is_settled && !config.is_stillborn() && !leads_there[node]
        })
        .map(|edge| self.path(edge, false))
    }

    /// The shortest run that enters `state`, to the end of its last call.
    pub fn entering(&self, state: usize) -> Option<Vec<Stage>> {
        self.first_node(|_, config| config.has(state)).map(|edge| self.path(edge, true))
    }

    /// The shortest run that takes a branch, to the end of its last call.
    pub fn taking(&self, transition: usize, branch: usize) -> Option<Vec<Stage>> {
        self.first_taken[transition][branch].map(|edge| self.path(edge, true))
    }

    /// Each region with more than one leaf seen active, and how many; the largest first.
    pub fn busiest_regions(&self) -> Vec<(usize, usize)> {
        let tree = self.rules.graph.tree;
        let mut seen = self.rules.unstarted();
        for node in &self.nodes {
            seen.bits.iter_mut().zip(&node.config.bits).for_each(|(all, own)| *all |= own);
        }
        let leaves = |region| tree.span(region).filter(|&s| tree.is_leaf(s) && seen.has(s)).count();
        let regions =
            tree.below(MACHINE).filter(|&state| tree.is_region(state) && !tree.is_parallel(state));
        let mut regions: Vec<_> = regions
            .map(|region| (region, leaves(region)))
            .filter(|&(_, count)| count > 1)
            .collect();
        regions.sort_by_key(|&(_, count)| core::cmp::Reverse(count));
        regions
    }
}
