//! One move of the search: a stimulus or a round of settling, with given answers to its unknowns.

use super::config::{Call, Config};
use super::entering::Entering;
use super::errors::Origin;
use super::index::Index;
use super::select::{Offer, Offered};
use super::{Assumption, NONE, Stimulus};
use crate::{Entry, Extent, MACHINE, NodeId, Rules, SETTLING, Settling};
use crate::{TransitionId, Tree, Trigger};
use alloc::vec::Vec;

/// Why a step stopped early.
pub enum Cut {
    /// User code returned an error. The machine goes on.
    Failed,
    /// The machine would panic, or the state that a `before` claim waits for was entered.
    RunEnds,
    ClaimBroken,
}

/// Applies one stimulus to a copy of a configuration. The other files in this folder add its
/// methods for steps, queues, timers, children and errors.
pub struct Run<'r> {
    pub index: &'r Index<'r>,
    pub config: Config,
    answers: &'r mut Vec<usize>,
    /// For each unknown so far, how many answers there were to choose from.
    pub counts: Vec<usize>,
    /// The branches taken.
    pub taken: Vec<usize>,
    pub entering: Entering,
    /// Whether the last error found room to wait for an `on error`.
    pub last_error_waits: bool,
    /// Whether an `on error` is being taken.
    pub is_handling_error: bool,
    /// The states that `on error` transitions have left in the middle of this step.
    pub left_on_error: Vec<Extent<'r>>,
    /// Whether a guard has deferred the current event.
    pub is_watched: bool,
    /// Whether an `exit` block is running.
    pub is_exiting: bool,
    /// The patterns that were asked about the current event, with their answers.
    pub matched: Vec<(TransitionId, bool)>,
    /// Whether this run has forgotten a part of the queue.
    pub has_folded: bool,
    /// The assumptions so far, each with the number of unknowns read by then. They are kept only
    /// when a path is being explained.
    pub assumptions: Option<Vec<(usize, Assumption)>>,
}

impl<'r> Run<'r> {
    pub fn new(index: &'r Index<'r>, from: &Config, answers: &'r mut Vec<usize>) -> Self {
        Run {
            index,
            config: from.clone(),
            answers,
            counts: Vec::new(),
            taken: Vec::new(),
            entering: Entering::default(),
            is_handling_error: false,
            last_error_waits: false,
            left_on_error: Vec::new(),
            is_watched: false,
            is_exiting: false,
            matched: Vec::new(),
            has_folded: false,
            assumptions: None,
        }
    }

    /// Reads an unknown. A new unknown starts at the first answer, which should assume the least.
    pub fn choose(&mut self, count: usize) -> usize {
        if count < 2 {
            return 0;
        }
        if self.counts.len() == self.answers.len() {
            self.answers.push(0);
        }
        self.counts.push(count);
        self.answers[self.counts.len() - 1]
    }

    pub fn assume(&mut self, assumption: Assumption) {
        if let Some(assumptions) = &mut self.assumptions {
            assumptions.push((self.counts.len(), assumption));
        }
    }

    pub fn apply(&mut self, stimulus: Stimulus) -> Result<(), Cut> {
        let index = self.index;
        self.config.is_settled = false;
        self.config.call = match stimulus {
            _ if !index.always_may_fail => Call::Over,
            Stimulus::Settling => self.config.call,
            Stimulus::Start => Call::New,
            Stimulus::Recheck => Call::Opened,
            Stimulus::Timer(_) | Stimulus::Children => Call::Advancing,
            _ => Call::Over,
        };
        if let Err(cut @ (Cut::RunEnds | Cut::ClaimBroken)) = self.respond(stimulus) {
            return Err(cut);
        }
        if index.is_finished(&self.config) {
            self.config.errors = Vec::new();
        }
        if !self.config.errors.is_empty() {
            return Ok(());
        }
        self.serve_requests();
        self.forget_unreadable_memory();
        let (any_called, config) = (self.any_called(), &mut self.config);
        if index.is_finished(config) {
            (config.raised, config.deferred) = (Vec::new(), Vec::new());
            config.has_looked_ahead = false;
            (config.is_settled, config.owes_updates, config.always_failed) = (true, false, false);
        } else if config.raised.is_empty() && config.deferred.is_empty() && !config.is_settled {
            config.is_settled = !any_called && !config.has_any(&index.with_always);
        }
        if config.is_settled && !config.always_failed {
            config.call = Call::Over;
        }
        Ok(())
    }

