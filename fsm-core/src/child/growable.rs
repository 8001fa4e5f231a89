//! Any number of children by key.
//!
//! One timer must not cost a look at every child. So the children are listed by when they are due,
//! and one is told of the time that has passed only when it is called, when the call ends, or when
//! the chart's code may look at it.

use crate::runtime::child::family::{self, Command};
use crate::runtime::child::holder::{ChildBorrow, ChildKey, Holder, RunningChild};
use crate::runtime::child::{Empty, FamilyMember};
use crate::runtime::{Unobserved, Wait};
use alloc::collections::{BTreeMap, BTreeSet};
use core::{borrow::Borrow, fmt, ops::Bound, time::Duration};

/// Holds the children of `child flights[id: K]: M;`. Needs the `alloc` feature.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Growable<K, M> {
    children: BTreeMap<K, (RunningChild<M>, Unobserved<Listed>)>,
    lists: Unobserved<Lists<K>>,
}

#[derive(Clone)]
struct Lists<K> {
    /// All the time that has passed. This and the other times are nanoseconds.
    now: i128,
    due: BTreeSet<(Due, K)>,
    finished: BTreeSet<K>,
}

/// When a child's next timer fires, in a form that stays the same while time passes.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Due {
    /// A timer that is retried or missed goes before any that has a time.
    AtOnce(Wait),
    At(i128),
}

/// What the lists say of one child.
#[derive(Clone, Copy)]
struct Listed {
    /// The time that it knows to have passed.
    told: i128,
    due: Option<Due>,
}

pub struct Listing<'h, K> {
    lists: &'h mut Lists<K>,
    own: &'h mut Listed,
}

impl<K: ChildKey> Listing<'_, K> {
    pub(crate) fn renew(&mut self, key: &K, child: &impl FamilyMember) {
        let due = family::due(child).map(|wait| match wait {
            Wait::Retry | Wait::Missed(_) => Due::AtOnce(wait),
            Wait::Over(_) | Wait::Left(_) => {
                Due::At(self.lists.now + nanos(wait.left()) - nanos(wait.late()))
            }
        });
        if due != self.own.due {
            self.unlist_timer(key);
            self.lists.due.extend(due.map(|due| (due, key.clone())));
            self.own.due = due;
        }
        if family::has_finished(child) {
            self.lists.finished.insert(key.clone());
        }
    }

    fn unlist_timer(&mut self, key: &K) {
        if let Some(due) = self.own.due.take() {
            self.lists.due.remove(&(due, key.clone()));
        }
    }
}

impl Listed {
    fn tell(&mut self, child: &mut impl FamilyMember, now: i128) {
        if self.told != now {
            family::pass(child, between(self.told, now));
            self.told = now;
        }
    }
}

fn nanos(time: Duration) -> i128 {
    time.as_nanos() as i128
}

/// Zero if they are the other way round.
fn between(earlier: i128, later: i128) -> Duration {
    const SECOND: i128 = 1_000_000_000;
    let nanos = (later - earlier).max(0);
    match (u64::try_from(nanos), u64::try_from(nanos / SECOND)) {
        (Ok(nanos), _) => Duration::from_nanos(nanos),
        (_, Ok(seconds)) => Duration::new(seconds, (nanos % SECOND) as u32),
        _ => Duration::MAX,
    }
}

impl<K, M> Growable<K, M> {
    /// The child with this key.
    pub fn get<Q: Ord + ?Sized>(&self, key: &Q) -> Option<&M>
    where
        K: Borrow<Q> + Ord,
    {
        self.children.get(key).map(|(running, _)| &running.machine)
    }

    /// How many children there are.
    pub fn len(&self) -> usize {
        self.children.len()
    }

    /// Whether there is no child.
    pub fn is_empty(&self) -> bool {
        self.children.is_empty()
    }

    /// Never true. It lets a chart change between this form and the bounded one.
    pub const fn is_full(&self) -> bool {
        false
    }

