//! Any number of children by key.
//!
//! Firing one timer must not cost a look at every child. So the children are listed by when they
//! are due. A child is told of the time that has passed when it is called. All are told when the
//! parent's call ends, or when the chart's code may look at them. With `std`, even that is put off
//! until someone does look.
//!
//! A child is *restless* if any call may have work for it. Restless children are listed too. The
//! others are called only for an event or a timer.

mod lazy;

#[cfg(all(feature = "run", feature = "std"))]
use super::changes::{Changed, Changes};
use crate::Chart;
use crate::runtime::child::family::{self, Command, Query};
use crate::runtime::child::holder::{ChildBorrow, ChildKey, Holder, RunningChild};
use crate::runtime::child::{Empty, FamilyMember};
use crate::runtime::{Unobserved, Wait, from_nanos};
use alloc::collections::{BTreeMap, BTreeSet};
use core::{borrow::Borrow, fmt, ops::Bound, time::Duration};
use fsm_chart::Trigger;
use lazy::Lazy;

/// Holds the children of `child flights[id: K]: M;`. Needs the `alloc` feature.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Growable<K, M> {
    /// The work that may be put off is `tell_all`. Whatever shows a child to the user forces it.
    children: Lazy<Children<K, M>, Now>,
    lists: Unobserved<Lists<K>>,
}

type Children<K, M> = BTreeMap<K, (RunningChild<M>, Unobserved<Listed>)>;

#[derive(Clone)]
struct Lists<K> {
    now: Now,
    due: BTreeSet<(Due, K)>,
    finished: BTreeSet<K>,
    restless: BTreeSet<K>,
    /// Whether the model checker has put marks in the timers. The checker has to see each mark that
    /// is read.
    has_marks: bool,
    #[cfg(all(feature = "run", feature = "std"))]
    changes: Changes<K>,
}

#[derive(Clone, Copy)]
struct Now {
    /// All the time that has passed. This and the other times here are in nanoseconds.
    nanos: i128,
    /// Whether a runner has credited the time that the children haven't been told of. Such time can
    /// make timers late.
    is_credited: bool,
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
    /// The time up to which the child has been told.
    told: i128,
    due: Option<Due>,
    is_restless: bool,
}

/// One child's entry in the lists. A `ChildBorrow` holds it, and renews it after the child's call.
pub struct Listing<'h, K> {
    lists: &'h mut Lists<K>,
    listed: &'h mut Listed,
}

impl<K: ChildKey> Listing<'_, K> {
    pub(crate) fn renew(&mut self, key: &K, child: &impl FamilyMember) {
        let due = family::due(child).map(|wait| match wait {
            Wait::Retry | Wait::Missed(_) => Due::AtOnce(wait),
            Wait::Over(_) | Wait::Left(_) => {
                Due::At(self.lists.now.nanos + nanos(wait.left()) - nanos(wait.late()))
            }
        });
        if due != self.listed.due {
            self.unlist_timer(key);
            self.lists.due.extend(due.map(|due| (due, key.clone())));
            self.listed.due = due;
        }
        if family::has_finished(child) {
            self.lists.finished.insert(key.clone());
        }
        self.list_as_restless(key, family::is_restless(child));
        #[cfg(all(feature = "run", feature = "std"))]
        self.lists.changes.note(key);
    }

    fn list_as_restless(&mut self, key: &K, is_restless: bool) {
        match (core::mem::replace(&mut self.listed.is_restless, is_restless), is_restless) {
            (false, true) => _ = self.lists.restless.insert(key.clone()),
            (true, false) => _ = self.lists.restless.remove(key),
            _ => {}
        }
    }

    fn unlist_timer(&mut self, key: &K) {
        if let Some(due) = self.listed.due.take() {
            self.lists.due.remove(&(due, key.clone()));
        }
    }
}

impl Listed {
    #[inline]
    fn tell(&mut self, child: &mut impl FamilyMember, now: Now) {
        let told = core::mem::replace(&mut self.told, now.nanos);
        if told == now.nanos {
            return;
        }
        let ahead = between(told, now.nanos);
        if now.is_credited {
            family::apply(child, Command::Credit { ahead, back: between(now.nanos, told) });
        } else {
            family::pass(child, ahead);
        }
    }
}

/// Tells every child the time, and has each do so for its own children.
fn tell_all<K, M: FamilyMember>(children: &mut Children<K, M>, now: Now) {
    for (running, Unobserved(listed)) in children.values_mut() {
        listed.tell(&mut running.machine, now);
        family::tell_time(&mut running.machine);
    }
}

/// Whether the machine has a timer or a recorder, or one of its children has, at any depth.
const fn counts_time(chart: &Chart) -> bool {
    let (transitions, mut transition, mut child) = (chart.data.transitions, 0, 0);
    while transition < transitions.len()
        && !matches!(transitions[transition].trigger, Trigger::After)
    {
        transition += 1;
    }
    while child < chart.machines.len() && !counts_time(chart.machines[child]) {
        child += 1;
    }
    chart.data.has_recorder || transition < transitions.len() || child < chart.machines.len()
}

