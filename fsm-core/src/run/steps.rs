//! The bodies of a runner's `step` and `handle`, written once for sync and async machines.

use super::Clock;
use super::driver::{Call, Driver, Stage, Woken};
use crate::Outcome;
use crate::runtime::child::{CallPart, DeliveryOf, family};
use crate::runtime::run::{
    BindContext, FollowMachine, HandleEvent, HandleEventAsync, Lent, MachineCall, NotingSink, Root,
    RunCall, RunCallAsync, StartTasks, Watch,
};
use core::future::poll_fn;
use core::pin::{Pin, pin};

/// How a step has ended.
pub(super) enum Ending<Interrupt> {
    Stepped,
    /// The machine had finished before the step began.
    Finished,
    /// The caller's own future has ended the wait.
    Interrupt(Interrupt),
}

/// Credits the time that has passed when it is dropped, so that a call which is dropped while it
/// waits leaves the machine's timers up to date.
struct Crediting<'d, 'r, M: Root, K: Clock, T: FollowMachine<M, Delivery = DeliveryOf<M>>, W: 'r>(
    Pin<&'d mut Driver<'r, M, K, T, W>>,
);

impl<M: Root, K: Clock, T: FollowMachine<M, Delivery = DeliveryOf<M>>, W> Drop
    for Crediting<'_, '_, M, K, T, W>
{
    fn drop(&mut self) {
        let timekeeper = self.0.as_mut().timekeeper();
        timekeeper.credit();
        timekeeper.tell_time();
    }
}

/// What the calls of a step have come to so far.
pub(super) struct Progress<Failure> {
    /// Whether a result was taken or a timer fired.
    has_stepped: bool,
    first_failure: Option<Failure>,
    /// Whether a timer's step has failed. A child's timer that has failed stays due, even if an
    /// `on error` of its parent took the error.
    has_timer_failed: bool,
}

impl<Failure> Progress<Failure> {
    const NONE: Self = Self { has_stepped: false, first_failure: None, has_timer_failed: false };

    #[inline]
    fn has_failed(&self) -> bool {
        self.first_failure.is_some() || self.has_timer_failed
    }

    #[inline]
    fn note(&mut self, has_stepped: bool, failure: Option<Failure>) {
        self.has_stepped |= has_stepped;
        self.first_failure = self.first_failure.take().or(failure);
    }
}

/// Says whether a call counts as the step's one result or timer, given the result that came back
/// from it. A call before the wait doesn't count if it only settles, or if it retries a result that
/// comes back again.
#[inline]
fn is_step<Delivery>(
    next_call: &MachineCall<Delivery>,
    stage: Stage,
) -> impl FnOnce(&Option<Delivery>) -> bool + use<Delivery> {
    let is_delivery = matches!(next_call, MachineCall::Deliver(_));
    move |full| stage != Stage::Opened || is_delivery && full.is_none()
}

