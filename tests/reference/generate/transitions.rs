//! Triggers, arms and targets.

use super::Generator;
use super::code::Scope;
use crate::chart::*;
use crate::interpreter::scope;
use crate::shared::world::FIRST_WITH_PAYLOAD;
use std::time::Duration;

impl Generator {
    pub(super) fn add_triggers(&mut self) {
        for source in self.states_where(|chart, state| !chart.is_final(state)) {
            let mut triggers = self.triggers(source);
            self.random.shuffle(&mut triggers);
            self.chart.transitions.extend(triggers.into_iter().map(|trigger| Transition {
                source,
                trigger,
                guard: Guard::new(),
                attempt: None,
                choice: None,
                arms: vec![Arm::default()],
            }));
        }
    }

    fn triggers(&mut self, source: StateId) -> Vec<Trigger> {
        let (mix, mut triggers) = (self.mix, Vec::new());
        let count = match self.chart.is_leaf(source) {
            _ if self.events() == 0 => 0,
            true => self.random.usize(1..4),
            false => self.random.usize(..5) / 2,
        };
        triggers.extend((0..count).map(|_| Trigger::Event(self.pattern_in(source))));
        while (mix.timers || self.events() == 0) && self.chance(0.4) {
            let timer = self.timer(source, &triggers);
            triggers.push(Trigger::Timer(timer));
        }
        while mix.catches && self.chance(if self.chart.is_leaf(source) { 0.2 } else { 0.4 }) {
            let some = Faults::UpTo(self.next_label + self.random.u32(..150));
            triggers.extend(self.pick(&[Faults::All, Faults::Bound, some]).map(Trigger::Error));
        }
        triggers.extend((mix.always && self.chance(0.25)).then_some(Trigger::Always));
        triggers.extend((mix.updates && self.chance(0.25)).then_some(Trigger::Update));
        while source != MACHINE && self.can_be_done(source) && self.chance(0.6) {
            let end = self.pick(&self.ends_of(source)).filter(|_| self.chance(0.4));
            triggers.push(Trigger::Done(end));
        }
        for child in self.scope(source).children {
            let Child { state, chart, form, .. } = &self.chart.children[child];
            let ends = Vec::from_iter(
                chart.directly_in(MACHINE).into_iter().filter(|&it| chart.is_final(it)),
            );
            let can_forward = matches!(form, Form::Single(_))
                && chart.headers.takes_signals
                && self.chart.headers.takes_signals
                && !self.chart.headers.abilities.can
                && !self.chart.has_regions();
            let chance = if *state == source { 0.7 } else { 0.2 };
            if can_forward && self.chance(chance + 0.2) {
                triggers.push(Trigger::Forward(self.pattern(false), child));
            }
            if !ends.is_empty() && self.chance(chance) {
                triggers
                    .push(Trigger::ChildDone(child, self.pick(&ends).filter(|_| self.chance(0.5))));
            }
        }
        triggers
    }

    fn can_be_done(&self, state: StateId) -> bool {
        let mut inner = self.chart.directly_in(state).into_iter();
        match self.chart.is_parallel(state) {
            true => inner.all(|region| self.can_be_done(region)),
            false => inner.any(|end| self.chart.is_final(end)),
        }
    }

    /// The final states that help to make this one done.
    fn ends_of(&self, state: StateId) -> Vec<StateId> {
        let inner = self.chart.directly_in(state).into_iter();
        match self.chart.is_parallel(state) {
            true => inner.flat_map(|region| self.ends_of(region)).collect(),
            false => inner.filter(|&end| self.chart.is_final(end)).collect(),
        }
    }

    fn is_in_region(&self, state: StateId) -> bool {
        self.chart.outward(state).skip(1).any(|outer| self.chart.is_parallel(outer))
    }

    fn pattern_in(&mut self, source: StateId) -> Pattern {
        let (pattern, last) = (self.pattern(true), self.events() - 1);
        let holds_regions = !self
            .states_where(|chart, it| chart.is_parallel(it) && chart.is_or_holds(source, it))
            .is_empty();
        let names_last = pattern.variants.is_empty() || pattern.variants.contains(&last);
        let variant = match self.mix.separate_regions {
            true if holds_regions => last,
            true if names_last && self.is_in_region(source) => 0,
            _ => return pattern,
        };
        Pattern { variants: vec![variant], payload: Payload::Any }
    }

    fn pattern(&mut self, may_bind: bool) -> Pattern {
        if self.chance(if may_bind { 0.02 } else { 0.6 }) {
            return Pattern { variants: Vec::new(), payload: Payload::Any };
        }
        let wants_result = self.is_run && self.events() > FIRST_WITH_PAYLOAD && self.chance(0.3);
        let variants = self.variants(if wants_result { FIRST_WITH_PAYLOAD } else { 0 });
        let payload = match self.random.u8(..6) {
            _ if variants.iter().any(|&variant| variant < FIRST_WITH_PAYLOAD) => Payload::Any,
            0 => Payload::Is(self.random.u8(..4)),
            1 if may_bind => Payload::Bound(Local::PayloadByRef),
            2..5 if may_bind => Payload::Bound(Local::Payload),
            _ => Payload::Any,
        };
        Pattern { variants, payload }
    }

