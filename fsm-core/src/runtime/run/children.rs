//! The futures of children. A single child's futures lie in place. Those of children by key lie on
//! the heap.

use super::lending_problem::{ActivityFilter, has_activity};
use super::watch::CallStatus;
use super::{Access, FollowMachine, PollTree, Round, StartTasks, TaskTree, Waiting};
use crate::Machine;
use crate::runtime::child::{ChildKey, Holder, family};
use core::{marker::PhantomData, pin::Pin};
use pin_project_lite::pin_project;

/// The running children, if their family has any task or listener. With `LISTENS`, only a listener
/// counts.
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
    children.filter(|(_, child)| family::is_running(*child))
}

/// The child with this key, if it is running.
#[inline]
pub(super) fn running<'h, H: Holder>(
    holder: Option<&'h mut H>,
    key: &H::Key,
) -> Option<&'h mut H::Machine> {
    holder?.machine(key).filter(|child| family::is_running(*child))
}

/// A tree of tasks for each running child.
pub trait TreeByKey: TaskTree {
    type Key;
    type Tree;

    fn tree(self: Pin<&mut Self>, key: &Self::Key) -> Pin<&mut Self::Tree>;

    /// A task has started in this child's tree.
    #[inline]
    fn note_start(self: Pin<&mut Self>, _: &Self::Key) {}
}

/// The trees of the children in a holder `H`.
pub trait FollowHolder<H: Holder>: TreeByKey<Key = H::Key> {
    /// Has each tree follow its child. There is no holder while its state isn't active.
    fn follow_each(self: Pin<&mut Self>, holder: Option<&mut H>, status: &mut CallStatus);
}

pin_project! {
    /// The futures of a single child. Without `alloc` this also stands in for children by key,
    /// which then have no futures.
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

impl<H: Holder, T: FollowMachine<H::Machine>> FollowHolder<H> for One<H::Key, T> {
    #[inline]
    fn follow_each(self: Pin<&mut Self>, holder: Option<&mut H>, status: &mut CallStatus) {
        let this = self.project();
        if let (Some(key), Some(tree)) = (this.key, this.tree.as_pin_mut()) {
            tree.follow(running(holder, key), status);
        }
    }
}

/// Starts the tasks of a child in a holder `H`, whose context is a `D`. It is `dyn` so that the
/// closure which takes it doesn't name the child's tree.
pub type StartChild<'s, 'd, H, D> =
    &'s mut dyn FnMut(&<H as Holder>::Key, &mut <H as Holder>::Machine, Access<'_, 'd, D>);

pin_project! {
    /// The tasks for one `child` of the chart.
    pub struct Child<'d, T, H, D: ?Sized, Find, Lend> {
        #[pin]
        trees: T,
        // Gives the holder, if its state is active.
        find: Find,
        // Goes through the children that may have a task to start, and lends each its context.
        lend: Lend,
        marker: PhantomData<fn(&mut H, &'d D)>,
    }
}

#[inline]
pub const fn child<'c, 'd, M, C: ?Sized + 'c, T, H: Holder, D: ?Sized + 'd, Find, Lend>(
    trees: T,
    find: Find,
    lend: Lend,
) -> Child<'d, T, H, D, Find, Lend>
where
    T: TreeByKey<Tree: StartTasks<'d, H::Machine, D>>,
    Find: FnMut(&mut M) -> Option<&mut H>,
    Lend: FnMut(&mut M, Access<'_, 'c, C>, StartChild<'_, 'd, H, D>),
{
    Child { trees, find, lend, marker: PhantomData }
}

impl<T: PollTree, H, D: ?Sized, Find, Lend> PollTree for Child<'_, T, H, D, Find, Lend> {
    type Delivery = T::Delivery;

    #[inline]
    fn poll(self: Pin<&mut Self>, round: &mut Round<'_, '_>) -> Option<T::Delivery> {
        self.project().trees.poll(round)
    }
}

impl<T: TaskTree, H, D: ?Sized, Find, Lend> TaskTree for Child<'_, T, H, D, Find, Lend> {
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

impl<M, T: FollowHolder<H>, H: Holder, D: ?Sized, Find, Lend> FollowMachine<M>
    for Child<'_, T, H, D, Find, Lend>
where
    Find: FnMut(&mut M) -> Option<&mut H>,
{
    #[inline]
    fn follow(self: Pin<&mut Self>, machine: Option<&mut M>, status: &mut CallStatus) {
        let this = self.project();
        this.trees.follow_each(machine.and_then(this.find), status);
    }
}

impl<'c, 'd, M, C: ?Sized + 'c, T, H: Holder, D: ?Sized + 'd, Find, Lend> StartTasks<'c, M, C>
    for Child<'d, T, H, D, Find, Lend>
where
    T: FollowHolder<H, Tree: StartTasks<'d, H::Machine, D>>,
    Find: FnMut(&mut M) -> Option<&mut H>,
    Lend: FnMut(&mut M, Access<'_, 'c, C>, StartChild<'_, 'd, H, D>),
{
    #[inline]
    fn start(
        self: Pin<&mut Self>,
        machine: &mut M,
        context: Access<'_, 'c, C>,
        status: &mut CallStatus,
    ) {
        let mut this = self.project();
        (this.lend)(machine, context, &mut |key, child, context| {
            let before = status.tickets_given();
            let starting = Starting { trees: this.trees.as_mut(), key, status, before };
            starting.start(child, context);
        });
    }
}

/// Notes that a child has new tasks, even if making one of the later ones panics.
struct Starting<'s, T: TreeByKey> {
    trees: Pin<&'s mut T>,
    key: &'s T::Key,
    status: &'s mut CallStatus,
    before: u32,
}

impl<T: TreeByKey> Starting<'_, T> {
    #[inline]
    fn start<'d, M, D: ?Sized>(mut self, child: &mut M, context: Access<'_, 'd, D>)
    where
        T::Tree: StartTasks<'d, M, D>,
    {
        self.trees.as_mut().tree(self.key).start(child, context, self.status);
    }
}

impl<T: TreeByKey> Drop for Starting<'_, T> {
    #[inline]
    fn drop(&mut self) {
        if self.status.tickets_given() != self.before {
            self.trees.as_mut().note_start(self.key);
        }
    }
}
