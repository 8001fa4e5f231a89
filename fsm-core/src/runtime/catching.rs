//! The errors of a call, in a machine that has an `on error`.
//!
//! Most errors wait here until their step is over, and then get a step of their own. An error from
//! an entry can't wait that long, so the rest of the entry is put off instead. For that, entering a
//! state is cut into numbered parts, at each point where it may fail. A part is *owed* from when
//! its state is put in place until it has run.
//!
//! A state is an `Option` of its id, and `None` is the machine.

use super::Errors;
use super::child::AcceptError;
use super::queue::{Heap, Queue};
use crate::{Outcome, StateId};
use core::ops::{Deref, DerefMut, Range, RangeInclusive};

/// The errors of one call, on their way to an `on error` or to the caller. `WORDS` is large enough
/// for a bit for each state, and for a bit for each part of an entry.
pub struct Catching<E, Id, const QUEUE: usize, const WORDS: usize> {
    /// The error that goes to the caller.
    uncaught: Errors<E>,
    /// The number of that error. Errors are numbered in the order in which they came.
    first_uncaught: usize,
    /// How many errors there have been in this call.
    count: usize,
    waiting: Queue<Waiting<E, Id>, QUEUE, Heap<Waiting<E, Id>>>,
    /// The error that has put an entry off.
    interruption: Option<Waiting<E, Id>>,
    /// The number and the source of the error whose step is running.
    in_step: Option<(usize, Source)>,
    is_stopping: bool,
    /// The state whose guard, `try` or `match` is running.
    pub deciding: Option<Id>,
    /// The state whose child is being called, and what an error of that child counts as.
    parent: (Option<Id>, Source),
    /// Set if an `on error` took the last error that ended a step. It says whether that transition
    /// left a state.
    has_moved: Option<bool>,
    owed_parts: Bits<WORDS>,
    /// The states that have been left since they were last selected from.
    left: Bits<WORDS>,
}

struct Waiting<E, Id> {
    error: E,
    /// The innermost state whose `on error` may take the error.
    state: Option<Id>,
    number: usize,
    source: Source,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Source {
    /// A guard, a `try` or a `match`.
    Decision,
    /// An `enter`, or the start of a single child.
    Entry,
    Other,
}

impl<E, Id: StateId, const QUEUE: usize, const WORDS: usize> Catching<E, Id, QUEUE, WORDS> {
    /// `grows` says whether more than `QUEUE` errors may wait.
    #[inline]
    pub fn new(uncaught: Errors<E>, grows: bool) -> Self {
        Self {
            uncaught,
            first_uncaught: usize::MAX,
            count: 0,
            waiting: Queue::new(Heap::new(grows)),
            interruption: None,
            in_step: None,
            is_stopping: false,
            deciding: None,
            parent: (None, Source::Other),
            has_moved: None,
            owed_parts: Bits::NONE,
            left: Bits::NONE,
        }
    }

    /// Keeps the error that has ended a step, and passes a success on.
    #[inline]
    pub fn note<T>(&mut self, result: Result<T, E>) -> Option<T> {
        result.map_err(|error| self.keep(error, self.deciding, Source::Decision)).ok()
    }

    /// Like `note`, for an `exit`, an `update`, or a `do` that stays.
    #[inline]
    pub fn note_in(&mut self, state: Option<Id>, result: Result<(), E>) -> Option<()> {
        result.map_err(|error| self.keep(error, state, Source::Other)).ok()
    }

    /// Like `note`, for an `enter`.
    #[inline]
    pub fn note_entering(&mut self, state: Option<Id>, result: Result<(), E>) -> Option<()> {
        result.map_err(|error| self.keep(error, state, Source::Entry)).ok()
    }

    /// Generated code calls this before it calls a child that `state` declares.
    #[inline]
    pub fn of_child_in(&mut self, state: Option<Id>) -> &mut Self {
        self.parent = (state, Source::Other);
        self
    }

    /// Generated code calls this before it starts a single child that `state` declares.
    #[inline]
    pub fn of_start_in(&mut self, state: Option<Id>) -> &mut Self {
        self.parent = (state, Source::Entry);
        self
    }

    /// From now on, every error goes to the caller.
    #[inline]
    pub fn offer_none(&mut self) {
        self.is_stopping = true;
    }

    fn keep(&mut self, error: E, state: Option<Id>, source: Source) {
        let waiting = Waiting { error, state, number: self.count, source };
        self.count += 1;
        let kept = match source {
            // An error inside an `on error` goes straight to the caller, so errors can't loop.
            _ if self.in_step.is_some() || self.is_stopping => Err(waiting),
            // Nothing more is entered once this is set, so there is hardly ever one to replace.
            Source::Entry => self.interruption.replace(waiting).map_or(Ok(()), Err),
            Source::Decision => {
                // The outcome of an earlier step's `on error` is not this step's.
                self.has_moved = None;
                self.waiting.push(waiting)
            }
            Source::Other => self.waiting.push(waiting),
        };
        if let Err(Waiting { error, number, .. }) = kept {
            self.pass_to_caller(error, number);
        }
    }

