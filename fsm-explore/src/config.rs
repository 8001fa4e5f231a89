//! Everything about a machine that the chart's logic depends on.
//!
//! The macro runs this in a debug build, so the hot paths use plain loops over plain numbers.

use crate::graph::{Graph, Times, Trigger};
use crate::{Kind, MACHINE, Reset, Scope};
use alloc::{vec, vec::Vec};
use core::ops::Range;

#[derive(Clone, PartialEq, Eq)]
pub struct Config {
    /// The active states, then the spent timers, then what each history remembers.
    pub bits: Vec<u64>,
    pub raised: Vec<Signal>,
    /// Each event, with whether it is due to be offered again.
    pub deferred: Vec<(usize, bool)>,
    pub is_settled: bool,
    /// Whether this call has yet to run the `update` blocks.
    pub owes_updates: bool,
    /// No `always` is tried again in a call in which one has failed.
    pub always_failed: bool,
    /// Matters only once an `always` has failed, and is `Over` wherever none can.
    pub call: Call,
    /// Whether the state that a `before` claim waits for has been entered in this run.
    pub has_entered_awaited: bool,
}

/// How far the current call has come.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Call {
    New,
    /// It has only settled, so its event, its timers or its update are still to come.
    Opened,
    /// It has fired a timer, so more timers or its update may come.
    Advancing,
    Over,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Signal {
    Event(usize),
    Done(usize),
    /// Any number of the events that loops raise.
    Burst,
}

impl Config {
    /// Whether `new` has failed, so that there is no machine.
    pub fn is_stillborn(&self) -> bool {
        self.always_failed && self.call == Call::New
    }

    pub fn has(&self, bit: usize) -> bool {
        self.bits[bit / 64] >> (bit % 64) & 1 == 1
    }

    pub fn set(&mut self, bit: usize, value: bool) {
        let word = &mut self.bits[bit / 64];
        *word = *word & !(1 << (bit % 64)) | u64::from(value) << (bit % 64);
    }

    /// Adds the bits that are set in `range` to `found`.
    pub fn collect(&self, range: &Range<usize>, found: &mut Vec<usize>) {
        let mut bit = range.start;
        while bit < range.end {
            let rest = self.bits[bit / 64] >> (bit % 64);
            if rest == 0 {
                bit = (bit / 64 + 1) * 64;
                continue;
            }
            bit += rest.trailing_zeros() as usize;
            if bit < range.end {
                found.push(bit);
            }
            bit += 1;
        }
    }

    pub fn hash(&self) -> usize {
        let mut hash = u64::from(self.is_settled);
        let mut mix =
            |word: u64| hash = (hash.rotate_left(29) ^ word).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        for word in &self.bits {
            mix(*word);
        }
        for signal in &self.raised {
            mix(match *signal {
                Signal::Event(event) => event as u64 + 1,
                Signal::Done(state) => !(state as u64),
                Signal::Burst => 0,
            });
        }
        for (event, is_due) in &self.deferred {
            mix(*event as u64 * 2 + u64::from(*is_due) + 1);
        }
        (hash >> 32) as usize
    }
}

/// What a branch leaves, and the same as ranges of states.
pub type Extent = (Scope, Vec<Range<usize>>);

/// A graph with the look-ups that running it needs.
pub struct Rules<'g> {
    pub graph: &'g Graph<'g>,
    /// By state.
    pub transitions: Vec<Vec<usize>>,
    /// By transition and branch.
    pub scopes: Vec<Vec<Option<Extent>>>,
    /// By transition: the bit that says that its timer is spent.
    pub spent: Vec<Option<usize>>,
    /// Each timer's transition, with that bit.
    pub timers: Vec<(usize, usize)>,
    /// By node: where a history's copy of the states' bits starts, if anything leads to it.
    pub memory: Vec<Option<usize>>,
    /// The states that have something to say about each event, in written order.
    pub concerned: Vec<Vec<usize>>,
    pub with_always: Vec<usize>,
    pub with_polled: Vec<usize>,
    pub in_bursts: Vec<usize>,
    pub updates_raise: bool,
    pub always_may_fail: bool,
    pub reset: Reset,
    pub bits: usize,
}

