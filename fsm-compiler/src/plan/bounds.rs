//! Works out which limits a machine can run into. The generated code has no panic for the other
//! limits.
//!
//! The analysis follows what each step may set off, whatever its guards say and whichever states
//! are active. So it may see a loop that can't happen, but it never misses one.
//!
//! A "signal" is an entry in the queue of raised events: an event, or a state's `done`. A "holder"
//! is the field that stores a child, or several children by key.

use super::{Action, Slots, Uses, Verb, awaiting_done, exits};
use crate::ids::SnippetId;
use crate::model::{Branch, Entered, Inside, Model, Occasion, Transition};
use crate::rust;
use fsm_chart::{ChildId, EventId, MACHINE, NodeId, Raised, Rules, Times, TransitionId, Tree};
use std::collections::BTreeMap;
use std::iter::Sum;

/// A longer chain of causes counts as a loop, which keeps the compiler's stack small.
const LONGEST_CHAIN: usize = 200;

/// The worst that one call of the machine can do. A count of `usize::MAX` stands for any number.
#[derive(Default)]
pub struct Bounds {
    /// Whether settling may go on for ever.
    pub may_loop: bool,
    /// Whether timers may fire for ever with no time passing, leaving those of children aside.
    pub may_stall: bool,
    /// The most signals that wait at once, if the children in one holder give one output in a call.
    pub signals: usize,
    /// The most outputs in one call.
    pub outputs: usize,
}

/// What some work does, with all the steps that it sets off.
#[derive(Clone, Copy, Default)]
struct Effect {
    loops: bool,
    /// Whether the work may set off any step.
    goes_on: bool,
    /// Whether a child's output is among the causes of its signals. `signals` counts one output for
    /// each call of a child, and the runtime's `may_overflow` multiplies by the real number.
    hears_child: bool,
    signals: usize,
    outputs: usize,
}

/// A piece of work whose `Effect` is computed once and then remembered.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Cause {
    /// The step on this event, or on any.
    Event(Option<EventId>),
    Transition(TransitionId),
    Action(Action),
    /// A call of the children in a holder.
    Call(ChildId),
    /// Stopping each finished child in a holder, and the step on its `done`.
    Finish(ChildId),
}

struct Search<'m> {
    model: &'m Model,
    /// The timers that count as steps of the settling, since they may be due at once.
    instant_timers: Vec<TransitionId>,
    on_event: BTreeMap<EventId, Vec<TransitionId>>,
    /// The `always` transitions that are passed over while their targets are active.
    passed_over: Vec<TransitionId>,
    known: BTreeMap<Cause, Effect>,
    depth: usize,
}

impl Bounds {
    pub fn new(model: &Model, uses: &Uses, slots: &Slots) -> Self {
        let instant =
            slots.timers.iter().filter(|timer| timer.may_be_instant).map(|timer| timer.transition);
        let instant = Vec::from_iter(instant);
        let may_stall = !instant.is_empty() && Search::new(model, instant).any_call(uses).loops;
        if !uses.chains_steps() && !model.has_outputs() {
            return Bounds { may_stall, ..Bounds::default() };
        }
        let Effect { loops, signals, outputs, .. } = Search::new(model, Vec::new()).any_call(uses);
        Bounds { may_loop: loops, may_stall, signals, outputs }
    }
}

impl Effect {
    const NONE: Self =
        Effect { loops: false, goes_on: false, hears_child: false, signals: 0, outputs: 0 };
    const ENDLESS: Self = Effect {
        loops: true,
        goes_on: true,
        signals: usize::MAX,
        outputs: usize::MAX,
        ..Self::NONE
    };

    fn combined(self, other: Self, count: fn(usize, usize) -> usize) -> Self {
        Effect {
            loops: self.loops || other.loops,
            goes_on: self.goes_on || other.goes_on,
            hears_child: self.hears_child || other.hears_child,
            signals: count(self.signals, other.signals),
            outputs: count(self.outputs, other.outputs),
        }
    }

    fn and(self, other: Self) -> Self {
        self.combined(other, usize::saturating_add)
    }

    fn or(self, other: Self) -> Self {
        self.combined(other, usize::max)
    }

    fn times(self, count: usize) -> Self {
        Effect {
            signals: self.signals.saturating_mul(count),
            outputs: self.outputs.saturating_mul(count),
            ..self
        }
    }

    fn as_step(self) -> Self {
        Effect { goes_on: true, ..self }
    }

