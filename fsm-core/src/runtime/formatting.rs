//! `defmt::Format` for what a machine is made of, so that the machine can derive it.

use super::{Activities, Deferred, History, PendingDone, Recorder, Slot, Timers};
use crate::StateId;
use crate::child::{Bounded, Single};
use defmt::{Format, Formatter, write};

pub fn format_name(f: Formatter<'_>, name: &str) {
    write!(f, "{=str}", name);
}

fn list(f: Formatter<'_>, items: impl Iterator<Item: Format>) {
    write!(f, "[");
    for (index, item) in items.enumerate() {
        write!(f, "{=str}{}", if index == 0 { "" } else { ", " }, item);
    }
    write!(f, "]");
}

fn states<Id: StateId>(f: Formatter<'_>, has: impl Fn(Id) -> bool) {
    list(f, Id::ALL.iter().filter(|&&id| has(id)).map(|id| id.name()));
}

impl<const SLOTS: usize, S: Slot> Format for Timers<SLOTS, S> {
    fn format(&self, f: Formatter<'_>) {
        list(f, (0..SLOTS).map(|slot| self.time_left(slot)));
    }
}

impl<const WORDS: usize> Format for Recorder<WORDS> {
    fn format(&self, f: Formatter<'_>) {
        write!(f, "{=usize}", self.instance);
    }
}

impl<const COUNT: usize> Format for Activities<COUNT> {
    fn format(&self, f: Formatter<'_>) {
        write!(f, "Finished");
        list(f, (0..COUNT).filter(|&task| self.0[task].has_finished));
    }
}

impl<Id: StateId, const CAPACITY: usize> Format for History<Id, CAPACITY> {
    fn format(&self, f: Formatter<'_>) {
        states(f, |id| self.has(id));
    }
}

impl<Id: StateId, const CAPACITY: usize> Format for PendingDone<Id, CAPACITY> {
    fn format(&self, f: Formatter<'_>) {
        states(f, |id| self.has(id));
    }
}

impl<E: Format, const ROOM: usize, const SOURCES: usize> Format for Deferred<E, ROOM, SOURCES> {
    fn format(&self, f: Formatter<'_>) {
        list(f, (0..).map_while(|place| self.get(place)).map(|(event, _)| event));
    }
}

impl<M: Format, F> Format for Single<M, F> {
    fn format(&self, f: Formatter<'_>) {
        self.get().format(f);
    }
}

impl<K: Format, M: Format, const N: usize> Format for Bounded<K, M, N> {
    fn format(&self, f: Formatter<'_>) {
        list(f, self.iter());
    }
}

#[cfg(feature = "alloc")]
impl<K: Format, M: Format> Format for crate::child::Growable<K, M> {
    fn format(&self, f: Formatter<'_>) {
        list(f, self.iter());
    }
}
