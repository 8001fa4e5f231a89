//! One move of the search: a stimulus or a round of settling, with its unknowns read from a tape.

use crate::config::{Call, Config, Rules, Signal};
use crate::graph::{Raise, Times, Trigger};
use crate::select::{Offer, Offered};
use crate::{Assumption, Before, Kind, MACHINE, Reset, Stimulus};
use alloc::vec::Vec;

/// Why a step stopped early.
pub enum Cut {
    /// User code returned an error. The machine goes on.
    Failed,
    /// The machine would panic, or the state that a `before` claim waits for was entered.
    RunEnds,
    ClaimBroken,
}

/// The answer to each unknown, with how many there were to choose from.
pub type Tape = Vec<(usize, usize)>;

pub struct Run<'r> {
    pub rules: &'r Rules<'r>,
    pub config: Config,
    pub before: Option<&'r Before>,
    pub tape: &'r mut Tape,
    pub read: usize,
    /// Each transition taken, with its branch.
    pub taken: Vec<(usize, usize)>,
    /// Kept only when a path is being explained.
    pub assumptions: Option<Vec<Assumption>>,
}

impl Run<'_> {
    /// Reads an unknown. A new one starts at the first answer, which should assume the least.
    pub fn choose(
        &mut self,
        count: usize,
        meaning: impl FnOnce(usize) -> Option<Assumption>,
    ) -> usize {
        if count < 2 {
            return 0;
        }
        if self.read == self.tape.len() {
            self.tape.push((0, count));
        }
        let answer = self.tape[self.read].0;
        self.read += 1;
        if let Some(assumptions) = &mut self.assumptions {
            assumptions.extend(meaning(answer));
        }
        answer
    }

    pub fn apply(&mut self, stimulus: Option<Stimulus>) -> Result<(), Cut> {
        self.config.is_settled = false;
        match stimulus {
            _ if !self.rules.always_may_fail => {}
            None => {}
            Some(Stimulus::Start) => self.config.call = Call::New,
            Some(Stimulus::Recheck) => self.config.call = Call::Opened,
            Some(Stimulus::Timer(_)) => self.config.call = Call::Advancing,
            Some(_) => self.config.call = Call::Over,
        }
        let result = match stimulus {
            None => self.settle_once(),
            Some(Stimulus::Start) => self.start(),
            Some(Stimulus::Event(event)) => self.handle(event),
            Some(Stimulus::Timer(transition)) => self.fire(transition),
            Some(Stimulus::Update) => {
                self.config.owes_updates = self.rules.updates_raise;
                self.offer(Offer::Update).map(drop)
            }
            Some(Stimulus::UpdateBlocks) => self.run_update_blocks(),
            Some(Stimulus::Reset) => self.reset(),
            Some(Stimulus::Recheck) => {
                self.config.always_failed = false;
                self.settle_once()
            }
        };
        if let Err(Cut::RunEnds | Cut::ClaimBroken) = result {
            return result;
        }
        let (rules, config) = (self.rules, &mut self.config);
        if rules.is_finished(config) {
            config.raised.clear();
            config.deferred.clear();
            (config.is_settled, config.owes_updates, config.always_failed) = (true, false, false);
        } else if config.raised.is_empty() && config.deferred.is_empty() && !config.is_settled {
            config.is_settled = !rules.with_always.iter().any(|&state| config.has(state));
        }
        if config.is_settled && !config.always_failed {
            config.call = Call::Over;
        }
        Ok(())
    }

    fn start(&mut self) -> Result<(), Cut> {
        let mut entering = Vec::from([MACHINE]);
        self.entry_set(MACHINE, &[], &mut entering);
        self.enter(&entering)
    }

    fn reset(&mut self) -> Result<(), Cut> {
        let (rules, tree) = (self.rules, self.rules.graph.tree);
        // Finishing stopped the machine's own timers, and `reset` doesn't start them.
        if rules.is_finished(&self.config) {
            let own = rules.transitions[MACHINE].iter().filter_map(|&timer| rules.spent[timer]);
            own.for_each(|spent| self.config.set(spent, true));
        }
        let mut left = Vec::new();
        self.config.collect(&tree.below(MACHINE), &mut left);
        self.leave(&left)?;
        let memories = tree.states().len() + rules.timers.len()..rules.bits;
        memories.for_each(|bit| self.config.set(bit, false));
        self.config.deferred.clear();
        (self.config.always_failed, self.config.has_entered_awaited) = (false, false);
        let mut entering = Vec::new();
        self.entry_set(MACHINE, &[], &mut entering);
        self.enter(&entering)
    }

    fn handle(&mut self, event: usize) -> Result<(), Cut> {
        let offered = self.offer(Offer::Event(event))?;
        if offered == Offered::Deferred && self.config.deferred.len() < self.rules.graph.deferred {
            self.config.deferred.push((event, false));
        }
        Ok(())
    }

    fn fire(&mut self, transition: usize) -> Result<(), Cut> {
        let Some(spent) = self.rules.spent[transition] else { return Ok(()) };
        self.config.set(spent, true);
        let result = self.step_among(&[transition]);
        if let Err(Cut::Failed) = result {
            self.config.set(spent, false);
        }
        result
    }

    fn run_update_blocks(&mut self) -> Result<(), Cut> {
        self.config.owes_updates = false;
        let graph = self.rules.graph;
        for state in graph.tree.states() {
            if self.config.has(state) {
                self.raise(&graph.states[state].update)?;
            }
        }
        Ok(())
    }

    fn settle_once(&mut self) -> Result<(), Cut> {
        if !self.config.always_failed {
            let offered = self.offer(Offer::Always);
            self.config.always_failed = matches!(offered, Err(Cut::Failed));
            if offered? == Offered::Taken {
                return Ok(());
            }
        }
        if !self.config.raised.is_empty() {
            return self.take_raised();
        }
        let Some(place) = self.config.deferred.iter().position(|&(_, is_due)| is_due) else {
            self.config.is_settled = true;
            return Ok(());
        };
        let (event, _) = self.config.deferred.remove(place);
        if self.offer(Offer::Event(event))? == Offered::Deferred {
            self.config.deferred.insert(place, (event, false));
        }
        Ok(())
    }

    fn take_raised(&mut self) -> Result<(), Cut> {
        let rules = self.rules;
        let event = match self.config.raised.remove(0) {
            Signal::Event(event) => event,
            Signal::Done(state) if rules.is_done(&self.config, state) => {
                let is_done =
                    |&index: &usize| rules.graph.transitions[index].trigger == Trigger::Done;
                return self.step_among(&Vec::from_iter(
                    rules.transitions[state].iter().copied().filter(is_done),
                ));
            }
            Signal::Done(_) => return Ok(()),
            Signal::Burst => {
                let event = |answer: usize| rules.in_bursts.get(answer.checked_sub(1)?).copied();
                let answer = self.choose(rules.in_bursts.len() + 1, |answer| {
                    Some(Assumption::Raised(event(answer)?, true))
                });
                let Some(event) = event(answer) else { return Ok(()) };
                self.config.raised.insert(0, Signal::Burst);
                event
            }
        };
        if self.offer(Offer::Event(event))? == Offered::Deferred {
            if self.config.deferred.len() == rules.graph.deferred {
                return Err(Cut::RunEnds);
            }
            self.config.deferred.push((event, false));
        }
        Ok(())
    }

    pub fn raise(&mut self, raises: &[Raise]) -> Result<(), Cut> {
        for raise in raises {
            let event = match (raise.times, raise.event) {
                (Times::Any, _) => {
                    let is_new = self.config.raised.last() != Some(&Signal::Burst);
                    self.config.raised.extend(is_new.then_some(Signal::Burst));
                    continue;
                }
                (Times::Once, Some(event)) => Some(event),
                (Times::AtMostOnce, Some(event)) => {
                    (self.choose(2, |answer| Some(Assumption::Raised(event, answer == 1))) == 1)
                        .then_some(event)
                }
                (_, None) => {
                    let meaning =
                        |answer: usize| Some(Assumption::Raised(answer.checked_sub(1)?, true));
                    self.choose(self.rules.graph.events + 1, meaning).checked_sub(1)
                }
            };
            event.map_or(Ok(()), |event| self.queue(Signal::Event(event)))?;
        }
        Ok(())
    }

    fn queue(&mut self, signal: Signal) -> Result<(), Cut> {
        let certain = self.config.raised.iter().filter(|&&queued| queued != Signal::Burst).count();
        self.config.raised.push(signal);
        if certain < self.rules.graph.queue { Ok(()) } else { Err(Cut::RunEnds) }
    }

    /// Takes branches together, and adds the states that they leave to `left`.
    pub fn take_together(
        &mut self,
        branches: &[(usize, usize)],
        left: &mut Vec<usize>,
    ) -> Result<(), Cut> {
        let (rules, graph) = (self.rules, self.rules.graph);
        self.taken.extend_from_slice(branches);
        let first = left.len();
        for &(transition, branch) in branches {
            match &rules.scopes[transition][branch] {
                Some((_, ranges)) => {
                    ranges.iter().for_each(|range| self.config.collect(range, left))
                }
                None => self.raise(&graph.transitions[transition].branches[branch].raises)?,
            }
        }
        if left.len() == first {
            return Ok(());
        }
        sort_if_needed(&mut left[first..], branches);
        self.leave(&left[first..])?;
        let mut entering = Vec::new();
        for &(transition, branch) in branches {
            let Some((scope, _)) = &rules.scopes[transition][branch] else { continue };
            let branch = &graph.transitions[transition].branches[branch];
            self.raise(&branch.raises)?;
            let mut inside = Vec::new();
            self.entry_set(scope.within, &branch.targets, &mut inside);
            if !scope.regions.is_empty() {
                inside.retain(|&state| graph.tree.leaves(scope, state));
            }
            entering.append(&mut inside);
        }
        sort_if_needed(&mut entering, branches);
        self.enter(&entering)
    }

    fn leave(&mut self, left: &[usize]) -> Result<(), Cut> {
        let (rules, tree) = (self.rules, self.rules.graph.tree);
        for &state in left {
            for &history in &tree[state].histories {
                let Some(start) = rules.memory[history] else { continue };
                for (offset, inner) in tree.below(state).enumerate() {
                    let is_kept =
                        tree[history].kind == Kind::DeepHistory || tree.parent(inner) == state;
                    self.config.set(start + offset, is_kept && self.config.has(inner));
                }
            }
        }
        for &state in left.iter().rev() {
            self.raise(&rules.graph.states[state].exit)?;
            self.config.set(state, false);
            for &transition in &rules.transitions[state] {
                if let Some(spent) = rules.spent[transition] {
                    self.config.set(spent, false);
                }
            }
        }
        Ok(())
    }

    /// Adds the states to enter inside `state` so as to reach `targets`, in written order.
    fn entry_set(&self, state: usize, targets: &[usize], found: &mut Vec<usize>) {
        let (graph, tree) = (self.rules.graph, self.rules.graph.tree);
        let node = &tree[state];
        if node.children.is_empty() {
            return;
        }
        let mut targets = targets;
        if !targets.iter().any(|&target| tree.is_inside(target, state)) {
            targets = &graph.states[state].initial;
        }
        if let Some(&history) = node.histories.iter().find(|history| targets.contains(history)) {
            let mut remembered = Vec::new();
            let start = self.rules.memory[history].unwrap_or_default();
            self.config.collect(&(start..start + tree.below(state).len()), &mut remembered);
            remembered.iter_mut().for_each(|bit| *bit = *bit - start + state + 1);
            let targets =
                if remembered.is_empty() { &graph.states[history].initial } else { &remembered };
            return self.entry_set(state, targets, found);
        }
        if matches!(node.kind, Kind::Parallel) {
            for &region in &node.children {
                found.push(region);
                self.entry_set(region, targets, found);
            }
        } else if let Some(&(mut child)) =
            targets.iter().find(|&&target| tree.is_inside(target, state))
        {
            while tree.parent(child) != state {
                child = tree.parent(child);
            }
            found.push(child);
            self.entry_set(child, targets, found);
        }
    }

    fn enter(&mut self, states: &[usize]) -> Result<(), Cut> {
        let graph = self.rules.graph;
        let mut overflow = Ok(());
        for &state in states {
            self.config.set(state, true);
            overflow = overflow.and(self.raise(&graph.states[state].enter));
            if matches!(graph.tree[state].kind, Kind::Final) {
                overflow = overflow.and(self.announce_done(state));
            }
        }
        for (_, is_due) in &mut self.config.deferred {
            *is_due = true;
        }
        self.check_before(states).and(overflow)
    }

    fn announce_done(&mut self, final_state: usize) -> Result<(), Cut> {
        let (rules, tree) = (self.rules, self.rules.graph.tree);
        for (level, state) in tree.outward(final_state).skip(1).enumerate() {
            if level > 0 && !(tree.is_parallel(state) && rules.is_done(&self.config, state)) {
                break;
            }
            if rules.transitions[state]
                .iter()
                .any(|&t| rules.graph.transitions[t].trigger == Trigger::Done)
            {
                self.queue(Signal::Done(state))?;
            }
        }
        Ok(())
    }

    /// In the step that enters the awaited state, only the states entered before it count.
    fn check_before(&mut self, entered: &[usize]) -> Result<(), Cut> {
        let Some(before) = self.before.filter(|_| !self.config.has_entered_awaited) else {
            return Ok(());
        };
        let holds =
            |is_active: &dyn Fn(usize) -> bool| before.condition.value(is_active) == Some(true);
        let is_true = holds(&|state| self.config.has(state));
        match entered.iter().position(|&state| state == before.state) {
            None if is_true => Err(Cut::ClaimBroken),
            None => Ok(()),
            Some(at)
                if is_true && holds(&|s| self.config.has(s) && !entered[at..].contains(&s)) =>
            {
                Err(Cut::ClaimBroken)
            }
            // What follows matters only for where a `reset` may start from.
            Some(_) if self.rules.reset == Reset::Never => Err(Cut::RunEnds),
            Some(_) => {
                self.config.has_entered_awaited = true;
                Ok(())
            }
        }
    }
}

/// One branch's states are in written order already.
fn sort_if_needed(states: &mut [usize], branches: &[(usize, usize)]) {
    if branches.len() > 1 {
        states.sort_unstable();
    }
}
