//! A step and the caller's own event, written once for sync and async machines.

use super::Clock;
use super::driver::{Call, Driver, Stage};
use crate::Outcome;
use crate::runtime::child::{Chore, FoundOf};
use crate::runtime::run::{
    Handles, HandlesAsync, Joins, Lent, Noting, Root, Slots, Starts, Takes, TakesAsync, Turn, Watch,
};
use core::pin::{Pin, pin};

/// What the calls of a step have come to so far.
pub(super) struct Progress<Failure> {
    /// Whether a result was taken or a timer fired.
    has_stepped: bool,
    first_failure: Option<Failure>,
}

impl<Failure> Progress<Failure> {
    const NONE: Self = Self { has_stepped: false, first_failure: None };

    #[inline]
    fn note(&mut self, has_stepped: bool, failure: Option<Failure>) {
        self.has_stepped |= has_stepped;
        self.first_failure = self.first_failure.take().or(failure);
    }
}

/// Settling is no step, and nor is a result that is still `Full`.
#[inline]
fn is_step<Found>(
    turn: &Turn<Found>,
    stage: Stage,
) -> impl FnOnce(&Option<Found>) -> bool + use<Found> {
    let is_delivery = matches!(turn, Turn::Deliver(_));
    move |full| stage != Stage::Opened || is_delivery && full.is_none()
}

impl<'r, M: Root, K: Clock, T: Slots<Found = FoundOf<M>>, W: 'r> Driver<'r, M, K, T, W> {
    #[inline]
    fn take<C: ?Sized + 'r, S>(
        mut self: Pin<&mut Self>,
        (turn, stage): (Turn<FoundOf<M>>, Stage),
        context: &mut impl Lent<'r, C>,
        out: &mut S,
        progress: &mut Progress<M::Failure>,
    ) where
        for<'a> &'a W: Joins<'a, M, C> + Takes<S>,
    {
        let is_step = is_step(&turn, stage);
        let call = <&W>::join(self.as_mut().begin_call().machine, context.access());
        let (full, failure) = <&W as Takes<S>>::take(call, turn, out);
        progress.note(is_step(&full), failure);
        self.end_call(full);
    }

    /// Results that come while it awaits are offered at once, before anything else can end their visits.
    #[inline]
    async fn take_async<C: ?Sized + 'r, S>(
        mut self: Pin<&mut Self>,
        (mut turn, mut stage): (Turn<FoundOf<M>>, Stage),
        context: &mut impl Lent<'r, C>,
        out: &mut S,
        progress: &mut Progress<M::Failure>,
    ) where
        for<'a> &'a W: Joins<'a, M, C> + TakesAsync<S>,
    {
        loop {
            let is_step = is_step(&turn, stage);
            let (full, failure) = {
                let Call { machine, board, beside } = self.as_mut().begin_call();
                let call = <&W as TakesAsync<S>>::take(
                    <&W>::join(machine, context.access()),
                    turn,
                    out,
                    Watch(Some(board)),
                );
                beside.call(board, pin!(call)).await
            };
            progress.note(is_step(&full), failure);
            self.as_mut().end_call(full);
            let Some(next) = self.as_mut().unoffered() else { return };
            (turn, stage) = (next, Stage::Waiting);
        }
    }

    #[inline]
    fn offer<E, C: ?Sized + 'r, S>(
        self: Pin<&mut Self>,
        event: E,
        context: &mut impl Lent<'r, C>,
        out: &mut S,
    ) -> (Outcome<E>, Option<M::Failure>)
    where
        for<'a> &'a W: Joins<'a, M, C> + Handles<E, S>,
    {
        <&W>::handle(<&W>::join(self.begin_call().machine, context.access()), event, out)
    }

    #[inline]
    async fn offer_async<E, C: ?Sized + 'r, S>(
        self: Pin<&mut Self>,
        event: E,
        context: &mut impl Lent<'r, C>,
        out: &mut S,
    ) -> (Outcome<E>, Option<M::Failure>)
    where
        for<'a> &'a W: Joins<'a, M, C> + HandlesAsync<E, S>,
    {
        let Call { machine, board, beside } = self.begin_call();
        let call =
            <&W>::handle(<&W>::join(machine, context.access()), event, out, Watch(Some(board)));
        beside.call(board, pin!(call)).await
    }
}

macro_rules! steps {
    ($step:ident, $handle:ident, $take:ident, $offer:ident, $Takes:ident, $Handles:ident $(, $async:ident, $await:ident)?) => {
        impl<'r, M: Root, K: Clock, T: Slots<Found = FoundOf<M>>, W: 'r> Driver<'r, M, K, T, W> {
            #[inline]
            pub async fn $step<C: ?Sized + 'r, S>(
                mut self: Pin<&mut Self>,
                context: &mut impl Lent<'r, C>,
                sink: &mut S,
            ) -> (bool, Option<M::Failure>)
            where
                for<'a, 's> &'a W: Joins<'a, M, C> + $Takes<Noting<'s, S>>,
                T: Starts<'r, M, C>,
            {
                let (out, mut stage) = (&mut Noting { sink, has_taken: false }, Stage::Begun);
                let mut next = self.as_mut().recover();
                if self.keeper.machine.is_finished() {
                    return (false, None);
                }
                loop {
                    let turn = match next.take().or_else(|| self.as_mut().next_at_once(&mut stage)) {
                        Some(turn) => Some(turn),
                        None => self.as_mut().wait(context).await,
                    };
                    let Some(turn) = turn else {
                        stage = Stage::Begun;
                        continue;
                    };
                    let mut progress = Progress::NONE;
                    self.as_mut().$take((turn, stage), context, out, &mut progress)$(.$await)?;
                    let Progress { has_stepped, first_failure } = progress;
                    // The caller may have to pass an output on before anything else can happen.
                    let has_news = out.has_taken || self.keeper.machine.is_finished();
                    if has_stepped || has_news || first_failure.is_some() {
                        self.end_step(first_failure.is_some());
                        return (true, first_failure);
                    }
                }
            }

            #[inline]
            pub $($async)? fn $handle<E, C: ?Sized + 'r, S>(
                mut self: Pin<&mut Self>,
                event: E,
                mut context: impl Lent<'r, C>,
                out: &mut S,
            ) -> (Outcome<E>, Option<M::Failure>)
            where
                for<'a> &'a W: Joins<'a, M, C> + $Takes<S> + $Handles<E, S>,
            {
                let (mut progress, mut next) = (Progress::NONE, self.as_mut().recover());
                let keeper = self.as_mut().keeper();
                keeper.credit();
                keeper.note_progress();
                let now = keeper.time.credited;
                let due = |driver: Pin<&mut Self>| {
                    driver.keeper().begin_timer(now).then_some(Turn::Chore(Chore::Fire))
                };
                while let Some(turn) = next.take().or_else(|| due(self.as_mut())) {
                    let turn = (turn, Stage::Waiting);
                    self.as_mut().$take(turn, &mut context, out, &mut progress)$(.$await)?;
                }
                let (outcome, failure) = self.as_mut().$offer(event, &mut context, out)$(.$await)?;
                progress.note(true, failure);
                self.as_mut().end_call(None);
                if let Some(turn) = self.as_mut().unoffered() {
                    let turn = (turn, Stage::Waiting);
                    self.as_mut().$take(turn, &mut context, out, &mut progress)$(.$await)?;
                }
                self.end_step(progress.first_failure.is_some());
                (outcome, progress.first_failure)
            }
        }
    };
}

steps!(step, handle, take, offer, Takes, Handles);
steps!(step_async, handle_async, take_async, offer_async, TakesAsync, HandlesAsync, async, await);
