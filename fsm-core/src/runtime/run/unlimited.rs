//! The tasks of children with no limit.
//!
//! `Unlimited` gives the same results as `Keyed`, in the same order. But each pass goes only to the
//! children on its list. A child gets onto a list only by being called, woken or polled.

use super::children::{FollowHolder, TreeByKey, running};
use super::wakers::{Numbered, Wakers};
use super::watch::CallStatus;
use super::{FollowMachine, Phase, PollTree, Round, TaskTree, Waiting};
use crate::child::{Growable, changes::Changed};
use crate::runtime::child::{ChildKey, FamilyMember};
use alloc::boxed::Box;
use alloc::collections::{BTreeMap, BTreeSet};
use core::{mem::take, pin::Pin, task::Context};

pub struct Unlimited<K, T> {
    trees: BTreeMap<K, (Pin<Box<T>>, Numbered)>,
    new: fn() -> T,
    wakers: Wakers<K>,
    lists: Lists<K>,
    /// The step that `Lists::untried` is for.
    step: u32,
}

/// For each kind of pass, the children that may have something for it. Each field says what such a
/// child has.
struct Lists<K> {
    /// A future that has been woken since it was polled. The pass skips one that lacks its turn.
    unpolled: BTreeSet<K>,
    /// A future that lacks its turn.
    turnless: BTreeSet<K>,
    /// A future that has been woken since the last pass in the background.
    background: BTreeSet<K>,
    /// A result that came in the background.
    unseen: BTreeSet<K>,
    /// A result that the machine has given back in this step.
    blocked: BTreeSet<K>,
    /// A result that the machine has given back, and that is still to be tried in this step.
    untried: BTreeSet<K>,
}

impl<K: ChildKey> Lists<K> {
    fn wake(&mut self, key: &K) {
        self.unpolled.insert(key.clone());
        self.background.insert(key.clone());
    }

    fn forget(&mut self, key: &K) {
        let Self { unpolled, turnless, background, unseen, blocked, untried } = self;
        for list in [unpolled, turnless, background, unseen, blocked, untried] {
            list.remove(key);
        }
    }
}

impl<K, T> Unpin for Unlimited<K, T> {}

pub fn unlimited<K, T>(new: fn() -> T) -> Unlimited<K, T> {
    let lists = Lists {
        unpolled: BTreeSet::new(),
        turnless: BTreeSet::new(),
        background: BTreeSet::new(),
        unseen: BTreeSet::new(),
        blocked: BTreeSet::new(),
        untried: BTreeSet::new(),
    };
    Unlimited { trees: BTreeMap::new(), new, wakers: Wakers::new(), lists, step: 0 }
}

/// Each of these passes takes a child off its list only once it has been polled, since that may panic.
impl<K: ChildKey, T: PollTree> Unlimited<K, T> {
    /// Polls one child's futures with its own waker.
    fn poll_child(&mut self, key: &K, round: &mut Round<'_, '_>) -> Option<(K, T::Delivery)> {
        let (tree, child_waker) = self.trees.get_mut(key)?;
        let mut inner =
            Round { context: &mut Context::from_waker(&child_waker.waker), phase: round.phase };
        let delivery = tree.as_mut().poll(&mut inner);
        round.phase = inner.phase;
        Some((key.clone(), delivery?))
    }

    fn take_turns(&mut self, round: &mut Round<'_, '_>) -> Option<(K, T::Delivery)> {
        while let Some(key) = self.lists.unpolled.first().cloned() {
            if let found @ Some(_) = self.poll_child(&key, round) {
                return found;
            }
            self.lists.unpolled.pop_first();
        }
        None
    }

    fn give_turns(&mut self, round: &mut Round<'_, '_>) -> Option<(K, T::Delivery)> {
        let mut found = None;
        while let Some(key) = self.lists.turnless.first().cloned() {
            found = found.or(self.poll_child(&key, round));
            self.lists.turnless.pop_first();
            if round.phase == Phase::Refill {
                self.lists.unpolled.insert(key);
            }
        }
        found
    }

    fn poll_in_background(&mut self, round: &mut Round<'_, '_>) {
        while let Some(key) = self.lists.background.first().cloned() {
            self.lists.unseen.insert(key.clone());
            self.poll_child(&key, round);
            self.lists.background.pop_first();
        }
    }
}

