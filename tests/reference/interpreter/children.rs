//! Children, and the way that their outputs take.

use super::code::Locals;
use super::limits::{DEFAULT_ROOM, exceed_limit};
use super::settle::Raised;
use super::step::{Stimulus, Verdict};
use super::{Machine, Outcome};
use crate::chart::*;
use crate::shared::world::{self, Event};
use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::rc::Rc;

/// A child's declaration and its key.
pub type Address = (ChildId, u8);

/// The part of a machine that its children reach while it is calling them.
pub struct Link<'c> {
    pub raised: RefCell<VecDeque<Raised>>,
    room: usize,
    /// Whether there are children with no limit, for which the queue grows.
    pub grows: bool,
    /// The parent, the arm of its `emits`, and this machine's key there.
    parent: Option<(Rc<Link<'c>>, &'c Block, u8)>,
    /// Whether an output has reached the caller. A runner wants to know.
    pub has_emitted: Cell<bool>,
    pub untraced_outputs: Cell<usize>,
}

impl<'c> Link<'c> {
    pub fn new(chart: &Chart, parent: Option<(Rc<Link<'c>>, &'c Block, u8)>) -> Self {
        let mut children = chart.family().into_iter().flat_map(|chart| &chart.children);
        let grows = children.any(|child| matches!(child.form, Form::Unbounded));
        let room = chart.headers.queue.unwrap_or(DEFAULT_ROOM);
        let (raised, has_emitted, untraced_outputs) = Default::default();
        Link { raised, room, grows, parent, has_emitted, untraced_outputs }
    }

    pub fn raise(&self, raised: Raised) {
        if !self.grows && self.raised.borrow().len() == self.room {
            exceed_limit();
        }
        self.raised.borrow_mut().push_back(raised);
    }

    pub fn emit(&self, output: u8) {
        self.untraced_outputs.set(self.untraced_outputs.get() + 1);
        let Some((parent, arm, key)) = &self.parent else {
            self.has_emitted.set(true);
            return world::log(format!("output {output}"));
        };
        let value = |value: &Value| match value {
            Value::Local(Local::Key) => *key,
            Value::Local(Local::Payload) => output,
            _ => unreachable!("an arm of `emits` sees only its bindings"),
        };
        for action in *arm {
            match action {
                Action::Note(label, values) => {
                    world::note(*label, &Vec::from_iter(values.iter().map(value)))
                }
                Action::Emit(payload) => parent.emit(value(payload)),
                Action::Raise(variant, payload) => {
                    parent
                        .raise(Raised::Event(Event { variant: *variant, payload: value(payload) }));
                }
                _ => unreachable!("an arm of `emits` does nothing else"),
            }
        }
    }
}

impl<'c> Machine<'c> {
    /// The running children of a state, in written order and with keys ascending.
    pub(super) fn children_in(&self, state: StateId) -> Vec<Address> {
        self.chart.children_of(state).into_iter().flat_map(|id| self.children_named(id)).collect()
    }

    pub(super) fn children_named(&self, id: ChildId) -> Vec<Address> {
        self.children.keys().copied().filter(|address| address.0 == id).collect()
    }

    /// Calls the child if there is one. Its error becomes this machine's.
    pub(super) fn with_child<T>(
        &mut self,
        address: Address,
        call: impl FnOnce(&mut Self) -> T,
    ) -> Option<T> {
        let child = self.children.get_mut(&address)?;

        let result = call(child);
        if let Some(fault) = child.errors.take() {
            let Child { state, name, .. } = &self.chart.children[address.0];
            self.fail(*state, &format!("child {name}"), fault);
        }
        Some(result)
    }

    pub(super) fn send(&mut self, address: Address, event: Event) -> Outcome {
        self.with_child(address, |child| child.handle(event)).unwrap_or(Outcome::Unhandled(event))
    }

    pub(super) fn start_if_single(&mut self, id: ChildId) {
        if let Form::Single(argument) = self.chart.children[id].form {
            let argument = argument.map(|value| self.value(value, &Locals::new()));
            self.start_child((id, 0), argument);
        }
    }

    /// Whether the key was free and there was room.
    pub(super) fn start_child(&mut self, (id, key): Address, argument: Option<u8>) -> bool {
        let Child { state, name, chart, form, with, emits } = &self.chart.children[id];
        let is_full = matches!(form, Form::Bounded(room) if self.children_named(id).len() == *room);
        if is_full || self.children.contains_key(&(id, key)) {
            return false;
        }
        self.trace_in_call(format!("start {name}"));
        let context = with.map_or(&self.context, |field| &self.fields[field]).clone();
        let link = Link::new(chart, Some((self.link.clone(), emits, key)));
        let (time, block) = (self.time.clone(), format!("child {name}"));
        match (Machine::new(chart, argument, context, link, time, self.stands_still(*state)), form)
        {
            (Ok(child), _) => _ = self.children.insert((id, key), child),
            (Err(fault), Form::Single(_)) => self.fail_to_enter(*state, &block, fault),
            (Err(fault), _) => self.fail(*state, &block, fault),
        }
        true
    }

    pub(super) fn stop_children(&mut self, state: StateId) {
        for id in self.chart.children_of(state).into_iter().rev() {
            for address in self.children_named(id) {
                self.stop_child(address);
            }
        }
    }

    pub(super) fn stop_child(&mut self, address: Address) -> Option<Self> {
        if self.children.contains_key(&address) {
            self.trace_in_call(format!("stop {}", self.chart.children[address.0].name));
        }
        self.with_child(address, Machine::stop);
        self.children.remove(&address)
    }

    pub(super) fn take_finished_child(&mut self) -> bool {
        let mut children = self.children.iter();
        let finished = children.find_map(|(&address, child)| Some((address, child.final_state()?)));
        let Some(((child, key), end)) = finished else { return false };
        let parts = self.stop_child((child, key)).expect("it was just found");
        let field = parts.chart.fields_of(end).first().map(|&field| parts.fields[field].get());
        self.reconsider_guarded_deferrals();
        let verdict = self.step(Stimulus::ChildDone { child, key, end, field });
        if let Verdict::Unhandled | Verdict::Rejected = verdict {
            self.trace(format!("drop {}.done", self.chart.children[child].name));
        }
        true
    }
}
