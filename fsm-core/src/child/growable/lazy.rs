//! A value with work that is put off until someone reads it.
//!
//! The reader has only `&self`, and a machine has to stay `Sync`, so that takes a lock. Without `std`
//! there is no lock, and the work is done at once. `std::sync::LazyLock` doesn't serve: it gives no
//! access to a value whose work is still to do.

use core::cmp::Ordering;
use core::hash::{Hash, Hasher};

#[cfg(not(feature = "std"))]
pub use at_once::Lazy;
#[cfg(feature = "std")]
pub use locked::Lazy;

/// Changes a value, given an argument. It must not panic, or the value is lost.
type Work<T, A> = fn(&mut T, A);

#[cfg(feature = "std")]
mod locked {
    use super::Work;
    use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

    const IN_ONE_PLACE: &str = "the value is either forced or unforced";

    /// `force` moves the value from `unforced` to `forced`, and `postpone` moves it back.
    pub struct Lazy<T, A> {
        forced: OnceLock<T>,
        unforced: Mutex<Option<T>>,
        work: Option<(Work<T, A>, A)>,
    }

    impl<T, A: Copy> Lazy<T, A> {
        pub const fn new(value: T) -> Self {
            Self { forced: OnceLock::new(), unforced: Mutex::new(Some(value)), work: None }
        }

        /// Has the next `force` do this work, in place of any other.
        pub fn postpone(&mut self, work: Work<T, A>, argument: A) {
            if let Some(value) = self.forced.take() {
                self.unforced = Mutex::new(Some(value));
            }
            self.work = Some((work, argument));
        }

        /// Gives another argument to the work, if it is still to do.
        pub fn revise(&mut self, argument: A) {
            self.work = self.work.map(|(work, _)| (work, argument));
        }

        /// The value, with the work done.
        pub fn force(&self) -> &T {
            self.forced.get_or_init(|| {
                let mut value = self.lock().take().expect(IN_ONE_PLACE);
                if let Some((work, argument)) = self.work {
                    work(&mut value, argument);
                }
                value
            })
        }

        /// Reads the value as it is, with or without the work done. `read` must not use `self`.
        pub fn peek<R>(&self, read: impl FnOnce(&T) -> R) -> R {
            if let Some(value) = &*self.lock() {
                return read(value);
            }
            read(self.force())
        }

        /// The value as it is. Work that is still to do stays so.
        pub fn get_mut(&mut self) -> &mut T {
            let unforced = self.unforced.get_mut().unwrap_or_else(PoisonError::into_inner);
            unforced.as_mut().or(self.forced.get_mut()).expect(IN_ONE_PLACE)
        }

        /// A panic under the lock was a reader's, and so has left the value whole.
        fn lock(&self) -> MutexGuard<'_, Option<T>> {
            self.unforced.lock().unwrap_or_else(PoisonError::into_inner)
        }
    }
}

#[cfg(not(feature = "std"))]
mod at_once {
    use super::Work;
    use core::marker::PhantomData;

    pub struct Lazy<T, A>(T, PhantomData<A>);

    impl<T, A: Copy> Lazy<T, A> {
        pub const fn new(value: T) -> Self {
            Self(value, PhantomData)
        }

        pub fn postpone(&mut self, work: Work<T, A>, argument: A) {
            work(&mut self.0, argument);
        }

        pub fn revise(&mut self, _: A) {}

        pub fn force(&self) -> &T {
            &self.0
        }

        pub fn peek<R>(&self, read: impl FnOnce(&T) -> R) -> R {
            read(&self.0)
        }

        pub fn get_mut(&mut self) -> &mut T {
            &mut self.0
        }
    }
}

impl<T: Clone, A: Copy> Clone for Lazy<T, A> {
    fn clone(&self) -> Self {
        Self::new(self.force().clone())
    }
}

impl<T: PartialEq, A: Copy> PartialEq for Lazy<T, A> {
    fn eq(&self, other: &Self) -> bool {
        self.force() == other.force()
    }
}

impl<T: Eq, A: Copy> Eq for Lazy<T, A> {}

impl<T: PartialOrd, A: Copy> PartialOrd for Lazy<T, A> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        self.force().partial_cmp(other.force())
    }
}

impl<T: Ord, A: Copy> Ord for Lazy<T, A> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.force().cmp(other.force())
    }
}

impl<T: Hash, A: Copy> Hash for Lazy<T, A> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.force().hash(hasher);
    }
}

#[cfg(all(test, feature = "std"))]
mod tests {
    use super::Lazy;

    fn add(sum: &mut u32, more: u32) {
        *sum += more;
    }

    #[test]
    fn only_the_last_work_is_done_and_only_when_forced() {
        let mut lazy = Lazy::new(1);
        lazy.postpone(add, 10);
        lazy.postpone(add, 100);
        *lazy.get_mut() += 1;
        assert_eq!(lazy.peek(|&sum| sum), 2);
        assert_eq!((*lazy.force(), *lazy.force(), lazy.peek(|&sum| sum)), (102, 102, 102));
    }

    #[test]
    fn only_work_that_is_still_to_do_is_revised() {
        let mut lazy = Lazy::new(1);
        lazy.postpone(add, 10);
        lazy.revise(100);
        assert_eq!(*lazy.force(), 101);
        lazy.revise(1000);
        assert_eq!(*lazy.force(), 101);
    }
}
