//! The context, on its way from a runner down to the code that makes a future.

use crate::runtime::child::{self, FamilyMember, Kind, Mutable, NoFutures, Shared};

/// Stands for the context of a machine that has none. A `&mut` to it can be had from nothing.
pub type EmptyContext = [(); 0];

/// A reference to the context. Compile-time checks see to it that a machine is lent the variant
/// that it asks for.
pub enum Access<'s, 'c, C: ?Sized> {
    Mutable(&'s mut C),
    Shared(&'s C),
    /// For as long as the runner lives, so a task may keep it.
    Lasting(&'c C),
}

impl<'s, 'c, C: ?Sized> Access<'s, 'c, C> {
    #[inline]
    pub fn reborrow(&mut self) -> Access<'_, 'c, C> {
        match self {
            Access::Mutable(context) => Access::Mutable(context),
            Access::Shared(context) => Access::Shared(context),
            Access::Lasting(context) => Access::Lasting(context),
        }
    }

    #[inline]
    pub fn mutable(self) -> &'s mut C {
        let Access::Mutable(context) = self else { unreachable!() };
        context
    }

    #[inline]
    pub fn shared(self) -> &'s C
    where
        'c: 's,
    {
        match self {
            Access::Mutable(context) => context,
            Access::Shared(context) | Access::Lasting(context) => context,
        }
    }

    #[inline]
    pub fn lasting(self) -> &'c C {
        let Access::Lasting(context) = self else { unreachable!() };
        context
    }
}

/// What a task's expression sees. The name is a message: rustc shows it to a user whose future
/// borrows from this value.
pub struct FieldsAndMutContextAreNotForATaskToKeep<'s, 'c, M, C: ?Sized>(
    pub &'s mut M,
    pub Access<'s, 'c, C>,
);

/// The reference that a step holds while it waits. An [`Access`] there would be `Send` only if
/// both `&C` and `&mut C` were.
pub trait Lent<'c, C: ?Sized> {
    fn access(&mut self) -> Access<'_, 'c, C>;
}

impl<'c, C: ?Sized> Lent<'c, C> for &'c C {
    #[inline]
    fn access(&mut self) -> Access<'_, 'c, C> {
        Access::Lasting(self)
    }
}

impl<'c, C: ?Sized> Lent<'c, C> for &mut C {
    #[inline]
    fn access(&mut self) -> Access<'_, 'c, C> {
        Access::Mutable(self)
    }
}

impl<'c> Lent<'c, EmptyContext> for () {
    #[inline]
    fn access(&mut self) -> Access<'_, 'c, EmptyContext> {
        Access::Mutable(&mut [])
    }
}

/// Turns what a parent lends into what this kind of child takes. The call then coerces it.
pub trait NarrowContext<Own: ?Sized, Lent: ?Sized> {
    fn shared(context: &Own) -> &Lent;

    fn mutable(context: &mut Own) -> &mut Lent;
}

impl<M, P, V, W, Own: ?Sized> NarrowContext<Own, EmptyContext>
    for Kind<M, child::NoContext, P, V, W>
{
    #[inline]
    fn shared(_: &Own) -> &EmptyContext {
        &[]
    }

    #[inline]
    fn mutable(_: &mut Own) -> &mut EmptyContext {
        &mut []
    }
}

pub trait HasContext {}

impl HasContext for Shared {}
impl HasContext for Mutable {}

impl<M, C: HasContext, P, V, W, Own: ?Sized> NarrowContext<Own, Own> for Kind<M, C, P, V, W> {
    #[inline]
    fn shared(context: &Own) -> &Own {
        context
    }

    #[inline]
    fn mutable(context: &mut Own) -> &mut Own {
        context
    }
}

/// Gives `None` as the context for a child's listeners. A machine knows the type of its own
/// context, but [`NoFutures`] takes any.
pub trait WithholdContext<C: ?Sized> {
    #[inline]
    fn context<'a>() -> Option<&'a C> {
        None
    }
}

impl WithholdContext<EmptyContext> for NoFutures {}
impl<M: FamilyMember, C: ?Sized> WithholdContext<C> for M {}