impl<'r, M: Root, K: Clock, T: FollowMachine<M, Delivery = DeliveryOf<M>>, W: 'r>
    Driver<'r, M, K, T, W>
{
    #[inline]
    pub async fn meanwhile<F: Future>(
        mut self: Pin<&mut Self>,
        mut future: Pin<&mut F>,
    ) -> F::Output {
        self.as_mut().recover();
        let mut driver = Crediting(self);
        poll_fn(|context| {
            driver.0.as_mut().poll_tasks(context);
            future.as_mut().poll(context)
        })
        .await
    }

    /// How many timers have failed so far, if this call may add one.
    #[inline]
    fn failed_before(&self, next_call: &MachineCall<DeliveryOf<M>>) -> Option<usize> {
        let may_add = M::OPENS && matches!(next_call, MachineCall::CallPart(CallPart::Fire));
        may_add.then(|| family::failed_timers(self.timekeeper.machine))
    }

    #[inline]
    fn has_more_failed(&self, before: Option<usize>) -> bool {
        before.is_some_and(|before| family::failed_timers(self.timekeeper.machine) > before)
    }

    #[inline]
    fn take<C: ?Sized + 'r, S>(
        mut self: Pin<&mut Self>,
        (next_call, stage): (MachineCall<DeliveryOf<M>>, Stage),
        context: &mut impl Lent<'r, C>,
        out: &mut S,
        progress: &mut Progress<M::Failure>,
    ) where
        for<'a> &'a W: BindContext<'a, M, C> + RunCall<S>,
    {
        let (is_step, failed) = (is_step(&next_call, stage), self.failed_before(&next_call));
        let call = <&W>::join(self.as_mut().begin_call().machine, context.access());
        let (full, failure) = <&W as RunCall<S>>::take(call, next_call, out);
        progress.note(is_step(&full), failure);
        progress.has_timer_failed |= self.has_more_failed(failed);
        self.end_call(full);
    }

    /// Like `take`, for an `async machine`. Results that come while the call awaits are delivered
    /// right after it, before anything else can leave their states.
    #[inline]
    async fn take_async<C: ?Sized + 'r, S>(
        mut self: Pin<&mut Self>,
        (mut next_call, mut stage): (MachineCall<DeliveryOf<M>>, Stage),
        context: &mut impl Lent<'r, C>,
        out: &mut S,
        progress: &mut Progress<M::Failure>,
    ) where
        for<'a> &'a W: BindContext<'a, M, C> + RunCallAsync<S>,
    {
        let mut has_awaited = false;
        loop {
            let (is_step, failed) = (is_step(&next_call, stage), self.failed_before(&next_call));
            let ((full, failure), waited) = {
                let Call { machine, status, background } = self.as_mut().begin_call();
                let call = <&W as RunCallAsync<S>>::take(
                    <&W>::join(machine, context.access()),
                    next_call,
                    out,
                    Watch::of(status),
                );
                background.call(status, pin!(call)).await
            };
            progress.note(is_step(&full), failure);
            progress.has_timer_failed |= self.has_more_failed(failed);
            self.as_mut().end_call(full);
            has_awaited |= waited;
            let Some(next) = has_awaited.then(|| self.as_mut().unseen()).flatten() else {
                return;
            };
            (next_call, stage) = (next, Stage::Waiting);
        }
    }

    #[inline]
    fn give_event<E, C: ?Sized + 'r, S>(
        self: Pin<&mut Self>,
        event: E,
        context: &mut impl Lent<'r, C>,
        out: &mut S,
    ) -> (Outcome<E>, Option<M::Failure>)
    where
        for<'a> &'a W: BindContext<'a, M, C> + HandleEvent<E, S>,
    {
        <&W>::handle(<&W>::join(self.begin_call().machine, context.access()), event, out)
    }

    #[inline]
    async fn give_event_async<E, C: ?Sized + 'r, S>(
        self: Pin<&mut Self>,
        event: E,
        context: &mut impl Lent<'r, C>,
        out: &mut S,
    ) -> (Outcome<E>, Option<M::Failure>)
    where
        for<'a> &'a W: BindContext<'a, M, C> + HandleEventAsync<E, S>,
    {
        let Call { machine, status, background } = self.begin_call();
        let call =
            <&W>::handle(<&W>::join(machine, context.access()), event, out, Watch::of(status));
        background.call(status, pin!(call)).await.0
    }
}

