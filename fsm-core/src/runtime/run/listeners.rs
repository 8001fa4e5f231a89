//! A user's future as one that gives an event, and as a listener.

use super::{ActivityResult, PollTree, Round};
use crate::runtime::Activity;
use core::pin::Pin;
use core::task::{Context, Poll};
use pin_project_lite::pin_project;

pin_project! {
    /// Turns a future's output into an event. An `async` block would hold the future twice.
    struct Wrapped<F, Wrap> {
        #[pin]
        future: F,
        wrap: Wrap,
    }
}

#[inline]
pub fn wrap<F: IntoFuture, E, Wrap: FnMut(F::Output) -> E>(
    future: F,
    wrap: Wrap,
) -> impl Future<Output = E> {
    Wrapped { future: future.into_future(), wrap }
}

impl<F: Future, E, Wrap: FnMut(F::Output) -> E> Future for Wrapped<F, Wrap> {
    type Output = E;

    #[inline]
    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<E> {
        let this = self.project();
        this.future.poll(context).map(this.wrap)
    }
}

impl Activity {
    #[inline]
    pub fn may_listen(&self) -> bool {
        !self.in_runner.0.is_blocked
    }
}

pin_project! {
    pub struct Listener<'m, F> {
        #[pin]
        future: F,
        activity: usize,
        has_turn: &'m mut bool,
    }
}

#[inline]
pub fn listener<F>(activity: usize, status: &mut Activity, future: F) -> Listener<'_, F> {
    Listener { future, activity, has_turn: &mut status.in_runner.0.has_turn }
}

impl<F: Future> PollTree for Listener<'_, F> {
    type Delivery = ActivityResult<F::Output>;

    #[inline]
    fn poll(self: Pin<&mut Self>, round: &mut Round<'_, '_>) -> Option<Self::Delivery> {
        let this = self.project();
        let event = round.poll(this.has_turn, |context| this.future.poll(context))?;
        Some(ActivityResult { activity: *this.activity, event, was_full: false })
    }
}
