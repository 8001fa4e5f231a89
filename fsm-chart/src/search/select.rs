//! One step: which transitions accept its trigger, and taking them.

use super::Assumption;
use super::run::{Cut, Run};
use crate::{ChildId, Trigger, Work};
use crate::{EventId, Extent, Logic, NodeId, Rules, Selected, SharedStep, TransitionId};
use alloc::vec;

/// The trigger of a step that any active state may take.
#[derive(Clone, Copy)]
pub enum Offer {
    Event(EventId),
    /// `always` or `on update`.
    Polled(Trigger),
    Finished(ChildId),
}

#[derive(PartialEq, Eq)]
pub enum Offered {
    Taken,
    Deferred,
    Ignored,
}

/// What one state makes of an offer.
enum Answer {
    Selects(TransitionId),
    Defers,
    Passes,
}

impl<'r> Run<'r> {
    pub fn offer(&mut self, offer: Offer) -> Result<Offered, Cut> {
        let concerned = match offer {
            Offer::Event(event) => &self.index.concerned[event.index()],
            Offer::Polled(Trigger::Always) => &self.index.with_always,
            Offer::Polled(_) => &self.index.with_polled,
            Offer::Finished(child) => &self.index.awaiting[child.index()],
        };
        let mut only = None;
        self.is_watched = false;
        self.matched.truncate(0);
        for &state in concerned {
            if self.config.has(state) && only.replace(state).is_some() {
                return self.shared_step(offer);
            }
        }
        // At most one active state reacts to this trigger, so no shared step is needed.
        let Some(state) = only else { return Ok(Offered::Ignored) };
        Ok(match self.answer(state, offer)? {
            Answer::Selects(id) => {
                self.take_alone(id)?;
                Offered::Taken
            }
            Answer::Defers => Offered::Deferred,
            Answer::Passes => Offered::Ignored,
        })
    }

    fn shared_step(&mut self, offer: Offer) -> Result<Offered, Cut> {
        let index = self.index;
        let (flags, room) = (vec![false; index.tree.len()], vec![Selected::NONE; index.tree.len()]);
        let mut step = SharedStep::new(&index.tree, flags, room);
        while let Some(state) = step.next_state(&|state| self.config.has(state)) {
            match self.answer(state, offer)? {
                Answer::Selects(id) if index.transition(id).decides_late() => {
                    step.select(id, Extent::Undecided);
                }
                Answer::Selects(id) => step.select(id, self.extent(id, 0)),
                Answer::Defers => step.defer(),
                Answer::Passes => {}
            }
        }
        if !step.any_selected() {
            return Ok(if step.is_deferred() { Offered::Deferred } else { Offered::Ignored });
        }
        while let Some(work) = step.next_work(&|state| self.config.has(state)) {
            match work {
                Work::Exit(state) => self.exit(state)?,
                Work::Take(id) if index.transition(id).decides_late() => {
                    let source = index.transition(id).source;
                    if !self.left_on_error.iter().any(|&left| index.tree.is_left(source, left)) {
                        step.left(self.take_alone(id)?);
                    }
                }
                Work::Take(id) => self.change(id, 0)?,
                // The first `Work::Enter` enters all the states, and the others find nothing to do.
                Work::Enter(_) => self.enter_all()?,
            }
        }
        Ok(Offered::Taken)
    }

