//! `check!`, and what it expands to.

use super::alone::{Alone, Calls};
use super::calls::Writer;
use super::{Check, Discard};
use crate::Outcome;
use crate::runtime::checking::ShowField;
use crate::runtime::child::{Report, Unused};
use crate::runtime::{CallPart, Child, FamilyMember, Timers};
use core::task::{Context, Poll, Waker};
use core::{cell::Cell, ops::Deref, pin::pin};
use std::{boxed::Box, rc::Rc, vec::Vec};

/// Makes a [`Check`] of one machine, from an expression that starts it and a list of sample events.
///
/// | The machine | The check |
/// |---|---|
/// | has no context | `check!(Door::new(), [Open, Lock(1)])` |
/// | changes its context, which is then part of each state | `check!(bank = &mut Bank::new(), Door::new(bank), […])` |
/// | reads its context, which must stay as it is | `check!(rules = &rules, Door::new(rules), […])` |
/// | has a context that is a reference already | `check!(name = "Ada", Door::new(name), […])`. What a `&mut` points to is cloned |
/// | has children with tasks | `check!(Order::new(), […], children [Answered(Ok(1))])` |
/// | has outputs, can fail, is async | `check!(Door::new(&mut Discard).await.unwrap(), […])` |
///
/// Each expression is evaluated whenever it is needed, so events needn't be `Clone`. Outputs and
/// errors are dropped, and the machine goes on. See [`to_child`](crate::check::to_child) for which
/// children take events.
#[macro_export]
#[cfg_attr(docsrs, doc(cfg(feature = "check")))]
macro_rules! check {
    ($name:ident = &mut $context:expr, $new:expr, $($samples:tt)*) => {
        $crate::check!(@samples context (context)
            $crate::check::setup::owning(|| $context, |$name| $crate::check::at_once(async { $new })),
            ::core::option::Option::Some([::core::stringify!($name), ::core::concat!("&mut ", ::core::stringify!($context))]),
            $new, $($samples)*)
    };
    ($name:ident = $context:expr, $new:expr, $($samples:tt)*) => {
        $crate::check!(@samples context (context.get())
            $crate::check::setup::borrowing($context, |context| {
                let $name = context.get();
                $crate::check::at_once(async { $new })
            }),
            ::core::option::Option::Some([::core::stringify!($name), ::core::stringify!($context)]),
            $new, $($samples)*)
    };
    (@samples $context:ident ($lent:expr) $start:expr, $context_text:expr, $new:expr,
        [$($event:expr),* $(,)?] $(, children [$($result:expr),* $(,)?])? $(,)?
    ) => {
        $crate::check::setup::Setup::new($start, |machine, $context, part, always_failed| {
            $crate::check::setup::work(machine, part, always_failed, &mut $crate::check::setup::spare(), $lent)
        })
        $(.event(::core::stringify!($event), |machine, $context| {
            $crate::check::setup::handle(machine, &mut $crate::check::setup::spare(), $event, $lent)
        }))*
        $($(.for_children(::core::stringify!($result), || $result))*)?
        .finish($context_text, ::core::stringify!($new), |context, name, show| {
            show(name, $crate::runtime::checking::MaybeDebug(context).get())
        })
    };
    (@samples $($mistaken:tt)*) => {
        ::core::compile_error!(
            "expected `check!(Door::new(), [events…])`, with `name = context,` before the machine if it \
             has a context, and `, children [results…]` at the end if its children have tasks"
        )
    };
    ($new:expr, $($samples:tt)*) => {
        $crate::check!(@samples context (*context)
            || ($crate::check::at_once(async { $new }), ()),
            ::core::option::Option::None, $new, $($samples)*)
    };
}

/// A context that was given as `&`. It is no part of the state, so any two are equal.
#[derive(Debug)]
pub struct Constant<'c, C: ?Sized>(&'c C);

impl<'c, C: ?Sized> Constant<'c, C> {
    pub fn get(&self) -> &'c C {
        self.0
    }
}

impl<C: ?Sized> Clone for Constant<'_, C> {
    fn clone(&self) -> Self {
        Self(self.0)
    }
}

impl<C: ?Sized> PartialEq for Constant<'_, C> {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl<C: ?Sized> Eq for Constant<'_, C> {}

impl<C: ?Sized> core::hash::Hash for Constant<'_, C> {
    fn hash<H: core::hash::Hasher>(&self, _: &mut H) {}
}

/// A copy of a context that was given as `&mut`. It derefs to that copy.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Changing<C>(C);

impl<C> Changing<C> {
    pub fn get(&mut self) -> &mut C {
        &mut self.0
    }
}

impl<C> Deref for Changing<C> {
    type Target = C;

    fn deref(&self) -> &C {
        &self.0
    }
}

impl<C: core::fmt::Debug> core::fmt::Debug for Changing<C> {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        self.0.fmt(f)
    }
}

