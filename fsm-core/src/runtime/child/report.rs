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
        P: Absorbs<E>,
    {
        if let Some(always_failed) = &mut self.always_failed {
            **always_failed = errors.always_failed;
        }
        self.note(errors.or(()));
    }

    #[inline]
    pub fn note<T, E>(self, result: Result<T, E>) -> Option<T>
    where
        P: Absorbs<E>,
    {
        result.map_err(|error| self.parent.absorb(error)).ok()
    }
}

/// What a parent without `error:` has for its errors.
pub struct NoErrors;

#[diagnostic::on_unimplemented(
    message = "this child can fail with `{E}`, which its parent can't return",
    label = "a fallible child",
    note = "declare `error: Type;` in the parent, with a type that implements `From<{E}>`"
)]
pub trait Absorbs<E> {
    fn absorb(&mut self, error: E);
}

#[diagnostic::do_not_recommend]
impl<E, Own: From<E>> Absorbs<E> for Errors<Own> {
    #[inline]
    fn absorb(&mut self, error: E) {
        self.child_failed = true;
        self.note(Err::<(), Own>(error.into()));
    }
}

#[diagnostic::do_not_recommend]
impl<E> Absorbs<E> for Unused {
    fn absorb(&mut self, _: E) {}
}