fn nanos(time: Duration) -> i128 {
    time.as_nanos() as i128
}

/// The time from `earlier` to `later`, or zero if they are the other way round.
#[inline]
fn between(earlier: i128, later: i128) -> Duration {
    from_nanos(u128::try_from(later - earlier).unwrap_or(0))
}

fn after<K>(last: Option<&K>) -> (Bound<&K>, Bound<&K>) {
    (last.map_or(Bound::Unbounded, Bound::Excluded), Bound::Unbounded)
}

impl<K, M> Growable<K, M> {
    /// The child with this key.
    pub fn get<Q: Ord + ?Sized>(&self, key: &Q) -> Option<&M>
    where
        K: Borrow<Q> + Ord,
    {
        self.children.force().get(key).map(|(running, _)| &running.machine)
    }

    /// Whether there is a child with this key. Unlike `get`, it never brings the children's timers up to
    /// date.
    pub fn contains_key<Q: Ord + ?Sized>(&self, key: &Q) -> bool
    where
        K: Borrow<Q> + Ord,
    {
        self.children.peek(|children| children.contains_key(key))
    }

    /// How many children there are.
    pub fn len(&self) -> usize {
        self.children.peek(BTreeMap::len)
    }

    /// Whether there is no child.
    pub fn is_empty(&self) -> bool {
        self.children.peek(BTreeMap::is_empty)
    }

    /// Always false. This method lets a chart switch between this holder and the bounded one.
    pub const fn is_full(&self) -> bool {
        false
    }

    /// The children with their keys, ascending.
    pub fn iter(&self) -> impl Iterator<Item = (&K, &M)> + Clone {
        self.children.force().iter().map(|(key, (running, _))| (key, &running.machine))
    }
}

impl<K, M> Default for Growable<K, M> {
    fn default() -> Self {
        Self::EMPTY
    }
}

impl<K, M> Empty for Growable<K, M> {
    const EMPTY: Self = Self {
        children: Lazy::new(BTreeMap::new()),
        lists: Unobserved(Lists {
            now: Now { nanos: 0, is_credited: false },
            due: BTreeSet::new(),
            finished: BTreeSet::new(),
            restless: BTreeSet::new(),
            has_marks: false,
            #[cfg(all(feature = "run", feature = "std"))]
            changes: Changes::ALL,
        }),
    };
}

impl<K: fmt::Debug, M: fmt::Debug> fmt::Debug for Growable<K, M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.iter()).finish()
    }
}

impl<K: ChildKey, M: FamilyMember> Growable<K, M> {
    /// The entries of the children that are restless, and of the one that is due first.
    fn few_entries<'c>(
        &'c self,
        children: &'c Children<K, M>,
    ) -> impl Iterator<Item = (&'c K, &'c M, Duration)> {
        let Lists { now, due, restless, .. } = &self.lists.0;
        let first = due.first().map(|(_, key)| key).filter(|&key| !restless.contains(key));
        restless.iter().chain(first).filter_map(|key| {
            let (running, listed) = children.get(key)?;
            Some((key, &running.machine, between(listed.0.told, now.nanos)))
        })
    }

    /// Lets time pass without telling any child. Credited time and plain time don't add up, so the
    /// children catch up when the kind changes.
    fn move_time(&mut self, nanos: i128, is_credited: bool) {
        if self.lists.0.now.is_credited != is_credited {
            tell_all(self.children.get_mut(), self.lists.0.now);
        }
        self.lists.0.now = Now { nanos: self.lists.0.now.nanos + nanos, is_credited };
        self.children.revise(self.lists.0.now);
    }

    /// Shows a runner the children that may have lost a task, or have gone, since it last looked.
    /// If `sweep` panics, all children count as changed.
    #[cfg(all(feature = "run", feature = "std"))]
    pub(crate) fn with_unswept(&mut self, sweep: impl FnOnce(&mut Self, Changed<K>)) {
        let unswept = core::mem::replace(&mut self.lists.0.changes.unswept, Changed::All);
        sweep(self, unswept);
        self.lists.0.changes.unswept = Changed::none_of(self.len());
    }
}

impl<K: ChildKey, M: FamilyMember> Holder for Growable<K, M> {
    type Key = K;
    type Machine = M;
    const ROOM: usize = usize::MAX;

    fn entries(&self) -> impl Iterator<Item = (&K, &M, Duration)> {
        let now = self.lists.0.now.nanos;
        let all = self.children.force().iter();
        all.map(move |(key, (running, listed))| {
            (key, &running.machine, between(listed.0.told, now))
        })
    }

    fn visit<'h>(&'h mut self, key: &'h K) -> Option<ChildBorrow<'h, K, M>> {
        let (running, Unobserved(listed)) = self.children.get_mut().get_mut(key)?;
        listed.tell(&mut running.machine, self.lists.0.now);
        Some(ChildBorrow::new(key, running).listed(Listing { lists: &mut self.lists.0, listed }))
    }

