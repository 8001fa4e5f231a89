//! The futures of children. Those of a single child lie in place, and those by key on the heap.

use super::lending_problem::{ActivityFilter, has_activity};
use super::watch::CallStatus;
use super::{Access, PollTree, Round, StartTasks, TaskTree, Waiting};
use crate::runtime::activities::Ticket;
use crate::runtime::child::{ChildKey, FamilyMember, Holder};
use crate::{Machine, Status};
use core::{marker::PhantomData, pin::Pin};
use pin_project_lite::pin_project;

/// The running children, or none if their chart has no listener, or no task or listener at all.
#[inline]
pub(crate) fn with_activities<H: Holder, const LISTENS: bool>(
    holder: &mut H,
) -> impl Iterator<Item = (&H::Key, &mut H::Machine)> {
    let any = const {
        has_activity(
            H::Machine::CHART,
            if LISTENS { ActivityFilter::Listener } else { ActivityFilter::Any },
        )
    };
    let children = holder.machines().take_while(move |_| any);
    children.filter(|(_, child)| !child.has_lost_state() && !child.is_finished())
}

/// A tree of tasks for each running child.
pub trait TreeByKey: TaskTree {
    type Key;
    type Tree;

    fn tree(self: Pin<&mut Self>, key: &Self::Key) -> Pin<&mut Self::Tree>;

    /// Forgets the trees that haven't been asked for since the last time.
    #[inline]
    fn tidy(self: Pin<&mut Self>) {}
}

pin_project! {
    /// Without `alloc` it also stands in for children by key, which then have no futures.
    pub struct One<K, T> {
        key: Option<K>,
        #[pin]
        tree: Option<T>,
    }
}

impl<K, T> One<K, T> {
    pub const NONE: Self = Self { key: None, tree: None };

    #[inline]
    pub fn add(&mut self, key: K, listeners: T) {
        (self.key, self.tree) = (Some(key), Some(listeners));
    }
}

#[inline]
pub fn single<K, T>(new: impl FnOnce() -> T) -> One<K, T> {
    One { key: None, tree: Some(new()) }
}

impl<K: ChildKey, T: PollTree> PollTree for One<K, T> {
    type Delivery = (K, T::Delivery);

    #[inline]
    fn poll(self: Pin<&mut Self>, round: &mut Round<'_, '_>) -> Option<Self::Delivery> {
        let this = self.project();
        let key = this.key.as_ref()?;
        this.tree.poll(round).map(|delivery| (key.clone(), delivery))
    }
}

impl<K: ChildKey, T: TaskTree> TaskTree for One<K, T> {
    #[inline]
    fn sweep(self: Pin<&mut Self>, status: &CallStatus) {
        if let Some(tree) = self.project().tree.as_pin_mut() {
            tree.sweep(status);
        }
    }

    #[inline]
    fn take(self: Pin<&mut Self>, which: Waiting) -> Option<Self::Delivery> {
        let this = self.project();
        let key = this.key.as_ref()?;
        this.tree.as_pin_mut()?.take(which).map(|delivery| (key.clone(), delivery))
    }

    fn put_back(self: Pin<&mut Self>, (key, delivery): Self::Delivery) -> Option<Self::Delivery> {
        self.tree(&key).put_back(delivery).map(|delivery| (key, delivery))
    }
}

impl<K: ChildKey, T: TaskTree> TreeByKey for One<K, T> {
    type Key = K;
    type Tree = T;

    #[inline]
    fn tree(self: Pin<&mut Self>, key: &K) -> Pin<&mut T> {
        let this = self.project();
        this.key.get_or_insert_with(|| key.clone());
        this.tree.as_pin_mut().expect("`single` made it")
    }
}

/// Starts the tasks of the child with this key, a machine `N` whose context is a `D`. It is `dyn` so
/// that the closure which takes it doesn't name the child's tree.
pub type StartChild<'s, 'd, K, N, D> = &'s mut dyn FnMut(&K, &mut N, Access<'_, 'd, D>);

pin_project! {
    /// One `child` of the chart.
    pub struct Child<'d, T, N, D: ?Sized, Visit> {
        #[pin]
        trees: T,
        visit: Visit,
        lent: PhantomData<fn(&mut N, &'d D)>,
    }
}

#[inline]
pub const fn child<'c, 'd, M, C: ?Sized + 'c, T, N, D: ?Sized + 'd, Visit>(
    trees: T,
    visit: Visit,
) -> Child<'d, T, N, D, Visit>
where
    T: TreeByKey<Tree: StartTasks<'d, N, D>>,
    Visit: FnMut(&mut M, Access<'_, 'c, C>, StartChild<'_, 'd, T::Key, N, D>),
{
    Child { trees, visit, lent: PhantomData }
}

impl<T: PollTree, N, D: ?Sized, Visit> PollTree for Child<'_, T, N, D, Visit> {
    type Delivery = T::Delivery;

    #[inline]
    fn poll(self: Pin<&mut Self>, round: &mut Round<'_, '_>) -> Option<T::Delivery> {
        self.project().trees.poll(round)
    }
}

impl<T: TaskTree, N, D: ?Sized, Visit> TaskTree for Child<'_, T, N, D, Visit> {
    #[inline]
    fn sweep(self: Pin<&mut Self>, status: &CallStatus) {
        self.project().trees.sweep(status);
    }

    #[inline]
    fn take(self: Pin<&mut Self>, which: Waiting) -> Option<T::Delivery> {
        self.project().trees.take(which)
    }

    fn put_back(self: Pin<&mut Self>, delivery: T::Delivery) -> Option<T::Delivery> {
        self.project().trees.put_back(delivery)
    }
}

impl<'c, 'd, M, C: ?Sized + 'c, T, N, D: ?Sized + 'd, Visit> StartTasks<'c, M, C>
    for Child<'d, T, N, D, Visit>
where
    T: TreeByKey<Tree: StartTasks<'d, N, D>>,
    Visit: FnMut(&mut M, Access<'_, 'c, C>, StartChild<'_, 'd, T::Key, N, D>),
{
    #[inline]
    fn start(
        self: Pin<&mut Self>,
        machine: &mut M,
        context: Access<'_, 'c, C>,
        tickets: &mut Ticket,
    ) {
        let mut this = self.project();
        (this.visit)(machine, context, &mut |key, child, context| {
            this.trees.as_mut().tree(key).start(child, context, tickets);
        });
        this.trees.tidy();
    }
}