impl<K: ChildKey, T: PollTree> PollTree for Unlimited<K, T> {
    type Delivery = (K, T::Delivery);

    fn poll(self: Pin<&mut Self>, round: &mut Round<'_, '_>) -> Option<Self::Delivery> {
        let this = self.get_mut();
        this.wakers.take_woken(round.context.waker()).for_each(|key| this.lists.wake(key));
        let (key, delivery) = match round.phase {
            Phase::Turns => this.take_turns(round)?,
            Phase::NewRound | Phase::Refill => this.give_turns(round)?,
            Phase::Background => {
                this.poll_in_background(round);
                return None;
            }
            Phase::Done => return None,
        };
        this.lists.turnless.insert(key.clone());
        Some((key, delivery))
    }
}

impl<K: ChildKey, T: TaskTree> TaskTree for Unlimited<K, T> {
    fn sweep(mut self: Pin<&mut Self>, status: &CallStatus) {
        self.trees.values_mut().for_each(|(tree, _)| tree.as_mut().sweep(status));
    }

    fn take(self: Pin<&mut Self>, which: Waiting) -> Option<Self::Delivery> {
        let Self { trees, lists, step, .. } = self.get_mut();
        let list = match which {
            Waiting::Unseen => &mut lists.unseen,
            Waiting::Blocked(now) => {
                if core::mem::replace(step, now) != now {
                    lists.untried.extend(take(&mut lists.blocked));
                }
                &mut lists.untried
            }
        };
        while let Some(key) = list.first() {
            if let Some(delivery) =
                trees.get_mut(key).and_then(|(tree, _)| tree.as_mut().take(which))
            {
                return Some((key.clone(), delivery));
            }
            list.pop_first();
        }
        None
    }

    fn put_back(
        mut self: Pin<&mut Self>,
        (key, delivery): Self::Delivery,
    ) -> Option<Self::Delivery> {
        // This result waits for the next step. The child's other results may still be tried in this
        // step.
        self.lists.blocked.insert(key.clone());
        self.lists.untried.insert(key.clone());
        self.tree(&key).put_back(delivery).map(|delivery| (key, delivery))
    }
}

impl<K: ChildKey, T: TaskTree> TreeByKey for Unlimited<K, T> {
    type Key = K;
    type Tree = T;

    fn tree(self: Pin<&mut Self>, key: &K) -> Pin<&mut T> {
        let Self { trees, new, wakers, .. } = self.get_mut();
        let new = || (Box::pin(new()), wakers.add(key.clone()));
        trees.entry(key.clone()).or_insert_with(new).0.as_mut()
    }

    /// The task is yet to be polled, and may lack its turn.
    fn note_start(mut self: Pin<&mut Self>, key: &K) {
        self.lists.wake(key);
        self.lists.turnless.insert(key.clone());
    }
}

impl<K: ChildKey, T> Unlimited<K, T> {
    fn follow_changed<M: FamilyMember>(
        &mut self,
        mut holder: Option<&mut Growable<K, M>>,
        changed: Changed<K>,
        status: &mut CallStatus,
    ) where
        T: FollowMachine<M>,
    {
        let Self { trees, wakers, lists, .. } = self;
        let mut stays = |key: &K, (tree, waker): &mut (Pin<Box<T>>, Numbered)| {
            let child = running(holder.as_deref_mut(), key);
            let is_running = child.is_some();
            tree.as_mut().follow(child, status);
            if !is_running {
                wakers.remove(waker);
                lists.forget(key);
            }
            is_running
        };
        let Changed::Few { keys, .. } = changed else { return trees.retain(stays) };
        for key in &keys {
            if trees.get_mut(key).is_some_and(|entry| !stays(key, entry)) {
                trees.remove(key);
            }
        }
    }
}

impl<K: ChildKey, M: FamilyMember, T: FollowMachine<M>> FollowHolder<Growable<K, M>>
    for Unlimited<K, T>
{
    fn follow_each(
        mut self: Pin<&mut Self>,
        holder: Option<&mut Growable<K, M>>,
        status: &mut CallStatus,
    ) {
        let Some(holder) = holder else { return self.follow_changed(None, Changed::All, status) };
        holder.with_unswept(|holder, changed| self.follow_changed(Some(holder), changed, status));
    }
}
