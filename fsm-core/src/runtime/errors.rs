//! The first error of a call, kept while the machine settles.

use crate::{Outcome, Step};

/// The error that a call will return. Generated code notes each failure here, and goes on.
pub struct Errors<E> {
    pub(super) first: Option<E>,
    /// No `always` is tried again in a call in which one has failed.
    pub always_failed: bool,
    /// What a traced machine reports if the guard, `try` or `match` now running fails.
    pub site: Step,
    /// Whether a child has failed since a trace last asked.
    pub(super) child_failed: bool,
}

impl<E> Errors<E> {
    #[inline]
    pub fn none() -> Self {
        let site = Step::Failed { state: "", block: "" };
        Self { first: None, always_failed: false, site, child_failed: false }
    }

    pub fn any(&self) -> bool {
        self.first.is_some()
    }

    pub fn take_child_failure(&mut self) -> bool {
        core::mem::take(&mut self.child_failed)
    }

    /// Keeps the error if it is the first, and passes a success on.
    #[inline]
    pub fn note<T>(&mut self, result: Result<T, E>) -> Option<T> {
        match result {
            Ok(value) => Some(value),
            Err(error) => {
                self.first.get_or_insert(error);
                None
            }
        }
    }

    #[inline]
    pub fn or<T>(&mut self, value: T) -> Result<T, E> {
        self.first.take().map_or(Ok(value), Err)
    }

    /// Like [`or`](Self::or), for a step's outcome. The outcome is `None` only after an error.
    #[inline]
    pub fn or_noted<T>(&mut self, outcome: Option<Outcome<T>>) -> Result<Outcome<T>, E> {
        self.or(outcome.unwrap_or(Outcome::Stayed))
    }
}
