//! Everything about a machine that the chart's logic depends on.

use super::errors::Failure;
use super::timers::Request;
use crate::{EventId, NodeId, NodeIds};
use alloc::{vec, vec::Vec};
use core::ops::Range;

const WORD: usize = usize::BITS as usize;

/// One state of the whole machine, as the search tells them apart.
#[derive(Clone, PartialEq, Eq)]
pub struct Config {
    /// The active states, two bits for each child, the timers that have stopped, and what each
    /// history remembers.
    pub bits: Vec<usize>,
    pub raised: Vec<Queued>,
    pub deferred: Vec<Queued>,
    /// The errors that wait for an `on error`.
    pub errors: Vec<Failure>,
    /// The last `restart!` or `cancel!` for each named timer. These wait until `errors` is empty.
    pub requests: Vec<Option<Request>>,
    /// Whether the events that the oldest raised one must not overtake have been made due.
    pub has_looked_ahead: bool,
    pub is_settled: bool,
    /// Whether this call has yet to run the `update` blocks.
    pub owes_updates: bool,
    /// No `always` is tried again in a call in which one has failed.
    pub always_failed: bool,
    /// How far the current call has come. This matters only once an `always` has failed. It is
    /// always `Over` in a chart where none can.
    pub call: Call,
    /// Whether the state that a `before` or `after` claim names has been entered in this run.
    pub has_entered_awaited: bool,
}

/// How far the current call has come.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Call {
    New,
    /// The call has only settled, so its event, its timers or its update are still to come.
    Opened,
    /// The call has fired a timer, so more timers or its update may come.
    Advancing,
    Over,
}

/// An entry in the queue of raised events, or in that of deferred events.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Queued {
    /// An event that is to be handled.
    Due(EventId),
    /// A deferred event that waits until a state is entered.
    Waiting(EventId),
    /// An event that a guard has deferred. It waits until the guard's answer may have changed.
    Watched(EventId),
    Done(NodeId),
    /// Any number of the events that loops raise.
    Burst,
    /// Any number of events beyond the limit `queue`. Only a parent's queue can grow like that.
    /// Each event has a bit, which it may share with others. Every `done` has the highest bit.
    Overflow(u32),
    /// Any number of anything, in the place of what the search has forgotten.
    Folded,
}

impl Queued {
    pub const DONE_BIT: u32 = 1 << 31;

    pub fn is_any_number(self) -> bool {
        matches!(self, Queued::Burst | Queued::Overflow(_) | Queued::Folded)
    }

    pub fn bit_of(event: EventId) -> u32 {
        1 << (event.index() % 31)
    }
}

impl Config {
    pub fn unstarted(bits: usize) -> Self {
        Config {
            bits: vec![0; bits / WORD + 1],
            raised: Vec::new(),
            deferred: Vec::new(),
            errors: Vec::new(),
            requests: Vec::new(),
            has_looked_ahead: false,
            is_settled: false,
            owes_updates: false,
            always_failed: false,
            call: Call::Over,
            has_entered_awaited: false,
        }
    }

    /// Whether a call may return here.
    pub fn is_at_rest(&self) -> bool {
        self.is_settled && !self.owes_updates
    }

    /// Whether `new` has failed, so that there is no machine.
    pub fn has_failed_to_start(&self) -> bool {
        self.always_failed && self.call == Call::New
    }

    /// Makes the events that a guard has deferred due. With `wakes_all`, it does so for all
    /// deferred events. Returns whether there were any.
    pub fn wake(&mut self, wakes_all: bool) -> bool {
        let mut any = false;
        for queued in &mut self.deferred {
            match *queued {
                Queued::Waiting(_) if !wakes_all => {}
                Queued::Waiting(event) | Queued::Watched(event) => {
                    (*queued, any) = (Queued::Due(event), true);
                }
                _ => {}
            }
        }
        any
    }

    pub fn bit(&self, bit: usize) -> bool {
        self.bits.as_slice()[bit / WORD] >> (bit % WORD) & 1 == 1
    }

    pub fn set_bit(&mut self, bit: usize, value: bool) {
        let word = &mut self.bits.as_mut_slice()[bit / WORD];
        *word = *word & !(1 << (bit % WORD)) | (value as usize) << (bit % WORD);
    }

    pub fn clear_bits(&mut self, bits: Range<usize>) {
        bits.for_each(|bit| self.set_bit(bit, false));
    }

    pub fn has(&self, state: NodeId) -> bool {
        self.bit(state.0 as usize)
    }

    pub fn has_any(&self, states: &[NodeId]) -> bool {
        for &state in states {
            if self.has(state) {
                return true;
            }
        }
        false
    }

    /// Adds those of the states that are active.
    pub fn add_active(&self, NodeIds { mut start, end }: NodeIds, found: &mut Vec<NodeId>) {
        let bits = self.bits.as_slice();
        while start < end {
            let rest = bits[start / WORD] >> (start % WORD);
            start += if rest == 0 { WORD - start % WORD } else { rest.trailing_zeros() as usize };
            if rest != 0 && start < end {
                found.push(NodeId::at(start));
                start += 1;
            }
        }
    }

    pub fn hash(&self) -> usize {
        let mut hash = self.is_settled as u64;
        let mut mix = |word: usize| {
            hash = (hash.rotate_left(29) ^ word as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        };
        for &word in &self.bits {
            mix(word);
        }
        for queue in [&self.raised, &self.deferred].as_slice() {
            for queued in *queue {
                mix(match *queued {
                    Queued::Due(event) => event.index() * 3 + 1,
                    Queued::Waiting(event) => event.index() * 3 + 2,
                    Queued::Watched(event) => event.index() * 3 + 3,
                    Queued::Done(state) => !state.index(),
                    Queued::Burst => 0,
                    Queued::Folded => usize::MAX / 2,
                    Queued::Overflow(bits) => (bits as usize).rotate_left(8),
                });
            }
            mix(1);
        }
        (hash >> 32) as usize
    }
}
