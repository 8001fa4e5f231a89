//! The ways in which a child may not fit its parent. Each is one unmet bound that explains itself.

use super::Outputs;
use crate::Chart;
use core::marker::PhantomData;

/// What a machine needs of a parent.
pub struct Kind<M, Context = NoContext, Pace = Sync, Voice = Silent, Work = Idle>(
    PhantomData<(M, Context, Pace, Voice, Work)>,
);

pub enum NoContext {}
pub enum Shared {}
pub enum Mutable {}
pub enum Sync {}
pub enum Async {}
pub enum Silent {}
pub enum Emitting {}
/// A runner has nothing to do for it. As a result, there is none.
pub enum Idle {}
/// With the type of its runner's results.
pub struct Busy<Found>(PhantomData<Found>);

/// What a runner needs to know of any kind of machine.
pub trait Seeks {
    type Found;
    /// What makes its futures: the machine, or [`Idle`].
    type Worker;
    const AWAITS: bool;
}

pub trait Pace {
    const AWAITS: bool;
}

impl Pace for Sync {
    const AWAITS: bool = false;
}

impl Pace for Async {
    const AWAITS: bool = true;
}

impl<M, C, P: Pace, V> Seeks for Kind<M, C, P, V, Idle> {
    type Found = Idle;
    type Worker = Idle;
    const AWAITS: bool = P::AWAITS;
}

impl<M, C, P: Pace, V, Found> Seeks for Kind<M, C, P, V, Busy<Found>> {
    type Found = Found;
    type Worker = M;
    const AWAITS: bool = P::AWAITS;
}

#[diagnostic::on_unimplemented(
    message = "`{Self}` needs a context, but its parent has none to lend",
    label = "this child has a context",
    note = "declare `context name: &mut Type;` in the parent, or lend one of its fields with `with field`"
)]
pub trait NeedsNoContext {}

#[diagnostic::on_unimplemented(
    message = "`{Self}` needs a `&mut` context, but its parent's is `&`",
    label = "this child may change its context",
    note = "make the parent's context `&mut`, or lend one of its fields with `with field`"
)]
pub trait SharesItsContext {}

#[diagnostic::on_unimplemented(
    message = "`{Self}` is async, but its parent isn't",
    label = "an async child",
    note = "make the parent an `async machine`"
)]
pub trait NeverAwaits {}

#[diagnostic::on_unimplemented(
    message = "`{Self}` has outputs, which would be lost",
    label = "this child has no `emits`",
    note = "say what becomes of each: `emits {{ Output(value) => raise!(…), _ => {{}} }}`"
)]
pub trait EmitsNothing {}

#[diagnostic::on_unimplemented(
    message = "`{Self}` has no outputs",
    label = "this emits nothing",
    note = "remove `emits {{ … }}`, or declare `outputs` in `{Self}`"
)]
pub trait EmitsSomething {}

/// Turns the parent's `Own`, whose sort is `Has`, into the sort of context that the child takes. The
/// call then coerces it.
pub trait Lends<Has, Own, Lent> {
    fn lend(_: Own) -> Lent {
        unreachable!("the bound of this implementation is never met")
    }
}

impl<M, P, V, Has, Own, W> Lends<Has, Own, ()> for Kind<M, NoContext, P, V, W> {
    #[inline]
    fn lend(_: Own) {}
}

impl<'a, M, P, V, T: ?Sized, W> Lends<Mutable, &'a mut T, &'a T> for Kind<M, Shared, P, V, W> {
    #[inline]
    fn lend(context: &'a mut T) -> &'a T {
        context
    }
}

impl<'a, M, P, V, T: ?Sized, W> Lends<Shared, &'a T, &'a T> for Kind<M, Shared, P, V, W> {
    #[inline]
    fn lend(context: &'a T) -> &'a T {
        context
    }
}

impl<'a, M, P, V, T: ?Sized, W> Lends<Mutable, &'a mut T, &'a mut T> for Kind<M, Mutable, P, V, W> {
    #[inline]
    fn lend(context: &'a mut T) -> &'a mut T {
        context
    }
}

impl<M: SharesItsContext, P, V, T: ?Sized, C, W> Lends<Shared, &T, C>
    for Kind<M, Mutable, P, V, W>
{
}
impl<M: NeedsNoContext, P, V, C, W> Lends<NoContext, (), C> for Kind<M, Shared, P, V, W> {}
impl<M: NeedsNoContext, P, V, C, W> Lends<NoContext, (), C> for Kind<M, Mutable, P, V, W> {}

/// Whether the child fits a parent that is `Sync`, or has `emits` for it or none.
pub trait Fits<Parent> {
    #[inline]
    fn check() {}
}

impl<M, C, V, W> Fits<Sync> for Kind<M, C, Sync, V, W> {}
impl<M: NeverAwaits, C, V, W> Fits<Sync> for Kind<M, C, Async, V, W> {}
impl<M, C, P, W> Fits<Silent> for Kind<M, C, P, Silent, W> {}
impl<M: EmitsNothing, C, P, W> Fits<Silent> for Kind<M, C, P, Emitting, W> {}
impl<M: EmitsSomething, C, P, W> Fits<Emitting> for Kind<M, C, P, Silent, W> {}
impl<M, C, P, W> Fits<Emitting> for Kind<M, C, P, Emitting, W> {}

/// Gives every machine an output type, so that `emits` for one with none brings one error.
pub trait Voice<'a, Outlives> {
    type Output;
}

pub enum NoOutputs {}

impl<'a, M, C, P, W> Voice<'a, &'a M> for Kind<M, C, P, Silent, W> {
    type Output = NoOutputs;
}

impl<'a, M: Outputs<'a>, C, P, W> Voice<'a, &'a M> for Kind<M, C, P, Emitting, W> {
    type Output = M::Output;
}

#[diagnostic::on_unimplemented(
    message = "`forward` offers a `{Self}`, but this child takes `{E}`",
    label = "a child with other events",
    note = "give both machines one type with `events: Type;`, or translate with `send!` in a `do`"
)]
pub trait Forwards<E>: Sized {
    fn to_child(self) -> E;
    fn from_child(outcome: crate::Outcome<E>) -> crate::Outcome<Self>;
}

#[diagnostic::do_not_recommend]
impl<E> Forwards<E> for E {
    #[inline]
    fn to_child(self) -> E {
        self
    }

    #[inline]
    fn from_child(outcome: crate::Outcome<E>) -> crate::Outcome<E> {
        outcome
    }
}

pub struct Never<E>(PhantomData<E>, core::convert::Infallible);

/// With a second implementation, rustc doesn't take the child's events to be the parent's.
#[diagnostic::do_not_recommend]
impl<E> Forwards<Never<E>> for E {
    fn to_child(self) -> Never<E> {
        unreachable!("no machine has these events")
    }

    fn from_child(_: crate::Outcome<Never<E>>) -> crate::Outcome<E> {
        unreachable!("no machine has these events")
    }
}

/// Whether this is a final state directly in the machine.
pub const fn may_end_in(chart: &Chart, name: &str) -> bool {
    let mut states = chart.states();
    while let [state, rest @ ..] = states {
        if state.parent().is_none() && is_same(state.name().as_bytes(), name.as_bytes()) {
            return matches!(state.kind(), crate::chart::Kind::Final);
        }
        states = rest;
    }
    false
}

const fn is_same(mut one: &[u8], mut other: &[u8]) -> bool {
    while let ([first, rest @ ..], [second, others @ ..]) = (one, other) {
        if *first != *second {
            return false;
        }
        (one, other) = (rest, others);
    }
    one.is_empty() && other.is_empty()
}
