//! A waker for each child, which tells whose futures are worth polling.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::{sync::Arc, task::Wake};
use core::task::Waker;
use std::sync::{Mutex, MutexGuard, PoisonError};

/// What the wakers share with the runner. A key needn't be `Send`, so children go by number here.
#[derive(Default)]
struct Woken {
    numbers: BTreeSet<u64>,
    runner: Option<Waker>,
}

fn lock(woken: &Mutex<Woken>) -> MutexGuard<'_, Woken> {
    woken.lock().unwrap_or_else(PoisonError::into_inner)
}

struct ChildWaker {
    number: u64,
    woken: Arc<Mutex<Woken>>,
}

impl Wake for ChildWaker {
    fn wake(self: Arc<Self>) {
        self.wake_by_ref();
    }

    fn wake_by_ref(self: &Arc<Self>) {
        let mut woken = lock(&self.woken);
        woken.numbers.insert(self.number);
        let runner = woken.runner.clone();
        // An executor may poll the runner at once, which takes the lock.
        drop(woken);
        runner.into_iter().for_each(Waker::wake);
    }
}

/// One child's waker.
pub(super) struct Numbered {
    number: u64,
    pub waker: Waker,
}

pub(super) struct Wakers<K> {
    keys: BTreeMap<u64, K>,
    /// No number is used twice, since a waker may outlive its child.
    next: u64,
    woken: Arc<Mutex<Woken>>,
}

impl<K> Wakers<K> {
    pub fn new() -> Self {
        Self { keys: BTreeMap::new(), next: 0, woken: Arc::default() }
    }

    pub fn add(&mut self, key: K) -> Numbered {
        let number = self.next;
        self.next += 1;
        self.keys.insert(number, key);
        Numbered {
            number,
            waker: Arc::new(ChildWaker { number, woken: self.woken.clone() }).into(),
        }
    }

    pub fn remove(&mut self, waker: &Numbered) {
        self.keys.remove(&waker.number);
    }

    /// The children that have been woken since the last call. The next wake-up also wakes `runner`.
    pub fn take_woken(&self, runner: &Waker) -> impl Iterator<Item = &K> + use<'_, K> {
        let mut woken = lock(&self.woken);
        woken.runner.get_or_insert_with(|| runner.clone()).clone_from(runner);
        core::mem::take(&mut woken.numbers).into_iter().filter_map(|number| self.keys.get(&number))
    }
}
