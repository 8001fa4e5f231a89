//! The tree of states, and all that a state holds but its transitions and children.

use super::Generator;
use super::code::Scope;
use crate::chart::*;
use crate::shared::world::FIRST_WITH_PAYLOAD;

impl Generator {
    pub(super) fn add_states(&mut self) {
        let size = if self.depth == 0 {
            self.random.usize(if self.mix.regions { 8..15 } else { 3..13 })
        } else {
            self.random.usize(2..5)
        };
        self.add_state(None, Kind::Plain, size);
        for state in self.states_where(|_, _| true) {
            self.add_history(state);
            self.add_fields(state);
        }
        for state in self.states_where(|chart, state| !chart.is_leaf(state)) {
            self.add_initial(state);
        }
    }

    /// Adds a state with this many states inside it, at any depth.
    fn add_state(&mut self, parent: Option<StateId>, kind: Kind, size: usize) {
        let id = self.chart.states.len();
        self.chart.states.push(State { parent, kind, ..State::default() });
        let nests = self.mix.nesting || self.mix.regions;
        let count = match kind {
            Kind::Parallel if size >= 9 => self.random.usize(2..4),
            Kind::Parallel => 2,
            _ if nests => size.min(self.random.usize(2..4)),
            _ => size.min(6),
        };
        let mut sizes = vec![0; count];
        for pair in 0..if nests { (size - count) / 2 } else { 0 } {
            let is_even = kind == Kind::Parallel && self.chance(0.9);
            sizes[if is_even { pair % count } else { self.random.usize(..count) / 2 * 2 }] += 2;
        }
        for (index, size) in sizes.into_iter().enumerate() {
            let may_end = self.mix.finals && kind != Kind::Parallel && index > 0 && size == 0;
            let ends = if id == MACHINE && self.depth == 0 { 0.3 } else { 0.7 };
            let splits = match size {
                _ if self.mix.separate_regions
                    && self.chart.outward(id).any(|it| self.chart.is_parallel(it)) =>
                {
                    0.0
                }
                2 => 0.15,
                _ => 0.8,
            };
            let kind = match () {
                () if may_end && self.chance(ends) => Kind::Final,
                () if self.mix.regions && size >= 2 && self.chance(splits) => Kind::Parallel,
                () => Kind::Plain,
            };
            self.add_state(Some(id), kind, size);
        }
    }

    fn add_history(&mut self, state: StateId) {
        let choices = self.states_where(|chart, inner| {
            chart.is_or_holds(state, inner) && !chart.is_leaf(inner) && !chart.is_parallel(inner)
        });
        if self.mix.history && state != MACHINE && !choices.is_empty() && self.chance(0.7) {
            let is_deep = self.chart.is_parallel(state) || self.chance(0.5);
            let inner = self.states_where(|chart, inner| chart.holds(state, inner));
            let default = self.pick(&inner).filter(|_| self.chance(0.4));
            let default = Vec::from_iter(default.map(|goal| Goal::State(goal, Vec::new())));
            self.chart.states[state].history = Some(History { is_deep, default });
        }
    }

    fn add_fields(&mut self, state: StateId) {
        let chart = &self.chart;
        // Such a state is entered only by a target that names it, which can give the value.
        let is_always_named = chart.is_leaf(state)
            && !chart.states[state].parent.is_some_and(|parent| chart.is_parallel(parent))
            && chart.outward(state).all(|outer| chart.states[outer].history.is_none());
        let count = if self.mix.fields { self.random.usize(..3) } else { 0 };
        for index in 0..count {
            let earlier = self.chart.fields_of(state).into_iter().map(Place::Field);
            let scope =
                Scope { places: earlier.chain(self.context()).collect(), ..Scope::default() };
            let is_required =
                (is_always_named || state == MACHINE && index == 0) && self.chance(0.4);
            let default = (!is_required).then(|| self.value(&scope));
            self.chart.fields.push(Field { state, default });
        }
    }