    /// The effect of a step that waits until the queue is empty. Such a step adds nothing to the
    /// signals that wait now.
    fn later(self) -> Self {
        Effect { signals: 0, hears_child: false, ..self }
    }

    /// A signal leaves the queue before its step adds to it.
    fn as_signal(self) -> Self {
        Effect { signals: self.signals.max(1), ..self.as_step() }
    }
}

impl Sum for Effect {
    fn sum<I: Iterator<Item = Self>>(effects: I) -> Self {
        effects.fold(Effect::NONE, Effect::and)
    }
}

fn worst(effects: impl Iterator<Item = Effect>) -> Effect {
    effects.fold(Effect::NONE, Effect::or)
}

fn count(times: Times) -> usize {
    if times == Times::Any { usize::MAX } else { 1 }
}

impl<'m> Search<'m> {
    fn new(model: &'m Model, instant_timers: Vec<TransitionId>) -> Self {
        let mut on_event: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for id in model.all_transitions() {
            model[id]
                .events
                .iter()
                .for_each(|named| on_event.entry(named.event).or_default().push(id));
        }
        let may_be_passed_over = |&id: &TransitionId| {
            model[id].is_on(Occasion::Always) && !model.passed_over_in(&model[id]).is_empty()
        };
        let passed_over = model.all_transitions().filter(may_be_passed_over).collect();
        Search { model, instant_timers, on_event, passed_over, known: BTreeMap::new(), depth: 0 }
    }

    /// The worst of all calls, each with its settling.
    fn any_call(&mut self, uses: &Uses) -> Effect {
        let (first, lifecycle) = (self.first_work(), self.start_and_stop());
        let mut call = first.or(self.finished_child()).or(self.deferred_event());
        let settling = self.settling(uses);
        call = call.and(settling);
        // A start that fails takes no room in a holder, so a parent may make any number of them.
        if self.model.is_fallible() && lifecycle.and(settling).outputs > 0 {
            call.outputs = usize::MAX;
        }
        // Any step may fail, so an `on error` that sets one off may loop.
        let errors = worst(self.all(Occasion::Error).map(|id| self.of(Cause::Transition(id))));
        call.and(if errors.goes_on { Effect::ENDLESS } else { errors.times(usize::MAX) })
    }

