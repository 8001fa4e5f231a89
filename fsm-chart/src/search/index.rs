//! A chart with the look-ups that running it needs.

use super::config::Config;
use super::{NONE, Options};
use crate::{
    Chart, Cover, EventId, EventIds, MACHINE, Node, NodeId, Raise, Related, Rules, Scope, Times,
};
use crate::{ChildId, ChildIds, Raised, Transition, TransitionId, TransitionIds, Tree, Trigger};
use alloc::{vec, vec::Vec};

/// Tables that are computed once from a chart. They also say where each bit of a `Config` is.
pub struct Index<'a> {
    pub chart: &'a Chart<'a>,
    pub options: Options<'a>,
    pub tree: Vec<Node>,
    /// By state, and one more: where its transitions start.
    first_transition: Vec<usize>,
    /// By transition: where its branches start among those of all transitions.
    pub first_branch: Vec<usize>,
    /// By branch; `None` for `stay`.
    pub scopes: Vec<Option<Scope>>,
    pub timers: Vec<TransitionId>,
    /// By transition: the bit that says that its timer has stopped.
    pub stopped_bit: Vec<usize>,
    /// By node: where a history's copy of the states' bits starts, if anything leads to it.
    pub memory: Vec<usize>,
    /// By event: the states that have a transition on it, or defer it.
    pub concerned: Vec<Vec<NodeId>>,
    /// By transition: its places in the chart's `related`.
    pub related: Vec<Vec<usize>>,
    /// By transition: the covers that it is part of.
    pub covers: Vec<Vec<&'a Cover<'a>>>,
    /// The histories that are read only as their state is entered.
    pub read_on_entry: Vec<NodeId>,
    pub with_always: Vec<NodeId>,
    pub with_polled: Vec<NodeId>,
    /// By child: the states that wait for its `done`.
    pub awaiting: Vec<Vec<NodeId>>,
    pub has_forwards: bool,
    /// By event: whether a loop may raise it.
    pub in_bursts: Vec<bool>,
    pub updates_raise: bool,
    pub always_may_fail: bool,
    /// Whether errors are tried, and an `on error` may take them.
    pub offers_errors: bool,
    pub bits: usize,
    pub first_memory: usize,
}