    fn add_initial(&mut self, state: StateId) {
        if self.chart.is_parallel(state) {
            return;
        }
        let inner =
            self.states_where(|chart, inner| chart.holds(state, inner) && !chart.is_final(inner));
        let goal = if self.chance(0.8) { inner[0] } else { self.pick_early(&inner) };
        let history = self.chart.states[state].history.as_ref();
        let goal = match history.is_some_and(|it| !it.default.is_empty()) && self.chance(0.4) {
            true => Goal::HistoryOf(state),
            false => self.goal(goal, &mut self.scope(state), &mut Vec::new()),
        };
        self.chart.states[state].initial = vec![goal];
    }

    pub(super) fn fill_states(&mut self) {
        for state in self.states_where(|_, _| true) {
            let mut scope = self.scope(state).fallible();
            // A state's own children don't run during its `enter` and `exit`.
            scope.children.retain(|&child| self.chart.children[child].state != state);
            if self.has_code() {
                self.chart.states[state].exit = self.block(&scope);
            }
            let mut enter = if self.has_code() { self.block(&scope) } else { Block::new() };
            for child in self.chart.children_of(state) {
                if !matches!(self.chart.children[child].form, Form::Single(_)) {
                    enter.extend((0..self.random.u8(..3)).map(|_| self.start(child, &scope)));
                }
            }
            self.chart.states[state].enter = enter;
            if !self.chart.is_final(state) {
                if self.mix.updates && self.chance(0.3) {
                    self.chart.states[state].update = self.block(&self.scope(state).fallible());
                }
                self.add_pause(state);
                self.add_defers(state);
                self.add_activities(state);
            }
        }
    }

    fn add_pause(&mut self, state: StateId) {
        // A region of the nearest parallel state is always active, which would make a dull condition.
        let others = self.states_where(|chart, other| {
            chart.are_in_different_regions(state, other)
                && !chart.states[other].parent.is_some_and(|parent| chart.is_parallel(parent))
        });
        if self.mix.pauses && !others.is_empty() && self.chance(0.3) {
            self.chart.states[state].pause = Some(self.condition(&others));
        }
    }

    fn condition(&mut self, states: &[StateId]) -> Condition {
        let (form, state) = (self.random.u8(..12), self.pick_early(states));
        let mut inner = || Box::new(self.condition(states));
        match form {
            0..3 => Condition::Not(inner()),
            3 => Condition::Both(inner(), inner()),
            4 => Condition::Either(inner(), inner()),
            _ => Condition::In(state),
        }
    }

    fn add_defers(&mut self, state: StateId) {
        if self.events() == 0 {
            return;
        }
        if self.mix.defers
            && state != MACHINE
            && self.chance(if self.depth > 0 { 0.5 } else { 0.3 })
        {
            self.chart.states[state].defer = Some(self.deferred_variants());
        }
        if self.mix.guarded_defers && self.chance(0.25) {
            let guard = self.silent_guard(&self.scope(state));
            self.chart.states[state].defer_if = Some((self.deferred_variants(), guard));
        }
    }

    /// Under a runner, results are the events whose deferring has most corners.
    fn deferred_variants(&mut self) -> Defer {
        let wants_results = self.is_run && self.events() > FIRST_WITH_PAYLOAD && self.chance(0.7);
        self.variants(if wants_results { FIRST_WITH_PAYLOAD } else { 0 })
    }

    fn has_activities(&self) -> bool {
        (self.mix.tasks || self.mix.listeners) && self.events() > FIRST_WITH_PAYLOAD
    }

    fn add_activities(&mut self, state: StateId) {
        while self.has_activities() && self.chance(0.3) {
            let mut scope = self.scope(state);
            // A child's future may borrow a shared context only if all machines above allow it.
            scope.places.retain(|&place| place != Place::Context || self.depth == 0);
            let work = match self.mix.tasks && !(self.mix.listeners && self.chance(0.4)) {
                true => Work::Task(self.value(&scope)),
                false if self.chance(0.5) => Work::Listen(Guard::new()),
                false => Work::Listen(self.silent_guard(&scope)),
            };
            let (variant, label) = (self.variants(FIRST_WITH_PAYLOAD)[0], self.label());
            self.chart.activities.push(Activity { state, variant, label, work });
        }
    }
}