    fn all(&self, occasion: Occasion) -> impl Iterator<Item = TransitionId> + use<'m> {
        let model = self.model;
        model.all_transitions().filter(move |&id| model[id].is_on(occasion))
    }

    /// The worst that a call does before it settles: an event, a frame, a timer, `new`, `reset` or `stop`.
    fn first_work(&mut self) -> Effect {
        let model = self.model;
        let blocks: Effect = model.states.iter().map(|state| self.code(state.update)).sum();
        let children: Effect = model.all_children().map(|child| self.of(Cause::Call(child))).sum();
        let frame = self.one_step(self.all(Occasion::Update)).and(blocks).and(children);
        let [enter, enter_inside, exit_inside, exit] = self.machine_actions();
        let (new, stop) = (enter.and(enter_inside), exit_inside.and(exit));
        let reset = exit_inside.and(children).and(enter_inside);
        let timer = worst(self.all(Occasion::Timer).map(|id| self.of(Cause::Transition(id))));
        worst([self.of(Cause::Event(None)), frame, timer, new, reset, stop].into_iter())
    }

    fn machine_actions(&mut self) -> [Effect; 4] {
        [Verb::Enter, Verb::EnterInside, Verb::ExitInside, Verb::Exit]
            .map(|verb| self.of(Cause::Action(verb.of(MACHINE))))
    }

    fn start_and_stop(&mut self) -> Effect {
        self.machine_actions().into_iter().sum()
    }

    fn finished_child(&mut self) -> Effect {
        worst(self.model.all_children().map(|child| self.of(Cause::Finish(child))))
    }

    fn deferred_event(&mut self) -> Effect {
        let deferred = self.model.states.iter().flat_map(|state| &state.defers);
        worst(deferred.map(|&event| self.event(Some(event))))
    }

    /// All that may be waiting when a call settles, whatever the call itself has done.
    fn settling(&mut self, uses: &Uses) -> Effect {
        let (model, all) = (self.model, |occasion| self.all(occasion));
        let waiting =
            all(Occasion::Always).chain(all(Occasion::Done).filter(|_| uses.pending_done > 0));
        let waiting: Effect = waiting.map(|id| self.of(Cause::Transition(id))).sum();
        let (finished, deferred) = (self.finished_child(), self.deferred_event());
        let all_deferred = deferred.times(model.options.deferred.saturating_add(uses.activities));
        // Only events that a guard has deferred go ahead of raised events.
        let all_deferred = if uses.defers_by_guard { all_deferred } else { all_deferred.later() };
        let settling = waiting.and(all_deferred).and(finished.later().times(model.children.len()));
        // A call may settle before its step, and twice in a frame.
        Effect { outputs: settling.outputs.saturating_mul(3), ..settling }
    }

    fn of(&mut self, cause: Cause) -> Effect {
        if let Some(&known) = self.known.get(&cause) {
            return known;
        }
        // Whatever meets this cause while it is being followed lies on a loop.
        self.known.insert(cause, Effect::ENDLESS);
        if self.depth == LONGEST_CHAIN {
            return Effect::ENDLESS;
        }
        self.depth += 1;
        let effect = self.follow(cause);
        self.depth -= 1;
        self.known.insert(cause, effect);
        effect
    }

    fn follow(&mut self, cause: Cause) -> Effect {
        let model = self.model;
        match cause {
            Cause::Event(Some(event)) => {
                self.one_step(self.on_event.get(&event).cloned().into_iter().flatten())
            }
            Cause::Event(None) if model.has_foreign_events() => self
                .one_step(model.all_transitions().filter(|&id| model[id].is_on(Occasion::Event))),
            Cause::Event(None) => worst(model.all_events().map(|event| self.event(Some(event)))),
            Cause::Transition(id) => self.transition(id),
            Cause::Action(Action { state, verb: Verb::Enter }) => self.enter(state),
            Cause::Action(Action { state, verb: Verb::Exit }) => {
                let children: Effect =
                    model[state].children.map(|child| self.of(Cause::Call(child))).sum();
                children.and(self.code(model[state].exit))
            }
            Cause::Action(Action { state, verb: inside }) => {
                let verb = if inside == Verb::EnterInside { Verb::Enter } else { Verb::Exit };
                let inner = model.tree.inner_states(state).map(|inner| {
                    self.of(Cause::Action(verb.of(inner)))
                        .and(self.of(Cause::Action(inside.of(inner))))
                });
                if model.tree.is_parallel(state) { inner.sum() } else { worst(inner) }
            }
            Cause::Call(child) => self.call(child),
            Cause::Finish(child) => {
                let on_done = model
                    .all_transitions()
                    .filter(|&id| model[id].is_on(Occasion::ChildDone(child)));
                let done = self.one_step(on_done).and(self.of(Cause::Call(child))).as_step();
                // The queue is empty again by the time that each of several is taken.
                let outputs = if model[child].key.is_some() {
                    done.times(usize::MAX).outputs
                } else {
                    done.outputs
                };
                Effect { outputs, ..done }
            }
        }
    }

    /// With `events: Type;`, any two patterns may overlap.
    fn event(&mut self, event: Option<EventId>) -> Effect {
        self.of(Cause::Event(event.filter(|_| !self.model.has_foreign_events())))
    }

    /// The effect of one step that chooses among these transitions. The step takes one of them, or
    /// several if regions share it. Every `forward` may run first.
    fn one_step(&mut self, transitions: impl Iterator<Item = TransitionId>) -> Effect {
        let (mut together, mut alone) = (Effect::NONE, Effect::NONE);
        for id in transitions {
            let (transition, effect) = (&self.model[id], self.of(Cause::Transition(id)));
            if transition.is_shared || transition.forwards() {
                together = together.and(effect);
            } else {
                alone = alone.or(effect);
            }
        }
        together.and(alone)
    }

    fn transition(&mut self, id: TransitionId) -> Effect {
        let transition = &self.model[id];
        if let Some(child) = transition.child.filter(|_| transition.forwards()) {
            return self.of(Cause::Call(child));
        }
        // An `every` goes on when its guard is false, and when an `on error` takes its failure.
        let may_stay = transition.may_refuse() || self.model.step_may_fail(transition);
        if transition.repeats && may_stay && self.instant_timers.contains(&id) {
            return Effect::ENDLESS;
        }
        let branches = worst(transition.branches.iter().map(|branch| self.branch(id, branch)));
        branches.and(self.code(transition.try_block))
    }

    fn branch(&mut self, id: TransitionId, branch: &Branch) -> Effect {
        let (model, transition) = (self.model, &self.model[id]);
        let is_left = |state| model.tree.is_left(state, branch.extent());
        let repeats = transition.is_on(Occasion::Always)
            && model.passed_over_in(transition).is_empty()
            || transition.repeats && self.instant_timers.contains(&id);
        if repeats && !is_left(transition.source) {
            return Effect::ENDLESS;
        }
        let mut effect = self.code(branch.action);
        let (Some(scope), Some(target)) = (&branch.scope, &branch.target) else { return effect };
        for action in exits(model, transition.source, scope) {
            effect = effect.and(self.of(Cause::Action(action)));
        }
        for other in self.passed_over.clone().into_iter().filter(|&other| other != id) {
            if is_woken_by(model, &model[other], transition, &is_left) {
                effect = effect.and(self.of(Cause::Transition(other)).as_step());
            }
        }
        effect.and(self.enter_inside(&model.arrival(scope, target)))
    }

    fn enter_inside(&mut self, outer: &Entered<'_>) -> Effect {
        if !matches!(outer.inside, Inside::All) {
            return self.of(Cause::Action(Verb::EnterInside.of(outer.state)));
        }
        let enter = |inner: &Entered<'_>| {
            self.of(Cause::Action(Verb::Enter.of(inner.state))).and(self.enter_inside(inner))
        };
        outer.inner.iter().map(enter).sum()
    }

    fn enter(&mut self, state: NodeId) -> Effect {
        let (model, mut effect) = (self.model, self.code(self.model[state].enter));
        for id in model[state].transitions {
            if model[id].is_on(Occasion::Always) || self.instant_timers.binary_search(&id).is_ok() {
                effect = effect.and(self.of(Cause::Transition(id)).as_step());
            }
        }
        for child in model[state].children.filter(|&child| model[child].key.is_none()) {
            effect =
                effect.and(self.of(Cause::Call(child))).and(self.of(Cause::Finish(child)).later());
        }
        for done in awaiting_done(model, state) {
            let on_done = model[done].transitions.filter(|&id| model[id].is_on(Occasion::Done));
            effect = effect.and(self.one_step(on_done).as_signal());
        }
        effect
    }

    /// One output of a child, and what it sets off. If that calls a child again whose output raises a
    /// signal too, the counts would multiply twice, so they are taken as unbounded.
    fn call(&mut self, child: ChildId) -> Effect {
        let arms = self.model[child]
            .arms
            .iter()
            .map(|arm| self.code(arm.guard).and(self.code(Some(arm.code))));
        let arm = worst(arms);
        let signals = if arm.hears_child { usize::MAX } else { arm.signals };
        Effect { signals, hears_child: signals > 0, ..arm.times(usize::MAX) }
    }

    fn code(&mut self, snippet: Option<SnippetId>) -> Effect {
        let Some(snippet) = snippet.map(|snippet| &self.model[snippet]) else {
            return Effect::NONE;
        };
        let calls = |verb| snippet.code.facts.calls.iter().filter(move |call| call.verb == verb);
        let emits = calls(rust::Verb::Emit)
            .map(|call| Effect { outputs: count(call.times), ..Effect::NONE });
        // A holder can't start more children than it has room for, unless some are stopped in between.
        let only_starts = calls(rust::Verb::Send).chain(calls(rust::Verb::Stop)).next().is_none();
        let raises = snippet.raises.iter().map(|raise| match raise.what {
            Raised::Event(event) => self.event(Some(event)).as_signal().times(count(raise.times)),
            Raised::AnyEvent => self.event(None).as_signal().times(count(raise.times)),
            Raised::ByChild(child) => {
                let call = self.of(Cause::Call(child)).times(if only_starts {
                    1
                } else {
                    count(raise.times)
                });
                let starts = calls(rust::Verb::Start).next().is_some();
                if starts { call.and(self.of(Cause::Finish(child)).later()) } else { call }
            }
            Raised::Restart(timer)
                if self.instant_timers.contains(&self.model[timer].transition) =>
            {
                self.of(Cause::Transition(self.model[timer].transition)).as_step()
            }
            Raised::Restart(_) | Raised::Cancel(_) | Raised::Error(..) => Effect::NONE,
        });
        raises.chain(emits).sum()
    }
}

/// Whether `taken` may leave a target of an `always` that was passed over, but not its state.
fn is_woken_by(
    model: &Model,
    always: &Transition,
    taken: &Transition,
    is_left: &dyn Fn(NodeId) -> bool,
) -> bool {
    let may_be_left =
        |&target: &NodeId| is_left(target) && model.can_be_active_together(target, taken.source);
    !is_left(always.source) && model.passed_over_in(always).iter().any(may_be_left)
}
