//! The State pattern: each state is an object, and says itself which comes next.

use crate::{Handle, Outcome, Status, Update};
use alloc::boxed::Box;
use core::{fmt, time::Duration};

/// A state that acts on an entity of type `T`.
pub trait State<T: ?Sized> {
    /// Runs when the state is entered.
    fn enter(&mut self, entity: &mut T) {
        let _ = entity;
    }

    /// Runs once each update.
    fn execute(&mut self, dt: Duration, entity: &mut T) -> Next<T>;

    /// Runs when the state is left.
    fn exit(&mut self, entity: &mut T) {
        let _ = entity;
    }

    /// A name for logs. The default is the type's.
    fn name(&self) -> &str {
        core::any::type_name::<Self>()
    }
}

/// What a state asks for after it has executed.
pub enum Next<T: ?Sized> {
    /// Remain in this state.
    Stay,
    /// Leave this state and enter another.
    Change(Box<dyn State<T>>),
    /// Leave this state and finish.
    Stop,
}

impl<T: ?Sized> Next<T> {
    /// Short for `Next::Change(Box::new(state))`.
    pub fn change(state: impl State<T> + 'static) -> Self {
        Self::Change(Box::new(state))
    }
}

/// Runs one [`State`] at a time.
pub struct StateMachine<T: ?Sized> {
    /// The first state. It is kept after it is left, for `reset`.
    first: Box<dyn State<T>>,
    /// The current state, unless that is the first.
    later: Option<Box<dyn State<T>>>,
    is_stopped: bool,
}

impl<T: ?Sized> StateMachine<T> {
    /// Creates a machine and enters `first`.
    pub fn new(mut first: impl State<T> + 'static, entity: &mut T) -> Self {
        first.enter(entity);
        Self { first: Box::new(first), later: None, is_stopped: false }
    }

    /// The current state, or `None` once the machine has stopped.
    pub fn current(&self) -> Option<&dyn State<T>> {
        (!self.is_stopped).then(|| self.later.as_deref().unwrap_or(&*self.first))
    }

    fn current_mut(&mut self) -> Option<&mut Box<dyn State<T>>> {
        (!self.is_stopped).then(|| self.later.as_mut().unwrap_or(&mut self.first))
    }

    /// Executes the current state, and does what it asks for.
    pub fn update(&mut self, dt: Duration, entity: &mut T) {
        match self.current_mut().map(|state| state.execute(dt, entity)) {
            Some(Next::Change(state)) => self.start(Some(state), entity),
            Some(Next::Stop) => self.stop(entity),
            Some(Next::Stay) | None => {}
        }
    }

    /// Leaves the current state, then enters this one. It also restarts a stopped machine.
    pub fn change_state(&mut self, state: impl State<T> + 'static, entity: &mut T) {
        self.start(Some(Box::new(state)), entity);
    }

    /// Leaves the current state, then enters the first again: the same value, as it was left.
    pub fn reset(&mut self, entity: &mut T) {
        self.start(None, entity);
    }

    /// Leaves the current state and enters no other.
    pub fn stop(&mut self, entity: &mut T) {
        if let Some(state) = self.current_mut() {
            state.exit(entity);
        }
        (self.later, self.is_stopped) = (None, true);
    }

    fn start(&mut self, state: Option<Box<dyn State<T>>>, entity: &mut T) {
        self.stop(entity);
        (self.later, self.is_stopped) = (state, false);
        if let Some(state) = self.current_mut() {
            state.enter(entity);
        }
    }
}

impl<T: ?Sized> Status for StateMachine<T> {
    fn is_finished(&self) -> bool {
        self.is_stopped
    }

    fn is_idle(&self) -> bool {
        self.is_stopped
    }
}

impl<T: ?Sized, S> Update<T, S> for StateMachine<T> {
    fn update(&mut self, dt: Duration, entity: &mut T, _: &mut S) {
        Self::update(self, dt, entity);
    }

    fn reset(&mut self, entity: &mut T, _: &mut S) {
        Self::reset(self, entity);
    }
}

impl<E, T: ?Sized, S> Handle<E, T, S> for StateMachine<T> {
    fn handle(&mut self, event: E, _: &mut T, _: &mut S) -> Outcome<E> {
        Outcome::Unhandled(event)
    }
}

impl<T: ?Sized> fmt::Debug for StateMachine<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("StateMachine").field(&self.current().map(State::name)).finish()
    }
}

impl<T: ?Sized> fmt::Debug for Next<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Stay => f.write_str("Stay"),
            Self::Change(state) => f.debug_tuple("Change").field(&state.name()).finish(),
            Self::Stop => f.write_str("Stop"),
        }
    }
}
