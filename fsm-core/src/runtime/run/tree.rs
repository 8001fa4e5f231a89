//! The trees that hold a family's futures, and their inner nodes.

use super::watch::CallStatus;
use super::{Access, Round};
use core::{marker::PhantomData, pin::Pin};
use pin_project_lite::pin_project;

/// A tree of futures. A poll gives at most one result.
pub trait PollTree {
    type Delivery;

    fn poll(self: Pin<&mut Self>, round: &mut Round<'_, '_>) -> Option<Self::Delivery>;
}

/// The two kinds of results that wait in their slots.
#[derive(Clone, Copy)]
pub enum Waiting {
    /// Results that came while the chart's own code or the caller awaited. The machine hasn't seen
    /// them yet.
    Unseen,
    /// Results that the machine gave back, because their state is paused or a child had no room. A
    /// result that has been tried in the step with this number is left out.
    Blocked(u32),
}

/// A tree of slots, each of which holds a running task or a result that waits.
pub trait TaskTree: PollTree {
    /// Drops the tasks that a call has cancelled, while that call awaits.
    fn sweep(self: Pin<&mut Self>, status: &CallStatus);

    /// Takes out a result that waits.
    fn take(self: Pin<&mut Self>, which: Waiting) -> Option<Self::Delivery>;

    /// Keeps a result that the machine gave back, or returns it if it is another node's.
    fn put_back(self: Pin<&mut Self>, delivery: Self::Delivery) -> Option<Self::Delivery>;
}

/// A tree that holds the tasks of a machine `M`.
pub trait FollowMachine<M>: TaskTree {
    /// Drops the tasks whose tickets the machine has lost, or all if it no longer runs.
    fn follow(self: Pin<&mut Self>, machine: Option<&mut M>, status: &mut CallStatus);
}

/// A tree that can start the tasks of a machine `M` whose context is a `C`.
pub trait StartTasks<'c, M, C: ?Sized>: FollowMachine<M> {
    /// Makes the tasks that are missing, and gives each a ticket.
    fn start(
        self: Pin<&mut Self>,
        machine: &mut M,
        context: Access<'_, 'c, C>,
        status: &mut CallStatus,
    );
}

/// A tree with no futures.
pub struct Nothing<Delivery>(PhantomData<fn() -> Delivery>);

#[inline]
pub const fn nothing<Delivery>() -> Nothing<Delivery> {
    Nothing(PhantomData)
}

impl<Delivery> PollTree for Nothing<Delivery> {
    type Delivery = Delivery;

    #[inline]
    fn poll(self: Pin<&mut Self>, _: &mut Round<'_, '_>) -> Option<Delivery> {
        None
    }
}

impl<Delivery> TaskTree for Nothing<Delivery> {
    #[inline]
    fn sweep(self: Pin<&mut Self>, _: &CallStatus) {}

    #[inline]
    fn take(self: Pin<&mut Self>, _: Waiting) -> Option<Delivery> {
        None
    }

    #[inline]
    fn put_back(self: Pin<&mut Self>, delivery: Delivery) -> Option<Delivery> {
        Some(delivery)
    }
}

impl<M, Delivery> FollowMachine<M> for Nothing<Delivery> {
    #[inline]
    fn follow(self: Pin<&mut Self>, _: Option<&mut M>, _: &mut CallStatus) {}
}

impl<'c, M, C: ?Sized, Delivery> StartTasks<'c, M, C> for Nothing<Delivery> {
    #[inline]
    fn start(self: Pin<&mut Self>, _: &mut M, _: Access<'_, 'c, C>, _: &mut CallStatus) {}
}

impl<T: PollTree> PollTree for Option<T> {
    type Delivery = T::Delivery;

