//! The runner's public methods, which take what the machine's own take.

use super::Clock;
use super::driver::Driver;
use super::steps::Ending;
use crate::Outcome;
use crate::runtime::child::family;
use crate::runtime::child::{
    Async, DeliveryOf, FamilyMember, Mutable, NoContext, Shared, Sync, Unused, WithOutputs,
    WithoutOutputs,
};
use crate::runtime::run::{
    self, BindContext, FollowMachine, HandleEvent, HandleEventAsync, IntoReturn, Lent, NotingSink,
    Root, RunCall, RunCallAsync, StartTasks,
};
use core::{
    convert::Infallible,
    fmt,
    future::pending,
    marker::PhantomData,
    pin::{Pin, pin},
};
use pin_project_lite::pin_project;

pin_project! {
    /// Borrows a machine, and owns the tasks of that machine and its children. Pin the runner, and
    /// then call `step`.
    ///
    /// `step`, `step_or` and `handle` are listed once for each sort of machine. Like the machine's own methods,
    /// they take a context and a sink only if it has them, and give a `Result` only if it has
    /// `error:`.
    ///
    /// Dropping the runner drops the tasks, and gives the machine the time that has passed.
    #[must_use = "a runner does nothing until it is stepped"]
    pub struct Runner<'r, M: FamilyMember, K: Clock, T, W, C: ?Sized, Sort> {
        #[pin]
        driver: Driver<'r, M, K, T, W>,
        marker: PhantomData<fn(&C) -> Sort>,
    }
}

impl<'r, M: Root, K: Clock, T: FollowMachine<M, Delivery = DeliveryOf<M>>, W: 'r, C: ?Sized, Sort>
    Runner<'r, M, K, T, W, C, Sort>
{
    #[doc(hidden)]
    #[inline]
    pub fn new(machine: &'r mut M, clock: K, slots: T) -> Self {
        Self { driver: Driver::new(machine, clock, slots), marker: PhantomData }
    }

    /// The machine, to read or to save. Its timers are up to date as of the moment when the
    /// runner's last call ended or was dropped.
    ///
    /// # Panics
    ///
    /// Like every method here, if a call was dropped while a block of an `async machine` awaited.
    #[inline]
    #[track_caller]
    pub fn machine(&self) -> &M {
        self.driver.assert_whole();
        self.driver.timekeeper.machine
    }

    /// Awaits your own future, while the tasks that have started keep running. Their results wait
    /// for the next steps. This method starts no task, polls no listener and takes no step.
    #[inline]
    pub async fn meanwhile<F: IntoFuture>(self: Pin<&mut Self>, future: F) -> F::Output {
        self.project().driver.meanwhile(pin!(future.into_future())).await
    }
}

impl<M: FamilyMember + fmt::Debug, K: Clock, T, W, C: ?Sized, Sort> fmt::Debug
    for Runner<'_, M, K, T, W, C, Sort>
{
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Runner")
            .field("machine", self.driver.timekeeper.machine)
            .finish_non_exhaustive()
    }
}

