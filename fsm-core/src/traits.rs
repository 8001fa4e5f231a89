//! The traits through which generic code and the engine drive any machine.

use crate::{Active, Chart, Outcome, StateId};
use core::time::Duration;

/// What a scheduler needs to know about a machine. Works as `dyn`.
pub trait Status {
    /// Whether the machine has reached its end.
    fn is_finished(&self) -> bool;

    /// The time until the next timer fires.
    fn next_timeout(&self) -> Option<Duration> {
        None
    }

    /// Whether an update would only let time pass, until a timer is due or an event comes.
    fn is_idle(&self) -> bool {
        false
    }

    /// Lets `dt` pass for an idle machine, in place of the updates that were skipped. No timer may
    /// be due within `dt`.
    fn pass_time(&mut self, dt: Duration) {
        let _ = dt;
    }

    /// Where a machine with `#[fsm(tracing)]` keeps its id in an engine.
    #[doc(hidden)]
    fn engine_id(&mut self) -> Option<&mut Option<crate::runtime::recording::EngineId>> {
        None
    }
}

/// A machine that was compiled from a chart.
pub trait Machine: Status + Sized {
    /// The enum of the machine's states.
    type StateId: StateId;

    /// The machine's states and transitions, as data.
    const CHART: &'static Chart;

    /// Whether the state is active.
    fn is_in(&self, id: Self::StateId) -> bool;

    /// The active states, in written order.
    fn active(&self) -> Active<'_, Self> {
        Active::of(self)
    }
}

/// A machine that runs frame by frame. Works as `dyn`.
///
/// - `C` is the type behind the context reference. A machine without a context accepts any `C`.
/// - `S` is the sink that takes the outputs. A machine without outputs accepts any `S`.
/// - `R` is what a call returns. For a machine with `error: E;` it is `Result<(), E>`.
///
/// ```
/// use core::time::Duration;
/// use fsm_core::Update;
///
/// fsm_core::state_machine! {
///     machine Bell { outputs: char; initial On; state On { every 1s do { emit!('!'); } } }
///     machine Fuse { initial Lit; state Lit { after 2s => Spent; } final state Spent; }
/// }
///
/// fn wait<S>(machine: &mut impl Update<(), S>, out: &mut S) {
///     for _ in 0..3 {
///         machine.update(Duration::from_secs(1), &mut (), out);
///     }
/// }
///
/// let mut heard = String::new();
/// let (mut bell, mut fuse) = (Bell::new(&mut heard), Fuse::new());
/// wait(&mut bell, &mut heard);
/// wait(&mut fuse, &mut heard);
/// assert_eq!((heard.as_str(), fuse.is_finished()), ("!!!", true));
/// ```
pub trait Update<C: ?Sized = (), S = (), R = ()>: Status {
    /// Runs one frame that lasts `dt`.
    fn update(&mut self, dt: Duration, ctx: &mut C, out: &mut S) -> R;

    /// Leaves the active states and enters the initial one.
    fn reset(&mut self, ctx: &mut C, out: &mut S) -> R;
}

/// A machine whose context is `&C`, or that has none, so that many can share one. Works as `dyn`.
///
/// The parameters are those of [`Update`].
pub trait UpdateShared<C: ?Sized = (), S = (), R = ()>: Status {
    /// Runs one frame that lasts `dt`.
    fn update_shared(&mut self, dt: Duration, ctx: &C, out: &mut S) -> R;
}

/// A machine that takes events of type `E`. Works as `dyn`.
///
/// `C` and `S` are the context and the sink, as in [`Update`]. For a machine with `error: Error;`,
/// `R` is `Result<Outcome<E>, Error>`.
pub trait Handle<E, C: ?Sized = (), S = (), R = Outcome<E>> {
    /// Gives the event to the active states.
    fn handle(&mut self, event: E, ctx: &mut C, out: &mut S) -> R;
}

/// [`Update`] and [`Handle`] as one trait, for `dyn`.
pub trait Reactive<E, C: ?Sized = (), S = ()>: Update<C, S> + Handle<E, C, S> {}

impl<E, C: ?Sized, S, M: Update<C, S> + Handle<E, C, S> + ?Sized> Reactive<E, C, S> for M {}

/// [`Update`] for an `async machine`.
pub trait AsyncUpdate<C: ?Sized = (), S = (), R = ()>: Status {
    /// Runs one frame that lasts `dt`.
    fn update(&mut self, dt: Duration, ctx: &mut C, out: &mut S) -> impl Future<Output = R>;

    /// Leaves the active states and enters the initial one.
    fn reset(&mut self, ctx: &mut C, out: &mut S) -> impl Future<Output = R>;
}

/// [`Handle`] for an `async machine`.
pub trait AsyncHandle<E, C: ?Sized = (), S = (), R = Outcome<E>> {
    /// Gives the event to the active states.
    fn handle(&mut self, event: E, ctx: &mut C, out: &mut S) -> impl Future<Output = R>;
}

#[cfg(feature = "alloc")]
mod boxed {
    use super::{Duration, Handle, Status, Update, UpdateShared};
    use alloc::boxed::Box;

    impl<M: Status + ?Sized> Status for Box<M> {
        fn is_finished(&self) -> bool {
            M::is_finished(self)
        }

        fn next_timeout(&self) -> Option<Duration> {
            M::next_timeout(self)
        }

        fn is_idle(&self) -> bool {
            M::is_idle(self)
        }

        fn pass_time(&mut self, dt: Duration) {
            M::pass_time(self, dt);
        }

        fn engine_id(&mut self) -> Option<&mut Option<crate::runtime::recording::EngineId>> {
            M::engine_id(self)
        }
    }

    impl<C: ?Sized, S, R, M: Update<C, S, R> + ?Sized> Update<C, S, R> for Box<M> {
        fn update(&mut self, dt: Duration, ctx: &mut C, out: &mut S) -> R {
            M::update(self, dt, ctx, out)
        }

        fn reset(&mut self, ctx: &mut C, out: &mut S) -> R {
            M::reset(self, ctx, out)
        }
    }

    impl<C: ?Sized, S, R, M: UpdateShared<C, S, R> + ?Sized> UpdateShared<C, S, R> for Box<M> {
        fn update_shared(&mut self, dt: Duration, ctx: &C, out: &mut S) -> R {
            M::update_shared(self, dt, ctx, out)
        }
    }

    impl<E, C: ?Sized, S, R, M: Handle<E, C, S, R> + ?Sized> Handle<E, C, S, R> for Box<M> {
        fn handle(&mut self, event: E, ctx: &mut C, out: &mut S) -> R {
            M::handle(self, event, ctx, out)
        }
    }
}
