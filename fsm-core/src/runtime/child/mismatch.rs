//! The ways in which a child may not fit its parent. Each is one unmet bound that explains itself.

use super::Outputs;
use crate::Chart;
use core::marker::PhantomData;

/// What a machine needs of a parent, as types: a context, whether it is async, whether it has
/// outputs, and whether it has futures for a runner.
pub struct Kind<
    M,
    Context = NoContext,
    Asyncness = Sync,
    OutputKind = WithoutOutputs,
    Work = NoFutures,
>(PhantomData<(M, Context, Asyncness, OutputKind, Work)>);

pub enum NoContext {}
pub enum Shared {}
pub enum Mutable {}
pub enum Sync {}
pub enum Async {}
pub enum WithoutOutputs {}
pub enum WithOutputs {}
/// The machine has no futures for a runner. It also serves as the type of their results, of which
/// there can be none.
pub enum NoFutures {}
/// The machine or one of its children may have futures, whose results are a `Delivery`.
pub struct HasFutures<Delivery>(PhantomData<Delivery>);

/// What a runner needs to know of a machine's [`Kind`].
pub trait RunnerKind {
    /// The result of any future in the machine's family, with the way to the machine that it is
    /// for.
    type Delivery;
    /// What makes its futures: the machine, or [`NoFutures`].
    type Futures;
    const AWAITS: bool;
}

/// Implemented by [`Sync`] and [`Async`].
pub trait Asyncness {
    const AWAITS: bool;
}

impl Asyncness for Sync {
    const AWAITS: bool = false;
}

impl Asyncness for Async {
    const AWAITS: bool = true;
}

impl<M, C, P: Asyncness, V> RunnerKind for Kind<M, C, P, V, NoFutures> {
    type Delivery = NoFutures;
    type Futures = NoFutures;
    const AWAITS: bool = P::AWAITS;
}

impl<M, C, P: Asyncness, V, Delivery> RunnerKind for Kind<M, C, P, V, HasFutures<Delivery>> {
    type Delivery = Delivery;
    type Futures = M;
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

/// Turns the parent's reference `Own` into the reference that the child takes. `Has` says whether
/// the parent has a `&mut`, a `&` or no context. The call then coerces the result.
pub trait LendContext<Has, Own, Lent> {
    fn lend(_: Own) -> Lent {
        unreachable!("the bound of this implementation is never met")
    }
}

impl<M, P, V, Has, Own, W> LendContext<Has, Own, ()> for Kind<M, NoContext, P, V, W> {
    #[inline]
    fn lend(_: Own) {}
}

impl<'a, M, P, V, T: ?Sized, W> LendContext<Mutable, &'a mut T, &'a T>
    for Kind<M, Shared, P, V, W>
{
    #[inline]
    fn lend(context: &'a mut T) -> &'a T {
        context
    }
}

impl<'a, M, P, V, T: ?Sized, W> LendContext<Shared, &'a T, &'a T> for Kind<M, Shared, P, V, W> {
    #[inline]
    fn lend(context: &'a T) -> &'a T {
        context
    }
}

impl<'a, M, P, V, T: ?Sized, W> LendContext<Mutable, &'a mut T, &'a mut T>
    for Kind<M, Mutable, P, V, W>
{
    #[inline]
    fn lend(context: &'a mut T) -> &'a mut T {
        context
    }
}

impl<M: SharesItsContext, P, V, T: ?Sized, C, W> LendContext<Shared, &T, C>
    for Kind<M, Mutable, P, V, W>
{
}
impl<M: NeedsNoContext, P, V, C, W> LendContext<NoContext, (), C> for Kind<M, Shared, P, V, W> {}
impl<M: NeedsNoContext, P, V, C, W> LendContext<NoContext, (), C> for Kind<M, Mutable, P, V, W> {}

/// Holds if the child fits a parent that is `Sync`, that has an `emits` for it, or that has none.
pub trait FitsParent<Parent> {
    #[inline]
    fn check() {}
}

impl<M, C, V, W> FitsParent<Sync> for Kind<M, C, Sync, V, W> {}
impl<M: NeverAwaits, C, V, W> FitsParent<Sync> for Kind<M, C, Async, V, W> {}
impl<M, C, P, W> FitsParent<WithoutOutputs> for Kind<M, C, P, WithoutOutputs, W> {}
impl<M: EmitsNothing, C, P, W> FitsParent<WithoutOutputs> for Kind<M, C, P, WithOutputs, W> {}
impl<M: EmitsSomething, C, P, W> FitsParent<WithOutputs> for Kind<M, C, P, WithoutOutputs, W> {}
impl<M, C, P, W> FitsParent<WithOutputs> for Kind<M, C, P, WithOutputs, W> {}

/// Gives every machine an output type, so that an `emits` for a child with no outputs brings only
/// one error.
pub trait OutputKind<'a, Outlives> {
    type Output;
}

pub enum NoOutputs {}

impl<'a, M, C, P, W> OutputKind<'a, &'a M> for Kind<M, C, P, WithoutOutputs, W> {
    type Output = NoOutputs;
}

impl<'a, M: Outputs<'a>, C, P, W> OutputKind<'a, &'a M> for Kind<M, C, P, WithOutputs, W> {
    type Output = M::Output;
}

/// Holds if parent and child have the same type of events, as `forward` needs.
#[diagnostic::on_unimplemented(
    message = "`forward` offers a `{Self}`, but this child takes `{E}`",
    label = "a child with other events",
    note = "give both machines one type with `events: Type;`, or translate with `send!` in a `do`"
)]
pub trait ForwardEvent<E>: Sized {
    fn to_child(self) -> E;
    fn from_child(outcome: crate::Outcome<E>) -> crate::Outcome<Self>;
}

#[diagnostic::do_not_recommend]
impl<E> ForwardEvent<E> for E {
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
impl<E> ForwardEvent<Never<E>> for E {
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