    /// Leaving a state writes its histories afresh, so what they hold while it is active would only
    /// multiply the configurations.
    fn forget_unreadable_memory(&mut self) {
        let index = self.index;
        for &history in &index.read_on_entry {
            let (state, start) = (index.tree.parent(history), index.memory[history.index()]);
            if self.config.has(state) {
                self.config.clear_bits(start..start + index.tree.below(state).size());
            }
        }
    }

    fn respond(&mut self, stimulus: Stimulus) -> Result<(), Cut> {
        let (index, chart) = (self.index, self.index.chart);
        match stimulus {
            Stimulus::Settling => self.settle_once()?,
            Stimulus::Start => {
                self.put_in_place(MACHINE, &[]);
                self.enter_all()?;
            }
            Stimulus::Event(event) => {
                let is_deferred = self.offer(Offer::Event(event))? == Offered::Deferred;
                if is_deferred && self.config.deferred.len() < index.room_to_defer(Some(event)) {
                    self.config.deferred.push(self.put_aside(event));
                }
                if index.has_forwards {
                    self.config.wake(false);
                }
            }
            Stimulus::Children => {
                for child in index.children() {
                    if !index.is_paused(&self.config, chart.children[child.index()].state) {
                        self.call(child)?;
                    }
                }
                self.config.wake(false);
            }
            Stimulus::Timer(timer) => self.fire(timer)?,
            Stimulus::Update => {
                self.config.owes_updates = index.updates_raise;
                self.offer(Offer::Polled(Trigger::Update))?;
            }
            Stimulus::UpdateBlocks => {
                self.config.owes_updates = false;
                for state in index.tree.states() {
                    if self.config.has(state) && !index.is_paused(&self.config, state) {
                        self.raise(chart.states[state.index()].update)?;
                        self.call_children(state)?;
                    }
                }
                self.config.wake(false);
            }
            Stimulus::Recheck => {
                self.config.always_failed = false;
                self.config.wake(false);
                self.settle_once()?;
            }
            Stimulus::Reset => self.reset()?,
        }
        Ok(())
    }

    fn reset(&mut self) -> Result<(), Cut> {
        let index = self.index;
        self.exit_all(Extent::Inside(MACHINE))?;
        // Finishing stopped the machine's own timers.
        if index.is_finished(&self.config) {
            self.set_timers_stopped(MACHINE, false);
            self.drop_exit_requests(MACHINE);
            self.start_named_timers(MACHINE);
        }
        self.config.clear_bits(index.first_memory..index.bits);
        self.config.deferred = Vec::new();
        (self.config.always_failed, self.config.has_entered_awaited) = (false, false);
        self.replace(MACHINE, Extent::Inside(MACHINE), &[]);
        self.enter_all()
    }

    fn settle_once(&mut self) -> Result<(), Cut> {
        for source in &SETTLING {
            let applied = match source {
                Settling::Errors => self.offer_waiting_error()?,
                Settling::Always => !self.config.always_failed && self.take_always()?,
                Settling::Raised => self.offer_raised()?,
                Settling::Finished => self.offer_finished()?,
                Settling::Deferred => self.offer_deferred()?,
            };
            if applied {
                return Ok(());
            }
        }
        self.config.is_settled = true;
        Ok(())
    }