impl<'a> Index<'a> {
    pub fn new(chart: &'a Chart<'a>, options: Options<'a>) -> Self {
        let mut index = Index {
            chart,
            options,
            tree: Vec::new(),
            first_transition: Vec::new(),
            first_branch: Vec::new(),
            scopes: Vec::new(),
            timers: Vec::new(),
            stopped_bit: vec![NONE; chart.transitions.len()],
            memory: vec![NONE; chart.states.len()],
            concerned: Vec::new(),
            related: Vec::new(),
            covers: vec![Vec::new(); chart.transitions.len()],
            read_on_entry: Vec::new(),
            with_always: Vec::new(),
            with_polled: Vec::new(),
            awaiting: Vec::new(),
            has_forwards: false,
            in_bursts: vec![false; chart.events.len()],
            updates_raise: !chart.children.is_empty(),
            always_may_fail: options.tries_errors && always_may_fail(chart),
            offers_errors: options.tries_errors && chart.has_error_transitions(),
            bits: chart.states[0].node.holds as usize + 1 + 2 * chart.children.len(),
            first_memory: 0,
        };
        for state in chart.states {
            index.tree.push(state.node);
        }
        while index.concerned.len() < chart.events.len() {
            index.concerned.push(Vec::new());
        }
        for child in chart.children {
            index.awaiting.push(Vec::new());
            index.note_bursts(child.raises);
        }
        let mut rest = TransitionIds::new(0, chart.transitions.len());
        for node in index.tree.nodes() {
            index.first_transition.push(rest.start);
            while rest.size() > 0 && chart.transitions[rest.start].source == node {
                index.add_transition(TransitionId::at(rest.start));
                rest.start += 1;
            }
            let state = &chart.states[node.index()];
            for &event in state.defers {
                index.concern(event, node);
            }
            for defer in chart.guarded_defers {
                for &event in if defer.state == node { defer.events } else { &[] } {
                    index.concern(event, node);
                }
            }
            index.updates_raise |= !state.update.is_empty();
            index.note_bursts(state.enter);
            index.note_bursts(state.exit);
            index.note_bursts(state.update);
        }
        index.first_transition.push(rest.start);
        for number in 0..if options.relates_patterns { chart.related.len() } else { 0 } {
            let (Related::Equal(one, other) | Related::Disjoint(one, other)) =
                chart.related[number];
            index.related[one as usize].push(number);
            index.related[other as usize].push(number);
        }
        let holds = |cover: &&Cover<'_>| {
            options.relates_patterns && (options.words_bind || !cover.has_words)
        };
        for cover in chart.covers.iter().filter(holds) {
            cover.transitions.iter().for_each(|id| index.covers[id.index()].push(cover));
        }
        index.first_memory = index.bits;
        for transition in chart.transitions {
            for branch in transition.branches.all() {
                index.make_room_to_remember(branch.targets.all());
            }
        }
        for state in chart.states {
            index.make_room_to_remember(state.initial.all());
        }
        let used = index.tree.histories().filter(|history| index.memory[history.index()] != NONE);
        index.read_on_entry = used
            .filter(|&history| !index.is_entered_from_inside(index.tree.parent(history)))
            .collect();
        index
    }

    /// Whether a transition that keeps this state active may lead to one of its histories.
    fn is_entered_from_inside(&self, state: NodeId) -> bool {
        let branches =
            self.chart.transitions.iter().flat_map(|transition| transition.branches.all());
        let may_be_history = |&target: &NodeId| target == state || self.tree.is_history(target);
        branches.zip(&self.scopes).any(|(branch, scope)| {
            scope.as_ref().is_some_and(|scope| scope.within == state)
                && branch.targets.all().iter().any(may_be_history)
        })
    }

    fn add_transition(&mut self, id: TransitionId) {
        let transition = self.transition(id);
        let source = transition.source;
        self.first_branch.push(self.scopes.len());
        self.related.push(Vec::new());
        for branch in transition.branches.all() {
            let targets = branch.targets.all();
            let scope =
                if targets.is_empty() { None } else { Some(self.tree.scope(source, targets)) };
            self.scopes.push(scope);
            self.note_bursts(branch.raises);
        }
        if let Some(raises) = transition.attempt {
            self.note_bursts(raises);
        }
        match transition.trigger {
            Trigger::After => {
                self.timers.push(id);
                self.stopped_bit[id.index()] = self.bits;
                self.bits += 1;
            }
            Trigger::Always => add_once(&mut self.with_always, source),
            Trigger::Update => add_once(&mut self.with_polled, source),
            Trigger::ChildDone => {
                if let Some(child) = transition.child {
                    add_once(&mut self.awaiting[child.index()], source);
                }
            }
            Trigger::Event => self.has_forwards |= transition.forwards(),
            Trigger::Done | Trigger::Error => {}
        }
        for named in transition.events.all() {
            self.concern(named.event, source);
        }
    }

    fn concern(&mut self, event: EventId, state: NodeId) {
        let all = EventIds::new(0, self.chart.events.len());
        let only_this = EventIds::new(event.index(), event.index() + 1);
        for event in if self.chart.events_overlap { all } else { only_this } {
            add_once(&mut self.concerned[event.index()], state);
        }
    }

    fn note_bursts(&mut self, raises: &[Raise]) {
        for raise in raises {
            match (raise.times, raise.what) {
                (Times::Any, Raised::Event(event)) => self.in_bursts[event.index()] = true,
                (Times::Any, Raised::AnyEvent) => {
                    self.in_bursts = vec![true; self.chart.events.len()]
                }
                _ => {}
            }
        }
    }

    fn make_room_to_remember(&mut self, targets: &[NodeId]) {
        for &target in targets {
            if self.tree.is_history(target) && self.memory[target.index()] == NONE {
                self.memory[target.index()] = self.bits;
                self.bits += self.tree.below(self.tree.parent(target)).size();
            }
        }
    }

    pub fn transition(&self, id: TransitionId) -> &'a Transition<'a> {
        &self.chart.transitions[id.0 as usize]
    }

    pub fn transitions_of(&self, state: NodeId) -> TransitionIds {
        let starts = self.first_transition.as_slice();
        TransitionIds { start: starts[state.0 as usize], end: starts[state.0 as usize + 1] }
    }

    pub fn children(&self) -> ChildIds {
        ChildIds::new(0, self.chart.children.len())
    }

    /// The bit that says that a child has been called, and so may have finished.
    pub fn called(&self, child: ChildId) -> usize {
        self.tree[0].holds as usize + 1 + 2 * child.index()
    }

    /// The bit that says that a single child has finished since its state was entered.
    pub fn gone(&self, child: ChildId) -> usize {
        self.called(child) + 1
    }

    pub fn may_be_there(&self, config: &Config, child: ChildId) -> bool {
        config.has(self.chart.children[child.index()].state) && !config.bit(self.gone(child))
    }

    pub fn is_running(&self, config: &Config, timer: TransitionId) -> bool {
        let source = self.transition(timer).source;
        config.has(source)
            && !config.bit(self.stopped_bit[timer.index()])
            && !self.is_paused(config, source)
    }

    pub fn is_paused(&self, config: &Config, state: NodeId) -> bool {
        !self.chart.pauses.is_empty() && self.chart.is_paused(state, &|state| config.has(state))
    }

    pub fn is_finished(&self, config: &Config) -> bool {
        let tree = self.tree.as_slice();
        let mut top = NodeId(MACHINE.0 + 1);
        while !config.has(top) {
            top = NodeId::at(tree.span(top).end);
        }
        tree.finishes(top)
    }
}

/// Adds the state unless it is the last in the list. Callers add states in written order, so that
/// prevents duplicates.
fn add_once(states: &mut Vec<NodeId>, state: NodeId) {
    if !matches!(states.as_slice(), [.., last] if *last == state) {
        states.push(state);
    }
}

fn always_may_fail(chart: &Chart<'_>) -> bool {
    let mut may_fail = false;
    for transition in chart.transitions {
        may_fail |= transition.trigger == Trigger::Always
            && (transition.guard_may_fail || transition.choice_may_fail);
    }
    may_fail
}

impl Chart<'_> {
    /// Whether `reset` can lead anywhere that `new` can't. `reset` runs `exit`s, but not the
    /// machine's `enter`. It keeps the machine's timers and children as they are. And the machine
    /// still exists if `reset` fails.
    pub fn reset_differs(&self) -> bool {
        let [machine, states @ ..] = self.states else { return false };
        let mut differs = self.has_error_transitions()
            || !machine.enter.is_empty()
            || !self.children.is_empty()
            || always_may_fail(self);
        for state in states {
            differs |= !state.exit.is_empty();
        }
        for transition in self.transitions {
            differs |= transition.source == MACHINE && transition.trigger == Trigger::After;
        }
        differs
    }
}
