//! Replacements for `unreachable!()` and for indexing, which leave no panic in firmware.

use core::ops::{Deref, DerefMut, Index, IndexMut};
use core::slice::SliceIndex;

/// Stands where only a bug in this library could lead. The optimiser often can't tell that, so a
/// panic here would link the panic handler into every program. A release build that aborts on a panic
/// halts here instead, as its handler most likely would.
#[cold]
#[inline]
#[track_caller]
#[expect(clippy::empty_loop, reason = "`spin_loop` is no `const fn` in Rust 1.85")]
pub const fn impossible() -> ! {
    if cfg!(all(panic = "abort", not(debug_assertions))) {
        loop {}
    }
    panic!("a state machine has broken one of its own rules; this is a bug in fsm-core")
}

/// An array whose indices are in bounds by design. An index out of bounds is [`impossible`].
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Array<T, const N: usize>(pub [T; N]);

impl<T, const N: usize> Array<T, N> {
    #[inline]
    pub fn swap_with_next(&mut self, place: usize) {
        let [current, next, ..] = &mut self[place..] else { impossible() };
        core::mem::swap(current, next);
    }
}

impl<T, I: SliceIndex<[T]>, const N: usize> Index<I> for Array<T, N> {
    type Output = I::Output;

    #[inline]
    fn index(&self, index: I) -> &I::Output {
        at(&self.0, index)
    }
}

impl<T, I: SliceIndex<[T]>, const N: usize> IndexMut<I> for Array<T, N> {
    #[inline]
    fn index_mut(&mut self, index: I) -> &mut I::Output {
        at_mut(&mut self.0, index)
    }
}

impl<T, const N: usize> Deref for Array<T, N> {
    type Target = [T; N];

    #[inline]
    fn deref(&self) -> &[T; N] {
        &self.0
    }
}

impl<T, const N: usize> DerefMut for Array<T, N> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [T; N] {
        &mut self.0
    }
}

/// Indexes a slice. An index out of bounds is [`impossible`].
#[inline]
pub fn at<T, I: SliceIndex<[T]>>(items: &[T], index: I) -> &I::Output {
    items.get(index).unwrap_or_else(|| impossible())
}

#[inline]
pub fn at_mut<T, I: SliceIndex<[T]>>(items: &mut [T], index: I) -> &mut I::Output {
    items.get_mut(index).unwrap_or_else(|| impossible())
}
