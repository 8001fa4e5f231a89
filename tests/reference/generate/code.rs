//! Values, guards and blocks.

use super::Generator;
use crate::chart::*;

/// What a piece of code can see and do.
#[derive(Clone, Default)]
pub struct Scope {
    pub places: Vec<Place>,
    pub locals: Vec<Local>,
    /// Those that run there.
    pub children: Vec<ChildId>,
    pub may_fail: bool,
    pub may_return: bool,
}

impl Scope {
    pub fn fallible(self) -> Self {
        Scope { may_fail: true, ..self }
    }
}

impl Generator {
    pub(super) fn context(&self) -> Option<Place> {
        self.chart.headers.context.map(|_| Place::Context)
    }

    pub(super) fn scope(&self, state: StateId) -> Scope {
        let chart = &self.chart;
        let fields = chart.outward(state).flat_map(|outer| chart.fields_of(outer));
        Scope {
            places: fields.map(Place::Field).chain(self.context()).collect(),
            children: chart.outward(state).flat_map(|outer| chart.children_of(outer)).collect(),
            may_return: true,
            ..Scope::default()
        }
    }

    /// A value that leaves no mark, so that it doesn't matter how often it is evaluated.
    pub(super) fn value(&mut self, scope: &Scope) -> Value {
        let local = self.pick(&scope.locals).filter(|_| self.chance(0.5)).map(Value::Local);
        let place = self.pick(&scope.places).filter(|_| self.chance(0.6)).map(Value::Read);
        let left =
            self.pick(&self.chart.timer_names()).filter(|_| self.chance(0.2)).map(Value::Left);
        local.or(left).or(place).unwrap_or_else(|| match self.chance(0.6) {
            true => Value::Roll(self.label()),
            false => Value::Literal(self.random.u8(..4)),
        })
    }

    /// A value that may be logged, fail or await.
    pub(super) fn loud_value(&mut self, scope: &Scope) -> Value {
        match self.random.u8(..6) {
            0 | 1 if self.chart.headers.has_error => Value::Risk(self.label()),
            2 if self.chart.headers.is_async => Value::Await(self.label()),
            0..4 => Value::Ask(self.label()),
            _ => self.value(scope),
        }
    }

    pub(super) fn silent_guard(&mut self, scope: &Scope) -> Guard {
        let state = self.random.usize(1..self.chart.states.len());
        vec![match self.random.u8(..8) {
            0 => Test::IsIn(state),
            1 => Test::IsNotIn(state),
            _ => Test::Below(self.value(scope), self.random.u8(1..4)),
        }]
    }

    pub(super) fn guard(&mut self, scope: &Scope, may_bind: bool) -> Guard {
        let mut guard = if self.chance(0.4) { self.silent_guard(scope) } else { Guard::new() };
        if guard.is_empty() || self.chance(0.4) {
            guard.push(match may_bind && self.chance(0.25) {
                true => Test::Finds(self.loud_value(scope)),
                false => Test::Below(self.loud_value(scope), self.random.u8(2..4)),
            });
        }
        guard
    }

    pub(super) fn block(&mut self, scope: &Scope) -> Block {
        let mut block = Block::new();
        for _ in 0..self.random.u8(..4) {
            block.extend(self.action(scope));
        }
        let shown = Vec::from_iter((0..self.random.u8(..3)).map(|_| self.value(scope)));
        block.insert(self.random.usize(..=block.len()), Action::Note(self.label(), shown));
        block
    }

    /// `None` if the chart or the scope doesn't allow what was drawn.
    fn action(&mut self, scope: &Scope) -> Option<Action> {
        let headers = self.chart.headers;
        if let Some(child) = self.pick(&scope.children).filter(|_| self.chance(0.5)) {
            return Some(self.child_action(child, scope));
        }
        match if self.mix.catches && self.chance(0.3) { 7 } else { self.random.u8(..11) } {
            0 | 1 => {
                let is_mutable =
                    |it: &Place| *it != Place::Context || headers.context == Some(Context::Mutable);
                Some(Action::Set(self.pick(&scope.places).filter(is_mutable)?, self.value(scope)))
            }
            2 | 3 if self.mix.raises && self.events() > 0 => {
                let raise = Action::Raise(self.variants(0)[0], self.value(scope));
                // Events that raise each other for certain would end every run in a panic.
                Some(if self.chance(0.15) { raise } else { self.sometimes(raise) })
            }
            4 if headers.outputs.is_some() => Some(Action::Emit(self.value(scope))),
            5 | 6 => {
                let timer = self.pick(&self.chart.timer_names())?;
                Some(if self.chance(0.7) { Action::Restart(timer) } else { Action::Cancel(timer) })
            }
            7 if headers.has_error && scope.may_fail => {
                Some(Action::Note(self.label(), vec![Value::Risk(self.label())]))
            }
            8 | 9 if headers.is_async => {
                Some(Action::Note(self.label(), vec![Value::Await(self.label())]))
            }
            10 if scope.may_return && self.chance(0.3) => Some(self.sometimes(Action::Return)),
            _ => None,
        }
    }

    fn sometimes(&mut self, action: Action) -> Action {
        Action::IfZero(Value::Roll(self.label()), Box::new(action))
    }

    fn child_action(&mut self, child: ChildId, scope: &Scope) -> Action {
        let Child { chart, form, .. } = &self.chart.children[child];
        let (events, has_keys) = (chart.headers.abilities.events, !matches!(form, Form::Single(_)));
        match self.random.u8(..10) {
            0..3 => Action::Look {
                child,
                is_saved: self.chart.headers.abilities.serde && self.chance(0.5),
            },
            3 | 4 if has_keys => self.start(child, scope),
            5 if has_keys => Action::Stop { child, key: self.value(scope) },
            _ => {
                let key = (has_keys && self.chance(0.5)).then(|| self.value(scope));
                let is_noted = (key.is_some() || !has_keys) && self.chance(0.6);
                let (variant, payload) = (self.random.usize(..events), self.value(scope));
                Action::Send { child, key, variant, payload, is_noted }
            }
        }
    }

    pub(super) fn start(&mut self, child: ChildId, scope: &Scope) -> Action {
        let parameter = self.chart.children[child].chart.parameter();
        Action::Start {
            child,
            key: self.value(scope),
            argument: parameter.map(|_| self.value(scope)),
        }
    }

    pub(super) fn emits(&mut self, has_key: bool) -> Block {
        let output = Value::Local(Local::Payload);
        let shown = [output].into_iter().chain(has_key.then_some(Value::Local(Local::Key)));
        let mut arm = vec![Action::Note(self.label(), shown.collect())];
        if self.chart.headers.outputs.is_some() && self.chance(0.6) {
            arm.push(Action::Emit(output));
        }
        if self.events() > 0 && self.chance(0.5) {
            arm.push(Action::Raise(self.variants(0)[0], output));
        }
        arm
    }
}