impl<'g> Rules<'g> {
    pub fn new(graph: &'g Graph<'g>, reset: Reset) -> Self {
        let tree = graph.tree;
        let states = tree.states().len();
        let mut rules = Rules {
            graph,
            transitions: vec![Vec::new(); states],
            scopes: Vec::new(),
            spent: Vec::new(),
            timers: Vec::new(),
            memory: vec![None; graph.states.len()],
            concerned: vec![Vec::new(); graph.events],
            with_always: Vec::new(),
            with_polled: Vec::new(),
            in_bursts: bursts(graph),
            updates_raise: graph.states.iter().any(|state| !state.update.is_empty()),
            always_may_fail: graph.always_may_fail(),
            reset,
            bits: states,
        };
        for (index, transition) in graph.transitions.iter().enumerate() {
            let source = transition.source;
            rules.transitions[source].push(index);
            let scopes = transition.branches.iter().map(|branch| {
                let scope =
                    (!branch.targets.is_empty()).then(|| tree.scope(source, &branch.targets))?;
                let ranges = tree.ranges(&scope);
                Some((scope, ranges))
            });
            rules.scopes.push(scopes.collect());
            rules.spent.push((transition.trigger == Trigger::After).then_some(rules.bits));
            match &transition.trigger {
                Trigger::After => {
                    rules.timers.push((index, rules.bits));
                    rules.bits += 1;
                }
                Trigger::Always => rules.with_always.push(source),
                Trigger::Update => rules.with_polled.push(source),
                Trigger::Event(events) => {
                    events.iter().for_each(|&(event, _)| rules.concern(event, source))
                }
                Trigger::Done => {}
            }
        }
        for (state, own) in graph.states.iter().enumerate() {
            own.defers.iter().for_each(|&event| rules.concern(event, state));
        }
        for list in
            rules.concerned.iter_mut().chain([&mut rules.with_always, &mut rules.with_polled])
        {
            list.sort_unstable();
            list.dedup();
        }
        let branches = graph.transitions.iter().flat_map(|t| &t.branches).map(|b| &b.targets);
        for &node in branches.chain(graph.states.iter().map(|state| &state.initial)).flatten() {
            if tree[node].kind.is_history() && rules.memory[node].is_none() {
                rules.memory[node] = Some(rules.bits);
                rules.bits += tree.below(tree.parent(node)).len();
            }
        }
        rules
    }

    fn concern(&mut self, event: usize, state: usize) {
        let events =
            if self.graph.events_overlap { 0..self.graph.events } else { event..event + 1 };
        self.concerned[events].iter_mut().for_each(|states| states.push(state));
    }

    pub fn unstarted(&self) -> Config {
        Config {
            bits: vec![0; self.bits.div_ceil(64)],
            raised: Vec::new(),
            deferred: Vec::new(),
            is_settled: false,
            owes_updates: false,
            always_failed: false,
            call: Call::Over,
            has_entered_awaited: false,
        }
    }

    pub fn is_done(&self, config: &Config, state: usize) -> bool {
        let tree = self.graph.tree;
        let mut children = tree[state].children.iter();
        if tree.is_parallel(state) {
            return children.all(|&region| self.is_done(config, region));
        }
        children.any(|&child| tree[child].kind == Kind::Final && config.has(child))
    }

    pub fn is_finished(&self, config: &Config) -> bool {
        let mut first = MACHINE + 1;
        while !config.has(first) {
            first = self.graph.tree[first].end;
        }
        matches!(self.graph.tree[first].kind, Kind::Final)
    }
}

fn bursts(graph: &Graph<'_>) -> Vec<usize> {
    let in_states =
        graph.states.iter().flat_map(|state| [&state.enter, &state.exit, &state.update]);
    let in_transitions = graph
        .transitions
        .iter()
        .flat_map(|t| t.attempt.iter().chain(t.branches.iter().map(|b| &b.raises)));
    let repeated =
        in_states.chain(in_transitions).flatten().filter(|raise| raise.times == Times::Any);
    let mut events: Vec<usize> =
        repeated.flat_map(|raise| raise.event.map_or(0..graph.events, |e| e..e + 1)).collect();
    events.sort_unstable();
    events.dedup();
    events
}
