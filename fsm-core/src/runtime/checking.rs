//! What the model checker needs of the runtime: marks in place of timers' values, and a way to show
//! any field.

use super::timer::Saved;
use core::{cell::Cell, fmt::Debug, ops::Deref, time::Duration};

/// A mark is this many seconds, which a brief timer can hold too, and some nanoseconds.
const MARK_SECONDS: u64 = 9_000_001;
const MARK_NANOS: u32 = 777;
const MICRO: u32 = 1000;

std::thread_local! {
    static WAS_READ: Cell<bool> = const { Cell::new(false) };
}

/// The mark with this number.
///
/// A search follows many values of a timer at once. The machine holds none of those values. It
/// holds a mark, which is a duration that no chart uses and that has a number in it. A timer that
/// still has its mark after a step has kept running.
pub(crate) fn mark(number: usize) -> Duration {
    Duration::new(MARK_SECONDS, number as u32 * MICRO + MARK_NANOS)
}

#[inline]
pub(crate) fn number_in(left: Duration) -> Option<usize> {
    let is_mark = left.as_secs() == MARK_SECONDS && left.subsec_nanos() % MICRO == MARK_NANOS;
    is_mark.then_some((left.subsec_nanos() / MICRO) as usize)
}

/// Whether this may be a mark from which time has been taken. Real timers aren't this long and this
/// exact at once.
pub(crate) fn is_worn_mark(left: Duration) -> bool {
    (24 * 3600..=MARK_SECONDS).contains(&left.as_secs()) && left.subsec_nanos() % MICRO != 0
}

/// Notes that the user's code reads this time left. If it is a mark, the code gets a value that the
/// timer never has, so what it does proves nothing.
#[inline]
pub(super) fn note_read(left: Duration) {
    if number_in(left).is_some() {
        WAS_READ.set(true);
    }
}

/// Counts a comparison of different marks as a read. Two marks differ even where the real timers
/// may be equal.
#[inline]
pub(super) fn note_comparison(pairs: impl Iterator<Item = (Saved, Saved)>) {
    for pair in pairs {
        match pair {
            (Saved::Left(one), Saved::Left(other)) if one != other => {
                [one, other].into_iter().for_each(note_read);
            }
            _ => {}
        }
    }
}

/// Runs `work` without noting what it reads. The search uses this for its own comparisons, in which
/// a mark stands for itself.
#[inline]
pub(crate) fn unnoted<T>(work: impl FnOnce() -> T) -> T {
    let was_read = WAS_READ.get();
    let result = work();
    WAS_READ.set(was_read);
    result
}

/// Whether a mark has been read since this was last asked.
#[inline]
pub(crate) fn was_mark_read() -> bool {
    WAS_READ.take()
}

/// Takes the name of each field, and its value if that is `Debug`.
pub type ShowField<'s> = &'s mut dyn FnMut(&str, Option<&dyn Debug>);

/// `MaybeDebug(&value).get()` compiles for any type. If the type isn't `Debug`, rustc passes over the
/// first method and finds that of [`NotDebug`].
pub struct MaybeDebug<'v, T: ?Sized>(pub &'v T);

pub struct NotDebug;

impl<T: Debug + ?Sized> MaybeDebug<'_, T> {
    pub fn get(&self) -> Option<&dyn Debug> {
        Some(&self.0)
    }
}

impl NotDebug {
    pub fn get(&self) -> Option<&dyn Debug> {
        None
    }
}

impl<T: ?Sized> Deref for MaybeDebug<'_, T> {
    type Target = NotDebug;

    fn deref(&self) -> &NotDebug {
        &NotDebug
    }
}
