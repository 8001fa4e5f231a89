//! The futures of children. Those of a single child lie in place, and those by key on the heap.

use super::misfit::{Sought, has_activity};
use super::watch::Board;
use super::{Access, Polled, Round, Slots, Starts, Waiting};
use crate::runtime::activities::Ticket;
use crate::runtime::child::{Holder, Key, Member};
use crate::{Machine, Status};
use core::pin::Pin;
use pin_project_lite::pin_project;

/// The running children, unless no such machine has what is sought.
#[inline]
pub(crate) fn sought<H: Holder, const LISTENS: bool>(
    holder: &mut H,
) -> impl Iterator<Item = (&H::Key, &mut H::Machine)> {
    let any = const {
        has_activity(H::Machine::CHART, if LISTENS { Sought::Listener } else { Sought::Any })
    };
    let children = holder.machines().take_while(move |_| any);
    children.filter(|(_, child)| !child.has_lost_state() && !child.is_finished())
}

/// A tree for each child that needs one.
pub trait Trees: Slots {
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

impl<K: Key, T: Polled> Polled for One<K, T> {
    type Found = (K, T::Found);

    #[inline]
    fn poll(self: Pin<&mut Self>, round: &mut Round<'_, '_>) -> Option<Self::Found> {
        let this = self.project();
        let key = this.key.as_ref()?;
        this.tree.poll(round).map(|found| (key.clone(), found))
    }
}

impl<K: Key, T: Slots> Slots for One<K, T> {
    #[inline]
    fn sweep(self: Pin<&mut Self>, board: &Board) {
        if let Some(tree) = self.project().tree.as_pin_mut() {
            tree.sweep(board);
        }
    }

    #[inline]
    fn take(self: Pin<&mut Self>, which: Waiting) -> Option<Self::Found> {
        let this = self.project();
        let key = this.key.as_ref()?;
        this.tree.as_pin_mut()?.take(which).map(|found| (key.clone(), found))
    }

    fn put_back(self: Pin<&mut Self>, (key, found): Self::Found) -> Option<Self::Found> {
        self.tree(&key).put_back(found).map(|found| (key, found))
    }
}

impl<K: Key, T: Slots> Trees for One<K, T> {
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
        T: Trees<Key = K, Tree: Starts<'c, M, C>>,
    {
        self.trees.as_mut().tree(key).start(child, context, self.tickets);
    }
}

pin_project! {
    /// One `child` of the chart.
    pub struct Child<T, Visit> {
        #[pin]
        trees: T,
        visit: Visit,
    }
}

#[inline]
pub const fn child<'c, M, C: ?Sized + 'c, T, Visit>(trees: T, visit: Visit) -> Child<T, Visit>
where
    Visit: FnMut(&mut M, Access<'_, 'c, C>, &mut Children<'_, T>),
{
    Child { trees, visit }
}

impl<T: Polled, Visit> Polled for Child<T, Visit> {
    type Found = T::Found;

    #[inline]
    fn poll(self: Pin<&mut Self>, round: &mut Round<'_, '_>) -> Option<T::Found> {
        self.project().trees.poll(round)
    }
}

impl<T: Slots, Visit> Slots for Child<T, Visit> {
    #[inline]
    fn sweep(self: Pin<&mut Self>, board: &Board) {
        self.project().trees.sweep(board);
    }

    #[inline]
    fn take(self: Pin<&mut Self>, which: Waiting) -> Option<T::Found> {
        self.project().trees.take(which)
    }

    fn put_back(self: Pin<&mut Self>, found: T::Found) -> Option<T::Found> {
        self.project().trees.put_back(found)
    }
}

impl<'c, M, C: ?Sized + 'c, T: Trees, Visit> Starts<'c, M, C> for Child<T, Visit>
where
    Visit: FnMut(&mut M, Access<'_, 'c, C>, &mut Children<'_, T>),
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