    #[inline]
    fn poll(self: Pin<&mut Self>, round: &mut Round<'_, '_>) -> Option<T::Delivery> {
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

impl<A: PollTree, B: PollTree<Delivery = A::Delivery>> PollTree for Both<A, B> {
    type Delivery = A::Delivery;

    #[inline]
    fn poll(self: Pin<&mut Self>, round: &mut Round<'_, '_>) -> Option<A::Delivery> {
        let this = self.project();
        // The second is polled even after a result, so that its futures get their turns back.
        let first = this.first.poll(round);
        first.or(this.second.poll(round))
    }
}

impl<A: TaskTree, B: TaskTree<Delivery = A::Delivery>> TaskTree for Both<A, B> {
    #[inline]
    fn sweep(self: Pin<&mut Self>, status: &CallStatus) {
        let this = self.project();
        this.first.sweep(status);
        this.second.sweep(status);
    }

    #[inline]
    fn take(self: Pin<&mut Self>, which: Waiting) -> Option<A::Delivery> {
        let this = self.project();
        this.first.take(which).or_else(|| this.second.take(which))
    }

    fn put_back(self: Pin<&mut Self>, delivery: A::Delivery) -> Option<A::Delivery> {
        let this = self.project();
        this.second.put_back(this.first.put_back(delivery)?)
    }
}

impl<M, A, B> FollowMachine<M> for Both<A, B>
where
    A: FollowMachine<M>,
    B: FollowMachine<M, Delivery = A::Delivery>,
{
    #[inline]
    fn follow(self: Pin<&mut Self>, mut machine: Option<&mut M>, status: &mut CallStatus) {
        let this = self.project();
        this.first.follow(machine.as_deref_mut(), status);
        this.second.follow(machine, status);
    }
}

impl<'c, M, C: ?Sized, A, B> StartTasks<'c, M, C> for Both<A, B>
where
    A: StartTasks<'c, M, C>,
    B: StartTasks<'c, M, C, Delivery = A::Delivery>,
{
    #[inline]
    fn start(
        self: Pin<&mut Self>,
        machine: &mut M,
        mut context: Access<'_, 'c, C>,
        status: &mut CallStatus,
    ) {
        let this = self.project();
        this.first.start(machine, context.reborrow(), status);
        this.second.start(machine, context, status);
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
pub const fn tagged<T: PollTree, Delivery, Tag: Fn(T::Delivery) -> Delivery, Untag>(
    part: T,
    tag: Tag,
    untag: Untag,
) -> Tagged<T, Tag, Untag> {
    Tagged { part, tag, untag }
}

impl<T: PollTree, Delivery, Tag: Fn(T::Delivery) -> Delivery, Untag> PollTree
    for Tagged<T, Tag, Untag>
{
    type Delivery = Delivery;

    #[inline]
    fn poll(self: Pin<&mut Self>, round: &mut Round<'_, '_>) -> Option<Delivery> {
        let this = self.project();
        this.part.poll(round).map(&*this.tag)
    }
}

impl<T: TaskTree, Delivery, Tag, Untag> TaskTree for Tagged<T, Tag, Untag>
where
    Tag: Fn(T::Delivery) -> Delivery,
    Untag: Fn(Delivery) -> Result<T::Delivery, Delivery>,
{
    #[inline]
    fn sweep(self: Pin<&mut Self>, status: &CallStatus) {
        self.project().part.sweep(status);
    }

    #[inline]
    fn take(self: Pin<&mut Self>, which: Waiting) -> Option<Delivery> {
        let this = self.project();
        this.part.take(which).map(&*this.tag)
    }

    fn put_back(self: Pin<&mut Self>, delivery: Delivery) -> Option<Delivery> {
        let this = self.project();
        match (this.untag)(delivery) {
            Ok(delivery) => this.part.put_back(delivery).map(&*this.tag),
            Err(other) => Some(other),
        }
    }
}

impl<M, T: FollowMachine<M>, Delivery, Tag, Untag> FollowMachine<M> for Tagged<T, Tag, Untag>
where
    Tag: Fn(T::Delivery) -> Delivery,
    Untag: Fn(Delivery) -> Result<T::Delivery, Delivery>,
{
    #[inline]
    fn follow(self: Pin<&mut Self>, machine: Option<&mut M>, status: &mut CallStatus) {
        self.project().part.follow(machine, status);
    }
}

impl<'c, M, C: ?Sized, T: StartTasks<'c, M, C>, Delivery, Tag, Untag> StartTasks<'c, M, C>
    for Tagged<T, Tag, Untag>
where
    Tag: Fn(T::Delivery) -> Delivery,
    Untag: Fn(Delivery) -> Result<T::Delivery, Delivery>,
{
    #[inline]
    fn start(
        self: Pin<&mut Self>,
        machine: &mut M,
        context: Access<'_, 'c, C>,
        status: &mut CallStatus,
    ) {
        self.project().part.start(machine, context, status);
    }
}