    /// The children with their keys, ascending.
    pub fn iter(&self) -> impl Iterator<Item = (&K, &M)> + Clone {
        self.children.iter().map(|(key, (running, _))| (key, &running.machine))
    }
}

impl<K, M> Default for Growable<K, M> {
    fn default() -> Self {
        Self::EMPTY
    }
}

impl<K, M> Empty for Growable<K, M> {
    const EMPTY: Self = Self {
        children: BTreeMap::new(),
        lists: Unobserved(Lists { now: 0, due: BTreeSet::new(), finished: BTreeSet::new() }),
    };
}

impl<K: fmt::Debug, M: fmt::Debug> fmt::Debug for Growable<K, M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.iter()).finish()
    }
}

impl<K: ChildKey, M: FamilyMember> Holder for Growable<K, M> {
    type Key = K;
    type Machine = M;
    const ROOM: usize = usize::MAX;

    fn entries(&self) -> impl Iterator<Item = (&K, &M, Duration)> {
        let now = self.lists.0.now;
        let all = self.children.iter();
        all.map(move |(key, (running, listed))| {
            (key, &running.machine, between(listed.0.told, now))
        })
    }

    fn visit<'h>(&'h mut self, key: &'h K) -> Option<ChildBorrow<'h, K, M>> {
        let (running, Unobserved(own)) = self.children.get_mut(key)?;
        own.tell(&mut running.machine, self.lists.0.now);
        Some(ChildBorrow::new(key, running).listed(Listing { lists: &mut self.lists.0, own }))
    }

    fn has_room(&self, key: &K) -> bool {
        !self.children.contains_key(key)
    }

    fn insert(&mut self, key: K, machine: Option<M>) {
        let Some(machine) = machine else { return };
        let mut own = Listed { told: self.lists.0.now, due: None };
        Listing { lists: &mut self.lists.0, own: &mut own }.renew(&key, &machine);
        self.children.insert(key, (RunningChild::new(machine), Unobserved(own)));
    }

    fn remove(&mut self, key: &K) -> Option<M> {
        let (running, Unobserved(mut own)) = self.children.remove(key)?;
        Listing { lists: &mut self.lists.0, own: &mut own }.unlist_timer(key);
        self.lists.0.finished.remove(key);
        Some(running.machine)
    }

    fn machines(&mut self) -> impl Iterator<Item = (&K, &mut M)> {
        self.children.iter_mut().map(|(key, (running, _))| (key, &mut running.machine))
    }

    fn apply(&mut self, command: Command<'_>) {
        let lists = &mut self.lists.0;
        let before = lists.now;
        match command {
            Command::Pass(time) => return lists.now += nanos(time),
            Command::Fire(_) => return,
            Command::Shift { ahead, back, .. } => lists.now += nanos(ahead) - nanos(back),
            Command::TellTime | Command::EndCatchUp | Command::ForgetRunner | Command::Edit(_) => {}
        }
        for (key, (running, Unobserved(own))) in &mut self.children {
            own.tell(&mut running.machine, before);
            own.told = lists.now;
            family::apply(&mut running.machine, command);
            if let Command::Shift { is_missed: true, .. } | Command::EndCatchUp | Command::Edit(_) =
                command
            {
                Listing { lists, own }.renew(key, &running.machine);
            }
        }
    }

    fn key_after(&self, last: Option<&K>) -> Option<K> {
        let start = last.map_or(Bound::Unbounded, Bound::Excluded);
        self.children.range::<K, _>((start, Bound::Unbounded)).next().map(|(key, _)| key.clone())
    }

    fn first_due(&self) -> Option<(Wait, &K)> {
        let (now, (due, key)) = (self.lists.0.now, self.lists.0.due.first()?);
        match *due {
            Due::AtOnce(wait) => Some((wait, key)),
            Due::At(due) => Some((Wait::between(between(due, now), between(now, due)), key)),
        }
    }

    fn first_finished(&self) -> Option<(K, usize)> {
        let finished = &self.lists.0.finished;
        Some((finished.first()?.clone(), finished.len()))
    }
}
