//! The futures of children. Those of a single child lie in place, and those by key on the heap.

use super::lending_problem::{ActivityFilter, has_activity};
use super::watch::CallStatus;
use super::{Access, PollTree, Round, StartTasks, TaskTree, Waiting};
use crate::runtime::activities::Ticket;
use crate::runtime::child::{ChildKey, FamilyMember, Holder};
use crate::{Machine, Status};
use core::pin::Pin;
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
pub fn single<K, T, New: Fn() -> T>(new: New) -> One<K, T> {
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

/// Starts the tasks of each child that it is given.
pub struct Children<'s, T> {
    trees: Pin<&'s mut T>,
    tickets: &'s mut Ticket,
}

impl<T> Children<'_, T> {
    #[inline]
    pub fn start<'c, K, M, C: ?Sized>(&mut self, key: &K, child: &mut M, context: Access<'_, 'c, C>)
    where
        T: TreeByKey<Key = K, Tree: StartTasks<'c, M, C>>,
    {
        self.trees.as_mut().tree(key).start(child, context, self.tickets);
    }
}

pin_project! {
    /// One `child` of the chart.
    pub struct Child<T, ChildBorrow> {
        #[pin]
        trees: T,
        visit: ChildBorrow,
    }
}

#[inline]
pub const fn child<'c, M, C: ?Sized + 'c, T, ChildBorrow>(
    trees: T,
    visit: ChildBorrow,
) -> Child<T, ChildBorrow>
where
    ChildBorrow: FnMut(&mut M, Access<'_, 'c, C>, &mut Children<'_, T>),
{
    Child { trees, visit }
}

impl<T: PollTree, ChildBorrow> PollTree for Child<T, ChildBorrow> {
    type Delivery = T::Delivery;

    #[inline]
    fn poll(self: Pin<&mut Self>, round: &mut Round<'_, '_>) -> Option<T::Delivery> {
        self.project().trees.poll(round)
    }
}

impl<T: TaskTree, ChildBorrow> TaskTree for Child<T, ChildBorrow> {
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

impl<'c, M, C: ?Sized + 'c, T: TreeByKey, ChildBorrow> StartTasks<'c, M, C>
    for Child<T, ChildBorrow>
where
    ChildBorrow: FnMut(&mut M, Access<'_, 'c, C>, &mut Children<'_, T>),
{
    #[inline]
    fn start(
        self: Pin<&mut Self>,
        machine: &mut M,
        context: Access<'_, 'c, C>,
        tickets: &mut Ticket,
    ) {
        let mut this = self.project();
        (this.visit)(machine, context, &mut Children { trees: this.trees.as_mut(), tickets });
        this.trees.tidy();
    }
}