    /// A name that no timer has which could run with one of `source`. `earlier` are that state's own.
    fn timer_name(&mut self, source: StateId, earlier: &[Trigger]) -> TimerName {
        let first = if self.chance(0.5) { 0 } else { self.chart.timer_names().len() };
        let is_free = |&name: &TimerName| {
            let mut owners = self
                .chart
                .timers_named(name)
                .into_iter()
                .map(|it| self.chart.transitions[it].source);
            !owners.any(|owner| self.chart.can_be_active_together(owner, source))
                && !earlier
                    .iter()
                    .any(|it| matches!(it, Trigger::Timer(timer) if timer.name == Some(name)))
        };
        (first..).find(is_free).expect("few are taken")
    }

    fn timer(&mut self, source: StateId, earlier: &[Trigger]) -> Timer {
        let (repeats, is_named) = (self.chance(0.35), self.mix.named_timers && self.chance(0.6));
        let millis = match self.random.u8(..30) {
            0 if !repeats => 0,
            1..8 if self.mix.long_timers => [4001, 5000, 9000, 60_000][self.random.usize(..4)],
            _ => [250, 500, 1000, 1000, 1500, 2000, 4000][self.random.usize(..7)],
        };
        let span = match self.random.u8(..6) {
            0 if self.mix.long_timers => Span::Computed(self.value(&self.scope(source))),
            1 if self.mix.long_timers && is_named => {
                Span::Optional(self.value(&self.scope(source)))
            }
            _ => Span::Literal(Duration::from_millis(millis)),
        };
        Timer { repeats, name: is_named.then(|| self.timer_name(source, earlier)), span }
    }

    pub(super) fn fill_transitions(&mut self) {
        for id in 0..self.chart.transitions.len() {
            match self.chart.transitions[id].trigger {
                Trigger::Forward(..) => {}
                Trigger::Always => self.fill_always(id),
                Trigger::Timer(_) if self.is_run => {
                    self.fill_transition(id);
                    // The interpreter learns from the log whether a timer went before a result.
                    let mark = Test::Below(Value::Ask(self.label()), 4);
                    self.chart.transitions[id].guard.insert(0, mark);
                }
                _ => self.fill_transition(id),
            }
        }
    }

    /// An `always` must come to rest. So it only goes forward, or its guard is soon false.
    fn fill_always(&mut self, id: TransitionId) {
        let source = self.chart.transitions[id].source;
        let later_siblings = self.states_where(|chart, state| {
            let parent = chart.states[state].parent;
            state > source
                && parent == chart.states[source].parent
                && !parent.is_some_and(|it| chart.is_parallel(it))
        });
        if let Some(next) = self.pick(&later_siblings).filter(|_| self.chance(0.15)) {
            let goal = self.goal(next, &mut self.scope(source), &mut Vec::new());
            self.chart.transitions[id].arms[0].target = vec![goal];
            return;
        }
        self.fill_transition(id);
        let mut guard = vec![Test::Below(Value::Roll(self.label()), 1)];
        if self.chart.headers.has_error && self.chance(0.3) {
            guard.push(Test::Below(Value::Risk(self.label()), 3));
        }
        guard.append(&mut self.chart.transitions[id].guard);
        self.chart.transitions[id].guard = guard;
        for arm in 0..self.chart.transitions[id].arms.len() {
            let note = Action::Note(self.label(), Vec::new());
            self.chart.transitions[id].arms[arm].action.insert(0, note);
        }
    }

    fn fill_transition(&mut self, id: TransitionId) {
        let Transition { source, ref trigger, .. } = self.chart.transitions[id];
        let mut scope = self.scope(source);
        scope.locals = self.bindings(trigger);
        let end = if let Trigger::Done(end) = trigger { *end } else { None };
        let end_fields = end.map(|end| self.chart.fields_of(end)).unwrap_or_default();
        let is_always = matches!(trigger, Trigger::Always);
        let may_decide =
            self.mix.decisions && !(self.mix.separate_regions && self.is_in_region(source));
        let is_alone =
            !self.chart.has_regions() || matches!(trigger, Trigger::Timer(_) | Trigger::Error(_));
        if self.mix.guards && self.has_code() && self.chance(0.6) {
            let mut scope_of_guard = scope.clone();
            scope_of_guard.places.extend(end_fields.iter().copied().map(Place::Field));
            let guard = match is_always {
                true => self.silent_guard(&scope_of_guard),
                false => self.guard(&scope_of_guard, is_alone),
            };
            scope.locals.extend(
                guard.iter().any(|it| matches!(it, Test::Finds(_))).then_some(Local::Guard),
            );
            self.chart.transitions[id].guard = guard;
        }
        if may_decide && self.chance(0.2) {
            let block = self.block(&Scope { may_return: false, ..scope.clone().fallible() });
            self.chart.transitions[id].attempt = Some((block, self.loud_value(&scope)));
            scope.locals.push(Local::Try);
        }
        let mut arms = Vec::new();
        if may_decide && self.chance(0.2) {
            self.chart.transitions[id].choice = Some(self.loud_value(&scope));
            for number in 0..self.random.u8(1..3) {
                let guard = Vec::from_iter(
                    self.chance(0.3).then(|| Test::Below(self.loud_value(&scope), 2)),
                );
                arms.push(Arm { number: Some(number), guard, ..self.arm(source, end, &scope) });
            }
        }
        arms.push(self.arm(source, end, &scope));
        self.chart.transitions[id].arms = arms;
    }

