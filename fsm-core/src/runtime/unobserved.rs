//! Bookkeeping that two equal machines may differ in.

use core::cmp::Ordering;
use core::hash::{Hash, Hasher};

/// Wraps a value so that it doesn't count when machines are compared or hashed.
#[derive(Clone, Copy)]
pub struct Unobserved<T>(pub T);

impl<T> PartialEq for Unobserved<T> {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl<T> Eq for Unobserved<T> {}

impl<T> PartialOrd for Unobserved<T> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<T> Ord for Unobserved<T> {
    fn cmp(&self, _: &Self) -> Ordering {
        Ordering::Equal
    }
}

impl<T> Hash for Unobserved<T> {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}