    fn take_always(&mut self) -> Result<bool, Cut> {
        let offered = self.offer(Offer::Polled(Trigger::Always));
        self.config.always_failed = matches!(offered, Err(Cut::Failed));
        if self.config.always_failed {
            self.blame_last_error(Origin::Always);
        }
        Ok(offered? == Offered::Taken)
    }

    fn active_in(&self, extent: Extent<'_>) -> Vec<NodeId> {
        let (tree, mut active) = (self.index.tree.as_slice(), Vec::new());
        match extent {
            Extent::Nothing | Extent::Undecided => {}
            Extent::Inside(within) => self.config.add_active(tree.below(within), &mut active),
            Extent::Regions(regions) => {
                for &region in regions {
                    self.config.add_active(tree.span(region), &mut active);
                }
            }
        }
        active
    }

    pub fn exit_all(&mut self, extent: Extent<'_>) -> Result<(), Cut> {
        let mut active = self.active_in(extent);
        while let Some(state) = active.pop() {
            if self.has_entered(state) {
                self.exit(state)?;
            }
        }
        Ok(())
    }

    /// The states stay active until they are replaced, as they do in a running machine.
    pub fn exit(&mut self, state: NodeId) -> Result<(), Cut> {
        let (index, tree) = (self.index, self.index.tree.as_slice());
        for history in tree.histories() {
            let mut bit = index.memory[history.index()];
            if tree.parent(history) == state && bit != NONE {
                for inner in tree.below(state) {
                    let is_kept = tree.remembers(history, inner) && self.config.has(inner);
                    self.config.set_bit(bit, is_kept);
                    bit += 1;
                }
            }
        }
        self.call_children(state)?;
        self.is_exiting = true;
        let result = self.raise(index.chart.states[state.index()].exit);
        self.is_exiting = false;
        result
    }

    /// What lies between a branch's exits and its enters.
    pub fn change(&mut self, id: TransitionId, branch: usize) -> Result<(), Cut> {
        let (index, number) = (self.index, self.index.first_branch[id.index()] + branch);
        let branch = &index.transition(id).branches.all()[branch];
        self.taken.push(number);
        self.config.wake(false);
        self.raise(branch.raises)?;
        if let Some(scope) = &index.scopes[number] {
            self.replace(scope.within, scope.extent(), branch.targets.all());
        }
        Ok(())
    }

    fn replace(&mut self, within: NodeId, extent: Extent<'_>, targets: &[NodeId]) {
        for &state in &self.active_in(extent) {
            self.config.set_bit(state.index(), false);
            self.set_timers_stopped(state, false);
            self.forget_children(state);
        }
        self.entering.leave(&|state| self.index.tree.is_left(state, extent));
        self.lift_errors(within, extent);
        self.fill(within, targets);
    }

    fn put_in_place(&mut self, state: NodeId, targets: &[NodeId]) {
        // A region that isn't left stays as it is.
        if !self.config.has(state) {
            self.config.set_bit(state.index(), true);
            self.entering.add(state);
            self.fill(state, targets);
        }
    }

    fn fill(&mut self, state: NodeId, targets: &[NodeId]) {
        let (index, tree) = (self.index, self.index.tree.as_slice());
        let initial = |node: NodeId| index.chart.states[node.index()].initial.all();
        let targets = if tree.any_inside(targets, state) { targets } else { initial(state) };
        match tree.entry(state, targets) {
            Entry::All => {
                for inner_state in tree.inner_states(state) {
                    self.put_in_place(inner_state, targets);
                }
            }
            Entry::Inner(inner_state) => self.put_in_place(inner_state, targets),
            Entry::History(history) => {
                let (mut remembered, mut bit) = (Vec::new(), index.memory[history.index()]);
                for inner in tree.below(state) {
                    if self.config.bit(bit) {
                        remembered.push(inner);
                    }
                    bit += 1;
                }
                self.fill(
                    state,
                    if remembered.is_empty() { initial(history) } else { &remembered },
                );
            }
            Entry::Unknown => {}
        }
    }
}
