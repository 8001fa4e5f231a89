//! The trees that hold a family's futures, and their inner nodes.

use super::watch::Board;
use super::{Access, Round};
use crate::runtime::activities::Ticket;
use core::{marker::PhantomData, pin::Pin};
use pin_project_lite::pin_project;

pub trait Polled {
    type Found;

    fn poll(self: Pin<&mut Self>, round: &mut Round<'_, '_>) -> Option<Self::Found>;
}

/// Which results that wait in their slots.
#[derive(Clone, Copy)]
pub enum Waiting {
    /// Those that came while the chart's own code or the caller awaited.
    Unoffered,
    /// Those for which a child had no room, unless they have been tried in the step with this number.
    Blocked(u32),
}

pub trait Slots: Polled {
    /// Drops the tasks whose visits are over.
    fn sweep(self: Pin<&mut Self>, board: &Board);

    fn take(self: Pin<&mut Self>, which: Waiting) -> Option<Self::Found>;

    /// Keeps a result that came back `Full`, or returns it if it is another node's.
    fn put_back(self: Pin<&mut Self>, found: Self::Found) -> Option<Self::Found>;
}

pub trait Starts<'c, M, C: ?Sized>: Slots {
    /// Makes the tasks that are missing, and gives each that runs a new ticket.
    fn start(
        self: Pin<&mut Self>,
        machine: &mut M,
        context: Access<'_, 'c, C>,
        tickets: &mut Ticket,
    );
}

pub struct Nothing<Found>(PhantomData<fn() -> Found>);

#[inline]
pub const fn nothing<Found>() -> Nothing<Found> {
    Nothing(PhantomData)
}

impl<Found> Polled for Nothing<Found> {
    type Found = Found;

    #[inline]
    fn poll(self: Pin<&mut Self>, _: &mut Round<'_, '_>) -> Option<Found> {
        None
    }
}

impl<Found> Slots for Nothing<Found> {
    #[inline]
    fn sweep(self: Pin<&mut Self>, _: &Board) {}

    #[inline]
    fn take(self: Pin<&mut Self>, _: Waiting) -> Option<Found> {
        None
    }

    #[inline]
    fn put_back(self: Pin<&mut Self>, found: Found) -> Option<Found> {
        Some(found)
    }
}

impl<'c, M, C: ?Sized, Found> Starts<'c, M, C> for Nothing<Found> {
    #[inline]
    fn start(self: Pin<&mut Self>, _: &mut M, _: Access<'_, 'c, C>, _: &mut Ticket) {}
}

impl<T: Polled> Polled for Option<T> {
    type Found = T::Found;

    #[inline]
    fn poll(self: Pin<&mut Self>, round: &mut Round<'_, '_>) -> Option<T::Found> {
        self.as_pin_mut()?.poll(round)
    }
}

pin_project! {
    pub struct Both<A, B> {
        #[pin]
        first: A,
        #[pin]
        second: B,
    }
}

impl<A, B> Both<A, B> {
    #[inline]
    pub const fn of(first: A, second: B) -> Self {
        Self { first, second }
    }
}

impl<A: Polled, B: Polled<Found = A::Found>> Polled for Both<A, B> {
    type Found = A::Found;

    #[inline]
    fn poll(self: Pin<&mut Self>, round: &mut Round<'_, '_>) -> Option<A::Found> {
        let this = self.project();
        // After a result the rest may still be dealt their turns.
        let first = this.first.poll(round);
        first.or(this.second.poll(round))
    }
}

impl<A: Slots, B: Slots<Found = A::Found>> Slots for Both<A, B> {
    #[inline]
    fn sweep(self: Pin<&mut Self>, board: &Board) {
        let this = self.project();
        this.first.sweep(board);
        this.second.sweep(board);
    }

    #[inline]
    fn take(self: Pin<&mut Self>, which: Waiting) -> Option<A::Found> {
        let this = self.project();
        this.first.take(which).or_else(|| this.second.take(which))
    }

    fn put_back(self: Pin<&mut Self>, found: A::Found) -> Option<A::Found> {
        let this = self.project();
        this.second.put_back(this.first.put_back(found)?)
    }
}

impl<'c, M, C: ?Sized, A, B> Starts<'c, M, C> for Both<A, B>
where
    A: Starts<'c, M, C>,
    B: Starts<'c, M, C, Found = A::Found>,
{
    #[inline]
    fn start(
        self: Pin<&mut Self>,
        machine: &mut M,
        mut context: Access<'_, 'c, C>,
        tickets: &mut Ticket,
    ) {
        let this = self.project();
        this.first.start(machine, context.reborrow(), tickets);
        this.second.start(machine, context, tickets);
    }
}

pin_project! {
    /// Gives a part's results as the whole machine's.
    pub struct Tagged<T, Tag, Untag> {
        #[pin]
        part: T,
        tag: Tag,
        untag: Untag,
    }
}

/// Listeners' results come back to the slots, so their tree has `()` for `untag`.
#[inline]
pub const fn tagged<T: Polled, Found, Tag: Fn(T::Found) -> Found, Untag>(
    part: T,
    tag: Tag,
    untag: Untag,
) -> Tagged<T, Tag, Untag> {
    Tagged { part, tag, untag }
}

impl<T: Polled, Found, Tag: Fn(T::Found) -> Found, Untag> Polled for Tagged<T, Tag, Untag> {
    type Found = Found;

    #[inline]
    fn poll(self: Pin<&mut Self>, round: &mut Round<'_, '_>) -> Option<Found> {
        let this = self.project();
        this.part.poll(round).map(&*this.tag)
    }
}

impl<T: Slots, Found, Tag, Untag> Slots for Tagged<T, Tag, Untag>
where
    Tag: Fn(T::Found) -> Found,
    Untag: Fn(Found) -> Result<T::Found, Found>,
{
    #[inline]
    fn sweep(self: Pin<&mut Self>, board: &Board) {
        self.project().part.sweep(board);
    }

    #[inline]
    fn take(self: Pin<&mut Self>, which: Waiting) -> Option<Found> {
        let this = self.project();
        this.part.take(which).map(&*this.tag)
    }

    fn put_back(self: Pin<&mut Self>, found: Found) -> Option<Found> {
        let this = self.project();
        match (this.untag)(found) {
            Ok(own) => this.part.put_back(own).map(&*this.tag),
            Err(other) => Some(other),
        }
    }
}

impl<'c, M, C: ?Sized, T: Starts<'c, M, C>, Found, Tag, Untag> Starts<'c, M, C>
    for Tagged<T, Tag, Untag>
where
    Tag: Fn(T::Found) -> Found,
    Untag: Fn(Found) -> Result<T::Found, Found>,
{
    #[inline]
    fn start(
        self: Pin<&mut Self>,
        machine: &mut M,
        context: Access<'_, 'c, C>,
        tickets: &mut Ticket,
    ) {
        self.project().part.start(machine, context, tickets);
    }
}
