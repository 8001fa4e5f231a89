//! One step: select, decide, exit, move and enter.

use super::code::Locals;
use super::settle::Deferral;
use super::{Machine, Outcome};
use crate::chart::*;
use crate::shared::world::{Event, Fault};
use std::collections::{BTreeMap, BTreeSet};

/// What a step is taken on.
#[derive(Clone, Copy)]
pub enum Stimulus {
    Event(Event),
    Timer(TransitionId),
    Always,
    Update,
    Done(StateId),
    /// With the final state that the child has ended in, and that state's first field.
    ChildDone {
        child: ChildId,
        key: u8,
        end: StateId,
        field: Option<u8>,
    },
    /// With the innermost state that it is offered to.
    Error(StateId, Fault),
}

#[derive(Clone, Copy)]
pub enum Verdict {
    Transitioned,
    Stayed,
    /// A state wants the event kept.
    Deferred(Deferral),
    Rejected,
    Unhandled,
    /// A child has had the event, with this outcome.
    Forwarded(Outcome),
    /// A guard, a `try` or a `match` has ended the step. With the outcome of the `on error` that has
    /// taken its place, if one has.
    Failed(Option<Outcome>),
}

#[derive(Default)]
pub struct Selection<'c> {
    pub transitions: Vec<Selected<'c>>,
    pub deferral: Option<Deferral>,
    is_rejected: bool,
    forwarded: Option<Outcome>,
}

pub struct Selected<'c> {
    transition: &'c Transition,
    arm: &'c Arm,
    locals: Locals,
}

/// Where a transition is heading. It grows as histories and `initial`s are looked up.
#[derive(Default)]
struct Heading {
    states: Vec<StateId>,
    histories: Vec<StateId>,
    values: BTreeMap<FieldId, u8>,
}

impl<'c> Machine<'c> {
    pub(super) fn step(&mut self, stimulus: Stimulus) -> Verdict {
        if self.is_finished() {
            return Verdict::Unhandled;
        }
        let verdict = self.select(stimulus).and_then(|selection| match selection {
            Selection { forwarded: Some(outcome), .. } => Ok(Verdict::Forwarded(outcome)),
            Selection { transitions, .. } if !transitions.is_empty() => self.take(transitions),
            Selection { deferral: Some(deferral), .. } => Ok(Verdict::Deferred(deferral)),
            Selection { is_rejected: true, .. } => Ok(Verdict::Rejected),
            _ => Ok(Verdict::Unhandled),
        });
        let verdict = verdict.unwrap_or_else(|_| self.recover());
        if let Stimulus::Timer(timer) = stimulus {
            self.end_timer_step(timer, verdict);
        }
        if let Verdict::Transitioned | Verdict::Stayed | Verdict::Forwarded(_) = verdict {
            self.reconsider_guarded_deferrals();
        }
        verdict
    }

    /// Offers the error that has ended a step, unless that was an `on error` itself.
    fn recover(&mut self) -> Verdict {
        Verdict::Failed(match (!self.errors.are_final).then(|| self.offer_errors()).flatten() {
            Some(Verdict::Transitioned) => Some(Outcome::Transitioned),
            Some(Verdict::Stayed) => Some(Outcome::Stayed),
            _ => None,
        })
    }