macro_rules! steps {
    ($step:ident, $handle:ident, $take:ident, $give_event:ident, $RunCall:ident, $HandleEvent:ident $(, $async:ident, $await:ident)?) => {
        impl<'r, M: Root, K: Clock, T: FollowMachine<M, Delivery = DeliveryOf<M>>, W: 'r> Driver<'r, M, K, T, W> {
            #[inline]
            pub async fn $step<C: ?Sized + 'r, S, F: Future>(
                mut self: Pin<&mut Self>,
                mut interrupt: Pin<&mut F>,
                context: &mut impl Lent<'r, C>,
                sink: &mut S,
            ) -> (Ending<F::Output>, Option<M::Failure>)
            where
                for<'a, 's> &'a W: BindContext<'a, M, C> + $RunCall<NotingSink<'s, S>>,
                T: StartTasks<'r, M, C>,
            {
                let (out, mut stage) = (&mut NotingSink { sink, has_taken: false }, Stage::Begun);
                self.as_mut().recover();
                let mut driver = Crediting(self);
                poll_fn(|context| driver.0.as_mut().poll_yield(context)).await;
                if driver.0.timekeeper.machine.is_finished() {
                    return (Ending::Finished, None);
                }
                let had_skipped_wait = driver.0.as_mut().skip_wait(false);
                let ending = loop {
                    let next_call = match driver.0.as_mut().next_at_once(&mut stage) {
                        Some(next_call) => next_call,
                        None => match driver.0.as_mut().wait(!out.has_taken, interrupt.as_mut(), context).await {
                            Woken::MachineCall(next_call) => next_call,
                            Woken::Interrupt(output) => break (Ending::Interrupt(output), None),
                            Woken::Nothing if out.has_taken => break (Ending::Stepped, None),
                            Woken::Nothing => {
                                stage = Stage::Begun;
                                continue;
                            }
                        },
                    };
                    let mut progress = Progress::NONE;
                    driver.0.as_mut().$take((next_call, stage), context, out, &mut progress)$(.$await)?;
                    let is_over = progress.has_stepped || progress.has_failed() || driver.0.timekeeper.machine.is_finished();
                    // The caller may have to pass an output on before anything else can happen. But if
                    // settling emits in every step, the timers and the sources still need their turn.
                    if is_over || out.has_taken && !had_skipped_wait {
                        driver.0.as_mut().skip_wait(!is_over);
                        driver.0.as_mut().end_step(progress.has_failed());
                        break (Ending::Stepped, progress.first_failure);
                    }
                };
                // The time has been credited, and reading the clock again would slow every step.
                core::mem::forget(driver);
                ending
            }

            #[inline]
            pub $($async)? fn $handle<E, C: ?Sized + 'r, S>(
                mut self: Pin<&mut Self>,
                event: E,
                mut context: impl Lent<'r, C>,
                out: &mut S,
            ) -> (Outcome<E>, Option<M::Failure>)
            where
                for<'a> &'a W: BindContext<'a, M, C> + $RunCall<S> + $HandleEvent<E, S>,
            {
                self.as_mut().recover();
                self.as_mut().retry_blocked();
                let (mut progress, mut opening) = (Progress::NONE, self.opening());
                let timekeeper = self.as_mut().timekeeper();
                timekeeper.credit();
                timekeeper.note_progress();
                let now = timekeeper.time.credited;
                let next = |mut driver: Pin<&mut Self>| {
                    let result = driver.as_mut().unseen().or_else(|| driver.as_mut().blocked());
                    result.or_else(|| driver.timekeeper().begin_timer(now).then_some(MachineCall::CallPart(CallPart::Fire)))
                };
                while let Some(next_call) = opening.take().or_else(|| next(self.as_mut())) {
                    let next_call = (next_call, Stage::Waiting);
                    self.as_mut().$take(next_call, &mut context, out, &mut progress)$(.$await)?;
                }
                let (outcome, failure) = self.as_mut().$give_event(event, &mut context, out)$(.$await)?;
                progress.note(true, failure);
                self.as_mut().end_call(None);
                while let Some(next_call) = self.as_mut().unseen() {
                    let next_call = (next_call, Stage::Waiting);
                    self.as_mut().$take(next_call, &mut context, out, &mut progress)$(.$await)?;
                }
                self.as_mut().timekeeper().tell_time();
                self.end_step(progress.has_failed());
                (outcome, progress.first_failure)
            }
        }
    };
}

steps!(step, handle, take, give_event, RunCall, HandleEvent);
steps!(
    step_async,
    handle_async,
    take_async,
    give_event_async,
    RunCallAsync,
    HandleEventAsync,
    async,
    await
);