/// Writes `step`, `step_or` and `handle` for each sort of machine: for each kind of context, with
/// and without outputs, and sync and async.
macro_rules! calls {
    () => {
        calls!([] run::EmptyContext, NoContext, [] ());
        calls!([C] C, Shared, [context: &'r C] context);
        calls!([C] C, Mutable, [context: &mut C] context);
    };
    ($generics:tt $C:ty, $sort:ident, $context:tt $lent:expr) => {
        calls!($generics $C, $sort, $context $lent; WithoutOutputs, [] Unused, [] &mut Unused);
        calls!($generics $C, $sort, $context $lent; WithOutputs, [S] S, [out: &mut S] out);
    };
    ($generics:tt $C:ty, $sort:ident, $context:tt $lent:expr; $outputs:ident, $free:tt $S:ty, $out:tt $sink:expr) => {
        calls!($generics $C, $sort, $context $lent; $outputs, $free $S, $out $sink;
            Sync, step, handle, RunCall, HandleEvent);
        calls!($generics $C, $sort, $context $lent; $outputs, $free $S, $out $sink;
            Async, step_async, handle_async, RunCallAsync, HandleEventAsync, async, await);
    };
    (
        [$($generic:ident)?] $C:ty, $sort:ident, [$($context:ident: $Context:ty)?] $lent:expr;
        $outputs:ident, [$($free:ident)?] $S:ty, [$($out:ident: $Out:ty)?] $sink:expr;
        $asyncness:ident, $step:ident, $handle:ident, $RunCall:ident, $HandleEvent:ident $(, $async:ident, $await:ident)?
    ) => {
        impl<'r, M, K, T, W: 'r $(, $generic: ?Sized + 'r)?> Runner<'r, M, K, T, W, $C, ($sort, $asyncness, $outputs)>
        where
            M: Root,
            for<'a> &'a W: BindContext<'a, M, $C>,
            K: Clock,
            T: StartTasks<'r, M, $C, Delivery = DeliveryOf<M>>,
        {
            /// Waits for one result or timer, takes its step, and gives `true`. Gives `false` at
            /// once if the machine has finished. To race a step against another future, use
            /// `step_or`.
            #[inline]
            pub async fn step<R $(, $free)?>(
                self: Pin<&mut Self>,
                $(mut $context: $Context,)?
                $($out: $Out,)?
            ) -> R
            where
                for<'a, 's> &'a W: $RunCall<NotingSink<'s, $S>>,
                M::Failure: IntoReturn<bool, R>,
            {
                let (mut driver, never) = (self.project().driver, pin!(pending::<Infallible>()));
                let (ending, failure) = driver.as_mut().$step::<$C, _, _>(never, &mut $lent, $sink).await;
                driver.timekeeper().tell_time();
                IntoReturn::or(failure, !matches!(ending, Ending::Finished))
            }

            /// Like `step`, but `future` can end the wait. It never cuts a transition short. Gives
            /// the future's output, or `None` if a step came first or the machine has finished.
            ///
            /// The future is dropped if a step comes first. Lend it as `&mut` to keep it.
            #[inline]
            pub async fn step_or<F: IntoFuture, R $(, $free)?>(
                self: Pin<&mut Self>,
                future: F,
                $(mut $context: $Context,)?
                $($out: $Out,)?
            ) -> R
            where
                for<'a, 's> &'a W: $RunCall<NotingSink<'s, $S>>,
                M::Failure: IntoReturn<Option<F::Output>, R>,
            {
                let (mut driver, interrupt) = (self.project().driver, pin!(future.into_future()));
                let (ending, failure) = driver.as_mut().$step::<$C, _, _>(interrupt, &mut $lent, $sink).await;
                driver.timekeeper().tell_time();
                let output = match ending {
                    Ending::Interrupt(output) => Some(output),
                    Ending::Stepped | Ending::Finished => None,
                };
                IntoReturn::or(failure, output)
            }

            /// Gives the machine an event. Before that, the machine settles, takes the results that
            /// have arrived, and fires the timers that are due.
            #[inline]
            pub $($async)? fn handle<E, R $(, $free)?>(
                self: Pin<&mut Self>,
                event: E,
                $($context: $Context,)?
                $($out: $Out,)?
            ) -> R
            where
                for<'a> &'a W: $RunCall<$S> + $HandleEvent<E, $S>,
                M::Failure: IntoReturn<Outcome<E>, R>,
            {
                let driver = self.project().driver;
                let (outcome, failure) = driver.$handle::<E, $C, _>(event, $lent, $sink)$(.$await)?;
                IntoReturn::or(failure, outcome)
            }
        }
    };
}

calls!();

/// The body of a machine's `run`. The runner is made in place, so the future holds it only once.
macro_rules! run {
    ($run:ident, $step:ident, $RunCall:ident) => {
        #[doc(hidden)]
        #[inline]
        pub async fn $run<'r, M, K: Clock, T, W: 'r, C: ?Sized + 'r, Sort, S, R>(
            new: impl FnOnce() -> Runner<'r, M, K, T, W, C, Sort>,
            mut context: impl Lent<'r, C>,
            out: &mut S,
        ) -> R
        where
            M: 'r + Root,
            for<'a, 's> &'a W: BindContext<'a, M, C> + $RunCall<NotingSink<'s, S>>,
            M::Failure: IntoReturn<(), R>,
            T: StartTasks<'r, M, C, Delivery = DeliveryOf<M>>,
        {
            let mut driver = pin!(new().driver);
            let mut first_failure = None;
            loop {
                let never = pin!(pending::<Infallible>());
                let (ending, failure) = driver.as_mut().$step(never, &mut context, out).await;
                first_failure = first_failure.or(failure);
                // Returning drops the runner, and would lose a result that waits in it.
                let stops = first_failure.is_some()
                    && !family::has_blocked_result(driver.timekeeper.machine);
                if stops || matches!(ending, Ending::Finished) {
                    return IntoReturn::or(first_failure, ());
                }
            }
        }
    };
}

run!(to_the_end, step, RunCall);
run!(to_the_end_async, step_async, RunCallAsync);
