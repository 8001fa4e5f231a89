//! The parts of a call that a parent has its children run, and the loop over those children.

use super::holder::ChildBorrow;
use super::{ChildKey, Holder};
use core::time::Duration;

/// A part of `advance`, `update`, `stop` or `reset`. A parent runs a child's call part by part, and
/// does its own work in between.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum CallPart {
    /// Settles, and does whatever else comes before any timer fires.
    Open,
    /// Fires the first timer that is due.
    Fire,
    /// `on update`, and the `update` blocks.
    Frame(Duration),
    /// Runs every `exit`.
    Leave,
    /// Resets the child if it is poisoned.
    Recover,
}

/// A loop over the children that are to run a part of a call. It goes by key, so that the holder
/// isn't borrowed between two children.
pub struct ChildCursor<K> {
    pub part: CallPart,
    pick: Pick,
    key: Option<K>,
}

/// Which child the cursor goes to next.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Pick {
    /// Each child that may have work in any call.
    Restless,
    /// Each child. It is removed when the next one is asked for, so a child that panics stays.
    EachForGood,
    FirstDue,
    Named,
    NoMore,
}

impl<K> ChildCursor<K> {
    /// Goes to every child that this part is for.
    #[inline]
    pub fn of(part: CallPart) -> Self {
        let pick = match part {
            CallPart::Fire => Pick::FirstDue,
            CallPart::Leave => Pick::EachForGood,
            CallPart::Open | CallPart::Frame(_) | CallPart::Recover => Pick::Restless,
        };
        Self { part, pick, key: None }
    }

    /// Runs the exits of one child. The child stays in its holder, for the caller to take.
    #[inline]
    pub fn to_leave(key: K) -> Self {
        Self { part: CallPart::Leave, pick: Pick::Named, key: Some(key) }
    }

    #[inline]
    pub(crate) fn next<'o, H>(
        &'o mut self,
        holder: &'o mut H,
    ) -> Option<ChildBorrow<'o, K, H::Machine>>
    where
        K: ChildKey,
        H: Holder<Key = K>,
    {
        if let (Pick::EachForGood, Some(last)) = (self.pick, &self.key) {
            holder.remove(last);
        }
        match self.pick {
            Pick::Restless => self.key = holder.restless_after(self.key.as_ref()),
            Pick::EachForGood => self.key = holder.key_after(self.key.as_ref()),
            Pick::FirstDue => {
                let (_, key) = holder.first_due()?;
                (self.key, self.pick) = (Some(key.clone()), Pick::NoMore);
            }
            Pick::Named => self.pick = Pick::NoMore,
            Pick::NoMore => return None,
        }
        let mut child = holder.visit(self.key.as_ref()?)?;
        if self.part == CallPart::Open {
            child.forget_failures();
        }
        Some(child)
    }
}