    fn bindings(&self, trigger: &Trigger) -> Vec<Local> {
        match *trigger {
            Trigger::Event(Pattern { payload: Payload::Bound(local), .. }) => vec![local],
            Trigger::Error(Faults::Bound) => vec![Local::Fault],
            Trigger::ChildDone(child, end) => {
                let Child { chart, form, .. } = &self.chart.children[child];
                let has_field = end.is_some_and(|end| !chart.fields_of(end).is_empty());
                let key = (!matches!(form, Form::Single(_))).then_some(Local::Key);
                key.into_iter().chain(has_field.then_some(Local::ChildField)).collect()
            }
            _ => Vec::new(),
        }
    }

    /// `end` is the final state whose fields the trigger lends.
    fn arm(&mut self, source: StateId, end: Option<StateId>, outer: &Scope) -> Arm {
        let mut inner = outer.clone();
        if self.mix.stays && self.chance(if self.mix.children { 0.35 } else { 0.2 }) {
            let has_action = self.has_code() || self.mix.code > 0.2;
            let action = if has_action { self.block(&inner.fallible()) } else { Block::new() };
            return Arm { action, ..Arm::default() };
        }
        let mut target = self.bare_target(source);
        let (_, replaced) = scope(&self.chart, source, &target);
        let is_left = |state| replaced.iter().any(|&outer| self.chart.is_or_holds(outer, state));
        inner.children.retain(|&child| !is_left(self.chart.children[child].state));
        let owners = self.chart.outward(source).chain(end).filter(|&state| is_left(state));
        let mut movable = Vec::from_iter(owners.flat_map(|state| self.chart.fields_of(state)));
        let action = if self.has_code() { self.block(&inner) } else { Block::new() };
        for goal in &mut target {
            if let Goal::State(state, _) = *goal {
                *goal = self.goal(state, &mut inner, &mut movable);
            }
        }
        Arm { action, target, ..Arm::default() }
    }

    /// A target with no values yet. Most lead to a sibling, as in real charts.
    fn bare_target(&mut self, source: StateId) -> Target {
        let parent = self.chart.states[source].parent;
        let around = parent.filter(|&parent| !self.chart.is_parallel(parent)).unwrap_or(source);
        let near = self.chart.directly_in(around);
        if self.mix.separate_regions && self.is_in_region(source) {
            return vec![Goal::State(self.pick(&near).unwrap_or(source), Vec::new())];
        }
        let histories = self.states_where(|chart, state| chart.states[state].history.is_some());
        if let Some(state) = self.pick(&histories).filter(|_| self.chance(0.2)) {
            return vec![Goal::HistoryOf(state)];
        }
        let stays_near = self.chance(0.7);
        let all = self.states_where(|_, state| state != MACHINE);
        let first =
            self.pick(&near).filter(|_| stays_near).or(self.pick(&all)).expect("it has states");
        let partners = self.states_where(|chart, state| {
            chart.are_in_different_regions(first, state) || chart.holds(first, state)
        });
        let second =
            self.pick(&partners).filter(|_| self.chance(if stays_near { 0.03 } else { 0.4 }));
        [first].into_iter().chain(second).map(|state| Goal::State(state, Vec::new())).collect()
    }

    /// Gives values to the fields that need one, and to some others. A field moves only if no other
    /// value reads it.
    pub(super) fn goal(
        &mut self,
        state: StateId,
        scope: &mut Scope,
        movable: &mut Vec<FieldId>,
    ) -> Goal {
        let mut values = Vec::new();
        for field in self.chart.fields_of(state) {
            if self.chart.fields[field].default.is_some() && self.chance(0.5) {
                continue;
            }
            let value = match self.pick(movable).filter(|_| self.chance(0.6)) {
                Some(moved) => Value::Moved(moved),
                None => self.value(scope),
            };
            if let Value::Moved(used) | Value::Read(Place::Field(used)) = value {
                movable.retain(|&other| other != used);
                scope.places.retain(|&other| other != Place::Field(used));
            }
            values.push((field, value));
        }
        Goal::State(state, values)
    }
}