    /// Errors don't get their steps in the order in which they came, but the caller must get the
    /// earliest.
    fn pass_to_caller(&mut self, error: E, number: usize) {
        if number < self.first_uncaught {
            (self.first_uncaught, self.uncaught.first) = (number, Some(error));
        }
    }

    /// Takes the error that has put an entry off, in order to run its step.
    #[inline]
    pub fn take_interruption(&mut self) -> Option<(Option<Id>, E)> {
        self.interruption.take().map(|waiting| self.begin_offer(waiting))
    }

    /// Takes the oldest of the other errors, in order to run its step.
    #[inline]
    pub fn take_waiting(&mut self) -> Option<(Option<Id>, E)> {
        self.waiting.pop().map(|waiting| self.begin_offer(waiting))
    }

    #[inline]
    fn begin_offer(&mut self, waiting: Waiting<E, Id>) -> (Option<Id>, E) {
        self.in_step = Some((waiting.number, waiting.source));
        (waiting.state, waiting.error)
    }

    /// Ends the step for an error. `outcome` is `None` if that step failed itself.
    #[inline]
    pub fn end_offer(&mut self, outcome: Option<Outcome<E>>) {
        match (self.in_step.take(), outcome) {
            (Some((number, _)), Some(Outcome::Unhandled(error))) => {
                self.pass_to_caller(error, number)
            }
            (Some((_, Source::Decision)), Some(outcome)) => {
                self.has_moved = Some(matches!(outcome, Outcome::Transitioned));
            }
            _ => {}
        }
    }

    /// The outcome of the `on error` that has taken the place of a failed step, if one has.
    #[inline]
    pub fn outcome<Event>(&self) -> Option<Outcome<Event>> {
        self.has_moved
            .map(|has_moved| if has_moved { Outcome::Transitioned } else { Outcome::Stayed })
    }

    /// Notes that a transition has replaced whichever of these states were active, inside a state that
    /// stays. Their errors go to that state.
    #[inline]
    pub fn replace(&mut self, states: RangeInclusive<Id>, within: Option<Id>) {
        self.left.set(states.start().index()..states.end().index() + 1);
        // Ids are in written order, so a state and all inside it make one range.
        self.waiting.for_each(|waiting| {
            if waiting.state.is_some_and(|state| states.contains(&state)) {
                waiting.state = within;
            }
        });
    }

    /// Notes that these parts of an entry have to run. The states that they belong to have just
    /// been put in place, or else aren't active.
    #[inline]
    pub fn owe(&mut self, parts: Range<usize>) {
        self.owed_parts.set(parts);
    }

    /// Whether this part of an entry is to run now.
    #[inline]
    pub fn enters(&mut self, part: usize) -> bool {
        self.interruption.is_none() && self.owed_parts.take(part)
    }

    #[inline]
    pub fn has_entered(&self, part: usize) -> bool {
        !self.owed_parts.has(part)
    }

    /// Notes that a transition of this state has been selected, and waits for its turn in a shared
    /// step.
    #[inline]
    pub fn select_from(&mut self, state: Id) {
        self.left.take(state.index());
    }

    /// Whether the state has been left since `select_from`.
    #[inline]
    pub fn was_left(&self, state: Id) -> bool {
        self.left.has(state.index())
    }
}

impl<E, Id, const QUEUE: usize, const WORDS: usize> Deref for Catching<E, Id, QUEUE, WORDS> {
    type Target = Errors<E>;

    #[inline]
    fn deref(&self) -> &Errors<E> {
        &self.uncaught
    }
}

impl<E, Id, const QUEUE: usize, const WORDS: usize> DerefMut for Catching<E, Id, QUEUE, WORDS> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Errors<E> {
        &mut self.uncaught
    }
}

#[diagnostic::do_not_recommend]
impl<E, Own: From<E>, Id: StateId, const QUEUE: usize, const WORDS: usize> AcceptError<E>
    for Catching<Own, Id, QUEUE, WORDS>
{
    #[inline]
    fn accept(&mut self, error: E) {
        self.uncaught.child_failed = true;
        let (state, source) = self.parent;
        self.keep(error.into(), state, source);
    }
}

struct Bits<const WORDS: usize>([u32; WORDS]);

impl<const WORDS: usize> Bits<WORDS> {
    const NONE: Self = Self([0; WORDS]);
    const WORD: usize = u32::BITS as usize;

    #[inline]
    fn set(&mut self, bits: Range<usize>) {
        for (number, word) in self.0.iter_mut().enumerate() {
            let below = |end: usize| {
                let count = end.saturating_sub(number * Self::WORD).min(Self::WORD);
                ((1u64 << count) - 1) as u32
            };
            *word |= below(bits.end) & !below(bits.start);
        }
    }

    #[inline]
    fn has(&self, bit: usize) -> bool {
        self.0.get(bit / Self::WORD).is_some_and(|word| word >> (bit % Self::WORD) & 1 == 1)
    }

    /// Clears the bit, and says whether it was set.
    #[inline]
    fn take(&mut self, bit: usize) -> bool {
        let was_set = self.has(bit);
        if let Some(word) = self.0.get_mut(bit / Self::WORD) {
            *word &= !(1 << (bit % Self::WORD));
        }
        was_set
    }
}