    fn extent(&self, id: TransitionId, branch: usize) -> Extent<'r> {
        match &self.index.scopes[self.index.first_branch[id.index()] + branch] {
            Some(scope) => scope.extent(),
            None => Extent::Nothing,
        }
    }

    fn answer(&mut self, state: NodeId, offer: Offer) -> Result<Answer, Cut> {
        let chart = self.index.chart;
        for number in 0..chart.guarded_defers.len() {
            if chart.guarded_defers[number].state == state && self.guard_defers(number, offer)? {
                self.is_watched = true;
                return Ok(Answer::Defers);
            }
        }
        let is_paused = self.index.is_paused(&self.config, state);
        for id in self.index.transitions_of(state) {
            if is_paused && self.index.transition(id).trigger.heeds_pause() {
                continue;
            }
            if self.is_triggered(id, offer) && self.guard_allows(id)? {
                return Ok(Answer::Selects(id));
            }
        }
        let Offer::Event(event) = offer else { return Ok(Answer::Passes) };
        let defers = chart.states[state.index()].defers;
        for &deferred in defers {
            if deferred == event {
                return Ok(Answer::Defers);
            }
        }
        if chart.events_overlap && !defers.is_empty() && self.choose(2) == 1 {
            self.assume(Assumption::Deferred(state));
            return Ok(Answer::Defers);
        }
        Ok(Answer::Passes)
    }

    fn guard_defers(&mut self, number: usize, offer: Offer) -> Result<bool, Cut> {
        let (chart, Offer::Event(event)) = (self.index.chart, offer) else { return Ok(false) };
        let (defer, mut is_named) = (&chart.guarded_defers[number], false);
        for &named in defer.events {
            is_named |= named == event;
        }
        if !is_named && (!chart.events_overlap || self.choose(2) == 0) {
            return Ok(false);
        }
        if defer.may_fail && self.index.options.tries_errors && self.choose(2) == 1 {
            self.assume(Assumption::DeferFails(number));
            return Err(self.fail_step(defer.state));
        }
        if let Some(known) = Logic::value(defer.logic, &|state| self.config.has(state)) {
            return Ok(known);
        }
        let defers = self.choose(2) == 1;
        self.assume(Assumption::DeferGuard(number, defers));
        Ok(defers)
    }

    /// Whether this is an `on done` for the final states that are active, and for their data.
    pub fn ends_as_written(&mut self, id: TransitionId) -> bool {
        let transition = self.index.transition(id);
        for &state in transition.finals {
            if !self.config.has(state) {
                return false;
            }
        }
        transition.trigger == Trigger::Done && self.accepts_result(id)
    }

    pub fn accepts_result(&mut self, id: TransitionId) -> bool {
        self.accepts_all(self.index.transition(id).accepts) || self.may_match(id, None)
    }

    fn is_triggered(&mut self, id: TransitionId, offer: Offer) -> bool {
        let (index, transition) = (self.index, self.index.transition(id));
        let event = match offer {
            Offer::Event(event) if matches!(transition.trigger, Trigger::Event) => event,
            Offer::Polled(trigger) if trigger == transition.trigger => {
                let targets = transition.branches.all()[0].targets.all();
                let mut is_passed_over =
                    !transition.has_match() && index.tree.may_pass_over(transition.source, targets);
                for &target in targets {
                    is_passed_over = is_passed_over && self.config.has(target);
                }
                return !is_passed_over;
            }
            Offer::Finished(child) if transition.trigger == Trigger::ChildDone => {
                return matches!(transition.child, Some(awaited) if awaited == child)
                    && self.accepts_result(id);
            }
            _ => return false,
        };
        let mut is_named = index.chart.events_overlap;
        for named in transition.events.all() {
            is_named |= named.event.0 == event.0;
        }
        is_named && (self.surely_matches(id, Some(event)) || self.may_match(id, Some(event)))
    }

    pub fn guard_allows(&mut self, id: TransitionId) -> Result<bool, Cut> {
        let transition = self.index.transition(id);
        if let (true, Some(child)) = (transition.forwards(), transition.child) {
            self.call(child)?;
            let takes = self.index.may_be_there(&self.config, child) && self.choose(2) == 1;
            self.assume(Assumption::Takes(child, takes));
            return Ok(takes);
        }
        if transition.guard.is_none() {
            return Ok(true);
        }
        self.may_fail(id, transition.guard_may_fail)?;
        if let Some(known) = Logic::value(transition.logic, &|state| self.config.has(state)) {
            return Ok(known);
        }
        let allows = self.choose(2) == 1;
        self.assume(Assumption::Guard(id, allows));
        Ok(allows)
    }

    fn may_fail(&mut self, id: TransitionId, may_fail: bool) -> Result<(), Cut> {
        if may_fail && self.index.options.tries_errors && self.choose(2) == 1 {
            self.assume(Assumption::Fails(id));
            return Err(self.fail_step(self.index.transition(id).source));
        }
        Ok(())
    }

    /// A step that concerns one transition alone: a timer, or `on done`. Says whether it was taken.
    pub fn step_on(&mut self, id: TransitionId) -> Result<bool, Cut> {
        if !self.guard_allows(id)? {
            return Ok(false);
        }
        self.take_alone(id)?;
        Ok(true)
    }

    /// Returns the states that the transition has left.
    fn take_alone(&mut self, id: TransitionId) -> Result<Extent<'r>, Cut> {
        let branch = self.decide(id)?;
        self.take_branch(id, branch)
    }

    /// Runs the `try` and the `match`, and gives the branch.
    pub fn decide(&mut self, id: TransitionId) -> Result<usize, Cut> {
        let transition = self.index.transition(id);
        if let Some(raises) = transition.attempt {
            self.raise(raises)?;
        }
        self.may_fail(id, transition.choice_may_fail)?;
        let count = transition.branches.all().len();
        let branch = self.choose(count);
        if count > 1 {
            self.assume(Assumption::Arm(id, branch));
        }
        Ok(branch)
    }

    /// Returns the states that the transition has left.
    pub fn take_branch(&mut self, id: TransitionId, branch: usize) -> Result<Extent<'r>, Cut> {
        let extent = self.extent(id, branch);
        self.check_order_before_leaving(extent)?;
        self.exit_all(extent)?;
        self.change(id, branch)?;
        self.enter_all()?;
        Ok(extent)
    }
}