#[diagnostic::on_unimplemented(
    message = "`{Self}` can't be the context of a check",
    label = "not a reference",
    note = "write `&` before it if the machine only reads it, or `&mut` if it changes it"
)]
pub trait Reference {
    /// What each state of the search holds of the context.
    type Kept;

    fn keep(&self) -> Self::Kept;
}

impl<'c, C: ?Sized> Reference for &'c C {
    type Kept = Constant<'c, C>;

    fn keep(&self) -> Constant<'c, C> {
        Constant(*self)
    }
}

impl<C: Clone> Reference for &mut C {
    type Kept = Changing<C>;

    fn keep(&self) -> Changing<C> {
        Changing(C::clone(self))
    }
}

pub fn owning<M, C>(context: impl Fn() -> C, new: impl Fn(&mut C) -> M) -> impl Fn() -> (M, C) {
    move || {
        let mut context = context();
        (new(&mut context), context)
    }
}

pub fn borrowing<M, R: Reference>(
    context: R,
    new: impl Fn(&mut R::Kept) -> M,
) -> impl Fn() -> (M, R::Kept) {
    owning(move || context.keep(), new)
}

/// Runs an async machine's call, for a [`World`](super::World) of your own.
///
/// # Panics
///
/// If the future waits for something, rather than only yielding.
pub fn at_once<T>(future: impl Future<Output = T>) -> T {
    let (mut future, context) = (pin!(future), &mut Context::from_waker(Waker::noop()));
    for _ in 0..1000 {
        if let Poll::Ready(output) = future.as_mut().poll(context) {
            return output;
        }
    }
    panic!("the machine awaits something that isn't ready; give it a context that answers at once")
}

/// Takes the outputs and errors that a check drops. The caller lends it, so that it lives as long
/// as the context does.
pub type Spare = (Discard, Unused);

pub fn spare() -> Spare {
    (Discard, Unused)
}

/// Calls the machine's `handle`, and says whether the machine took the event.
pub fn handle<'l, M, A, E, C>(
    machine: &mut M,
    (out, errors): &'l mut Spare,
    event: E,
    context: C,
) -> bool
where
    M: Child<A, E, (C, &'l mut Discard, Report<'l, Unused>)>,
{
    let outcome = at_once(machine.handle_async(event, (context, out, Report::new(errors))));
    matches!(outcome, Outcome::Transitioned | Outcome::Stayed)
}

pub fn work<'l, M, A, E, C>(
    machine: &mut M,
    part: CallPart,
    always_failed: &'l mut bool,
    (out, errors): &'l mut Spare,
    context: C,
) where
    M: Child<A, E, (C, &'l mut Discard, Report<'l, Unused>)>,
{
    at_once(machine.work_async(part, (context, out, Report::resumed(errors, Some(always_failed)))));
}

/// Collects the arguments of `check!`, and then makes the [`Check`].
#[allow(missing_debug_implementations, reason = "only `check!` uses it")]
pub struct Setup<'c, M, C> {
    start: Box<dyn Fn() -> (M, C) + 'c>,
    calls: Calls<'c, M, C>,
}

impl<'c, M: FamilyMember + 'c, C: 'c> Setup<'c, M, C> {
    pub fn new(
        start: impl Fn() -> (M, C) + 'c,
        work: fn(&mut M, &mut C, CallPart, &mut bool),
    ) -> Self {
        let calls =
            Calls { events: Vec::new(), for_children: Vec::new(), work, frame: Cell::new(None) };
        Self { start: Box::new(start), calls }
    }

    pub fn event(
        mut self,
        text: &'static str,
        handle: impl Fn(&mut M, &mut C) -> bool + 'c,
    ) -> Self {
        self.calls.events.push((text, Box::new(handle)));
        self
    }

    pub fn for_children<E: 'static>(
        mut self,
        text: &'static str,
        event: impl Fn() -> E + 'c,
    ) -> Self {
        self.calls.for_children.push((text, Box::new(move || Box::new(event()))));
        self
    }

    /// `context` is the source text of the context's name and value. `new` is the source text that
    /// makes the machine.
    pub fn finish(
        self,
        context: Option<[&'static str; 2]>,
        new: &'static str,
        show_context: fn(&C, &str, ShowField<'_>),
    ) -> Check<'c, Alone<'c, M, C>> {
        let calls = Rc::new(self.calls);
        let mut check = Check::new(move || {
            let (machine, context) = (self.start)();
            Alone { machine, context, frame: Timers::stopped(), calls: calls.clone() }
        });
        let writer = Writer::new::<M>(context, new);
        check.write_calls = Some(Box::new(move |run| writer.lines(run)));
        (check.begin, check.is_in_move) = (Alone::begin, Alone::is_in_frame);
        if let Some([name, _]) = context {
            check
                .values
                .push(Box::new(move |world, show| show_context(&world.context, name, show)));
        }
        check
    }
}