    fn has_room(&self, key: &K) -> bool {
        !self.contains_key(key)
    }

    fn insert(&mut self, key: K, machine: Option<M>) {
        let Some(machine) = machine else { return };
        let mut listed = Listed { told: self.lists.0.now.nanos, due: None, is_restless: false };
        Listing { lists: &mut self.lists.0, listed: &mut listed }.renew(&key, &machine);
        self.children.get_mut().insert(key, (RunningChild::new(machine), Unobserved(listed)));
    }

    fn remove(&mut self, key: &K) -> Option<M> {
        let (running, Unobserved(mut listed)) = self.children.get_mut().remove(key)?;
        let mut listing = Listing { lists: &mut self.lists.0, listed: &mut listed };
        listing.unlist_timer(key);
        listing.list_as_restless(key, false);
        #[cfg(all(feature = "run", feature = "std"))]
        self.lists.0.changes.note(key);
        self.lists.0.finished.remove(key);
        Some(running.machine)
    }

    fn machines(&mut self) -> impl Iterator<Item = (&K, &mut M)> {
        let now = self.lists.0.now;
        self.children.get_mut().iter_mut().map(move |(key, (running, Unobserved(listed)))| {
            listed.tell(&mut running.machine, now);
            (key, &mut running.machine)
        })
    }

    #[cfg(feature = "run")]
    fn machine(&mut self, key: &K) -> Option<&mut M> {
        self.children.get_mut().get_mut(key).map(|(running, _)| &mut running.machine)
    }

    #[cfg(all(feature = "run", feature = "std"))]
    fn each_unstarted(&mut self, mut start: impl FnMut(&K, &mut M)) {
        // All count as changed meanwhile, since starting a task may panic.
        match core::mem::replace(&mut self.lists.0.changes.unstarted, Changed::All) {
            Changed::All => {
                let all = crate::runtime::run::with_activities::<Self, false>(self);
                all.for_each(|(key, child)| start(key, child));
            }
            Changed::Few { keys, .. } => {
                let children = self.children.get_mut();
                for key in &keys {
                    let Some((running, listed)) = children.get_mut(key) else { continue };
                    listed.0.tell(&mut running.machine, self.lists.0.now);
                    if family::is_running(&running.machine) {
                        start(key, &mut running.machine);
                    }
                }
            }
        }
        if const { crate::runtime::run::has_any_activity(M::CHART) } {
            self.lists.0.changes.unstarted = Changed::none_of(self.len());
        }
    }

    fn answer(&self, query: &mut Query<'_>, slot: usize, earlier: usize) {
        if query.is_for_few() && !self.lists.0.has_marks {
            self.children
                .peek(|all| query.few_children(self, self.few_entries(all), slot, earlier));
        } else {
            query.children(self, self.entries(), slot, earlier);
        }
    }

    fn apply(&mut self, command: Command<'_>) {
        let (lists, counts_time) = (&mut self.lists.0, const { counts_time(M::CHART) });
        let before = lists.now;
        match command {
            #[cfg(all(feature = "run", feature = "std"))]
            Command::ForgetRunner => lists.changes = Changes::ALL,
            #[cfg(not(all(feature = "run", feature = "std")))]
            Command::ForgetRunner => {}
            Command::Host(_) | Command::Tasks(_) => {}
            _ if !counts_time => return,
            Command::Pass(time) => return self.move_time(nanos(time), false),
            Command::Credit { ahead, back } => {
                return self.move_time(nanos(ahead) - nanos(back), true);
            }
            Command::Fire(_) => return,
            Command::Shift { ahead, back, .. } => lists.now.nanos += nanos(ahead) - nanos(back),
            Command::Edit(_) => lists.has_marks = true,
            Command::TellTime => return self.children.postpone(tell_all, before),
            Command::EndCatchUp => {}
        }
        // A `Shift` has moved the time, and a `tell_all` that was put off must not move it back.
        self.children.revise(lists.now);
        for (key, (running, Unobserved(listed))) in self.children.get_mut() {
            listed.tell(&mut running.machine, before);
            listed.told = lists.now.nanos;
            family::apply(&mut running.machine, command);
            if let Command::Shift { is_missed: true, .. }
            | Command::EndCatchUp
            | Command::Edit(_)
            | Command::Host(_)
            | Command::Tasks(_) = command
            {
                Listing { lists, listed }.renew(key, &running.machine);
            }
        }
    }

    fn key_after(&self, last: Option<&K>) -> Option<K> {
        self.children.peek(|all| all.range::<K, _>(after(last)).next().map(|(key, _)| key.clone()))
    }

    fn restless_after(&self, last: Option<&K>) -> Option<K> {
        self.lists.0.restless.range::<K, _>(after(last)).next().cloned()
    }

    fn first_due(&self) -> Option<(Wait, &K)> {
        let (now, (due, key)) = (self.lists.0.now.nanos, self.lists.0.due.first()?);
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