    /// Goes outward from each active leaf, or from the state that has failed. No state is asked twice.
    pub(super) fn select(&mut self, stimulus: Stimulus) -> Result<Selection<'c>, Fault> {
        let (chart, mut selection, mut asked) = (self.chart, Selection::default(), BTreeSet::new());
        let starts = match stimulus {
            Stimulus::Error(state, _) => vec![state],
            _ => self.active.iter().copied().filter(|&state| chart.is_leaf(state)).collect(),
        };
        for start in starts {
            for state in chart.outward(start) {
                if !asked.insert(state) || self.ask(state, stimulus, &mut selection)? {
                    break;
                }
            }
        }
        Ok(selection)
    }

    /// Whether the search ends at this state.
    fn ask(
        &mut self,
        state: StateId,
        stimulus: Stimulus,
        selection: &mut Selection<'c>,
    ) -> Result<bool, Fault> {
        let chart = self.chart;
        let names_it = |defer: &Defer| match stimulus {
            Stimulus::Event(event) => defer.contains(&event.variant),
            _ => false,
        };
        if let Some((variants, guard)) = &chart.states[state].defer_if
            && names_it(variants)
            && self.passes(state, guard, &mut Locals::new())?
        {
            selection.deferral = Some(Deferral::Guarded);
            return Ok(true);
        }
        for id in chart.transitions_of(state) {
            let transition = &chart.transitions[id];
            let Some(mut locals) = self.bindings(id, stimulus) else { continue };
            let tells_of_the_past = matches!(
                transition.trigger,
                Trigger::Done(_) | Trigger::ChildDone(..) | Trigger::Error(_)
            );
            if self.is_passed_over(transition) || self.is_paused(state) && !tells_of_the_past {
                continue;
            }
            if !self.passes(state, &transition.guard, &mut locals)? {
                self.reject(transition, selection);
                continue;
            }
            let (Trigger::Forward(_, child), Stimulus::Event(event)) =
                (&transition.trigger, stimulus)
            else {
                selection.transitions.push(Selected {
                    transition,
                    arm: &transition.arms[0],
                    locals,
                });
                return Ok(true);
            };
            match self.send((*child, 0), event) {
                Outcome::Unhandled(_) => {}
                Outcome::Rejected(_) => self.reject(transition, selection),
                outcome => {
                    self.trace(format!("{} stays", chart.state_name(state)));
                    selection.forwarded = Some(outcome);
                    return Ok(true);
                }
            }
        }
        let is_deferred = chart.states[state].defer.as_ref().is_some_and(names_it);
        selection.deferral = selection.deferral.or(is_deferred.then_some(Deferral::Plain));
        Ok(is_deferred)
    }

    fn reject(&self, transition: &Transition, selection: &mut Selection<'c>) {
        selection.is_rejected = true;
        self.trace_outputs();
        if !matches!(transition.trigger, Trigger::Always) {
            self.trace(format!("{} rejects", self.chart.state_name(transition.source)));
        }
    }

    /// What the transition's trigger binds, if it matches.
    fn bindings(&self, id: TransitionId, stimulus: Stimulus) -> Option<Locals> {
        let (transition, mut locals) = (&self.chart.transitions[id], Locals::new());
        let matches = match (&transition.trigger, stimulus) {
            (Trigger::Event(pattern) | Trigger::Forward(pattern, _), Stimulus::Event(event)) => {
                if let Payload::Bound(local) = pattern.payload {
                    locals.insert(local, event.payload);
                }
                (pattern.variants.is_empty() || pattern.variants.contains(&event.variant))
                    && !matches!(pattern.payload, Payload::Is(number) if number != event.payload)
            }
            (Trigger::Timer(_), Stimulus::Timer(timer)) => timer == id,
            (Trigger::Always, Stimulus::Always) | (Trigger::Update, Stimulus::Update) => true,
            (Trigger::Done(end), Stimulus::Done(state)) => {
                state == transition.source && end.is_none_or(|end| self.active.contains(&end))
            }
            (
                Trigger::ChildDone(declared, named),
                Stimulus::ChildDone { child, key, end, field },
            ) => {
                locals.insert(Local::Key, key);
                locals.extend(field.map(|field| (Local::ChildField, field)));
                *declared == child && named.is_none_or(|named| named == end)
            }
            (Trigger::Error(faults), Stimulus::Error(_, Fault(label))) => {
                locals.insert(Local::Fault, (label % 4) as u8);
                !matches!(*faults, Faults::UpTo(last) if label > last)
            }
            _ => false,
        };
        matches.then_some(locals)
    }

    fn is_passed_over(&self, transition: &Transition) -> bool {
        let is_reached = |goal: &Goal| {
            matches!(goal, Goal::State(state, _)
                if self.chart.holds(transition.source, *state) && self.active.contains(state))
        };
        matches!(transition.trigger, Trigger::Always | Trigger::Update)
            && transition.choice.is_none()
            && !transition.arms[0].target.is_empty()
            && transition.arms[0].target.iter().all(is_reached)
    }

    fn take(&mut self, selected: Vec<Selected<'c>>) -> Result<Verdict, Fault> {
        let winners = self.without_conflicts(selected).into_iter();
        let (late, together): (Vec<_>, _) = winners.partition(|it| it.transition.decides_late());
        let changes = self.changes.clone();
        let mut left = self.take_together(together);
        for mut selected in late {
            let source = selected.transition.source;
            if self.changes[source] == changes[source] {
                self.decide(&mut selected)?;
                left.extend(self.take_together(vec![selected]));
            }
        }
        Ok(if left.is_empty() { Verdict::Stayed } else { Verdict::Transitioned })
    }

    fn without_conflicts(&self, selected: Vec<Selected<'c>>) -> Vec<Selected<'c>> {
        let claim = |selected: &Selected<'c>| {
            let source = selected.transition.source;
            match selected.transition.decides_late() {
                true => self.active_inside(source).into_iter().chain([source]).collect(),
                false => self.would_leave(selected),
            }
        };
        let mut winners = Vec::new();
        for later in selected {
            let conflicts = |earlier: &Selected<'c>| !claim(earlier).is_disjoint(&claim(&later));
            let gives_way = |earlier: &Selected<'c>| {
                self.chart.holds(earlier.transition.source, later.transition.source)
            };
            if winners.iter().filter(|earlier| conflicts(earlier)).all(gives_way) {
                winners.retain(|earlier| !conflicts(earlier));
                winners.push(later);
            }
        }
        winners
    }

    /// Runs `try` and the `match` expression, and picks the arm.
    fn decide(&mut self, selected: &mut Selected<'c>) -> Result<(), Fault> {
        let Selected { transition, arm: picked, locals } = selected;
        let source = transition.source;
        if let Some((block, result)) = &transition.attempt {
            let result = self.run(block, locals).and_then(|_| self.evaluate(*result, locals));
            locals.insert(Local::Try, result.inspect_err(|&it| self.fail(source, "try", it))?);
        }
        if let Some(choice) = transition.choice {
            let arm = self.pick_arm(choice, &transition.arms, locals);
            *picked = arm.inspect_err(|&it| self.fail(source, "match", it))?;
        }
        Ok(())
    }

    fn pick_arm(
        &mut self,
        choice: Value,
        arms: &'c [Arm],
        locals: &mut Locals,
    ) -> Result<&'c Arm, Fault> {
        let number = self.evaluate(choice, locals)?;
        for arm in arms {
            if arm.number.is_none_or(|wanted| wanted == number)
                && self.all_hold(&arm.guard, locals)?
            {
                return Ok(arm);
            }
        }
        unreachable!("the last arm is `_`")
    }

    /// Returns the states that were left.
    fn take_together(&mut self, selected: Vec<Selected<'c>>) -> BTreeSet<StateId> {
        let (stays, moves): (Vec<_>, _) = selected.iter().partition(|it| it.arm.target.is_empty());
        for Selected { transition, arm, locals } in stays {
            self.trace(format!("{} stays", self.chart.state_name(transition.source)));
            if let Err(fault) = self.run(&arm.action, locals) {
                self.fail(transition.source, "do", fault);
            }
        }
        let leaving = Vec::from_iter(moves.iter().map(|selected| self.would_leave(selected)));
        let left = leaving.iter().flatten().copied().collect();
        self.exit_all(&left);
        let mut entered = BTreeSet::new();
        for (Selected { transition, arm, locals }, old) in moves.into_iter().zip(&leaving) {
            self.trace(format!("{} ->", self.chart.state_name(transition.source)));
            self.run(&arm.action, locals).expect("a `do` that leaves can't fail");
            let mut heading = Heading::default();
            self.head_for(&arm.target, locals, &mut heading);
            let (around, replaced) = scope(self.chart, transition.source, &arm.target);
            let mut new = BTreeSet::new();
            self.build_inside(around, &replaced, &mut heading, &mut new);
            self.replace(around, old, &new);
            entered.extend(new);
        }
        self.enter_all(entered);
        left
    }

    fn would_leave(&self, selected: &Selected<'c>) -> BTreeSet<StateId> {
        if selected.arm.target.is_empty() {
            return BTreeSet::new();
        }
        let (_, replaced) = scope(self.chart, selected.transition.source, &selected.arm.target);
        let is_left = |state| replaced.iter().any(|&outer| self.chart.is_or_holds(outer, state));
        self.active.iter().copied().filter(|&state| is_left(state)).collect()
    }

    /// The states stay in place, with their timers, until others replace them.
    pub(super) fn exit_all(&mut self, states: &BTreeSet<StateId>) {
        for &state in states.iter().rev() {
            self.cancel_tasks(state);
            self.sources.retain(|&id, _| self.chart.activities[id].state != state);
            if !self.has_entered(state) {
                continue;
            }
            self.last_active.insert(state, Vec::from_iter(self.active_inside(state)));
            self.stop_children(state);
            self.trace(format!("exit {}", self.chart.state_name(state)));
            self.is_exiting = true;
            self.run_state_block(state, "exit", &self.chart.states[state].exit);
            self.is_exiting = false;
        }
    }

    /// Puts new states in the place of those that have been left, inside one that stays.
    pub(super) fn replace(
        &mut self,
        around: StateId,
        old: &BTreeSet<StateId>,
        new: &BTreeSet<StateId>,
    ) {
        self.timers.retain(|&timer, _| !old.contains(&self.chart.transitions[timer].source));
        for states in [&mut self.active, &mut self.unentered] {
            *states = &(&*states - old) | new;
        }
        old.union(new).for_each(|&state| self.changes[state] += 1);
        self.errors.lift(old, around);
        self.reconsider_all_deferrals();
        self.note_pauses();
    }

    pub(super) fn has_entered(&self, state: StateId) -> bool {
        self.active.contains(&state) && !self.unentered.contains(&state)
    }

    /// Enters the machine itself, with the argument of `new`.
    pub(super) fn start(&mut self, argument: Option<(FieldId, u8)>) {
        let mut heading = Heading { values: argument.into_iter().collect(), ..Heading::default() };
        let mut entered = BTreeSet::new();
        self.build(MACHINE, &mut heading, &mut entered);
        self.replace(MACHINE, &BTreeSet::new(), &entered);
        self.enter_all(entered);
    }

    pub(super) fn build_initial(&mut self) -> BTreeSet<StateId> {
        let (states, mut entered) = (self.chart.directly_in(MACHINE), BTreeSet::new());
        self.build_inside(MACHINE, &states, &mut Heading::default(), &mut entered);
        entered
    }

    fn head_for(&mut self, target: &Target, locals: &Locals, heading: &mut Heading) {
        for goal in target {
            heading.states.push(goal.state());
            match goal {
                Goal::HistoryOf(state) => heading.histories.push(*state),
                Goal::State(_, values) => {
                    for &(field, value) in values {
                        heading.values.insert(field, self.value(value, locals));
                    }
                }
            }
        }
    }

    /// Gives the state's fields their values, and finds what is entered inside it.
    fn build(&mut self, state: StateId, heading: &mut Heading, entered: &mut BTreeSet<StateId>) {
        entered.insert(state);
        for field in self.chart.fields_of(state) {
            let value = heading.values.get(&field).copied().unwrap_or_else(|| {
                self.value(
                    self.chart.fields[field].default.expect("it has no value"),
                    &Locals::new(),
                )
            });
            self.fields[field].set(value);
        }
        self.build_sources(state);
        self.build_inside(state, &self.chart.directly_in(state), heading, entered);
    }

    fn build_inside(
        &mut self,
        state: StateId,
        candidates: &[StateId],
        heading: &mut Heading,
        entered: &mut BTreeSet<StateId>,
    ) {
        let chart = self.chart;
        self.recall(state, heading);
        if !heading.states.iter().any(|&goal| chart.holds(state, goal)) {
            self.head_for(&chart.states[state].initial, &Locals::new(), heading);
            self.recall(state, heading);
        }
        for &inner in candidates {
            let is_on_the_way = heading.states.iter().any(|&goal| chart.is_or_holds(inner, goal));
            if is_on_the_way || chart.is_parallel(state) {
                self.build(inner, heading, entered);
            }
        }
    }

    /// If the heading names this state's history, adds what that stands for.
    fn recall(&mut self, state: StateId, heading: &mut Heading) {
        let chart = self.chart;
        let Some(index) = heading.histories.iter().position(|&remembered| remembered == state)
        else {
            return;
        };
        heading.histories.remove(index);
        let history = chart.states[state].history.as_ref().expect("a target names it");
        let is_restored =
            |inner: &&StateId| history.is_deep || chart.states[**inner].parent == Some(state);
        match self.last_active.get(&state) {
            Some(states) => heading.states.extend(states.iter().filter(is_restored)),
            None => self.head_for(&history.default, &Locals::new(), heading),
        }
    }

    /// An `on error` may leave some of them before their turn comes.
    pub(super) fn enter_all(&mut self, states: BTreeSet<StateId>) {
        for state in states {
            if self.unentered.remove(&state) {
                self.enter(state);
            }
        }
    }

    fn enter(&mut self, state: StateId) {
        let (chart, visit) = (self.chart, self.changes[state]);
        self.drop_stale_results(state);
        self.void_requests_of_exits(state);
        self.trace(format!("enter {}", chart.state_name(state)));
        if self.final_state() == Some(state) {
            self.timers.clear();
            self.cancel_tasks(MACHINE);
        }
        if let Err(fault) = self.run(&chart.states[state].enter, &Locals::new()) {
            self.fail_to_enter(state, "enter", fault);
        }
        if self.changes[state] == visit {
            self.start_timers(state);
        }
        for child in chart.children_of(state) {
            if self.changes[state] == visit {
                self.start_if_single(child);
            }
        }
        if chart.is_final(state) && self.changes[state] == visit {
            self.announce_done(state);
        }
    }
}

/// The innermost state that a transition doesn't leave, and those directly in it that it may leave.
pub fn scope(chart: &Chart, source: StateId, target: &Target) -> (StateId, Vec<StateId>) {
    let ends = Vec::from_iter(target.iter().map(Goal::state).chain([source]));
    let holds_all = |outer: &StateId| ends.iter().all(|&end| chart.is_or_holds(*outer, end));
    let common = chart.outward(source).find(holds_all).expect("the machine holds everything");
    if target.iter().any(|goal| matches!(goal, Goal::State(state, _) if *state == common)) {
        return (chart.states[common].parent.expect("the machine is no target"), vec![common]);
    }
    let mut replaced = chart.directly_in(common);
    let names_its_history = target.iter().any(|goal| goal.state() == common);
    if chart.is_parallel(common) && !names_its_history {
        replaced.retain(|&region| ends.iter().any(|&end| chart.is_or_holds(region, end)));
    }
    (common, replaced)
}
