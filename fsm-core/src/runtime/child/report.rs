//! A child's errors, on their way to its parent.

use super::Unused;
use crate::runtime::Errors;
#[cfg(feature = "run")]
use crate::runtime::run::Watch;

/// Where the errors of one call of a child go.
pub struct Report<'r, P> {
    parent: &'r mut P,
    always_failed: Option<&'r mut bool>,
    #[cfg(feature = "run")]
    pub watch: Watch<'r>,
}

impl<'r, P> Report<'r, P> {
    #[inline]
    pub fn new(parent: &'r mut P) -> Self {
        Self {
            parent,
            always_failed: None,
            #[cfg(feature = "run")]
            watch: Watch::NONE,
        }
    }

    #[inline]
    pub(crate) fn resumed(parent: &'r mut P, always_failed: Option<&'r mut bool>) -> Self {
        Self { always_failed, ..Self::new(parent) }
    }

    #[cfg(feature = "run")]
    #[inline]
    pub fn watched(self, watch: Watch<'r>) -> Self {
        Self { watch, ..self }
    }

    /// The child's own errors, for the length of the call.
    #[inline]
    pub fn errors<E>(&self) -> Errors<E> {
        let mut errors = Errors::none();
        errors.always_failed = matches!(self.always_failed, Some(&mut true));
        errors
    }

    /// Ends the call.
    #[inline]
    pub fn finish<E>(mut self, errors: &mut Errors<E>)
    where
        P: AcceptError<E>,
    {
        if let Some(always_failed) = &mut self.always_failed {
            **always_failed = errors.always_failed;
        }
        self.note(errors.or(()));
    }

    #[inline]
    pub fn note<T, E>(self, result: Result<T, E>) -> Option<T>
    where
        P: AcceptError<E>,
    {
        result.map_err(|error| self.parent.accept(error)).ok()
    }
}

/// What a parent without `error:` has for its errors.
pub struct NoErrors;

/// A parent's errors, if they can take a child's error of type `E`.
#[diagnostic::on_unimplemented(
    message = "this child can fail with `{E}`, which its parent can't return",
    label = "a fallible child",
    note = "declare `error: Type;` in the parent, with a type that implements `From<{E}>`"
)]
pub trait AcceptError<E> {
    fn accept(&mut self, error: E);
}

#[diagnostic::do_not_recommend]
impl<E, Own: From<E>> AcceptError<E> for Errors<Own> {
    #[inline]
    fn accept(&mut self, error: E) {
        self.child_failed = true;
        self.note(Err::<(), Own>(error.into()));
    }
}

#[diagnostic::do_not_recommend]
impl<E> AcceptError<E> for Unused {
    fn accept(&mut self, _: E) {}
}
