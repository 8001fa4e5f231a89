//! The traits of machines with `outputs`, which take a sink `S` after the context.
//!
//! Such a machine implements them for every sink that takes its outputs.

use crate::{Outcome, Status};
use core::time::Duration;

/// [`Update`](crate::Update) for a machine with outputs. Works as `dyn`.
pub trait UpdateInto<S, C: ?Sized = (), R = ()>: Status {
    /// Runs one frame that lasts `dt`.
    fn update_into(&mut self, dt: Duration, ctx: &mut C, out: &mut S) -> R;

    /// Leaves the active states and enters the initial one.
    fn reset_into(&mut self, ctx: &mut C, out: &mut S) -> R;
}

/// [`Handle`](crate::Handle) for a machine with outputs. Works as `dyn`.
pub trait HandleInto<S, E, C: ?Sized = (), R = Outcome<E>> {
    /// Offers the event to the active states.
    fn handle_into(&mut self, event: E, ctx: &mut C, out: &mut S) -> R;
}

/// [`UpdateInto`] and [`HandleInto`] as one trait, for `dyn`.
pub trait ReactiveInto<S, E, C: ?Sized = ()>: UpdateInto<S, C> + HandleInto<S, E, C> {}

impl<S, E, C: ?Sized, M> ReactiveInto<S, E, C> for M where
    M: UpdateInto<S, C> + HandleInto<S, E, C> + ?Sized
{
}

/// [`UpdateInto`] for an `async machine`.
pub trait AsyncUpdateInto<S, C: ?Sized = (), R = ()>: Status {
    /// Runs one frame that lasts `dt`.
    fn update_into(&mut self, dt: Duration, ctx: &mut C, out: &mut S) -> impl Future<Output = R>;

    /// Leaves the active states and enters the initial one.
    fn reset_into(&mut self, ctx: &mut C, out: &mut S) -> impl Future<Output = R>;
}

/// [`HandleInto`] for an `async machine`.
pub trait AsyncHandleInto<S, E, C: ?Sized = (), R = Outcome<E>> {
    /// Offers the event to the active states.
    fn handle_into(&mut self, event: E, ctx: &mut C, out: &mut S) -> impl Future<Output = R>;
}

#[cfg(feature = "alloc")]
mod boxed {
    use super::{Duration, HandleInto, UpdateInto};
    use alloc::boxed::Box;

    impl<S, C: ?Sized, R, M: UpdateInto<S, C, R> + ?Sized> UpdateInto<S, C, R> for Box<M> {
        fn update_into(&mut self, dt: Duration, ctx: &mut C, out: &mut S) -> R {
            M::update_into(self, dt, ctx, out)
        }

        fn reset_into(&mut self, ctx: &mut C, out: &mut S) -> R {
            M::reset_into(self, ctx, out)
        }
    }

    impl<S, E, C: ?Sized, R, M> HandleInto<S, E, C, R> for Box<M>
    where
        M: HandleInto<S, E, C, R> + ?Sized,
    {
        fn handle_into(&mut self, event: E, ctx: &mut C, out: &mut S) -> R {
            M::handle_into(self, event, ctx, out)
        }
    }
}
