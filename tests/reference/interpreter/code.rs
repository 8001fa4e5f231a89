//! The user's code: values, guards and blocks.

use super::settle::Raised;

use super::{Machine, Outcome, Variable};
use crate::chart::*;
use crate::shared::world::{self, Event, Fault, VARIANTS};
use std::collections::BTreeMap;
use std::fmt::Debug;
use std::ops::ControlFlow;

pub type Locals = BTreeMap<Local, u8>;

impl Machine<'_> {
    fn variable(&self, place: Place) -> &Variable {
        match place {
            Place::Field(field) => &self.fields[field],
            Place::Context => &self.context,
        }
    }

    pub(super) fn evaluate(&mut self, value: Value, locals: &Locals) -> Result<u8, Fault> {
        Ok(match value {
            Value::Literal(number) => number,
            Value::Read(place) => self.variable(place).get(),
            Value::Moved(field) => self.fields[field].get(),
            Value::Local(local) => locals[&local],
            Value::Left(name) => world::digest(self.time_left(name)),
            Value::Roll(label) => world::roll(label),
            Value::Ask(label) => world::ask(label),
            Value::Risk(label) => world::risk(label)?,
            Value::Await(label) => {
                world::dawdle(label);
                if let Some(beside) = &*self.time.runner.borrow() {
                    beside.awaited(&self.time);
                }
                world::roll(label)
            }
        })
    }

    /// A value in a place where the language allows no `?`.
    pub(super) fn value(&mut self, value: Value, locals: &Locals) -> u8 {
        self.evaluate(value, locals).expect("it can't fail here")
    }

    pub(super) fn passes(
        &mut self,
        state: StateId,
        guard: &Guard,
        locals: &mut Locals,
    ) -> Result<bool, Fault> {
        self.all_hold(guard, locals).inspect_err(|&fault| self.fail(state, "guard", fault))
    }

    pub(super) fn all_hold(&mut self, guard: &Guard, locals: &mut Locals) -> Result<bool, Fault> {
        for test in guard {
            if !self.test(test, locals)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn test(&mut self, test: &Test, locals: &mut Locals) -> Result<bool, Fault> {
        Ok(match *test {
            Test::Below(value, limit) => self.evaluate(value, locals)? < limit,
            Test::IsIn(state) => self.active.contains(&state),
            Test::IsNotIn(state) => !self.active.contains(&state),
            Test::Finds(value) => {
                let found = world::nonzero(self.evaluate(value, locals)?);
                locals.extend(found.map(|found| (Local::Guard, found)));
                found.is_some()
            }
        })
    }

    /// An error ends `exit` or `update` alone.
    pub(super) fn run_state_block(&mut self, state: StateId, keyword: &str, block: &Block) {
        if let Err(fault) = self.run(block, &Locals::new()) {
            self.fail(state, keyword, fault);
        }
    }

    pub(super) fn run(&mut self, block: &Block, locals: &Locals) -> Result<(), Fault> {
        for action in block {
            if self.act(action, locals)?.is_break() {
                break;
            }
        }
        Ok(())
    }

    fn act(&mut self, action: &Action, locals: &Locals) -> Result<ControlFlow<()>, Fault> {
        match *action {
            Action::Note(label, ref values) => {
                let values = values.iter().map(|&value| self.evaluate(value, locals));
                world::note(label, &values.collect::<Result<Vec<_>, _>>()?);
            }
            Action::Set(place, value) => {
                let value = self.value(value, locals);
                self.variable(place).set(value);
            }
            Action::Raise(variant, payload) => {
                let payload = self.value(payload, locals);
                self.link.raise(Raised::Event(Event { variant, payload }));
            }
            Action::Emit(output) => {
                let output = self.value(output, locals);
                self.link.emit(output);
            }
            Action::Restart(timer) => self.request(timer, true),
            Action::Cancel(timer) => self.request(timer, false),
            Action::Send { child, key, variant, payload, is_noted } => {
                let addresses = match (&self.chart.children[child].form, key) {
                    (Form::Single(_), _) => vec![(child, 0)],
                    (_, Some(key)) => vec![(child, self.value(key, locals))],
                    (_, None) => self.children_named(child),
                };
                for address in addresses {
                    let event = Event { variant, payload: self.value(payload, locals) };
                    match self.send(address, event) {
                        outcome if is_noted => answer(&outcome),
                        Outcome::Rejected(_) | Outcome::Unhandled(_) | Outcome::Full(_) => {
                            self.trace_in_call(format!("drop {}", VARIANTS[variant]));
                        }
                        Outcome::Transitioned | Outcome::Stayed | Outcome::Deferred => {}
                    }
                }
            }
            Action::Start { child, key, argument } => {
                let key = self.value(key, locals);
                let argument = argument.map(|value| self.value(value, locals));
                answer(&self.start_child((child, key), argument));
            }
            Action::Stop { child, key } => {
                let key = self.value(key, locals);
                answer(&self.stop_child((child, key)).is_some());
            }
            Action::Look { child, .. } => {
                for address in self.children_named(child) {
                    world::log(format!(
                        "child {}: {:?}",
                        address.1,
                        self.children[&address].view()
                    ));
                }
            }
            Action::Return => return Ok(ControlFlow::Break(())),
            Action::IfZero(value, ref action) => {
                if self.value(value, locals) == 0 {
                    return self.act(action, locals);
                }
            }
        }
        Ok(ControlFlow::Continue(()))
    }
}

fn answer(answer: &dyn Debug) {
    world::log(format!("the child answers {answer:?}"));
}
